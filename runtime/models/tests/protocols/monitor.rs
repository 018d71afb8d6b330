//! A monitor has one owner at a time, and loses no wake-up.
//!
//! The queue here takes the steps of the runtime's `monitor.rs`, for one object and without the spinning.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use loom::sync::atomic::{AtomicBool, AtomicU32};
use loom::sync::{Mutex, Notify};
use loom::thread;

use crate::lock_word::{self, CONTENDED, LOCKED};
use crate::{Plain, check};

const HASH: u32 = 0x40;

#[derive(Default)]
struct Parked {
    is_woken: AtomicBool,
    event: Notify,
}

impl Parked {
    fn park(&self) {
        while !self.is_woken.load(Acquire) {
            self.event.wait();
        }
    }
}

#[derive(Default)]
struct Queue {
    contending: VecDeque<Arc<Parked>>,
    waiting: Vec<Arc<Parked>>,
}

#[derive(Default)]
struct Object {
    word: AtomicU32,
    queue: Mutex<Queue>,
    field: Plain,
}

impl Object {
    fn enter(&self) {
        if !lock_word::try_lock(&self.word, LOCKED) {
            self.lock_contended();
        }
    }

    fn lock_contended(&self) {
        while !lock_word::try_lock(&self.word, LOCKED | CONTENDED) {
            let (parked, mut queue) = (Arc::<Parked>::default(), self.queue.lock().unwrap());
            if lock_word::contend(&self.word) {
                queue.contending.push_back(Arc::clone(&parked));
                drop(queue);
                parked.park();
            }
        }
    }

    fn exit(&self) {
        let heir = lock_word::unlock(&self.word).then(|| self.queue.lock().unwrap().contending.pop_front());
        if let Some(heir) = heir.flatten() {
            heir.is_woken.store(true, Release);
            heir.event.notify();
        }
    }

    fn wait(&self) {
        let parked = Arc::<Parked>::default();
        self.queue.lock().unwrap().waiting.push(Arc::clone(&parked));
        self.exit();
        parked.park();
        self.lock_contended();
    }

    fn notify_all(&self) {
        let queue = &mut *self.queue.lock().unwrap();
        for parked in queue.waiting.drain(..) {
            queue.contending.push_back(parked);
            self.word.fetch_or(CONTENDED, Relaxed);
        }
    }

    fn synchronized(&self, body: fn(&Object)) {
        self.enter();
        body(self);
        self.exit();
    }
}

/// Runs each task in a thread of its own, and then checks the field and the header.
fn run(preemptions: usize, tasks: &'static [fn(&Object)], field: u32, header: u32) {
    check(preemptions, move || {
        let object = Arc::<Object>::default();
        let spawn = |&task: &fn(&Object)| {
            let object = Arc::clone(&object);
            thread::spawn(move || task(&object))
        };
        let threads: Vec<_> = tasks[1..].iter().map(spawn).collect();
        tasks[0](&object);
        threads.into_iter().for_each(|thread| thread.join().unwrap());
        assert_eq!((object.field.add(0), object.word.load(Relaxed)), (field, header));
    });
}

fn increment(object: &Object) {
    object.synchronized(|object| _ = object.field.add(1));
}

#[test]
fn three_threads_take_turns() {
    run(2, &[increment, increment, increment], 3, 0);
}

#[test]
fn locking_keeps_a_hash_that_is_installed_meanwhile() {
    run(2, &[increment, increment, |object| _ = object.word.fetch_or(HASH, Relaxed)], 2, HASH);
}

#[test]
fn every_notified_thread_wakes() {
    fn consume(object: &Object) {
        object.synchronized(|object| {
            while object.field.add(0) == 0 {
                object.wait();
            }
            object.field.add(1);
        });
    }
    fn produce(object: &Object) {
        object.synchronized(|object| {
            object.field.add(1);
            object.notify_all();
        });
    }
    run(1, &[consume, consume, produce], 3, 0);
}
