//! The interpreter's host: what happens at the events that it and the runtime report.

use merapi_interpreter::{Host, Interpreter, Tuning};
use merapi_options::Options;
use merapi_runtime::code::CompiledCode;
use merapi_runtime::heap::{Outcome, Request};
use merapi_runtime::profile::Reason;
use merapi_runtime::{Class, Engine, JavaFrame, Method, Thread};

use crate::log::{self, Log};

/// HotSpot's status for `-XX:+ExitOnOutOfMemoryError`.
const OUT_OF_MEMORY_STATUS: i32 = 3;

struct Merapi {
    options: &'static Options,
    class_log: Option<Log>,
    gc_log: Option<Log>,
}

pub fn create_engine(options: &'static Options) -> &'static dyn Engine {
    let class_log = options.class_log.as_ref().map(|output| Log::open("class,load", output));
    let gc_log = options.gc_log.as_ref().map(|output| Log::open("gc", output));
    Interpreter::create(Box::leak(Box::new(Merapi { options, class_log, gc_log })))
}

pub fn before_main(thread: &mut Thread, options: &Options) {
    options.heap.stress.inspect(|&interval| thread.stress_collector(interval));
}

pub fn at_exit(_: &mut Thread, _: &Options) {}

impl Host for Merapi {
    fn tuning(&self) -> Tuning {
        Tuning { first_report: i32::MAX, report_interval: i32::MAX, loop_report: u32::MAX, count_bytecodes: false }
    }

    fn report_hot(&self, _: &mut Thread, _: &'static Method, _: Option<u32>) {}

    fn deoptimized(&self, _: &'static CompiledCode, _: Reason, _: JavaFrame) {}

    fn code_retired(&self, _: &'static CompiledCode) {}

    fn class_defined(&self, class: &'static Class, source: &str) {
        self.class_log.as_ref().inspect(|log| log.write(format_args!("{class} source: {source}")));
    }

    fn collected(&self, request: Request, outcome: &Outcome) {
        self.gc_log.as_ref().inspect(|log| log.write(log::describe_collection(request, outcome)));
    }

    fn out_of_memory(&self, message: &str) {
        if self.options.heap.exit_on_out_of_memory {
            println!("Terminating due to java.lang.OutOfMemoryError: {message}");
            std::process::exit(OUT_OF_MEMORY_STATUS);
        }
    }
}
