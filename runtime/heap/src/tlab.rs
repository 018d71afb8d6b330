//! A thread's private piece of eden.

use crate::Address;

/// A thread-local allocation buffer. `top..end` is zeroed, young memory; compiled code bumps `top` itself.
#[derive(Debug, Default)]
#[repr(C)]
pub struct Tlab {
    pub top: usize,
    pub end: usize,
}

impl Tlab {
    /// Takes `size` aligned bytes. On `None`, call `Heap::allocate`.
    #[inline]
    pub fn allocate(&mut self, size: usize) -> Option<Address> {
        let start = self.top;
        if size > self.end - start {
            return None;
        }
        self.top = start + size;
        Some(Address(start))
    }
}
