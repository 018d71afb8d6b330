//! The native methods of `MethodHandleNatives` and `MethodHandle`.
//!
//! `copyOutBootstrapArguments` and `getMembers` are not among them. The first serves a VM that does not resolve a
//! bootstrap method's arguments before calling it, and nothing in the class library calls the second.

use merapi_runtime::classfile::BasicType;
use merapi_runtime::{Class, Field, Handle, Result, Thread, Value, code, jdk, string};

use super::kinds::*;
use super::member_name::{self, IS_CONSTRUCTOR, IS_FIELD, IS_METHOD};
use super::resolve::Symbol;
use crate::binding::{Native, natives};
use crate::reflect::{self, fill};
use crate::unsafe_access::register_natives;

pub static NATIVES: &[Native] = natives! {
    "java/lang/invoke/MethodHandleNatives" {
        "registerNatives" "()V" => register_natives;
        "init" "(Ljava/lang/invoke/MemberName;Ljava/lang/Object;)V" => init;
        "expand" "(Ljava/lang/invoke/MemberName;)V" => expand;
        "resolve" "(Ljava/lang/invoke/MemberName;Ljava/lang/Class;IZ)Ljava/lang/invoke/MemberName;" => resolve;
        "objectFieldOffset" "(Ljava/lang/invoke/MemberName;)J" => field_offset;
        "staticFieldOffset" "(Ljava/lang/invoke/MemberName;)J" => field_offset;
        "staticFieldBase" "(Ljava/lang/invoke/MemberName;)Ljava/lang/Object;" => field_base;
        "getMemberVMInfo" "(Ljava/lang/invoke/MemberName;)Ljava/lang/Object;" => describe;
        "getNamedCon" "(I[Ljava/lang/Object;)I" => named_constant;
        "setCallSiteTargetNormal" "(Ljava/lang/invoke/CallSite;Ljava/lang/invoke/MethodHandle;)V" => set_target;
        "setCallSiteTargetVolatile" "(Ljava/lang/invoke/CallSite;Ljava/lang/invoke/MethodHandle;)V" => set_target;
        "clearCallSiteContext" "(Ljava/lang/invoke/MethodHandleNatives$CallSiteContext;)V" => clear_context;
    }
    "java/lang/invoke/MethodHandle" {
        "invoke" "([Ljava/lang/Object;)Ljava/lang/Object;" => refuse_invoke;
        "invokeExact" "([Ljava/lang/Object;)Ljava/lang/Object;" => refuse_invoke_exact;
    }
};

/// The lookup mode of `publicLookup`, which is also set in that of the trusted lookup.
const UNCONDITIONAL: i32 = 0x20;

/// Resolves `member` to a `Field`, `Method` or `Constructor`. A signature polymorphic method is left unresolved.
fn init(thread: &mut Thread, member: Handle, reflected: Handle) -> Result<()> {
    let reflected = reflected.get(thread);
    if let Some(method) = reflect::method_of(reflected).filter(|method| !method.is_signature_polymorphic()) {
        member_name::init_member_name(thread, member, method);
    } else if let Some(field) = reflect::field_of(reflected) {
        member_name::set_field(thread, member, field, false);
    }
    Ok(())
}

/// Fills in the name and the type of a resolved member.
fn expand(thread: &mut Thread, member: Handle) -> Result<()> {
    let method = jdk::member_method(member.get(thread)).map(|method| (method.name(), method.descriptor()));
    let field = member_name::resolved_field(member.get(thread)).map(|field| (field.name, field.descriptor));
    let (name, descriptor) = method.or(field).ok_or_else(|| thread.throw(&jdk::INTERNAL_ERROR, "nothing to expand"))?;
    for (part, text) in [(&jdk::MEMBER_NAME_NAME, name), (&jdk::MEMBER_NAME_TYPE, descriptor)] {
        if member.get(thread).get(part).is_none() {
            fill(thread, member, part, |thread| string::intern_mutf8(thread, text))?;
        }
    }
    Ok(())
}

/// A speculative resolution gives null where another would throw.
fn resolve(
    thread: &mut Thread,
    member: Handle,
    caller: Option<&'static Class>,
    lookup_mode: i32,
    is_speculative: bool,
) -> Result<Option<Handle>> {
    let object = member.get(thread);
    if jdk::member_method(object).is_some() {
        return Ok(Some(member));
    }
    let (holder, name) = (object.get(&jdk::MEMBER_NAME_CLASS), object.get(&jdk::MEMBER_NAME_NAME));
    let (Some(holder), Some(name), Some(descriptor)) = (holder, name, member_name::descriptor(object)) else {
        return Err(thread.throw(&jdk::ILLEGAL_ARGUMENT_EXCEPTION, "nothing to resolve"));
    };
    let symbol = Symbol {
        kind: member_name::reference_kind(object),
        holder: holder.mirrored(),
        name: &string::to_mutf8(name),
        descriptor: &descriptor,
        caller: caller.filter(|caller| caller.file.is_some() && lookup_mode & UNCONDITIONAL == 0),
    };
    let sort = object.get(&jdk::MEMBER_NAME_FLAGS) & (IS_METHOD | IS_CONSTRUCTOR | IS_FIELD);
    // The class library guesses at the names of pregenerated forms, and most guesses are wrong.
    if is_speculative && sort == IS_METHOD && symbol.find_method().is_none() {
        return Ok(None);
    }
    let resolved = if sort == IS_FIELD {
        let is_setter = matches!(symbol.kind, PUT_FIELD | PUT_STATIC);
        symbol.field(thread).map(|field| member_name::set_field(thread, member, field, is_setter))
    } else {
        let is_exact = symbol.kind == INVOKE_SPECIAL;
        symbol.method(thread).map(|method| member_name::set_method(thread, member, symbol.holder, method, is_exact))
    };
    if resolved.is_err() && is_speculative && thread.exception_is(&jdk::LINKAGE_ERROR) {
        thread.clear_exception();
        return Ok(None);
    }
    resolved.map(|()| Some(member))
}

fn field(thread: &mut Thread, member: Handle) -> Result<&'static Field> {
    let field = member_name::resolved_field(member.get(thread));
    field.ok_or_else(|| thread.throw(&jdk::INTERNAL_ERROR, "a resolved field is required"))
}

fn field_offset(thread: &mut Thread, member: Handle) -> Result<i64> {
    Ok(field(thread, member)?.offset() as i64)
}

fn field_base(thread: &mut Thread, member: Handle) -> Result<&'static Class> {
    Ok(field(thread, member)?.class())
}

/// For the class library's assertions: a field's offset and class, or a method's index and the member itself. The index
/// is negative unless the receiver selects the method.
fn describe(thread: &mut Thread, member: Handle) -> Result<Handle> {
    let is_selected = matches!(member_name::reference_kind(member.get(thread)), INVOKE_VIRTUAL | INVOKE_INTERFACE);
    let (index, target) = match jdk::member_method(member.get(thread)) {
        Some(method) if is_selected => (method.vtable_index().unwrap_or(method.index.into()) as i64, member),
        Some(_) => (-1, member),
        None => (field_offset(thread, member)?, field_base(thread, member)?.mirror_handle()),
    };
    let parts = [jdk::box_value(thread, BasicType::Long, Value::Long(index))?, Some(target)];
    let object = jdk::OBJECT.load(thread)?;
    thread.new_array_from(object, parts, |_, part| Ok(part))
}

/// Lists constants for the class library's assertions to compare with its own. Naming none ends the list.
fn named_constant(_: &mut Thread, _position: i32, _name: Handle) -> Result<i32> {
    Ok(0)
}

fn set_target(thread: &mut Thread, call_site: Handle, target: Option<Handle>) -> Result<()> {
    code::change_call_site(thread, call_site, target);
    Ok(())
}

/// Nothing is kept in a context: compiled code holds on to the call sites that it depends on.
fn clear_context(_: &mut Thread, _context: Handle) -> Result<()> {
    Ok(())
}

fn refuse(thread: &mut Thread, name: &str) -> Result<Option<Handle>> {
    let message = format!("MethodHandle.{name} cannot be invoked reflectively");
    Err(thread.throw(&jdk::UNSUPPORTED_OPERATION_EXCEPTION, message))
}

fn refuse_invoke(thread: &mut Thread, _: Handle, _arguments: Option<Handle>) -> Result<Option<Handle>> {
    refuse(thread, "invoke")
}

fn refuse_invoke_exact(thread: &mut Thread, _: Handle, _arguments: Option<Handle>) -> Result<Option<Handle>> {
    refuse(thread, "invokeExact")
}
