//! Reads `-XX:Stats`, to see that a run tested what its mode is meant to test.

use serde_json::Value;
use tempfile::NamedTempFile;

use crate::Outcome;
use crate::mode::Mode;
use crate::process::Output;

/// How often a stress mode must strike in a test that has hot code.
const LEAST_STRIKES: u64 = 200;

pub struct Statistics(NamedTempFile);

impl Statistics {
    pub fn new() -> Outcome<Self> {
        Ok(Self(NamedTempFile::new()?))
    }

    pub fn option(&self) -> String {
        format!("-XX:Stats={}", self.0.path().display())
    }

    /// Fails if the JIT declined a method for anything but its size.
    pub fn read(&self, output: &Output) -> Outcome<Value> {
        let counts: Value =
            serde_json::from_reader(self.0.reopen()?).map_err(|error| format!("no statistics: {error}"))?;
        let declined = &counts["methods_declined"];
        let is_only_size = declined.as_object().is_some_and(|reasons| reasons.keys().all(|reason| reason == "size"));
        output.require(is_only_size, || format!("the JIT declined {declined}"))?;
        Ok(counts)
    }

    pub fn check(&self, output: &Output, mode: Mode, has_hot_code: bool) -> Outcome {
        let counts = self.read(output)?;
        let count = |group: &str, name: &str| counts[group][name].as_u64().unwrap_or(0);
        let strikes = match mode {
            Mode::StressGc if has_hot_code => count("collections", "young") + count("collections", "full"),
            Mode::StressDeopt if has_hot_code => count("deoptimizations", "stress"),
            Mode::Cached if has_hot_code => {
                let is_used = counts["methods_from_cache"].as_u64() > Some(0);
                return output.require(is_used, || "no code came from the cache".into()).map(drop);
            }
            _ => return Ok(()),
        };
        output
            .require(strikes >= LEAST_STRIKES, || format!("struck only {strikes} times: lower @{}", mode.name()))
            .map(drop)
    }
}
