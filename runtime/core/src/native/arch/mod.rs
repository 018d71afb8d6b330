//! The registers of each processor's C calling convention, by the numbers that the JDK's linkers give them.

#[cfg_attr(target_arch = "aarch64", path = "aarch64.rs")]
#[cfg_attr(target_arch = "x86_64", path = "x86_64.rs")]
mod current;

pub use current::{FLOAT_RESULTS, INTEGER_ARGUMENTS, INTEGER_RESULTS, STACK_STORAGE};
