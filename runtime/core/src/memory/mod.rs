//! Memory outside the Java heap, and the collector's view of it.

pub mod collection;
mod mapping;
mod metadata;
mod reachable;
mod roots;

pub use mapping::Mapping;
pub use metadata::{Arena, Id};
pub use reachable::reachable;
pub use roots::{Root, RootTable};
