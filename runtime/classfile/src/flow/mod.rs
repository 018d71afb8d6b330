//! Control-flow and data-flow analyses of a method's bytecode.
//!
//! Their answers mean something only for verified code, but no input makes them panic.

mod blocks;
mod effect;
mod frame_types;
mod liveness;
mod monitors;
mod relayout;
mod slots;
mod subroutines;
mod worklist;

pub use blocks::{Blocks, Scope};
pub use effect::{StackEffect, stack_effect};
pub use frame_types::{FrameKinds, FrameTypes};
pub use liveness::{Liveness, LocalSet};
pub use monitors::has_balanced_monitors;
pub use slots::Slots;
pub use subroutines::{Inlined, SubroutineError, has_subroutines, inline_subroutines, inline_with_origins};
pub use worklist::Worklist;
