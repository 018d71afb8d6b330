//! `java.lang.reflect.Array`.

use merapi_runtime::classfile::BasicType;
use merapi_runtime::{Class, Handle, Result, Thread, Value, jdk};

use super::conversion::{convert, mismatch, widen};
use crate::binding::{Native, export, natives};

pub static NATIVES: &[Native] = natives! {
    "java/lang/reflect/Array" {
        "getLength" "(Ljava/lang/Object;)I" => length;
        "newArray" "(Ljava/lang/Class;I)Ljava/lang/Object;" => new_array;
        "get" "(Ljava/lang/Object;I)Ljava/lang/Object;" => get;
        "set" "(Ljava/lang/Object;ILjava/lang/Object;)V" => set;
    }
};

// On both processors a `jvalue` travels as a 64-bit integer does, with a narrower member in its low bits.
export! {
    JVM_GetArrayLength => length(Handle) -> i32;
    JVM_NewArray => new_array(&'static Class, i32) -> Handle;
    JVM_NewMultiArray => new_multi_array(&'static Class, Handle) -> Handle;
    JVM_GetArrayElement => get(Handle, i32) -> Option<Handle>;
    JVM_SetArrayElement => set(Handle, i32, Option<Handle>) -> ();
    JVM_GetPrimitiveArrayElement => get_primitive(Handle, i32, i32) -> i64;
    JVM_SetPrimitiveArrayElement => set_primitive(Handle, i32, i64, i8) -> ();
}

fn component(thread: &mut Thread, array: Handle) -> Result<&'static Class> {
    let component = array.class(thread).component();
    component.ok_or_else(|| thread.throw(&jdk::ILLEGAL_ARGUMENT_EXCEPTION, "Argument is not an array"))
}

fn primitive_component(thread: &mut Thread, array: Handle) -> Result<BasicType> {
    match component(thread, array)?.basic_type() {
        BasicType::Reference => {
            Err(thread.throw(&jdk::ILLEGAL_ARGUMENT_EXCEPTION, "Argument is not an array of primitive type"))
        }
        primitive => Ok(primitive),
    }
}

fn checked_index(thread: &mut Thread, array: Handle, index: i32) -> Result<usize> {
    let index = usize::try_from(index).ok().filter(|&index| index < array.get(thread).length());
    index.ok_or_else(|| thread.throw_without_message(&jdk::ARRAY_INDEX_OUT_OF_BOUNDS_EXCEPTION))
}

/// The type that `newarray` means by this code.
fn coded_type(code: i32) -> BasicType {
    use BasicType::*;
    let types = [Boolean, Char, Float, Double, Byte, Short, Int, Long];
    types.get(code.wrapping_sub(4) as usize).copied().unwrap_or(Void)
}

fn length(thread: &mut Thread, array: Handle) -> Result<i32> {
    component(thread, array).map(|_| array.get(thread).length() as i32)
}

fn new_array(thread: &mut Thread, component: &'static Class, length: i32) -> Result<Handle> {
    let length = usize::try_from(length).map_err(|_| thread.throw(&jdk::NEGATIVE_ARRAY_SIZE_EXCEPTION, length))?;
    thread.new_array_of(component, length)
}

fn new_multi_array(thread: &mut Thread, element: &'static Class, lengths: Handle) -> Result<Handle> {
    let count = lengths.get(thread).length();
    if count == 0 {
        return Err(thread.throw_without_message(&jdk::ILLEGAL_ARGUMENT_EXCEPTION));
    }
    let lengths = lengths.get(thread).as_slice::<i32>().to_vec();
    let class = lengths.iter().try_fold(element, |class, _| class.array_class(thread))?;
    thread.new_multi_array(class, &lengths)
}

fn get(thread: &mut Thread, array: Handle, index: i32) -> Result<Option<Handle>> {
    let (component, index) = (component(thread, array)?, checked_index(thread, array, index)?);
    let value = array.get(thread).element_value(thread, index);
    jdk::box_value(thread, component.basic_type(), value)
}

fn set(thread: &mut Thread, array: Handle, index: i32, object: Option<Handle>) -> Result<()> {
    let (component, index) = (component(thread, array)?, checked_index(thread, array, index)?);
    if !component.is_primitive() && object.is_some_and(|object| !object.get(thread).is_instance_of(component)) {
        return Err(thread.throw(&jdk::ILLEGAL_ARGUMENT_EXCEPTION, "array element type mismatch"));
    }
    let value = convert(thread, object, component)?;
    array.get(thread).set_element_value(thread, index, value);
    Ok(())
}

fn get_primitive(thread: &mut Thread, array: Handle, index: i32, wanted: i32) -> Result<i64> {
    let (from, index) = (primitive_component(thread, array)?, checked_index(thread, array, index)?);
    let value = widen(array.get(thread).element_value(thread, index), from, coded_type(wanted));
    Ok(value.ok_or_else(|| mismatch(thread))?.bits(thread) as i64)
}

fn set_primitive(thread: &mut Thread, array: Handle, index: i32, bits: i64, given: i8) -> Result<()> {
    let (to, index) = (primitive_component(thread, array)?, checked_index(thread, array, index)?);
    let from = coded_type(given.into());
    let value = match from {
        BasicType::Boolean | BasicType::Byte => Value::Int((bits as i8).into()),
        BasicType::Char => Value::Int((bits as u16).into()),
        BasicType::Short => Value::Int((bits as i16).into()),
        // SAFETY: no code stands for a reference.
        _ => unsafe { Value::from_bits(thread, from, bits as u64) },
    };
    let value = widen(value, from, to).ok_or_else(|| mismatch(thread))?;
    array.get(thread).set_element_value(thread, index, value);
    Ok(())
}
