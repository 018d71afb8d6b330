//! Finding the method that a name stands for, and the one that a receiver selects, as in JVMS 5.4.3.3 and 5.4.6.

use merapi_classfile::{descriptor, mutf8};

use super::hierarchy::constrain_override;
use super::{Dispatch, LinkError};
use crate::{Class, Method, jdk};

/// Method lookup in a class or interface, with no access check.
pub fn find_method(holder: &'static Class, name: &[u8], descriptor: &[u8]) -> Option<&'static Method> {
    // An interface has the public methods of `Object`, and no class inherits a constructor.
    let is_visible = |method: &&Method| {
        let is_public_instance = method.access.is_public() && !method.access.is_static();
        method.class() == holder || !method.is_constructor() && (!holder.is_interface() || is_public_instance)
    };
    let polymorphic = || {
        let owner = holder.ancestry().find(|class| class.is_handle_root())?;
        owner.methods.iter().find(|method| method.name() == name && method.is_signature_polymorphic())
    };
    holder.inherited_methods(name, descriptor).next().filter(is_visible).or_else(polymorphic).or_else(|| {
        let candidates = holder.maximally_specific(name, descriptor);
        candidates.iter().find(|method| !method.access.is_abstract()).or(candidates.first()).copied()
    })
}

impl Class {
    /// Whether it is one of the two classes that declare signature polymorphic methods.
    pub(crate) fn is_handle_root(&self) -> bool {
        matches!(self.name, b"java/lang/invoke/MethodHandle" | b"java/lang/invoke/VarHandle")
    }
}

/// The method that a virtual or interface call of `method` runs on an instance of `receiver`. It may be abstract.
#[inline]
pub fn select(receiver: &'static Class, method: &'static Method) -> Result<&'static Method, LinkError> {
    match Dispatch::on_receiver(method) {
        Dispatch::Interface => receiver.known_interface_target(method).map_or_else(|| implement(receiver, method), Ok),
        Dispatch::Virtual if receiver.is_subtype_of(method.class()) => {
            Ok(method.vtable_index().map_or(method, |index| receiver.vtable()[index].get()))
        }
        Dispatch::Virtual => Err(does_not_implement(receiver, method.class())),
        Dispatch::Static | Dispatch::Direct => Ok(method),
    }
}

pub fn does_not_implement(receiver: &Class, interface: &Class) -> LinkError {
    let message = format!("Class {receiver} does not implement the requested interface {interface}");
    LinkError::new(&jdk::INCOMPATIBLE_CLASS_CHANGE_ERROR, message)
}

#[cold]
fn implement(receiver: &'static Class, method: &'static Method) -> Result<&'static Method, LinkError> {
    if !receiver.is_subtype_of(method.class()) {
        return Err(does_not_implement(receiver, method.class()));
    }
    let mut inherited = receiver.inherited_methods(method.name(), method.descriptor());
    let target = match inherited.find(|found| !found.access.is_static() && !found.access.is_private()) {
        Some(found) if found.access.is_public() => found,
        Some(found) => return Err(LinkError::new(&jdk::ILLEGAL_ACCESS_ERROR, format!("'{}'", found.source_name()))),
        None => default_method(receiver, method)?,
    };
    constrain_override(receiver, method, target)?;
    receiver.remember_interface_target(method, target);
    Ok(target)
}

/// The one default method that `class` inherits for `method`, or `method` itself if it is abstract and there is none.
fn default_method(class: &'static Class, method: &'static Method) -> Result<&'static Method, LinkError> {
    let mut defaults = class.maximally_specific(method.name(), method.descriptor());
    defaults.retain(|candidate| !candidate.access.is_abstract());
    match defaults[..] {
        [only] => Ok(only),
        [] => Err(abstract_method_error(class, method)),
        _ => {
            let name =
                |found: &&Method| format!(" {}.{}", mutf8::display(found.class().name), mutf8::display(found.name()));
            let message = format!("Conflicting default methods:{}", defaults.iter().map(name).collect::<String>());
            Err(LinkError::new(&jdk::INCOMPATIBLE_CLASS_CHANGE_ERROR, message))
        }
    }
}

pub fn abstract_method_error(receiver: &Class, method: &Method) -> LinkError {
    let owner = method.class();
    let kind = if owner.is_interface() { "interface" } else { "abstract class" };
    let message = format!(
        "Receiver class {receiver} does not define or inherit an implementation of the resolved method 'abstract {} {}({})' \
         of {kind} {owner}.",
        descriptor::source_name(descriptor::return_type(method.descriptor())),
        mutf8::display(method.name()),
        descriptor::source_parameters(method.descriptor()),
    );
    LinkError::new(&jdk::ABSTRACT_METHOD_ERROR, message)
}

/// The target of `invokespecial`. A call of a superclass's method starts looking at the caller's own superclass.
pub fn select_special(
    caller: &'static Class,
    holder: &'static Class,
    method: &'static Method,
) -> Result<&'static Method, LinkError> {
    let is_super_call =
        !method.is_constructor() && !holder.is_interface() && holder != caller && caller.is_subtype_of(holder);
    let start = caller.super_class.filter(|_| is_super_call).unwrap_or(holder);
    let mut inherited = start.inherited_methods(method.name(), method.descriptor());
    let target = match inherited.find(|found| !found.access.is_static()) {
        _ if method.class() == start || method.polymorphic.is_some() => method,
        Some(found) if !start.is_interface() || found.access.is_public() => found,
        _ => default_method(start, method)?,
    };
    match target.access.is_abstract() {
        true => Err(LinkError::new(&jdk::ABSTRACT_METHOD_ERROR, format!("'{}'", target.source_name()))),
        false => Ok(target),
    }
}
