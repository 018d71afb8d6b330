//! Stored machine code. A method has a few versions, best first, and gets the best whose premises hold so far.
//!
//! The code of a run's end names classes that its beginning has not loaded, and loading them early would show. So that
//! version waits, and one that was compiled earlier in some run stands in until it meets a path that it lacks.

use foldhash::HashMap;
use merapi_interpreter::Interpreter;
use merapi_jit::{Compiler, Premises, Storable};
use merapi_runtime::cache::{Cache, digest};
use merapi_runtime::code::CompiledCode;
use merapi_runtime::{Method, Thread, cache_log};
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Heat, MethodKey};
use crate::tiering::Task;

/// For one entry of one method.
const MAX_VERSIONS: usize = 5;
/// A version is dropped after this many runs in a row that wanted it in vain.
const MAX_MISSES: u8 = 3;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Fate {
    #[default]
    Untried,
    Missed,
    Used,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Version {
    /// The key of its premises.
    key: u64,
    osr_bci: Option<u32>,
    misses: u8,
    #[serde(skip)]
    fate: Fate,
}

impl Version {
    fn artifact_key(self) -> u64 {
        !self.key
    }
}

struct Record {
    /// The id of the method that the fates are about. Its class may be unloaded, and defined again.
    owner: u32,
    versions: Vec<Version>,
    has_new_version: bool,
}

impl Record {
    /// The place of the best version for this entry that the run has used. Only those before it are of interest.
    fn best_used(&self, osr_bci: Option<u32>) -> usize {
        let is_used = |version: &Version| version.osr_bci == osr_bci && version.fate == Fate::Used;
        self.versions.iter().position(is_used).unwrap_or(self.versions.len())
    }

    fn candidates(&self, osr_bci: Option<u32>) -> Vec<Version> {
        self.versions[..self.best_used(osr_bci)].iter().copied().filter(|version| version.osr_bci == osr_bci).collect()
    }

    /// New code knows more than any that this run has used, and less than any that is still waiting.
    fn add(&mut self, version: Version) {
        let rivals = || (0..self.versions.len()).filter(|&index| self.versions[index].osr_bci == version.osr_bci);
        if rivals().count() >= MAX_VERSIONS {
            // The last one stands in earliest, so one from the middle is missed least.
            let unused = rivals().rfind(|&index| self.versions[index].fate != Fate::Used);
            unused.or_else(|| rivals().nth(MAX_VERSIONS / 2)).map(|index| self.versions.remove(index));
        }
        self.versions.insert(self.best_used(version.osr_bci), version);
        self.has_new_version = true;
    }

    /// Counts this run's misses. False if nothing has changed.
    fn conclude(&mut self) -> bool {
        let mut has_changed = self.has_new_version;
        self.versions.retain_mut(|version| {
            let misses = match version.fate {
                Fate::Untried => version.misses,
                Fate::Missed => version.misses + 1,
                Fate::Used => 0,
            };
            has_changed |= std::mem::replace(&mut version.misses, misses) != misses;
            misses < MAX_MISSES
        });
        has_changed
    }
}

pub struct StoredCode {
    cache: &'static Cache,
    records: Mutex<HashMap<MethodKey, Record>>,
}

impl StoredCode {
    pub fn new(cache: &'static Cache) -> StoredCode {
        StoredCode { cache, records: Mutex::default() }
    }

    /// The code of classes that have been unloaded is still worth storing, up to a point.
    pub fn forget_dead(&self) {
        const MAX_RECORDS: usize = 1 << 14;
        let mut records = self.records.lock();
        if records.len() > MAX_RECORDS {
            records.retain(|key, _| key.0.find().is_some());
        }
    }

    fn with_record<R>(&self, method: &'static Method, action: impl FnOnce(&mut Record) -> R) -> R {
        let (key, owner) = (MethodKey::of(method), method.id().bits());
        let read = || {
            let versions: Vec<Version> =
                super::find(self.cache, method, Heat::KIND, |shelf, key| shelf.get(key)).unwrap_or_default();
            // Asking for them keeps them when the shelf is full.
            versions
                .iter()
                .flat_map(|version| [version.key, version.artifact_key()])
                .for_each(|key| _ = self.cache.program.hint(key));
            Record { owner, versions, has_new_version: false }
        };
        let mut records = self.records.lock();
        let record = records.entry(key).or_insert_with(read);
        if std::mem::replace(&mut record.owner, owner) != owner {
            record.versions.iter_mut().for_each(|version| version.fate = Fate::Untried);
        }
        action(record)
    }

    fn read<T: DeserializeOwned>(&self, key: u64) -> Option<T> {
        self.cache.program.get(key).or_else(|| self.cache.shared.get(key))
    }

    /// Whether a version may be better than any that the task has had in this run.
    pub fn may_improve(&self, task: Task) -> bool {
        let is_open =
            |record: &Record| record.owner != task.method.id().bits() || !record.candidates(task.osr_bci).is_empty();
        let known = self.records.lock().get(&MethodKey::of(task.method)).map(is_open);
        known.unwrap_or_else(|| Heat::stored(self.cache, task.method).has_code)
    }

    /// Puts the best such version to use whose premises hold.
    pub fn install(&self, thread: &mut Thread, compiler: &Compiler, task: Task) -> Option<&'static CompiledCode> {
        let candidates = self.with_record(task.method, |record| record.candidates(task.osr_bci));
        candidates.into_iter().find_map(|version| {
            let premises = self.read::<Premises>(version.key).ok_or(merapi_jit::Miss::Missing);
            let artifact = || self.read(version.artifact_key());
            let outcome = premises.and_then(|premises| compiler.install(thread, task.method, &premises, artifact));
            self.with_record(task.method, |record| {
                for tried in
                    record.versions.iter_mut().filter(|other| other.key == version.key && other.fate != Fate::Used)
                {
                    tried.fate = if outcome.is_ok() { Fate::Used } else { Fate::Missed };
                }
            });
            let heat = || Interpreter::heat_of(task.method).unwrap_or(0);
            outcome
                .inspect_err(|miss| cache_log!("code for {} is not used at heat {}: {miss}", task.method, heat()))
                .ok()
        })
    }

    /// The first program to compile a method of the JDK in a way that suits any other gives that code to all.
    pub fn keep(&self, task: Task, Storable { premises, artifact, is_general }: Storable) {
        let key = digest((MethodKey::of(task.method), std::time::SystemTime::now(), std::process::id()));
        let version = Version { key, osr_bci: task.osr_bci, misses: 0, fate: Fate::Used };
        let entry = MethodKey::of(task.method).entry(Heat::KIND);
        let is_shared = is_general
            && task.osr_bci.is_none()
            && self.cache.shared.hint(entry).is_none()
            && self.cache.shared.is_writable();
        let shelf = if is_shared { &self.cache.shared } else { &self.cache.program };
        shelf.put(key, 0, premises);
        shelf.put(version.artifact_key(), 0, artifact);
        if is_shared {
            shelf.put(entry, Heat::COMPILED.encode(), &vec![version]);
        }
        self.with_record(task.method, |record| record.add(version));
    }

    pub fn save(&self) {
        for (key, mut record) in std::mem::take(&mut *self.records.lock()) {
            if record.conclude() {
                let heat = if record.versions.is_empty() { Heat::default() } else { Heat::COMPILED };
                self.cache.program.put(key.entry(Heat::KIND), heat.encode(), &record.versions);
            }
        }
    }
}
