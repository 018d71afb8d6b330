//! The constant pool: each entry refers to entries of the right sort, and they hold legal names (JVMS 4.4).

use super::names::illegal_descriptor;
use super::{Checked, Checker, require};
use crate::mutf8::first_unit;
use crate::{Constant, FormatError, Reader, tag};

const NEW_INVOKE_SPECIAL: u8 = 8;

impl<'a> Checker<'a> {
    pub(super) fn constant_pool(&self) -> Checked {
        let indices = 1..self.pool.len() as u16;
        for (index, (tag, contents)) in indices.clone().filter_map(|index| Some((index, self.pool.entry(index)?))) {
            self.references(index, tag, contents)?;
        }
        indices
            .filter_map(|index| Some((index, self.pool.get(index)?)))
            .try_for_each(|(index, constant)| self.names(index, constant))
    }

    fn references(&self, index: u16, tag: u8, mut contents: Reader<'_>) -> Checked {
        let introduced = match tag {
            tag::METHOD_HANDLE | tag::METHOD_TYPE | tag::INVOKE_DYNAMIC => 51,
            tag::DYNAMIC => 55,
            _ => 0,
        };
        require!(self.version >= introduced, "Class file version does not support constant tag {tag}");
        require!(!matches!(tag, tag::MODULE | tag::PACKAGE), "Unknown constant tag {tag}");
        let expected: &[u8] = match tag {
            tag::UTF8 => {
                require!(
                    self.is_legal_text(contents.table(1).unwrap_or_default()),
                    "Illegal UTF8 string in constant pool"
                );
                &[]
            }
            tag::CLASS | tag::STRING | tag::METHOD_TYPE => &[tag::UTF8],
            tag::FIELD | tag::METHOD | tag::INTERFACE_METHOD => &[tag::CLASS, tag::NAME_AND_TYPE],
            tag::NAME_AND_TYPE => &[tag::UTF8, tag::UTF8],
            tag::DYNAMIC | tag::INVOKE_DYNAMIC => {
                let _bootstrap_method = contents.u16();
                &[tag::NAME_AND_TYPE]
            }
            tag::METHOD_HANDLE => {
                return self.method_handle(index, contents.u8().unwrap_or(0), contents.u16().unwrap_or(0));
            }
            _ => &[],
        };
        for &tag in expected {
            let referenced = contents.u16().unwrap_or(0);
            require!(self.is(referenced, tag), "Invalid constant pool index {referenced}");
        }
        Ok(())
    }

    fn is_legal_text(&self, mut text: &[u8]) -> bool {
        if text.iter().fold(true, |plain, &byte| plain & (byte as i8 > 0)) {
            return true;
        }
        while let Some((unit, length)) = first_unit(text) {
            let shortest = match unit {
                1..=0x7f => 1,
                0 | 0x80..=0x7ff => 2,
                _ => 3,
            };
            // Old compilers wrote characters longer than they had to.
            if length < shortest || length > shortest && self.version > 47 {
                return false;
            }
            text = &text[length..];
        }
        true
    }

    fn method_handle(&self, index: u16, kind: u8, member: u16) -> Checked {
        require!((1..self.pool.len()).contains(&member.into()), "Invalid constant pool index {member}");
        require!(matches!(kind, 1..=9), "Bad method handle kind at constant pool index {index}");
        let (matches, sort) = match kind {
            1..=4 => (self.is(member, tag::FIELD), "a field"),
            6 | 7 if self.version >= 52 && self.is(member, tag::INTERFACE_METHOD) => return Ok(()),
            5..=8 => (self.is(member, tag::METHOD), "a method"),
            _ => (self.is(member, tag::INTERFACE_METHOD), "an interface method"),
        };
        if matches {
            return Ok(());
        }
        Err(FormatError::around_name(
            format!("Invalid constant pool index {member} in class file "),
            format!(" (not {sort})"),
        ))
    }

    /// The indices of the two entries that an entry is made of.
    fn parts(&self, index: u16) -> (u16, u16) {
        let both = self.pool.entry(index).and_then(|(_, mut contents)| contents.u32()).unwrap_or(0);
        ((both >> 16) as u16, both as u16)
    }

    fn name_index(&self, member: u16) -> u16 {
        self.parts(self.parts(member).1).0
    }

    fn names(&self, index: u16, constant: Constant<'a>) -> Checked {
        let (sort, name, descriptor) = match constant {
            Constant::Class(name) => return self.class_name(name),
            Constant::MethodType(descriptor) => return self.method_descriptor(b"", descriptor).map(drop),
            Constant::NameAndType { name, descriptor } => return self.name_and_type(index, name, descriptor),
            Constant::MethodHandle { kind: kind @ 5..=NEW_INVOKE_SPECIAL, member } => {
                let is_constructor = self.pool.member(member).is_some_and(|member| member.name == b"<init>");
                let (wanted, name) = (kind == NEW_INVOKE_SPECIAL, self.name_index(member));
                let sort = if wanted { "constructor" } else { "method" };
                require!(is_constructor == wanted, "Bad {sort} name at constant pool index {name}");
                return Ok(());
            }
            Constant::Field(member) => ("Field", member.name, member.descriptor),
            Constant::Dynamic(constant) => ("CONSTANT_Dynamic", constant.name, constant.descriptor),
            Constant::Method(member) | Constant::InterfaceMethod(member) => ("Method", member.name, member.descriptor),
            Constant::InvokeDynamic(site) => ("Method", site.name, site.descriptor),
            _ => return Ok(()),
        };
        if descriptor.starts_with(b"(") != (sort == "Method") {
            return Err(illegal_descriptor(sort, name, descriptor));
        }
        require!(
            !matches!(constant, Constant::Method(_)) || !name.starts_with(b"<") || name == b"<init>",
            "Bad method name at constant pool index {}",
            self.name_index(index)
        );
        Ok(())
    }

    fn name_and_type(&self, index: u16, name: &[u8], descriptor: &[u8]) -> Checked {
        if name.is_empty() || descriptor.is_empty() {
            let empty = if descriptor.is_empty() { self.parts(index).1 } else { self.parts(index).0 };
            return Err(FormatError::around_name(
                format!("Illegal zero length constant pool entry at {empty} in class "),
                "",
            ));
        }
        if descriptor.starts_with(b"(") {
            self.method_name(name)?;
            self.method_descriptor(name, descriptor).map(drop)
        } else {
            self.field(name, descriptor)
        }
    }
}
