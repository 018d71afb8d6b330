//! The conversions that reflection applies to the values it is handed: unboxing and widening (JLS 5.1.2).

use merapi_runtime::classfile::BasicType;
use merapi_runtime::{Class, Handle, Result, Thread, Thrown, Value, jdk};

pub(super) fn mismatch(thread: &mut Thread) -> Thrown {
    thread.throw(&jdk::ILLEGAL_ARGUMENT_EXCEPTION, "argument type mismatch")
}

/// `None` unless `from` is `to`, or widens to it.
pub(super) fn widen(value: Value, from: BasicType, to: BasicType) -> Option<Value> {
    use BasicType::*;
    match (value, from, to) {
        _ if from == to => Some(value),
        (_, Boolean, _) => None,
        (Value::Int(_), Byte, Short) | (Value::Int(_), _, Int) => Some(value),
        (Value::Int(value), _, Long) => Some(Value::Long(value.into())),
        (Value::Int(value), _, Float) => Some(Value::Float(value as f32)),
        (Value::Int(value), _, Double) => Some(Value::Double(value.into())),
        (Value::Long(value), _, Float) => Some(Value::Float(value as f32)),
        (Value::Long(value), _, Double) => Some(Value::Double(value as f64)),
        (Value::Float(value), _, Double) => Some(Value::Double(value.into())),
        _ => None,
    }
}

/// `object` as a value of the type `wanted`.
pub(super) fn convert(thread: &mut Thread, object: Option<Handle>, wanted: &'static Class) -> Result<Value> {
    let converted = match object.map(|object| object.get(thread)) {
        None if wanted.is_primitive() => return Err(thread.throw_without_message(&jdk::ILLEGAL_ARGUMENT_EXCEPTION)),
        None => Some(Value::NULL),
        Some(boxed) if wanted.is_primitive() => {
            jdk::unbox(thread, boxed).and_then(|(from, value)| widen(value, from, wanted.basic_type()))
        }
        Some(found) => found.is_instance_of(wanted).then_some(object.into()),
    };
    converted.ok_or_else(|| mismatch(thread))
}

#[cfg(test)]
mod tests {
    use BasicType::*;

    use super::*;

    #[test]
    fn widens_exactly_as_the_language_does() {
        let all = [Boolean, Byte, Char, Short, Int, Long, Float, Double];
        let targets = |value, from| {
            let letters = all.into_iter().filter(|&to| widen(value, from, to).is_some()).map(BasicType::letter);
            letters.map(char::from).collect::<String>()
        };
        let of_int_kind = [Boolean, Byte, Char, Short, Int].map(|from| targets(Value::Int(1), from));
        assert_eq!(of_int_kind, ["Z", "BSIJFD", "CIJFD", "SIJFD", "IJFD"]);
        assert_eq!(targets(Value::Long(1), Long), "JFD");
        assert_eq!(targets(Value::Float(1.0), Float), "FD");
        assert_eq!(targets(Value::Double(1.0), Double), "D");
    }
}
