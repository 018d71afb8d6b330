//! Class metadata, kept at addresses that fit 32 bits and that compiled code reaches relative to its own.

use std::marker::PhantomData;
use std::num::NonZeroU32;
use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use merapi_heap::layout::{METADATA_END, METADATA_START};
use parking_lot::Mutex;

use super::Mapping;

const SMALLEST_CHUNK: usize = 2048;
const LARGEST_CHUNK: usize = 64 * 1024;

static SPACE: OnceLock<Option<Mapping>> = OnceLock::new();
static USED: AtomicUsize = AtomicUsize::new(0);

/// The 32-bit address of a `T` in an arena.
#[repr(transparent)]
pub struct Id<T: 'static>(NonZeroU32, PhantomData<&'static T>);

impl<T> Id<T> {
    /// `value` must live in an arena, as every class, method and field does.
    #[inline]
    pub(crate) fn of(value: &T) -> Id<T> {
        debug_assert!((METADATA_START..METADATA_END).contains(&(&raw const *value as usize)));
        // SAFETY: an arena's addresses are above zero and below 4 GB.
        Id(unsafe { NonZeroU32::new_unchecked(&raw const *value as u32) }, PhantomData)
    }

    /// # Safety
    /// `bits` must be zero, or come from [`Id::bits`] of the same type.
    #[inline]
    pub unsafe fn from_bits(bits: u32) -> Option<Id<T>> {
        NonZeroU32::new(bits).map(|bits| Id(bits, PhantomData))
    }

    #[inline]
    pub fn bits(self) -> u32 {
        self.0.get()
    }

    #[inline]
    pub fn get(self) -> &'static T {
        // SAFETY: an id is the address of a value in an arena, and is followed only once the value is written.
        unsafe { &*(self.bits() as usize as *const T) }
    }
}

impl<T> Clone for Id<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Id<T> {}

/// Room for a `T` whose id is needed to build it.
pub(crate) struct Vacancy<T: 'static>(Id<T>);

impl<T> Vacancy<T> {
    /// The id must not be followed before [`Vacancy::fill`].
    pub fn id(&self) -> Id<T> {
        self.0
    }

    pub fn fill(self, value: T) -> &'static T {
        // SAFETY: the arena reserved aligned room for a `T` here, for this vacancy alone.
        unsafe { (self.0.bits() as usize as *mut T).write(value) };
        self.0.get()
    }
}

/// The metadata of one class loader. Allocation gives `None` when the metadata space is full.
#[derive(Default)]
pub struct Arena(Mutex<Chunk>);

#[derive(Default)]
struct Chunk {
    free: Range<usize>,
    size: usize,
}

impl Arena {
    /// Bytes handed to all arenas.
    pub fn total_size() -> usize {
        USED.load(Ordering::Relaxed)
    }

    /// Zeroed bytes.
    fn bytes(&self, size: usize, alignment: usize) -> Option<usize> {
        let mut chunk = self.0.lock();
        if chunk.free.start.next_multiple_of(alignment) + size >= chunk.free.end {
            chunk.size = (chunk.size * 2).clamp(SMALLEST_CHUNK, LARGEST_CHUNK);
            chunk.free = take_chunk((size + alignment).next_multiple_of(SMALLEST_CHUNK).max(chunk.size))?;
        }
        let start = chunk.free.start.next_multiple_of(alignment);
        chunk.free.start = start + size;
        Some(start)
    }

    /// Room for a `T`, followed by `trailing` zeroed bytes.
    pub(crate) fn reserve<T>(&self, trailing: usize) -> Option<Vacancy<T>> {
        let address = self.bytes(size_of::<T>() + trailing, align_of::<T>())?;
        Some(Vacancy(Id(NonZeroU32::new(address as u32)?, PhantomData)))
    }

    pub fn place<T>(&self, value: T) -> Option<&'static T> {
        Some(self.reserve(0)?.fill(value))
    }

    pub fn place_all<T>(&self, values: impl ExactSizeIterator<Item = T>) -> Option<&'static [T]> {
        let capacity = values.len();
        let start = self.bytes(size_of::<T>() * capacity, align_of::<T>())? as *mut T;
        let mut written = 0;
        for value in values.take(capacity) {
            // SAFETY: there is room for `capacity` values, and fewer have been written.
            unsafe { start.add(written).write(value) };
            written += 1;
        }
        // SAFETY: these values were just written, and the arena never reuses their memory.
        Some(unsafe { std::slice::from_raw_parts(start, written) })
    }
}

fn take_chunk(size: usize) -> Option<Range<usize>> {
    let space = SPACE.get_or_init(|| Mapping::fixed(METADATA_START..METADATA_END, false).ok()).as_ref()?.range();
    let grow = |used: usize| Some(used + size).filter(|&used| used <= space.len());
    let start = space.start + USED.fetch_update(Ordering::Relaxed, Ordering::Relaxed, grow).ok()?;
    Some(start..start + size)
}
