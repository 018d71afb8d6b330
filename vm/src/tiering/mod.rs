//! When to compile: the thresholds, the compiler thread, and its log.

mod queue;
mod transfer;

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use merapi_interpreter::{Interpreter, Tuning};
use merapi_jit::{Compiler, Decline, Linker, Request};
use merapi_options::{CompilerOptions, ExecutionMode, MethodPattern, Options};
use merapi_runtime::code::CompiledCode;
use merapi_runtime::profile::Reason;
use merapi_runtime::{JavaFrame, Thread, abort_boot, thread, vm};

use self::queue::Queue;
pub use self::queue::Task;
use self::transfer::CodeFile;
use crate::statistics::Statistics;

const COMPILER_STACK_SIZE: usize = 8 << 20;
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
    /// `-Xcomp` leaves the JDK's boot to the interpreter, as compiling it would add seconds to every run.
    is_held_back: AtomicBool,
    queue: Queue,
    /// Whether the compiler thread could be started.
    has_compiler: OnceLock<bool>,
    pub statistics: Statistics,
}

fn warn(file: &Path, error: io::Error) {
    merapi_runtime::report!("Merapi VM warning: Could not use the code file {}: {error}", file.display());
}

impl Tiering {
    pub fn create(all: &'static Options) -> &'static Tiering {
        let options = &all.compiler;
        Box::leak(Box::new(Tiering {
            options,
            counts_bytecodes: all.statistics_file.is_some(),
            bytecode_budget: all.bytecode_budget,
            waits: options.batch || all.deterministic || options.mode == ExecutionMode::Compiled,
            is_held_back: (options.mode == ExecutionMode::Compiled).into(),
            queue: Queue::default(),
            has_compiler: OnceLock::new(),
            statistics: Statistics::default(),
        }))
    }

    pub fn tuning(&self) -> Tuning {
        let (first_report, report_interval, loop_report) = match self.options.mode {
            ExecutionMode::Mixed => (2000, 500, 8192),
            ExecutionMode::Compiled => (0, 0, 256),
            ExecutionMode::Interpreted => (i32::MAX, i32::MAX, u32::MAX),
        };
        Tuning {
            first_report,
            report_interval,
            loop_report,
            count_bytecodes: self.counts_bytecodes,
            bytecode_budget: self.bytecode_budget,
        }
    }

    pub fn end_boot(&self) {
        self.is_held_back.store(false, Ordering::Relaxed);
    }

    pub fn replace(&self, code: &'static CompiledCode) {
        // The thread cannot wait here, so where it must, it asks again from the interpreter.
        if self.waits || !self.queue.add(Task { method: code.method, osr_bci: code.osr_bci }, LOOP_HEAT) {
            code.retire();
        }
    }

    pub fn request(&'static self, thread: &mut Thread, task: Task) {
        if self.is_held_back.load(Ordering::Relaxed) {
            return;
        }
        let is_included = |only| self.queue.admits(task, || MethodPattern::matches(only, &task.method.to_string()));
        if self.options.mode == ExecutionMode::Interpreted
            || !self.options.compile_only.as_ref().is_none_or(is_included)
        {
            return;
        }
        let start = || thread::spawn("compiler", COMPILER_STACK_SIZE, |thread| self.serve(thread)).is_ok();
        let heat = if task.osr_bci.is_some() { LOOP_HEAT } else { CALL_HEAT };
        if *self.has_compiler.get_or_init(start) && self.queue.add(task, heat) && self.waits {
            thread.blocking(|| self.queue.wait_for(task));
        }
    }

    fn serve(&self, thread: &mut Thread) {
        let publish = |code: &'static CompiledCode| {
            let replaced = Interpreter::code_for(code.method, code.osr_bci);
            Interpreter::put_to_use(code);
            replaced.inspect(|stale| stale.retire());
        };
        let linker = Linker { helper_address: Interpreter::helper_address, publish };
        let mut compiler = Compiler::new(linker, self.options.verify_ir || cfg!(debug_assertions))
            .unwrap_or_else(|cause| abort_boot(format_args!("Cannot compile for this processor ({cause}); use -Xint")));
        let read = |path: &Path| CodeFile::read(path).map_err(|error| warn(path, error)).ok();
        let (mut imported, mut exported) = (self.options.import_code.as_deref().and_then(read), CodeFile::default());
        loop {
            let (task, attempts) = thread.blocking(|| self.queue.take());
            if Interpreter::code_for(task.method, task.osr_bci).is_some_and(|code| !code.is_stale()) {
                self.queue.finish(task, false);
                continue;
            }
            let started = Instant::now();
            let stored =
                imported.as_mut().and_then(|file| compiler.install(thread, task.method, file.take(task)?).ok());
            let outcome = stored.map_or_else(|| self.compile(&mut compiler, thread, task, attempts, &mut exported), Ok);
            let elapsed = started.elapsed();
            match outcome {
                Ok(code) => {
                    self.statistics.compiled(code.size, elapsed);
                    let how = if stored.is_some() { "imported" } else { "compiled" };
                    self.log(code.number, task, format_args!("{how}, {} bytes in {elapsed:.1?}", code.size));
                }
                // It will be asked for again, and then be compiled for the program as it has become.
                Err(Decline::Outdated) => self.log("-", task, "outdated"),
                Err(why) => {
                    self.statistics.declined(why);
                    self.log("-", task, format_args!("declined: {why}"));
                }
            }
            self.queue
                .finish(task, matches!(outcome, Err(Decline::Size | Decline::NoRoom)) || attempts >= MAX_ATTEMPTS);
        }
    }

    fn compile(
        &self,
        compiler: &mut Compiler,
        thread: &mut Thread,
        task: Task,
        attempts: u32,
        exported: &mut CodeFile,
    ) -> Result<&'static CompiledCode, Decline> {
        let print = |pass: &str, graph: &str| _ = writeln!(io::stdout(), "{} after {pass}:\n{graph}", task.method);
        let is_printed =
            self.options.print_ir.as_ref().is_some_and(|pattern| pattern.matches(&task.method.to_string()));
        let request = Request {
            method: task.method,
            osr_bci: task.osr_bci,
            profile: &merapi_interpreter::profile_of,
            speculates: self.options.mode == ExecutionMode::Mixed && attempts < SPECULATING_ATTEMPTS,
            trusts_call_sites: attempts < CALL_SITE_ATTEMPTS,
            stresses_exits: self.options.stress_deoptimization.is_some(),
            print: is_printed.then_some(&print),
        };
        let Some(path) = &self.options.export_code else { return compiler.compile(thread, &request) };
        let code = compiler.export(thread, &request)?;
        exported.add(task, code.clone(), path).unwrap_or_else(|error| warn(path, error));
        compiler.install(thread, task.method, code)
    }

    pub fn deoptimized(&self, code: &'static CompiledCode, reason: Reason, at: JavaFrame) {
        self.statistics.deoptimized(reason);
        if reason.retires_code() {
            self.log_code(code, format_args!("left: {reason:?} in {} @ {}", at.method, at.bci));
        }
    }

    pub fn retired(&self, code: &'static CompiledCode) {
        self.log_code(code, "made not entrant");
    }

    fn log_code(&self, code: &CompiledCode, event: impl Display) {
        self.log(code.number, Task { method: code.method, osr_bci: code.osr_bci }, event);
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
