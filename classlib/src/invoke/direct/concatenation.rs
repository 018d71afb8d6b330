//! A method for a string concatenation. It calls the helpers that the JDK's own method handles would, in a straight line.

use merapi_runtime::classfile::write::{Assembly, ClassWriter, Symbolic};
use merapi_runtime::classfile::{Access, BasicType, Constant, DynamicRef, Kind, descriptor, tag};
use merapi_runtime::{Class, Loader, Result, Thread};

use super::{Home, Signature};
use crate::invoke::upcalls::Linkage;
use crate::library::library;

pub(super) const BOOTSTRAP: (&[u8], &[u8], &[u8]) = (
    b"java/lang/invoke/StringConcatFactory",
    b"makeConcatWithConstants",
    b"(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/invoke/MethodType;Ljava/lang/String;\
      [Ljava/lang/Object;)Ljava/lang/invoke/CallSite;",
);
/// In a recipe.
const NEXT_ARGUMENT: u8 = 1;
const NEXT_CONSTANT: u8 = 2;
/// `StringConcatFactory`'s limit.
const MAX_SLOTS: usize = 200;
const STRING: &str = "Ljava/lang/String;";
const OBJECT: &str = "Ljava/lang/Object;";

pub(super) fn link(
    thread: &mut Thread,
    caller: &'static Class,
    site: DynamicRef<'static>,
    arguments: &[Constant<'static>],
) -> Result<Option<Linkage>> {
    let Some(bytes) = texts(arguments).and_then(|texts| write(site.descriptor, &texts)) else { return Ok(None) };
    Signature::resolve(thread, caller, site.descriptor)?;
    let home = Home { loader: Loader::boot(), protection_domain: None, nest_host: None, caller };
    let class = super::define(thread, bytes, home)?;
    // The method ignores its appendix.
    Ok(Some((&class.methods[0], Some(class.mirror_handle()))))
}

/// The text before each argument, and after the last.
fn texts(arguments: &[Constant<'static>]) -> Option<Vec<Vec<u8>>> {
    let mut constants =
        arguments.iter().map(|constant| if let Constant::String(text) = constant { Some(*text) } else { None });
    let mut texts = vec![Vec::new()];
    for &byte in constants.next()?? {
        match byte {
            NEXT_ARGUMENT => texts.push(Vec::new()),
            NEXT_CONSTANT => texts.last_mut()?.extend(constants.next()??),
            _ => texts.last_mut()?.push(byte),
        }
    }
    constants.next().is_none().then_some(texts)
}

/// An argument, in the form that the helpers take.
struct Operand {
    local: u8,
    descriptor: &'static str,
}

struct Writer {
    class: ClassWriter,
    code: Assembly,
    helper: u16,
}

impl Writer {
    fn call(&mut self, name: &str, descriptor: &str) {
        let method = self.class.member(tag::METHOD, self.helper, name.as_bytes(), descriptor.as_bytes());
        self.code.with(Symbolic::InvokeStatic, method);
    }

    fn push(&mut self, operand: &Operand) {
        self.code.load(BasicType::of(operand.descriptor.as_bytes()).kind().unwrap_or(Kind::Reference), operand.local);
    }

    /// The helpers take null for no prefix up to JDK 21, and an empty string later.
    fn push_text(&mut self, text: &[u8]) {
        match text.is_empty() && library().jdk.feature_version <= 21 {
            true => self.code.null(),
            false => self.code.with(Symbolic::Ldc, self.class.string(text)),
        };
    }

    /// Replaces an object or a float by its text, in its own local.
    fn prepare(&mut self, parameter: BasicType, local: u8) -> Operand {
        let descriptor = match parameter {
            BasicType::Boolean => "Z",
            BasicType::Char => "C",
            BasicType::Byte | BasicType::Short | BasicType::Int => "I",
            BasicType::Long => "J",
            _ => STRING,
        };
        if let Some(kind @ (Kind::Float | Kind::Double | Kind::Reference)) = parameter.kind() {
            self.code.load(kind, local);
            if kind == Kind::Reference {
                self.call("stringOf", &format!("({OBJECT}){STRING}"));
            } else {
                let (string, descriptor) =
                    (self.class.class(b"java/lang/String"), format!("({}){STRING}", char::from(parameter.letter())));
                self.code.with(
                    Symbolic::InvokeStatic,
                    self.class.member(tag::METHOD, string, b"valueOf", descriptor.as_bytes()),
                );
            }
            self.code.store(Kind::Reference, local);
        }
        Operand { local, descriptor }
    }
}

/// A long that holds the length and the coder stays on the stack. It first grows by each piece, and then says where the next
/// piece ends, as the bytes are filled in from the back.
fn write(site: &[u8], texts: &[Vec<u8>]) -> Option<Vec<u8>> {
    let parameters: Vec<BasicType> = descriptor::parameters(site).map(BasicType::of).collect();
    let ((last, prefixes), slots) = (texts.split_last()?, descriptor::parameter_slots(site));
    (prefixes.len() == parameters.len() && slots <= MAX_SLOTS && descriptor::return_type(site) == STRING.as_bytes())
        .then_some(())?;
    let mut class = ClassWriter::new(b"java/lang/StringConcatHelper$$Site");
    let mut writer = Writer { helper: class.class(b"java/lang/StringConcatHelper"), class, code: Assembly::default() };
    let locals = parameters.iter().scan(0, |next, each| Some(std::mem::replace(next, *next + each.slots() as u8)));
    let operands: Vec<Operand> =
        parameters.iter().zip(locals).map(|(&each, local)| writer.prepare(each, local)).collect();
    let (buffer, position) = (slots as u8, slots as u8 + 1);

    writer.call("initialCoder", "()J");
    for text in texts.iter().filter(|text| !text.is_empty()) {
        writer.push_text(text);
        writer.call("mix", &format!("(J{STRING})J"));
    }
    for operand in &operands {
        writer.push(operand);
        writer.call("mix", &format!("(J{})J", operand.descriptor));
    }
    writer.code.store(Kind::Long, position).load(Kind::Long, position);
    writer.call("newArray", "(J)[B");
    writer.code.store(Kind::Reference, buffer).load(Kind::Reference, buffer).load(Kind::Long, position);
    if !last.is_empty() {
        writer.code.load(Kind::Reference, buffer);
        [last, &Vec::new()].into_iter().for_each(|text| writer.push_text(text));
        writer.call("prepend", &format!("(J[B{STRING}{STRING})J"));
    }
    for (operand, prefix) in operands.iter().zip(prefixes).rev() {
        writer.code.load(Kind::Reference, buffer);
        writer.push(operand);
        writer.push_text(prefix);
        writer.call("prepend", &format!("(J[B{}{STRING})J", operand.descriptor));
    }
    writer.call("newString", &format!("([BJ){STRING}"));

    let erase = |each: &BasicType| {
        if *each == BasicType::Reference { OBJECT.into() } else { char::from(each.letter()).to_string() }
    };
    let descriptor = format!("({}{OBJECT}){STRING}", parameters.iter().map(erase).collect::<String>());
    let Writer { mut class, mut code, .. } = writer;
    class.method(
        Access::STATIC,
        b"concatenate",
        descriptor.as_bytes(),
        [7, slots + 3],
        code.finish(Some(Kind::Reference)),
    );
    class.finish(Access::SUPER | Access::FINAL | Access::SYNTHETIC)
}
