//! Reading and filling in a `MemberName`, the class library's symbolic or resolved reference to a member.

use merapi_runtime::classfile::Access;
use merapi_runtime::{Annotation, Class, Field, Handle, Id, Method, Obj, Thread, jdk, string};

use super::kinds::*;

// The bits of `MemberName.flags` above the modifiers.
pub(super) const IS_METHOD: i32 = 1 << 16;
pub(super) const IS_CONSTRUCTOR: i32 = 1 << 17;
pub(super) const IS_FIELD: i32 = 1 << 18;
const CALLER_SENSITIVE: i32 = 1 << 20;
const TRUSTED_FINAL: i32 = 1 << 21;
const KIND_SHIFT: u32 = 24;

pub(super) fn reference_kind(member: Obj<'_>) -> u8 {
    (member.get(&jdk::MEMBER_NAME_FLAGS) >> KIND_SHIFT) as u8 & 0xF
}

pub(super) fn resolved_field(member: Obj<'_>) -> Option<&'static Field> {
    // SAFETY: the VM alone writes this field, with the id of a field.
    unsafe { Id::from_bits(member.get(&jdk::MEMBER_NAME_VM_FIELD) as u32) }.map(Id::get)
}

/// The descriptor of a member whose type is a `MethodType`, a `Class` or already a descriptor.
pub(super) fn descriptor(member: Obj<'_>) -> Option<Vec<u8>> {
    let member_type = member.get(&jdk::MEMBER_NAME_TYPE)?;
    if jdk::METHOD_TYPE.is_superclass_of(member_type.class()) {
        let parameters = member_type.get(&jdk::METHOD_TYPE_PARAMETER_TYPES)?.elements().flatten();
        let parameters: Vec<u8> = parameters.flat_map(|parameter| parameter.mirrored().descriptor()).collect();
        let result = member_type.get(&jdk::METHOD_TYPE_RETURN_TYPE)?.mirrored().descriptor();
        Some([b"(", &*parameters, b")", &result].concat())
    } else if jdk::CLASS.is_superclass_of(member_type.class()) {
        Some(member_type.mirrored().descriptor())
    } else {
        jdk::STRING.is_superclass_of(member_type.class()).then(|| string::to_mutf8(member_type))
    }
}

/// Makes `member` stand for `method`, as an ordinary call through its own class would reach it. The name and the type
/// are filled in when the class library asks for them.
pub fn init_member_name(thread: &Thread, member: Handle, method: &'static Method) {
    set_method(thread, member, method.class(), method, false);
}

/// Makes `member` stand for `method`, named through `holder`. If `is_exact`, the receiver has no say in what runs.
pub(super) fn set_method(
    thread: &Thread,
    member: Handle,
    holder: &'static Class,
    method: &'static Method,
    is_exact: bool,
) {
    let owner = method.class();
    let (kind, class) = match () {
        _ if method.access.is_static() => (INVOKE_STATIC, owner),
        _ if is_exact || method.is_statically_bound() => (INVOKE_SPECIAL, owner),
        _ if !owner.is_interface() => (INVOKE_VIRTUAL, owner),
        _ if holder.is_interface() => (INVOKE_INTERFACE, owner),
        // The class library wants a virtual call to be that of a class, though the method is inherited from an interface.
        _ => (INVOKE_VIRTUAL, holder),
    };
    member.get(thread).set(&jdk::MEMBER_NAME_VM_METHOD, method.id().bits() as i32);
    set_resolved(thread, member, class, kind, method_flags(method));
}

/// The flags of a `MemberName` for the method, without a reference kind.
pub fn method_flags(method: &Method) -> i32 {
    let modifiers = if method.polymorphic.is_some() { method.access.0 & !Access::VARARGS } else { method.access.0 };
    let sort = if method.is_constructor() { IS_CONSTRUCTOR } else { IS_METHOD };
    let sensitivity = if method.has(Annotation::CallerSensitive) { CALLER_SENSITIVE } else { 0 };
    i32::from(modifiers) | sort | sensitivity
}

pub(super) fn set_field(thread: &Thread, member: Handle, field: &'static Field, is_setter: bool) {
    let kind = match (field.access.is_static(), is_setter) {
        (false, false) => GET_FIELD,
        (true, false) => GET_STATIC,
        (false, true) => PUT_FIELD,
        (true, true) => PUT_STATIC,
    };
    let trust = if field.is_trusted_final() { TRUSTED_FINAL } else { 0 };
    member.get(thread).set(&jdk::MEMBER_NAME_VM_FIELD, field.id().bits() as i32);
    set_resolved(thread, member, field.class(), kind, i32::from(field.access.0) | IS_FIELD | trust);
}

fn set_resolved(thread: &Thread, member: Handle, class: &Class, kind: u8, flags: i32) {
    member.get(thread).set(&jdk::MEMBER_NAME_CLASS, Some(class.mirror(thread)));
    member.get(thread).set(&jdk::MEMBER_NAME_FLAGS, flags | i32::from(kind) << KIND_SHIFT);
}
