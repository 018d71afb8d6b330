//! `jdk.internal.misc.Unsafe`. Each function is given the `Unsafe` first, which it does not need.
//!
//! A place in memory is an object and a byte offset from its start, or null and an address. A static field is in its
//! class's mirror. Only the JDK can reach these methods, and it answers for the places that it names.

pub mod layout;
pub mod memory;
pub mod scoped;
pub mod values;

use std::ffi::CString;
use std::time::Duration;

use merapi_runtime::thread::Signals;
use merapi_runtime::{Class, Handle, Result, Thread, jdk};

use crate::binding::{Native, natives};
use crate::lang::classes;
use crate::reflect;

pub static NATIVES: &[Native] = natives! {
    "jdk/internal/misc/Unsafe" {
        "registerNatives" "()V" => register_natives;
        "allocateInstance" "(Ljava/lang/Class;)Ljava/lang/Object;" => allocate_instance;
        "defineClass0" "(Ljava/lang/String;[BIILjava/lang/ClassLoader;Ljava/security/ProtectionDomain;)Ljava/lang/Class;"
            => define_class;
        "shouldBeInitialized0" "(Ljava/lang/Class;)Z" => should_be_initialized;
        "ensureClassInitialized0" "(Ljava/lang/Class;)V" => initialize;
        "throwException" "(Ljava/lang/Throwable;)V" => throw;
        "park" "(ZJ)V" => park;
        "unpark" "(Ljava/lang/Object;)V" => unpark;
        "getLoadAverage0" "([DI)I" => load_average;
    }
};

#[inline(always)]
fn address(thread: &Thread, base: Option<Handle>, offset: i64) -> usize {
    base.map_or(0, |base| base.get(thread).address()).wrapping_add(offset as usize)
}

/// For a class whose native methods are all in the VM's own tables, where they are found without being registered.
pub fn register_natives(_: &mut Thread) -> Result<()> {
    Ok(())
}

fn allocate_instance(thread: &mut Thread, _: Handle, class: &'static Class) -> Result<Handle> {
    reflect::allocate_instance(thread, class)
}

#[expect(clippy::too_many_arguments, reason = "they are those of the Java method")]
fn define_class(
    thread: &mut Thread,
    _: Handle,
    name: Option<Handle>,
    array: Handle,
    offset: i32,
    length: i32,
    loader: Option<Handle>,
    protection_domain: Option<Handle>,
) -> Result<&'static Class> {
    let range = array.get(thread).as_slice::<u8>().get(offset as usize..).and_then(|rest| rest.get(..length as usize));
    let bytes = range.map(<[u8]>::to_vec);
    let bytes = bytes.ok_or_else(|| thread.throw_without_message(&jdk::ARRAY_INDEX_OUT_OF_BOUNDS_EXCEPTION))?;
    // Modified UTF-8 has no zero byte.
    let name = name.and_then(|name| CString::new(classes::internal_name(thread, name)).ok());
    classes::define(thread, name.as_deref(), loader, bytes.as_ptr(), length, protection_domain, None)
}

fn should_be_initialized(_: &mut Thread, _: Handle, class: &'static Class) -> Result<bool> {
    Ok(!class.is_initialized())
}

fn initialize(thread: &mut Thread, _: Handle, class: &'static Class) -> Result<()> {
    class.initialize(thread)
}

fn throw(thread: &mut Thread, _: Handle, exception: Handle) -> Result<()> {
    Err(thread.throw_object(exception))
}

/// `time` is milliseconds since the epoch if it is absolute, and otherwise nanoseconds, with zero for no limit.
fn park(thread: &mut Thread, _: Handle, is_absolute: bool, time: i64) -> Result<()> {
    let timeout = if is_absolute {
        let now = merapi_runtime::clock::since_epoch();
        Some(Duration::from_millis(time.max(0) as u64).saturating_sub(now))
    } else {
        (time != 0).then(|| Duration::from_nanos(time.max(0) as u64))
    };
    thread.park(timeout);
    Ok(())
}

fn unpark(thread: &mut Thread, _: Handle, parked: Option<Handle>) -> Result<()> {
    let parked = parked.map(|parked| parked.get(thread)).filter(|parked| jdk::THREAD.is_superclass_of(parked.class()));
    if let Some(signals) = parked.and_then(Signals::of) {
        signals.unpark();
    }
    Ok(())
}

fn load_average(thread: &mut Thread, _: Handle, averages: Handle, wanted: i32) -> Result<i32> {
    let mut samples = [0.0; 3];
    let wanted = (wanted as usize).min(samples.len()).min(averages.get(thread).length());
    // SAFETY: the buffer has room for that many samples.
    let count = unsafe { libc::getloadavg(samples.as_mut_ptr(), wanted as i32) };
    averages.get(thread).copy_from(0, &samples[..count.max(0) as usize]);
    Ok(count)
}
