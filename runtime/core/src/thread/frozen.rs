//! The frames of a continuation while it does not run: a `long[]` of their words and an `Object[]` of their references.
//!
//! Being ordinary objects, they need nothing of a collector, and once they are old a young collection never sees them.
//! The words are a header, the three *parts* (interpreted frames, native frames, lock stack) and a bitmap. A word whose
//! bit is set held an address, and now holds an index or an offset, with a tag that says which.

use std::ops::Range;

use merapi_classfile::BasicType;

use super::continuation::{Contents, Mount, Pinned};
use super::monitor::RECURSIVE;
use super::monitor_queue::Parked;
use super::walk::{self, FrameRecord};
use super::{Frame, FrameHeader, Handle, InterpretedFrame, Position, Result, Thread};
use crate::code::{self, CompiledCode};
use crate::{Class, Obj, jdk, vm};

const WORD: usize = size_of::<usize>();
const HEADER_WORDS: usize = size_of::<Header>() / WORD;

/// Tags 0 and 1 stand for an index of the references, and are the lowest bit of the address: see [`RECURSIVE`].
const IN_SLOTS: usize = 2;
const IN_NATIVE: usize = 3;
const TAG_BITS: u32 = 2;

/// A stub frame ends this far below its frame pointer, with the address of the free slots.
const STUB_BYTES: usize = 16;
/// The frame by which the interpreter calls compiled code lies directly below a stub frame.
const ENTRY_BELOW_STUB: usize = STUB_BYTES + size_of::<FrameRecord>();
/// More than the frame by which the VM calls Java.
const ENTRY_WORDS: usize = 32;

#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Header {
    /// The words in each part.
    lengths: [u32; 3],
    /// The word at which the top frame is.
    top_frame: u32,
    top_pc: usize,
    references: u32,
    /// [`code::retirements`] at a time when none of the frames' code was retired.
    retirements: u32,
    /// The place in the queue of a monitor, or zero.
    pub parked: usize,
}

impl Header {
    pub fn slot_bytes(&self) -> usize {
        self.lengths[0] as usize * WORD
    }

    pub fn native_bytes(&self) -> usize {
        self.lengths[1] as usize * WORD
    }
}

/// What a walk has found out about the frames to freeze. It holds no address of an object, so it outlasts a collection.
#[derive(Default)]
pub(super) struct Survey {
    /// The addresses of the words that hold references.
    references: Vec<usize>,
    /// The addresses of the words that point into either stack.
    pointers: Vec<usize>,
    codes: Vec<&'static CompiledCode>,
    /// The classes of interpreted frames, if they could be unloaded.
    classes: Vec<&'static Class>,
    native: Range<usize>,
    retirements: u32,
}

impl Survey {
    /// Walks from `top`, where the lock stack has the height `locks`, down to the floor of `mount`.
    pub fn take(&mut self, thread: &Thread, top: Position, locks: usize, mount: &Mount) -> Unless<Pinned> {
        if mount.pins > 0 {
            return Err(Pinned::CriticalSection);
        }
        if locks < mount.locks || locks > mount.locks && !jdk::unmounts_in_monitors() {
            return Err(Pinned::Monitor);
        }
        if !thread.stack.holds_slot(top.frame) {
            return Err(Pinned::Native);
        }
        self.clear();
        let mut stub = self.pass_interpreted(thread, top);
        self.native.start = stub - STUB_BYTES;
        loop {
            let last = self.pass_compiled(thread, stub);
            // SAFETY: a frame that no compiled frame has called is on top of an entry frame.
            let (entry, next, position) = unsafe {
                let entry = (*(last as *const FrameRecord)).caller;
                (entry, (*(entry as *const FrameRecord)).caller, *((entry - Position::ENTRY_OFFSET) as *const Position))
            };
            if position.frame == mount.floor.frame {
                self.native.end = last + size_of::<FrameRecord>();
                return Ok(());
            }
            self.pointers.extend([entry, entry - Position::ENTRY_OFFSET]);
            stub = self.pass_interpreted(thread, position);
            if next != stub || entry + ENTRY_BELOW_STUB != stub {
                return Err(Pinned::Native);
            }
        }
    }

    fn clear(&mut self) {
        self.references.clear();
        self.pointers.clear();
        self.codes.clear();
        self.classes.clear();
        self.retirements = code::retirements();
    }

    /// Gives the stub frame below them.
    fn pass_interpreted(&mut self, thread: &Thread, mut position: Position) -> usize {
        let engine = vm().engine;
        while thread.stack.holds_slot(position.frame) {
            engine.visit_references(InterpretedFrame(position), &mut |slot| self.references.push(slot.address()));
            let class = engine.locate(InterpretedFrame(position)).map(|frame| frame.method.class());
            self.classes.extend(class.filter(|class| !class.cohort.is_permanent()));
            self.pointers.push(position.frame + std::mem::offset_of!(FrameHeader, caller.frame));
            // SAFETY: a position in the slot stack is the header of a live frame.
            position = unsafe { (*(position.frame as *const FrameHeader)).caller };
        }
        position.frame
    }

    /// Gives the last of them, or the stub if there are none.
    fn pass_compiled(&mut self, thread: &Thread, stub: usize) -> usize {
        self.pointers.extend([stub - STUB_BYTES, stub]);
        let mut last = stub;
        // SAFETY: the walk starts at a stub frame, and goes on only through compiled frames.
        while let Some(frame) = unsafe { thread.compiled_caller(last) } {
            let slots = frame.code.tables.references(frame.site).iter();
            self.references.extend(slots.map(|&index| frame.slot(index) as usize));
            if self.codes.last().is_none_or(|code| code.start != frame.code.start) {
                self.codes.push(frame.code);
            }
            if frame.code.is_retired() {
                self.retirements = self.retirements.wrapping_sub(1);
            }
            last = frame.frame_pointer;
            self.pointers.push(last);
        }
        last
    }
}

type Unless<E, T = ()> = std::result::Result<T, E>;

/// All that [`freeze`] needs. It is good until the thread next lets the collector run.
pub(super) struct Prepared(Box<Survey>);

fn parts(thread: &Thread, mount: &Mount, survey: &Survey) -> [Range<usize>; 3] {
    [mount.slots as usize..thread.stack.free as usize, survey.native.clone(), thread.locks.addresses_from(mount.locks)]
}

fn with_header_and_bitmap(words: usize) -> usize {
    HEADER_WORDS + words + words.div_ceil(usize::BITS as usize)
}

/// Walks the frames of the innermost continuation, and makes room for them on the heap.
pub(super) fn prepare(thread: &mut Thread, mount: &Mount) -> Result<Unless<Pinned, Prepared>> {
    let mut survey = thread.continuations.survey.take().unwrap_or_default();
    if let Err(pinned) = survey.take(thread, thread.top, thread.locks.height(), mount) {
        thread.continuations.survey = Some(survey);
        return Ok(Err(pinned));
    }
    let parts = parts(thread, mount, &survey);
    survey.references.extend(parts[2].clone().step_by(WORD));
    // SAFETY: the addresses are those of words of the thread's stacks.
    survey.references.retain(|&address| unsafe { *(address as *const usize) } != 0);
    let words = with_header_and_bitmap(parts.iter().map(Range::len).sum::<usize>() / WORD);
    let references = survey.references.len() + survey.codes.len() + survey.classes.len();
    let chunk = chunk_for(thread, mount.continuation)?;
    make_room(thread, chunk, &jdk::CHUNK_WORDS, Class::primitive(BasicType::Long), words)?;
    let object = jdk::OBJECT.load(thread)?;
    make_room(thread, chunk, &jdk::CHUNK_REFERENCES, object, references)?;
    if survey.codes.iter().any(|code| code.keeper.get(thread).is_none()) {
        survey.codes.iter().try_for_each(|code| code.keeper.hold(thread, code))?;
    }
    Ok(Ok(Prepared(survey)))
}

fn chunk_for(thread: &mut Thread, continuation: Handle) -> Result<Handle> {
    if let Some(chunk) = continuation.get(thread).get(&jdk::CONTINUATION_CHUNK) {
        return Ok(thread.root(chunk));
    }
    let class = jdk::STACK_CHUNK.load(thread)?;
    let chunk = thread.new_instance(class)?;
    continuation.get(thread).set(&jdk::CONTINUATION_CHUNK, Some(chunk.get(thread)));
    Ok(chunk)
}

/// The array of the last yield serves again, unless it is too small or would be more than half empty.
fn make_room(
    thread: &mut Thread,
    chunk: Handle,
    field: &jdk::KnownField<crate::Reference>,
    component: &'static Class,
    length: usize,
) -> Result<()> {
    if !chunk.get(thread).get(field).is_some_and(|array| (length..=length * 2).contains(&array.length())) {
        let array = thread.new_array_of(component, length)?;
        chunk.get(thread).set(field, Some(array.get(thread)));
    }
    Ok(())
}

/// A continuation's chunk, with its two arrays.
struct Image<'t> {
    chunk: Obj<'t>,
    words: Obj<'t>,
    references: Obj<'t>,
}

impl<'t> Image<'t> {
    fn of(continuation: Obj<'t>) -> Option<Image<'t>> {
        let chunk = continuation.get(&jdk::CONTINUATION_CHUNK)?;
        Some(Image { chunk, words: chunk.get(&jdk::CHUNK_WORDS)?, references: chunk.get(&jdk::CHUNK_REFERENCES)? })
    }

    fn header(&self) -> *mut Header {
        self.words.element_address(0, HEADER_WORDS) as *mut Header
    }

    /// The words of the parts, and the bitmap.
    ///
    /// # Safety
    /// The header must be filled in, and nothing else may use the image meanwhile.
    unsafe fn contents(&self) -> (&'t mut [usize], &'t mut [usize]) {
        // SAFETY: promised by the caller; `element_address` checks the bounds.
        unsafe {
            let count = (*self.header()).lengths.iter().sum::<u32>() as usize;
            let length = with_header_and_bitmap(count) - HEADER_WORDS;
            let start = self.words.element_address(HEADER_WORDS, length) as *mut usize;
            std::slice::from_raw_parts_mut(start, length).split_at_mut(count)
        }
    }

    /// Copies the parts to `homes`, with the addresses that they need there. Gives the position of the top frame.
    ///
    /// # Safety
    /// The image must be full, and each home must have room for its part.
    unsafe fn unpack(&self, homes: [usize; 3]) -> Position {
        // SAFETY: promised by the caller.
        let (header, (words, bitmap)) = unsafe { (*self.header(), self.contents()) };
        let [slots, native, _] = header.lengths.map(|length| length as usize);
        let starts = [0, slots, slots + native];
        for part in 0..3 {
            // SAFETY: promised by the caller.
            unsafe {
                (homes[part] as *mut usize).copy_from(words.as_ptr().add(starts[part]), header.lengths[part] as usize)
            };
        }
        for (base, mut bits) in (0..).step_by(usize::BITS as usize).zip(bitmap.iter().copied()) {
            while bits != 0 {
                let index = base + bits.trailing_zeros() as usize;
                let (value, tag) = (words[index] >> TAG_BITS, words[index] & ((1 << TAG_BITS) - 1));
                let address = match tag {
                    IN_SLOTS => homes[0] + value,
                    IN_NATIVE => homes[1] + value,
                    _ => Obj::address_of(self.references.element(value)) | tag,
                };
                let part = usize::from(index >= starts[1]) + usize::from(index >= starts[2]);
                // SAFETY: the word has just been copied there.
                unsafe { *(homes[part] as *mut usize).add(index - starts[part]) = address };
                bits &= bits - 1;
            }
        }
        Position { frame: homes[0] + header.top_frame as usize * WORD, pc: header.top_pc }
    }
}

/// Moves the frames to the heap, and gives the frame pointer of the lowest, to return from.
pub(super) fn freeze(thread: &mut Thread, mount: &Mount, Prepared(survey): Prepared, parked: usize) -> usize {
    thread.undo_diversions(survey.native.end);
    let parts = parts(thread, mount, &survey);
    let image = Image::of(mount.continuation.get(thread)).expect("room has been made");
    let lengths = [0, 1, 2].map(|part| (parts[part].len() / WORD) as u32);
    let header = Header {
        lengths,
        top_frame: ((thread.top.frame - parts[0].start) / WORD) as u32,
        top_pc: thread.top.pc,
        references: (survey.references.len() + survey.codes.len() + survey.classes.len()) as u32,
        retirements: survey.retirements,
        parked,
    };
    // SAFETY: the image is that of a continuation which this thread runs, and has room for the parts.
    let (words, bitmap) = unsafe {
        image.header().write(header);
        image.contents()
    };
    let starts = [0, lengths[0] as usize, (lengths[0] + lengths[1]) as usize];
    for part in 0..3 {
        // SAFETY: the parts are ranges of the thread's stacks.
        unsafe { words.as_mut_ptr().add(starts[part]).copy_from(parts[part].start as _, lengths[part] as usize) };
    }
    bitmap.fill(0);
    // What turns the address of a word of each part into its index.
    let [in_slots, in_native, in_locks] = [0, 1, 2].map(|part| starts[part].wrapping_sub(parts[part].start / WORD));
    let mut encode = |address: usize, encoded: usize| {
        let bias = match address {
            _ if parts[0].contains(&address) => in_slots,
            _ if parts[1].contains(&address) => in_native,
            _ => in_locks,
        };
        let index = (address / WORD).wrapping_add(bias);
        words[index] = encoded;
        bitmap[index / usize::BITS as usize] |= 1 << (index % usize::BITS as usize);
    };
    // SAFETY: a survey lists words of the thread's stacks.
    let read = |address: usize| unsafe { *(address as *const usize) };
    for &address in &survey.pointers {
        let (start, tag) = if thread.stack.holds_slot(read(address)) {
            (parts[0].start, IN_SLOTS)
        } else {
            (parts[1].start, IN_NATIVE)
        };
        encode(address, (read(address) - start) << TAG_BITS | tag);
    }
    for (index, &address) in survey.references.iter().enumerate() {
        // SAFETY: the word holds an object.
        image.references.set_element(index, unsafe { Obj::from_address(read(address) & !RECURSIVE) });
        encode(address, index << TAG_BITS | read(address) & RECURSIVE);
    }
    let keepers = survey.codes.iter().map(|code| code.keeper.get(thread));
    let kept = keepers.chain(survey.classes.iter().map(|class| Some(class.mirror(thread))));
    (survey.references.len()..).zip(kept).for_each(|(index, object)| image.references.set_element(index, object));
    image.chunk.set(&jdk::CHUNK_IS_FULL, 1);
    thread.locks.set_height(mount.locks);
    let bottom = survey.native.end - size_of::<FrameRecord>();
    thread.continuations.survey = Some(survey);
    bottom
}

fn full_image(continuation: Obj<'_>) -> Option<(Image<'_>, Header)> {
    let image = Image::of(continuation).filter(|image| image.chunk.get(&jdk::CHUNK_IS_FULL) != 0)?;
    // SAFETY: a full image has a header.
    let header = unsafe { *image.header() };
    Some((image, header))
}

/// `None` unless the continuation is frozen.
pub(super) fn header(continuation: Obj<'_>) -> Option<Header> {
    full_image(continuation).map(|(_, header)| header)
}

/// Puts the frames on the thread's stacks, the native ones at `native`. Both must have room.
pub(super) fn thaw(thread: &mut Thread, mount: &Mount, native: usize) {
    let header = header(mount.continuation.get(thread)).expect("the continuation is frozen");
    let locks = thread.locks.grow(header.lengths[2] as usize);
    let image = Image::of(mount.continuation.get(thread)).expect("the continuation is frozen");
    // SAFETY: the image is full, and the caller has seen to the room.
    let top = unsafe { image.unpack([mount.slots as usize, native, locks]) };
    (0..header.references as usize).for_each(|index| image.references.set_element(index, None));
    image.chunk.set(&jdk::CHUNK_IS_FULL, 0);
    (thread.top, thread.stack.free) = (top, mount.slots.wrapping_byte_add(header.slot_bytes()));
    if header.retirements != code::retirements() {
        divert_retired(thread, mount);
    }
}

/// Invalidation could not reach the frames while they were frozen, and any retired code may be invalid.
#[cold]
fn divert_retired(thread: &mut Thread, mount: &Mount) {
    let retired = thread.frames_between(thread.top, mount.floor).filter_map(|frame| match frame {
        Frame::Compiled(frame) if frame.code.is_retired() => Some(frame),
        _ => None,
    });
    retired.collect::<Vec<_>>().iter().for_each(|frame| thread.divert(frame));
}

/// Thaws a copy of the frames into a buffer, and walks that.
pub(super) fn inspect<'t>(thread: &'t Thread, continuation: Obj<'t>) -> Contents<'t> {
    let Some((image, header)) = full_image(continuation) else { return Contents::default() };
    // Zeros after the native frames make an entry frame that ends the chain.
    let mut parts = header.lengths.map(|length| vec![0usize; length as usize + ENTRY_WORDS]);
    let homes = parts.each_mut().map(|part| part.as_mut_ptr() as usize);
    // SAFETY: the buffers have room and outlive the walk. The image keeps the frames' code alive.
    let frames = unsafe { walk::walk(image.unpack(homes), 0, homes[0]..homes[0] + header.slot_bytes(), &[]) };
    // The native method that yields is no part of a stack trace.
    let has_yielded = header.parked == 0;
    let frames = frames.flat_map(Frame::activations).skip(usize::from(has_yielded));
    Contents {
        frames: frames.inspect(|frame| thread.keep_loaded(frame.method.class())).collect(),
        // SAFETY: an entry of a lock stack is an object.
        entered: parts[2].iter().filter_map(|entry| unsafe { Obj::from_address(entry & !RECURSIVE) }).collect(),
        // SAFETY: a full image owns its place in a queue.
        awaited: unsafe { (header.parked as *const Parked).as_ref() }.map(|parked| parked.object(thread)),
    }
}
