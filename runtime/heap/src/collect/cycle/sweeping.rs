//! After marking: ranks the old regions by their garbage, overwrites dead objects, and builds the remembered sets.

use std::ops::Range;

use super::candidates::Candidates;
use crate::collect::marks::Marks;
use crate::object::EVERYWHERE;
use crate::regions::{Kind, REGION_SIZE, Region};
use crate::spaces::Spaces;
use crate::{ObjectRef, ShapeKind, starts};

/// What reading a region's marks costs, in bytes of objects that could be swept in that time.
const SURVEY_WORK: usize = 4096;

/// The regions that still hold dead objects. These must not be read: their classes and their targets may be gone.
pub(crate) struct Unswept {
    marks: Marks,
    /// By region index.
    regions: Vec<bool>,
}

impl Unswept {
    fn contains(&self, address: usize) -> bool {
        self.regions.get(Region::containing(address).index()) == Some(&true)
    }

    pub fn is_dead(&self, address: usize) -> bool {
        self.contains(address) && !self.marks.is_marked(address)
    }

    /// As `starts::for_each_object`, without those that are known to be dead.
    #[inline]
    pub fn for_each_object(unswept: Option<&Unswept>, cards: Range<usize>, visit: impl FnMut(ObjectRef)) {
        match unswept.filter(|unswept| unswept.contains(cards.start)) {
            Some(unswept) => unswept.marks.for_each_live_on(cards, visit),
            None => starts::for_each_object(cards, visit),
        }
    }
}

pub(super) struct Sweeping {
    pub unswept: Unswept,
    /// It is filled when the survey ends.
    pub candidates: Candidates,
    /// The regions that were old when marking ended, and have not been swept.
    queue: Vec<Region>,
    /// The live bytes of the first so many of them. It is dropped when the survey ends.
    survey: Option<Vec<usize>>,
    /// Garbage that is not worth collecting, in bytes.
    tolerated: usize,
}

impl Sweeping {
    /// In the pause that ends marking: frees dead large objects, and sweeps the fixed regions, in which the program
    /// allocates.
    pub fn start(spaces: &mut Spaces, marks: Marks, tolerated: usize) -> Sweeping {
        spaces.close_old();
        spaces.bytes.old = marks.live_bytes();
        let mut regions = vec![false; Region::containing(spaces.regions.end()).index()];
        let mut queue: Vec<Region> = spaces.regions.in_use().filter(|region| region.kind().is_old()).collect();
        queue.retain(|&region| {
            let is_alive = match region.kind() {
                Kind::Old => true,
                Kind::Fixed => marks.live_bytes_in(region) != 0,
                _ => marks.is_marked(region.start()),
            };
            match region.kind() {
                _ if !is_alive => spaces.regions.release(region),
                Kind::Fixed => marks.sweep(region, |_, _| {}, |gap| spaces.add_fixed_gap(gap)),
                kind => regions[region.index()] = kind == Kind::Old,
            }
            is_alive
        });
        let (unswept, survey) = (Unswept { marks, regions }, Some(Vec::new()));
        Sweeping { unswept, candidates: Candidates::default(), queue, survey, tolerated }
    }

    pub fn note_change(&mut self, cards: Range<usize>) {
        // Sweeping will come to it.
        if !self.unswept.contains(cards.start) {
            self.candidates.note_change(cards);
        }
    }

    /// Deals with one region beside the program, and returns about how many bytes that covered. `None` when done.
    pub fn step(&mut self) -> Option<usize> {
        if let Some(survey) = &mut self.survey {
            match self.queue.get(survey.len()) {
                Some(&region) => survey.push(self.unswept.marks.live_bytes_in(region)),
                None => {
                    let regions = self.queue.iter().copied().zip(self.survey.take()?);
                    self.candidates.choose(regions.filter(|(region, _)| region.kind() == Kind::Old), self.tolerated);
                }
            }
            return Some(SURVEY_WORK);
        }
        let (region, Sweeping { unswept, candidates, .. }) = (self.queue.pop()?, self);
        let mut bytes = SURVEY_WORK;
        let remember = |object, size| {
            candidates.remember(object, EVERYWHERE);
            bytes += size;
        };
        match region.kind() {
            Kind::Old => unswept.marks.sweep(region, remember, drop),
            Kind::Fixed => unswept.marks.for_each_live(region.range(), remember),
            _ if ObjectRef::at(region.start()).shape().kind == ShapeKind::PrimitiveArray => {}
            _ => candidates.note_change(region.span(region.extent())),
        }
        unswept.regions[region.index()] = false;
        Some(bytes.min(REGION_SIZE))
    }
}
