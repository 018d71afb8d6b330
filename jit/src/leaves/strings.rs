//! The loops behind `String`, which the Rust compiler and `memchr` vectorise.

use merapi_runtime::Thread;

use super::comparing::words;
use super::{Attempt, Nullable, elements, range};

/// Below this many bytes, setting up a vectorised search costs more than it saves.
const SHORT_TEXT: usize = 64;

fn position(from: i32, found: Option<usize>) -> Option<i32> {
    Some(found.map_or(-1, |at| from + at as i32))
}

/// Looks at the first `count` bytes. The lowest byte that borrows when one is taken from each is the first that is zero.
#[inline(always)]
fn find_in_words(words: &[[u8; 8]], wanted: u8, count: usize) -> Option<usize> {
    const ONES: u64 = u64::from_le_bytes([1; 8]);
    let found = words.iter().take(count.div_ceil(8)).enumerate().find_map(|(index, &word)| {
        let difference = u64::from_le_bytes(word) ^ (ONES * u64::from(wanted));
        let zeros = difference.wrapping_sub(ONES) & !difference & ONES << 7;
        (zeros != 0).then(|| index * 8 + zeros.trailing_zeros() as usize / 8)
    });
    found.filter(|&at| at < count)
}

pub extern "C" fn index_of_byte(_: &Thread, value: Nullable<'_>, wanted: i32, from: i32, end: i32) -> Attempt {
    Attempt::of(|| {
        let (value, Ok(wanted)) = (value?, u8::try_from(wanted)) else { return Some(-1) };
        let count = usize::try_from(end).ok().filter(|&end| end <= value.length())?;
        if from == 0 && count <= SHORT_TEXT / 2 {
            return position(0, find_in_words(words(value), wanted, count));
        }
        position(from, memchr::memchr(wanted, elements(Some(value), from, end.checked_sub(from)?)?))
    })
}

pub extern "C" fn index_of_char(_: &Thread, value: Nullable<'_>, wanted: i32, from: i32, end: i32) -> Attempt {
    Attempt::of(|| {
        let (text, wanted) = (elements::<u16>(value, from, end.checked_sub(from)?)?, u16::try_from(wanted).ok()?);
        let (blocks, _) = text.as_chunks::<16>();
        let skipped = 16
            * blocks.iter().take_while(|block| !block.iter().fold(false, |any, &unit| any | (unit == wanted))).count();
        position(from, text[skipped..].iter().position(|&unit| unit == wanted).map(|at| skipped + at))
    })
}

pub extern "C" fn index_of_text(
    _: &Thread,
    value: Nullable<'_>,
    end: i32,
    wanted: Nullable<'_>,
    count: i32,
    from: i32,
) -> Attempt {
    Attempt::of(|| {
        let (text, wanted) = (elements::<u8>(value, from, end.checked_sub(from)?)?, elements::<u8>(wanted, 0, count)?);
        let first = *wanted.first()?;
        let found = match text.len() {
            0..SHORT_TEXT => memchr::memchr_iter(first, text).find(|&at| text[at..].starts_with(wanted)),
            _ => memchr::memmem::find(text, wanted),
        };
        position(from, found)
    })
}

pub extern "C" fn has_negatives(_: &Thread, array: Nullable<'_>, start: i32, count: i32) -> Attempt {
    Attempt::of(|| Some((!elements::<u8>(array, start, count)?.is_ascii()).into()))
}

/// The length of the ASCII prefix.
pub extern "C" fn count_positives(_: &Thread, array: Nullable<'_>, start: i32, count: i32) -> Attempt {
    Attempt::of(|| {
        let bytes = elements::<u8>(array, start, count)?;
        if bytes.is_ascii() {
            return Some(count);
        }
        let skipped = 32 * bytes.chunks(32).take_while(|block| block.is_ascii()).count();
        bytes[skipped..].iter().position(|byte| !byte.is_ascii()).map(|at| (skipped + at) as i32)
    })
}

/// The target is an array of chars, or of bytes that holds chars.
pub extern "C" fn inflate(
    _: &Thread,
    source: Nullable<'_>,
    from: i32,
    target: Nullable<'_>,
    to: i32,
    count: i32,
) -> Attempt {
    Attempt::of(|| {
        let text = elements::<u8>(source, from, count).filter(|_| source != target)?;
        let write = |units: &mut [u16]| units.iter_mut().zip(text).for_each(|(unit, &byte)| *unit = byte.into());
        target?.write_as(range(to, count)?, write).map(|()| 0)
    })
}
