//! Remembers from run to run where the image has the classes that a program uses. Its own index is a megabyte, all of which
//! a few hundred lookups would bring into memory.

use std::sync::LazyLock;

use foldhash::HashMap;
use merapi_archive::{Image, Place};
use merapi_runtime::cache::digest;
use merapi_runtime::vm;
use parking_lot::Mutex;

/// The offset and size for a hash of module and name. The image is part of what names a shelf.
type Places = HashMap<u64, [u32; 2]>;

static STORED: LazyLock<Places> = LazyLock::new(|| {
    let entries: Option<Vec<_>> = vm().settings.cache.and_then(|cache| cache.program.get(key()));
    entries.into_iter().flatten().collect()
});
static FOUND: Mutex<Vec<(u64, [u32; 2])>> = Mutex::new(Vec::new());

fn key() -> u64 {
    digest("places in the image")
}

pub fn find(image: &Image, module: &[u8], name: &[u8]) -> Option<Place> {
    let hash = digest((module, name));
    if let Some(&[offset, size]) = STORED.get(&hash) {
        return Some(Place { offset, size });
    }
    image.place_of_class(module, name).inspect(|place| FOUND.lock().push((hash, [place.offset, place.size])))
}

pub fn save() {
    let mut entries = std::mem::take(&mut *FOUND.lock());
    if let Some(cache) = vm().settings.cache.filter(|_| !entries.is_empty()) {
        entries.extend(STORED.iter().map(|(&hash, &place)| (hash, place)));
        cache.program.put(key(), 0, &entries);
    }
}
