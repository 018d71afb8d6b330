//! A walk over the live objects that leaves the heap as it is, for diagnostics.

use std::collections::BTreeMap;

use foldhash::HashMap;
use merapi_heap::{Roots, Slot};

use super::RootTable;
use super::collection::AllRoots;
use crate::{Handle, Obj, Reference, Storable, Thread, World};

/// A bit for each eight bytes of the address space, in words that exist only where objects do.
#[derive(Default)]
struct Seen(HashMap<usize, u64>);

impl Seen {
    fn insert(&mut self, address: usize) -> bool {
        let (word, bit) = (self.0.entry(address / 512).or_default(), 1 << (address / 8 % 64));
        std::mem::replace(word, *word | bit) & bit == 0
    }
}

/// Calls `action` once for each reachable object, with the thread that has stopped the world.
pub fn for_each_reachable(world: &mut World, mut action: impl FnMut(&Thread, Obj<'_>)) {
    let (mut pending, mut seen) = (Vec::new(), Seen::default());
    AllRoots::new(world).strong(false, &mut |slot| pending.push(slot.load()));
    pending.retain(|&address| seen.insert(address));
    while let Some(address) = pending.pop() {
        // SAFETY: roots and reference fields hold null or objects, and the world is stopped.
        let Some(object) = (unsafe { Obj::from_address(address) }) else { continue };
        action(world.current(), object);
        // SAFETY: a shape lists the offsets of the object's references.
        let field = |&offset: &u32| unsafe { Reference::load(address + offset as usize) };
        let fields = object.as_object_ref().reference_offsets().iter().map(field);
        let elements = object.class().is_reference_array().then(|| object.elements()).into_iter().flatten();
        pending.extend(fields.chain(elements).flatten().map(Obj::address).filter(|&next| seen.insert(next)));
    }
}

/// Handles to the reachable objects that are `wanted`.
pub fn reachable(world: &mut World, wanted: impl Fn(Obj<'_>) -> bool) -> Vec<Handle> {
    let mut found = Vec::new();
    for_each_reachable(world, |thread, object| found.extend(wanted(object).then(|| thread.root(object))));
    found
}

impl RootTable {
    /// The address of the object in each root.
    pub fn addresses(&self, _stopped: &World) -> Vec<usize> {
        let mut addresses = Vec::new();
        self.visit(false, &mut |slot| addresses.push(slot.load()));
        addresses
    }
}

impl Thread {
    /// The address of each object that this stopped thread holds, with the depth of an activation that does, if any.
    pub fn held_addresses(&mut self) -> BTreeMap<usize, Option<usize>> {
        let (mut held, mut depth) = (BTreeMap::new(), 0);
        self.visit_roots(&mut |slot| _ = held.insert(slot.load(), None));
        for frame in self.frames() {
            let visit = &mut |slot: Slot| _ = held.insert(slot.load(), Some(depth));
            frame.visit_references(visit);
            depth += frame.activations().count();
        }
        held.remove(&0);
        held
    }
}
