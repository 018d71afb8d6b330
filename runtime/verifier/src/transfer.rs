//! What each instruction demands of the frame and does to it (JVMS 4.10.1.9). Where control goes is up to the caller.

use merapi_classfile::bytecode::Instruction;
use merapi_classfile::{BasicType, Kind};

use crate::Environment;
use crate::error::{Verified, invalid};
use crate::method::MethodVerifier;
use crate::types::Type;

const WRONG_RETURN: &str = "Wrong return type in function";

impl<E: Environment> MethodVerifier<'_, '_, E> {
    #[inline]
    pub fn execute(&mut self, instruction: Instruction<'_>) -> Verified<E> {
        use Instruction as I;
        match instruction {
            I::Nop | I::Goto(_) => Ok(()),
            I::Null => self.push(Type::Null),
            I::Int(_) => self.push(Type::Int),
            I::Long(_) => self.push(Type::Long),
            I::Float(_) => self.push(Type::Float),
            I::Double(_) => self.push(Type::Double),
            I::Ldc(index) | I::Ldc2(index) => {
                let constant = self.types.of_descriptor(self.pool.loadable_type(index).unwrap_or_default());
                self.push(constant)
            }
            I::Load(kind, slot) => self.push(self.local(kind, slot)?),
            I::Store(kind, slot) => self.store(kind, slot.into()),
            I::Increment(slot, _) => self.local(Kind::Int, slot).map(drop),
            I::ArrayLoad(element) => self.pop_array_and_index(element, "load").and_then(|element| self.push(element)),
            I::ArrayStore(element) => {
                self.pop(element.kind().unwrap_or(Kind::Int))?;
                self.pop_array_and_index(element, "store").map(drop)
            }
            I::Shuffle(shuffle) => self.shuffle(shuffle),
            I::Arithmetic(kind, operator) => {
                self.operate(&[if operator.is_shift() { Kind::Int } else { kind }, kind], Type::of(kind))
            }
            I::Negate(kind) => self.operate(&[kind], Type::of(kind)),
            I::Convert(kind, result) => self.operate(&[kind], result.kind().map_or(Type::Top, Type::of)),
            I::Compare(kind, _) => self.operate(&[kind, kind], Type::Int),
            I::IfZero(..) | I::Switch(_) => self.pop(Kind::Int),
            I::IfInts(..) => self.pop(Kind::Int).and_then(|()| self.pop(Kind::Int)),
            I::IfNull(..) | I::MonitorEnter | I::MonitorExit => self.pop_reference().map(drop),
            I::IfReferences(..) => self.pop_reference().and_then(|_| self.pop_reference()).map(drop),
            // Inference sees the code with its subroutines inlined.
            I::Jsr(_) | I::Ret(_) => {
                Err(invalid(format_args!("Bad instruction: {:x}", self.code.bytecode[self.bci as usize])))
            }
            I::Return(kind) => self.check_return(kind),
            I::GetStatic(index) => self.read_field(index, false),
            I::GetField(index) => self.read_field(index, true),
            I::PutStatic(index) => self.write_field(index, false),
            I::PutField(index) => self.write_field(index, true),
            I::Invoke(kind, index) => self.invoke(kind, index),
            I::InvokeDynamic(index) => self.invoke_dynamic(index),
            I::New(_) => {
                // An object left from an earlier execution must not count as constructed along with this one.
                let object = Type::Uninitialized(self.bci as u16);
                self.replace(object, Type::Top)?;
                self.push(object)
            }
            I::NewArray(element) => self.operate(&[Kind::Int], Type::Primitives(1, element)),
            I::NewReferenceArray(index) => {
                let element = self.types.of_constant(index);
                self.operate(&[Kind::Int], element.with_dimensions(element.dimensions() + 1))
            }
            I::NewMultiArray(index, dimensions) => self.operate_to_class(&[Kind::Int; 255][..dimensions.into()], index),
            I::CheckCast(index) => self.operate_to_class(&[Kind::Reference], index),
            I::InstanceOf(_) => self.operate(&[Kind::Reference], Type::Int),
            I::ArrayLength => {
                let array = self.pop_reference()?;
                let is_array = array == Type::Null || array.dimensions() > 0;
                self.require(is_array, "Bad type on operand stack in arraylength", "Expecting to find array on stack")?;
                self.push(Type::Int)
            }
            I::Throw => self.pop_as(Type::THROWABLE, "Can only throw Throwable objects").map(drop),
        }
    }

    /// Pops `operands`, the top one first, and pushes `result`.
    fn operate(&mut self, operands: &[Kind], result: Type) -> Verified<E> {
        operands.iter().try_for_each(|&operand| self.pop(operand))?;
        self.push(result)
    }

    fn operate_to_class(&mut self, operands: &[Kind], class: u16) -> Verified<E> {
        let result = self.types.of_constant(class);
        self.operate(operands, result)
    }

    /// Gives the type of the element.
    fn pop_array_and_index(&mut self, element: BasicType, verb: &str) -> Verified<E, Type> {
        self.pop(Kind::Int)?;
        let array = self.pop_reference()?;
        let matches = match (array, element) {
            (Type::Null, _) | (Type::Primitives(1, BasicType::Boolean), BasicType::Byte) => true,
            (_, BasicType::Reference) => array.reference_dimensions() > 0,
            _ => array == Type::Primitives(1, element),
        };
        let letter = if element == BasicType::Reference { "a" } else { &element.java_name()[..1] };
        let noun = if element == BasicType::Reference { "objects or array" } else { element.java_name() };
        self.require(
            matches,
            format_args!("Bad type on operand stack in {letter}a{verb}"),
            format_args!("Expecting to find array of {noun}s on stack"),
        )?;
        Ok(match element.kind() {
            Some(Kind::Reference) | None => array.with_dimensions(array.dimensions().saturating_sub(1)),
            Some(kind) => Type::of(kind),
        })
    }

    fn check_return(&mut self, kind: Option<Kind>) -> Verified<E> {
        let value = match kind {
            None => {
                self.require(self.result.is_none(), "Method expects a return value", WRONG_RETURN)?;
                let problem = "Constructor must call super() or this()";
                return self.require(!self.frame.this_uninitialized, format_args!("{problem} before return"), problem);
            }
            Some(Kind::Reference) => self.pop_reference()?,
            Some(kind) => self.pop_as(Type::of(kind), "")?,
        };
        let result = self.result.ok_or_else(|| self.refuse("Method does not expect a return value", WRONG_RETURN))?;
        let is_assignable = self.types.is_assignable(value, result)?;
        self.require(is_assignable, "Bad return type", WRONG_RETURN)
    }
}
