//! Throwing from the VM. The exception waits in the thread, and `Err(Thrown)` says that it is there.

use std::fmt::Display;

use super::{Handle, Thread, Value};
use crate::jdk::{self, KnownClass};
use crate::{Class, Obj, string, vm};

/// An exception is pending in the current thread.
#[derive(Clone, Copy, Debug)]
pub struct Thrown;

pub type Result<T> = std::result::Result<T, Thrown>;

impl Thread {
    #[inline]
    pub fn exception(&self) -> Option<Obj<'_>> {
        // SAFETY: the field is a root.
        unsafe { Obj::from_address(self.exception) }
    }

    /// `Err` if an exception is pending.
    #[inline]
    pub fn check(&self) -> Result<()> {
        if self.exception == 0 { Ok(()) } else { Err(Thrown) }
    }

    #[inline]
    pub fn clear_exception(&mut self) {
        self.exception = 0;
    }

    /// Catches the pending exception.
    pub fn catch(&mut self, _: Thrown) -> Handle {
        let exception = self.root(self.exception().expect("`Thrown` stands for a pending exception"));
        self.clear_exception();
        exception
    }

    /// Whether the pending exception is an instance of `class`.
    pub fn exception_is(&self, class: &KnownClass) -> bool {
        self.exception().is_some_and(|exception| class.is_superclass_of(exception.class()))
    }

    pub fn throw_object(&mut self, exception: Handle) -> Thrown {
        self.throw_address(exception.get(self).address())
    }

    /// For the two tiers, which hold exceptions as addresses.
    #[inline]
    pub fn throw_address(&mut self, exception: usize) -> Thrown {
        self.exception = exception;
        Thrown
    }

    #[cold]
    pub fn throw(&mut self, class: &KnownClass, message: impl Display) -> Thrown {
        self.throw_described(class, Some(&message.to_string()), None)
    }

    #[cold]
    pub fn throw_without_message(&mut self, class: &KnownClass) -> Thrown {
        self.throw_described(class, None, None)
    }

    #[cold]
    pub fn throw_null_pointer(&mut self) -> Thrown {
        self.throw_without_message(&jdk::NULL_POINTER_EXCEPTION)
    }

    #[cold]
    pub fn throw_described(&mut self, class: &KnownClass, message: Option<&str>, cause: Option<Handle>) -> Thrown {
        self.clear_exception();
        match class.load(self) {
            Ok(class) => self.throw_instance_of(class, message, cause),
            Err(thrown) => thrown,
        }
    }

    /// If making the exception throws another, that one is pending instead.
    pub fn throw_instance_of(&mut self, class: &'static Class, message: Option<&str>, cause: Option<Handle>) -> Thrown {
        if self.is_tentative {
            return Thrown;
        }
        if !vm().can_throw() {
            crate::abort_boot(format_args!("{}: {}", class.java_name(), message.unwrap_or_default()));
        }
        self.scope(|thread| match thread.new_exception(class, message, cause) {
            Ok(exception) => thread.throw_object(exception),
            Err(thrown) => thrown,
        })
    }

    /// Replaces the pending exception by one of `class` that has it as its cause.
    #[cold]
    pub fn wrap_exception(&mut self, thrown: Thrown, class: &KnownClass) -> Thrown {
        let cause = self.catch(thrown);
        let wrapper =
            class.load(self).and_then(|class| self.construct(class, "(Ljava/lang/Throwable;)V", &[cause.into()]));
        wrapper.map_or(thrown, |wrapper| self.throw_object(wrapper))
    }

    pub fn new_exception(
        &mut self,
        class: &'static Class,
        message: Option<&str>,
        cause: Option<Handle>,
    ) -> Result<Handle> {
        let exception = match message {
            Some(message) => {
                let message = string::from_str(self, message)?;
                self.construct(class, "(Ljava/lang/String;)V", &[message.into()])?
            }
            None => self.construct(class, "()V", &[])?,
        };
        if cause.is_some() {
            jdk::THROWABLE_INIT_CAUSE.call(self, &[exception.into(), Value::Reference(cause)])?;
        }
        Ok(exception)
    }

    #[cold]
    pub fn throw_stack_overflow(&mut self) -> Thrown {
        self.forget_scoped_values();
        if self.stack.is_in_reserve() {
            return self.throw_address(Obj::address_of(vm().spare_errors().stack_overflow.get(self)));
        }
        self.stack.set_in_reserve(true);
        let thrown = self.throw_without_message(&jdk::STACK_OVERFLOW_ERROR);
        self.stack.set_in_reserve(false);
        thrown
    }

    /// Throws a fresh error if there is room for one, and otherwise the one kept for this.
    #[cold]
    pub fn throw_out_of_memory(&mut self, message: &str) -> Thrown {
        if self.is_tentative {
            return Thrown;
        }
        self.forget_scoped_values();
        if self.allocation.reporting_exhaustion {
            return self.throw_address(Obj::address_of(vm().spare_errors().out_of_memory.get(self)));
        }
        vm().engine.out_of_memory(self, message);
        self.allocation.reporting_exhaustion = true;
        let thrown = self.throw(&jdk::OUT_OF_MEMORY_ERROR, message);
        self.allocation.reporting_exhaustion = false;
        let has_no_trace = self.exception() == vm().spare_errors().out_of_memory.get(self);
        let traced = has_no_trace.then(|| vm().library.traced_out_of_memory(self)).flatten();
        traced.map_or(thrown, |error| self.throw_object(error))
    }

    /// The code that ends a binding may fail for the same lack of room, so the JDK is made to find them on the stack.
    fn forget_scoped_values(&mut self) {
        self.scoped_values = 0;
        if let Some(current) = self.current_object().filter(|_| jdk::release() >= 21) {
            current.set(&jdk::THREAD_SCOPED_BINDINGS, None);
        }
    }

    /// Turns a failed allocation of metadata or of a root into an error.
    pub fn require_metadata<T>(&mut self, allocated: Option<T>) -> Result<T> {
        allocated.ok_or_else(|| self.throw_out_of_memory("Metaspace"))
    }
}
