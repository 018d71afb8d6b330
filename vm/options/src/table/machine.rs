//! The options that configure the virtual machine.

use super::Form::{Alias, Prefix, Setting, Toggle, Word};
use super::{Section, define, store};
use crate::error::UsageError;
use crate::logging::{self, LogOutput};
use crate::options::{Collector, ExecutionMode, Verification};

#[rustfmt::skip]
pub const RUNTIME: Section = Section { title: "Run time", definitions: &[
    define("-Xss", "<size>", "The stack size of a thread, from 136k to 1g.",
        Prefix(|options, size| store(&mut options.thread_stack_size, size.stack_size(1)))),
    define("ThreadStackSize", "<kilobytes>", "The same as -Xss.",
        Setting(|options, size| store(&mut options.thread_stack_size, size.stack_size(1024)))),
    define("-Xverify", "[:none|remote|all]", "Which classes to verify. The default, remote, is all but the boot loader's.",
        Prefix(|options, scope| store(&mut options.verification, match scope.text.to_str() {
            Some("" | ":all") => Ok(Verification::All),
            Some(":remote") => Ok(Verification::Remote),
            Some(":none") => Ok(Verification::None),
            _ => Err(UsageError::vm(format!("Unrecognized verification option: {}", scope.argument.display()))),
        }))),
    define("-noverify", "", "The same as -Xverify:none. Invalid bytecode can then crash the VM.", Alias("-Xverify:none")),
    define("-verify -Xfuture", "", "The same as -Xverify:all.", Alias("-Xverify:all")),
    define("-Xrs", "", "Install no handlers for SIGINT, SIGTERM, SIGHUP and SIGQUIT.", Word(|options| options.reduce_signal_usage = true)),
    define("ActiveProcessorCount", "<count>", "The number of processors to use and report.",
        Setting(|options, count| store(&mut options.active_processor_count, count.optional_count()))),
    define("ShowCodeDetailsInExceptionMessages", "", "Say what was null in a NullPointerException. On by default.",
        Toggle(|options, on| options.helpful_null_pointer_messages = on)),
    define("MaxJavaStackTraceDepth", "<frames>", "The most frames in a stack trace: 1024 by default, 0 for all.",
        Setting(|options, depth| store(&mut options.max_stack_trace_depth, depth.optional_count()))),
    define("AutoBoxCacheMax", "<value>", "The largest Integer that Integer.valueOf caches.", Setting(|options, value| {
        value.optional_count()?;
        options.properties.replace("java.lang.Integer.IntegerCache.high", value.text)
    })),
    define("-verbosegc", "", "The same as -verbose:gc.", Alias("-verbose:gc")),
    define("-verbose", "[:class|gc]", "Log class loading or collections on standard output.", Prefix(logging::verbose)),
    define("-Xloggc:", "<file>", "Log collections to a file.",
        Prefix(|options, file| store(&mut options.gc_log, Ok(Some(LogOutput::File(file.text.into())))))),
    define("-Xlog", ":<gc|class+load|class+unload|cache>[:stdout|stderr|<file>]", "Log collections, class loading or the cache's misses.", Prefix(logging::configure)),
    define("-Xshare:", "<auto|off>", "Whether to use and fill the cache on disk. The default is auto, which on also means.",
        Prefix(|options, mode| store(&mut options.uses_cache, Ok(mode.text != "off")))),
    define("Stats", "<file>", "Write the VM's counters to a file at exit.",
        Setting(|options, file| store(&mut options.statistics_file, Ok(Some(file.text.into()))))),
    define("BytecodeBudget", "<n>", "Interpret about n bytecodes for each custom class loader, then throw InternalError.",
        Setting(|options, budget| store(&mut options.bytecode_budget, budget.optional_count()))),
    define("Deterministic", "", "Make the VM's own choices repeat from run to run, for measuring and debugging.",
        Toggle(|options, on| options.deterministic = on)),
]};

#[rustfmt::skip]
pub const MEMORY: Section = Section { title: "Memory", definitions: &[
    define("-Xms -ms -XX:InitialHeapSize=", "<size>", "The initial size of the heap.",
        Prefix(|options, size| store(&mut options.heap.initial_size, size.size_or_default("initial heap")))),
    define("-Xmx -mx -XX:MaxHeapSize=", "<size>", "The limit of the heap. The default is a quarter of memory, or up to half if that is small.",
        Prefix(|options, size| store(&mut options.heap.maximum_size, size.size("maximum heap")))),
    define("-Xmn -XX:MaxNewSize=", "<size>", "The size of the young generation.",
        Prefix(|options, size| store(&mut options.heap.young_size, size.size("initial young generation")))),
    define("MaxRAM", "<size>", "The memory to size the heap for, in place of the machine's.",
        Setting(|options, size| store(&mut options.heap.max_ram, size.size("memory")))),
    define("MaxRAMPercentage", "<percent>", "The limit of the heap as a share of memory, without -Xmx.",
        Setting(|options, share| store(&mut options.heap.max_ram_percentage, share.percentage().map(Some)))),
    define("MaxDirectMemorySize", "<size>", "The limit of direct byte buffers. The default is the heap's limit.",
        Setting(|options, size| {
            let bytes = size.count(0..=i64::MAX as u64)?.to_string();
            options.properties.replace("sun.nio.MaxDirectMemorySize", bytes.as_ref())
        })),
    define("MaxTenuringThreshold", "<age>", "The most young collections that an object survives before promotion.",
        Setting(|options, age| store(&mut options.heap.max_tenuring_threshold, age.count(0..=16).map(Some)))),
    define("InitialTenuringThreshold MinTenuringThreshold", "<age>", "The age for promotion at the start of the run.",
        Setting(|options, age| store(&mut options.heap.initial_tenuring_threshold, age.count(0..=16).map(Some)))),
    define("UseSerialGC", "", "Collect on one thread.", Toggle(|options, on| options.heap.select(Collector::Serial, on))),
    define("UseParallelGC", "", "Collect on several threads. This is the default.", Toggle(|options, on| options.heap.select(Collector::Parallel, on))),
    define("UseG1GC", "", "Mark in the background, and collect old garbage in short pauses.",
        Toggle(|options, on| options.heap.select(Collector::GarbageFirst, on))),
    define("UseZGC", "", "The same as UseG1GC, with a pause target of 5 ms and a line that says so.",
        Toggle(|options, on| options.heap.select(Collector::LowPause("ZGC"), on))),
    define("UseShenandoahGC", "", "The same.", Toggle(|options, on| options.heap.select(Collector::LowPause("Shenandoah"), on))),
    define("UseConcMarkSweepGC", "", "The same.", Toggle(|options, on| options.heap.select(Collector::LowPause("CMS"), on))),
    define("MaxGCPauseMillis", "<ms>", "The pause target of UseG1GC. The default is 200.",
        Setting(|options, time| store(&mut options.heap.pause_target_millis, time.count(1..=u32::MAX).map(Some)))),
    define("ParallelGCThreads", "<n>", "The threads that share a pause. The default is one for each processor.",
        Setting(|options, count| store(&mut options.heap.parallel_threads, count.optional_count()))),
    define("ConcGCThreads", "<n>", "With 0, UseG1GC has no background thread, and threads mark as they allocate.",
        Setting(|options, count| store(&mut options.heap.concurrent_threads, count.count(0..=u32::MAX).map(Some)))),
    define("DisableExplicitGC", "", "Make System.gc() do nothing.", Toggle(|options, on| options.heap.disable_explicit_gc = on)),
    define("ExitOnOutOfMemoryError", "", "Exit with status 3 when the heap runs out.",
        Toggle(|options, on| options.heap.exit_on_out_of_memory = on)),
    define("CrashOnOutOfMemoryError", "", "Abort when the heap runs out.",
        Toggle(|options, on| options.heap.crash_on_out_of_memory = on)),
    define("OnOutOfMemoryError", "<command>", "Run a shell command when the heap first runs out. %p is the process id.",
        Setting(|options, command| store(&mut options.heap.out_of_memory_command, Ok(Some(command.text.into()))))),
    define("HeapDumpOnOutOfMemoryError", "", "Write an HPROF heap dump when the heap first runs out.",
        Toggle(|options, on| options.dump_heap = on)),
    define("HeapDumpPath", "<path>", "The file or folder for that dump. The default is java_pid<pid>.hprof.",
        Setting(|options, path| store(&mut options.heap_dump_path, Ok(Some(path.text.into()))))),
    define("ClassUnloading", "", "Free the classes of dead loaders. On by default.", Toggle(|options, on| options.unload_classes = on)),
    define("-Xnoclassgc", "", "The same as -XX:-ClassUnloading.", Word(|options| options.unload_classes = false)),
    define("PrintGC PrintGCDetails", "", "The same as -verbose:gc.", Toggle(|options, on| if on {
        options.gc_log.get_or_insert(LogOutput::Stdout);
    })),
    define("StressGC", "<n>", "Collect at every nth allocation, in compiled code too.",
        Setting(|options, period| store(&mut options.heap.stress, period.optional_count()))),
    define("VerifyHeap", "", "Check the heap at every collection.", Toggle(|options, on| options.heap.verify = on)),
]};

#[rustfmt::skip]
pub const COMPILER: Section = Section { title: "The compiler", definitions: &[
    define("-Xmixed", "", "Interpret, and compile what is hot. This is the default.",
        Word(|options| options.compiler.mode = ExecutionMode::Mixed)),
    define("-Xint", "", "Only interpret.", Word(|options| options.compiler.mode = ExecutionMode::Interpreted)),
    define("-Xcomp", "", "Compile each method whole at its first call.", Word(|options| options.compiler.mode = ExecutionMode::Compiled)),
    define("-Xbatch", "", "Wait for each compilation.", Word(|options| options.compiler.batch = true)),
    define("BackgroundCompilation", "", "Off, the same as -Xbatch.", Toggle(|options, on| options.compiler.batch = !on)),
    define("PrintCompilation", "", "Print a line for each compilation.", Toggle(|options, on| options.compiler.print_compilation = on)),
    define("ReservedCodeCacheSize", "<size>", "The limit of compiled code, at most 128m. Cold code is evicted to keep to it.",
        Setting(|options, size| store(&mut options.compiler.code_heap_size, size.size("code cache")))),
    define("CompileOnly", "<pattern>", "Compile only the methods that match.",
        Setting(|options, methods| store(&mut options.compiler.compile_only, Ok(methods.pattern())))),
    define("CompileAfter", "<calls>", "Compile a method after this many calls, at most 65535, and a loop after four times as many turns.",
        Setting(|options, calls| store(&mut options.compiler.compile_after, calls.optional_count()))),
    define("PrintIR", "<pattern>", "Print the IR of the methods that match.",
        Setting(|options, methods| store(&mut options.compiler.print_ir, Ok(methods.pattern())))),
    define("VerifyIR", "", "Check the IR after every pass.", Toggle(|options, on| options.compiler.verify_ir = on)),
    define("StressDeopt", "<n>", "Deoptimise at every nth chance.",
        Setting(|options, period| store(&mut options.compiler.stress_deoptimization, period.optional_count()))),
]};
