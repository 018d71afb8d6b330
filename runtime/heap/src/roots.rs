//! What a collection asks of the rest of the VM.

use crate::{ObjectRef, Slot};

/// The references into the heap from outside it.
///
/// Each method may be called several times in one collection, always on the thread that called `Heap::collect`. A slot
/// may be reported more than once, and is done with when `visit` returns, so it may be a temporary copy. After
/// `marking_finished`, every call must report the same slots in the same order. Objects must not be read, since they
/// may be on the move, and of the heap's methods only `is_young` may be called.
pub trait Roots {
    /// Reports the slots that keep their object alive. With `young_only`, those with no young object may be left out.
    fn strong(&mut self, young_only: bool, visit: &mut dyn FnMut(Slot));

    /// Reports the slots that do not keep their object alive. When `visit` returns, the slot of a dead object holds 0.
    /// An object that a finalizer will see is not dead.
    fn weak(&mut self, young_only: bool, visit: &mut dyn FnMut(Slot));

    /// `SoftReference.clock`, in milliseconds.
    fn soft_clock(&self) -> i64;

    /// Starts a marking. To unload classes, report the strong slots except those that a class loader owns, and report
    /// these from `class_reached` and `mirror_reached` once the loader proves to be alive.
    ///
    /// The garbage-first collector may break off, let the program run, and start again. So each call must forget which
    /// loaders were reached: the heap repeats all that it has found.
    fn unconditional(&mut self, visit: &mut dyn FnMut(Slot)) {
        self.strong(false, visit);
    }

    /// Marking has found the first live object with this class id.
    fn class_reached(&mut self, _class_id: u32, _visit: &mut dyn FnMut(Slot)) {}

    /// Marking has found this mirror alive. Its fields may be read.
    fn mirror_reached(&mut self, _mirror: ObjectRef, _visit: &mut dyn FnMut(Slot)) {}

    /// Marking is over and weak slots are cleared. From now on `strong` must leave out the slots of the loaders that
    /// were not reached. The heap never looks at the shapes of their classes again.
    fn marking_finished(&mut self) {}
}
