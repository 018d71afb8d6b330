//! Turns an access past the end of a mapped file into an `InternalError` at the thread's next poll.
//!
//! The SIGBUS handler moves the file's page aside and covers its place with scratch memory, so the access ends
//! harmlessly, whichever tier or copying routine made it. Stepping over the instruction would need a decoder.
//! The thread uncovers the page before it next becomes safe, so before it or a `Cleaner` can unmap the file.

use std::ffi::{c_int, c_void};
use std::ptr::null_mut;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock};

use super::{Result, Thread, current};
use crate::jdk;

/// Far more than one instruction touches. A long copy uncovers the oldest pages as it goes.
const MOST_COVERED: usize = 64;

/// Shared by all threads, so that two which fault on one page do not both cover it.
static COVERED: Mutex<Covered> = Mutex::new(Covered { pages: [const { None }; MOST_COVERED], oldest: 0 });

/// The handler that was there before, for every other bus error.
static FALLBACK: OnceLock<libc::sigaction> = OnceLock::new();

struct Covered {
    pages: [Option<CoveredPage>; MOST_COVERED],
    oldest: usize,
}

/// The lock is a bare futex and no holder can fault, so the handler may take it.
fn covered() -> MutexGuard<'static, Covered> {
    COVERED.lock().unwrap_or_else(|poisoned| poisoned.into_inner())
}

/// A page of a file that waits at `aside`, and returns to `home` on drop.
struct CoveredPage {
    home: usize,
    aside: usize,
}

fn page_size() -> usize {
    // SAFETY: the call has no precondition.
    unsafe { libc::getauxval(libc::AT_PAGESZ) as usize }
}

impl CoveredPage {
    /// `home` stays mapped throughout, as other threads may be using it.
    ///
    /// # Safety
    /// `home` must be a page that holds no data, since access to it faults.
    unsafe fn new(home: usize) -> Option<CoveredPage> {
        let (place, size) = (home as *mut c_void, page_size());
        // An old size of zero duplicates a shared mapping. A private one needs `MREMAP_DONTUNMAP` (mremap(2)).
        let aside = [(0, 0), (size, libc::MREMAP_DONTUNMAP)]
            .into_iter()
            // SAFETY: the kernel chooses a free address, and `home` stays mapped.
            .map(|(old, flags)| unsafe {
                libc::mremap(place, old, size, libc::MREMAP_MAYMOVE | flags, null_mut::<u8>())
            })
            .find(|&aside| aside != libc::MAP_FAILED)?;
        let page = CoveredPage { home, aside: aside as usize };
        let flags = libc::MAP_FIXED | libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
        // SAFETY: this replaces only the page that has been saved.
        let scratch = unsafe { libc::mmap(place, size, libc::PROT_READ | libc::PROT_WRITE, flags, -1, 0) };
        (scratch == place).then_some(page)
    }
}

impl Drop for CoveredPage {
    fn drop(&mut self) {
        let (size, flags) = (page_size(), libc::MREMAP_MAYMOVE | libc::MREMAP_FIXED);
        // SAFETY: this replaces only the scratch page.
        unsafe { libc::mremap(self.aside as *mut _, size, size, flags, self.home as *mut c_void) };
    }
}

/// Whether the access to `address`, which has just faulted, may be tried again.
fn cover(address: usize) -> bool {
    let (home, mut covered) = (address & !(page_size() - 1), covered());
    if covered.pages.iter().flatten().any(|page| page.home == home) {
        return true;
    }
    let index = covered.oldest;
    covered.oldest = (index + 1) % MOST_COVERED;
    // SAFETY: the page has faulted.
    covered.pages[index] = unsafe { CoveredPage::new(home) };
    covered.pages[index].is_some()
}

extern "C" fn on_bus_error(signal: c_int, details: &libc::siginfo_t, _: *mut c_void) {
    // SAFETY: the thread is this one, and only its atomics are used. `si_addr` is set for this code.
    // The interrupted code gets its `errno` back.
    unsafe {
        let errno = *libc::__errno_location();
        let running = current().map(|thread| thread.as_ref()).filter(|thread| thread.status.is_running());
        match running {
            Some(thread) if details.si_code == libc::BUS_ADRERR && cover(details.si_addr() as usize) => {
                thread.has_faulted.store(true, Ordering::Relaxed);
                thread.stack.arm();
            }
            _ => {
                libc::sigaction(signal, FALLBACK.get().map_or(std::ptr::null(), std::ptr::from_ref), null_mut());
                // A fault happens again, with its details, once this returns.
                if details.si_code <= 0 {
                    libc::raise(signal);
                }
            }
        }
        *libc::__errno_location() = errno;
    }
}

/// Installs the handler. A fault in native code still ends the process.
pub fn catch_mapping_faults() {
    // SAFETY: zeros are a valid `sigaction`, and the handler has the form that `SA_SIGINFO` asks for.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        action.sa_sigaction = on_bus_error as extern "C" fn(_, _, _) as libc::sighandler_t;
        action.sa_flags = libc::SA_SIGINFO;
        FALLBACK.get_or_init(|| {
            let mut previous = std::mem::zeroed();
            libc::sigaction(libc::SIGBUS, &action, &mut previous);
            previous
        });
    }
}

#[cold]
fn uncover_all() {
    covered().pages.fill_with(|| None);
}

impl Thread {
    /// Must come before the thread becomes safe.
    #[inline]
    pub(super) fn uncover_pages(&self) {
        if self.has_faulted.load(Ordering::Relaxed) {
            uncover_all();
        }
    }

    pub(super) fn throw_if_faulted(&mut self) -> Result<()> {
        if !self.has_faulted.load(Ordering::Relaxed) {
            return Ok(());
        }
        uncover_all();
        self.has_faulted = AtomicBool::new(false);
        Err(self.throw(&jdk::INTERNAL_ERROR, "a fault occurred in an unsafe memory access operation"))
    }
}
