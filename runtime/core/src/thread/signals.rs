//! Parking, sleeping and interruption.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};

use super::tally::Tally;
use super::{Result, Thread};
use crate::{Obj, jdk};

/// A permit to go on. Waking may be spurious, so waiters check their own condition.
#[derive(Default)]
pub(super) struct Parker {
    permit: Mutex<bool>,
    granted: Condvar,
}

impl Parker {
    pub fn park(&self, deadline: Option<Instant>) {
        let mut permit = self.permit.lock();
        match deadline {
            _ if *permit => {}
            Some(deadline) => drop(self.granted.wait_until(&mut permit, deadline)),
            None => self.granted.wait(&mut permit),
        }
        *permit = false;
    }

    pub fn unpark(&self) {
        *self.permit.lock() = true;
        self.granted.notify_one();
    }
}

/// How other threads wake a thread. It is reused and never freed, so waking one that has ended is harmless.
#[derive(Default)]
pub struct Signals {
    /// For `LockSupport`.
    pub(super) permit: Parker,
    /// For monitors and sleeping.
    pub(super) event: Parker,
    /// `Thread.suspend` holds the thread at its next poll.
    is_suspended: AtomicBool,
    /// Blocking on monitors.
    pub blocked: Tally,
    /// Waiting, parking and sleeping.
    pub waited: Tally,
}

static SPARE: Mutex<Vec<&'static Signals>> = Mutex::new(Vec::new());

impl Signals {
    pub(super) fn take() -> &'static Signals {
        SPARE.lock().pop().unwrap_or_else(|| Box::leak(Box::default()))
    }

    pub(super) fn give_back(&'static self) {
        *self.permit.permit.lock() = false;
        self.is_suspended.store(false, Ordering::Relaxed);
        self.blocked.clear();
        self.waited.clear();
        SPARE.lock().push(self);
    }

    /// The signals of a `java.lang.Thread`, if it is alive.
    pub fn of(thread: Obj<'_>) -> Option<&'static Signals> {
        // SAFETY: the VM alone writes this field, with zero or the address of signals, which are never freed.
        unsafe { (thread.get(&jdk::THREAD_SIGNALS) as *const Signals).as_ref() }
    }

    pub fn unpark(&self) {
        self.permit.unpark();
    }

    pub fn is_suspended(&self) -> bool {
        self.is_suspended.load(Ordering::SeqCst)
    }

    /// `Thread.resume`.
    pub fn resume(&self) {
        self.is_suspended.store(false, Ordering::SeqCst);
        self.event.unpark();
    }

    /// Wakes the thread so that it sees its interrupt flag, which Java code has set.
    pub fn interrupt(&self) {
        self.permit.unpark();
        self.event.unpark();
    }
}

/// The values of `Thread.threadStatus`, which are JVMTI's thread state bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(i32)]
pub enum JavaStatus {
    New = 0,
    Runnable = 0x5,
    Sleeping = 0xE1,
    Waiting = 0x191,
    TimedWaiting = 0x1A1,
    Parked = 0x291,
    TimedParked = 0x2A1,
    Blocked = 0x401,
    Terminated = 0x2,
}

/// `None`, which means forever, if the clock cannot count that far.
pub(super) fn deadline_after(timeout: Option<Duration>) -> Option<Instant> {
    Instant::now().checked_add(timeout?)
}

impl Thread {
    pub(super) fn set_java_status(&self, status: JavaStatus) {
        if let Some(object) = self.object() {
            jdk::THREAD_STATUS.set(object, status as i32);
        }
    }

    /// Runs `action`, while `Thread.getState` reports `status`.
    pub(super) fn with_status<R>(&mut self, status: JavaStatus, action: impl FnOnce(&mut Thread) -> R) -> R {
        let signals = self.signals;
        let tally = if status == JavaStatus::Blocked { &signals.blocked } else { &signals.waited };
        tally.begin();
        self.set_java_status(status);
        let result = action(self);
        self.set_java_status(JavaStatus::Runnable);
        tally.end();
        result
    }

    pub(super) fn is_interrupted(&self) -> bool {
        self.asynchronous_exception != 0 || self.object().is_some_and(|object| object.get(&jdk::THREAD_INTERRUPTED))
    }

    /// Clears the interrupt flag and throws, if it is set.
    pub(super) fn check_interrupt(&mut self, message: Option<&str>) -> Result<()> {
        if !self.is_interrupted() {
            return Ok(());
        }
        self.poll()?;
        self.object().inspect(|object| object.set(&jdk::THREAD_INTERRUPTED, false));
        Err(self.throw_described(&jdk::INTERRUPTED_EXCEPTION, message, None))
    }

    /// Waits until `done`, an interrupt or the deadline.
    pub(super) fn wait_interruptibly(&mut self, deadline: Option<Instant>, done: impl Fn() -> bool) {
        let signals = self.signals;
        while !done() && !self.is_interrupted() && deadline.is_none_or(|deadline| Instant::now() < deadline) {
            self.blocking(|| signals.event.park(deadline));
        }
    }

    /// `Thread.suspend`, for this thread or one that is stopped.
    pub fn suspend(&self) {
        self.signals.is_suspended.store(true, Ordering::SeqCst);
        self.stack.arm();
    }

    pub(super) fn wait_while_suspended(&mut self) {
        let signals = self.signals;
        while signals.is_suspended() {
            self.blocking(|| signals.event.park(None));
        }
    }

    /// `LockSupport.park`.
    pub fn park(&mut self, timeout: Option<Duration>) {
        let permit = &self.signals.permit;
        if std::mem::take(&mut *permit.permit.lock()) || self.is_interrupted() {
            return;
        }
        let status = if timeout.is_some() { JavaStatus::TimedParked } else { JavaStatus::Parked };
        self.with_status(status, |thread| thread.blocking(|| permit.park(deadline_after(timeout))));
    }

    /// `Thread.sleep`.
    pub fn sleep(&mut self, duration: Duration) -> Result<()> {
        let deadline = deadline_after(Some(duration));
        self.with_status(JavaStatus::Sleeping, |thread| thread.wait_interruptibly(deadline, || false));
        self.check_interrupt(Some("sleep interrupted"))
    }
}
