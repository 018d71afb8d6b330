//! Class metadata, kept at addresses that fit 32 bits and that compiled code reaches relative to its own.

use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::num::NonZeroU32;
use std::ops::Range;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use merapi_heap::layout::{METADATA_END, METADATA_START};
use parking_lot::Mutex;

use super::{FreeRanges, Mapping};

/// Chunks are multiples of this. It is small because a hidden class has an arena to itself.
const GRANULE: usize = 512;
const LARGEST_CHUNK: usize = 64 * 1024;
/// Free memory goes back to the system in blocks of this size, which is a multiple of every page size.
const RETURNED_BLOCK: usize = 64 * 1024;
/// For the boot loader's class files and their indexes. They never change, so an image's can be mapped from its file.
pub(super) const CONSTANTS: Range<usize> = METADATA_END - (16 << 20)..METADATA_END;
/// The boot alone fills this much of each of the two ranges. In small pages, their faults would be a third of its time.
const BOOT_SIZE: usize = 2 << 20;
/// Up to here, the unused part of a huge page would be much of the process.
const SMALL_PROGRAM: usize = 6 << 20;
/// From this size on, the rest of the space is saved for what must have an [`Id`].
const CROWDED: usize = 64 << 20;

/// What is free is zero.
static FREE: LazyLock<Mutex<FreeRanges>> = LazyLock::new(|| {
    let mut free = FreeRanges::default();
    if Mapping::fixed(METADATA_START..METADATA_END, false).map(ManuallyDrop::new).is_ok() {
        Mapping::prefer_huge_pages(METADATA_START + SMALL_PROGRAM..CONSTANTS.start);
        Mapping::prefer_huge_pages(CONSTANTS.start + SMALL_PROGRAM..CONSTANTS.end);
        free.give_back(METADATA_START..CONSTANTS.start);
        NEXT_CONSTANT.store(CONSTANTS.start, Ordering::Relaxed);
    }
    Mutex::new(free)
});
static NEXT_CONSTANT: AtomicUsize = AtomicUsize::new(CONSTANTS.end);
static USED: AtomicUsize = AtomicUsize::new(0);
static USED_BY_TEMPORARY: AtomicUsize = AtomicUsize::new(0);

/// Takes the first bytes of the two ranges, unless any metadata has been allocated.
pub(super) fn set_aside(variables: usize, constants: usize) -> bool {
    let is_taken = Arena::total_size() == 0 && FREE.lock().take(variables).is_some();
    is_taken && take_constants(constants, 1).inspect(|_| _ = USED.fetch_add(variables, Ordering::Relaxed)).is_some()
}

/// Undoes [`set_aside`], whose bytes must be zero again. No constant may have been allocated since.
pub(super) fn give_back(variables: usize, constants: usize) {
    FREE.lock().give_back(METADATA_START..METADATA_START + variables);
    NEXT_CONSTANT.fetch_sub(constants, Ordering::Relaxed);
    USED.fetch_sub(variables + constants, Ordering::Relaxed);
}

/// How much of [`CONSTANTS`] is in use.
pub(crate) fn constants_size() -> usize {
    NEXT_CONSTANT.load(Ordering::Relaxed) - CONSTANTS.start
}

fn take_constants(size: usize, alignment: usize) -> Option<usize> {
    LazyLock::force(&FREE);
    let end = |next: usize| Some(next.next_multiple_of(alignment) + size).filter(|&end| end < CONSTANTS.end);
    let start = NEXT_CONSTANT.fetch_update(Ordering::Relaxed, Ordering::Relaxed, end).ok()?;
    USED.fetch_add(size, Ordering::Relaxed);
    Some(start.next_multiple_of(alignment))
}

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
pub(crate) struct Vacancy<'a, T: 'static>(Id<T>, &'a Arena);

impl<T> Vacancy<'_, T> {
    /// The id must not be followed before [`Vacancy::fill`].
    pub fn id(&self) -> Id<T> {
        self.0
    }

    pub fn fill(self, value: T) -> &'static T {
        let place = self.0.bits() as usize as *mut T;
        // SAFETY: the arena reserved aligned room for a `T` here, for this vacancy alone.
        unsafe { place.write(value) };
        self.1.adopt(place, 1);
        self.0.get()
    }
}

/// The metadata of one cohort. Allocation gives `None` when the metadata space is full.
///
/// What it gives is `'static` for convenience: it lasts until the arena is dropped, which only unloading does.
#[derive(Default)]
pub struct Arena {
    lifetime: Lifetime,
    contents: Mutex<Contents>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Lifetime {
    /// As `Permanent`, for the boot loader.
    Boot,
    #[default]
    Permanent,
    /// It may be dropped.
    Temporary,
}

#[derive(Default)]
struct Contents {
    /// The rest of the last chunk.
    free: Range<usize>,
    chunks: Vec<Range<usize>>,
    size: usize,
    owned: Vec<Owned>,
}

/// Values in a temporary arena that own memory outside it.
struct Owned {
    start: usize,
    count: usize,
    drop: unsafe fn(usize, usize),
}

/// # Safety
/// There must be `count` values at `start`, which nothing uses again.
unsafe fn drop_values<T>(start: usize, count: usize) {
    // SAFETY: promised by the caller.
    unsafe { std::ptr::slice_from_raw_parts_mut(start as *mut T, count).drop_in_place() }
}

/// # Safety
/// As [`drop_values`], and they must have been leaked from a box.
unsafe fn drop_box<T>(start: usize, count: usize) {
    // SAFETY: promised by the caller.
    drop(unsafe { Box::from_raw(std::ptr::slice_from_raw_parts_mut(start as *mut T, count)) });
}

impl Arena {
    pub(super) fn new(lifetime: Lifetime) -> Arena {
        Arena { lifetime, contents: Mutex::default() }
    }

    fn is_temporary(&self) -> bool {
        self.lifetime == Lifetime::Temporary
    }

    /// Has the system provide the memory that every run needs, so that the thread that boots need not wait for it.
    pub fn populate_for_boot() {
        LazyLock::force(&FREE);
        let [variables, constants] = [METADATA_START, CONSTANTS.start].map(|start| start..start + BOOT_SIZE);
        [&variables, &constants].into_iter().cloned().for_each(Mapping::prefer_huge_pages);
        [variables, constants.start..constants.end + (1 << 20)].into_iter().for_each(merapi_heap::populate);
    }

    /// Bytes that all arenas hold.
    pub fn total_size() -> usize {
        USED.load(Ordering::Relaxed)
    }

    /// Whether [`Arena::keep_all`] has yet to put anything outside the metadata space.
    pub(crate) fn holds_everything() -> bool {
        Arena::total_size() < CROWDED
    }

    /// The part of that which unloading could free.
    pub(super) fn temporary_size() -> usize {
        USED_BY_TEMPORARY.load(Ordering::Relaxed)
    }

    /// Zeroed bytes.
    fn bytes(&self, size: usize, alignment: usize) -> Option<usize> {
        let mut contents = self.contents.lock();
        if contents.free.start.next_multiple_of(alignment) + size >= contents.free.end {
            let wanted = (size + alignment).max((contents.size / 4).min(LARGEST_CHUNK));
            let chunk = FREE.lock().take(wanted.next_multiple_of(GRANULE))?;
            self.counters().for_each(|used| _ = used.fetch_add(chunk.len(), Ordering::Relaxed));
            contents.extend(chunk);
        }
        let start = contents.free.start.next_multiple_of(alignment);
        contents.free.start = start + size;
        Some(start)
    }

    fn counters(&self) -> impl Iterator<Item = &'static AtomicUsize> + use<> {
        std::iter::once(&USED).chain(self.is_temporary().then_some(&USED_BY_TEMPORARY))
    }

    fn adopt<T>(&self, start: *mut T, count: usize) {
        if std::mem::needs_drop::<T>() && self.is_temporary() {
            self.contents.lock().owned.push(Owned { start: start as usize, count, drop: drop_values::<T> });
        }
    }

    /// Room for a `T`, followed by `trailing` zeroed bytes.
    pub(crate) fn reserve<T>(&self, trailing: usize) -> Option<Vacancy<'_, T>> {
        let address = self.bytes(size_of::<T>() + trailing, align_of::<T>())?;
        Some(Vacancy(Id(NonZeroU32::new(address as u32)?, PhantomData), self))
    }

    pub fn place<T>(&self, value: T) -> Option<&'static T> {
        Some(self.reserve(0)?.fill(value))
    }

    pub fn place_all<T>(&self, values: impl ExactSizeIterator<Item = T>) -> Option<&'static [T]> {
        let start = self.bytes(size_of::<T>() * values.len(), align_of::<T>())?;
        // SAFETY: the room has just been taken.
        Some(unsafe { self.write_all(start as *mut T, values) })
    }

    /// # Safety
    /// `start` must be fresh room in this arena for as many values as the iterator says it has.
    unsafe fn write_all<T>(&self, start: *mut T, values: impl ExactSizeIterator<Item = T>) -> &'static [T] {
        let (capacity, mut written) = (values.len(), 0);
        for value in values.take(capacity) {
            // SAFETY: there is room for `capacity` values, and fewer have been written.
            unsafe { start.add(written).write(value) };
            written += 1;
        }
        self.adopt(start, written);
        // SAFETY: these values were just written, and their memory is the arena's for as long as it lasts.
        unsafe { std::slice::from_raw_parts(start, written) }
    }

    /// For values that need no [`Id`]. They last as long as the others, but leave the metadata space alone once that is crowded.
    pub fn keep_all<T>(&self, values: impl ExactSizeIterator<Item = T>) -> &'static [T] {
        if Arena::holds_everything()
            && let Some(start) = self.bytes(size_of::<T>() * values.len(), align_of::<T>())
        {
            // SAFETY: the room has just been taken.
            return unsafe { self.write_all(start as *mut T, values) };
        }
        let boxed: &[T] = Box::leak(values.collect());
        if self.is_temporary() {
            let (start, count) = (boxed.as_ptr() as usize, boxed.len());
            self.contents.lock().owned.push(Owned { start, count, drop: drop_box::<T> });
        }
        // SAFETY: the box lasts as long as the arena.
        unsafe { &*std::ptr::from_ref(boxed) }
    }

    /// Zeroed bytes that are never written again, once they are filled.
    fn constant_bytes(&self, size: usize, alignment: usize) -> Option<usize> {
        (self.lifetime == Lifetime::Boot).then(|| take_constants(size, alignment))?
    }

    /// Bytes that `fill` writes in place.
    pub fn place_bytes(&self, length: usize, fill: impl FnOnce(&mut [u8]) -> Option<()>) -> Option<&'static [u8]> {
        let start = self.constant_bytes(length, 1).or_else(|| self.bytes(length, 1))?;
        // SAFETY: the bytes are zero and have been given to nobody else, and they are the arena's for as long as it lasts.
        let bytes = unsafe { std::slice::from_raw_parts_mut(start as *mut u8, length) };
        fill(bytes).map(|()| &*bytes)
    }

    /// Gives the pages that dropped arenas have left back to the system.
    pub(super) fn return_free_memory() {
        for range in FREE.lock().iter() {
            let blocks = range.start.next_multiple_of(RETURNED_BLOCK)..range.end / RETURNED_BLOCK * RETURNED_BLOCK;
            if !blocks.is_empty() {
                // SAFETY: the pages are free and the lock keeps them so. They are zero, and read as zero afterwards.
                unsafe { libc::madvise(blocks.start as *mut _, blocks.len(), libc::MADV_DONTNEED) };
            }
        }
    }
}

impl merapi_classfile::Store for Arena {
    fn keep<T: Copy>(&self, values: &[T]) -> &'static [T] {
        match self.constant_bytes(size_of_val(values), align_of::<T>()) {
            // SAFETY: the room has just been taken.
            Some(start) => unsafe { self.write_all(start as *mut T, values.iter().copied()) },
            None => self.keep_all(values.iter().copied()),
        }
    }
}

impl Contents {
    fn extend(&mut self, chunk: Range<usize>) {
        self.size += chunk.len();
        match self.chunks.last_mut().filter(|last| last.end == chunk.start) {
            Some(last) => (last.end, self.free.end) = (chunk.end, chunk.end),
            None => {
                self.chunks.push(chunk.clone());
                self.free = chunk;
            }
        }
    }
}

impl Drop for Arena {
    fn drop(&mut self) {
        let Contents { chunks, size, owned, .. } = std::mem::take(self.contents.get_mut());
        // SAFETY: these values were written here, and whoever drops an arena has made sure that nothing leads into it.
        owned.into_iter().rev().for_each(|values| unsafe { (values.drop)(values.start, values.count) });
        for chunk in chunks {
            // SAFETY: as above.
            unsafe { (chunk.start as *mut u8).write_bytes(0, chunk.len()) };
            FREE.lock().give_back(chunk);
        }
        self.counters().for_each(|used| _ = used.fetch_sub(size, Ordering::Relaxed));
    }
}
