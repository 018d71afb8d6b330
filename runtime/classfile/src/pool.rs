//! The constant pool: the offset of each entry, decoded on demand (JVMS 4.4).

use crate::{FormatError, Reader, Table};

/// The byte that says what sort of constant an entry is.
pub mod tag {
    pub const UTF8: u8 = 1;
    pub const INTEGER: u8 = 3;
    pub const FLOAT: u8 = 4;
    pub const LONG: u8 = 5;
    pub const DOUBLE: u8 = 6;
    pub const CLASS: u8 = 7;
    pub const STRING: u8 = 8;
    pub const FIELD: u8 = 9;
    pub const METHOD: u8 = 10;
    pub const INTERFACE_METHOD: u8 = 11;
    pub const NAME_AND_TYPE: u8 = 12;
    pub const METHOD_HANDLE: u8 = 15;
    pub const METHOD_TYPE: u8 = 16;
    pub const DYNAMIC: u8 = 17;
    pub const INVOKE_DYNAMIC: u8 = 18;
    pub const MODULE: u8 = 19;
    pub const PACKAGE: u8 = 20;

    /// How many bytes follow the tag, for every sort of constant but text.
    #[inline]
    pub const fn fixed_constant_size(tag: u8) -> Option<usize> {
        match tag {
            CLASS | STRING | METHOD_TYPE | MODULE | PACKAGE => Some(2),
            METHOD_HANDLE => Some(3),
            INTEGER | FLOAT | FIELD..=NAME_AND_TYPE | DYNAMIC | INVOKE_DYNAMIC => Some(4),
            LONG | DOUBLE => Some(8),
            _ => None,
        }
    }
}

/// A symbolic reference to a field or method.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemberRef<'a> {
    /// The index of the class constant.
    pub class: u16,
    pub name: &'a [u8],
    pub descriptor: &'a [u8],
}

/// A dynamically computed constant or call site.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DynamicRef<'a> {
    /// An index into the `BootstrapMethods` attribute.
    pub bootstrap: u16,
    pub name: &'a [u8],
    pub descriptor: &'a [u8],
}

/// A decoded entry. Floating-point numbers are given as bits, so that NaNs keep theirs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Constant<'a> {
    Utf8(&'a [u8]),
    Integer(i32),
    Float(u32),
    Long(i64),
    Double(u64),
    Class(&'a [u8]),
    String(&'a [u8]),
    Field(MemberRef<'a>),
    Method(MemberRef<'a>),
    InterfaceMethod(MemberRef<'a>),
    NameAndType { name: &'a [u8], descriptor: &'a [u8] },
    MethodHandle { kind: u8, member: u16 },
    MethodType(&'a [u8]),
    Dynamic(DynamicRef<'a>),
    InvokeDynamic(DynamicRef<'a>),
    Module,
    Package,
}

#[derive(Clone, Debug)]
pub struct ConstantPool<'a> {
    bytes: &'a [u8],
    /// Where each entry's tag is in `bytes`, or `UNUSABLE`.
    pub(crate) offsets: Table<'a, u32>,
}

/// The offset of entry 0 and of the slot after a long or double: beyond any pool that is accepted.
const UNUSABLE: u32 = u32::MAX;

impl<'a> ConstantPool<'a> {
    pub(crate) fn read(reader: &mut Reader<'a>) -> Result<Self, FormatError> {
        let count = usize::from(reader.u16().ok_or_else(FormatError::truncated)?);
        if count == 0 {
            return Err(FormatError::in_file("Illegal constant pool size 0"));
        }
        let bytes = reader.rest();
        let mut offsets = vec![UNUSABLE; count];
        let (mut index, mut offset) = (1, 0);
        while index < count {
            let Some(&[tag, high, low]) = bytes.get(offset..offset + 3) else { return Err(FormatError::truncated()) };
            offsets[index] = offset as u32;
            offset += 1 + match tag::fixed_constant_size(tag) {
                _ if tag == tag::UTF8 => 2 + usize::from(u16::from_be_bytes([high, low])),
                Some(size) => size,
                None => return Err(FormatError::in_file(format_args!("Unknown constant tag {tag}"))),
            };
            index += if matches!(tag, tag::LONG | tag::DOUBLE) { 2 } else { 1 };
        }
        if index > count {
            return Err(FormatError::in_file(format_args!("Invalid constant pool entry {}", count - 1)));
        }
        let bytes = reader.take(offset).filter(|_| offset < UNUSABLE as usize).ok_or_else(FormatError::truncated)?;
        Ok(Self { bytes, offsets: Table::Owned(offsets) })
    }

    /// The `constant_pool_count`: one more than the highest index.
    #[inline]
    pub fn len(&self) -> usize {
        self.offsets.len()
    }

    /// Whether the pool has no entry but the unusable first.
    pub fn is_empty(&self) -> bool {
        self.len() == 1
    }

    /// The entries as they are in the class file, without their count.
    pub fn bytes(&self) -> &'a [u8] {
        self.bytes
    }

    /// An entry's tag, and a reader at its contents.
    #[inline]
    pub fn entry(&self, index: u16) -> Option<(u8, Reader<'a>)> {
        let offset = *self.offsets.get(usize::from(index))?;
        let mut reader = Reader::new(self.bytes.get(offset as usize..)?);
        Some((reader.u8()?, reader))
    }

    #[inline]
    pub fn tag(&self, index: u16) -> Option<u8> {
        Some(self.entry(index)?.0)
    }

    #[inline]
    fn contents(&self, index: u16, expected: u8) -> Option<Reader<'a>> {
        self.entry(index).and_then(|(tag, reader)| (tag == expected).then_some(reader))
    }

    /// The entry at `index`, unless there is none or it refers to entries of the wrong sort.
    pub fn get(&self, index: u16) -> Option<Constant<'a>> {
        let (tag, mut reader) = self.entry(index)?;
        Some(match tag {
            tag::UTF8 => Constant::Utf8(reader.table(1)?),
            tag::INTEGER => Constant::Integer(reader.u32()? as i32),
            tag::FLOAT => Constant::Float(reader.u32()?),
            tag::LONG => Constant::Long(reader.u64()? as i64),
            tag::DOUBLE => Constant::Double(reader.u64()?),
            tag::CLASS => Constant::Class(self.utf8(reader.u16()?)?),
            tag::STRING => Constant::String(self.utf8(reader.u16()?)?),
            tag::FIELD => Constant::Field(self.member(index)?),
            tag::METHOD => Constant::Method(self.member(index)?),
            tag::INTERFACE_METHOD => Constant::InterfaceMethod(self.member(index)?),
            tag::NAME_AND_TYPE => {
                let (name, descriptor) = self.name_and_type(index)?;
                Constant::NameAndType { name, descriptor }
            }
            tag::METHOD_HANDLE => Constant::MethodHandle { kind: reader.u8()?, member: reader.u16()? },
            tag::METHOD_TYPE => Constant::MethodType(self.utf8(reader.u16()?)?),
            tag::DYNAMIC => Constant::Dynamic(self.dynamic(index)?),
            tag::INVOKE_DYNAMIC => Constant::InvokeDynamic(self.dynamic(index)?),
            tag::MODULE => Constant::Module,
            _ => Constant::Package,
        })
    }

    #[inline]
    pub fn utf8(&self, index: u16) -> Option<&'a [u8]> {
        self.contents(index, tag::UTF8)?.table(1)
    }

    #[inline]
    pub fn class_name(&self, index: u16) -> Option<&'a [u8]> {
        self.utf8(self.contents(index, tag::CLASS)?.u16()?)
    }

    #[inline]
    pub fn name_and_type(&self, index: u16) -> Option<(&'a [u8], &'a [u8])> {
        let mut reader = self.contents(index, tag::NAME_AND_TYPE)?;
        Some((self.utf8(reader.u16()?)?, self.utf8(reader.u16()?)?))
    }

    /// A field, method or interface method.
    #[inline]
    pub fn member(&self, index: u16) -> Option<MemberRef<'a>> {
        let (tag::FIELD..=tag::INTERFACE_METHOD, mut reader) = self.entry(index)? else { return None };
        let class = reader.u16()?;
        let (name, descriptor) = self.name_and_type(reader.u16()?)?;
        Some(MemberRef { class, name, descriptor })
    }

    /// A dynamic constant or call site.
    pub fn dynamic(&self, index: u16) -> Option<DynamicRef<'a>> {
        let (tag::DYNAMIC | tag::INVOKE_DYNAMIC, mut reader) = self.entry(index)? else { return None };
        let bootstrap = reader.u16()?;
        let (name, descriptor) = self.name_and_type(reader.u16()?)?;
        Some(DynamicRef { bootstrap, name, descriptor })
    }

    /// The descriptor of the value that `ldc` or `ldc2_w` pushes, if the entry is loadable.
    pub fn loadable_type(&self, index: u16) -> Option<&'a [u8]> {
        Some(match self.tag(index)? {
            tag::INTEGER => b"I",
            tag::FLOAT => b"F",
            tag::LONG => b"J",
            tag::DOUBLE => b"D",
            tag::CLASS => b"Ljava/lang/Class;",
            tag::STRING => b"Ljava/lang/String;",
            tag::METHOD_HANDLE => b"Ljava/lang/invoke/MethodHandle;",
            tag::METHOD_TYPE => b"Ljava/lang/invoke/MethodType;",
            tag::DYNAMIC => self.dynamic(index)?.descriptor,
            _ => return None,
        })
    }
}
