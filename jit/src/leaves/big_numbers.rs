//! The products behind `BigInteger`, in 64-bit limbs. The JDK keeps magnitudes as ints, the most significant first.
//!
//! A product is summed column by column, which keeps the carries in registers and lets a square do half the work.

use merapi_runtime::classfile::BasicType;
use merapi_runtime::{Class, Thread};
use smallvec::SmallVec;

use super::{Nullable, elements};
use crate::arch::with_extensions;

/// Lends `work` three numbers of these lengths, each with its least significant limb first.
#[inline(always)]
fn with_limbs<R>(lengths: [usize; 3], work: impl FnOnce([&mut [u64]; 3]) -> R) -> R {
    let mut limbs = SmallVec::<[u64; 256]>::new();
    limbs.resize(lengths.iter().sum(), 0);
    let (first, rest) = limbs.split_at_mut(lengths[0]);
    let (second, third) = rest.split_at_mut(lengths[1]);
    work([first, second, third])
}

#[inline(always)]
fn read(magnitude: &[u32], limbs: &mut [u64]) {
    let (odd, pairs) = magnitude.as_rchunks();
    for (limb, &[high, low]) in limbs.iter_mut().zip(pairs.iter().rev()) {
        *limb = u64::from(high) << 32 | u64::from(low);
    }
    odd.iter().for_each(|&top| limbs[pairs.len()] = top.into());
}

#[inline(always)]
fn write<'t>(limbs: &[u64], magnitude: Nullable<'t>, length: usize) -> Nullable<'t> {
    magnitude?.write_as(0..length, |ints: &mut [u32]| {
        let (odd, pairs) = ints.as_rchunks_mut();
        pairs.iter_mut().rev().zip(limbs).for_each(|(pair, &limb)| *pair = [(limb >> 32) as u32, limb as u32]);
        odd.iter_mut().for_each(|top| *top = limbs[length / 2] as u32);
    })?;
    magnitude
}

/// The sum of a column, in three limbs.
#[derive(Clone, Copy, Default)]
struct Sum {
    low: u128,
    high: u64,
}

impl Sum {
    #[inline(always)]
    fn add(&mut self, term: u128) {
        let carry;
        (self.low, carry) = self.low.overflowing_add(term);
        self.high += u64::from(carry);
    }

    /// Adds the products of limbs whose places add up to `column`.
    #[inline(always)]
    fn add_column(&mut self, left: &[u64], right: &[u64], column: usize) {
        let (start, end) = ((column + 1).saturating_sub(right.len()), left.len().min(column + 1));
        if start < end {
            for (&a, &b) in left[start..end].iter().zip(right[column + 1 - end..=column - start].iter().rev()) {
                self.add(u128::from(a) * u128::from(b));
            }
        }
    }

    /// Takes the lowest limb off.
    #[inline(always)]
    fn shift(&mut self) -> u64 {
        let limb = self.low as u64;
        *self = Sum { low: self.low >> 64 | u128::from(self.high) << 64, high: 0 };
        limb
    }
}

/// Without `right`, the square.
#[inline(never)]
fn product(left: &[u64], right: Option<&[u64]>, limbs: &mut [u64]) {
    with_extensions(
        #[inline(always)]
        |_| {
            let mut sum = Sum::default();
            for (column, limb) in limbs.iter_mut().enumerate() {
                if let Some(right) = right {
                    sum.add_column(left, right, column);
                } else {
                    let mut half = Sum::default();
                    half.add_column(&left[..column.div_ceil(2)], left, column);
                    sum.high += half.high << 1 | (half.low >> 127) as u64;
                    sum.add(half.low << 1);
                    sum.add(if column % 2 == 0 { u128::from(left[column / 2]).pow(2) } else { 0 });
                }
                *limb = sum.shift();
            }
        },
    )
}

/// Montgomery's reduction of a product, into its upper half. `inverse` is the negated inverse of the modulus's lowest limb.
#[inline(always)]
fn reduce<'a>(limbs: &'a mut [u64], modulus: &[u64], inverse: u64) -> &'a [u64] {
    let ((factors, result), mut sum) = (limbs.split_at_mut(modulus.len()), Sum::default());
    for column in 0..modulus.len() {
        sum.add(factors[column].into());
        sum.add_column(&factors[..column], modulus, column);
        factors[column] = (sum.low as u64).wrapping_mul(inverse);
        sum.add(u128::from(factors[column]) * u128::from(modulus[0]));
        sum.shift();
    }
    for (column, limb) in (modulus.len()..).zip(&mut *result) {
        sum.add((*limb).into());
        sum.add_column(factors, modulus, column);
        *limb = sum.shift();
    }
    subtract_excess(result, sum.low != 0, modulus);
    result
}

/// Brings a number below the modulus. `overflow` is one more bit at its top.
#[inline(always)]
fn subtract_excess(result: &mut [u64], mut overflow: bool, modulus: &[u64]) {
    while overflow || result.iter().rev().ge(modulus.iter().rev()) {
        let mut borrow = false;
        result.iter_mut().zip(modulus).for_each(|(limb, &other)| (*limb, borrow) = limb.borrowing_sub(other, borrow));
        overflow &= !borrow;
    }
}

/// Montgomery's product for a short modulus, where the loops over columns would cost more than their work. It goes row by
/// row, and the compiler unrolls each.
#[inline(never)]
fn short_montgomery<'t, const LIMBS: usize>(
    magnitudes: [&[u32]; 3],
    inverse: u64,
    target: Nullable<'t>,
) -> Nullable<'t> {
    with_extensions(
        #[inline(always)]
        |_| {
            let [mut left, mut right, mut modulus, mut sum] = [[0; LIMBS]; 4];
            for (magnitude, limbs) in magnitudes.into_iter().zip([&mut left, &mut right, &mut modulus]) {
                read(&magnitude[..2 * LIMBS], limbs);
            }
            let mut overflow = false;
            for factor in right {
                let (lowest, mut carry) = left[0].carrying_mul(factor, sum[0]);
                let multiple = lowest.wrapping_mul(inverse);
                let (_, mut other) = modulus[0].carrying_mul(multiple, lowest);
                for index in 1..LIMBS {
                    let low;
                    (low, carry) = left[index].carrying_mul_add(factor, sum[index], carry);
                    (sum[index - 1], other) = modulus[index].carrying_mul_add(multiple, low, other);
                }
                (sum[LIMBS - 1], overflow) = carry.carrying_add(other, overflow);
            }
            subtract_excess(&mut sum, overflow, &modulus);
            write(&sum, target, 2 * LIMBS)
        },
    )
}

/// Gives `finish` the product, and room for a number as long as the left one. Equal factors make a square.
#[inline(always)]
fn with_product<R>(left: &[u32], right: &[u32], finish: impl FnOnce(&mut [u64], &mut [u64]) -> R) -> R {
    let lengths = [left, right].map(|magnitude| magnitude.len().div_ceil(2));
    with_limbs([lengths[0], lengths[1], lengths[0] + lengths[1]], |[first, second, limbs]| {
        read(left, first);
        let other = (!std::ptr::eq(left, right)).then(|| {
            read(right, second);
            &*second
        });
        product(first, other, limbs);
        finish(limbs, first)
    })
}

pub extern "C" fn multiply<'t>(
    thread: &'t mut Thread,
    left: Nullable<'t>,
    left_length: i32,
    right: Nullable<'t>,
    right_length: i32,
    target: Nullable<'t>,
) -> Nullable<'t> {
    let (left, right) = (elements(left, 0, left_length)?, elements(right, 0, right_length)?);
    let length = left.len() + right.len();
    let target = match target.filter(|target| target.length() >= length) {
        None => thread.try_allocate(Class::primitive(BasicType::Int).existing_array_class()?, Some(length))?,
        Some(roomy) => roomy,
    };
    with_product(left, right, |limbs, _| write(limbs, Some(target), length))
}

pub extern "C" fn square<'t>(
    _: &Thread,
    value: Nullable<'t>,
    length: i32,
    target: Nullable<'t>,
    _: i32,
) -> Nullable<'t> {
    let value = elements(value, 0, length)?;
    with_product(value, value, |limbs, _| write(limbs, target, value.len() * 2))
}

pub extern "C" fn montgomery_multiply<'t>(
    _: &Thread,
    left: Nullable<'t>,
    right: Nullable<'t>,
    modulus: Nullable<'t>,
    length: i32,
    inverse: u64,
    target: Nullable<'t>,
) -> Nullable<'t> {
    let is_suitable = |ints: &&[u32]| length % 2 == 0 && ints.last().is_some_and(|low| low % 2 == 1);
    let modulus = elements(modulus, 0, length).filter(is_suitable)?;
    let (left, right) = (elements(left, 0, length)?, elements(right, 0, length)?);
    match modulus.len() * 32 {
        256 => return short_montgomery::<4>([left, right, modulus], inverse, target),
        512 => return short_montgomery::<8>([left, right, modulus], inverse, target),
        _ => {}
    }
    with_product(left, right, |limbs, room| {
        read(modulus, room);
        let reduced = with_extensions(
            #[inline(always)]
            |_| reduce(limbs, room, inverse),
        );
        write(reduced, target, modulus.len())
    })
}

pub extern "C" fn montgomery_square<'t>(
    thread: &Thread,
    value: Nullable<'t>,
    modulus: Nullable<'t>,
    length: i32,
    inverse: u64,
    target: Nullable<'t>,
) -> Nullable<'t> {
    montgomery_multiply(thread, value, value, modulus, length, inverse, target)
}
