//! The interpreter's form of a method, and what it has learnt about it.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicI32, AtomicU32, AtomicU64, Ordering};

use foldhash::HashMap;
use merapi_runtime::classfile::bytecode::{self, Instruction};
use merapi_runtime::classfile::flow::{Blocks, FrameTypes, stack_effect};
use merapi_runtime::classfile::{BasicType, Code, Kind};
use merapi_runtime::code::CompiledCode;
use merapi_runtime::profile::Reason;
use merapi_runtime::{Method, Polymorphic, vm};
use parking_lot::Mutex;

use crate::code_map::CodeMap;
use crate::machine::{Pc, Place, Slot};
use crate::translate::{self, Purpose, Translation};
use crate::{Interpreter, Outlook};

/// What a body is made from.
pub enum Source {
    Bytecode(Code<'static>),
    Native,
    Abstract,
    /// The locals or the operand stack would not fit the slots that operations can name.
    Oversized,
    /// One instruction of the method, for compiled code to call. Its operands are the body's arguments.
    Step {
        code: Code<'static>,
        bci: u32,
        operands: Vec<Option<Kind>>,
    },
    /// `invokeBasic` or a `linkTo` method, when it is itself the target of a method handle.
    Polymorphic,
}

#[repr(C)]
pub struct Body {
    /// The slots below the header: the locals, then the monitor of a synchronized method.
    pub locals: usize,
    /// The slots from the header on.
    pub extent: usize,
    pub start: Pc,
    /// Each call counts this down, and the host hears of the method when it passes zero.
    pub countdown: AtomicI32,
    /// Add the countdown to this to lose it, and get the number of calls.
    calls_offset: AtomicU32,
    /// The heat that its loops have added.
    pub loop_heat: AtomicU32,
    outlook: OnceLock<Outlook>,
    pub method: &'static Method,
    /// The value of `redefinitions` when it was made.
    redefinitions: u32,
    pub source: Source,
    /// The slot, after the locals, of a method whose monitors are checked. See `ops::locking`.
    pub lock_height: Option<Slot>,
    /// What `start` points at.
    pub operations: &'static [AtomicU64],
    map: OnceLock<Box<CodeMap>>,
    history: OnceLock<Box<Mutex<History>>>,
}

/// What only methods that throw or get compiled need.
#[derive(Default)]
struct History {
    surprises: Vec<(u32, Reason)>,
    loop_entries: Vec<&'static CompiledCode>,
    steps: HashMap<u32, &'static Body>,
}

impl Body {
    #[inline(always)]
    pub fn existing(method: &Method) -> Option<&'static Body> {
        // SAFETY: this module alone writes the field, with a body that lives as long as the method.
        unsafe { method.body.load(Ordering::Acquire).cast::<Body>().as_ref() }
    }

    /// Translates the method if this is its first use.
    #[inline]
    pub fn of(method: &'static Method) -> &'static Body {
        Body::existing(method).unwrap_or_else(|| Body::install_now(method))
    }

    /// Out of line, as the closure is a local, and a handler with one could not end in a jump.
    #[cold]
    #[inline(never)]
    fn install_now(method: &'static Method) -> &'static Body {
        Body::install(method, Purpose::RunNow, &mut |_| ())
    }

    /// `note_handler` gets the address of each handler of a body that is to run later.
    pub fn install(method: &'static Method, purpose: Purpose, note_handler: &mut dyn FnMut(usize)) -> &'static Body {
        let replacement = method.class().loader.is_boot().then(|| vm().library.replacement(method)).flatten();
        replacement.inspect(|&function| method.set_native(Some(function)));
        let source = match method.code() {
            _ if method.polymorphic.is_some_and(|kind| kind != Polymorphic::LinkToNative) => Source::Polymorphic,
            _ if method.access.is_native() || replacement.is_some() => Source::Native,
            Some(code) if translate::fits(&code) => Source::Bytecode(code),
            Some(_) => Source::Oversized,
            None => Source::Abstract,
        };
        let body = std::ptr::from_ref(Body::create(method, source, purpose, note_handler)).cast_mut().cast();
        // Another thread's body may be first.
        let _ = method.body.compare_exchange(std::ptr::null_mut(), body, Ordering::AcqRel, Ordering::Acquire);
        Interpreter::get().host.method_translated(method);
        Body::of(method)
    }

    /// It lasts as long as the method's class.
    fn create(
        method: &'static Method,
        source: Source,
        purpose: Purpose,
        note_handler: &mut dyn FnMut(usize),
    ) -> &'static Body {
        let Translation { operations, locals, extent, lock_height, handlers, .. } =
            translate::translate(method, &source, purpose);
        let arena = &method.class().cohort.arena;
        let operations = arena.keep_all(operations.into_iter().map(AtomicU64::new));
        handlers.into_iter().for_each(|index| note_handler(operations[index as usize].as_ptr().addr()));
        let is_compilable = matches!(source, Source::Bytecode(_));
        let countdown = if is_compilable { Interpreter::get().tuning.first_look.into() } else { i32::MAX };
        let body = Body {
            locals,
            extent,
            start: Pc(operations.as_ptr() as usize),
            countdown: countdown.into(),
            calls_offset: (countdown as u32).into(),
            loop_heat: AtomicU32::new(0),
            outlook: OnceLock::new(),
            method,
            redefinitions: merapi_runtime::redefinitions(),
            source,
            lock_height,
            operations,
            map: OnceLock::new(),
            history: OnceLock::new(),
        };
        &arena.keep_all(std::iter::once(body))[0]
    }

    /// The method with the code that this was made from: an obsolete copy, if the class has been redefined since.
    #[inline]
    pub fn origin(&self) -> &'static Method {
        self.method.as_of(self.redefinitions)
    }

    /// The body that carries out the instruction at `bci` alone.
    pub fn step(&'static self, bci: u32) -> &'static Body {
        let method = self.origin();
        let make = || {
            let code = method.code().expect("compiled code steps only through bytecode");
            let (instruction, _) = bytecode::decode(code.bytecode, bci).expect("it names an instruction");
            let popped = stack_effect(instruction, method.pool()).map_or(0, |effect| effect.popped);
            let stack = frame_types(method, &code).at(bci).map(|kinds| kinds.stack).unwrap_or_default();
            let operands = stack[stack.len() - popped..].to_vec();
            Body::create(method, Source::Step { code, bci, operands }, Purpose::RunNow, &mut |_| ())
        };
        self.history().lock().steps.entry(bci).or_insert_with(make)
    }

    /// This body, and those that carry out single instructions of it.
    pub fn with_steps(&'static self) -> impl Iterator<Item = &'static Body> {
        let steps = self.history.get().map(|history| history.lock().steps.values().copied().collect::<Vec<_>>());
        std::iter::once(self).chain(steps.unwrap_or_default())
    }

    /// The memory of its operations, in pieces the size of an id.
    pub fn half_words(&self) -> impl Iterator<Item = u32> {
        let words = self.operations.iter().map(|word| word.load(Ordering::Relaxed));
        words.flat_map(|word| [word as u32, (word >> 32) as u32])
    }

    pub fn is_compilable(&self) -> bool {
        matches!(self.source, Source::Bytecode(_)) && self.lock_height.is_none()
    }

    /// Whether it does a piece of its caller's work, and is no activation of its own.
    pub fn is_fragment(&self) -> bool {
        matches!(self.source, Source::Step { .. } | Source::Polymorphic)
    }

    /// The instruction at `bci`, for an operation that has yet to resolve it.
    pub fn instruction(&self, bci: u16) -> Instruction<'static> {
        let (Source::Bytecode(code) | Source::Step { code, .. }) = &self.source else { return Instruction::Nop };
        bytecode::decode(code.bytecode, bci.into()).map_or(Instruction::Nop, |(instruction, _)| instruction)
    }

    pub fn local(&self, index: usize) -> Slot {
        Slot(index as i16 - self.locals as i16)
    }

    /// Where a synchronized method keeps the object that it has locked.
    pub fn monitor_slot(&self) -> Option<Slot> {
        let is_running = matches!(self.source, Source::Bytecode(_) | Source::Native);
        (is_running && self.method.access.is_synchronized()).then_some(Slot(-1))
    }

    pub fn pc_at(&self, offset: u32) -> Pc {
        debug_assert!(offset as usize <= size_of_val(self.operations));
        Pc(self.start.0 + offset as usize)
    }

    pub fn map(&self) -> &CodeMap {
        self.map.get_or_init(|| Box::new(CodeMap::new(self)))
    }

    pub fn bci_at(&self, place: Place) -> u32 {
        match place {
            Place::Entry | Place::Native => 0,
            Place::InCall(pc) => pc.call_tail().bci.into(),
            Place::Before(_) => self.map().site_at(self, place).bci.into(),
        }
    }

    /// The kinds of the slots that hold the arguments.
    pub fn argument_kinds(&self) -> Vec<Option<Kind>> {
        match &self.source {
            Source::Step { operands, .. } => operands.clone(),
            _ => parameter_kinds(self.method),
        }
    }

    /// The references of a frame that has nothing but its arguments, and perhaps its monitor.
    pub fn argument_references(&self, place: Place) -> impl Iterator<Item = Slot> {
        let kinds = self.argument_kinds().into_iter().enumerate();
        let arguments = kinds.filter(|&(_, kind)| kind == Some(Kind::Reference)).map(|(index, _)| self.local(index));
        arguments.chain(self.monitor_slot().filter(|_| place == Place::Native))
    }

    /// How often it has been called in the interpreter.
    pub fn calls(&self) -> u32 {
        self.calls_offset.load(Ordering::Relaxed).wrapping_sub(self.countdown.load(Ordering::Relaxed) as u32)
    }

    pub fn heat(&self) -> u32 {
        self.calls().saturating_add(self.loop_heat.load(Ordering::Relaxed))
    }

    pub fn outlook(&self) -> Outlook {
        *self.outlook.get_or_init(|| Interpreter::get().host.outlook(self.method))
    }

    /// Counts down to the next report, and says whether the method is hot by now.
    pub fn schedule_report(&self) -> bool {
        let (heat, outlook) = (self.heat(), self.outlook());
        let remaining = u32::from(outlook.threshold).saturating_sub(heat);
        self.set_countdown(match remaining {
            0 => Interpreter::get().tuning.report_interval,
            _ if outlook.has_stored_code => (heat / 2).min(remaining) as i32,
            _ => remaining as i32,
        });
        remaining == 0
    }

    pub fn set_countdown(&self, countdown: i32) {
        self.calls_offset.store(self.calls().wrapping_add(countdown as u32), Ordering::Relaxed);
        self.countdown.store(countdown, Ordering::Relaxed);
    }

    fn history(&self) -> &Mutex<History> {
        self.history.get_or_init(Box::default)
    }

    pub fn note_surprise(&self, bci: u32, reason: Reason) {
        // The compiler tells only few from many, and an exception from none.
        let limit = if matches!(reason, Reason::Exception | Reason::Check) { 1 } else { 8 };
        let surprises = &mut self.history().lock().surprises;
        if surprises.iter().filter(|&&surprise| surprise == (bci, reason)).count() < limit {
            surprises.push((bci, reason));
        }
    }

    pub fn surprises(&self) -> Vec<(u32, Reason)> {
        self.history.get().map(|history| history.lock().surprises.clone()).unwrap_or_default()
    }

    pub fn add_loop_entry(&self, code: &'static CompiledCode) {
        self.history().lock().loop_entries.push(code);
    }

    /// The address of the code that takes over at the loop header `bci`.
    pub fn loop_entry(&self, bci: u32) -> Option<usize> {
        self.history.get()?.lock().loop_entries.iter().rfind(|code| code.osr_bci == Some(bci)).map(|code| code.start)
    }

    /// After retired code, the method is profiled a while longer before it is reported again.
    pub fn forget_code(&self, code: &CompiledCode) {
        self.history().lock().loop_entries.retain(|other| other.start != code.start);
        self.set_countdown(Interpreter::get().tuning.report_interval);
    }
}

pub fn frame_types(method: &'static Method, code: &Code<'static>) -> FrameTypes<'static> {
    FrameTypes::new(code, method.pool(), &Blocks::new(code), method.descriptor(), method.access.is_static())
}

pub fn parameter_kinds(method: &Method) -> Vec<Option<Kind>> {
    let slots = |basic_type: BasicType| [basic_type.kind(), None].into_iter().take(basic_type.slots());
    method.parameter_types().flat_map(slots).collect()
}
