//! The values that cross between C and Java, and the memory that C lends or borrows.

use merapi_runtime::{Field, Handle, Method, Result, Thread, Value, jdk};

use crate::binding::{FromC, IntoC, IntoJava};

/// The `<Type>` in the name of a JNI function.
pub trait JniType: FromC + IntoC + IntoJava + 'static {
    /// C may ask for another type than the method or field has. It then gets meaningless bits, or null.
    fn from_value(thread: &Thread, value: Value) -> Self;
}

macro_rules! primitive_types {
    ($($type:ty = $from_bits:expr;)*) => {$(
        impl JniType for $type {
            #[inline(always)]
            fn from_value(thread: &Thread, value: Value) -> Self {
                $from_bits(value.bits(thread))
            }
        }
    )*};
}

primitive_types! {
    () = |_| ();
    bool = |bits| bits as u8 != 0;
    i8 = |bits| bits as i8;
    u16 = |bits| bits as u16;
    i16 = |bits| bits as i16;
    i32 = |bits| bits as i32;
    i64 = |bits| bits as i64;
    f32 = |bits| f32::from_bits(bits as u32);
    f64 = f64::from_bits;
}

impl JniType for Option<Handle> {
    #[inline(always)]
    fn from_value(_: &Thread, value: Value) -> Self {
        value.object()
    }
}

macro_rules! member_ids {
    ($($type:ty),*) => {$(
        impl FromC for &'static $type {
            type Raw = Option<Self>;

            #[inline(always)]
            unsafe fn from_c(thread: &mut Thread, id: Option<Self>) -> Result<Self> {
                id.ok_or_else(|| thread.throw_null_pointer())
            }
        }
    )*};
}

member_ids!(Method, Field);

/// An array that C passes as a pointer and a count. It is empty for null or a count that is not positive.
///
/// # Safety
/// There must be that many items, for as long as the slice is used.
pub unsafe fn items<'a, T>(start: *const T, count: i32) -> &'a [T] {
    // SAFETY: promised by the caller.
    if start.is_null() || count <= 0 { &[] } else { unsafe { std::slice::from_raw_parts(start, count as usize) } }
}

/// # Safety
/// As for [`items`], and nothing else may use them meanwhile.
pub unsafe fn items_mut<'a, T>(start: *mut T, count: i32) -> &'a mut [T] {
    if start.is_null() || count <= 0 {
        return &mut [];
    }
    // SAFETY: promised by the caller.
    unsafe { std::slice::from_raw_parts_mut(start, count as usize) }
}

/// The `jboolean* isCopy` parameter.
pub struct IsCopy(*mut u8);

impl FromC for IsCopy {
    type Raw = *mut u8;

    unsafe fn from_c(_: &mut Thread, raw: *mut u8) -> Result<IsCopy> {
        Ok(IsCopy(raw))
    }
}

impl IsCopy {
    pub fn set(self, is_copy: bool) {
        if !self.0.is_null() {
            // SAFETY: C passed null or room for a `jboolean`.
            unsafe { self.0.write(is_copy.into()) };
        }
    }
}

/// A copy for C, with a zero after it, which [`free_copy`] takes back. `None` without memory.
pub fn lend_copy<T: Copy + Default>(values: &[T], is_copy: IsCopy) -> Option<*mut T> {
    is_copy.set(true);
    // SAFETY: the block has room for the values and one more.
    unsafe {
        let copy = std::ptr::NonNull::new(libc::malloc(size_of_val(values) + size_of::<T>()).cast::<T>())?.as_ptr();
        copy.copy_from_nonoverlapping(values.as_ptr(), values.len());
        copy.add(values.len()).write(T::default());
        Some(copy)
    }
}

pub fn require_memory<T>(thread: &mut Thread, allocated: Option<T>) -> Result<T> {
    allocated.ok_or_else(|| thread.throw(&jdk::OUT_OF_MEMORY_ERROR, "C heap space"))
}

/// # Safety
/// `copy` must be null or come from [`lend_copy`].
pub unsafe fn free_copy<T>(copy: *const T) {
    // SAFETY: promised by the caller.
    unsafe { libc::free(copy.cast_mut().cast()) }
}
