//! Anonymous memory that costs nothing until it is touched.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::os::fd::AsRawFd;

/// Zeroed pages, unmapped on drop.
pub struct Mapping(Range<usize>);

impl Mapping {
    pub fn anywhere(bytes: usize) -> io::Result<Mapping> {
        Mapping::map(0, bytes, libc::PROT_READ | libc::PROT_WRITE, 0)
    }

    /// Maps one range of the fixed address plan.
    pub fn fixed(range: Range<usize>, executable: bool) -> io::Result<Mapping> {
        let protection = libc::PROT_READ | libc::PROT_WRITE | if executable { libc::PROT_EXEC } else { 0 };
        let mapping = Mapping::map(range.start, range.len(), protection, libc::MAP_FIXED_NOREPLACE)?;
        // Kernels before 4.17 take the address as a hint.
        if mapping.0 == range { Ok(mapping) } else { Err(io::ErrorKind::AddrInUse.into()) }
    }

    fn map(start: usize, bytes: usize, protection: i32, flags: i32) -> io::Result<Mapping> {
        let flags = flags | libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
        // SAFETY: without MAP_FIXED, a new anonymous mapping replaces nothing.
        match unsafe { libc::mmap(start as *mut _, bytes, protection, flags, -1, 0) } {
            libc::MAP_FAILED => Err(io::Error::last_os_error()),
            start => Ok(Mapping(start as usize..start as usize + bytes)),
        }
    }

    /// Makes `range` show the file from `offset` on. Writes stay private. If this fails, the range is as it was.
    ///
    /// # Safety
    /// The pages that the range touches must be mapped, and the caller's to replace.
    pub(super) unsafe fn file_over(range: Range<usize>, file: &File, offset: u64) -> bool {
        let protection = libc::PROT_READ | libc::PROT_WRITE;
        // SAFETY: without MAP_FIXED, a new mapping replaces nothing.
        let start = unsafe {
            libc::mmap(std::ptr::null_mut(), range.len(), protection, libc::MAP_PRIVATE, file.as_raw_fd(), offset as _)
        };
        // SAFETY: promised by the caller.
        start != libc::MAP_FAILED
            && unsafe { Mapping(start.addr()..start.addr() + range.len()).move_to(range.start) }.is_some()
    }

    /// Puts the pages in the place of those at `start`, in one step and for good.
    ///
    /// # Safety
    /// Those pages must be the caller's to replace.
    pub(super) unsafe fn move_to(self, start: usize) -> Option<()> {
        let (length, flags) = (self.0.len(), libc::MREMAP_MAYMOVE | libc::MREMAP_FIXED);
        // SAFETY: the old range is this value's own, and the caller answers for the new one.
        let moved = unsafe { libc::mremap(self.0.start as *mut _, length, length, flags, start) };
        (moved != libc::MAP_FAILED).then(|| std::mem::forget(self))
    }

    /// Where the system has no transparent huge pages, this does nothing.
    pub fn prefer_huge_pages(part: Range<usize>) {
        // SAFETY: the advice does not change what memory holds.
        unsafe { libc::madvise(part.start as *mut _, part.len(), libc::MADV_HUGEPAGE) };
    }

    #[inline]
    pub fn range(&self) -> Range<usize> {
        self.0.clone()
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: the range is this value's own mapping.
        unsafe { libc::munmap(self.0.start as *mut _, self.0.len()) };
    }
}
