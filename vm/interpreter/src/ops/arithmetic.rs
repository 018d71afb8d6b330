//! Arithmetic, conversions and three-way comparisons. Rust's casts and float operators agree with Java's.

use merapi_runtime::classfile::bytecode::Operator;
use merapi_runtime::classfile::{BasicType, Kind};
use merapi_runtime::{Thread, jdk};

use crate::machine::{Exit, Frame, Handler, Op, Slot, Word};

pub struct Binary<R> {
    pub target: Slot,
    pub left: Slot,
    pub right: R,
}

/// A right operand: in a slot, or in the operation.
pub trait Right: Copy {
    fn read<T: Word>(self, frame: Frame) -> T;
}

impl Right for Slot {
    #[inline(always)]
    fn read<T: Word>(self, frame: Frame) -> T {
        frame.get(self)
    }
}

/// An int, or a long that fits one.
impl Right for i32 {
    #[inline(always)]
    fn read<T: Word>(self, _: Frame) -> T {
        T::from_word(i64::from(self) as u64)
    }
}

/// Gives a handler that computes `$result` from two operands.
macro_rules! binary {
    (|$left:ident: $left_type:ty, $right:ident: $right_type:ty| $result:expr $(, unless $is_zero:expr)?) => {{
        extern "C" fn handler<R: Right>(op: Op<Binary<R>>, frame: Frame, thread: &mut Thread) -> Exit {
            let ($left, $right): ($left_type, $right_type) = (frame.get(op.left), op.right.read(frame));
            $(if $is_zero {
                return divide_by_zero(op, frame, thread);
            })?
            frame.set(op.target, $result);
            op.next(frame, thread)
        }
        handler::<R>
    }};
}

#[cold]
#[inline(never)]
extern "C" fn divide_by_zero<T>(op: Op<T>, frame: Frame, thread: &mut Thread) -> Exit {
    op.in_vm(frame, thread, |_, _, thread| Err(thread.throw(&jdk::ARITHMETIC_EXCEPTION, "/ by zero")))
}

pub fn binary<R: Right>(kind: Kind, operator: Operator) -> Handler<Binary<R>> {
    use {Kind::*, Operator::*};
    match (kind, operator) {
        (Int, Add) => binary!(|a: i32, b: i32| a.wrapping_add(b)),
        (Int, Sub) => binary!(|a: i32, b: i32| a.wrapping_sub(b)),
        (Int, Mul) => binary!(|a: i32, b: i32| a.wrapping_mul(b)),
        (Int, Div) => binary!(|a: i32, b: i32| a.wrapping_div(b), unless b == 0),
        (Int, Rem) => binary!(|a: i32, b: i32| a.wrapping_rem(b), unless b == 0),
        (Int, Shl) => binary!(|a: i32, b: i32| a.wrapping_shl(b as u32)),
        (Int, Shr) => binary!(|a: i32, b: i32| a.wrapping_shr(b as u32)),
        (Int, Ushr) => binary!(|a: i32, b: i32| (a as u32).wrapping_shr(b as u32) as i32),
        (Long, Add) => binary!(|a: i64, b: i64| a.wrapping_add(b)),
        (Long, Sub) => binary!(|a: i64, b: i64| a.wrapping_sub(b)),
        (Long, Mul) => binary!(|a: i64, b: i64| a.wrapping_mul(b)),
        (Long, Div) => binary!(|a: i64, b: i64| a.wrapping_div(b), unless b == 0),
        (Long, Rem) => binary!(|a: i64, b: i64| a.wrapping_rem(b), unless b == 0),
        (Long, Shl) => binary!(|a: i64, b: i32| a.wrapping_shl(b as u32)),
        (Long, Shr) => binary!(|a: i64, b: i32| a.wrapping_shr(b as u32)),
        (Long, Ushr) => binary!(|a: u64, b: i32| a.wrapping_shr(b as u32)),
        (Float, Add) => binary!(|a: f32, b: f32| a + b),
        (Float, Sub) => binary!(|a: f32, b: f32| a - b),
        (Float, Mul) => binary!(|a: f32, b: f32| a * b),
        (Float, Div) => binary!(|a: f32, b: f32| a / b),
        (Float, Rem) => binary!(|a: f32, b: f32| a % b),
        (Double, Add) => binary!(|a: f64, b: f64| a + b),
        (Double, Sub) => binary!(|a: f64, b: f64| a - b),
        (Double, Mul) => binary!(|a: f64, b: f64| a * b),
        (Double, Div) => binary!(|a: f64, b: f64| a / b),
        (Double, Rem) => binary!(|a: f64, b: f64| a % b),
        (_, And) => binary!(|a: u64, b: u64| a & b),
        (_, Or) => binary!(|a: u64, b: u64| a | b),
        (_, Xor) => binary!(|a: u64, b: u64| a ^ b),
        _ => unreachable!("there is no such instruction"),
    }
}

pub fn compare<R: Right>(kind: Kind, unordered: i8) -> Handler<Binary<R>> {
    #[inline(always)]
    fn order<T: PartialOrd>(left: T, right: T, unordered: i32) -> i32 {
        left.partial_cmp(&right).map_or(unordered, |ordering| ordering as i32)
    }
    match (kind, unordered) {
        (Kind::Float, 1) => binary!(|a: f32, b: f32| order(a, b, 1)),
        (Kind::Float, _) => binary!(|a: f32, b: f32| order(a, b, -1)),
        (Kind::Double, 1) => binary!(|a: f64, b: f64| order(a, b, 1)),
        (Kind::Double, _) => binary!(|a: f64, b: f64| order(a, b, -1)),
        _ => binary!(|a: i64, b: i64| order(a, b, 0)),
    }
}

pub struct Unary {
    pub target: Slot,
    pub source: Slot,
}

macro_rules! unary {
    (|$value:ident: $type:ty| $result:expr) => {{
        extern "C" fn handler(op: Op<Unary>, frame: Frame, thread: &mut Thread) -> Exit {
            let $value: $type = frame.get(op.source);
            frame.set(op.target, $result);
            op.next(frame, thread)
        }
        handler
    }};
}

pub fn negate(kind: Kind) -> Handler<Unary> {
    match kind {
        Kind::Long => unary!(|a: i64| a.wrapping_neg()),
        Kind::Float => unary!(|a: f32| -a),
        Kind::Double => unary!(|a: f64| -a),
        _ => unary!(|a: i32| a.wrapping_neg()),
    }
}

pub fn convert(from: Kind, to: BasicType) -> Handler<Unary> {
    match (from, to) {
        (Kind::Int, BasicType::Byte) => unary!(|a: i32| a as i8),
        (Kind::Int, BasicType::Char) => unary!(|a: i32| a as u16),
        (Kind::Int, BasicType::Short) => unary!(|a: i32| a as i16),
        (Kind::Int, BasicType::Long) => unary!(|a: i32| i64::from(a)),
        (Kind::Int, BasicType::Float) => unary!(|a: i32| a as f32),
        (Kind::Int, BasicType::Double) => unary!(|a: i32| f64::from(a)),
        (Kind::Long, BasicType::Int) => unary!(|a: i64| a as i32),
        (Kind::Long, BasicType::Float) => unary!(|a: i64| a as f32),
        (Kind::Long, BasicType::Double) => unary!(|a: i64| a as f64),
        (Kind::Float, BasicType::Int) => unary!(|a: f32| a as i32),
        (Kind::Float, BasicType::Long) => unary!(|a: f32| a as i64),
        (Kind::Float, BasicType::Double) => unary!(|a: f32| f64::from(a)),
        (Kind::Double, BasicType::Int) => unary!(|a: f64| a as i32),
        (Kind::Double, BasicType::Long) => unary!(|a: f64| a as i64),
        (Kind::Double, BasicType::Float) => unary!(|a: f64| a as f32),
        _ => unreachable!("there is no such instruction"),
    }
}
