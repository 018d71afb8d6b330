//! Where fields and array elements lie.

use merapi_runtime::heap::layout::ARRAY_BASE;
use merapi_runtime::{Class, Field, Handle, Result, Thread, jdk, string};

use crate::binding::{Native, natives};
use crate::reflect;

pub static NATIVES: &[Native] = natives! {
    "jdk/internal/misc/Unsafe" {
        "objectFieldOffset0" "(Ljava/lang/reflect/Field;)J" => instance_field_offset;
        "objectFieldOffset1" "(Ljava/lang/Class;Ljava/lang/String;)J" => named_field_offset;
        "staticFieldOffset0" "(Ljava/lang/reflect/Field;)J" => static_field_offset;
        "staticFieldBase0" "(Ljava/lang/reflect/Field;)Ljava/lang/Object;" => static_field_base;
        "arrayBaseOffset0" "(Ljava/lang/Class;)I" => array_base_offset;
        "arrayIndexScale0" "(Ljava/lang/Class;)I" => array_index_scale;
    }
};

fn reflected(thread: &mut Thread, field: Handle, is_static: bool) -> Result<&'static Field> {
    let field = reflect::field_of(field.get(thread)).filter(|field| field.access.is_static() == is_static);
    field.ok_or_else(|| thread.throw_without_message(&jdk::ILLEGAL_ARGUMENT_EXCEPTION))
}

fn instance_field_offset(thread: &mut Thread, _: Handle, field: Handle) -> Result<i64> {
    Ok(reflected(thread, field, false)?.offset() as i64)
}

fn static_field_offset(thread: &mut Thread, _: Handle, field: Handle) -> Result<i64> {
    Ok(reflected(thread, field, true)?.offset() as i64)
}

fn static_field_base(thread: &mut Thread, _: Handle, field: Handle) -> Result<&'static Class> {
    Ok(reflected(thread, field, true)?.class())
}

fn named_field_offset(thread: &mut Thread, _: Handle, class: &'static Class, name: Handle) -> Result<i64> {
    let name = string::to_mutf8(name.get(thread));
    let field = class.fields().iter().find(|field| field.name == name);
    Ok(field.ok_or_else(|| thread.throw_without_message(&jdk::INTERNAL_ERROR))?.offset() as i64)
}

fn array_base_offset(thread: &mut Thread, receiver: Handle, class: &'static Class) -> Result<i32> {
    array_index_scale(thread, receiver, class).map(|_| ARRAY_BASE as i32)
}

fn array_index_scale(thread: &mut Thread, _: Handle, class: &'static Class) -> Result<i32> {
    match class.is_array() {
        true => Ok(1 << class.shape.element_shift),
        false => Err(thread.throw(&jdk::ILLEGAL_ARGUMENT_EXCEPTION, format_args!("{class} is not an array class"))),
    }
}
