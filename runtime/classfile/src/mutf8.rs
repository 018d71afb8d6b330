//! Modified UTF-8 (JVMS 4.4.7): each UTF-16 unit is encoded by itself, and zero takes two bytes.

use std::iter;

/// Splits off the first unit, and says how many bytes it took.
#[inline]
pub(crate) fn first_unit(bytes: &[u8]) -> Option<(u16, usize)> {
    let low = |byte: u8| u16::from(byte & 0x3f);
    Some(match *bytes {
        [] => return None,
        [first @ 0xc0..=0xdf, second @ 0x80..=0xbf, ..] => (u16::from(first & 0x1f) << 6 | low(second), 2),
        [first @ 0xe0..=0xef, second @ 0x80..=0xbf, third @ 0x80..=0xbf, ..] => {
            (u16::from(first & 0x0f) << 12 | low(second) << 6 | low(third), 3)
        }
        [first, ..] => (first.into(), 1),
    })
}

/// The UTF-16 units of the text. A byte that starts no valid sequence stands for itself.
#[inline]
pub fn to_utf16(mut bytes: &[u8]) -> impl Iterator<Item = u16> + Clone {
    iter::from_fn(move || {
        let (unit, length) = first_unit(bytes)?;
        bytes = &bytes[length..];
        Some(unit)
    })
}

pub fn from_utf16(units: impl IntoIterator<Item = u16>) -> Vec<u8> {
    let units = units.into_iter();
    let mut bytes = Vec::with_capacity(units.size_hint().0);
    let continuation = |bits: u16| 0x80 | (bits & 0x3f) as u8;
    for unit in units {
        match unit {
            1..=0x7f => bytes.push(unit as u8),
            0 | 0x80..=0x7ff => bytes.extend([0xc0 | (unit >> 6) as u8, continuation(unit)]),
            _ => bytes.extend([0xe0 | (unit >> 12) as u8, continuation(unit >> 6), continuation(unit)]),
        }
    }
    bytes
}

pub fn from_str(text: &str) -> Vec<u8> {
    from_utf16(text.encode_utf16())
}

/// The text for a message or a file name. Lone surrogates become U+FFFD.
pub fn display(bytes: &[u8]) -> String {
    match str::from_utf8(bytes) {
        Ok(text) => text.to_owned(),
        Err(_) => char::decode_utf16(to_utf16(bytes)).map(|unit| unit.unwrap_or(char::REPLACEMENT_CHARACTER)).collect(),
    }
}
