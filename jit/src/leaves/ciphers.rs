//! AES in the modes that the JDK has loops for, and the hash of GCM. They decline without the processor's instructions.

use merapi_runtime::{Obj, Thread, jdk};

use super::{Attempt, Nullable, elements, range};
use crate::arch::{Extensions, with_extensions};

const BYTES: usize = 16;
type Block = [u8; BYTES];
/// The blocks that are worked on at once, so that their instructions overlap.
const WIDTH: usize = 8;
/// The round keys of the longest key.
const MAX_KEYS: usize = 15;

/// A key, for one direction.
struct Aes<const DECRYPTS: bool> {
    extensions: Extensions,
    keys: [Block; MAX_KEYS],
    count: usize,
}

impl<const DECRYPTS: bool> Aes<DECRYPTS> {
    /// The JDK keeps round keys as big-endian ints. For decrypting, the last comes first.
    #[inline(always)]
    fn of(cipher: Nullable<'_>, extensions: Option<Extensions>) -> Option<Self> {
        let cipher = cipher.filter(|cipher| jdk::AES.is_superclass_of(cipher.class()))?;
        let (rounds, _) = cipher.get(&jdk::AES_KEYS)?.view_as::<u32>().as_chunks::<4>();
        let (early, late) =
            rounds.split_at_checked(DECRYPTS.into()).filter(|_| matches!(rounds.len(), 11 | 13 | 15))?;
        let mut keys = [[0; BYTES]; MAX_KEYS];
        let mut convert = |index: usize, words: &[u32; 4]| {
            keys[index].copy_from_slice(words.map(u32::to_be_bytes).as_flattened());
        };
        late.iter().enumerate().for_each(|(index, words)| convert(index, words));
        early.iter().for_each(|words| convert(late.len(), words));
        Some(Aes { extensions: extensions?, keys, count: rounds.len() })
    }

    #[inline(always)]
    fn apply<const N: usize>(&self, blocks: [Block; N]) -> [Block; N] {
        self.extensions.aes::<DECRYPTS, N>(&self.keys[..self.count], blocks)
    }
}

/// A mode of operation.
trait Mode {
    fn next<const N: usize>(&mut self, blocks: [Block; N]) -> [Block; N];
}

impl<const DECRYPTS: bool> Mode for Aes<DECRYPTS> {
    #[inline(always)]
    fn next<const N: usize>(&mut self, blocks: [Block; N]) -> [Block; N] {
        self.apply(blocks)
    }
}

#[inline(always)]
fn xor(left: Block, right: Block) -> Block {
    std::array::from_fn(|index| left[index] ^ right[index])
}

/// With the last block of ciphertext.
struct Chained<const DECRYPTS: bool>(Aes<DECRYPTS>, Block);

impl<const DECRYPTS: bool> Mode for Chained<DECRYPTS> {
    #[inline(always)]
    fn next<const N: usize>(&mut self, blocks: [Block; N]) -> [Block; N] {
        let mut results = if DECRYPTS { self.0.apply(blocks) } else { blocks };
        for (result, block) in results.iter_mut().zip(blocks) {
            *result = xor(*result, self.1);
            if !DECRYPTS {
                [*result] = self.0.apply([*result]);
            }
            self.1 = if DECRYPTS { block } else { *result };
        }
        results
    }
}

struct Counting(Aes<false>, u128);

impl Mode for Counting {
    #[inline(always)]
    fn next<const N: usize>(&mut self, blocks: [Block; N]) -> [Block; N] {
        let stream: [Block; N] =
            self.0.apply(std::array::from_fn(|index| self.1.wrapping_add(index as u128).to_be_bytes()));
        self.1 = self.1.wrapping_add(N as u128);
        std::array::from_fn(|index| xor(blocks[index], stream[index]))
    }
}

/// What is left to do. Each piece is read before it is written, since both arrays may be one.
struct Transfer<'t> {
    input: &'t [u8],
    output: Obj<'t>,
    position: usize,
}

impl<'t> Transfer<'t> {
    /// `None` also if the output would overtake the input.
    #[inline(always)]
    fn new(input: Nullable<'t>, from: i32, count: i32, output: Nullable<'t>, to: i32) -> Option<Self> {
        elements::<u8>(output, to, count)?;
        (input != output || to <= from || to as usize >= range(from, count)?.end).then_some(())?;
        Some(Transfer { input: elements(input, from, count)?, output: output?, position: to as usize })
    }

    #[inline(always)]
    fn emit(&mut self, bytes: &[u8]) {
        self.output.write_as(self.position..self.position + bytes.len(), |place| place.copy_from_slice(bytes));
        (self.input, self.position) = (&self.input[bytes.len()..], self.position + bytes.len());
    }

    #[inline(always)]
    fn whole_blocks(&mut self, mode: &mut impl Mode) {
        while let Some(&blocks) = self.input.as_chunks().0.first_chunk::<WIDTH>() {
            self.emit(mode.next(blocks).as_flattened());
        }
        while let Some(&block) = self.input.first_chunk() {
            self.emit(mode.next([block]).as_flattened());
        }
    }

    /// Uses up as much of a key stream as there is input for, and says how much.
    fn mask(&mut self, stream: &[u8]) -> usize {
        let (mut masked, count) = ([0; BYTES], stream.len().min(self.input.len()));
        masked.iter_mut().zip(stream.iter().zip(self.input)).for_each(|(place, (key, byte))| *place = key ^ byte);
        self.emit(&masked[..count]);
        count
    }
}

fn block_of(array: Obj<'_>) -> Option<Block> {
    array.view_as().try_into().ok()
}

#[inline(always)]
fn independently<const DECRYPTS: bool>(cipher: Nullable<'_>, transfer: Option<Transfer<'_>>) -> Option<()> {
    with_extensions(
        #[inline(always)]
        |extensions| {
            transfer?.whole_blocks(&mut Aes::<DECRYPTS>::of(cipher, extensions)?);
            Some(())
        },
    )
}

pub extern "C" fn block<'t, const DECRYPTS: bool>(
    _: &Thread,
    cipher: Nullable<'t>,
    input: Nullable<'t>,
    from: i32,
    output: Nullable<'t>,
    to: i32,
) -> Attempt {
    Attempt::of(|| independently::<DECRYPTS>(cipher, Transfer::new(input, from, BYTES as i32, output, to)).map(|()| 0))
}

/// Declares the leaf of a mode. All have the same parameters, and give the count.
macro_rules! mode_leaf {
    ($name:ident $(<$direction:ident>)?, $work:expr) => {
        pub extern "C" fn $name<'t, $(const $direction: bool)?>(
            _: &Thread,
            mode: Obj<'t>,
            input: Nullable<'t>,
            from: i32,
            count: i32,
            output: Nullable<'t>,
            to: i32,
        ) -> Attempt {
            let transfer = Transfer::new(input, from, count, output, to);
            Attempt::of(|| $work(mode, transfer).map(|()| count))
        }
    };
}

mode_leaf!(code_book<DECRYPTS>, |mode: Obj<'t>, transfer| independently::<DECRYPTS>(
    mode.get(&jdk::MODE_CIPHER),
    transfer
));
mode_leaf!(chaining<DECRYPTS>, chain::<DECRYPTS>);
mode_leaf!(counter, count_on);

fn chain<const DECRYPTS: bool>(mode: Obj<'_>, transfer: Option<Transfer<'_>>) -> Option<()> {
    let (mut transfer, last) = (transfer.filter(|it| it.input.len() % BYTES == 0)?, mode.get(&jdk::CHAINING_BLOCK)?);
    with_extensions(
        #[inline(always)]
        |extensions| {
            let mut chained = Chained::<DECRYPTS>(Aes::of(mode.get(&jdk::MODE_CIPHER), extensions)?, block_of(last)?);
            transfer.whole_blocks(&mut chained);
            last.copy_from(0, &chained.1);
            Some(())
        },
    )
}

/// The JDK keeps the last block of the key stream, and how much of it has been used.
fn count_on(mode: Obj<'_>, transfer: Option<Transfer<'_>>) -> Option<()> {
    let (mut transfer, counter, stream) = (transfer?, mode.get(&jdk::COUNTER_VALUE)?, mode.get(&jdk::COUNTER_STREAM)?);
    let (value, old) = (u128::from_be_bytes(block_of(counter)?), block_of(stream)?);
    let unused = old.get(usize::try_from(mode.get(&jdk::COUNTER_USED)).ok()?..)?;
    with_extensions(
        #[inline(always)]
        |extensions| {
            let mut counting = Counting(Aes::of(mode.get(&jdk::MODE_CIPHER), extensions)?, value);
            let mut used = BYTES - unused.len() + transfer.mask(unused);
            transfer.whole_blocks(&mut counting);
            if !transfer.input.is_empty() {
                let [new] = counting.next([[0; BYTES]]);
                stream.copy_from(0, &new);
                used = transfer.mask(&new);
            }
            counter.copy_from(0, &counting.1.to_be_bytes());
            mode.set(&jdk::COUNTER_USED, used as i32);
            Some(())
        },
    )
}

/// The terms of the polynomial of POLYVAL from the 64th to the 127th power.
const MODULUS: u64 = 0xC2 << 56;

/// The sum of products in the field of POLYVAL, which is GHASH with its bytes reversed (RFC 8452, appendix A).
#[inline(always)]
fn dot<const N: usize>(extensions: Extensions, left: [u128; N], right: [u128; N]) -> u128 {
    let times = |left: u128, right: u128| extensions.carryless_product(left as u64, right as u64);
    let (mut low, mut middle, mut high) = (0, 0, 0);
    for index in 0..N {
        let (a, b) = (left[index], right[index]);
        (low, middle, high) =
            (low ^ times(a, b), middle ^ times(a ^ a >> 64, b ^ b >> 64), high ^ times(a >> 64, b >> 64));
    }
    middle ^= low ^ high;
    (low, high) = (low ^ middle << 64, high ^ middle >> 64);
    // Montgomery's reduction, by half at a time.
    for _ in 0..2 {
        low = low.rotate_left(64) ^ times(low, MODULUS.into());
    }
    high ^ low
}

pub extern "C" fn galois_hash(
    _: &Thread,
    input: Nullable<'_>,
    from: i32,
    blocks: i32,
    state: Nullable<'_>,
    key: Nullable<'_>,
) -> Attempt {
    let number = |array| elements::<u64>(array, 0, 2).map(|halves| u128::from(halves[0]) << 64 | u128::from(halves[1]));
    with_extensions(
        #[inline(always)]
        |extensions| {
            let (Some(extensions), Some(mut sum), Some(key)) = (extensions, number(state), number(key)) else {
                return Attempt::of(|| None);
            };
            let Some(bytes) = elements::<u8>(input, from, blocks.saturating_mul(BYTES as i32)) else {
                return Attempt::of(|| None);
            };
            let key = key << 1 ^ (key >> 127).wrapping_neg() & (u128::from(MODULUS) << 64 | 1);
            let ((groups, rest), mut powers) = (bytes.as_chunks::<BYTES>().0.as_chunks::<WIDTH>(), [key; WIDTH]);
            for index in (1..WIDTH).rev().filter(|_| !groups.is_empty()) {
                powers[index - 1] = dot(extensions, [powers[index]], [key]);
            }
            for group in groups {
                let mut terms = group.map(u128::from_be_bytes);
                terms[0] ^= sum;
                sum = dot(extensions, terms, powers);
            }
            for &block in rest {
                sum = dot(extensions, [sum ^ u128::from_be_bytes(block)], [key]);
            }
            Attempt::of(|| state.inspect(|state| state.copy_from(0, &[(sum >> 64) as u64, sum as u64])).map(|_| 0))
        },
    )
}
