//! Soft, weak, final and phantom references.
//!
//! Tracing sets a reference object aside instead of following its referent. Once everything strongly reachable is
//! known, the referents are judged in order of strength. While the program runs beside the marking, it may clear a
//! reference that has been set aside, or change its card, so that it is set aside twice.

use super::trace::Tracer;
use crate::{ObjectLayouts, ObjectRef, ShapeKind};

/// The reference objects that one worker has set aside, at their new addresses.
pub(super) struct Discovery {
    layouts: ObjectLayouts,
    /// A soft reference used at or after this time is strong. With `None`, none is.
    soft_deadline: Option<i64>,
    /// Once judging has begun, a reference that only a finalizable object reaches is strong.
    is_open: bool,
    soft_and_weak: Vec<ObjectRef>,
    finals: Vec<ObjectRef>,
    phantoms: Vec<ObjectRef>,
}

impl Discovery {
    pub fn new(layouts: ObjectLayouts, soft_deadline: Option<i64>) -> Discovery {
        let (soft_and_weak, finals, phantoms) = Default::default();
        Discovery { layouts, soft_deadline, is_open: true, soft_and_weak, finals, phantoms }
    }

    pub fn fork(&self) -> Discovery {
        Discovery { is_open: self.is_open, ..Discovery::new(self.layouts, self.soft_deadline) }
    }

    pub fn retain(&mut self, wanted: impl Fn(&ObjectRef) -> bool) {
        [&mut self.soft_and_weak, &mut self.finals, &mut self.phantoms]
            .into_iter()
            .for_each(|list| list.retain(&wanted));
    }

    pub fn take_from(&mut self, other: &mut Discovery) {
        self.soft_and_weak.append(&mut other.soft_and_weak);
        self.finals.append(&mut other.finals);
        self.phantoms.append(&mut other.phantoms);
    }
}

/// Sets a reference object aside if its referent is in doubt, and then returns the offset that tracing must skip.
pub(super) fn discover(tracer: &mut impl Tracer, reference: ObjectRef, kind: ShapeKind) -> Option<u32> {
    let walk = tracer.walk();
    let (encoding, Discovery { layouts, soft_deadline, is_open, .. }) = (walk.encoding, &walk.discovery);
    let offset = layouts.referent;
    let is_strong = match kind {
        _ if !is_open => true,
        ShapeKind::SoftReference => soft_deadline.is_some_and(|deadline| reference.soft_timestamp(layouts) >= deadline),
        ShapeKind::FinalReference => reference.field(layouts.next).load(encoding) != 0,
        _ => false,
    };
    if is_strong || !tracer.may_need_keeping(reference.field(offset).load(encoding)) {
        return None;
    }
    let discovery = &mut tracer.walk().discovery;
    match kind {
        ShapeKind::FinalReference => discovery.finals.push(reference),
        ShapeKind::PhantomReference => discovery.phantoms.push(reference),
        _ => discovery.soft_and_weak.push(reference),
    }
    Some(offset)
}

/// Finishes tracing, with `drain`, and judges the references. Returns those to be enqueued.
pub(super) fn trace_and_judge<T: Tracer>(tracer: &mut T, mut drain: impl FnMut(&mut T)) -> Vec<ObjectRef> {
    drain(tracer);
    let walk = tracer.walk();
    walk.discovery.is_open = false;
    let closed = walk.discovery.fork();
    let Discovery { layouts, soft_and_weak, finals, phantoms, .. } = std::mem::replace(&mut walk.discovery, closed);
    let encoding = walk.encoding;
    let clear = |reference: ObjectRef| {
        reference.field(layouts.referent).store(encoding, 0);
        true
    };
    let deactivate = |reference: ObjectRef| {
        let was_active = reference.field(layouts.next).load(encoding) == 0;
        reference.field(layouts.next).store(encoding, reference.address());
        was_active
    };

    let mut pending = with_dead_referent(tracer, soft_and_weak, layouts, clear);

    // All are judged before any is revived, so that objects that reach each other are finalized together.
    let finalizable = with_dead_referent(tracer, finals, layouts, deactivate);
    finalizable.iter().for_each(|reference| tracer.push(reference.field(layouts.referent)));
    drain(tracer);
    pending.extend(finalizable);

    pending.extend(with_dead_referent(tracer, phantoms, layouts, clear));
    pending
}

/// Updates the references whose referent is alive. Returns those of the others for which `retire` is true.
fn with_dead_referent(
    tracer: &mut impl Tracer,
    mut references: Vec<ObjectRef>,
    layouts: ObjectLayouts,
    retire: impl Fn(ObjectRef) -> bool,
) -> Vec<ObjectRef> {
    references.retain(|&reference| {
        let field = reference.field(layouts.referent);
        let Some(referent) = ObjectRef::new(field.load(tracer.walk().encoding)) else { return false };
        tracer.survivor(referent).inspect(|&survivor| tracer.update(field, survivor)).is_none() && retire(reference)
    });
    references
}
