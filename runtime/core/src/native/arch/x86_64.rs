//! System V AMD64.

/// rdi, rsi, rdx, rcx, r8, r9 and rax.
pub const INTEGER_ARGUMENTS: [i32; 7] = [7, 6, 2, 1, 8, 9, 0];
/// rax and rdx.
pub const INTEGER_RESULTS: [i32; 2] = [0, 2];
pub const FLOAT_RESULTS: usize = 2;
/// The type of a `VMStorage` on the stack, since JDK 21. The next is that of the words which C does not see.
pub const STACK_STORAGE: i8 = 3;
