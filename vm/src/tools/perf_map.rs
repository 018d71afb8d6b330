//! `/tmp/perf-<pid>.map`, in which `perf` looks up code that belongs to no file. A line is a start, a size and a name.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::sync::OnceLock;

use merapi_runtime::code::CompiledCode;

use super::printable;

static MAP: OnceLock<File> = OnceLock::new();

pub fn start() {
    let path = format!("/tmp/perf-{}.map", std::process::id());
    // Anyone can put a link in this directory, so the file must be a new one.
    let _ = fs::remove_file(&path);
    match File::options().append(true).create_new(true).mode(0o600).open(&path) {
        Ok(file) => drop(MAP.set(file)),
        Err(error) => merapi_runtime::report!("Merapi VM warning: Could not write {path}: {error}"),
    }
}

/// The line is written at once, so that `perf top` and a run that is killed have it too.
pub fn installed(code: &CompiledCode) {
    if let Some(mut map) = MAP.get() {
        let entry = code.osr_bci.map(|bci| format!(" [loop at {bci}]")).unwrap_or_default();
        let line = format!("{:x} {:x} {}{entry}\n", code.start, code.size, printable(code.method.source_name()));
        let _ = map.write_all(line.as_bytes());
    }
}
