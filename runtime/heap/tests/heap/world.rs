//! The least VM that the heap needs: a few classes, a root table and one mutator.

use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use merapi_heap::layout::*;
use merapi_heap::*;

pub const KB: usize = 1 << 10;
pub const MB: usize = 1 << 20;
pub const LAYOUTS: ObjectLayouts = ObjectLayouts { mirror_shape_offset: 8, referent: 8, next: 12, soft_timestamp: 24 };
/// The fields of `World::node`.
pub const LEFT: u32 = 8;
pub const RIGHT: u32 = 12;

/// A process has one heap at a time, so tests take turns. The number is the next free address for a shape.
static TURN: LazyLock<Mutex<usize>> = LazyLock::new(|| {
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_FIXED_NOREPLACE;
    // SAFETY: nothing is replaced.
    let start = unsafe { libc::mmap(METADATA_START as _, 16 * MB, libc::PROT_READ | libc::PROT_WRITE, flags, -1, 0) };
    assert_eq!(start as usize, METADATA_START);
    Mutex::new(METADATA_START)
});

pub fn take_turn() -> MutexGuard<'static, usize> {
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn read<T: Copy>(address: usize) -> T {
    // SAFETY: the tests pass addresses inside live objects.
    unsafe { (address as *const T).read() }
}

pub fn write<T>(address: usize, value: T) {
    // SAFETY: the tests pass addresses inside live objects, or in the memory for shapes.
    unsafe { (address as *mut T).write(value) }
}

pub fn get(object: usize, offset: u32) -> usize {
    Encoding::current().decode(read(object + offset as usize))
}

pub fn set(object: usize, offset: u32, target: usize) {
    write(object + offset as usize, Encoding::current().encode(target));
    write_barrier(object + offset as usize);
}

pub fn element(index: usize) -> u32 {
    (ARRAY_BASE + index * REFERENCE_SIZE) as u32
}

pub fn object(address: usize) -> ObjectRef {
    ObjectRef::new(address).unwrap()
}

pub fn report(slots: &mut [usize], visit: &mut dyn FnMut(Slot)) {
    // SAFETY: the tests keep only objects and zeroes in their root tables.
    slots.iter_mut().for_each(|slot| visit(unsafe { Slot::new(slot) }));
}

fn report_twice(slots: &mut [usize], visit: &mut dyn FnMut(Slot)) {
    report(slots, visit);
    for slot in slots {
        let mut copy = [*slot];
        report(&mut copy, visit);
        [*slot] = copy;
    }
}

#[derive(Default)]
pub struct Tables {
    pub strong: Vec<usize>,
    pub weak: Vec<usize>,
    pub clock: i64,
}

/// As the heap allows, every slot is reported twice, the second time through a copy.
impl Roots for Tables {
    fn strong(&mut self, _: bool, visit: &mut dyn FnMut(Slot)) {
        report_twice(&mut self.strong, visit);
    }

    fn weak(&mut self, _: bool, visit: &mut dyn FnMut(Slot)) {
        report_twice(&mut self.weak, visit);
    }

    fn soft_clock(&self) -> i64 {
        self.clock
    }
}

pub fn verified(maximum: usize) -> Config {
    Config { maximum: Some(maximum), verify: true, ..Config::default() }
}

/// With a target that no pause meets, so that every phase takes many.
pub fn garbage_first(maximum: usize) -> Config {
    Config { collector: Collector::GarbageFirst, pause_target: std::time::Duration::ZERO, ..verified(maximum) }
}

pub struct World {
    pub heap: Heap,
    pub tlab: Tlab,
    pub roots: Tables,
    pub node: u32,
    pub bytes: u32,
    pub array: u32,
    pub pauses: Vec<Pause>,
    next_shape: MutexGuard<'static, usize>,
}

impl World {
    pub fn new(config: Config) -> World {
        let next_shape = take_turn();
        let heap = Heap::new(config).unwrap();
        heap.set_object_layouts(LAYOUTS);
        let (tlab, roots) = Default::default();
        let mut world = World { heap, tlab, roots, node: 0, bytes: 0, array: 0, pauses: Vec::new(), next_shape };
        world.node = world.define(ShapeKind::Instance, 24, &[LEFT, RIGHT]);
        world.bytes = world.define(ShapeKind::PrimitiveArray, 0, &[]);
        world.array = world.define(ShapeKind::ReferenceArray, 0, &[]);
        world
    }

    pub fn define(&mut self, kind: ShapeKind, size: usize, references: &[u32]) -> u32 {
        let address = *self.next_shape;
        *self.next_shape += size_of::<Shape>();
        let (size, references) = (Encoding::current().align(size) as u32, references.to_vec().leak());
        let element_shift = if kind == ShapeKind::ReferenceArray { 2 } else { 0 };
        write(address, Shape { size, kind, element_shift, references });
        address as u32
    }

    pub fn define_reference(&mut self, kind: ShapeKind) -> u32 {
        self.define(kind, 32, &[LAYOUTS.referent, LAYOUTS.next])
    }

    pub fn size(class: u32, length: Option<usize>) -> usize {
        let shape: Shape = read(class as usize);
        length.map_or(shape.size as usize, |length| shape.array_size(length))
    }

    /// Allocates without collecting.
    pub fn try_make(&mut self, class: u32, size: usize, length: Option<usize>, fixed: bool) -> Option<usize> {
        let Address(address) = match fixed {
            true => self.heap.allocate_fixed(size),
            false => self.tlab.allocate(size).or_else(|| self.heap.allocate(&mut self.tlab, size)),
        }?;
        write(address, class);
        if let Some(length) = length {
            write(address + ARRAY_LENGTH_OFFSET, length as u32);
        }
        Some(address)
    }

    /// Allocates as a VM does. `None` is an OutOfMemoryError.
    pub fn make(&mut self, class: u32, length: Option<usize>) -> Option<usize> {
        let size = World::size(class, length);
        self.try_make(class, size, length, false).or_else(|| {
            let requests = [Request::Allocation { size, fixed: false }, Request::LastResort { size }];
            let satisfied = requests.into_iter().any(|request| self.collect(request).satisfied);
            satisfied.then(|| self.try_make(class, size, length, false).expect("the heap promised room"))
        })
    }

    /// Makes a mirror whose whole shape is `statics`.
    pub fn make_mirror(&mut self, class: u32, statics: u32) -> Option<usize> {
        let mirror = self.try_make(class, World::size(statics, None), None, true)?;
        write(mirror + LAYOUTS.mirror_shape_offset as usize, statics);
        Some(mirror)
    }

    /// Makes an object and returns its index among the strong roots.
    pub fn root(&mut self, class: u32, length: Option<usize>) -> usize {
        let address = self.make(class, length).unwrap();
        self.roots.strong.push(address);
        self.roots.strong.len() - 1
    }

    pub fn collect_with(&mut self, request: Request, roots: &mut dyn Roots) -> Outcome {
        self.heap.retire(&mut self.tlab);
        // SAFETY: there is one mutator, and the tests keep their objects in the roots.
        let outcome = unsafe { self.heap.collect(request, roots) };
        self.pauses.push(outcome.kind);
        outcome
    }

    pub fn collect(&mut self, request: Request) -> Outcome {
        let mut roots = std::mem::take(&mut self.roots);
        let outcome = self.collect_with(request, &mut roots);
        self.roots = roots;
        outcome
    }
}
