//! Undoes `jlink --compress`: zlib streams, and constant pools whose text was moved to the image's strings.

use std::io::Read;

use flate2::bufread::ZlibDecoder;
use merapi_classfile::Reader;
use merapi_classfile::tag::{UTF8, fixed_constant_size};

use crate::Image;

const MAGIC: u32 = 0xCAFE_FAFA;
const SHARED_STRING: u8 = 23;
const SHARED_DESCRIPTOR: u8 = 25;

/// The two compressors can be stacked, each adding a header.
pub(crate) fn decompress(image: &Image, stored: &[u8]) -> Option<Vec<u8>> {
    let bytes = undo_layer(image, stored)?;
    if bytes.starts_with(&MAGIC.to_ne_bytes()) { undo_layer(image, &bytes) } else { Some(bytes) }
}

fn undo_layer(image: &Image, stored: &[u8]) -> Option<Vec<u8>> {
    let mut reader = Reader::new(stored);
    // The header is in the machine's byte order.
    let magic = u32::from_be(reader.u32()?);
    let (_compressed_size, size) = (reader.u64()?, u64::from_be(reader.u64()?));
    let (compressor, _configuration) = (u32::from_be(reader.u32()?), reader.u32()?);
    let _is_innermost = reader.u8()?;
    let mut bytes = Vec::new();
    match (magic, image.string(compressor as usize)?) {
        (MAGIC, b"zip") => ZlibDecoder::new(reader.rest()).take(size).read_to_end(&mut bytes).ok().map(drop)?,
        (MAGIC, b"compact-cp") => restore_pool(image, reader, &mut bytes)?,
        _ => return None,
    }
    Some(bytes)
}

fn restore_pool(image: &Image, mut reader: Reader<'_>, class: &mut Vec<u8>) -> Option<()> {
    class.extend(reader.take(8)?);
    let count = reader.u16()?;
    class.extend(count.to_be_bytes());
    let mut index = 1;
    while index < u32::from(count) {
        match reader.u8()? {
            UTF8 => push_text(class, reader.table(1)?)?,
            SHARED_STRING => push_text(class, image.string(number(&mut reader)?)?)?,
            SHARED_DESCRIPTOR => push_text(class, &descriptor(image, &mut reader)?)?,
            tag => {
                let size = fixed_constant_size(tag)?;
                class.push(tag);
                class.extend(reader.take(size)?);
                index += u32::from(size == 8);
            }
        }
        index += 1;
    }
    class.extend(reader.rest());
    Some(())
}

fn push_text(class: &mut Vec<u8>, text: &[u8]) -> Option<()> {
    class.push(UTF8);
    class.extend(u16::try_from(text.len()).ok()?.to_be_bytes());
    class.extend(text);
    Some(())
}

/// A descriptor is stored without its class names, and followed by the package and simple name for each `L`.
fn descriptor(image: &Image, reader: &mut Reader<'_>) -> Option<Vec<u8>> {
    let outline = image.string(number(reader)?)?;
    let names_length = number(reader)?;
    let names = &mut Reader::new(reader.take(names_length)?);
    let mut descriptor = Vec::new();
    for &letter in outline {
        descriptor.push(letter);
        if letter == b'L' {
            let package = image.string(number(names)?)?;
            descriptor.extend(package);
            descriptor.extend((!package.is_empty()).then_some(b'/'));
            descriptor.extend(image.string(number(names)?)?);
        }
    }
    Some(descriptor)
}

/// Four big-endian bytes, unless the top bit is set: then the next two bits give the length.
fn number(reader: &mut Reader<'_>) -> Option<usize> {
    let first = usize::from(reader.u8()?);
    let (length, high_bits) = if first < 0x80 { (4, first) } else { (first >> 5 & 3, first & 0x1f) };
    Some(reader.take(length.checked_sub(1)?)?.iter().fold(high_bits, |value, &byte| value << 8 | usize::from(byte)))
}
