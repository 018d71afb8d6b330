//! Method handles as C functions.

use merapi_runtime::native::{Passing, Results, Signature, value_from_c, word};
use merapi_runtime::{Handle, Result, Root, Thread, Value, jdk, vm};
use parking_lot::Mutex;
use smallvec::SmallVec;

use super::incubator::BufferLayout;
use super::thunks::{Cell, Thunks};
use crate::jni::{self, Stay};

/// How the method handle takes its arguments.
#[derive(Clone, Copy)]
pub enum Form {
    Direct(&'static Signature),
    Buffered(BufferLayout),
}

#[derive(Clone, Copy)]
pub struct Upcall {
    target: Root,
    form: Form,
    stay: Stay,
}

/// What the entry lays out on the stack.
#[repr(C)]
pub struct Incoming {
    pub(crate) registers: [u64; word::EXTRA + 1],
    /// The first argument on the stack.
    pub(crate) stack: *const u64,
    pub(crate) results: Results,
}

static THUNKS: Mutex<Thunks<Upcall>> = Mutex::new(Thunks::new());

/// Gives the address of a C function that calls `target`.
pub fn create(thread: &mut Thread, target: Handle, form: Form, stay: Stay) -> Result<i64> {
    let target = vm().roots.add(Some(target.get(thread)));
    let target = thread.require_metadata(target)?;
    let thunk = THUNKS.lock().add(Upcall { target, form, stay });
    thunk.map(|address| address as i64).map_err(|error| {
        vm().roots.remove(target);
        thread.throw(&jdk::OUT_OF_MEMORY_ERROR, format_args!("Failed to allocate upcall stub: {error}"))
    })
}

pub fn free(_: &mut Thread, address: i64) -> Result<bool> {
    let upcall = THUNKS.lock().remove(address as usize);
    Ok(upcall.inspect(|upcall| vm().roots.remove(upcall.target)).is_some())
}

/// C cannot be told of a failure, so the process ends, as the linker's specification says.
fn fail(cause: &str) -> ! {
    merapi_runtime::report!("FATAL ERROR in an upcall: {cause}");
    std::process::abort()
}

/// Where the entry goes, on any thread.
///
/// # Safety
/// `cell` must be that of the thunk that C has called, with the arguments that it was made for.
pub unsafe extern "C" fn answer(cell: *const (), incoming: &mut Incoming) {
    // SAFETY: promised by the caller. The upcall is copied, since it may free itself.
    let upcall = unsafe { &*cell.cast::<Cell<Upcall>>() }.data.as_deref().copied();
    let upcall = upcall.unwrap_or_else(|| fail("its arena has been closed"));
    // On x86-64, a function gives back the address at which it was told to put a large result.
    incoming.results = [incoming.registers[word::INTEGERS.start], 0, 0, 0, 0, 0];
    let answered = jni::while_attached(upcall.stay, |mut env| {
        // SAFETY: it is the current thread.
        let thread = unsafe { env.as_mut() };
        if thread.is_running() {
            fail("it comes from a critical function");
        }
        // SAFETY: the thread is in native code, and the rest is promised by the caller.
        unsafe { thread.reenter(|thread| thread.scope(|thread| run(thread, upcall, incoming))) }
    });
    answered.unwrap_or_else(|| fail("the thread could not join the VM"))
}

/// # Safety
/// C must have passed the arguments of the upcall.
unsafe fn run(thread: &mut Thread, upcall: Upcall, incoming: &mut Incoming) {
    // A JNI function may have thrown before it came here.
    let pending = thread.check().err().map(|thrown| thread.catch(thrown));
    let target = upcall.target.load(thread).unwrap_or_else(|| fail("its arena has been closed"));
    let outcome = match upcall.form {
        // SAFETY: promised by the caller.
        Form::Direct(signature) => unsafe { call_directly(thread, target, signature, incoming) },
        Form::Buffered(layout) => layout.call_up(thread, target, incoming),
    };
    if outcome.is_err() {
        let _ = jni::describe_exception(thread);
        fail("it has thrown an exception");
    }
    pending.map(|exception| thread.throw_object(exception));
}

/// # Safety
/// C must have passed the arguments of the signature.
unsafe fn call_directly(
    thread: &mut Thread,
    target: Handle,
    signature: &Signature,
    incoming: &mut Incoming,
) -> Result<()> {
    let mut buffer = [0u64; 2 * size_of::<Results>() / 8];
    let mut arguments: SmallVec<[Value; 12]> = SmallVec::from_slice(&[target.into()]);
    for each in signature.moves() {
        let Passing::Argument(basic_type) = each.passing else { unreachable!("an upcall takes only primitives") };
        let bits = match each.word() {
            word::RETURN_BUFFER => buffer.as_mut_ptr() as u64,
            // SAFETY: promised by the caller.
            word @ word::STACK.. => unsafe { incoming.stack.add(word - word::STACK).read() },
            word => incoming.registers[word],
        };
        // SAFETY: it is a primitive.
        arguments.push(unsafe { value_from_c(thread, basic_type, bits) });
    }
    let entry = jdk::handle_entry(target.get(thread)).ok_or_else(|| thread.throw_null_pointer())?;
    match thread.call(entry, &arguments)? {
        Value::Void => {
            signature.buffered_registers().for_each(|(register, at)| incoming.results[register] = buffer[at])
        }
        result => incoming.results[signature.result_register()] = result.bits(thread),
    }
    Ok(())
}
