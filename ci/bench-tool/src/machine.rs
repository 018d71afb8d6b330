//! What a result records about the machine that it was measured on.

use std::fs;
use std::process::Command;

use serde::{Deserialize, Serialize};

use crate::process::capture;

#[derive(Deserialize, Serialize)]
pub struct Machine {
    pub architecture: String,
    pub processor: Option<String>,
    pub cores: Option<usize>,
    pub memory_bytes: Option<u64>,
    pub kernel: Option<String>,
    /// The load average of the minute before the measurements.
    pub load: Option<f64>,
}

fn field<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    text.lines().find_map(|line| line.trim_start().strip_prefix(name)).map(str::trim)
}

fn first_number<T: std::str::FromStr>(text: &str) -> Option<T> {
    text.split_whitespace().next()?.parse().ok()
}

impl Machine {
    pub fn this() -> Self {
        let read = |file| fs::read_to_string(file).unwrap_or_default();
        // On aarch64, /proc/cpuinfo has only part numbers, which lscpu turns into a name.
        let processors = capture(Command::new("lscpu").env("LC_ALL", "C")).unwrap_or_default();
        Self {
            architecture: std::env::consts::ARCH.into(),
            processor: field(&processors, "Model name:").map(String::from),
            cores: std::thread::available_parallelism().ok().map(usize::from),
            memory_bytes: field(&read("/proc/meminfo"), "MemTotal:").and_then(first_number::<u64>).map(|kib| kib << 10),
            kernel: read("/proc/sys/kernel/osrelease").lines().next().map(String::from),
            load: first_number(&read("/proc/loadavg")),
        }
    }

    pub fn describe(&self) -> String {
        let parts = [
            self.processor.clone(),
            Some(self.architecture.clone()),
            self.cores.map(|cores| format!("{cores} cores")),
            self.memory_bytes.map(|bytes| format!("{:.0} GiB", bytes as f64 / f64::from(1 << 30))),
            self.kernel.as_ref().map(|kernel| format!("Linux {kernel}")),
            self.load.map(|load| format!("load {load:.1}")),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }
}
