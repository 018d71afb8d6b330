//! The stack walker.
//!
//! Interpreted frames link to their callers through a [`Position`] in their header. Compiled frames link through frame
//! pointers. Every way out of compiled code passes through a *stub frame*, and every way in through an *entry frame*,
//! which keeps the position to go on from. So the walk never meets a frame of Rust or C.

use std::ops::Range;

use merapi_heap::Slot;

use super::Thread;
use crate::code::{self, CompiledCode, Site};
use crate::{Method, vm};

/// A place in a thread's chain of frames.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Position {
    /// The header of an interpreted frame, the frame pointer of a stub frame, or zero at the end of the chain.
    pub frame: usize,
    /// The interpreter's own record of where that frame is.
    pub pc: usize,
}

impl Position {
    pub const NONE: Position = Position { frame: 0, pc: 0 };
    /// An entry frame keeps its position this many bytes below its frame pointer.
    pub const ENTRY_OFFSET: usize = 16;
}

/// The fixed part of an interpreted frame.
#[repr(C)]
pub struct FrameHeader {
    pub caller: Position,
    /// The interpreter's form of the method.
    pub body: usize,
}

#[derive(Clone, Copy, Debug)]
pub struct InterpretedFrame(pub Position);

#[derive(Clone, Copy)]
pub struct CompiledFrame {
    pub code: &'static CompiledCode,
    pub site: &'static Site,
    pub frame_pointer: usize,
    /// The frame pointer of the frame that returns to this one.
    pub callee: usize,
    pub is_diverted: bool,
}

#[derive(Clone, Copy)]
pub enum Frame {
    Interpreted(InterpretedFrame),
    Compiled(CompiledFrame),
}

/// An activation as Java sees it. One compiled frame holds one for each inlined call.
#[derive(Clone, Copy)]
pub struct JavaFrame {
    pub method: &'static Method,
    pub bci: u32,
}

pub(super) struct Diversion {
    callee: usize,
    return_address: usize,
}

/// On both processors, a frame pointer points at the caller's, and the return address follows.
#[repr(C)]
pub(super) struct FrameRecord {
    pub caller: usize,
    return_address: usize,
}

impl CompiledFrame {
    /// One of the slots in which compiled code keeps values across calls.
    #[inline]
    pub fn slot(&self, index: u16) -> *mut u64 {
        (self.frame_pointer - self.code.slots_offset as usize + usize::from(index) * 8) as *mut u64
    }

    pub(crate) fn visit_references(&self, visit: &mut dyn FnMut(Slot)) {
        for &index in self.code.tables.references(self.site) {
            // SAFETY: the side table lists the slots that hold references at this site.
            visit(unsafe { Slot::new(self.slot(index).cast()) });
        }
    }
}

/// # Safety
/// `callee` must be the frame pointer of a stub frame or compiled frame.
#[inline]
unsafe fn compiled_caller(callee: usize, diverted: &[Diversion]) -> Option<CompiledFrame> {
    // SAFETY: promised by the caller.
    let record = unsafe { &*(callee as *const FrameRecord) };
    let diversion = diverted.iter().rfind(|diversion| diversion.callee == callee);
    let return_address = diversion.map_or(record.return_address, |diversion| diversion.return_address);
    let code = code::containing(return_address)?;
    let site = code.site_at(return_address);
    Some(CompiledFrame { code, site, frame_pointer: record.caller, callee, is_diverted: diversion.is_some() })
}

/// The frames from `position` down to that at `floor`, which is left out.
///
/// # Safety
/// `position` must be in a chain of frames that outlives the walk, and whose interpreted ones lie in `slots`.
pub(super) unsafe fn walk(
    mut position: Position,
    floor: usize,
    slots: Range<usize>,
    diverted: &[Diversion],
) -> impl Iterator<Item = Frame> {
    std::iter::from_fn(move || {
        while position.frame != floor {
            if slots.contains(&position.frame) {
                let frame = InterpretedFrame(position);
                // SAFETY: a position in the slot stack is the header of a live frame.
                position = unsafe { (*(position.frame as *const FrameHeader)).caller };
                return Some(Frame::Interpreted(frame));
            }
            // SAFETY: any other position is the frame pointer of a stub frame or compiled frame.
            if let Some(frame) = unsafe { compiled_caller(position.frame, diverted) } {
                position.frame = frame.frame_pointer;
                return Some(Frame::Compiled(frame));
            }
            // SAFETY: the caller is not compiled, so it is an entry frame.
            position = unsafe {
                let entry = (*(position.frame as *const FrameRecord)).caller;
                *((entry - Position::ENTRY_OFFSET) as *const Position)
            };
        }
        None
    })
}

impl Frame {
    pub(crate) fn visit_references(self, visit: &mut dyn FnMut(Slot)) {
        match self {
            Frame::Interpreted(frame) => vm().engine.visit_references(frame, visit),
            Frame::Compiled(frame) => frame.visit_references(visit),
        }
    }

    /// Innermost first, with inlined and hidden ones.
    pub(crate) fn activations(self) -> impl Iterator<Item = JavaFrame> {
        let (interpreted, compiled) = match self {
            Frame::Interpreted(frame) => (vm().engine.locate(frame), None),
            Frame::Compiled(frame) => (None, Some(frame.code.java_frames(frame.site))),
        };
        interpreted.into_iter().chain(compiled.into_iter().flatten())
    }
}

impl Thread {
    /// The compiled frame that the native frame at `callee` returns to, unless that is an entry frame.
    ///
    /// # Safety
    /// `callee` must be the frame pointer of a stub frame or compiled frame on this thread's stack.
    #[inline]
    pub unsafe fn compiled_caller(&self, callee: usize) -> Option<CompiledFrame> {
        // SAFETY: promised by the caller.
        unsafe { compiled_caller(callee, &self.diverted) }
    }

    /// Makes `frame`, of this thread, deoptimise when its callee returns.
    pub fn divert(&mut self, frame: &CompiledFrame) {
        if frame.is_diverted {
            return;
        }
        // SAFETY: the frame came from a walk of this thread, which has not run since.
        let record = unsafe { &mut *(frame.callee as *mut FrameRecord) };
        let return_address = std::mem::replace(&mut record.return_address, vm().engine.deoptimizing_return());
        self.diverted.push(Diversion { callee: frame.callee, return_address });
    }

    /// For a frame that is about to leave the stack.
    #[inline]
    pub fn forget_diversion(&mut self, frame: &CompiledFrame) {
        if frame.is_diverted {
            self.diverted.retain(|diversion| diversion.callee != frame.callee);
        }
    }

    /// Gives the frames that lie below `end` on the native stack their own return addresses back.
    pub(super) fn undo_diversions(&mut self, end: usize) {
        for diversion in self.diverted.extract_if(.., |diversion| diversion.callee < end) {
            // SAFETY: a diversion is forgotten before its frame leaves the stack.
            unsafe { (*(diversion.callee as *mut FrameRecord)).return_address = diversion.return_address };
        }
    }

    /// `from` must be the thread's last position, or one further down.
    pub(super) fn frames_between(&self, from: Position, floor: Position) -> impl Iterator<Item = Frame> {
        // SAFETY: the thread's frames stay while it is borrowed.
        unsafe { walk(from, floor.frame, self.stack.slots(), &self.diverted) }
    }

    /// All the frames of a thread that is in the VM or stopped, innermost first.
    pub fn frames(&self) -> impl Iterator<Item = Frame> {
        self.frames_between(self.top, Position::NONE)
    }

    /// Those of the virtual thread that it carries, if there is one.
    pub(super) fn own_frames(&self) -> impl Iterator<Item = Frame> {
        self.frames_between(self.top, self.carrier_position().unwrap_or(Position::NONE))
    }

    /// Every activation of the current thread, virtual or not, innermost first, with inlined and hidden ones.
    pub fn java_frames(&self) -> impl Iterator<Item = JavaFrame> {
        self.own_frames().flat_map(Frame::activations)
    }

    /// The same with those of the carrier below them.
    pub fn all_java_frames(&self) -> impl Iterator<Item = JavaFrame> {
        self.frames().flat_map(Frame::activations)
    }

    /// The same for the platform thread, without those of a virtual thread that it carries.
    pub fn platform_frames(&self) -> impl Iterator<Item = JavaFrame> {
        self.frames_between(self.carrier_position().unwrap_or(self.top), Position::NONE).flat_map(Frame::activations)
    }
}
