//! Which attributes mean something where, and the attributes of the class itself (JVMS 4.7).

use super::code::exact_rows;
use super::{Checked, Checker, first_duplicate, require};
use crate::reader::counted_rows;
use crate::views::read_bootstrap_method;
use crate::{Access, Attributes, FormatError, Reader, tag};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Owner {
    Class,
    Field,
    Method,
    Code,
    RecordComponent,
}

/// An attribute that the VM knows: its name, the version that introduced it, and what it can belong to.
type Known = (&'static str, u16, &'static [Owner]);

const DECLARATIONS: &[Owner] = &[Owner::Class, Owner::Field, Owner::Method, Owner::RecordComponent];

/// The attributes that may repeat, or that have their own complaint about it.
const REPEATABLE: &[Known] = &[
    ("LineNumberTable", 45, &[Owner::Code]),
    ("LocalVariableTable", 45, &[Owner::Code]),
    ("LocalVariableTypeTable", 49, &[Owner::Code]),
    ("Exceptions", 45, &[Owner::Method]),
    ("ConstantValue", 45, &[Owner::Field]),
    ("Synthetic", 45, &[Owner::Class, Owner::Field, Owner::Method]),
    ("Deprecated", 45, &[Owner::Class, Owner::Field, Owner::Method]),
];

const UNIQUE: &[Known] = &[
    ("Code", 45, &[Owner::Method]),
    ("StackMapTable", 50, &[Owner::Code]),
    ("Signature", 49, DECLARATIONS),
    ("SourceFile", 45, &[Owner::Class]),
    ("SourceDebugExtension", 45, &[Owner::Class]),
    ("InnerClasses", 45, &[Owner::Class]),
    ("EnclosingMethod", 49, &[Owner::Class]),
    ("BootstrapMethods", 51, &[Owner::Class]),
    ("NestHost", 55, &[Owner::Class]),
    ("NestMembers", 55, &[Owner::Class]),
    ("Record", 60, &[Owner::Class]),
    ("PermittedSubclasses", 61, &[Owner::Class]),
    ("MethodParameters", 45, &[Owner::Method]),
    ("AnnotationDefault", 49, &[Owner::Method]),
    ("RuntimeVisibleAnnotations", 49, DECLARATIONS),
    ("RuntimeInvisibleAnnotations", 49, DECLARATIONS),
    ("RuntimeVisibleTypeAnnotations", 49, DECLARATIONS),
    ("RuntimeInvisibleTypeAnnotations", 49, DECLARATIONS),
    ("RuntimeVisibleParameterAnnotations", 49, &[Owner::Method]),
    ("RuntimeInvisibleParameterAnnotations", 49, &[Owner::Method]),
];

impl Owner {
    fn word(self) -> &'static str {
        ["classfile", "field", "method", "code", "Record component"][self as usize]
    }

    fn bad_name(self, index: u16) -> FormatError {
        FormatError::in_file(match self {
            Self::Class => format!("Attribute name has bad constant pool index {index}"),
            Self::Field => format!("Invalid field attribute index {index}"),
            Self::Method | Self::Code => format!("Invalid {} attribute name index {index}", self.word()),
            Self::RecordComponent => format!("Invalid Record attribute name index {index}"),
        })
    }

    fn repeated(self, name: &str) -> FormatError {
        FormatError::in_file(match (self, name) {
            (Self::Class | Self::Code, _) | (_, "Code" | "MethodParameters") => format!("Multiple '{name}' attributes"),
            (Self::Method, _) if name != "Signature" => format!("Multiple '{name}' attributes for method"),
            _ => format!("Multiple {name} attributes for {}", self.word()),
        })
    }
}

/// The body of an attribute that is `N` constant-pool indices.
fn indices<const N: usize>(name: &str, body: &[u8]) -> Checked<[u16; N]> {
    require!(body.len() == 2 * N, "Wrong {name} attribute length {}", body.len());
    Ok(std::array::from_fn(|index| u16::from_be_bytes([body[2 * index], body[2 * index + 1]])))
}

impl<'a> Checker<'a> {
    /// Checks what all lists of attributes have in common, and passes the other known attributes to `check`.
    pub(super) fn attributes(
        &self,
        attributes: Attributes<'_>,
        owner: Owner,
        mut check: impl FnMut(&str, &[u8]) -> Checked,
    ) -> Checked {
        let mut seen = 0_u32;
        for (index, body) in attributes.entries() {
            let name = self.pool.utf8(index).ok_or_else(|| owner.bad_name(index))?;
            let known = REPEATABLE.iter().chain(UNIQUE).enumerate().find(|(_, known)| known.0.as_bytes() == name);
            let Some((number, &(name, version, owners))) = known else { continue };
            if self.version < version || !owners.contains(&owner) {
                continue;
            }
            if number >= REPEATABLE.len() && seen & 1 << number != 0 {
                return Err(owner.repeated(name));
            }
            seen |= 1 << number;
            match name {
                "Synthetic" | "Deprecated" => {
                    require!(body.is_empty(), "Invalid {name} {} attribute length {}", owner.word(), body.len());
                }
                "Signature" => {
                    let [index] = indices(name, body)?;
                    require!(self.is(index, tag::UTF8), "Invalid constant pool index {index} in Signature attribute");
                }
                "SourceFile" => {
                    let [index] = indices(name, body)?;
                    require!(self.is(index, tag::UTF8), "Invalid {name} attribute at constant pool index {index}");
                }
                _ => check(name, body)?,
            }
        }
        Ok(())
    }

    pub(super) fn class_attributes(&self) -> Checked {
        let mut bootstrap_methods = None;
        let mut nest_attribute = None;
        self.attributes(self.class.attributes, Owner::Class, |name, body| {
            if let Some(&name) = ["NestHost", "NestMembers"].iter().find(|&&nest| nest == name) {
                let earlier = nest_attribute.replace(name);
                require!(earlier.is_none(), "Conflicting {} and {name} attributes", earlier.unwrap_or_default());
            }
            match name {
                "InnerClasses" => self.inner_classes(body),
                "EnclosingMethod" => self.enclosing_method(indices(name, body)?),
                "BootstrapMethods" => self.bootstrap_methods(body).map(|count| bootstrap_methods = Some(count)),
                "NestHost" => self.listed_class("Nest-host", indices(name, body)?),
                "NestMembers" => self.class_list(name, "Nest member", body),
                "PermittedSubclasses" => {
                    require!(!self.class.access.is_final(), "PermittedSubclasses attribute in final class");
                    self.class_list(name, "Permitted subclass", body)
                }
                "Record" => self.record(body),
                _ => Ok(()),
            }
        })?;
        let used = (1..self.pool.len() as u16).filter_map(|index| self.pool.dynamic(index));
        if let Some(last) = used.map(|constant| constant.bootstrap).max() {
            require!(bootstrap_methods.is_some(), "Missing BootstrapMethods attribute");
            require!(bootstrap_methods > Some(last), "Short length on BootstrapMethods");
        }
        Ok(())
    }

    fn listed_class(&self, role: &str, [index]: [u16; 1]) -> Checked {
        require!(self.is(index, tag::CLASS), "{role} class_info_index {index} has bad constant type");
        Ok(())
    }

    fn class_list(&self, name: &str, role: &str, body: &[u8]) -> Checked {
        require!(exact_rows::<1>(body).is_some(), "Wrong {name} attribute length {}", body.len());
        counted_rows(body).try_for_each(|row| self.listed_class(role, row))
    }

    fn inner_classes(&self, body: &[u8]) -> Checked {
        for [inner, outer, name, access] in counted_rows(body) {
            require!(self.is(inner, tag::CLASS), "inner_class_info_index {inner} has bad constant type");
            require!(self.is_class_or_zero(outer), "outer_class_info_index {outer} has bad constant type");
            require!(
                !self.pool.class_name(outer).is_some_and(|name| name.starts_with(b"[")),
                "Outer class is an array class in InnerClasses attribute"
            );
            require!(name == 0 || self.is(name, tag::UTF8), "inner_name_index {name} has bad constant type");
            require!(inner != outer, "Class is both outer and inner class");
            self.class_modifiers(Access(access).of_inner_class(self.version))?;
        }
        if self.version >= 49 {
            require!(first_duplicate(counted_rows::<4>(body)).is_none(), "Duplicate entry in InnerClasses attribute");
            require!(exact_rows::<4>(body).is_some(), "Wrong InnerClasses attribute length {}", body.len());
        }
        Ok(())
    }

    fn enclosing_method(&self, [class, method]: [u16; 2]) -> Checked {
        require!(class != 0, "Invalid class index in EnclosingMethod attribute");
        require!(self.is(class, tag::CLASS), "Invalid or out-of-range class index in EnclosingMethod attribute");
        require!(
            method == 0 || self.is(method, tag::NAME_AND_TYPE),
            "Invalid or out-of-range method index in EnclosingMethod attribute"
        );
        Ok(())
    }

    /// Gives their number.
    fn bootstrap_methods(&self, body: &[u8]) -> Checked<u16> {
        let too_short =
            || FormatError::in_file("Invalid BootstrapMethods num_bootstrap_methods or num_bootstrap_arguments value");
        let mut reader = Reader::new(body);
        let count = reader.u16().ok_or_else(too_short)?;
        for _ in 0..count {
            let method = read_bootstrap_method(&mut reader).ok_or_else(too_short)?;
            let handle = method.method_handle;
            require!(self.is(handle, tag::METHOD_HANDLE), "bootstrap_method_index {handle} has bad constant type");
            for argument in method.arguments {
                require!(
                    self.pool.loadable_type(argument).is_some(),
                    "argument_index {argument} has bad constant type"
                );
            }
        }
        require!(reader.rest().is_empty(), "Bad length on BootstrapMethods");
        Ok(count)
    }

    fn record(&self, body: &[u8]) -> Checked {
        let wrong_length = || FormatError::in_file("Record attribute has wrong length");
        let text = |index: Option<u16>, part| {
            let index = index.ok_or_else(wrong_length)?;
            let problem = format_args!("Invalid constant pool index {index} for {part} in Record attribute");
            self.pool.utf8(index).ok_or_else(|| FormatError::in_file(problem))
        };
        let mut reader = Reader::new(body);
        for _ in 0..reader.u16().ok_or_else(wrong_length)? {
            self.field(text(reader.u16(), "name")?, text(reader.u16(), "descriptor")?)?;
            let attributes = Attributes::read(&mut reader).ok_or_else(wrong_length)?;
            self.attributes(attributes, Owner::RecordComponent, |_, _| Ok(()))?;
        }
        if reader.rest().is_empty() { Ok(()) } else { Err(wrong_length()) }
    }
}
