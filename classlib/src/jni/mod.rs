//! The Java Native Interface, in both directions, and the services that the JDK's C libraries take from a VM.
//!
//! A `JNIEnv*` is the address of the thread, a `jmethodID` that of the `Method`, a `jfieldID` that of the `Field`. A
//! local reference is a handle and a global one a root. C code that breaks the specification's rules can crash the
//! process, as it can on any VM; a null where an object is needed gets a `NullPointerException`.

mod arrays;
mod buffers;
mod calls;
mod classes;
mod downcall;
mod exceptions;
mod fields;
mod invocation;
mod libraries;
mod linking;
mod objects;
mod strings;
mod support;
mod table;
mod types;
mod versions;

pub use buffers::new_direct_buffer;
pub use exceptions::describe as describe_exception;
pub use invocation::{JavaVm, Stay, java_vm, while_attached};
pub use libraries::{find_in_java_library, open_ahead, open_in_jdk};
pub use linking::link_native;
use merapi_runtime::Result;
pub use table::functions;
pub(crate) use types::items;
use versions::is_supported_version;

const JNI_OK: i32 = 0;
const JNI_ERR: i32 = -1;
const JNI_VERSION_1_1: i32 = 0x1_0001;

/// The result of a function that reports failure by a negative number, besides the pending exception.
fn status(outcome: Result<()>) -> Result<i32> {
    Ok(if outcome.is_ok() { JNI_OK } else { JNI_ERR })
}
