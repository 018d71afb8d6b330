//! Reading and writing fields.

use merapi_runtime::classfile::BasicType;
use merapi_runtime::{Field, Handle, Result, Thread, load_value, store_bits};

use super::types::JniType;
use crate::binding::Reference;

/// The type of a field that a plain access of `T` will do for. It is a constant, so the access is one instruction.
#[inline(always)]
fn plain_type<T: JniType>(field: &Field) -> Option<BasicType> {
    T::TYPE.filter(|&basic_type| basic_type == field.basic_type() && !field.access.is_volatile())
}

#[inline(always)]
pub fn get<T: JniType>(thread: &mut Thread, object: Handle, field: &'static Field) -> Result<T> {
    let object = object.get(thread);
    let value = match plain_type::<T>(field) {
        // SAFETY: C names a field of the object.
        Some(basic_type) => unsafe { load_value(thread, object.address() + field.offset(), basic_type) },
        None => return Ok(T::from_value(thread, object.field(thread, field))),
    };
    Ok(T::from_value(thread, value))
}

#[inline(always)]
pub fn set<T: JniType>(thread: &mut Thread, object: Handle, field: &'static Field, value: T) -> Result<()> {
    let (object, value) = (object.get(thread), value.into_java());
    match plain_type::<T>(field) {
        // SAFETY: C names a field of the object.
        Some(basic_type) => unsafe { store_bits(object.address() + field.offset(), basic_type, value.bits(thread)) },
        None => object.set_field(thread, field, value),
    }
    Ok(())
}

/// The class that C names may be a subclass of the one that has the field.
pub fn get_static<T: JniType>(thread: &mut Thread, _class: Reference, field: &'static Field) -> Result<T> {
    get(thread, field.class().mirror_handle(), field)
}

pub fn set_static<T: JniType>(thread: &mut Thread, _class: Reference, field: &'static Field, value: T) -> Result<()> {
    set(thread, field.class().mirror_handle(), field, value)
}
