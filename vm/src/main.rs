//! The `merapi` executable: reads the command line, puts the VM together and hands the main thread to the launcher.

mod cache;
mod crash;
mod host;
mod log;
mod settings;
mod statistics;
mod tiering;

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use merapi_classlib::{Hooks, Library, launch};
use merapi_options::{Action, Environment, Jdk, Options, Stream, VersionStyle};
use merapi_runtime::heap::Heap;
use merapi_runtime::{Vm, abort_boot, thread};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    crash::install_hook();
    let options = match merapi_options::parse(std::env::args_os().skip(1).collect(), &Environment::of_process()) {
        Ok(options) => options,
        Err(error) => {
            error.notices.iter().for_each(|notice| print(Stream::Stderr, notice));
            print(error.stream, error);
            return ExitCode::FAILURE;
        }
    };
    options.notices.iter().for_each(|notice| print(Stream::Stderr, notice));
    if let Action::Help(stream) = options.action {
        print(stream, merapi_options::help());
        return ExitCode::SUCCESS;
    }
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
    match (Jdk::locate(), &options.action) {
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
        (Ok(jdk), _) => run(Box::leak(Box::new(options)), jdk),
    }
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
    let cache_log = options.cache_log.as_ref().map(log::for_cache);
    let cache = cache::open(options, &jdk, cache_log.unwrap_or(&|_| ()));
    let hooks = Hooks { at_boot: host::at_boot, before_main: host::before_main, at_exit: host::at_exit };
    let library = Library::create(options, jdk, hooks).unwrap_or_else(|error| abort_boot(error));
    let settings = merapi_runtime::Settings { cache, cache_log, ..settings::runtime(options) };
    let stack_size = settings.stack_size;
    Vm::create(heap, settings, host::create_engine(options, cache), library);
    // The size of the process's first stack is not ours to choose. The launcher ends the process.
    let outcome = thread::spawn("main", stack_size, |thread| launch::run(thread)).map(|main| drop(main.join()));
    let cause = outcome.err().map_or("no memory for its stack".into(), |error| error.to_string());
    abort_boot(format_args!("Could not start the main thread: {cause}"))
}
