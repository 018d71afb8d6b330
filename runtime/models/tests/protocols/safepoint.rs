//! A stopped thread and its stopper never touch the heap at once, and neither waits for ever.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use loom::sync::atomic::AtomicBool;
use loom::thread;

use crate::status::{RequestsSeen, Status};
use crate::{Plain, check};

fn collect(status: &Status, heap: &Plain) {
    status.request_stop();
    status.wait_until_safe(&RequestsSeen::ensure());
    heap.add(10);
    status.resume();
}

#[test]
fn a_thread_goes_in_and_out_of_native_code_across_two_safepoints() {
    check(3, || {
        let shared = Arc::new((Status::new_safe(), Plain::default()));
        let (status, heap) = &*shared;
        let own = Arc::clone(&shared);
        let mutator = thread::spawn(move || {
            let (status, heap) = &*own;
            for _ in 0..2 {
                status.leave_safe();
                heap.add(1);
                status.enter_safe();
            }
        });
        collect(status, heap);
        collect(status, heap);
        mutator.join().unwrap();
        assert_eq!(heap.add(0), 22);
    });
}

#[test]
fn a_running_thread_stops_at_a_poll() {
    check(3, || {
        let shared = Arc::new((Status::new_safe(), Plain::default(), AtomicBool::new(false)));
        let (status, heap, is_done) = &*shared;
        status.leave_safe();
        let own = Arc::clone(&shared);
        let collector = thread::spawn(move || {
            collect(&own.0, &own.1);
            own.2.store(true, Relaxed);
        });
        heap.add(1);
        while !status.is_stop_requested() {
            assert!(!is_done.load(Relaxed), "the collection did not wait");
            thread::yield_now();
        }
        assert!(status.is_running(), "a request to stop does not make the thread safe");
        status.enter_safe();
        status.leave_safe();
        assert_eq!(heap.add(1), 12);
        collector.join().unwrap();
    });
}
