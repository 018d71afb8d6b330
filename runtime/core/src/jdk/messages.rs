//! The messages of linkage errors whose wording differs between JDKs.

use merapi_classfile::{descriptor, mutf8};

use super::release;
use crate::Class;

pub fn missing_field(holder: &Class, name: &[u8], descriptor: &[u8]) -> String {
    let name = mutf8::display(name);
    if release() < 21 {
        return name;
    }
    format!("Class {holder} does not have member field '{} {name}'", descriptor::source_name(descriptor))
}

/// For a class that the sealed `parent` does not let extend it.
pub(crate) fn not_permitted(class: &Class, parent: &Class) -> String {
    if release() >= 25 {
        return format!(
            "Failed listed permitted subclass check: class {class} is not a permitted subclass of {parent}"
        );
    }
    let verb = match (parent.is_interface(), class.is_interface()) {
        (false, _) => "inherit from sealed class",
        (true, true) => "extend sealed interface",
        (true, false) => "implement sealed interface",
    };
    format!("class {class} cannot {verb} {parent}")
}
