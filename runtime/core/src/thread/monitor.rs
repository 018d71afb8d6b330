//! Monitors. The lock is one header bit, and its owner is the thread that has the object on its lock stack.
//!
//! A second bit says that threads are parked on the object. They queue in a side table found by identity hash, which
//! holds nothing once they leave, so a lock that was contended is as quick afterwards as before.

use std::ops::Range;
use std::time::{Duration, Instant};

use merapi_heap::Slot;

pub use super::lock_word::{CONTENDED, LOCKED};
use super::monitor_queue::{self, Parked, State};
use super::signals::deadline_after;
use super::{Handle, JavaStatus, Result, Thread, lock_word, virtual_monitor};
use crate::{Obj, jdk};

/// Marks an entry of the lock stack for an object that is also further down.
pub const RECURSIVE: usize = 1;

const SPINS: u32 = 60;
const FIRST_PATIENCE: Duration = Duration::from_millis(1);
const MOST_PATIENCE: Duration = Duration::from_secs(1);

/// The objects that a thread has locked, oldest first.
#[repr(C)]
pub struct LockStack {
    pub(super) top: *mut usize,
    pub(super) end: *mut usize,
    /// The first entry is zero, so that there is always one below `top`.
    entries: Vec<usize>,
    /// The object that the thread is blocked or waiting on.
    awaited: Option<Handle>,
}

impl LockStack {
    pub(super) fn new() -> LockStack {
        let mut stack =
            LockStack { top: std::ptr::null_mut(), end: std::ptr::null_mut(), entries: vec![0; 16], awaited: None };
        stack.set_height(1);
        stack
    }

    #[inline]
    pub(super) fn height(&self) -> usize {
        (self.top as usize - self.entries.as_ptr() as usize) / size_of::<usize>()
    }

    pub(super) fn set_height(&mut self, height: usize) {
        let range = self.entries.as_mut_ptr_range();
        (self.top, self.end) = (range.start.wrapping_add(height), range.end);
    }

    pub(super) fn addresses_from(&self, height: usize) -> Range<usize> {
        self.entries.as_ptr().wrapping_add(height) as usize..self.top as usize
    }

    /// Adds `count` entries, which the caller must fill in at the address that it gets.
    pub(super) fn grow(&mut self, count: usize) -> usize {
        let height = self.height();
        if height + count > self.entries.len() {
            self.entries.resize((height + count) * 2, 0);
        }
        self.set_height(height + count);
        self.top.wrapping_sub(count) as usize
    }

    #[inline]
    fn push(&mut self, entry: usize) {
        let height = self.height();
        if self.top == self.end {
            self.entries.resize(height * 2, 0);
        }
        self.entries[height] = entry;
        self.set_height(height + 1);
    }

    #[inline]
    fn position(&self, address: usize) -> Option<usize> {
        self.entries[..self.height()].iter().rposition(|entry| entry & !RECURSIVE == address)
    }

    #[inline]
    fn remove(&mut self, position: usize) -> usize {
        let (height, entry) = (self.height(), self.entries[position]);
        if position + 1 < height {
            self.entries.copy_within(position + 1..height, position);
        }
        self.top = self.top.wrapping_sub(1);
        entry
    }

    pub(super) fn visit(&mut self, visit: &mut dyn FnMut(Slot)) {
        let height = self.height();
        for entry in &mut self.entries[1..height] {
            let mut address = *entry & !RECURSIVE;
            // SAFETY: without its mark, an entry is an object.
            visit(unsafe { Slot::new(&mut address) });
            *entry = address | *entry & RECURSIVE;
        }
    }
}

#[inline]
fn try_lock(object: Obj<'_>, bits: u32) -> bool {
    lock_word::try_lock(object.status(), bits)
}

fn spin_lock(object: Obj<'_>, bits: u32) -> bool {
    (0..SPINS).any(|_| {
        std::hint::spin_loop();
        try_lock(object, bits)
    })
}

#[inline]
pub(super) fn unlock(thread: &Thread, object: Obj<'_>) {
    if lock_word::unlock(object.status()) {
        monitor_queue::wake_one(thread, object);
    }
}

/// Parks until the lock bit is this thread's.
fn lock_contended(thread: &mut Thread, object: Handle) {
    // A virtual thread that was woken in its place may be waiting for this very carrier, so a pinned one looks again.
    let mut patience = thread.carrier_position().filter(|_| jdk::unmounts_in_monitors()).map(|_| FIRST_PATIENCE);
    while !try_lock(object.get(thread), LOCKED | CONTENDED) && !spin_lock(object.get(thread), LOCKED | CONTENDED) {
        let parked = Parked::platform(thread, object, State::Contending);
        if !parked.contend(thread) {
            continue;
        }
        let (signals, deadline) = (thread.signals, patience.and_then(|patience| deadline_after(Some(patience))));
        thread.with_status(JavaStatus::Blocked, |thread| {
            thread.blocking(|| {
                while !parked.is_woken() && deadline.is_none_or(|deadline| Instant::now() < deadline) {
                    signals.event.park(deadline);
                }
            });
        });
        parked.withdraw(thread);
        patience = patience.map(|patience| (patience * 8).min(MOST_PATIENCE));
    }
}

/// Enters the monitor unless that would block. It never collects.
///
/// # Safety
/// `address` must be that of an object.
#[inline]
pub unsafe fn try_enter(thread: &mut Thread, address: usize) -> bool {
    // SAFETY: promised by the caller.
    let object = unsafe { Obj::from_address(address).unwrap_unchecked() };
    let entry = if try_lock(object, LOCKED) {
        address
    } else if thread.locks.position(address).is_some() {
        address | RECURSIVE
    } else if spin_lock(object, LOCKED) {
        address
    } else {
        return false;
    };
    thread.locks.push(entry);
    true
}

pub fn enter(thread: &mut Thread, object: Handle) {
    let address = object.get(thread).address();
    // SAFETY: the address was just read from a handle.
    if unsafe { try_enter(thread, address) } {
        return;
    }
    thread.locks.awaited = Some(object);
    lock_contended(thread, object);
    thread.locks.awaited = None;
    let address = object.get(thread).address();
    thread.locks.push(address);
}

/// As [`enter`], but a virtual thread that must wait leaves its carrier.
///
/// # Safety
/// The caller must be an operation of the thread's top frame that can run again, and must own nothing.
pub unsafe fn enter_or_unmount(thread: &mut Thread, object: Handle) {
    // SAFETY: promised by the caller.
    if !unsafe { virtual_monitor::enter(thread, object) } {
        enter(thread, object);
    }
}

/// Leaves the monitor of the object at `address`, if the thread holds it. It never blocks or collects.
#[inline]
pub fn try_exit(thread: &mut Thread, address: usize) -> bool {
    let Some(position) = thread.locks.position(address).filter(|&position| position > 0) else { return false };
    if thread.locks.remove(position) & RECURSIVE == 0 {
        // SAFETY: the address was on the lock stack, which is a root.
        unlock(thread, unsafe { Obj::from_address(address).unwrap_unchecked() });
    }
    true
}

pub fn exit(thread: &mut Thread, object: Handle) -> Result<()> {
    let address = object.get(thread).address();
    if try_exit(thread, address) { Ok(()) } else { Err(not_owner(thread)) }
}

pub(super) fn exit_all(thread: &mut Thread) {
    while try_exit(thread, thread.locks.entries[thread.locks.height() - 1] & !RECURSIVE) {}
}

pub fn not_owner(thread: &mut Thread) -> crate::Thrown {
    thread.throw(&jdk::ILLEGAL_MONITOR_STATE_EXCEPTION, "current thread is not owner")
}

pub fn holds(thread: &Thread, object: Obj<'_>) -> bool {
    thread.locks.position(object.address()).is_some() && awaited(thread) != Some(object)
}

/// The monitors that a thread holds, oldest first.
pub fn held(thread: &Thread) -> impl Iterator<Item = Obj<'_>> {
    let entries = thread.locks.entries[1..thread.locks.height()].iter().filter(|&entry| entry & RECURSIVE == 0);
    // SAFETY: the lock stack is a root.
    entries.filter_map(|&entry| unsafe { Obj::from_address(entry) }).filter(|&object| awaited(thread) != Some(object))
}

/// Every entry of a thread's lock stack, oldest first: once for each time it entered, and with a monitor that it waits on.
pub fn entered(thread: &Thread) -> impl Iterator<Item = Obj<'_>> {
    let entries = thread.locks.entries[1..thread.locks.height()].iter();
    // SAFETY: the lock stack is a root.
    entries.filter_map(|&entry| unsafe { Obj::from_address(entry & !RECURSIVE) })
}

/// How many of those entries belong to the running continuation, if there is one, and so move with its frames.
#[inline(never)]
pub fn own_entry_count(thread: &Thread) -> usize {
    thread.locks.height().saturating_sub(thread.innermost_mount().map_or(1, |mount| mount.locks))
}

/// The object on whose monitor a thread is blocked or waiting.
pub fn awaited(thread: &Thread) -> Option<Obj<'_>> {
    thread.locks.awaited.map(|object| object.get(thread))
}

/// `Object.wait`. The object stays on the lock stack, which so remembers how often it was entered.
///
/// # Safety
/// The caller must be a native method that is not synchronized, can run again, and owns nothing.
pub unsafe fn wait(thread: &mut Thread, object: Handle, timeout: Option<Duration>) -> Result<()> {
    if let Some(wakening) = thread.continuations.wakening.take() {
        return wakening.end_wait(thread);
    }
    if !holds(thread, object.get(thread)) {
        return Err(not_owner(thread));
    }
    thread.check_interrupt(None)?;
    // SAFETY: promised by the caller.
    unsafe { virtual_monitor::wait(thread, object, timeout) };
    let parked = Parked::platform(thread, object, State::Waiting);
    parked.join(thread);
    thread.locks.awaited = Some(object);
    let status = if timeout.is_some() { JavaStatus::TimedWaiting } else { JavaStatus::Waiting };
    thread.with_status(status, |thread| {
        unlock(thread, object.get(thread));
        thread.wait_interruptibly(deadline_after(timeout), || parked.is_woken());
    });
    parked.withdraw(thread);
    lock_contended(thread, object);
    thread.locks.awaited = None;
    thread.set_java_status(JavaStatus::Runnable);
    // A notification must not be lost to an interrupt, so a notified thread returns with its flag still set.
    if parked.is_notified() { Ok(()) } else { thread.check_interrupt(None) }
}

/// `Object.notify` and `notifyAll`. The notified threads wake in turn, as the monitor becomes free.
pub fn notify(thread: &mut Thread, object: Handle, all: bool) -> Result<()> {
    if !holds(thread, object.get(thread)) {
        return Err(not_owner(thread));
    }
    let object = object.get(thread);
    // Waiting gives an object its hash.
    if object.has_identity_hash() {
        monitor_queue::notify(thread, object, all);
    }
    Ok(())
}
