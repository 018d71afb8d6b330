//! Core reflection: what `Class` and `java.lang.reflect` ask of the VM.

pub mod array;
pub mod call;
pub mod caller;
pub mod class;
mod constant_pool;
mod conversion;
mod members;
mod nesting;

pub use call::allocate_instance;
pub use members::{field_object, field_of, method_object, method_of};
use merapi_runtime::classfile::{Attributes, BasicType};
use merapi_runtime::jdk::{self, KnownField};
use merapi_runtime::{Class, Handle, Reference, Result, Thread, string};

const ANNOTATIONS: &[u8] = b"RuntimeVisibleAnnotations";
const TYPE_ANNOTATIONS: &[u8] = b"RuntimeVisibleTypeAnnotations";

/// A `Class[]`.
pub fn class_array(thread: &mut Thread, classes: &[&'static Class]) -> Result<Handle> {
    let class_class = jdk::CLASS.load(thread)?;
    thread.new_array_from(class_class, classes, |_, class| Ok(Some(class.mirror_handle())))
}

/// Stores what `make` gives in a field of `object`.
pub fn fill<T: Into<Option<Handle>>>(
    thread: &mut Thread,
    object: Handle,
    field: &KnownField<Reference>,
    make: impl FnOnce(&mut Thread) -> Result<T>,
) -> Result<()> {
    let value = make(thread)?.into();
    object.get(thread).set(field, value.map(|value| value.get(thread)));
    Ok(())
}

fn optional_string(thread: &mut Thread, text: Option<&[u8]>) -> Result<Option<Handle>> {
    text.map(|text| string::from_mutf8(thread, text)).transpose()
}

/// The body of an attribute of `class` or of one of its members, as a `byte[]` for the class library to parse.
fn attribute_bytes(
    thread: &mut Thread,
    class: &Class,
    attributes: Attributes<'static>,
    name: &[u8],
) -> Result<Option<Handle>> {
    let body = class.file.and_then(|file| attributes.find(&file.pool, name));
    body.map(|body| thread.new_primitive_array(BasicType::Byte, body)).transpose()
}
