//! The elementary functions of `java.lang.Math`, which both tiers take from the C library so that they agree.
//!
//! `Math` allows an error of one unit in the last place, which glibc keeps within for these, but not for `tan`.
//! `StrictMath` stays the JDK's.

pub const SIN: usize = 0;
pub const COS: usize = 1;
pub const EXP: usize = 2;
pub const LOG: usize = 3;
pub const LOG10: usize = 4;

#[inline]
pub fn elementary<const FUNCTION: usize>(value: f64) -> f64 {
    [f64::sin, f64::cos, f64::exp, f64::ln, f64::log10][FUNCTION](value)
}

/// C's `pow` gives 1 for a base of 1 whatever the exponent, and for -1 to an infinite power. Java's gives NaN.
#[inline]
pub fn power(base: f64, exponent: f64) -> f64 {
    // The compiler turns this case into a product.
    if exponent == 2.0 {
        return base * base;
    }
    if exponent.is_nan() || base.abs() == 1.0 && exponent.is_infinite() { f64::NAN } else { base.powf(exponent) }
}
