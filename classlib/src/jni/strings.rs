//! Strings. C always gets a copy, since most strings are stored with a byte for each character.

use std::ffi::CStr;

use merapi_runtime::classfile::mutf8;
use merapi_runtime::{Handle, Result, Thread, jdk, string};

use super::types::{IsCopy, free_copy, items, items_mut, lend_copy, require_memory};
use crate::binding::Reference;

pub fn new(thread: &mut Thread, units: *const u16, length: i32) -> Result<Handle> {
    // SAFETY: C passes this many characters.
    string::from_utf16(thread, unsafe { items(units, length) })
}

pub fn new_utf(thread: &mut Thread, text: Option<&CStr>) -> Result<Option<Handle>> {
    text.map(|text| string::from_mutf8(thread, text.to_bytes())).transpose()
}

pub fn length(thread: &mut Thread, text: Handle) -> Result<i32> {
    Ok(string::units(text.get(thread)).len() as i32)
}

pub fn utf_length(thread: &mut Thread, text: Handle) -> Result<i32> {
    Ok(string::to_mutf8(text.get(thread)).len().try_into().unwrap_or(i32::MAX))
}

pub fn chars(thread: &mut Thread, text: Handle, is_copy: IsCopy) -> Result<*mut u16> {
    let copy = lend_copy(&string::units(text.get(thread)).collect::<Vec<_>>(), is_copy);
    require_memory(thread, copy)
}

pub fn utf_chars(thread: &mut Thread, text: Handle, is_copy: IsCopy) -> Result<*mut u8> {
    let copy = lend_copy(&string::to_mutf8(text.get(thread)), is_copy);
    require_memory(thread, copy)
}

/// Releases the characters in either encoding. It touches no object, so the thread stays in native code.
pub unsafe extern "C" fn release(_env: usize, _text: Reference, copy: *const ()) {
    // SAFETY: C gives back what `chars` or `utf_chars` lent it.
    unsafe { free_copy(copy) }
}

fn region(thread: &mut Thread, text: Handle, start: i32, count: i32) -> Result<impl Iterator<Item = u16>> {
    if start < 0 || count < 0 || start > length(thread, text)? - count {
        return Err(thread.throw_without_message(&jdk::STRING_INDEX_OUT_OF_BOUNDS_EXCEPTION));
    }
    Ok(string::units_from(text.get(thread), start as usize).take(count as usize))
}

pub fn get_region(thread: &mut Thread, text: Handle, start: i32, count: i32, to: *mut u16) -> Result<()> {
    // SAFETY: C passes room for this many characters.
    region(thread, text, start, count)?.zip(unsafe { items_mut(to, count) }).for_each(|(unit, to)| *to = unit);
    Ok(())
}

/// As HotSpot does, and the JDK's libraries expect, it ends the text with a zero.
pub fn get_utf_region(thread: &mut Thread, text: Handle, start: i32, count: i32, to: *mut u8) -> Result<()> {
    let mut bytes = mutf8::from_utf16(region(thread, text, start, count)?);
    bytes.push(0);
    if !to.is_null() {
        // SAFETY: C passes room for the encoded characters.
        unsafe { to.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
    }
    Ok(())
}
