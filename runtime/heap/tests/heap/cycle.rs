//! The garbage-first collector frees the old generation with no full collection, whatever the program does meanwhile.

use std::time::Duration;

use fastrand::Rng;
use merapi_heap::ShapeKind::{FinalReference, WeakReference};
use merapi_heap::*;

use crate::world::*;

const NAME: usize = 16;

/// With no background thread and no allocation, marking advances only in the pauses that a test asks for.
fn world() -> World {
    World::new(Config {
        background_thread: false,
        max_tenuring_threshold: 0,
        young: Some(8 * MB),
        ..garbage_first(64 * MB)
    })
}

fn start_marking(world: &mut World) {
    assert_eq!(world.collect(Request::Marking).kind, Pause::ConcurrentStart);
}

/// Returns the references to be enqueued.
fn finish_marking(world: &mut World) -> Vec<ObjectRef> {
    let mut pauses = std::iter::repeat_with(|| world.collect(Request::Marking));
    pauses.find(|outcome| outcome.kind != Pause::Remark { finished: false }).unwrap().references
}

/// Allocates, which lets the marker catch up.
fn let_marker_work(world: &mut World) {
    world.make(world.bytes, Some(200 * KB)).unwrap();
}

/// Replaces the nodes of a table at random, and returns the kinds of all pauses.
fn churn(world: &mut World, nodes: usize, replacements: usize) -> Vec<Pause> {
    let (table, mut rng) = (world.root(world.array, Some(nodes)), Rng::with_seed(1));
    let big = world.define(ShapeKind::Instance, 200, &[LEFT]);
    for step in 0..nodes + replacements {
        let (node, index) = (world.make(big, None).unwrap(), if step < nodes { step } else { rng.usize(..nodes) });
        write(node + NAME, index);
        set(world.roots.strong[table], element(index), node);
    }
    let name = |index| read::<usize>(get(world.roots.strong[table], element(index)) + NAME);
    assert!((0..nodes).all(|index| name(index) == index));
    std::mem::take(&mut world.pauses)
}

#[test]
fn steady_replacement_needs_no_full_collection() {
    for background_thread in [false, true] {
        let config = Config { background_thread, verify: false, ..garbage_first(64 * MB) };
        let pauses =
            churn(&mut World::new(Config { pause_target: Duration::from_secs(1), ..config }), 80_000, 1_000_000);
        assert!(pauses.contains(&Pause::Mixed) && !pauses.contains(&Pause::Full), "{pauses:?}");
    }
}

#[test]
fn a_pause_that_runs_out_of_time_is_followed_by_another() {
    let world = &mut world();
    churn(world, 20_000, 0);
    world.collect(Request::Full);
    start_marking(world);
    assert_eq!(world.collect(Request::Marking).kind, Pause::Remark { finished: false });
    finish_marking(world);
    assert_eq!(world.pauses.last(), Some(&Pause::Remark { finished: true }));
}

#[test]
fn the_regions_with_most_garbage_go_first() {
    const PER_REGION: usize = 32;
    let world = &mut world();
    (0..3 * PER_REGION).for_each(|_| _ = world.root(world.bytes, Some(8 * KB - 16)));
    world.collect(Request::Young);
    world.roots.strong.sort();
    let before = world.roots.strong.clone();
    for (region, alive) in world.roots.strong.chunks_mut(PER_REGION).zip([4, 31, 2]) {
        region[alive..].fill(0);
    }
    start_marking(world);
    finish_marking(world);
    (0..8).for_each(|_| let_marker_work(world));
    for expected in [[false, false, true], [true, false, true]] {
        assert_eq!(world.collect(Request::Young).kind, Pause::Mixed);
        assert_eq!(
            [0, 1, 2].map(|region| world.roots.strong[region * PER_REGION] != before[region * PER_REGION]),
            expected
        );
    }
    assert_eq!(world.collect(Request::Young).kind, Pause::Young);
    assert_eq!(world.heap.usage().old.used, 37 * 8 * KB);
}

#[test]
fn a_referent_lives_only_if_the_program_takes_it() {
    let world = &mut world();
    let (weak, finalizer) = (world.define_reference(WeakReference), world.define_reference(FinalReference));
    let holder = world.root(world.node, None);
    let references = [weak, weak, weak, finalizer].map(|class| {
        let (reference, referent) = (world.root(class, None), world.make(world.node, None).unwrap());
        set(world.roots.strong[reference], LAYOUTS.referent, referent);
        world.roots.strong.push(referent);
        reference
    });
    world.collect(Request::Full);
    let referents = references.map(|reference| std::mem::take(&mut world.roots.strong[reference + 1]));
    let [taken, cleared, dead, finalized] = references.map(|reference| world.roots.strong[reference]);
    world.roots.weak = referents.to_vec();

    start_marking(world);
    let_marker_work(world);
    set(world.roots.strong[holder], LEFT, get(taken, LAYOUTS.referent));
    // This dirties the card of them all, so they are found twice.
    set(cleared, LAYOUTS.referent, 0);
    assert_eq!(finish_marking(world), [dead, finalized].map(object));
    assert_eq!([taken, dead].map(|reference| get(reference, LAYOUTS.referent)), [referents[0], 0]);
    assert_eq!(world.roots.weak, [referents[0], 0, 0, referents[3]]);
}

#[test]
fn dead_large_objects_go_when_marking_ends() {
    let world = &mut world();
    let [kept, dropped, pinned] = [(); 3].map(|()| world.root(world.array, Some(100 * KB)));
    world.collect(Request::Young);
    world.heap.pin(object(world.roots.strong[pinned]));
    (world.roots.strong[dropped], world.roots.strong[pinned]) = (0, 0);
    start_marking(world);
    finish_marking(world);
    assert_eq!(world.heap.usage().used(), 2 * object(world.roots.strong[kept]).size());
}
