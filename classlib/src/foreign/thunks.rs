//! Distinct C function pointers that all lead to one entry, each with a cell of data.
//!
//! A block is mapped as copies of one thunk, and after them their cells. A thunk finds its cell at a fixed distance, so
//! making or freeing a function pointer writes no code.

use std::collections::VecDeque;
use std::io;

use merapi_runtime::memory::Mapping;

use crate::arch::{self, THUNK_DISTANCE, THUNK_SIZE};

/// What the thunk reads. The entry gets its address.
#[repr(C)]
pub struct Cell<T> {
    entry: unsafe extern "C" fn(),
    /// `None` while the thunk is free.
    pub data: Option<Box<T>>,
}

pub struct Thunks<T> {
    blocks: Vec<Mapping>,
    /// The longest free is taken first, so that a call of a stale pointer is more likely to be caught.
    free: VecDeque<usize>,
    holds: std::marker::PhantomData<T>,
}

impl<T> Thunks<T> {
    pub const fn new() -> Thunks<T> {
        Thunks { blocks: Vec::new(), free: VecDeque::new(), holds: std::marker::PhantomData }
    }

    /// Gives the address of a function.
    pub fn add(&mut self, data: T) -> io::Result<usize> {
        const { assert!(size_of::<Cell<T>>() == THUNK_SIZE) };
        if self.free.is_empty() {
            self.map_block()?;
        }
        let thunk = self.free.pop_front().expect("a new block has thunks");
        let cell = Cell { entry: arch::upcall_entry, data: Some(Box::new(data)) };
        // SAFETY: this is the cell of a free thunk.
        unsafe { ((thunk + THUNK_DISTANCE) as *mut Cell<T>).write(cell) };
        Ok(thunk)
    }

    /// `None` unless `thunk` is in use.
    pub fn remove(&mut self, thunk: usize) -> Option<T> {
        let is_in = |block: &Mapping| thunk.wrapping_sub(block.range().start) < THUNK_DISTANCE;
        (thunk.is_multiple_of(THUNK_SIZE) && self.blocks.iter().any(is_in)).then_some(())?;
        // SAFETY: it is a thunk, so it has a cell, whose data is zero if it was never written.
        let data = unsafe { (*((thunk + THUNK_DISTANCE) as *mut Cell<T>)).data.take() }?;
        self.free.push_back(thunk);
        Some(*data)
    }

    fn map_block(&mut self) -> io::Result<()> {
        let block = Mapping::anywhere(2 * THUNK_DISTANCE)?;
        let code = block.range().start..block.range().start + THUNK_DISTANCE;
        // SAFETY: the template is a thunk's size, and the block is new. The kernel makes the instruction caches agree
        // with a page when it first becomes executable.
        let outcome = unsafe {
            let template = (arch::thunk as *const [u8; THUNK_SIZE]).read();
            code.clone().step_by(THUNK_SIZE).for_each(|thunk| (thunk as *mut [u8; THUNK_SIZE]).write(template));
            libc::mprotect(code.start as *mut _, code.len(), libc::PROT_READ | libc::PROT_EXEC)
        };
        if outcome != 0 {
            return Err(io::Error::last_os_error());
        }
        self.free.extend(code.step_by(THUNK_SIZE));
        self.blocks.push(block);
        Ok(())
    }
}
