//! Workers that race for the objects of one big, heavily shared graph.

use fastrand::Rng;
use merapi_heap::*;

use crate::world::*;

const NODES: usize = 200_000;
const NAME: usize = 16;

/// Fills a rooted array with nodes that point at random others, with garbage and weak references between them.
fn build(world: &mut World, mut rng: Rng) -> usize {
    let (weak_class, mut weak_references) = (world.define_reference(ShapeKind::WeakReference), 0);
    world.root(world.array, Some(NODES));
    for index in 0..NODES {
        let node = world.make(world.node, None).unwrap();
        write(node + NAME, index);
        set(world.roots.strong[0], element(index), node);
        set(node, LEFT, get(world.roots.strong[0], element(rng.usize(..=index))));
        if index % 8 == 0 {
            let [weak, garbage] = [weak_class, world.node].map(|class| world.make(class, None).unwrap());
            set(weak, LAYOUTS.referent, garbage);
            set(node, RIGHT, weak);
            weak_references += 1;
        }
    }
    assert_eq!(world.heap.usage().young.count, 0, "the addresses above must not have gone stale");
    weak_references
}

/// A node that two workers both copied would be found at two addresses.
fn check(world: &World, mut rng: Rng) {
    let node = |index| get(world.roots.strong[0], element(index));
    for index in 0..NODES {
        assert_eq!(read::<usize>(node(index) + NAME), index);
        assert_eq!(get(node(index), LEFT), node(rng.usize(..=index)));
    }
}

#[test]
fn each_object_is_kept_once_with_or_without_room_to_copy_it() {
    for (seed, (maximum, first, is_full)) in
        (0..).zip([(64, Request::Young, false), (11, Request::Young, true), (64, Request::Full, true)])
    {
        let world = &mut World::new(Config { workers: Some(4), young: Some(10 * MB), ..verified(maximum * MB) });
        let weak_references = build(world, Rng::with_seed(seed));
        let outcome = world.collect(first);
        assert_eq!((outcome.full, outcome.references.len()), (is_full, weak_references));
        for request in [Request::Young, Request::Full, Request::LastResort { size: 8 }] {
            check(world, Rng::with_seed(seed));
            assert_eq!(world.collect(request).references, []);
        }
        check(world, Rng::with_seed(seed));
    }
}
