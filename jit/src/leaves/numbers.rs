//! Arithmetic that has no instruction.

use merapi_runtime::{Thread, math};

pub extern "C" fn float_remainder(_: &Thread, left: f32, right: f32) -> f32 {
    left % right
}

pub extern "C" fn double_remainder(_: &Thread, left: f64, right: f64) -> f64 {
    left % right
}

pub extern "C" fn elementary<const FUNCTION: usize>(_: &Thread, value: f64) -> f64 {
    math::elementary::<FUNCTION>(value)
}

pub extern "C" fn power(_: &Thread, base: f64, exponent: f64) -> f64 {
    math::power(base, exponent)
}
