//! Stores the image of the boot loader's classes, and reads it back straight into the memory where it is used.

use merapi_interpreter::Interpreter;
use merapi_runtime::cache::{Shelf, digest};
use merapi_runtime::memory::{Arena, ImagePart, ImageRoom, ImageSize};
use merapi_runtime::{Adopted, ClassImage, Result, Thread, cache_log, vm};
use parking_lot::{Condvar, Mutex};
use serde::{Deserialize, Serialize};

use super::plan::Plan;

/// The program waits for the image, so what it needs later than this much is left to a background thread.
const MAX_SIZE: usize = 16 << 20;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Description {
    size: ImageSize,
    /// The hint of each part. It tells them from those of another image.
    serial: u32,
    /// [`Plan::size`] of the plan that it was made from.
    pub plan_size: u32,
    /// Whether it has all of that plan.
    pub is_whole: bool,
}

/// An image that is on its way into memory.
pub struct StoredImage {
    pub description: Description,
    shelf: &'static Shelf,
    reading: Mutex<Reading>,
    part_read: Condvar,
}

struct Reading {
    room: Option<ImageRoom>,
    ended: usize,
    is_damaged: bool,
}

/// Covers the settings that show in a loaded class or a translated method.
fn key(part: Option<usize>) -> u64 {
    digest(("class image", part, Interpreter::translation_settings(), vm().settings.finalization))
}

impl Description {
    pub fn stored(shelf: &Shelf) -> Option<Description> {
        shelf.get(key(None))
    }
}

impl StoredImage {
    /// No metadata may have been allocated yet.
    pub fn open(shelf: &'static Shelf, description: Description) -> Option<StoredImage> {
        let reading =
            Mutex::new(Reading { room: Some(ImageRoom::reserve(description.size)?), ended: 0, is_damaged: false });
        Some(StoredImage { description, shelf, reading, part_read: Condvar::new() })
    }

    /// Reads the parts that no other thread has begun. Each is an entry with a checksum of its own.
    pub fn read(&self) {
        let mut reading = self.reading.lock();
        while let Some((number, mut part)) = reading.room.as_mut().and_then(ImageRoom::next_part) {
            drop(reading);
            let key = key(Some(number));
            let is_intact = self.shelf.hint(key) == Some(self.description.serial)
                // SAFETY: `adopt` waits for the part, and no VM changes a pack.
                && self.shelf.fetch(key, |file, place| unsafe { part.fill(file, place) }).is_some();
            reading = self.reading.lock();
            reading.is_damaged |= !is_intact;
            reading.ended += 1;
            self.part_read.notify_all();
        }
    }

    /// Reads the rest, and says whether all is intact.
    fn finish_reading(&self) -> bool {
        self.read();
        let (parts, mut reading) = (self.description.size.parts().count(), self.reading.lock());
        self.part_read.wait_while(&mut reading, |reading| reading.ended < parts);
        !reading.is_damaged
    }

    /// Gives the classes to the boot loader, which must have none. `None` if the image is damaged.
    pub fn adopt(&self, thread: &mut Thread) -> Result<Option<Adopted>> {
        let is_intact = self.finish_reading();
        let room = self.reading.lock().room.take().filter(|_| is_intact);
        // SAFETY: the parts have passed their checksums and belong together. A shelf is for one build, JDK and encoding.
        room.map(|room| unsafe { ClassImage::adopt(thread, room) }).transpose()
    }

    /// Copies what was mapped, so that nothing that happens to the file later on can reach the program.
    pub fn let_go_of_file(&self) {
        if !self.finish_reading() {
            return;
        }
        for (number, part) in ImagePart::constants(self.description.size) {
            if let Some(copy) = self.shelf.fetch(key(Some(number)), |file, place| part.copy_from(file, place)) {
                // SAFETY: it has passed the same checksum.
                unsafe { copy.install() };
            }
        }
    }
}

/// Carries out as much of the plan as an image can hold, and stores the result.
///
/// # Safety
/// The VM must have had no other thread, and run no Java code.
pub unsafe fn make(thread: &mut Thread, shelf: &Shelf, plan: &Plan) -> Option<Description> {
    // On a read-only shelf, every run would do this work in vain.
    shelf.put_bytes(key(None), 0, &[]);
    shelf.is_writable().then_some(())?;
    let mut image = ClassImage::default();
    let is_whole = plan.prepare_base(thread, || Arena::total_size() < MAX_SIZE, &mut |word| image.note_pointer(word));
    // SAFETY: promised by the caller, and the interpreter has named its pointers.
    let (size, parts) = unsafe { image.take() }?;
    let serial = digest((std::process::id(), std::time::SystemTime::now())) as u32;
    for (index, part) in parts.enumerate() {
        shelf.put_bytes(key(Some(index)), serial, part);
    }
    let description = Description { size, serial, plan_size: plan.size(), is_whole };
    shelf.put(key(None), 0, &description);
    cache_log!("the class image is made anew, {} bytes", size.variables + size.constants);
    Some(description)
}
