//! The locals or stack of an abstract frame, cheap to copy and compare at any size.
//!
//! An analysis keeps a frame for each block, and a method may have 65,535 slots and as many blocks. So slots past the
//! first few sit in chunks that copies share until one writes. Ordinary methods never get there.

use std::convert::Infallible;
use std::sync::Arc;

use crate::bytecode::Shuffle;

const NEAR: usize = 64;
const CHUNK: usize = 128;

/// A growable list in which everything past the end reads as `T::default()`.
#[derive(Debug, Default)]
pub struct Slots<T> {
    len: usize,
    /// The first `NEAR` slots, or all if there are fewer.
    near: Vec<T>,
    far: Option<Arc<Vec<Arc<[T; CHUNK]>>>>,
}

impl<T: Copy> Clone for Slots<T> {
    fn clone(&self) -> Self {
        Self { len: self.len, near: self.near.clone(), far: self.far.clone() }
    }

    fn clone_from(&mut self, source: &Self) {
        self.len = source.len;
        self.near.clone_from(&source.near);
        self.far.clone_from(&source.far);
    }
}

impl<T: Copy + Default + PartialEq> Slots<T> {
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    #[inline]
    pub fn get(&self, index: usize) -> T {
        match self.near.get(index) {
            Some(&value) => value,
            None if index >= self.len => T::default(),
            None => self.chunk((index - NEAR) / CHUNK).map_or_else(T::default, |chunk| chunk[(index - NEAR) % CHUNK]),
        }
    }

    fn chunk(&self, number: usize) -> Option<&Arc<[T; CHUNK]>> {
        self.far.as_ref()?.get(number)
    }

    /// Sets a slot, growing the list to include it.
    #[inline]
    pub fn set(&mut self, index: usize, value: T) {
        match self.near.get_mut(index) {
            Some(slot) => *slot = value,
            None => self.set_beyond_near(index, value),
        }
    }

    fn set_beyond_near(&mut self, index: usize, value: T) {
        self.len = self.len.max(index + 1);
        self.near.resize(self.len.min(NEAR), T::default());
        let Some(far_index) = index.checked_sub(NEAR) else { return self.near[index] = value };
        if self.get(index) != value {
            let chunks = Arc::make_mut(self.far.get_or_insert_default());
            if chunks.len() <= far_index / CHUNK {
                chunks.resize(far_index / CHUNK + 1, Arc::new([T::default(); CHUNK]));
            }
            Arc::make_mut(&mut chunks[far_index / CHUNK])[far_index % CHUNK] = value;
        }
    }

    #[inline]
    pub fn push(&mut self, value: T) {
        if self.len < NEAR {
            self.near.push(value);
            self.len += 1;
        } else {
            self.set_beyond_near(self.len, value);
        }
    }

    #[inline]
    pub fn pop(&mut self) -> Option<T> {
        let last = self.len.checked_sub(1)?;
        let value = if last < NEAR {
            self.near.pop()
        } else {
            let value = self.get(last);
            self.set_beyond_near(last, T::default());
            Some(value)
        };
        self.len = last;
        value
    }

    /// Pops `count` slots. `None` if there are fewer.
    pub fn drop_top(&mut self, count: usize) -> Option<()> {
        (0..count).try_for_each(|_| self.pop().map(drop))
    }

    pub fn clear(&mut self) {
        self.near.clear();
        (self.len, self.far) = (0, None);
    }

    /// Rearranges the top of a stack. `None` if it is too shallow.
    #[inline]
    pub fn shuffle(&mut self, shuffle: Shuffle) -> Option<()> {
        let (popped, pushed) = shuffle.effect();
        let mut values = [T::default(); 4];
        for value in values[..popped].iter_mut().rev() {
            *value = self.pop()?;
        }
        pushed.iter().for_each(|&slot| self.push(values[usize::from(slot)]));
        Some(())
    }

    /// The first `len` slots.
    pub fn to_vec(&self, len: usize) -> Vec<T> {
        (0..len).map(|index| self.get(index)).collect()
    }

    /// Each index of this list at which `other` differs, with the value here and the value in `other`.
    #[inline]
    pub fn differences<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = (usize, T, T)> + 'a {
        let len = self.len;
        let shared = self.far.as_ref().map(Arc::as_ptr) == other.far.as_ref().map(Arc::as_ptr);
        let chunks = if shared { 0 } else { len.saturating_sub(NEAR).div_ceil(CHUNK) };
        let unshared =
            (0..chunks).filter(|&number| self.chunk(number).map(Arc::as_ptr) != other.chunk(number).map(Arc::as_ptr));
        let far = unshared.flat_map(move |number| NEAR + number * CHUNK..len.min(NEAR + (number + 1) * CHUNK));
        let pairs = (0..len.min(NEAR)).chain(far).map(|index| (index, self.get(index), other.get(index)));
        pairs.filter(|(_, here, there)| here != there)
    }

    /// Replaces each value that differs from the one in `other` by the `join` of the two. Says whether any changed.
    pub fn merge<E>(&mut self, other: &Self, mut join: impl FnMut(T, T) -> Result<T, E>) -> Result<bool, E> {
        let mut changes = Vec::new();
        for (index, here, there) in self.differences(other) {
            let joined = join(here, there)?;
            if joined != here {
                changes.push((index, joined));
            }
        }
        changes.iter().for_each(|&(index, value)| self.set(index, value));
        // Sharing what has become equal makes later comparisons quick.
        if !changes.is_empty()
            && self.far.is_some()
            && self.len == other.len
            && self.differences(other).all(|(index, ..)| index < NEAR)
        {
            self.far.clone_from(&other.far);
        }
        Ok(!changes.is_empty())
    }

    /// Resets each value that differs from the one in `other`. Says whether any changed.
    pub fn forget_differences(&mut self, other: &Self) -> bool {
        self.merge(other, |_, _| Ok::<_, Infallible>(T::default())) == Ok(true)
    }

    /// Replaces every `old`, which must not be the default, by `new`. Says whether there was any.
    pub fn replace(&mut self, old: T, new: T) -> bool {
        let replace_in = |values: &mut [T]| {
            let matching = values.iter_mut().filter(|value| **value == old);
            matching.fold(false, |_, value| std::mem::replace(value, new) == old)
        };
        let mut found = replace_in(&mut self.near);
        if let Some(far) = self.far.as_mut().filter(|far| far.iter().any(|chunk| chunk.contains(&old))) {
            for chunk in Arc::make_mut(far).iter_mut().filter(|chunk| chunk.contains(&old)) {
                found |= replace_in(Arc::make_mut(chunk).as_mut_slice());
            }
        }
        found
    }
}
