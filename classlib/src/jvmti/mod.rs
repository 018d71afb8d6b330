//! The JVM Tool Interface, as far as the JDK's `libinstrument` calls it to run Java agents.
//!
//! It is laid out as the whole interface would be. A further function is a row in `table`, a further capability a bit in
//! `environment`, and a further event a variant in `events` with a call where it happens.

mod agents;
mod classes;
mod environment;
mod events;
mod table;

use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;

pub use agents::{attach_agent, load_agents};
pub use environment::new_environment;
pub use events::{start_agents, transform_definition};
use merapi_runtime::{Thread, Thrown, Unfit, thread};

/// The `jvmtiError`s in use.
#[derive(Clone, Copy)]
enum Error {
    InvalidObject = 20,
    InvalidClass = 21,
    InvalidClassFormat = 60,
    FailsVerification = 62,
    MethodAdded = 63,
    SchemaChanged = 64,
    HierarchyChanged = 66,
    MethodDeleted = 67,
    UnsupportedVersion = 68,
    NamesDoNotMatch = 69,
    ClassModifiersChanged = 70,
    MethodModifiersChanged = 71,
    ClassAttributeChanged = 72,
    UnmodifiableClass = 79,
    NotAvailable = 98,
    MustPossessCapability = 99,
    NullPointer = 100,
    IllegalArgument = 103,
    ClassLoaderUnsupported = 106,
    OutOfMemory = 110,
    WrongPhase = 112,
    Internal = 113,
    UnattachedThread = 115,
}

impl From<Unfit> for Error {
    fn from(unfit: Unfit) -> Error {
        match unfit {
            Unfit::Version => Error::UnsupportedVersion,
            Unfit::Format => Error::InvalidClassFormat,
            Unfit::Name => Error::NamesDoNotMatch,
            Unfit::Hierarchy => Error::HierarchyChanged,
            Unfit::Modifiers => Error::ClassModifiersChanged,
            Unfit::Attributes => Error::ClassAttributeChanged,
            Unfit::Fields => Error::SchemaChanged,
            Unfit::MethodAdded => Error::MethodAdded,
            Unfit::MethodDeleted => Error::MethodDeleted,
            Unfit::MethodModifiers => Error::MethodModifiersChanged,
            Unfit::Verification => Error::FailsVerification,
            Unfit::NoMemory => Error::OutOfMemory,
        }
    }
}

/// [`in_vm`] drops the exception.
impl From<Thrown> for Error {
    fn from(_: Thrown) -> Error {
        Error::Internal
    }
}

type Outcome<T = ()> = Result<T, Error>;

/// What every function gives: zero, or an error.
#[repr(transparent)]
struct Status(i32);

fn status(action: impl FnOnce() -> Outcome) -> Status {
    Status(action().map_or_else(|error| error as i32, |()| 0))
}

/// Where C wants a result.
type Out<'a, T> = Option<&'a mut MaybeUninit<T>>;

fn give<T>(place: Out<T>, value: T) -> Outcome {
    place.ok_or(Error::NullPointer)?.write(value);
    Ok(())
}

/// # Safety
/// `text` must be null or a C string that outlives the result.
unsafe fn text_from<'a>(text: *const c_char) -> Outcome<&'a [u8]> {
    // SAFETY: promised by the caller.
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_bytes()).ok_or(Error::NullPointer)
}

/// Runs `action` as part of the VM, for an agent. The handles that it makes become local references.
/// The tool interface neither throws nor minds an exception that is pending.
fn in_vm(action: impl FnOnce(&mut Thread) -> Outcome) -> Status {
    let apart_from_exceptions = |thread: &mut Thread| {
        let pending = thread.check().err().map(|thrown| thread.catch(thrown));
        let outcome = action(thread);
        thread.clear_exception();
        pending.inspect(|&exception| _ = thread.throw_object(exception));
        outcome
    };
    status(|| {
        events::require_live_phase()?;
        let mut thread = thread::current().ok_or(Error::UnattachedThread)?;
        // SAFETY: this is the current thread, and the VM runs C code only while it is safe.
        unsafe { thread.as_mut().reenter(apart_from_exceptions) }
    })
}
