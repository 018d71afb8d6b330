//! Calls. The callee's locals begin where the caller's operand stack has the arguments, so most need no copying.
//!
//! A call fetches its first `N` arguments from wherever they are, which saves the operations that would push them.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use merapi_runtime::classfile::bytecode::Instruction;
use merapi_runtime::link::{self, Call, Dispatch};
use merapi_runtime::{Arguments, Class, Method, Polymorphic, Result, Thread, Thrown, jdk, vm};

use super::linking::{Link, Symbolic};
use crate::invocation::invoke;
use crate::machine::{CallTail, Encoded, Exit, Frame, Handler, Next, Op, Place, Slot, Stored, class_from, method_from};
use crate::profile::{Counter, TypeCache};
use crate::unwind::{self, null_pointer};

pub const MAX_FETCHED: usize = 3;

/// What every call's operands end in.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct CallSlots {
    pub sources: [Slot; MAX_FETCHED],
    pub arguments: Slot,
    pub tail: CallTail,
}

impl CallSlots {
    /// How many arguments a call must fetch, to get all that are not in their places.
    fn fetched(&self) -> usize {
        (0..MAX_FETCHED).rfind(|&index| self.sources[index] != self.arguments.plus(index)).map_or(0, |last| last + 1)
    }

    #[inline(always)]
    fn fetch<const N: usize>(&self, frame: Frame) {
        for index in 0..N {
            frame.set(self.arguments.plus(index), frame.get::<u64>(self.sources[index]));
        }
    }
}

/// `invokestatic`, `invokespecial` and `invokedynamic`.
#[repr(C)]
pub struct FixedCall {
    pub method: AtomicU32,
    /// The address of the root that holds the appendix, if there is one.
    pub appendix: AtomicU32,
    pub count: Counter,
    pub slots: CallSlots,
}

/// `invokevirtual` and `invokeinterface`.
#[repr(C)]
pub struct DispatchingCall {
    pub receivers: TypeCache,
    pub method: AtomicU32,
    pub appendix: AtomicU32,
    /// The id of `Call::interface`, or zero.
    pub interface: AtomicU32,
    pub slots: CallSlots,
}

/// The two kinds of call, for the forms that they share.
pub trait CallOperands: Sized {
    fn method(&self) -> &AtomicU32;
    fn appendix(&self) -> &AtomicU32;
    fn slots(&self) -> &CallSlots;
    fn count(&self) {}
}

impl CallOperands for FixedCall {
    fn method(&self) -> &AtomicU32 {
        &self.method
    }

    fn appendix(&self) -> &AtomicU32 {
        &self.appendix
    }

    fn slots(&self) -> &CallSlots {
        const { assert!(size_of::<Encoded<Self>>() == 8 + std::mem::offset_of!(Self, slots) + size_of::<CallSlots>()) };
        &self.slots
    }

    #[inline(always)]
    fn count(&self) {
        self.count.bump();
    }
}

impl CallOperands for DispatchingCall {
    fn method(&self) -> &AtomicU32 {
        &self.method
    }

    fn appendix(&self) -> &AtomicU32 {
        &self.appendix
    }

    fn slots(&self) -> &CallSlots {
        const { assert!(size_of::<Encoded<Self>>() == 8 + std::mem::offset_of!(Self, slots) + size_of::<CallSlots>()) };
        &self.slots
    }
}

#[inline(always)]
fn resolved<C: CallOperands>(op: Op<C>) -> &'static Method {
    method_from(op.method().load(Relaxed))
}

#[inline(always)]
fn call<C: CallOperands>(op: Op<C>, target: &'static Method, frame: Frame, thread: &mut Thread) -> Exit {
    op.count();
    invoke(target, frame.address(op.slots().arguments), Next { pc: op.following(), frame }, thread)
}

extern "C" fn call_static<C: CallOperands, const N: usize>(op: Op<C>, frame: Frame, thread: &mut Thread) -> Exit {
    op.slots().fetch::<N>(frame);
    call(op, resolved(op), frame, thread)
}

extern "C" fn call_direct<C: CallOperands, const N: usize>(op: Op<C>, frame: Frame, thread: &mut Thread) -> Exit {
    if frame.object(op.slots().sources[0]).is_none() {
        return null_pointer(op, frame, thread);
    }
    call_static::<C, N>(op, frame, thread)
}

/// With `RECEIVER`, the instruction has one, which the static target does not check.
extern "C" fn call_with_appendix<C: CallOperands, const N: usize, const RECEIVER: bool>(
    op: Op<C>,
    frame: Frame,
    thread: &mut Thread,
) -> Exit {
    if RECEIVER && frame.object(op.slots().sources[0]).is_none() {
        return null_pointer(op, frame, thread);
    }
    op.slots().fetch::<N>(frame);
    let (method, root) = (resolved(op), op.appendix().load(Relaxed) as usize);
    if root != 0 {
        frame.set(op.slots().arguments.plus(method.parameter_slots() - 1), i64::load(root, Relaxed));
    }
    call(op, method, frame, thread)
}

/// `invokeBasic` and the `linkTo` methods.
extern "C" fn call_polymorphic<C: CallOperands, const N: usize>(op: Op<C>, frame: Frame, thread: &mut Thread) -> Exit {
    op.slots().fetch::<N>(frame);
    match polymorphic_target(resolved(op), frame, op.slots().arguments) {
        Some(target) => call(op, target, frame, thread),
        None => op.in_vm(frame, thread, |op, frame, thread| {
            let last = op.slots().arguments.plus(resolved(op).parameter_slots() - 1);
            let member = frame.object(last).filter(|_| resolved(op).polymorphic == Some(Polymorphic::LinkToSelected));
            let selection = member.and_then(jdk::member_method).zip(frame.object(op.slots().arguments));
            match selection.map(|(method, receiver)| link::select(receiver.class(), method)) {
                Some(Err(error)) => Err(error.throw(thread)),
                _ => Err(thread.throw_null_pointer()),
            }
        }),
    }
}

/// `None` if the call must throw.
#[inline(never)]
fn polymorphic_target(method: &'static Method, frame: Frame, arguments: Slot) -> Option<&'static Method> {
    let member = || jdk::member_method(frame.object(arguments.plus(method.parameter_slots() - 1))?);
    match method.polymorphic? {
        Polymorphic::InvokeBasic => jdk::handle_entry(frame.object(arguments)?),
        Polymorphic::LinkToExact => {
            member().filter(|target| target.access.is_static() || frame.object(arguments).is_some())
        }
        Polymorphic::LinkToSelected => link::select(frame.object(arguments)?.class(), member()?).ok(),
        Polymorphic::LinkToNative => Some(method),
    }
}

extern "C" fn call_cached<const N: usize, const TABLE: u8>(
    op: Op<DispatchingCall>,
    frame: Frame,
    thread: &mut Thread,
) -> Exit {
    let Some(receiver) = frame.object(op.slots.sources[0]) else { return null_pointer(op, frame, thread) };
    op.slots.fetch::<N>(frame);
    match op.receivers.hit(receiver.class()) {
        Some(target) => call(op, method_from(target), frame, thread),
        None => call_uncached::<TABLE>(op, frame, thread, receiver.class()),
    }
}

#[inline(always)]
fn required_interface(op: Op<DispatchingCall>) -> Option<&'static Class> {
    Some(op.interface.load(Relaxed)).filter(|&id| id != 0).map(class_from)
}

const NO_TABLE: u8 = 0;
const VTABLE: u8 = 1;
const INTERFACE_TABLE: u8 = 2;

#[inline(never)]
extern "C" fn call_uncached<const TABLE: u8>(
    op: Op<DispatchingCall>,
    frame: Frame,
    thread: &mut Thread,
    class: &'static Class,
) -> Exit {
    let method = resolved(op);
    let target = match (TABLE, method.vtable_index()) {
        // SAFETY: the verifier has checked that the receiver is an instance of the method's class.
        (VTABLE, Some(index)) => Some(unsafe { class.vtable_entry(index) }),
        (INTERFACE_TABLE, _) => class.quick_interface_target(method),
        _ => Some(method),
    };
    let is_fit = required_interface(op).is_none_or(|interface| class.quick_subtype_of(interface) == Some(true));
    let Some(target) = target.filter(|_| is_fit) else { return select_and_call(op, frame, thread) };
    op.receivers.miss(class, target.id().bits());
    call(op, target, frame, thread)
}

/// The arguments have been fetched. Nothing collects unless the selection fails.
#[inline(never)]
extern "C" fn select_and_call(op: Op<DispatchingCall>, frame: Frame, thread: &mut Thread) -> Exit {
    #[inline(never)]
    fn select(op: Op<DispatchingCall>, frame: Frame, thread: &mut Thread) -> Option<&'static Method> {
        let class = frame.object(op.slots.arguments)?.class();
        frame.suspend(Place::Before(op.pc()), thread);
        let selected = match required_interface(op) {
            Some(interface) if !class.is_subtype_of(interface) => Err(link::does_not_implement(class, interface)),
            _ => link::select(class, resolved(op)),
        };
        let target = selected.map_err(|error| error.throw(thread)).ok()?;
        op.receivers.miss(class, target.id().bits());
        Some(target)
    }
    match select(op, frame, thread) {
        Some(target) => call(op, target, frame, thread),
        None => unwind::throw_pending(op, frame, thread),
    }
}

/// Resolves the call, and writes its method and appendix into the operands.
fn resolve(operands: &impl CallOperands, symbolic: &mut Symbolic) -> Result<Call> {
    let (method, bci) = (symbolic.method, operands.slots().tail.bci.into());
    let call = match symbolic.instruction {
        Instruction::Invoke(kind, index) => {
            // Its form for this descriptor belongs to no class, so it would be lost from an image.
            if symbolic.is_ahead() && symbolic.resolver().method(index)?.is_signature_polymorphic() {
                return Err(Thrown);
            }
            symbolic.resolver().call(kind, index)?
        }
        Instruction::InvokeDynamic(index) => symbolic.resolver().call_site(method, bci, index)?,
        _ => Call { method, dispatch: Dispatch::Direct, appendix: None, interface: None },
    };
    operands.method().store(call.method.id().bits(), Relaxed);
    operands.appendix().store(call.appendix.map_or(0, |root| root.address() as u32), Relaxed);
    Ok(call)
}

impl Link for FixedCall {
    fn bci(&self) -> u16 {
        self.slots.tail.bci
    }

    fn link(&self, symbolic: &mut Symbolic) -> Result<Handler<Self>> {
        fn form<const N: usize>(call: Call) -> Handler<FixedCall> {
            match call.dispatch {
                _ if call.method.polymorphic.is_some() => call_polymorphic::<_, N>,
                Dispatch::Static => initialize_and_call::<N>,
                _ => call_direct::<_, N>,
            }
        }
        Ok([form::<0>, form::<1>, form::<2>, form::<3>][self.slots.fetched()](resolve(self, symbolic)?))
    }
}

extern "C" fn initialize_and_call<const N: usize>(op: Op<FixedCall>, frame: Frame, thread: &mut Thread) -> Exit {
    op.in_vm(frame, thread, |op, frame, thread| {
        let class = resolved(op).class();
        class.initialize(thread)?;
        let has_appendix = op.appendix.load(Relaxed) != 0;
        let handler = if has_appendix { call_with_appendix::<_, N, false> } else { call_static::<_, N> };
        Ok(op.quicken_after(class, frame, handler))
    })
}

impl Link for DispatchingCall {
    fn bci(&self) -> u16 {
        self.slots.tail.bci
    }

    fn link(&self, symbolic: &mut Symbolic) -> Result<Handler<Self>> {
        fn form<const N: usize>(call: Call) -> Handler<DispatchingCall> {
            match call.dispatch {
                _ if call.method.polymorphic.is_some() => call_polymorphic::<_, N>,
                Dispatch::Static => call_with_appendix::<_, N, true>,
                Dispatch::Virtual => call_cached::<N, VTABLE>,
                Dispatch::Interface => call_cached::<N, INTERFACE_TABLE>,
                // The receiver's class is still worth knowing, for the calls that an inlined callee makes on it.
                Dispatch::Direct => call_cached::<N, NO_TABLE>,
            }
        }
        let call = resolve(self, symbolic)?;
        if call.dispatch == Dispatch::Static {
            call.method.class().initialize(symbolic.thread()?)?;
        }
        self.interface.store(call.interface.map_or(0, |interface| interface.id().bits()), Relaxed);
        Ok([form::<0>, form::<1>, form::<2>, form::<3>][self.slots.fetched()](call))
    }
}

/// The body of a native method.
pub extern "C" fn call_native(_: Op<()>, frame: Frame, thread: &mut Thread) -> Exit {
    let result = run_native(frame, thread);
    crate::invocation::resume(frame.caller().pc, frame.caller().frame, thread, result)
}

/// Runs the native method whose frame this is, and gives the frame up.
#[inline(never)]
pub fn run_native(frame: Frame, thread: &mut Thread) -> u64 {
    let method = frame.body().method;
    frame.suspend(Place::Native, thread);
    let result: Result<u64> = thread.scope(|thread| {
        let function = match method.native() {
            Some(function) => function,
            None => vm().library.link_native(thread, method).inspect(|&function| method.set_native(Some(function)))?,
        };
        // SAFETY: the frame's locals are the arguments, and its map lists those that are references.
        Ok(function(thread, method, unsafe { Arguments::new(frame.arguments()) })?.bits(thread))
    });
    unwind::leave(frame, thread);
    result.unwrap_or(0)
}

/// The body of a method that cannot run: an abstract one, or one whose frame no stack holds.
pub extern "C" fn refuse(_: Op<()>, frame: Frame, thread: &mut Thread) -> Exit {
    #[inline(never)]
    fn throw(frame: Frame, thread: &mut Thread) {
        let (body, caller) = (frame.body(), frame.caller());
        let receiver = body.method.access.is_abstract().then(|| frame.object(body.local(0))).flatten();
        // The error belongs to the caller.
        thread.top = merapi_runtime::thread::Position { frame: caller.frame.0 as usize, pc: caller.pc.0 };
        thread.stack.free = frame.end();
        match receiver {
            Some(receiver) => link::abstract_method_error(receiver.class(), body.method).throw(thread),
            None => thread.throw_stack_overflow(),
        };
    }
    throw(frame, thread);
    unwind::into_caller(frame.caller(), thread).run(thread)
}
