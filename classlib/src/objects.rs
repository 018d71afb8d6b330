//! What every object can do, and copying between arrays. These are too frequent to go through JNI.

use merapi_runtime::array::{self, CopyError};
use merapi_runtime::{Class, Handle, Obj, Result, Thread, Thrown, jdk};

use crate::binding::{Native, export, natives};

pub static NATIVES: &[Native] = natives! {
    "java/lang/Object" {
        "getClass" "()Ljava/lang/Class;" => class_of;
        "hashCode" "()I" => identity_hash;
        "clone" "()Ljava/lang/Object;" => clone;
    }
    "java/lang/System" {
        "identityHashCode" "(Ljava/lang/Object;)I" => identity_hash;
        "arraycopy" "(Ljava/lang/Object;ILjava/lang/Object;II)V" => array_copy;
    }
};

export! {
    JVM_IHashCode => identity_hash(Option<Handle>) -> i32;
    JVM_ArrayCopy => array_copy_for_jni(Option<Handle>, Handle, i32, Handle, i32, i32) -> ();
}

fn class_of(thread: &mut Thread, object: Handle) -> Result<&'static Class> {
    Ok(object.class(thread))
}

fn identity_hash(thread: &mut Thread, object: Option<Handle>) -> Result<i32> {
    Ok(object.map_or(0, |object| object.get(thread).identity_hash(thread)))
}

fn clone(thread: &mut Thread, object: Handle) -> Result<Handle> {
    let class = object.class(thread);
    // The collector could not tell which of two copies of a `Reference` to enqueue.
    if class.is_array() || jdk::CLONEABLE.is_superclass_of(class) && !jdk::REFERENCE.is_superclass_of(class) {
        return thread.clone_object(object);
    }
    Err(thread.throw(&jdk::CLONE_NOT_SUPPORTED_EXCEPTION, class))
}

#[inline]
fn array_copy(thread: &mut Thread, source: Handle, from: i32, target: Handle, to: i32, count: i32) -> Result<()> {
    let copied = array::copy(source.get(thread), from, target.get(thread), to, count);
    copied.map_err(|error| throw_copy_error(thread, error, [(source, from), (target, to)], count))
}

fn array_copy_for_jni(
    thread: &mut Thread,
    _system: Option<Handle>,
    source: Handle,
    from: i32,
    target: Handle,
    to: i32,
    count: i32,
) -> Result<()> {
    array_copy(thread, source, from, target, to, count)
}

#[cold]
fn throw_copy_error(thread: &mut Thread, error: CopyError, ends: [(Handle, i32); 2], count: i32) -> Thrown {
    let [(source, from), (target, to)] = ends.map(|(array, index)| (array.get(thread), index));
    let (class, problem) = match error {
        CopyError::Bounds => {
            let ends = [("source", source, from), ("destination", target, to)];
            (&jdk::ARRAY_INDEX_OUT_OF_BOUNDS_EXCEPTION, describe_bounds(ends, count))
        }
        CopyError::Types | CopyError::Element => {
            (&jdk::ARRAY_STORE_EXCEPTION, describe_types(source.class(), target.class()))
        }
    };
    thread.throw(class, format_args!("arraycopy: {problem}"))
}

fn element_name(component: &Class) -> &'static str {
    if component.is_primitive() { component.basic_type().java_name() } else { "object array" }
}

fn describe_bounds(ends: [(&str, Obj<'_>, i32); 2], count: i32) -> String {
    let describe = |(role, array, _): (&str, Obj<'_>, i32), index: i64| {
        let elements = array.class().component().map_or("", element_name);
        format!("{role} index {index} out of bounds for {elements}[{}]", array.length())
    };
    if let Some(end) = ends.into_iter().find(|end| end.2 < 0) {
        return describe(end, end.2.into());
    }
    let last = |end: (&str, Obj<'_>, i32)| i64::from(end.2) + i64::from(count);
    match ends.into_iter().find(|&end| count >= 0 && last(end) > end.1.length() as i64) {
        Some(end) => format!("last {}", describe(end, last(end))),
        None => format!("length {count} is negative"),
    }
}

fn describe_types(source: &'static Class, target: &'static Class) -> String {
    let Some(from) = source.component() else { return format!("source type {source} is not an array") };
    let Some(to) = target.component() else { return format!("destination type {target} is not an array") };
    if from.is_primitive() || to.is_primitive() {
        format!("type mismatch: can not copy {}[] into {}[]", element_name(from), element_name(to))
    } else if to.is_subtype_of(from) {
        format!(
            "element type mismatch: can not cast one of the elements of {from}[] to the type of the destination \
             array, {to}"
        )
    } else {
        format!("type mismatch: can not copy {from}[] into {to}[]")
    }
}
