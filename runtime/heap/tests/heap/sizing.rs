//! How much the heap holds, how much memory that takes, and when objects grow old.

use merapi_heap::layout::*;
use merapi_heap::*;

use crate::world::*;

/// Bytes of memory behind the first gigabyte of the heap.
fn resident() -> usize {
    // SAFETY: the call has no preconditions.
    let page = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize;
    let mut pages = vec![0_u8; 1024 * MB / page];
    // Piece by piece, as qemu refuses a range that is partly uncommitted.
    for (index, piece) in pages.chunks_mut(MB / page).enumerate() {
        // SAFETY: there is a byte for each page.
        unsafe { libc::mincore((HEAP_START + index * MB) as _, MB, piece.as_mut_ptr()) };
    }
    pages.iter().filter(|&&state| state & 1 != 0).count() * page
}

/// Adds nodes to a list in the first root, until there are `limit` or memory runs out. Returns how many it added.
fn grow_list(world: &mut World, limit: usize) -> usize {
    let mut add = || {
        let node = world.make(world.node, None)?;
        set(node, LEFT, world.roots.strong[0]);
        world.roots.strong[0] = node;
        Some(())
    };
    std::iter::from_fn(&mut add).take(limit).count()
}

fn unverified(maximum: usize) -> World {
    let mut world = World::new(Config { maximum: Some(maximum), ..Config::default() });
    world.roots.strong.push(0);
    world
}

#[test]
fn a_heap_fills_almost_to_its_limit_and_recovers() {
    for collector in [Collector::Serial, Collector::Parallel, Collector::GarbageFirst] {
        let world = &mut World::new(Config { collector, maximum: Some(32 * MB), ..Config::default() });
        world.roots.strong.push(0);
        let nodes = grow_list(world, usize::MAX);
        assert!((31 * MB..=32 * MB).contains(&(nodes * 24)), "{collector:?}: {nodes}");
        assert!(world.heap.usage().full.count < 30 && world.pauses.len() < 100, "{collector:?}: {:?}", world.pauses);
        world.roots.strong[0] = 0;
        assert_eq!(grow_list(world, nodes / 2), nodes / 2);
    }
}

#[test]
fn memory_is_taken_on_demand_and_given_back() {
    let world = &mut unverified(1024 * MB);
    grow_list(world, 100);
    assert!(resident() <= 64 * KB);
    grow_list(world, 200 * MB / 24);
    assert!(resident() >= 200 * MB);
    world.roots.strong[0] = 0;
    world.collect(Request::Full);
    assert!(resident() <= 40 * MB);
}

#[test]
fn short_lived_large_arrays_need_no_full_collection() {
    let world = &mut unverified(1024 * MB);
    for _ in 0..200 {
        world.roots.strong[0] = world.make(world.bytes, Some(MB)).unwrap();
    }
    assert_eq!(world.heap.usage().full.count, 0);
}

#[test]
fn large_arrays_make_way_for_a_larger_one() {
    let world = &mut unverified(3072 * MB);
    let arrays = [1000, 1, 1000, 1].map(|megabytes| world.root(world.bytes, Some(megabytes * MB)));
    let last_byte = |world: &World| world.roots.strong[arrays[3]] + ARRAY_BASE + MB - 1;
    write(last_byte(world), 7_u8);
    (world.roots.strong[arrays[0]], world.roots.strong[arrays[2]]) = (0, 0);
    assert!(world.make(world.bytes, Some(2000 * MB)).is_some());
    assert_eq!(read::<u8>(last_byte(world)), 7);
    assert!(world.make(world.bytes, Some(3072 * MB)).is_none());
}

#[test]
fn objects_are_promoted_at_the_threshold() {
    for threshold in [0, 3, 15] {
        let config = Config { max_tenuring_threshold: threshold, initial_tenuring_threshold: 15, ..verified(64 * MB) };
        let world = &mut World::new(config);
        world.root(world.node, None);
        for _ in 0..=threshold {
            assert!(world.heap.is_young(object(world.roots.strong[0])));
            world.collect(Request::Young);
        }
        assert!(!world.heap.is_young(object(world.roots.strong[0])));
    }
}

#[test]
fn thousands_of_threads_share_the_first_eden() {
    let world = unverified(1024 * MB);
    let mut tlabs: Vec<Tlab> = (0..4000).map(|_| Tlab::default()).collect();
    let mut addresses: Vec<Address> = std::thread::scope(|scope| {
        let heap = &world.heap;
        let allocate =
            move |tlabs: &mut [Tlab]| tlabs.iter_mut().map(|tlab| heap.allocate(tlab, 64).unwrap()).collect();
        let threads: Vec<_> = tlabs.chunks_mut(500).map(|chunk| scope.spawn(move || allocate(chunk))).collect();
        threads.into_iter().flat_map(|thread| -> Vec<_> { thread.join().unwrap() }).collect()
    });
    addresses.sort();
    assert!(addresses.is_sorted_by(|first, second| first.0 + 64 <= second.0));
    tlabs.iter_mut().for_each(|tlab| world.heap.retire(tlab));
    assert_eq!((world.heap.usage().allocated, tlabs[0].allocated_bytes()), (4000 * 64, 64));
}

#[test]
#[should_panic(expected = "missed the write barrier")]
fn verification_finds_a_missing_barrier() {
    let world = &mut World::new(verified(64 * MB));
    world.root(world.node, None);
    world.collect(Request::Full);
    let young = world.make(world.node, None).unwrap();
    write(world.roots.strong[0] + LEFT as usize, Encoding::current().encode(young));
    world.collect(Request::Young);
}

#[test]
#[should_panic(expected = "is in a free region")]
fn verification_finds_a_stale_root() {
    let world = &mut World::new(verified(64 * MB));
    let stale = world.make(world.node, None).unwrap();
    world.collect(Request::Young);
    world.roots.strong.push(stale);
    world.collect(Request::Young);
}
