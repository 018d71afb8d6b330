//! Functions in Rust that compiled code calls directly. None collects, blocks or throws, so a call of one is no safepoint.

pub mod slow_paths;
mod strings;

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use merapi_runtime::{Id, Method, Obj, Thread, array, link};
use serde::{Deserialize, Serialize};

/// What a leaf for a Java method gives when it has done nothing, and the method must run instead.
pub const DECLINED: i64 = i64::MIN;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Its result depends on its arguments alone.
    Pure,
    Reads,
    /// It may not be removed, but can be repeated unnoticed.
    Internal,
    /// It changes elements of arrays, and nothing else.
    Writes,
}

/// An index into the table of leaves. Each takes the thread and then its node's inputs, by the C convention.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Leaf(u16);

struct Entry {
    /// `class.name(descriptor` for a leaf that stands in for a method. The start of the descriptor is enough.
    name: &'static str,
    effect: Effect,
    address: fn() -> usize,
}

macro_rules! entries {
    ($($name:literal => $effect:ident $function:path;)*) => {
        &[$(Entry { name: $name, effect: Effect::$effect, address: || $function as *const () as usize }),*]
    };
}

const TABLE: &[Entry] = entries! {
    "stress is due" => Internal stress_is_due;
    "float remainder" => Pure float_remainder;
    "double remainder" => Pure double_remainder;
    "select" => Reads select;
    "clone" => Internal clone;
    "java/lang/System.arraycopy(" => Writes array_copy;
    "java/lang/StringLatin1.equals(" => Reads strings::equals;
    "java/lang/StringLatin1.indexOfChar(" => Reads strings::index_of_char;
    "java/lang/StringLatin1.inflate([BI[C" => Writes strings::inflate;
    "java/lang/StringLatin1.inflate([BI[B" => Writes strings::inflate;
    "java/lang/StringUTF16.compress([CI[B" => Writes strings::compress;
    "java/lang/StringCoding.hasNegatives(" => Reads strings::has_negatives;
};

impl Leaf {
    pub const STRESS_IS_DUE: Leaf = Leaf(0);
    pub const FLOAT_REMAINDER: Leaf = Leaf(1);
    pub const DOUBLE_REMAINDER: Leaf = Leaf(2);
    pub const SELECT: Leaf = Leaf(3);
    pub const CLONE: Leaf = Leaf(4);

    pub fn for_method(method: &Method) -> Option<Leaf> {
        let matches = |entry: &Entry| {
            let rest = entry
                .name
                .as_bytes()
                .strip_prefix(method.class().name)?
                .strip_prefix(b".")?
                .strip_prefix(method.name())?;
            method.descriptor().starts_with(rest).then_some(())
        };
        TABLE.iter().position(|entry| matches(entry).is_some()).map(|index| Leaf(index as u16))
    }

    fn entry(self) -> &'static Entry {
        &TABLE[usize::from(self.0)]
    }

    pub fn name(self) -> &'static str {
        self.entry().name
    }

    pub fn effect(self) -> Effect {
        self.entry().effect
    }

    /// Whether it gives an int, or nothing, as a long that can also be [`DECLINED`].
    pub fn can_decline(self) -> bool {
        self.effect() != Effect::Pure
    }

    pub fn address(self) -> usize {
        (self.entry().address)()
    }
}

/// The result of a leaf that can decline.
#[repr(transparent)]
pub struct Attempt(i64);

impl Attempt {
    #[inline(always)]
    fn of(work: impl FnOnce() -> Option<i32>) -> Attempt {
        Attempt(work().map_or(DECLINED, i64::from))
    }
}

static STRESS_INTERVAL: AtomicU32 = AtomicU32::new(0);
static STRESS_COUNT: AtomicU32 = AtomicU32::new(0);

/// From now on, code that was compiled for it leaves at every `interval`th chance.
pub fn stress_exits(interval: u32) {
    STRESS_INTERVAL.store(interval, Relaxed);
}

extern "C" fn stress_is_due(_: &Thread) -> i64 {
    let interval = STRESS_INTERVAL.load(Relaxed);
    (interval != 0 && STRESS_COUNT.fetch_add(1, Relaxed) % interval == interval - 1).into()
}

extern "C" fn float_remainder(_: &Thread, left: f32, right: f32) -> f32 {
    left % right
}

extern "C" fn double_remainder(_: &Thread, left: f64, right: f64) -> f64 {
    left % right
}

/// `None` if the selection would throw.
extern "C" fn select(_: &Thread, receiver: Obj<'_>, method: Id<Method>) -> Option<&'static Method> {
    link::select(receiver.class(), method.get()).ok()
}

extern "C" fn clone<'t>(thread: &'t mut Thread, array: Obj<'_>) -> Option<Obj<'t>> {
    // SAFETY: it is an object, and an array needs no finalizer.
    unsafe { thread.try_clone(array.address()) }
}

/// Copying again what was copied before an element failed its check does no harm, as the arrays then differ.
extern "C" fn array_copy(
    _: &Thread,
    source: Option<Obj<'_>>,
    from: i32,
    target: Option<Obj<'_>>,
    to: i32,
    count: i32,
) -> Attempt {
    Attempt::of(|| array::copy(source?, from, target?, to, count).ok().map(|()| 0))
}
