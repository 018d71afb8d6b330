//! The inner loops of `java.util.Base64`, which deal in whole groups of three bytes and four letters.

use std::sync::LazyLock;

use base64::Engine;
use base64::engine::general_purpose::NO_PAD;
use base64::engine::simd::Simd;
use merapi_runtime::{Obj, Thread};

use super::{Attempt, Nullable, elements, range};
use crate::arch::with_extensions;

/// By whether the alphabet is the one for URLs.
static ENGINES: LazyLock<[Simd; 2]> = LazyLock::new(|| [Simd::standard(NO_PAD), Simd::url_safe(NO_PAD)]);

pub extern "C" fn encode(
    _: &Thread,
    _encoder: Obj<'_>,
    source: Nullable<'_>,
    start: i32,
    end: i32,
    target: Nullable<'_>,
    at: i32,
    is_for_urls: i32,
) -> Attempt {
    Attempt::of(|| {
        let bytes = elements(source, start, end.checked_sub(start).filter(|count| count % 3 == 0)?)?;
        let room = range(at, i32::try_from(bytes.len() / 3 * 4).ok()?)?;
        let engine = &ENGINES[usize::from(is_for_urls != 0)];
        target.filter(|_| target != source)?.write_as(room, |letters| engine.encode_slice(bytes, letters))?.ok()?;
        Some(0)
    })
}

/// Stops before the first group with a byte that is not in the alphabet, and gives the number of bytes written.
pub extern "C" fn decode(
    _: &Thread,
    _decoder: Obj<'_>,
    source: Nullable<'_>,
    start: i32,
    end: i32,
    target: Nullable<'_>,
    at: i32,
    is_for_urls: i32,
) -> Attempt {
    Attempt::of(|| {
        let text = elements(source, start, end.checked_sub(start)?)?;
        let groups = count_letters(text, if is_for_urls != 0 { *b"-_" } else { *b"+/" }) / 4;
        let (letters, written) = (&text[..groups * 4], groups as i32 * 3);
        let decode = |bytes: &mut [u8]| ENGINES[usize::from(is_for_urls != 0)].decode_slice(letters, bytes);
        target.filter(|_| target != source)?.write_as(range(at, written)?, decode)?.ok()?;
        Some(written)
    })
}

fn count_letters(text: &[u8], signs: [u8; 2]) -> usize {
    const BLOCK: usize = 32;
    let is_letter = |&byte: &u8| {
        ((byte | 0x20).wrapping_sub(b'a') < 26)
            | (byte.wrapping_sub(b'0') < 10)
            | (byte == signs[0])
            | (byte == signs[1])
    };
    with_extensions(|_| {
        // Without an early way out, a block is tested in a few vector instructions.
        let is_clean = |block: &&[u8; BLOCK]| block.iter().fold(true, |all, byte| all & is_letter(byte));
        let clean = text.as_chunks().0.iter().take_while(is_clean).count() * BLOCK;
        clean + text[clean..].iter().take_while(|byte| is_letter(byte)).count()
    })
}
