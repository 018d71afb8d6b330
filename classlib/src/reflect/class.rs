//! What a `java.lang.Class` says about itself.

use merapi_runtime::classfile::mutf8;
use merapi_runtime::{Class, Handle, Result, Thread, jdk, string};

use super::{ANNOTATIONS, TYPE_ANNOTATIONS, attribute_bytes, class_array, fill, optional_string};
use crate::binding::{Native, export, natives};

pub static NATIVES: &[Native] = natives! {
    "java/lang/Class" {
        "isInstance" "(Ljava/lang/Object;)Z" => is_instance;
        "isAssignableFrom" "(Ljava/lang/Class;)Z" => is_assignable_from;
        "isHidden" "()Z" => is_hidden;
        "getSuperclass" "()Ljava/lang/Class;" => superclass;
        "initClassName" "()Ljava/lang/String;" => initialize_name;
    }
    "jdk/internal/reflect/Reflection" {
        "getClassAccessFlags" "(Ljava/lang/Class;)I" => access_flags;
    }
};

/// JDK 25 answers these from fields.
pub static NATIVES_BEFORE_25: &[Native] = natives! {
    "java/lang/Class" {
        "isInterface" "()Z" => is_interface;
        "isArray" "()Z" => is_array;
        "isPrimitive" "()Z" => is_primitive;
        "getModifiers" "()I" => modifiers;
    }
};

export! {
    JVM_GetClassFileVersion => file_version(&'static Class) -> i32;
    JVM_IsInterface => is_interface(&'static Class) -> bool;
    JVM_IsArrayClass => is_array(&'static Class) -> bool;
    JVM_IsPrimitiveClass => is_primitive(&'static Class) -> bool;
    JVM_IsHiddenClass => is_hidden(&'static Class) -> bool;
    JVM_IsRecord => is_record(&'static Class) -> bool;
    JVM_GetClassModifiers => modifiers(&'static Class) -> i32;
    JVM_GetClassAccessFlags => access_flags(&'static Class) -> i32;
    JVM_InitClassName => initialize_name(&'static Class) -> Handle;
    JVM_GetClassInterfaces => interfaces(&'static Class) -> Handle;
    JVM_GetClassSigners => signers(&'static Class) -> Option<Handle>;
    JVM_SetClassSigners => set_signers(&'static Class, Option<Handle>) -> ();
    JVM_GetProtectionDomain => protection_domain(&'static Class) -> Option<Handle>;
    JVM_GetClassSignature => signature(&'static Class) -> Option<Handle>;
    JVM_GetClassAnnotations => annotations(&'static Class) -> Option<Handle>;
    JVM_GetClassTypeAnnotations => type_annotations(&'static Class) -> Option<Handle>;
}

fn is_instance(thread: &mut Thread, class: &'static Class, object: Option<Handle>) -> Result<bool> {
    Ok(object.is_some_and(|object| object.get(thread).is_instance_of(class)))
}

fn is_assignable_from(_: &mut Thread, class: &'static Class, other: &'static Class) -> Result<bool> {
    Ok(other.is_subtype_of(class))
}

fn is_interface(_: &mut Thread, class: &'static Class) -> Result<bool> {
    Ok(class.is_interface())
}

fn is_array(_: &mut Thread, class: &'static Class) -> Result<bool> {
    Ok(class.is_array())
}

fn is_primitive(_: &mut Thread, class: &'static Class) -> Result<bool> {
    Ok(class.is_primitive())
}

fn is_hidden(_: &mut Thread, class: &'static Class) -> Result<bool> {
    Ok(class.is_hidden())
}

/// `Class.isRecord` has already looked at the superclass and the modifiers.
fn is_record(_: &mut Thread, class: &'static Class) -> Result<bool> {
    Ok(class.file.is_some_and(|file| file.record_components().is_some()))
}

fn superclass(_: &mut Thread, class: &'static Class) -> Result<Option<&'static Class>> {
    Ok(class.super_class.filter(|_| !class.is_interface()))
}

fn modifiers(_: &mut Thread, class: &'static Class) -> Result<i32> {
    Ok(class.modifiers().into())
}

fn access_flags(_: &mut Thread, class: &'static Class) -> Result<i32> {
    Ok(class.access.0.into())
}

/// The minor version is in the high half. A primitive type has the JDK's own.
fn file_version(thread: &mut Thread, class: &'static Class) -> Result<i32> {
    let file = class.file.or(jdk::OBJECT.load(thread)?.file);
    Ok(file.map_or(0, |file| i32::from(file.minor_version) << 16 | i32::from(file.major_version)))
}

fn initialize_name(thread: &mut Thread, class: &'static Class) -> Result<Handle> {
    let name = string::intern_mutf8(thread, &mutf8::from_str(&class.java_name()))?;
    fill(thread, class.mirror_handle(), &jdk::CLASS_NAME, |_| Ok(name)).map(|()| name)
}

fn interfaces(thread: &mut Thread, class: &'static Class) -> Result<Handle> {
    class_array(thread, class.interfaces)
}

fn signers(thread: &mut Thread, class: &'static Class) -> Result<Option<Handle>> {
    let signers = thread.root_nullable(class.mirror(thread).get(&jdk::CLASS_SIGNERS));
    signers.map(|signers| thread.clone_object(signers)).transpose()
}

fn set_signers(thread: &mut Thread, class: &'static Class, signers: Option<Handle>) -> Result<()> {
    fill(thread, class.mirror_handle(), &jdk::CLASS_SIGNERS, |_| Ok(signers.filter(|_| class.file.is_some())))
}

fn protection_domain(thread: &mut Thread, class: &'static Class) -> Result<Option<Handle>> {
    Ok(thread.root_nullable(class.mirror(thread).get(&jdk::CLASS_PROTECTION_DOMAIN)))
}

fn signature(thread: &mut Thread, class: &'static Class) -> Result<Option<Handle>> {
    optional_string(thread, class.file.and_then(|file| file.signature()))
}

fn annotations(thread: &mut Thread, class: &'static Class) -> Result<Option<Handle>> {
    class.file.map_or(Ok(None), |file| attribute_bytes(thread, class, file.attributes, ANNOTATIONS))
}

fn type_annotations(thread: &mut Thread, class: &'static Class) -> Result<Option<Handle>> {
    class.file.map_or(Ok(None), |file| attribute_bytes(thread, class, file.attributes, TYPE_ANNOTATIONS))
}
