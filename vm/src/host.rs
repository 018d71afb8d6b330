//! The interpreter's host: what happens at the events that it and the runtime report.

use std::sync::OnceLock;

use merapi_classlib::management;
use merapi_interpreter::{Host, Interpreter, Outlook, Tuning};
use merapi_options::{LogOutput, Options};
use merapi_runtime::cache::Cache;
use merapi_runtime::code::CompiledCode;
use merapi_runtime::heap::{Outcome, Request};
use merapi_runtime::profile::Reason;
use merapi_runtime::{Class, Engine, JavaFrame, Method, Result, Thread, thread, vm};

use crate::cache::Preload;
use crate::log::Log;
use crate::tiering::{Task, Tiering};
use crate::tools;
use crate::{gc_log, out_of_memory};

struct Merapi {
    options: &'static Options,
    tiering: &'static Tiering,
    class_log: Log,
    unload_log: Log,
    gc_log: Log,
}

static HOST: OnceLock<Merapi> = OnceLock::new();
static PRELOAD: OnceLock<Preload> = OnceLock::new();

pub fn create_engine(options: &'static Options, cache: Option<&'static Cache>) -> &'static dyn Engine {
    // The management beans can turn on a log that the command line did not ask for.
    let open =
        |tags, output: &Option<LogOutput>| Log::open(tags, output.as_ref().unwrap_or(&LogOutput::Stdout), options);
    let (class_log, gc_log) = (open("class,load", &options.class_log), open("gc", &options.gc_log));
    management::report_compiler(|| HOST.get().map(|host| host.tiering.statistics.compiler_usage()).unwrap_or_default());
    let tiering = Tiering::create(options, cache);
    let unload_log = open("class,unload", &options.unload_log);
    Interpreter::create(HOST.get_or_init(|| Merapi { options, tiering, class_log, unload_log, gc_log }))
}

/// To be called once the VM exists, and before it has a thread.
pub fn open_preload(cache: &'static Cache) -> &'static Preload {
    let preload = PRELOAD.get_or_init(|| Preload::new(cache));
    thread::hold_back_daemons(preload.stored_image().is_some());
    preload
}

/// # Safety
/// The VM must have had no other thread, and loaded no class.
pub unsafe fn load_first_classes(thread: &mut Thread) -> Result<()> {
    match PRELOAD.get() {
        // SAFETY: promised by the caller.
        Some(preload) => unsafe { preload.start(thread) },
        None => vm().load_core_classes(thread),
    }
}

pub fn before_main(thread: &mut Thread, options: &Options) {
    if let Some(host) = HOST.get() {
        thread::hold_back_daemons(false);
        host.tiering.end_boot();
        PRELOAD.get().map(Preload::end_boot);
        options.gc_log.iter().for_each(|_| gc_log::introduce(&host.gc_log));
    }
    options.heap.stress.inspect(|&interval| thread.stress_collector(interval));
    options.compiler.stress_deoptimization.inspect(|&interval| merapi_jit::stress_exits(interval));
}

pub fn at_exit(_: &mut Thread, options: &Options) {
    tools::finish(&options.tools);
    if let Some((cache, host)) = vm().settings.cache.zip(HOST.get()) {
        host.tiering.save();
        PRELOAD.get().map(Preload::save);
        cache.shared.commit();
        cache.program.commit();
    }
    if let Some((path, host)) = options.statistics_file.as_ref().zip(HOST.get())
        && let Err(error) = host.tiering.statistics.write(path)
    {
        merapi_runtime::report!("Merapi VM warning: Could not write the statistics to {}: {error}", path.display());
    }
}

impl Host for Merapi {
    fn tuning(&self) -> Tuning {
        self.tiering.tuning()
    }

    fn method_translated(&self, method: &'static Method) {
        PRELOAD.get().inspect(|preload| preload.note(method.class(), Some(method)));
    }

    fn outlook(&self, method: &'static Method) -> Outlook {
        self.tiering.outlook(method)
    }

    fn report_warm(&self, thread: &mut Thread, method: &'static Method, osr_bci: Option<u32>) {
        self.tiering.request_stored(thread, Task { method, osr_bci });
    }

    fn report_hot(&self, thread: &mut Thread, method: &'static Method, osr_bci: Option<u32>) {
        self.tiering.request(thread, Task { method, osr_bci });
    }

    fn deoptimized(&self, code: &'static CompiledCode, reason: Reason, at: JavaFrame) {
        tools::deoptimized(code, reason, at);
        self.tiering.deoptimized(code, reason, at);
    }

    fn report_stale(&self, code: &'static CompiledCode) {
        self.tiering.replace(code);
    }

    fn code_retired(&self, code: &'static CompiledCode) {
        tools::retired(code);
        self.tiering.retired(code);
    }

    fn code_discarded(&self, code: &'static CompiledCode) {
        self.tiering.discarded(code);
    }

    fn unloading(&self, classes: &[&'static Class]) {
        self.tiering.forget_dead();
        if management::is_class_unloading_verbose() {
            for class in classes.iter().filter(|class| class.file.is_some()) {
                self.unload_log.write(format_args!("unloading class {class} {:#018x}", class.id().bits()));
            }
        }
    }

    fn class_defined(&self, class: &'static Class, source: &str) {
        PRELOAD.get().inspect(|preload| preload.note(class, None));
        if management::is_class_loading_verbose() {
            self.class_log.write(format_args!("{class} source: {source}"));
        }
    }

    fn collected(&self, request: Request, outcome: &Outcome) {
        tools::collected();
        management::collected(request, outcome);
        if management::is_collector_verbose() {
            gc_log::describe(&self.gc_log, request, outcome);
        }
    }

    fn out_of_memory(&self, thread: &mut Thread, message: &str) {
        out_of_memory::react(thread, &self.options.heap, message);
    }
}
