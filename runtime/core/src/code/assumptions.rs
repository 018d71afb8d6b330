//! What compiled code takes for granted, and deoptimising it before that stops being true.

use std::sync::LazyLock;
use std::sync::atomic::Ordering;

use foldhash::HashMap;
use parking_lot::Mutex;

use super::CompiledCode;
use crate::{Handle, Method, Root, Thread, World, jdk};

#[derive(Clone, Copy)]
pub enum Assumption {
    NotOverridden(&'static Method),
    /// The roots are among the code's bindings. `hash` is the call site's identity hash.
    CallSiteTarget {
        call_site: Root,
        target: Root,
        hash: i32,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Subject {
    Method(&'static Method),
    CallSite(i32),
}

impl Assumption {
    pub fn call_site(thread: &Thread, call_site: Root, target: Root) -> Assumption {
        let hash = call_site.get(thread).map_or(0, |site| site.identity_hash(thread));
        Assumption::CallSiteTarget { call_site, target, hash }
    }

    fn subject(self) -> Subject {
        match self {
            Assumption::NotOverridden(method) => Subject::Method(method),
            Assumption::CallSiteTarget { hash, .. } => Subject::CallSite(hash),
        }
    }

    fn holds(self, thread: &Thread) -> bool {
        match self {
            Assumption::NotOverridden(method) => !method.is_overridden(),
            Assumption::CallSiteTarget { call_site, target, .. } => {
                call_site.get(thread).and_then(|site| site.get(&jdk::CALL_SITE_TARGET)) == target.get(thread)
            }
        }
    }
}

/// Changes are made, and code is activated, under this lock, so neither misses the other.
static DEPENDENTS: LazyLock<Mutex<HashMap<Subject, Vec<&'static CompiledCode>>>> = LazyLock::new(Mutex::default);

pub(super) fn register(
    thread: &Thread,
    code: CompiledCode,
    publish: impl FnOnce(&'static CompiledCode),
) -> Option<&'static CompiledCode> {
    let mut dependents = DEPENDENTS.lock();
    if !code.assumptions.iter().all(|assumption| assumption.holds(thread)) {
        return None;
    }
    let code: &'static CompiledCode = Box::leak(Box::new(code));
    code.assumptions.iter().for_each(|assumption| dependents.entry(assumption.subject()).or_default().push(code));
    publish(code);
    Some(code)
}

pub(super) fn unregister(code: &CompiledCode) {
    let mut dependents = DEPENDENTS.lock();
    for subject in code.assumptions.iter().map(|assumption| assumption.subject()) {
        let Some(list) = dependents.get_mut(&subject) else { continue };
        list.retain(|other| other.start != code.start);
        if list.is_empty() {
            dependents.remove(&subject);
        }
    }
}

/// Deoptimises the code whose assumptions about `subjects` are now false.
fn invalidate_dependents(world: &mut World, subjects: impl Iterator<Item = Subject>) {
    let mut invalid: Vec<&'static CompiledCode> = Vec::new();
    let mut dependents = DEPENDENTS.lock();
    for subject in subjects {
        let is_broken = |code: &mut &CompiledCode| code.assumptions.iter().any(|each| !each.holds(world.current()));
        invalid.extend(dependents.get_mut(&subject).into_iter().flat_map(|list| list.extract_if(.., is_broken)));
        if dependents.get(&subject).is_some_and(Vec::is_empty) {
            dependents.remove(&subject);
        }
    }
    drop(dependents);
    invalid.iter().for_each(|code| code.retire());
    super::invalidate(world, |code| invalid.iter().any(|other| other.start == code.start));
}

/// For a class that is about to be published, and that overrides these methods.
pub(crate) fn note_overridden(thread: &mut Thread, methods: &[&'static Method]) {
    let subjects = || methods.iter().map(|&method| Subject::Method(method));
    let dependents = DEPENDENTS.lock();
    methods.iter().for_each(|method| method.is_overridden.store(true, Ordering::Release));
    let is_assumed = subjects().any(|subject| dependents.contains_key(&subject));
    drop(dependents);
    if is_assumed {
        thread.stop_world(|world| invalidate_dependents(world, subjects()));
    }
}

/// Sets the target of a `CallSite`, and deoptimises the code that inlined the old one.
pub fn change_call_site(thread: &mut Thread, call_site: Handle, target: Option<Handle>) {
    let set =
        |thread: &Thread| call_site.get(thread).set(&jdk::CALL_SITE_TARGET, target.map(|target| target.get(thread)));
    let subject = Subject::CallSite(call_site.get(thread).identity_hash(thread));
    let dependents = DEPENDENTS.lock();
    if !dependents.contains_key(&subject) {
        return set(thread);
    }
    drop(dependents);
    thread.stop_world(|world| {
        set(world.current());
        invalidate_dependents(world, [subject].into_iter());
    });
}
