//! Why a class did not verify.

use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum VerifyError<E> {
    /// The message of a `java.lang.VerifyError`.
    Invalid(Box<str>),
    /// The message of a `ClassFormatError`, for a table that only the verifier can check.
    Malformed(Box<str>),
    /// A class could not be loaded.
    Environment(E),
}

pub(crate) type Verified<E, T = ()> = Result<T, VerifyError<<E as crate::Environment>::Error>>;

#[cold]
pub(crate) fn invalid<E>(message: impl fmt::Display) -> VerifyError<E> {
    VerifyError::Invalid(message.to_string().into())
}

#[cold]
pub(crate) fn malformed<E>(message: impl fmt::Display) -> VerifyError<E> {
    VerifyError::Malformed(message.to_string().into())
}

/// Refuses the method with `message` unless `condition` holds.
#[inline]
pub(crate) fn require<E>(condition: bool, message: impl fmt::Display) -> Result<(), VerifyError<E>> {
    if condition { Ok(()) } else { Err(invalid(message)) }
}

impl<E: fmt::Display> fmt::Display for VerifyError<E> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Invalid(message) | Self::Malformed(message) => formatter.write_str(message),
            Self::Environment(error) => error.fmt(formatter),
        }
    }
}

impl<E: fmt::Debug + fmt::Display> std::error::Error for VerifyError<E> {}
