//! The types of the locals and the stack, and the checked ways to change them.

use merapi_classfile::Kind;
use merapi_classfile::bytecode::Shuffle;
use merapi_classfile::flow::Slots;

use crate::error::Verified;
use crate::method::MethodVerifier;
use crate::types::Type;
use crate::{Environment, VerifyError};

const BAD_OPERAND: &str = "Bad type on operand stack";

#[derive(Clone, Default)]
pub(crate) struct Frame {
    pub locals: Slots<Type>,
    pub stack: Slots<Type>,
    /// Whether a constructor may still have to call another.
    pub this_uninitialized: bool,
}

impl Frame {
    /// Becomes a copy of `other`, without allocating.
    pub fn assign(&mut self, other: &Self) {
        self.locals.clone_from(&other.locals);
        self.stack.clone_from(&other.stack);
        self.this_uninitialized = other.this_uninitialized;
    }

    pub fn append_local(&mut self, value: Type) {
        self.locals.push(value);
        if value.is_wide() {
            self.locals.push(Type::Top);
        }
    }

    #[inline]
    pub fn push(&mut self, value: Type) {
        self.stack.push(value);
        if value.is_wide() {
            self.stack.push(Type::Half);
        }
    }
}

impl<E: Environment> MethodVerifier<'_, '_, E> {
    #[inline]
    pub fn push(&mut self, value: Type) -> Verified<E> {
        self.frame.push(value);
        self.check_depth()
    }

    #[inline]
    fn check_depth(&self) -> Verified<E> {
        self.require(
            self.frame.stack.len() <= self.code.max_stack.into(),
            "Operand stack overflow",
            "Stack size too large",
        )
    }

    #[cold]
    fn underflow(&self) -> VerifyError<E::Error> {
        self.refuse("Operand stack underflow", "Unable to pop operand off an empty stack")
    }

    #[inline]
    fn pop_slot(&mut self) -> Verified<E, Type> {
        self.frame.stack.pop().ok_or_else(|| self.underflow())
    }

    /// Pops a value that is assignable to `expected`, and gives its own type. `misuse` is what inference calls a
    /// reference of the wrong class.
    #[inline]
    pub fn pop_as(&mut self, expected: Type, misuse: &str) -> Verified<E, Type> {
        let mut found = self.pop_slot()?;
        if expected.is_wide() && found == Type::Half {
            found = self.pop_slot()?;
        }
        if self.types.is_assignable(found, expected)? {
            Ok(found)
        } else {
            Err(self.bad_operand(found, expected, misuse))
        }
    }

    #[cold]
    fn bad_operand(&self, found: Type, expected: Type, misuse: &str) -> VerifyError<E::Error> {
        let wanted = match expected {
            Type::Int => "integer",
            Type::Long => "long",
            Type::Float => "float",
            Type::Double => "double",
            _ if matches!(found, Type::Object(..) | Type::Primitives(..)) => return self.refuse(BAD_OPERAND, misuse),
            _ => "object/array",
        };
        self.refuse(BAD_OPERAND, format_args!("Expecting to find {wanted} on stack"))
    }

    #[inline]
    pub fn pop(&mut self, kind: Kind) -> Verified<E> {
        self.pop_as(Type::of(kind), "").map(drop)
    }

    /// Pops any reference, even to an object that is not constructed yet.
    #[inline]
    pub fn pop_reference(&mut self) -> Verified<E, Type> {
        let found = self.pop_slot()?;
        if found.is_reference() { Ok(found) } else { Err(self.bad_operand(found, Type::OBJECT, "")) }
    }

    pub fn top(&self) -> Type {
        self.frame.stack.get(self.frame.stack.len().wrapping_sub(1))
    }

    pub fn shuffle(&mut self, shuffle: Shuffle) -> Verified<E> {
        let (popped, pushed) = shuffle.effect();
        let stack = &self.frame.stack;
        let base = stack.len().checked_sub(popped).ok_or_else(|| self.underflow())?;
        // The stack is cut below the deepest slot, and below the part that is moved or copied.
        let splits = [0].iter().chain(pushed.first()).any(|&cut| stack.get(base + usize::from(cut)) == Type::Half);
        self.require(!splits, BAD_OPERAND, "Attempt to split long or double on the stack")?;
        self.frame.stack.shuffle(shuffle);
        self.check_depth()
    }

    #[inline]
    pub fn local(&self, kind: Kind, slot: u16) -> Verified<E, Type> {
        let found = self.frame.locals.get(slot.into());
        if found == Type::of(kind) || kind == Kind::Reference && found.is_reference() {
            return Ok(found);
        }
        let pair = format!("pair {slot}/{}", u32::from(slot) + 1);
        let register = if kind.slots() == 2 { pair } else { slot.to_string() };
        let old_wording = match found {
            Type::Top if usize::from(slot) >= self.frame.locals.len() || kind.slots() == 1 => {
                format!("Accessing value from uninitialized register {register}")
            }
            _ => format!("Register {register} contains wrong type"),
        };
        Err(self.refuse("Bad local variable type", old_wording))
    }

    pub fn store(&mut self, kind: Kind, slot: usize) -> Verified<E> {
        let value = match kind {
            Kind::Reference if self.top() == Type::ReturnAddress => self.pop_slot()?,
            Kind::Reference => self.pop_reference()?,
            _ => self.pop_as(Type::of(kind), "")?,
        };
        let locals = &mut self.frame.locals;
        if locals.get(slot) != value {
            if slot > 0 && locals.get(slot - 1).is_wide() {
                locals.set(slot - 1, Type::Top);
            }
            locals.set(slot, value);
            if value.is_wide() {
                locals.set(slot + 1, Type::Top);
            }
            self.locals_changed = true;
        }
        Ok(())
    }

    /// Gives every copy of an unconstructed object another type.
    pub fn replace(&mut self, old: Type, new: Type) -> Verified<E> {
        self.frame.stack.replace(old, new);
        self.locals_changed |= self.frame.locals.replace(old, new);
        self.spend((self.frame.locals.len() + self.frame.stack.len()) / 8)
    }
}
