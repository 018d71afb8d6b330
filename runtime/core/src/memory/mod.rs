//! Memory outside the Java heap, and the collector's view of it.

pub mod collection;
mod mapping;
mod metadata;
mod roots;

pub use mapping::Mapping;
pub use metadata::{Arena, Id};
pub use roots::{Root, RootTable};
