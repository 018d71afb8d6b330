//! A walk over the live objects that leaves the heap as it is, for diagnostics.

use foldhash::HashMap;
use merapi_heap::Roots;

use super::collection::AllRoots;
use crate::{Handle, Obj, Reference, Storable, World};

/// A bit for each eight bytes of the address space, in words that exist only where objects do.
#[derive(Default)]
struct Seen(HashMap<usize, u64>);

impl Seen {
    fn insert(&mut self, address: usize) -> bool {
        let (word, bit) = (self.0.entry(address / 512).or_default(), 1 << (address / 8 % 64));
        std::mem::replace(word, *word | bit) & bit == 0
    }
}

/// Handles to the reachable objects that are `wanted`.
pub fn reachable(world: &mut World, wanted: impl Fn(Obj<'_>) -> bool) -> Vec<Handle> {
    let (mut pending, mut seen, mut found) = (Vec::new(), Seen::default(), Vec::new());
    AllRoots(world).strong(false, &mut |slot| pending.push(slot.load()));
    pending.retain(|&address| seen.insert(address));
    while let Some(address) = pending.pop() {
        // SAFETY: roots and reference fields hold null or objects, and the world is stopped.
        let Some(object) = (unsafe { Obj::from_address(address) }) else { continue };
        found.extend(wanted(object).then(|| world.current().root(object)));
        // SAFETY: a shape lists the offsets of the object's references.
        let field = |&offset: &u32| unsafe { Reference::load(address + offset as usize) };
        let fields = object.as_object_ref().reference_offsets().iter().map(field);
        let elements = object.class().is_reference_array().then(|| object.elements()).into_iter().flatten();
        pending.extend(fields.chain(elements).flatten().map(Obj::address).filter(|&next| seen.insert(next)));
    }
    found
}
