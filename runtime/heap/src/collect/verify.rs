//! Checks the heap's invariants, to catch a missing root or barrier at the collection that it would corrupt.

use super::Collection;
use super::cycle::Unswept;
use super::marks::Marks;
use crate::cards::{self, CARD_SIZE};
use crate::layout::{HEADER_SIZE, HEAP_START, METADATA_END, METADATA_START};
use crate::object::EVERYWHERE;
use crate::regions::{Kind, LARGEST_SMALL_OBJECT, Region};
use crate::spaces::Spaces;
use crate::{Encoding, ObjectRef, Shape};

/// Checks everything that the roots or the old generation reach. `moment` is "before" or "after".
pub(super) fn check(spaces: &Spaces, unswept: Option<&Unswept>, collection: &mut Collection, moment: &'static str) {
    let end = spaces.regions.end();
    let mut verifier = Verifier { moment, end, unswept, seen: Marks::new(end), unscanned: Vec::new() };
    collection.visit_all_roots(&mut |slot| verifier.reach(slot.load(), || format!("the root {slot:x?}")));
    for object in collection.pinned.iter().chain(&collection.references) {
        verifier.reach(object.address(), || "a pin or a pending reference".to_owned());
    }
    // A dead old object is still scanned if its card is dirty, so it has to be sound too.
    for region in spaces.regions.in_use().filter(|region| region.kind().is_old()) {
        verifier.walk_old(region);
    }
    while let Some(object) = verifier.unscanned.pop() {
        verifier.scan(object);
    }
    let counted: usize = spaces.regions.in_use().map(Region::extent).sum();
    assert_eq!(counted, spaces.regions.used(), "heap verification failed {moment} a collection: regions in use");
}

struct Verifier<'a> {
    moment: &'static str,
    end: usize,
    unswept: Option<&'a Unswept>,
    seen: Marks,
    unscanned: Vec<ObjectRef>,
}

impl Verifier<'_> {
    fn fail(&self, problem: String) -> ! {
        panic!("heap verification failed {} a collection: {problem}", self.moment)
    }

    /// The size of the object at `address`, or why there is none.
    fn examine(&self, address: usize) -> Result<usize, &'static str> {
        let require = |condition: bool, problem| if condition { Ok(()) } else { Err(problem) };
        require((HEAP_START..self.end).contains(&address), "is outside the heap")?;
        require(Encoding::current().align(address) == address, "is misaligned")?;
        let region = Region::containing(address);
        let kind = region.kind();
        require(kind != Kind::Free, "is in a free region")?;
        require(
            kind != Kind::LargeTail && (!kind.is_large() || address == region.start()),
            "is inside a large object",
        )?;
        require(!self.unswept.is_some_and(|unswept| unswept.is_dead(address)), "was missed by marking")?;
        let object = ObjectRef::at(address);
        let class_id = object.class_id() as usize;
        let is_shape =
            (METADATA_START..METADATA_END).contains(&class_id) && class_id.is_multiple_of(align_of::<Shape>());
        require(is_shape, "has no valid class id")?;
        let size = object.size();
        let fits = size >= HEADER_SIZE && address + size <= region.span(region.extent()).end;
        require(fits && kind.is_large() == (size > LARGEST_SMALL_OBJECT), "has an impossible size")?;
        Ok(size)
    }

    fn reach(&mut self, address: usize, holder: impl FnOnce() -> String) {
        if address == 0 {
            return;
        }
        match self.examine(address) {
            Ok(size) if self.seen.mark::<false>(ObjectRef::at(address), size) => {
                self.unscanned.push(ObjectRef::at(address));
            }
            Ok(_) => {}
            Err(problem) => self.fail(format!("{} holds {address:#x}, which {problem}", holder())),
        }
    }

    fn scan(&mut self, object: ObjectRef) {
        let (address, class_id) = (object.address(), object.class_id());
        let is_old = Kind::at(address).is_old();
        object.for_each_field(EVERYWHERE, |field| {
            let holder = || format!("offset {} of the object {address:#x} of class {class_id:#x}", field.0 - address);
            let target = field.load(Encoding::current());
            self.reach(target, holder);
            if is_old && Kind::at(target).is_young() && !cards::is_remembered(field.0) {
                self.fail(format!("{} holds the young {target:#x}, but missed the write barrier", holder()));
            }
        });
    }

    /// Reaches every object of an old region card by card, as a young collection would.
    fn walk_old(&mut self, region: Region) {
        let step = if region.kind().is_large() { region.range().len() } else { CARD_SIZE };
        let mut latest = 0..0;
        for card in region.range().step_by(step) {
            Unswept::for_each_object(self.unswept, card..card + CARD_SIZE, |object| {
                let address = object.address();
                if address != latest.start && address < latest.end {
                    self.fail(format!("the card at {card:#x} leads into the middle of an object"));
                }
                self.reach(address, || format!("the card at {card:#x}"));
                latest = address..address + object.size();
            });
        }
    }
}
