//! Format checking (JVMS 4.8): everything that can be wrong with a class file short of its bytecode.
//!
//! The JDK's own classes are trusted and skip it. The rules for each version and the messages are HotSpot's.

mod attributes;
mod code;
mod members;
mod names;
mod pool;

use std::hash::Hash;

use foldhash::{HashSet, HashSetExt};

use crate::mutf8::display;
use crate::{Access, ClassFile, ConstantPool, FormatError, tag};

type Checked<T = ()> = Result<T, FormatError>;

const PREVIEW_MINOR_VERSION: u16 = u16::MAX;

/// What a VM accepts from one class loader.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The version of the class library: 61 for Java 17.
    pub major_version: u16,
    pub preview_enabled: bool,
    /// Whether classes, fields and methods may have any name, as HotSpot lets those of the built-in loaders.
    pub any_names: bool,
}

/// Checks the version given by [`ClassFile::version`]. A refusal is an `UnsupportedClassVersionError`.
pub fn check_version((major, minor): (u16, u16), limits: Limits) -> Result<(), FormatError> {
    let (version, newest) = (format_args!("(class file version {major}.{minor})"), limits.major_version);
    let compiled_with = |what: &str| Err(FormatError::around_name("", format!(" {version} was compiled with {what}")));
    match (major, minor) {
        (..45, _) => compiled_with("an invalid major version"),
        _ if major > newest => Err(FormatError::around_name(
            "",
            format!(
                " has been compiled by a more recent version of the Java Runtime {version}, this version of the Java \
                 Runtime only recognizes class file versions up to {newest}.0"
            ),
        )),
        (..56, _) | (_, 0) => Ok(()),
        (_, PREVIEW_MINOR_VERSION) if major != newest => compiled_with(&format!(
            "preview features that are unsupported. This version of the Java Runtime only recognizes preview features \
             for class file version {newest}.{minor}"
        )),
        (_, PREVIEW_MINOR_VERSION) if limits.preview_enabled => Ok(()),
        (_, PREVIEW_MINOR_VERSION) => Err(FormatError::around_name(
            "Preview features are not enabled for ",
            format!(" {version}. Try running with '--enable-preview'"),
        )),
        _ => compiled_with("an invalid non-zero minor version"),
    }
}

/// Checks a class whose version is acceptable. A refusal is a `ClassFormatError`, except that for a module descriptor
/// (see [`Access::is_module`]) HotSpot makes it a `NoClassDefFoundError`.
pub fn check_format(class: &ClassFile<'_>, limits: Limits) -> Result<(), FormatError> {
    let checker = Checker { class, pool: &class.pool, version: class.major_version, any_names: limits.any_names };
    checker.class_modifiers(class.access)?;
    checker.constant_pool()?;
    checker.supertypes()?;
    checker.members()?;
    checker.class_attributes()
}

struct Checker<'a> {
    class: &'a ClassFile<'a>,
    pool: &'a ConstantPool<'a>,
    version: u16,
    any_names: bool,
}

/// Refuses the class unless `condition` holds, with a message that goes on "in class file ...".
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        if $condition {
        } else {
            return Err($crate::FormatError::in_file(format_args!($($message)+)));
        }
    };
}
use require;

/// The first item that equals an earlier one.
fn first_duplicate<T: Copy + Eq + Hash>(mut items: impl ExactSizeIterator<Item = T>) -> Option<T> {
    if items.len() < 2 {
        return None;
    }
    let mut seen = HashSet::with_capacity(items.len());
    items.find(|&item| !seen.insert(item))
}

impl Checker<'_> {
    fn is(&self, index: u16, tag: u8) -> bool {
        self.pool.tag(index) == Some(tag)
    }

    fn is_class_or_zero(&self, index: u16) -> bool {
        index == 0 || self.is(index, tag::CLASS)
    }

    /// `flags` if the class is at least as new as `version`, and otherwise none.
    fn since(&self, version: u16, flags: u16) -> u16 {
        if self.version >= version { flags } else { 0 }
    }

    fn class_modifiers(&self, access: Access) -> Checked {
        if access.is_module() {
            return Err(FormatError::around_name("", " is not a class because access_flag ACC_MODULE is set"));
        }
        let legal = if access.is_interface() {
            access.is_abstract() && !access.has(self.since(49, Access::SUPER | Access::ENUM))
        } else {
            !access.has(self.since(49, Access::ANNOTATION))
        };
        if !legal || access.is_abstract() && access.is_final() {
            return Err(FormatError::around_name("Illegal class modifiers in class ", format!(": 0x{:X}", access.0)));
        }
        Ok(())
    }

    fn supertypes(&self) -> Checked {
        const OBJECT: &[u8] = b"java/lang/Object";
        let class = self.class;
        require!(!class.name.starts_with(b"["), "Bad class name");
        require!(class.super_name.is_some() || class.name == OBJECT, "Invalid superclass index 0");
        require!(!class.super_name.is_some_and(|name| name.starts_with(b"[")), "Bad superclass name");
        require!(
            !class.access.is_interface() || class.super_name == Some(OBJECT),
            "Interfaces must have java.lang.Object as superclass"
        );
        require!(!class.interfaces.iter().any(|name| name.starts_with(b"[")), "Bad interface name");
        match first_duplicate(class.interfaces.iter()) {
            Some(name) => Err(FormatError::in_file(format_args!("Duplicate interface name \"{}\"", display(name)))),
            None => Ok(()),
        }
    }
}
