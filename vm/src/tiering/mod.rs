//! When to compile and when to install stored code: the thresholds, the two threads, and their log.

mod queue;

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

use merapi_interpreter::{Interpreter, Outlook, Tuning};
use merapi_jit::{Compiler, Decline, Linker, Request, Storable};
use merapi_options::{CompilerOptions, ExecutionMode, MethodPattern, Options};
use merapi_runtime::cache::Cache;
use merapi_runtime::code::CompiledCode;
use merapi_runtime::profile::Reason;
use merapi_runtime::{JavaFrame, Method, Thread, abort_boot, cache_log, thread, vm};

use self::queue::Queue;
pub use self::queue::Task;
use crate::cache::{Heat, Profiles, StoredCode};
use crate::statistics::Statistics;
use crate::tools::{self, Watch};

const COMPILER_STACK_SIZE: usize = 8 << 20;
/// The heat at which a method that no run has seen is compiled.
const THRESHOLD: u16 = 2000;
/// The heat at which a method's stored code is first asked for. Below it, interpreting costs less than installing.
const WARM: u16 = 16;
/// A thread is started only after this many requests, which a program as short as hello world does not make.
const PATIENCE: u32 = 24;
/// Nor is the compiler's before the program has run this long. It costs 5 MB, and its first code takes milliseconds.
const COMPILER_DELAY: Duration = Duration::from_millis(10);
const LONG_BOOT: Duration = Duration::from_millis(50);
/// A report from a loop stands for more time than one from calls.
const LOOP_HEAT: u64 = 4096;
const CALL_HEAT: u64 = 1024;
/// After this many compilations of a method, it no longer bets on call sites, and after this many, on anything.
const CALL_SITE_ATTEMPTS: u32 = 8;
const SPECULATING_ATTEMPTS: u32 = 24;
/// A method that is still being retired after this many stays interpreted.
const MAX_ATTEMPTS: u32 = 200;

pub struct Tiering {
    options: &'static CompilerOptions,
    counts_bytecodes: bool,
    bytecode_budget: Option<u32>,
    /// Whether a thread waits for the compilations that it asks for.
    waits: bool,
    end_of_boot: OnceLock<Instant>,
    compiler: Worker,
    /// Has a thread of its own, so that stored code does not wait behind a long compilation.
    installer: Worker,
    learnt: Option<Learnt>,
    pub statistics: Statistics,
}

#[derive(Default)]
struct Worker {
    queue: Queue,
    /// Whether its thread could be started.
    has_thread: OnceLock<bool>,
    requests: AtomicU32,
}

/// What the compiler keeps from run to run.
struct Learnt {
    cache: &'static Cache,
    code: StoredCode,
    profiles: Profiles,
}

impl Tiering {
    pub fn create(all: &'static Options, cache: Option<&'static Cache>) -> &'static Tiering {
        let options = &all.compiler;
        // Whoever asks to see a compilation must get one.
        let is_watched = options.print_ir.is_some() || all.tools.explain.is_some();
        let for_code = cache.filter(|_| options.mode != ExecutionMode::Interpreted && !is_watched);
        Box::leak(Box::new(Tiering {
            options,
            counts_bytecodes: all.statistics_file.is_some(),
            bytecode_budget: all.bytecode_budget,
            waits: options.batch || all.deterministic || options.mode == ExecutionMode::Compiled,
            end_of_boot: OnceLock::new(),
            compiler: Worker::default(),
            installer: Worker::default(),
            learnt: for_code.map(|cache| Learnt {
                cache,
                code: StoredCode::new(cache),
                profiles: Profiles::new(cache),
            }),
            statistics: Statistics::default(),
        }))
    }

    fn threshold(&self) -> u16 {
        self.options.compile_after.map_or(THRESHOLD, |calls| calls.try_into().unwrap_or(u16::MAX))
    }

    /// The threshold of a method that no run has seen.
    fn usual_threshold(&self) -> u16 {
        if self.options.mode == ExecutionMode::Compiled { 0 } else { self.threshold() }
    }

    pub fn tuning(&self) -> Tuning {
        let (report_interval, loop_report) = match self.options.mode {
            ExecutionMode::Mixed => (i32::from(self.threshold().div_ceil(4)), u32::from(self.threshold()) * 4),
            ExecutionMode::Compiled => (0, 256),
            ExecutionMode::Interpreted => (i32::MAX, u32::MAX),
        };
        Tuning {
            first_look: self.usual_threshold().min(WARM),
            report_interval,
            loop_report,
            count_bytecodes: self.counts_bytecodes,
            bytecode_budget: self.bytecode_budget,
        }
    }

    /// The cache knows a class only as it was defined.
    fn learnt_about(&self, method: &Method) -> Option<&Learnt> {
        self.learnt.as_ref().filter(|_| !method.class().is_redefined())
    }

    pub fn outlook(&self, method: &Method) -> Outlook {
        let heat = self.learnt_about(method).map(|learnt| Heat::stored(learnt.cache, method)).unwrap_or_default();
        heat.outlook(self.usual_threshold())
    }

    /// Leaves what this run has learnt on the shelf.
    pub fn save(&self) {
        if let Some(learnt) = self.learnt.as_ref().filter(|learnt| learnt.cache.program.is_writable()) {
            Heat::add_up(learnt.cache);
            learnt.code.save();
            learnt.profiles.save();
        }
    }

    pub fn end_boot(&self) {
        self.end_of_boot.get_or_init(Instant::now);
    }

    pub fn replace(&'static self, code: &'static CompiledCode) {
        // The thread cannot wait here, so where it must, it asks again from the interpreter.
        if self.waits || !self.submit(&self.compiler, Tiering::serve_compilations, Task::of(code), LOOP_HEAT) {
            code.retire();
        }
    }

    /// The boot is too short to gain by compiled code, unless agents draw it out. Waiting for the code would cost
    /// seconds under `-Xcomp`, and must not depend on the clock.
    fn is_held_back(&self) -> bool {
        self.end_of_boot.get().is_none() && (self.waits || vm().started.elapsed() < LONG_BOOT)
    }

    fn admits(&self, task: Task) -> bool {
        let is_included =
            |only| self.compiler.queue.admits(task, || MethodPattern::matches(only, &task.method.to_string()));
        self.options.mode != ExecutionMode::Interpreted
            && !self.is_held_back()
            && self.options.compile_only.as_ref().is_none_or(is_included)
    }

    /// False if the task will not be served.
    fn submit(&'static self, worker: &Worker, serve: fn(&Tiering, &mut Thread), task: Task, heat: u64) -> bool {
        let (name, delay) = if std::ptr::eq(worker, &self.compiler) {
            ("compiler", COMPILER_DELAY)
        } else {
            ("installer", Duration::ZERO)
        };
        let start = || thread::spawn(name, COMPILER_STACK_SIZE, move |thread| serve(self, thread)).is_ok();
        let is_early = !self.waits
            && worker.has_thread.get().is_none()
            && (worker.requests.fetch_add(1, Ordering::Relaxed) < PATIENCE
                || self.end_of_boot.get().is_some_and(|end| end.elapsed() < delay));
        (is_early || *worker.has_thread.get_or_init(start)) && worker.queue.add(task, heat)
    }

    fn submit_stored(&'static self, task: Task) -> bool {
        self.learnt_about(task.method).is_some_and(|learnt| learnt.code.may_improve(task))
            && self.submit(&self.installer, Tiering::serve_installations, task, CALL_HEAT)
    }

    /// Asks for stored code alone.
    pub fn request_stored(&'static self, thread: &mut Thread, task: Task) {
        if self.admits(task) && self.submit_stored(task) && self.waits {
            thread.blocking(|| self.installer.queue.wait_for(task));
        }
    }

    pub fn request(&'static self, thread: &mut Thread, task: Task) {
        self.request_stored(thread, task);
        let heat = if task.osr_bci.is_some() { LOOP_HEAT } else { CALL_HEAT };
        if self.admits(task)
            && !task.is_served()
            && self.submit(&self.compiler, Tiering::serve_compilations, task, heat)
            && self.waits
        {
            thread.blocking(|| self.compiler.queue.wait_for(task));
        }
    }

    fn new_compiler(&self) -> Compiler {
        let publish = |code: &'static CompiledCode| {
            let replaced = Interpreter::code_for(code.method, code.osr_bci);
            // The profiler reads them in a signal handler.
            if tools::is_profiling() {
                code.tables.unpack();
            }
            Interpreter::put_to_use(code);
            tools::installed(code);
            replaced.inspect(|stale| stale.retire());
        };
        let linker = Linker { helper_address: Interpreter::helper_address, publish };
        Compiler::new(linker, self.options.verify_ir || cfg!(debug_assertions))
            .unwrap_or_else(|cause| abort_boot(format_args!("Cannot compile for this processor ({cause}); use -Xint")))
    }

    fn serve_installations(&self, thread: &mut Thread) {
        let compiler = self.new_compiler();
        thread.is_tentative = true;
        let scope = thread.handle_mark();
        loop {
            let (task, _) = self.installer.queue.take(thread, scope);
            let _unchanging = thread.hold_off_redefinition();
            self.install(thread, &compiler, task);
            self.installer.queue.finish(task, false);
        }
    }

    /// Whether stored code has been put to use.
    fn install(&self, thread: &mut Thread, compiler: &Compiler, task: Task) -> bool {
        let started = Instant::now();
        let Some(code) = self.learnt_about(task.method).and_then(|learnt| learnt.code.install(thread, compiler, task))
        else {
            return false;
        };
        self.statistics.installed();
        self.log(code.number, task, format_args!("from the cache, {} bytes in {:.1?}", code.size, started.elapsed()));
        true
    }

    fn serve_compilations(&self, thread: &mut Thread) {
        let mut compiler = self.new_compiler();
        let scope = thread.handle_mark();
        loop {
            let (task, attempts) = self.compiler.queue.take(thread, scope);
            let _unchanging = thread.hold_off_redefinition();
            let is_outdated = !Interpreter::is_current(task.method, task.osr_bci);
            if is_outdated || task.is_served() || self.install(thread, &compiler, task) {
                self.compiler.queue.finish(task, false);
                continue;
            }
            let started = Instant::now();
            let outcome = self.compile(&mut compiler, thread, task, attempts);
            let elapsed = started.elapsed();
            match outcome {
                Ok(code) => {
                    self.statistics.compiled(code.size, elapsed);
                    self.log(code.number, task, format_args!("compiled, {} bytes in {elapsed:.1?}", code.size));
                }
                // It will be asked for again, and then be compiled for the program as it has become.
                Err(Decline::Outdated) => self.log("-", task, "outdated"),
                Err(why) => {
                    self.statistics.declined(why);
                    self.log("-", task, format_args!("declined: {why}"));
                }
            }
            let gives_up = matches!(outcome, Err(Decline::Size)) || attempts >= MAX_ATTEMPTS;
            self.compiler.queue.finish(task, gives_up);
        }
    }

    fn compile(
        &self,
        compiler: &mut Compiler,
        thread: &mut Thread,
        task: Task,
        attempts: u32,
    ) -> Result<&'static CompiledCode, Decline> {
        let is_printed =
            self.options.print_ir.as_ref().is_some_and(|pattern| pattern.matches(&task.method.to_string()));
        let learnt = self.learnt.as_ref();
        learnt.inspect(|_| cache_log!("{} is compiled: no stored code serves it", task.method));
        let profile = |method| {
            self.learnt_about(method)
                .map_or_else(|| merapi_interpreter::profile_of(method), |learnt| learnt.profiles.get(method))
        };
        let keep = |code: Storable| _ = learnt.map(|learnt| learnt.code.keep(task, code));
        let watch = Watch::begin(task.method, task.osr_bci);
        let print = |pass: &str, graph: &str| {
            watch.after_pass(pass, graph);
            if is_printed {
                let _ = writeln!(io::stdout(), "{} after {pass}:\n{graph}", task.method);
            }
        };
        let decide = |decision| watch.decided(decision);
        let request = Request {
            method: task.method,
            osr_bci: task.osr_bci,
            profile: &profile,
            speculates: self.options.mode == ExecutionMode::Mixed && attempts < SPECULATING_ATTEMPTS,
            trusts_call_sites: attempts < CALL_SITE_ATTEMPTS,
            stresses_exits: self.options.stress_deoptimization.is_some(),
            keep: learnt.is_some_and(|learnt| learnt.cache.program.is_writable()).then_some(&keep),
            print: (is_printed || watch.wants_passes()).then_some(&print),
            decide: &decide,
        };
        watch.end(compiler.compile(thread, &request))
    }

    pub fn deoptimized(&'static self, code: &'static CompiledCode, reason: Reason, at: JavaFrame) {
        self.statistics.deoptimized(reason);
        if reason.retires_code() {
            self.log_code(code, format_args!("left: {reason:?} in {} @ {}", at.method, at.bci));
            if !self.waits {
                self.submit_stored(Task::of(code));
            }
        }
    }

    pub fn discarded(&self, code: &CompiledCode) {
        self.compiler.queue.refund(Task::of(code));
    }

    pub fn forget_dead(&self) {
        [&self.compiler, &self.installer].into_iter().for_each(|worker| worker.queue.forget_dead());
        if let Some(learnt) = &self.learnt {
            learnt.code.forget_dead();
            learnt.profiles.forget_dead();
        }
    }

    pub fn retired(&self, code: &'static CompiledCode) {
        self.log_code(code, "made not entrant");
    }

    fn log_code(&self, code: &CompiledCode, event: impl Display) {
        self.log(code.number, Task::of(code), event);
    }

    /// A line of `-XX:+PrintCompilation`: milliseconds, the number of the code, `%` for a loop entry, and the method.
    fn log(&self, number: impl Display, task: Task, event: impl Display) {
        if self.options.print_compilation {
            let (mark, place) = task.osr_bci.map_or((' ', String::new()), |bci| ('%', format!(" @ {bci}")));
            let (time, size) =
                (vm().started.elapsed().as_millis(), task.method.code().map_or(0, |code| code.bytecode.len()));
            let _ =
                writeln!(io::stdout(), "{time:7} {number:5} {mark} {}{place} ({size} bytes)   {event}", task.method);
        }
    }
}
