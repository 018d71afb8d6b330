//! Calls `main` in the form that the JDK's launcher helper has found: static or not, with arguments or without.

use merapi_runtime::{Class, Handle, Result, Thread, Value, jdk, link};

use super::HELPER;

/// The bits of `LauncherHelper.mainType` in JDK 21.
const IS_INSTANCE: i32 = 2;
const LACKS_ARGUMENTS: i32 = 1;

/// Whether it is static, and whether it takes the arguments.
fn form(thread: &mut Thread) -> Result<(bool, bool)> {
    let helper = HELPER.load(thread)?;
    let read =
        |name: &[u8]| helper.field_named(name).map_or(0, |field| helper.mirror(thread).field(thread, field).int());
    Ok(match jdk::release() {
        17 => (true, true),
        21 => (read(b"mainType") & IS_INSTANCE == 0, read(b"mainType") & LACKS_ARGUMENTS == 0),
        _ => (read(b"isStaticMain") != 0, read(b"noArgMain") == 0),
    })
}

pub(super) fn call(thread: &mut Thread, class: &'static Class, arguments: Handle) -> Result<()> {
    let (is_static, takes_arguments) = form(thread)?;
    class.initialize(thread)?;
    let method = link::find_method(class, b"main", if takes_arguments { b"([Ljava/lang/String;)V" } else { b"()V" });
    let method = method.filter(|method| method.access.is_static() == is_static);
    let method = method.ok_or_else(|| thread.throw(&jdk::NO_SUCH_METHOD_ERROR, "main"))?;
    let arguments = takes_arguments.then_some(arguments);
    if is_static {
        return thread.call(method, arguments.map(Value::from).as_slice()).map(drop);
    }
    if class.access.is_abstract() {
        return Err(thread.throw(&jdk::INSTANTIATION_EXCEPTION, class));
    }
    let instance = thread.construct(class, "()V", &[])?;
    thread.call_virtual(method, &Vec::from_iter([instance].into_iter().chain(arguments).map(Value::from))).map(drop)
}
