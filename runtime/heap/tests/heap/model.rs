//! Random programs, with the heap held against a plain model of their object graph after every collection.

use std::collections::{HashMap, HashSet};

use fastrand::Rng;
use merapi_heap::layout::*;
use merapi_heap::*;

use crate::world::*;

/// An object's name, kept in its identity hash. Zero is null.
type Id = usize;

#[derive(Default)]
struct Modelled {
    /// Offset and target of each reference. A weak reference's referent comes first.
    fields: Vec<(u32, Id)>,
    is_weak: bool,
    /// Where its data lies, all bytes of which equal the low byte of its name.
    data: std::ops::Range<usize>,
    /// Set for an object that must not move.
    address: Option<usize>,
}

struct Program {
    world: World,
    rng: Rng,
    objects: Vec<Modelled>,
    strong: Vec<Id>,
    weak: Vec<Id>,
    pins: Vec<usize>,
    /// Class, and for a mirror its whole shape.
    instances: Vec<(u32, Option<u32>)>,
}

fn status(id: Id) -> u32 {
    (id as u32) << HASH_SHIFT | id as u32 & LOCK_MASK
}

fn id_at(address: usize) -> Id {
    if address == 0 { 0 } else { (read::<u32>(address + STATUS_OFFSET) >> HASH_SHIFT) as Id }
}

fn bytes_at(range: std::ops::Range<usize>) -> &'static [u8] {
    // SAFETY: the callers pass a part of a live object.
    unsafe { std::slice::from_raw_parts(range.start as *const u8, range.len()) }
}

impl Program {
    fn new(config: Config, seed: u64, roots: usize) -> Program {
        let mut world = World::new(config);
        (world.roots.strong, world.roots.weak) = (vec![0; roots], vec![0; 16]);
        let mut instances = vec![(world.node, None), (world.define_reference(ShapeKind::WeakReference), None)];
        let mirror = world.define(ShapeKind::Mirror, 16, &[12]);
        for size in [8, 16, 40, 64, 72, 1200, 140 * KB] {
            let offsets: Vec<u32> = (12..size as u32).step_by(4 + size / 32 * 4).collect();
            instances.push((world.define(ShapeKind::Instance, size, &offsets), None));
            instances.extend((size > 8).then(|| (mirror, Some(world.define(ShapeKind::Instance, size, &offsets)))));
        }
        let (strong, weak, objects) = (vec![0; roots], vec![0; 16], vec![Modelled::default()]);
        Program { world, rng: Rng::with_seed(seed), objects, strong, weak, pins: Vec::new(), instances }
    }

    /// Class, shape with the fields, array length, and whether the object is fixed.
    fn choose_object(&mut self) -> (u32, u32, Option<usize>, bool) {
        let bytes = match self.rng.u32(..2000) {
            0 => self.rng.usize(100 * KB..600 * KB),
            1..8 => self.rng.usize(..100 * KB),
            _ => self.rng.usize(..200),
        };
        let fixed = self.rng.u32(..100) == 0;
        match self.rng.u32(..8) {
            0 => (self.world.bytes, self.world.bytes, Some(bytes), fixed),
            1 => (self.world.array, self.world.array, Some(bytes / 4), fixed),
            _ => loop {
                let (class, statics) = self.instances[self.rng.usize(..self.instances.len())];
                let shape = statics.unwrap_or(class);
                let rarity = 1 + World::size(shape, None) / 256 + if statics.is_some() { 20 } else { 0 };
                if self.rng.usize(..rarity) == 0 {
                    break (class, shape, None, statics.is_some());
                }
            },
        }
    }

    fn allocate(&mut self) -> usize {
        let (class, whole, length, fixed) = self.choose_object();
        let size = World::size(whole, length);
        let mut attempt = self.world.try_make(class, size, length, fixed);
        for request in [Request::Allocation { size, fixed }, Request::LastResort { size }] {
            if attempt.is_none() && self.collect(request) {
                attempt = Some(self.world.try_make(class, size, length, fixed).expect("the heap promised room"));
            }
        }
        let Some(address) = attempt else {
            (0..self.strong.len()).for_each(|index| self.set_root(index, 0));
            self.pins.drain(..).for_each(|address| self.world.heap.unpin(object(address)));
            return 0;
        };
        let body = if length.is_some() { ARRAY_LENGTH_OFFSET + 4 } else { STATUS_OFFSET };
        assert!(bytes_at(address + body..address + size).iter().all(|&byte| byte == 0), "memory is not zeroed");
        assert_eq!(self.world.heap.is_young(object(address)), !fixed);
        if class != whole {
            write(address + LAYOUTS.mirror_shape_offset as usize, whole);
        }
        self.adopt(address, read(whole as usize), length.unwrap_or(0), fixed);
        address
    }

    fn adopt(&mut self, address: usize, shape: Shape, length: usize, fixed: bool) {
        let id = self.objects.len();
        write(address + STATUS_OFFSET, status(id));
        let fields = match shape.kind {
            ShapeKind::ReferenceArray => (0..length).map(|index| (element(index), 0)).collect(),
            _ => shape.references.iter().map(|&offset| (offset, 0)).collect(),
        };
        let data = if shape.kind == ShapeKind::PrimitiveArray { ARRAY_BASE..ARRAY_BASE + length } else { 0..0 };
        data.clone().for_each(|offset| write(address + offset, id as u8));
        let is_weak = shape.kind == ShapeKind::WeakReference;
        self.objects.push(Modelled { fields, is_weak, data, address: fixed.then_some(address) });
    }

    fn set_root(&mut self, index: usize, address: usize) {
        (self.world.roots.strong[index], self.strong[index]) = (address, id_at(address));
    }

    /// A random walk from a random root.
    fn pick(&mut self) -> usize {
        let mut address = self.world.roots.strong[self.rng.usize(..self.strong.len())];
        while self.rng.u32(..4) != 0 {
            match self.rng.choice(&self.objects[id_at(address)].fields) {
                Some(&(offset, 1..)) => address = get(address, offset),
                _ => break,
            }
        }
        address
    }

    fn link(&mut self, from: usize, to: usize) {
        if let Some((offset, target)) = self.rng.choice(&mut self.objects[id_at(from)].fields) {
            *target = id_at(to);
            set(from, *offset, to);
        }
    }

    fn toggle_pin(&mut self) {
        let address = self.pick();
        if self.pins.len() > 3 {
            self.world.heap.unpin(object(self.pins.remove(0)));
        } else if address != 0 {
            self.world.heap.pin(object(address));
            self.pins.push(address);
        }
    }

    fn step(&mut self) {
        // With many roots, collections are rarer, so that they are big enough to be shared between workers.
        let may_collect = self.rng.usize(..self.strong.len()) < 6000;
        let has_cycles = self.world.heap.collector() == Collector::GarbageFirst;
        match self.rng.u32(..30_000) {
            // A full collection ends a cycle, so most must be spared one.
            0 | 1 if has_cycles && self.rng.u32(..4) != 0 => {}
            0 if may_collect => _ = self.collect(Request::Full),
            1 if may_collect => _ = self.collect(Request::LastResort { size: 8 }),
            20..35 if may_collect && has_cycles => _ = self.collect(Request::Marking),
            2..8 if may_collect => _ = self.collect(Request::Young),
            8..20 => self.toggle_pin(),
            20..100 => {
                let (index, address) = (self.rng.usize(..self.weak.len()), self.pick());
                (self.world.roots.weak[index], self.weak[index]) = (address, id_at(address));
            }
            100..8000 => {
                let (from, to) = (self.pick(), self.pick());
                self.link(from, to);
            }
            choice => {
                let (new, other, index) = (self.allocate(), self.pick(), self.rng.usize(..self.strong.len()));
                self.link(new, other);
                let holder = self.pick();
                if choice % 3 == 0 { self.set_root(index, new) } else { self.link(holder, new) }
            }
        }
    }

    fn strongly_reachable(&self, pinned: &[Id]) -> HashSet<Id> {
        let (mut reached, mut stack) = (HashSet::new(), [&self.strong, pinned].concat());
        while let Some(id) = stack.pop() {
            if id != 0 && reached.insert(id) {
                let Modelled { fields, is_weak, .. } = &self.objects[id];
                stack.extend(fields[usize::from(*is_weak)..].iter().map(|field| field.1).filter(|&id| id != 0));
            }
        }
        reached
    }

    fn collect(&mut self, request: Request) -> bool {
        let pinned: Vec<Id> = self.pins.iter().map(|&address| id_at(address)).collect();
        let alive = self.strongly_reachable(&pinned);
        let outcome = self.world.collect(request);
        let enqueued: HashSet<usize> = outcome.references.iter().map(|reference| reference.address()).collect();
        assert_eq!(enqueued.len(), outcome.references.len(), "a reference is enqueued twice");
        // A weak pointer must survive if its target is alive, and must not survive a full collection otherwise.
        // What a young collection has just enqueued is alive for the full one that follows it.
        let is_exact = outcome.full && outcome.after.young.count == outcome.before.young.count;
        let judge_weak = |target: &mut Id, address: usize| {
            assert!(if alive.contains(target) { address != 0 } else { address == 0 || !is_exact });
            *target = if address == 0 { 0 } else { *target };
        };
        let roots = &self.world.roots;
        self.weak.iter_mut().zip(&roots.weak).for_each(|(id, &address)| judge_weak(id, address));
        let ids = [&self.strong[..], &self.weak, &pinned].concat();
        let mut stack: Vec<_> = ids.into_iter().zip([&roots.strong[..], &roots.weak, &self.pins].concat()).collect();
        let (mut addresses, mut live_bytes) = (HashMap::new(), 0);
        while let Some((id, address)) = stack.pop() {
            assert_eq!(id_at(address), id);
            if id == 0 || addresses.insert(id, address).inspect(|&other| assert_eq!(other, address)).is_some() {
                continue;
            }
            let modelled = &mut self.objects[id];
            modelled.check(id, address);
            live_bytes += object(address).size();
            if modelled.is_weak {
                let (referent, target) = (get(address, LAYOUTS.referent), &mut modelled.fields[0].1);
                assert_eq!(enqueued.contains(&address), *target != 0 && referent == 0);
                judge_weak(target, referent);
            }
            let targets = modelled.fields.iter().map(|&(offset, target)| (target, get(address, offset)));
            stack.extend(targets.filter(|&target| target != (0, 0)));
        }
        assert!(if is_exact { outcome.after.used() == live_bytes } else { outcome.after.used() >= live_bytes });
        assert!(outcome.after.committed() <= outcome.after.max);
        outcome.satisfied
    }
}

impl Modelled {
    fn check(&self, id: Id, address: usize) {
        assert_eq!(read::<u32>(address + STATUS_OFFSET) & !AGE_MASK, status(id));
        assert_eq!(self.address.unwrap_or(address), address, "a fixed object has moved");
        assert!(bytes_at(address + self.data.start..address + self.data.end).iter().all(|&byte| byte == id as u8));
    }
}

/// Runs a program for each seed, and returns the kinds of their pauses. `HEAP_SEEDS` sets how many.
fn run(config: Config, roots: usize, steps: usize) -> Vec<Pause> {
    let mut pauses = Vec::new();
    for seed in 0..std::env::var("HEAP_SEEDS").map_or(2, |count| count.parse().unwrap()) {
        println!("seed {seed}");
        let mut program = Program::new(config.clone(), seed, roots);
        (0..steps).for_each(|_| program.step());
        program.collect(Request::Young);
        program.collect(Request::Full);
        pauses.append(&mut program.world.pauses);
    }
    pauses
}

fn serial(maximum: usize) -> Config {
    Config { collector: Collector::Serial, ..verified(maximum) }
}

#[test]
fn roomy_heap() {
    run(serial(256 * MB), 500, 100_000);
}

#[test]
fn heap_so_tight_that_evacuation_fails() {
    run(serial(3 * MB), 2000, 100_000);
}

#[test]
fn immediate_promotion() {
    run(Config { max_tenuring_threshold: 0, young: Some(MB), ..serial(32 * MB) }, 500, 60_000);
}

#[test]
fn every_encoding() {
    for (gigabytes, shift) in [(3, 0), (31, 3), (32, 4), (64, 5)] {
        assert_eq!(Encoding::reaching(HEAP_START + (gigabytes << 30)).unwrap().shift, shift);
        run(serial(gigabytes << 30), 500, 30_000);
    }
}

fn run_cycles(config: Config, roots: usize, steps: usize) {
    let pauses = run(config, roots, steps);
    for kind in [Pause::Remark { finished: false }, Pause::Remark { finished: true }, Pause::Mixed] {
        assert!(pauses.contains(&kind), "no {kind:?} in {pauses:?}");
    }
}

#[test]
fn cycles_in_step_with_allocation() {
    run_cycles(Config { background_thread: false, max_tenuring_threshold: 1, ..garbage_first(64 * MB) }, 2000, 50_000);
}

#[test]
fn cycles_racing_the_program() {
    run_cycles(Config { max_tenuring_threshold: 0, ..garbage_first(32 << 30) }, 2000, 50_000);
}

#[test]
fn cycles_that_run_out_of_room() {
    let pause_target = std::time::Duration::from_secs(1);
    let pauses = run(Config { pause_target, max_tenuring_threshold: 0, ..garbage_first(6 * MB) }, 2000, 100_000);
    assert!(pauses.contains(&Pause::Remark { finished: true }) && pauses.contains(&Pause::Full));
}

#[test]
fn parallel_workers() {
    run(Config { workers: Some(4), young: Some(32 * MB), ..verified(256 * MB) }, 60_000, 300_000);
}
