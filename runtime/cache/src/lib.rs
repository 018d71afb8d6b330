//! What one run keeps for the next: values by key, in files that only their owner may write.
//!
//! The cache is a folder of [`Shelf`]s, and a shelf is a folder of packs. A pack never changes once it has its name, and a
//! run adds at most one. So VMs need no lock between them, and one that is killed leaves no part of a pack in use.
//! Whatever goes wrong is a miss.

#![forbid(unsafe_code)]

mod folder;
mod pack;
mod shelf;

use std::hash::{Hash, Hasher};

pub use folder::{Folder, SIZE_LIMIT, Usage};
pub use postcard::fixint::le as fixint;
pub use postcard::{from_bytes as decode, to_stdvec as encode};
pub use shelf::Shelf;
use twox_hash::XxHash3_64;

/// Hears why something could not be read or written.
pub type Log = &'static (dyn Fn(std::fmt::Arguments) + Sync);

/// A hash that is the same in every run of one build.
pub fn digest(value: impl Hash) -> u64 {
    let mut hasher = Chained(0);
    value.hash(&mut hasher);
    hasher.0
}

/// Seeds the hash of each piece with that of the pieces before it, which needs no buffer.
struct Chained(u64);

impl Hasher for Chained {
    fn write(&mut self, bytes: &[u8]) {
        self.0 = XxHash3_64::oneshot_with_seed(self.0, &XxHash3_64::oneshot(bytes).to_le_bytes());
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

/// The two shelves of a run.
pub struct Cache {
    /// What depends on the JDK alone, and so serves every program.
    pub shared: Shelf,
    pub program: Shelf,
}
