//! Adds up the heat of methods over runs, so that those that are never hot in one run are compiled too.

use merapi_interpreter::{Interpreter, Outlook};
use merapi_runtime::Method;
use merapi_runtime::cache::Cache;

use super::MethodKey;

/// With less heat in a run than this, a method's profile is too thin, and its code saves less than installing it costs.
const LEAST: u32 = 128;
/// The sum at which it is compiled.
const ENOUGH: u32 = 600;

/// The hint beside a method's list of code.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Heat {
    pub has_code: bool,
    sum: u32,
    last: u32,
}

impl Heat {
    pub(super) const KIND: &str = "method";
    pub(super) const COMPILED: Heat = Heat { has_code: true, sum: 0, last: 0 };

    pub(super) fn encode(self) -> u32 {
        self.sum.min(0x7fff) << 17 | self.last.min(0xffff) << 1 | u32::from(self.has_code)
    }

    pub fn stored(cache: &Cache, method: &Method) -> Heat {
        let hint = super::find(cache, method, Heat::KIND, |shelf, key| shelf.hint(key)).unwrap_or(0);
        Heat { has_code: hint & 1 != 0, sum: hint >> 17, last: hint >> 1 & 0xffff }
    }

    /// `usual` is the threshold of a method that no run has seen.
    pub fn outlook(self, usual: u16) -> Outlook {
        let threshold = match self {
            // Its stored code may wait long for a class, and its stored profile makes up for a short one.
            Heat { has_code: true, .. } => ENOUGH,
            // Late in its run, when the profile is nearly whole.
            Heat { sum: ENOUGH.., last, .. } => last / 4 * 3,
            _ => usual.into(),
        };
        Outlook { threshold: threshold.min(usual.into()) as u16, has_stored_code: self.has_code }
    }

    /// Stores the heat of each lukewarm method. Code that is stored later takes its place.
    pub fn add_up(cache: &Cache) {
        super::for_each_method(|method| {
            let Some(last) = Interpreter::heat_of(method).filter(|&heat| heat >= LEAST && method.code().is_some())
            else {
                return;
            };
            let before = Heat::stored(cache, method);
            let is_due = before.sum >= ENOUGH && last >= before.outlook(u16::MAX).threshold.into();
            if !before.has_code && !is_due {
                let now = Heat { has_code: false, sum: before.sum.saturating_add(last), last };
                cache.program.put_bytes(MethodKey::of(method).entry(Heat::KIND), now.encode(), &[]);
            }
        });
    }
}
