//! Address space from the kernel, and bulk operations on it.

use std::io;
use std::marker::PhantomData;
use std::ops::{Deref, Range};
use std::sync::atomic::AtomicU64;

use libc::{c_int, c_void};

pub(crate) const KB: usize = 1 << 10;
pub(crate) const MB: usize = 1 << 20;
const READ_WRITE: c_int = libc::PROT_READ | libc::PROT_WRITE;

/// Anonymous memory. It reads as zero, and costs nothing until it is touched.
pub(crate) struct Mapping(Range<usize>);

impl Mapping {
    /// Maps a side table at its fixed address.
    pub fn table_at(start: usize, bytes: usize) -> io::Result<Mapping> {
        let mapping = Mapping::new(Some(start), bytes, READ_WRITE)?;
        // Where huge pages are the default, one touched byte would cost 2 MB.
        mapping.advise(mapping.range(), libc::MADV_NOHUGEPAGE);
        Ok(mapping)
    }

    /// Takes the addresses only: see `commit`.
    pub fn reserve(range: Range<usize>) -> io::Result<Mapping> {
        Mapping::new(Some(range.start), range.len(), libc::PROT_NONE)
    }

    fn new(start: Option<usize>, bytes: usize, protection: c_int) -> io::Result<Mapping> {
        let placement = if start.is_some() { libc::MAP_FIXED_NOREPLACE } else { 0 };
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE | placement;
        // SAFETY: without MAP_FIXED, no existing mapping is replaced.
        let address = unsafe { libc::mmap(start.unwrap_or(0) as *mut c_void, bytes, protection, flags, -1, 0) };
        if address == libc::MAP_FAILED {
            return Err(io::Error::last_os_error());
        }
        let mapping = Mapping(address as usize..address as usize + bytes);
        // Kernels before 4.17 take the address as a hint.
        if start.is_some_and(|start| start != mapping.0.start) {
            return Err(io::ErrorKind::AddrInUse.into());
        }
        Ok(mapping)
    }

    pub fn range(&self) -> Range<usize> {
        self.0.clone()
    }

    fn part(&self, range: &Range<usize>) -> *mut c_void {
        assert!(self.0.start <= range.start && range.end <= self.0.end);
        range.start as *mut c_void
    }

    /// Makes reserved addresses usable. False if the system has no memory to promise.
    pub fn commit(&self, range: Range<usize>) -> bool {
        // SAFETY: the range is this mapping's own, and access only widens.
        unsafe { libc::mprotect(self.part(&range), range.len(), READ_WRITE) == 0 }
    }

    /// Returns unused memory to the system. True if it now reads as zero.
    pub fn discard(&self, range: Range<usize>) -> bool {
        self.advise(range, libc::MADV_DONTNEED)
    }

    /// Asks for transparent huge pages from `start` on, and for none below it.
    pub fn use_huge_pages_from(&self, start: usize) {
        let start = start.min(self.0.end);
        self.advise(self.0.start..start, libc::MADV_NOHUGEPAGE);
        self.advise(start..self.0.end, libc::MADV_HUGEPAGE);
    }

    fn advise(&self, range: Range<usize>, advice: c_int) -> bool {
        // SAFETY: the range is this mapping's own, and only `discard` changes what it holds.
        unsafe { libc::madvise(self.part(&range), range.len(), advice) == 0 }
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: the range was mapped by `new`, and its owner is going away.
        unsafe { libc::munmap(self.0.start as *mut c_void, self.0.len()) };
    }
}

/// A type that may be shared between workers and starts as zero bytes.
///
/// # Safety
/// All-zero bytes must be a valid value.
pub(crate) unsafe trait Zeroed: Sync {}

// SAFETY: it is an integer.
unsafe impl Zeroed for AtomicU64 {}

/// A sparse array for one collection: only the touched pages cost memory, and dropping it returns them.
pub(crate) struct Table<T>(Mapping, PhantomData<T>);

impl<T: Zeroed> Table<T> {
    pub fn new(length: usize) -> Table<T> {
        let layout = std::alloc::Layout::array::<T>(length).expect("a table is smaller than the heap");
        let mapping = Mapping::new(None, layout.size(), READ_WRITE);
        Table(mapping.unwrap_or_else(|_| std::alloc::handle_alloc_error(layout)), PhantomData)
    }

    /// Trades memory for fewer page faults, past the first `bytes` (a multiple of the page size).
    pub fn use_huge_pages_after(&self, bytes: usize) {
        self.0.use_huge_pages_from(self.0.0.start + bytes);
    }
}

impl<T: Zeroed> Deref for Table<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        let range = &self.0.0;
        // SAFETY: the mapping is page-aligned, lives as long as `self`, and began as valid zeroes.
        unsafe { std::slice::from_raw_parts(range.start as *const T, (range.end - range.start) / size_of::<T>()) }
    }
}

/// Has the system back some memory now, so that its first use does not wait. Linux before 5.14 does nothing.
pub fn populate(range: Range<usize>) {
    // SAFETY: this changes neither what memory holds nor who may use it, so the range need not even be mapped.
    unsafe {
        let start = range.start & !(libc::sysconf(libc::_SC_PAGESIZE) as usize - 1);
        libc::madvise(start as *mut c_void, range.end - start, libc::MADV_POPULATE_WRITE);
    }
}

/// Sets every byte of a part of the heap, or of a side table, that the caller has to itself.
#[inline]
pub(crate) fn set(range: Range<usize>, byte: u8) {
    // SAFETY: callers pass ranges that they took from a region, or the table entries of such a range.
    unsafe { (range.start as *mut u8).write_bytes(byte, range.len()) }
}

/// Moves an object of `size` bytes, a multiple of 8. The two places may overlap.
#[inline(always)]
pub(crate) fn move_object(from: usize, to: usize, size: usize) {
    /// Two moves that overlap in the middle serve every size from one `T` to two, without a loop or a call.
    #[inline(always)]
    unsafe fn both_ends<T>(from: usize, to: usize, size: usize) {
        let last = size - size_of::<T>();
        // SAFETY: the object is no smaller than a `T`, so both ends lie inside it.
        unsafe {
            let (head, tail) = ((from as *const T).read_unaligned(), ((from + last) as *const T).read_unaligned());
            (to as *mut T).write_unaligned(head);
            ((to + last) as *mut T).write_unaligned(tail);
        }
    }
    // SAFETY: `from` is an object of this size, and the collector has set `to` aside for it.
    unsafe {
        match size {
            16..=32 => both_ends::<u128>(from, to, size),
            33..=64 => both_ends::<(u128, u128)>(from, to, size),
            _ => std::ptr::copy(from as *const u8, to as *mut u8, size),
        }
    }
}
