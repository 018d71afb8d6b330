//! Reading and writing fields.

use merapi_runtime::{Field, Handle, Result, Thread};

use super::types::JniType;
use crate::binding::Reference;

pub fn get<T: JniType>(thread: &mut Thread, object: Handle, field: &'static Field) -> Result<T> {
    Ok(T::from_value(thread, object.get(thread).field(thread, field)))
}

pub fn set<T: JniType>(thread: &mut Thread, object: Handle, field: &'static Field, value: T) -> Result<()> {
    object.get(thread).set_field(thread, field, value.into_java());
    Ok(())
}

/// The class that C names may be a subclass of the one that has the field.
pub fn get_static<T: JniType>(thread: &mut Thread, _class: Reference, field: &'static Field) -> Result<T> {
    get(thread, field.class().mirror_handle(), field)
}

pub fn set_static<T: JniType>(thread: &mut Thread, _class: Reference, field: &'static Field, value: T) -> Result<()> {
    set(thread, field.class().mirror_handle(), field, value)
}
