//! Monitors for the virtual threads of JDK 25, which leave their carrier to block or to wait.
//!
//! The VM queues and freezes the thread, and sets a state that tells the JDK why its continuation has returned. When
//! the monitor is free, the JDK's unblocker thread schedules it again. Its frames stay frozen until it has its turn.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::fence;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

use super::continuation::Mount;
use super::frozen::{self, Prepared};
use super::lock_word::{self, CONTENDED, LOCKED};
use super::monitor_queue::{Parked, Sleeper, State};
use super::{Handle, Result, Thread, monitor};
use crate::jdk::{self, VirtualState};
use crate::{Obj, vm};

/// The threads that have been woken, and that the JDK has yet to schedule.
static WOKEN: Mutex<Vec<Arc<Parked>>> = Mutex::new(Vec::new());
static WOKEN_GREW: Condvar = Condvar::new();

/// Why a native method that froze its thread is running again.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Wakening {
    Continued,
    /// Its wait has ended without a notification.
    Unnotified,
}

impl Wakening {
    pub fn end_wait(self, thread: &mut Thread) -> Result<()> {
        if self == Wakening::Unnotified { thread.check_interrupt(None) } else { Ok(()) }
    }
}

fn set_state(thread: &Thread, state: VirtualState) {
    thread.current_object().inspect(|&current| jdk::VIRTUAL_STATE.atomic(current).store(state as i32, SeqCst));
}

/// `None` unless a virtual thread is running, and can leave its carrier. One that finds no memory stays.
fn prepare(thread: &mut Thread, object: Handle, state: State) -> Option<(Mount, Prepared, Arc<Parked>)> {
    let mount = thread.innermost_mount().filter(|mount| mount.is_virtual_thread && jdk::unmounts_in_monitors())?;
    let current = thread.current_object().filter(|current| jdk::VIRTUAL_THREAD.is_superclass_of(current.class()))?;
    (current.get(&jdk::VIRTUAL_STATE) == VirtualState::Running as i32).then_some(())?;
    let prepared = frozen::prepare(thread, &mount).map_err(|_| thread.clear_exception()).ok()?.ok()?;
    let object = vm().roots.add(Some(object.get(thread)))?;
    let Some(current) = vm().roots.add(thread.current_object()) else {
        vm().roots.remove(object);
        return None;
    };
    let sleeper = Sleeper::Unmounted { object, thread: current, is_in_wait: matches!(state, State::Waiting) };
    Some((mount, prepared, Parked::new(sleeper, state)))
}

/// Enters the monitor, or leaves the carrier and never returns. False if the thread is pinned, or not virtual.
///
/// # Safety
/// As for [`monitor::enter_or_unmount`].
pub(super) unsafe fn enter(thread: &mut Thread, object: Handle) -> bool {
    let Some((mount, prepared, parked)) = prepare(thread, object, State::Contending) else { return false };
    while !parked.contend(thread) {
        let address = object.get(thread).address();
        // SAFETY: the address was just read from a handle.
        if unsafe { monitor::try_enter(thread, address) } {
            return true;
        }
    }
    set_state(thread, VirtualState::Blocking);
    let bottom = frozen::freeze(thread, &mount, prepared, Arc::into_raw(parked) as usize);
    // SAFETY: promised by the caller; what this function owned has been moved.
    unsafe { vm().engine.abandon(bottom) }
}

/// Leaves the carrier to wait on a monitor that the thread holds. Returns only if the thread is pinned, or not virtual.
///
/// # Safety
/// As for [`monitor::wait`].
pub(super) unsafe fn wait(thread: &mut Thread, object: Handle, timeout: Option<Duration>) {
    let Some((mount, prepared, parked)) = prepare(thread, object, State::Waiting) else { return };
    if let Some(current) = thread.current_object() {
        current.set(&jdk::VIRTUAL_NOTIFIED, false);
        current.set(&jdk::VIRTUAL_TIMEOUT, timeout.map_or(0, |timeout| timeout.as_millis() as i64));
    }
    set_state(thread, if timeout.is_some() { VirtualState::AboutToWaitTimed } else { VirtualState::AboutToWait });
    parked.join(thread);
    let bottom = frozen::freeze(thread, &mount, prepared, Arc::into_raw(parked) as usize);
    monitor::unlock(thread, object.get(thread));
    // SAFETY: promised by the caller; what this function owned has been moved.
    unsafe { vm().engine.abandon(bottom) }
}

/// For a thread that has been scheduled again. `None` if it must stay blocked; otherwise what its top frame must know.
///
/// # Safety
/// `parked` must come from the header of its frozen frames. It is used up unless the thread stays blocked.
pub(super) unsafe fn try_to_go_on(thread: &Thread, parked: usize) -> Option<Option<Wakening>> {
    // SAFETY: promised by the caller.
    let parked = unsafe { Arc::from_raw(parked as *const Parked) };
    if !parked.is_contending() {
        parked.withdraw(thread);
        let status = parked.object(thread).status();
        let is_in_wait = matches!(parked.sleeper, Sleeper::Unmounted { is_in_wait: true, .. });
        while !parked.contend(thread) {
            if !is_in_wait {
                // Its operation now tries for the lock again. Whoever gets that must wake the next in the queue.
                status.fetch_or(CONTENDED, SeqCst);
                return Some(None);
            }
            if lock_word::try_lock(status, LOCKED | CONTENDED) {
                return Some(Some(if parked.is_notified() { Wakening::Continued } else { Wakening::Unnotified }));
            }
        }
    }
    set_state(thread, VirtualState::Blocking);
    std::mem::forget(parked);
    None
}

/// The thread now waits for the monitor, and no longer for a notification or for its time to run out.
pub(super) fn notified(waiter: Obj<'_>) {
    waiter.set(&jdk::VIRTUAL_NOTIFIED, true);
    fence(SeqCst);
    let is_waiting = |state| state == VirtualState::Waiting as i32 || state == VirtualState::WaitingTimed as i32;
    let block = |state| is_waiting(state).then_some(VirtualState::Blocked as i32);
    let _ = jdk::VIRTUAL_STATE.atomic(waiter).fetch_update(SeqCst, SeqCst, block);
}

pub(super) fn unblock(parked: Arc<Parked>) {
    WOKEN.lock().push(parked);
    WOKEN_GREW.notify_one();
}

/// For the JDK's unblocker thread: waits for threads to be woken, and gives the first of a list of them.
pub fn take_woken(thread: &mut Thread) -> Option<Handle> {
    let woken = thread.blocking(|| {
        let mut woken = WOKEN.lock();
        WOKEN_GREW.wait_while(&mut woken, |woken| woken.is_empty());
        std::mem::take(&mut *woken)
    });
    let mut first = None;
    for parked in woken.into_iter().rev() {
        let Sleeper::Unmounted { thread: root, .. } = parked.sleeper else { continue };
        if let Some(next) = root.get(thread).filter(|next| !next.get(&jdk::VIRTUAL_IS_LISTED)) {
            next.set(&jdk::VIRTUAL_IS_LISTED, true);
            next.set(&jdk::VIRTUAL_NEXT, first.replace(next));
        }
    }
    thread.root_nullable(first)
}
