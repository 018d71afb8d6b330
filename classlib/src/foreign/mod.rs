//! The VM's side of the foreign linkers: `java.lang.foreign` since JDK 21, and JDK 17's incubating `CLinker`.
//!
//! The JDK classifies structures and variable arguments itself, and names a register or a place on the stack for each
//! piece. That becomes a `Signature`, as a JNI method's descriptor does. No machine code is made for one.

mod incubator;
mod storage;
mod thunks;
mod upcalls;

use merapi_runtime::native::Signature;
use merapi_runtime::{Arguments, Handle, Method, Result, Thread, Value, jdk};

pub use self::incubator::NATIVES as INCUBATOR_NATIVES;
pub use self::upcalls::{Incoming, answer};
use crate::binding::{Native, natives};
use crate::downcall;
use crate::jni::Stay;
use crate::unsafe_access::register_natives;

pub static NATIVES: &[Native] = natives! {
    "jdk/internal/foreign/abi/NativeEntryPoint" {
        "registerNatives" "()V" => register_natives;
        "makeDowncallStub"
            "(Ljava/lang/invoke/MethodType;Ljdk/internal/foreign/abi/ABIDescriptor;[Ljdk/internal/foreign/abi/VMStorage;\
             [Ljdk/internal/foreign/abi/VMStorage;ZIZ)J" => make_downcall;
        // Signatures are shared, and stay.
        "freeDowncallStub0" "(J)Z" => |_: &mut Thread, _: i64| Ok(true);
    }
    "jdk/internal/foreign/abi/UpcallLinker" {
        "registerNatives" "()V" => register_natives;
        "makeUpcallStub"
            "(Ljava/lang/invoke/MethodHandle;Ljdk/internal/foreign/abi/ABIDescriptor;\
             Ljdk/internal/foreign/abi/UpcallLinker$CallRegs;ZJ)J" => make_upcall;
    }
    "jdk/internal/foreign/abi/UpcallStubs" {
        "registerNatives" "()V" => register_natives;
        "freeUpcallStub0" "(J)Z" => upcalls::free;
    }
};

fn require_known<T>(thread: &mut Thread, understood: Option<T>) -> Result<T> {
    understood.ok_or_else(|| thread.throw(&jdk::ILLEGAL_ARGUMENT_EXCEPTION, "Not a call that the C convention allows"))
}

fn interned(thread: &mut Thread, signature: Option<Signature>) -> Result<&'static Signature> {
    require_known(thread, signature).map(|signature| signature.intern().get())
}

/// The storages say too whether there is a return buffer, and whether to capture `errno`, which is all that Linux has.
#[expect(clippy::too_many_arguments, reason = "they are those of the Java method")]
fn make_downcall(
    thread: &mut Thread,
    method_type: Handle,
    _convention: Handle,
    arguments: Handle,
    results: Handle,
    _has_buffer: bool,
    _captured_state: i32,
    needs_transition: bool,
) -> Result<i64> {
    let [method_type, arguments, results] = [method_type, arguments, results].map(|each| each.get(thread));
    let signature = storage::signature(method_type, arguments, results, !needs_transition);
    interned(thread, signature).map(|signature| &raw const *signature as i64)
}

fn make_upcall(
    thread: &mut Thread,
    target: Handle,
    _convention: Handle,
    registers: Handle,
    _: bool,
    _: i64,
) -> Result<i64> {
    let describe = || {
        let [arguments, results] =
            [&jdk::CALL_REGISTERS_ARGUMENTS, &jdk::CALL_REGISTERS_RESULTS].map(|each| registers.get(thread).get(each));
        storage::signature(target.get(thread).get(&jdk::HANDLE_TYPE)?, arguments?, results?, false)
    };
    let signature = describe();
    let signature = interned(thread, signature)?;
    upcalls::create(thread, target, upcalls::Form::Direct(signature), Stay::UntilExit)
}

/// `MethodHandle.linkToNative` of any descriptor, where the compiler has not made the call itself.
pub fn link_to_native(thread: &mut Thread, method: &'static Method, arguments: Arguments) -> Result<Value> {
    // SAFETY: the JDK passes an entry point last.
    let entry_point = unsafe { arguments.handle(method.parameter_slots() - 1) };
    let signature = entry_point.and_then(|entry_point| jdk::downcall_signature(entry_point.get(thread)));
    let signature = require_known(thread, signature)?;
    // SAFETY: the JDK made the entry point for these arguments, and the program answers for the function.
    unsafe { downcall::call(thread, &signature, 0, method, arguments) }
}
