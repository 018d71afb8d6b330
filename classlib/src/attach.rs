//! The listener for `com.sun.tools.attach`, by which Mockito loads its agent into a running VM and `jstack` reads threads.
//!
//! A client makes a trigger file and sends SIGQUIT, and only then does the socket exist. A request is five strings that
//! each end in a zero: the protocol's version, a command and three arguments. The reply is a status line and then text.

use std::ffi::OsStr;
use std::fs::{self, Permissions};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::time::Duration;

use merapi_runtime::jdk::KnownMethod;
use merapi_runtime::{Result, Thread, known_methods, report};
use parking_lot::Mutex;

use crate::lang::{thread_dump, throwable};
use crate::management::{SERIALIZE_PROPERTIES, VM_SUPPORT};
use crate::{boot, jvmti, management, options};

/// Clients look here, whatever `java.io.tmpdir` says.
const DIRECTORY: &str = "/tmp";
const MAX_REQUEST_BYTES: u64 = 64 * 1024;
/// Requests are served in turn, so a silent client must not hold up the next.
const PATIENCE: Duration = Duration::from_secs(10);
const FAILED: i32 = -1;
const BAD_VERSION: i32 = 101;

known_methods! {
    AGENT_PROPERTIES = VM_SUPPORT."serializeAgentPropertiesToByteArray" "()[B";
}

/// The socket, on its way to the thread that serves it.
static OPENED: Mutex<Option<UnixListener>> = Mutex::new(None);

fn socket_path() -> PathBuf {
    Path::new(DIRECTORY).join(format!(".java_pid{}", std::process::id()))
}

/// For the end of the process, and for its start: a socket that a killed process with this id left would turn clients away.
pub extern "C" fn remove_socket() {
    let _ = fs::remove_file(socket_path());
}

/// A client can run any code in the VM, so it must be one that could debug the process anyway.
fn is_trusted(user: u32) -> bool {
    // SAFETY: the call has no precondition.
    user == 0 || user == unsafe { libc::geteuid() }
}

fn peer_is_trusted(client: &UnixStream) -> bool {
    let (mut peer, mut size) = (libc::ucred { pid: 0, uid: 0, gid: 0 }, size_of::<libc::ucred>() as u32);
    let (socket, place) = (client.as_raw_fd(), (&raw mut peer).cast());
    // SAFETY: the option's value has the type of `peer`.
    unsafe {
        libc::getsockopt(socket, libc::SOL_SOCKET, libc::SO_PEERCRED, place, &mut size) == 0 && is_trusted(peer.uid)
    }
}

/// For a SIGQUIT. Says whether it came from a client, and so asks for no thread dump.
pub fn start_if_asked(thread: &mut Thread) -> bool {
    let trigger = format!(".attach_pid{}", std::process::id());
    let has_trigger = |place| Path::new(place).join(&trigger).symlink_metadata().is_ok_and(|it| is_trusted(it.uid()));
    if options().tools.refuses_attach || ![".", DIRECTORY].into_iter().any(has_trigger) {
        return false;
    }
    if !socket_path().exists() {
        match open_socket() {
            Ok(listener) => {
                *OPENED.lock() = Some(listener);
                boot::start_system_thread(thread, "Attach Listener", serve);
            }
            Err(error) => report!("Merapi VM warning: Could not listen on {}: {error}", socket_path().display()),
        }
    }
    true
}

/// Clients refuse a socket that others may use, so it gets its name last.
fn open_socket() -> io::Result<UnixListener> {
    let unfinished = socket_path().with_added_extension("tmp");
    let _ = fs::remove_file(&unfinished);
    let listener = UnixListener::bind(&unfinished)?;
    fs::set_permissions(&unfinished, Permissions::from_mode(0o600))?;
    // SAFETY: the function may run at any time.
    unsafe { libc::atexit(remove_socket) };
    fs::rename(unfinished, socket_path()).map(|()| listener)
}

fn serve(thread: &mut Thread) {
    let Some(listener) = OPENED.lock().take() else { return };
    while let Ok((mut client, _)) = thread.blocking(|| listener.accept()) {
        let Some(request) = thread.blocking(|| read_request(&client)) else { continue };
        let (status, text) = thread.scope(|thread| {
            answer(thread, &request).unwrap_or_else(|thrown| {
                let exception = thread.catch(thrown);
                (FAILED, throwable::describe(thread, exception).into())
            })
        });
        let _ = thread.blocking(|| writeln!(client, "{status}").and_then(|()| client.write_all(&text)));
    }
    remove_socket();
}

fn read_request(client: &UnixStream) -> Option<[Vec<u8>; 5]> {
    peer_is_trusted(client).then_some(())?;
    client.set_read_timeout(Some(PATIENCE)).and_then(|()| client.set_write_timeout(Some(PATIENCE))).ok()?;
    let strings = BufReader::new(client.take(MAX_REQUEST_BYTES)).split(0).take(5);
    strings.collect::<io::Result<Vec<_>>>().ok()?.try_into().ok()
}

fn answer(thread: &mut Thread, [version, command, first, second, third]: &[Vec<u8>; 5]) -> Result<(i32, Vec<u8>)> {
    let serialized = |thread: &mut Thread, method: &KnownMethod| {
        let bytes = method.call(thread, &[])?.object().ok_or_else(|| thread.throw_null_pointer())?;
        Ok(bytes.get(thread).as_slice::<u8>().to_vec())
    };
    let text = match (&command[..], &first[..]) {
        _ if version != b"1" => return Ok((BAD_VERSION, Vec::new())),
        (b"load", _) if options().tools.admits_late_agents == Some(false) => {
            return Ok((FAILED, b"Dynamic agent loading is not enabled. Use -XX:+EnableDynamicAgentLoading.\n".into()));
        }
        (b"load", b"instrument") => format!("return code: {}\n", jvmti::attach_agent(thread, third)?).into(),
        (b"threaddump", flags) if flags.starts_with(b"-l") => {
            management::execute_command(thread, "Thread.print -l")?.into()
        }
        (b"inspectheap", b"-all") => management::execute_command(thread, "GC.class_histogram -all")?.into(),
        (b"inspectheap", _) => management::execute_command(thread, "GC.class_histogram")?.into(),
        (b"dumpheap", path) => {
            management::dump_and_report(thread, OsStr::from_bytes(path).as_ref(), second == b"-live").into()
        }
        (b"threaddump", _) => thread_dump::text(thread).into(),
        (b"jcmd", line) => management::execute_command(thread, &String::from_utf8_lossy(line))?.into(),
        (b"properties", _) => serialized(thread, &SERIALIZE_PROPERTIES)?,
        (b"agentProperties", _) => serialized(thread, &AGENT_PROPERTIES)?,
        _ => return Ok((FAILED, [b"Merapi does not provide: ", &command[..], b" ", first, b"\n"].concat())),
    };
    Ok((0, text))
}
