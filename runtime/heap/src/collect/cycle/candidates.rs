//! The old regions that are worth evacuating, each with the cards that point into it.
//!
//! These remembered sets exist only from the end of marking until their region is collected. A mixed collection dirties
//! their cards, and is then a young collection with more regions.

use std::ops::Range;

use super::card_set::CardSet;
use crate::cards::{self, CARD_SIZE};
use crate::policy::{Allowance, Work};
use crate::regions::{Kind, REGION_SIZE, Region};
use crate::spaces::Spaces;
use crate::{Encoding, ObjectRef, starts, write_barrier};

/// A fuller region would cost much and free little.
const FULLEST: usize = REGION_SIZE / 8 * 7;
/// A region that more cards point into is left for a later cycle, which bounds its pause and its set.
const MOST_CARDS: usize = 32 * 1024;

struct Candidate {
    region: Region,
    live: usize,
    /// Card numbers. Some may be repeated, or out of date.
    cards: Vec<u32>,
}

#[derive(Default)]
pub(super) struct Candidates {
    /// The one with most garbage is last.
    queue: Vec<Candidate>,
    /// By region index: one more than its place in the queue, or zero.
    places: Vec<u32>,
    changed: CardSet,
    /// The program allocates in fixed regions, so their cards can be walked only in a pause.
    changed_fixed: CardSet,
    /// The regions that evacuating them all would free.
    pub gain: usize,
}

impl Candidates {
    /// Takes regions, given with their live bytes, most garbage first, until only `tolerated` bytes of it are left.
    pub fn choose(&mut self, regions: impl Iterator<Item = (Region, usize)>, tolerated: usize) {
        let mut ranked: Vec<(Region, usize)> = regions.filter(|&(_, live)| live <= FULLEST).collect();
        ranked.sort_by_key(|&(_, live)| std::cmp::Reverse(live));
        let mut garbage = 0;
        let chosen = ranked.into_iter().skip_while(|&(_, live)| {
            garbage += REGION_SIZE - live;
            // A region that is nearly empty costs nearly nothing.
            garbage <= tolerated && live > REGION_SIZE / 8
        });
        self.queue = chosen.map(|(region, live)| Candidate { region, live, cards: Vec::new() }).collect();
        self.gain = self.queue.iter().map(|candidate| REGION_SIZE - candidate.live).sum::<usize>() / REGION_SIZE;
        self.places = vec![0; self.queue.iter().map(|candidate| candidate.region.index() + 1).max().unwrap_or(0)];
        for (place, candidate) in (1..).zip(&self.queue) {
            self.places[candidate.region.index()] = place;
        }
    }

    pub fn is_empty(&self) -> bool {
        self.queue.is_empty()
    }

    /// Notes the fields of an old object, within `bounds`, that point into another region which is a candidate.
    #[inline]
    pub fn remember(&mut self, object: ObjectRef, bounds: Range<usize>) {
        let encoding = Encoding::current();
        object.for_each_field(bounds, |field| {
            let target = Region::containing(field.load(encoding));
            if target != Region::containing(field.0)
                && let Some(&place @ 1..) = self.places.get(target.index())
            {
                self.add(place as usize - 1, (field.0 / CARD_SIZE) as u32);
            }
        });
    }

    fn add(&mut self, place: usize, card: u32) {
        let Candidate { region, cards, .. } = &mut self.queue[place];
        if cards.last() == Some(&card) {
            return;
        }
        if cards.len() == cards.capacity() {
            cards.sort();
            cards.dedup();
            if cards.len() > MOST_CARDS {
                (self.places[region.index()], *cards) = (0, Vec::new());
                return;
            }
            cards.reserve(cards.len().max(32));
        }
        cards.push(card);
    }

    pub fn note_change(&mut self, cards: Range<usize>) {
        if Kind::at(cards.start) == Kind::Fixed { &mut self.changed_fixed } else { &mut self.changed }.insert(cards);
    }

    pub fn has_changes(&self) -> bool {
        !self.changed.is_empty() && !self.is_empty()
    }

    /// Scans a few changed cards, and returns their bytes.
    pub fn step(&mut self) -> Option<usize> {
        self.changed.pop().map(|cards| self.refine(cards))
    }

    fn refine(&mut self, cards: Range<usize>) -> usize {
        starts::for_each_object(cards.clone(), |object| self.remember(object, cards.clone()));
        cards.len()
    }

    /// In a pause: takes the regions for one mixed collection, and dirties the cards that point into them.
    pub fn take(&mut self, spaces: &mut Spaces, pinned: &[ObjectRef], allowance: Allowance) -> (Vec<Region>, Work) {
        while !self.is_empty()
            && let Some(cards) = self.changed.pop().or_else(|| self.changed_fixed.pop())
        {
            self.refine(cards);
        }
        let (mut regions, mut work) = (Vec::new(), Work::default());
        while let Some(Candidate { region, live, cards }) = self.queue.pop_if(|next| allowance.admits(work, next.live))
        {
            if std::mem::take(&mut self.places[region.index()]) == 0 || region.holds_any(pinned) {
                continue;
            }
            work.regions += 1;
            work.bytes += live;
            spaces.bytes.old -= live;
            if live == 0 {
                spaces.regions.release(region);
                continue;
            }
            regions.push(region);
            // A card may be in a region that has been used again since, even beyond its last object.
            for card in cards.into_iter().map(|card| card as usize * CARD_SIZE) {
                if !cards::is_dirty(card) && !spaces.old.rest().contains(&card) {
                    write_barrier(card);
                    work.cards += 1;
                }
            }
        }
        (regions, work)
    }
}
