//! The interpreter, and every way between it and compiled code.
//!
//! A method is translated at its first call into operations whose operands are frame slots. Each operation is a small
//! function that ends by calling the next; the optimiser turns that call into a jump, so the native stack holds no
//! frame of the interpreter and Java calls do not recurse in Rust. This crate must therefore be built with optimisation.

mod arch;
mod body;
mod budget;
mod c_call;
mod code_map;
mod continuation;
mod deoptimize;
pub mod inspection;
mod invocation;
mod machine;
mod ops;
mod profile;
mod translate;
mod unloading;
mod unwind;

use std::sync::OnceLock;

use merapi_runtime::code::{self, CompiledCode, Helper};
use merapi_runtime::heap::{Outcome, Request, Slot};
use merapi_runtime::profile::Reason;
use merapi_runtime::thread::InterpretedFrame;
use merapi_runtime::{Class, Engine, JavaFrame, Method, Thread};

use crate::body::Body;
use crate::machine::{Frame, Place};
pub use crate::ops::control::bytecodes_interpreted;
pub use crate::profile::profile_of;
use crate::translate::{Operand, Purpose};

/// When the interpreter calls its host.
#[derive(Clone, Copy)]
pub struct Tuning {
    /// The heat at which the host is asked for a method's [`Outlook`].
    pub first_look: u16,
    /// The heat between reports of a method that is hot.
    pub report_interval: i32,
    /// How many turns a loop makes in one activation before it is reported.
    pub loop_report: u32,
    /// Whether to keep [`bytecodes_interpreted`].
    pub count_bytecodes: bool,
    /// How many bytecodes the classes of each custom loader may run.
    pub bytecode_budget: Option<u32>,
}

/// When the interpreter calls its host about one method. A call adds one to its heat, and so do a few turns of a loop.
#[derive(Clone, Copy)]
pub struct Outlook {
    /// The heat from which it is hot.
    pub threshold: u16,
    /// Whether code may be had for it without compiling, so that it is worth reporting while it is only warm.
    pub has_stored_code: bool,
}

/// Decides what to compile, and hears of the events that the runtime reports.
pub trait Host: Sync {
    fn tuning(&self) -> Tuning;
    fn method_translated(&self, method: &'static Method);
    fn outlook(&self, method: &'static Method) -> Outlook;
    /// As `report_hot`, for a method with stored code. The reports come ever more rarely.
    fn report_warm(&self, thread: &mut Thread, method: &'static Method, osr_bci: Option<u32>);
    /// The method, or its loop at `osr_bci`, is hot and has no compiled code. This may block, and so collect.
    fn report_hot(&self, thread: &mut Thread, method: &'static Method, osr_bci: Option<u32>);
    fn deoptimized(&self, code: &'static CompiledCode, reason: Reason, at: JavaFrame);
    /// The code leaves so often that it should be replaced. This must not block.
    fn report_stale(&self, code: &'static CompiledCode);
    fn code_retired(&self, code: &'static CompiledCode);
    /// The code is about to be retired through no fault of its own, so compiling it again is no further attempt.
    fn code_discarded(&self, code: &'static CompiledCode);
    fn class_defined(&self, class: &'static Class, source: &str);
    /// These classes are freed when this returns, and their addresses are then used again. Every table must forget them
    /// and their members, for which `class.cohort.is_dead()` is the test. The world is stopped; their mirrors are gone.
    fn unloading(&self, classes: &[&'static Class]);
    fn collected(&self, request: Request, outcome: &Outcome);
    fn out_of_memory(&self, thread: &mut Thread, message: &str);
}

pub struct Interpreter {
    host: &'static dyn Host,
    tuning: Tuning,
}

static INTERPRETER: OnceLock<Interpreter> = OnceLock::new();

impl Interpreter {
    pub fn create(host: &'static dyn Host) -> &'static dyn Engine {
        INTERPRETER.get_or_init(|| Interpreter { host, tuning: host.tuning() })
    }

    fn get() -> &'static Interpreter {
        INTERPRETER.get().expect("the interpreter has been created")
    }

    /// Where compiled code calls a helper.
    pub fn helper_address(helper: Helper) -> usize {
        arch::helper_address(helper)
    }

    /// The code in use for a method, or for its loop at `osr_bci`. It may be freed at the next safepoint.
    pub fn code_for(method: &'static Method, osr_bci: Option<u32>) -> Option<&'static CompiledCode> {
        code::containing(osr_bci.map_or(Some(method.entry()), |bci| Body::of(method).loop_entry(bci))?)
    }

    /// The heat that a method has gathered. `None` if it has not run.
    pub fn heat_of(method: &Method) -> Option<u32> {
        Body::existing(method).map(Body::heat)
    }

    /// All that a translated method depends on besides the classes.
    pub fn translation_settings() -> impl std::hash::Hash {
        let Tuning { first_look, count_bytecodes, .. } = Interpreter::get().tuning;
        (first_look, count_bytecodes)
    }

    /// Readies a method for its first call, and says whether it had yet to be. `note_pointer` gets the address of each
    /// word of the result that points into the executable.
    pub fn prepare(method: &'static Method, note_pointer: &mut dyn FnMut(usize)) -> bool {
        Body::existing(method).is_none().then(|| Body::install(method, Purpose::RunLater, note_pointer)).is_some()
    }

    /// Whether a report of a hot method or loop is about the current code, and not from a frame that a redefinition left.
    pub fn is_current(method: &'static Method, osr_bci: Option<u32>) -> bool {
        let has_loop = |bci| Body::of(method).map().is_loop_header(bci);
        !method.class().is_redefined() || !method.is_obsolete() && osr_bci.is_none_or(has_loop)
    }

    /// Makes the code the method's entry point, or lets interpreted frames enter it at its loop.
    pub fn put_to_use(code: &'static CompiledCode) {
        match code.osr_bci {
            Some(_) => Body::of(code.method).add_loop_entry(code),
            None => code.become_entry(),
        }
    }
}

impl Engine for Interpreter {
    unsafe fn enter(&self, thread: &mut Thread, method: &'static Method) -> u64 {
        // SAFETY: the caller has put the arguments in place.
        unsafe { arch::enter_java(thread, std::ptr::from_ref(method).cast()) }
    }

    unsafe fn resume(&self, thread: &mut Thread, bytes: usize, refill: &mut dyn FnMut(&mut Thread, usize)) {
        // SAFETY: promised by the caller.
        unsafe { continuation::resume(thread, bytes, refill) }
    }

    unsafe fn abandon(&self, frame_pointer: usize) -> ! {
        // SAFETY: promised by the caller.
        unsafe { arch::return_from(frame_pointer) }
    }

    fn interpreter_entry(&self) -> usize {
        arch::interpreter_entry()
    }

    fn deoptimizing_return(&self) -> usize {
        arch::deoptimizing_return()
    }

    fn locate(&self, frame: InterpretedFrame) -> Option<JavaFrame> {
        let (frame, place) = Frame::walked(frame);
        let body = frame.body();
        (!body.is_fragment()).then(|| JavaFrame { method: body.origin(), bci: body.bci_at(place) })
    }

    fn has_begun(&self, frame: InterpretedFrame) -> bool {
        !matches!(Frame::walked(frame).1, Place::Entry | Place::Native)
    }

    fn local(&self, frame: InterpretedFrame, index: usize) -> *mut u64 {
        Frame::walked(frame).0.arguments().wrapping_add(index)
    }

    fn operand(&self, frame: InterpretedFrame, depth: usize) -> u64 {
        let (frame, place) = Frame::walked(frame);
        let deferred = &frame.body().map().site_at(frame.body(), place).deferred;
        let waiting = deferred.iter().find(|entry| usize::from(entry.depth) == depth && !entry.is_settled);
        match waiting.map(|entry| entry.operand) {
            Some(Operand::Slot(slot)) => frame.get(slot),
            Some(Operand::Constant(bits)) => bits,
            Some(Operand::Padding) | None => frame.get(machine::Slot::stack(depth)),
        }
    }

    fn visit_references(&self, frame: InterpretedFrame, visit: &mut dyn FnMut(Slot)) {
        let (frame, place) = Frame::walked(frame);
        let body = frame.body();
        match place {
            Place::Entry | Place::Native if body.locals == 0 => {}
            Place::Entry | Place::Native => body.argument_references(place).for_each(|slot| visit(frame.root(slot))),
            _ => body.map().references_at(body, place).iter().for_each(|&slot| visit(frame.root(slot))),
        }
    }

    fn code_retired(&self, code: &'static CompiledCode) {
        Body::of(code.method).forget_code(code);
        self.host.code_retired(code);
    }

    fn code_discarded(&self, code: &'static CompiledCode) {
        self.host.code_discarded(code);
    }

    fn code_resting(&self, code: &'static CompiledCode) {
        Body::of(code.method).set_countdown(0);
    }

    fn unloading(&self, classes: &[&'static Class]) {
        self.host.unloading(classes);
        unloading::forget(classes);
    }

    fn class_defined(&self, class: &'static Class, source: &str) {
        self.host.class_defined(class, source);
    }

    fn collected(&self, request: Request, outcome: &Outcome) {
        self.host.collected(request, outcome);
    }

    fn out_of_memory(&self, thread: &mut Thread, message: &str) {
        self.host.out_of_memory(thread, message);
    }
}
