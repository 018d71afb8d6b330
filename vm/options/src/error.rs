//! Why a command line was refused, in `java`'s words and on `java`'s stream.

use std::fmt::{self, Display};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Stdout,
    Stderr,
}

/// A refused command line. Print `notices` to standard error, then the error to `stream`, and exit with status 1.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UsageError {
    /// The lines that were due before the error was found, as in [`crate::Options::notices`].
    pub notices: Vec<String>,
    /// One or more lines, without a final line break.
    pub message: String,
    pub stream: Stream,
}

impl UsageError {
    pub const EXIT_STATUS: u8 = 1;

    pub(crate) fn plain(message: String) -> Self {
        Self { notices: Vec::new(), message, stream: Stream::Stderr }
    }

    /// A mistake that the launcher stage finds.
    pub(crate) fn launcher(cause: impl Display) -> Self {
        Self::plain(format!("Error: {cause}"))
    }

    /// A single VM option that is wrong.
    pub(crate) fn vm(cause: impl Display) -> Self {
        Self::plain(format!(
            "{cause}\nError: Could not create the Java Virtual Machine.\n\
             Error: A fatal exception has occurred. Program will exit."
        ))
    }

    /// Well-formed VM options with which no VM can start.
    pub(crate) fn initialization(cause: &str) -> Self {
        Self { stream: Stream::Stdout, ..Self::plain(format!("Error occurred during initialization of VM\n{cause}")) }
    }
}

impl Display for UsageError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for UsageError {}

pub(crate) type Outcome<T = ()> = Result<T, UsageError>;
