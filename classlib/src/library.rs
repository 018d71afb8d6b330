//! The class library as the runtime sees it, and the settings that it was started with.

use std::path::Path;
use std::sync::OnceLock;

use merapi_options::{Jdk, Options};
use merapi_runtime::classfile::DynamicRef;
use merapi_runtime::{
    Class, ClassLibrary, Definition, Edition, Handle, Method, NativeFunction, Result, Thread, Transformed,
};

use crate::boot::Sources;
use crate::lang::throwable;
use crate::{binding, invoke, jni, jvmti, management};

/// Where the executable joins in the life of a program.
pub struct Hooks {
    /// Must load the core classes. It is called on the VM's first thread, before any class is loaded.
    pub load_first_classes: unsafe fn(&mut Thread) -> Result<()>,
    /// The main class has been loaded, and is about to be initialised and run.
    pub before_main: fn(&mut Thread, &Options),
    /// The process is about to end, by any route but a signal that it does not handle. Other threads still run.
    pub at_exit: fn(&mut Thread, &Options),
}

pub struct Library {
    pub(crate) options: &'static Options,
    pub(crate) jdk: Jdk,
    pub(crate) sources: Sources,
    pub(crate) hooks: Hooks,
}

static LIBRARY: OnceLock<Library> = OnceLock::new();

pub(crate) fn library() -> &'static Library {
    LIBRARY.get().expect("the library has been created")
}

pub(crate) fn options() -> &'static Options {
    library().options
}

pub(crate) fn java_home() -> &'static Path {
    &library().jdk.home
}

impl Library {
    /// Opens the JDK's run-time image. A process has one library.
    pub fn create(options: &'static Options, jdk: Jdk, hooks: Hooks) -> std::io::Result<&'static Library> {
        merapi_runtime::jdk::set_release(jdk.feature_version);
        let sources = Sources::open(&jdk.home, options)?;
        Ok(LIBRARY.get_or_init(|| Library { options, jdk, sources, hooks }))
    }
}

impl ClassLibrary for Library {
    fn find_boot_class(&self, module: Option<&[u8]>, name: &[u8]) -> Option<(&'static [u8], &'static str)> {
        library().sources.find(module, name)
    }

    fn transform(&self, thread: &mut Thread, definition: &Definition) -> Result<Option<Transformed>> {
        jvmti::transform_definition(thread, definition)
    }

    fn link_native(&self, thread: &mut Thread, method: &'static Method) -> Result<NativeFunction> {
        jni::link_native(thread, method)
    }

    fn replacement(&self, method: &'static Method) -> Option<NativeFunction> {
        binding::find(method)
    }

    fn jni_functions(&self) -> usize {
        jni::functions()
    }

    fn method_type(&self, thread: &mut Thread, caller: &'static Class, descriptor: &[u8]) -> Result<Handle> {
        invoke::method_type(thread, caller, descriptor)
    }

    fn method_handle(&self, thread: &mut Thread, caller: Edition, kind: u8, member: u16) -> Result<Handle> {
        invoke::method_handle(thread, caller, kind, member)
    }

    fn dynamic_constant(
        &self,
        thread: &mut Thread,
        caller: Edition,
        index: u16,
        constant: DynamicRef<'static>,
    ) -> Result<Option<Handle>> {
        invoke::dynamic_constant(thread, caller, index, constant)
    }

    fn link_call_site(
        &self,
        thread: &mut Thread,
        caller: Edition,
        index: u16,
        site: DynamicRef<'static>,
    ) -> Result<(&'static Method, Option<Handle>)> {
        invoke::link_call_site(thread, caller, index, site)
    }

    fn link_polymorphic(
        &self,
        thread: &mut Thread,
        caller: &'static Class,
        method: &'static Method,
        descriptor: &'static [u8],
    ) -> Result<(&'static Method, Option<Handle>)> {
        invoke::link_polymorphic(thread, caller, method, descriptor)
    }

    fn traced_out_of_memory(&self, thread: &Thread) -> Option<Handle> {
        throwable::take_spare_error(thread)
    }

    fn thread_started(&self, thread: &mut Thread) {
        management::thread_started(thread);
    }

    fn thread_ending(&self, thread: &mut Thread) {
        management::thread_ending(thread);
    }
}
