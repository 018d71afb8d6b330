//! The one VM of the process, and what it needs from the crates above this one.

use std::fmt::Display;
use std::io::Write;
use std::sync::OnceLock;
use std::time::Instant;

use merapi_classfile::{BasicType, DynamicRef};
use merapi_heap::{Heap, Outcome, Request, Slot};

use crate::code::CompiledCode;
use crate::memory::{Root, RootTable};
use crate::thread::InterpretedFrame;
use crate::{Class, Definition, Edition, Handle, JavaFrame, Method, Result, Thread, Transformed, Value, jdk};

/// Runs bytecode, and hears of events worth reporting.
pub trait Engine: Sync {
    /// Calls `method` through its entry point, and gives the bits of its result. An exception is left pending.
    ///
    /// # Safety
    /// The method's arguments must be in the thread's free slots.
    unsafe fn enter(&self, thread: &mut Thread, method: &'static Method) -> u64;
    /// As `enter`, for frames that have been away. It makes room of `bytes` on the native stack, has `refill` put the
    /// frames at that address, and runs the operation at the thread's new position again.
    ///
    /// # Safety
    /// The stack must have the room, and `refill` must give frames that were once on top of an entry frame.
    unsafe fn resume(&self, thread: &mut Thread, bytes: usize, refill: &mut dyn FnMut(&mut Thread, usize));
    /// Returns from the native frame at `frame_pointer`, to the call of `enter` or `resume` that made it.
    ///
    /// # Safety
    /// No Rust frame that this drops may own anything.
    unsafe fn abandon(&self, frame_pointer: usize) -> !;
    /// The entry point of a method that has no compiled code.
    fn interpreter_entry(&self) -> usize;
    /// The return address that makes a compiled frame deoptimise.
    fn deoptimizing_return(&self) -> usize;
    /// `None` for a frame that only does a piece of its caller's work.
    fn locate(&self, frame: InterpretedFrame) -> Option<JavaFrame>;
    /// Whether the frame stands at an instruction, and so has more than its arguments.
    fn has_begun(&self, frame: InterpretedFrame) -> bool;
    /// The slot of a local variable.
    fn local(&self, frame: InterpretedFrame, index: usize) -> *mut u64;
    /// The bits of an entry of the operand stack, below the operands of the frame's instruction.
    fn operand(&self, frame: InterpretedFrame, depth: usize) -> u64;
    fn visit_references(&self, frame: InterpretedFrame, visit: &mut dyn FnMut(Slot));

    /// The code will not be entered again.
    fn code_retired(&self, code: &'static CompiledCode);
    /// The code is about to be retired through no fault of its own: it names what has died, or its room is needed.
    fn code_discarded(&self, code: &'static CompiledCode);
    /// The method's code has been put to rest, so its next call must [`wake`](crate::code::wake) it.
    fn code_resting(&self, code: &'static CompiledCode);
    fn class_defined(&self, class: &'static Class, source: &str);
    /// These classes are freed when this returns. The world is stopped, and their mirrors are gone already.
    fn unloading(&self, classes: &[&'static Class]);
    fn collected(&self, request: Request, outcome: &Outcome);
    /// An `OutOfMemoryError` is about to be thrown.
    fn out_of_memory(&self, thread: &mut Thread, message: &str);
}

/// The JDK's side of linking.
pub trait ClassLibrary: Sync {
    /// A class file of the boot loader and a description of its source: from a module, or from the appended class path.
    fn find_boot_class(&self, module: Option<&[u8]>, name: &[u8]) -> Option<(&'static [u8], &'static str)>;
    /// What agents make of a class file that is about to be defined, unless they leave it as it is.
    fn transform(&self, thread: &mut Thread, definition: &Definition) -> Result<Option<Transformed>>;
    /// What to run for a native method at its first call.
    fn link_native(&self, thread: &mut Thread, method: &'static Method) -> Result<NativeFunction>;
    /// What to run in place of the bytecode of a method of the boot loader, if anything.
    fn replacement(&self, method: &'static Method) -> Option<NativeFunction>;
    /// The address of the JNI function table.
    fn jni_functions(&self) -> usize;

    fn method_type(&self, thread: &mut Thread, caller: &'static Class, descriptor: &[u8]) -> Result<Handle>;
    /// The `CONSTANT_MethodHandle` of this kind whose member is at `member` in the caller's pool.
    fn method_handle(&self, thread: &mut Thread, caller: Edition, kind: u8, member: u16) -> Result<Handle>;
    /// Runs the bootstrap method of a dynamic constant. A primitive comes back boxed.
    fn dynamic_constant(
        &self,
        thread: &mut Thread,
        caller: Edition,
        index: u16,
        constant: DynamicRef<'static>,
    ) -> Result<Option<Handle>>;
    /// Runs the bootstrap method of an `invokedynamic`. Gives the static method to call, and its extra last argument.
    fn link_call_site(
        &self,
        thread: &mut Thread,
        caller: Edition,
        index: u16,
        site: DynamicRef<'static>,
    ) -> Result<(&'static Method, Option<Handle>)>;
    /// The same for a call of `MethodHandle.invoke`, `invokeExact` or an access method of `VarHandle`.
    fn link_polymorphic(
        &self,
        thread: &mut Thread,
        caller: &'static Class,
        method: &'static Method,
        descriptor: &'static [u8],
    ) -> Result<(&'static Method, Option<Handle>)>;

    /// An `OutOfMemoryError` that was made ahead, given the thread's stack without allocating. Only a few exist.
    fn traced_out_of_memory(&self, thread: &Thread) -> Option<Handle>;

    /// The current thread has become a live `java.lang.Thread`. This must not run Java code.
    fn thread_started(&self, thread: &mut Thread);
    fn thread_ending(&self, thread: &mut Thread);
}

/// A native method. It runs in a handle scope of its own, with the method's monitor held if it is synchronized.
pub type NativeFunction = fn(&mut Thread, &'static Method, Arguments) -> Result<Value>;

/// The arguments of a native method, in the slots of its frame: the receiver first, and two slots for a long or double.
#[derive(Clone, Copy)]
pub struct Arguments(*mut u64);

impl Arguments {
    /// # Safety
    /// `slots` must hold the arguments of the native method that gets them, and the collector must keep them up to date.
    #[inline]
    pub unsafe fn new(slots: *mut u64) -> Arguments {
        Arguments(slots)
    }

    /// The bits of a primitive. Only the low half counts for a type of 32 bits or fewer.
    ///
    /// # Safety
    /// The method must have an argument at this slot.
    #[inline(always)]
    pub unsafe fn bits(self, slot: usize) -> u64 {
        // SAFETY: promised by the caller.
        unsafe { *self.0.add(slot) }
    }

    /// # Safety
    /// The method must have a reference at this slot.
    #[inline(always)]
    pub unsafe fn handle(self, slot: usize) -> Option<Handle> {
        // SAFETY: promised by the caller, and to `new`.
        unsafe { Handle::from_slot(self.0.add(slot).cast()) }
    }
}

pub struct Settings {
    /// `-Xss`.
    pub stack_size: usize,
    pub preview_enabled: bool,
    /// Whether to verify classes outside the JDK.
    pub verify: bool,
    pub cache: Option<&'static merapi_cache::Cache>,
    /// Whether the boot loader's classes may be loaded before the program needs them.
    pub loads_ahead: bool,
    /// `-Xlog:cache`.
    pub cache_log: Option<merapi_cache::Log>,
    /// Whether `finalize` methods are called.
    pub finalization: bool,
    pub unloads_classes: bool,
    /// `-XX:ReservedCodeCacheSize`.
    pub code_heap_size: usize,
}

/// Errors that are made ahead, for when there is no room to make one.
pub(crate) struct SpareErrors {
    pub stack_overflow: Root,
    pub out_of_memory: Root,
}

pub struct Vm {
    pub heap: Heap,
    pub settings: Settings,
    pub engine: &'static dyn Engine,
    pub library: &'static dyn ClassLibrary,
    /// Strong roots that belong to no class loader.
    pub roots: RootTable,
    /// Roots that the collector clears when nothing else keeps their object.
    pub weak_roots: RootTable,
    pub started: Instant,
    spare_errors: OnceLock<SpareErrors>,
}

static VM: OnceLock<Vm> = OnceLock::new();

#[inline]
pub fn vm() -> &'static Vm {
    VM.get().expect("the VM has been created")
}

/// Writes a line to standard error. Unlike `eprintln!`, it does not panic if that is closed or full.
#[macro_export]
macro_rules! report {
    ($($arguments:tt)*) => {{
        let _ = ::std::io::Write::write_fmt(&mut ::std::io::stderr(), format_args!("{}\n", format_args!($($arguments)*)));
    }};
}

/// Writes a line to `-Xlog:cache`. The arguments are evaluated only if that is on.
#[macro_export]
macro_rules! cache_log {
    ($($arguments:tt)*) => {
        if let Some(log) = $crate::vm().settings.cache_log {
            log(format_args!($($arguments)*));
        }
    };
}

/// Ends the process for a failure that comes too early to be an exception.
pub fn abort_boot(cause: impl Display) -> ! {
    let _ = writeln!(std::io::stdout(), "Error occurred during initialization of VM\n{cause}");
    std::process::exit(1)
}

impl Vm {
    /// Creates the VM, once. The first thread to attach must then call [`Vm::load_core_classes`].
    pub fn create(heap: Heap, settings: Settings, engine: &'static dyn Engine, library: &'static dyn ClassLibrary) {
        let (roots, weak_roots, spare_errors) = Default::default();
        let vm = Vm { heap, settings, engine, library, roots, weak_roots, started: Instant::now(), spare_errors };
        assert!(VM.set(vm).is_ok(), "a process has one VM");
    }

    /// Loads, without running Java code, the classes whose layout the heap depends on, and the primitive classes.
    pub fn load_core_classes(&self, thread: &mut Thread) -> Result<()> {
        jdk::OBJECT.load(thread)?;
        jdk::CLASS.load(thread)?;
        Class::create_primitives(thread)?;
        Class::primitive(BasicType::Byte).array_class(thread)?;
        jdk::STRING.load(thread)?;
        self.heap.set_object_layouts(jdk::object_layouts(thread)?);
        Ok(())
    }

    /// From here on the VM throws exceptions instead of ending the boot. `Throwable` must be able to initialise.
    pub fn prepare_to_throw(&self, thread: &mut Thread) -> Result<()> {
        let mut spare = |class: &jdk::KnownClass, message| {
            let class = class.load(thread)?;
            let error = thread.new_exception(class, message, None)?;
            // With neither, `fillInStackTrace` leaves the shared error alone and its trace stays empty.
            error.get(thread).set(&jdk::THROWABLE_BACKTRACE, None);
            error.get(thread).set(&jdk::THROWABLE_STACK_TRACE, None);
            let root = self.roots.add(Some(error.get(thread)));
            thread.require_metadata(root)
        };
        let stack_overflow = spare(&jdk::STACK_OVERFLOW_ERROR, None)?;
        let out_of_memory = spare(&jdk::OUT_OF_MEMORY_ERROR, Some("Java heap space"))?;
        let _ = self.spare_errors.set(SpareErrors { stack_overflow, out_of_memory });
        Ok(())
    }

    pub(crate) fn can_throw(&self) -> bool {
        self.spare_errors.get().is_some()
    }

    pub(crate) fn spare_errors(&self) -> &SpareErrors {
        self.spare_errors.get().unwrap_or_else(|| abort_boot("Too little heap or stack to start"))
    }
}
