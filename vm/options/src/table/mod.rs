//! The one table of options, and how an argument is looked up in it.

mod launching;
mod machine;
mod tools;
mod tuning;

use std::ffi::OsStr;

pub use self::tools::ToolOptions;
use crate::error::Outcome;
use crate::launcher::{Launcher, MainKind};
use crate::options::{Action, Options};
use crate::properties::Properties;
use crate::text::Text;
use crate::value::Value;

pub struct Section {
    pub title: &'static str,
    pub definitions: &'static [Definition],
}

pub static SECTIONS: &[Section] = &[
    launching::PROGRAM,
    launching::MODULES,
    launching::INFORMATION,
    machine::RUNTIME,
    machine::MEMORY,
    machine::COMPILER,
    tools::TOOLS,
    tuning::COMPATIBILITY,
];

pub struct Definition {
    /// Space-separated spellings. Those that start with a letter are the names of `-XX:` flags.
    names: &'static str,
    /// What follows the name, as the help shows it.
    pub value: &'static str,
    pub help: &'static str,
    pub form: Form,
}

/// How an option is written, which stage reads it, and what it does.
pub enum Form {
    // The launcher stage.
    /// A word that changes what is launched, and so may not come from the environment.
    Launch(fn(&mut Launcher)),
    /// A word that asks for a report.
    Report(fn(&mut Launcher)),
    /// A word after which the command line is not read.
    Final(fn() -> Action),
    Main(MainKind),
    /// `name operand`, or `--name=operand`.
    Operand {
        missing: &'static str,
        apply: fn(&mut Launcher, &OsStr),
    },
    /// An old spelling of a VM option.
    Alias(&'static str),
    ShowSettings,
    DisableArgumentFiles,

    // Both stages: written like `Operand`, and passed on as `name=operand`.
    Modules {
        name: &'static str,
        missing: &'static str,
        apply: fn(&mut Properties, &OsStr) -> Outcome,
    },

    // The VM stage.
    Word(fn(&mut Options)),
    /// A name with its value directly behind it.
    Prefix(fn(&mut Options, Value) -> Outcome),
    /// `-XX:+Name` or `-XX:-Name`.
    Toggle(fn(&mut Options, bool)),
    /// `-XX:Name=value`.
    Setting(fn(&mut Options, Value) -> Outcome),
    /// Accepted, whatever follows the name.
    Ignored,
    /// Refused for this reason, whatever follows the name.
    Refused(&'static str),
}

const fn define(names: &'static str, value: &'static str, help: &'static str, form: Form) -> Definition {
    Definition { names, value, help, form }
}

/// Stores an option's value, if it was valid.
fn store<T>(field: &mut T, value: Outcome<T>) -> Outcome {
    value.map(|value| *field = value)
}

impl Definition {
    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.names.split(' ')
    }

    /// Whether `argument` is this option under `name`, and if so the value attached to it.
    fn read<'a>(&self, name: &str, argument: &'a OsStr) -> Option<Option<&'a OsStr>> {
        let is_flag = !name.starts_with('-');
        let rest = if is_flag { unsigned(argument.after("-XX:")?) } else { argument }.after(name)?;
        match self.form {
            Form::Prefix(_) | Form::ShowSettings | Form::Ignored | Form::Refused(_) if !is_flag => Some(Some(rest)),
            _ if rest.is_empty() => Some(None),
            Form::Refused(_) if rest.begins(":") => Some(None),
            Form::Main(_) | Form::Operand { .. } | Form::Modules { .. } if name.starts_with("--") => {
                rest.after("=").map(Some)
            }
            _ if is_flag => rest.after("=").map(Some),
            _ => None,
        }
    }
}

/// The form of the first option that `argument` spells, and the value attached to it.
pub fn find(argument: &OsStr) -> Option<(&'static Form, Option<&OsStr>)> {
    SECTIONS.iter().flat_map(|section| section.definitions).find_map(|definition| {
        Some((&definition.form, definition.names().find_map(|name| definition.read(name, argument))?))
    })
}

/// The text of an `-XX:` option without its `+` or `-`.
pub fn unsigned(setting: &OsStr) -> &OsStr {
    setting.after("+").or_else(|| setting.after("-")).unwrap_or(setting)
}
