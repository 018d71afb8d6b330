//! The launcher stage: finds what to run and the program's arguments, and rewrites the rest as one-word VM options.

use std::ffi::{OsStr, OsString};
use std::iter::Peekable;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::vec::IntoIter;

use crate::class_path::expand_wildcards;
use crate::environment::Environment;
use crate::error::{Outcome, UsageError};
use crate::help::help;
use crate::options::{Action, Main, Options};
use crate::table::{self, Form};
use crate::text::{Text, prefixed};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MainKind {
    Jar,
    Module,
    Source,
}

pub struct Launcher<'a> {
    pub options: &'a mut Options,
    /// What is asked for in place of running the program.
    pub query: Option<Action>,
    kind: Option<MainKind>,
    vm_arguments: Vec<OsString>,
    rest: Peekable<IntoIter<OsString>>,
}

/// Fills in the action and the program's arguments, and returns the options for the VM stage.
pub fn read(arguments: Vec<OsString>, environment: &Environment, options: &mut Options) -> Outcome<Vec<OsString>> {
    let rest = arguments.into_iter().peekable();
    let mut launcher = Launcher { options, query: None, kind: None, vm_arguments: Vec::new(), rest };
    if let Some(class_path) = &environment.class_path {
        launcher.set_class_path(class_path);
    }
    let main = launcher.read_options()?.map(|name| launcher.choose_main(name));
    launcher.options.action =
        launcher.query.take().or(main.map(Action::Run)).ok_or_else(|| UsageError::plain(help()))?;
    launcher.define("sun.java.launcher", "SUN_STANDARD".as_ref());
    Ok(launcher.vm_arguments)
}

impl Launcher<'_> {
    pub fn define(&mut self, property: &str, value: &OsStr) {
        self.vm_arguments.push(prefixed(&format!("-D{property}="), value));
    }

    pub fn set_class_path(&mut self, class_path: &OsStr) {
        self.define("java.class.path", &expand_wildcards(class_path));
    }

    pub fn set_source_version(&mut self, version: &OsStr) {
        self.kind = Some(MainKind::Source);
        self.define("jdk.internal.javac.source", version);
    }

    /// Reads up to the name of the class, jar, module or source file, and returns that name.
    fn read_options(&mut self) -> Outcome<Option<OsString>> {
        while let Some(argument) = self.rest.next_if(|argument| argument.begins("-")) {
            let Some((form, attached)) = table::find(&argument) else {
                self.vm_arguments.push(argument);
                continue;
            };
            match form {
                Form::Launch(apply) | Form::Report(apply) => apply(self),
                Form::Final(action) => {
                    self.query = Some(action());
                    return Ok(None);
                }
                Form::Operand { missing, apply } => {
                    let operand = self.operand(&argument, attached, missing)?;
                    apply(self, &operand);
                }
                Form::Modules { missing, name, .. } => {
                    let operand = self.operand(&argument, attached, missing)?;
                    self.vm_arguments.push(prefixed(&format!("{name}="), &operand));
                }
                Form::Main(kind) => {
                    if let Some(module) = self.set_kind(*kind, &argument, attached)? {
                        return Ok(Some(module));
                    }
                }
                Form::Alias(name) => self.vm_arguments.push(name.into()),
                Form::ShowSettings => self.options.show_settings = Some(argument.to_string_lossy().into_owned()),
                Form::DisableArgumentFiles => {}
                _ => self.vm_arguments.push(argument),
            }
        }
        let name = self.rest.next();
        Ok(name.or_else(|| (self.kind == Some(MainKind::Source) && self.query.is_none()).then(OsString::new)))
    }

    fn operand(&mut self, option: &OsStr, attached: Option<&OsStr>, missing: &str) -> Outcome<OsString> {
        let operand = attached.map(OsStr::to_owned).or_else(|| self.rest.next_if(|next| !next.begins("-")));
        operand.ok_or_else(|| UsageError::launcher(format!("{} requires {missing}", option.display())))
    }

    /// Handles `-jar`, which further options may follow, and `--module`, whose operand it returns.
    fn set_kind(&mut self, kind: MainKind, option: &OsStr, attached: Option<&OsStr>) -> Outcome<Option<OsString>> {
        let name = option.display();
        if self.kind.replace(kind) == Some(MainKind::Source) {
            return Err(UsageError::launcher(format!("Option {name} is not allowed with --source")));
        }
        match kind {
            MainKind::Module => self.operand(option, attached.filter(|name| !name.is_empty()), "module name").map(Some),
            _ if self.rest.peek().is_some() => Ok(None),
            _ => Err(UsageError::launcher(format!("{name} requires jar file specification\n{}", help()))),
        }
    }

    fn choose_main(&mut self, name: OsString) -> Main {
        let has_class_path = self.vm_arguments.iter().any(|argument| argument.begins("-Djava.class.path="));
        if self.kind.is_none() && !has_class_path {
            self.set_class_path(".".as_ref());
        }
        let is_source_file = || name.as_bytes().ends_with(b".java") && Path::new(&name).exists();
        let main = match self.kind.or_else(|| is_source_file().then_some(MainKind::Source)) {
            None => Main::Class(name),
            Some(MainKind::Jar) => {
                self.set_class_path(&name);
                Main::Jar(name)
            }
            Some(MainKind::Module) => {
                self.define("jdk.module.main", name.cut(b'/').map_or(&name, |(module, _)| module));
                Main::Module(name)
            }
            Some(MainKind::Source) => {
                self.vm_arguments.push("--add-modules=ALL-DEFAULT".into());
                self.options.program_arguments.extend((!name.is_empty()).then(|| name.clone()));
                Main::Source(name)
            }
        };
        self.options.program_arguments.extend(&mut self.rest);
        let arguments = self.options.program_arguments.iter().map(OsString::as_os_str);
        let command: Vec<&OsStr> = [main.launcher_helper_arguments().1].into_iter().chain(arguments).collect();
        self.define("sun.java.command", &command.join(OsStr::new(" ")));
        main
    }
}
