//! `java.lang.String`: making and reading strings, and the pool of interned ones.

use std::borrow::Cow;
use std::hash::BuildHasher;
use std::sync::LazyLock;

use foldhash::fast::FixedState;
use hashbrown::HashTable;
use merapi_classfile::descriptor::BasicType;
use merapi_classfile::mutf8;
use parking_lot::Mutex;

use super::Obj;
use crate::memory::Root;
use crate::{Handle, Result, Thread, jdk, vm};

/// A string's contents as the JDK stores them: a byte for each character if all fit, else native-endian UTF-16.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Contents<'a> {
    is_wide: bool,
    bytes: Cow<'a, [u8]>,
}

impl<'a> Contents<'a> {
    fn of(string: Obj<'a>) -> Contents<'a> {
        let bytes = string.get(&jdk::STRING_VALUE).map_or(&[][..], Obj::as_slice);
        Contents { is_wide: string.get(&jdk::STRING_CODER) != 0, bytes: bytes.into() }
    }

    fn from_utf16(units: &[u16]) -> Contents<'a> {
        let is_wide = units.iter().any(|&unit| unit > 0xFF);
        let bytes = match is_wide {
            true => units.iter().flat_map(|unit| unit.to_ne_bytes()).collect(),
            false => units.iter().map(|&unit| unit as u8).collect(),
        };
        Contents { is_wide, bytes }
    }

    fn from_mutf8(text: &'a [u8]) -> Contents<'a> {
        match text.is_ascii() {
            true => Contents { is_wide: false, bytes: text.into() },
            false => Contents::from_utf16(&mutf8::to_utf16(text).collect::<Vec<_>>()),
        }
    }

    fn hash(&self) -> u64 {
        FixedState::default().hash_one(self)
    }

    fn allocate(&self, thread: &mut Thread) -> Result<Handle> {
        let class = jdk::STRING.load(thread)?;
        let value = thread.new_primitive_array(BasicType::Byte, &self.bytes)?;
        let string = thread.new_instance(class)?;
        string.get(thread).set(&jdk::STRING_VALUE, Some(value.get(thread)));
        string.get(thread).set(&jdk::STRING_CODER, self.is_wide.into());
        Ok(string)
    }
}

pub fn from_utf16(thread: &mut Thread, units: &[u16]) -> Result<Handle> {
    Contents::from_utf16(units).allocate(thread)
}

pub fn from_mutf8(thread: &mut Thread, text: &[u8]) -> Result<Handle> {
    Contents::from_mutf8(text).allocate(thread)
}

pub fn from_str(thread: &mut Thread, text: &str) -> Result<Handle> {
    match text.is_ascii() {
        true => from_mutf8(thread, text.as_bytes()),
        false => from_utf16(thread, &text.encode_utf16().collect::<Vec<_>>()),
    }
}

/// The characters of a string.
pub fn units(string: Obj<'_>) -> impl ExactSizeIterator<Item = u16> + DoubleEndedIterator {
    units_from(string, 0)
}

/// The characters from `start` on, which must not be past the end.
pub fn units_from(string: Obj<'_>, start: usize) -> impl ExactSizeIterator<Item = u16> + DoubleEndedIterator {
    let bytes: &[u8] = string.get(&jdk::STRING_VALUE).map_or(&[], Obj::as_slice);
    let width = if string.get(&jdk::STRING_CODER) == 0 { 1 } else { 2 };
    bytes[start * width..]
        .chunks_exact(width)
        .map(|unit| if let &[a, b] = unit { u16::from_ne_bytes([a, b]) } else { unit[0].into() })
}

pub fn to_mutf8(string: Obj<'_>) -> Vec<u8> {
    mutf8::from_utf16(units(string))
}

/// Lone surrogates become U+FFFD.
pub fn to_string(string: Obj<'_>) -> String {
    char::decode_utf16(units(string)).map(|unit| unit.unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
}

/// Weak roots with their hashes. Those that the collector has cleared are dropped when the table is full.
static POOL: LazyLock<Mutex<HashTable<(u64, Root)>>> = LazyLock::new(|| Mutex::new(HashTable::with_capacity(2048)));

fn find<'t>(thread: &'t Thread, pool: &HashTable<(u64, Root)>, contents: &Contents<'_>) -> Option<Obj<'t>> {
    let hash = contents.hash();
    let candidates = pool.iter_hash(hash).filter(|entry| entry.0 == hash).filter_map(|entry| entry.1.get(thread));
    candidates.into_iter().find(|&string| Contents::of(string) == *contents)
}

/// `String.intern`.
pub fn intern(thread: &mut Thread, string: Handle) -> Result<Handle> {
    let contents = Contents::of(string.get(thread));
    let mut pool = POOL.lock();
    if let Some(interned) = find(thread, &pool, &contents) {
        return Ok(thread.root(interned));
    }
    if pool.len() == pool.capacity() {
        pool.extract_if(|entry| entry.1.is_null()).for_each(|entry| vm().weak_roots.remove(entry.1));
        let live = pool.len();
        pool.reserve(live, |entry| entry.0);
    }
    let (hash, root) = (contents.hash(), vm().weak_roots.add(Some(string.get(thread))));
    let added = root.map(|root| _ = pool.insert_unique(hash, (hash, root), |entry| entry.0));
    drop(pool);
    thread.require_metadata(added).map(|()| string)
}

/// The interned string with this text, if there is one.
pub fn find_interned<'t>(thread: &'t Thread, text: &[u8]) -> Option<Obj<'t>> {
    find(thread, &POOL.lock(), &Contents::from_mutf8(text))
}

/// The interned string with this text.
pub fn intern_mutf8(thread: &mut Thread, text: &[u8]) -> Result<Handle> {
    if let Some(interned) = find_interned(thread, text) {
        return Ok(thread.root(interned));
    }
    let string = from_mutf8(thread, text)?;
    intern(thread, string)
}
