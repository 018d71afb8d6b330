//! Access control, as in JVMS 5.4.4.

use merapi_classfile::Access;

use super::{LinkError, Resolver};
use crate::{Class, Module, Result, Thread, jdk};

/// As HotSpot's messages end: `Foo is in unnamed module of loader 'app'`.
pub fn describe_place(class: &Class) -> String {
    format!("{class} is in {} of loader {}", class.module(), class.loader)
}

/// The same with the loader's parent, as in the messages about duplicates and loader constraints.
pub fn describe_lineage(class: &Class) -> String {
    let parent = class.loader.parent_description.as_ref().map(|parent| format!(", parent loader {parent}"));
    describe_place(class) + &parent.unwrap_or_default()
}

pub fn describe_places(first: &Class, second: &Class) -> String {
    match first.module() == second.module() {
        true => format!("{first} and {second} are in {} of loader {}", first.module(), first.loader),
        false => format!("{}; {}", describe_place(first), describe_place(second)),
    }
}

/// With a number for an unnamed module, of which there may be many.
fn identify(module: &Module) -> String {
    if module.is_named() { module.to_string() } else { format!("{module} @{:#010x}", &raw const *module as u32) }
}

fn is_exempt(caller: &Class) -> bool {
    caller.loader.is_for_reflection()
}

/// Why `caller` may not use `class`, if it may not.
pub(super) enum Refusal {
    NotPublic,
    /// With the words that follow "cannot access class".
    Module(String),
}

pub(super) fn refusal(caller: &Class, class: &Class) -> Option<Refusal> {
    if caller.package == class.package || is_exempt(caller) {
        return None;
    }
    let (from, to) = (caller.module(), class.module());
    if !class.access.is_public() {
        return Some(Refusal::NotPublic);
    }
    let reads = from.reads(to);
    if reads && class.package.is_exported_to(from) {
        return None;
    }
    let (from, to) = (identify(from), identify(to));
    let cause = match reads {
        true => format!("{to} does not export {} to {from}", class.package),
        false => format!("{from} does not read {to}"),
    };
    Some(Refusal::Module(format!("class {caller} (in {from}) cannot access class {class} (in {to}) because {cause}")))
}

pub(super) fn check_class(caller: &Class, class: &Class) -> std::result::Result<(), LinkError> {
    let message = match refusal(caller, class).filter(|_| !class.is_primitive()) {
        None => return Ok(()),
        Some(Refusal::Module(message)) => message,
        Some(Refusal::NotPublic) => {
            format!("failed to access class {class} from class {caller} ({})", describe_places(class, caller))
        }
    };
    Err(LinkError::new(&jdk::ILLEGAL_ACCESS_ERROR, message))
}

impl Class {
    /// The host of the class's nest: itself, unless it names a host that names it back.
    pub fn nest_host(&'static self, thread: &mut Thread) -> Result<&'static Class> {
        find_nest_host(Some(thread), self)
    }
}

fn find_nest_host(mut thread: Option<&mut Thread>, class: &'static Class) -> Result<&'static Class> {
    if let Some(host) = class.nest_host.get() {
        return Ok(host);
    }
    let Some(index) = class.file.and_then(|file| file.nest_host()) else { return Ok(class) };
    let named = Resolver { thread: thread.as_deref_mut(), ..Resolver::quiet(class) }.class(index);
    let named = match (named, thread) {
        (Err(_), Some(thread)) if !thread.exception_is(&jdk::VIRTUAL_MACHINE_ERROR) => {
            thread.clear_exception();
            class
        }
        (named, _) => named?,
    };
    let is_listed =
        named.file.is_some_and(|file| file.nest_members().any(|i| file.pool.class_name(i) == Some(class.name)));
    Ok(class.nest_host.get_or_init(|| if is_listed && named.package == class.package { named } else { class }))
}

impl Resolver<'_> {
    /// Checks that the caller may use a member of `owner` that it names through `holder`.
    pub(super) fn check_member(
        &mut self,
        holder: &'static Class,
        owner: &'static Class,
        access: Access,
        what: impl Fn() -> String,
    ) -> Result<()> {
        let caller = self.caller;
        let is_allowed = if access.is_public() || caller == owner || is_exempt(caller) {
            true
        } else if access.is_private() {
            find_nest_host(self.thread.as_deref_mut(), caller)? == find_nest_host(self.thread.as_deref_mut(), owner)?
        } else {
            let is_related = || access.is_static() || caller.is_subtype_of(holder) || holder.is_subtype_of(caller);
            caller.package == owner.package || access.is_protected() && caller.is_subtype_of(owner) && is_related()
        };
        if is_allowed {
            return Ok(());
        }
        let modifiers =
            [(Access::ABSTRACT, "abstract "), (Access::PROTECTED, "protected "), (Access::PRIVATE, "private ")];
        let modifiers: String = modifiers.iter().filter(|(flag, _)| access.has(*flag)).map(|(_, word)| *word).collect();
        let message =
            format!("class {caller} tried to access {modifiers}{} ({})", what(), describe_places(caller, owner));
        Err(self.throw(&jdk::ILLEGAL_ACCESS_ERROR, message))
    }
}
