//! The questions that access control asks of the stack. Inlined frames count like any other.

use merapi_runtime::{Class, Handle, Obj, Result, Thread, jdk, known_classes};

use crate::{export, reflect};

/// The locals of `AccessController.executePrivileged`, which keeps both alive until the action has run.
const CONTEXT_LOCAL: usize = 1;
const CALLER_LOCAL: usize = 2;

known_classes! {
    ACCESS_CONTROLLER = "java/security/AccessController";
    PROTECTION_DOMAIN = "java/security/ProtectionDomain";
}

export! {
    JVM_GetStackAccessControlContext => stack_context() -> Option<Handle>;
    JVM_GetInheritedAccessControlContext => inherited_context() -> Option<Handle>;
    JVM_GetClassContext => class_context() -> Handle;
    JVM_LatestUserDefinedLoader => latest_user_loader() -> Option<Handle>;
}

/// What the stack says, down to the innermost `doPrivileged`.
struct StackContext {
    /// Without repeats, and without the null that stands for the JDK's own code.
    domains: Vec<Handle>,
    is_privileged: bool,
    privileged_context: Option<Handle>,
}

fn read_stack(thread: &Thread) -> StackContext {
    let (mut domains, mut is_privileged, mut privileged_context) = (Vec::<Obj<'_>>::new(), false, None);
    let controller = ACCESS_CONTROLLER.get();
    for (frame, locals) in thread.java_frames_with_locals() {
        let mut class = frame.method.class();
        is_privileged = Some(class) == controller && frame.method.name() == b"executePrivileged";
        if is_privileged {
            // SAFETY: both are parameters of reference type that the method never assigns, and uses after the action.
            let (context, caller) = unsafe { (locals.reference(CONTEXT_LOCAL), locals.reference(CALLER_LOCAL)) };
            privileged_context = thread.root_nullable(context);
            class = caller.map_or(class, Obj::mirrored);
        }
        let domain = class.mirror(thread).get(&jdk::CLASS_PROTECTION_DOMAIN);
        domains.extend(domain.filter(|domain| !domains.contains(domain)));
        if is_privileged {
            break;
        }
    }
    StackContext {
        domains: domains.into_iter().map(|domain| thread.root(domain)).collect(),
        is_privileged,
        privileged_context,
    }
}

/// Null stands for privileged code of the JDK.
fn stack_context(thread: &mut Thread) -> Result<Option<Handle>> {
    let StackContext { domains, is_privileged, privileged_context } = read_stack(thread);
    if domains.is_empty() && is_privileged && privileged_context.is_none() {
        return Ok(None);
    }
    let domains = match domains.is_empty() {
        true => None,
        false => {
            let class = PROTECTION_DOMAIN.load(thread)?;
            Some(thread.new_array_from(class, domains, |_, domain| Ok(Some(domain)))?)
        }
    };
    let class = jdk::ACCESS_CONTROL_CONTEXT.initialized(thread)?;
    let handle = thread.new_instance(class)?;
    let context = handle.get(thread);
    context.set(&jdk::CONTEXT_DOMAINS, domains.map(|domains| domains.get(thread)));
    context.set(&jdk::CONTEXT_PRIVILEGED_CONTEXT, privileged_context.map(|context| context.get(thread)));
    context.set(&jdk::CONTEXT_IS_PRIVILEGED, is_privileged);
    context.set(&jdk::CONTEXT_IS_AUTHORIZED, true);
    Ok(Some(handle))
}

fn inherited_context(thread: &mut Thread) -> Result<Option<Handle>> {
    Ok(thread.root_nullable(thread.current_object().and_then(|object| object.get(&jdk::THREAD_INHERITED_CONTEXT))))
}

fn class_context(thread: &mut Thread) -> Result<Handle> {
    let methods = thread.java_frames().map(|frame| frame.method);
    let callers = methods.filter(|method| !method.access.is_native() && !reflect::caller::is_intermediary(method));
    let classes: Vec<&Class> = callers.map(|method| method.class()).collect();
    let class = jdk::CLASS.load(thread)?;
    thread.new_array_from(class, classes, |_, class| Ok(Some(class.mirror_handle())))
}

/// The loader that deserialisation resolves classes with.
fn latest_user_loader(thread: &mut Thread) -> Result<Option<Handle>> {
    let loaders = thread.java_frames().map(|frame| frame.method.class().loader);
    let loader = loaders.into_iter().find(|loader| !loader.is_privileged() && !loader.is_for_reflection());
    Ok(thread.root_nullable(loader.and_then(|loader| loader.object(thread))))
}
