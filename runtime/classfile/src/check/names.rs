//! The grammar of names and descriptors (JVMS 4.2, 4.3).

use super::{Checked, Checker, require};
use crate::descriptor::dimensions;
use crate::mutf8::display;
use crate::{BasicType, FormatError};

/// Characters outside ASCII are all let through: the old rule only ever served to keep descriptors unambiguous.
fn is_identifier_part(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

#[cold]
fn illegal_name(sort: &str, name: &[u8]) -> FormatError {
    FormatError::around_name(format_args!("Illegal {sort} name \"{}\" in class ", display(name)), "")
}

#[cold]
pub(super) fn illegal_descriptor(sort: &str, name: &[u8], descriptor: &[u8]) -> FormatError {
    FormatError::around_name(
        format_args!("{sort} \"{}\" in class ", display(name)),
        format_args!(" has illegal signature \"{}\"", display(descriptor)),
    )
}

impl Checker<'_> {
    /// Before version 49 a name had to be a Java identifier.
    fn is_simple_name(&self, name: &[u8]) -> bool {
        !name.contains(&b'/') && self.is_qualified_name(name)
    }

    fn is_qualified_name(&self, name: &[u8]) -> bool {
        let (Some(&first), Some(&last)) = (name.first(), name.last()) else { return false };
        // Folds have no early exit, and so are vectorised.
        let has_empty_part = name.iter().zip(&name[1..]).fold(false, |found, pair| found | (pair == (&b'/', &b'/')));
        if self.version < 49 {
            return !has_empty_part
                && !first.is_ascii_digit()
                && name.iter().all(|&byte| byte == b'/' || is_identifier_part(byte));
        }
        let has_separator = name.iter().fold(false, |found, byte| found | matches!(byte, b'.' | b';' | b'['));
        !has_empty_part && !has_separator && first != b'/' && last != b'/'
    }

    /// Array names are checked for every loader, because the verifier and the runtime take them apart.
    pub(super) fn class_name(&self, name: &[u8]) -> Checked {
        let legal = match name {
            [b'[', ..] => self.skip_field_type(name)?.is_some_and(<[u8]>::is_empty),
            _ => self.any_names || self.is_qualified_name(name),
        };
        require!(legal, "Illegal class name \"{}\"", display(name));
        Ok(())
    }

    pub(super) fn field(&self, name: &[u8], descriptor: &[u8]) -> Checked {
        self.field_name(name)?;
        match self.skip_field_type(descriptor)? {
            Some([]) => Ok(()),
            _ => Err(illegal_descriptor("Field", name, descriptor)),
        }
    }

    pub(super) fn field_name(&self, name: &[u8]) -> Checked {
        if self.any_names || self.is_simple_name(name) { Ok(()) } else { Err(illegal_name("field", name)) }
    }

    pub(super) fn method_name(&self, name: &[u8]) -> Checked {
        let legal = self.any_names
            || matches!(name, b"<init>" | b"<clinit>")
            || self.is_simple_name(name) && !name.iter().any(|byte| matches!(byte, b'<' | b'>'));
        if legal { Ok(()) } else { Err(illegal_name("method", name)) }
    }

    /// Checks the descriptor of a method called `name`, and gives the number of slots of its parameters.
    pub(super) fn method_descriptor(&self, name: &[u8], descriptor: &[u8]) -> Checked<usize> {
        let illegal = || illegal_descriptor("Method", name, descriptor);
        let mut rest = descriptor.strip_prefix(b"(").ok_or_else(illegal)?;
        let mut slots = 0;
        while let Some(after) = self.skip_field_type(rest)? {
            slots += BasicType::of(rest).slots();
            rest = after;
        }
        let legal = match rest {
            b")V" => name != b"<clinit>" || slots == 0 || self.version < 51,
            [b')', result @ ..] => {
                !name.starts_with(b"<") && self.skip_field_type(result)?.is_some_and(<[u8]>::is_empty)
            }
            _ => false,
        };
        if legal { Ok(slots) } else { Err(illegal()) }
    }

    /// What follows the field descriptor that `text` starts with, if it starts with one.
    fn skip_field_type<'t>(&self, text: &'t [u8]) -> Checked<Option<&'t [u8]>> {
        let dimensions = dimensions(text);
        require!(dimensions <= 255, "Array type descriptor has more than 255 dimensions");
        Ok(match &text[dimensions..] {
            [b'Z' | b'B' | b'C' | b'S' | b'I' | b'J' | b'F' | b'D', rest @ ..] => Some(rest),
            [b'L', rest @ ..] => {
                let Some(end) = rest.iter().position(|&byte| byte == b';') else { return Ok(None) };
                let legal = self.is_qualified_name(&rest[..end]);
                require!(legal || self.version < 49, "Class name is empty or contains illegal character in descriptor");
                legal.then(|| &rest[end + 1..])
            }
            _ => None,
        })
    }
}
