//! Where the arguments and results of a C function are. JNI, the foreign linkers and both tiers share this description.
//!
//! Every place that can hold an argument has a number, its *word*. A [`Signature`] sends each Java argument to one. The
//! interpreter fills an array of words by it, the compiler emits its moves, and an upcall reads it backwards.

pub mod arch;
mod signature;
mod values;

pub use signature::{Move, Passing, Signature, SignatureId, signature_layout};
pub use values::{Reference, value_from_c};

/// The numbers of the places for arguments.
pub mod word {
    use std::ops::Range;

    pub const FLOATS: Range<usize> = 0..8;
    pub const INTEGERS: Range<usize> = FLOATS.end..FLOATS.end + super::arch::INTEGER_ARGUMENTS.len() - 1;
    /// rax, which bounds the vector registers of a variadic call, or x8, which says where a large result goes.
    pub const EXTRA: usize = INTEGERS.end;
    /// The address of the function. C sees neither this word nor the next three.
    pub const FUNCTION: usize = EXTRA + 1;
    /// The address of the memory for a result that takes several registers.
    pub const RETURN_BUFFER: usize = EXTRA + 2;
    /// The address at which to save `errno`.
    pub const CAPTURED_STATE: usize = EXTRA + 3;
    /// The address of the signature, from compiled code to its stub.
    pub const SIGNATURE: usize = EXTRA + 4;
    pub const STACK: usize = EXTRA + 5;
    /// A method has at most 255 parameters, and the stack is filled in pairs.
    pub const COUNT: usize = STACK + 256;

    /// Compiled code passes the words from `EXTRA` on in the thread's free slots, at this offset.
    pub const fn slot_offset(word: usize) -> usize {
        (word - EXTRA) * 8
    }
}

/// The registers in which a C function can leave its result: two integer ones, then four for floats.
pub type Results = [u64; 6];
pub const FLOAT_RESULT: usize = 2;

/// The address of the C function that a native method is bound to, and how to call it.
#[repr(C)]
pub struct JniFunction {
    /// First, since compiled code reads it.
    pub address: usize,
    pub signature: &'static Signature,
}
