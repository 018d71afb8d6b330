//! What a command line asks for.

use std::ffi::{OsStr, OsString};
use std::fmt::Display;
use std::path::PathBuf;

use crate::assertions::Assertions;
use crate::error::Stream;
use crate::logging::{Decorators, LogOutput};
use crate::properties::Properties;
use crate::table::ToolOptions;

/// Sizes are in bytes. `None` leaves the choice to the VM.
#[derive(Clone, Debug)]
pub struct Options {
    pub action: Action,
    /// The argument of `main`. For a source file it starts with the file's name, as the JDK's source launcher expects.
    pub program_arguments: Vec<OsString>,
    /// What `RuntimeMXBean.getInputArguments` returns.
    pub vm_arguments: Vec<OsString>,
    pub properties: Properties,
    /// Lines for standard error, to print before anything else: picked-up variables and warnings.
    pub notices: Vec<String>,
    /// Print the version first, and go on.
    pub show_version: Option<VersionStyle>,
    /// The whole `-XshowSettings...` option, which `LauncherHelper.showSettings` takes.
    pub show_settings: Option<String>,
    /// Load the main class, but do not call `main`.
    pub dry_run: bool,
    pub heap: HeapOptions,
    pub compiler: CompilerOptions,
    pub tools: ToolOptions,
    pub assertions: Assertions,
    pub verification: Verification,
    /// The entries of `-Xbootclasspath/a`.
    pub boot_class_path: Vec<PathBuf>,
    pub enable_preview: bool,
    pub finalization: bool,
    pub thread_stack_size: Option<u64>,
    pub active_processor_count: Option<u32>,
    /// `None` is no limit.
    pub max_stack_trace_depth: Option<u32>,
    pub helpful_null_pointer_messages: bool,
    /// `-Xrs`: leave SIGINT, SIGTERM, SIGHUP and SIGQUIT alone.
    pub reduce_signal_usage: bool,
    /// A `com.sun.management` property is set, for which HotSpot calls `jdk.internal.agent.Agent.startAgent`.
    pub management_agent: bool,
    pub deterministic: bool,
    pub statistics_file: Option<PathBuf>,
    pub bytecode_budget: Option<u32>,
    pub unload_classes: bool,
    /// `-XX:+HeapDumpOnOutOfMemoryError`.
    pub dump_heap: bool,
    pub heap_dump_path: Option<PathBuf>,
    pub unload_log: Option<LogOutput>,
    pub class_log: Option<LogOutput>,
    pub cache_log: Option<LogOutput>,
    /// `-Xshare`.
    pub uses_cache: bool,
    pub gc_log: Option<LogOutput>,
    pub log_decorators: Decorators,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            action: Action::Help(Stream::Stderr),
            program_arguments: Vec::new(),
            vm_arguments: Vec::new(),
            properties: Properties::default(),
            notices: Vec::new(),
            show_version: None,
            show_settings: None,
            dry_run: false,
            heap: HeapOptions::default(),
            compiler: CompilerOptions::default(),
            tools: ToolOptions::default(),
            assertions: Assertions::default(),
            verification: Verification::Remote,
            boot_class_path: Vec::new(),
            enable_preview: false,
            finalization: true,
            thread_stack_size: None,
            active_processor_count: None,
            max_stack_trace_depth: Some(1024),
            helpful_null_pointer_messages: true,
            reduce_signal_usage: false,
            management_agent: false,
            deterministic: false,
            statistics_file: None,
            bytecode_budget: None,
            unload_classes: true,
            dump_heap: false,
            heap_dump_path: None,
            unload_log: None,
            class_log: None,
            cache_log: None,
            uses_cache: true,
            gc_log: None,
            log_decorators: Decorators::default(),
        }
    }
}

impl Options {
    pub(crate) fn warn(&mut self, warning: impl Display) {
        self.notices.push(format!("Merapi VM warning: {warning}"));
    }

    pub(crate) fn warn_ignored(&mut self, option: &OsStr) {
        self.warn(format_args!("Ignoring option {}, which Merapi does not have", option.display()));
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Action {
    Run(Main),
    /// Print [`crate::help`].
    Help(Stream),
    /// Print [`crate::extra_help`].
    ExtraHelp(Stream),
    /// Fill this directory by [`crate::Jdk::make_linked`].
    MakeJdk(PathBuf),
    Version(VersionStyle),
    /// Print the one-line version.
    FullVersion(VersionStyle),
    /// `--cache` with its operand.
    Cache(OsString),
    ListModules,
    DescribeModule(OsString),
    /// Booting the module system does the work; the VM then exits.
    ValidateModules,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VersionStyle {
    /// `-version`: on standard error, as `VersionProps.print(true)`.
    Classic,
    /// `--version`: on standard output, as `VersionProps.print(false)`.
    Gnu,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Main {
    Class(OsString),
    Jar(OsString),
    /// `module` or `module/class`.
    Module(OsString),
    Source(OsString),
}

impl Main {
    /// The `mode` and `what` of `sun.launcher.LauncherHelper.checkAndLoadMain`.
    pub fn launcher_helper_arguments(&self) -> (i32, &OsStr) {
        match self {
            Self::Class(name) => (1, name),
            Self::Jar(path) => (2, path),
            Self::Module(name) => (3, name),
            Self::Source(_) => (4, "jdk.compiler/com.sun.tools.javac.launcher.Main".as_ref()),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verification {
    None,
    /// Every class outside the boot loader.
    Remote,
    All,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Collector {
    Serial,
    Parallel,
    GarbageFirst,
    /// The name of another of HotSpot's collectors. The garbage-first one stands in, with a short pause target.
    LowPause(&'static str),
}

#[derive(Clone, Debug, Default)]
pub struct HeapOptions {
    pub initial_size: Option<u64>,
    pub maximum_size: Option<u64>,
    pub young_size: Option<u64>,
    /// The memory to size the heap for, in place of the machine's.
    pub max_ram: Option<u64>,
    pub max_ram_percentage: Option<f64>,
    /// 0 to 16, where 16 means never by age.
    pub max_tenuring_threshold: Option<u8>,
    pub initial_tenuring_threshold: Option<u8>,
    pub pause_target_millis: Option<u32>,
    pub parallel_threads: Option<u32>,
    pub concurrent_threads: Option<u32>,
    /// Collect at every Nth allocation; N is positive.
    pub stress: Option<u32>,
    pub verify: bool,
    pub disable_explicit_gc: bool,
    pub exit_on_out_of_memory: bool,
    pub crash_on_out_of_memory: bool,
    pub out_of_memory_command: Option<OsString>,
    pub(crate) collectors: Vec<Collector>,
}

impl HeapOptions {
    pub fn collector(&self) -> Option<Collector> {
        self.collectors.first().copied()
    }

    pub(crate) fn select(&mut self, collector: Collector, selected: bool) {
        self.collectors.retain(|&other| other != collector);
        self.collectors.extend(selected.then_some(collector));
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ExecutionMode {
    #[default]
    Mixed,
    /// `-Xint`
    Interpreted,
    /// `-Xcomp`
    Compiled,
}

#[derive(Clone, Debug, Default)]
pub struct CompilerOptions {
    pub mode: ExecutionMode,
    /// `-Xbatch`: a thread waits for the compilations it asks for.
    pub batch: bool,
    pub print_compilation: bool,
    /// Deoptimise at every Nth chance; N is positive.
    pub stress_deoptimization: Option<u32>,
    pub verify_ir: bool,
    pub code_heap_size: Option<u64>,
    pub print_ir: Option<MethodPattern>,
    /// The calls after which a method is compiled, if not the usual number.
    pub compile_after: Option<u32>,
    pub compile_only: Option<MethodPattern>,
}

/// Comma-separated alternatives over `package.Class::method`, in which `*` stands for any text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MethodPattern(pub(crate) String);

impl MethodPattern {
    /// An alternative without `::` names every method of a class.
    pub fn matches(&self, qualified_name: &str) -> bool {
        let class = qualified_name.split_once("::").map_or(qualified_name, |(class, _)| class);
        self.0.split(',').any(|pattern| glob(pattern, qualified_name) || glob(pattern, class))
    }
}

fn glob(pattern: &str, text: &str) -> bool {
    let mut pieces = pattern.split('*');
    let Some(rest) = pieces.next().and_then(|first| text.strip_prefix(first)) else { return false };
    let Some(last) = pieces.next_back() else { return rest.is_empty() };
    pieces.try_fold(rest, |rest, piece| Some(rest.split_once(piece)?.1)).is_some_and(|rest| rest.ends_with(last))
}
