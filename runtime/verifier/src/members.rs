//! The rules for using fields, methods and constructors, protected ones included (JVMS 4.10.1.8, 4.10.1.9).

use merapi_classfile::bytecode::{Instruction, InvokeKind, decode};
use merapi_classfile::mutf8::display;
use merapi_classfile::{MemberRef, tag};

use crate::Environment;
use crate::error::{Verified, invalid};
use crate::method::MethodVerifier;
use crate::types::Type;

const BAD_RECEIVER: &str = "Incompatible object argument for function call";
const BAD_FIELD_OWNER: &str = "Incompatible type for getting or setting field";
const WRONG_CONSTRUCTOR: &str = "Call to wrong initialization method";

impl<'a, E: Environment> MethodVerifier<'_, 'a, E> {
    pub fn member(&self, index: u16) -> Verified<E, MemberRef<'a>> {
        self.pool.member(index).ok_or_else(|| invalid("Illegal type in constant pool"))
    }

    pub fn read_field(&mut self, index: u16, has_owner: bool) -> Verified<E> {
        if has_owner {
            self.pop_field_owner(index, "getfield")?;
        }
        let value = self.types.of_constant(index);
        self.push(value)
    }

    pub fn write_field(&mut self, index: u16, has_owner: bool) -> Verified<E> {
        let value = self.types.of_constant(index);
        self.pop_as(value, "Bad type in putfield/putstatic")?;
        if !has_owner {
            return Ok(());
        }
        // A constructor may set the fields of its own class before it calls another constructor.
        if self.top() == Type::UninitializedThis && self.is_own_field(self.member(index)?)? {
            return self.pop_reference().map(drop);
        }
        self.pop_field_owner(index, "putfield")
    }

    fn is_own_field(&mut self, field: MemberRef<'_>) -> Verified<E, bool> {
        let fields = &self.types.class.fields;
        self.spend(fields.len())?;
        let is_declared = fields.iter().any(|own| (own.name, own.descriptor) == (field.name, field.descriptor));
        Ok(is_declared && self.types.of_constant(field.class) == self.types.current)
    }

    fn pop_field_owner(&mut self, index: u16, instruction: &str) -> Verified<E> {
        let field = self.member(index)?;
        let class = self.types.of_constant(field.class);
        if class.dimensions() > 0 {
            let current = display(self.types.class.name);
            return Err(invalid(format_args!(
                "Expecting reference to class in class {current} at constant pool index {index}"
            )));
        }
        let owner = self.pop_as(class, BAD_FIELD_OWNER)?;
        self.check_protected(field, owner, instruction)
    }

    /// A protected member of a superclass in another package may be used only on instances of the current class.
    fn check_protected(&mut self, member: MemberRef<'_>, object: Type, instruction: &str) -> Verified<E> {
        if object == self.types.current {
            return Ok(());
        }
        let (environment, named) = (&*self.types.environment, self.pool.class_name(member.class));
        let superclass =
            self.types.ancestry(environment.current()).skip(1).find(|&class| Some(environment.name(class)) == named);
        if !superclass.is_some_and(|class| environment.is_protected_elsewhere(class, member.name, member.descriptor)) {
            return Ok(());
        }
        // Arrays make `Object.clone` public. And though anything passes for an interface, a plain `Object` may not here.
        let is_allowed = object.dimensions() > 0 && member.name == b"clone"
            || object != Type::OBJECT && self.types.is_assignable(object, self.types.current)?;
        let problem = "Bad access to protected data";
        match member.name {
            b"<init>" => self.require(is_allowed, "Bad access to protected <init> method", problem),
            _ => self.require(is_allowed, format_args!("{problem} in {instruction}"), problem),
        }
    }

    /// Pops the arguments, and gives the type of the result.
    fn pop_arguments(&mut self, descriptor: &'a [u8]) -> Verified<E, Option<Type>> {
        let signature = self.types.signature(descriptor);
        for index in signature.parameters.rev() {
            self.pop_as(self.types.parameter(index), "Incompatible argument to function")?;
        }
        Ok(signature.result)
    }

    pub fn invoke_dynamic(&mut self, index: u16) -> Verified<E> {
        let descriptor = self.pool.dynamic(index).map(|site| site.descriptor).unwrap_or_default();
        self.pop_arguments(descriptor)?.map_or(Ok(()), |result| self.push(result))
    }

    pub fn invoke(&mut self, kind: InvokeKind, index: u16) -> Verified<E> {
        let method = self.member(index)?;
        let class = self.types.of_constant(method.class);
        let is_constructor = method.name == b"<init>";
        if kind == InvokeKind::Special && !is_constructor {
            self.check_special_target(method, index)?;
        }
        let result = self.pop_arguments(method.descriptor)?;
        match kind {
            InvokeKind::Static => {}
            InvokeKind::Special if is_constructor => self.construct(method, class)?,
            InvokeKind::Special => {
                self.pop_as(self.types.current, "Incompatible object argument for invokespecial").map(drop)?
            }
            InvokeKind::Interface => self.pop_as(class, BAD_RECEIVER).map(drop)?,
            InvokeKind::Virtual => {
                let receiver = self.pop_as(class, BAD_RECEIVER)?;
                self.check_protected(method, receiver, "invokevirtual")?;
            }
        }
        result.map_or(Ok(()), |result| self.push(result))
    }

    /// `invokespecial` reaches the current class, its superclasses and its direct superinterfaces.
    fn check_special_target(&mut self, method: MemberRef<'_>, index: u16) -> Verified<E> {
        let (current, named) = (self.types.class, self.pool.class_name(method.class).unwrap_or_default());
        let class = self.types.of_constant(method.class);
        if class == self.types.current || Some(named) == current.super_name || current.interfaces.contains(&named) {
            return Ok(());
        }
        let reason = if !self.types.is_assignable(self.types.current, class)? {
            "current class isn't assignable to reference class"
        } else if self.pool.tag(index) == Some(tag::INTERFACE_METHOD) {
            "interface method reference is in an indirect superinterface"
        } else {
            return Ok(());
        };
        Err(self.refuse(
            format_args!("Bad invokespecial instruction: {reason}."),
            "Illegal use of nonvirtual function call",
        ))
    }

    fn construct(&mut self, constructor: MemberRef<'_>, class: Type) -> Verified<E> {
        match self.pop_reference()? {
            Type::UninitializedThis => {
                let is_super = self.pool.class_name(constructor.class) == self.types.class.super_name;
                self.require(is_super || class == self.types.current, "Bad <init> method call", WRONG_CONSTRUCTOR)?;
                (self.frame.this_uninitialized, self.locals_changed) = (false, true);
                self.replace(Type::UninitializedThis, self.types.current)
            }
            object @ Type::Uninitialized(bci) => {
                let created = match decode(self.code.bytecode, bci.into()) {
                    Some((Instruction::New(index), _)) => self.types.of_constant(index),
                    _ => return Err(invalid("Expecting new instruction")),
                };
                self.require(created == class, "Call to wrong <init> method", WRONG_CONSTRUCTOR)?;
                self.check_protected(constructor, class, "invokespecial")?;
                self.replace(object, class)
            }
            _ => {
                Err(self
                    .refuse("Bad operand type when invoking <init>", "Expecting to find unitialized object on stack"))
            }
        }
    }

    /// Executes an instruction, calling `to_handlers` with each state of the locals in which it can throw and which the
    /// handlers have not seen yet.
    #[inline]
    pub fn execute_covered(
        &mut self,
        instruction: Instruction<'_>,
        mut to_handlers: impl FnMut(&mut Self) -> Verified<E>,
    ) -> Verified<E> {
        if std::mem::take(&mut self.locals_changed) {
            to_handlers(self)?;
        }
        let was_uninitialized = self.frame.this_uninitialized;
        self.execute(instruction)?;
        // A constructor that throws leaves its object half built. A handler that has to fit the states both before and
        // after the call can neither use that object nor construct it again, nor return from the constructor around it.
        if self.locals_changed && matches!(instruction, Instruction::Invoke(..)) {
            let is_uninitialized = std::mem::replace(&mut self.frame.this_uninitialized, was_uninitialized);
            to_handlers(self)?;
            self.frame.this_uninitialized = is_uninitialized;
        }
        Ok(())
    }
}
