//! What is known about a value wherever it is used.

use merapi_runtime::Class;
use merapi_runtime::classfile::{BasicType, Kind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Type {
    /// `None` for a node without a value.
    pub kind: Option<Kind>,
    /// The bounds of an int.
    pub min: i32,
    pub max: i32,
    /// A type that the object is an instance of, unless it is null.
    pub class: Option<&'static Class>,
    /// Whether that is the object's own class.
    pub is_exact: bool,
    pub is_non_null: bool,
}

impl Type {
    pub const VOID: Type =
        Type { kind: None, min: i32::MIN, max: i32::MAX, class: None, is_exact: false, is_non_null: false };
    pub const INT: Type = Type::of(Kind::Int);
    pub const LONG: Type = Type::of(Kind::Long);
    pub const REFERENCE: Type = Type::of(Kind::Reference);
    pub const LENGTH: Type = Type::between(0, i32::MAX);

    pub const fn of(kind: Kind) -> Type {
        Type { kind: Some(kind), ..Type::VOID }
    }

    pub const fn between(min: i32, max: i32) -> Type {
        Type { min, max, ..Type::INT }
    }

    /// Any int, if the bounds do not fit one: the arithmetic has wrapped.
    pub fn within(min: i64, max: i64) -> Type {
        i32::try_from(min).ok().zip(i32::try_from(max).ok()).map_or(Type::INT, |(min, max)| Type::between(min, max))
    }

    pub fn of_constant(kind: Kind, bits: u64) -> Type {
        if kind == Kind::Int { Type::between(bits as i32, bits as i32) } else { Type::of(kind) }
    }

    pub fn stored(basic_type: BasicType) -> Type {
        match basic_type {
            BasicType::Boolean => Type::between(0, 1),
            BasicType::Byte => Type::between(i8::MIN.into(), i8::MAX.into()),
            BasicType::Char => Type::between(0, u16::MAX.into()),
            BasicType::Short => Type::between(i16::MIN.into(), i16::MAX.into()),
            _ => basic_type.kind().map_or(Type::VOID, Type::of),
        }
    }

    /// Null, or an instance of `class`.
    pub fn instance(class: &'static Class) -> Type {
        Type { class: Some(class), is_exact: class.is_exact(), ..Type::REFERENCE }
    }

    /// What the verifier guarantees for a declared type, which is nothing for an interface.
    pub fn declared(class: Option<&'static Class>) -> Type {
        class.filter(|class| !class.element().is_interface()).map_or(Type::REFERENCE, Type::instance)
    }

    pub fn exactly(class: &'static Class) -> Type {
        Type { is_exact: true, ..Type::instance(class).non_null() }
    }

    pub fn non_null(self) -> Type {
        Type { is_non_null: true, ..self }
    }

    pub fn exact_class(self) -> Option<&'static Class> {
        self.class.filter(|_| self.is_exact)
    }

    /// Whether the object, if there is one, is an instance of `class`. `None` if it may be or not.
    pub fn is_instance_of(self, class: &'static Class) -> Option<bool> {
        let Some(known) = self.class else { return (class.super_class.is_none()).then_some(true) };
        let is_plain = |class: &'static Class| !class.element().is_interface();
        let is_disjoint = self.is_exact || is_plain(known) && is_plain(class) && !class.is_subtype_of(known);
        if known.is_subtype_of(class) { Some(true) } else { is_disjoint.then_some(false) }
    }

    pub fn fits(self, other: Type) -> bool {
        self.min >= other.min && self.max <= other.max
    }

    /// For a value that has either type.
    pub fn join(self, other: Type) -> Type {
        let common =
            self.class.zip(other.class).and_then(|(own, other)| own.ancestry().find(|&c| other.is_subtype_of(c)));
        Type {
            kind: self.kind,
            min: self.min.min(other.min),
            max: self.max.max(other.max),
            class: common,
            is_exact: self.is_exact && other.is_exact && self.class == other.class,
            is_non_null: self.is_non_null && other.is_non_null,
        }
    }

    /// For a value that has both types. Of two classes that do not include each other, the later one is kept.
    pub fn meet(self, other: Type) -> Type {
        let keeps_own = match other.class {
            Some(class) => self.is_exact || !other.is_exact && self.is_instance_of(class) == Some(true),
            None => true,
        };
        let is_non_null = self.is_non_null || other.is_non_null;
        let (min, max) = (self.min.max(other.min), self.max.min(other.max));
        Type { min, max, is_non_null, ..if keeps_own { self } else { other } }
    }
}
