//! What differs between processors.

#[cfg_attr(target_arch = "aarch64", path = "extensions_aarch64.rs")]
#[cfg_attr(target_arch = "x86_64", path = "extensions_x86_64.rs")]
mod extensions;
#[cfg_attr(target_arch = "aarch64", path = "aarch64.rs")]
#[cfg_attr(target_arch = "x86_64", path = "x86_64.rs")]
mod native;

pub use extensions::{Extensions, with_extensions};
pub use native::*;
