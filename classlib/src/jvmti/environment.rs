//! An agent's `jvmtiEnv`: its capabilities, its storage, and the memory that it shares with the VM.

use std::cell::RefCell;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};

use parking_lot::Mutex;

use super::events::Subscriptions;
use super::{Error, Out, Outcome, Status, give, status, table};
use crate::binding::Reference;
use crate::library::library;

const INTERFACE_MASK: i32 = 0x7000_0000;
const TOOL_INTERFACE: i32 = 0x3000_0000;

/// The position of a bit in `jvmtiCapabilities`.
#[derive(Clone, Copy)]
pub enum Capability {
    RedefineClasses = 9,
    MaintainOriginalMethodOrder = 15,
    RetransformClasses = 37,
}

const POTENTIAL: u64 = 1 << Capability::RedefineClasses as u32
    | 1 << Capability::MaintainOriginalMethodOrder as u32
    | 1 << Capability::RetransformClasses as u32;

/// A `jvmtiCapabilities`, whose bit fields fill each word from its lowest bit.
#[repr(C)]
pub struct Capabilities([u32; 4]);

impl From<u64> for Capabilities {
    fn from(bits: u64) -> Capabilities {
        Capabilities([bits as u32, (bits >> 32) as u32, 0, 0])
    }
}

/// It is never freed, since an event may be on its way to one that has been disposed of.
#[derive(Default)]
#[repr(C)]
pub struct Environment {
    functions: usize,
    capabilities: AtomicU64,
    storage: AtomicUsize,
    pub(super) subscriptions: Subscriptions,
}

/// In the order in which they were made, which is the order in which they get events.
static ENVIRONMENTS: Mutex<Vec<&'static Environment>> = Mutex::new(Vec::new());

thread_local! {
    /// What the current thread has stored, by the address of the environment.
    static THREAD_STORAGE: RefCell<Vec<(usize, usize)>> = const { RefCell::new(Vec::new()) };
}

/// The address of a new `jvmtiEnv`, if `GetEnv` has asked for a version of this interface.
pub fn new_environment(version: i32) -> Option<usize> {
    let major = (version & !INTERFACE_MASK) >> 16;
    if version & INTERFACE_MASK != TOOL_INTERFACE || !(1..=library().jdk.feature_version as i32).contains(&major) {
        return None;
    }
    let environment = Box::leak(Box::new(Environment { functions: table::functions(), ..Environment::default() }));
    ENVIRONMENTS.lock().push(environment);
    Some(environment.address())
}

impl Environment {
    pub(super) fn all() -> Vec<&'static Environment> {
        ENVIRONMENTS.lock().clone()
    }

    fn address(&self) -> usize {
        std::ptr::from_ref(self) as usize
    }

    pub(super) fn has(&self, capability: Capability) -> bool {
        self.capabilities.load(Ordering::Relaxed) >> capability as u32 & 1 != 0
    }

    pub(super) fn require(&self, capability: Capability) -> Outcome {
        self.has(capability).then_some(()).ok_or(Error::MustPossessCapability)
    }
}

pub(super) extern "C" fn dispose(environment: &Environment) -> Status {
    ENVIRONMENTS.lock().retain(|other| !std::ptr::eq(*other, environment));
    Status(0)
}

pub(super) extern "C" fn potential_capabilities(_: &Environment, result: Out<Capabilities>) -> Status {
    status(|| give(result, POTENTIAL.into()))
}

pub(super) extern "C" fn capabilities(environment: &Environment, result: Out<Capabilities>) -> Status {
    status(|| give(result, environment.capabilities.load(Ordering::Relaxed).into()))
}

pub(super) extern "C" fn add_capabilities(environment: &Environment, wanted: Option<&Capabilities>) -> Status {
    status(|| {
        let &Capabilities([low, high, ..]) = wanted.ok_or(Error::NullPointer)?;
        let wanted = Some(u64::from(low) | u64::from(high) << 32).filter(|wanted| wanted & !POTENTIAL == 0);
        environment.capabilities.fetch_or(wanted.ok_or(Error::NotAvailable)?, Ordering::Relaxed);
        Ok(())
    })
}

pub(super) extern "C" fn storage(environment: &Environment, result: Out<usize>) -> Status {
    status(|| give(result, environment.storage.load(Ordering::Acquire)))
}

pub(super) extern "C" fn set_storage(environment: &Environment, value: usize) -> Status {
    environment.storage.store(value, Ordering::Release);
    Status(0)
}

/// Only the storage of the current thread, which null stands for, can be reached.
fn with_thread_storage<R>(
    environment: &Environment,
    thread: Reference,
    act: impl FnOnce(&mut usize) -> R,
) -> Outcome<R> {
    let find = |entries: &RefCell<Vec<(usize, usize)>>| {
        let (mut entries, key) = (entries.borrow_mut(), environment.address());
        let index = entries.iter().position(|entry| entry.0 == key).unwrap_or_else(|| {
            entries.push((key, 0));
            entries.len() - 1
        });
        act(&mut entries[index].1)
    };
    (thread.0 == 0).then(|| THREAD_STORAGE.try_with(find).ok()).flatten().ok_or(Error::NotAvailable)
}

pub(super) extern "C" fn thread_storage(environment: &Environment, thread: Reference, result: Out<usize>) -> Status {
    status(|| give(result, with_thread_storage(environment, thread, |value| *value)?))
}

pub(super) extern "C" fn set_thread_storage(environment: &Environment, thread: Reference, new: usize) -> Status {
    status(|| with_thread_storage(environment, thread, |value| *value = new))
}

/// Memory for the agent to give back through [`deallocate`]. It is null for a size of zero.
pub(super) fn reserve<T>(count: usize) -> Outcome<*mut T> {
    // SAFETY: the call has no precondition.
    let memory = if count == 0 { std::ptr::null_mut() } else { unsafe { libc::calloc(count, size_of::<T>()) } };
    (count == 0 || !memory.is_null()).then_some(memory.cast()).ok_or(Error::OutOfMemory)
}

pub(super) extern "C" fn allocate(_: &Environment, size: i64, result: Out<*mut u8>) -> Status {
    status(|| give(result, reserve(size.try_into().map_err(|_| Error::IllegalArgument)?)?))
}

pub(super) unsafe extern "C" fn deallocate(_: &Environment, memory: *mut u8) -> Status {
    // SAFETY: the agent passes null or what `reserve` gave it.
    unsafe { libc::free(memory.cast()) };
    Status(0)
}
