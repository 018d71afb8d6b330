//! `-XX:BytecodeBudget`: an end to code that might never finish, for tests that run damaged classes.
//!
//! The budget belongs to a custom loader and not to a thread. So the error never starts inside the JDK, whose state
//! it could corrupt, and it covers finalizers too. Compiled code is not charged.

use std::sync::atomic::Ordering::Relaxed;

use merapi_runtime::{Method, Thread, jdk};

use crate::Interpreter;
use crate::machine::{Exit, Frame, Op};

pub fn of(method: &'static Method) -> Option<u32> {
    let loader = || method.class().loader;
    Interpreter::get().tuning.bytecode_budget.filter(|_| !loader().is_built_in() && !loader().is_for_reflection())
}

/// Whether the method may go on. Once it may not, it cannot even enter a handler.
pub fn spend(method: &'static Method, bytecodes: u32) -> bool {
    of(method)
        .is_none_or(|budget| method.class().loader.bytecodes_spent.fetch_add(bytecodes.into(), Relaxed) < budget.into())
}

/// Opens a basic block of this length.
pub extern "C" fn charge(op: Op<u32>, frame: Frame, thread: &mut Thread) -> Exit {
    if spend(frame.body().method, *op) {
        return op.next(frame, thread);
    }
    op.in_vm(frame, thread, |_, _, thread| Err(thread.throw(&jdk::INTERNAL_ERROR, "The budget of bytecodes is spent")))
}
