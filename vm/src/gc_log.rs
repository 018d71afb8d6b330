//! What `-Xlog:gc` says, in the words that log viewers know from HotSpot's collector of the same name.

use std::sync::Once;

use merapi_classlib::management;
use merapi_runtime::heap::{Collector, Outcome, Pause, Request};
use merapi_runtime::vm;

use crate::log::Log;

/// Writes the first line, by which a viewer picks its parser.
pub fn introduce(log: &Log) {
    static INTRODUCED: Once = Once::new();
    INTRODUCED.call_once(|| {
        log.write(match vm().heap.collector() {
            Collector::Serial => "Using Serial",
            Collector::Parallel => "Using Parallel",
            Collector::GarbageFirst => "Using G1",
        })
    });
}

/// `GC(3) Pause Young (Allocation Failure) 24M->2M(96M) 1.250ms`
pub fn describe(log: &Log, request: Request, outcome: &Outcome) {
    introduce(log);
    let Outcome { before, after, kind, pause, .. } = outcome;
    let cause = management::cause_of_collection(request, outcome);
    let what = match kind {
        Pause::Young if vm().heap.collector() == Collector::GarbageFirst => format!("Young (Normal) ({cause})"),
        Pause::Young => format!("Young ({cause})"),
        Pause::ConcurrentStart => format!("Young (Concurrent Start) ({cause})"),
        Pause::Mixed => format!("Young (Mixed) ({cause})"),
        Pause::Remark { .. } => "Remark".to_owned(),
        Pause::Full => format!("Full ({cause})"),
    };
    let number = before.young.count + before.full.count + before.remarks.count;
    let [before, after, size] = [before.used(), after.used(), after.committed()].map(|bytes| bytes >> 20);
    let milliseconds = pause.as_secs_f64() * 1000.0;
    log.write(format_args!("GC({number}) Pause {what} {before}M->{after}M({size}M) {milliseconds:.3}ms"));
}
