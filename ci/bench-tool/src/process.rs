//! Child processes: the helpers that build things, and the measured runs.

use std::ffi::OsString;
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};
use std::{env, io, thread};

use anyhow::{Context, Result, bail, ensure};

/// `PATH` behind the tools of `JAVA_HOME`, so that `java`, `javac` and Merapi all use one JDK.
pub fn search_path() -> OsString {
    let mut path = OsString::new();
    if let Some(home) = env::var_os("JAVA_HOME").filter(|home| !home.is_empty()) {
        path.push(PathBuf::from(home).join("bin"));
        path.push(":");
    }
    path.push(env::var_os("PATH").unwrap_or_default());
    path
}

/// Runs a helper and returns what it printed. If it fails, the error holds its complaint.
pub fn capture(command: &mut Command) -> Result<String> {
    let name = command.get_program().display().to_string();
    let output = command.env("PATH", search_path()).output().with_context(|| format!("cannot run {name}"))?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{name} failed ({}):\n{}", output.status, complaint.trim_end());
    Ok(String::from_utf8_lossy(&output.stdout).trim_end().into())
}

/// What a process used, together with the children that it waited for.
pub struct Usage {
    pub status: ExitStatus,
    pub wall: Duration,
    pub cpu: Duration,
    pub peak_bytes: u64,
}

/// Runs a process to its end. It stays in this process group, so that Ctrl-C reaches it.
pub fn measure(command: &mut Command, timeout: Duration) -> Result<Usage> {
    let start = Instant::now();
    let spawned = command.stdin(Stdio::null()).spawn();
    let mut child = spawned.with_context(|| format!("cannot run {}", command.get_program().display()))?;
    let (sender, receiver) = mpsc::channel();
    let id = child.id();
    thread::spawn(move || sender.send(wait(id, start)));
    if let Ok(usage) = receiver.recv_timeout(timeout) {
        return Ok(usage?);
    }
    child.kill()?;
    receiver.recv()??;
    bail!("it did not end within {} s", timeout.as_secs())
}

fn wait(id: u32, start: Instant) -> io::Result<Usage> {
    let mut status = 0;
    // SAFETY: `rusage` holds only integers, for which zero is valid.
    let mut usage: libc::rusage = unsafe { std::mem::zeroed() };
    // SAFETY: both pointers are to live locals of the types that `wait4` writes.
    if unsafe { libc::wait4(id as libc::pid_t, &mut status, 0, &mut usage) } < 0 {
        return Err(io::Error::last_os_error());
    }
    let duration = |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
    Ok(Usage {
        status: ExitStatus::from_raw(status),
        wall: start.elapsed(),
        cpu: duration(usage.ru_utime) + duration(usage.ru_stime),
        peak_bytes: usage.ru_maxrss as u64 * 1024,
    })
}
