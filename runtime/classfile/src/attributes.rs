//! A list of attributes, searched by name when one is wanted (JVMS 4.7).

use crate::{ConstantPool, Reader};

/// The undecoded attributes of a class, member, record component or `Code` attribute.
#[derive(Clone, Copy, Debug, Default)]
pub struct Attributes<'a> {
    count: u16,
    bytes: &'a [u8],
}

#[derive(Clone, Copy, Debug)]
pub struct Attribute<'a> {
    /// Empty if the name's index is not that of a text constant.
    pub name: &'a [u8],
    pub body: &'a [u8],
}

#[inline]
fn read_entry<'a>(reader: &mut Reader<'a>) -> Option<(u16, &'a [u8])> {
    let name = reader.u16()?;
    let length = reader.u32()?;
    Some((name, reader.take(length as usize)?))
}

impl<'a> Attributes<'a> {
    /// Reads a count and steps over that many attributes.
    #[inline]
    pub(crate) fn read(reader: &mut Reader<'a>) -> Option<Self> {
        let Self { count, bytes } = Self::read_last(reader)?;
        for _ in 0..count {
            read_entry(reader)?;
        }
        Some(Self { count, bytes: &bytes[..bytes.len() - reader.rest().len()] })
    }

    /// Reads a count and takes it on trust that the rest of the data is the attributes.
    #[inline]
    pub(crate) fn read_last(reader: &mut Reader<'a>) -> Option<Self> {
        Some(Self { count: reader.u16()?, bytes: reader.rest() })
    }

    /// The index of each attribute's name, with its body.
    pub(crate) fn entries(self) -> impl Iterator<Item = (u16, &'a [u8])> {
        let mut reader = Reader::new(self.bytes);
        (0..self.count).map_while(move |_| read_entry(&mut reader))
    }

    /// Whether the attributes fill their bytes exactly, which only those of a `Code` attribute may fail to do.
    pub(crate) fn is_exact(self) -> bool {
        let mut reader = Reader::new(self.bytes);
        (0..self.count).all(|_| read_entry(&mut reader).is_some()) && reader.rest().is_empty()
    }

    pub fn iter(self, pool: &ConstantPool<'a>) -> impl Iterator<Item = Attribute<'a>> {
        self.entries().map(|(name, body)| Attribute { name: pool.utf8(name).unwrap_or_default(), body })
    }

    /// The bodies of all attributes called `name`.
    pub fn find_all(self, pool: &ConstantPool<'_>, name: &[u8]) -> impl Iterator<Item = &'a [u8]> {
        self.entries().filter(move |&(index, _)| pool.utf8(index) == Some(name)).map(|(_, body)| body)
    }

    /// The body of the first attribute called `name`.
    pub fn find(self, pool: &ConstantPool<'_>, name: &[u8]) -> Option<&'a [u8]> {
        self.find_all(pool, name).next()
    }

    /// The constant-pool index that is the body of the attribute called `name`.
    pub(crate) fn find_index(self, pool: &ConstantPool<'_>, name: &[u8]) -> Option<u16> {
        Reader::new(self.find(pool, name)?).u16()
    }

    /// The generic signature of whatever these attributes belong to.
    pub fn signature(self, pool: &ConstantPool<'a>) -> Option<&'a [u8]> {
        pool.utf8(self.find_index(pool, b"Signature")?)
    }
}
