//! The plan for one shape of call. It holds no address, so compiled code can be stored with it.

use std::fmt;
use std::mem::MaybeUninit;
use std::sync::LazyLock;

use foldhash::HashMap;
use merapi_classfile::BasicType;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::{FLOAT_RESULT, Results, value_from_c, word};
use crate::{Method, Thread, Value};

#[derive(Serialize, Deserialize)]
#[serde(remote = "BasicType")]
enum StoredType {
    Boolean,
    Byte,
    Char,
    Short,
    Int,
    Long,
    Float,
    Double,
    Reference,
    Void,
}

/// What goes into a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Passing {
    /// The next argument. An object goes as a local reference.
    Argument(#[serde(with = "StoredType")] BasicType),
    /// The next two added up: an array or null, and an offset. Only a critical call has these.
    HeapPointer,
    /// Nothing, and the next argument, an object, is passed over.
    Skipped,
    /// What a JNI function takes that its method does not: its own address, the `JNIEnv*` and the class.
    Function,
    Env,
    Class,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Move {
    pub passing: Passing,
    word: u16,
}

impl Move {
    /// `None` past the last word.
    pub fn new(passing: Passing, word: usize) -> Option<Move> {
        (word < word::COUNT).then_some(Move { passing, word: word as u16 })
    }

    #[inline(always)]
    pub fn word(self) -> usize {
        self.word.into()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Signature {
    /// In the order of the arguments.
    moves: Box<[Move]>,
    #[serde(with = "StoredType")]
    result: BasicType,
    /// The result registers that go to the return buffer.
    buffered: Box<[usize]>,
    /// Even, which keeps the stack aligned.
    stack_words: u32,
    is_critical: bool,
    captures_errno: bool,
    /// Whether the result is other than the first integer register as it is.
    converts_result: bool,
    /// Whether there is `errno` or a buffer to save.
    needs_finishing: bool,
}

/// Where the stub for compiled code finds a signature's fields.
pub mod signature_layout {
    use std::mem::offset_of;

    use super::Signature;

    pub const STACK_WORDS: usize = offset_of!(Signature, stack_words);
    pub const IS_CRITICAL: usize = offset_of!(Signature, is_critical);
    pub const RESULT: usize = offset_of!(Signature, result);
    pub const CONVERTS_RESULT: usize = offset_of!(Signature, converts_result);
    pub const NEEDS_FINISHING: usize = offset_of!(Signature, needs_finishing);
}

impl Signature {
    /// During a critical call the thread stays running, so collections wait for it.
    pub fn new(moves: Vec<Move>, result: BasicType, buffered: Vec<usize>, is_critical: bool) -> Signature {
        let end = moves.iter().map(|each| each.word() + 1).fold(word::STACK, usize::max);
        let captures_errno = moves.iter().any(|each| each.word() == word::CAPTURED_STATE);
        Signature {
            stack_words: (end - word::STACK).next_multiple_of(2) as u32,
            converts_result: !matches!(result, BasicType::Void | BasicType::Int | BasicType::Long),
            needs_finishing: captures_errno || !buffered.is_empty(),
            moves: moves.into(),
            buffered: buffered.into(),
            result,
            is_critical,
            captures_errno,
        }
    }

    /// That of the JNI function of a native method.
    pub fn of_jni(method: &Method) -> Signature {
        let (mut floats, mut integers, mut stack) = (word::FLOATS, word::INTEGERS, word::STACK..);
        let class = method.access.is_static().then_some(Passing::Class);
        let all = [Passing::Function, Passing::Env].into_iter().chain(class);
        let moves = all.chain(method.parameter_types().map(Passing::Argument)).map(|passing| {
            let register = match passing {
                Passing::Function => Some(word::FUNCTION),
                Passing::Argument(BasicType::Float | BasicType::Double) => floats.next(),
                _ => integers.next(),
            };
            Move::new(passing, register.or_else(|| stack.next())?)
        });
        let moves = moves.collect::<Option<_>>().expect("the words hold any method's arguments");
        Signature::new(moves, method.return_type(), Vec::new(), false)
    }

    #[inline]
    pub fn moves(&self) -> &[Move] {
        &self.moves
    }

    #[inline]
    pub fn stack_words(&self) -> usize {
        self.stack_words as usize
    }

    #[inline]
    pub fn is_critical(&self) -> bool {
        self.is_critical
    }

    /// The register for a result that is not buffered.
    #[inline]
    pub fn result_register(&self) -> usize {
        if matches!(self.result, BasicType::Float | BasicType::Double) { FLOAT_RESULT } else { 0 }
    }

    /// Each buffered register, with its place in the buffer, in words. The JDK leaves room for a whole vector register.
    #[inline]
    pub fn buffered_registers(&self) -> impl Iterator<Item = (usize, usize)> {
        self.buffered.iter().scan(0, |next, &register| {
            Some((register, std::mem::replace(next, *next + if register < FLOAT_RESULT { 1 } else { 2 })))
        })
    }

    /// Saves `errno` and the buffered registers. It must come straight after the call.
    ///
    /// # Safety
    /// The last two must be those words of the call. They count only if the signature has them.
    #[inline]
    pub unsafe fn save_results(&self, results: &Results, buffer: MaybeUninit<u64>, captured_state: MaybeUninit<u64>) {
        // SAFETY: the JDK has made room at both.
        unsafe {
            if self.captures_errno {
                (captured_state.assume_init() as *mut i32).write_unaligned(*libc::__errno_location());
            }
            for (register, at) in self.buffered_registers() {
                (buffer.assume_init() as *mut u64).add(at).write_unaligned(results[register]);
            }
        }
    }

    /// # Safety
    /// The function must have returned these, and left no exception.
    #[inline]
    pub unsafe fn result(&self, thread: &Thread, results: &Results) -> Value {
        // SAFETY: promised by the caller.
        unsafe { value_from_c(thread, self.result, results[self.result_register()]) }
    }

    /// A program has few shapes of call, so each is kept for good.
    pub fn intern(self) -> SignatureId {
        let Interned { ids, signatures } = &mut *INTERNED.lock();
        ids.get(&self).copied().unwrap_or_else(|| {
            let (id, signature) = (SignatureId(signatures.len() as u32), &*Box::leak(Box::new(self)));
            signatures.push(signature);
            ids.insert(signature, id);
            id
        })
    }
}

#[derive(Default)]
struct Interned {
    ids: HashMap<&'static Signature, SignatureId>,
    signatures: Vec<&'static Signature>,
}

static INTERNED: LazyLock<Mutex<Interned>> = LazyLock::new(Mutex::default);

/// A signature's number in this process.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct SignatureId(u32);

impl SignatureId {
    pub fn get(self) -> &'static Signature {
        INTERNED.lock().signatures[self.0 as usize]
    }
}

impl fmt::Debug for SignatureId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(if self.get().is_critical { "critical" } else { "safe" })
    }
}
