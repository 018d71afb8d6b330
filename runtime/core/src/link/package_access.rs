//! The security manager's say in which packages a protection domain may name.

use std::cell::RefCell;
use std::sync::OnceLock;

use crate::jdk::{self, CLASS_LOADER};
use crate::{Class, Field, Handle, Loader, Result, Storable, Thread, known_methods};

known_methods! {
    CHECK_PACKAGE_ACCESS = CLASS_LOADER."checkPackageAccess" "(Ljava/lang/Class;Ljava/security/ProtectionDomain;)V";
}

thread_local! {
    /// A security manager that the application has written may name the very class that it is asked about.
    static CHECKING: RefCell<Vec<&'static Class>> = const { RefCell::new(Vec::new()) };
}

/// Whether `loader` may refuse a class to code that names it.
pub fn is_guarded(loader: &Loader) -> bool {
    static MANAGER: OnceLock<Option<&Field>> = OnceLock::new();
    let manager = || *MANAGER.get_or_init(|| jdk::SYSTEM.get()?.field_named(b"security"));
    // SAFETY: this is a static field of 4 bytes, in a mirror, which does not move. It is only compared with null.
    let is_set = |field: &Field| unsafe { i32::load(field.class().mirror_address() + field.offset()) } != 0;
    !loader.is_boot() && manager().is_some_and(is_set)
}

/// Asks `loader`, through which `caller` has found `class`, whether it may have it.
pub fn check_package_access(thread: &mut Thread, loader: &Loader, caller: &Class, class: &'static Class) -> Result<()> {
    if !is_guarded(loader) {
        return Ok(());
    }
    thread.scope(|thread| {
        let domain = thread.root_nullable(caller.mirror(thread).get(&jdk::CLASS_PROTECTION_DOMAIN));
        check_for_domain(thread, loader, domain, class)
    })
}

pub(crate) fn check_for_domain(
    thread: &mut Thread,
    loader: &Loader,
    domain: Option<Handle>,
    class: &'static Class,
) -> Result<()> {
    let class = class.element();
    let is_due = is_guarded(loader) && domain.is_some() && !class.is_primitive();
    if !is_due || CHECKING.with_borrow(|classes| classes.contains(&class)) {
        return Ok(());
    }
    let loader = thread.root_nullable(loader.object(thread));
    CHECKING.with_borrow_mut(|classes| classes.push(class));
    let outcome = CHECK_PACKAGE_ACCESS.call(thread, &[loader.into(), class.mirror_handle().into(), domain.into()]);
    CHECKING.with_borrow_mut(Vec::pop);
    outcome.map(drop)
}
