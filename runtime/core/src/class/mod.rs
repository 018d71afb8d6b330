//! Classes: from bytes to initialised, with their members, loaders and modules.

mod arrays;
mod constraints;
mod define;
mod dispatch;
mod edition;
mod field;
mod identity;
mod image;
mod initialize;
mod loader;
mod method;
mod mirror;
mod module;
mod redefine;
mod unloading;

use std::fmt;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU8, AtomicU32, AtomicU64, AtomicUsize};

pub(crate) use constraints::require_same_classes;
pub use define::{Definition, Hidden};
pub use edition::{Edition, redefinitions};
pub use field::Field;
pub use identity::{ClassKey, kinship};
pub use image::{Adopted, ClassImage};
pub use initialize::InitState;
pub use loader::Loader;
use merapi_classfile::{Access, BasicType, ClassFile, InnerClass, mutf8};
use merapi_heap::{Shape, ShapeKind};
pub use method::{Annotation, Method, Polymorphic};
pub use module::{Module, ModuleImage, Package};
pub use redefine::{Transformed, Unfit};
pub(crate) use unloading::forget_dead;

use crate::Id;
use crate::link::PoolCache;
use crate::memory::Cohort;

/// A class, interface, array class or primitive type. Its vtable follows it in memory.
#[repr(C)]
pub struct Class {
    pub shape: Shape,
    /// The ids of the class's ancestors by depth, itself included, as far as they fit.
    display: [u32; class_layout::DISPLAY_SIZE],
    /// The address of the interface table in the low half, and its mask in the high half. See `dispatch`.
    interface_table: AtomicU64,
    /// The table until the class has one of its own.
    empty_table: u64,
    /// The address of the `java.lang.Class`, which holds the static fields and never moves.
    mirror: AtomicUsize,
    component: Option<Id<Class>>,
    /// The number of superclasses if the class is in its own display, else `DISPLAY_SIZE`.
    display_index: u32,
    state: AtomicU8,
    basic_type: BasicType,
    has_finalizer: bool,
    is_hidden: bool,
    /// Whether it links without being verified.
    pub(crate) is_trusted: bool,
    /// As in the class file: those of an inner class's declaration are in its `InnerClasses` attribute.
    pub access: Access,
    /// Internal form: `java/lang/String`, `[I`, `int`. A hidden class's ends in `+` and a unique suffix.
    pub name: &'static [u8],
    pub loader: &'static Loader,
    /// Where its metadata and its roots go. It is the loader's, except for some hidden classes and their arrays.
    pub cohort: &'static Cohort,
    pub package: &'static Package,
    pub super_class: Option<&'static Class>,
    /// Those that it names itself.
    pub interfaces: &'static [&'static Class],
    /// Every interface that it implements or extends.
    pub all_interfaces: &'static [&'static Class],
    /// In the order of the class file, then those that the VM adds.
    all_fields: &'static [Field],
    /// In the order of the class file.
    pub methods: &'static [Method],
    initializer: Option<Id<Method>>,
    vtable_length: u32,
    /// Where the instance fields end, before alignment.
    fields_end: u32,
    /// The id of the class of arrays of this class, or zero.
    array: AtomicU32,
    /// What it was defined from, after any agent had transformed that. `None` for arrays and primitives.
    pub file: Option<&'static ClassFile<'static>>,
    /// The shape of the mirror, static fields included.
    mirror_shape: Shape,
    modifiers: OnceLock<u16>,
    key: OnceLock<ClassKey>,
    code_fingerprint: OnceLock<u64>,
    pub(crate) nest_host: OnceLock<&'static Class>,
    pub(crate) pool: PoolCache,
    revisions: edition::Revisions,
}

/// Where compiled code finds the parts of a class and of a method.
pub mod class_layout {
    use std::mem::offset_of;

    use super::{Class, Method};

    pub const DISPLAY_SIZE: usize = 8;
    pub const SHAPE_KIND: usize = offset_of!(Class, shape.kind);
    pub const DISPLAY: usize = offset_of!(Class, display);
    pub const INTERFACE_TABLE: usize = offset_of!(Class, interface_table);
    pub const MIRROR: usize = offset_of!(Class, mirror);
    pub const COMPONENT: usize = offset_of!(Class, component);
    pub const STATE: usize = offset_of!(Class, state);
    /// Method ids, 4 bytes each.
    pub const VTABLE: usize = size_of::<Class>();
    /// A key's home in an interface table is at the byte offset `(key >> KEY_SHIFT) & mask`. The methods of one
    /// interface are adjacent in memory, so their homes are adjacent too.
    pub const KEY_SHIFT: u32 = size_of::<Method>().trailing_zeros() - 3;
    pub const METHOD_NATIVE_DATA: usize = offset_of!(Method, native_data);
    pub const METHOD_ENTRY: usize = 0;
}

impl Class {
    #[inline(always)]
    pub fn id(&'static self) -> Id<Class> {
        Id::of(self)
    }

    #[inline]
    pub fn is_array(&self) -> bool {
        self.component.is_some()
    }

    #[inline]
    pub fn is_reference_array(&self) -> bool {
        self.shape.kind == ShapeKind::ReferenceArray
    }

    #[inline]
    pub fn is_interface(&self) -> bool {
        self.access.is_interface()
    }

    #[inline]
    pub fn is_primitive(&self) -> bool {
        self.basic_type != BasicType::Reference
    }

    pub fn is_hidden(&self) -> bool {
        self.is_hidden
    }

    /// Whether no other class can be a subtype of this one.
    pub fn is_exact(&self) -> bool {
        self.component().map_or(self.access.is_final(), Class::is_exact)
    }

    /// `Reference` for all but the primitive types.
    #[inline]
    pub fn basic_type(&self) -> BasicType {
        self.basic_type
    }

    #[inline]
    pub fn component(&self) -> Option<&'static Class> {
        self.component.map(Id::get)
    }

    /// The class itself, or what is left of an array class without its dimensions.
    pub fn element(&'static self) -> &'static Class {
        self.component().map_or(self, Class::element)
    }

    #[inline]
    pub fn has_finalizer(&self) -> bool {
        self.has_finalizer
    }

    pub fn module(&self) -> &'static Module {
        self.package.module()
    }

    /// The class and then its superclasses.
    pub fn ancestry(&'static self) -> impl Iterator<Item = &'static Class> + Clone {
        std::iter::successors(Some(self), |class| class.super_class)
    }

    /// As `Class.getSuperclass` gives it, which for an interface is none.
    pub fn visible_superclass(&self) -> Option<&'static Class> {
        self.super_class.filter(|_| !self.is_interface())
    }

    /// The declared or inherited field of its instances that starts at `offset`.
    pub fn instance_field_at(&'static self, offset: usize) -> Option<&'static Field> {
        self.ancestry().flat_map(Class::fields).find(|field| !field.access.is_static() && field.offset() == offset)
    }

    /// The fields that the class file declares.
    pub fn fields(&self) -> &'static [Field] {
        &self.all_fields[..self.file.map_or(0, |file| file.fields.len())]
    }

    /// With those that the VM adds.
    pub fn all_fields(&self) -> &'static [Field] {
        self.all_fields
    }

    /// Finds one of the class's own fields, among them those that the VM adds.
    pub fn field_named(&self, name: &[u8]) -> Option<&'static Field> {
        self.all_fields.iter().find(|field| field.name == name)
    }

    /// Field lookup as in JVMS 5.4.3.2.
    pub fn find_field(&self, name: &[u8], descriptor: &[u8]) -> Option<&'static Field> {
        let declared = self.fields().iter().find(|field| field.name == name && field.descriptor == descriptor);
        let mut supertypes = self.interfaces.iter().chain(&self.super_class);
        declared.or_else(|| supertypes.find_map(|supertype| supertype.find_field(name, descriptor)))
    }

    pub fn declared_method(&self, name: &[u8], descriptor: &[u8]) -> Option<&'static Method> {
        self.method_with(&method::Signature::new(name, descriptor))
    }

    fn method_with(&self, signature: &method::Signature<'_>) -> Option<&'static Method> {
        self.methods.iter().find(|method| method.has_signature(signature))
    }

    /// What the `InnerClasses` attribute says about the class itself, if it is nested.
    pub fn own_inner_entry(&self) -> Option<InnerClass<'static>> {
        let file = self.file?;
        file.inner_classes()
            .find(|entry| entry.inner == file.this_class || file.pool.class_name(entry.inner) == Some(self.name))
    }

    /// The modifiers in the source code, which for a nested class are not those that the VM goes by.
    pub fn modifiers(&self) -> u16 {
        *self.modifiers.get_or_init(|| match self.component() {
            Some(component) => {
                let visibility = component.modifiers() & (Access::PUBLIC | Access::PROTECTED | Access::PRIVATE);
                visibility | Access::FINAL | Access::ABSTRACT
            }
            None => self.own_inner_entry().map_or(self.access, |entry| entry.access).0 & !Access::SUPER,
        })
    }

    /// As `Class.getName` gives it.
    pub fn java_name(&self) -> String {
        mutf8::display(&self.java_name_mutf8())
    }

    /// The same without loss, since a name may hold lone surrogates.
    pub fn java_name_mutf8(&self) -> Vec<u8> {
        let mut name: Vec<u8> = self.name.iter().map(|&byte| if byte == b'/' { b'.' } else { byte }).collect();
        let is_hidden = self.is_hidden || self.component().is_some_and(|component| component.element().is_hidden);
        if let Some(plus) = name.iter().rposition(|&byte| byte == b'+').filter(|_| is_hidden) {
            name[plus] = b'/';
        }
        name
    }

    /// The field descriptor of the type.
    pub fn descriptor(&self) -> Vec<u8> {
        match self.basic_type {
            BasicType::Reference if self.is_array() => self.name.to_vec(),
            BasicType::Reference => [b"L", self.name, b";"].concat(),
            primitive => vec![primitive.letter()],
        }
    }
}

/// Makes references to metadata compare by identity, and print by name.
macro_rules! identity {
    ($($name:ty),*) => {$(
        impl PartialEq for $name {
            #[inline(always)]
            fn eq(&self, other: &Self) -> bool {
                std::ptr::eq(self, other)
            }
        }

        impl Eq for $name {}

        impl std::hash::Hash for $name {
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                std::ptr::hash(self, state);
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(self, formatter)
            }
        }
    )*};
}

identity!(Class, Method, Field, Loader, Module, Package, Cohort);

impl fmt::Display for Cohort {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "cohort {self:p}")
    }
}

impl fmt::Display for Class {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.java_name())
    }
}
