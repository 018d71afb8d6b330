//! Thresholds on pools, and reports of collections. A thread of their own, started on first use, calls the listeners.

use std::cell::Cell;
use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};

use merapi_runtime::heap::Pool;
use merapi_runtime::{Handle, Result, Root, Thread, jdk, known_classes, known_methods, string, vm};
use parking_lot::{Condvar, Mutex};

use super::memory::{self, EXTENDED_COLLECTOR_IMPL};
use super::pools::{self, CONCURRENT, Collection, FULL, MANAGERS, POOLS, Pools};
use crate::boot::threads::start_system_thread;

known_classes! {
    SENSOR = "sun/management/Sensor";
}

known_methods! {
    TRIGGER = SENSOR."trigger" "(ILjava/lang/management/MemoryUsage;)V";
    CLEAR = SENSOR."clear" "()V";
    LAST_INFO = EXTENDED_COLLECTOR_IMPL."getLastGcInfo" "()Lcom/sun/management/GcInfo;";
    NOTIFY = EXTENDED_COLLECTOR_IMPL."createGCNotification"
        "(JLjava/lang/String;Ljava/lang/String;Ljava/lang/String;Lcom/sun/management/GcInfo;)V";
}

/// Each kind of threshold has a high and then a low mark, which the JDK sets alike.
const USAGE_HIGH: i32 = 901;
const COLLECTION_HIGH: i32 = 903;
/// A listener that never returns must not use up memory.
const MAX_BACKLOG: usize = 4096;

#[derive(Clone, Copy)]
struct Gauge {
    sensor: Option<Root>,
    /// Zero turns it off.
    threshold: usize,
    is_exceeded: bool,
}

enum Event {
    Exceeded { sensor: Root, pool: usize, figures: Pool },
    Relieved { sensor: Root },
    Collected(Collection),
}

struct Watch {
    /// For each pool: of its usage at any time, and after a collection.
    gauges: [[Gauge; 2]; POOLS.len()],
    reported_collectors: [bool; MANAGERS.len()],
    events: VecDeque<Event>,
}

static WATCH: Mutex<Watch> = Mutex::new(Watch {
    gauges: [[Gauge { sensor: None, threshold: 0, is_exceeded: false }; _]; _],
    reported_collectors: [false; _],
    events: VecDeque::new(),
});
static EVENT_QUEUED: Condvar = Condvar::new();

thread_local! {
    static BEING_REPORTED: Cell<Option<Collection>> = const { Cell::new(None) };
}

impl Watch {
    fn post(&mut self, event: Event) {
        if self.events.len() < MAX_BACKLOG {
            self.events.push_back(event);
            EVENT_QUEUED.notify_one();
        }
    }

    /// A usage threshold fires once when it is crossed, a collection threshold after every collection above it.
    fn check(&mut self, pool: usize, after_collection: bool, figures: Pool) {
        let gauge = &mut self.gauges[pool][usize::from(after_collection)];
        let Some(sensor) = gauge.sensor else { return };
        let is_exceeded = gauge.threshold != 0 && figures.used >= gauge.threshold;
        let was_exceeded = std::mem::replace(&mut gauge.is_exceeded, is_exceeded);
        if is_exceeded && (after_collection || !was_exceeded) {
            self.post(Event::Exceeded { sensor, pool, figures });
        } else if was_exceeded && !is_exceeded {
            self.post(Event::Relieved { sensor });
        }
    }

    fn check_usage(&mut self, pools: Pools) {
        pools.into_iter().enumerate().for_each(|(pool, figures)| self.check(pool, false, figures));
    }
}

pub fn announce(collection: Collection) {
    let mut watch = WATCH.lock();
    watch.check_usage(collection.before);
    watch.check_usage(collection.after);
    MANAGERS[collection.collector].1.iter().for_each(|&pool| watch.check(pool, true, collection.after[pool]));
    if watch.reported_collectors[collection.collector] {
        watch.post(Event::Collected(collection));
    }
}

pub fn set_sensor(thread: &mut Thread, bean: Option<Handle>, kind: i32, sensor: Handle) -> Result<()> {
    let pool = memory::pool_of(thread, bean)?;
    let root = vm().roots.add(Some(sensor.get(thread)));
    let root = thread.require_metadata(root)?;
    WATCH.lock().gauges[pool][usize::from(kind >= COLLECTION_HIGH)].sensor = Some(root);
    start_thread(thread);
    Ok(())
}

/// Gives the previous threshold.
pub fn set_threshold(thread: &mut Thread, bean: Option<Handle>, kind: i32, threshold: i64) -> Result<i64> {
    let pool = memory::pool_of(thread, bean)?;
    let threshold = usize::try_from(threshold)
        .map_err(|_| thread.throw(&jdk::ILLEGAL_ARGUMENT_EXCEPTION, "Invalid threshold value"))?;
    let (now, mut watch) = (pools::current(), WATCH.lock());
    let previous =
        std::mem::replace(&mut watch.gauges[pool][usize::from(kind >= COLLECTION_HIGH)].threshold, threshold);
    if kind == USAGE_HIGH {
        watch.check_usage(now);
    }
    Ok(previous as i64)
}

pub fn report_collections(thread: &mut Thread, bean: Option<Handle>, enabled: bool) -> Result<()> {
    let collector = memory::manager_of(thread, bean)?;
    WATCH.lock().reported_collectors[collector] = enabled;
    start_thread(thread);
    Ok(())
}

/// The collection that this thread is telling listeners of. Others may have followed it.
pub fn being_reported() -> Option<Collection> {
    BEING_REPORTED.get()
}

fn start_thread(thread: &mut Thread) {
    static STARTED: AtomicBool = AtomicBool::new(false);
    if !STARTED.swap(true, Ordering::Relaxed) {
        start_system_thread(thread, "Notification Thread", serve);
    }
}

fn serve(thread: &mut Thread) {
    loop {
        let event = thread.blocking(|| {
            let mut watch = WATCH.lock();
            EVENT_QUEUED.wait_while(&mut watch, |watch| watch.events.is_empty());
            watch.events.pop_front()
        });
        // Nobody is there to catch what a listener throws.
        if event.is_some_and(|event| thread.scope(|thread| deliver(thread, event).is_err())) {
            thread.clear_exception();
        }
    }
}

fn deliver(thread: &mut Thread, event: Event) -> Result<()> {
    match event {
        Event::Exceeded { sensor, pool, figures } => {
            let usage = memory::usage_of(thread, pool, figures)?;
            TRIGGER.call(thread, &[sensor.load(thread).into(), 1.into(), usage.into()])
        }
        Event::Relieved { sensor } => CLEAR.call(thread, &[sensor.load(thread).into()]),
        Event::Collected(collection) => {
            let bean = memory::manager_bean(thread, collection.collector)?.into();
            BEING_REPORTED.set(Some(collection));
            let info = LAST_INFO.call(thread, &[bean]);
            BEING_REPORTED.set(None);
            let info = info?;
            let action = match collection.collector {
                CONCURRENT => "end of concurrent GC pause",
                FULL => "end of major GC",
                _ => "end of minor GC",
            };
            let mut arguments = vec![bean, (collection.end.as_millis() as i64).into()];
            for text in [MANAGERS[collection.collector].0, action, collection.cause] {
                arguments.push(string::from_str(thread, text)?.into());
            }
            arguments.push(info);
            NOTIFY.call(thread, &arguments)
        }
    }
    .map(drop)
}
