//! Has the boot loader's classes ready before the program asks: from an image, and what that lacks from another thread.

use std::sync::OnceLock;

use merapi_classlib::{GraphOrigin, graph_origin};
use merapi_runtime::cache::{Cache, Shelf, decode, digest};
use merapi_runtime::{Adopted, Class, Method, Result, Thread, cache_log, thread, vm};
use parking_lot::Mutex;

use super::image::{self, Description, StoredImage};
use super::plan::{Event, Plan, has_run};

const STACK_SIZE: usize = 1 << 20;
/// Two plans are alike if their sizes differ by no more than one in this many.
const TOLERANCE: u32 = 16;

/// The hint beside a plan.
#[derive(Clone, Copy)]
struct Summary {
    size: u32,
    /// Whether the next run is likely to need the same, so that it is worth an image.
    is_settled: bool,
}

impl Summary {
    fn stored(shelf: &Shelf) -> Option<Summary> {
        shelf.hint(key()).map(|hint| Summary { size: hint >> 1, is_settled: hint & 1 != 0 })
    }

    fn is_like(self, size: u32) -> bool {
        self.size.abs_diff(size) <= self.size / TOLERANCE
    }

    fn store(self, shelf: &Shelf, events: &[Event]) {
        shelf.put(key(), self.size << 1 | u32::from(self.is_settled), &Plan::of(events));
    }
}

fn key() -> u64 {
    digest("boot classes")
}

pub struct Preload {
    cache: &'static Cache,
    /// The program's own plan, or else that of the boot.
    plan: Option<(&'static Shelf, Summary)>,
    stored: Option<StoredImage>,
    /// What came from a stored image has no events.
    adopted: OnceLock<Adopted>,
    events: Mutex<Vec<Event>>,
    end_of_boot: OnceLock<()>,
}

impl Preload {
    /// No metadata may have been allocated yet.
    pub fn new(cache: &'static Cache) -> Preload {
        let mut shelves = [&cache.program, &cache.shared].into_iter().filter(|_| vm().settings.loads_ahead);
        let plan = shelves.find_map(|shelf| Some((shelf, Summary::stored(shelf)?)));
        let stored = plan.and_then(|(shelf, summary)| {
            let is_outdated = |image: &Description| summary.is_settled && !summary.is_like(image.plan_size);
            StoredImage::open(shelf, Description::stored(shelf).filter(|image| !is_outdated(image))?)
        });
        let (adopted, events, end_of_boot) = Default::default();
        Preload { cache, plan, stored, adopted, events, end_of_boot }
    }

    pub fn stored_image(&self) -> Option<&StoredImage> {
        self.stored.as_ref()
    }

    /// Loads the first classes.
    ///
    /// # Safety
    /// The VM must have had no other thread, and loaded no class.
    pub unsafe fn start(&'static self, thread: &mut Thread) -> Result<()> {
        let mut image = if let Some(stored) = &self.stored
            && let Some(adopted) = stored.adopt(thread)?
        {
            let _ = self.adopted.set(adopted);
            Some(stored.description)
        } else {
            cache_log!("the JDK's classes are loaded from their files: {}", self.why_no_image());
            vm().load_core_classes(thread)?;
            None
        };
        let Some((shelf, summary)) = self.plan else { return Ok(()) };
        let with_plan = |action: &mut dyn FnMut(&Plan)| {
            shelf.get_bytes(key()).and_then(|bytes| decode(&bytes).ok().map(|plan| action(&plan)))
        };
        if image.is_none() && summary.is_settled {
            // SAFETY: promised by the caller, and loading runs no Java code.
            with_plan(&mut |plan| image = unsafe { image::make(thread, shelf, plan) });
        }
        if !image.is_some_and(|image| image.is_whole && summary.is_like(image.plan_size)) {
            // Without the thread, the program loads its classes itself.
            let _ = thread::spawn("preload", STACK_SIZE, move |thread| {
                thread.is_tentative = true;
                with_plan(&mut |plan| plan.follow(thread, &self.end_of_boot));
            });
        }
        Ok(())
    }

    fn why_no_image(&self) -> &str {
        match self.plan {
            _ if !vm().settings.loads_ahead => "an agent, a patch or a log of classes rules an image out",
            _ if self.stored.is_some() => "their image is damaged",
            Some((shelf, _)) if Description::stored(shelf).is_some() => "the program needs others than their image has",
            _ => "they have no image yet",
        }
    }

    /// Notes that a class has been defined, or that one of its methods has been translated.
    pub fn note(&self, class: &'static Class, method: Option<&'static Method>) {
        if class.loader.is_boot() && !class.is_hidden() && method.is_none_or(|method| method.polymorphic.is_none()) {
            self.events.lock().push((class, method));
        }
    }

    pub fn end_boot(&self) {
        let shared = &self.cache.shared;
        match graph_origin() {
            // Such a boot is no guide to the next.
            GraphOrigin::Stored => self.events.lock().clear(),
            GraphOrigin::Restored if vm().settings.loads_ahead && Summary::stored(shared).is_none() => {
                Summary { size: self.methods_run(), is_settled: true }.store(shared, &self.all_events());
            }
            GraphOrigin::Restored | GraphOrigin::Built => {}
        }
        let _ = self.end_of_boot.set(());
    }

    /// As if the classes and methods of the adopted image had been loaded and translated first.
    fn all_events(&self) -> Vec<Event> {
        let Adopted { classes, prepared } = self.adopted.get().copied().unwrap_or_default();
        let classes = classes.iter().filter(|class| class.file.is_some()).map(|&class| (class, None));
        let methods = prepared.iter().map(|method| (method.get().class(), Some(method.get())));
        classes.chain(methods).chain(self.events.lock().iter().copied()).collect()
    }

    /// The size of a plan for what has happened so far.
    fn methods_run(&self) -> u32 {
        let prepared = self.adopted.get().into_iter().flat_map(|adopted| adopted.prepared).map(|method| method.get());
        let events = self.events.lock();
        prepared.chain(events.iter().filter_map(|&(_, method)| method)).filter(|method| has_run(method)).count() as u32
    }

    pub fn save(&self) {
        let shelf = &self.cache.program;
        let (before, size) = (Summary::stored(shelf), self.methods_run());
        let is_as_before = before.is_some_and(|before| before.is_like(size));
        if !is_as_before || before.is_some_and(|before| !before.is_settled) {
            // A program that is used in two ways by turns keeps the image that it has.
            let is_settled =
                graph_origin() != GraphOrigin::Stored && (is_as_before || Description::stored(shelf).is_none());
            Summary { size, is_settled }.store(shelf, &self.all_events());
        }
    }
}
