//! Profiles over several runs. A method that starts with stored code is hardly interpreted, so one run's profile is thin.

use foldhash::HashSet;
use merapi_interpreter::Interpreter;
use merapi_runtime::cache::Cache;
use merapi_runtime::profile::{MethodProfile, SiteProfile, TypeProfile};
use merapi_runtime::{ClassKey, Method};
use parking_lot::Mutex;

use super::MethodKey;

const KIND: &str = "profile";
/// Past this many calls, what is stored counts for half, so that a change in behaviour shows.
const FADING: u32 = 10_000;

/// With this many calls of its own, a program does without the profile that others have left.
const SELF_RELIANT: u32 = 100;

type Stored = MethodProfile<ClassKey>;

pub struct Profiles {
    cache: &'static Cache,
    /// Those that the compiler has asked for. Others have not changed in a way that matters.
    used: Mutex<HashSet<MethodKey>>,
}

impl Profiles {
    pub fn new(cache: &'static Cache) -> Profiles {
        Profiles { cache, used: Mutex::default() }
    }

    pub fn forget_dead(&self) {
        self.used.lock().retain(|key| key.0.find().is_some());
    }

    /// This run's profile and the stored one together, without the classes that are not loaded.
    pub fn get(&self, method: &'static Method) -> Option<MethodProfile> {
        self.used.lock().insert(MethodKey::of(method));
        match self.stored(method) {
            Some(stored) => {
                Some(rename(add(merapi_interpreter::profile_of(method).map(by_keys), stored), ClassKey::find))
            }
            None => merapi_interpreter::profile_of(method),
        }
    }

    fn stored(&self, method: &Method) -> Option<Stored> {
        match Interpreter::heat_of(method) {
            Some(SELF_RELIANT..) => self.cache.program.get(MethodKey::of(method).entry(KIND)),
            _ => super::find(self.cache, method, KIND, |shelf, key| shelf.get(key)),
        }
    }

    pub fn save(&self) {
        let used = std::mem::take(&mut *self.used.lock());
        if used.is_empty() {
            return;
        }
        super::for_each_method(|method| {
            let key = MethodKey::of(method);
            let Some(live) = used.contains(&key).then(|| merapi_interpreter::profile_of(method)).flatten() else {
                return;
            };
            let is_general =
                method.class().loader.is_boot() && live.sites.iter().all(|site| suits_any_program(&site.1));
            let (entry, sum) = (key.entry(KIND), add(Some(by_keys(live)), self.stored(method).unwrap_or_default()));
            self.cache.program.put(entry, 0, &sum);
            if is_general && self.cache.shared.hint(entry).is_none() {
                self.cache.shared.put(entry, 0, &sum);
            }
        });
    }
}

/// A site that has met many classes would spoil the code of a program in which it meets one.
fn suits_any_program(site: &SiteProfile) -> bool {
    let SiteProfile::Types(types) = site else { return true };
    types.others == 0 && types.classes.iter().flatten().all(|(class, _)| class.loader.is_boot())
}

fn by_keys(profile: MethodProfile) -> Stored {
    rename(profile, |class| Some(class.key()))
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
