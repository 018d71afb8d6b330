//! Frames as `StackTraceElement`s and as text.

use merapi_runtime::classfile::mutf8;
use merapi_runtime::jdk::KnownField;
use merapi_runtime::{Handle, JavaFrame, Reference, Result, Thread, jdk, string};

use crate::options;

const NATIVE_LINE: i32 = -2;
const UNKNOWN_LINE: i32 = -1;

/// `-XX:MaxJavaStackTraceDepth`.
pub fn depth_limit() -> usize {
    options().max_stack_trace_depth.map_or(usize::MAX, |depth| depth as usize)
}

fn line(frame: JavaFrame) -> i32 {
    match frame.method.access.is_native() {
        true => NATIVE_LINE,
        false => frame.method.line_at(frame.bci).map_or(UNKNOWN_LINE, i32::from),
    }
}

pub fn source_file(frame: JavaFrame) -> Option<&'static [u8]> {
    frame.method.edition().file().source_file()
}

/// Makes the empty `StackTraceElement` stand for `frame`.
pub fn fill_element(thread: &mut Thread, element: Handle, frame: JavaFrame) -> Result<()> {
    let class = frame.method.class();
    let (name, version) = (class.java_name_mutf8(), class.module().version().map(mutf8::from_str));
    let texts: [(&KnownField<Reference>, Option<&[u8]>); 5] = [
        (&jdk::ELEMENT_CLASS_NAME, Some(&name)),
        (&jdk::ELEMENT_METHOD_NAME, Some(frame.method.name())),
        (&jdk::ELEMENT_FILE_NAME, source_file(frame)),
        (&jdk::ELEMENT_MODULE_NAME, class.module().name),
        (&jdk::ELEMENT_MODULE_VERSION, version.as_deref()),
    ];
    for (field, text) in texts {
        let Some(text) = text else { continue };
        let text = string::intern_mutf8(thread, text)?;
        element.get(thread).set(field, Some(text.get(thread)));
    }
    let (element, loader) = (element.get(thread), class.loader.object(thread));
    element.set(&jdk::ELEMENT_CLASS, Some(class.mirror(thread)));
    element.set(&jdk::ELEMENT_LOADER_NAME, loader.and_then(|loader| loader.get(&jdk::CLASS_LOADER_NAME)));
    element.set(&jdk::ELEMENT_LINE, line(frame));
    Ok(())
}

/// Frames of a stopped thread. Their classes stay loaded for the scope of `current`, though that thread goes on.
pub fn capture(current: &Thread, frames: impl Iterator<Item = JavaFrame>) -> Vec<JavaFrame> {
    frames.inspect(|frame| current.keep_loaded(frame.method.class())).collect()
}

/// A `StackTraceElement[]`.
pub fn new_elements(thread: &mut Thread, frames: &[JavaFrame]) -> Result<Handle> {
    let class = jdk::STACK_TRACE_ELEMENT.initialized(thread)?;
    thread.new_array_from(class, frames, |thread, &frame| {
        let element = thread.new_instance(class)?;
        fill_element(thread, element, frame).map(|()| Some(element))
    })
}

/// A line of a trace that the VM prints itself: `\tat java.lang.Object.wait(java.base@17/Native Method)`.
pub fn describe(frame: JavaFrame) -> String {
    let class = frame.method.class();
    let version = class.module().version().map(|version| format!("@{version}")).unwrap_or_default();
    let module = class.module().name.map(|name| format!("{}{version}/", mutf8::display(name))).unwrap_or_default();
    let place = match (line(frame), source_file(frame).map(mutf8::display)) {
        (NATIVE_LINE, _) => "Native Method".into(),
        (_, None) => "Unknown Source".into(),
        (UNKNOWN_LINE, Some(file)) => file,
        (line, Some(file)) => format!("{file}:{line}"),
    };
    format!("\tat {class}.{}({module}{place})", mutf8::display(frame.method.name()))
}
