//! Fields, and where they lie in an object.

use std::fmt;
use std::sync::atomic::AtomicU8;

use merapi_classfile::{Access, Attributes, BasicType, ClassFile, annotation_types, mutf8};
use merapi_heap::layout::HEADER_SIZE;

use super::method::annotation_bits;
use super::{Annotation, Class, Loader};
use crate::{Id, Obj, jdk};

/// Where the static fields begin in a mirror. It is fixed because `Object` is laid out before `Class` is loaded.
pub(super) const STATICS_START: u32 = 112;
/// Keeps the fields of a `@Contended` class, and those that are marked so themselves, off the cache lines of others.
const CONTENDED_PADDING: u32 = 64;

pub struct Field {
    pub name: &'static [u8],
    pub descriptor: &'static [u8],
    class: Id<Class>,
    offset: u32,
    pub access: Access,
    /// The position in the class file.
    pub index: u16,
    basic_type: BasicType,
    annotations: AtomicU8,
}

impl Field {
    pub fn id(&'static self) -> Id<Field> {
        Id::of(self)
    }

    #[inline]
    pub fn class(&self) -> &'static Class {
        self.class.get()
    }

    /// From the start of the object, or of the mirror for a static field.
    #[inline]
    pub fn offset(&self) -> usize {
        self.offset as usize
    }

    #[inline]
    pub fn basic_type(&self) -> BasicType {
        self.basic_type
    }

    /// `None` for a field that the VM has added.
    pub fn attributes(&self) -> Option<Attributes<'static>> {
        Some(self.class().file?.fields.get(usize::from(self.index))?.attributes)
    }

    pub fn is_stable(&self) -> bool {
        let bits =
            self.attributes().map_or(0, |attributes| annotation_bits(&self.annotations, self.class(), attributes));
        bits & Annotation::Stable as u8 != 0
    }

    /// Whether it is final in a way that reflection cannot undo.
    pub fn is_trusted_final(&self) -> bool {
        let is_record = |class: &Class| class.super_class.is_some_and(|parent| parent.name == b"java/lang/Record");
        self.access.is_final() && (self.access.is_static() || self.class().is_hidden() || is_record(self.class()))
    }

    /// Whether `object` is where this field is kept.
    pub fn is_in(&self, object: Obj<'_>) -> bool {
        match self.access.is_static() {
            true => object.address() == self.class().mirror_address(),
            false => object.is_instance_of(self.class()),
        }
    }
}

impl fmt::Display for Field {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}.{}", self.class(), mutf8::display(self.name))
    }
}

pub(super) struct Layout {
    pub fields: Vec<Field>,
    pub instance_end: u32,
    pub statics_end: u32,
}

impl Layout {
    pub fn new(class: Id<Class>, file: &ClassFile<'static>, super_class: Option<&Class>, loader: &Loader) -> Layout {
        let declared = file.fields.iter().map(|field| (field.name, field.descriptor, field.access));
        let injected = if loader.is_boot() { jdk::injected_fields(file.name) } else { &[] };
        // They are copied, so that an image of the class has them.
        let keep = |text: &str| loader.cohort.arena.keep_all(text.bytes());
        let injected = injected.iter().map(|(name, descriptor)| (keep(name), keep(descriptor), Access(0)));
        let field = |(index, (name, descriptor, access))| {
            let (basic_type, annotations) = (BasicType::of(descriptor), AtomicU8::new(0));
            Field { name, descriptor, class, offset: 0, access, index: index as u16, basic_type, annotations }
        };
        let mut fields: Vec<Field> = declared.chain(injected).enumerate().map(field).collect();
        let is_contended = |attributes: Attributes| {
            let mut annotations = annotation_types(attributes, &file.pool);
            loader.is_boot() && annotations.any(|name| name == b"Ljdk/internal/vm/annotation/Contended;")
        };
        let is_apart =
            |field: &Field| file.fields.get(usize::from(field.index)).is_some_and(|it| is_contended(it.attributes));
        let (statics, own): (Vec<_>, Vec<_>) = fields.iter_mut().partition(|field| field.access.is_static());
        let (apart, together): (Vec<_>, Vec<_>) = own.into_iter().partition(|field| is_apart(field));
        let padded = |fields, start, is_padded| {
            let padding = if is_padded { CONTENDED_PADDING } else { 0 };
            place(fields, start + padding) + padding
        };
        let start = super_class.map_or(HEADER_SIZE as u32, |class| class.fields_end);
        let (has_apart, middle) = (!apart.is_empty(), padded(together, start, is_contended(file.attributes)));
        let (instance_end, statics_end) = (padded(apart, middle, has_apart), place(statics, STATICS_START));
        Layout { fields, instance_end, statics_end }
    }

    pub fn references(&self, is_static: bool) -> impl Iterator<Item = u32> {
        let wanted =
            move |field: &&Field| field.access.is_static() == is_static && field.basic_type == BasicType::Reference;
        self.fields.iter().filter(wanted).map(|field| field.offset)
    }
}

/// Gives offsets from `end` on, always to the largest field that is aligned there. Returns the new end.
fn place(fields: Vec<&mut Field>, mut end: u32) -> u32 {
    let mut by_size: [Vec<&mut Field>; 4] = Default::default();
    for field in fields.into_iter().rev() {
        by_size[usize::from(field.basic_type.size_shift())].push(field);
    }
    while by_size.iter().any(|fields| !fields.is_empty()) {
        let aligned = (0..=end.trailing_zeros().min(3)).rev();
        match aligned.into_iter().find_map(|shift| Some((by_size[shift as usize].pop()?, shift))) {
            Some((field, shift)) => (field.offset, end) = (end, end + (1 << shift)),
            None => end += 1,
        }
    }
    end
}
