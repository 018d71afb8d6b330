//! The user's choices, and the limits that follow from them and from the machine.

use std::fmt;
use std::time::Duration;

use crate::Encoding;
use crate::layout::{AGE_MASK, AGE_SHIFT, HEAP_LIMIT, HEAP_START};
use crate::memory::{KB, MB};
use crate::regions::REGION_SIZE;

pub(crate) const OLDEST_AGE: u8 = (AGE_MASK >> AGE_SHIFT) as u8;
const SMALLEST_HEAP: usize = 2 * MB;
const LARGEST_HEAP: usize = HEAP_LIMIT - HEAP_START;
/// Up to this size, the default heap takes half of memory rather than a quarter, as on HotSpot.
const SMALL_HEAP: usize = 126 * MB;

/// The policy that collects the heap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Collector {
    /// Everything on the thread that asks.
    Serial,
    /// As `Serial`, until a collection proves big enough to share between workers.
    #[default]
    Parallel,
    /// As `Parallel`, but the old generation is marked in the background and collected a few regions at a time.
    GarbageFirst,
}

/// Sizes are in bytes.
#[derive(Clone, Debug)]
pub struct Config {
    /// `-Xms`: memory that the heap may use freely. It is still committed only on demand.
    pub initial: Option<usize>,
    /// `-Xmx`.
    pub maximum: Option<usize>,
    /// `-Xmn`: fixes the size of the young generation.
    pub young: Option<usize>,
    /// An object is promoted, at the latest, by the young collection after this many. 16 means 15.
    pub max_tenuring_threshold: u8,
    /// The threshold until survival has been observed. It is lowered to the maximum.
    pub initial_tenuring_threshold: u8,
    /// The default maximum, as a share of the machine's or the container's memory. Without it, a quarter or more.
    pub max_ram_percentage: Option<f64>,
    /// What to take for the memory of the machine or container.
    pub memory: Option<usize>,
    pub collector: Collector,
    /// Threads that share a pause, the asking one included. By default, one for each processor.
    pub workers: Option<usize>,
    /// How long the garbage-first collector may stop the program.
    pub pause_target: Duration,
    /// Whether that collector has a thread. Without one, the program's threads mark a little whenever they allocate.
    pub background_thread: bool,
    /// Check the heap before and after each collection, and overwrite freed memory.
    pub verify: bool,
}

impl Default for Config {
    fn default() -> Config {
        Config {
            initial: None,
            maximum: None,
            young: None,
            max_tenuring_threshold: OLDEST_AGE,
            initial_tenuring_threshold: 7,
            max_ram_percentage: None,
            memory: None,
            collector: Collector::default(),
            workers: None,
            pause_target: Duration::from_millis(200),
            background_thread: true,
            verify: false,
        }
    }
}

/// Why a heap could not be made.
#[derive(Debug)]
pub enum ConfigError {
    MaximumTooSmall { maximum: usize },
    MaximumTooLarge { maximum: usize },
    InitialAboveMaximum { initial: usize, maximum: usize },
    YoungNotBelowMaximum { young: usize, maximum: usize },
    TenuringThreshold(u8),
    RamPercentage(f64),
    NoWorkers,
    Reservation { maximum: usize, cause: std::io::Error },
}

/// A size as it is written on the command line.
struct Size(usize);

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match [(KB * MB, 'g'), (MB, 'm'), (KB, 'k')].into_iter().find(|(unit, _)| self.0.is_multiple_of(*unit)) {
            Some((unit, letter)) if self.0 != 0 => write!(f, "{}{letter}", self.0 / unit),
            _ => write!(f, "{} bytes", self.0),
        }
    }
}

impl fmt::Display for ConfigError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::MaximumTooSmall { maximum } => {
                write!(f, "Too small maximum heap: {} is below the limit of {}", Size(maximum), Size(SMALLEST_HEAP))
            }
            Self::MaximumTooLarge { maximum } => {
                write!(f, "Too large heap: {} is above the limit of {}", Size(maximum), Size(LARGEST_HEAP))
            }
            Self::InitialAboveMaximum { initial, maximum } => write!(
                f,
                "Initial heap size set to a larger value than the maximum heap size: -Xms is {}, -Xmx is {}",
                Size(initial),
                Size(maximum)
            ),
            Self::YoungNotBelowMaximum { young, maximum } => write!(
                f,
                "The young generation must be smaller than the maximum heap size: -Xmn is {}, -Xmx is {}",
                Size(young),
                Size(maximum)
            ),
            Self::TenuringThreshold(age) => {
                write!(f, "A tenuring threshold of {age} is above the limit of {}", OLDEST_AGE + 1)
            }
            Self::RamPercentage(share) => write!(f, "MaxRAMPercentage is {share}, outside the range 0 to 100"),
            Self::NoWorkers => write!(f, "The collector needs at least 1 thread"),
            Self::Reservation { maximum, ref cause } => {
                write!(f, "Could not reserve enough space for a {} object heap: {cause}", Size(maximum))
            }
        }
    }
}

impl std::error::Error for ConfigError {}

/// A checked configuration. Sizes are in regions.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    pub initial: usize,
    pub maximum: usize,
    pub young: Option<usize>,
    pub encoding: Encoding,
}

impl Limits {
    /// The heap takes more addresses than memory, so that a large object nearly always finds adjacent regions.
    pub fn reservation_end(&self) -> usize {
        (HEAP_START + 2 * self.maximum * REGION_SIZE + 64 * MB).min(self.encoding.reach())
    }
}

impl Config {
    pub(crate) fn limits(&self) -> Result<Limits, ConfigError> {
        let threshold = self.max_tenuring_threshold.max(self.initial_tenuring_threshold);
        if threshold > OLDEST_AGE + 1 {
            return Err(ConfigError::TenuringThreshold(threshold));
        }
        if let Some(percentage) = self.max_ram_percentage.filter(|share| !(0.0..=100.0).contains(share)) {
            return Err(ConfigError::RamPercentage(percentage));
        }
        if self.collector != Collector::Serial && self.workers == Some(0) {
            return Err(ConfigError::NoWorkers);
        }
        let initial = self.initial.unwrap_or(0);
        let maximum = self.maximum.unwrap_or_else(|| self.default_maximum());
        let encoding =
            Encoding::reaching(HEAP_START.saturating_add(maximum)).ok_or(ConfigError::MaximumTooLarge { maximum })?;
        if maximum < SMALLEST_HEAP {
            return Err(ConfigError::MaximumTooSmall { maximum });
        }
        if initial > maximum {
            return Err(ConfigError::InitialAboveMaximum { initial, maximum });
        }
        if let Some(young) = self.young.filter(|&young| young >= maximum) {
            return Err(ConfigError::YoungNotBelowMaximum { young, maximum });
        }
        let regions = |bytes: usize| bytes.div_ceil(REGION_SIZE);
        Ok(Limits { initial: regions(initial), maximum: regions(maximum), young: self.young.map(regions), encoding })
    }

    /// The share of memory, raised to hold the sizes that the user did give.
    fn default_maximum(&self) -> usize {
        let memory = self.memory.unwrap_or_else(crate::available_memory);
        let share = match self.max_ram_percentage {
            Some(percentage) => (memory as f64 * percentage / 100.0) as usize,
            None => (memory / 4).max((memory / 2).min(SMALL_HEAP)),
        };
        // Metadata, code, stacks and the C library's arenas need address space too.
        let share = share.min(crate::machine::address_space() / 4);
        let around_young = self.young.map_or(0, |young| young.saturating_add(young / 2));
        share.max(around_young).clamp(4 * SMALLEST_HEAP, LARGEST_HEAP).max(self.initial.unwrap_or(0))
    }
}
