//! One block of a message digest, and checksums, with the processor's instructions for them where it has any.

use merapi_runtime::jdk::{self, KnownField};
use merapi_runtime::{Obj, Primitive, Reference, Thread};

use super::{Attempt, Nullable, elements};

fn compress<T: Primitive, const WORDS: usize, const BYTES: usize>(
    (digest, state): (Obj<'_>, &KnownField<Reference>),
    (input, start): (Nullable<'_>, i32),
    function: fn(&mut [T; WORDS], &[[u8; BYTES]]),
) -> Attempt {
    Attempt::of(|| {
        let (blocks, _) = elements(input, start, BYTES as i32)?.as_chunks();
        digest
            .get(state)?
            .write_as(0..WORDS, |words| words.try_into().map(|words| function(words, blocks)).ok())?
            .map(|()| 0)
    })
}

pub extern "C" fn md5(_: &Thread, digest: Obj<'_>, input: Nullable<'_>, start: i32) -> Attempt {
    compress((digest, &jdk::MD5_STATE), (input, start), md5::block_api::compress)
}

pub extern "C" fn sha1(_: &Thread, digest: Obj<'_>, input: Nullable<'_>, start: i32) -> Attempt {
    compress((digest, &jdk::SHA1_STATE), (input, start), sha1::block_api::compress)
}

pub extern "C" fn sha256(_: &Thread, digest: Obj<'_>, input: Nullable<'_>, start: i32) -> Attempt {
    compress((digest, &jdk::SHA256_STATE), (input, start), sha2::block_api::compress256)
}

pub extern "C" fn sha512(_: &Thread, digest: Obj<'_>, input: Nullable<'_>, start: i32) -> Attempt {
    compress((digest, &jdk::SHA512_STATE), (input, start), sha2::block_api::compress512)
}

pub extern "C" fn crc32(_: &Thread, crc: u32, input: Nullable<'_>, start: i32, count: i32) -> Attempt {
    Attempt::of(|| {
        let mut hasher = crc32fast::Hasher::new_with_initial(crc);
        hasher.update(elements(input, start, count)?);
        Some(hasher.finalize() as i32)
    })
}

/// The JDK keeps this checksum inverted.
pub extern "C" fn crc32c(_: &Thread, crc: u32, input: Nullable<'_>, start: i32, end: i32) -> Attempt {
    Attempt::of(|| Some(!crc32c::crc32c_append(!crc, elements(input, start, end.checked_sub(start)?)?) as i32))
}

pub extern "C" fn adler32(_: &Thread, sum: u32, input: Nullable<'_>, start: i32, count: i32) -> Attempt {
    Attempt::of(|| {
        let mut hasher = simd_adler32::Adler32::from_checksum(sum);
        hasher.write(elements(input, start, count)?);
        Some(hasher.finish() as i32)
    })
}
