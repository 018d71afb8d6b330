//! Installed machine code: finding it by address, what it assumes, and taking it out of use.

mod assumptions;
mod eviction;
mod keeper;
mod scopes;
mod tables;

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU32, AtomicUsize, Ordering};

pub(crate) use assumptions::note_overridden;
pub use assumptions::{Assumption, change_call_site};
pub use eviction::{evict, put_to_rest, wake};
use foldhash::HashSet;
pub use keeper::Keeper;
use merapi_heap::layout::{CODE_END, CODE_START};
use parking_lot::Mutex;
pub use scopes::{Scope, Scopes};
pub use tables::{
    ENTRY_BCI, FrameState, Guard, Helper, Location, OnException, PackedTables, STEP_IS_PROVISIONAL, Site, SiteKind,
    Span, SymbolId, Tables, VirtualObject,
};

use crate::memory::Mapping;
use crate::thread::Frame;
use crate::{Class, Id, JavaFrame, Method, Root, Thread, World, vm};

/// Each method's code starts at a multiple of this, so that a table can map addresses to methods.
pub const CODE_GRANULE: usize = 128;
/// The first argument slots travel in registers, after the method. The rest are in the thread's free slots.
pub const REGISTER_SLOTS: usize = 5;

/// What a symbol of compiled code stands for in this process.
#[derive(Clone, Copy)]
pub enum Binding {
    Class(&'static Class),
    Method(&'static Method),
    /// A root of the code's own, in the VM's table.
    Object(Root),
}

pub struct CompiledCode {
    /// Counts compilations, for logs.
    pub number: u32,
    pub method: &'static Method,
    /// The loop header at which it takes over an interpreted frame, unless it is the method's entry point.
    pub osr_bci: Option<u32>,
    pub start: usize,
    pub size: usize,
    /// How far below the frame pointer the slots begin.
    pub slots_offset: u32,
    pub tables: PackedTables,
    pub bindings: Box<[Binding]>,
    pub assumptions: Box<[Assumption]>,
    /// Gives the machine code's memory back when dropped.
    pub memory: Box<dyn Send + Sync>,
    /// How often it has left for a reason that another compilation would avoid.
    pub exits: AtomicU32,
    pub is_retired: AtomicBool,
    /// The value of [`crate::redefinitions`] when it was made.
    pub redefinitions: u32,
    pub keeper: Keeper,
}

/// Code that nothing enters any more, but that frames may still be running.
static RETIRED: Mutex<Vec<&'static CompiledCode>> = Mutex::new(Vec::new());
static RETIREMENTS: AtomicU32 = AtomicU32::new(0);
static DIRECTORY: OnceLock<Option<Mapping>> = OnceLock::new();
/// No code has ever started above this address.
static HIGHEST_START: AtomicUsize = AtomicUsize::new(0);

#[inline]
fn directory_entry(address: usize) -> Option<&'static AtomicPtr<CompiledCode>> {
    let directory = DIRECTORY.get()?.as_ref().filter(|_| (CODE_START..CODE_END).contains(&address))?;
    // SAFETY: the directory has a zeroed entry for each granule of the code range.
    Some(unsafe { &*(directory.range().start as *const AtomicPtr<_>).add((address - CODE_START) / CODE_GRANULE) })
}

/// Changes whenever code has been retired.
#[inline]
pub(crate) fn retirements() -> u32 {
    RETIREMENTS.load(Ordering::Acquire)
}

/// The code that `address` lies in.
#[inline]
pub fn containing(address: usize) -> Option<&'static CompiledCode> {
    // SAFETY: code is freed only at a safepoint at which no frame and no entry point leads to it.
    unsafe { directory_entry(address)?.load(Ordering::Acquire).as_ref() }
}

/// All code that has not been freed.
pub(crate) fn installed(_stopped: &World) -> impl Iterator<Item = &'static CompiledCode> {
    let granules = (CODE_START..=HIGHEST_START.load(Ordering::Relaxed)).step_by(CODE_GRANULE);
    granules.filter_map(|address| containing(address).filter(|code| code.start == address))
}

/// The start of each piece of code that a frame is running.
pub(crate) fn running(world: &World) -> HashSet<usize> {
    let frames = world.threads().flat_map(Thread::frames);
    frames.filter_map(|frame| if let Frame::Compiled(frame) = frame { Some(frame.code.start) } else { None }).collect()
}

impl CompiledCode {
    /// Puts the code to use, unless one of its assumptions no longer holds. `publish` runs before any can break.
    pub fn activate(
        self,
        thread: &Thread,
        publish: impl FnOnce(&'static CompiledCode),
    ) -> Option<&'static CompiledCode> {
        let entries = (CODE_END - CODE_START) / CODE_GRANULE;
        DIRECTORY.get_or_init(|| Mapping::anywhere(entries * size_of::<usize>()).ok()).as_ref()?;
        assumptions::register(thread, self, |code| {
            code.set_directory(std::ptr::from_ref(code).cast_mut());
            HIGHEST_START.fetch_max(code.start, Ordering::Relaxed);
            publish(code);
        })
    }

    /// Only within `activate`.
    pub fn become_entry(&self) {
        self.method.entry.store(self.start, Ordering::Release);
    }

    fn set_directory(&self, value: *mut CompiledCode) {
        // A return address can be just past the last instruction, so the code's memory includes that byte.
        let granules = (self.start..=self.start + self.size).step_by(CODE_GRANULE);
        granules.filter_map(directory_entry).for_each(|entry| entry.store(value, Ordering::Release));
    }

    /// An exit costs a few microseconds and teaches the profile something. Compiling again costs about one for each byte.
    fn tolerated_exits(&self) -> u32 {
        16 + self.size as u32 / 16
    }

    /// Whether it has left so often that it is worth compiling again.
    pub fn is_stale(&self) -> bool {
        self.exits.load(Ordering::Relaxed) >= self.tolerated_exits()
    }

    /// Counts an exit that another compilation would avoid, and says whether the code has just become stale. Stale code
    /// stays in use until it is replaced, unless it goes on leaving.
    pub fn count_exit(&'static self) -> bool {
        let exits = self.exits.fetch_add(1, Ordering::Relaxed) + 1;
        if exits == self.tolerated_exits() * 8 {
            self.retire();
        }
        exits == self.tolerated_exits()
    }

    pub fn is_retired(&self) -> bool {
        self.is_retired.load(Ordering::Acquire)
    }

    /// Stops new calls from entering the code. Frames that are running it go on.
    pub fn retire(&'static self) {
        if self.is_retired.swap(true, Ordering::AcqRel) {
            return;
        }
        RETIREMENTS.fetch_add(1, Ordering::AcqRel);
        eviction::forget(self);
        self.leave_entry();
        vm().engine.code_retired(self);
        RETIRED.lock().push(self);
    }

    /// Retires code that has done nothing wrong.
    pub(crate) fn discard(&'static self) {
        if !self.is_retired.load(Ordering::Relaxed) {
            vm().engine.code_discarded(self);
            self.retire();
        }
    }

    /// Sends calls of the method to the interpreter, if they came here.
    fn leave_entry(&self) -> bool {
        let interpreter = vm().engine.interpreter_entry();
        self.method.entry.compare_exchange(self.start, interpreter, Ordering::AcqRel, Ordering::Relaxed).is_ok()
    }

    /// The roots of its object constants.
    pub(crate) fn constants(&self) -> impl Iterator<Item = Root> {
        self.bindings.iter().filter_map(|binding| if let Binding::Object(root) = binding { Some(*root) } else { None })
    }

    #[inline]
    pub(crate) fn site_at(&self, return_address: usize) -> &Site {
        let (sites, offset) = (&self.tables.sites, (return_address - self.start) as u32);
        &sites[sites.binary_search_by_key(&offset, |site| site.return_offset).expect("every call has a site")]
    }

    #[inline]
    pub fn method_at(&self, symbol: SymbolId) -> &'static Method {
        let Binding::Method(method) = self.bindings[symbol.index()] else { panic!("the symbol is a method") };
        method.as_of(self.redefinitions)
    }

    pub fn class_at(&self, symbol: SymbolId) -> &'static Class {
        let Binding::Class(class) = self.bindings[symbol.index()] else { panic!("the symbol is a class") };
        class
    }

    /// The address of an object constant, or of the mirror of a class.
    pub fn object_at(&self, thread: &Thread, symbol: SymbolId) -> usize {
        match self.bindings[symbol.index()] {
            Binding::Object(root) => crate::Obj::address_of(root.get(thread)),
            _ => self.class_at(symbol).mirror_address(),
        }
    }

    /// The activations at a site, innermost first.
    pub fn java_frames(&self, site: &Site) -> impl Iterator<Item = JavaFrame> {
        self.tables.states_at(site).map(|state| JavaFrame {
            method: self.method_at(state.method),
            bci: if state.bci == ENTRY_BCI { 0 } else { state.bci.into() },
        })
    }
}

impl Binding {
    /// The class that must stay loaded for the symbol to mean anything.
    pub fn class(self) -> Option<&'static Class> {
        match self {
            Binding::Class(class) => Some(class),
            Binding::Method(method) => Some(method.class()),
            Binding::Object(_) => None,
        }
    }

    /// What a relocation against the symbol points at.
    pub fn address(self) -> usize {
        match self {
            Binding::Class(class) => Id::bits(class.id()) as usize,
            Binding::Method(method) => Id::bits(method.id()) as usize,
            Binding::Object(root) => root.address(),
        }
    }
}

impl Drop for CompiledCode {
    fn drop(&mut self) {
        self.constants().for_each(|root| vm().roots.remove(root));
    }
}

/// Makes each frame that is running invalid code go on in the interpreter, once its callee returns.
pub fn invalidate(world: &mut World, is_invalid: impl Fn(&CompiledCode) -> bool) {
    for thread in world.threads_mut() {
        let compiled =
            thread.frames().filter_map(|frame| if let Frame::Compiled(frame) = frame { Some(frame) } else { None });
        for frame in compiled.filter(|frame| is_invalid(frame.code)).collect::<Vec<_>>() {
            thread.divert(&frame);
        }
    }
}

/// Frees the retired code that no frame is running.
pub(crate) fn reclaim(world: &World) {
    let mut retired = RETIRED.lock();
    if retired.is_empty() {
        return;
    }
    let running = running(world);
    for code in retired.extract_if(.., |code| !running.contains(&code.start) && !code.keeper.is_alive()) {
        code.set_directory(std::ptr::null_mut());
        assumptions::unregister(code);
        // SAFETY: `register` leaked this box. No frame, entry point or table leads to it any more, and no thread keeps
        // a reference to code across a safepoint unless a frame is running it.
        drop(unsafe { Box::from_raw(std::ptr::from_ref(code).cast_mut()) });
    }
}
