//! Loads the boot loader's classes and translates their methods on another processor, in the order of an earlier run.

use std::sync::OnceLock;

use foldhash::HashMap;
use merapi_interpreter::Interpreter;
use merapi_runtime::cache::{Cache, decode, digest};
use merapi_runtime::{Class, Loader, Method, Module, Thread, thread, vm};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

const STACK_SIZE: usize = 1 << 20;
/// The plan is stored again when the numbers of methods differ by more than one in this many.
const TOLERANCE: usize = 16;
/// After this many steps in a row that the program has taken itself, it is about to take the next ones too.
const OVERTAKEN: usize = 3;
/// How many steps are then left to it, lest both threads do each.
const LEAP: usize = 24;

#[derive(Serialize, Deserialize)]
struct Plan<'a> {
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

type Event = (&'static Class, Option<u16>);

pub struct Preload {
    cache: &'static Cache,
    events: Mutex<Vec<Event>>,
    /// How many of the events are the boot's.
    end_of_boot: OnceLock<usize>,
}

fn key() -> u64 {
    digest("boot classes")
}

impl Preload {
    pub fn new(cache: &'static Cache) -> Preload {
        Preload { cache, events: Mutex::default(), end_of_boot: OnceLock::new() }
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
            let bytes = shelf.get_bytes(key()).unwrap_or_default();
            decode(&bytes).map(|plan| self.follow(thread, plan)).unwrap_or_default();
        });
    }

    fn follow(&self, thread: &mut Thread, plan: Plan) {
        let mut loaded = vec![None; plan.classes.len()];
        let mut take = |thread: &mut Thread, step: Step| {
            let (class, name) = (&mut loaded[step.class as usize], plan.classes[step.class as usize].0);
            let was_due = take_step(thread, class, name, step.method);
            let _ = thread.poll();
            was_due
        };
        let (mut steps, mut postponed, mut needless) = (plan.steps.iter().copied(), Vec::new(), 0);
        let must_wait = |step: &Step| plan.classes[step.class as usize].1 && self.end_of_boot.get().is_none();
        while let Some(step) = steps.next() {
            if must_wait(&step) {
                postponed.push(step);
                continue;
            }
            needless = if take(thread, step) { 0 } else { needless + 1 };
            if needless == OVERTAKEN {
                postponed.extend(steps.by_ref().take(LEAP));
                needless = 0;
            }
        }
        for step in postponed {
            if must_wait(&step) {
                thread.blocking(|| self.end_of_boot.wait());
            }
            take(thread, step);
        }
    }

    /// Notes that a class has been defined, or that one of its methods has been translated.
    pub fn note(&self, class: &'static Class, method: Option<&Method>) {
        if class.loader.is_boot() && !class.is_hidden() && method.is_none_or(|method| method.polymorphic.is_none()) {
            self.events.lock().push((class, method.map(|method| method.index)));
        }
    }

    /// A boot that had to build the module graph is no guide to the next, which will find it in the cache.
    pub fn end_boot(&self) {
        let mut events = self.events.lock();
        if self.cache.shared.is_empty() {
            events.retain(|(class, _)| !matches!(class.package.name, b"java/lang/module" | b"jdk/internal/module"));
        }
        let _ = self.end_of_boot.set(events.len());
    }

    pub fn save(&self) {
        let events = std::mem::take(&mut *self.events.lock());
        let count = events.iter().filter(|&event| event.1.is_some() && was_of_use(event)).count();
        if self.cache.program.hint(key()).is_none_or(|before| count.abs_diff(before as usize) > count / TOLERANCE) {
            self.cache.program.put(key(), count as u32, &Plan::of(&events));
        }
        if let Some(boot) = self.end_of_boot.get().and_then(|&end| events.get(..end))
            && self.cache.shared.hint(key()).is_none()
        {
            self.cache.shared.put(key(), 0, &Plan::of(boot));
        }
    }
}

/// Says whether the step had yet to be taken.
fn take_step(thread: &mut Thread, known: &mut Option<&'static Class>, name: &[u8], method: Option<u16>) -> bool {
    *known = known.or_else(|| Loader::boot().find_loaded(name));
    let is_new = known.is_none();
    if is_new {
        *known = thread.scope(|thread| Loader::boot().load(thread, name)).unwrap_or_default();
    }
    let class = known.filter(|class| class.link(thread).is_ok());
    let method = class.zip(method).and_then(|(class, index)| class.methods.get(usize::from(index)));
    is_new | method.filter(|method| Interpreter::heat_of(method).is_none()).map(Interpreter::prepare).is_some()
}

/// What was only done ahead, and never used, drops out. A class comes back with any of its methods or subtypes.
fn was_of_use(&(class, method): &Event) -> bool {
    let has_run = |index: u16| Interpreter::heat_of(&class.methods[usize::from(index)]).is_some_and(|heat| heat > 0);
    class.module().is_named() && method.map_or(class.is_initialized(), has_run)
}

impl Plan<'static> {
    fn of(events: &[Event]) -> Plan<'static> {
        let (mut classes, mut numbers) = (Vec::new(), HashMap::default());
        let mut step = |&(class, method): &Event| {
            let number = numbers.entry(class).or_insert_with(|| {
                classes.push((class.name, class.module() != Module::java_base()));
                classes.len() as u32 - 1
            });
            Step { class: *number, method }
        };
        let steps = events.iter().filter(|event| was_of_use(event)).map(&mut step).collect();
        Plan { classes, steps }
    }
}
