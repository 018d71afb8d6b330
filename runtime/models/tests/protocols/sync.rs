//! loom's types, with the interface of `parking_lot`.

use loom::sync::MutexGuard;
pub use loom::sync::atomic::{AtomicU32, fence};

/// The model runs the fences that the kernel would stand in for.
pub fn can_fence_others() -> bool {
    false
}

pub fn fence_others() {}

pub struct Mutex<T>(loom::sync::Mutex<T>);

/// Empty only during a wait.
pub struct Guard<'a, T>(Option<MutexGuard<'a, T>>);

impl<T> Mutex<T> {
    pub fn new(value: T) -> Self {
        Mutex(loom::sync::Mutex::new(value))
    }

    pub fn lock(&self) -> Guard<'_, T> {
        Guard(Some(self.0.lock().unwrap()))
    }
}

pub struct Condvar(loom::sync::Condvar);

impl Condvar {
    pub fn new() -> Self {
        Condvar(loom::sync::Condvar::new())
    }

    pub fn notify_all(&self) {
        self.0.notify_all();
    }

    pub fn wait_while<T>(&self, guard: &mut Guard<'_, T>, mut condition: impl FnMut(&mut T) -> bool) {
        while condition(guard.0.as_mut().unwrap()) {
            guard.0 = guard.0.take().map(|held| self.0.wait(held).unwrap());
        }
    }
}
