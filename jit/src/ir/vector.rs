//! The body of a loop that works on several elements at once.

use merapi_runtime::classfile::BasicType;

use super::Op;

/// Each step makes one vector. Steps name earlier steps, or the inputs of the node, by index.
#[derive(Clone, Copy, Debug)]
pub enum Lane {
    /// An input in every lane.
    Splat(usize),
    /// From the array that is this input, this many elements past the counter.
    Load {
        array: usize,
        offset: i32,
    },
    Store {
        array: usize,
        value: usize,
    },
    /// A binary or unary operation. The second operand of a shift is an input.
    Compute(Op, usize, usize),
}

/// The node's first two inputs are the counter's start and end, whose distance is a multiple of [`VectorLoop::stride`].
/// If it accumulates, the third is the initial value.
#[derive(Clone, Debug)]
pub struct VectorLoop {
    pub element: BasicType,
    pub steps: Vec<Lane>,
    /// The operation, and the step, that the node's value is accumulated from.
    pub reduction: Option<(Op, usize)>,
}

impl VectorLoop {
    /// Cranelift's widest vector.
    pub const BYTES: u32 = 16;
    /// The vectors that one turn handles, to spread the cost of the loop itself.
    pub const UNROLLING: u32 = 4;

    pub fn stride(&self) -> u32 {
        (VectorLoop::BYTES * VectorLoop::UNROLLING) >> self.element.size_shift()
    }
}
