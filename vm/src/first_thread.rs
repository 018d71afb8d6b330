//! What the process's first thread does for the program, which runs on a thread of its own.

use std::time::Duration;

use merapi_runtime::memory::Arena;

use crate::cache::Preload;

/// A program that ends sooner than these is spared work that only a longer one needs.
const BEFORE_DAEMONS: Duration = Duration::from_millis(20);
const BEFORE_COPYING: Duration = Duration::from_secs(1);

/// Does what the boot will need, in the order in which it will.
pub fn assist(preload: Option<&Preload>) {
    let image = preload.and_then(Preload::stored_image);
    image.map_or_else(Arena::populate_for_boot, |image| image.read());
    merapi_classlib::prepare_boot();
    if let Some(image) = image {
        std::thread::sleep(BEFORE_DAEMONS);
        merapi_runtime::thread::release_daemons();
        std::thread::sleep(BEFORE_COPYING);
        image.let_go_of_file();
    }
}
