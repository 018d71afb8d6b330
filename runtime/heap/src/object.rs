//! Addresses, objects, root slots, and the little that the collector knows about a class.

use std::num::NonZeroUsize;
use std::ops::Range;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};

use crate::Encoding;
use crate::layout::{ARRAY_BASE, ARRAY_LENGTH_OFFSET, HEAP_START, REFERENCE_SIZE};

static MIRROR_SHAPE_OFFSET: AtomicU32 = AtomicU32::new(0);

/// A place in memory that need not hold an object yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct Address(pub usize);

/// What the collector must do with an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum ShapeKind {
    Instance,
    PrimitiveArray,
    ReferenceArray,
    SoftReference,
    WeakReference,
    FinalReference,
    PhantomReference,
    /// A `java.lang.Class` with its statics appended. The field at `ObjectLayouts::mirror_shape_offset` holds the
    /// address of a second shape, which describes the whole object.
    Mirror,
}

impl ShapeKind {
    /// Whether it is a `java.lang.ref.Reference`.
    pub(crate) fn is_reference(self) -> bool {
        matches!(self, Self::SoftReference | Self::WeakReference | Self::FinalReference | Self::PhantomReference)
    }
}

/// The start of the record that a class id points at, which lies in `METADATA_START..METADATA_END`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Shape {
    /// Aligned bytes of an instance. Unused for arrays.
    pub size: u32,
    pub kind: ShapeKind,
    /// An array's elements take `1 << element_shift` bytes each.
    pub element_shift: u8,
    /// Offsets of an instance's reference fields, the referent included.
    pub references: &'static [u32],
}

impl Shape {
    #[inline]
    pub(crate) fn at(class_id: u32) -> &'static Shape {
        // SAFETY: a class id, like a mirror's shape field, is the address of a shape that outlives the object.
        unsafe { &*(class_id as usize as *const Shape) }
    }

    /// Aligned bytes of an array of this shape.
    #[inline]
    pub fn array_size(&self, length: usize) -> usize {
        Encoding::current().align(ARRAY_BASE + (length << self.element_shift))
    }
}

/// The address of an object. It is stale after a collection.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct ObjectRef(NonZeroUsize);

impl ObjectRef {
    /// `None` for null. Any other address must be that of an object with its header written.
    #[inline]
    pub fn new(address: usize) -> Option<ObjectRef> {
        NonZeroUsize::new(address).map(ObjectRef)
    }

    #[inline]
    pub fn address(self) -> usize {
        self.0.get()
    }

    /// The object at an address that is known not to be null.
    #[inline]
    pub(crate) fn at(address: usize) -> ObjectRef {
        debug_assert!(address >= HEAP_START);
        // SAFETY: the collector calls this only with addresses inside a region.
        ObjectRef(unsafe { NonZeroUsize::new_unchecked(address) })
    }

    #[inline]
    fn read<T: Copy>(self, offset: usize) -> T {
        // SAFETY: `self` is an object, and the callers pass offsets at which its shape has a `T`.
        unsafe { ((self.address() + offset) as *const T).read() }
    }

    /// The class id in the low half and the status word in the high half.
    #[inline]
    pub(crate) fn header(self) -> &'static AtomicU64 {
        // SAFETY: every object starts with an aligned header.
        unsafe { AtomicU64::from_ptr(self.address() as *mut u64) }
    }

    #[inline]
    pub(crate) fn class_id(self) -> u32 {
        self.read(0)
    }

    /// The shape that the class id points at.
    #[inline]
    pub fn shape(self) -> &'static Shape {
        Shape::at(self.class_id())
    }

    /// The offsets of the object's reference fields, with the static ones of a mirror.
    pub fn reference_offsets(self) -> &'static [u32] {
        if self.shape().kind == ShapeKind::Mirror { self.mirror_shape() } else { self.shape() }.references
    }

    /// The shape that lists all of a mirror's references and gives its size.
    pub(crate) fn mirror_shape(self) -> &'static Shape {
        Shape::at(self.read(MIRROR_SHAPE_OFFSET.load(Ordering::Relaxed) as usize))
    }

    #[inline]
    pub(crate) fn length(self) -> usize {
        self.read::<u32>(ARRAY_LENGTH_OFFSET) as usize
    }

    pub(crate) fn soft_timestamp(self, layouts: &ObjectLayouts) -> i64 {
        self.read(layouts.soft_timestamp as usize)
    }

    /// Aligned bytes of the whole object.
    #[inline]
    pub fn size(self) -> usize {
        self.size_given(self.shape())
    }

    /// The size, without reading a header that another worker may be replacing.
    #[inline(always)]
    pub(crate) fn size_given(self, shape: &Shape) -> usize {
        match shape.kind {
            ShapeKind::Instance => shape.size as usize,
            ShapeKind::PrimitiveArray | ShapeKind::ReferenceArray => shape.array_size(self.length()),
            ShapeKind::Mirror => self.mirror_shape().size as usize,
            _ => shape.size as usize,
        }
    }

    #[inline]
    pub(crate) fn field(self, offset: u32) -> Field {
        Field(self.address() + offset as usize)
    }

    /// The elements of a reference array that lie within `bounds`.
    #[inline]
    pub(crate) fn elements_within(self, bounds: Range<usize>) -> impl DoubleEndedIterator<Item = Field> {
        let base = self.address() + ARRAY_BASE;
        let start = base.max(bounds.start);
        let end = (base + self.length() * REFERENCE_SIZE).min(bounds.end);
        (0..end.saturating_sub(start) / REFERENCE_SIZE).map(move |index| Field(start + index * REFERENCE_SIZE))
    }

    /// Visits the reference fields that lie within `bounds`, a referent like any other.
    #[inline(always)]
    pub(crate) fn for_each_field(self, bounds: Range<usize>, visit: impl FnMut(Field)) {
        let shape = self.shape();
        let offsets = match shape.kind {
            ShapeKind::PrimitiveArray => return,
            ShapeKind::ReferenceArray => return self.elements_within(bounds).for_each(visit),
            ShapeKind::Mirror => self.mirror_shape().references,
            _ => shape.references,
        };
        offsets.iter().map(|&offset| self.field(offset)).filter(|field| bounds.contains(&field.0)).for_each(visit);
    }
}

/// Bounds that leave no field out.
pub(crate) const EVERYWHERE: Range<usize> = 0..usize::MAX;

/// The address of a 4-byte reference inside an object.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Field(pub usize);

impl Field {
    #[inline]
    pub fn load(self, encoding: Encoding) -> usize {
        // SAFETY: a field is derived from an object and its shape. The program may be storing to it meanwhile.
        encoding.decode(unsafe { AtomicU32::from_ptr(self.0 as *mut u32) }.load(Ordering::Relaxed))
    }

    #[inline]
    pub fn store(self, encoding: Encoding, address: usize) {
        // SAFETY: as in `load`. The program is stopped, and one worker at a time handles the field.
        unsafe { (self.0 as *mut u32).write(encoding.encode(address)) }
    }
}

/// Offsets of the fields of the class library that the collector uses.
#[derive(Clone, Copy, Debug, Default)]
pub struct ObjectLayouts {
    /// In a mirror: the 32-bit address of the shape of the whole object.
    pub mirror_shape_offset: u32,
    /// `Reference.referent`.
    pub referent: u32,
    /// `Reference.next`.
    pub next: u32,
    /// `SoftReference.timestamp`.
    pub soft_timestamp: u32,
}

impl ObjectLayouts {
    pub(crate) fn make_current(&self) {
        MIRROR_SHAPE_OFFSET.store(self.mirror_shape_offset, Ordering::Relaxed);
    }
}

/// A root: a location outside the heap that holds a full address, or 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Slot(*mut usize);

impl Slot {
    /// # Safety
    /// `location` must hold 0 or an object's address, and be the slot's alone to read and write while it is in use.
    #[inline]
    pub unsafe fn new(location: *mut usize) -> Slot {
        Slot(location)
    }

    #[inline]
    pub fn address(self) -> usize {
        self.0 as usize
    }

    #[inline]
    pub fn load(self) -> usize {
        // SAFETY: promised to `new`.
        unsafe { self.0.read() }
    }

    #[inline]
    pub fn store(self, address: usize) {
        // SAFETY: promised to `new`.
        unsafe { self.0.write(address) }
    }
}
