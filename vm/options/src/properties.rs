//! The system properties that a command line hands to the JDK.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};

use crate::error::{Outcome, UsageError};
use crate::options::{ExecutionMode, Options};
use crate::text::Text;
use crate::value::Value;

/// Names under `jdk.module.` that only the module options may set.
const RESERVED: [&str; 10] = [
    "addexports",
    "addreads",
    "addopens",
    "patch",
    "addmods",
    "limitmods",
    "path",
    "upgrade.path",
    "enable.native.access",
    "illegal.native.access",
];

/// Properties in the order of their first definition, each with its last value. They go on top of the VM's own
/// (`java.home`, `java.vm.name`, `java.library.path` and so on).
#[derive(Clone, Debug, Default)]
pub struct Properties {
    entries: Vec<(OsString, OsString)>,
    positions: HashMap<OsString, usize>,
    counts: HashMap<&'static str, usize>,
}

impl Properties {
    pub fn get(&self, name: impl AsRef<OsStr>) -> Option<&OsStr> {
        self.positions.get(name.as_ref()).map(|&position| &*self.entries[position].1)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&OsStr, &OsStr)> {
        self.entries.iter().map(|(name, value)| (&**name, &**value))
    }

    /// The values of `prefix.0`, `prefix.1` and so on, as for `jdk.module.patch`.
    pub fn numbered(&self, prefix: &str) -> impl Iterator<Item = &OsStr> {
        (0..).map_while(move |index| self.get(format!("{prefix}.{index}")))
    }

    pub fn set(&mut self, name: impl Into<OsString>, value: impl Into<OsString>) {
        let name = name.into();
        let position = *self.positions.entry(name.clone()).or_insert(self.entries.len());
        match self.entries.get_mut(position) {
            Some(entry) => entry.1 = value.into(),
            None => self.entries.push((name, value.into())),
        }
    }

    pub(crate) fn replace(&mut self, name: &str, value: &OsStr) -> Outcome {
        self.set(name, value);
        Ok(())
    }

    pub(crate) fn append(&mut self, prefix: &'static str, value: &OsStr) -> Outcome {
        let index = *self.counts.entry(prefix).and_modify(|count| *count += 1).or_default();
        self.replace(&format!("{prefix}.{index}"), value)
    }

    pub(crate) fn patch_module(&mut self, patch: &OsStr) -> Outcome {
        let (module, _) =
            patch.cut(b'=').ok_or_else(|| UsageError::vm("Missing '=' in --patch-module specification"))?;
        if module == "java.base" && self.numbered("jdk.module.patch").any(|patch| patch.begins("java.base=")) {
            return Err(UsageError::initialization("Cannot specify java.base more than once to --patch-module"));
        }
        self.append("jdk.module.patch", patch)
    }
}

/// `-Dname=value`
pub(crate) fn define(options: &mut Options, definition: Value) -> Outcome {
    let (name, value) = definition.text.cut(b'=').unwrap_or((definition.text, "".as_ref()));
    if (name == "java.ext.dirs" || name == "java.endorsed.dirs") && !value.is_empty() {
        let option = definition.argument.display();
        return Err(UsageError::vm(format!("{option} is not supported.  Use -classpath instead.")));
    }
    if name.after("jdk.module.").is_some_and(is_reserved) {
        options.warn(format_args!("Ignoring system property {}, which is reserved for internal use", name.display()));
        return Ok(());
    }
    if name == "java.compiler" && (value.is_empty() || value.eq_ignore_ascii_case("NONE")) {
        options.compiler.mode = ExecutionMode::Interpreted;
    }
    if name.begins("com.sun.management") && !std::mem::replace(&mut options.management_agent, true) {
        options.properties.append("jdk.module.addmods", "jdk.management.agent".as_ref())?;
    }
    options.properties.set(name, value);
    Ok(())
}

fn is_reserved(suffix: &OsStr) -> bool {
    RESERVED.iter().filter_map(|reserved| suffix.after(reserved)).any(|rest| rest.is_empty() || rest.begins("."))
}

/// `-Xbootclasspath/a:path`
pub(crate) fn append_boot_class_path(options: &mut Options, path: Value) -> Outcome {
    const NAME: &str = "jdk.boot.class.path.append";
    options.boot_class_path.extend(std::env::split_paths(path.text).filter(|entry| !entry.as_os_str().is_empty()));
    // HotSpot's value starts with a separator too, and the JDK skips empty entries.
    let joined = [options.properties.get(NAME).unwrap_or_default(), path.text].join(OsStr::new(":"));
    options.properties.replace(NAME, &joined)
}
