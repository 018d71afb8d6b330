//! HotSpot's options that Merapi accepts without effect, or refuses because a program would depend on the effect.

use super::Form::{Ignored, Prefix, Refused, Report, Word};
use super::{Section, define};
use crate::error::UsageError;
use crate::vm_stage::{IGNORE_UNRECOGNIZED, OPTIONS_FILE};

const COLLECTOR_FLAGS: &str = "NewSize NewRatio SurvivorRatio TargetSurvivorRatio \
    MinHeapSize MinHeapFreeRatio MaxHeapFreeRatio InitialRAMPercentage MinRAMPercentage SoftMaxHeapSize \
    GCTimeRatio InitiatingHeapOccupancyPercent G1HeapRegionSize G1ReservePercent \
    G1NewSizePercent G1MaxNewSizePercent G1HeapWastePercent G1MixedGCCountTarget G1MixedGCLiveThresholdPercent \
    G1RSetUpdatingPauseTimePercent ParallelRefProcEnabled ExplicitGCInvokesConcurrent UseStringDeduplication \
    UseGCOverheadLimit UseAdaptiveSizePolicy AdaptiveSizePolicyWeight SoftRefLRUPolicyMSPerMB AlwaysPreTouch UseTLAB \
    ResizeTLAB UseNUMA UseLargePages UseTransparentHugePages UseCompressedOops UseCompressedClassPointers \
    UseCompactObjectHeaders ZGenerational MetaspaceSize MaxMetaspaceSize CompressedClassSpaceSize";

const COMPILER_FLAGS: &str = "TieredCompilation TieredStopAtLevel CompileThreshold CICompilerCount \
    InitialCodeCacheSize UseCodeCacheFlushing SegmentedCodeCache MaxInlineLevel MaxInlineSize \
    FreqInlineSize DoEscapeAnalysis OptimizeStringConcat OmitStackTraceInFastThrow UseBiasedLocking";

const OTHER_FLAGS: &str = "UnlockDiagnosticVMOptions UnlockExperimentalVMOptions UsePerfData PerfDisableSharedMem \
    UseContainerSupport AOTCache AutoCreateSharedArchive \
    SharedArchiveFile StringTableSize UseThreadPriorities ErrorFile";

#[rustfmt::skip]
pub const COMPATIBILITY: Section = Section { title: "Compatibility with HotSpot", definitions: &[
    define(OPTIONS_FILE, "<file>", "Read VM options from a file.",
        Prefix(|_, _| Err(UsageError::vm("A VM options file may not refer to a VM options file")))),
    define(IGNORE_UNRECOGNIZED, "", "Skip unknown VM options silently.", Word(|_| {})),
    define("-server -client", "", "Accepted, without effect.", Report(|_| {})),
    define("-Xcheck:jni -Xdebug -Xnoagent --illegal-access= -splash:", "", "Accepted, without effect.", Ignored),
    define(COLLECTOR_FLAGS, "", "Tuning of HotSpot's collectors: accepted, without effect.", Ignored),
    define(COMPILER_FLAGS, "", "Tuning of HotSpot's compilers: accepted, without effect.", Ignored),
    define(OTHER_FLAGS, "", "Accepted, without effect.", Ignored),
    define("-agentlib: -agentpath: -Xrun", "", "Refused: native agents and debuggers.",
        Refused("Merapi runs Java agents, but no native agents or debuggers")),
    define("StartFlightRecording FlightRecorder FlightRecorderOptions", "", "Refused: the flight recorder.",
        Refused("Merapi has no flight recorder")),
    define("-Xbootclasspath: -Xbootclasspath/p:", "", "Refused, as by java.", Refused("use --patch-module or -Xbootclasspath/a")),
]};
