//! Shared libraries.

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::os::unix::ffi::OsStringExt;
use std::path::Path;
use std::sync::LazyLock;

use merapi_runtime::{abort_boot, jdk};

use crate::binding::with_current_thread;

fn open(path: &CStr) -> Result<*mut c_void, String> {
    // SAFETY: running a library's initialisers is what the program has asked for.
    let library = unsafe { libc::dlopen(path.as_ptr(), libc::RTLD_LAZY) };
    if library.is_null() {
        // SAFETY: a failed `dlopen` leaves a message for this thread.
        return Err(unsafe { CStr::from_ptr(libc::dlerror()) }.to_string_lossy().into_owned());
    }
    Ok(library)
}

pub fn open_in_jdk(java_home: &Path, name: &str) -> Result<*mut c_void, String> {
    let path = CString::new(java_home.join(format!("lib/lib{name}.so")).into_os_string().into_vec());
    open(&path.map_err(|error| error.to_string())?)
}

/// The JDK's `libjava`, which has the natives that run before Java code can load a library.
fn java_library() -> *mut c_void {
    static HANDLE: LazyLock<usize> = LazyLock::new(|| match open_in_jdk(crate::java_home(), "java") {
        Ok(library) => library as usize,
        Err(error) if error.contains("undefined symbol: JVM_") => abort_boot(format_args!(
            "{error}\nThis update of the JDK needs a newer Merapi. An earlier update may work."
        )),
        Err(error) => abort_boot(error),
    });
    *HANDLE as *mut c_void
}

/// Opens libraries before they are needed. The JDK still calls their `JNI_OnLoad` when it asks for them.
pub fn open_ahead(reads_jars: bool) {
    java_library();
    ["nio", "zip"].into_iter().filter(|_| reads_jars).for_each(|name| drop(open_in_jdk(crate::java_home(), name)));
}

pub fn find_in_java_library(name: &str) -> Option<usize> {
    let name = CString::new(name).ok()?;
    // SAFETY: the library is never closed.
    let function = unsafe { libc::dlsym(java_library(), name.as_ptr()) };
    (!function.is_null()).then_some(function as usize)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn JVM_LoadLibrary(path: *const c_char, throw_on_failure: u8) -> *mut c_void {
    // SAFETY: C passes a string.
    let path = unsafe { CStr::from_ptr(path) };
    open(path).unwrap_or_else(|cause| match throw_on_failure {
        0 => std::ptr::null_mut(),
        _ => with_current_thread::<*mut c_void>(|thread| {
            Err(thread.throw(&jdk::UNSATISFIED_LINK_ERROR, format_args!("{}: {cause}", path.to_string_lossy())))
        }),
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn JVM_UnloadLibrary(library: *mut c_void) {
    // SAFETY: C passes what `JVM_LoadLibrary` gave it.
    unsafe { libc::dlclose(library) };
}

#[unsafe(no_mangle)]
unsafe extern "C" fn JVM_FindLibraryEntry(library: *mut c_void, name: *const c_char) -> *mut c_void {
    // SAFETY: C passes an open library and a string.
    unsafe { libc::dlsym(library, name) }
}

#[unsafe(no_mangle)]
extern "C" fn JVM_IsSupportedJNIVersion(version: c_int) -> u8 {
    super::is_supported_version(version).into()
}

/// For `libjimage`, to read a compressed image.
#[unsafe(no_mangle)]
extern "C" fn JVM_LoadZipLibrary() -> *mut c_void {
    open_in_jdk(crate::java_home(), "zip").unwrap_or_default()
}

#[unsafe(no_mangle)]
extern "C" fn JVM_IsStaticallyLinked() -> bool {
    false
}

/// The JDK has a linker of its own for both processors.
#[unsafe(no_mangle)]
extern "C" fn JVM_IsForeignLinkerSupported() -> bool {
    true
}
