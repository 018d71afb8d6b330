//! Finding where two arrays first differ, for `Arrays`, buffers and strings.

use merapi_runtime::heap::layout::ARRAY_BASE;
use merapi_runtime::{Obj, Thread};

use super::{Attempt, Nullable};
use crate::arch::with_extensions;

type Word = [u8; 8];
/// The words that are compared at once in a long run.
const STRETCH: usize = 8;

/// An array of bytes in whole words. Most strings then have one or two, and none has an end to go through byte by byte.
#[inline(always)]
pub fn words(bytes: Obj<'_>) -> &[Word] {
    // SAFETY: the verifier has shown it to be an array, and the size of an object is a multiple of eight.
    unsafe { std::slice::from_raw_parts((bytes.address() + ARRAY_BASE) as *const Word, bytes.length().div_ceil(8)) }
}

/// The place of the first byte that differs in the words that both have.
#[inline(always)]
fn first_difference(left: &[Word], right: &[Word]) -> Option<usize> {
    let is_long = left.len().min(right.len()) > STRETCH;
    let start = if is_long && left[0] == right[0] { equal_stretches(left, right) * STRETCH } else { 0 };
    (start..left.len().min(right.len())).find_map(|index| {
        let difference = u64::from_le_bytes(left[index]) ^ u64::from_le_bytes(right[index]);
        (difference != 0).then(|| index * 8 + difference.trailing_zeros() as usize / 8)
    })
}

#[inline(never)]
fn equal_stretches(left: &[Word], right: &[Word]) -> usize {
    let pairs = left.as_chunks::<STRETCH>().0.iter().zip(right.as_chunks::<STRETCH>().0);
    let difference = |left: &[u8], right: &[u8]| left.iter().zip(right).fold(0, |any, (a, b)| any | a ^ b);
    with_extensions(
        #[inline(always)]
        |_| pairs.take_while(|(left, right)| difference(left.as_flattened(), right.as_flattened()) == 0).count(),
    )
}

/// How many bytes at the start are equal. Both are of one length.
#[inline(always)]
pub fn common_prefix(left: &[u8], right: &[u8]) -> usize {
    let ((words, rest), (others, other_rest)) = (left.as_chunks(), right.as_chunks());
    let in_rest = || words.len() * 8 + rest.iter().zip(other_rest).take_while(|(a, b)| a == b).count();
    first_difference(words, others).unwrap_or_else(in_rest)
}

/// For two arrays of bytes.
pub extern "C" fn equals(_: &Thread, left: Nullable<'_>, right: Nullable<'_>) -> Attempt {
    let is_equal = left.zip(right).map_or(left == right, |(left, right)| {
        left.length() == right.length()
            && first_difference(words(left), words(right)).is_none_or(|at| at >= left.length())
    });
    Attempt::of(|| Some(is_equal.into()))
}

/// `compareTo` of two strings that keep each char in `SIZE` bytes.
pub extern "C" fn compare<const SIZE: usize>(_: &Thread, left: Nullable<'_>, right: Nullable<'_>) -> Attempt {
    Attempt::of(|| {
        let (left, right) = (left?, right?);
        let unit = |bytes: Obj<'_>, at: usize| {
            let own = &words(bytes).as_flattened()[at / SIZE * SIZE..][..SIZE];
            own.iter().rfold(0, |unit, &byte| unit << 8 | i32::from(byte))
        };
        Some(match first_difference(words(left), words(right)) {
            Some(at) if at < left.length().min(right.length()) => unit(left, at) - unit(right, at),
            _ => (left.length() / SIZE) as i32 - (right.length() / SIZE) as i32,
        })
    })
}
