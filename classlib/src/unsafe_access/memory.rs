//! Memory outside the heap, and filling and copying ranges of any memory. The JDK's native code frees what Java code
//! allocates here, and the reverse, so it comes from the C library.

use merapi_runtime::{Handle, Result, Thread};

use super::address;
use crate::binding::{Native, natives};

pub static NATIVES: &[Native] = natives! {
    "jdk/internal/misc/Unsafe" {
        "allocateMemory0" "(J)J" => allocate;
        "reallocateMemory0" "(JJ)J" => reallocate;
        "freeMemory0" "(J)V" => free;
        "setMemory0" "(Ljava/lang/Object;JJB)V" => fill;
        "copyMemory0" "(Ljava/lang/Object;JLjava/lang/Object;JJ)V" => copy;
        "copySwapMemory0" "(Ljava/lang/Object;JLjava/lang/Object;JJJ)V" => copy_swapping;
    }
};

fn allocate(thread: &mut Thread, this: Handle, size: i64) -> Result<i64> {
    reallocate(thread, this, 0, size)
}

fn reallocate(_: &mut Thread, _: Handle, block: i64, size: i64) -> Result<i64> {
    // SAFETY: the JDK passes null or a block of the C library's.
    Ok(unsafe { libc::realloc(block as *mut _, size as usize) } as i64)
}

fn free(_: &mut Thread, _: Handle, block: i64) -> Result<()> {
    // SAFETY: as in `reallocate`.
    unsafe { libc::free(block as *mut _) };
    Ok(())
}

fn fill(thread: &mut Thread, _: Handle, base: Option<Handle>, offset: i64, size: i64, value: i8) -> Result<()> {
    // SAFETY: the JDK names a range that it may write and that holds no references.
    unsafe { (address(thread, base, offset) as *mut i8).write_bytes(value as u8, size as usize) };
    Ok(())
}

fn copy(
    thread: &mut Thread,
    _: Handle,
    source: Option<Handle>,
    from: i64,
    target: Option<Handle>,
    to: i64,
    size: i64,
) -> Result<()> {
    let (source, target) = (address(thread, source, from), address(thread, target, to));
    // SAFETY: as in `fill`, for both ranges.
    unsafe { std::ptr::copy(source as *const u8, target as *mut u8, size as usize) };
    Ok(())
}

#[expect(clippy::too_many_arguments, reason = "they are those of the Java method")]
fn copy_swapping(
    thread: &mut Thread,
    this: Handle,
    source: Option<Handle>,
    from: i64,
    target: Option<Handle>,
    to: i64,
    size: i64,
    element_size: i64,
) -> Result<()> {
    copy(thread, this, source, from, target, to, size)?;
    // SAFETY: this is the range just written.
    let bytes = unsafe { std::slice::from_raw_parts_mut(address(thread, target, to) as *mut u8, size as usize) };
    match element_size {
        2 => reverse_each::<2>(bytes),
        4 => reverse_each::<4>(bytes),
        _ => reverse_each::<8>(bytes),
    }
    Ok(())
}

fn reverse_each<const SIZE: usize>(bytes: &mut [u8]) {
    bytes.as_chunks_mut::<SIZE>().0.iter_mut().for_each(|element| element.reverse());
}
