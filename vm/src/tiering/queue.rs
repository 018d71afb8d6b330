//! The compilations that are waiting, served hottest first.

use foldhash::HashMap;
use merapi_interpreter::Interpreter;
use merapi_runtime::code::CompiledCode;
use merapi_runtime::thread::HandleMark;
use merapi_runtime::{Method, Thread};
use parking_lot::{Condvar, Mutex};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Task {
    pub method: &'static Method,
    pub osr_bci: Option<u32>,
}

impl Task {
    pub fn of(code: &CompiledCode) -> Task {
        Task { method: code.method, osr_bci: code.osr_bci }
    }

    /// Whether it has code that is not due to be replaced.
    pub fn is_served(self) -> bool {
        Interpreter::code_for(self.method, self.osr_bci).is_some_and(|code| !code.is_stale())
    }
}

#[derive(Default)]
struct Tasks {
    /// Each with its heat, in order of arrival. The interpreter goes on reporting a method while it waits.
    waiting: Vec<(Task, u64)>,
    running: Option<Task>,
    /// How often each has been taken. One that will never compile has `u32::MAX`.
    attempts: HashMap<Task, u32>,
}

#[derive(Default)]
pub struct Queue {
    tasks: Mutex<Tasks>,
    added: Condvar,
    finished: Condvar,
}

impl Queue {
    /// Asks `is_wanted` once for each task, since under `-Xcomp` one that is turned away comes back at every call.
    pub fn admits(&self, task: Task, is_wanted: impl FnOnce() -> bool) -> bool {
        *self.tasks.lock().attempts.entry(task).or_insert_with(|| if is_wanted() { 0 } else { u32::MAX }) != u32::MAX
    }

    /// False if the task has been given up.
    pub fn add(&self, task: Task, heat: u64) -> bool {
        let tasks = &mut *self.tasks.lock();
        match tasks.waiting.iter_mut().find(|entry| entry.0 == task) {
            Some(entry) => entry.1 += heat,
            None if tasks.attempts.get(&task) == Some(&u32::MAX) => return false,
            None if tasks.running == Some(task) => {}
            None => {
                tasks.waiting.push((task, heat));
                self.added.notify_one();
            }
        }
        true
    }

    /// Waits for a task. Gives it, and how often it was taken before.
    ///
    /// A handle above `scope` keeps its class loaded until the next call. Tasks that are waiting keep nothing.
    pub fn take(&self, thread: &mut Thread, scope: HandleMark) -> (Task, u32) {
        thread.free_handles(scope);
        loop {
            thread.blocking(|| self.added.wait_while(&mut self.tasks.lock(), |tasks| tasks.waiting.is_empty()));
            if let Some(taken) = self.take_hottest(thread) {
                return taken;
            }
        }
    }

    fn take_hottest(&self, thread: &Thread) -> Option<(Task, u32)> {
        let mut tasks = self.tasks.lock();
        let hottest = (0..tasks.waiting.len()).rev().max_by_key(|&index| tasks.waiting[index].1)?;
        let (task, _) = tasks.waiting.remove(hottest);
        thread.keep_loaded(task.method.class());
        // What was hot a while ago counts for less than what is hot now.
        tasks.waiting.iter_mut().for_each(|entry| entry.1 -= entry.1 / 32);
        tasks.running = Some(task);
        let attempts = tasks.attempts.entry(task).or_default();
        Some((task, std::mem::replace(attempts, *attempts + 1)))
    }

    /// Takes back one attempt.
    pub fn refund(&self, task: Task) {
        if let Some(attempts) = self.tasks.lock().attempts.get_mut(&task).filter(|attempts| **attempts != u32::MAX) {
            *attempts = attempts.saturating_sub(1);
        }
    }

    /// Drops the tasks of the classes that are being unloaded.
    pub fn forget_dead(&self) {
        let mut tasks = self.tasks.lock();
        tasks.waiting.retain(|(task, _)| !task.method.class().cohort.is_dead());
        tasks.attempts.retain(|task, _| !task.method.class().cohort.is_dead());
    }

    pub fn finish(&self, task: Task, gives_up: bool) {
        let mut tasks = self.tasks.lock();
        tasks.running = None;
        tasks.attempts.extend(gives_up.then_some((task, u32::MAX)));
        self.finished.notify_all();
    }

    pub fn wait_for(&self, task: Task) {
        let is_pending =
            |tasks: &mut Tasks| tasks.running == Some(task) || tasks.waiting.iter().any(|entry| entry.0 == task);
        self.finished.wait_while(&mut self.tasks.lock(), is_pending);
    }
}
