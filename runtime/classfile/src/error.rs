//! Why a class file was refused, in the words of HotSpot's `ClassFormatError`.

use std::fmt;

/// A malformed class file. Most messages name the class, which only the caller may know: see [`Self::message`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FormatError {
    text: String,
    name_position: Option<usize>,
}

impl FormatError {
    #[cold]
    pub(crate) fn plain(text: impl fmt::Display) -> Self {
        Self { text: text.to_string(), name_position: None }
    }

    /// An error whose text has the name of the class between `before` and `after`.
    #[cold]
    pub(crate) fn around_name(before: impl fmt::Display, after: impl fmt::Display) -> Self {
        let before = before.to_string();
        Self { name_position: Some(before.len()), text: format!("{before}{after}") }
    }

    #[cold]
    pub(crate) fn in_file(problem: impl fmt::Display) -> Self {
        Self::around_name(format_args!("{problem} in class file "), "")
    }

    #[cold]
    pub(crate) fn truncated() -> Self {
        Self::plain("Truncated class file")
    }

    /// The message for a class with the given internal name.
    pub fn message(&self, class_name: &str) -> String {
        let mut text = self.text.clone();
        if let Some(position) = self.name_position {
            text.insert_str(position, class_name);
        }
        text
    }
}

impl fmt::Display for FormatError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message("<Unknown>"))
    }
}

impl std::error::Error for FormatError {}
