//! `jdk.internal.reflect.ConstantPool`, through which the class library parses annotations.
//!
//! Each function is given the `ConstantPool`, which it does not need, and then the class that the pool belongs to.

use merapi_runtime::classfile::{Constant, ConstantPool, MemberRef, Reader, tag};
use merapi_runtime::link::{self, Resolver};
use merapi_runtime::{Class, Handle, Result, Thread, jdk, known_classes, string};

use super::{field_object, method_object};
use crate::binding::export;

export! {
    JVM_GetClassConstantPool => pool_object(&'static Class) -> Option<Handle>;
    JVM_ConstantPoolGetSize => size(Handle, &'static Class) -> i32;
    JVM_ConstantPoolGetTagAt => tag_at(Handle, &'static Class, i32) -> i8;
    JVM_ConstantPoolGetIntAt => int_at(Handle, &'static Class, i32) -> i32;
    JVM_ConstantPoolGetLongAt => long_at(Handle, &'static Class, i32) -> i64;
    JVM_ConstantPoolGetFloatAt => float_at(Handle, &'static Class, i32) -> f32;
    JVM_ConstantPoolGetDoubleAt => double_at(Handle, &'static Class, i32) -> f64;
    JVM_ConstantPoolGetStringAt => string_at(Handle, &'static Class, i32) -> Handle;
    JVM_ConstantPoolGetUTF8At => utf8_at(Handle, &'static Class, i32) -> Handle;
    JVM_ConstantPoolGetClassAt => class_at(Handle, &'static Class, i32) -> &'static Class;
    JVM_ConstantPoolGetClassAtIfLoaded => loaded_class_at(Handle, &'static Class, i32) -> Option<&'static Class>;
    JVM_ConstantPoolGetMethodAt => method_at(Handle, &'static Class, i32) -> Handle;
    JVM_ConstantPoolGetMethodAtIfLoaded => loaded_method_at(Handle, &'static Class, i32) -> Option<Handle>;
    JVM_ConstantPoolGetFieldAt => field_at(Handle, &'static Class, i32) -> Handle;
    JVM_ConstantPoolGetFieldAtIfLoaded => loaded_field_at(Handle, &'static Class, i32) -> Option<Handle>;
    JVM_ConstantPoolGetMemberRefInfoAt => member_at(Handle, &'static Class, i32) -> Handle;
    JVM_ConstantPoolGetClassRefIndexAt => class_index_at(Handle, &'static Class, i32) -> i32;
    JVM_ConstantPoolGetNameAndTypeRefIndexAt => name_and_type_index_at(Handle, &'static Class, i32) -> i32;
    JVM_ConstantPoolGetNameAndTypeRefInfoAt => name_and_type_at(Handle, &'static Class, i32) -> Handle;
}

known_classes! {
    RUNTIME_EXCEPTION = "java/lang/RuntimeException";
}

/// What `read` makes of an entry of the pool of `class`. It gives `None` for an entry of the wrong sort.
pub(super) fn entry<T>(
    thread: &mut Thread,
    class: &Class,
    index: i32,
    read: impl FnOnce(&ConstantPool<'static>, u16) -> Option<T>,
) -> Result<T> {
    let found = match class.file {
        Some(file) if index > 0 && (index as usize) < file.pool.len() => {
            read(&file.pool, index as u16).ok_or("Wrong type at constant pool index")
        }
        _ => Err("Constant pool index out of bounds"),
    };
    found.map_err(|message| thread.throw(&jdk::ILLEGAL_ARGUMENT_EXCEPTION, message))
}

/// The contents of an entry that must have one of `tags`.
fn contents(thread: &mut Thread, class: &Class, index: i32, tags: &[u8]) -> Result<Reader<'static>> {
    entry(thread, class, index, |pool, at| {
        pool.entry(at).and_then(|(tag, reader)| tags.contains(&tag).then_some(reader))
    })
}

fn member(thread: &mut Thread, class: &Class, index: i32, tags: &[u8]) -> Result<MemberRef<'static>> {
    contents(thread, class, index, tags)?;
    entry(thread, class, index, |pool, at| pool.member(at))
}

const METHODS: &[u8] = &[tag::METHOD, tag::INTERFACE_METHOD];
const MEMBERS: &[u8] = &[tag::FIELD, tag::METHOD, tag::INTERFACE_METHOD];

fn string_array(thread: &mut Thread, texts: &[&[u8]]) -> Result<Handle> {
    let class = jdk::STRING.load(thread)?;
    thread.new_array_from(class, texts, |thread, text| string::from_mutf8(thread, text).map(Some))
}

fn pool_object(thread: &mut Thread, class: &'static Class) -> Result<Option<Handle>> {
    if class.file.is_none() {
        return Ok(None);
    }
    let pool_class = jdk::CONSTANT_POOL.initialized(thread)?;
    let pool = thread.new_instance(pool_class)?;
    pool.get(thread).set(&jdk::CONSTANT_POOL_CLASS, Some(class.mirror(thread)));
    Ok(Some(pool))
}

fn size(_: &mut Thread, _: Handle, class: &'static Class) -> Result<i32> {
    Ok(class.file.map_or(0, |file| file.pool.len() as i32))
}

fn tag_at(thread: &mut Thread, _: Handle, class: &'static Class, index: i32) -> Result<i8> {
    entry(thread, class, index, |pool, at| Some(pool.tag(at).unwrap_or(0) as i8))
}

fn int_at(thread: &mut Thread, _: Handle, class: &'static Class, index: i32) -> Result<i32> {
    Ok(contents(thread, class, index, &[tag::INTEGER])?.u32().unwrap_or(0) as i32)
}

fn long_at(thread: &mut Thread, _: Handle, class: &'static Class, index: i32) -> Result<i64> {
    Ok(contents(thread, class, index, &[tag::LONG])?.u64().unwrap_or(0) as i64)
}

fn float_at(thread: &mut Thread, _: Handle, class: &'static Class, index: i32) -> Result<f32> {
    Ok(f32::from_bits(contents(thread, class, index, &[tag::FLOAT])?.u32().unwrap_or(0)))
}

fn double_at(thread: &mut Thread, _: Handle, class: &'static Class, index: i32) -> Result<f64> {
    Ok(f64::from_bits(contents(thread, class, index, &[tag::DOUBLE])?.u64().unwrap_or(0)))
}

fn string_at(thread: &mut Thread, _: Handle, class: &'static Class, index: i32) -> Result<Handle> {
    let read =
        |pool: &ConstantPool<'static>, at| if let Constant::String(text) = pool.get(at)? { Some(text) } else { None };
    let text = entry(thread, class, index, read)?;
    string::intern_mutf8(thread, text)
}

fn utf8_at(thread: &mut Thread, _: Handle, class: &'static Class, index: i32) -> Result<Handle> {
    let text = entry(thread, class, index, |pool, at| pool.utf8(at))?;
    string::from_mutf8(thread, text)
}

fn class_at(thread: &mut Thread, _: Handle, class: &'static Class, index: i32) -> Result<&'static Class> {
    contents(thread, class, index, &[tag::CLASS])?;
    Resolver::new(thread, class).class(index as u16)
}

fn loaded_class_at(
    thread: &mut Thread,
    _: Handle,
    class: &'static Class,
    index: i32,
) -> Result<Option<&'static Class>> {
    contents(thread, class, index, &[tag::CLASS])?;
    Ok(Resolver::quiet(class).class(index as u16).ok())
}

fn method_at(thread: &mut Thread, _: Handle, class: &'static Class, index: i32) -> Result<Handle> {
    let member = member(thread, class, index, METHODS)?;
    match link::find_method(Resolver::new(thread, class).class(member.class)?, member.name, member.descriptor) {
        Some(method) => method_object(thread, method),
        None => Err(thread.throw(&RUNTIME_EXCEPTION, "Unable to look up method in target class")),
    }
}

fn field_at(thread: &mut Thread, _: Handle, class: &'static Class, index: i32) -> Result<Handle> {
    let member = member(thread, class, index, &[tag::FIELD])?;
    match Resolver::new(thread, class).class(member.class)?.find_field(member.name, member.descriptor) {
        Some(field) => field_object(thread, field),
        None => Err(thread.throw(&RUNTIME_EXCEPTION, "Unable to look up field in target class")),
    }
}

fn is_holder_loaded(thread: &mut Thread, class: &'static Class, index: i32, tags: &[u8]) -> Result<bool> {
    Ok(Resolver::quiet(class).class(member(thread, class, index, tags)?.class).is_ok())
}

fn loaded_method_at(thread: &mut Thread, pool: Handle, class: &'static Class, index: i32) -> Result<Option<Handle>> {
    is_holder_loaded(thread, class, index, METHODS)?.then(|| method_at(thread, pool, class, index)).transpose()
}

fn loaded_field_at(thread: &mut Thread, pool: Handle, class: &'static Class, index: i32) -> Result<Option<Handle>> {
    is_holder_loaded(thread, class, index, &[tag::FIELD])?.then(|| field_at(thread, pool, class, index)).transpose()
}

fn member_at(thread: &mut Thread, _: Handle, class: &'static Class, index: i32) -> Result<Handle> {
    let member = member(thread, class, index, MEMBERS)?;
    let holder = entry(thread, class, member.class.into(), |pool, at| pool.class_name(at))?;
    string_array(thread, &[holder, member.name, member.descriptor])
}

fn class_index_at(thread: &mut Thread, _: Handle, class: &'static Class, index: i32) -> Result<i32> {
    Ok(member(thread, class, index, MEMBERS)?.class.into())
}

fn name_and_type_index_at(thread: &mut Thread, _: Handle, class: &'static Class, index: i32) -> Result<i32> {
    let mut indices = contents(thread, class, index, &[MEMBERS, &[tag::INVOKE_DYNAMIC]].concat())?;
    Ok((indices.u32().unwrap_or(0) as u16).into())
}

fn name_and_type_at(thread: &mut Thread, _: Handle, class: &'static Class, index: i32) -> Result<Handle> {
    let (name, descriptor) = entry(thread, class, index, |pool, at| pool.name_and_type(at))?;
    string_array(thread, &[name, descriptor])
}
