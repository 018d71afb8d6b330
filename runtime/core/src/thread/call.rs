//! Calling Java from the VM.

use merapi_classfile::descriptor::{BasicType, Kind};

use super::{Handle, Result, Thread};
use crate::{Class, Method, Obj, jdk, link, vm};

/// An argument or a result. Booleans, bytes, chars and shorts travel as ints.
#[derive(Clone, Copy, Debug)]
pub enum Value {
    Void,
    Int(i32),
    Long(i64),
    Float(f32),
    Double(f64),
    Reference(Option<Handle>),
}

impl Value {
    pub const NULL: Value = Value::Reference(None);

    /// The value as a slot holds it. A reference is good only until the next collection.
    #[inline]
    pub fn bits(self, thread: &Thread) -> u64 {
        match self {
            Value::Void => 0,
            Value::Int(value) => u64::from(value as u32),
            Value::Long(value) => value as u64,
            Value::Float(value) => u64::from(value.to_bits()),
            Value::Double(value) => value.to_bits(),
            Value::Reference(handle) => Obj::address_of(handle.map(|handle| handle.get(thread))) as u64,
        }
    }

    /// # Safety
    /// For a reference type, `bits` must be zero or the current address of an object.
    #[inline]
    pub unsafe fn from_bits(thread: &Thread, basic_type: BasicType, bits: u64) -> Value {
        match basic_type.kind() {
            None => Value::Void,
            Some(Kind::Int) => Value::Int(bits as i32),
            Some(Kind::Long) => Value::Long(bits as i64),
            Some(Kind::Float) => Value::Float(f32::from_bits(bits as u32)),
            Some(Kind::Double) => Value::Double(f64::from_bits(bits)),
            Some(Kind::Reference) => {
                // SAFETY: promised by the caller.
                Value::Reference(thread.root_nullable(unsafe { Obj::from_address(bits as usize) }))
            }
        }
    }

    /// `None` for null, and for a primitive.
    pub fn object(self) -> Option<Handle> {
        if let Value::Reference(handle) = self { handle } else { None }
    }

    /// Zero for any other kind.
    pub fn int(self) -> i32 {
        if let Value::Int(value) = self { value } else { 0 }
    }

    /// Zero for any other kind.
    pub fn long(self) -> i64 {
        if let Value::Long(value) = self { value } else { 0 }
    }

    fn slots(self) -> usize {
        if matches!(self, Value::Long(_) | Value::Double(_)) { 2 } else { 1 }
    }
}

impl From<i32> for Value {
    fn from(value: i32) -> Value {
        Value::Int(value)
    }
}

impl From<bool> for Value {
    fn from(value: bool) -> Value {
        Value::Int(value.into())
    }
}

impl From<i64> for Value {
    fn from(value: i64) -> Value {
        Value::Long(value)
    }
}

impl From<Handle> for Value {
    fn from(handle: Handle) -> Value {
        Value::Reference(Some(handle))
    }
}

impl From<Option<Handle>> for Value {
    fn from(handle: Option<Handle>) -> Value {
        Value::Reference(handle)
    }
}

impl Thread {
    /// Calls exactly `method`, whose class must be initialised. The arguments must fit it, the receiver first.
    pub fn call(&mut self, method: &'static Method, arguments: &[Value]) -> Result<Value> {
        assert_eq!(arguments.iter().map(|value| value.slots()).sum::<usize>(), method.parameter_slots(), "{method}");
        debug_assert!(self.exception == 0, "{method} was called with an exception pending");
        if self.stack.is_exhausted(self.stack.free) {
            return Err(self.throw_stack_overflow());
        }
        let (top, free) = (self.top, self.stack.free);
        let mut slot = free;
        for argument in arguments {
            // SAFETY: the stack's headroom holds the 255 slots that a method can take.
            unsafe {
                slot.write(argument.bits(self));
                slot = slot.add(argument.slots());
            }
        }
        // SAFETY: the arguments are in the free slots.
        let result = unsafe { vm().engine.enter(self, method) };
        (self.top, self.stack.free) = (top, free);
        self.check()?;
        // SAFETY: the method has just returned a value of its return type.
        Ok(unsafe { Value::from_bits(self, method.return_type(), result) })
    }

    /// Calls the method that the receiver's class selects for `method`.
    pub fn call_virtual(&mut self, method: &'static Method, arguments: &[Value]) -> Result<Value> {
        let receiver = arguments.first().and_then(|value| value.object()).ok_or_else(|| self.throw_null_pointer())?;
        let selected = link::select(receiver.class(self), method).map_err(|error| error.throw(self))?;
        self.call(selected, arguments)
    }

    /// Initialises `class`, allocates an instance and runs the constructor with this descriptor.
    pub fn construct(&mut self, class: &'static Class, descriptor: &str, arguments: &[Value]) -> Result<Handle> {
        class.initialize(self)?;
        let Some(constructor) = class.declared_method(b"<init>", descriptor.as_bytes()) else {
            return Err(self.throw(&jdk::NO_SUCH_METHOD_ERROR, format_args!("{class}.<init>{descriptor}")));
        };
        let object = self.new_instance(class)?;
        self.call(constructor, &[&[object.into()], arguments].concat())?;
        Ok(object)
    }
}
