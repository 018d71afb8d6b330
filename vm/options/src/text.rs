//! Byte-wise operations on arguments, which need not be UTF-8.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

pub trait Text {
    /// What follows `prefix`, if the text starts with it.
    fn after(&self, prefix: &str) -> Option<&OsStr>;
    /// The parts before and after the first `separator`.
    fn cut(&self, separator: u8) -> Option<(&OsStr, &OsStr)>;

    fn begins(&self, prefix: &str) -> bool {
        self.after(prefix).is_some()
    }
}

impl Text for OsStr {
    fn after(&self, prefix: &str) -> Option<&OsStr> {
        self.as_bytes().strip_prefix(prefix.as_bytes()).map(OsStr::from_bytes)
    }

    fn cut(&self, separator: u8) -> Option<(&OsStr, &OsStr)> {
        let bytes = self.as_bytes();
        let at = bytes.iter().position(|&byte| byte == separator)?;
        Some((OsStr::from_bytes(&bytes[..at]), OsStr::from_bytes(&bytes[at + 1..])))
    }
}

pub fn prefixed(prefix: &str, rest: &OsStr) -> OsString {
    [prefix.as_ref(), rest].into_iter().collect()
}
