//! The ways of running a program that must all give the same output.

use crate::process::jvm_is_merapi;

/// HotSpot lacks the stress options, and by default drops the messages of exceptions that are thrown often.
const FOR_HOTSPOT: &str = "-XX:+IgnoreUnrecognizedVMOptions -XX:-OmitStackTraceInFastThrow";

/// What the runs of [`Mode::Cached`] add to its options. Two fill the cache and meet stored code at the earliest moment.
/// The others are as a user's: one makes the image of the JDK's classes, and one starts from it.
pub const CACHED_RUNS: [&[&str]; 4] = [&["-Xbatch"], &["-Xbatch"], &[], &[]];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Default,
    Interpreted,
    Compiled,
    StressGc,
    StressDeopt,
    /// Several runs with one cache.
    Cached,
    Serial,
    Parallel,
    GarbageFirst,
}

/// How many allocations lie between forced collections, and how many chances between forced deoptimisations.
#[derive(Clone, Copy)]
pub struct StressPeriods {
    pub gc: u32,
    pub deopt: u32,
}

impl Default for StressPeriods {
    /// Primes, so that a loop is not struck at the same place every time.
    fn default() -> Self {
        Self { gc: 211, deopt: 101 }
    }
}

impl Mode {
    #[rustfmt::skip]
    pub const ALL: [Self; 9] = [
        Self::Default, Self::Interpreted, Self::Compiled, Self::StressGc, Self::StressDeopt, Self::Cached,
        Self::Serial, Self::Parallel, Self::GarbageFirst,
    ];

    /// Whether it forces the collections of one collector, and verifies the heap at each.
    pub fn verifies_collector(self) -> bool {
        matches!(self, Self::Serial | Self::Parallel | Self::GarbageFirst)
    }

    /// Whether the quick matrix runs it for only some tests. `-Xcomp` compiles much of the class library in every run.
    pub fn is_slow(self) -> bool {
        self == Self::Compiled || self.verifies_collector()
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Default => "default",
            Self::Interpreted => "interpreted",
            Self::Compiled => "compiled",
            Self::StressGc => "stress_gc",
            Self::StressDeopt => "stress_deopt",
            Self::Cached => "cached",
            Self::Serial => "serial",
            Self::Parallel => "parallel",
            Self::GarbageFirst => "garbage_first",
        }
    }

    /// The stress modes wait for the compiler, so that it is compiled code that they strike.
    pub fn options(self, periods: StressPeriods) -> Vec<String> {
        // Verifying costs many times what collecting does, so these modes strike less often.
        let verified =
            |collector| format!("-Xbatch -Xshare:off -XX:+VerifyHeap -XX:StressGC={} {collector}", periods.gc * 4 + 1);
        let options = match self {
            Self::Default | Self::Cached => String::new(),
            Self::Interpreted => "-Xint".to_owned(),
            Self::Compiled => "-Xcomp -Xshare:off".to_owned(),
            Self::StressGc => format!("-Xbatch -Xshare:off -XX:+VerifyIR -XX:StressGC={}", periods.gc),
            Self::StressDeopt => format!("-Xbatch -Xshare:off -XX:+VerifyHeap -XX:StressDeopt={}", periods.deopt),
            Self::Serial => verified("-XX:+UseSerialGC"),
            Self::Parallel => verified("-XX:+UseParallelGC"),
            Self::GarbageFirst => verified("-XX:+UseG1GC -XX:MaxGCPauseMillis=1"),
        };
        let adaptation = if jvm_is_merapi() { "" } else { FOR_HOTSPOT };
        options.split_whitespace().chain(adaptation.split_whitespace()).map(String::from).collect()
    }
}
