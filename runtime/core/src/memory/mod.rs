//! Memory outside the Java heap, and the collector's view of it.

mod cohort;
pub mod collection;
mod image_room;
mod mapping;
mod metadata;
mod ranges;
mod reachable;
mod roots;
pub mod unloading;

pub use cohort::{Cohort, Nascent};
pub use image_room::{ImagePart, ImageRoom, ImageSize, PartCopy};
pub use mapping::Mapping;
pub use metadata::{Arena, Id};
pub(crate) use metadata::{Lifetime, constants_size};
pub use ranges::FreeRanges;
pub use reachable::{for_each_reachable, reachable};
pub use roots::{Root, RootTable};
