//! The products behind `BigInteger`, in 64-bit limbs. The JDK keeps magnitudes as ints, the most significant first.

use merapi_runtime::classfile::BasicType;
use merapi_runtime::{Class, Thread};
use smallvec::{SmallVec, smallvec};

use super::{Nullable, elements};

/// The least significant first.
type Limbs = SmallVec<[u64; 64]>;

fn read(magnitude: Nullable<'_>, length: i32) -> Option<Limbs> {
    let pairs = elements::<u32>(magnitude, 0, length)?.rchunks(2);
    Some(pairs.map(|pair| pair.iter().fold(0, |limb, &half| limb << 32 | u64::from(half))).collect())
}

fn write<'t>(limbs: &[u64], magnitude: Nullable<'t>, length: usize) -> Nullable<'t> {
    magnitude?.write_as(0..length, |ints: &mut [u32]| {
        let halves = limbs.iter().flat_map(|&limb| [limb as u32, (limb >> 32) as u32]);
        ints.iter_mut().rev().zip(halves).for_each(|(int, half)| *int = half);
    })?;
    magnitude
}

/// Adds `factor * limbs` to the start of `sum`, and gives the carry.
#[inline]
fn add_multiple(sum: &mut [u64], limbs: &[u64], factor: u64) -> u64 {
    sum.iter_mut().zip(limbs).fold(0, |carry, (place, &limb)| {
        let (low, high) = limb.carrying_mul_add(factor, *place, carry);
        *place = low;
        high
    })
}

fn product(left: &[u64], right: &[u64]) -> Limbs {
    let mut limbs: Limbs = smallvec![0; left.len() + right.len()];
    let sum = &mut limbs[..];
    for (index, &factor) in right.iter().enumerate() {
        sum[index + left.len()] = add_multiple(&mut sum[index..], left, factor);
    }
    limbs
}

/// Montgomery's reduction of a product, in place. `inverse` is the negated inverse of the modulus's lowest limb.
fn reduce<'a>(limbs: &'a mut [u64], modulus: &[u64], inverse: u64) -> &'a [u64] {
    let (length, mut overflow) = (modulus.len(), false);
    for index in 0..length {
        let factor = limbs[index].wrapping_mul(inverse);
        let carry = add_multiple(&mut limbs[index..], modulus, factor);
        (limbs[index + length], overflow) = limbs[index + length].carrying_add(carry, overflow);
    }
    let result = &mut limbs[length..];
    while overflow || result.iter().rev().ge(modulus.iter().rev()) {
        let mut borrow = false;
        result.iter_mut().zip(modulus).for_each(|(limb, &other)| (*limb, borrow) = limb.borrowing_sub(other, borrow));
        overflow &= !borrow;
    }
    result
}

pub extern "C" fn multiply<'t>(
    thread: &'t mut Thread,
    left: Nullable<'t>,
    left_length: i32,
    right: Nullable<'t>,
    right_length: i32,
    target: Nullable<'t>,
) -> Nullable<'t> {
    let limbs = product(&read(left, left_length)?, &read(right, right_length)?);
    let length = left_length as usize + right_length as usize;
    let target = match target.filter(|target| target.length() >= length) {
        None => thread.try_allocate(Class::primitive(BasicType::Int).existing_array_class()?, Some(length)),
        roomy => roomy,
    };
    write(&limbs, target, length)
}

pub extern "C" fn square<'t>(
    _: &Thread,
    value: Nullable<'t>,
    length: i32,
    target: Nullable<'t>,
    _: i32,
) -> Nullable<'t> {
    let limbs = read(value, length)?;
    write(&product(&limbs, &limbs), target, length as usize * 2)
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
    let modulus =
        read(modulus, length).filter(|limbs| length % 2 == 0 && limbs.first().is_some_and(|low| low % 2 == 1))?;
    write(reduce(&mut product(&read(left, length)?, &read(right, length)?), &modulus, inverse), target, length as usize)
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
