//! The value of a VM option: sizes, counts and ranges, refused in HotSpot's words.

use std::ffi::{OsStr, OsString};
use std::fmt::Display;
use std::ops::RangeInclusive;

use crate::error::{Outcome, UsageError};
use crate::options::MethodPattern;
use crate::text::Text;

const MINIMUM_STACK_SIZE: u64 = 136 << 10;
const MAXIMUM_STACK_SIZE: u64 = 1 << 30;

#[derive(Clone, Copy)]
pub struct Value<'a> {
    /// The whole option, for messages.
    pub argument: &'a OsStr,
    pub text: &'a OsStr,
}

impl Value<'_> {
    /// A decimal or `0x` number with an optional `k`, `m`, `g` or `t`.
    fn number(self) -> Option<u64> {
        let text = self.text.to_str()?.to_ascii_lowercase();
        let unit = ["k", "m", "g", "t"].iter().position(|unit| text.ends_with(unit));
        let digits = &text[..text.len() - usize::from(unit.is_some())];
        let (digits, radix) = digits.strip_prefix("0x").map_or((digits, 10), |digits| (digits, 16));
        let number = u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))?;
        number.checked_mul(unit.map_or(1, |unit| 1024 << (10 * unit)))
    }

    fn invalid(self, what: &str) -> UsageError {
        UsageError::vm(format!("Invalid {what} size: {}", self.argument.display()))
    }

    fn setting(self) -> impl Display {
        self.argument.after("-XX:").unwrap_or(self.argument).display()
    }

    fn improper(self) -> UsageError {
        UsageError::vm(format!("Improperly specified VM option '{}'", self.setting()))
    }

    fn within<T: PartialOrd + Display>(self, value: Option<T>, range: RangeInclusive<T>) -> Outcome<T> {
        let (setting, low, high) = (self.setting(), range.start(), range.end());
        let outside = || UsageError::vm(format!("{setting} is outside the allowed range [ {low} ... {high} ]"));
        Some(value.ok_or_else(|| self.improper())?).filter(|value| range.contains(value)).ok_or_else(outside)
    }

    pub fn one_of(self, choices: &[&'static str]) -> Outcome<&'static str> {
        let refuse = || {
            UsageError::vm(format!("{} must have one of the values {}", self.argument.display(), choices.join(", ")))
        };
        choices.iter().copied().find(|&choice| self.text == choice).ok_or_else(refuse)
    }

    /// A positive number of bytes.
    pub fn size(self, what: &str) -> Outcome<Option<u64>> {
        self.size_or_default(what)?.map(Some).ok_or_else(|| self.invalid(what))
    }

    /// A number of bytes, where zero asks for the default.
    pub fn size_or_default(self, what: &str) -> Outcome<Option<u64>> {
        Ok(Some(self.number().ok_or_else(|| self.invalid(what))?).filter(|&size| size > 0))
    }

    pub fn stack_size(self, unit: u64) -> Outcome<Option<u64>> {
        match self.size_or_default("thread stack")?.map(|size| size.saturating_mul(unit)) {
            Some(size) if size > MAXIMUM_STACK_SIZE => Err(self.invalid("thread stack")),
            Some(size) if size < MINIMUM_STACK_SIZE => Err(UsageError::vm(format!(
                "The Java thread stack size specified is too small. Specify at least {}k",
                MINIMUM_STACK_SIZE >> 10
            ))),
            size => Ok(size),
        }
    }

    pub fn count<T: TryFrom<u64> + Into<u64> + Copy>(self, range: RangeInclusive<T>) -> Outcome<T> {
        let count = self.within(self.number(), (*range.start()).into()..=(*range.end()).into())?;
        T::try_from(count).map_err(|_| self.improper())
    }

    /// A count where zero, or HotSpot's `-1`, turns the option off.
    pub fn optional_count(self) -> Outcome<Option<u32>> {
        if self.text == "-1" { Ok(None) } else { Ok(Some(self.count(0..=i32::MAX as u32)?).filter(|&count| count > 0)) }
    }

    pub fn percentage(self) -> Outcome<f64> {
        self.within(self.text.to_str().and_then(|text| text.parse().ok()), 0.0..=100.0)
    }

    pub fn pattern(self) -> Option<MethodPattern> {
        Some(MethodPattern(self.text.to_string_lossy().into_owned()))
    }
}

/// `%p` stands for the process id, so that child processes with the same options write files of their own.
pub fn with_process_id(text: &OsStr) -> OsString {
    text.to_str().map_or_else(|| text.into(), |text| text.replace("%p", &std::process::id().to_string()).into())
}
