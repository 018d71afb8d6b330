//! One file of a shelf: values, then their index in order of key, then the index's length and checksum.

use std::fs::{self, File, OpenOptions};
use std::io::{self, BufWriter, Read, Write};
use std::ops::Range;
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::SystemTime;

use foldhash::HashMap;

use crate::digest;
use crate::folder::require_private;

pub const EXTENSION: &str = "pack";
const ENTRY_SIZE: usize = 24;
const TRAILER_SIZE: usize = 16;
/// A value of at least `LARGE` bytes starts at a multiple of every page size, so that it can be mapped.
const LARGE: usize = 512 << 10;
const PAGE_ALIGNMENT: u32 = 64 << 10;

#[derive(Clone, Copy)]
pub struct Entry {
    pub key: u64,
    offset: u32,
    pub length: u32,
    checksum: u32,
    pub hint: u32,
}

impl Entry {
    fn decode(bytes: &[u8; ENTRY_SIZE]) -> Entry {
        let [low, high, offset, length, checksum, hint] =
            std::array::from_fn(|index| u32::from_le_bytes(bytes.as_chunks().0[index]));
        Entry { key: u64::from(high) << 32 | u64::from(low), offset, length, checksum, hint }
    }

    fn encode(self) -> impl Iterator<Item = u8> {
        let words = [self.key as u32, (self.key >> 32) as u32, self.offset, self.length, self.checksum, self.hint];
        words.into_iter().flat_map(u32::to_le_bytes)
    }
}

fn damaged() -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, "it is damaged")
}

pub struct Pack {
    pub path: PathBuf,
    pub size: u64,
    file: File,
    index: Vec<u8>,
    /// For each entry, whether this run has asked for it.
    wanted: Box<[AtomicBool]>,
}

impl Pack {
    /// `seal` is the shelf's. A pack that was moved here from another counts as damaged.
    pub fn open(path: PathBuf, seal: u64) -> io::Result<Pack> {
        let file = File::open(&path)?;
        let size = require_private(file.metadata()?)?.len();
        let (end, mut trailer) = (size.checked_sub(TRAILER_SIZE as u64).ok_or_else(damaged)?, [0; TRAILER_SIZE]);
        file.read_exact_at(&mut trailer, end)?;
        let [length, checksum] = std::array::from_fn(|index| u64::from_le_bytes(trailer.as_chunks().0[index]));
        let start = end.checked_sub(length).ok_or_else(damaged)?;
        let mut index = vec![0; length as usize];
        file.read_exact_at(&mut index, start)?;
        if digest((seal, &index)) != checksum {
            return Err(damaged());
        }
        let wanted = (0..index.len() / ENTRY_SIZE).map(|_| AtomicBool::new(false)).collect();
        Ok(Pack { path, size, file, index, wanted })
    }

    pub fn find(&self, key: u64) -> Option<Entry> {
        let entries = self.index.as_chunks().0;
        let key_at = |position: usize| entries.get(position).map(|entry| Entry::decode(entry).key);
        // Keys are hashes, so they are spread evenly, and two guesses land within a few entries.
        let distance = |from: u64| (((i128::from(key) - i128::from(from)) * entries.len() as i128) >> 64) as isize;
        let guess = distance(0) as usize;
        let mut position = guess.saturating_add_signed(distance(key_at(guess)?)).min(entries.len() - 1);
        while key_at(position)? > key {
            position = position.checked_sub(1)?;
        }
        while key_at(position)? < key {
            position += 1;
        }
        (key_at(position)? == key).then_some(())?;
        self.wanted[position].store(true, Ordering::Relaxed);
        Some(Entry::decode(&entries[position]))
    }

    /// Each entry, and whether this run has asked for it.
    pub fn entries(&self) -> impl ExactSizeIterator<Item = (Entry, bool)> {
        let wanted = self.wanted.iter().map(|wanted| wanted.load(Ordering::Relaxed));
        self.index.as_chunks().0.iter().map(Entry::decode).zip(wanted)
    }

    /// Checks the value once `fetch` has brought it into memory, from a place in the file.
    pub fn fetch<B: AsRef<[u8]>>(
        &self,
        entry: Entry,
        fetch: impl FnOnce(&File, Range<u64>) -> io::Result<B>,
    ) -> io::Result<B> {
        let bytes = fetch(&self.file, entry.offset.into()..u64::from(entry.offset) + u64::from(entry.length))?;
        if digest(bytes.as_ref()) as u32 == entry.checksum { Ok(bytes) } else { Err(damaged()) }
    }
}

/// A value is read, not mapped, so that a file that changes under the VM cannot change what was checked.
pub fn read(file: &File, place: Range<u64>) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; (place.end - place.start) as usize];
    file.read_exact_at(&mut bytes, place.start).map(|()| bytes)
}

/// A pack that is being written. Its writer holds a lock on it, which tells it from one that a killed VM has left.
pub struct Draft {
    path: PathBuf,
    file: BufWriter<File>,
    pub size: u32,
    pub entries: HashMap<u64, Entry>,
}

/// Names sort by age.
fn new_name(shelf: &Path) -> PathBuf {
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
    shelf.join(format!("{now:020x}-{:x}", std::process::id()))
}

impl Draft {
    pub fn create(shelf: &Path) -> io::Result<Draft> {
        let path = new_name(shelf);
        let file = OpenOptions::new().write(true).create_new(true).mode(0o600).open(&path)?;
        file.try_lock()?;
        Ok(Draft { path, file: BufWriter::with_capacity(1 << 16, file), size: 0, entries: HashMap::default() })
    }

    pub fn add(&mut self, key: u64, hint: u32, value: &[u8]) -> io::Result<()> {
        let offset = self.size.next_multiple_of(if value.len() >= LARGE { PAGE_ALIGNMENT } else { 1 });
        io::copy(&mut io::repeat(0).take((offset - self.size).into()), &mut self.file)?;
        let length = u32::try_from(value.len()).map_err(io::Error::other)?;
        self.size = offset.checked_add(length).ok_or(io::ErrorKind::FileTooLarge)?;
        self.entries.insert(key, Entry { key, offset, length, checksum: digest(value) as u32, hint });
        self.file.write_all(value)
    }

    /// Gives the pack its name. It is not synced: after a power cut, the checksums tell what was lost.
    pub fn finish(mut self, seal: u64) -> io::Result<()> {
        let mut entries: Vec<Entry> = self.entries.values().copied().collect();
        entries.sort_unstable_by_key(|entry| entry.key);
        let index: Vec<u8> = entries.into_iter().flat_map(Entry::encode).collect();
        self.file.write_all(&index)?;
        self.file.write_all([index.len() as u64, digest((seal, &index))].map(u64::to_le_bytes).as_flattened())?;
        self.file.flush()?;
        fs::rename(&self.path, new_name(self.path.parent().unwrap_or(&self.path)).with_extension(EXTENSION))
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}
