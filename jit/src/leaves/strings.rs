//! The loops behind `String`, which the Rust compiler vectorises.

use std::ops::Range;

use merapi_runtime::{Obj, Thread};

use super::Attempt;

type Array<'t> = Option<Obj<'t>>;

fn range(start: i32, count: i32) -> Option<Range<usize>> {
    let start = usize::try_from(start).ok()?;
    Some(start..start + usize::try_from(count).ok()?)
}

fn bytes(array: Array<'_>, start: i32, count: i32) -> Option<&[u8]> {
    array?.as_slice().get(range(start, count)?)
}

pub extern "C" fn equals(_: &Thread, left: Array<'_>, right: Array<'_>) -> Attempt {
    Attempt::of(|| Some((left?.as_slice::<u8>() == right?.as_slice::<u8>()).into()))
}

pub extern "C" fn index_of_char(_: &Thread, value: Array<'_>, wanted: i32, from: i32, end: i32) -> Attempt {
    Attempt::of(|| {
        let text = bytes(value, from, end.checked_sub(from)?)?;
        let found = u8::try_from(wanted).ok().and_then(|wanted| memchr::memchr(wanted, text));
        Some(found.map_or(-1, |at| from + at as i32))
    })
}

pub extern "C" fn has_negatives(_: &Thread, array: Array<'_>, start: i32, count: i32) -> Attempt {
    Attempt::of(|| Some((!bytes(array, start, count)?.is_ascii()).into()))
}

/// The target is an array of chars, or of bytes that holds chars.
pub extern "C" fn inflate(_: &Thread, source: Array<'_>, from: i32, target: Array<'_>, to: i32, count: i32) -> Attempt {
    Attempt::of(|| {
        let text = bytes(source, from, count).filter(|_| source != target)?;
        let write = |units: &mut [u16]| units.iter_mut().zip(text).for_each(|(unit, &byte)| *unit = byte.into());
        target?.write_as(range(to, count)?, write).map(|()| 0)
    })
}

/// Gives the count, or zero if a char does not fit a byte.
pub extern "C" fn compress(
    _: &Thread,
    source: Array<'_>,
    from: i32,
    target: Array<'_>,
    to: i32,
    count: i32,
) -> Attempt {
    Attempt::of(|| {
        let units = source?.as_slice::<u16>().get(range(from, count)?)?;
        if units.iter().fold(0, |all, unit| all | unit) > 0xFF {
            return Some(0);
        }
        let write = |bytes: &mut [u8]| bytes.iter_mut().zip(units).for_each(|(byte, &unit)| *byte = unit as u8);
        target?.write_as(range(to, count)?, write).map(|()| count)
    })
}
