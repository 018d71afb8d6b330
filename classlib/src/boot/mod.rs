//! Brings up the class library, in the order that its static initialisers depend on.

mod module_graph;
pub(crate) mod places;
mod properties;
mod sources;
pub(crate) mod threads;

use merapi_options::Action;
use merapi_runtime::jdk::{self, SYSTEM};
use merapi_runtime::{Result, Thread, Value, abort_boot, known_classes, known_methods, vm};
pub use module_graph::{GraphOrigin, graph_origin};
pub(crate) use sources::Sources;
pub(crate) use threads::{ThreadPlace, adopt_new_thread, main_group, start_system_thread};

use crate::lang::{signals, throwable};
use crate::{jni, jvmti, options};

known_classes! {
    UNSAFE_CONSTANTS = "jdk/internal/misc/UnsafeConstants";
    REFLECT_METHOD = "java/lang/reflect/Method";
    METHOD_HANDLE_NATIVES = "java/lang/invoke/MethodHandleNatives";
    MANAGEMENT_AGENT = "jdk/internal/agent/Agent";
}

known_methods! {
    INIT_PHASE_1 = SYSTEM."initPhase1" "()V";
    INIT_PHASE_2 = SYSTEM."initPhase2" "(ZZ)I";
    INIT_PHASE_3 = SYSTEM."initPhase3" "()V";
    START_AGENT = MANAGEMENT_AGENT."startAgent" "()V";
}

/// Does, on another thread, what [`boot`] would otherwise stop for.
pub fn prepare_boot() {
    let class_path = options().properties.get("java.class.path");
    jni::open_ahead(class_path.is_some_and(|path| path.to_string_lossy().contains(".jar")));
    module_graph::read_ahead();
}

/// Makes `thread` the main thread of a VM that is ready to load applications, or ends the process.
pub(crate) fn boot(thread: &mut Thread) {
    raise_descriptor_limit();
    jvmti::load_agents(thread);
    if let Err(thrown) = thread.scope(run_phases) {
        let exception = thread.catch(thrown);
        abort_boot(throwable::describe(thread, exception));
    }
}

/// Java programs count on this, as HotSpot does it. If it fails, the old limit stands.
fn raise_descriptor_limit() {
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: the calls only read and write `limit`.
    unsafe {
        if libc::getrlimit(libc::RLIMIT_NOFILE, &mut limit) == 0 {
            libc::setrlimit(libc::RLIMIT_NOFILE, &libc::rlimit { rlim_cur: limit.rlim_max, ..limit });
        }
    }
}

fn run_phases(thread: &mut Thread) -> Result<()> {
    signals::prepare();
    // SAFETY: this is the first thing that the first thread does.
    unsafe { (crate::library::library().hooks.load_first_classes)(thread) }?;
    set_unsafe_constants(thread)?;
    initialize(thread, &[&jdk::STRING, &SYSTEM, &jdk::CLASS])?;
    threads::create_main_thread(thread)?;
    vm().prepare_to_throw(thread)?;
    throwable::make_spare_errors(thread)?;
    // `Method` opens core reflection to the JDK, and `Finalizer` provides the two threads that serve references.
    initialize(thread, &[&jdk::MODULE, &REFLECT_METHOD, &jdk::FINALIZER])?;
    INIT_PHASE_1.call(thread, &[])?;
    signals::start_dispatcher(thread);
    // These initialise each other, so two threads that began at different ends would deadlock.
    initialize(thread, &[&jdk::METHOD_HANDLE, &jdk::MEMBER_NAME, &METHOD_HANDLE_NATIVES])?;
    // The JDK has printed the cause of a failure.
    module_graph::around_phase(thread, |thread| {
        match INIT_PHASE_2.call(thread, &[false.into(), false.into()])?.int() {
            0 => Ok(()),
            _ => std::process::exit(1),
        }
    })?;
    thread.reseed_hashes();
    INIT_PHASE_3.call(thread, &[])?;
    jvmti::start_agents(thread);
    if options().management_agent && matches!(options().action, Action::Run(_)) {
        START_AGENT.call(thread, &[])?;
    }
    Ok(())
}

fn initialize(thread: &mut Thread, classes: &[&jdk::KnownClass]) -> Result<()> {
    classes.iter().try_for_each(|class| class.initialized(thread).map(drop))
}

/// The class's initialiser sets every field to zero, and leaves the true values to the VM.
fn set_unsafe_constants(thread: &mut Thread) -> Result<()> {
    let class = UNSAFE_CONSTANTS.initialized(thread)?;
    // SAFETY: the call has no precondition.
    let page_size = unsafe { libc::sysconf(libc::_SC_PAGESIZE) };
    let constants: [(&[u8], Value); 4] = [
        (b"ADDRESS_SIZE0", (size_of::<usize>() as i32).into()),
        (b"PAGE_SIZE", (page_size as i32).into()),
        (b"BIG_ENDIAN", cfg!(target_endian = "big").into()),
        (b"UNALIGNED_ACCESS", true.into()),
    ];
    for (name, value) in constants {
        let field = class.field_named(name).unwrap_or_else(|| abort_boot(format_args!("{class} lacks a field")));
        class.mirror(thread).set_field(thread, field, value);
    }
    Ok(())
}
