//! Turning a compiled frame into interpreted frames. Its native frame stays, as the stub frame below them.

use std::collections::VecDeque;
use std::sync::atomic::Ordering;

use merapi_runtime::classfile::Kind;
use merapi_runtime::classfile::bytecode::Instruction;
use merapi_runtime::classfile::flow::stack_effect;
use merapi_runtime::code::{ENTRY_BCI, FrameState, Location, VirtualObject};
use merapi_runtime::profile::Reason;
use merapi_runtime::thread::{CompiledFrame, Position};
use merapi_runtime::{Handle, JavaFrame, Obj, Result, Thread, jdk, monitor, store_bits};

use crate::body::{Body, Source};
use crate::code_map::Site;
use crate::invocation::{BEGIN_CAREFULLY, return_to_stub};
use crate::machine::{Encoded, Exit, Frame, Next, Op, Place, Ref, Slot};
use crate::translate::Operand;
use crate::{Interpreter, unwind};

/// Throws the pending exception at the place that the thread has on record.
static THROW: Encoded<()> = Encoded::new(throw, ());

extern "C" fn throw(_: Op<()>, _: Frame, thread: &mut Thread) -> Exit {
    unwind::from_suspended(thread).run(thread)
}

fn compiled_frame(stub: Frame, thread: &Thread) -> CompiledFrame {
    // SAFETY: the stub was entered from compiled code.
    unsafe { thread.compiled_caller(stub.0 as usize) }.expect("only compiled code deoptimises")
}

/// For code that has failed the guard with this index.
pub extern "C" fn at_exit(guard: u32, stub: Frame, thread: &mut Thread) -> Next {
    let code = compiled_frame(stub, thread).code;
    let guard = code.tables.guards[guard as usize];
    let at = JavaFrame { method: code.method_at(guard.method), bci: guard.bci.into() };
    Interpreter::get().host.deoptimized(code, guard.reason, at);
    if guard.reason.retires_code() && code.count_exit() {
        Body::of(at.method).note_surprise(at.bci, guard.reason);
        Interpreter::get().host.report_stale(code);
    }
    thread.scope(|thread| {
        let (frame, bci) = match rebuild(stub, thread) {
            Ok(innermost) => innermost,
            Err(abandoned) => return abandoned,
        };
        let body = frame.body();
        let pc = match bci {
            ENTRY_BCI if guard.reason == Reason::Poll => BEGIN_CAREFULLY.pc(),
            ENTRY_BCI => body.start,
            _ => body.pc_at(body.map().site_for(bci.into()).start),
        };
        Next { pc, frame }
    })
}

/// For code whose callee has come back, with `result` or an exception, to a diverted return address.
pub extern "C" fn at_return(result: u64, stub: Frame, thread: &mut Thread) -> Next {
    let CompiledFrame { code, site, .. } = compiled_frame(stub, thread);
    let at = code.java_frames(site).find(|frame| !frame.method.access.is_native()).expect("a site has a state");
    let reason = if code.is_retired.load(Ordering::Relaxed) { Reason::Assumption } else { Reason::Exception };
    Interpreter::get().host.deoptimized(code, reason, at);
    code.retire();
    thread.scope(|thread| {
        let exception = thread.check().err().map(|thrown| thread.catch(thrown));
        let instruction = Body::of(at.method).instruction(at.bci as u16);
        let pushed = stack_effect(instruction, at.method.pool()).and_then(|effect| effect.pushed);
        let is_object = exception.is_none() && pushed == Some(Kind::Reference);
        let object = is_object.then(|| thread.root_nullable(Ref(result as usize).object()));
        let frame = match rebuild(stub, thread) {
            Ok((frame, _)) => frame,
            Err(abandoned) => return abandoned,
        };
        let body = frame.body();
        let site = body.map().site_for(at.bci);
        if let Some(exception) = exception {
            let is_call = matches!(instruction, Instruction::Invoke(..) | Instruction::InvokeDynamic(_));
            let place =
                if is_call { Place::InCall(body.pc_at(site.end)) } else { Place::Before(body.pc_at(site.main)) };
            let free = thread.stack.free;
            frame.suspend(place, thread);
            thread.stack.free = free;
            thread.throw_object(exception);
            return Next { pc: THROW.pc(), frame };
        }
        let result = object.map_or(result, |object| address_of(object, thread));
        site.result.inspect(|&slot| frame.set(slot, result));
        Next { pc: body.pc_at(site.end), frame }
    })
}

fn address_of(object: Option<Handle>, thread: &Thread) -> u64 {
    Obj::address_of(object.map(|object| object.get(thread))) as u64
}

/// Builds the interpreted frames, and gives the innermost with its bci.
///
/// Without memory for the objects that were never allocated, the frames cannot go on. They are then dropped with
/// `OutOfMemoryError` pending, as HotSpot does, and `Err` leads to their caller.
fn rebuild(stub: Frame, thread: &mut Thread) -> std::result::Result<(Frame, u16), Next> {
    thread.top = Position { frame: stub.0 as usize, pc: 0 };
    thread.offer_sample();
    let objects = allocate_virtual_objects(&compiled_frame(stub, thread), thread);
    // Allocating may have let another thread divert the frame.
    let compiled = compiled_frame(stub, thread);
    thread.forget_diversion(&compiled);
    let values = Values { compiled, objects: objects.as_deref().unwrap_or_default() };
    values.fill_virtual_objects(thread);
    // Their constructors may have ended already, and with them the chance to order the stores to final fields.
    std::sync::atomic::fence(Ordering::Release);

    let bottom = return_to_stub(Frame(compiled.frame_pointer as *mut u64));
    let (mut caller, mut arguments, mut innermost) = (bottom, thread.stack.free, None);
    let mut states: VecDeque<&FrameState> = compiled.code.tables.states_at(compiled.site).collect();
    // A native method has returned by now. Its only value is its monitor.
    if let Some(native) = states.pop_front_if(|state| compiled.code.method_at(state.method).access.is_native()) {
        for &(_, object) in native.values.of(&compiled.code.tables.values) {
            monitor::try_exit(thread, values.read(object, thread) as usize);
        }
    }
    for state in states.into_iter().rev() {
        let body = Body::of(compiled.code.method_at(state.method));
        let frame = Frame::push(body, arguments, caller);
        values.fill_frame(frame, state, thread);
        if state.bci != ENTRY_BCI {
            let site = body.map().site_for(state.bci.into());
            restore_deferred(frame, site, state.values.of(&compiled.code.tables.values));
            caller = Next { pc: body.pc_at(site.end), frame };
        }
        (arguments, innermost) = (frame.end(), Some((frame, state.bci)));
    }
    let (mut frame, bci) = innermost.expect("a site has a state");
    if objects.is_ok() {
        return Ok((frame, bci));
    }
    while frame != bottom.frame {
        frame = unwind::leave(frame, thread).frame;
    }
    Err(bottom)
}

/// Operations read a deferred operand from the local that it came from, which the compiler may have let die.
fn restore_deferred(frame: Frame, site: &Site, values: &[(u32, Location)]) {
    for entry in &site.deferred {
        let position = stack_position(frame.body()) + u32::from(entry.depth);
        if let Operand::Slot(source) = entry.operand
            && values.iter().any(|value| value.0 == position)
        {
            frame.set(source, frame.get::<u64>(Slot::stack(entry.depth.into())));
        }
    }
}

/// Where the operand stack begins among a frame state's values.
fn stack_position(body: &Body) -> u32 {
    let Source::Bytecode(code) = &body.source else { unreachable!("only bytecode is compiled") };
    u32::from(code.max_locals) + 1
}

fn allocate_virtual_objects(
    compiled: &CompiledFrame,
    thread: &mut Thread,
) -> Result<Vec<(&'static VirtualObject, Handle)>> {
    let code = compiled.code;
    let allocate = |object: &'static VirtualObject| {
        let class = code.class_at(object.class);
        let handle = match object.length {
            Some(length) => thread.new_array(class, length as i32),
            None => thread.new_instance(class),
        };
        Ok((object, handle?))
    };
    compiled.site.virtual_objects.of(&code.tables.virtual_objects).iter().map(allocate).collect()
}

/// Reads the values of a compiled frame. Nothing may collect while it is in use.
struct Values<'a> {
    compiled: CompiledFrame,
    objects: &'a [(&'static VirtualObject, Handle)],
}

impl Values<'_> {
    fn read(&self, location: Location, thread: &Thread) -> u64 {
        self.compiled.read(thread, location).unwrap_or_else(|| {
            let made = self.objects.iter().find(|(object, _)| location == Location::Virtual(object.id));
            let cached = made.and_then(|(object, _)| self.cached_box(object, thread));
            cached.unwrap_or_else(|| address_of(made.map(|entry| entry.1), thread))
        })
    }

    /// The box that `valueOf` would have given, if that is not a new one.
    fn cached_box(&self, object: &VirtualObject, thread: &Thread) -> Option<u64> {
        let code = self.compiled.code;
        let &[(_, number), (VirtualObject::CACHE, cache)] = object.fields.of(&code.tables.values) else { return None };
        let (class, bits) = (code.class_at(object.class), self.read(number, thread));
        let is_long = jdk::value_field(class).basic_type().kind() == Some(Kind::Long);
        let index = if is_long { bits as i64 } else { i64::from(bits as i32) }.wrapping_sub(jdk::first_cached(class));
        // SAFETY: the location is that of an array, and nothing collects.
        let cache = unsafe { Obj::from_address(self.read(cache, thread) as usize) }?;
        let index = usize::try_from(index).ok().filter(|&index| index < cache.length())?;
        Some(Obj::address_of(cache.element(index)) as u64)
    }

    fn fill_virtual_objects(&self, thread: &mut Thread) {
        for &(object, handle) in self.objects {
            for &(offset, location) in object.fields.of(&self.compiled.code.tables.values) {
                let (target, bits) = (handle.get(thread), self.read(location, thread));
                match target.type_at(offset as usize) {
                    // SAFETY: the object has a place of this type here, and the compiler stored this value in it.
                    Some(basic_type) => unsafe { store_bits(target.address() + offset as usize, basic_type, bits) },
                    // No other thread has seen the object, so this does not block.
                    None if offset == VirtualObject::LOCKS => {
                        (0..bits as i32).for_each(|_| monitor::enter(thread, handle))
                    }
                    None if offset == VirtualObject::CACHE => {}
                    None => unreachable!("a virtual object has only its class's fields"),
                }
            }
        }
    }

    /// Dead slots become zero, since the interpreter's maps may still count them as references.
    fn fill_frame(&self, frame: Frame, state: &FrameState, thread: &Thread) {
        let body = frame.body();
        let stack = (Slot::FIRST_OF_STACK..body.extent).map(|index| Slot(index as i16));
        (0..body.locals).map(|index| body.local(index)).chain(stack).for_each(|slot| frame.set(slot, 0u64));
        for &(position, location) in state.values.of(&self.compiled.code.tables.values) {
            let depth = position.checked_sub(stack_position(body));
            let slot = depth.map_or_else(|| body.local(position as usize), |depth| Slot::stack(depth as usize));
            frame.set(slot, self.read(location, thread));
        }
    }
}
