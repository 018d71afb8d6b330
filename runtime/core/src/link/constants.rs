//! Loadable constants: what `ldc` pushes, and what bootstrap methods are given.

use std::sync::atomic::AtomicUsize;

use merapi_classfile::{BasicType, Constant};

use super::Resolver;
use super::pool::Key;
use crate::{Handle, Id, Result, Root, Value, jdk, string, vm};

/// The value of a constant that needs no resolution.
pub fn numeric_value(constant: Constant<'_>) -> Option<Value> {
    match constant {
        Constant::Integer(value) => Some(Value::Int(value)),
        Constant::Float(bits) => Some(Value::Float(f32::from_bits(bits))),
        Constant::Long(value) => Some(Value::Long(value)),
        Constant::Double(bits) => Some(Value::Double(f64::from_bits(bits))),
        _ => None,
    }
}

impl Resolver<'_> {
    /// The root that holds a string, method type, method handle or dynamic constant. A primitive one is boxed.
    pub fn object_constant(&mut self, index: u16) -> Result<Root> {
        use Constant::*;
        let constant = self.pool.get(index);
        let Some(constant @ (String(_) | MethodType(_) | MethodHandle { .. } | Dynamic(_))) = constant else {
            return Err(self.wrong_kind(index));
        };
        // SAFETY: entries of these kinds hold the id of a root's slot.
        let slot = match unsafe { self.edition.cache().get::<AtomicUsize>(index) } {
            Some(slot) => slot,
            None => {
                let object = self.once(Key::Entry(index), |this| this.make_constant(index, constant))?;
                self.edition.settle(index, self.keep(object)?.id())
            }
        };
        // SAFETY: as above.
        Ok(unsafe { Root::from_address(Id::bits(slot) as usize) })
    }

    fn make_constant(&mut self, index: u16, constant: Constant<'static>) -> Result<Option<Handle>> {
        let (caller, library) = (self.edition, vm().library);
        let thread = self.thread()?;
        // A dynamic constant can be its own bootstrap argument.
        if thread.stack.is_exhausted(thread.stack.free) {
            return Err(thread.throw_stack_overflow());
        }
        match constant {
            Constant::String(text) => string::intern_mutf8(thread, text).map(Some),
            Constant::MethodType(descriptor) => library.method_type(thread, caller.class, descriptor).map(Some),
            Constant::MethodHandle { kind, member } => library.method_handle(thread, caller, kind, member).map(Some),
            Constant::Dynamic(constant) => library.dynamic_constant(thread, caller, index, constant),
            _ => Ok(None),
        }
    }

    /// The value that `ldc` pushes.
    pub fn constant(&mut self, index: u16) -> Result<Value> {
        let constant = self.pool.get(index).ok_or_else(|| self.wrong_kind(index))?;
        if let Some(value) = numeric_value(constant) {
            return Ok(value);
        }
        if let Constant::Class(_) = constant {
            return Ok(self.class(index)?.mirror_handle().into());
        }
        let root = self.object_constant(index)?;
        let thread = self.thread()?;
        let is_primitive =
            matches!(constant, Constant::Dynamic(c) if BasicType::of(c.descriptor) != BasicType::Reference);
        let unboxed = root.get(thread).filter(|_| is_primitive).and_then(|boxed| jdk::unbox(thread, boxed));
        Ok(unboxed.map_or_else(|| root.load(thread).into(), |(_, value)| value))
    }
}
