//! The beans of memory pools and managers.

use std::ffi::c_char;
use std::sync::OnceLock;

use merapi_runtime::heap::Pool;
use merapi_runtime::jdk::{self, KnownClass};
use merapi_runtime::{Handle, Loader, Result, Root, Thread, Value, known_classes, string, vm};

use super::notifications;
use super::pools::{self, FULL, MANAGERS, OLD, POOLS};
use crate::binding::Reference;
use crate::options;

known_classes! {
    MEMORY_USAGE = "java/lang/management/MemoryUsage";
    POOL_BEAN = "java/lang/management/MemoryPoolMXBean";
    MANAGER_BEAN = "java/lang/management/MemoryManagerMXBean";
    POOL_IMPL = "sun/management/MemoryPoolImpl";
    MANAGER_IMPL = "sun/management/MemoryManagerImpl";
    COLLECTOR_IMPL = "sun/management/GarbageCollectorImpl";
    pub(super) EXTENDED_COLLECTOR_IMPL = "com/sun/management/internal/GarbageCollectorExtImpl";
}

const UNDEFINED: i64 = -1;

static POOL_BEANS: [OnceLock<Root>; POOLS.len()] = [const { OnceLock::new() }; _];
static MANAGER_BEANS: [OnceLock<Root>; MANAGERS.len()] = [const { OnceLock::new() }; _];

/// The object in `cell`, which `make` gives at first. Of threads that race, all get the winner's.
fn cached(
    thread: &mut Thread,
    cell: &OnceLock<Root>,
    make: impl FnOnce(&mut Thread) -> Result<Handle>,
) -> Result<Option<Handle>> {
    if cell.get().is_none() {
        let root = vm().roots.add(Some(make(thread)?.get(thread)));
        cell.set(thread.require_metadata(root)?).unwrap_or_else(|loser| vm().roots.remove(loser));
    }
    Ok(cell.get().and_then(|root| root.load(thread)))
}

fn pool_bean(thread: &mut Thread, pool: usize) -> Result<Option<Handle>> {
    cached(thread, &POOL_BEANS[pool], |thread| {
        let (class, name) = (POOL_IMPL.load(thread)?, string::from_str(thread, POOLS[pool])?);
        // A threshold starts at zero where it is supported. One on a young pool's usage would mean nothing.
        let threshold = |is_supported| Value::Long(if is_supported { 0 } else { UNDEFINED });
        let arguments = [name.into(), (pool <= OLD).into(), threshold(pool >= OLD), threshold(pool <= OLD)];
        thread.construct(class, "(Ljava/lang/String;ZJJ)V", &arguments)
    })
}

pub fn manager_bean(thread: &mut Thread, manager: usize) -> Result<Option<Handle>> {
    cached(thread, &MANAGER_BEANS[manager], |thread| {
        // An image may lack the module `jdk.management`.
        let extended = Loader::boot().load(thread, EXTENDED_COLLECTOR_IMPL.name())?;
        let class = match extended {
            _ if manager > FULL => MANAGER_IMPL.load(thread)?,
            Some(class) => class,
            None => COLLECTOR_IMPL.load(thread)?,
        };
        let name = string::from_str(thread, MANAGERS[manager].0)?;
        thread.construct(class, "(Ljava/lang/String;)V", &[name.into()])
    })
}

fn index_of(thread: &mut Thread, beans: &[OnceLock<Root>], bean: Option<Handle>) -> Result<usize> {
    let bean = bean.map(|bean| bean.get(thread));
    let index = beans.iter().position(|cell| cell.get().is_some_and(|root| root.get(thread) == bean));
    index.ok_or_else(|| thread.throw(&jdk::ILLEGAL_ARGUMENT_EXCEPTION, "Not a memory pool or manager of this VM"))
}

pub fn pool_of(thread: &mut Thread, bean: Option<Handle>) -> Result<usize> {
    index_of(thread, &POOL_BEANS, bean)
}

pub fn manager_of(thread: &mut Thread, bean: Option<Handle>) -> Result<usize> {
    index_of(thread, &MANAGER_BEANS, bean)
}

fn bean_array(
    thread: &mut Thread,
    class: &KnownClass,
    indices: impl Iterator<Item = usize>,
    bean: fn(&mut Thread, usize) -> Result<Option<Handle>>,
) -> Result<Handle> {
    let class = class.load(thread)?;
    thread.new_array_from(class, indices.collect::<Vec<_>>(), bean)
}

/// The pools of a manager, or all.
pub fn pools(thread: &mut Thread, manager: Option<Handle>) -> Result<Handle> {
    let manager = manager.map(|_| manager_of(thread, manager)).transpose()?;
    let chosen = (0..POOLS.len()).filter(|pool| manager.is_none_or(|manager| MANAGERS[manager].1.contains(pool)));
    bean_array(thread, &POOL_BEAN, chosen, pool_bean)
}

/// The managers of a pool, or all.
pub fn managers(thread: &mut Thread, pool: Option<Handle>) -> Result<Handle> {
    let pool = pool.map(|_| pool_of(thread, pool)).transpose()?;
    let chosen = pools::managers().filter(|&manager| pool.is_none_or(|pool| MANAGERS[manager].1.contains(&pool)));
    bean_array(thread, &MANAGER_BEAN, chosen, manager_bean)
}

/// The limit of a pool. Only the old generation has one of its own: it may grow to fill the heap.
pub fn maximum(pool: usize) -> Option<usize> {
    (pool == OLD).then(|| vm().heap.usage().max)
}

fn new_usage(thread: &mut Thread, initial: Option<u64>, figures: Pool, maximum: Option<usize>) -> Result<Handle> {
    let maximum = maximum.map_or(UNDEFINED, |maximum| maximum.max(figures.committed) as i64);
    let initial = initial.map_or(UNDEFINED, |initial| initial as i64);
    let (class, arguments) =
        (MEMORY_USAGE.load(thread)?, [initial, figures.used as i64, figures.committed as i64, maximum]);
    thread.construct(class, "(JJJJ)V", &arguments.map(Value::Long))
}

/// A `MemoryUsage`.
pub fn usage_of(thread: &mut Thread, pool: usize, figures: Pool) -> Result<Handle> {
    new_usage(thread, Some(0), figures, maximum(pool))
}

pub fn pool_usage(thread: &mut Thread, bean: Option<Handle>) -> Result<Handle> {
    pool_of(thread, bean).and_then(|pool| usage_of(thread, pool, pools::current()[pool]))
}

pub fn peak_usage(thread: &mut Thread, bean: Option<Handle>) -> Result<Handle> {
    pool_of(thread, bean).and_then(|pool| usage_of(thread, pool, pools::peak(pool)))
}

pub fn collection_usage(thread: &mut Thread, bean: Option<Handle>) -> Result<Option<Handle>> {
    let pool = pool_of(thread, bean)?;
    (pool <= OLD).then(|| usage_of(thread, pool, pools::after_collection(pool))).transpose()
}

pub fn total_usage(thread: &mut Thread, of_heap: bool) -> Result<Handle> {
    let all = pools::current();
    let parts = if of_heap { &all[..=OLD] } else { &all[OLD + 1..] };
    let sum = |figure: fn(&Pool) -> usize| parts.iter().map(figure).sum();
    let total = Pool { used: sum(|pool| pool.used), committed: sum(|pool| pool.committed) };
    let initial = options().heap.initial_size.filter(|_| of_heap).or(Some(0));
    new_usage(thread, initial, total, maximum(OLD).filter(|_| of_heap))
}

/// A `jmmExtAttributeInfo`.
#[repr(C)]
pub struct ExtraAttribute {
    name: *const c_char,
    basic_type: u8,
    description: *const c_char,
}

/// The JDK requires that a `GcInfo` has at least one attribute of the collector's own.
pub fn describe_extra_attributes(
    _: &mut Thread,
    _bean: Reference,
    first: *mut ExtraAttribute,
    _count: i32,
) -> Result<i32> {
    let (name, description) = (c"PauseNanoseconds".as_ptr(), c"How long the program was stopped".as_ptr());
    // SAFETY: C passes room for as many attributes as it was told there are.
    unsafe { first.write(ExtraAttribute { name, basic_type: b'J', description }) };
    Ok(1)
}

/// A `jmmGCStat`.
#[repr(C)]
pub struct CollectionReport {
    number: i64,
    start: i64,
    end: i64,
    before: Reference,
    after: Reference,
    extra_capacity: i32,
    extra: *mut i64,
    extra_count: i32,
}

pub fn last_collection(thread: &mut Thread, bean: Option<Handle>, report: *mut CollectionReport) -> Result<()> {
    let manager = manager_of(thread, bean)?;
    // SAFETY: C passes a report with its two arrays and room for the extra attribute.
    let report = unsafe { &mut *report };
    report.number = 0;
    let Some(collection) = notifications::being_reported().or_else(|| pools::last_collection(manager)) else {
        return Ok(());
    };
    for (array, figures) in [(report.before, collection.before), (report.after, collection.after)] {
        // SAFETY: as above.
        let Some(array) = (unsafe { array.resolve(thread) }) else { continue };
        for (pool, figures) in figures.into_iter().enumerate() {
            let usage = usage_of(thread, pool, figures)?;
            array.get(thread).set_element(pool, Some(usage.get(thread)));
        }
    }
    let [start, end] =
        [collection.end.saturating_sub(collection.pause), collection.end].map(|at| at.as_millis() as i64);
    (report.number, report.start, report.end, report.extra_count) = (collection.number as i64, start, end, 1);
    // SAFETY: as above.
    unsafe { report.extra.write(collection.pause.as_nanos() as i64) };
    Ok(())
}
