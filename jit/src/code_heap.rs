//! The memory that compiled code runs from. It is writable and executable at once, as HotSpot's is on Linux.

use std::io;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use cranelift_jit::{BranchProtection, JITMemoryKind, JITMemoryProvider};
use cranelift_module::{ModuleError, ModuleResult};
use merapi_runtime::code::{self, CODE_GRANULE};
use merapi_runtime::heap::Pool;
use merapi_runtime::heap::layout::{CODE_END, CODE_START};
use merapi_runtime::memory::{FreeRanges, Mapping};
use merapi_runtime::{Thread, vm};
use parking_lot::Mutex;

use crate::arch;

struct CodeHeap {
    free: FreeRanges,
    _mapping: Option<Mapping>,
}

static HEAP: LazyLock<Mutex<CodeHeap>> = LazyLock::new(|| {
    let (mapping, mut free) = (Mapping::fixed(CODE_START..CODE_END, true).ok(), FreeRanges::default());
    mapping.iter().for_each(|_| free.give_back(CODE_START..CODE_START + capacity()));
    Mutex::new(CodeHeap { free, _mapping: mapping })
});

fn capacity() -> usize {
    vm().settings.code_heap_size / CODE_GRANULE * CODE_GRANULE
}

/// A return address can be just past the last instruction.
fn room_for(bytes: usize) -> usize {
    (bytes + 1).next_multiple_of(CODE_GRANULE)
}

/// What is committed reaches to the last piece in use.
pub fn usage() -> Pool {
    let (free, end) = (&HEAP.lock().free, CODE_START + capacity());
    let top = free.iter().next_back().filter(|last| last.end == end).map_or(end, |last| last.start);
    Pool { used: capacity() - free.bytes(), committed: top - CODE_START }
}

/// Evicts other code if there is no room for `bytes` more. It frees a quarter of the heap, so that it is seldom needed
/// and the code that is left has time to show whether it is in use.
pub fn make_room(thread: &mut Thread, bytes: usize) {
    static HAS_RUN_LOW: AtomicBool = AtomicBool::new(false);
    let (size, quarter) = (room_for(bytes), capacity() / 4);
    let (fits, free) = (|| HEAP.lock().free.can_give(size), || HEAP.lock().free.bytes());
    if !fits() && size <= capacity() {
        let shortfall = || quarter.saturating_sub(free()).max(if fits() { 0 } else { size });
        thread.stop_world(|world| code::evict(world, shortfall));
    } else if free() < quarter && !HAS_RUN_LOW.swap(true, Ordering::Relaxed) {
        thread.stop_world(|world| code::put_to_rest(world));
    }
}

/// A piece of the code heap, which is free again once this is dropped.
pub struct Allocation(Range<usize>);

impl Allocation {
    fn new(bytes: usize) -> Option<Allocation> {
        HEAP.lock().free.take(room_for(bytes)).map(Allocation)
    }

    pub fn start(&self) -> usize {
        self.0.start
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        HEAP.lock().free.give_back(self.0.clone());
    }
}

/// Gives one Cranelift module the memory for one function, and its owner the allocation.
pub struct Provider(Arc<Mutex<Option<Allocation>>>);

impl Provider {
    pub fn new() -> (Provider, Arc<Mutex<Option<Allocation>>>) {
        let allocation = Arc::default();
        (Provider(Arc::clone(&allocation)), allocation)
    }
}

impl JITMemoryProvider for Provider {
    fn allocate(&mut self, size: usize, _: u64, _: JITMemoryKind) -> io::Result<*mut u8> {
        let allocation = Allocation::new(size).ok_or(io::ErrorKind::OutOfMemory)?;
        Ok(self.0.lock().insert(allocation).start() as *mut u8)
    }

    unsafe fn free_memory(&mut self) {
        self.0.lock().take();
    }

    fn finalize(&mut self, _: BranchProtection) -> ModuleResult<()> {
        let published = self.0.lock().iter().try_for_each(|allocation| arch::publish_code(allocation.0.clone()));
        published.map_err(|err| ModuleError::Allocation { err })
    }
}
