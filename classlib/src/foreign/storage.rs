//! From the JDK's `VMStorage`, which names a register or a place on the stack, to words and result registers.

use merapi_runtime::classfile::BasicType;
use merapi_runtime::native::arch::{FLOAT_RESULTS, INTEGER_ARGUMENTS, INTEGER_RESULTS, STACK_STORAGE};
use merapi_runtime::native::{FLOAT_RESULT, Move, Passing, Signature, word};
use merapi_runtime::{Obj, jdk};

/// The types of storage that every JDK and processor number alike.
const INTEGER: i32 = 0;
const VECTOR: i32 = 1;

/// In the order of the JDK's `StubLocations`.
const UNSEEN_WORDS: [usize; 3] = [word::FUNCTION, word::RETURN_BUFFER, word::CAPTURED_STATE];

pub fn register_word(storage_type: i32, index: i32) -> Option<usize> {
    match storage_type {
        INTEGER => INTEGER_ARGUMENTS.iter().position(|&each| each == index).map(|at| word::INTEGERS.start + at),
        VECTOR => word::FLOATS.clone().nth(index.try_into().ok()?),
        _ => None,
    }
}

/// On Linux every argument on the stack starts a word.
fn argument_word(storage: Obj<'_>) -> Option<usize> {
    let (storage_type, index) = (storage.get(&jdk::STORAGE_TYPE), storage.get(&jdk::STORAGE_INDEX));
    let position = usize::try_from(index).ok()?;
    match storage_type - STACK_STORAGE {
        0 => position.is_multiple_of(8).then_some(word::STACK + position / 8),
        1 => UNSEEN_WORDS.get(position).copied(),
        _ => register_word(storage_type.into(), index),
    }
}

fn result_register(storage: Obj<'_>) -> Option<usize> {
    let index = storage.get(&jdk::STORAGE_INDEX);
    match storage.get(&jdk::STORAGE_TYPE).into() {
        INTEGER => INTEGER_RESULTS.iter().position(|&each| each == index),
        VECTOR => (FLOAT_RESULT..FLOAT_RESULT + FLOAT_RESULTS).nth(index.try_into().ok()?),
        _ => None,
    }
}

/// For a `MethodType` and two arrays of `VMStorage`. The offset that follows a heap segment's array has no storage.
pub fn signature(method_type: Obj<'_>, arguments: Obj<'_>, results: Obj<'_>, is_critical: bool) -> Option<Signature> {
    let (parameters, result) = jdk::basic_types(method_type)?;
    let stored = parameters.zip(arguments.elements()).filter_map(|(parameter, storage)| Some((parameter, storage?)));
    let moves = stored.map(|(parameter, storage)| match parameter {
        BasicType::Reference => Move::new(is_critical.then_some(Passing::HeapPointer)?, argument_word(storage)?),
        _ => Move::new(Passing::Argument(parameter), argument_word(storage)?),
    });
    let buffered = results.elements().filter(|_| results.length() > 1).map(|storage| result_register(storage?));
    Some(Signature::new(moves.collect::<Option<_>>()?, result, buffered.collect::<Option<_>>()?, is_critical))
}
