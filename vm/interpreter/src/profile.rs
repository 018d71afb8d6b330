//! The counters inside operations, and reading them out for the compiler.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU32, AtomicU64};

use merapi_runtime::profile::{MethodProfile, SiteProfile, TypeProfile};
use merapi_runtime::{Class, Method};

use crate::body::{Body, Source};
use crate::code_map::ProfileKind;
use crate::machine::{Pc, class_from};
use crate::ops::calls::{DispatchingCall, FixedCall};
use crate::ops::control::{Branch, Case, Switch};
use crate::ops::objects::TypeCheck;

/// A count that threads bump without synchronising. A lost update costs less than a locked instruction.
#[derive(Default)]
#[repr(transparent)]
pub struct Counter(AtomicU32);

impl Counter {
    #[inline(always)]
    pub fn bump(&self) {
        self.0.store(self.get().wrapping_add(1), Relaxed);
    }

    #[inline(always)]
    pub fn get(&self) -> u32 {
        self.0.load(Relaxed)
    }
}

/// An inline cache for the first class that an operation meets, and counts of that, of a second and of the rest.
#[derive(Default)]
#[repr(C)]
pub struct TypeCache {
    /// The class id, with the operation's answer for it in the high half.
    first: AtomicU64,
    second: AtomicU32,
    counts: [Counter; 3],
}

impl TypeCache {
    /// The cached answer for `class`, which is then counted.
    #[inline(always)]
    pub fn hit(&self, class: &'static Class) -> Option<u32> {
        let first = self.first.load(Acquire);
        (first as u32 == class.id().bits()).then(|| {
            self.counts[0].bump();
            (first >> 32) as u32
        })
    }

    /// Counts a class that the cache did not hold.
    #[inline(always)]
    pub fn miss(&self, class: &'static Class, answer: u32) {
        let (id, [first, second, others]) = (class.id().bits(), &self.counts);
        if self.second.load(Relaxed) == id {
            second.bump();
        } else if first.get() == 0 {
            self.first.store(u64::from(id) | u64::from(answer) << 32, Release);
            first.bump();
        } else if second.get() <= others.get() / 16 {
            // A class that was only early gives way to one that may be common.
            others.0.store(others.get().wrapping_add(second.get()), Relaxed);
            self.second.store(id, Release);
            second.0.store(1, Relaxed);
        } else {
            others.bump();
        }
    }

    /// Makes room for other classes in the place of those that are `dead`.
    fn forget(&self, dead: impl Fn(u32) -> bool) {
        if dead(self.first.load(Relaxed) as u32) {
            self.first.store(0, Relaxed);
            self.counts[0].0.store(0, Relaxed);
        }
        if dead(self.second.load(Relaxed)) {
            self.second.store(0, Relaxed);
            self.counts[1].0.store(0, Relaxed);
        }
    }

    fn profile(&self, saw_null: bool) -> SiteProfile {
        let entry = |id: u32, count: &Counter| (id != 0).then(|| (class_from(id), count.get()));
        let [first, second, others] = &self.counts;
        let classes = [entry(self.first.load(Acquire) as u32, first), entry(self.second.load(Acquire), second)];
        SiteProfile::Types(TypeProfile { classes, others: others.get(), saw_null })
    }
}

fn read(kind: ProfileKind, pc: Pc) -> SiteProfile {
    match kind {
        ProfileKind::Branch => {
            let op = pc.cast::<Branch>();
            SiteProfile::Branch { taken: op.taken.get(), not_taken: op.not_taken.get() }
        }
        ProfileKind::Switch => {
            let op = pc.cast::<Switch>();
            SiteProfile::Switch(
                op.trailing::<Case>(op.cases as usize + 1).iter().map(|case| case.count.get()).collect(),
            )
        }
        ProfileKind::Call => SiteProfile::Call(pc.cast::<FixedCall>().count.get()),
        ProfileKind::DispatchingCall => pc.cast::<DispatchingCall>().receivers.profile(false),
        ProfileKind::TypeCheck => {
            let op = pc.cast::<TypeCheck>();
            op.operands.profile(op.saw_null.load(Relaxed))
        }
    }
}

/// Takes the classes whose ids are `dead` out of a body's caches. The world must be stopped.
pub fn forget_classes(body: &Body, dead: impl Fn(u32) -> bool) {
    for site in &body.map().sites {
        let pc = body.pc_at(site.main);
        match site.profile {
            Some(ProfileKind::DispatchingCall) => pc.cast::<DispatchingCall>().receivers.forget(&dead),
            Some(ProfileKind::TypeCheck) => pc.cast::<TypeCheck>().operands.forget(&dead),
            _ => {}
        }
    }
}

/// `None` for a method that the interpreter has not run from bytecode.
pub fn profile_of(method: &'static Method) -> Option<MethodProfile> {
    let body = Body::existing(method).filter(|body| matches!(body.source, Source::Bytecode(_)))?;
    let sites = body.map().sites.iter();
    let sites = sites.filter_map(|site| Some((site.bci.into(), read(site.profile?, body.pc_at(site.main))))).collect();
    Some(MethodProfile { invocations: body.calls(), sites, surprises: body.surprises() })
}
