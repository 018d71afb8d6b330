//! Memory outside the Java heap, and the collector's view of it.

mod cohort;
pub mod collection;
mod mapping;
mod metadata;
mod ranges;
mod reachable;
mod roots;
pub mod unloading;

pub use cohort::{Cohort, Nascent};
pub use mapping::Mapping;
pub use metadata::{Arena, Id};
pub use ranges::FreeRanges;
pub use reachable::{for_each_reachable, reachable};
pub use roots::{Root, RootTable};
