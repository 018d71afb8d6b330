//! The Java heap and its collectors. This crate knows nothing of classes or threads: an object is described by its
//! [`Shape`], and the rest of the world is a set of [`Roots`]. `docs/heap.md` gives the design.

mod arch;
mod cards;
mod collect;
mod config;
mod encoding;
mod heap;
pub mod layout;
mod machine;
mod memory;
mod object;
mod policy;
mod regions;
mod roots;
mod spaces;
mod starts;
mod tlab;
mod usage;

pub use cards::{write_barrier, write_barrier_range};
pub use collect::{Outcome, Pause, Request};
pub use config::{Collector, Config, ConfigError};
pub use encoding::Encoding;
pub use heap::Heap;
pub use machine::available_memory;
pub use memory::populate;
pub use object::{Address, ObjectLayouts, ObjectRef, Shape, ShapeKind, Slot};
pub use roots::Roots;
pub use tlab::Tlab;
pub use usage::{Collections, Pool, Usage};
