//! The intrinsics of threads, virtual threads and scoped values.

use merapi_runtime::thread::offsets::{CURRENT, OBJECT, SCOPED_VALUES};
use merapi_runtime::{Method, jdk};

use super::Parser;
use super::calls::Invocation;
use super::intrinsics::Expansion;
use crate::ir::{Op, Type};

impl Parser<'_, '_, '_, '_> {
    /// For a method of `Thread` or `VirtualThread`.
    pub(super) fn thread_intrinsic(&mut self, method: &'static Method, invocation: &Invocation) -> Option<Expansion> {
        let (builder, result) = (&mut *self.builder, invocation.result);
        let value = match (method.access.is_native().then_some(method.name())?, &invocation.arguments[..]) {
            // A virtual thread stays itself on any carrier. Only the code that mounts it sees a change.
            (b"currentThread", []) if jdk::changes_current_thread(self.shared.active[0]) => {
                builder.node(Op::ThreadField(CURRENT as u16), &[], result.non_null())
            }
            (b"currentThread", []) => builder.node(Op::CurrentThread, &[], result.non_null()),
            (b"currentCarrierThread", []) => builder.node(Op::ThreadField(OBJECT as u16), &[], result.non_null()),
            (b"setCurrentThread", &[_, current]) => {
                builder.node(Op::SetThreadField(CURRENT as u16), &[current], Type::VOID)
            }
            (b"scopedValueCache", []) => builder.node(Op::ThreadField(SCOPED_VALUES as u16), &[], result),
            (b"setScopedValueCache", &[cache]) => {
                builder.node(Op::SetThreadField(SCOPED_VALUES as u16), &[cache], Type::VOID)
            }
            (name, _) if name.starts_with(b"notifyJvmti") => {
                self.discard(invocation.slots);
                return Some(Expansion::Done(Some(())));
            }
            _ => return None,
        };
        Some(Expansion::Value(value))
    }
}
