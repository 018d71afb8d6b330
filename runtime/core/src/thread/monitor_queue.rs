//! The side table of the threads that are blocked or waiting on monitors, found by the object's identity hash.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU8, Ordering};

use parking_lot::Mutex;

use super::lock_word::{self, CONTENDED};
use super::{Handle, JavaStatus, Signals, Thread, virtual_monitor};
use crate::{Obj, Root, jdk, vm};

#[derive(Clone, Copy)]
pub(super) enum State {
    Waiting,
    Contending,
    /// Out of the queue, and bound to try for the lock.
    Woken,
}

/// The handles are read only under the queue's lock, by a running thread, while their owner is queued.
pub(super) enum Sleeper {
    Platform {
        object: Handle,
        /// The `java.lang.Thread` of one that waits.
        waiter: Option<Handle>,
        signals: &'static Signals,
    },
    /// A virtual thread that has left its carrier.
    Unmounted { object: Root, thread: Root, is_in_wait: bool },
}

/// A place in the queue of a monitor.
pub(super) struct Parked {
    pub sleeper: Sleeper,
    state: AtomicU8,
    is_notified: AtomicBool,
}

// SAFETY: see `Sleeper`.
unsafe impl Send for Parked {}
// SAFETY: see `Sleeper`.
unsafe impl Sync for Parked {}

type Queue = VecDeque<Arc<Parked>>;

fn with_queue<R>(thread: &Thread, object: Obj<'_>, action: impl FnOnce(&mut Queue) -> R) -> R {
    static TABLES: [Mutex<BTreeMap<i32, Queue>>; 256] = [const { Mutex::new(BTreeMap::new()) }; 256];
    let hash = object.identity_hash(thread);
    let mut table = TABLES[hash as usize % TABLES.len()].lock();
    let queue = table.entry(hash).or_default();
    let result = action(queue);
    if queue.is_empty() {
        table.remove(&hash);
    }
    result
}

impl Parked {
    pub fn new(sleeper: Sleeper, state: State) -> Arc<Parked> {
        Arc::new(Parked { sleeper, state: AtomicU8::new(state as u8), is_notified: AtomicBool::new(false) })
    }

    pub fn platform(thread: &Thread, object: Handle, state: State) -> Arc<Parked> {
        let waiter = thread.root_nullable(thread.object().filter(|_| matches!(state, State::Waiting)));
        Parked::new(Sleeper::Platform { object, waiter, signals: thread.signals }, state)
    }

    pub fn object<'t>(&self, thread: &'t Thread) -> Obj<'t> {
        match self.sleeper {
            Sleeper::Platform { object, .. } => object.get(thread),
            Sleeper::Unmounted { object, .. } => object.get(thread).expect("the root holds the monitor"),
        }
    }

    fn is(&self, thread: &Thread, object: Obj<'_>, state: State) -> bool {
        self.state.load(Ordering::Relaxed) == state as u8 && self.object(thread) == object
    }

    pub fn is_woken(&self) -> bool {
        self.state.load(Ordering::Acquire) == State::Woken as u8
    }

    pub fn is_notified(&self) -> bool {
        self.is_notified.load(Ordering::Relaxed)
    }

    /// Joins the queue to wait. The thread must hold the monitor.
    pub fn join(self: &Arc<Parked>, thread: &Thread) {
        with_queue(thread, self.object(thread), |queue| queue.push_back(self.clone()));
    }

    /// Joins the queue to be woken when the monitor is free, unless it is free already.
    pub fn contend(self: &Arc<Parked>, thread: &Thread) -> bool {
        let object = self.object(thread);
        with_queue(thread, object, |queue| {
            let is_locked = lock_word::contend(object.status());
            if is_locked {
                self.state.store(State::Contending as u8, Ordering::Relaxed);
                queue.push_back(self.clone());
            }
            is_locked
        })
    }

    /// Leaves the queue, unless it has been woken.
    pub fn withdraw(self: &Arc<Parked>, thread: &Thread) {
        if !self.is_woken() {
            with_queue(thread, self.object(thread), |queue| {
                queue.iter().position(|other| Arc::ptr_eq(other, self)).map(|position| queue.remove(position))
            });
        }
    }

    /// Whether it is in the queue, and will be woken when the monitor is free.
    pub fn is_contending(&self) -> bool {
        self.state.load(Ordering::Acquire) == State::Contending as u8
    }
}

impl Drop for Parked {
    fn drop(&mut self) {
        if let Sleeper::Unmounted { object, thread, .. } = self.sleeper {
            [object, thread].into_iter().for_each(|root| vm().roots.remove(root));
        }
    }
}

#[cold]
pub(super) fn wake_one(thread: &Thread, object: Obj<'_>) {
    let heir = with_queue(thread, object, |queue| {
        let heir = queue.remove(queue.iter().position(|parked| parked.is(thread, object, State::Contending))?)?;
        heir.state.store(State::Woken as u8, Ordering::Release);
        Some(heir)
    });
    let Some(heir) = heir else { return };
    match heir.sleeper {
        Sleeper::Platform { signals, .. } => signals.event.unpark(),
        Sleeper::Unmounted { .. } => virtual_monitor::unblock(heir),
    }
}

/// Makes one waiting thread, or all, contend for the monitor, which the caller holds.
pub(super) fn notify(thread: &Thread, object: Obj<'_>, all: bool) {
    with_queue(thread, object, |queue| {
        let waiting = queue.iter().filter(|parked| parked.is(thread, object, State::Waiting));
        for parked in waiting.take(if all { usize::MAX } else { 1 }) {
            parked.is_notified.store(true, Ordering::Relaxed);
            parked.state.store(State::Contending as u8, Ordering::Release);
            match parked.sleeper {
                Sleeper::Platform { waiter, signals, .. } => {
                    signals.blocked.count_one();
                    waiter.inspect(|waiter| jdk::THREAD_STATUS.set(waiter.get(thread), JavaStatus::Blocked as i32));
                }
                Sleeper::Unmounted { thread: waiter, .. } => waiter.get(thread).map_or((), virtual_monitor::notified),
            }
            object.status().fetch_or(CONTENDED, Ordering::Relaxed);
        }
    });
}
