//! The class-file format: a quick index over the bytes, lazy views of its attributes, and the bytecode decoder.
//!
//! Nothing here copies a name or panics on bad bytes. Names stay in modified UTF-8, because a Java string may hold
//! lone surrogates.

#![forbid(unsafe_code)]

mod access;
mod attributes;
pub mod bytecode;
mod check;
mod class;
mod code;
pub mod descriptor;
mod error;
pub mod flow;
pub mod mutf8;
mod null_pointer;
mod pool;
mod reader;
mod table;
mod views;
pub mod write;

pub use access::Access;
pub use attributes::{Attribute, Attributes};
pub use check::{Limits, check_format, check_version};
pub use class::{ClassFile, Member};
pub use code::{Code, Handler, LocalVariable};
pub use descriptor::{BasicType, Kind};
pub use error::FormatError;
pub use flow::inline_subroutines;
pub use null_pointer::null_pointer_message;
pub use pool::{Constant, ConstantPool, DynamicRef, MemberRef, tag};
pub use reader::{Indices, Reader};
pub use table::{Store, Table};
pub use views::{BootstrapMethod, EnclosingMethod, InnerClass, MethodParameter, RecordComponent, annotation_types};
