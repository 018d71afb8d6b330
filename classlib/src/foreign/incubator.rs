//! JDK 17's `CLinker`. A call that fits the registers and has one result goes as in later JDKs. For any other, Java
//! code reads and writes a buffer with a place for each register.

use merapi_runtime::jdk::{self, INCUBATOR_UPCALL_HANDLER};
use merapi_runtime::native::arch::FLOAT_RESULTS;
use merapi_runtime::native::{FLOAT_RESULT, Move, Passing, Results, Signature, word};
use merapi_runtime::{Handle, Obj, Reference, Result, Thread, known_methods};

use super::storage::register_word;
use super::upcalls::{self, Form, Incoming};
use super::{interned, require_known};
use crate::arch;
use crate::binding::{Native, natives};
use crate::jni::{Stay, items};
use crate::unsafe_access::register_natives;

pub static NATIVES: &[Native] = natives! {
    "jdk/internal/invoke/NativeEntryPoint" {
        "registerNatives" "()V" => register_natives;
        "vmStorageToVMReg" "(II)J" => word_of;
    }
    "jdk/internal/foreign/abi/ProgrammableInvoker" {
        "registerNatives" "()V" => register_natives;
        "generateAdapter" "(Ljdk/internal/foreign/abi/ABIDescriptor;Ljdk/internal/foreign/abi/BufferLayout;)J" => adapter;
        "invokeNative" "(JJ)V" => call_down;
    }
    "jdk/internal/foreign/abi/ProgrammableUpcallHandler" {
        "registerNatives" "()V" => register_natives;
        "supportsOptimizedUpcalls" "()Z" => |_: &mut Thread| Ok(true);
        "allocateOptimizedUpcallStub"
            "(Ljava/lang/invoke/MethodHandle;Ljdk/internal/foreign/abi/ABIDescriptor;\
             Ljdk/internal/foreign/abi/ProgrammableUpcallHandler$CallRegs;)J" => direct_upcall;
        "allocateUpcallStub"
            "(Ljava/lang/invoke/MethodHandle;Ljdk/internal/foreign/abi/ABIDescriptor;\
             Ljdk/internal/foreign/abi/BufferLayout;)J" => buffered_upcall;
    }
};

known_methods! {
    INVOKE = INCUBATOR_UPCALL_HANDLER."invoke" "(Ljava/lang/invoke/MethodHandle;J)V";
}

/// The first words of every buffer.
const FUNCTION: usize = 0;
const STACK_BYTES: usize = 1;
const STACK_ADDRESS: usize = 2;

/// Where in a buffer, in words, the integer and the vector registers begin. Each of the latter takes two.
#[derive(Clone, Copy)]
pub struct BufferLayout {
    arguments: [u8; 2],
    results: [u8; 2],
    size: u8,
}

impl BufferLayout {
    fn read(layout: Obj<'_>) -> Option<BufferLayout> {
        let words = |bytes: i64| u8::try_from(bytes / 8).ok();
        let starts = |field: &jdk::KnownField<Reference>| match *layout.get(field)?.as_slice() {
            [integers, vectors, ..] => Some([words(integers)?, words(vectors)?]),
            _ => None,
        };
        Some(BufferLayout {
            arguments: starts(&jdk::BUFFER_LAYOUT_ARGUMENT_OFFSETS)?,
            results: starts(&jdk::BUFFER_LAYOUT_RESULT_OFFSETS)?,
            size: words(layout.get(&jdk::BUFFER_LAYOUT_SIZE))?,
        })
    }

    fn of(thread: &mut Thread, layout: Handle) -> Result<BufferLayout> {
        let layout = BufferLayout::read(layout.get(thread));
        require_known(thread, layout)
    }

    /// Each word that is a register, with its place in the buffer.
    fn argument_places(self) -> impl Iterator<Item = (usize, usize)> {
        let [integers, vectors] = self.arguments.map(usize::from);
        (word::INTEGERS.start..=word::EXTRA).zip(integers..).chain(word::FLOATS.zip((vectors..).step_by(2)))
    }

    fn result_places(self) -> impl Iterator<Item = (usize, usize)> {
        let [integers, vectors] = self.results.map(usize::from);
        (0..FLOAT_RESULT).zip(integers..).chain((FLOAT_RESULT..).zip((vectors..).step_by(2)).take(FLOAT_RESULTS))
    }

    pub(super) fn call_up(self, thread: &mut Thread, target: Handle, incoming: &mut Incoming) -> Result<()> {
        let mut buffer = vec![0; self.size.into()];
        buffer[STACK_ADDRESS] = incoming.stack as u64;
        self.argument_places().for_each(|(word, at)| buffer[at] = incoming.registers[word]);
        self.result_places().for_each(|(register, at)| buffer[at] = incoming.results[register]);
        INVOKE.call(thread, &[target.into(), (buffer.as_mut_ptr() as i64).into()])?;
        self.result_places().for_each(|(register, at)| incoming.results[register] = buffer[at]);
        Ok(())
    }
}

/// The JDK asks this about result registers too, and the type of the result makes that answer needless.
fn word_of(thread: &mut Thread, storage_type: i32, index: i32) -> Result<i64> {
    require_known(thread, register_word(storage_type, index)).map(|word| word as i64)
}

/// The JDK asks once, and keeps the answer for good.
fn adapter(thread: &mut Thread, _convention: Handle, layout: Handle) -> Result<i64> {
    BufferLayout::of(thread, layout).map(|layout| Box::into_raw(Box::new(layout)) as i64)
}

fn call_down(thread: &mut Thread, adapter: i64, buffer: i64) -> Result<()> {
    // SAFETY: the JDK passes what `adapter` gave it, and a buffer of that layout which names the words for the stack.
    let (layout, buffer, stack) = unsafe {
        let layout = *(adapter as *const BufferLayout);
        let buffer = std::slice::from_raw_parts_mut(buffer as *mut u64, layout.size.into());
        let stack = items(buffer[STACK_ADDRESS] as *const u64, (buffer[STACK_BYTES] / 8) as i32);
        (layout, buffer, stack)
    };
    let (mut words, mut results) = ([&[0; word::STACK], stack, &[0]].concat(), Results::default());
    words[word::FUNCTION] = buffer[FUNCTION];
    layout.argument_places().for_each(|(word, at)| words[word] = buffer[at]);
    // SAFETY: the program answers for the function.
    thread.blocking(|| unsafe { arch::call(words.as_ptr(), stack.len().next_multiple_of(2), &mut results) });
    layout.result_places().for_each(|(register, at)| buffer[at] = results[register]);
    thread.check()
}

fn upcall_signature(target: Obj<'_>, registers: Obj<'_>) -> Option<Signature> {
    let (parameters, result) = jdk::basic_types(target.get(&jdk::HANDLE_TYPE)?)?;
    let storages = registers.get(&jdk::INCUBATOR_CALL_REGISTERS_ARGUMENTS)?.elements().flatten();
    let moves = parameters.zip(storages).map(|(parameter, storage)| {
        let word = register_word(storage.get(&jdk::INCUBATOR_STORAGE_TYPE), storage.get(&jdk::INCUBATOR_STORAGE_INDEX));
        Move::new(Passing::Argument(parameter), word?)
    });
    Some(Signature::new(moves.collect::<Option<_>>()?, result, Vec::new(), false))
}

fn direct_upcall(thread: &mut Thread, target: Handle, _convention: Handle, registers: Handle) -> Result<i64> {
    let signature = upcall_signature(target.get(thread), registers.get(thread));
    let signature = interned(thread, signature)?;
    upcalls::create(thread, target, Form::Direct(signature), Stay::OneCall)
}

fn buffered_upcall(thread: &mut Thread, target: Handle, _convention: Handle, layout: Handle) -> Result<i64> {
    let layout = BufferLayout::of(thread, layout)?;
    upcalls::create(thread, target, Form::Buffered(layout), Stay::OneCall)
}
