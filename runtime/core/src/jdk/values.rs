//! Which of the JDK's classes and fields differ from run to run, or hold a program's data.

use crate::{Class, Field};

/// `java.lang.reflect.Proxy` numbers its classes.
pub(crate) fn is_proxy(class: &Class) -> bool {
    class.super_class.is_some_and(|parent| parent.name == b"java/lang/reflect/Proxy")
}

/// Whether the field comes from the clock.
pub fn is_seed(field: &Field) -> bool {
    field.class().name == b"java/util/ImmutableCollections" && matches!(field.name, b"SALT32L" | b"REVERSE")
}

/// Whether a number in this field tells only how the JDK is set up, or how classes are built: a limit, an offset, an ordinal.
pub fn is_structural(field: &Field) -> bool {
    let class = field.class();
    let is_machinery =
        matches!(class.package.name, b"java/lang/invoke" | b"sun/invoke/util" | b"java/util/concurrent/atomic");
    // These two hold the values that a program has bound to a method handle, or that a lambda has captured.
    let binds_values = class.name.starts_with(b"java/lang/invoke/BoundMethodHandle$") || class.is_hidden();
    let is_structure = matches!(class.name, b"java/lang/Enum" | b"java/lang/Class");
    class.loader.is_boot() && (field.access.is_static() || is_structure || is_machinery && !binds_values)
}
