//! Operations on numbers that the processor does in one instruction, and facts about the processor.

use merapi_runtime::{Result, Thread, math};

use crate::binding::{Native, natives};

pub static NATIVES: &[Native] = natives! {
    "java/lang/Float" {
        "floatToRawIntBits" "(F)I" => float_bits;
        "intBitsToFloat" "(I)F" => float_from_bits;
    }
    "java/lang/Double" {
        "doubleToRawLongBits" "(D)J" => double_bits;
        "longBitsToDouble" "(J)D" => double_from_bits;
    }
    "java/lang/StrictMath" {
        "sqrt" "(D)D" => square_root;
    }
    "java/lang/Math" {
        "sqrt" "(D)D" => square_root;
        "sin" "(D)D" => elementary::<{ math::SIN }>;
        "cos" "(D)D" => elementary::<{ math::COS }>;
        "exp" "(D)D" => elementary::<{ math::EXP }>;
        "log" "(D)D" => elementary::<{ math::LOG }>;
        "log10" "(D)D" => elementary::<{ math::LOG10 }>;
        "pow" "(DD)D" => power;
        "fma" "(DDD)D" => fuse_doubles;
        "fma" "(FFF)F" => fuse_floats;
    }
    "java/lang/StringUTF16" {
        "isBigEndian" "()Z" => is_big_endian;
    }
};

/// Whether a `long` can be compared and exchanged without a lock.
#[unsafe(no_mangle)]
extern "C" fn JVM_SupportsCX8() -> bool {
    cfg!(target_has_atomic = "64")
}

fn is_big_endian(_: &mut Thread) -> Result<bool> {
    Ok(cfg!(target_endian = "big"))
}

fn float_bits(_: &mut Thread, value: f32) -> Result<i32> {
    Ok(value.to_bits() as i32)
}

fn float_from_bits(_: &mut Thread, bits: i32) -> Result<f32> {
    Ok(f32::from_bits(bits as u32))
}

fn double_bits(_: &mut Thread, value: f64) -> Result<i64> {
    Ok(value.to_bits() as i64)
}

fn double_from_bits(_: &mut Thread, bits: i64) -> Result<f64> {
    Ok(f64::from_bits(bits as u64))
}

fn square_root(_: &mut Thread, value: f64) -> Result<f64> {
    Ok(value.sqrt())
}

fn elementary<const FUNCTION: usize>(_: &mut Thread, value: f64) -> Result<f64> {
    Ok(math::elementary::<FUNCTION>(value))
}

fn power(_: &mut Thread, base: f64, exponent: f64) -> Result<f64> {
    Ok(math::power(base, exponent))
}

// The bytecode of `Math.fma` computes with `BigDecimal`.
fn fuse_doubles(_: &mut Thread, factor: f64, other: f64, addend: f64) -> Result<f64> {
    Ok(factor.mul_add(other, addend))
}

fn fuse_floats(_: &mut Thread, factor: f32, other: f32, addend: f32) -> Result<f32> {
    Ok(factor.mul_add(other, addend))
}
