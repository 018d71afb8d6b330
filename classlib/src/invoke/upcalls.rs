//! Linking method types, method handles, dynamic constants and call sites, by calling up to the class library.

use merapi_runtime::classfile::{BasicType, DynamicRef, descriptor, tag};
use merapi_runtime::jdk::KnownMethod;
use merapi_runtime::link::{self, Resolver};
use merapi_runtime::{
    Class, Edition, Handle, Method, Result, Thread, Thrown, Value, jdk, known_classes, known_methods, string,
};

use super::kinds::{self, INVOKE_VIRTUAL};
use super::resolve::Symbol;
use crate::reflect::class_array;

known_classes! {
    NATIVES = "java/lang/invoke/MethodHandleNatives";
}

known_methods! {
    FIND_METHOD_TYPE = NATIVES."findMethodHandleType" "(Ljava/lang/Class;[Ljava/lang/Class;)Ljava/lang/invoke/MethodType;";
    LINK_METHOD_HANDLE = NATIVES."linkMethodHandleConstant"
        "(Ljava/lang/Class;ILjava/lang/Class;Ljava/lang/String;Ljava/lang/Object;)Ljava/lang/invoke/MethodHandle;";
    LINK_METHOD = NATIVES."linkMethod"
        "(Ljava/lang/Class;ILjava/lang/Class;Ljava/lang/String;Ljava/lang/Object;[Ljava/lang/Object;)\
         Ljava/lang/invoke/MemberName;";
    LINK_CONSTANT = NATIVES."linkDynamicConstant"
        "(Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;";
    LINK_CALL_SITE = NATIVES."linkCallSite"
        "(Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;[Ljava/lang/Object;)\
         Ljava/lang/invoke/MemberName;";
    LINK_CONSTANT_17 = NATIVES."linkDynamicConstant"
        "(Ljava/lang/Object;ILjava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;";
    LINK_CALL_SITE_17 = NATIVES."linkCallSite"
        "(Ljava/lang/Object;ILjava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;[Ljava/lang/Object;)\
         Ljava/lang/invoke/MemberName;";
}

/// The static method that a call site calls, and its extra last argument.
pub(super) type Linkage = (&'static Method, Option<Handle>);

pub(super) fn resolve_type(thread: &mut Thread, caller: &'static Class, descriptor: &[u8]) -> Result<&'static Class> {
    match descriptor::class_name(descriptor) {
        Some(name) => Resolver::new(thread, caller).class_named(name),
        None => Ok(Class::primitive(BasicType::of(descriptor))),
    }
}

/// The `MethodType` of a method descriptor, or the `Class` of a field descriptor.
fn type_object(thread: &mut Thread, caller: &'static Class, descriptor: &[u8]) -> Result<Handle> {
    match descriptor {
        [b'(', ..] => method_type(thread, caller, descriptor),
        _ => resolve_type(thread, caller, descriptor).map(Class::mirror_handle),
    }
}

fn call_for_object(thread: &mut Thread, upcall: &KnownMethod, arguments: &[Value]) -> Result<Handle> {
    upcall.call(thread, arguments)?.object().ok_or_else(|| thread.throw_null_pointer())
}

/// Calls a method that gives a `MemberName`, and leaves the appendix in an array that is its last argument.
fn call_for_linkage(thread: &mut Thread, upcall: &KnownMethod, arguments: &[Value]) -> Result<Linkage> {
    let object = jdk::OBJECT.load(thread)?;
    let appendix = thread.new_array_of(object, 1)?;
    let member = call_for_object(thread, upcall, &[arguments, &[appendix.into()]].concat())?;
    let method = jdk::member_method(member.get(thread));
    let method = method.ok_or_else(|| thread.throw(&jdk::LINKAGE_ERROR, "bad value from MethodHandleNatives"))?;
    Ok((method, thread.root_nullable(appendix.get(thread).element(0))))
}

pub fn method_type(thread: &mut Thread, caller: &'static Class, descriptor: &[u8]) -> Result<Handle> {
    let parameters = descriptor::parameters(descriptor).map(|parameter| resolve_type(thread, caller, parameter));
    let parameters = parameters.collect::<Result<Vec<_>>>()?;
    let result = resolve_type(thread, caller, descriptor::return_type(descriptor))?;
    let arguments = [result.mirror_handle().into(), class_array(thread, &parameters)?.into()];
    call_for_object(thread, &FIND_METHOD_TYPE, &arguments)
}

/// The arguments by which the class library is told of a member.
fn symbol_arguments(thread: &mut Thread, caller: &'static Class, symbol: &Symbol<'_>) -> Result<[Value; 5]> {
    Ok([
        caller.mirror_handle().into(),
        i32::from(symbol.kind).into(),
        symbol.holder.mirror_handle().into(),
        string::intern_mutf8(thread, symbol.name)?.into(),
        type_object(thread, caller, symbol.descriptor)?.into(),
    ])
}

fn throw_malformed(thread: &mut Thread, caller: &Class) -> Thrown {
    thread.throw(&jdk::CLASS_FORMAT_ERROR, format_args!("Malformed constant pool in class {caller}"))
}

pub fn method_handle(thread: &mut Thread, edition: Edition, kind: u8, index: u16) -> Result<Handle> {
    let (caller, pool) = (edition.class, &edition.file().pool);
    let (member, sort) = pool.member(index).zip(pool.tag(index)).ok_or_else(|| throw_malformed(thread, caller))?;
    let holder = Resolver::new(thread, edition).class(member.class)?;
    if sort != tag::FIELD && holder.is_interface() != (sort == tag::INTERFACE_METHOD) {
        return Err(link::wrong_holder_error(holder).throw(thread));
    }
    let symbol = Symbol { kind, holder, name: member.name, descriptor: member.descriptor, caller: Some(caller) };
    let arguments = symbol_arguments(thread, caller, &symbol)?;
    // Resolving here first gives the errors of an instruction, which the class library would wrap in its own.
    if kinds::is_of_field(kind) {
        symbol.field(thread)?;
    } else if !symbol.find_method().is_some_and(Method::is_signature_polymorphic) {
        symbol.method(thread)?;
    }
    call_for_object(thread, &LINK_METHOD_HANDLE, &arguments)
}

pub fn link_polymorphic(
    thread: &mut Thread,
    caller: &'static Class,
    method: &'static Method,
    descriptor: &'static [u8],
) -> Result<Linkage> {
    let symbol = Symbol { kind: INVOKE_VIRTUAL, holder: method.class(), name: method.name(), descriptor, caller: None };
    let arguments = symbol_arguments(thread, caller, &symbol)?;
    call_for_linkage(thread, &LINK_METHOD, &arguments)
}

/// A loadable constant, boxed if it is a primitive.
fn constant_object(thread: &mut Thread, caller: Edition, index: u16) -> Result<Option<Handle>> {
    let descriptor = caller.file().pool.loadable_type(index);
    let value = Resolver::new(thread, caller).constant(index)?;
    jdk::box_value(thread, BasicType::of(descriptor.unwrap_or_default()), value)
}

/// The arguments by which the class library is told of a bootstrap method and what it is to be given.
fn bootstrap_arguments(
    thread: &mut Thread,
    caller: Edition,
    index: u16,
    dynamic: DynamicRef<'static>,
) -> Result<Vec<Value>> {
    let bootstrap = caller.file().bootstrap_method(dynamic.bootstrap);
    let bootstrap = bootstrap.ok_or_else(|| throw_malformed(thread, caller.class))?;
    let handle = constant_object(thread, caller, bootstrap.method_handle)?;
    let name = string::intern_mutf8(thread, dynamic.name)?;
    let result_type = type_object(thread, caller.class, dynamic.descriptor)?;
    let constants = bootstrap.arguments.map(|argument| constant_object(thread, caller, argument));
    // The class library takes null for no argument, an array for several, and anything else for the only one.
    let packed = match &constants.collect::<Result<Vec<_>>>()?[..] {
        [] => None,
        &[Some(only)] if !only.class(thread).is_array() => Some(only),
        several => {
            let object = jdk::OBJECT.load(thread)?;
            Some(thread.new_array_from(object, several, |_, &each| Ok(each))?)
        }
    };
    let mut arguments =
        vec![caller.class.mirror_handle().into(), handle.into(), name.into(), result_type.into(), packed.into()];
    if jdk::release() == 17 {
        arguments.insert(1, i32::from(index).into());
    }
    Ok(arguments)
}

/// Wraps the pending exception in a `BootstrapMethodError`, unless it is an `Error` already.
fn blame_bootstrap(thread: &mut Thread, thrown: Thrown) -> Thrown {
    if thread.exception_is(&jdk::ERROR) { thrown } else { thread.wrap_exception(thrown, &jdk::BOOTSTRAP_METHOD_ERROR) }
}

pub fn dynamic_constant(
    thread: &mut Thread,
    caller: Edition,
    index: u16,
    constant: DynamicRef<'static>,
) -> Result<Option<Handle>> {
    let arguments = bootstrap_arguments(thread, caller, index, constant);
    let link = if jdk::release() == 17 { &LINK_CONSTANT_17 } else { &LINK_CONSTANT };
    let value = arguments.and_then(|arguments| link.call(thread, &arguments));
    value.map(Value::object).map_err(|thrown| blame_bootstrap(thread, thrown))
}

pub fn link_call_site(thread: &mut Thread, caller: Edition, index: u16, site: DynamicRef<'static>) -> Result<Linkage> {
    let linkage = caller.is_original().then(|| super::direct::link(thread, caller.class, site).transpose());
    let linkage = linkage.flatten().unwrap_or_else(|| {
        let arguments = bootstrap_arguments(thread, caller, index, site)?;
        call_for_linkage(thread, if jdk::release() == 17 { &LINK_CALL_SITE_17 } else { &LINK_CALL_SITE }, &arguments)
    });
    linkage.map_err(|thrown| blame_bootstrap(thread, thrown))
}
