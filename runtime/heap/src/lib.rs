//! The Java heap and its collectors. This crate knows nothing of classes or threads.

mod encoding;
pub mod layout;
mod object;
mod tlab;

pub use encoding::Encoding;
pub use object::{Address, ObjectRef, Shape, ShapeKind, Slot};
pub use tlab::Tlab;
