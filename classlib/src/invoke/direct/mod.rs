//! Links the two kinds of `invokedynamic` that `javac` uses most, lambdas and string concatenation, without method handles.
//!
//! The JDK's bootstrap methods first bring up all of `java.lang.invoke`, and then spin several classes for each new shape of
//! site. Writing the one class that a site needs takes microseconds. A site that is unusual or wrong in any way is left to the
//! JDK, which has the last word on errors.

mod concatenation;
mod lambda;

use std::sync::LazyLock;

use merapi_runtime::classfile::{Constant, ConstantPool, DynamicRef, descriptor};
use merapi_runtime::{Class, Definition, Handle, Hidden, Loader, Result, Thread, link};

use super::kinds::INVOKE_STATIC;
use super::upcalls::{Linkage, resolve_type};
use crate::options;

/// The constants that a site passes to its bootstrap method.
type Arguments = Vec<Constant<'static>>;

/// Properties that tell the JDK's bootstrap methods to do something else.
const SETTINGS: [&[u8]; 3] = [b"jdk.internal.lambda.", b"jdk.invoke.", b"java.lang.invoke."];

/// `None` leaves the site to the JDK.
pub(super) fn link(thread: &mut Thread, caller: &'static Class, site: DynamicRef<'static>) -> Result<Option<Linkage>> {
    static IS_TUNED: LazyLock<bool> = LazyLock::new(|| {
        options()
            .properties
            .iter()
            .any(|(name, _)| SETTINGS.iter().any(|prefix| name.as_encoded_bytes().starts_with(prefix)))
    });
    let Some((class, method, arguments)) = bootstrap(caller, site) else { return Ok(None) };
    let linker = match (class, method.name, method.descriptor) {
        _ if *IS_TUNED || link::is_guarded(caller.loader) => return Ok(None),
        lambda::BOOTSTRAP => lambda::link,
        concatenation::BOOTSTRAP => concatenation::link,
        _ => return Ok(None),
    };
    // Only the boot loader can define a class of this name, but another may refuse to give it.
    link::Resolver::new(thread, caller).class(method.class)?;
    linker(thread, caller, site, &arguments)
}

fn pool_of(class: &Class) -> Option<&'static ConstantPool<'static>> {
    class.file.map(|file| &file.pool)
}

/// The name of the bootstrap method's class, the method, and its constants.
fn bootstrap(
    caller: &Class,
    site: DynamicRef<'static>,
) -> Option<(&'static [u8], merapi_runtime::classfile::MemberRef<'static>, Arguments)> {
    let (pool, bootstrap) = (pool_of(caller)?, caller.file?.bootstrap_method(site.bootstrap)?);
    let Constant::MethodHandle { kind: INVOKE_STATIC, member } = pool.get(bootstrap.method_handle)? else {
        return None;
    };
    let Constant::Method(method) = pool.get(member)? else { return None };
    Some((
        pool.class_name(method.class)?,
        method,
        bootstrap.arguments.map(|index| pool.get(index)).collect::<Option<_>>()?,
    ))
}

/// The classes of a method descriptor.
struct Signature {
    parameters: Vec<&'static Class>,
    result: &'static Class,
}

impl Signature {
    /// Loads them in the order in which making a `MethodType` would.
    fn resolve(thread: &mut Thread, caller: &'static Class, descriptor: &[u8]) -> Result<Signature> {
        let parameters = descriptor::parameters(descriptor).map(|parameter| resolve_type(thread, caller, parameter));
        let parameters = parameters.collect::<Result<_>>()?;
        Ok(Signature { parameters, result: resolve_type(thread, caller, descriptor::return_type(descriptor))? })
    }
}

/// Where a written class goes.
struct Home {
    loader: &'static Loader,
    protection_domain: Option<Handle>,
    nest_host: Option<&'static Class>,
    /// The class whose call site it serves, and which it is unloaded with.
    caller: &'static Class,
}

fn define(
    thread: &mut Thread,
    bytes: Vec<u8>,
    Home { loader, protection_domain, nest_host, caller }: Home,
) -> Result<&'static Class> {
    let (cohort, source) = (caller.cohort, &caller.java_name());
    let bytes = thread.require_metadata(cohort.arena.place_all(bytes.into_iter()))?;
    let hidden = Some(Hidden { nest_host, class_data: None, is_trusted: true, cohort });
    let class = Definition { loader, name: None, bytes, protection_domain, hidden, source }.define(thread)?;
    class.initialize(thread).map(|()| class)
}
