//! The values of one program, or those that programs share. A run reads what was there when it began.

use std::fs::{self, File};
use std::io;
use std::ops::Range;
use std::path::PathBuf;
use std::time::SystemTime;

use parking_lot::Mutex;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::folder::{Folder, create_private, require_private};
use crate::pack::{self, Draft, Entry, Pack};
use crate::{Log, digest};

/// With more packs than this, a run that writes merges some.
const MAX_PACKS: usize = 4;
/// One run adds no more than this, and a shelf that holds more keeps only what the merging run has asked for.
const MAX_BYTES: u64 = 128 << 20;
const MAX_ENTRIES: usize = 1 << 17;

enum Writer {
    Idle,
    Writing(Draft),
    Closed,
}

pub struct Shelf {
    folder: Folder,
    path: PathBuf,
    seal: u64,
    /// Newest first.
    packs: Vec<Pack>,
    /// Damaged packs, and drafts.
    strays: Vec<PathBuf>,
    writer: Mutex<Writer>,
    log: Log,
}

impl Shelf {
    /// `label` names the shelf for people, and must be fit for a file's name. `context` is all else that its values depend on.
    pub fn open(folder: &Folder, label: &str, context: u64, log: Log) -> Shelf {
        let (path, seal) = (folder.path().join(format!("{label}-{context:016x}")), digest((label, context)));
        let (folder, writer) = (folder.clone(), Mutex::new(Writer::Idle));
        let mut shelf = Shelf { folder, path, seal, packs: Vec::new(), strays: Vec::new(), writer, log };
        match shelf.open_packs() {
            Ok(()) => {}
            Err(error) if error.kind() == io::ErrorKind::NotFound => log(format_args!("{shelf} is new")),
            Err(error) => {
                log(format_args!("{shelf} is not used: {error}"));
                shelf.writer = Mutex::new(Writer::Closed);
            }
        }
        shelf
    }

    fn open_packs(&mut self) -> io::Result<()> {
        let directory = File::open(&self.path)?;
        require_private(directory.metadata()?)?;
        // The time of the last use decides which shelf goes first. A read-only cache does without.
        let _ = directory.set_modified(SystemTime::now());
        let mut paths = fs::read_dir(&self.path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
        paths.sort_unstable();
        for path in paths.into_iter().rev() {
            if path.extension().is_none_or(|extension| extension != pack::EXTENSION) {
                self.strays.push(path);
                continue;
            }
            match Pack::open(path.clone(), self.seal) {
                Ok(pack) => self.packs.push(pack),
                Err(error) => {
                    (self.log)(format_args!("{} is not used: {error}", path.display()));
                    self.strays.push(path);
                }
            }
        }
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.packs.is_empty()
    }

    fn find(&self, key: u64) -> Option<(&Pack, Entry)> {
        self.packs.iter().find_map(|pack| Some((pack, pack.find(key)?)))
    }

    /// The number that was stored beside the value. Reading it takes no system call.
    pub fn hint(&self, key: u64) -> Option<u32> {
        self.find(key).map(|(_, entry)| entry.hint)
    }

    /// Has `fetch` bring the value into memory from its place in a file, and gives it if it is intact. The place of a value
    /// of half a megabyte or more can be mapped.
    pub fn fetch<B: AsRef<[u8]>>(&self, key: u64, fetch: impl FnOnce(&File, Range<u64>) -> io::Result<B>) -> Option<B> {
        let (pack, entry) = self.find(key)?;
        let complain =
            |error: &io::Error| (self.log)(format_args!("an entry of {} is not used: {error}", pack.path.display()));
        pack.fetch(entry, fetch).inspect_err(complain).ok()
    }

    pub fn get_bytes(&self, key: u64) -> Option<Vec<u8>> {
        self.fetch(key, pack::read)
    }

    pub fn get<T: DeserializeOwned>(&self, key: u64) -> Option<T> {
        postcard::from_bytes(&self.get_bytes(key)?).ok()
    }

    /// Later runs see the value once [`Shelf::commit`] has returned.
    pub fn put(&self, key: u64, hint: u32, value: &impl Serialize) {
        if let Ok(bytes) = postcard::to_stdvec(value) {
            self.put_bytes(key, hint, &bytes);
        }
    }

    pub fn put_bytes(&self, key: u64, hint: u32, value: &[u8]) {
        let writer = &mut *self.writer.lock();
        if let Err(error) = self.write(writer, key, hint, value) {
            (self.log)(format_args!("{self} cannot be written: {error}"));
            *writer = Writer::Closed;
        }
    }

    fn write(&self, writer: &mut Writer, key: u64, hint: u32, value: &[u8]) -> io::Result<()> {
        if let Writer::Idle = writer {
            create_private(&self.path)?;
            *writer = Writer::Writing(Draft::create(&self.path)?);
        }
        match writer {
            Writer::Writing(draft) if u64::from(draft.size) < MAX_BYTES && draft.entries.len() < MAX_ENTRIES => {
                draft.add(key, hint, value)
            }
            _ => Ok(()),
        }
    }

    /// Whether what is put can still reach a later run.
    pub fn is_writable(&self) -> bool {
        !matches!(*self.writer.lock(), Writer::Closed)
    }

    /// Publishes what was put, if anything was. Later puts are dropped.
    pub fn commit(&self) {
        if let Writer::Writing(draft) = std::mem::replace(&mut *self.writer.lock(), Writer::Closed)
            && let Err(error) = self.publish(draft)
        {
            (self.log)(format_args!("{self} cannot be written: {error}"));
        }
    }

    fn publish(&self, mut draft: Draft) -> io::Result<()> {
        let (merged, keeps_unwanted) = self.plan_merge(&draft);
        for &pack in &merged {
            for (entry, _) in pack.entries().filter(|&(_, is_wanted)| is_wanted || keeps_unwanted) {
                let is_newest = || self.find(entry.key).is_some_and(|(newest, _)| std::ptr::eq(newest, pack));
                if !draft.entries.contains_key(&entry.key)
                    && is_newest()
                    && let Ok(value) = pack.fetch(entry, pack::read)
                {
                    draft.add(entry.key, entry.hint, &value)?;
                }
            }
        }
        (self.log)(format_args!("{self} gains {} entries, {} bytes", draft.entries.len(), draft.size));
        draft.finish(self.seal)?;
        let is_abandoned = |path: &&PathBuf| File::open(path).is_ok_and(|file| file.try_lock().is_ok());
        // Another VM may have removed the same files.
        merged
            .iter()
            .map(|pack| &pack.path)
            .chain(self.strays.iter().filter(is_abandoned))
            .for_each(|path| _ = fs::remove_file(path));
        if self.packs.is_empty() || !merged.is_empty() { self.folder.trim(crate::SIZE_LIMIT) } else { Ok(()) }
    }

    /// The packs to copy into the new one, and whether with the entries that this run has not asked for.
    fn plan_merge(&self, draft: &Draft) -> (Vec<&Pack>, bool) {
        let mut packs: Vec<&Pack> = self.packs.iter().collect();
        let bytes = |packs: &[&Pack]| packs.iter().map(|pack| pack.size).sum::<u64>() + u64::from(draft.size);
        let entries = packs.iter().map(|pack| pack.entries().len()).sum::<usize>() + draft.entries.len();
        if bytes(&packs) > MAX_BYTES || entries > MAX_ENTRIES {
            return (packs, false);
        }
        if packs.len() < MAX_PACKS {
            return (Vec::new(), true);
        }
        // A large pack is copied only along with as much again, so a value is copied few times.
        packs.sort_by_key(|pack| pack.size);
        let is_worth_copying = |count: &usize| packs[count - 1].size <= bytes(&packs[..count - 1]);
        let least = packs.len() + 2 - MAX_PACKS;
        packs.truncate((least..=packs.len()).rfind(is_worth_copying).unwrap_or(least));
        (packs, true)
    }
}

impl std::fmt::Display for Shelf {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.path.display().fmt(formatter)
    }
}
