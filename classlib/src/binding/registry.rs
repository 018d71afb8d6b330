//! Every method that the VM implements itself.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use foldhash::HashMap;
use merapi_runtime::{Method, NativeFunction, jdk};

use super::Native;

/// Each module's table, one a line.
#[rustfmt::skip]
static TABLES: &[&[Native]] = &[
    crate::foreign::NATIVES,
    crate::foreign::INCUBATOR_NATIVES,
    crate::invoke::natives::NATIVES,
    crate::lang::object::NATIVES,
    crate::lang::references::NATIVES,
    crate::lang::stack_walker::NATIVES,
    crate::lang::system::NATIVES,
    crate::lang::threads::NATIVES,
    crate::lang::throwable::NATIVES,
    crate::management::perf::NATIVES,
    crate::numbers::NATIVES,
    crate::objects::NATIVES,
    crate::reflect::array::NATIVES,
    crate::reflect::call::NATIVES,
    crate::reflect::caller::NATIVES,
    crate::reflect::class::NATIVES,
    crate::unsafe_access::NATIVES,
    crate::unsafe_access::layout::NATIVES,
    crate::unsafe_access::memory::NATIVES,
    crate::unsafe_access::scoped::NATIVES,
    crate::unsafe_access::values::NATIVES,
];

/// The tables for some releases only. An entry replaces even a method that has bytecode.
#[rustfmt::skip]
static BY_RELEASE: &[(RangeInclusive<u32>, &[Native])] = &[
    (17..=17, crate::lang::object::NATIVES_OF_17),
    (17..=21, crate::reflect::class::NATIVES_BEFORE_25),
    (21..=25, crate::lang::virtual_threads::NATIVES),
];

static BY_NAME: LazyLock<HashMap<[&[u8]; 3], &Native>> = LazyLock::new(|| {
    let natives = BY_RELEASE.iter().filter(|(releases, _)| releases.contains(&jdk::release())).map(|(_, table)| table);
    let natives = TABLES.iter().chain(natives).copied().flatten();
    natives.map(|native| ([native.class, native.name, native.descriptor].map(str::as_bytes), native)).collect()
});

/// The VM's own implementation of `method`, if it has one.
pub fn find(method: &'static Method) -> Option<NativeFunction> {
    if !method.class().loader.is_boot() {
        return None;
    }
    let native = BY_NAME.get(&[method.class().name, method.name(), method.descriptor()])?;
    let fits = native.slots.is_none_or(|slots| slots == method.parameter_slots());
    assert!(fits, "the function bound to {method} must take a receiver exactly if the method does");
    Some(native.function)
}
