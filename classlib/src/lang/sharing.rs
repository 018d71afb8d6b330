//! The JDK's questions about class data sharing. Merapi reads no HotSpot archive, and answers as `-Xshare:off` does.

use merapi_runtime::{Result, Thread};

use crate::{export, options};

export! {
    JVM_IsSharingEnabled => never() -> bool;
    JVM_IsCDSDumpingEnabled => never() -> bool;
    JVM_IsDumpingClassList => never() -> bool;
    JVM_NeedsClassInitBarrierForCDS => never() -> bool;
    JVM_AOTEndRecording => never() -> bool;
}

fn never(_: &mut Thread) -> Result<bool> {
    Ok(false)
}

/// The first three questions above, as bits.
#[unsafe(no_mangle)]
extern "C" fn JVM_GetCDSConfigStatus() -> i32 {
    0
}

/// Fixes the iteration order of `Set.of` and `Map.of`. With zero, the JDK takes a seed from the clock.
#[unsafe(no_mangle)]
extern "C" fn JVM_GetRandomSeedForDumping() -> i64 {
    const ARBITRARY: i64 = 0x4D65_7261_7069;
    if options().deterministic { ARBITRARY } else { 0 }
}
