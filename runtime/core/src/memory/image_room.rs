//! The memory that a [`ClassImage`](crate::ClassImage) is brought into.

use std::fs::File;
use std::io;
use std::mem::ManuallyDrop;
use std::ops::Range;
use std::os::unix::fs::FileExt;

use merapi_heap::layout::METADATA_START;
use serde::{Deserialize, Serialize};

use super::Mapping;
use super::metadata::{self, CONSTANTS};

/// A multiple of every page size.
const BLOCK: usize = 64 << 10;
/// Several threads can fill the room, a part at a time. The sizes make the two kinds take about as long.
const VARIABLE_PART: usize = 512 << 10;
const CONSTANT_PART: usize = 2 << 20;

/// How much of each of the two ranges an image fills.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct ImageSize {
    pub variables: usize,
    pub constants: usize,
}

impl ImageSize {
    fn in_pages(self) -> (usize, usize) {
        (self.variables.next_multiple_of(BLOCK), self.constants.next_multiple_of(BLOCK))
    }

    pub fn parts(self) -> impl Iterator<Item = Range<usize>> {
        let split = |start: usize, length: usize, size: usize| {
            (start..start + length).step_by(size).map(move |part| part..(part + size).min(start + length))
        };
        split(CONSTANTS.start, self.constants, CONSTANT_PART).chain(split(
            METADATA_START,
            self.variables,
            VARIABLE_PART,
        ))
    }
}

/// Dropping it gives the memory back.
pub struct ImageRoom {
    size: ImageSize,
    /// How many parts have been handed out.
    lent: usize,
}

/// A piece of the room, for one thread to fill.
pub struct ImagePart(Range<usize>);

impl ImageRoom {
    /// `None` if any metadata has been allocated.
    pub fn reserve(size: ImageSize) -> Option<ImageRoom> {
        let (variables, constants) = size.in_pages();
        metadata::set_aside(variables, constants).then(|| ImageRoom { size, lent: 0 })
    }

    /// With its number.
    pub fn next_part(&mut self) -> Option<(usize, ImagePart)> {
        self.size.parts().map(ImagePart).enumerate().nth(self.lent).inspect(|_| self.lent += 1)
    }

    pub(crate) fn keep(self) -> ImageSize {
        ManuallyDrop::new(self).size
    }
}

impl Drop for ImageRoom {
    fn drop(&mut self) {
        let (variables, constants) = self.size.in_pages();
        let wipe = |start, length| {
            // SAFETY: these pages are the room's.
            Mapping::anywhere(length).is_ok_and(|zeroes| unsafe { zeroes.move_to(start) }.is_some())
        };
        if wipe(METADATA_START, variables) && wipe(CONSTANTS.start, constants) {
            metadata::give_back(variables, constants);
        }
    }
}

impl ImagePart {
    /// The parts of a kept room that may be mapped from a file, with their numbers.
    pub fn constants(size: ImageSize) -> impl Iterator<Item = (usize, ImagePart)> {
        size.parts().map(ImagePart).enumerate().filter(|(_, part)| part.is_constant())
    }

    fn is_constant(&self) -> bool {
        CONSTANTS.contains(&self.0.start)
    }

    /// Brings in the bytes at `place`. Constants are mapped, which spares the system finding pages and copying.
    ///
    /// # Safety
    /// The room must be neither kept nor dropped while the result is in use. The file must not change until
    /// [`PartCopy::install`].
    pub unsafe fn fill(&mut self, file: &File, place: Range<u64>) -> io::Result<&[u8]> {
        let may_map = self.is_constant() && place.end - place.start == self.0.len() as u64;
        // SAFETY: the pages are this part's alone.
        unsafe {
            if may_map && Mapping::file_over(self.0.clone(), file, place.start) {
                return Ok(bytes_of(&self.0));
            }
            let bytes = bytes_of(&self.0);
            file.read_exact_at(bytes, place.start).map(|()| &*bytes)
        }
    }

    pub fn copy_from(&self, file: &File, place: Range<u64>) -> io::Result<PartCopy> {
        let memory = Mapping::anywhere(self.0.len())?;
        // SAFETY: the mapping is new, and nobody else knows of it.
        file.read_exact_at(unsafe { bytes_of(&memory.range()) }, place.start)?;
        Ok(PartCopy { memory, home: self.0.start })
    }
}

/// # Safety
/// The range must be mapped, and the caller's alone for as long as it uses the result.
unsafe fn bytes_of<'a>(range: &Range<usize>) -> &'a mut [u8] {
    // SAFETY: promised by the caller.
    unsafe { std::slice::from_raw_parts_mut(range.start as *mut u8, range.len()) }
}

/// A part in memory of the process's own.
pub struct PartCopy {
    memory: Mapping,
    home: usize,
}

impl PartCopy {
    /// Puts it in the place of the mapped file, while other threads may be reading that.
    ///
    /// # Safety
    /// It must have the same bytes.
    pub unsafe fn install(self) {
        // SAFETY: promised by the caller, and the rest of the last page is unused.
        unsafe { self.memory.move_to(self.home) };
    }
}

impl AsRef<[u8]> for PartCopy {
    fn as_ref(&self) -> &[u8] {
        // SAFETY: the mapping is this value's own, and is not written again.
        unsafe { std::slice::from_raw_parts(self.memory.range().start as *const u8, self.memory.range().len()) }
    }
}
