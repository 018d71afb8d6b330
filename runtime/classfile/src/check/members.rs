//! Fields and methods: their modifiers, names and own attributes (JVMS 4.5, 4.6).

use super::attributes::Owner;
use super::{Checked, Checker, first_duplicate, require};
use crate::mutf8::display;
use crate::{Access, BasicType, FormatError, Kind, Member, Reader, tag};

const VISIBILITY: u16 = Access::PUBLIC | Access::PROTECTED | Access::PRIVATE;

fn has_one_visibility(access: Access) -> bool {
    (access.0 & VISIBILITY).count_ones() <= 1
}

fn check_distinct(members: &[Member<'_>], sort: &str) -> Checked {
    let keys = members.iter().map(|member| (member.name, member.descriptor));
    let Some((name, descriptor)) = first_duplicate(keys) else { return Ok(()) };
    let (name, descriptor) = (display(name), display(descriptor));
    Err(FormatError::in_file(format_args!("Duplicate {sort} name \"{name}\" with signature \"{descriptor}\"")))
}

impl<'a> Checker<'a> {
    pub(super) fn members(&self) -> Checked {
        self.class.fields.iter().try_for_each(|field| self.declared_field(field))?;
        check_distinct(&self.class.fields, "field")?;
        self.class.methods.iter().try_for_each(|method| self.declared_method(method))?;
        check_distinct(&self.class.methods, "method")
    }

    fn declared_field(&self, field: &Member<'a>) -> Checked {
        let access = field.access;
        let legal = if self.class.access.is_interface() {
            let optional = Access::SYNTHETIC | Access::ENUM & !self.since(49, Access::ENUM);
            access.0 & !optional == Access::PUBLIC | Access::STATIC | Access::FINAL
        } else {
            has_one_visibility(access) && !(access.is_final() && access.is_volatile())
        };
        if !legal {
            return Err(FormatError::around_name("Illegal field modifiers in class ", format!(": 0x{:X}", access.0)));
        }
        self.field(field.name, field.descriptor)?;
        let mut has_value = false;
        self.attributes(field.attributes, Owner::Field, |name, body| {
            if name == "ConstantValue" && access.is_static() {
                require!(!std::mem::replace(&mut has_value, true), "Duplicate ConstantValue attribute");
                self.constant_value(field.descriptor, body)?;
            }
            Ok(())
        })
    }

    fn constant_value(&self, descriptor: &[u8], body: &[u8]) -> Checked {
        require!(body.len() == 2, "Invalid ConstantValue field attribute length {}", body.len());
        let index = Reader::new(body).u16().unwrap_or(0);
        require!(
            (1..self.pool.len()).contains(&index.into()),
            "Bad initial value index {index} in ConstantValue attribute"
        );
        require!(!descriptor.starts_with(b"["), "Unable to set initial value {index}");
        let expected = match BasicType::of(descriptor).kind() {
            Some(Kind::Int) => tag::INTEGER,
            Some(Kind::Long) => tag::LONG,
            Some(Kind::Float) => tag::FLOAT,
            Some(Kind::Double) => tag::DOUBLE,
            _ => {
                require!(
                    descriptor == b"Ljava/lang/String;" && self.is(index, tag::STRING),
                    "Bad string initial value"
                );
                tag::STRING
            }
        };
        require!(self.is(index, expected), "Inconsistent constant value type");
        Ok(())
    }

    fn declared_method(&self, method: &Member<'a>) -> Checked {
        let access = method.access;
        self.method_name(method.name)?;
        if method.name == b"<clinit>" {
            require!(access.is_static(), "Method <clinit> is not static");
        } else if !self.has_legal_modifiers(method) {
            let (before, after) = (display(method.name), format!(" has illegal modifiers: 0x{:X}", access.0));
            return Err(FormatError::around_name(format!("Method {before} in class "), after));
        }
        require!(
            method.name != b"<init>" || !self.class.access.is_interface(),
            "Interface cannot have a method named <init>"
        );
        let argument_slots = self.method_descriptor(method.name, method.descriptor)? + usize::from(!access.is_static());
        require!(argument_slots <= 255, "Too many arguments in method signature");
        let mut needs_code = !access.has(Access::NATIVE | Access::ABSTRACT);
        self.attributes(method.attributes, Owner::Method, |name, body| match name {
            "Code" => {
                require!(std::mem::take(&mut needs_code), "Code attribute in native or abstract methods");
                self.code(body, argument_slots)
            }
            "Exceptions" => self.exceptions(body),
            "MethodParameters" => {
                let expected = body.first().map(|&count| 1 + 4 * usize::from(count));
                require!(
                    expected == Some(body.len()),
                    "Invalid MethodParameters method attribute length {}",
                    body.len()
                );
                Ok(())
            }
            _ => Ok(()),
        })?;
        require!(!needs_code, "Absent Code attribute in method that is not native or abstract");
        Ok(())
    }

    fn has_legal_modifiers(&self, method: &Member<'_>) -> bool {
        use Access as A;
        let access = method.access;
        // `STRICT` lost its meaning in version 61.
        let not_if_abstract = A::PRIVATE | A::STATIC | A::FINAL | A::NATIVE;
        let not_if_abstract =
            not_if_abstract | self.since(49, A::SYNCHRONIZED | A::STRICT) & !self.since(61, A::STRICT);
        if !self.class.access.is_interface() {
            let forbidden = match method.name {
                b"<init>" => {
                    A::STATIC | A::FINAL | A::SYNCHRONIZED | A::NATIVE | A::ABSTRACT | self.since(49, A::BRIDGE)
                }
                _ if access.is_abstract() => not_if_abstract,
                _ => 0,
            };
            has_one_visibility(access) && !access.has(forbidden)
        } else if self.version >= 52 {
            access.is_public() != access.is_private()
                && !access.has(A::PROTECTED | A::FINAL | A::SYNCHRONIZED | A::NATIVE)
                && !(access.is_abstract() && access.has(not_if_abstract))
        } else {
            let forbidden = not_if_abstract & !A::PRIVATE | self.since(49, A::PRIVATE | A::PROTECTED);
            access.is_public() && access.is_abstract() && !access.has(forbidden)
        }
    }

    fn exceptions(&self, body: &[u8]) -> Checked {
        let mut reader = Reader::new(body);
        let classes = reader.indices();
        for index in classes.unwrap_or_default() {
            require!(self.is(index, tag::CLASS), "Exception name has bad type at constant pool {index}");
        }
        require!(classes.is_some() && reader.rest().is_empty(), "Exceptions attribute has wrong length");
        Ok(())
    }
}
