//! The `merapi` executable: reads the command line, puts the VM together and hands the main thread to the launcher.

mod arch;
mod cache;
mod crash;
mod first_thread;
mod gc_log;
mod host;
mod interruption;
mod log;
mod out_of_memory;
mod placement;
mod settings;
mod statistics;
mod tiering;
mod tools;

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use merapi_classlib::{Hooks, Library, launch};
use merapi_options::{Action, Environment, Jdk, Options, Stream, Tool, VersionStyle};
use merapi_runtime::heap::Heap;
use merapi_runtime::{Thread, Vm, abort_boot, thread};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    crash::install_hook();
    // Asked now, before there is a second thread.
    thread::can_fence_others();
    let (mut arguments, mut environment) = (std::env::args_os(), Environment::of_process());
    let tool = arguments.next().and_then(|program| Tool::started_as(&program));
    let arguments = match &tool {
        Some(tool) => tool.command_line(arguments.collect(), &mut environment),
        None => arguments.collect(),
    };
    let options = match merapi_options::parse(arguments, &environment) {
        Ok(options) => options,
        Err(error) => {
            error.notices.iter().for_each(|notice| print(Stream::Stderr, notice));
            print(error.stream, error);
            return ExitCode::FAILURE;
        }
    };
    options.notices.iter().for_each(|notice| print(Stream::Stderr, notice));
    if let Action::Cache(verb) = &options.action {
        return match cache::command::run(verb) {
            Ok(report) => {
                print(Stream::Stdout, report);
                ExitCode::SUCCESS
            }
            Err(error) => {
                print(Stream::Stderr, format_args!("Error: {error}"));
                ExitCode::FAILURE
            }
        };
    }
    match (tool.map_or_else(Jdk::locate, |tool| Jdk::open(&tool.home, "--make-jdk")), &options.action) {
        (_, &Action::Help(stream)) => print(stream, merapi_options::help()),
        (_, &Action::ExtraHelp(stream)) => print(stream, merapi_options::extra_help()),
        (Err(error), _) => {
            print(Stream::Stderr, error);
            return ExitCode::FAILURE;
        }
        (Ok(jdk), Action::FullVersion(VersionStyle::Classic)) => {
            print(Stream::Stderr, format_args!("merapi full version \"{}\"", jdk.version));
        }
        (Ok(jdk), Action::FullVersion(VersionStyle::Gnu)) => {
            print(Stream::Stdout, format_args!("merapi {}", jdk.version))
        }
        (Ok(jdk), Action::MakeJdk(home)) => return make_jdk(&jdk, home),
        (Ok(jdk), _) => run(Box::leak(Box::new(options)), jdk),
    }
    ExitCode::SUCCESS
}

fn make_jdk(jdk: &Jdk, home: &Path) -> ExitCode {
    let shown = home.display();
    if let Err(error) = std::env::current_exe().and_then(|executable| jdk.make_linked(home, &executable)) {
        print(Stream::Stderr, format_args!("Error: Cannot make a JDK in {shown}: {error}"));
        return ExitCode::FAILURE;
    }
    print(Stream::Stdout, format_args!("{shown} is JDK {} on Merapi. Use it as JAVA_HOME.", jdk.version));
    ExitCode::SUCCESS
}

/// A reader that has gone away, as `head` does, is not an error.
fn print(stream: Stream, text: impl Display) {
    let _ = match stream {
        Stream::Stdout => writeln!(io::stdout(), "{text}"),
        Stream::Stderr => writeln!(io::stderr(), "{text}"),
    };
}

fn run(options: &'static Options, jdk: Jdk) -> ! {
    let heap = Heap::new(settings::heap(options)).unwrap_or_else(|error| abort_boot(error));
    let cache_log = options.cache_log.as_ref().map(|output| log::for_cache(output, options));
    let cache = cache::open(options, &jdk, cache_log.unwrap_or(&|_| ()));
    let hooks =
        Hooks { load_first_classes: host::load_first_classes, before_main: host::before_main, at_exit: host::at_exit };
    let library = Library::create(options, jdk, hooks).unwrap_or_else(|error| abort_boot(error));
    let settings = merapi_runtime::Settings { cache, cache_log, ..settings::runtime(options) };
    let stack_size = settings.stack_size;
    Vm::create(heap, settings, host::create_engine(options, cache), library);
    let preload = cache.map(host::open_preload);
    tools::start(&options.tools);
    // The size of the process's first stack is not ours to choose. The launcher ends the process.
    let life = |thread: &mut Thread| {
        placement::settle();
        launch::run(thread)
    };
    let outcome = thread::spawn("main", stack_size, life).map(|main| {
        placement::send_away(&main);
        first_thread::assist(preload);
        drop(main.join());
    });
    let cause = outcome.err().map_or("no memory for its stack".into(), |error| error.to_string());
    abort_boot(format_args!("Could not start the main thread: {cause}"))
}
