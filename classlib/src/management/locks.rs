//! Who waits for whom: the owners of monitors and of `java.util.concurrent` locks, and cycles among them.

use foldhash::HashMap;
use merapi_runtime::jdk::{self, OWNABLE_SYNCHRONIZER, SYNCHRONIZER_OWNER};
use merapi_runtime::memory::reachable;
use merapi_runtime::thread::JavaStatus;
use merapi_runtime::{Handle, Obj, Result, Thread, World, monitor, string};

use super::threads::java_threads;

/// What a thread is blocked, waiting or parked on, and the `java.lang.Thread` that owns that.
#[derive(Clone, Copy)]
pub struct Obstacle<'w> {
    pub lock: Obj<'w>,
    pub owner: Option<Obj<'w>>,
    is_monitor: bool,
}

/// The `java.lang.Thread` that holds each monitor, by the address of its object.
pub struct Owners<'w>(HashMap<usize, Obj<'w>>);

fn has_status(thread: Obj<'_>, statuses: &[JavaStatus]) -> bool {
    statuses.iter().any(|&status| jdk::THREAD_STATUS.of(thread) == status as i32)
}

fn synchronizer_owner(object: Obj<'_>) -> Option<Obj<'_>> {
    OWNABLE_SYNCHRONIZER.is_superclass_of(object.class()).then(|| object.get(&SYNCHRONIZER_OWNER))?
}

impl<'w> Owners<'w> {
    pub fn new(world: &'w World) -> Owners<'w> {
        let held =
            |thread: &'w Thread| monitor::held(thread).filter_map(|lock| Some((lock.address(), thread.object()?)));
        Owners(world.threads().flat_map(held).collect())
    }

    pub fn obstacle(&self, thread: &'w Thread) -> Option<Obstacle<'w>> {
        if let Some(lock) = monitor::awaited(thread) {
            return Some(Obstacle { lock, owner: self.0.get(&lock.address()).copied(), is_monitor: true });
        }
        let parked =
            thread.object().filter(|&object| has_status(object, &[JavaStatus::Parked, JavaStatus::TimedParked]));
        let lock = parked?.get(&jdk::THREAD_PARK_BLOCKER)?;
        Some(Obstacle { lock, owner: synchronizer_owner(lock), is_monitor: false })
    }
}

/// The synchronizers that each `java.lang.Thread` owns, by its address. Only a walk of the heap can tell.
pub fn owned_synchronizers(world: &mut World) -> HashMap<usize, Vec<Handle>> {
    let mut owned: HashMap<usize, Vec<Handle>> = HashMap::default();
    let Some(class) = OWNABLE_SYNCHRONIZER.get() else { return owned };
    for synchronizer in reachable(world, |object| object.is_instance_of(class)) {
        if let Some(owner) = synchronizer_owner(synchronizer.get(world.current())) {
            owned.entry(owner.address()).or_default().push(synchronizer);
        }
    }
    owned
}

/// The same as text, for the end of a thread dump.
pub fn describe_synchronizers(world: &mut World) -> String {
    let (owned, mut text) = (owned_synchronizers(world), String::from("Locked ownable synchronizers:\n"));
    for owner in world.threads().filter_map(Thread::object) {
        let name = owner.get(&jdk::THREAD_NAME).map(string::to_string).unwrap_or_default();
        for lock in owned.get(&owner.address()).into_iter().flatten().map(|lock| lock.get(world.current())) {
            text += &format!("\t- <{:#018x}> (a {}), held by \"{name}\"\n", lock.address(), lock.class());
        }
    }
    text
}

/// The `java.lang.Thread`s that wait for each other in cycles.
pub fn deadlocked<'w>(world: &'w World, monitors_only: bool) -> Vec<Obj<'w>> {
    let owners = Owners::new(world);
    let waits_for = |(_, thread): (i64, _)| {
        let (obstacle, waiter) = (owners.obstacle(thread)?, Thread::object(thread)?);
        let counts = if obstacle.is_monitor { has_status(waiter, &[JavaStatus::Blocked]) } else { !monitors_only };
        Some((waiter, obstacle.owner.filter(|_| counts)?))
    };
    let edges: Vec<_> = java_threads(world).filter_map(waits_for).collect();
    in_cycles(&edges)
}

/// The same as an array, or null.
pub fn find_deadlocks(thread: &mut Thread, monitors_only: bool) -> Result<Option<Handle>> {
    let deadlocked: Vec<Handle> = thread.stop_world(|world| {
        deadlocked(world, monitors_only).into_iter().map(|object| world.current().root(object)).collect()
    });
    let class = jdk::THREAD.load(thread)?;
    (!deadlocked.is_empty()).then(|| thread.new_array_from(class, deadlocked, |_, object| Ok(Some(object)))).transpose()
}

/// Each thread waits for one other, so a walk that uses up its edges ends either nowhere or on its own path.
fn in_cycles<'w>(edges: &[(Obj<'w>, Obj<'w>)]) -> Vec<Obj<'w>> {
    let mut unwalked: HashMap<usize, Obj> = edges.iter().map(|&(from, to)| (from.address(), to)).collect();
    let mut cycles = Vec::new();
    for &(mut at, _) in edges {
        let mut path = Vec::new();
        while let Some(next) = unwalked.remove(&at.address()) {
            path.push(std::mem::replace(&mut at, next));
        }
        cycles.extend(path.into_iter().skip_while(|&step| step != at));
    }
    cycles
}
