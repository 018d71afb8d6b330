//! The instructions that leaves use on aarch64 if the processor has them.

use std::arch::aarch64::*;
use std::arch::is_aarch64_feature_detected;
use std::mem::transmute;

/// Shows that the processor has them.
#[derive(Clone, Copy)]
pub struct Extensions(());

/// Runs `work`. Rust's feature `aes` includes the polynomial product.
#[inline(always)]
pub fn with_extensions<R>(work: impl FnOnce(Option<Extensions>) -> R) -> R {
    #[target_feature(enable = "aes")]
    fn extended<R>(work: impl FnOnce(Option<Extensions>) -> R) -> R {
        work(Some(Extensions(())))
    }
    // SAFETY: the processor has the feature.
    if is_aarch64_feature_detected!("aes") { unsafe { extended(work) } } else { work(None) }
}

impl Extensions {
    /// Takes two or more round keys, in order of use. For decrypting they are those of the equivalent inverse cipher.
    #[inline(always)]
    pub fn aes<const DECRYPTS: bool, const N: usize>(self, keys: &[[u8; 16]], blocks: [[u8; 16]; N]) -> [[u8; 16]; N] {
        // SAFETY: the processor has the feature.
        unsafe { Self::rounds::<DECRYPTS, N>(keys, blocks) }
    }

    #[inline]
    #[target_feature(enable = "aes")]
    fn rounds<const DECRYPTS: bool, const N: usize>(keys: &[[u8; 16]], mut blocks: [[u8; 16]; N]) -> [[u8; 16]; N] {
        // A round here begins with its key, so the last key is added by itself.
        let [mixed @ .., unmixed, last] = keys else { return blocks };
        // SAFETY: any 16 bytes are a vector.
        unsafe {
            let load = |bytes: &[u8; 16]| transmute::<[u8; 16], uint8x16_t>(*bytes);
            let mut states = blocks.each_ref().map(load);
            for key in mixed.iter().map(load) {
                for state in &mut states {
                    *state =
                        if DECRYPTS { vaesimcq_u8(vaesdq_u8(*state, key)) } else { vaesmcq_u8(vaeseq_u8(*state, key)) };
                }
            }
            for (block, &state) in blocks.iter_mut().zip(&states) {
                let state = if DECRYPTS { vaesdq_u8(state, load(unmixed)) } else { vaeseq_u8(state, load(unmixed)) };
                vst1q_u8(block.as_mut_ptr(), veorq_u8(state, load(last)));
            }
        }
        blocks
    }

    #[inline(always)]
    pub fn carryless_product(self, left: u64, right: u64) -> u128 {
        #[inline]
        #[target_feature(enable = "aes")]
        fn product(left: u64, right: u64) -> u128 {
            vmull_p64(left, right)
        }
        // SAFETY: the processor has the feature.
        unsafe { product(left, right) }
    }
}
