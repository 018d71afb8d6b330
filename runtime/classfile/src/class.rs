//! The index over a class file (JVMS 4.1). It checks structure and bounds only, as every start-up waits for it.

use std::sync::OnceLock;

use crate::{Access, Attributes, ConstantPool, FormatError, Reader, Store, Table};

const MAGIC: u32 = 0xCAFE_BABE;

/// Access flags, here and in the members, are without the bits that the specification says to ignore.
#[derive(Clone, Debug)]
pub struct ClassFile<'a> {
    pub bytes: &'a [u8],
    pub minor_version: u16,
    pub major_version: u16,
    pub pool: ConstantPool<'a>,
    pub access: Access,
    pub name: &'a [u8],
    pub super_name: Option<&'a [u8]>,
    pub this_class: u16,
    pub interfaces: Table<'a, &'a [u8]>,
    pub fields: Table<'a, Member<'a>>,
    pub methods: Table<'a, Member<'a>>,
    pub attributes: Attributes<'a>,
    /// Where each entry of `BootstrapMethods` starts, found when the first is wanted.
    pub(crate) bootstrap_offsets: OnceLock<Box<[u32]>>,
}

/// A field or method.
#[derive(Clone, Copy, Debug)]
pub struct Member<'a> {
    pub access: Access,
    pub name: &'a [u8],
    pub descriptor: &'a [u8],
    pub attributes: Attributes<'a>,
}

#[inline]
fn number(reader: &mut Reader<'_>) -> Result<u16, FormatError> {
    reader.u16().ok_or_else(FormatError::truncated)
}

impl<'a> ClassFile<'a> {
    /// The major and minor version, which decide whether the rest can be understood.
    pub fn version(bytes: &[u8]) -> Result<(u16, u16), FormatError> {
        read_version(&mut Reader::new(bytes))
    }

    pub fn parse(bytes: &'a [u8]) -> Result<Self, FormatError> {
        let reader = &mut Reader::new(bytes);
        let (major_version, minor_version) = read_version(reader)?;
        let pool = ConstantPool::read(reader)?;
        let access = Access(number(reader)?).of_class(major_version);
        let this_class = number(reader)?;
        let name = pool.class_name(this_class).ok_or_else(|| {
            FormatError::in_file(format_args!("Invalid this class index {this_class} in constant pool"))
        })?;
        let super_class = number(reader)?;
        let super_name = pool.class_name(super_class);
        if super_name.is_none() && super_class != 0 {
            return Err(FormatError::in_file(format_args!("Invalid superclass index {super_class}")));
        }
        let interfaces = Table::Owned(read_interfaces(reader, &pool)?);
        let fields = read_members(reader, &pool, "field", |access, _| access.of_field())?;
        let methods = read_members(reader, &pool, "method", |access, name| access.of_method(name, major_version))?;
        let attributes = Attributes::read(reader).ok_or_else(FormatError::truncated)?;
        if !reader.rest().is_empty() {
            return Err(FormatError::around_name("Extra bytes at the end of class file ", ""));
        }
        Ok(Self {
            bytes,
            minor_version,
            major_version,
            pool,
            access,
            name,
            super_name,
            this_class,
            interfaces,
            fields,
            methods,
            attributes,
            bootstrap_offsets: OnceLock::new(),
        })
    }
}

impl ClassFile<'static> {
    /// Moves the tables of the index to `store`.
    pub fn move_to(mut self, store: &impl Store) -> Self {
        self.pool.offsets.move_to(store);
        self.interfaces.move_to(store);
        self.fields.move_to(store);
        self.methods.move_to(store);
        self
    }

    /// Whether it has come to own no memory since [`ClassFile::move_to`].
    pub fn is_wholly_stored(&self) -> bool {
        self.bootstrap_offsets.get().is_none()
    }
}

fn read_version(reader: &mut Reader<'_>) -> Result<(u16, u16), FormatError> {
    let header = reader.u64().ok_or_else(FormatError::truncated)?;
    match (header >> 32) as u32 {
        MAGIC => Ok((header as u16, (header >> 16) as u16)),
        magic => Err(FormatError::in_file(format_args!("Incompatible magic value {magic}"))),
    }
}

fn read_interfaces<'a>(reader: &mut Reader<'a>, pool: &ConstantPool<'a>) -> Result<Vec<&'a [u8]>, FormatError> {
    let name = |index| {
        pool.class_name(index)
            .ok_or_else(|| FormatError::in_file(format_args!("Interface name has bad constant pool index {index}")))
    };
    reader.indices().ok_or_else(FormatError::truncated)?.map(name).collect()
}

fn read_members<'a>(
    reader: &mut Reader<'a>,
    pool: &ConstantPool<'a>,
    sort: &str,
    effective: impl Fn(Access, &[u8]) -> Access,
) -> Result<Table<'a, Member<'a>>, FormatError> {
    let text = |index, part| {
        let adjective = if sort == "field" { "Invalid" } else { "Illegal" };
        pool.utf8(index).ok_or_else(|| {
            FormatError::in_file(format_args!("{adjective} constant pool index {index} for {sort} {part}"))
        })
    };
    let count = number(reader)?;
    let mut members = Vec::with_capacity(count.into());
    for _ in 0..count {
        let (access, name) = (Access(number(reader)?), text(number(reader)?, "name")?);
        members.push(Member {
            access: effective(access, name),
            name,
            descriptor: text(number(reader)?, "signature")?,
            attributes: Attributes::read(reader).ok_or_else(FormatError::truncated)?,
        });
    }
    Ok(Table::Owned(members))
}
