//! What the process's first thread does for the program, which runs on a thread of its own.

use std::time::Duration;

use merapi_runtime::memory::Arena;

use crate::cache::Preload;

/// A program that ends sooner is spared the work that only a longer one needs.
const SHORT_RUN: Duration = Duration::from_millis(20);

/// Does what the boot will need, in the order in which it will.
pub fn assist(preload: Option<&Preload>) {
    let image = preload.and_then(Preload::stored_image);
    image.map_or_else(Arena::populate_for_boot, |image| image.read());
    merapi_classlib::prepare_boot();
    if let Some(image) = image {
        std::thread::sleep(SHORT_RUN);
        merapi_runtime::thread::release_daemons();
        image.let_go_of_file();
    }
}
