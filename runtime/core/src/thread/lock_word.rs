//! The two bits of an object's header that make its lock.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use super::sync::AtomicU32;

pub const LOCKED: u32 = 1;
/// Whoever clears this bit wakes one parked thread, which sets it again.
pub const CONTENDED: u32 = 2;

/// Sets `bits`, which include `LOCKED`, if the lock is free.
#[inline]
pub fn try_lock(word: &AtomicU32, bits: u32) -> bool {
    word.fetch_update(SeqCst, Relaxed, |status| (status & LOCKED == 0).then_some(status | bits)).is_ok()
}

/// Frees the lock. True if the caller must now wake a parked thread.
#[inline]
pub fn unlock(word: &AtomicU32) -> bool {
    word.fetch_and(!(LOCKED | CONTENDED), SeqCst) & CONTENDED != 0
}

/// Asks the owner for a wake-up. False if there is no owner any more. The caller must hold the lock of the queue that it
/// is about to join.
pub fn contend(word: &AtomicU32) -> bool {
    word.fetch_update(SeqCst, Relaxed, |status| (status & LOCKED != 0).then_some(status | CONTENDED)).is_ok()
}
