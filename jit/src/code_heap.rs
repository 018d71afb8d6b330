//! The memory that compiled code runs from. It is writable and executable at once, as HotSpot's is on Linux.

use std::collections::BTreeMap;
use std::io;
use std::ops::Range;
use std::sync::{Arc, LazyLock};

use cranelift_jit::{BranchProtection, JITMemoryKind, JITMemoryProvider};
use cranelift_module::{ModuleError, ModuleResult};
use merapi_runtime::code::CODE_GRANULE;
use merapi_runtime::heap::Pool;
use merapi_runtime::heap::layout::{CODE_END, CODE_START};
use merapi_runtime::memory::Mapping;
use parking_lot::Mutex;

use crate::arch;

struct CodeHeap {
    /// The end of each free range, by its start.
    free: BTreeMap<usize, usize>,
    _mapping: Option<Mapping>,
}

static HEAP: LazyLock<Mutex<CodeHeap>> = LazyLock::new(|| {
    let mapping = Mapping::fixed(CODE_START..CODE_END, true).ok();
    let free = mapping.iter().map(|_| (CODE_START, CODE_END)).collect();
    Mutex::new(CodeHeap { free, _mapping: mapping })
});

/// What is committed reaches to the last piece in use.
pub fn usage() -> Pool {
    let free = &HEAP.lock().free;
    let unused: usize = free.iter().map(|(start, end)| end - start).sum();
    let top = free.last_key_value().filter(|(_, end)| **end == CODE_END).map_or(CODE_END, |(&start, _)| start);
    Pool { used: CODE_END - CODE_START - unused, committed: top - CODE_START }
}

/// A piece of the code heap, which is free again once this is dropped.
pub struct Allocation(Range<usize>);

impl Allocation {
    /// Takes the lowest range that fits, which keeps the code dense.
    fn new(bytes: usize) -> Option<Allocation> {
        // A return address can be just past the last instruction.
        let size = (bytes + 1).next_multiple_of(CODE_GRANULE);
        let free = &mut HEAP.lock().free;
        let (&start, &end) = free.iter().find(|&(start, end)| end - start >= size)?;
        free.remove(&start);
        free.extend((start + size < end).then_some((start + size, end)));
        Some(Allocation(start..start + size))
    }

    pub fn start(&self) -> usize {
        self.0.start
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        let free = &mut HEAP.lock().free;
        let end = free.remove(&self.0.end).unwrap_or(self.0.end);
        let before = free.range(..self.0.start).next_back().filter(|&(_, &end)| end == self.0.start);
        free.insert(before.map_or(self.0.start, |(&start, _)| start), end);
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
