//! A thread's two stacks and their limits: the native one for compiled code, and the slots of interpreted frames.
//!
//! The limits double as the poll word. Arming sets them so that the next check fails, whatever the depth.

use std::io;
use std::mem::MaybeUninit;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::memory::Mapping;

/// Native stack below the limit, for the VM's own frames and native libraries.
const NATIVE_HEADROOM: usize = 192 * 1024;
/// Slots past the limit, for the arguments of a call and for the frames that one deoptimisation builds.
const SLOT_HEADROOM: usize = 1024 * 1024;
/// How far the limits give way while a `StackOverflowError` is made, or a `@ReservedStackAccess` method finishes.
const RESERVE: usize = 48 * 1024;

#[repr(C)]
pub struct Stack {
    pub(super) native_limit: AtomicUsize,
    slot_limit: AtomicUsize,
    /// The first slot that no frame uses, outside the interpreter. A call's arguments go here.
    pub free: *mut u64,
    true_native_limit: usize,
    true_slot_limit: usize,
    in_reserve: bool,
    slots: Mapping,
}

/// Frames of either tier can be twice the size of HotSpot's, and `-Xss` should give the depth that it gives there.
fn usable(requested: usize) -> usize {
    requested * 2
}

pub(super) fn native_size(requested: usize) -> usize {
    usable(requested) + NATIVE_HEADROOM + RESERVE
}

#[inline(always)]
fn stack_pointer() -> usize {
    let marker = MaybeUninit::<u8>::uninit();
    std::hint::black_box(&raw const marker) as usize
}

fn native_stack_bottom() -> usize {
    let (mut attributes, mut bottom, mut size) = (MaybeUninit::uninit(), std::ptr::null_mut(), 0);
    // SAFETY: the attributes are read and destroyed only after they have been filled in.
    unsafe {
        if libc::pthread_getattr_np(libc::pthread_self(), attributes.as_mut_ptr()) == 0 {
            libc::pthread_attr_getstack(attributes.as_ptr(), &mut bottom, &mut size);
            libc::pthread_attr_destroy(attributes.as_mut_ptr());
        }
    }
    bottom as usize
}

impl Stack {
    /// It cannot be used before [`Stack::fit_native_stack`].
    pub(super) fn new(requested: usize) -> io::Result<Stack> {
        let slots = Mapping::anywhere(usable(requested) + RESERVE + SLOT_HEADROOM)?;
        let Range { start, .. } = slots.range();
        Ok(Stack {
            native_limit: usize::MAX.into(),
            slot_limit: 0.into(),
            free: start as *mut u64,
            true_native_limit: usize::MAX,
            true_slot_limit: start + usable(requested),
            in_reserve: false,
            slots,
        })
    }

    /// Sets the limit for the current OS thread's stack. It takes effect at the poll that this forces.
    pub(super) fn fit_native_stack(&mut self, requested: usize) {
        let bottom = native_stack_bottom();
        // A thread that native code made may have less stack than the headroom.
        let headroom = NATIVE_HEADROOM.min((stack_pointer() - bottom) / 3);
        self.true_native_limit = (bottom + headroom + RESERVE).max(stack_pointer().saturating_sub(usable(requested)));
        self.arm();
    }

    /// Whether a frame may end at `end` without a poll.
    #[inline(always)]
    pub fn admits(&self, end: *const u64) -> bool {
        (end as usize) < self.slot_limit.load(Ordering::Relaxed)
    }

    /// Whether either stack is used up, if the interpreted frames end at `end`.
    #[inline]
    pub fn is_exhausted(&self, end: *const u64) -> bool {
        end as usize >= self.true_slot_limit || stack_pointer() < self.true_native_limit
    }

    /// Whether a `@ReservedStackAccess` method may still go on. It gets half of the reserve.
    pub fn has_reserve(&self, end: *const u64) -> bool {
        (end as usize) < self.true_slot_limit + RESERVE / 2 && stack_pointer() >= self.true_native_limit - RESERVE / 2
    }

    /// Whether frames of these sizes fit. Those that fitted on another carrier may reach a little into the reserve.
    pub(super) fn has_room(&self, slot_bytes: usize, native_bytes: usize) -> bool {
        self.free as usize + slot_bytes < self.true_slot_limit + RESERVE / 2
            && stack_pointer().saturating_sub(native_bytes) >= self.true_native_limit - RESERVE / 2
    }

    pub(super) fn slots(&self) -> Range<usize> {
        self.slots.range()
    }

    #[inline]
    pub(super) fn holds_slot(&self, address: usize) -> bool {
        self.slots.range().contains(&address)
    }

    pub(super) fn arm(&self) {
        self.native_limit.store(usize::MAX, Ordering::SeqCst);
        self.slot_limit.store(0, Ordering::SeqCst);
    }

    /// The caller must then look for a reason to poll, since this may undo an arming.
    pub(super) fn disarm(&self) {
        self.native_limit.store(self.true_native_limit, Ordering::SeqCst);
        self.slot_limit.store(self.true_slot_limit, Ordering::SeqCst);
    }

    pub(super) fn is_in_reserve(&self) -> bool {
        self.in_reserve
    }

    /// Lowers or restores the limits. They take effect at the poll that this forces.
    pub(super) fn set_in_reserve(&mut self, in_reserve: bool) {
        let change = (isize::from(in_reserve) - isize::from(self.in_reserve)) * RESERVE as isize;
        self.true_native_limit = self.true_native_limit.wrapping_add_signed(-change);
        self.true_slot_limit = self.true_slot_limit.wrapping_add_signed(change);
        self.in_reserve = in_reserve;
        self.arm();
    }
}
