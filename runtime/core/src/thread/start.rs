//! Starting a Java thread. Its parent makes it whole and alive, and so need not wait for the system to run it.

use std::io;
use std::ptr::NonNull;
use std::sync::Arc;

use parking_lot::Mutex;

use super::lifecycle::{self, CURRENT, ThreadKind};
use super::{Handle, JavaStatus, Result, Thread};
use crate::{abort_boot, jdk};

/// A live thread of the VM that is safe, and has no OS thread.
struct Unborn {
    thread: NonNull<Thread>,
    name: String,
    stack_size: usize,
    is_daemon: bool,
    body: fn(&mut Thread),
}

// SAFETY: the thread belongs to no OS thread, and only the holder of this may bind it to one.
unsafe impl Send for Unborn {}

/// Whether new daemon threads are held back, and those that are.
static HELD_BACK: Mutex<(bool, Vec<Unborn>)> = Mutex::new((false, Vec::new()));

/// While this is on, a daemon thread that is started gets no OS thread until [`release_daemons`], which the
/// first safepoint calls.
///
/// Those of the boot only wait for a collection or a signal, and a short program has ended before either comes.
pub fn hold_back_daemons(holds_back: bool) {
    HELD_BACK.lock().0 = holds_back;
}

pub fn release_daemons() {
    let (_, held) = std::mem::take(&mut *HELD_BACK.lock());
    if let Err((unborn, error)) = held.into_iter().try_for_each(Unborn::launch) {
        abort_boot(format_args!("Could not start the thread \"{}\": {error}", unborn.name));
    }
}

impl Unborn {
    /// The OS thread is no longer its own thread's afterwards.
    fn new(
        name: &str,
        stack_size: usize,
        set_up: impl FnOnce(&mut Thread) -> Result<()>,
        body: fn(&mut Thread),
    ) -> Option<Unborn> {
        let thread = lifecycle::attach(stack_size).ok()?;
        if thread.scope(set_up).is_err() {
            give_up(thread);
            return None;
        }
        let is_daemon = thread.kind == ThreadKind::Daemon;
        thread.os_id = 0;
        thread.become_safe();
        Some(Unborn { thread: thread.into(), name: name.into(), stack_size, is_daemon, body })
    }

    /// If this fails, the OS thread is no longer its own thread's.
    fn start(self) -> bool {
        if self.is_daemon
            && let (true, held) = &mut *HELD_BACK.lock()
        {
            held.push(self);
            return true;
        }
        self.launch().map_err(|(unborn, _)| give_up(unborn.bind())).is_ok()
    }

    fn launch(self) -> std::result::Result<(), (Unborn, io::Error)> {
        let builder = lifecycle::os_thread(&self.name, self.stack_size);
        let parcel = Arc::new(Mutex::new(Some(self)));
        let for_child = Arc::clone(&parcel);
        let spawned = builder.spawn(move || {
            let unborn = for_child.lock().take();
            unborn.into_iter().for_each(Unborn::live);
        });
        spawned.map(drop).or_else(|error| parcel.lock().take().map_or(Ok(()), |unborn| Err((unborn, error))))
    }

    /// Makes it this OS thread's, and running.
    fn bind(&self) -> &'static mut Thread {
        // SAFETY: the thread is alive until it is detached, and is this value's alone.
        let thread = unsafe { &mut *self.thread.as_ptr() };
        thread.bind(self.stack_size);
        thread
    }

    fn live(self) {
        let thread = self.bind();
        (self.body)(thread);
        lifecycle::detach(thread);
    }
}

impl Thread {
    /// `Thread.start`.
    pub fn start(&mut self, object: Handle, name: &str, stack_size: usize) -> Result<()> {
        let kind = if jdk::THREAD_DAEMON.of(object.get(self)) { ThreadKind::Daemon } else { ThreadKind::User };
        let adopt = |child: &mut Thread| {
            // The parent's handle stays up to date while it waits.
            child.adopt(object, kind);
            Ok(())
        };
        self.start_with(name, stack_size, adopt, |thread| {
            let Some(object) = thread.root_nullable(thread.object()) else { return };
            if jdk::release() > 17 || !object.get(thread).get(&jdk::THREAD_STILLBORN) {
                // What `run` throws is reported as the thread ends.
                let _ = jdk::THREAD_RUN.call(thread, &[object.into()]);
            }
        })
    }

    /// Runs `body` on a new thread. `set_up` must give that its `java.lang.Thread`, and runs as it, but on this OS thread.
    pub fn start_with(
        &mut self,
        name: &str,
        stack_size: usize,
        set_up: impl FnOnce(&mut Thread) -> Result<()>,
        body: fn(&mut Thread),
    ) -> Result<()> {
        let own = NonNull::from(&mut *self);
        let started = self.blocking(|| {
            let unborn = Unborn::new(name, stack_size, set_up, body);
            CURRENT.set(Some(own));
            let started = unborn.is_some_and(Unborn::start);
            CURRENT.set(Some(own));
            started
        });
        const CAUSE: &str = "unable to create native thread: possibly out of memory or process/resource limits reached";
        if started { Ok(()) } else { Err(self.throw(&jdk::OUT_OF_MEMORY_ERROR, CAUSE)) }
    }
}

/// Takes a running thread that could not be started out of the VM.
fn give_up(thread: &'static mut Thread) {
    thread.clear_exception();
    thread.disown(JavaStatus::New);
    lifecycle::detach(thread);
}
