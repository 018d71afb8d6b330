//! Threads joining and leaving the VM.

use std::cell::Cell;
use std::io;
use std::marker::PhantomPinned;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::mpsc;

use parking_lot::{Condvar, Mutex};

use super::stack::{self, Stack};
use super::status::Status;
use super::{Handle, JavaStatus, Position, Result, Signals, Thread, monitor, safepoint};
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
    static CURRENT: Cell<Option<NonNull<Thread>>> = const { Cell::new(None) };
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
        // SAFETY: the call has no precondition.
        os_id: unsafe { libc::gettid() },
        is_tentative: false,
        hash_seed: Cell::new(ARBITRARY_SEED),
        allocation: Default::default(),
        defining: Vec::new(),
        diverted: Vec::new(),
        _shared: PhantomPinned,
    }));
    let pointer = NonNull::from(&mut *thread);
    CURRENT.set(Some(pointer));
    safepoint::register(pointer);
    thread.status.leave_safe();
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

/// Runs `body` on a new OS thread of the VM. If the thread cannot join the VM, `body` is dropped.
pub fn spawn(
    name: &str,
    stack_size: usize,
    body: impl FnOnce(&mut Thread) + Send + 'static,
) -> io::Result<std::thread::JoinHandle<()>> {
    let builder = std::thread::Builder::new().name(name.replace('\0', "")).stack_size(stack::native_size(stack_size));
    builder.spawn(move || {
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

    /// `Thread.start`: runs `object` on a new OS thread, and returns once that is alive.
    pub fn start(&mut self, object: Handle, name: &str, stack_size: usize) -> Result<()> {
        let kind = if jdk::THREAD_DAEMON.of(object.get(self)) { ThreadKind::Daemon } else { ThreadKind::User };
        let root = vm().roots.add(Some(object.get(self)));
        let root = self.require_metadata(root)?;
        let (alive, is_alive) = mpsc::sync_channel(1);
        let spawned = spawn(name, stack_size, move |thread| {
            let Some(object) = root.load(thread) else { return };
            thread.adopt(object, kind);
            let _ = alive.send(());
            if jdk::release() > 17 || !object.get(thread).get(&jdk::THREAD_STILLBORN) {
                // What `run` throws is reported as the thread ends.
                let _ = jdk::THREAD_RUN.call(thread, &[object.into()]);
            }
        });
        let started = spawned.is_ok() && self.blocking(|| is_alive.recv().is_ok());
        vm().roots.remove(root);
        const CAUSE: &str = "unable to create native thread: possibly out of memory or process/resource limits reached";
        if started { Ok(()) } else { Err(self.throw(&jdk::OUT_OF_MEMORY_ERROR, CAUSE)) }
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
        vm().library.thread_ending(self);
        monitor::enter(self, object);
        self.set_java_status(JavaStatus::Terminated);
        object.get(self).set(&jdk::THREAD_SIGNALS, 0);
        let _ = monitor::notify(self, object, true);
        monitor::exit_all(self);
        (self.object, self.current, self.scoped_values) = (0, 0, 0);
        if std::mem::replace(&mut self.kind, ThreadKind::Internal) == ThreadKind::User {
            *USER_THREADS.lock() -= 1;
            USER_THREAD_ENDED.notify_all();
        }
    }
}
