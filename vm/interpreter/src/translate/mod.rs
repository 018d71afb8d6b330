//! From bytecode to operations, in one pass.
//!
//! Loads of locals and constants emit nothing: they wait on a model of the operand stack until an operation can name
//! them as operands. A result that is stored at once goes straight to its local. So `c = a + b` is one operation. At the
//! edge of a basic block, every entry of the stack is in its own slot.

mod emit;
mod instructions;
mod stack;

use merapi_runtime::Method;
use merapi_runtime::classfile::bytecode::{self, Instruction};
use merapi_runtime::classfile::flow::{FrameTypes, stack_effect};
use merapi_runtime::classfile::{BasicType, Code, Kind};
pub use stack::Operand;

use self::emit::{Buffer, Label};
use crate::Interpreter;
use crate::body::{Source, frame_types, parameter_kinds};
use crate::budget;
use crate::code_map::{Deferred, Site};
use crate::machine::Slot;
use crate::ops::objects::MethodMonitor;
use crate::ops::{calls, control, locking, objects};

/// Slots above the operand stack: for an appendix, and for what a shuffle reads or a call writes regardless.
const SPARE_SLOTS: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    RunNow,
    /// There is time to link whatever can be linked without side effects.
    RunLater,
    /// To line the operations up with the bytecode.
    Map,
}

pub struct Translation {
    pub operations: Vec<u64>,
    pub locals: usize,
    pub extent: usize,
    pub lock_height: Option<Slot>,
    /// Which of the words are handlers. Empty unless it is to run later.
    pub handlers: Vec<u32>,
    /// Empty unless a map was asked for.
    pub sites: Vec<Site>,
    pub back_edges: Vec<(u32, u16)>,
}

/// Whether every slot of the method's frame can be named.
pub fn fits(code: &Code<'_>) -> bool {
    usize::from(code.max_locals.max(code.max_stack)) + Slot::FIRST_OF_STACK + SPARE_SLOTS < i16::MAX as usize
}

pub fn translate(method: &'static Method, source: &Source, purpose: Purpose) -> Translation {
    let monitor = usize::from(method.access.is_synchronized());
    let checks_monitors = matches!(source, Source::Bytecode(_)) && method.needs_monitor_checks();
    let lock_height = checks_monitors.then_some(Slot(-1 - monitor as i16));
    let (locals, max_stack) = match source {
        Source::Bytecode(code) => {
            (usize::from(code.max_locals) + usize::from(checks_monitors) + monitor, code.max_stack.into())
        }
        Source::Native => (method.parameter_slots() + monitor, 0),
        Source::Step { operands, .. } => (operands.len(), operands.len()),
        Source::Abstract | Source::Oversized | Source::Polymorphic => {
            (method.parameter_slots(), method.parameter_slots())
        }
    };
    let mut translator = Translator {
        method,
        locals,
        lock_height,
        purpose,
        buffer: Buffer::new(purpose == Purpose::RunLater),
        stack: Vec::with_capacity(max_stack),
        site: Site::default(),
        sites: (purpose == Purpose::Map).then(Vec::new),
        next_store: None,
    };
    match source {
        Source::Bytecode(code) => translator.bytecode(code),
        Source::Native => {
            translator.enter_monitor();
            translator.buffer.emit(calls::call_native, ());
        }
        Source::Abstract | Source::Oversized => translator.buffer.emit(calls::refuse, ()),
        Source::Step { code, bci, operands } => {
            let (instruction, _) = bytecode::decode(code.bytecode, *bci).expect("a step names an instruction");
            let result = stack_effect(instruction, method.pool()).and_then(|effect| effect.pushed);
            translator.fragment(operands, *bci, result, |translator| translator.instruction(instruction));
        }
        Source::Polymorphic => {
            let (operands, result) = (parameter_kinds(method), method.return_type().kind());
            translator
                .fragment(&operands, 0, result, |translator| translator.call(Instruction::Nop, operands.len(), result));
        }
    }
    let (operations, handlers, back_edges) = translator.buffer.finish();
    let extent = Slot::FIRST_OF_STACK + max_stack + SPARE_SLOTS;
    Translation {
        operations,
        locals,
        extent,
        lock_height,
        handlers,
        sites: translator.sites.unwrap_or_default(),
        back_edges,
    }
}

struct Translator {
    method: &'static Method,
    locals: usize,
    lock_height: Option<Slot>,
    purpose: Purpose,
    buffer: Buffer,
    stack: Vec<Operand>,
    /// The instruction being translated.
    site: Site,
    sites: Option<Vec<Site>>,
    /// The local that the next instruction stores to, until an operation takes it as its target.
    next_store: Option<u16>,
}

impl Translator {
    fn local(&self, index: u16) -> Slot {
        Slot(index as i16 - self.locals as i16)
    }

    fn enter_monitor(&mut self) {
        if self.method.access.is_synchronized() {
            let class = if self.method.access.is_static() { self.method.class().id().bits() } else { 0 };
            let operands = MethodMonitor { monitor: Slot(-1), receiver: self.local(0), class };
            self.buffer.emit(objects::enter_method_monitor, operands);
        }
    }

    fn bytecode(&mut self, code: &Code<'static>) {
        if let Some(slot) = self.lock_height {
            self.buffer.emit(locking::note_height, slot);
        }
        self.enter_monitor();
        self.buffer.find_labels(code, self.method.edition().file().major_version >= 51);
        let counts_bytecodes = Interpreter::get().tuning.count_bytecodes;
        let has_budget = budget::of(self.method).is_some();
        let mut types: Option<FrameTypes> = None;
        let (mut is_reachable, mut starts_block) = (true, true);
        let mut instructions = bytecode::instructions(code.bytecode).peekable();
        while let Some((bci, instruction)) = instructions.next() {
            if let Some(Label { depth, .. }) = self.buffer.label(bci) {
                // Only a block that is first reached by a jump backwards needs the full analysis.
                let analyse = || Some(types.get_or_insert_with(|| frame_types(self.method, code)).at(bci)?.stack.len());
                let depth = if is_reachable { Some(self.stack.len()) } else { depth.map(usize::from).or_else(analyse) };
                let Some(depth) = depth else { continue };
                self.begin_block(bci, depth, is_reachable);
                starts_block = true;
            } else if !is_reachable {
                continue;
            }
            if counts_bytecodes && starts_block {
                self.buffer.emit(control::count_bytecodes, self.block_length(code, bci));
            }
            if has_budget && starts_block {
                self.buffer.emit(budget::charge, self.block_length(code, bci));
            }
            let store = match instructions.peek() {
                Some(&(next, Instruction::Store(_, local))) if self.buffer.label(next).is_none() => Some(local),
                _ => None,
            };
            self.next_store = store;
            self.with_site(bci, |translator| translator.instruction(instruction));
            if store.is_some() && self.next_store.is_none() {
                instructions.next();
            }
            (is_reachable, starts_block) = (instruction.falls_through(), instruction.branches());
        }
    }

    fn begin_block(&mut self, bci: u32, depth: usize, is_fallen_into: bool) {
        if is_fallen_into {
            self.site.deferred.clear();
            self.settle_all();
        }
        self.stack.clear();
        self.stack.extend((0..depth).map(|depth| Operand::Slot(Slot::stack(depth))));
        self.buffer.bind(bci, depth);
    }

    fn block_length(&self, code: &Code<'_>, start: u32) -> u32 {
        let mut has_ended = false;
        let in_block = |&(bci, instruction): &(u32, Instruction<'_>)| {
            let ends = !instruction.falls_through() || instruction.branches();
            !std::mem::replace(&mut has_ended, ends) && (bci == start || self.buffer.label(bci).is_none())
        };
        bytecode::instructions_from(code.bytecode, start).take_while(in_block).count() as u32
    }

    /// A body whose arguments are the operands of one instruction, and whose result is that instruction's.
    fn fragment(
        &mut self,
        operands: &[Option<Kind>],
        bci: u32,
        result: Option<Kind>,
        translate: impl FnOnce(&mut Self),
    ) {
        for (index, kind) in operands.iter().enumerate() {
            self.stack.push(kind.map_or(Operand::Padding, |_| Operand::Slot(self.local(index as u16))));
        }
        self.with_site(bci, translate);
        match result {
            Some(kind) => {
                let result = self.pop(kind);
                self.buffer.emit(control::return_handler(BasicType::Long), result);
            }
            None => self.buffer.emit(control::return_void, ()),
        }
    }

    fn with_site(&mut self, bci: u32, translate: impl FnOnce(&mut Self)) {
        let start = self.buffer.offset();
        (self.site.bci, self.site.start, self.site.main) = (bci as u16, start, start);
        if self.sites.is_some() {
            let deferred = (0..self.stack.len()).filter(|&depth| self.is_deferred(depth));
            let entry = |depth: usize| Deferred { depth: depth as u16, operand: self.stack[depth], is_settled: false };
            self.site.deferred = deferred.map(entry).collect();
        }
        translate(self);
        if let Some(sites) = &mut self.sites {
            sites.push(Site { end: self.buffer.offset(), ..std::mem::take(&mut self.site) });
        }
    }
}
