//! Reading the local variables of a frame of either tier, which is how access control finds a `doPrivileged` context.

use super::{CompiledFrame, Frame, InterpretedFrame, JavaFrame, Thread};
use crate::code::{FrameState, Location};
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
    /// # Safety
    /// The variable must hold a reference that the method goes on to use. The compiler must have allocated its object.
    pub unsafe fn reference(self, index: usize) -> Option<Obj<'t>> {
        let address = match self.home {
            // SAFETY: the frame is live, and has this variable.
            Home::Interpreted(frame) => unsafe { *vm().engine.local(frame, index) as usize },
            Home::Compiled(frame, state) => {
                let values = state.values.of(&frame.code.tables.values);
                match values.iter().find(|(position, _)| *position as usize == index)?.1 {
                    // SAFETY: the side table names a slot of the frame.
                    Location::Reference(slot) => unsafe { *frame.slot(slot) as usize },
                    Location::Object(symbol) => frame.code.object_at(self.thread, symbol),
                    Location::Virtual(_) => unreachable!("the object of an inspected variable is allocated"),
                    _ => 0,
                }
            }
        };
        // SAFETY: the collector keeps live references up to date.
        unsafe { Obj::from_address(address) }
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
