//! Objects and arrays.

mod access;
mod allocate;
pub mod array;
pub mod snapshot;
pub mod string;

pub use access::{Obj, Primitive, Reference, Storable, load_value, store_bits};
pub(crate) use allocate::AllocationState;
