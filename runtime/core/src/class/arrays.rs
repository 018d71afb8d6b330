//! The classes that have no class file: arrays and primitive types.

use std::sync::OnceLock;
use std::sync::atomic::Ordering;

use merapi_classfile::{Access, BasicType, descriptor};
use merapi_heap::{Shape, ShapeKind};

use super::Class;
use crate::{Id, Result, Thread, jdk};

const MAX_DIMENSIONS: usize = 255;

static PRIMITIVES: [OnceLock<&'static Class>; BasicType::Void as usize + 1] = [const { OnceLock::new() }; _];

impl Class {
    /// The class of a primitive type or of `void`.
    pub fn primitive(basic_type: BasicType) -> &'static Class {
        PRIMITIVES[basic_type as usize].get().expect("the type is primitive, and the core classes are loaded")
    }

    pub(super) fn adopt_primitives(classes: &[&'static Class]) {
        for &class in classes.iter().filter(|class| class.is_primitive()) {
            let _ = PRIMITIVES[class.basic_type as usize].set(class);
        }
    }

    /// Makes those that no image has given.
    pub(crate) fn create_primitives(thread: &mut Thread) -> Result<()> {
        use BasicType::*;
        let package = jdk::OBJECT.load(thread)?.package;
        let (all, arena) = ([Boolean, Byte, Char, Short, Int, Long, Float, Double, Void], &package.loader.cohort.arena);
        for basic_type in all.into_iter().filter(|&basic_type| PRIMITIVES[basic_type as usize].get().is_none()) {
            let access = Access::PUBLIC | Access::FINAL | Access::ABSTRACT;
            let class = arena.reserve(0).and_then(|vacancy| {
                let name = arena.place_all(basic_type.java_name().bytes())?;
                let bare =
                    Class::bare(vacancy.id(), name, Access(access), (package, package.loader.cohort), None, &[])?;
                Some(vacancy.fill(Class { basic_type, ..bare }))
            });
            let class = thread.require_metadata(class)?;
            class.fill_tables(&[]);
            class.create_mirror(thread, None, None)?;
            class.loader.add_defined(class);
            let _ = PRIMITIVES[basic_type as usize].set(class);
        }
        Ok(())
    }

    /// The class of arrays of this class, if it has been made.
    #[inline]
    pub fn existing_array_class(&self) -> Option<&'static Class> {
        // SAFETY: the field holds zero or the id of a class.
        unsafe { Id::from_bits(self.array.load(Ordering::Acquire)) }.map(Id::get)
    }

    #[inline]
    pub fn array_class(&'static self, thread: &mut Thread) -> Result<&'static Class> {
        self.existing_array_class().map_or_else(|| thread.scope(|thread| self.create_array_class(thread)), Ok)
    }

    #[cold]
    fn create_array_class(&'static self, thread: &mut Thread) -> Result<&'static Class> {
        if self.basic_type == BasicType::Void || descriptor::dimensions(self.name) >= MAX_DIMENSIONS {
            return Err(thread.throw_without_message(&jdk::ILLEGAL_ARGUMENT_EXCEPTION));
        }
        let object = jdk::OBJECT.load(thread)?;
        let interfaces = [jdk::CLONEABLE.load(thread)?, jdk::SERIALIZABLE.load(thread)?];
        let arena = &self.cohort.arena;
        let array = arena.reserve(size_of_val(object.vtable())).and_then(|vacancy| {
            let name = arena.place_all([b"[", &*self.descriptor()].concat().into_iter())?;
            let access = Access(self.access.0 & Access::PUBLIC | Access::FINAL | Access::ABSTRACT);
            let bare = Class::bare(vacancy.id(), name, access, (self.package, self.cohort), Some(object), &interfaces)?;
            let kind = if self.is_primitive() { ShapeKind::PrimitiveArray } else { ShapeKind::ReferenceArray };
            let shape = Shape { kind, element_shift: self.basic_type.size_shift(), ..bare.shape };
            Some(vacancy.fill(Class { shape, component: Some(self.id()), ..bare }))
        });
        let array = thread.require_metadata(array)?;
        array.fill_tables(&[]);
        array.create_mirror(thread, None, None)?;
        if self.array.compare_exchange(0, array.id().bits(), Ordering::AcqRel, Ordering::Acquire).is_ok() {
            self.loader.add_defined(array);
        }
        self.array_class(thread)
    }
}
