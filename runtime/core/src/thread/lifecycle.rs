//! Threads joining and leaving the VM.

use std::cell::Cell;
use std::io;
use std::marker::PhantomPinned;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicU32, Ordering};

use parking_lot::{Condvar, Mutex};

use super::stack::{self, Stack};
use super::status::Status;
use super::{Handle, JavaStatus, Position, Signals, Thread, monitor, safepoint};
use crate::{jdk, vm};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ThreadKind {
    /// Keeps the VM alive.
    User,
    Daemon,
    /// Has no `java.lang.Thread`.
    Internal,
}

thread_local! {
    pub(super) static CURRENT: Cell<Option<NonNull<Thread>>> = const { Cell::new(None) };
}

static USER_THREADS: Mutex<usize> = Mutex::new(0);
static USER_THREAD_ENDED: Condvar = Condvar::new();
static NEXT_SEED: AtomicU32 = AtomicU32::new(1);
/// For the identity hashes of a thread that has no `java.lang.Thread`.
const ARBITRARY_SEED: u32 = 0x2545_F491;

/// The VM thread of this OS thread, for code that is entered from C.
#[inline]
pub fn current() -> Option<NonNull<Thread>> {
    CURRENT.get()
}

/// Makes this OS thread a running thread of the VM, with no `java.lang.Thread` yet.
pub fn attach(stack_size: usize) -> io::Result<&'static mut Thread> {
    let thread = Box::leak(Box::new(Thread {
        jni_functions: vm().library.jni_functions(),
        stack: Stack::new(stack_size)?,
        top: Position::NONE,
        tlab: Default::default(),
        locks: monitor::LockStack::new(),
        exception: 0,
        helper_result: 0,
        status: Status::new_safe(),
        handles: Default::default(),
        object: 0,
        current: 0,
        scoped_values: 0,
        continuations: Default::default(),
        asynchronous_exception: 0,
        has_faulted: Default::default(),
        signals: Signals::take(),
        kind: ThreadKind::Internal,
        os_id: 0,
        is_tentative: false,
        hash_seed: Cell::new(ARBITRARY_SEED),
        allocation: Default::default(),
        defining: Vec::new(),
        diverted: Vec::new(),
        _shared: PhantomPinned,
    }));
    safepoint::register(NonNull::from(&mut *thread));
    thread.bind(stack_size);
    Ok(thread)
}

/// Takes a running thread out of the VM, ending its `java.lang.Thread` if it has one.
pub fn detach(thread: &'static mut Thread) {
    thread.end_java_thread();
    thread.retire_buffers();
    thread.become_safe();
    let pointer = NonNull::from(thread);
    safepoint::unregister(pointer);
    CURRENT.set(None);
    // SAFETY: `attach` leaked this box, and the list of threads no longer holds it.
    unsafe { Box::from_raw(pointer.as_ptr()) }.signals.give_back();
}

pub(super) fn os_thread(name: &str, stack_size: usize) -> std::thread::Builder {
    std::thread::Builder::new().name(name.replace('\0', "")).stack_size(stack::native_size(stack_size))
}

/// Runs `body` on a new OS thread of the VM. If the thread cannot join the VM, `body` is dropped.
pub fn spawn(
    name: &str,
    stack_size: usize,
    body: impl FnOnce(&mut Thread) + Send + 'static,
) -> io::Result<std::thread::JoinHandle<()>> {
    os_thread(name, stack_size).spawn(move || {
        if let Ok(thread) = attach(stack_size) {
            body(thread);
            detach(thread);
        }
    })
}

/// Waits until only daemon threads are left, besides the caller.
pub fn wait_for_user_threads(thread: &mut Thread) {
    let own = usize::from(thread.kind == ThreadKind::User);
    thread.blocking(|| USER_THREAD_ENDED.wait_while(&mut USER_THREADS.lock(), |count| *count > own));
}

impl Thread {
    /// Makes a safe thread that has no OS thread this one's, and running.
    pub(super) fn bind(&mut self, stack_size: usize) {
        CURRENT.set(Some(NonNull::from(&mut *self)));
        self.status.leave_safe();
        // SAFETY: the call has no precondition.
        self.os_id = unsafe { libc::gettid() };
        self.stack.fit_native_stack(stack_size);
    }

    pub fn kind(&self) -> ThreadKind {
        self.kind
    }

    /// Makes `object`, whose constructor need not have run, this thread's live `java.lang.Thread`.
    pub fn adopt(&mut self, object: Handle, kind: ThreadKind) {
        self.object = object.get(self).address();
        self.current = self.object;
        self.kind = kind;
        self.reseed_hashes();
        *USER_THREADS.lock() += usize::from(kind == ThreadKind::User);
        object.get(self).set(&jdk::THREAD_SIGNALS, &raw const *self.signals as i64);
        self.set_java_status(JavaStatus::Runnable);
        vm().library.thread_started(self);
    }

    /// Starts a sequence of identity hashes that depends only on how many have been started. So a program meets the same
    /// hashes whichever threads the VM has made for itself, and however much of the boot came from the cache.
    pub fn reseed_hashes(&self) {
        self.hash_seed.set(NEXT_SEED.fetch_add(1, Ordering::Relaxed).wrapping_mul(0x9E37_79B9) | 1);
    }

    /// Reports the pending exception as uncaught, ends the `java.lang.Thread` and wakes those who join it.
    pub fn end_java_thread(&mut self) {
        let Some(object) = self.root_nullable(self.object()) else { return };
        if let Err(thrown) = self.check() {
            let exception = self.catch(thrown);
            if let Err(thrown) = jdk::THREAD_DISPATCH_UNCAUGHT.call(self, &[object.into(), exception.into()]) {
                let class = self.catch(thrown).class(self);
                let name = object.get(self).get(&jdk::THREAD_NAME).map(crate::string::to_string).unwrap_or_default();
                crate::report!("\nException: {class} thrown from the UncaughtExceptionHandler in thread \"{name}\"");
            }
        }
        if jdk::THREAD_EXIT.call(self, &[object.into()]).is_err() {
            self.clear_exception();
        }
        self.disown(JavaStatus::Terminated);
    }

    /// Undoes [`Thread::adopt`].
    pub(super) fn disown(&mut self, status: JavaStatus) {
        let Some(object) = self.root_nullable(self.object()) else { return };
        vm().library.thread_ending(self);
        // Whoever starts a thread holds its monitor, so nobody has joined one that fails to start.
        if status == JavaStatus::Terminated {
            monitor::enter(self, object);
        }
        self.set_java_status(status);
        object.get(self).set(&jdk::THREAD_SIGNALS, 0);
        if status == JavaStatus::Terminated {
            let _ = monitor::notify(self, object, true);
        }
        monitor::exit_all(self);
        (self.object, self.current, self.scoped_values) = (0, 0, 0);
        if std::mem::replace(&mut self.kind, ThreadKind::Internal) == ThreadKind::User {
            *USER_THREADS.lock() -= 1;
            USER_THREAD_ENDED.notify_all();
        }
    }
}
