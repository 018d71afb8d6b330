//! The environment variables that add to a command line, and how their text splits into options.

use std::env::var_os;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};

#[derive(Clone, Debug, Default)]
pub struct Environment {
    /// `CLASSPATH`
    pub class_path: Option<OsString>,
    /// `JDK_JAVA_OPTIONS`: launcher and VM options, read before the command line.
    pub jdk_java_options: Option<OsString>,
    /// `JAVA_TOOL_OPTIONS`: VM options, read before all others.
    pub java_tool_options: Option<OsString>,
    /// `_JAVA_OPTIONS`: VM options, read after all others.
    pub overriding_java_options: Option<OsString>,
}

impl Environment {
    pub fn of_process() -> Self {
        Self {
            class_path: var_os("CLASSPATH"),
            jdk_java_options: var_os("JDK_JAVA_OPTIONS"),
            java_tool_options: var_os("JAVA_TOOL_OPTIONS"),
            overriding_java_options: var_os("_JAVA_OPTIONS"),
        }
    }
}

/// Splits at white space outside quotes; there are no escapes. `None` if a quote is left open.
pub(crate) fn split_words(text: &OsStr) -> Option<Vec<OsString>> {
    let mut words = Vec::new();
    let mut word: Option<Vec<u8>> = None;
    let mut quote = None;
    for &byte in text.as_bytes() {
        match (quote, byte) {
            (Some(open), _) if open == byte => quote = None,
            (None, b'"' | b'\'') => {
                quote = Some(byte);
                word.get_or_insert_default();
            }
            (None, b' ' | b'\t'..=b'\r' | 0) => words.extend(word.take().map(OsString::from_vec)),
            _ => word.get_or_insert_default().push(byte),
        }
    }
    words.extend(word.map(OsString::from_vec));
    quote.is_none().then_some(words)
}
