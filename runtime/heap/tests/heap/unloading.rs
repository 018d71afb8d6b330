//! Class loaders live exactly as long as an instance or a mirror of their classes does.

use merapi_heap::*;

use crate::world::*;

const STATIC: u32 = 16;

/// A loader with one class, whose mirror is its only root.
struct Loader {
    class: u32,
    mirror: [usize; 1],
    reached: bool,
}

#[derive(Default)]
struct Vm {
    globals: Vec<usize>,
    loaders: Vec<Loader>,
}

impl Vm {
    fn reach(&mut self, owns: impl Fn(&Loader) -> bool, visit: &mut dyn FnMut(Slot)) {
        for loader in self.loaders.iter_mut().filter(|loader| owns(loader)) {
            loader.reached = true;
            report(&mut loader.mirror, visit);
        }
    }
}

impl Roots for Vm {
    fn strong(&mut self, _: bool, visit: &mut dyn FnMut(Slot)) {
        report(&mut self.globals, visit);
        self.loaders.iter_mut().for_each(|loader| report(&mut loader.mirror, visit));
    }

    fn weak(&mut self, _: bool, _: &mut dyn FnMut(Slot)) {}

    fn soft_clock(&self) -> i64 {
        0
    }

    fn unconditional(&mut self, visit: &mut dyn FnMut(Slot)) {
        self.loaders.iter_mut().for_each(|loader| loader.reached = false);
        report(&mut self.globals, visit);
    }

    fn class_reached(&mut self, class_id: u32, visit: &mut dyn FnMut(Slot)) {
        self.reach(|loader| loader.class == class_id, visit);
    }

    fn mirror_reached(&mut self, mirror: ObjectRef, visit: &mut dyn FnMut(Slot)) {
        self.reach(|loader| loader.mirror == [mirror.address()], visit);
    }

    fn marking_finished(&mut self) {
        for dead in self.loaders.extract_if(.., |loader| !loader.reached) {
            write(dead.class as usize, [0xFF_u8; size_of::<Shape>()]);
        }
    }
}

/// Pauses until a marking has ended, and returns the bytes in use then.
fn mark(world: &mut World, vm: &mut Vm) -> usize {
    let mut pauses = std::iter::repeat_with(|| {
        // Without a background thread, this is what sweeps.
        world.try_make(world.bytes, World::size(world.bytes, Some(200 * KB)), Some(200 * KB), false);
        world.collect_with(Request::Marking, vm)
    });
    let last = pauses.find(|outcome| matches!(outcome.kind, Pause::Full | Pause::Remark { finished: true }));
    last.unwrap().after.old.used
}

#[test]
fn loaders_are_kept_to_a_fixed_point_and_no_further() {
    unload(verified(64 * MB));
}

#[test]
fn concurrent_marking_unloads_the_same() {
    unload(Config { background_thread: false, max_tenuring_threshold: 0, ..garbage_first(64 * MB) });
}

fn unload(config: Config) {
    let (world, vm) = (&mut World::new(config), &mut Vm::default());
    let (mirror_class, statics) =
        (world.define(ShapeKind::Mirror, 16, &[]), world.define(ShapeKind::Instance, 24, &[STATIC]));
    let mut instances = Vec::new();
    for _ in 0..6 {
        let class = world.define(ShapeKind::Instance, 16, &[]);
        vm.loaders.push(Loader { class, mirror: [world.make_mirror(mirror_class, statics).unwrap()], reached: false });
        instances.push(world.make(class, None).unwrap());
    }
    let (classes, mirrors): (Vec<_>, Vec<_>) = vm.loaders.iter().map(|loader| (loader.class, loader.mirror[0])).unzip();
    // 0 reaches 1 through an instance and 1 reaches 2 through its mirror. 3 awaits a finalizer. 4 and 5 are a dead cycle.
    for (holder, target) in [(0, instances[1]), (1, mirrors[2]), (4, instances[5]), (5, instances[4])] {
        set(mirrors[holder], STATIC, target);
    }
    let final_class = world.define_reference(ShapeKind::FinalReference);
    vm.globals = vec![instances[0], world.make(final_class, None).unwrap()];
    set(vm.globals[1], LAYOUTS.referent, instances[3]);
    let loaded = |vm: &Vm| vm.loaders.iter().map(|loader| loader.class).collect::<Vec<_>>();

    mark(world, vm);
    assert_eq!(loaded(vm), classes[..4]);
    assert_eq!(read::<u32>(get(mirrors[0], STATIC)), classes[1]);
    assert_eq!(world.make_mirror(mirror_class, statics), Some(mirrors[4]), "a dead mirror's place is used again");

    vm.globals.clear();
    assert_eq!(mark(world, vm), 0);
    assert_eq!(loaded(vm), []);
}
