//! What a running Java program is made of: classes, objects, threads, and the frames of both tiers.
//!
//! This crate runs no bytecode and knows no native method. It reaches the two through [`Engine`] and [`ClassLibrary`].

mod class;
pub mod clock;
pub mod code;
mod host;
pub mod jdk;
pub mod link;
pub mod math;
pub mod memory;
pub mod native;
mod object;
pub mod profile;
pub mod thread;
mod verification;

pub use class::{Adopted, ClassImage, ClassKey, ModuleImage, kinship};
pub use class::{
    Annotation, Class, Definition, Field, Hidden, InitState, Loader, Method, Module, Package, Polymorphic, class_layout,
};
pub use class::{Edition, Transformed, Unfit, redefinitions};
pub use host::{Arguments, ClassLibrary, Engine, NativeFunction, Settings, Vm, abort_boot, vm};
pub use memory::{Id, Root};
pub use merapi_cache as cache;
pub use merapi_classfile as classfile;
pub use merapi_heap as heap;
pub use object::snapshot;
pub use object::{Obj, Primitive, Reference, Storable, array, load_value, store_bits, string};
pub use thread::{Handle, JavaFrame, Result, Thread, Thrown, Value, World, monitor};
