//! The options that say what to run, with which modules, or ask for information.

use super::Form::{self, Final, Launch, Main, Modules, Operand, Prefix, Report, Word};
use super::{Section, define};
use crate::error::Stream;
use crate::launcher::MainKind;
use crate::options::Action;
use crate::options::VersionStyle::{Classic, Gnu};
use crate::properties;

#[rustfmt::skip]
pub const PROGRAM: Section = Section { title: "The program", definitions: &[
    define("-cp -classpath --class-path", " <path>", "Directories and jars to search, separated by colons. dir/* is every jar in dir.",
        Operand { missing: "class path specification", apply: |launcher, path| launcher.set_class_path(path) }),
    define("-jar", " <file>", "Run the main class that the jar's manifest names.", Main(MainKind::Jar)),
    define("-m --module", " <module>[/<class>]", "Run a module's main class.", Main(MainKind::Module)),
    define("--source", " <version>", "Run a source file of any name, as this version of Java.",
        Operand { missing: "source version", apply: |launcher, version| launcher.set_source_version(version) }),
    define("-D", "<name>=<value>", "Set a system property.", Prefix(properties::define)),
    define("-ea -enableassertions", "[:<package>...|:<class>]", "Enable assertions.",
        Prefix(|options, scope| options.assertions.add(scope, true))),
    define("-da -disableassertions", "[:<package>...|:<class>]", "Disable assertions.",
        Prefix(|options, scope| options.assertions.add(scope, false))),
    define("-esa -enablesystemassertions", "", "Enable assertions in the boot loader's classes.",
        Word(|options| options.assertions.system_default = true)),
    define("-dsa -disablesystemassertions", "", "Disable assertions in the boot loader's classes.",
        Word(|options| options.assertions.system_default = false)),
    define("--enable-preview", "", "Allow classes that use preview features.", Word(|options| options.enable_preview = true)),
    define("--finalization=", "enabled|disabled", "Whether finalize methods are called.", Prefix(|options, choice| {
        choice.one_of(&["enabled", "disabled"]).map(|choice| options.finalization = choice == "enabled")
    })),
    define("--sun-misc-unsafe-memory-access=", "allow|warn|debug|deny", "What JDK 25 does when sun.misc.Unsafe touches memory.",
        Prefix(|options, choice| choice.one_of(&["allow", "warn", "debug", "deny"])
            .map(|choice| options.properties.set("sun.misc.unsafe.memory.access", choice)))),
    define("-Xbootclasspath/a:", "<path>", "Append to the boot loader's search path.", Prefix(properties::append_boot_class_path)),
    define("--dry-run", "", "Load the main class but do not run it.", Launch(|launcher| launcher.options.dry_run = true)),
    define("--disable-@files -disable-@files", "", "Expand no further argument files.", Form::DisableArgumentFiles),
]};

const MODULE_LIST: &str = "modules to be specified";

#[rustfmt::skip]
pub const MODULES: Section = Section { title: "Modules", definitions: &[
    define("-p --module-path", " <path>", "Modules and directories of modules, separated by colons.",
        Modules { name: "--module-path", missing: "module path specification",
            apply: |properties, path| properties.replace("jdk.module.path", path) }),
    define("--upgrade-module-path", " <path>", "Modules that replace the JDK's upgradeable ones.",
        Modules { name: "--upgrade-module-path", missing: "upgrade module path specification",
            apply: |properties, path| properties.replace("jdk.module.upgrade.path", path) }),
    define("--add-modules", " <module>,...", "Further root modules; also ALL-DEFAULT, ALL-SYSTEM and ALL-MODULE-PATH.",
        Modules { name: "--add-modules", missing: MODULE_LIST,
            apply: |properties, modules| properties.append("jdk.module.addmods", modules) }),
    define("--limit-modules", " <module>,...", "Limit the observable modules.",
        Modules { name: "--limit-modules", missing: MODULE_LIST,
            apply: |properties, modules| properties.replace("jdk.module.limitmods", modules) }),
    define("--add-reads", " <module>=<target>,...", "Make a module read others.",
        Modules { name: "--add-reads", missing: MODULE_LIST,
            apply: |properties, edges| properties.append("jdk.module.addreads", edges) }),
    define("--add-exports", " <module>/<package>=<target>,...", "Export a package; a target may be ALL-UNNAMED.",
        Modules { name: "--add-exports", missing: MODULE_LIST,
            apply: |properties, exports| properties.append("jdk.module.addexports", exports) }),
    define("--add-opens", " <module>/<package>=<target>,...", "Open a package to deep reflection.",
        Modules { name: "--add-opens", missing: MODULE_LIST,
            apply: |properties, opens| properties.append("jdk.module.addopens", opens) }),
    define("--patch-module", " <module>=<path>", "Override or add to a module's classes and resources.",
        Modules { name: "--patch-module", missing: MODULE_LIST, apply: |properties, patch| properties.patch_module(patch) }),
    define("--enable-native-access", " <module>,...", "Allow restricted native operations.",
        Modules { name: "--enable-native-access", missing: MODULE_LIST,
            apply: |properties, modules| properties.append("jdk.module.enable.native.access", modules) }),
    define("--illegal-native-access=", "allow|warn|deny", "What JDK 25 does about the restricted operations of other modules.",
        Prefix(|options, choice| choice.one_of(&["allow", "warn", "deny"])
            .map(|choice| options.properties.set("jdk.module.illegal.native.access", choice)))),
    define("--list-modules", "", "List the observable modules and exit.",
        Report(|launcher| launcher.query = Some(Action::ListModules))),
    define("-d --describe-module", " <module>", "Describe a module and exit.",
        Operand { missing: "module name", apply: |launcher, name| launcher.query = Some(Action::DescribeModule(name.into())) }),
    define("--validate-modules", "", "Check the modules on the module path and exit.", Report(|launcher| {
        launcher.define("jdk.module.validation", "true".as_ref());
        launcher.query = Some(Action::ValidateModules);
    })),
    define("--show-module-resolution", "", "Show module resolution during start-up.",
        Form::Alias("-Djdk.module.showModuleResolution=true")),
]};

#[rustfmt::skip]
pub const INFORMATION: Section = Section { title: "Information", definitions: &[
    define("--help", "", "Print the common options and exit.", Final(|| Action::Help(Stream::Stdout))),
    define("-h -help -?", "", "The same, on standard error.", Final(|| Action::Help(Stream::Stderr))),
    define("--help-extra", "", "Print all other options and exit.", Final(|| Action::ExtraHelp(Stream::Stdout))),
    define("-X", "", "The same, on standard error.", Final(|| Action::ExtraHelp(Stream::Stderr))),
    define("--version", "", "Print the version and exit.", Final(|| Action::Version(Gnu))),
    define("-version", "", "Print the version on standard error and exit.", Final(|| Action::Version(Classic))),
    define("--full-version", "", "Print the version in one line and exit.", Final(|| Action::FullVersion(Gnu))),
    define("-fullversion", "", "Print the version in one line on standard error and exit.", Final(|| Action::FullVersion(Classic))),
    define("--show-version", "", "Print the version and go on.", Report(|launcher| launcher.options.show_version = Some(Gnu))),
    define("-showversion", "", "Print the version on standard error and go on.",
        Report(|launcher| launcher.options.show_version = Some(Classic))),
    define("--cache", " <info|clear>", "Show or remove what the cache on disk holds, and exit.",
        Operand { missing: "info or clear", apply: |launcher, verb| launcher.query = Some(Action::Cache(verb.into())) }),
    define("-XshowSettings", "[:all|locale|properties|system|vm]", "Print settings on standard error and go on.", Form::ShowSettings),
    define("-Xdiag", "", "Show a stack trace when the main class cannot be loaded.", Form::Alias("-Dsun.java.launcher.diag=true")),
]};
