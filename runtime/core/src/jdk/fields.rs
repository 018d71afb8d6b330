//! The fields of the JDK's classes that the runtime uses, and those that it adds to them.

use merapi_heap::{ObjectLayouts, ShapeKind};

use super::classes::*;
use super::release;
use crate::{Class, Id, Method, Obj, Reference, Result, Storable, Thread, known_fields};

known_fields! {
    STRING_VALUE: Reference = STRING."value";
    STRING_CODER: u8 = STRING."coder";

    CLASS_LOADER_OF: Reference = CLASS."classLoader";
    CLASS_MODULE: Reference = CLASS."module";
    CLASS_COMPONENT_TYPE: Reference = CLASS."componentType";
    CLASS_DATA: Reference = CLASS."classData";
    CLASS_VM_CLASS: i32 = CLASS."<class>";
    CLASS_VM_SHAPE: i32 = CLASS."<shape>";
    CLASS_PROTECTION_DOMAIN: Reference = CLASS."protectionDomain|<protectionDomain>";
    CLASS_SIGNERS: Reference = CLASS."signers|<signers>";
    CLASS_MODIFIERS: u16 = CLASS."modifiers";
    CLASS_IS_PRIMITIVE: bool = CLASS."primitive";

    CLASS_LOADER_NAME_AND_ID: Reference = CLASS_LOADER."nameAndId";
    CLASS_LOADER_UNNAMED_MODULE: Reference = CLASS_LOADER."unnamedModule";
    CLASS_LOADER_LOCK_MAP: Reference = CLASS_LOADER."parallelLockMap";
    CLASS_LOADER_PARENT: Reference = CLASS_LOADER."parent";
    CLASS_LOADER_VM_LOADER: i64 = CLASS_LOADER."<loader>";
    CLASS_LOADER_ANCHOR: Reference = CLASS_LOADER."<anchor>";

    MODULE_NAME: Reference = MODULE."name";
    MODULE_LOADER: Reference = MODULE."loader";
    MODULE_VM_MODULE: i64 = MODULE."<module>";

    THREAD_NAME: Reference = THREAD."name";
    THREAD_INTERRUPTED: bool = THREAD."interrupted";
    /// Not zero exactly while the thread is alive.
    THREAD_SIGNALS: i64 = THREAD."eetop";

    THROWABLE_MESSAGE: Reference = THROWABLE."detailMessage";
    THROWABLE_CAUSE: Reference = THROWABLE."cause";
    THROWABLE_BACKTRACE: Reference = THROWABLE."backtrace";
    THROWABLE_STACK_TRACE: Reference = THROWABLE."stackTrace";

    REFERENCE_REFERENT: Reference = REFERENCE."referent";
    REFERENCE_NEXT: Reference = REFERENCE."next";
    REFERENCE_DISCOVERED: Reference = REFERENCE."discovered";
    SOFT_REFERENCE_TIMESTAMP: i64 = SOFT_REFERENCE."timestamp";

    CALL_SITE_TARGET: Reference = CALL_SITE."target";
    METHOD_HANDLE_FORM: Reference = METHOD_HANDLE."form";
    LAMBDA_FORM_ENTRY: Reference = LAMBDA_FORM."vmentry";
    /// The id of the method that a resolved `MemberName` stands for, or zero.
    MEMBER_NAME_VM_METHOD: i32 = MEMBER_NAME."<method>";
    /// The id of the field that it stands for, or zero.
    MEMBER_NAME_VM_FIELD: i32 = MEMBER_NAME."<field>";
}

/// The names and descriptors of the fields that the VM adds to a class of the boot loader. Java code cannot see them.
pub(crate) fn injected_fields(class: &[u8]) -> &'static [(&'static str, &'static str)] {
    const OBJECT: &str = "Ljava/lang/Object;";
    match class {
        b"java/lang/Class" if release() >= 25 => &[("<class>", "I"), ("<shape>", "I")],
        b"java/lang/Class" => {
            &[("<class>", "I"), ("<shape>", "I"), ("<protectionDomain>", OBJECT), ("<signers>", OBJECT)]
        }
        b"java/lang/ClassLoader" => &[("<loader>", "J"), ("<anchor>", OBJECT)],
        b"java/lang/Module" => &[("<module>", "J")],
        b"java/lang/invoke/MemberName" => &[("<method>", "I"), ("<field>", "I")],
        b"java/lang/invoke/ResolvedMethodName" => &[("<method>", "I")],
        b"jdk/internal/vm/StackChunk" => &[("<words>", OBJECT), ("<references>", OBJECT)],
        _ => &[],
    }
}

/// Fills in what a `java.lang.Class` of JDK 25 keeps in fields, where older ones ask the VM.
pub(crate) fn describe_in_mirror(mirror: Obj<'_>, class: &Class) {
    if release() >= 25 {
        mirror.set(&CLASS_MODIFIERS, class.modifiers());
        mirror.set(&CLASS_IS_PRIMITIVE, class.is_primitive());
    }
}

/// The classes of the boot loader that the collector treats in a way of their own, with their subclasses.
pub(crate) fn special_shape(class: &[u8]) -> Option<ShapeKind> {
    match class {
        b"java/lang/Class" => Some(ShapeKind::Mirror),
        b"java/lang/ref/SoftReference" => Some(ShapeKind::SoftReference),
        b"java/lang/ref/WeakReference" => Some(ShapeKind::WeakReference),
        b"java/lang/ref/FinalReference" => Some(ShapeKind::FinalReference),
        b"java/lang/ref/PhantomReference" => Some(ShapeKind::PhantomReference),
        _ => None,
    }
}

/// The reference fields of `java.lang.Class`, once that is loaded.
pub(crate) fn mirror_references() -> &'static [u32] {
    CLASS.get().map_or(&[], |class| class.shape.references)
}

pub(crate) fn object_layouts(thread: &mut Thread) -> Result<ObjectLayouts> {
    let (class, soft) = (CLASS.load(thread)?, SOFT_REFERENCE.load(thread)?);
    Ok(ObjectLayouts {
        mirror_shape_offset: CLASS_VM_SHAPE.offset_in(class) as u32,
        referent: REFERENCE_REFERENT.offset_in(soft) as u32,
        next: REFERENCE_NEXT.offset_in(soft) as u32,
        soft_timestamp: SOFT_REFERENCE_TIMESTAMP.offset_in(soft) as u32,
    })
}

pub(crate) fn set_soft_reference_clock(milliseconds: i64) {
    if let Some(clock) = SOFT_REFERENCE.get().and_then(|class| class.find_field(b"clock", b"J")) {
        // SAFETY: this is a static field of type long.
        unsafe { i64::store(clock.class().mirror_address() + clock.offset(), milliseconds) };
    }
}

/// The method of a resolved `MemberName`.
#[inline]
pub fn member_method(member_name: Obj<'_>) -> Option<&'static Method> {
    // SAFETY: the VM alone writes this field, with the id of a method.
    unsafe { Id::from_bits(member_name.get(&MEMBER_NAME_VM_METHOD) as u32) }.map(Id::get)
}

/// The method that `invokeBasic` calls for a `MethodHandle`.
#[inline]
pub fn handle_entry(handle: Obj<'_>) -> Option<&'static Method> {
    member_method(handle.get(&METHOD_HANDLE_FORM)?.get(&LAMBDA_FORM_ENTRY)?)
}
