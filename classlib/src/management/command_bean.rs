//! The diagnostic commands as `libmanagement_ext` asks for them, for the `DiagnosticCommand` bean.

use std::ffi::{CStr, c_char};

use merapi_runtime::{Handle, Result, Thread, jdk, string};

use super::commands::{self, COMMANDS};

/// A `dcmdInfo`.
#[repr(C)]
pub struct CommandInfo {
    /// The name, the description, the impact and the three parts of the permission, which JDK 25 ignores.
    texts: [*const c_char; 6],
    parameter_count: i32,
    is_enabled: bool,
}

/// A `dcmdArgInfo`.
#[repr(C)]
pub struct ParameterInfo {
    /// The name, the description, the type and the default value.
    texts: [*const c_char; 4],
    is_mandatory: bool,
    is_switch: bool,
    may_repeat: bool,
    position: i32,
}

fn or_null(text: &CStr) -> *const c_char {
    if text.is_empty() { std::ptr::null() } else { text.as_ptr() }
}

pub fn names(thread: &mut Thread) -> Result<Handle> {
    let class = jdk::STRING.load(thread)?;
    thread.new_array_from(class, COMMANDS, |thread, command| {
        string::from_mutf8(thread, command.name.to_bytes()).map(Some)
    })
}

pub fn describe(thread: &mut Thread, names: Handle, results: *mut CommandInfo) -> Result<()> {
    for index in 0..names.get(thread).length() {
        let name = names.get(thread).element(index).map(string::to_string).unwrap_or_default();
        let command = commands::find(thread, &name)?;
        let texts = [[command.name, command.description, command.impact], command.permission].concat();
        let (texts, parameter_count) = (std::array::from_fn(|at| or_null(texts[at])), command.parameters.len() as i32);
        // SAFETY: C passes room for a result for each name.
        unsafe { results.add(index).write(CommandInfo { texts, parameter_count, is_enabled: true }) };
    }
    Ok(())
}

pub fn describe_parameters(thread: &mut Thread, name: Handle, results: *mut ParameterInfo) -> Result<()> {
    let (name, mut positions) = (string::to_string(name.get(thread)), 0..);
    for (index, parameter) in commands::find(thread, &name)?.parameters.iter().enumerate() {
        let (is_switch, is_mandatory) = (parameter.is_switch(), parameter.is_mandatory);
        let (value_type, default) = if is_switch { (c"BOOLEAN", c"false") } else { (c"STRING", c"") };
        let texts = [parameter.name, parameter.description, value_type, default].map(or_null);
        let position = if is_switch { None } else { positions.next() }.unwrap_or(-1);
        // SAFETY: C passes room for as many as `describe` told it of.
        unsafe {
            results.add(index).write(ParameterInfo { texts, is_mandatory, is_switch, may_repeat: false, position })
        };
    }
    Ok(())
}

pub fn execute(thread: &mut Thread, line: Handle) -> Result<Handle> {
    let line = string::to_string(line.get(thread));
    commands::execute_command(thread, &line).and_then(|output| string::from_str(thread, &output))
}

/// The bean asks to hear when the set of commands changes, which it never does.
pub fn report_changes(_: &mut Thread, _enabled: bool) -> Result<()> {
    Ok(())
}
