//! The `java.lang.Class` of a class. It holds the static fields too, and never moves, so code can name them by address.

use std::sync::atomic::Ordering;

use merapi_heap::Shape;

use super::field::STATICS_START;
use super::{Class, Loader};
use crate::{Handle, Obj, Result, Thread, abort_boot, jdk};

impl Class {
    #[inline]
    pub fn mirror<'t>(&self, _thread: &'t Thread) -> Obj<'t> {
        // SAFETY: a mirror lives as long as its class, and stays where it is.
        unsafe { Obj::from_address(self.mirror_address()) }.expect("a published class has a mirror")
    }

    #[inline]
    pub fn mirror_handle(&self) -> Handle {
        // SAFETY: as the mirror does not move, the field serves as a root.
        unsafe { Handle::from_slot(self.mirror.as_ptr()) }.expect("a published class has a mirror")
    }

    pub(super) fn create_mirror(
        &'static self,
        thread: &mut Thread,
        protection_domain: Option<Handle>,
        class_data: Option<Handle>,
    ) -> Result<()> {
        if let Some(class_class) = jdk::CLASS.get() {
            return self.allocate_mirror(thread, class_class, [protection_domain, class_data]);
        }
        // `Class` and its supertypes are defined before there can be mirrors, and get theirs together.
        if self.name != jdk::CLASS.name() {
            return Ok(());
        }
        if self.shape.size > STATICS_START {
            abort_boot("java.lang.Class has more fields than Merapi leaves room for");
        }
        let mut early = Loader::boot().defined_classes().into_iter().chain([self]);
        early.try_for_each(|early| early.allocate_mirror(thread, self, [None, None]))
    }

    /// `mirror_shape` lacks the fields of `Class` in a class that was laid out before that. `None` without memory.
    fn whole_mirror_shape(&'static self, class_class: &Class) -> Option<&'static Shape> {
        let (own, inherited) = (&self.mirror_shape, class_class.shape.references);
        if own.references.first() == inherited.first() {
            return Some(own);
        }
        let references = self.cohort.arena.place_all([inherited, own.references].concat().into_iter())?;
        self.cohort.arena.place(Shape { references, ..*own })
    }

    fn allocate_mirror(
        &'static self,
        thread: &mut Thread,
        class_class: &'static Class,
        [protection_domain, class_data]: [Option<Handle>; 2],
    ) -> Result<()> {
        let shape = thread.require_metadata(self.whole_mirror_shape(class_class))?;
        let mirror = thread.new_mirror(class_class, shape.size as usize)?.get(thread);
        mirror.set(&jdk::CLASS_VM_SHAPE, &raw const *shape as i32);
        mirror.set(&jdk::CLASS_VM_CLASS, self.id().bits() as i32);
        mirror.set(&jdk::CLASS_LOADER_OF, self.loader.object(thread));
        mirror.set(&jdk::CLASS_COMPONENT_TYPE, self.component().map(|component| component.mirror(thread)));
        mirror.set(&jdk::CLASS_PROTECTION_DOMAIN, protection_domain.map(|domain| domain.get(thread)));
        mirror.set(&jdk::CLASS_DATA, class_data.map(|data| data.get(thread)));
        jdk::describe_in_mirror(mirror, self);
        self.mirror.store(mirror.address(), Ordering::Relaxed);
        self.module().adopt(thread, self);
        let root = self.cohort.roots.add(Some(mirror));
        thread.require_metadata(root).map(drop)
    }
}
