//! The interpreter's registers, and the only code that follows them into memory.
//!
//! Nothing here checks a slot or a type. That is sound because these values cannot be made outside this crate, and the
//! translator, which makes every operation from verified bytecode, guarantees that:
//! - an [`Op<T>`] points at a handler and a `T`, and is followed by another operation unless it never falls through;
//! - a [`Slot`] lies in the frame, and is read as the kind that was last written to it;
//! - a field offset or a checked index is used only on an object of the class that it was resolved for.

use std::marker::PhantomData;
use std::ops::Deref;
use std::sync::atomic::{AtomicI8, AtomicI16, AtomicI32, AtomicI64, AtomicPtr, AtomicU16, Ordering};

use merapi_runtime::heap::{self, Encoding, write_barrier};
use merapi_runtime::thread::{FrameHeader, InterpretedFrame, Position};
use merapi_runtime::{Class, Field, Handle, Id, Method, Obj, Result, Thread};

use crate::body::Body;
use crate::unwind;

/// The bits of the result of the outermost interpreted frame.
#[repr(transparent)]
pub struct Exit(pub u64);

pub type Handler<T> = extern "C" fn(Op<T>, Frame, &mut Thread) -> Exit;

/// A local or a place on the operand stack, counted from the frame's header. Locals lie below it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(transparent)]
pub struct Slot(pub i16);

impl Slot {
    pub const FIRST_OF_STACK: usize = size_of::<FrameHeader>() / 8;

    #[inline(always)]
    pub fn stack(depth: usize) -> Slot {
        Slot((Slot::FIRST_OF_STACK + depth) as i16)
    }

    #[inline(always)]
    pub fn plus(self, count: usize) -> Slot {
        Slot(self.0 + count as i16)
    }
}

/// An operation in memory.
#[repr(C)]
pub struct Encoded<T> {
    pub handler: AtomicPtr<()>,
    pub operands: T,
}

impl<T> Encoded<T> {
    pub const fn new(handler: Handler<T>, operands: T) -> Encoded<T> {
        Encoded { handler: AtomicPtr::new(handler as *mut ()), operands }
    }

    pub fn pc(&'static self) -> Pc {
        Pc(&raw const *self as usize)
    }
}

/// The address of an operation of any type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Pc(pub usize);

impl Pc {
    #[inline(always)]
    pub fn run(self, frame: Frame, thread: &mut Thread) -> Exit {
        let op: Op<()> = self.cast();
        // SAFETY: the handler was stored for these operands, and all handlers have one calling convention.
        let handler: Handler<()> = unsafe { std::mem::transmute(op.encoded().handler.load(Ordering::Acquire)) };
        handler(op, frame, thread)
    }

    /// The operation here must have operands of type `T`.
    #[inline(always)]
    pub fn cast<T>(self) -> Op<T> {
        Op(self, PhantomData)
    }

    /// The end of the call that returns here.
    #[inline(always)]
    pub fn call_tail(self) -> CallTail {
        // SAFETY: every call's operands end in a tail, flush with the next operation.
        unsafe { *(self.0 as *const CallTail).sub(1) }
    }
}

/// The last bytes of a call, where a callee finds them from its return address.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct CallTail {
    pub bci: u16,
    pub result: Slot,
}

/// The address of an operation whose operands are a `T`.
#[repr(transparent)]
pub struct Op<T>(Pc, PhantomData<*const T>);

impl<T> Clone for Op<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Op<T> {}

impl<T> Deref for Op<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.encoded().operands
    }
}

impl<T> Op<T> {
    #[inline(always)]
    fn encoded(&self) -> &Encoded<T> {
        // SAFETY: see the module's guarantees.
        unsafe { &*(self.0.0 as *const Encoded<T>) }
    }

    #[inline(always)]
    pub fn pc(self) -> Pc {
        self.0
    }

    #[inline(always)]
    pub fn following(self) -> Pc {
        Pc(self.0.0 + size_of::<Encoded<T>>())
    }

    /// The `count` records that the translator put after this operation.
    #[inline(always)]
    pub fn trailing<R>(self, count: usize) -> &'static [R] {
        // SAFETY: see the module's guarantees.
        unsafe { std::slice::from_raw_parts(self.following().0 as *const R, count) }
    }

    #[inline(always)]
    pub fn next(self, frame: Frame, thread: &mut Thread) -> Exit {
        self.following().run(frame, thread)
    }

    #[inline(always)]
    pub fn jump(self, bytes: i32, frame: Frame, thread: &mut Thread) -> Exit {
        Pc(self.0.0.wrapping_add_signed(bytes as isize)).run(frame, thread)
    }

    /// Rewrites the operation to a quick form, whose operands have been written, and gives that back.
    pub fn quicken(self, handler: Handler<T>) -> Handler<T> {
        self.encoded().handler.store(handler as *mut (), Ordering::Release);
        handler
    }

    /// Does `work`, which may collect or throw, and goes on with the handler that it gives.
    ///
    /// The work is kept out of line and captures nothing, since a handler whose locals escape cannot end in a jump.
    #[inline(always)]
    pub fn in_vm<W>(self, frame: Frame, thread: &mut Thread, work: W) -> Exit
    where
        W: FnOnce(Op<T>, Frame, &mut Thread) -> Result<Handler<T>>,
    {
        #[inline(never)]
        fn outlined<T, W>(op: Op<T>, frame: Frame, thread: &mut Thread, work: W) -> Handler<T>
        where
            W: FnOnce(Op<T>, Frame, &mut Thread) -> Result<Handler<T>>,
        {
            frame.suspend(Place::Before(op.pc()), thread);
            thread.scope(|thread| work(op, frame, thread)).unwrap_or(unwind::throw_pending)
        }
        const { assert!(size_of::<W>() == 0) };
        outlined(self, frame, thread, work)(self, frame, thread)
    }
}

/// The handler for an operation whose work is done.
pub extern "C" fn done<T>(op: Op<T>, frame: Frame, thread: &mut Thread) -> Exit {
    op.next(frame, thread)
}

/// Where to go on, small enough to come back in registers.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Next {
    pub pc: Pc,
    pub frame: Frame,
}

impl Next {
    #[inline(always)]
    pub fn run(self, thread: &mut Thread) -> Exit {
        self.pc.run(self.frame, thread)
    }

    /// Goes on after a call, with its result.
    #[inline(always)]
    pub fn deliver(self, result: u64, thread: &mut Thread) -> Exit {
        self.frame.set(self.pc.call_tail().result, result);
        self.run(thread)
    }
}

/// Where a frame that is not running stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// It has its arguments and has not begun.
    Entry,
    /// It is running a native method.
    Native,
    /// The operation has not yet changed the frame.
    Before(Pc),
    /// It is in the call that returns here.
    InCall(Pc),
}

impl Place {
    #[inline(always)]
    fn encode(self) -> usize {
        match self {
            Place::Entry => 0,
            Place::Native => 1,
            Place::Before(pc) => pc.0 | 1,
            Place::InCall(pc) => pc.0,
        }
    }

    fn decode(word: usize) -> Place {
        match word {
            0 => Place::Entry,
            1 => Place::Native,
            _ if word & 1 == 1 => Place::Before(Pc(word - 1)),
            _ => Place::InCall(Pc(word)),
        }
    }
}

/// What a slot can hold. A slot is always written whole, so that copying one never waits for a narrower store.
pub trait Word: Copy {
    fn from_word(word: u64) -> Self;
    fn to_word(self) -> u64;
}

macro_rules! words {
    ($($type:ty: $from:expr, $to:expr;)*) => {$(
        impl Word for $type {
            #[inline(always)]
            fn from_word(word: u64) -> Self {
                $from(word)
            }

            #[inline(always)]
            fn to_word(self) -> u64 {
                $to(self)
            }
        }
    )*};
}

words! {
    u64: u64::from, u64::from;
    i64: u64::cast_signed, i64::cast_unsigned;
    f64: f64::from_bits, f64::to_bits;
    i32: |word| word as i32, |value| u64::from(value as u32);
    f32: |word| f32::from_bits(word as u32), |value| u64::from(f32::to_bits(value));
    i16: |word| word as i16, |value| i32::from(value).to_word();
    u16: |word| word as u16, u64::from;
    i8: |word| word as i8, |value| i32::from(value).to_word();
    bool: |word| word & 1 != 0, u64::from;
    Ref: |word| Ref(word as usize), |value: Ref| value.0 as u64;
}

/// A reference as a slot holds it. It is stale after anything that can collect.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd)]
pub struct Ref(pub usize);

impl Ref {
    #[inline(always)]
    pub fn object<'t>(self) -> Option<Obj<'t>> {
        // SAFETY: see the module's guarantees.
        unsafe { Obj::from_address(self.0) }
    }
}

/// The type of a field or array element.
pub trait Stored: Word {
    const SIZE: usize;
    /// `address` must be that of a field or element of this type.
    fn load(address: usize, order: Ordering) -> Self;
    fn store(self, address: usize, order: Ordering);
}

macro_rules! stored {
    ($($type:ty: $atomic:ty;)*) => {$(
        impl Stored for $type {
            const SIZE: usize = size_of::<$type>();

            #[inline(always)]
            fn load(address: usize, order: Ordering) -> Self {
                // SAFETY: see the module's guarantees.
                unsafe { <$atomic>::from_ptr(address as *mut _) }.load(order)
            }

            #[inline(always)]
            fn store(self, address: usize, order: Ordering) {
                // SAFETY: see the module's guarantees.
                unsafe { <$atomic>::from_ptr(address as *mut _) }.store(self, order)
            }
        }
    )*};
}

stored! {
    i8: AtomicI8;
    i16: AtomicI16;
    u16: AtomicU16;
    i32: AtomicI32;
    i64: AtomicI64;
}

impl Stored for bool {
    const SIZE: usize = 1;

    #[inline(always)]
    fn load(address: usize, order: Ordering) -> bool {
        i8::load(address, order) != 0
    }

    #[inline(always)]
    fn store(self, address: usize, order: Ordering) {
        i8::from(self).store(address, order);
    }
}

impl Stored for Ref {
    const SIZE: usize = 4;

    #[inline(always)]
    fn load(address: usize, order: Ordering) -> Ref {
        Ref(Encoding::current().decode(i32::load(address, order) as u32))
    }

    #[inline(always)]
    fn store(self, address: usize, order: Ordering) {
        (Encoding::current().encode(self.0) as i32).store(address, order);
        write_barrier(address);
    }
}

/// The class or member whose id an operation has stored.
#[inline(always)]
pub fn class_from(id: u32) -> &'static Class {
    // SAFETY: a quick form is run only after its ids were written.
    unsafe { Id::from_bits(id).unwrap_unchecked() }.get()
}

#[inline(always)]
pub fn method_from(id: u32) -> &'static Method {
    // SAFETY: as above.
    unsafe { Id::from_bits(id).unwrap_unchecked() }.get()
}

#[inline(always)]
pub fn field_from(id: u32) -> &'static Field {
    // SAFETY: as above.
    unsafe { Id::from_bits(id).unwrap_unchecked() }.get()
}

/// The header of an interpreted frame. As a caller, it can also be a stub frame, which has one slot for the result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Frame(pub *mut u64);

impl Frame {
    /// Makes the frame of `body`, whose arguments are already in the slots from `arguments` on.
    #[inline(always)]
    pub fn push(body: &'static Body, arguments: *mut u64, caller: Next) -> Frame {
        let frame = Frame(arguments.wrapping_add(body.locals));
        let caller = Position { frame: caller.frame.0 as usize, pc: caller.pc.0 };
        // SAFETY: the caller's frame is within the limit, and the headroom beyond that holds any frame's locals.
        unsafe { frame.0.cast::<FrameHeader>().write(FrameHeader { caller, body: &raw const *body as usize }) };
        frame
    }

    pub fn walked(frame: InterpretedFrame) -> (Frame, Place) {
        (Frame(frame.0.frame as *mut u64), Place::decode(frame.0.pc))
    }

    #[inline(always)]
    fn header(&self) -> &FrameHeader {
        // SAFETY: `push` wrote it.
        unsafe { &*self.0.cast() }
    }

    #[inline(always)]
    pub fn body(self) -> &'static Body {
        // SAFETY: `push` wrote the address of a body.
        unsafe { &*(self.header().body as *const Body) }
    }

    #[inline(always)]
    pub fn caller(self) -> Next {
        let caller = self.header().caller;
        Next { pc: Pc(caller.pc), frame: Frame(caller.frame as *mut u64) }
    }

    #[inline(always)]
    pub fn address(self, slot: Slot) -> *mut u64 {
        self.0.wrapping_offset(slot.0.into())
    }

    /// The first of its locals.
    #[inline(always)]
    pub fn arguments(self) -> *mut u64 {
        self.0.wrapping_sub(self.body().locals)
    }

    /// The first slot past it.
    #[inline(always)]
    pub fn end(self) -> *mut u64 {
        self.0.wrapping_add(self.body().extent)
    }

    #[inline(always)]
    pub fn get<T: Word>(self, slot: Slot) -> T {
        // SAFETY: see the module's guarantees.
        T::from_word(unsafe { self.address(slot).read() })
    }

    #[inline(always)]
    pub fn set<T: Word>(self, slot: Slot, value: T) {
        // SAFETY: see the module's guarantees.
        unsafe { self.address(slot).write(value.to_word()) }
    }

    #[inline(always)]
    pub fn object<'t>(self, slot: Slot) -> Option<Obj<'t>> {
        self.get::<Ref>(slot).object()
    }

    pub fn handle(self, slot: Slot, thread: &Thread) -> Option<Handle> {
        thread.root_nullable(self.object(slot))
    }

    /// A slot that holds a reference, for the collector.
    pub fn root(self, slot: Slot) -> heap::Slot {
        // SAFETY: the reference maps list only such slots.
        unsafe { heap::Slot::new(self.address(slot).cast()) }
    }

    /// Makes this the thread's last frame, before anything that can collect, walk the stack or call Java.
    #[inline(always)]
    pub fn suspend(self, place: Place, thread: &mut Thread) {
        thread.top = Position { frame: self.0 as usize, pc: place.encode() };
        thread.stack.free = self.end();
    }
}

impl<T> Op<T> {
    /// As `quicken`, for a form that skips the initialisation of `class`. While that is going on, other threads must
    /// still wait for it here, unless this is the initialiser itself, which only one thread ever runs.
    pub fn quicken_after(self, class: &Class, frame: Frame, handler: Handler<T>) -> Handler<T> {
        let is_settled = class.is_initialized() || frame.body().method.name() == b"<clinit>";
        if is_settled { self.quicken(handler) } else { handler }
    }
}
