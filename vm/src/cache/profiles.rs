//! Profiles over several runs. A method that starts with stored code is hardly interpreted, so one run's profile is thin.

use foldhash::HashSet;
use merapi_runtime::cache::Shelf;
use merapi_runtime::profile::{MethodProfile, SiteProfile, TypeProfile};
use merapi_runtime::{ClassKey, Loader, Method};
use parking_lot::Mutex;

use super::MethodKey;

const KIND: &str = "profile";
/// Past this many calls, what is stored counts for half, so that a change in behaviour shows.
const FADING: u32 = 10_000;

type Stored = MethodProfile<ClassKey>;

pub struct Profiles {
    shelf: &'static Shelf,
    /// Those that the compiler has asked for. Others have not changed in a way that matters.
    used: Mutex<HashSet<MethodKey>>,
}

impl Profiles {
    pub fn new(shelf: &'static Shelf) -> Profiles {
        Profiles { shelf, used: Mutex::default() }
    }

    /// This run's profile and the stored one together, without the classes that are not loaded.
    pub fn get(&self, method: &'static Method) -> Option<MethodProfile> {
        self.used.lock().insert(MethodKey::of(method));
        match self.stored(method) {
            Some(stored) => Some(rename(add(live(method), stored), ClassKey::find)),
            None => merapi_interpreter::profile_of(method),
        }
    }

    fn stored(&self, method: &Method) -> Option<Stored> {
        MethodKey::of(method).find(KIND, |key| self.shelf.get(key))
    }

    pub fn save(&self) {
        let used = std::mem::take(&mut *self.used.lock());
        if used.is_empty() {
            return;
        }
        Loader::for_each(|loader| {
            let methods =
                loader.defined_classes().into_iter().filter(|it| !it.is_redefined()).flat_map(|class| class.methods);
            for method in methods.filter(|method| used.contains(&MethodKey::of(method))) {
                if let Some(live) = live(method) {
                    let sum = add(Some(live), self.stored(method).unwrap_or_default());
                    self.shelf.put(MethodKey::of(method).entry(KIND), 0, &sum);
                }
            }
        });
    }
}

fn live(method: &'static Method) -> Option<Stored> {
    Some(rename(merapi_interpreter::profile_of(method)?, |class| Some(class.key())))
}

/// Leaves out the classes for which `name` gives nothing.
fn rename<A, B>(profile: MethodProfile<A>, name: impl Fn(A) -> Option<B>) -> MethodProfile<B> {
    let site = |site| match site {
        SiteProfile::Branch { taken, not_taken } => SiteProfile::Branch { taken, not_taken },
        SiteProfile::Switch(counts) => SiteProfile::Switch(counts),
        SiteProfile::Call(count) => SiteProfile::Call(count),
        SiteProfile::Types(TypeProfile { classes, others, saw_null }) => {
            let mut named = classes.into_iter().flatten().filter_map(|(class, count)| Some((name(class)?, count)));
            SiteProfile::Types(TypeProfile { classes: [named.next(), named.next()], others, saw_null })
        }
    };
    let sites = profile.sites.into_iter().map(|(bci, each)| (bci, site(each))).collect();
    MethodProfile { invocations: profile.invocations, sites, surprises: profile.surprises }
}

fn add(live: Option<Stored>, stored: Stored) -> Stored {
    let Some(mut sum) = live else { return stored };
    let share = if stored.invocations > FADING { 2 } else { 1 };
    let add = |count: &mut u32, old: u32| *count = count.saturating_add(old.div_ceil(share));
    add(&mut sum.invocations, stored.invocations);
    for ((_, site), (_, old)) in sum.sites.iter_mut().zip(stored.sites) {
        match (site, old) {
            (SiteProfile::Branch { taken, not_taken }, SiteProfile::Branch { taken: yes, not_taken: no }) => {
                add(taken, yes);
                add(not_taken, no);
            }
            (SiteProfile::Switch(counts), SiteProfile::Switch(old)) => {
                counts.iter_mut().zip(old).for_each(|(count, old)| add(count, old))
            }
            (SiteProfile::Call(count), SiteProfile::Call(old)) => add(count, old),
            (SiteProfile::Types(types), SiteProfile::Types(old)) => add_types(types, old, add),
            _ => {}
        }
    }
    // The compiler tells none from one from more.
    for surprise in stored.surprises {
        if sum.surprises.iter().filter(|&&other| other == surprise).count() < 2 {
            sum.surprises.push(surprise);
        }
    }
    sum
}

fn add_types(types: &mut TypeProfile<ClassKey>, old: TypeProfile<ClassKey>, add: impl Fn(&mut u32, u32)) {
    let mut classes: Vec<(ClassKey, u32)> = types.classes.into_iter().flatten().collect();
    for (class, count) in old.classes.into_iter().flatten() {
        let position = classes.iter().position(|entry| entry.0 == class).unwrap_or_else(|| {
            classes.push((class, 0));
            classes.len() - 1
        });
        add(&mut classes[position].1, count);
    }
    classes.sort_by_key(|entry| std::cmp::Reverse(entry.1));
    let mut classes = classes.into_iter();
    types.classes = [classes.next(), classes.next()];
    types.others = classes.fold(types.others, |others, entry| others.saturating_add(entry.1));
    add(&mut types.others, old.others);
    types.saw_null |= old.saw_null;
}
