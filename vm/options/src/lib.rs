//! The `java` command line as plain data, and the search for a JDK.
//!
//! `java` reads its command line in two stages, and so does this crate, because the seam shows: the *launcher* expands
//! argument files, finds what to run and rewrites the rest into one-word options; the *VM* reads those between
//! `JAVA_TOOL_OPTIONS` and `_JAVA_OPTIONS`. Both stages look options up in one table, which also makes the help.
//! Nothing here prints or exits.

#![forbid(unsafe_code)]

mod argument_file;
mod assertions;
mod class_path;
mod environment;
mod error;
mod help;
mod jdk;
mod launcher;
mod logging;
mod made_jdk;
mod options;
mod properties;
mod table;
mod text;
mod tool;
mod value;
mod vm_stage;

use std::ffi::OsString;

pub use assertions::{AssertionDirective, Assertions};
pub use environment::Environment;
pub use error::{Stream, UsageError};
pub use help::{extra_help, help, markdown_reference};
pub use jdk::{Jdk, JdkError, RELEASES};
pub use logging::{Decorator, Decorators, LogOutput};
pub use options::{
    Action, Collector, CompilerOptions, ExecutionMode, HeapOptions, Main, MethodPattern, Options, Verification,
    VersionStyle,
};
pub use properties::Properties;
pub use table::ToolOptions;
pub use tool::Tool;
pub use value::with_process_id;

/// Reads a command line, without the executable's own name. Opens the argument files and wildcard directories it names.
pub fn parse(arguments: Vec<OsString>, environment: &Environment) -> Result<Options, UsageError> {
    let mut options = Options::default();
    let outcome = argument_file::expand(arguments, environment, &mut options.notices)
        .and_then(|arguments| launcher::read(arguments, environment, &mut options))
        .and_then(|vm_arguments| vm_stage::read(vm_arguments, environment, &mut options));
    match outcome {
        Ok(()) => Ok(options),
        Err(error) => Err(UsageError { notices: options.notices, ..error }),
    }
}
