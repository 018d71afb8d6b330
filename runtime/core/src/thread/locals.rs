//! Reading the values in a frame of either tier: for `LiveStackFrame`, and to find the context of a `doPrivileged`.

use merapi_classfile::flow::{Blocks, FrameKinds, FrameTypes, stack_effect};
use merapi_classfile::{Kind, bytecode};

use super::{CompiledFrame, Frame, InterpretedFrame, JavaFrame, Thread, Value};
use crate::code::{ENTRY_BCI, FrameState, Location};
use crate::{Obj, vm};

/// The local variables of one activation.
#[derive(Clone, Copy)]
pub struct Locals<'t> {
    thread: &'t Thread,
    home: Home,
}

#[derive(Clone, Copy)]
enum Home {
    Interpreted(InterpretedFrame),
    Compiled(CompiledFrame, &'static FrameState),
}

impl<'t> Locals<'t> {
    pub fn is_compiled(self) -> bool {
        matches!(self.home, Home::Compiled(..))
    }

    /// # Safety
    /// The variable must hold a reference that the method goes on to use. The compiler must have allocated its object.
    pub unsafe fn reference(self, index: usize) -> Option<Obj<'t>> {
        let location = if let Home::Compiled(frame, state) = self.home { locate(frame, state, index) } else { None };
        assert!(!matches!(location, Some(Location::Virtual(_))), "the object of an inspected variable is allocated");
        // SAFETY: the caller promises that the frame has this variable, and the collector keeps it up to date.
        unsafe { Obj::from_address(self.local(index) as usize) }
    }

    /// The slots of the locals and of the operand stack, without the operands of the instruction that is under way.
    ///
    /// A long or double is in the first of its two slots. What compiled code has dropped, or never allocated, is zero.
    pub fn values(self, at: JavaFrame) -> [Vec<Value>; 2] {
        let (method, has_begun) = (at.method, self.has_begun());
        let Some(code) = method.code().filter(|_| has_begun) else { return Default::default() };
        let types =
            FrameTypes::new(&code, method.pool(), &Blocks::new(&code), method.descriptor(), method.access.is_static());
        let Some(FrameKinds { locals, mut stack }) = types.at(at.bci) else { return Default::default() };
        let effect = bytecode::decode(code.bytecode, at.bci).and_then(|(next, _)| stack_effect(next, method.pool()));
        stack.truncate(effect.map_or(0, |effect| stack.len().saturating_sub(effect.popped)));
        let operand = |depth| match self.home {
            Home::Interpreted(frame) => vm().engine.operand(frame, depth),
            Home::Compiled(frame, state) => self.read(frame, state, usize::from(code.max_locals) + 1 + depth),
        };
        // SAFETY: the frame has each of these variables.
        let local = |index| unsafe { self.local(index) };
        [(locals, &local as &dyn Fn(usize) -> u64), (stack, &operand)].map(|(kinds, read)| {
            let value = |(index, kind): (usize, Option<Kind>)| {
                // SAFETY: the collector goes by the same kinds, so a reference is up to date.
                kind.map_or(Value::Void, |kind| unsafe {
                    Value::from_bits(self.thread, kind.basic_type(), read(index))
                })
            };
            kinds.into_iter().enumerate().map(value).collect()
        })
    }

    /// False for a frame that has only its arguments, and for that of a method that the VM carries out itself.
    fn has_begun(self) -> bool {
        match self.home {
            Home::Interpreted(frame) => vm().engine.has_begun(frame),
            Home::Compiled(_, state) => state.bci != ENTRY_BCI,
        }
    }

    /// # Safety
    /// The frame must have this variable.
    unsafe fn local(self, index: usize) -> u64 {
        match self.home {
            // SAFETY: promised by the caller.
            Home::Interpreted(frame) => unsafe { *vm().engine.local(frame, index) },
            Home::Compiled(frame, state) => self.read(frame, state, index),
        }
    }

    fn read(self, frame: CompiledFrame, state: &FrameState, position: usize) -> u64 {
        locate(frame, state, position).and_then(|location| frame.read(self.thread, location)).unwrap_or(0)
    }
}

fn locate(frame: CompiledFrame, state: &FrameState, position: usize) -> Option<Location> {
    state.values.of(&frame.code.tables.values).iter().find(|value| value.0 as usize == position).map(|value| value.1)
}

impl CompiledFrame {
    /// The bits of a value as a slot of the interpreter holds them. `None` for an object that was never allocated.
    pub fn read(&self, thread: &Thread, location: Location) -> Option<u64> {
        // SAFETY: the side table names slots of the frame.
        let slot = |index: u16| unsafe { *self.slot(index) };
        Some(match location {
            Location::Narrow(index) => u64::from(slot(index) as u32),
            Location::Wide(index) | Location::Reference(index) => slot(index),
            Location::Small(bits) => bits.into(),
            Location::Large(index) => self.code.tables.large_constants[index as usize],
            Location::Object(symbol) => self.code.object_at(thread, symbol) as u64,
            Location::Virtual(_) => return None,
        })
    }
}

impl Thread {
    /// As [`Thread::java_frames`], with the variables of each.
    pub fn java_frames_with_locals(&self) -> impl Iterator<Item = (JavaFrame, Locals<'_>)> {
        let activations = self.own_frames().flat_map(|frame| {
            let (interpreted, compiled) = match frame {
                Frame::Interpreted(frame) => (vm().engine.locate(frame).zip(Some(Home::Interpreted(frame))), None),
                Frame::Compiled(frame) => {
                    let homes = frame.code.tables.states_at(frame.site).map(move |state| Home::Compiled(frame, state));
                    (None, Some(frame.code.java_frames(frame.site).zip(homes)))
                }
            };
            interpreted.into_iter().chain(compiled.into_iter().flatten())
        });
        activations.map(|(frame, home)| (frame, Locals { thread: self, home }))
    }
}
