//! How classes lie within each other: inner classes, enclosing methods, nests and sealed hierarchies.

use merapi_runtime::classfile::InnerClass;
use merapi_runtime::link::Resolver;
use merapi_runtime::{Class, Handle, Result, Thread, jdk, string};

use super::class_array;
use crate::binding::export;

export! {
    JVM_GetDeclaringClass => declaring_class(&'static Class) -> Option<&'static Class>;
    JVM_GetDeclaredClasses => declared_classes(&'static Class) -> Handle;
    JVM_GetSimpleBinaryName => simple_name(&'static Class) -> Option<Handle>;
    JVM_GetEnclosingMethodInfo => enclosing_method(&'static Class) -> Option<Handle>;
    JVM_GetNestHost => nest_host(&'static Class) -> &'static Class;
    JVM_GetNestMembers => nest_members(&'static Class) -> Handle;
    JVM_AreNestMates => are_nest_mates(&'static Class, &'static Class) -> bool;
    JVM_GetPermittedSubclasses => permitted_subclasses(&'static Class) -> Option<Handle>;
}

/// Whether an entry of the pool of `user` has the name of `class`. A hidden class has a name only in its own pool.
fn names(user: &Class, index: u16, class: &Class) -> bool {
    user.file.is_some_and(|file| {
        user == class && index == file.this_class || file.pool.class_name(index) == Some(class.name)
    })
}

fn entries(class: &Class) -> impl Iterator<Item = InnerClass<'static>> + use<> {
    class.file.into_iter().flat_map(|file| file.inner_classes())
}

fn member_entries(class: &Class) -> impl Iterator<Item = InnerClass<'static>> {
    entries(class).filter(|entry| names(class, entry.outer, class))
}

fn declaring_class(thread: &mut Thread, class: &'static Class) -> Result<Option<&'static Class>> {
    let Some(entry) = class.own_inner_entry().filter(|entry| entry.outer != 0) else { return Ok(None) };
    let outer = Resolver::new(thread, class).class(entry.outer)?;
    match member_entries(outer).find(|entry| names(outer, entry.inner, class)) {
        Some(entry) if Resolver::new(thread, outer).class(entry.inner)? == class => Ok(Some(outer)),
        _ => {
            let message = format!("{outer} and {class} disagree on InnerClasses attribute");
            Err(thread.throw(&jdk::INCOMPATIBLE_CLASS_CHANGE_ERROR, message))
        }
    }
}

fn declared_classes(thread: &mut Thread, class: &'static Class) -> Result<Handle> {
    let members = member_entries(class).map(|entry| Resolver::new(thread, class).class(entry.inner));
    let members = members.collect::<Result<Vec<_>>>()?;
    class_array(thread, &members)
}

fn simple_name(thread: &mut Thread, class: &'static Class) -> Result<Option<Handle>> {
    class.own_inner_entry().and_then(|entry| entry.name).map(|name| string::intern_mutf8(thread, name)).transpose()
}

/// The enclosing class, and the name and descriptor of the method if there is one.
fn enclosing_method(thread: &mut Thread, class: &'static Class) -> Result<Option<Handle>> {
    let Some(enclosing) = class.file.and_then(|file| file.enclosing_method()) else { return Ok(None) };
    let mut parts = [Some(Resolver::new(thread, class).class(enclosing.class)?.mirror_handle()), None, None];
    if let Some((name, descriptor)) = enclosing.method {
        parts[1] = Some(string::from_mutf8(thread, name)?);
        parts[2] = Some(string::from_mutf8(thread, descriptor)?);
    }
    let object = jdk::OBJECT.load(thread)?;
    thread.new_array_from(object, parts, |_, part| Ok(part)).map(Some)
}

fn nest_host(thread: &mut Thread, class: &'static Class) -> Result<&'static Class> {
    class.nest_host(thread)
}

fn are_nest_mates(thread: &mut Thread, first: &'static Class, second: &'static Class) -> Result<bool> {
    Ok(first.nest_host(thread)? == second.nest_host(thread)?)
}

/// Those of the classes at `indices` that can be resolved.
fn resolvable(
    thread: &mut Thread,
    user: &'static Class,
    indices: impl Iterator<Item = u16>,
) -> Result<Vec<&'static Class>> {
    let mut classes = Vec::new();
    for index in indices {
        match Resolver::new(thread, user).class(index) {
            Ok(class) => classes.extend(class.file.map(|_| class)),
            Err(thrown) if thread.exception_is(&jdk::VIRTUAL_MACHINE_ERROR) => return Err(thrown),
            Err(_) => thread.clear_exception(),
        }
    }
    Ok(classes)
}

fn nest_members(thread: &mut Thread, class: &'static Class) -> Result<Handle> {
    let host = class.nest_host(thread)?;
    let mut members = vec![host];
    for member in resolvable(thread, host, host.file.into_iter().flat_map(|file| file.nest_members()))? {
        if member.nest_host(thread)? == host {
            members.push(member);
        }
    }
    class_array(thread, &members)
}

fn permitted_subclasses(thread: &mut Thread, class: &'static Class) -> Result<Option<Handle>> {
    let Some(indices) = class.file.and_then(|file| file.permitted_subclasses()) else { return Ok(None) };
    let subclasses = resolvable(thread, class, indices)?;
    class_array(thread, &subclasses).map(Some)
}
