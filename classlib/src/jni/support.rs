//! What the JDK's C libraries take from the VM that has nothing to do with Java: formatting, locks and paths.

use std::ffi::{c_char, c_int};

use parking_lot::lock_api::RawReentrantMutex;
use parking_lot::{RawMutex, RawThreadId};

use crate::arch::{VaList, forward_variadic};

unsafe extern "C" {
    fn vsnprintf(buffer: *mut c_char, size: usize, format: *const c_char, arguments: &mut VaList) -> c_int;
    fn vfprintf(file: *mut libc::FILE, format: *const c_char, arguments: &mut VaList) -> c_int;
}

/// As `vsnprintf`, but -1 if the text does not fit.
#[unsafe(no_mangle)]
unsafe extern "C" fn jio_vsnprintf(
    buffer: *mut c_char,
    size: usize,
    format: *const c_char,
    list: &mut VaList,
) -> c_int {
    if size as isize <= 0 {
        return -1;
    }
    // SAFETY: C passes what `vsnprintf` takes.
    let length = unsafe { vsnprintf(buffer, size, format, list) };
    if length as usize >= size { -1 } else { length }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn jio_vfprintf(file: *mut libc::FILE, format: *const c_char, list: &mut VaList) -> c_int {
    // SAFETY: C passes what `vfprintf` takes.
    unsafe { vfprintf(file, format, list) }
}

unsafe extern "C" fn snprintf_from(list: &mut VaList) -> c_int {
    // SAFETY: the list starts with a buffer, its size and a format.
    unsafe { jio_vsnprintf(list.next(false) as _, list.next(false) as _, list.next(false) as _, list) }
}

unsafe extern "C" fn fprintf_from(list: &mut VaList) -> c_int {
    // SAFETY: the list starts with a file and a format.
    unsafe { vfprintf(list.next(false) as _, list.next(false) as _, list) }
}

#[unsafe(naked)]
#[unsafe(no_mangle)]
unsafe extern "C" fn jio_snprintf() {
    forward_variadic!(snprintf_from)
}

#[unsafe(naked)]
#[unsafe(no_mangle)]
unsafe extern "C" fn jio_fprintf() {
    forward_variadic!(fprintf_from)
}

type RawMonitor = RawReentrantMutex<RawMutex, RawThreadId>;

#[unsafe(no_mangle)]
extern "C" fn JVM_RawMonitorCreate() -> Box<RawMonitor> {
    Box::new(RawMonitor::INIT)
}

#[unsafe(no_mangle)]
extern "C" fn JVM_RawMonitorDestroy(_: Option<Box<RawMonitor>>) {}

#[unsafe(no_mangle)]
extern "C" fn JVM_RawMonitorEnter(monitor: &RawMonitor) -> c_int {
    monitor.lock();
    0
}

#[unsafe(no_mangle)]
unsafe extern "C" fn JVM_RawMonitorExit(monitor: &RawMonitor) {
    // SAFETY: C leaves only a monitor that it has entered.
    unsafe { monitor.unlock() }
}

/// On Linux a path is in native form already.
#[unsafe(no_mangle)]
extern "C" fn JVM_NativePath(path: *mut c_char) -> *mut c_char {
    path
}
