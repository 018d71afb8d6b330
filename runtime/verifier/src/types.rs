//! Verification types and their subtyping (JVMS 4.10.1.2).
//!
//! Classes are known by name, and loaded only when two different names have to be compared.

use std::iter;
use std::ops::Range;

use foldhash::{HashMap, HashMapExt};
use merapi_classfile::descriptor::{dimensions, parameters, return_type};
use merapi_classfile::{BasicType, ClassFile, Kind};

use crate::error::Verified;
use crate::{Environment, VerifyError};

/// An index into the table of class names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Name(u32);

/// The type of one slot.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Type {
    /// Unusable. Also the local after a long or double.
    #[default]
    Top,
    Int,
    Long,
    Float,
    Double,
    /// The stack slot above a long or double.
    Half,
    ReturnAddress,
    Null,
    UninitializedThis,
    /// The result of the `new` at this position.
    Uninitialized(u16),
    /// A class, or an array of it with this many dimensions.
    Object(u8, Name),
    /// An array of a primitive type, with at least one dimension.
    Primitives(u8, BasicType),
}

/// The names that every table starts with.
const WELL_KNOWN: [&[u8]; 4] =
    [b"java/lang/Object", b"java/lang/Throwable", b"java/lang/Cloneable", b"java/io/Serializable"];
const OBJECT_NAME: Name = Name(0);
const ARRAY_INTERFACES: [Name; 2] = [Name(2), Name(3)];

impl Type {
    pub const OBJECT: Self = Self::Object(0, OBJECT_NAME);
    pub const THROWABLE: Self = Self::Object(0, Name(1));

    /// The most general type of a kind that is fit for use.
    #[inline]
    pub fn of(kind: Kind) -> Self {
        [Self::Int, Self::Long, Self::Float, Self::Double, Self::OBJECT][kind as usize]
    }

    #[inline]
    pub fn is_wide(self) -> bool {
        matches!(self, Self::Long | Self::Double)
    }

    /// Whether it is any reference, constructed or not.
    #[inline]
    pub fn is_reference(self) -> bool {
        self.is_constructed() || matches!(self, Self::UninitializedThis | Self::Uninitialized(_))
    }

    #[inline]
    fn is_constructed(self) -> bool {
        matches!(self, Self::Null | Self::Object(..) | Self::Primitives(..))
    }

    #[inline]
    pub fn dimensions(self) -> u8 {
        match self {
            Self::Object(dimensions, _) | Self::Primitives(dimensions, _) => dimensions,
            _ => 0,
        }
    }

    /// The same element type with another number of dimensions.
    #[inline]
    pub fn with_dimensions(self, dimensions: u8) -> Self {
        match self {
            Self::Object(_, name) => Self::Object(dimensions, name),
            Self::Primitives(_, element) => Self::Primitives(dimensions, element),
            other => other,
        }
    }

    /// How many dimensions hold references.
    #[inline]
    pub fn reference_dimensions(self) -> u8 {
        self.dimensions() - u8::from(matches!(self, Self::Primitives(..)))
    }
}

/// The types of a method descriptor.
#[derive(Clone)]
pub(crate) struct Signature {
    /// A range for [`Types::parameter`].
    pub parameters: Range<usize>,
    pub result: Option<Type>,
}

/// The types of one class's methods.
pub(crate) struct Types<'a, E: Environment> {
    pub class: &'a ClassFile<'a>,
    pub environment: &'a mut E,
    pub current: Type,
    numbers: HashMap<&'a [u8], Name>,
    /// Each name, with its class once that is loaded. A common superclass has the class only: the current loader may
    /// mean another by its name.
    classes: Vec<(&'a [u8], Option<E::Class>)>,
    /// By constant-pool index: the class that an entry names, the type of a field, or `Top` if not yet known.
    constants: Vec<Type>,
    /// Keyed by where the descriptor is, so that it need not be hashed.
    signatures: HashMap<*const u8, Signature>,
    parameters: Vec<Type>,
}

impl<'a, E: Environment> Types<'a, E> {
    pub fn new(class: &'a ClassFile<'a>, environment: &'a mut E) -> Self {
        let mut types = Self {
            class,
            environment,
            current: Type::Top,
            numbers: HashMap::with_capacity(class.pool.len() / 8),
            classes: Vec::new(),
            constants: vec![Type::Top; class.pool.len()],
            signatures: HashMap::with_capacity(class.pool.len() / 8),
            parameters: Vec::new(),
        };
        for name in WELL_KNOWN {
            types.intern(name);
        }
        let current = types.environment.current();
        let name = if types.environment.name(current) == class.name {
            types.intern(class.name)
        } else {
            // A hidden class is known by `this_class` alone. Anywhere else, the name in its file means another class.
            types.classes.push((class.name, None));
            Name(types.classes.len() as u32 - 1)
        };
        types.classes[name.0 as usize].1 = Some(current);
        types.current = Type::Object(0, name);
        types.constants[usize::from(class.this_class)] = types.current;
        types
    }

    fn intern(&mut self, name: &'a [u8]) -> Name {
        *self.numbers.entry(name).or_insert_with(|| {
            self.classes.push((name, None));
            Name(self.classes.len() as u32 - 1)
        })
    }

    /// The type of a value with this field descriptor; `Top` for `V`.
    pub fn of_descriptor(&mut self, descriptor: &'a [u8]) -> Type {
        let (brackets, element) = descriptor.split_at(dimensions(descriptor));
        match (brackets.len() as u8, element) {
            (dimensions, [b'L', name @ .., b';']) => Type::Object(dimensions, self.intern(name)),
            (0, _) => BasicType::of(element).kind().map_or(Type::Top, Type::of),
            (dimensions, _) => Type::Primitives(dimensions, BasicType::of(element)),
        }
    }

    /// The class that a class constant names, or the type of a field constant.
    pub fn of_constant(&mut self, index: u16) -> Type {
        let Some(&known) = self.constants.get(usize::from(index)) else { return Type::Top };
        if known != Type::Top {
            return known;
        }
        let pool = &self.class.pool;
        let found = match pool.class_name(index) {
            Some(name @ [b'[', ..]) => self.of_descriptor(name),
            Some(name) => Type::Object(0, self.intern(name)),
            None => pool.member(index).map_or(Type::Top, |field| self.of_descriptor(field.descriptor)),
        };
        self.constants[usize::from(index)] = found;
        found
    }

    pub fn signature(&mut self, descriptor: &'a [u8]) -> Signature {
        if let Some(known) = self.signatures.get(&descriptor.as_ptr()) {
            return known.clone();
        }
        let start = self.parameters.len();
        for parameter in parameters(descriptor) {
            let parameter = self.of_descriptor(parameter);
            self.parameters.push(parameter);
        }
        let result = Some(self.of_descriptor(return_type(descriptor))).filter(|&result| result != Type::Top);
        let signature = Signature { parameters: start..self.parameters.len(), result };
        self.signatures.insert(descriptor.as_ptr(), signature.clone());
        signature
    }

    pub fn parameter(&self, index: usize) -> Type {
        self.parameters[index]
    }

    fn load(&mut self, name: Name) -> Verified<E, E::Class> {
        match &mut self.classes[name.0 as usize] {
            (_, Some(class)) => Ok(*class),
            (name, class) => Ok(*class.insert(self.environment.load(name).map_err(VerifyError::Environment)?)),
        }
    }

    /// A class and then its superclasses.
    pub fn ancestry(&self, class: E::Class) -> impl Iterator<Item = E::Class> {
        iter::successors(Some(class), |&class| self.environment.superclass(class))
    }

    /// Whether a value of type `from` may be used as a `to`.
    #[inline]
    pub fn is_assignable(&mut self, from: Type, to: Type) -> Verified<E, bool> {
        if from == to { Ok(true) } else { self.is_proper_subtype(from, to) }
    }

    fn is_proper_subtype(&mut self, from: Type, to: Type) -> Verified<E, bool> {
        let (dimensions, name) = match to {
            Type::Top => return Ok(true),
            Type::Object(dimensions, name) if from.is_constructed() && from != Type::Null => (dimensions, name),
            _ => return Ok(from == Type::Null && to.is_constructed()),
        };
        if from.reference_dimensions() < dimensions {
            return Ok(false);
        }
        if name == OBJECT_NAME {
            return Ok(true);
        }
        let target = self.load(name)?;
        match from {
            Type::Object(from_dimensions, from_name) if from_dimensions == dimensions => {
                if self.environment.is_interface(target) {
                    return Ok(true);
                }
                let source = self.load(from_name)?;
                Ok(self.ancestry(source).any(|class| class == target))
            }
            _ => Ok(ARRAY_INTERFACES.contains(&name)),
        }
    }

    /// The most specific type that both are assignable to.
    pub fn join(&mut self, one: Type, other: Type) -> Verified<E, Type> {
        Ok(match (one, other) {
            _ if !one.is_constructed() || !other.is_constructed() => Type::Top,
            (Type::Null, either) | (either, Type::Null) => either,
            (Type::Object(dimensions, one), Type::Object(other_dimensions, other))
                if dimensions == other_dimensions =>
            {
                Type::Object(dimensions, self.common_superclass(one, other)?)
            }
            _ => Type::Object(one.reference_dimensions().min(other.reference_dimensions()), OBJECT_NAME),
        })
    }

    fn common_superclass(&mut self, one: Name, other: Name) -> Verified<E, Name> {
        if one == OBJECT_NAME || other == OBJECT_NAME {
            return Ok(OBJECT_NAME);
        }
        let first = self.load(one)?;
        if self.environment.is_interface(first) {
            return Ok(OBJECT_NAME);
        }
        let second = self.load(other)?;
        let candidates: Vec<_> = self.ancestry(first).collect();
        let common = self.ancestry(second).find(|class| candidates.contains(class));
        let common = common.filter(|&class| self.environment.superclass(class).is_some());
        if common.is_none() || common == Some(first) {
            return Ok(if common.is_none() { OBJECT_NAME } else { one });
        }
        let known = self.classes.iter().position(|&(_, class)| class == common);
        Ok(Name(known.unwrap_or_else(|| {
            self.classes.push((b"", common));
            self.classes.len() - 1
        }) as u32))
    }
}
