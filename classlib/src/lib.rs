//! What the JDK's class library expects of a VM: the boot sequence, `JVM_*`, JNI and the VM's own native methods.

pub mod binding;
pub mod invoke;
mod numbers;
mod objects;
pub mod reflect;
mod unsafe_access;
