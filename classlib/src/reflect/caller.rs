//! Finding the caller of a caller-sensitive method.

use merapi_runtime::{Annotation, Class, Method, Result, Thread, jdk, known_classes};

use crate::binding::{Native, export, natives};

pub static NATIVES: &[Native] = natives! {
    "jdk/internal/reflect/Reflection" {
        "getCallerClass" "()Ljava/lang/Class;" => caller_class;
    }
};

export! {
    JVM_GetCallerClass => caller_class() -> Option<&'static Class>;
}

known_classes! {
    METHOD_ACCESSOR = "jdk/internal/reflect/MethodAccessorImpl";
}

/// Whether a method only passes on a call made through reflection or a method handle, and so is nobody's caller.
pub fn is_intermediary(method: &Method) -> bool {
    let class = method.class();
    let is_accessor = || class.ancestry().any(|class| class.name == METHOD_ACCESSOR.name() && class.loader.is_boot());
    class.name == jdk::METHOD.name() && method.name() == b"invoke"
        || method.polymorphic.is_some()
        || method.has(Annotation::Compiled)
        || is_accessor()
}

fn caller_class(thread: &mut Thread) -> Result<Option<&'static Class>> {
    // The first frame is that of `getCallerClass` itself.
    let mut methods = thread.java_frames().skip(1).map(|frame| frame.method);
    if methods.next().is_none_or(|asking| asking.has(Annotation::CallerSensitive)) {
        return Ok(methods.find(|method| !is_intermediary(method)).map(Method::class));
    }
    drop(methods);
    Err(thread.throw(&jdk::INTERNAL_ERROR, "CallerSensitive annotation expected at frame 1"))
}
