//! Copying objects and arrays, and asking about classes that are not constant.

use merapi_runtime::{Id, Method, Obj, Thread, array, jdk, link};

use super::{Attempt, Nullable};

/// `None` if the selection would throw.
pub extern "C" fn select(_: &Thread, receiver: Obj<'_>, method: Id<Method>) -> Option<&'static Method> {
    link::select(receiver.class(), method.get()).ok()
}

pub extern "C" fn clone<'t>(thread: &'t mut Thread, object: Obj<'_>) -> Nullable<'t> {
    let class = object.class();
    let is_plain = !class.has_finalizer() && !jdk::REFERENCE.is_superclass_of(class);
    (class.is_array() || is_plain && jdk::CLONEABLE.is_superclass_of(class)).then_some(())?;
    // SAFETY: it is an object, and needs no finalizer.
    unsafe { thread.try_clone(object.address()) }
}

pub extern "C" fn new_array<'t>(thread: &'t mut Thread, component: Nullable<'_>, length: i32) -> Nullable<'t> {
    thread.try_allocate(component?.mirrored().existing_array_class()?, Some(length.try_into().ok()?))
}

pub extern "C" fn length(_: &Thread, array: Nullable<'_>) -> Attempt {
    Attempt::of(|| array.filter(|array| array.class().is_array()).map(|array| array.length() as i32))
}

/// Copying again what was copied before an element failed its check does no harm, as the arrays then differ.
pub extern "C" fn array_copy(
    _: &Thread,
    source: Nullable<'_>,
    from: i32,
    target: Nullable<'_>,
    to: i32,
    count: i32,
) -> Attempt {
    Attempt::of(|| array::copy(source?, from, target?, to, count).ok().map(|()| 0))
}

pub extern "C" fn is_array(_: &Thread, mirror: Obj<'_>) -> i32 {
    mirror.mirrored().is_array().into()
}

pub extern "C" fn is_interface(_: &Thread, mirror: Obj<'_>) -> i32 {
    mirror.mirrored().is_interface().into()
}

pub extern "C" fn is_primitive(_: &Thread, mirror: Obj<'_>) -> i32 {
    mirror.mirrored().is_primitive().into()
}

pub extern "C" fn is_hidden(_: &Thread, mirror: Obj<'_>) -> i32 {
    mirror.mirrored().is_hidden().into()
}

pub extern "C" fn superclass<'t>(thread: &'t Thread, mirror: Obj<'_>) -> Nullable<'t> {
    mirror.mirrored().visible_superclass().map(|parent| parent.mirror(thread))
}

pub extern "C" fn modifiers(_: &Thread, mirror: Obj<'_>) -> i32 {
    mirror.mirrored().modifiers().into()
}

pub extern "C" fn is_instance(_: &Thread, mirror: Obj<'_>, object: Nullable<'_>) -> i32 {
    object.is_some_and(|object| object.is_instance_of(mirror.mirrored())).into()
}

pub extern "C" fn is_assignable_from(_: &Thread, mirror: Obj<'_>, other: Nullable<'_>) -> Attempt {
    Attempt::of(|| Some(other?.mirrored().is_subtype_of(mirror.mirrored()).into()))
}
