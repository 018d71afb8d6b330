//! Functions in Rust that compiled code calls directly. None collects, blocks or throws, so a call of one is no safepoint.

mod base64;
mod big_numbers;
mod ciphers;
mod comparing;
mod digests;
mod hashing;
mod memory;
mod numbers;
mod objects;
pub mod slow_paths;
mod strings;
mod wide_strings;

use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use merapi_runtime::math::{COS, EXP, LOG, LOG10, SIN};
use merapi_runtime::{Method, Obj, Primitive, Thread};
use serde::{Deserialize, Serialize};

/// What a leaf for a method that returns an int or nothing gives when it has done nothing, and the method must run
/// instead. One for a method that returns an object gives null.
pub const DECLINED: i64 = i64::MIN;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Its result depends on its arguments alone, and it never declines.
    Pure,
    Reads,
    /// It may not be removed, but can be repeated unnoticed.
    Internal,
    /// It changes elements of arrays, and nothing else.
    Writes,
    /// It changes fields too.
    Changes,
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
    ($($name:literal => $effect:ident $function:expr;)*) => {
        &[$(Entry { name: $name, effect: Effect::$effect, address: || $function as *const () as usize }),*]
    };
}

const TABLE: &[Entry] = entries! {
    "stress is due" => Internal stress_is_due;
    "float remainder" => Pure numbers::float_remainder;
    "double remainder" => Pure numbers::double_remainder;
    "select" => Reads objects::select;
    "java/lang/System.arraycopy(" => Writes objects::array_copy;

    "java/lang/Math.sin(" => Pure numbers::elementary::<SIN>;
    "java/lang/Math.cos(" => Pure numbers::elementary::<COS>;
    "java/lang/Math.exp(" => Pure numbers::elementary::<EXP>;
    "java/lang/Math.log(" => Pure numbers::elementary::<LOG>;
    "java/lang/Math.log10(" => Pure numbers::elementary::<LOG10>;
    "java/lang/Math.pow(" => Pure numbers::power;

    "java/lang/Object.clone(" => Internal objects::clone;
    "java/lang/Class.isArray(" => Pure objects::is_array;
    "java/lang/Class.isInterface(" => Pure objects::is_interface;
    "java/lang/Class.isPrimitive(" => Pure objects::is_primitive;
    "java/lang/Class.isHidden(" => Pure objects::is_hidden;
    "java/lang/Class.getSuperclass(" => Pure objects::superclass;
    "java/lang/Class.getModifiers(" => Pure objects::modifiers;
    "java/lang/Class.isInstance(" => Pure objects::is_instance;
    "java/lang/Class.isAssignableFrom(" => Reads objects::is_assignable_from;
    "java/lang/reflect/Array.newArray(" => Internal objects::new_array;
    "java/lang/reflect/Array.getLength(" => Reads objects::length;
    "java/util/Arrays.equals([B[B" => Reads comparing::equals;
    "jdk/internal/util/ArraysSupport.vectorizedMismatch(" => Reads memory::mismatch;
    "jdk/internal/misc/Unsafe.copyMemory0(" => Writes memory::copy;

    "java/lang/StringLatin1.equals(" => Reads comparing::equals;
    "java/lang/StringLatin1.compareTo([B[B)" => Reads comparing::compare::<1>;
    "java/lang/StringUTF16.compareTo([B[B)" => Reads comparing::compare::<2>;
    "java/lang/StringUTF16.indexOfUnsafe(" => Reads wide_strings::index_of::<u16>;
    "java/lang/StringUTF16.indexOfLatin1Unsafe(" => Reads wide_strings::index_of::<u8>;
    "java/lang/StringUTF16.getChars([BII[CI)" => Writes wide_strings::get_chars;
    "java/lang/StringCoding.implEncodeAsciiArray(" => Writes wide_strings::encode::<0x7F>;
    "java/lang/StringCoding.implEncodeISOArray(" => Writes wide_strings::encode::<0xFF>;
    "sun/nio/cs/ISO_8859_1$Encoder.implEncodeISOArray(" => Writes wide_strings::encode::<0xFF>;
    "java/lang/StringLatin1.indexOfChar(" => Reads strings::index_of_byte;
    "java/lang/StringLatin1.indexOf([BI[B" => Reads strings::index_of_text;
    "java/lang/StringLatin1.inflate([BI[C" => Writes strings::inflate;
    "java/lang/StringLatin1.inflate([BI[B" => Writes strings::inflate;
    "java/lang/StringUTF16.indexOfChar(" => Reads strings::index_of_char;
    // Where a char does not fit, older JDKs would give zero, but they only compare the result with the count.
    "java/lang/StringUTF16.compress([CI[B" => Writes wide_strings::encode::<0xFF>;
    "java/lang/StringCoding.hasNegatives(" => Reads strings::has_negatives;
    "java/lang/StringCoding.countPositives(" => Reads strings::count_positives;
    "jdk/internal/util/ArraysSupport.vectorizedHashCode(" => Reads hashing::hash_code;

    "java/math/BigInteger.implMultiplyToLen(" => Writes big_numbers::multiply;
    "java/math/BigInteger.implSquareToLen(" => Writes big_numbers::square;
    "java/math/BigInteger.implMontgomeryMultiply(" => Writes big_numbers::montgomery_multiply;
    "java/math/BigInteger.implMontgomerySquare(" => Writes big_numbers::montgomery_square;

    "sun/security/provider/MD5.implCompress0(" => Writes digests::md5;
    "sun/security/provider/SHA.implCompress0(" => Writes digests::sha1;
    "sun/security/provider/SHA2.implCompress0(" => Writes digests::sha256;
    "sun/security/provider/SHA5.implCompress0(" => Writes digests::sha512;
    "java/util/zip/CRC32.updateBytes0(" => Reads digests::crc32;
    "java/util/zip/CRC32C.updateBytes(" => Reads digests::crc32c;
    "java/util/zip/Adler32.updateBytes(" => Reads digests::adler32;
    "java/util/Base64$Encoder.encodeBlock(" => Writes base64::encode;
    "java/util/Base64$Decoder.decodeBlock(" => Writes base64::decode;

    "com/sun/crypto/provider/AESCrypt.implEncryptBlock(" => Writes ciphers::block::<false>;
    "com/sun/crypto/provider/AESCrypt.implDecryptBlock(" => Writes ciphers::block::<true>;
    "com/sun/crypto/provider/ElectronicCodeBook.implECBEncrypt(" => Writes ciphers::code_book::<false>;
    "com/sun/crypto/provider/ElectronicCodeBook.implECBDecrypt(" => Writes ciphers::code_book::<true>;
    "com/sun/crypto/provider/CipherBlockChaining.implEncrypt(" => Writes ciphers::chaining::<false>;
    "com/sun/crypto/provider/CipherBlockChaining.implDecrypt(" => Writes ciphers::chaining::<true>;
    "com/sun/crypto/provider/CounterMode.implCrypt(" => Changes ciphers::counter;
    "com/sun/crypto/provider/GHASH.processBlocks(" => Writes ciphers::galois_hash;
};

impl Leaf {
    pub const STRESS_IS_DUE: Leaf = Leaf(0);
    pub const FLOAT_REMAINDER: Leaf = Leaf(1);
    pub const DOUBLE_REMAINDER: Leaf = Leaf(2);
    pub const SELECT: Leaf = Leaf(3);
    pub const ARRAY_COPY: Leaf = Leaf(4);

    pub fn for_method(method: &Method) -> Option<Leaf> {
        // JDK 25 answers some questions about a class from its fields, which beats a call.
        if method.class().name == b"java/lang/Class" && !method.access.is_native() {
            return None;
        }
        let matches = |entry: &Entry| {
            let member = entry.name.as_bytes().strip_prefix(method.class().name)?.strip_prefix(b".")?;
            method.descriptor().starts_with(member.strip_prefix(method.name())?).then_some(())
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

    pub fn address(self) -> usize {
        (self.entry().address)()
    }
}

/// An int, or [`DECLINED`].
#[repr(transparent)]
pub struct Attempt(i64);

impl Attempt {
    #[inline(always)]
    fn of(work: impl FnOnce() -> Option<i32>) -> Attempt {
        Attempt(work().map_or(DECLINED, i64::from))
    }
}

type Nullable<'t> = Option<Obj<'t>>;

#[inline(always)]
fn range(start: i32, count: i32) -> Option<Range<usize>> {
    let start = usize::try_from(start).ok()?;
    Some(start..start + usize::try_from(count).ok()?)
}

#[inline(always)]
fn elements<T: Primitive>(array: Nullable<'_>, start: i32, count: i32) -> Option<&[T]> {
    array?.view_as().get(range(start, count)?)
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
