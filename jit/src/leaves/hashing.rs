//! The polynomial hash of strings and arrays, which JDK 21 and later compute in one method.

use merapi_runtime::{Primitive, Thread};

use super::{Attempt, Nullable, elements};

const LANES: usize = 8;
/// 31 to the powers from `LANES` down to 0.
const POWERS: [u32; LANES + 1] = {
    let mut powers = [1u32; LANES + 1];
    let mut index = LANES;
    while index > 0 {
        powers[index - 1] = powers[index].wrapping_mul(31);
        index -= 1;
    }
    powers
};

/// The products of a block do not depend on each other, so the processor overlaps them.
#[inline(always)]
fn hash<T: Primitive + Into<i32>>(array: Nullable<'_>, start: i32, count: i32, initial: i32) -> Option<i32> {
    let (blocks, rest) = elements::<T>(array, start, count)?.as_chunks::<LANES>();
    let add = |sum: u32, (&element, &power): (&T, &u32)| sum.wrapping_add((element.into() as u32).wrapping_mul(power));
    let block = |hash: u32, block: &[T; LANES]| {
        hash.wrapping_mul(POWERS[0]).wrapping_add(block.iter().zip(&POWERS[1..]).fold(0, add))
    };
    let hash = blocks.iter().fold(initial as u32, block) as i32;
    Some(rest.iter().fold(hash, |hash, &element| hash.wrapping_mul(31).wrapping_add(element.into())))
}

/// `kind` is an operand of `newarray`. That of booleans stands for unsigned bytes.
pub extern "C" fn hash_code(
    _: &Thread,
    array: Nullable<'_>,
    start: i32,
    count: i32,
    initial: i32,
    kind: i32,
) -> Attempt {
    Attempt::of(|| match kind {
        4 => hash::<u8>(array, start, count, initial),
        5 => hash::<u16>(array, start, count, initial),
        8 => hash::<i8>(array, start, count, initial),
        9 => hash::<i16>(array, start, count, initial),
        10 => hash::<i32>(array, start, count, initial),
        _ => None,
    })
}
