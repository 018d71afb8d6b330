//! What the profiler and `-XX:Explain` ask of the interpreter.

use std::sync::atomic::Ordering;

use merapi_runtime::classfile::Kind;
use merapi_runtime::classfile::bytecode::{self, Instruction};
use merapi_runtime::classfile::flow::stack_effect;
use merapi_runtime::code::ENTRY_BCI;
use merapi_runtime::thread::{self, InterpretedFrame};
use merapi_runtime::{Method, Thread};

use crate::body::{Body, Source, frame_types};
use crate::code_map::Site;
use crate::machine::{Frame, Place, Slot};
use crate::translate::{self, Operand};

/// Whether a frame has its arguments, but has yet to run its first instruction.
pub fn is_beginning(frame: thread::Frame) -> bool {
    match frame {
        thread::Frame::Interpreted(frame) => Frame::walked(frame).1 == Place::Entry,
        thread::Frame::Compiled(frame) => frame.code.tables.states_at(frame.site).any(|state| state.bci == ENTRY_BCI),
    }
}

/// The native method that a safe thread is in. A signal handler may ask this.
pub fn running_native(thread: &Thread) -> Option<&'static Method> {
    if thread.top.pc == crate::c_call::IN_C {
        // SAFETY: the position is the frame of the stub for calls of C.
        let frame = unsafe { thread.compiled_caller(thread.top.frame) }?;
        return frame.code.java_frames(frame.site).next().map(|it| it.method).filter(|it| it.access.is_native());
    }
    let (frame, place) = Frame::walked(InterpretedFrame(thread.top));
    (place == Place::Native).then(|| frame.body().method)
}

/// What an instruction has become. One that was folded into its neighbours has none.
pub struct Operation {
    pub bci: u32,
    pub target: Option<String>,
    pub operands: Vec<String>,
    /// Whether it has resolved, and rewritten itself.
    pub is_quickened: bool,
}

/// In order of bci. Empty for a method that the interpreter has not run from bytecode.
pub fn operations_of(method: &'static Method) -> Vec<Operation> {
    let Some(body @ Body { source: Source::Bytecode(code), .. }) = Body::existing(method) else { return Vec::new() };
    let (fresh, types) =
        (translate::translate(method, &body.source, translate::Purpose::RunNow).operations, frame_types(method, code));
    let name = |slot: Slot| match usize::try_from(slot.0) {
        Ok(index) => format!("stack{}", index - Slot::FIRST_OF_STACK),
        Err(_) => format!("local{}", body.locals as i16 + slot.0),
    };
    let operation = |site: &Site| {
        let (bci, handler) = (site.bci.into(), site.main as usize / 8);
        let (instruction, stack) = (bytecode::decode(code.bytecode, bci)?.0, types.at(bci)?.stack);
        let popped = stack_effect(instruction, method.pool()).map_or(0, |effect| effect.popped);
        let operand = |depth: usize| match site.deferred.iter().find(|entry| usize::from(entry.depth) == depth) {
            Some(entry) if let Operand::Slot(slot) = entry.operand => name(slot),
            Some(entry) if let Operand::Constant(bits) = entry.operand => constant(stack[depth], bits),
            _ => name(Slot::stack(depth)),
        };
        let depths = (stack.len().saturating_sub(popped)..stack.len()).filter(|&depth| stack[depth].is_some());
        let target = match instruction {
            Instruction::Store(_, local) | Instruction::Increment(local, _) => Some(body.local(local.into())),
            _ => site.result,
        };
        let is_quickened = body.operations[handler].load(Ordering::Relaxed) != fresh[handler];
        Some(Operation { bci, target: target.map(name), operands: depths.map(operand).collect(), is_quickened })
    };
    body.map().sites.iter().filter(|site| site.main < site.end).filter_map(operation).collect()
}

fn constant(kind: Option<Kind>, bits: u64) -> String {
    match kind {
        Some(Kind::Reference) => "null".into(),
        Some(Kind::Float) => format!("{:?}", f32::from_bits(bits as u32)),
        Some(Kind::Double) => format!("{:?}", f64::from_bits(bits)),
        Some(Kind::Long) => (bits as i64).to_string(),
        _ => (bits as i32).to_string(),
    }
}
