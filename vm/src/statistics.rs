//! The counts that `-XX:Stats` writes.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;
use std::time::Duration;

use merapi_classlib::management::CompilerUsage;
use merapi_jit::Decline;
use merapi_runtime::memory::unloading::defined_count;
use merapi_runtime::profile::Reason;
use merapi_runtime::vm;
use parking_lot::Mutex;
use serde_json::json;

const FORMAT_VERSION: u32 = 1;

#[derive(Default)]
pub struct Statistics(Mutex<Counts>);

#[derive(Default)]
struct Counts {
    methods_compiled: u64,
    methods_from_cache: u64,
    code_bytes: usize,
    compile_time: Duration,
    declined: BTreeMap<Decline, u64>,
    deoptimizations: BTreeMap<Reason, u64>,
}

impl Statistics {
    pub fn compiled(&self, code_bytes: usize, time: Duration) {
        let mut counts = self.0.lock();
        counts.methods_compiled += 1;
        counts.code_bytes += code_bytes;
        counts.compile_time += time;
    }

    pub fn installed(&self) {
        self.0.lock().methods_from_cache += 1;
    }

    pub fn compiler_usage(&self) -> CompilerUsage {
        CompilerUsage { time: self.0.lock().compile_time, code: merapi_jit::code_heap_usage() }
    }

    pub fn declined(&self, why: Decline) {
        *self.0.lock().declined.entry(why).or_default() += 1;
    }

    pub fn deoptimized(&self, why: Reason) {
        *self.0.lock().deoptimizations.entry(why).or_default() += 1;
    }

    pub fn write(&self, path: &Path) -> io::Result<()> {
        let (counts, heap) = (self.0.lock(), vm().heap.usage());
        let declined: BTreeMap<_, _> = counts.declined.iter().map(|(why, count)| (why.to_string(), count)).collect();
        let deoptimizations: BTreeMap<_, _> =
            counts.deoptimizations.iter().map(|(why, count)| (format!("{why:?}").to_lowercase(), count)).collect();
        let document = json!({
            "version": FORMAT_VERSION,
            "bytecodes_interpreted": merapi_interpreter::bytecodes_interpreted(),
            "methods_compiled": counts.methods_compiled,
            "methods_from_cache": counts.methods_from_cache,
            "methods_declined": declined,
            "code_bytes": counts.code_bytes,
            "deoptimizations": deoptimizations,
            "bytes_allocated": heap.allocated,
            "collections": { "young": heap.young.count, "full": heap.full.count },
            "classes_loaded": defined_count(),
        });
        std::fs::write(path, format!("{document:#}\n"))
    }
}
