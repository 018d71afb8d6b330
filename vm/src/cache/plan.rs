//! The boot loader's classes that a run used, and the methods that it ran, in order.

use std::sync::OnceLock;

use foldhash::{HashMap, HashSet};
use merapi_interpreter::Interpreter;
use merapi_runtime::{Class, Loader, Method, Module, Thread};
use serde::{Deserialize, Serialize};

/// After this many steps in a row that the program has taken itself, it is about to take the next ones too.
const OVERTAKEN: usize = 3;
/// How many steps are then left to it, lest both threads do each.
const LEAP: usize = 24;

#[derive(Serialize, Deserialize)]
pub struct Plan<'a> {
    /// Each class's name, and whether it must wait for the boot to define its module.
    #[serde(borrow)]
    classes: Vec<(&'a [u8], bool)>,
    steps: Vec<Step>,
}

/// Loads a class, or translates one of its methods.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Step {
    class: u32,
    method: Option<u16>,
}

/// A class has been defined, or one of its methods has been translated.
pub type Event = (&'static Class, Option<&'static Method>);

/// Whether the method belongs in a plan.
pub fn has_run(method: &Method) -> bool {
    Interpreter::heat_of(method).is_some_and(|heat| heat > 0) && method.class().module().is_named()
}

impl Plan<'static> {
    /// What was only done ahead, and never used, drops out. A class comes back with any of its methods or subtypes.
    pub fn of(events: &[Event]) -> Plan<'static> {
        // A cast or a handler loads a class without initialising it.
        let initialized = events.iter().filter(|(class, method)| method.is_none() && class.is_initialized());
        let pools = initialized.filter_map(|(class, _)| Some(&class.file?.pool));
        let named: HashSet<&[u8]> =
            pools.flat_map(|pool| (0..pool.len()).filter_map(|index| pool.class_name(index as u16))).collect();
        let is_needed =
            |class: &Class| class.module().is_named() && (class.is_initialized() || named.contains(class.name));
        let was_of_use = |&&(class, method): &&Event| method.map_or_else(|| is_needed(class), has_run);
        let (mut classes, mut numbers) = (Vec::new(), HashMap::default());
        let step = |&(class, method): &Event| {
            let number = numbers.entry(class).or_insert_with(|| {
                classes.push((class.name, class.module() != Module::java_base()));
                classes.len() as u32 - 1
            });
            Step { class: *number, method: method.map(|method| method.index) }
        };
        let steps = events.iter().filter(was_of_use).map(step).collect();
        Plan { classes, steps }
    }
}

impl Plan<'_> {
    /// The number of its methods.
    pub fn size(&self) -> u32 {
        self.steps.iter().filter(|step| step.method.is_some()).count() as u32
    }

    fn needs_modules(&self, step: Step) -> bool {
        self.classes[step.class as usize].1
    }

    /// Takes the steps in `java.base` while there is room for more classes. Says whether that was all of the plan.
    pub fn prepare_base(
        &self,
        thread: &mut Thread,
        has_room: impl Fn() -> bool,
        note_pointer: &mut dyn FnMut(usize),
    ) -> bool {
        let mut progress = Progress::new(self);
        let steps = self.steps.iter().copied().filter(|&step| !self.needs_modules(step));
        // With the classes first, more of each method can be linked. One that the JDK had generated is not found.
        let loaded = steps.take_while(|_| has_room()).inspect(|&step| _ = progress.class(thread, step));
        let steps: Vec<Step> = loaded.collect();
        for method in steps.iter().filter_map(|&step| progress.method(step)) {
            Interpreter::prepare(method, note_pointer);
        }
        steps.len() == self.steps.len()
    }

    /// Takes the steps while the program runs on another thread.
    pub fn follow(&self, thread: &mut Thread, end_of_boot: &OnceLock<()>) {
        let mut progress = Progress::new(self);
        let steps: Vec<Step> = self.steps.iter().copied().filter(|&step| !progress.is_taken(step)).collect();
        let (mut steps, mut postponed, mut needless) = (steps.into_iter(), Vec::new(), 0);
        while let Some(step) = steps.next() {
            if self.needs_modules(step) && end_of_boot.get().is_none() {
                postponed.push(step);
                continue;
            }
            needless = if progress.take(thread, step) { 0 } else { needless + 1 };
            if needless == OVERTAKEN {
                postponed.extend(steps.by_ref().take(LEAP));
                needless = 0;
            }
        }
        for step in postponed {
            if self.needs_modules(step) {
                thread.blocking(|| end_of_boot.wait());
            }
            progress.take(thread, step);
        }
    }
}

/// The classes of a plan that are known to be loaded.
struct Progress<'a> {
    plan: &'a Plan<'a>,
    loaded: Vec<Option<&'static Class>>,
}

impl<'a> Progress<'a> {
    fn new(plan: &'a Plan<'a>) -> Progress<'a> {
        Progress { plan, loaded: plan.classes.iter().map(|(name, _)| Loader::boot().find_loaded(name)).collect() }
    }

    fn is_taken(&self, step: Step) -> bool {
        self.loaded[step.class as usize].is_some()
            && self.method(step).is_none_or(|method| Interpreter::heat_of(method).is_some())
    }

    /// Loads and links the step's class. Says whether it had yet to be loaded.
    fn class(&mut self, thread: &mut Thread, step: Step) -> Option<bool> {
        let (known, name) = (&mut self.loaded[step.class as usize], self.plan.classes[step.class as usize].0);
        *known = known.or_else(|| Loader::boot().find_loaded(name));
        let is_new = known.is_none();
        if is_new {
            *known = thread.scope(|thread| Loader::boot().load(thread, name)).unwrap_or_default();
        }
        known.and_then(|class| class.link(thread).ok()).map(|()| is_new)
    }

    fn method(&self, step: Step) -> Option<&'static Method> {
        self.loaded[step.class as usize]?.methods.get(usize::from(step.method?))
    }

    /// Says whether the step had yet to be taken.
    fn take(&mut self, thread: &mut Thread, step: Step) -> bool {
        let was_due = self.class(thread, step).is_some_and(|is_new| {
            is_new | self.method(step).is_some_and(|method| Interpreter::prepare(method, &mut |_| ()))
        });
        let _ = thread.poll();
        was_due
    }
}
