//! The class of a lambda or method reference, as `LambdaMetafactory.metafactory` specifies it.

use std::sync::atomic::{AtomicU32, Ordering};

use merapi_runtime::classfile::write::{Assembly, ClassWriter, Symbolic};
use merapi_runtime::classfile::{Access, BasicType, Constant, DynamicRef, Kind, descriptor, tag};
use merapi_runtime::link::Resolver;
use merapi_runtime::{Class, Method, Result, Thread, jdk, known_classes, known_methods};

use super::{Home, Signature, pool_of};
use crate::invoke::kinds::{self, INVOKE_SPECIAL, INVOKE_STATIC, NEW_INVOKE_SPECIAL};
use crate::invoke::resolve::Symbol;
use crate::invoke::upcalls::Linkage;
use crate::library::library;

pub(super) const BOOTSTRAP: (&[u8], &[u8], &[u8]) = (
    b"java/lang/invoke/LambdaMetafactory",
    b"metafactory",
    b"(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/invoke/MethodType;Ljava/lang/invoke/MethodType;\
      Ljava/lang/invoke/MethodHandle;Ljava/lang/invoke/MethodType;)Ljava/lang/invoke/CallSite;",
);
/// The static method that the site calls. Reflection leaves out a name that begins like this.
const FACTORY: &[u8] = b"<capture>";
/// Keeps every slot number within a byte.
const MAX_PARAMETERS: usize = 100;

known_classes! {
    OBJECTS = "java/util/Objects";
}

known_methods! {
    IDENTITY = OBJECTS."requireNonNull" "(Ljava/lang/Object;)Ljava/lang/Object;";
}

struct Lambda {
    caller: &'static Class,
    site: DynamicRef<'static>,
    /// The captured values, and the interface.
    factory: Signature,
    /// The interface's method as it is declared, and with its type arguments filled in.
    erased: Signature,
    erased_descriptor: &'static [u8],
    instantiated: Signature,
    kind: u8,
    holder: &'static Class,
    target: &'static Method,
    /// The target's, with the receiver first, and a constructor's class as its result.
    implementation: Signature,
}

pub(super) fn link(
    thread: &mut Thread,
    caller: &'static Class,
    site: DynamicRef<'static>,
    arguments: &[Constant<'static>],
) -> Result<Option<Linkage>> {
    let Some(lambda) = Lambda::resolve(thread, caller, site, arguments)?.filter(Lambda::is_ordinary) else {
        return Ok(None);
    };
    // `write` asks which classes the boxes extend.
    for class in lambda.instantiated.parameters.iter().chain([&lambda.implementation.result]) {
        jdk::box_class(class.basic_type()).map(|known| known.load(thread)).transpose()?;
    }
    let Some(bytes) = lambda.write() else { return Ok(None) };
    let protection_domain = thread.root_nullable(caller.mirror(thread).get(&jdk::CLASS_PROTECTION_DOMAIN));
    let nest_host = Some(caller.nest_host(thread)?);
    let class = super::define(thread, bytes, Home { loader: caller.loader, protection_domain, nest_host, caller })?;
    Ok(Some(match class.declared_method(FACTORY, site.descriptor) {
        Some(factory) => (factory, None),
        None => (IDENTITY.get(thread)?, Some(thread.new_instance(class)?)),
    }))
}

impl Lambda {
    fn resolve(
        thread: &mut Thread,
        caller: &'static Class,
        site: DynamicRef<'static>,
        arguments: &[Constant<'static>],
    ) -> Result<Option<Lambda>> {
        use Constant::{MethodHandle, MethodType};
        let &[MethodType(erased_descriptor), MethodHandle { kind, member }, MethodType(instantiated)] = arguments
        else {
            return Ok(None);
        };
        let reference = pool_of(caller).and_then(|pool| pool.member(member).zip(pool.tag(member)));
        let Some((member, sort)) = reference.filter(|_| !kinds::is_of_field(kind)) else { return Ok(None) };
        let factory = Signature::resolve(thread, caller, site.descriptor)?;
        let erased = Signature::resolve(thread, caller, erased_descriptor)?;
        let holder = Resolver::new(thread, caller).class(member.class)?;
        let mut implementation = Signature::resolve(thread, caller, member.descriptor)?;
        let symbol = Symbol { kind, holder, name: member.name, descriptor: member.descriptor, caller: Some(caller) };
        if holder.is_interface() != (sort == tag::INTERFACE_METHOD)
            || symbol.find_method().is_none_or(Method::is_signature_polymorphic)
        {
            return Ok(None);
        }
        let target = symbol.method(thread)?;
        match kind {
            INVOKE_STATIC => {}
            NEW_INVOKE_SPECIAL => implementation.result = holder,
            _ => implementation.parameters.insert(0, holder),
        }
        let instantiated = Signature::resolve(thread, caller, instantiated)?;
        Ok(Some(Lambda {
            caller,
            site,
            factory,
            erased,
            erased_descriptor,
            instantiated,
            kind,
            holder,
            target,
            implementation,
        }))
    }

    /// Whether a class beside the caller can implement the interface and call the target.
    fn is_ordinary(&self) -> bool {
        let Lambda { caller, holder, target, kind, .. } = *self;
        let interface = self.factory.result;
        let is_open = interface.file.is_some_and(|file| file.permitted_subclasses().is_none());
        let is_callable = match kind {
            INVOKE_SPECIAL => target.access.is_private() && holder == caller,
            _ => !target.access.is_protected() || target.class().package == caller.package,
        };
        interface.is_interface()
            && is_open
            && !jdk::SERIALIZABLE.is_superclass_of(interface)
            && is_callable
            && !(caller.is_hidden() || holder.is_array() || caller.loader.is_for_reflection())
            && target.is_constructor() == (kind == NEW_INVOKE_SPECIAL)
            && (!target.is_constructor() || target.class() == holder)
            && !self.site.name.starts_with(b"<")
            && self.implementation.parameters.len() <= MAX_PARAMETERS
    }

    /// `None` if the types do not fit together in one of the common ways. The class is not verified, so that rests on this.
    fn write(&self) -> Option<Vec<u8>> {
        static COUNT: AtomicU32 = AtomicU32::new(1);
        let counter =
            (library().jdk.feature_version < 21).then(|| format!("${}", COUNT.fetch_add(1, Ordering::Relaxed)));
        let mut class =
            ClassWriter::new(&[self.caller.name, b"$$Lambda", counter.unwrap_or_default().as_bytes()].concat());
        class.implement(self.factory.result.name);
        let fields = self.write_construction(&mut class)?;
        self.write_forwarding(&mut class, &fields)?;
        class.finish(Access::SUPER | Access::FINAL | Access::SYNTHETIC)
    }

    /// The fields, the constructor and the factory. Gives the references to the fields.
    fn write_construction(&self, class: &mut ClassWriter) -> Option<Vec<u16>> {
        let (mut constructor, mut factory, mut fields, mut slots) =
            (Assembly::default(), Assembly::default(), Vec::new(), 0);
        let inherited = class.member(tag::METHOD, class.super_class, b"<init>", b"()V");
        constructor.load(Kind::Reference, 0).with(Symbolic::InvokeSpecial, inherited);
        factory.with(Symbolic::New, class.this_class).duplicate();
        for captured in descriptor::parameters(self.site.descriptor) {
            let (name, kind) = (format!("arg${}", fields.len() + 1), BasicType::of(captured).kind()?);
            class.field(Access::PRIVATE | Access::FINAL, name.as_bytes(), captured);
            let field = class.member(tag::FIELD, class.this_class, name.as_bytes(), captured);
            constructor
                .load(Kind::Reference, 0)
                .load(kind, u8::try_from(slots + 1).ok()?)
                .with(Symbolic::PutField, field);
            factory.load(kind, slots as u8);
            fields.push(field);
            slots += kind.slots();
        }
        let descriptor =
            [self.site.descriptor.strip_suffix(descriptor::return_type(self.site.descriptor))?, b"V"].concat();
        class.method(Access::PRIVATE, b"<init>", &descriptor, [3, slots + 1], constructor.finish(None));
        if !fields.is_empty() {
            let own = class.member(tag::METHOD, class.this_class, b"<init>", &descriptor);
            factory.with(Symbolic::InvokeSpecial, own).finish(Some(Kind::Reference));
            class.method(Access::PRIVATE | Access::STATIC, FACTORY, self.site.descriptor, [slots + 2, slots], &factory);
        }
        Some(fields)
    }

    /// The interface's method.
    fn write_forwarding(&self, class: &mut ClassWriter, fields: &[u16]) -> Option<()> {
        let (captured, passed) = self.implementation.parameters.split_at_checked(fields.len())?;
        let Lambda { erased, instantiated, .. } = self;
        (passed.len() == erased.parameters.len() && passed.len() == instantiated.parameters.len()).then_some(())?;
        let (mut code, holder, mut slot) = (Assembly::default(), class.class(self.holder.name), 1);
        if self.kind == NEW_INVOKE_SPECIAL {
            code.with(Symbolic::New, holder).duplicate();
        }
        let has_receiver = !matches!(self.kind, INVOKE_STATIC | NEW_INVOKE_SPECIAL);
        for (index, (&given, &wanted)) in self.factory.parameters.iter().zip(captured).enumerate() {
            (given == wanted || index == 0 && has_receiver && given.is_subtype_of(wanted)).then_some(())?;
            code.load(Kind::Reference, 0).with(Symbolic::GetField, fields[index]);
        }
        for (index, &wanted) in passed.iter().enumerate() {
            let (declared, actual) = (erased.parameters[index], instantiated.parameters[index]);
            let is_receiver = has_receiver && fields.is_empty() && index == 0;
            (actual.is_subtype_of(declared) && !(is_receiver && actual.is_primitive())).then_some(())?;
            let kind = declared.basic_type().kind()?;
            code.load(kind, u8::try_from(slot).ok()?);
            slot += kind.slots();
            cast(class, &mut code, declared, actual);
            convert(class, &mut code, actual, wanted)?;
        }
        self.write_call(class, &mut code, holder);
        let result = self.implementation.result;
        instantiated.result.is_subtype_of(erased.result).then_some(())?;
        match (result.is_primitive(), instantiated.result.basic_type()) {
            (_, BasicType::Void) => {}
            (false, BasicType::Reference) => cast(class, &mut code, result, erased.result),
            _ => convert(class, &mut code, result, instantiated.result)?,
        }
        code.finish(erased.result.basic_type().kind());
        class.method(
            Access::PUBLIC,
            self.site.name,
            self.erased_descriptor,
            [self.target.parameter_slots() + 3, slot],
            &code,
        );
        Some(())
    }

    fn write_call(&self, class: &mut ClassWriter, code: &mut Assembly, holder: u16) {
        let sort = if self.holder.is_interface() { tag::INTERFACE_METHOD } else { tag::METHOD };
        let method = class.member(sort, holder, self.target.name(), self.target.descriptor());
        match self.kind {
            INVOKE_STATIC => code.with(Symbolic::InvokeStatic, method),
            NEW_INVOKE_SPECIAL => code.with(Symbolic::InvokeSpecial, method),
            _ if self.holder.is_interface() => code.invoke_interface(method, self.target.parameter_slots() as u8),
            _ => code.with(Symbolic::InvokeVirtual, method),
        };
    }
}

fn cast(class: &mut ClassWriter, code: &mut Assembly, from: &'static Class, to: &'static Class) {
    if !from.is_subtype_of(to) {
        code.with(Symbolic::CheckCast, class.class(to.name));
    }
}

/// Boxes or unboxes the value on the stack, if need be. `None` for any other conversion that is not a widening of a reference.
fn convert(class: &mut ClassWriter, code: &mut Assembly, from: &'static Class, to: &'static Class) -> Option<()> {
    if from.is_subtype_of(to) {
        return Some(());
    }
    let primitive = if from.is_primitive() { from } else { to };
    let wrapper = jdk::box_class(primitive.basic_type())?.get()?;
    let (owner, letter) = (class.class(wrapper.name), primitive.descriptor());
    let (instruction, name, descriptor) = match from.is_primitive() {
        true if wrapper.is_subtype_of(to) => {
            (Symbolic::InvokeStatic, b"valueOf".to_vec(), [b"(", &*letter, b")", &wrapper.descriptor()].concat())
        }
        false if wrapper == from => (Symbolic::InvokeVirtual, [to.name, b"Value"].concat(), [b"()", &*letter].concat()),
        _ => return None,
    };
    code.with(instruction, class.member(tag::METHOD, owner, &name, &descriptor));
    Some(())
}
