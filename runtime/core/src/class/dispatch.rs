//! Subtype checks and method selection: the display, the vtable and the interface table.
//!
//! The interface table is a small hash table that a class fills as it is asked. It maps an interface method to the
//! method selected for it, and an interface, array class or deep class to whether it is a supertype. It grows until each
//! key is in its home entry, which is the only one that compiled code tries.

use std::sync::atomic::{AtomicU64, Ordering};

use foldhash::{HashMap, HashMapExt};
use merapi_classfile::ClassFile;
use parking_lot::Mutex;

use super::class_layout::{DISPLAY_SIZE, KEY_SHIFT, VTABLE};
use super::method::Signature;
use super::{Class, Method, Package};
use crate::Id;

/// Past this many entries, a table grows only to stay half empty.
const COLLISION_FREE_LIMIT: usize = 256;

/// Where a method goes in its class's vtable.
pub(super) struct Placement {
    pub signature_hash: u32,
    pub vtable_index: Option<u32>,
}

pub(super) struct VtablePlan {
    pub placements: Vec<Placement>,
    /// Each inherited entry that is overridden, with the index of the method that overrides it.
    pub overrides: Vec<(usize, usize)>,
    pub length: usize,
}

impl VtablePlan {
    /// A vtable holds only methods of classes. A default method is reached through the interface table.
    pub fn new(file: &ClassFile<'_>, package: &Package, super_class: Option<&'static Class>) -> VtablePlan {
        let inherited = super_class.map_or(&[][..], Class::vtable);
        let signatures: Vec<_> =
            file.methods.iter().map(|method| Signature::new(method.name, method.descriptor)).collect();
        let placement = |signature: &Signature| Placement { signature_hash: signature.hash, vtable_index: None };
        let placements = signatures.iter().map(placement).collect();
        let mut plan = VtablePlan { placements, overrides: Vec::new(), length: inherited.len() };
        if file.access.is_interface() {
            return plan;
        }
        let is_virtual = |&index: &usize| {
            let method = &file.methods[index];
            !method.access.is_static() && !method.access.is_private() && !method.name.starts_with(b"<")
        };
        let mut own: Vec<usize> = (0..signatures.len()).filter(is_virtual).collect();
        own.sort_unstable_by_key(|&index| signatures[index].hash);
        for (entry, old) in inherited.iter().map(|method| method.get()).enumerate() {
            let hash = old.signature().hash;
            let candidates = own[own.partition_point(|&index| signatures[index].hash < hash)..].iter();
            let mut candidates = candidates.take_while(|&&index| signatures[index].hash == hash);
            if let Some(&index) = candidates.find(|&&index| old.has_signature(&signatures[index]))
                && (!old.access.is_package_private() || old.class().package == package)
            {
                plan.overrides.push((entry, index));
                plan.placements[index].vtable_index = Some(entry as u32);
            }
        }
        for index in (0..signatures.len()).filter(is_virtual) {
            plan.placements[index].vtable_index.get_or_insert_with(|| {
                plan.length += 1;
                plan.length as u32 - 1
            });
        }
        plan
    }
}

impl Class {
    #[inline]
    pub fn vtable(&'static self) -> &'static [Id<Method>] {
        // SAFETY: the vtable follows the class, and is filled before the class is published.
        unsafe { std::slice::from_raw_parts(self.vtable_start(), self.vtable_length as usize) }
    }

    #[inline(always)]
    fn vtable_start(&'static self) -> *mut Id<Method> {
        (self.id().bits() as usize + VTABLE) as *mut _
    }

    /// # Safety
    /// `index` must be the vtable index of a method of this class or of a superclass.
    #[inline(always)]
    pub unsafe fn vtable_entry(&'static self, index: usize) -> &'static Method {
        // SAFETY: promised by the caller.
        unsafe { *self.vtable_start().add(index) }.get()
    }

    /// Writes the vtable and the empty interface table of a class that is not yet published.
    pub(super) fn fill_tables(&'static self, overrides: &[(usize, usize)]) {
        let inherited = self.super_class.map_or(&[][..], Class::vtable).iter().copied().enumerate();
        let overriding = overrides.iter().map(|&(entry, index)| (entry, self.methods[index].id()));
        let own = self.methods.iter().filter_map(|method| Some((method.vtable_index()?, method.id())));
        for (entry, method) in inherited.chain(overriding).chain(own) {
            assert!(entry < self.vtable_length as usize);
            // SAFETY: the class was allocated with room for its vtable, and no other thread has seen it.
            unsafe { self.vtable_start().add(entry).write(method) };
        }
        self.interface_table.store(&raw const self.empty_table as u64, Ordering::Relaxed);
    }

    /// Where this class is in the display of each of its subclasses, if it is in them.
    #[inline(always)]
    pub fn display_index(&self) -> Option<usize> {
        Some(self.display_index as usize).filter(|&index| index < DISPLAY_SIZE)
    }

    /// The answer, if it takes no search.
    #[inline(always)]
    pub fn quick_subtype_of(&'static self, other: &'static Class) -> Option<bool> {
        match other.display_index() {
            Some(index) => Some(self.display[index] == other.id().bits()),
            None if self == other => Some(true),
            None => self.home_entry(other.id().bits()).map(|answer| answer != 0),
        }
    }

    /// Whether an instance of this class is an instance of `other`.
    #[inline]
    pub fn is_subtype_of(&'static self, other: &'static Class) -> bool {
        self.quick_subtype_of(other).unwrap_or_else(|| self.search_supertype(other))
    }

    #[inline(never)]
    fn search_supertype(&'static self, other: &'static Class) -> bool {
        if let Some(answer) = self.probe(other.id().bits()) {
            return answer != 0;
        }
        let answer = match (self.component(), other.component()) {
            (Some(own), Some(others)) => own.is_subtype_of(others),
            _ if other.is_interface() => self.all_interfaces.contains(&other),
            _ => self.ancestry().any(|ancestor| ancestor == other),
        };
        self.remember(other.id().bits(), answer.into());
        answer
    }

    /// The method selected for an interface method, if it takes no search.
    #[inline(always)]
    pub fn quick_interface_target(&self, method: &'static Method) -> Option<&'static Method> {
        // SAFETY: the value for a method is a method.
        self.home_entry(method.id().bits()).map(|target| unsafe { Id::from_bits(target).unwrap_unchecked() }.get())
    }

    pub(crate) fn known_interface_target(&self, method: &'static Method) -> Option<&'static Method> {
        // SAFETY: the value for a method is a method.
        unsafe { Id::from_bits(self.probe(method.id().bits())?) }.map(Id::get)
    }

    pub(crate) fn remember_interface_target(&self, method: &'static Method, target: &'static Method) {
        self.remember(method.id().bits(), target.id().bits());
    }

    #[inline(always)]
    fn table(&self) -> &'static [AtomicU64] {
        let word = self.interface_table.load(Ordering::Acquire);
        // SAFETY: the word describes a table in an arena.
        unsafe { std::slice::from_raw_parts(word as u32 as usize as *const _, (word >> 35) as usize + 1) }
    }

    #[inline(always)]
    fn home_entry(&self, key: u32) -> Option<u32> {
        let table = self.table();
        let entry = table[home(key, table.len())].load(Ordering::Acquire);
        (entry as u32 == key).then_some((entry >> 32) as u32)
    }

    fn probe(&self, key: u32) -> Option<u32> {
        let entries = probe_sequence(self.table(), key).map(|entry| entry.load(Ordering::Acquire));
        entries.take_while(|&entry| entry != 0).find(|&entry| entry as u32 == key).map(|entry| (entry >> 32) as u32)
    }

    fn remember(&self, key: u32, value: u32) {
        static WRITER: Mutex<()> = Mutex::new(());
        let _writer = WRITER.lock();
        let (table, entry) = (self.table(), u64::from(key) | u64::from(value) << 32);
        if self.probe(key).is_some() {
            return;
        }
        let mut entries: Vec<u64> =
            table.iter().map(|entry| entry.load(Ordering::Relaxed)).filter(|&e| e != 0).collect();
        entries.push(entry);
        let is_too_small = |length: usize| {
            let mut homes = HashMap::with_capacity(entries.len());
            let mut collides = || entries.iter().any(|&entry| homes.insert(home(entry as u32, length), ()).is_some());
            length < entries.len() * 2 || length < COLLISION_FREE_LIMIT && collides()
        };
        if !is_too_small(table.len()) {
            return insert(table, entry);
        }
        let length = (3..).map(|power| 1 << power).find(|&length| length > table.len() && !is_too_small(length));
        let empty = (0..length.unwrap_or(0)).map(|_| AtomicU64::new(0));
        if let Some(grown) = self.cohort.arena.place_all(empty) {
            entries.iter().for_each(|&entry| insert(grown, entry));
            self.interface_table.store(grown.as_ptr() as u64 | (grown.len() as u64 - 1) << 35, Ordering::Release);
        }
    }

    /// Only the classes that this one is *not* a subtype of can die before it. The world must be stopped.
    pub(super) fn forget_dead_supertypes(&self) {
        let is_dead = |entry: u64| {
            // SAFETY: a key with the value zero is a class.
            entry >> 32 == 0
                && unsafe { Id::<Class>::from_bits(entry as u32) }.is_some_and(|id| id.get().cohort.is_dead())
        };
        let table = self.table();
        if table.iter().any(|entry| is_dead(entry.load(Ordering::Relaxed))) {
            let entries: Vec<u64> = table.iter().map(|entry| entry.swap(0, Ordering::Relaxed)).collect();
            entries.into_iter().filter(|&entry| entry != 0 && !is_dead(entry)).for_each(|entry| insert(table, entry));
        }
    }

    /// The methods with the signature of `method`, among this class's interfaces, that no subinterface overrides.
    pub(crate) fn maximally_specific(&self, name: &[u8], descriptor: &[u8]) -> Vec<&'static Method> {
        let signature = Signature::new(name, descriptor);
        let declared = self.all_interfaces.iter().filter_map(|interface| interface.method_with(&signature));
        let all: Vec<_> = declared.filter(|method| !method.access.is_private() && !method.access.is_static()).collect();
        let is_overridden =
            |method: &Method| all.iter().any(|other| other.class().all_interfaces.contains(&method.class()));
        all.iter().copied().filter(|method| !is_overridden(method)).collect()
    }

    /// The methods with this name and descriptor in the class and its superclasses, nearest first.
    pub(crate) fn inherited_methods<'a>(
        &'static self,
        name: &'a [u8],
        descriptor: &'a [u8],
    ) -> impl Iterator<Item = &'static Method> + 'a {
        let signature = Signature::new(name, descriptor);
        self.ancestry().filter_map(move |class| class.method_with(&signature))
    }
}

#[inline(always)]
fn home(key: u32, length: usize) -> usize {
    (key >> (KEY_SHIFT + 3)) as usize & (length - 1)
}

fn probe_sequence(table: &[AtomicU64], key: u32) -> impl Iterator<Item = &AtomicU64> {
    let (before, after) = table.split_at(home(key, table.len()));
    after.iter().chain(before)
}

fn insert(table: &[AtomicU64], entry: u64) {
    if let Some(free) = probe_sequence(table, entry as u32).find(|free| free.load(Ordering::Relaxed) == 0) {
        free.store(entry, Ordering::Release);
    }
}
