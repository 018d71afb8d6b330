//! Calling a JNI function. Where each argument goes is worked out once, when the method is bound.

use std::mem::MaybeUninit;
use std::sync::atomic::Ordering;

use merapi_runtime::classfile::BasicType;
use merapi_runtime::{Arguments, Method, NativeFunction, Result, Thread, Value};

use super::types::value_from_c;
use crate::arch::{self, FLOAT_REGISTERS, INTEGER_REGISTERS};
use crate::binding::Reference;

/// Positions among the words that [`arch::call`] takes.
const ENV: usize = FLOAT_REGISTERS;
const RECEIVER_OR_CLASS: usize = ENV + 1;
const STACK: usize = FLOAT_REGISTERS + INTEGER_REGISTERS;
/// A method has at most 255 parameters.
const WORDS: usize = STACK + 255;

struct Downcall {
    function: usize,
    moves: &'static [Move],
    stack_words: usize,
}

#[derive(Clone, Copy)]
struct Move {
    slot: u8,
    is_reference: bool,
    word: u16,
}

/// The moves for a method's arguments, and how many of them go on the stack.
fn plan(method: &Method) -> (Vec<Move>, usize) {
    let mut floats = 0..FLOAT_REGISTERS;
    let mut integers = RECEIVER_OR_CLASS + usize::from(method.access.is_static())..STACK;
    let (mut moves, mut slot, mut stack_words) = (Vec::new(), 0, 0);
    for basic_type in method.parameter_types() {
        let is_float = matches!(basic_type, BasicType::Float | BasicType::Double);
        let word = if is_float { floats.next() } else { integers.next() }.unwrap_or(STACK + stack_words);
        stack_words += usize::from(word >= STACK);
        moves.push(Move { slot: slot as u8, is_reference: basic_type == BasicType::Reference, word: word as u16 });
        slot += basic_type.slots();
    }
    (moves, stack_words)
}

/// Makes the JNI function at `function` the body of `method`.
pub fn bind(thread: &mut Thread, method: &'static Method, function: usize) -> Result<NativeFunction> {
    let (arena, (moves, stack_words)) = (&method.class().cohort.arena, plan(method));
    let downcall =
        arena.place_all(moves.into_iter()).and_then(|moves| arena.place(Downcall { function, moves, stack_words }));
    let downcall = thread.require_metadata(downcall)?;
    method.native_data.store(&raw const *downcall as usize, Ordering::Release);
    method.set_native(Some(call));
    Ok(call)
}

fn call(thread: &mut Thread, method: &'static Method, arguments: Arguments) -> Result<Value> {
    // SAFETY: `bind` stored this before it made `call` the method's function.
    let downcall = unsafe { &*(method.native_data.load(Ordering::Acquire) as *const Downcall) };
    let mut words = [MaybeUninit::<u64>::uninit(); WORDS];
    words[ENV].write(&raw mut *thread as u64);
    // C may delete the references that it is given, so they are copies.
    if method.access.is_static() {
        words[RECEIVER_OR_CLASS].write(thread.root(method.class().mirror(thread)).slot() as u64);
    }
    for &Move { slot, is_reference, word } in downcall.moves {
        let bits = if is_reference {
            // SAFETY: the move was planned from the method's descriptor.
            let argument = unsafe { arguments.handle(slot.into()) };
            Reference::of(argument.map(|argument| thread.root(argument.get(thread)))).0 as u64
        } else {
            // SAFETY: as above.
            unsafe { arguments.bits(slot.into()) }
        };
        words[usize::from(word)].write(bits);
    }
    // SAFETY: the library that bound the function answers for its signature.
    let returned =
        thread.blocking(|| unsafe { arch::call(downcall.function, words.as_ptr().cast(), downcall.stack_words) });
    thread.check()?;
    let is_float = matches!(method.return_type(), BasicType::Float | BasicType::Double);
    let bits = if is_float { returned.float.to_bits() } else { returned.integer };
    // SAFETY: as above.
    Ok(unsafe { value_from_c(thread, method.return_type(), bits) })
}
