//! Reading, writing and atomically exchanging single values.

use std::mem::transmute_copy;
use std::sync::atomic::Ordering::{Acquire, Release, SeqCst};
use std::sync::atomic::{AtomicI32, AtomicI64, AtomicU8, AtomicU16, AtomicU32, AtomicU64, fence};

use merapi_runtime::heap::{Encoding, write_barrier};
use merapi_runtime::{Handle, Obj, Primitive, Result, Thread};

use super::address;
use crate::binding::{Native, natives};

pub static NATIVES: &[Native] = natives! {
    "jdk/internal/misc/Unsafe" {
        "getByte" "(Ljava/lang/Object;J)B" => get::<i8, false>;
        "putByte" "(Ljava/lang/Object;JB)V" => put::<i8, false>;
        "getShort" "(Ljava/lang/Object;J)S" => get::<i16, false>;
        "putShort" "(Ljava/lang/Object;JS)V" => put::<i16, false>;
        "getChar" "(Ljava/lang/Object;J)C" => get::<u16, false>;
        "putChar" "(Ljava/lang/Object;JC)V" => put::<u16, false>;
        "getInt" "(Ljava/lang/Object;J)I" => get::<i32, false>;
        "putInt" "(Ljava/lang/Object;JI)V" => put::<i32, false>;
        "getLong" "(Ljava/lang/Object;J)J" => get::<i64, false>;
        "putLong" "(Ljava/lang/Object;JJ)V" => put::<i64, false>;
        "getFloat" "(Ljava/lang/Object;J)F" => get::<f32, false>;
        "putFloat" "(Ljava/lang/Object;JF)V" => put::<f32, false>;
        "getDouble" "(Ljava/lang/Object;J)D" => get::<f64, false>;
        "putDouble" "(Ljava/lang/Object;JD)V" => put::<f64, false>;
        "getBoolean" "(Ljava/lang/Object;J)Z" => get_boolean::<false>;
        "putBoolean" "(Ljava/lang/Object;JZ)V" => put_boolean::<false>;
        "getReference" "(Ljava/lang/Object;J)Ljava/lang/Object;" => get_reference::<false>;
        "putReference" "(Ljava/lang/Object;JLjava/lang/Object;)V" => put_reference::<false>;
        "getByteVolatile" "(Ljava/lang/Object;J)B" => get::<i8, true>;
        "putByteVolatile" "(Ljava/lang/Object;JB)V" => put::<i8, true>;
        "getShortVolatile" "(Ljava/lang/Object;J)S" => get::<i16, true>;
        "putShortVolatile" "(Ljava/lang/Object;JS)V" => put::<i16, true>;
        "getCharVolatile" "(Ljava/lang/Object;J)C" => get::<u16, true>;
        "putCharVolatile" "(Ljava/lang/Object;JC)V" => put::<u16, true>;
        "getIntVolatile" "(Ljava/lang/Object;J)I" => get::<i32, true>;
        "putIntVolatile" "(Ljava/lang/Object;JI)V" => put::<i32, true>;
        "getLongVolatile" "(Ljava/lang/Object;J)J" => get::<i64, true>;
        "putLongVolatile" "(Ljava/lang/Object;JJ)V" => put::<i64, true>;
        "getFloatVolatile" "(Ljava/lang/Object;J)F" => get::<f32, true>;
        "putFloatVolatile" "(Ljava/lang/Object;JF)V" => put::<f32, true>;
        "getDoubleVolatile" "(Ljava/lang/Object;J)D" => get::<f64, true>;
        "putDoubleVolatile" "(Ljava/lang/Object;JD)V" => put::<f64, true>;
        "getBooleanVolatile" "(Ljava/lang/Object;J)Z" => get_boolean::<true>;
        "putBooleanVolatile" "(Ljava/lang/Object;JZ)V" => put_boolean::<true>;
        "getReferenceVolatile" "(Ljava/lang/Object;J)Ljava/lang/Object;" => get_reference::<true>;
        "putReferenceVolatile" "(Ljava/lang/Object;JLjava/lang/Object;)V" => put_reference::<true>;
        "compareAndSetInt" "(Ljava/lang/Object;JII)Z" => compare_and_set_int;
        "compareAndExchangeInt" "(Ljava/lang/Object;JII)I" => exchange_int;
        "compareAndSetLong" "(Ljava/lang/Object;JJJ)Z" => compare_and_set_long;
        "compareAndExchangeLong" "(Ljava/lang/Object;JJJ)J" => exchange_long;
        "compareAndSetReference" "(Ljava/lang/Object;JLjava/lang/Object;Ljava/lang/Object;)Z"
            => compare_and_set_reference;
        "compareAndExchangeReference" "(Ljava/lang/Object;JLjava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;"
            => exchange_reference;
        "getUncompressedObject" "(J)Ljava/lang/Object;" => get_uncompressed;
        "loadFence" "()V" => load_fence;
        "storeFence" "()V" => store_fence;
        "fullFence" "()V" => full_fence;
    }
};

/// Any object, or null.
type Object = Option<Handle>;

#[inline(always)]
fn get<T: Primitive, const VOLATILE: bool>(thread: &mut Thread, _: Handle, base: Object, offset: i64) -> Result<T> {
    let place = address(thread, base, offset) as *mut T;
    // SAFETY: the JDK names a place of this size, aligned if the access is volatile, and any bits are a `T`.
    Ok(unsafe {
        match size_of::<T>() {
            _ if !VOLATILE => place.read_unaligned(),
            1 => transmute_copy(&AtomicU8::from_ptr(place.cast()).load(SeqCst)),
            2 => transmute_copy(&AtomicU16::from_ptr(place.cast()).load(SeqCst)),
            4 => transmute_copy(&AtomicU32::from_ptr(place.cast()).load(SeqCst)),
            _ => transmute_copy(&AtomicU64::from_ptr(place.cast()).load(SeqCst)),
        }
    })
}

#[inline(always)]
fn put<T: Primitive, const VOLATILE: bool>(
    thread: &mut Thread,
    _: Handle,
    base: Object,
    offset: i64,
    value: T,
) -> Result<()> {
    let place = address(thread, base, offset) as *mut T;
    // SAFETY: as in `get`.
    unsafe {
        match size_of::<T>() {
            _ if !VOLATILE => place.write_unaligned(value),
            1 => AtomicU8::from_ptr(place.cast()).store(transmute_copy(&value), SeqCst),
            2 => AtomicU16::from_ptr(place.cast()).store(transmute_copy(&value), SeqCst),
            4 => AtomicU32::from_ptr(place.cast()).store(transmute_copy(&value), SeqCst),
            _ => AtomicU64::from_ptr(place.cast()).store(transmute_copy(&value), SeqCst),
        }
    }
    Ok(())
}

fn get_boolean<const VOLATILE: bool>(thread: &mut Thread, this: Handle, base: Object, offset: i64) -> Result<bool> {
    Ok(get::<u8, VOLATILE>(thread, this, base, offset)? != 0)
}

fn put_boolean<const VOLATILE: bool>(
    thread: &mut Thread,
    this: Handle,
    base: Object,
    offset: i64,
    value: bool,
) -> Result<()> {
    put::<u8, VOLATILE>(thread, this, base, offset, value.into())
}

fn encode(thread: &Thread, object: Object) -> i32 {
    Encoding::current().encode(address(thread, object, 0)) as i32
}

/// `encoded` must have been read from a reference field or element since the last safepoint.
fn decode(thread: &Thread, encoded: i32) -> Object {
    // SAFETY: such a place holds an object or null.
    thread.root_nullable(unsafe { Obj::from_address(Encoding::current().decode(encoded as u32)) })
}

fn get_reference<const VOLATILE: bool>(thread: &mut Thread, this: Handle, base: Object, offset: i64) -> Result<Object> {
    get::<i32, VOLATILE>(thread, this, base, offset).map(|encoded| decode(thread, encoded))
}

fn put_reference<const VOLATILE: bool>(
    thread: &mut Thread,
    this: Handle,
    base: Handle,
    offset: i64,
    value: Object,
) -> Result<()> {
    put::<i32, VOLATILE>(thread, this, Some(base), offset, encode(thread, value))?;
    write_barrier(address(thread, Some(base), offset));
    Ok(())
}

/// Reads the object in a root, such as a JNI reference.
fn get_uncompressed(thread: &mut Thread, this: Handle, root: i64) -> Result<Object> {
    let object = get::<i64, false>(thread, this, None, root)?;
    // SAFETY: a root holds an object or null.
    Ok(thread.root_nullable(unsafe { Obj::from_address(object as usize) }))
}

fn exchange_int(thread: &mut Thread, _: Handle, base: Object, offset: i64, expected: i32, new: i32) -> Result<i32> {
    // SAFETY: the JDK names an aligned place of this size.
    let place = unsafe { AtomicI32::from_ptr(address(thread, base, offset) as *mut i32) };
    Ok(place.compare_exchange(expected, new, SeqCst, SeqCst).unwrap_or_else(|found| found))
}

fn exchange_long(thread: &mut Thread, _: Handle, base: Object, offset: i64, expected: i64, new: i64) -> Result<i64> {
    // SAFETY: as in `exchange_int`.
    let place = unsafe { AtomicI64::from_ptr(address(thread, base, offset) as *mut i64) };
    Ok(place.compare_exchange(expected, new, SeqCst, SeqCst).unwrap_or_else(|found| found))
}

fn exchange_reference(
    thread: &mut Thread,
    this: Handle,
    base: Handle,
    offset: i64,
    expected: Object,
    new: Object,
) -> Result<Object> {
    let found = exchange_int(thread, this, Some(base), offset, encode(thread, expected), encode(thread, new))?;
    write_barrier(address(thread, Some(base), offset));
    Ok(decode(thread, found))
}

fn compare_and_set_int(
    thread: &mut Thread,
    this: Handle,
    base: Object,
    offset: i64,
    expected: i32,
    new: i32,
) -> Result<bool> {
    Ok(exchange_int(thread, this, base, offset, expected, new)? == expected)
}

fn compare_and_set_long(
    thread: &mut Thread,
    this: Handle,
    base: Object,
    offset: i64,
    expected: i64,
    new: i64,
) -> Result<bool> {
    Ok(exchange_long(thread, this, base, offset, expected, new)? == expected)
}

fn compare_and_set_reference(
    thread: &mut Thread,
    this: Handle,
    base: Handle,
    offset: i64,
    expected: Object,
    new: Object,
) -> Result<bool> {
    let found = exchange_reference(thread, this, base, offset, expected, new)?;
    Ok(address(thread, found, 0) == address(thread, expected, 0))
}

fn load_fence(_: &mut Thread, _: Handle) -> Result<()> {
    fence(Acquire);
    Ok(())
}

fn store_fence(_: &mut Thread, _: Handle) -> Result<()> {
    fence(Release);
    Ok(())
}

fn full_fence(_: &mut Thread, _: Handle) -> Result<()> {
    fence(SeqCst);
    Ok(())
}
