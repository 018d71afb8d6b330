//! Linking and initialising a class, as in JVMS 5.4 and 5.5.

use std::sync::LazyLock;
use std::sync::atomic::Ordering;

use foldhash::HashMap;
use merapi_classfile::{ClassFile, Constant};
use parking_lot::{Condvar, Mutex};

use super::Class;
use crate::{Handle, Result, Root, Thread, Value, jdk, link, string, verification};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(u8)]
pub enum InitState {
    Loaded,
    Linked,
    Initializing,
    Failed,
    Initialized,
}

#[derive(Default)]
struct Progress {
    /// The OS id of the thread that runs each initialiser.
    initializers: HashMap<&'static Class, i32>,
    /// What later uses of a failed class give as their cause.
    failures: HashMap<&'static Class, Root>,
}

static PROGRESS: LazyLock<Mutex<Progress>> = LazyLock::new(Mutex::default);
static INITIALIZER_ENDED: Condvar = Condvar::new();

pub(super) fn forget_dead() {
    PROGRESS.lock().failures.retain(|class, _| !class.cohort.is_dead());
}

impl Class {
    pub fn state(&self) -> InitState {
        use InitState::*;
        [Loaded, Linked, Initializing, Failed, Initialized][usize::from(self.state.load(Ordering::Acquire))]
    }

    #[inline(always)]
    pub fn is_initialized(&self) -> bool {
        self.state.load(Ordering::Acquire) == InitState::Initialized as u8
    }

    /// Verifies and prepares the class and its supertypes. Threads may do this side by side.
    pub fn link(&'static self, thread: &mut Thread) -> Result<()> {
        if self.state() >= InitState::Linked {
            return Ok(());
        }
        if thread.stack.is_exhausted(thread.stack.free) {
            return Err(thread.throw_stack_overflow());
        }
        self.super_class.iter().chain(self.interfaces).try_for_each(|supertype| supertype.link(thread))?;
        verification::verify(thread, self)?;
        link::prepare(thread, self)?;
        self.state.fetch_max(InitState::Linked as u8, Ordering::AcqRel);
        Ok(())
    }

    /// Returns once the class is initialised, or at once if this thread is initialising it.
    #[inline]
    pub fn initialize(&'static self, thread: &mut Thread) -> Result<()> {
        if self.is_initialized() { Ok(()) } else { thread.scope(|thread| self.initialize_slowly(thread)) }
    }

    /// Initialises the class if no program could tell when that happened: it loads nothing, and runs no code.
    pub fn initialize_unseen(&'static self, thread: &mut Thread) -> Option<()> {
        if self.is_initialized() {
            return Some(());
        }
        let is_linkable = self.is_trusted || self.state() == InitState::Linked;
        (is_linkable && self.initializer.is_none()).then_some(())?;
        self.super_class
            .iter()
            .chain(self.all_interfaces)
            .try_for_each(|supertype| supertype.initialize_unseen(thread))?;
        self.link(thread).ok()?;
        // Another thread may be initialising the class, and only a final field cannot have been changed since.
        let is_fixed = |field: &super::Field| field.access.is_final() || !field.access.is_static();
        let has_constants =
            |file: &ClassFile| file.fields.iter().any(|field| field.constant_value(&file.pool).is_some());
        if self.file.is_some_and(has_constants) {
            self.fields().iter().all(is_fixed).then_some(())?;
            self.set_constant_values(thread).ok()?;
        }
        let _progress = PROGRESS.lock();
        let [linked, initialized] = [InitState::Linked, InitState::Initialized].map(|state| state as u8);
        self.state.compare_exchange(linked, initialized, Ordering::AcqRel, Ordering::Acquire).ok().map(drop)
    }

    #[cold]
    fn initialize_slowly(&'static self, thread: &mut Thread) -> Result<()> {
        self.link(thread)?;
        let own_id = thread.os_id;
        let found = thread.blocking(|| {
            let mut progress = PROGRESS.lock();
            let is_busy = |progress: &mut Progress| progress.initializers.get(self).is_some_and(|&id| id != own_id);
            INITIALIZER_ENDED.wait_while(&mut progress, is_busy);
            let found = self.state();
            if found == InitState::Linked {
                self.state.store(InitState::Initializing as u8, Ordering::Release);
                progress.initializers.insert(self, own_id);
            }
            found
        });
        match found {
            InitState::Linked => {}
            InitState::Failed => {
                let cause = PROGRESS.lock().failures.get(self).and_then(|cause| cause.load(thread));
                let message = format!("Could not initialize class {self}");
                return Err(thread.throw_described(&jdk::NO_CLASS_DEF_FOUND_ERROR, Some(&message), cause));
            }
            _ => return Ok(()),
        }
        let exception = self.run_initializers(thread).err().map(|thrown| thread.catch(thrown));
        let failure = exception.and_then(|exception| self.describe_failure(thread, exception));
        let mut progress = PROGRESS.lock();
        progress.initializers.remove(self);
        progress.failures.extend(failure.map(|failure| (self, failure)));
        let state = if exception.is_some() { InitState::Failed } else { InitState::Initialized };
        self.state.store(state as u8, Ordering::Release);
        drop(progress);
        INITIALIZER_ENDED.notify_all();
        let Some(thrown) = exception.map(|exception| thread.throw_object(exception)) else { return Ok(()) };
        match thread.exception_is(&jdk::ERROR) {
            true => Err(thrown),
            false => Err(thread.wrap_exception(thrown, &jdk::EXCEPTION_IN_INITIALIZER_ERROR)),
        }
    }

    fn run_initializers(&'static self, thread: &mut Thread) -> Result<()> {
        self.set_constant_values(thread)?;
        if !self.is_interface() {
            self.super_class.map_or(Ok(()), |class| class.initialize(thread))?;
            self.initialize_interfaces(thread)?;
        }
        self.initializer.map_or(Ok(()), |method| thread.call(method.get(), &[]).map(drop))
    }

    /// A class initialises those of its interfaces that have a default method, superinterfaces first.
    fn initialize_interfaces(&self, thread: &mut Thread) -> Result<()> {
        let needs_it = |interface: &Class| {
            let is_default = |method: &super::Method| !method.access.is_abstract() && !method.access.is_static();
            !interface.is_initialized() && interface.methods.iter().any(is_default)
        };
        for interface in self.interfaces {
            if interface.all_interfaces.iter().any(|inherited| needs_it(inherited)) {
                interface.initialize_interfaces(thread)?;
            }
            if needs_it(interface) {
                interface.initialize(thread)?;
            }
        }
        Ok(())
    }

    fn set_constant_values(&'static self, thread: &mut Thread) -> Result<()> {
        let Some(file) = self.file.map(|_| self.current().file()) else { return Ok(()) };
        for (field, member) in self.fields().iter().zip(&file.fields).filter(|(field, _)| field.access.is_static()) {
            let value = match member.constant_value(&file.pool).and_then(|index| file.pool.get(index)) {
                Some(Constant::String(text)) => string::intern_mutf8(thread, text)?.into(),
                Some(constant) => link::numeric_value(constant).unwrap_or(Value::Void),
                None => continue,
            };
            self.mirror(thread).set_field(thread, field, value);
        }
        Ok(())
    }

    /// An error with the exception's text and trace. The exception itself could keep any amount of data alive.
    fn describe_failure(&self, thread: &mut Thread, exception: Handle) -> Option<Root> {
        let text = |string: Option<crate::Obj<'_>>| string.map(string::to_string);
        let detail = text(exception.get(thread).get(&jdk::THROWABLE_MESSAGE)).map(|text| format!(": {text}"));
        let name = text(thread.current_object().and_then(|object| object.get(&jdk::THREAD_NAME))).unwrap_or_default();
        let message =
            format!("Exception {}{} [in thread \"{name}\"]", exception.class(thread), detail.unwrap_or_default());
        let mut describe = || {
            let class = jdk::EXCEPTION_IN_INITIALIZER_ERROR.load(thread)?;
            let error = thread.new_exception(class, Some(&message), None)?;
            let trace = jdk::THROWABLE_GET_STACK_TRACE.call(thread, &[exception.into()])?.object();
            error.get(thread).set(&jdk::THROWABLE_STACK_TRACE, trace.map(|trace| trace.get(thread)));
            error.get(thread).set(&jdk::THROWABLE_BACKTRACE, None);
            Ok(error)
        };
        let error: Result<Handle> = describe();
        thread.clear_exception();
        self.cohort.roots.add(Some(error.ok()?.get(thread)))
    }
}
