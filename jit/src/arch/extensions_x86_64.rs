//! The instructions that leaves use on x86-64 if the processor has them.

use std::arch::x86_64::*;
use std::mem::transmute;

/// Shows that the processor has them.
#[derive(Clone, Copy)]
pub struct Extensions(());

/// Runs `work`. As far as it is inlined here, it is also compiled for wide vectors.
#[inline(always)]
pub fn with_extensions<R>(work: impl FnOnce(Option<Extensions>) -> R) -> R {
    #[target_feature(enable = "avx2,bmi2,aes,pclmulqdq")]
    fn extended<R>(work: impl FnOnce(Option<Extensions>) -> R) -> R {
        work(Some(Extensions(())))
    }
    let is_extended = is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("bmi2")
        && is_x86_feature_detected!("aes")
        && is_x86_feature_detected!("pclmulqdq");
    // SAFETY: the processor has the features.
    if is_extended { unsafe { extended(work) } } else { work(None) }
}

impl Extensions {
    /// Takes two or more round keys, in order of use. For decrypting they are those of the equivalent inverse cipher.
    #[inline(always)]
    pub fn aes<const DECRYPTS: bool, const N: usize>(
        self,
        keys: &[[u8; 16]],
        mut blocks: [[u8; 16]; N],
    ) -> [[u8; 16]; N] {
        let [first, middle @ .., last] = keys else { return blocks };
        // SAFETY: the processor has the instructions, and any 16 bytes are a vector.
        unsafe {
            let vector = |bytes: &[u8; 16]| transmute::<[u8; 16], __m128i>(*bytes);
            let mut states = [vector(first); N];
            for (state, block) in states.iter_mut().zip(&blocks) {
                *state = _mm_xor_si128(*state, vector(block));
            }
            for key in middle.iter().map(vector) {
                for state in &mut states {
                    *state = if DECRYPTS { _mm_aesdec_si128(*state, key) } else { _mm_aesenc_si128(*state, key) };
                }
            }
            for (block, &state) in blocks.iter_mut().zip(&states) {
                let key = vector(last);
                let state = if DECRYPTS { _mm_aesdeclast_si128(state, key) } else { _mm_aesenclast_si128(state, key) };
                *block = transmute::<__m128i, [u8; 16]>(state);
            }
        }
        blocks
    }

    #[inline(always)]
    pub fn carryless_product(self, left: u64, right: u64) -> u128 {
        // SAFETY: the processor has the instruction, and any 16 bytes are a number.
        unsafe {
            let product = _mm_clmulepi64_si128::<0>(_mm_cvtsi64_si128(left as i64), _mm_cvtsi64_si128(right as i64));
            transmute::<__m128i, u128>(product)
        }
    }
}
