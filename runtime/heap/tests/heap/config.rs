//! Sizes that make no heap are refused, with the limit named.

use merapi_heap::*;

use crate::world::*;

#[test]
fn bad_configurations_are_refused() {
    let _turn = take_turn();
    let cases = [
        (verified(MB), "1m is below the limit of 2m"),
        (verified(128 << 30), "128g is above the limit of 127g"),
        (verified(usize::MAX), "above the limit of 127g"),
        (Config { initial: Some(usize::MAX), ..Config::default() }, "above the limit of 127g"),
        (Config { initial: Some(65 * MB), ..verified(64 * MB) }, "-Xms is 65m, -Xmx is 64m"),
        (Config { young: Some(64 * MB), ..verified(64 * MB) }, "-Xmn is 64m, -Xmx is 64m"),
        (Config { max_tenuring_threshold: 17, ..Config::default() }, "17 is above the limit of 16"),
        (Config { max_ram_percentage: Some(f64::NAN), ..Config::default() }, "outside the range 0 to 100"),
        (Config { workers: Some(0), ..Config::default() }, "at least 1 thread"),
    ];
    for (config, expected) in cases {
        let message = Heap::new(config).err().expect(expected).to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn a_second_heap_is_refused_and_leaves_the_first_alone() {
    let mut world = World::new(verified(64 * MB));
    assert!(matches!(Heap::new(verified(8 << 30)), Err(ConfigError::Reservation { .. })));
    assert_eq!(Encoding::current().shift, 0);
    world.root(world.node, None);
    assert_eq!(world.collect(Request::Full).after.used(), 24);
}

#[test]
fn the_default_maximum_follows_the_percentage_and_holds_the_initial_size() {
    let maximum = |config| World::new(config).heap.usage().max;
    assert!(maximum(Config::default()).abs_diff((available_memory() / 4).min(127 << 30)) < MB);
    for (memory, heap) in [(128, 64), (400, 126), (1024, 256)] {
        assert_eq!(maximum(Config { memory: Some(memory * MB), ..Config::default() }), heap * MB);
    }
    assert_eq!(
        maximum(Config { max_ram_percentage: Some(0.0), initial: Some(100 * MB), ..Config::default() }),
        100 * MB
    );
}
