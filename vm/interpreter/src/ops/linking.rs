//! From a symbolic operation to its quick form.
//!
//! Linking depends on classes alone, so it can also be done ahead of the first run. An operation that needs a class
//! initialised is linked to a form that sees to that, and only then becomes quick.

use merapi_runtime::classfile::bytecode::Instruction;
use merapi_runtime::link::Resolver;
use merapi_runtime::{Edition, Method, Result, Thread, Thrown};

use crate::machine::{Exit, Frame, Handler, Op};

/// An instruction, and the means to resolve what it names.
pub struct Symbolic<'t> {
    pub instruction: Instruction<'t>,
    pub method: &'static Method,
    edition: Edition,
    thread: Option<&'t mut Thread>,
}

impl<'t> Symbolic<'t> {
    pub fn running(frame: Frame, bci: u16, thread: &'t mut Thread) -> Symbolic<'t> {
        let body = frame.body();
        let (instruction, edition) = (body.instruction(bci), body.origin().edition());
        Symbolic { instruction, method: body.method, edition, thread: Some(thread) }
    }

    /// Gives `Err`, with no exception, wherever linking would load a class, run Java code or throw.
    pub fn ahead(method: &'static Method, instruction: Instruction<'t>) -> Symbolic<'t> {
        Symbolic { instruction, method, edition: method.edition(), thread: None }
    }

    pub fn is_ahead(&self) -> bool {
        self.thread.is_none()
    }

    pub fn thread(&mut self) -> Result<&mut Thread> {
        self.thread.as_deref_mut().ok_or(Thrown)
    }

    pub fn resolver(&mut self) -> Resolver<'_> {
        match &mut self.thread {
            Some(thread) => Resolver::new(thread, self.edition),
            None => Resolver::quiet(self.edition),
        }
    }
}

/// The operands of a symbolic operation.
pub trait Link: Sized {
    fn bci(&self) -> u16;
    /// Writes what the instruction names into the operands, and gives the handler that uses it.
    fn link(&self, symbolic: &mut Symbolic) -> Result<Handler<Self>>;
}

pub extern "C" fn link_and_run<T: Link>(op: Op<T>, frame: Frame, thread: &mut Thread) -> Exit {
    op.in_vm(frame, thread, |op, frame, thread| {
        Ok(op.quicken(op.link(&mut Symbolic::running(frame, op.bci(), thread))?))
    })
}
