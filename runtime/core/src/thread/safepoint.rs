//! The list of threads, and stopping them all.

use std::ptr::NonNull;

use parking_lot::Mutex;

use super::Thread;
use super::status::RequestsSeen;

struct Member(NonNull<Thread>);

// SAFETY: another thread follows the pointer only to use atomics, or once the owner has stopped.
unsafe impl Send for Member {}

/// Held for the whole of a safepoint, so no thread comes or goes during one.
static THREADS: Mutex<Vec<Member>> = Mutex::new(Vec::new());

/// The thread must be safe.
pub(super) fn register(thread: NonNull<Thread>) {
    THREADS.lock().push(Member(thread));
}

/// The thread must be safe.
pub(super) fn unregister(thread: NonNull<Thread>) {
    THREADS.lock().retain(|member| member.0 != thread);
}

/// Every thread, stopped. No object moves while it is borrowed.
pub struct World<'a> {
    members: &'a [Member],
    current: NonNull<Thread>,
}

impl World<'_> {
    pub fn threads(&self) -> impl Iterator<Item = &Thread> {
        // SAFETY: registered threads are alive, and all but the current one are stopped.
        self.members.iter().map(|member| unsafe { member.0.as_ref() })
    }

    pub fn threads_mut(&mut self) -> impl Iterator<Item = &mut Thread> {
        // SAFETY: as above; each thread is listed once, and the current one has lent itself to the world.
        self.members.iter().map(|member| unsafe { &mut *member.0.as_ptr() })
    }

    /// The thread that stopped the others.
    pub fn current(&self) -> &Thread {
        // SAFETY: it has lent itself to the world.
        unsafe { self.current.as_ref() }
    }

    pub(crate) fn current_mut(&mut self) -> &mut Thread {
        // SAFETY: it has lent itself to the world.
        unsafe { self.current.as_mut() }
    }

    fn others(&self) -> impl Iterator<Item = &Thread> {
        self.threads().filter(|&thread| NonNull::from(thread) != self.current)
    }
}

impl Thread {
    /// Runs `action` while every other thread is stopped. It must not run Java code.
    pub fn stop_world<R>(&mut self, action: impl FnOnce(&mut World) -> R) -> R {
        let members = self.blocking(|| THREADS.lock());
        let mut world = World { members: &members, current: NonNull::from(self) };
        for thread in world.others() {
            thread.status.request_stop();
            thread.stack.arm();
        }
        let seen = RequestsSeen::ensure();
        world.others().for_each(|thread| thread.status.wait_until_safe(&seen));
        let result = action(&mut world);
        world.others().for_each(|thread| thread.status.resume());
        drop(members);
        // A collection may have left them work.
        super::release_daemons();
        result
    }
}
