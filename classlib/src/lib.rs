//! What the JDK's class library expects of a VM: the boot sequence, `JVM_*`, JNI and the VM's own native methods.

pub mod binding;
mod boot;
pub mod invoke;
mod lang;
pub mod launch;
mod library;
mod numbers;
mod objects;
pub mod reflect;
mod unsafe_access;

pub use library::{Hooks, Library};
use library::{java_home, options};
mod jni { use merapi_runtime::*; pub fn functions()->usize{0} pub fn link_native(t:&mut Thread,m:&'static Method)->Result<NativeFunction>{crate::binding::find(m).ok_or_else(||t.throw(&jdk::ERROR,m))} pub fn find_in_java_library(_:&str)->Option<usize>{None} pub fn open_java_library(_:&std::path::Path)->std::result::Result<(),String>{Ok(())} } // Delete this line when adding the real module.
mod management { use merapi_runtime::*; pub fn thread_started(_:&mut Thread){} pub fn thread_ending(_:&mut Thread){} } // Delete this line when adding the real module.
