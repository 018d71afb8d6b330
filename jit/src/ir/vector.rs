//! The body of a loop that works on several elements at once.

use merapi_runtime::classfile::BasicType;

use super::{Op, Test};

/// How a step gets its lanes. It names earlier steps, or the inputs of the node, by index.
#[derive(Clone, Copy, Debug)]
pub enum Lane {
    /// An input in every lane.
    Splat(usize),
    Constant(i64),
    /// An int that is this input in the first turn, and follows the loop's direction.
    Counter(usize),
    /// What the turns so far have accumulated in each lane.
    Accumulator,
    Load(Place),
    Store(Place, usize),
    /// An operation on steps. The count of a shift or rotation is an input.
    Compute(Op, [usize; 3]),
    /// As the node.
    Select(Test, [usize; 4]),
    /// A step as the next wider integers: with its sign, or with zeros.
    Extend(usize, bool),
    /// The low halves of a step.
    Truncate(usize),
    /// A step's numbers as another type.
    Convert(usize),
}

/// The inputs that are an array and the index of the first turn.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub array: usize,
    pub index: usize,
}

#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub lane: Lane,
    /// A number that is neither `char` nor `boolean`.
    pub element: BasicType,
}

/// The node's value starts as its second input, and each turn multiplies it by `factor` and combines a term with it.
#[derive(Clone, Copy, Debug)]
pub struct Reduction {
    pub op: Op,
    pub factor: i64,
    /// The step with the accumulator's next value.
    pub next: usize,
}

/// The node's first input is the number of turns, without sign. It is a multiple of [`VectorLoop::lanes`].
#[derive(Clone, Debug)]
pub struct VectorLoop {
    pub steps: Vec<Step>,
    /// What a turn adds to each index: 1 or -1.
    pub direction: i64,
    pub reduction: Option<Reduction>,
}

impl VectorLoop {
    /// Cranelift's widest vector.
    pub const BYTES: u32 = 16;
    /// The vectors of each step in one round of the main loop, to spread the cost of the loop itself.
    const UNROLLING: u32 = 4;

    fn sizes(&self) -> impl Iterator<Item = u32> {
        self.steps.iter().map(|step| 1 << step.element.size_shift())
    }

    /// The turns that fill a vector of the narrowest step. A wider step has several vectors.
    pub fn lanes(&self) -> u32 {
        VectorLoop::BYTES / self.sizes().min().unwrap_or(1)
    }

    /// How often the main loop holds the steps.
    pub fn copies(&self) -> u32 {
        let vectors = self.lanes() * self.sizes().max().unwrap_or(1) / VectorLoop::BYTES;
        (VectorLoop::UNROLLING / vectors).max(1)
    }
}
