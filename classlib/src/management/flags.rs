//! `HotSpotDiagnosticMXBean`'s options: those of HotSpot's flags that have a true value here. A few can be changed.

use std::ffi::OsString;
use std::fmt;
use std::sync::LazyLock;

use merapi_runtime::heap::{Collector, Config, Encoding};
use merapi_runtime::{Handle, Result, Thread, jdk, string, vm};
use parking_lot::Mutex;

use crate::binding::{Env, FromC, Reference};
use crate::options;

const BOOLEAN: i32 = 1;
const STRING: i32 = 2;
const LONG: i32 = 3;
const FROM_DEFAULT: i32 = 1;
const FROM_COMMAND_LINE: i32 = 2;
const FROM_MANAGEMENT: i32 = 3;
const WRITABLE: u32 = 1;
const EXTERNAL: u32 = 2;

const DUMP_HEAP: &str = "HeapDumpOnOutOfMemoryError";
const HEAP_DUMP_PATH: &str = "HeapDumpPath";
const SHOW_CODE_DETAILS: &str = "ShowCodeDetailsInExceptionMessages";

/// The flags that can change while the program runs.
#[derive(Clone)]
pub struct Writable {
    pub dump_heap: bool,
    pub heap_dump_path: OsString,
    pub helpful_null_pointer_messages: bool,
    written: Vec<&'static str>,
}

static CURRENT: LazyLock<Mutex<Writable>> = LazyLock::new(|| {
    Mutex::new(Writable {
        dump_heap: options().dump_heap,
        heap_dump_path: options().heap_dump_path.clone().unwrap_or_default().into(),
        helpful_null_pointer_messages: options().helpful_null_pointer_messages,
        written: Vec::new(),
    })
});

pub fn writable() -> Writable {
    CURRENT.lock().clone()
}

#[derive(Clone, Copy)]
pub struct Flag {
    name: &'static str,
    /// The start of another option that sets it.
    alias: Option<&'static str>,
    kind: i32,
    /// Unused for the one flag that is a string.
    value: u64,
}

pub fn all() -> Vec<Flag> {
    let (options, heap, defaults) = (options(), &options().heap, Config::default());
    let number = |name, alias, value| Flag { name, alias, kind: LONG, value };
    let switch = |name, alias, value: bool| Flag { name, alias, kind: BOOLEAN, value: value.into() };
    let tenuring = heap.max_tenuring_threshold.unwrap_or(defaults.max_tenuring_threshold);
    vec![
        number("MaxHeapSize", Some("-Xmx"), vm().heap.usage().max as u64),
        number("InitialHeapSize", Some("-Xms"), heap.initial_size.unwrap_or(0)),
        number("MaxTenuringThreshold", None, tenuring.into()),
        number("ThreadStackSize", Some("-Xss"), vm().settings.stack_size as u64 / 1024),
        number("MaxJavaStackTraceDepth", None, options.max_stack_trace_depth.unwrap_or(0).into()),
        // Libraries that estimate the sizes of objects ask for these three.
        number("ObjectAlignmentInBytes", None, Encoding::current().align(1) as u64),
        switch("UseCompressedOops", None, true),
        switch("UseCompressedClassPointers", None, true),
        switch("UseSerialGC", None, vm().heap.collector() == Collector::Serial),
        switch("UseParallelGC", None, vm().heap.collector() == Collector::Parallel),
        switch("UseG1GC", None, vm().heap.collector() == Collector::GarbageFirst),
        switch("DisableExplicitGC", None, heap.disable_explicit_gc),
        switch("ExitOnOutOfMemoryError", None, heap.exit_on_out_of_memory),
        switch(DUMP_HEAP, None, writable().dump_heap),
        Flag { name: HEAP_DUMP_PATH, alias: None, kind: STRING, value: 0 },
        switch(SHOW_CODE_DETAILS, None, writable().helpful_null_pointer_messages),
        switch("ClassUnloading", Some("-Xnoclassgc"), options.unload_classes),
        number("ReservedCodeCacheSize", None, vm().settings.code_heap_size as u64),
        switch("BackgroundCompilation", Some("-Xbatch"), !options.compiler.batch),
        switch("PrintCompilation", None, options.compiler.print_compilation),
        switch("PrintGC", Some("-verbose:gc"), super::is_collector_verbose()),
    ]
}

/// Sets a flag from its value as text. `Err` says why it cannot be done.
pub fn set(name: &str, value: &str) -> std::result::Result<(), String> {
    let flag = all().into_iter().find(|flag| flag.name == name).ok_or(format!("flag {name} does not exist"))?;
    let switch = || match value.to_lowercase().as_str() {
        "true" | "1" => Ok(true),
        "false" | "0" => Ok(false),
        _ => Err("flag value must be a boolean (1/0 or true/false)"),
    };
    let mut current = CURRENT.lock();
    match name {
        DUMP_HEAP => current.dump_heap = switch()?,
        HEAP_DUMP_PATH => current.heap_dump_path = value.into(),
        SHOW_CODE_DETAILS => current.helpful_null_pointer_messages = switch()?,
        _ => return Err("only 'writeable' flags can be set".into()),
    }
    current.written.retain(|&other| other != name);
    current.written.push(flag.name);
    Ok(())
}

/// `value` is a `jvalue` of the flag's type.
pub fn set_for_bean(thread: &mut Thread, name: Handle, value: usize) -> Result<()> {
    let name = string::to_string(name.get(thread));
    let value = match name.as_str() {
        // SAFETY: for a flag that is a string, C passes a reference.
        HEAP_DUMP_PATH => string::to_string(unsafe { Handle::from_c(thread, Reference(value)) }?.get(thread)),
        _ => (value as u8 != 0).to_string(),
    };
    set(&name, &value).map_err(|reason| thread.throw(&jdk::ILLEGAL_ARGUMENT_EXCEPTION, reason))
}

/// As it would be given on the command line.
impl fmt::Display for Flag {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind {
            BOOLEAN => write!(formatter, "-XX:{}{}", if self.value == 0 { '-' } else { '+' }, self.name),
            STRING => write!(formatter, "-XX:{}={}", self.name, writable().heap_dump_path.display()),
            _ => write!(formatter, "-XX:{}={}", self.name, self.value),
        }
    }
}

impl Flag {
    pub fn is_default(&self) -> bool {
        self.origin() == FROM_DEFAULT
    }

    fn origin(&self) -> i32 {
        if CURRENT.lock().written.contains(&self.name) {
            return FROM_MANAGEMENT;
        }
        let sets_it = |argument: &str| {
            let named =
                argument.strip_prefix("-XX:").and_then(|flag| flag.trim_start_matches(['+', '-']).split('=').next());
            named == Some(self.name) || self.alias.is_some_and(|alias| argument.starts_with(alias))
        };
        let is_set = options().vm_arguments.iter().filter_map(|argument| argument.to_str()).any(sets_it);
        if is_set { FROM_COMMAND_LINE } else { FROM_DEFAULT }
    }
}

pub fn names(thread: &mut Thread) -> Result<Handle> {
    let class = jdk::STRING.load(thread)?;
    thread.new_array_from(class, all(), |thread, flag| string::from_str(thread, flag.name).map(Some))
}

/// A `jmmVMGlobal`.
#[repr(C)]
pub struct Description {
    name: Reference,
    value: u64,
    kind: i32,
    origin: i32,
    bits: u32,
    reserved: [usize; 2],
}

fn descriptions(thread: &mut Thread, names: Option<Handle>) -> Result<Vec<Description>> {
    let mut flags = all();
    if let Some(names) = names {
        let names = names.get(thread).elements().map(|name| name.map(string::to_string)).collect::<Option<Vec<_>>>();
        let names = names.ok_or_else(|| thread.throw(&jdk::NULL_POINTER_EXCEPTION, "flag name is null."))?;
        flags = names.iter().filter_map(|name| flags.iter().find(|flag| flag.name == name).copied()).collect();
    }
    let describe = |flag: Flag| {
        let name = Reference::of(Some(string::from_str(thread, flag.name)?));
        let value = match flag.kind {
            STRING => {
                Reference::of(Some(string::from_str(thread, &writable().heap_dump_path.to_string_lossy())?)).0 as u64
            }
            _ => flag.value,
        };
        let is_writable = matches!(flag.name, DUMP_HEAP | HEAP_DUMP_PATH | SHOW_CODE_DETAILS);
        let bits = EXTERNAL | if is_writable { WRITABLE } else { 0 };
        Ok(Description { name, value, kind: flag.kind, origin: flag.origin(), bits, reserved: [0; 2] })
    };
    flags.into_iter().map(describe).collect()
}

/// Describes the named flags, or all. The names that it gives are local references, so it opens no scope.
pub unsafe extern "C" fn describe(mut env: Env, names: Reference, results: *mut Description, capacity: i32) -> i32 {
    // SAFETY: C passes the current thread's `JNIEnv*`, null or an array, and room for `capacity` results.
    unsafe {
        let found =
            env.as_mut().reenter(|thread| FromC::from_c(thread, names).and_then(|names| descriptions(thread, names)));
        let found = found.unwrap_or_default();
        let count = found.len().min(capacity.max(0) as usize);
        results.copy_from_nonoverlapping(found.as_ptr(), count);
        count as i32
    }
}
