//! Where the boot loader finds class files: the JDK's run-time image, and directories and jars.

mod decompress;
mod image;
mod jar;
mod search_path;

pub use image::{Image, Place};
pub use jar::check_jar;
pub use search_path::{Found, SearchPath};
