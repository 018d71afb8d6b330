//! Ranges of memory, named as to `Unsafe`: by an array of primitives and an offset, or by null and an address.

use merapi_runtime::{Obj, Thread};

use super::comparing::common_prefix;
use super::{Attempt, Nullable};

fn address(base: Nullable<'_>, offset: usize) -> *mut u8 {
    Obj::address_of(base).wrapping_add(offset) as *mut u8
}

pub extern "C" fn copy(
    _: &Thread,
    _: Obj<'_>,
    source: Nullable<'_>,
    from: usize,
    target: Nullable<'_>,
    to: usize,
    size: usize,
) -> Attempt {
    // SAFETY: the JDK has checked both ranges, and nothing collects during a leaf.
    unsafe { std::ptr::copy(address(source, from), address(target, to), size) };
    Attempt::of(|| Some(0))
}

/// Gives the index of the first elements that differ, or -1.
pub extern "C" fn mismatch(
    _: &Thread,
    left: Nullable<'_>,
    from: usize,
    right: Nullable<'_>,
    to: usize,
    count: i32,
    shift: u32,
) -> Attempt {
    Attempt::of(|| {
        let size = usize::try_from(count).ok().filter(|&count| count > 0)? << shift;
        // SAFETY: as in `copy`.
        let view = |start: *mut u8| unsafe { std::slice::from_raw_parts(start, size) };
        let equal = common_prefix(view(address(left, from)), view(address(right, to)));
        Some(if equal == size { -1 } else { (equal >> shift) as i32 })
    })
}
