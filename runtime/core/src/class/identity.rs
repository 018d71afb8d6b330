//! How a class is recognised in another run: by its content, since its address and even its name may differ.

use std::sync::LazyLock;

use foldhash::HashMap;
use merapi_cache::digest;
use merapi_classfile::{BasicType, ClassFile};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::Class;
use crate::jdk;

/// Classes with one fingerprint are told apart up to this number.
const MAX_TWINS: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ClassKey {
    /// See [`Class::fingerprint`].
    #[serde(with = "merapi_cache::fixint")]
    fingerprint: u64,
    /// Tells apart classes with one fingerprint, in order of definition.
    twin: u16,
    /// For an array class, the other two are its element's.
    dimensions: u8,
}

/// Classes with one fingerprint. An unloaded one leaves its place to the next.
type Twins = Vec<Option<&'static Class>>;

/// The loaded classes by fingerprint.
static LOADED: LazyLock<Mutex<HashMap<u64, Twins>>> = LazyLock::new(Mutex::default);

impl ClassKey {
    /// The key of the first class with the same fingerprint.
    pub fn first_twin(self) -> ClassKey {
        ClassKey { twin: 0, ..self }
    }

    /// The class of this run that has the key, if it is loaded.
    pub fn find(self) -> Option<&'static Class> {
        let loaded = LOADED.lock().get(&self.fingerprint).and_then(|twins| *twins.get(usize::from(self.twin))?);
        let primitives = b"BCDFIJSZV".chunks(1).map(|letter| Class::primitive(BasicType::of(letter)));
        let element =
            loaded.or_else(|| primitives.into_iter().find(|class| class.key().fingerprint == self.fingerprint))?;
        (0..self.dimensions).try_fold(element, |class, _| class.existing_array_class())
    }
}

impl Class {
    /// A class can be found by its key once this has been called.
    pub fn key(&'static self) -> ClassKey {
        *self.key.get_or_init(|| {
            if let Some(component) = self.component().map(Class::key) {
                return ClassKey { dimensions: component.dimensions + 1, ..component };
            }
            let fingerprint = self.compute_fingerprint();
            let mut loaded = LOADED.lock();
            let twins = loaded.entry(fingerprint).or_default();
            let twin = twins.iter().position(Option::is_none).unwrap_or(twins.len());
            if twin < MAX_TWINS {
                twins.resize(twins.len().max(twin + 1), None);
                twins[twin] = Some(self);
            }
            ClassKey { fingerprint, twin: twin as u16, dimensions: 0 }
        })
    }

    /// Lets the classes of an image be found by the keys that they have. No two of them are twins.
    pub(super) fn adopt_keys(classes: &[&'static Class]) {
        let keys =
            classes.iter().filter_map(|&class| Some((class.key.get().filter(|key| key.dimensions == 0)?, class)));
        let mut loaded = LOADED.lock();
        loaded.reserve(classes.len());
        loaded.extend(keys.map(|(key, class)| (key.fingerprint, vec![Some(class)])));
    }

    /// Covers all that other classes can rely on: its members and its supertypes', and the kind of its loader. It leaves out what
    /// its methods do, so that editing one costs only the code that has read the class's own.
    pub fn fingerprint(&'static self) -> u64 {
        let ClassKey { fingerprint, dimensions, .. } = self.key();
        fingerprint.wrapping_add(dimensions.into())
    }

    /// Covers the whole class file too.
    pub fn code_fingerprint(&'static self) -> u64 {
        match self.file.filter(|_| !self.is_known_by_file()) {
            Some(file) => *self.code_fingerprint.get_or_init(|| digest((self.fingerprint(), file.bytes))),
            None => self.fingerprint(),
        }
    }

    /// Whether its fingerprint is of the whole file. The VM heeds the JDK's annotations, and generated classes differ in little
    /// but their code.
    fn is_known_by_file(&self) -> bool {
        self.loader.is_privileged() || self.has_counter_in_name()
    }

    /// For a class that is being unloaded.
    pub fn forget_key(&self) {
        let Some(key) = self.key.get().filter(|key| key.dimensions == 0) else { return };
        let mut loaded = LOADED.lock();
        let Some(twins) = loaded.get_mut(&key.fingerprint) else { return };
        twins.get_mut(usize::from(key.twin)).map(Option::take);
        if twins.iter().all(Option::is_none) {
            loaded.remove(&key.fingerprint);
        }
    }

    fn has_counter_in_name(&self) -> bool {
        self.is_hidden || self.loader.is_for_reflection() || jdk::is_proxy(self)
    }

    /// The name without what differs between runs: a hidden class's address, and the counter of a generated class.
    pub fn stable_name(&self) -> &'static [u8] {
        let Some(name) = self.file.filter(|_| self.has_counter_in_name()).map(|file| file.name) else {
            return self.name;
        };
        &name[..name.iter().rposition(|byte| !byte.is_ascii_digit()).map_or(0, |last| last + 1)]
    }

    fn compute_fingerprint(&'static self) -> u64 {
        let own = self.file.map(|file| if self.is_known_by_file() { all_but_name(file) } else { outline(file) });
        let supertypes =
            self.super_class.iter().chain(self.interfaces).fold(0, |all, each| digest([all, each.fingerprint()]));
        // Whether a package-private method is overridden depends on the loaders, not on the files alone.
        let vtable: Vec<u32> =
            self.methods.iter().map(|method| method.vtable_index().map_or(u32::MAX, |at| at as u32)).collect();
        let loader = self.loader;
        let standing = [
            loader.is_boot(),
            loader.is_privileged(),
            loader.is_built_in(),
            self.is_hidden,
            self.is_trusted,
            self.has_finalizer,
        ];
        digest((self.stable_name(), own, supertypes, vtable, standing.map(u8::from)))
    }
}

fn all_but_name(file: &ClassFile<'_>) -> u64 {
    let start = file.name.as_ptr().addr() - file.bytes.as_ptr().addr();
    digest((&file.bytes[..start - size_of::<u16>()], &file.bytes[start + file.name.len()..]))
}

/// A hash of the declarations. No name or descriptor holds a zero byte.
fn outline(file: &ClassFile<'_>) -> u64 {
    let mut text = Vec::with_capacity(file.pool.bytes().len() / 2);
    for member in file.fields.iter().chain(&file.methods) {
        let parts: [&[u8]; 5] = [&member.access.0.to_le_bytes(), member.name, &[0], member.descriptor, &[0]];
        parts.into_iter().for_each(|part| text.extend_from_slice(part));
    }
    digest((file.access.0, text))
}

/// A hash of which among these classes and their supertypes are the same, or share a loader. With their fingerprints, that
/// settles every question of subtypes and packages between them.
pub fn kinship(classes: impl IntoIterator<Item = &'static Class>) -> u64 {
    let related = classes.into_iter().map(Class::element);
    let related = related.flat_map(|class| class.ancestry().chain(class.all_interfaces.iter().copied()));
    // A fingerprint leaves no doubt about the others.
    let ambiguous = related.filter(|class| !class.loader.is_built_in() || class.has_counter_in_name());
    let mut numbers: HashMap<usize, usize> = HashMap::default();
    let number = |address: usize| {
        let next = numbers.len();
        *numbers.entry(address).or_insert(next)
    };
    let addresses = ambiguous.flat_map(|class| [class.id().bits() as usize, std::ptr::from_ref(class.loader).addr()]);
    digest(addresses.map(number).collect::<Vec<_>>())
}
