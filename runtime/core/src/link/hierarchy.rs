//! What a class must satisfy towards its supertypes, when it is defined and when it is linked.

use merapi_classfile::mutf8;

use super::LinkError;
use super::access::{Refusal, describe_lineage, describe_places, refusal};
use crate::class::require_same_classes;
use crate::{Class, Method, Thread, jdk};

fn incompatible(message: String) -> Result<(), LinkError> {
    Err(LinkError::new(&jdk::INCOMPATIBLE_CLASS_CHANGE_ERROR, message))
}

pub(crate) fn check_hierarchy(class: &'static Class, overridden: &[&'static Method]) -> Result<(), LinkError> {
    if let Some(parent) = class.super_class {
        if parent.is_interface() {
            return incompatible(format!("class {class} has interface {parent} as super class"));
        }
        if parent.access.is_final() {
            return incompatible(format!("class {class} cannot inherit from final class {parent}"));
        }
        check_supertype(class, parent)?;
    }
    for interface in class.interfaces {
        if !interface.is_interface() {
            let place = super::describe_place(interface);
            return incompatible(format!(
                "class {class} can not implement {interface}, because it is not an interface ({place})"
            ));
        }
        check_supertype(class, interface)?;
    }
    match overridden.iter().find(|method| method.access.is_final()) {
        Some(method) => {
            let (name, descriptor) = (mutf8::display(method.name()), mutf8::display(method.descriptor()));
            incompatible(format!("class {class} overrides final method {}.{name}{descriptor}", method.class()))
        }
        None => Ok(()),
    }
}

fn check_supertype(class: &Class, parent: &Class) -> Result<(), LinkError> {
    if !permits(parent, class) {
        return incompatible(jdk::not_permitted(class, parent));
    }
    let role = if parent.is_interface() { "superinterface" } else { "superclass" };
    let message = match refusal(class, parent) {
        None => return Ok(()),
        Some(Refusal::Module(message)) if parent.is_interface() => format!("superinterface check failed: {message}"),
        Some(Refusal::Module(message)) => format!("superclass access check failed: {message}"),
        Some(Refusal::NotPublic) => {
            let modifier = if parent.access.is_abstract() && !parent.is_interface() { "abstract " } else { "" };
            format!("class {class} cannot access its {modifier}{role} {parent} ({})", describe_places(class, parent))
        }
    };
    Err(LinkError::new(&jdk::ILLEGAL_ACCESS_ERROR, message))
}

/// Whether `parent` is not sealed, or lets `class` extend it.
fn permits(parent: &Class, class: &Class) -> bool {
    let Some(file) = parent.file else { return true };
    file.permitted_subclasses().is_none_or(|mut permitted| {
        parent.module() == class.module()
            && (class.access.is_public() || class.package == parent.package)
            && permitted.any(|index| file.pool.class_name(index) == Some(class.name))
    })
}

/// Readies a class whose supertypes are linked.
pub(crate) fn prepare(thread: &mut Thread, class: &'static Class) -> crate::Result<()> {
    constrain_overrides(class).map_err(|error| error.throw(thread))
}

/// An overriding method must mean the same classes by its descriptor as the method that it overrides.
fn constrain_overrides(class: &'static Class) -> Result<(), LinkError> {
    let inherited = class.super_class.map_or(&[][..], Class::vtable);
    let pairs = inherited.iter().zip(class.vtable()).map(|(old, new)| (old.get(), new.get()));
    pairs.filter(|(old, new)| old != new).try_for_each(|(old, new)| constrain_override(class, old, new))
}

pub(super) fn constrain_override(class: &Class, old: &Method, new: &Method) -> Result<(), LinkError> {
    let (own, parent) = (new.class(), old.class());
    require_same_classes(old.descriptor(), [own.loader, parent.loader]).map_err(|name| {
        let message = format!(
            "loader constraint violation for class {class}: when selecting overriding method '{}' the class loader {} of \
             the selected method's type {own} and the class loader {} for its super type {parent} have different Class \
             objects for the type {name} used in the signature ({}; {})",
            new.source_name(),
            own.loader,
            parent.loader,
            describe_lineage(own),
            describe_lineage(parent),
        );
        LinkError::new(&jdk::LINKAGE_ERROR, message)
    })
}
