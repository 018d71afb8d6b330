//! `Method.invoke` and `Constructor.newInstance`, until the class library has generated an accessor of its own.

use merapi_runtime::{Class, Handle, Method, Result, Thread, Value, jdk, known_classes, link};

use super::conversion::convert;
use super::members::{ExecutableLayout, method_of};
use crate::binding::{Native, export, natives};

pub static NATIVES: &[Native] = natives! {
    "jdk/internal/reflect/NativeMethodAccessorImpl" {
        "invoke0" "(Ljava/lang/reflect/Method;Ljava/lang/Object;[Ljava/lang/Object;)Ljava/lang/Object;" => invoke;
    }
    "jdk/internal/reflect/NativeConstructorAccessorImpl" {
        "newInstance0" "(Ljava/lang/reflect/Constructor;[Ljava/lang/Object;)Ljava/lang/Object;" => new_instance;
    }
};

export! {
    JVM_InvokeMethod => invoke(Handle, Option<Handle>, Option<Handle>) -> Option<Handle>;
    JVM_NewInstanceFromConstructor => new_instance(Handle, Option<Handle>) -> Handle;
}

known_classes! {
    INVOCATION_TARGET_EXCEPTION = "java/lang/reflect/InvocationTargetException";
}

/// An instance of `class` on which no constructor has run.
pub fn allocate_instance(thread: &mut Thread, class: &'static Class) -> Result<Handle> {
    if class.access.is_abstract() || class.is_interface() {
        let name = (!class.is_primitive()).then(|| class.java_name());
        return Err(thread.throw_described(&jdk::INSTANTIATION_EXCEPTION, name.as_deref(), None));
    }
    if jdk::CLASS.is_superclass_of(class) {
        return Err(thread.throw(&jdk::ILLEGAL_ACCESS_EXCEPTION, class));
    }
    class.initialize(thread)?;
    thread.new_instance(class)
}

fn target(thread: &mut Thread, executable: Handle) -> Result<&'static Method> {
    let method = method_of(executable.get(thread)).ok_or_else(|| thread.throw(&jdk::INTERNAL_ERROR, "invoke"))?;
    method.class().initialize(thread).map(|()| method)
}

/// The receiver, and then the elements of `arguments` converted to the parameter types.
fn prepare_arguments(
    thread: &mut Thread,
    (executable, method): (Handle, &Method),
    receiver: Option<Handle>,
    arguments: Option<Handle>,
) -> Result<Vec<Value>> {
    let types = executable.get(thread).get(ExecutableLayout::of(method).parameter_types);
    let types: Vec<_> = types.iter().flat_map(|types| types.elements().flatten()).map(|each| each.mirrored()).collect();
    let given = arguments.map_or(0, |arguments| arguments.get(thread).length());
    if given != types.len() {
        let counts = if jdk::release() >= 21 { format!(": {given} expected: {}", types.len()) } else { String::new() };
        return Err(thread.throw(&jdk::ILLEGAL_ARGUMENT_EXCEPTION, format_args!("wrong number of arguments{counts}")));
    }
    let mut values = Vec::from_iter(receiver.map(Value::from));
    for (index, wanted) in types.into_iter().enumerate() {
        let argument = thread.root_nullable(arguments.and_then(|arguments| arguments.get(thread).element(index)));
        values.push(convert(thread, argument, wanted)?);
    }
    Ok(values)
}

fn invoke(
    thread: &mut Thread,
    executable: Handle,
    receiver: Option<Handle>,
    arguments: Option<Handle>,
) -> Result<Option<Handle>> {
    let method = target(thread, executable)?;
    let (receiver, selected) = match receiver {
        _ if method.access.is_static() => (None, Ok(method)),
        None => return Err(thread.throw_null_pointer()),
        Some(object) if object.get(thread).is_instance_of(method.class()) => {
            (receiver, link::select(object.class(thread), method))
        }
        Some(_) => {
            return Err(thread.throw(&jdk::ILLEGAL_ARGUMENT_EXCEPTION, "object is not an instance of declaring class"));
        }
    };
    let values = prepare_arguments(thread, (executable, method), receiver, arguments)?;
    let result = selected.map_err(|error| error.throw(thread)).and_then(|selected| thread.call(selected, &values));
    let result = result.map_err(|thrown| thread.wrap_exception(thrown, &INVOCATION_TARGET_EXCEPTION))?;
    jdk::box_value(thread, method.return_type(), result)
}

fn new_instance(thread: &mut Thread, executable: Handle, arguments: Option<Handle>) -> Result<Handle> {
    let constructor = target(thread, executable)?;
    let object = allocate_instance(thread, constructor.class())?;
    let values = prepare_arguments(thread, (executable, constructor), Some(object), arguments)?;
    thread.call(constructor, &values).map_err(|thrown| thread.wrap_exception(thrown, &INVOCATION_TARGET_EXCEPTION))?;
    Ok(object)
}
