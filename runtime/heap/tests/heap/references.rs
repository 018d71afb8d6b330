//! The order of strength among soft, weak, final and phantom references.

use merapi_heap::ShapeKind::{FinalReference, PhantomReference, SoftReference, WeakReference};
use merapi_heap::*;

use crate::world::*;

/// Makes a rooted reference, and returns its index among the roots.
fn refer(world: &mut World, kind: ShapeKind, referent: usize) -> usize {
    let class = world.define_reference(kind);
    let index = world.root(class, None);
    set(world.roots.strong[index], LAYOUTS.referent, referent);
    index
}

fn referent(world: &World, index: usize) -> usize {
    get(world.roots.strong[index], LAYOUTS.referent)
}

/// Collects, and returns the root indices of the enqueued references.
fn enqueued(world: &mut World, request: Request) -> Vec<usize> {
    let references = world.collect(request).references;
    let index = |reference: &ObjectRef| world.roots.strong.iter().position(|&root| root == reference.address());
    let mut indices: Vec<usize> = references.iter().map(|reference| index(reference).unwrap()).collect();
    indices.sort();
    indices
}

#[test]
fn weak_before_finalization_and_phantom_after() {
    for request in [Request::Young, Request::Full] {
        let world = &mut World::new(verified(64 * MB));
        let [first, second, inner] = [(); 3].map(|()| world.make(world.node, None).unwrap());
        set(first, LEFT, second);
        set(second, LEFT, inner);
        let weak = refer(world, WeakReference, inner);
        let finals = [first, second].map(|target| refer(world, FinalReference, target));
        let phantom = refer(world, PhantomReference, inner);
        world.roots.weak.push(inner);

        assert_eq!(enqueued(world, request), [weak, finals[0], finals[1]]);
        assert_eq!(referent(world, weak), 0);
        let inner = get(get(referent(world, finals[0]), LEFT), LEFT);
        assert_eq!([referent(world, phantom), world.roots.weak[0]], [inner; 2]);
        assert_eq!(get(world.roots.strong[finals[0]], LAYOUTS.next), world.roots.strong[finals[0]]);

        // Until its finalizer has run, an enqueued final reference is an ordinary object.
        assert_eq!(enqueued(world, request), []);
        finals.iter().for_each(|&index| set(world.roots.strong[index], LAYOUTS.referent, 0));
        assert_eq!(enqueued(world, request), [phantom]);
        assert_eq!([referent(world, phantom), world.roots.weak[0]], [0; 2]);
    }
}

#[test]
fn soft_references_go_when_stale_or_as_a_last_resort() {
    let world = &mut World::new(verified(64 * MB));
    let [stale, recent] = [0_i64, 90_000].map(|timestamp| {
        let target = world.make(world.node, None).unwrap();
        let index = refer(world, SoftReference, target);
        write(world.roots.strong[index] + LAYOUTS.soft_timestamp as usize, timestamp);
        index
    });
    let weak = refer(world, WeakReference, referent(world, recent));
    world.roots.clock = 60_000;
    assert_eq!(enqueued(world, Request::Full), []);
    world.roots.clock = 100_000;
    assert_eq!(enqueued(world, Request::Full), [stale]);
    assert_eq!(enqueued(world, Request::LastResort { size: 8 }), [recent, weak]);
}

#[test]
fn an_old_reference_is_strong_in_a_young_collection() {
    let world = &mut World::new(verified(64 * MB));
    let weak = refer(world, WeakReference, 0);
    world.collect(Request::Full);
    let target = world.make(world.node, None).unwrap();
    set(world.roots.strong[weak], LAYOUTS.referent, target);
    assert_eq!(enqueued(world, Request::Young), []);
    assert!(world.heap.is_young(object(referent(world, weak))));
    assert_eq!(enqueued(world, Request::Full), [weak]);
}
