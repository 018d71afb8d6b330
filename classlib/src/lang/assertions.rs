//! Whether `assert` is on, as the command line says.

use merapi_options::AssertionDirective;
use merapi_runtime::classfile::BasicType;
use merapi_runtime::{Class, Handle, Result, Thread, jdk, string};

use crate::{export, options};

export! {
    JVM_DesiredAssertionStatus => is_enabled(Option<Handle>, &'static Class) -> bool;
    JVM_AssertionStatusDirectives => directives() -> Handle;
}

fn is_enabled(_: &mut Thread, _class_class: Option<Handle>, class: &'static Class) -> Result<bool> {
    Ok(class.file.is_some() && options().assertions.enabled_for(&class.java_name(), class.loader.is_boot()))
}

fn directives(thread: &mut Thread) -> Result<Handle> {
    let assertions = &options().assertions;
    let (class, string_class) = (jdk::ASSERTION_DIRECTIVES.initialized(thread)?, jdk::STRING.load(thread)?);
    let object = thread.new_instance(class)?;
    object.get(thread).set(&jdk::DIRECTIVES_DEFAULT, assertions.user_default);
    for (directives, names_field, flags_field) in [
        (&assertions.classes, &jdk::DIRECTIVES_CLASSES, &jdk::DIRECTIVES_CLASS_ENABLED),
        (&assertions.packages, &jdk::DIRECTIVES_PACKAGES, &jdk::DIRECTIVES_PACKAGE_ENABLED),
    ] {
        let name = |thread: &mut Thread, each: &AssertionDirective| string::from_str(thread, &each.name).map(Some);
        let names = thread.new_array_from(string_class, directives, name)?;
        let flags: Vec<u8> = directives.iter().map(|directive| directive.enabled.into()).collect();
        let flags = thread.new_primitive_array(BasicType::Boolean, &flags)?;
        object.get(thread).set(names_field, Some(names.get(thread)));
        object.get(thread).set(flags_field, Some(flags.get(thread)));
    }
    Ok(object)
}
