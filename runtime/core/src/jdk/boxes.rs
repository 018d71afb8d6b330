//! The classes that box primitive values.

use merapi_classfile::BasicType;

use super::KnownClass;
use crate::{Class, Field, Handle, Obj, Result, Thread, Value};

static BOXES: [(BasicType, KnownClass); 8] = [
    (BasicType::Int, KnownClass::new("java/lang/Integer")),
    (BasicType::Long, KnownClass::new("java/lang/Long")),
    (BasicType::Boolean, KnownClass::new("java/lang/Boolean")),
    (BasicType::Double, KnownClass::new("java/lang/Double")),
    (BasicType::Char, KnownClass::new("java/lang/Character")),
    (BasicType::Float, KnownClass::new("java/lang/Float")),
    (BasicType::Byte, KnownClass::new("java/lang/Byte")),
    (BasicType::Short, KnownClass::new("java/lang/Short")),
];

/// `None` for references and `void`.
pub fn box_class(basic_type: BasicType) -> Option<&'static KnownClass> {
    BOXES.iter().find(|(boxed, _)| *boxed == basic_type).map(|(_, class)| class)
}

/// The descriptor of the class whose static field `cache` holds the boxes that `valueOf` shares.
pub fn cache_holder(class: &Class) -> Option<&'static [u8]> {
    Some(match class.name {
        b"java/lang/Integer" => b"Ljava/lang/Integer$IntegerCache;",
        b"java/lang/Long" => b"Ljava/lang/Long$LongCache;",
        b"java/lang/Short" => b"Ljava/lang/Short$ShortCache;",
        b"java/lang/Character" => b"Ljava/lang/Character$CharacterCache;",
        _ => return None,
    })
}

/// The number in the first box of that cache.
pub fn first_cached(class: &Class) -> i64 {
    if value_field(class).basic_type() == BasicType::Char { 0 } else { -128 }
}

pub fn value_field(class: &Class) -> &'static Field {
    class.field_named(b"value").expect("a box has a value")
}

/// A new box for a primitive of this type. A reference is given back as it is, and `void` gives null.
pub fn box_value(thread: &mut Thread, basic_type: BasicType, value: Value) -> Result<Option<Handle>> {
    let Some(class) = box_class(basic_type) else { return Ok(value.object()) };
    let class = class.initialized(thread)?;
    let boxed = thread.new_instance(class)?;
    boxed.get(thread).set_field(thread, value_field(class), value);
    Ok(Some(boxed))
}

/// The type and value in a box. `None` for any other object.
pub fn unbox(thread: &Thread, object: Obj<'_>) -> Option<(BasicType, Value)> {
    let class = object.class();
    let (basic_type, _) = BOXES.iter().find(|(_, known)| known.name() == class.name && class.loader.is_boot())?;
    Some((*basic_type, object.field(thread, value_field(class))))
}
