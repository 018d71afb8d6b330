//! The fixed address plan and the object header, as the interpreter and compiled code see them.
//!
//! The executable is position-independent, so the low addresses are free. Fixing them lets a class id be a 32-bit
//! address, a reference need no base, and the write barrier use immediates.

/// Start of the range kept for compiled code. The heap does not map it.
pub const CODE_START: usize = 0x0100_0000;
/// End of the range kept for compiled code.
pub const CODE_END: usize = 0x0900_0000;
/// One byte for each `1 << SUMMARY_SHIFT` bytes of address space: non-zero if a card there may be dirty.
pub const CARD_SUMMARY: usize = 0x0F00_0000;
/// One byte for each `1 << CARD_SHIFT` bytes of address space: zero if young or dirty, non-zero if old and clean.
pub const CARD_TABLE: usize = 0x1000_0000;
/// Start of the range kept for class metadata. The heap does not map it.
pub const METADATA_START: usize = 0x2000_0000;
/// End of the range kept for class metadata.
pub const METADATA_END: usize = 0x4000_0000;
/// The lowest address of an object.
pub const HEAP_START: usize = 0x4000_0000;
/// No object lies at or above this address: the card table and the widest encoding both end here.
pub const HEAP_LIMIT: usize = 1 << 37;

/// A card covers 512 bytes.
pub const CARD_SHIFT: u32 = 9;
/// A summary byte covers 256 KB.
pub const SUMMARY_SHIFT: u32 = 18;

/// The class id (at offset 0) and the status word.
pub const HEADER_SIZE: usize = 8;
/// Offset of the status word: lock state, age and identity hash.
pub const STATUS_OFFSET: usize = 4;
/// Offset of an array's 32-bit length.
pub const ARRAY_LENGTH_OFFSET: usize = 8;
/// Offset of an array's first element.
pub const ARRAY_BASE: usize = 16;
/// Bytes in a reference field or element.
pub const REFERENCE_SIZE: usize = 4;

/// The lock state in the status word. The collector preserves it.
pub const LOCK_MASK: u32 = 0b11;
/// Position of the age in the status word.
pub const AGE_SHIFT: u32 = 2;
/// The age in the status word: how many young collections the object has survived.
pub const AGE_MASK: u32 = 0b1111 << AGE_SHIFT;
/// The identity hash takes the status word from this bit up. The collector preserves it.
pub const HASH_SHIFT: u32 = 6;
