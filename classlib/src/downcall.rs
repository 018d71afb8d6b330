//! Calling C from an interpreted frame, by a signature. Compiled code makes the same moves itself.

use std::mem::MaybeUninit;

use merapi_runtime::classfile::BasicType;
use merapi_runtime::native::{Passing, Reference, Results, Signature, word};
use merapi_runtime::{Arguments, Method, Obj, Result, Thread, Value};

use crate::arch;

/// Calls a C function on the arguments of `method`. `jni_function` counts only for the signature of a JNI function.
///
/// # Safety
/// The signature must fit the arguments, and the function the signature.
#[inline(always)]
pub unsafe fn call(
    thread: &mut Thread,
    signature: &Signature,
    jni_function: usize,
    method: &'static Method,
    arguments: Arguments,
) -> Result<Value> {
    let (mut words, mut next_slot) = ([MaybeUninit::<u64>::uninit(); word::COUNT], 0);
    let mut take = |basic_type: BasicType| {
        next_slot += basic_type.slots();
        // SAFETY: promised by the caller.
        unsafe { arguments.bits(next_slot - basic_type.slots()) }
    };
    // C may delete the references that it is given, so they are copies.
    let local = |object| Reference::of(thread.root_nullable(object)).0 as u64;
    for each in signature.moves() {
        words[each.word()].write(match each.passing {
            Passing::Function => jni_function as u64,
            Passing::Env => &raw const *thread as u64,
            Passing::Class => local(Some(method.class().mirror(thread))),
            Passing::Argument(BasicType::Reference) => {
                // SAFETY: the slot holds null or an object.
                local(unsafe { Obj::from_address(take(BasicType::Reference) as usize) })
            }
            Passing::Argument(primitive) => take(primitive),
            Passing::HeapPointer => take(BasicType::Reference).wrapping_add(take(BasicType::Long)),
            Passing::Skipped => take(BasicType::Reference),
        });
    }
    let [buffer, captured_state] = [word::RETURN_BUFFER, word::CAPTURED_STATE].map(|word| words[word]);
    let mut results = Results::default();
    // SAFETY: promised by the caller.
    let mut call = || unsafe {
        arch::call(words.as_ptr().cast(), signature.stack_words(), &mut results);
        signature.save_results(&results, buffer, captured_state);
    };
    if signature.is_critical() {
        call()
    } else {
        thread.blocking(call)
    };
    thread.check()?;
    // SAFETY: the function has returned these.
    Ok(unsafe { signature.result(thread, &results) })
}
