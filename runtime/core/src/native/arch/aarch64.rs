//! AAPCS64.

pub const INTEGER_ARGUMENTS: [i32; 9] = [0, 1, 2, 3, 4, 5, 6, 7, 8];
pub const INTEGER_RESULTS: [i32; 2] = [0, 1];
pub const FLOAT_RESULTS: usize = 4;
/// The type of a `VMStorage` on the stack, since JDK 21. The next is that of the words which C does not see.
pub const STACK_STORAGE: i8 = 2;
