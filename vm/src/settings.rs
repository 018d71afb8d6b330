//! The command line's options as the heap and the runtime take them.

use std::time::Duration;

use merapi_options::{Collector, Options, Verification};
use merapi_runtime::{Settings, heap};

const DEFAULT_STACK_SIZE: usize = 1 << 20;
const CODE_RANGE: usize = heap::layout::CODE_END - heap::layout::CODE_START;

pub fn heap(options: &Options) -> heap::Config {
    let (asked, default) = (&options.heap, heap::Config::default());
    let size = |bytes: Option<u64>| bytes.map(|bytes| bytes as usize);
    heap::Config {
        initial: size(asked.initial_size),
        maximum: size(asked.maximum_size),
        young: size(asked.young_size),
        max_tenuring_threshold: asked.max_tenuring_threshold.unwrap_or(default.max_tenuring_threshold),
        initial_tenuring_threshold: asked.initial_tenuring_threshold.unwrap_or(default.initial_tenuring_threshold),
        max_ram_percentage: asked.max_ram_percentage,
        memory: size(asked.max_ram),
        collector: asked.collector().map_or(default.collector, |collector| match collector {
            Collector::Serial => heap::Collector::Serial,
            Collector::Parallel => heap::Collector::Parallel,
            Collector::GarbageFirst | Collector::LowPause(_) => heap::Collector::GarbageFirst,
        }),
        workers: asked.parallel_threads.or(options.active_processor_count).map(|count| count as usize),
        pause_target: asked.pause_target_millis.map_or(default.pause_target, |time| Duration::from_millis(time.into())),
        background_thread: asked.concurrent_threads != Some(0),
        verify: asked.verify,
    }
}

pub fn runtime(options: &Options) -> Settings {
    Settings {
        stack_size: options.thread_stack_size.filter(|&size| size > 0).map_or(DEFAULT_STACK_SIZE, |size| size as usize),
        preview_enabled: options.enable_preview,
        finalization: options.finalization,
        verify: options.verification != Verification::None,
        // A log or an agent would show the classes come early, and a patch may not load at all.
        loads_ahead: options.class_log.is_none()
            && options.tools.agents.is_empty()
            && options.properties.get("jdk.module.patch.0").is_none(),
        cache: None,
        cache_log: None,
        unloads_classes: options.unload_classes,
        code_heap_size: options.compiler.code_heap_size.map_or(CODE_RANGE, |size| CODE_RANGE.min(size as usize)),
    }
}
