//! Typed views of the attributes of classes and members, decoded when asked for (JVMS 4.7).
//!
//! A malformed attribute reads as absent or cut short; refusing it is the job of the format check.

use std::iter;

use crate::reader::{counted_rows, rows};
use crate::{Access, Attributes, ClassFile, Code, ConstantPool, Indices, Member, Reader};

#[derive(Clone, Copy, Debug)]
pub struct BootstrapMethod<'a> {
    pub method_handle: u16,
    pub arguments: Indices<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InnerClass<'a> {
    /// The index of the inner class.
    pub inner: u16,
    /// The index of the class that it is a member of; 0 for a local or anonymous class.
    pub outer: u16,
    /// The simple name; none for an anonymous class.
    pub name: Option<&'a [u8]>,
    pub access: Access,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EnclosingMethod<'a> {
    /// The index of the enclosing class.
    pub class: u16,
    /// The method's name and descriptor; none in an initialiser.
    pub method: Option<(&'a [u8], &'a [u8])>,
}

#[derive(Clone, Copy, Debug)]
pub struct RecordComponent<'a> {
    pub name: &'a [u8],
    pub descriptor: &'a [u8],
    pub attributes: Attributes<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MethodParameter {
    /// The index of the name, or 0. It is unchecked: reflection reports a bad one as `MalformedParametersException`.
    pub name: u16,
    pub access: Access,
}

pub(crate) fn read_bootstrap_method<'a>(reader: &mut Reader<'a>) -> Option<BootstrapMethod<'a>> {
    Some(BootstrapMethod { method_handle: reader.u16()?, arguments: reader.indices()? })
}

impl<'a> ClassFile<'a> {
    /// The class attribute called `name`, if the version gives that name a meaning.
    fn attribute_since(&self, major_version: u16, name: &[u8]) -> Option<Reader<'a>> {
        self.attributes.find(&self.pool, name).filter(|_| self.major_version >= major_version).map(Reader::new)
    }

    pub fn source_file(&self) -> Option<&'a [u8]> {
        self.pool.utf8(self.attributes.find_index(&self.pool, b"SourceFile")?)
    }

    pub fn signature(&self) -> Option<&'a [u8]> {
        self.pool.utf8(self.attribute_since(49, b"Signature")?.u16()?)
    }

    pub fn bootstrap_method(&self, index: u16) -> Option<BootstrapMethod<'a>> {
        let mut table = self.attribute_since(51, b"BootstrapMethods")?;
        let count = table.u16()?;
        let offsets = self.bootstrap_offsets.get_or_init(|| {
            let mut reader = table;
            let offset_of_next = |_| {
                let offset = table.rest().len() - reader.rest().len();
                read_bootstrap_method(&mut reader).map(|_| offset as u32)
            };
            (0..count).map_while(offset_of_next).collect()
        });
        table.take(*offsets.get(usize::from(index))? as usize)?;
        read_bootstrap_method(&mut table)
    }

    /// The index of the class that this one names as the host of its nest.
    pub fn nest_host(&self) -> Option<u16> {
        self.attribute_since(55, b"NestHost")?.u16()
    }

    pub fn nest_members(&self) -> Indices<'a> {
        self.attribute_since(55, b"NestMembers").and_then(|mut reader| reader.indices()).unwrap_or_default()
    }

    /// `None` unless the class is sealed.
    pub fn permitted_subclasses(&self) -> Option<Indices<'a>> {
        self.attribute_since(61, b"PermittedSubclasses")?.indices()
    }

    /// The entries of `InnerClasses`, with the flags that count.
    pub fn inner_classes(&self) -> impl Iterator<Item = InnerClass<'a>> {
        counted_rows(self.attributes.find(&self.pool, b"InnerClasses").unwrap_or_default()).map(
            |[inner, outer, name, access]| InnerClass {
                inner,
                outer,
                name: self.pool.utf8(name),
                access: Access(access).of_inner_class(self.major_version),
            },
        )
    }

    pub fn enclosing_method(&self) -> Option<EnclosingMethod<'a>> {
        let mut reader = self.attribute_since(49, b"EnclosingMethod")?;
        Some(EnclosingMethod { class: reader.u16()?, method: self.pool.name_and_type(reader.u16()?) })
    }

    /// `None` unless the class has a `Record` attribute.
    pub fn record_components(&self) -> Option<Vec<RecordComponent<'a>>> {
        let mut reader = self.attribute_since(60, b"Record")?;
        (0..reader.u16()?)
            .map(|_| {
                let (name, descriptor) = (self.pool.utf8(reader.u16()?)?, self.pool.utf8(reader.u16()?)?);
                Some(RecordComponent { name, descriptor, attributes: Attributes::read(&mut reader)? })
            })
            .collect()
    }
}

impl<'a> Member<'a> {
    /// A method's body; none if it is abstract or native.
    pub fn code(&self, pool: &ConstantPool<'_>) -> Option<Code<'a>> {
        Code::parse(self.attributes.find(pool, b"Code")?).ok()
    }

    /// The index of the initial value of a static field. Instance fields have none, whatever their attributes.
    pub fn constant_value(&self, pool: &ConstantPool<'_>) -> Option<u16> {
        self.attributes.find_index(pool, b"ConstantValue").filter(|&index| self.access.is_static() && index != 0)
    }

    /// The indices of the classes in a method's `throws` clause.
    pub fn exceptions(&self, pool: &ConstantPool<'_>) -> Indices<'a> {
        self.attributes.find(pool, b"Exceptions").and_then(|body| Reader::new(body).indices()).unwrap_or_default()
    }

    pub fn method_parameters(&self, pool: &ConstantPool<'_>) -> Option<Vec<MethodParameter>> {
        let mut reader = Reader::new(self.attributes.find(pool, b"MethodParameters")?);
        let count = usize::from(reader.u8()?);
        let table = rows(reader.take(4 * count)?);
        Some(table.map(|[name, access]| MethodParameter { name, access: Access(access) }).collect())
    }

    pub fn signature(&self, pool: &ConstantPool<'a>) -> Option<&'a [u8]> {
        self.attributes.signature(pool)
    }
}

/// The descriptors of the `RuntimeVisibleAnnotations` among `attributes`.
pub fn annotation_types<'a>(attributes: Attributes<'a>, pool: &ConstantPool<'a>) -> impl Iterator<Item = &'a [u8]> {
    let mut reader = Reader::new(attributes.find(pool, b"RuntimeVisibleAnnotations").unwrap_or_default());
    let count = reader.u16().unwrap_or(0);
    let next = move || {
        let descriptor = pool.utf8(reader.u16()?)?;
        skip_elements(&mut reader)?;
        Some(descriptor)
    };
    iter::from_fn(next).take(count.into())
}

/// Steps over an annotation's named values. The nesting is the file's choice, so it is kept off the native stack.
fn skip_elements(reader: &mut Reader<'_>) -> Option<()> {
    let (mut remaining, mut named) = (reader.u16()?, true);
    let mut enclosing = Vec::new();
    loop {
        while remaining == 0 {
            let Some(outer) = enclosing.pop() else { return Some(()) };
            (remaining, named) = outer;
        }
        remaining -= 1;
        if named {
            reader.u16()?;
        }
        let tag = reader.u8()?;
        reader.take(match tag {
            b'[' => 0,
            b'e' => 4,
            _ => 2,
        })?;
        if matches!(tag, b'@' | b'[') {
            enclosing.push((remaining, named));
            (remaining, named) = (reader.u16()?, tag == b'@');
        }
    }
}
