//! Addresses, objects, root slots, and the little that the collector knows about a class.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicU32, Ordering};

use crate::Encoding;
use crate::layout::{ARRAY_BASE, ARRAY_LENGTH_OFFSET};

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

/// The start of the record that a class id points at.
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

    #[inline]
    fn word(self, offset: usize) -> u32 {
        // SAFETY: `self` is an object, and the callers pass offsets that its shape has.
        unsafe { ((self.address() + offset) as *const u32).read() }
    }

    #[inline]
    fn shape_at(self, offset: usize) -> &'static Shape {
        // SAFETY: a class id, like a mirror's shape field, is the address of a shape that outlives the object.
        unsafe { &*(self.word(offset) as usize as *const Shape) }
    }

    /// The shape that the class id points at.
    #[inline]
    pub fn shape(self) -> &'static Shape {
        self.shape_at(0)
    }

    /// Aligned bytes of the whole object.
    #[inline]
    pub fn size(self) -> usize {
        let shape = self.shape();
        match shape.kind {
            ShapeKind::PrimitiveArray | ShapeKind::ReferenceArray => {
                shape.array_size(self.word(ARRAY_LENGTH_OFFSET) as usize)
            }
            ShapeKind::Mirror => self.shape_at(MIRROR_SHAPE_OFFSET.load(Ordering::Relaxed) as usize).size as usize,
            _ => shape.size as usize,
        }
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
