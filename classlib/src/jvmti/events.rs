//! The phases of the VM, and the events that agents hear of.

use std::borrow::Cow;
use std::ffi::{CString, c_char};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering};

use merapi_runtime::classfile::descriptor;
use merapi_runtime::{
    Class, Definition, Handle, Loader, Module, Result, Thread, Transformed, known_classes, known_methods,
};

use super::environment::{Capability, Environment, deallocate};
use super::{Error, Out, Outcome, Status, give, status};
use crate::binding::{Env, Reference};
use crate::jni::items;

const PHASE_ON_LOAD: i32 = 1;
const PHASE_LIVE: i32 = 4;
/// The number of the first event, whose callback is the first in a `jvmtiEventCallbacks`.
const FIRST_EVENT: i32 = 50;

known_classes! {
    pub(super) MODULES = "jdk/internal/module/Modules";
}

known_methods! {
    TRANSFORMED_BY_AGENT = MODULES."transformedByAgent" "(Ljava/lang/Module;)V";
}

/// The events that are sent, each by its distance from the first.
#[derive(Clone, Copy)]
enum Event {
    VmInit = 0,
    ClassFileLoadHook = 4,
}

const EVENTS: [Event; 2] = [Event::VmInit, Event::ClassFileLoadHook];

type VmInit = unsafe extern "C" fn(&Environment, Env, Reference);
type ClassFileLoadHook = unsafe extern "C" fn(
    &Environment,
    Env,
    Reference,
    Reference,
    *const c_char,
    Reference,
    i32,
    *const u8,
    &mut i32,
    &mut *mut u8,
);

/// No event is sent until the JDK has booted.
static IS_LIVE: AtomicBool = AtomicBool::new(false);
/// Spares a run without agents the list of environments.
static IS_ANY_ENABLED: AtomicBool = AtomicBool::new(false);

#[derive(Default)]
pub(super) struct Subscriptions {
    enabled: AtomicU64,
    callbacks: [AtomicUsize; Event::ClassFileLoadHook as usize + 1],
}

/// The environments that want `event`, each with the address of its callback.
fn subscribers(event: Event) -> Vec<(&'static Environment, usize)> {
    let subscription = |environment: &'static Environment| {
        let Subscriptions { enabled, callbacks } = &environment.subscriptions;
        let callback = callbacks[event as usize].load(Ordering::Acquire);
        (enabled.load(Ordering::Acquire) >> event as u32 & 1 != 0 && callback != 0).then_some((environment, callback))
    };
    Environment::all().into_iter().filter_map(subscription).collect()
}

pub(super) fn is_live() -> bool {
    IS_LIVE.load(Ordering::Acquire)
}

pub(super) fn require_live_phase() -> Outcome {
    is_live().then_some(()).ok_or(Error::WrongPhase)
}

pub(super) extern "C" fn phase(_: &Environment, result: Out<i32>) -> Status {
    status(|| give(result, if is_live() { PHASE_LIVE } else { PHASE_ON_LOAD }))
}

pub(super) unsafe extern "C" fn set_callbacks(environment: &Environment, table: *const usize, size: i32) -> Status {
    // SAFETY: the agent passes null, or a structure of function pointers with this size.
    let table = unsafe { items(table, size / size_of::<usize>() as i32) };
    for (index, callback) in environment.subscriptions.callbacks.iter().enumerate() {
        callback.store(table.get(index).copied().unwrap_or(0), Ordering::Release);
    }
    Status(0)
}

/// Events can be turned on and off only for all threads, which null stands for.
pub(super) extern "C" fn set_mode(environment: &Environment, enable: i32, number: i32, thread: Reference) -> Status {
    status(|| {
        let event = EVENTS.into_iter().find(|&event| FIRST_EVENT + event as i32 == number && thread.0 == 0);
        let (bit, enabled) = (1 << event.ok_or(Error::NotAvailable)? as u32, &environment.subscriptions.enabled);
        IS_ANY_ENABLED.store(true, Ordering::Release);
        match enable {
            0 => enabled.fetch_and(!bit, Ordering::AcqRel),
            _ => enabled.fetch_or(bit, Ordering::AcqRel),
        };
        Ok(())
    })
}

/// Calls an agent as native code, with local references to `objects`. An exception that it leaves is dropped.
fn call_agent<const N: usize>(
    thread: &mut Thread,
    objects: [Option<Handle>; N],
    call: impl FnOnce(Env, [Reference; N]),
) {
    thread.scope(|thread| {
        let references = objects.map(|object| Reference::of(object.map(|object| thread.root(object.get(thread)))));
        let env = Env::from(&mut *thread);
        thread.blocking(|| call(env, references));
        thread.clear_exception();
    });
}

/// Begins the live phase. `libinstrument` now calls each agent's `premain`.
pub fn start_agents(thread: &mut Thread) {
    IS_LIVE.store(true, Ordering::Release);
    for (environment, callback) in subscribers(Event::VmInit) {
        let object = thread.root_nullable(thread.object());
        // SAFETY: the callback has this type in jvmti.h.
        call_agent(thread, [object], |env, [object]| unsafe {
            std::mem::transmute::<usize, VmInit>(callback)(environment, env, object);
        });
    }
}

/// A class file on its way into the VM.
pub(super) struct Arrival<'a> {
    pub loader: &'static Loader,
    pub name: Option<&'a [u8]>,
    pub protection_domain: Option<Handle>,
    pub redefined: Option<&'static Class>,
    /// Whether the agents that cannot retransform have seen these bytes already.
    pub is_retransformation: bool,
}

/// What agents make of a class that is about to be defined. `None` if they leave it as it is.
pub fn transform_definition(thread: &mut Thread, definition: &Definition) -> Result<Option<Transformed>> {
    if !IS_ANY_ENABLED.load(Ordering::Acquire) || !is_live() || definition.hidden.is_some() || thread.is_tentative {
        return Ok(None);
    }
    let &Definition { loader, name, bytes, protection_domain, .. } = definition;
    let arrival = Arrival { loader, name, protection_domain, redefined: None, is_retransformation: false };
    Ok(Some(arrival.transform(thread, bytes)?).filter(|new| !std::ptr::eq(new.bytes, bytes)))
}

impl Arrival<'_> {
    /// Passes the bytes through the agents that cannot retransform, and then through those that can.
    pub fn transform(&self, thread: &mut Thread, original: &'static [u8]) -> Result<Transformed> {
        let (later, first): (Vec<_>, _) = subscribers(Event::ClassFileLoadHook)
            .into_iter()
            .partition(|(environment, _)| environment.has(Capability::RetransformClasses));
        let base = if self.is_retransformation { original } else { self.pass_through(thread, first, original)? };
        let bytes = self.pass_through(thread, later, base)?;
        if let Some(name) = self.name.filter(|_| self.redefined.is_some() || !std::ptr::eq(bytes, original)) {
            let package = self.loader.find_package(descriptor::package_of(name));
            package.map_or(Ok(()), |package| let_read_agents(thread, package.module()))?;
        }
        Ok(Transformed { bytes, base })
    }

    fn pass_through(
        &self,
        thread: &mut Thread,
        agents: Vec<(&Environment, usize)>,
        original: &'static [u8],
    ) -> Result<&'static [u8]> {
        let bytes = agents.into_iter().fold(Cow::Borrowed(original), |bytes, (environment, callback)| {
            self.offer(thread, environment, callback, &bytes).map_or(bytes, Cow::Owned)
        });
        match bytes {
            Cow::Owned(new) if new != original => {
                thread.require_metadata(self.loader.cohort.arena.place_all(new.into_iter()))
            }
            _ => Ok(original),
        }
    }

    fn offer(&self, thread: &mut Thread, environment: &Environment, callback: usize, bytes: &[u8]) -> Option<Vec<u8>> {
        let name = self.name.and_then(|name| CString::new(name).ok());
        let name = name.as_ref().map_or(std::ptr::null(), |name| name.as_ptr());
        let loader = thread.root_nullable(self.loader.object(thread));
        let objects = [self.redefined.map(Class::mirror_handle), loader, self.protection_domain];
        let mut replacement = None;
        // SAFETY: the callback has this type in jvmti.h. It leaves null, or a block of this length from `Allocate`.
        call_agent(thread, objects, |env, [class, loader, domain]| unsafe {
            let hook = std::mem::transmute::<usize, ClassFileLoadHook>(callback);
            let (size, mut new_size, mut new) = (bytes.len() as i32, 0, std::ptr::null_mut());
            hook(environment, env, class, loader, name, domain, size, bytes.as_ptr(), &mut new_size, &mut new);
            replacement = (!new.is_null()).then(|| items(new.cast_const(), new_size).to_vec());
            deallocate(environment, new);
        });
        replacement
    }
}

/// Code that an agent has changed may call the agent's classes, which are in the unnamed modules of two loaders.
fn let_read_agents(thread: &mut Thread, module: &'static Module) -> Result<()> {
    let appended = Loader::boot().unnamed_module();
    if module.reads(appended) {
        return Ok(());
    }
    // This comes first, since the call may load further classes of the module.
    module.add_reads(Some(appended));
    let object = thread.root_nullable(module.object(thread));
    TRANSFORMED_BY_AGENT.call(thread, &[object.into()]).map(drop)
}
