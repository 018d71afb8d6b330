//! What the JDK's class library expects of a VM: the boot sequence, `JVM_*`, JNI and the VM's own native methods.

mod arch;
mod attach;
pub mod binding;
mod boot;
mod downcall;
mod foreign;
pub mod invoke;
mod jni;
mod jvmti;
mod lang;
pub mod launch;
mod library;
pub mod management;
mod numbers;
mod objects;
pub mod reflect;
mod unsafe_access;

pub use boot::{GraphOrigin, graph_origin, prepare_boot};
pub use lang::stack_trace::describe as describe_frame;
pub use library::{Hooks, Library};
use library::{java_home, options};
