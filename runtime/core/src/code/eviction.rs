//! Making room in the code heap, by evicting the code that has not been called lately.
//!
//! Compiled code counts nothing, so it is probed instead. Code that is put to *rest* stays installed, but its method's
//! entry leads to the interpreter, whose next call of it *wakes* it. Whatever still rests when room is needed is cold.

use std::sync::LazyLock;
use std::sync::atomic::Ordering;

use foldhash::HashMap;
use parking_lot::Mutex;

use super::{CODE_GRANULE, CompiledCode, installed, reclaim, running};
use crate::{Method, World, vm};

/// Code is woken under this lock, and leaves the table when it is retired, so retired code never becomes an entry.
static RESTING: LazyLock<Mutex<HashMap<&'static Method, &'static CompiledCode>>> = LazyLock::new(Mutex::default);

/// Starts to find out which code is in use.
pub fn put_to_rest(world: &World) {
    for code in installed(world).filter(|code| code.leave_entry()) {
        RESTING.lock().insert(code.method, code);
        vm().engine.code_resting(code);
    }
}

/// Makes the method's resting code its entry again. False if it has none.
pub fn wake(method: &'static Method) -> bool {
    let (mut resting, interpreter) = (RESTING.lock(), vm().engine.interpreter_entry());
    resting.remove(method).is_some_and(|code| {
        method.entry.compare_exchange(interpreter, code.start, Ordering::AcqRel, Ordering::Relaxed).is_ok()
    })
}

pub(super) fn forget(code: &CompiledCode) {
    let mut resting = RESTING.lock();
    if resting.get(code.method).is_some_and(|other| other.start == code.start) {
        resting.remove(code.method);
    }
}

/// Frees the retired code, and then `shortfall` bytes at a time until that gives zero or only running code is left.
/// Cold code goes first, and older before newer. Code for a loop that no frame is in counts as cold.
pub fn evict(world: &World, shortfall: impl Fn() -> usize) {
    reclaim(world);
    let running = running(world);
    let mut victims: Vec<_> =
        installed(world).filter(|code| !running.contains(&code.start) && !code.keeper.is_alive()).collect();
    victims.sort_unstable_by_key(|code| std::cmp::Reverse((code.method.entry() == code.start, code.number)));
    while let mut wanted @ 1.. = shortfall()
        && !victims.is_empty()
    {
        while wanted > 0
            && let Some(code) = victims.pop()
        {
            wanted = wanted.saturating_sub(code.size.next_multiple_of(CODE_GRANULE));
            code.discard();
        }
        reclaim(world);
    }
    put_to_rest(world);
}
