//! Loads the boot loader's classes that the last run used, and translates the methods that it ran, on another processor.

use std::sync::OnceLock;

use merapi_interpreter::Interpreter;
use merapi_runtime::cache::{Cache, digest};
use merapi_runtime::{Class, Loader, Module, Thread, thread, vm};
use serde::{Deserialize, Serialize};

const STACK_SIZE: usize = 1 << 20;
/// The list is stored again when the numbers of methods differ by more than one in this many.
const TOLERANCE: usize = 16;

#[derive(Serialize, Deserialize)]
struct Entry {
    name: Vec<u8>,
    methods: Vec<u16>,
}

/// In order of loading: the classes of `java.base`, and those that must wait for their modules.
type Lists = [Vec<Entry>; 2];

pub struct Preload {
    cache: &'static Cache,
    has_booted: OnceLock<()>,
    /// How many classes the boot itself had loaded.
    boot_classes: OnceLock<usize>,
}

fn key() -> u64 {
    digest("boot classes")
}

impl Preload {
    pub fn new(cache: &'static Cache) -> Preload {
        Preload { cache, has_booted: OnceLock::new(), boot_classes: OnceLock::new() }
    }

    pub fn start(&'static self) {
        let Some(shelf) = [&self.cache.program, &self.cache.shared]
            .into_iter()
            .find(|shelf| vm().settings.loads_ahead && shelf.hint(key()).is_some())
        else {
            return;
        };
        // Without the thread, the program loads its classes itself.
        let _ = thread::spawn("preload", STACK_SIZE, move |thread| {
            thread.is_tentative = true;
            let [base, others] = shelf.get::<Lists>(key()).unwrap_or_default();
            load(thread, base);
            if !others.is_empty() {
                thread.blocking(|| self.has_booted.wait());
                load(thread, others);
            }
        });
    }

    pub fn end_boot(&self) {
        let _ = self.has_booted.set(());
        let _ = self.boot_classes.set(Loader::boot().defined_classes().len());
    }

    pub fn save(&self) {
        let classes = Loader::boot().defined_classes();
        let lists = list(&classes);
        let count: usize = lists.iter().flatten().map(|entry| entry.methods.len()).sum();
        if self.cache.program.hint(key()).is_none_or(|before| count.abs_diff(before as usize) > count / TOLERANCE) {
            self.cache.program.put(key(), count as u32, &lists);
        }
        if let Some(&boot) = self.boot_classes.get().filter(|_| self.cache.shared.hint(key()).is_none()) {
            self.cache.shared.put(key(), 0, &list(&classes[..boot.min(classes.len())]));
        }
    }
}

fn load(thread: &mut Thread, entries: Vec<Entry>) {
    for entry in entries {
        if let Ok(Some(class)) = thread.scope(|thread| Loader::boot().load(thread, &entry.name))
            && class.link(thread).is_ok()
        {
            entry
                .methods
                .iter()
                .filter_map(|&index| class.methods.get(usize::from(index)))
                .for_each(Interpreter::prepare);
        }
        let _ = thread.poll();
    }
}

/// A class that was only loaded ahead, and never used, drops out.
fn list(classes: &[&'static Class]) -> Lists {
    let mut lists = Lists::default();
    for class in classes.iter().filter(|class| class.file.is_some() && !class.is_hidden() && class.module().is_named())
    {
        let has_run = |method: &&merapi_runtime::Method| Interpreter::heat_of(method).is_some_and(|heat| heat > 0);
        let methods: Vec<u16> = class.methods.iter().filter(has_run).map(|method| method.index).collect();
        if !methods.is_empty() || class.is_initialized() {
            lists[usize::from(class.module() != Module::java_base())].push(Entry { name: class.name.into(), methods });
        }
    }
    lists
}
