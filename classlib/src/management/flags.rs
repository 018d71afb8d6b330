//! `HotSpotDiagnosticMXBean.getVMOption`: those of HotSpot's flags that have a true value here. None can be changed.

use merapi_runtime::heap::{Config, Encoding};
use merapi_runtime::{Handle, Result, Thread, jdk, string, vm};

use crate::binding::{Env, FromC, Reference};
use crate::options;

const BOOLEAN: i32 = 1;
const LONG: i32 = 3;
const FROM_DEFAULT: i32 = 1;
const FROM_COMMAND_LINE: i32 = 2;
const EXTERNAL: u32 = 2;

#[derive(Clone, Copy)]
pub struct Flag {
    name: &'static str,
    /// The start of another option that sets it.
    alias: Option<&'static str>,
    kind: i32,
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
        switch("DisableExplicitGC", None, heap.disable_explicit_gc),
        switch("ExitOnOutOfMemoryError", None, heap.exit_on_out_of_memory),
        switch("HeapDumpOnOutOfMemoryError", None, false),
        switch("ShowCodeDetailsInExceptionMessages", None, options.helpful_null_pointer_messages),
        switch("BackgroundCompilation", Some("-Xbatch"), !options.compiler.batch),
        switch("PrintCompilation", None, options.compiler.print_compilation),
        switch("PrintGC", Some("-verbose:gc"), super::is_collector_verbose()),
    ]
}

impl Flag {
    fn origin(&self) -> i32 {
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
        Ok(Description {
            name,
            value: flag.value,
            kind: flag.kind,
            origin: flag.origin(),
            bits: EXTERNAL,
            reserved: [0; 2],
        })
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
