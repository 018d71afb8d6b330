//! Field and method descriptors (JVMS 4.3). Malformed ones give meaningless answers, never a panic.

use std::iter;

use crate::mutf8;

/// The type of a field, array element or result, with all references as one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum BasicType {
    Boolean,
    Byte,
    Char,
    Short,
    Int,
    Long,
    Float,
    Double,
    Reference,
    Void,
}

/// The type of a value in a local variable or on the operand stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Kind {
    Int,
    Long,
    Float,
    Double,
    Reference,
}

impl Kind {
    /// How many local-variable or stack slots a value takes.
    #[inline]
    pub const fn slots(self) -> usize {
        if matches!(self, Self::Long | Self::Double) { 2 } else { 1 }
    }

    #[inline]
    pub const fn basic_type(self) -> BasicType {
        match self {
            Self::Int => BasicType::Int,
            Self::Long => BasicType::Long,
            Self::Float => BasicType::Float,
            Self::Double => BasicType::Double,
            Self::Reference => BasicType::Reference,
        }
    }
}

impl BasicType {
    /// The base-2 logarithm of the bytes that a field or element takes. A reference takes four.
    pub const fn size_shift(self) -> u8 {
        match self {
            Self::Boolean | Self::Byte | Self::Void => 0,
            Self::Char | Self::Short => 1,
            Self::Int | Self::Float | Self::Reference => 2,
            Self::Long | Self::Double => 3,
        }
    }

    /// The type of a field descriptor or return descriptor.
    #[inline]
    pub const fn of(descriptor: &[u8]) -> Self {
        match descriptor.first() {
            Some(b'Z') => Self::Boolean,
            Some(b'B') => Self::Byte,
            Some(b'C') => Self::Char,
            Some(b'S') => Self::Short,
            Some(b'I') => Self::Int,
            Some(b'J') => Self::Long,
            Some(b'F') => Self::Float,
            Some(b'D') => Self::Double,
            Some(b'L' | b'[') => Self::Reference,
            _ => Self::Void,
        }
    }

    /// What a value of this type is on the operand stack; `None` for `void`.
    #[inline]
    pub const fn kind(self) -> Option<Kind> {
        match self {
            Self::Boolean | Self::Byte | Self::Char | Self::Short | Self::Int => Some(Kind::Int),
            Self::Long => Some(Kind::Long),
            Self::Float => Some(Kind::Float),
            Self::Double => Some(Kind::Double),
            Self::Reference => Some(Kind::Reference),
            Self::Void => None,
        }
    }

    #[inline]
    pub const fn slots(self) -> usize {
        match self.kind() {
            Some(kind) => kind.slots(),
            None => 0,
        }
    }

    /// The keyword of a primitive type; `object` for references.
    pub const fn java_name(self) -> &'static str {
        ["boolean", "byte", "char", "short", "int", "long", "float", "double", "object", "void"][self as usize]
    }

    /// The first letter of the descriptor.
    pub const fn letter(self) -> u8 {
        b"ZBCSIJFDLV"[self as usize]
    }
}

/// How many `[` a descriptor or class name starts with.
pub fn dimensions(descriptor: &[u8]) -> usize {
    descriptor.iter().take_while(|&&byte| byte == b'[').count()
}

/// Looks at eight bytes at a time. Names are too short for `memchr` to pay for its call.
#[inline]
fn find_semicolon(bytes: &[u8]) -> Option<usize> {
    const ONES: u64 = u64::from_ne_bytes([1; 8]);
    let (words, rest) = bytes.as_chunks();
    let in_words = words.iter().enumerate().find_map(|(index, &word)| {
        let differences = u64::from_le_bytes(word) ^ (ONES * u64::from(b';'));
        let zeros = differences.wrapping_sub(ONES) & !differences & (ONES << 7);
        (zeros != 0).then(|| index * 8 + zeros.trailing_zeros() as usize / 8)
    });
    in_words.or_else(|| Some(words.len() * 8 + rest.iter().position(|&byte| byte == b';')?))
}

/// Takes the field descriptor at the front of `rest`, unless a parameter list ends there.
#[inline]
fn take_parameter<'a>(rest: &mut &'a [u8]) -> Option<&'a [u8]> {
    let element = dimensions(rest);
    let last = match rest.get(element)? {
        b')' => return None,
        b'L' => find_semicolon(rest)?,
        _ => element,
    };
    rest.split_off(..=last)
}

/// The descriptors of a method's parameters, without the receiver.
#[inline]
pub fn parameters(method_descriptor: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
    let mut rest = method_descriptor.get(1..).unwrap_or_default();
    iter::from_fn(move || take_parameter(&mut rest))
}

/// How many slots a method's parameters take without the receiver, and the descriptor of its result.
pub fn shape(method_descriptor: &[u8]) -> (usize, &[u8]) {
    // A class name may contain a parenthesis, so the parameters have to be walked.
    let (mut rest, mut slots) = (method_descriptor.get(1..).unwrap_or_default(), 0);
    while let Some(parameter) = take_parameter(&mut rest) {
        slots += BasicType::of(parameter).slots();
    }
    (slots, rest.get(1..).unwrap_or_default())
}

/// The descriptor of a method's result.
pub fn return_type(method_descriptor: &[u8]) -> &[u8] {
    shape(method_descriptor).1
}

/// How many slots a method's parameters take, without the receiver.
pub fn parameter_slots(method_descriptor: &[u8]) -> usize {
    shape(method_descriptor).0
}

/// The name that a class constant has for a reference type: `Ljava/lang/String;` gives `java/lang/String`, and an
/// array's descriptor is its name. `None` for a primitive type.
pub fn class_name(descriptor: &[u8]) -> Option<&[u8]> {
    match descriptor {
        [b'L', name @ .., b';'] => Some(name),
        [b'[', ..] => Some(descriptor),
        _ => None,
    }
}

/// The package of a class's internal name; empty for the unnamed package.
pub fn package_of(class_name: &[u8]) -> &[u8] {
    &class_name[..class_name.iter().rposition(|&byte| byte == b'/').unwrap_or(0)]
}

/// An internal name as `Class.getName` gives it: `java.lang.String`, `[Ljava.lang.String;`.
pub fn binary_name(class_name: &[u8]) -> String {
    mutf8::display(class_name).replace('/', ".")
}

/// A field or return descriptor as in source code: `int[]`, `java.lang.String`.
pub fn source_name(descriptor: &[u8]) -> String {
    let (brackets, element) = descriptor.split_at(dimensions(descriptor));
    let name = class_name(element).map_or_else(|| BasicType::of(element).java_name().to_owned(), binary_name);
    name + &"[]".repeat(brackets.len())
}

/// A method's parameters as in source code: `int, java.lang.String[]`.
pub fn source_parameters(method_descriptor: &[u8]) -> String {
    parameters(method_descriptor).map(source_name).collect::<Vec<_>>().join(", ")
}

/// A method as linkage errors name it: `void java.lang.Thread.sleep(long, int)`.
pub fn source_method(class_name: &[u8], name: &[u8], method_descriptor: &[u8]) -> String {
    let (result, parameters) = (source_name(return_type(method_descriptor)), source_parameters(method_descriptor));
    format!("{result} {}.{}({parameters})", binary_name(class_name), mutf8::display(name))
}
