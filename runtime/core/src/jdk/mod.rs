//! What the runtime knows about the JDK's classes: their names, fields and layouts. Nothing else in this crate does.

mod boxes;
mod buffers;
mod ciphers;
mod classes;
mod digests;
mod fields;
mod foreign;
mod known;
mod lang;
mod locks;
mod messages;
mod reflection;
mod release;
mod snapshots;
mod threads;
mod values;

pub use boxes::{box_class, box_value, cache_holder, first_cached, unbox, value_field};
pub use buffers::*;
pub use ciphers::*;
pub use classes::*;
pub use digests::*;
pub use fields::*;
pub use foreign::*;
pub use known::{KnownClass, KnownField, KnownMethod};
pub use lang::*;
pub use locks::*;
pub use messages::*;
pub use reflection::*;
pub use release::*;
pub use snapshots::*;
pub use threads::*;
pub use values::*;
