//! The elements of arrays.

use std::ops::Range;

use merapi_classfile::descriptor::BasicType;
use merapi_heap::layout::{ARRAY_BASE, ARRAY_LENGTH_OFFSET};
use merapi_heap::{ShapeKind, write_barrier_range};

use super::access::{load_value, store_bits};
use super::{Obj, Primitive, Reference, Storable};
use crate::{Thread, Value};

impl<'t> Obj<'t> {
    /// The length of an array.
    #[inline(always)]
    pub fn length(self) -> usize {
        debug_assert!(self.class().is_array());
        // SAFETY: every array has this word.
        unsafe { *((self.address() + ARRAY_LENGTH_OFFSET) as *const u32) as usize }
    }

    /// Where `count` elements from `index` lie. Panics unless the array has them.
    #[inline]
    pub fn element_address(self, index: usize, count: usize) -> usize {
        assert!(self.class().is_array() && index + count <= self.length());
        self.address() + ARRAY_BASE + (index << self.class().shape.element_shift)
    }

    #[inline]
    fn primitive_address<T: Primitive>(self, index: usize, count: usize) -> *mut T {
        let class = self.class();
        assert!(!class.is_reference_array() && size_of::<T>() == 1 << class.shape.element_shift);
        self.element_address(index, count) as *mut T
    }

    /// The elements of a primitive array.
    #[inline]
    pub fn as_slice<T: Primitive>(self) -> &'t [T] {
        // SAFETY: the array has this many elements of this size, and any bits are a `T`.
        unsafe { std::slice::from_raw_parts(self.primitive_address(0, 0), self.length()) }
    }

    /// Overwrites the elements of a primitive array from `index` on.
    #[inline]
    pub fn copy_from<T: Primitive>(self, index: usize, values: &[T]) {
        // SAFETY: the range was checked.
        unsafe { std::ptr::copy(values.as_ptr(), self.primitive_address(index, values.len()), values.len()) }
    }

    /// A primitive array's bytes, seen as an array of `T`. It is empty for any other object.
    #[inline(always)]
    fn raw_view<T: Primitive>(self) -> *mut [T] {
        let shape = &self.class().shape;
        let bytes = if shape.kind == ShapeKind::PrimitiveArray { self.length() << shape.element_shift } else { 0 };
        std::ptr::slice_from_raw_parts_mut((self.address() + ARRAY_BASE) as *mut T, bytes / size_of::<T>())
    }

    /// The bytes of a primitive array of any type, as an array of `T`.
    #[inline(always)]
    pub fn view_as<T: Primitive>(self) -> &'t [T] {
        // SAFETY: the view lies in the array, whose elements are aligned for any `T`, and any bits are a `T`.
        unsafe { &*self.raw_view() }
    }

    /// Lets `write` change a range of such a view, unless that is too short. It must not read the array in another way.
    #[inline(always)]
    pub fn write_as<T: Primitive, R>(self, range: Range<usize>, write: impl FnOnce(&mut [T]) -> R) -> Option<R> {
        // SAFETY: as in `view_as`.
        unsafe { &mut *self.raw_view() }.get_mut(range).map(write)
    }

    /// An element of an array of references.
    #[inline]
    pub fn element(self, index: usize) -> Option<Obj<'t>> {
        assert!(self.class().is_reference_array());
        // SAFETY: the index was checked.
        unsafe { Reference::load(self.element_address(index, 1)) }
    }

    pub fn elements(self) -> impl ExactSizeIterator<Item = Option<Obj<'t>>> {
        (0..self.length()).map(move |index| self.element(index))
    }

    /// The value must suit the array's component type.
    #[inline]
    pub fn set_element(self, index: usize, value: Option<Obj<'_>>) {
        assert!(self.class().is_reference_array());
        debug_assert!(value.is_none_or(|value| self.accepts(value)));
        // SAFETY: the index was checked.
        unsafe { Reference::store(self.element_address(index, 1), value) }
    }

    /// Whether `value` may be stored in this array of references.
    #[inline]
    pub fn accepts(self, value: Obj<'_>) -> bool {
        self.class().component().is_some_and(|component| value.is_instance_of(component))
    }

    fn element_type(self) -> BasicType {
        self.class().component().map_or(BasicType::Void, |component| component.basic_type())
    }

    /// An element of any array.
    pub fn element_value(self, thread: &Thread, index: usize) -> Value {
        // SAFETY: the index was checked.
        unsafe { load_value(thread, self.element_address(index, 1), self.element_type()) }
    }

    /// The value must be of the array's component type.
    pub fn set_element_value(self, thread: &Thread, index: usize, value: Value) {
        // SAFETY: the index was checked.
        unsafe { store_bits(self.element_address(index, 1), self.element_type(), value.bits(thread)) }
    }
}

/// Why `System.arraycopy` stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CopyError {
    /// The two are not arrays of the same kind. Nothing was copied.
    Types,
    /// Nothing was copied.
    Bounds,
    /// An element does not suit the target. Those before it were copied.
    Element,
}

/// `System.arraycopy`. It never collects.
#[inline]
pub fn copy(source: Obj<'_>, from: i32, target: Obj<'_>, to: i32, count: i32) -> Result<(), CopyError> {
    let (source_class, target_class) = (source.class(), target.class());
    let references = source_class.is_reference_array() && target_class.is_reference_array();
    if !(references || source_class == target_class && source_class.is_array()) {
        return Err(CopyError::Types);
    }
    let is_negative = from | to | count < 0;
    let (from, to, count) = (from as usize, to as usize, count as usize);
    if is_negative || from + count > source.length() || to + count > target.length() {
        return Err(CopyError::Bounds);
    }
    if references && !source_class.is_subtype_of(target_class) {
        return copy_checking(source, from, target, to, count);
    }
    let shift = source_class.shape.element_shift;
    let address = |array: Obj<'_>, index: usize| array.address() + ARRAY_BASE + (index << shift);
    // SAFETY: both ranges were checked, and the elements are of one type.
    unsafe { copy_elements(address(source, from), address(target, to), count << shift, references) };
    Ok(())
}

#[inline(never)]
fn copy_checking(source: Obj<'_>, from: usize, target: Obj<'_>, to: usize, count: usize) -> Result<(), CopyError> {
    for offset in 0..count {
        let value = source.element(from + offset);
        if !value.is_none_or(|value| target.accepts(value)) {
            return Err(CopyError::Element);
        }
        target.set_element(to + offset, value);
    }
    Ok(())
}

/// Copies between ranges that may overlap, without tearing a field or element.
///
/// # Safety
/// Both ranges must lie within objects, and hold references exactly if `references` is set.
#[inline]
pub unsafe fn copy_elements(source: usize, target: usize, bytes: usize, references: bool) {
    // glibc's memmove on x86-64 moves aligned words whole; elsewhere it promises nothing of the kind. An element is no
    // wider than the alignment that the three numbers share.
    let shift = if cfg!(target_arch = "x86_64") { 0 } else { (source | target | bytes).trailing_zeros() };
    // SAFETY: promised by the caller.
    unsafe {
        match shift {
            0 => std::ptr::copy(source as *const u8, target as *mut u8, bytes),
            1 => copy_units::<u16>(source, target, bytes),
            2 => copy_units::<u32>(source, target, bytes),
            _ => copy_units::<u64>(source, target, bytes),
        }
    }
    if references && bytes > 0 {
        write_barrier_range(target, bytes);
    }
}

/// # Safety
/// As for `copy_elements`, with all three numbers multiples of the size of `T`.
unsafe fn copy_units<T>(source: usize, target: usize, bytes: usize) {
    let (from, to, indices) = (source as *const T, target as *mut T, 0..bytes / size_of::<T>());
    // SAFETY: promised by the caller. The compiler neither splits a volatile access nor turns the loop into memmove.
    let copy = |index: usize| unsafe { to.add(index).write_volatile(from.add(index).read_volatile()) };
    if target <= source { indices.for_each(copy) } else { indices.rev().for_each(copy) }
}
