//! The stub through which compiled code calls C. It is in assembly so that the argument registers pass through untouched.
//!
//! Its labels: 3 calls, 4 converts the result, 5 finishes in Rust, 6 copies the words for the stack, 7 begins in Rust.

/// The body of the stub, with names for the offsets that it needs.
macro_rules! stub_body {
    ($instructions:literal) => {{
        use merapi_runtime::classfile::BasicType;
        use merapi_runtime::native::{signature_layout, word};
        use merapi_runtime::thread::offsets;
        std::arch::naked_asm!(
            $instructions,
            free = const offsets::FREE_SLOTS,
            top = const offsets::TOP,
            in_c = const crate::c_call::IN_C,
            exception = const offsets::EXCEPTION,
            handles = const offsets::HANDLE_MARK,
            is_safe = const offsets::IS_SAFE,
            requests = const offsets::REQUESTS,
            has_faulted = const offsets::HAS_FAULTED,
            function = const word::slot_offset(word::FUNCTION),
            buffer = const word::slot_offset(word::RETURN_BUFFER),
            captured_state = const word::slot_offset(word::CAPTURED_STATE),
            signature = const word::slot_offset(word::SIGNATURE),
            stack = const word::slot_offset(word::STACK),
            stack_words = const signature_layout::STACK_WORDS,
            is_critical = const signature_layout::IS_CRITICAL,
            converts_result = const signature_layout::CONVERTS_RESULT,
            result = const signature_layout::RESULT,
            boolean = const BasicType::Boolean as u8,
            byte = const BasicType::Byte as u8,
            char = const BasicType::Char as u8,
            short = const BasicType::Short as u8,
            reference = const BasicType::Reference as u8,
            needs_finishing = const signature_layout::NEEDS_FINISHING,
            begin = sym crate::c_call::begin,
            finish = sym crate::c_call::finish,
        )
    }};
}

#[cfg_attr(target_arch = "aarch64", path = "aarch64.rs")]
#[cfg_attr(target_arch = "x86_64", path = "x86_64.rs")]
mod current;

pub use current::call_c;
