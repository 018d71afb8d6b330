//! The `Code` attribute with its handlers and debugging tables (JVMS 4.7.3).

use crate::reader::{counted_rows, rows};
use crate::{Attributes, ConstantPool, FormatError, Reader};

#[derive(Clone, Copy, Debug)]
pub struct Code<'a> {
    pub max_stack: u16,
    pub max_locals: u16,
    pub bytecode: &'a [u8],
    handler_table: &'a [u8],
    pub attributes: Attributes<'a>,
}

/// An exception handler for the instructions in `start..end`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Handler {
    pub start: u16,
    pub end: u16,
    pub target: u16,
    /// The index of the class that it catches, or 0 for all.
    pub catch_type: u16,
}

impl Handler {
    #[inline]
    pub fn covers(&self, bci: u32) -> bool {
        (u32::from(self.start)..u32::from(self.end)).contains(&bci)
    }
}

/// An entry of a `LocalVariableTable`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LocalVariable<'a> {
    pub start: u16,
    pub length: u16,
    pub name: &'a [u8],
    pub descriptor: &'a [u8],
    pub slot: u16,
}

impl<'a> Code<'a> {
    /// Splits the body of a `Code` attribute, in constant time.
    #[inline]
    pub fn parse(attribute: &'a [u8]) -> Result<Self, FormatError> {
        Self::read(&mut Reader::new(attribute)).ok_or_else(FormatError::truncated)
    }

    #[inline]
    fn read(reader: &mut Reader<'a>) -> Option<Self> {
        let (max_stack, max_locals, length) = (reader.u16()?, reader.u16()?, reader.u32()?);
        let bytecode = reader.take(length as usize)?;
        let handler_table = reader.table(8)?;
        Some(Self { max_stack, max_locals, bytecode, handler_table, attributes: Attributes::read_last(reader)? })
    }

    /// The handlers, in the order in which they are tried.
    pub fn handlers(&self) -> impl ExactSizeIterator<Item = Handler> + Clone + use<'a> {
        rows(self.handler_table).map(|[start, end, target, catch_type]| Handler { start, end, target, catch_type })
    }

    /// The entries of all `LineNumberTable`s: where a line starts, and its number.
    pub fn lines(&self, pool: &ConstantPool<'_>) -> impl Iterator<Item = (u16, u16)> {
        self.attributes.find_all(pool, b"LineNumberTable").flat_map(counted_rows).map(|[start, line]| (start, line))
    }

    /// The source line of the instruction at `bci`.
    pub fn line_at(&self, pool: &ConstantPool<'_>, bci: u32) -> Option<u16> {
        // Among entries with one start, HotSpot takes the first on an exact match and otherwise the last.
        let exact = self.lines(pool).find(|&(start, _)| u32::from(start) == bci);
        let nearest = || self.lines(pool).filter(|&(start, _)| u32::from(start) < bci).max_by_key(|&(start, _)| start);
        exact.or_else(nearest).map(|(_, line)| line)
    }

    pub fn local_variables(&self, pool: &ConstantPool<'a>) -> impl Iterator<Item = LocalVariable<'a>> {
        let entries = self.attributes.find_all(pool, b"LocalVariableTable").flat_map(counted_rows);
        entries.filter_map(|[start, length, name, descriptor, slot]| {
            Some(LocalVariable { start, length, name: pool.utf8(name)?, descriptor: pool.utf8(descriptor)?, slot })
        })
    }

    /// The name of the variable in `slot` at `bci`. The end of its scope is included, as in HotSpot.
    pub fn local_name(&self, pool: &ConstantPool<'a>, slot: u16, bci: u32) -> Option<&'a [u8]> {
        let in_scope = |start: u16, length: u16| (start.into()..=u32::from(start) + u32::from(length)).contains(&bci);
        let found = self.local_variables(pool).find(|local| local.slot == slot && in_scope(local.start, local.length));
        found.map(|local| local.name)
    }
}
