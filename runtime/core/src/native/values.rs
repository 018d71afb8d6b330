//! Java values as C holds them.

use merapi_classfile::BasicType;

use crate::{Handle, Root, Thread, Value};

/// A `jobject`: null, or the address of a slot that the collector updates. The lowest bit marks a weak global one.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Reference(pub usize);

impl Reference {
    pub const NULL: Reference = Reference(0);
    const WEAK: usize = 1;

    #[inline(always)]
    pub fn of(handle: Option<Handle>) -> Reference {
        Reference(handle.map_or(0, |handle| handle.slot() as usize))
    }

    pub fn weak(root: Root) -> Reference {
        Reference(root.address() | Self::WEAK)
    }

    #[inline(always)]
    pub fn is_weak(self) -> bool {
        self.0 & Self::WEAK != 0
    }

    #[inline(always)]
    pub fn slot(self) -> *mut usize {
        (self.0 & !Self::WEAK) as *mut usize
    }

    /// # Safety
    /// This must be null or a JNI reference that has not been deleted.
    #[inline(always)]
    pub unsafe fn resolve(self, thread: &Thread) -> Option<Handle> {
        // SAFETY: promised by the caller. A weak slot, which the collector may clear, is copied at once.
        let handle = unsafe { Handle::from_slot(self.slot()) }?;
        Some(if self.is_weak() { thread.root(handle.get(thread)) } else { handle })
    }
}

/// The value in a register or a `jvalue`, of which only the bits of its own type count.
///
/// # Safety
/// For a reference type, `bits` must be a JNI reference.
#[inline(always)]
pub unsafe fn value_from_c(thread: &Thread, basic_type: BasicType, bits: u64) -> Value {
    match basic_type {
        BasicType::Void => Value::Void,
        BasicType::Boolean => (bits as u8 != 0).into(),
        BasicType::Byte => Value::Int((bits as i8).into()),
        BasicType::Char => Value::Int((bits as u16).into()),
        BasicType::Short => Value::Int((bits as i16).into()),
        BasicType::Int => Value::Int(bits as i32),
        BasicType::Long => Value::Long(bits as i64),
        BasicType::Float => Value::Float(f32::from_bits(bits as u32)),
        BasicType::Double => Value::Double(f64::from_bits(bits)),
        // SAFETY: promised by the caller.
        BasicType::Reference => unsafe { Reference(bits as usize).resolve(thread) }.into(),
    }
}
