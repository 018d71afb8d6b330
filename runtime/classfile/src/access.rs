//! The access flags of classes, fields and methods (JVMS 4.1, 4.5, 4.6).

/// A set of access flags. Some bits mean different things on a class, a field and a method.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Access(pub u16);

/// Defines each flag's constant together with its predicate.
macro_rules! flags {
    ($($constant:ident $predicate:ident $bit:literal,)*) => {
        impl Access {
            $(
                pub const $constant: u16 = $bit;

                #[inline]
                pub const fn $predicate(self) -> bool {
                    self.has(Self::$constant)
                }
            )*
        }
    };
}

flags! {
    PUBLIC is_public 0x0001,
    PRIVATE is_private 0x0002,
    PROTECTED is_protected 0x0004,
    STATIC is_static 0x0008,
    FINAL is_final 0x0010,
    SUPER is_super 0x0020,
    SYNCHRONIZED is_synchronized 0x0020,
    VOLATILE is_volatile 0x0040,
    BRIDGE is_bridge 0x0040,
    TRANSIENT is_transient 0x0080,
    VARARGS is_varargs 0x0080,
    NATIVE is_native 0x0100,
    INTERFACE is_interface 0x0200,
    ABSTRACT is_abstract 0x0400,
    STRICT is_strict 0x0800,
    SYNTHETIC is_synthetic 0x1000,
    ANNOTATION is_annotation 0x2000,
    ENUM is_enum 0x4000,
    MODULE is_module 0x8000,
}

impl Access {
    /// Whether any of `flags` is set.
    #[inline]
    pub const fn has(self, flags: u16) -> bool {
        self.0 & flags != 0
    }

    /// The flags that count for a class. Old compilers left interfaces without `ABSTRACT`.
    pub(crate) fn of_class(self, major_version: u16) -> Self {
        let module = if major_version >= 53 { Self::MODULE } else { 0 };
        let implied = if major_version < 50 && self.is_interface() { Self::ABSTRACT } else { 0 };
        Self(self.0 & (0x7631 | module) | implied)
    }

    pub(crate) fn of_inner_class(self, major_version: u16) -> Self {
        Self(self.of_class(major_version).0 | self.0 & (Self::PRIVATE | Self::PROTECTED | Self::STATIC))
    }

    pub(crate) fn of_field(self) -> Self {
        Self(self.0 & 0x50df)
    }

    /// The flags that count for a method. A class initialiser had no need to say `STATIC` before version 51.
    pub(crate) fn of_method(self, name: &[u8], major_version: u16) -> Self {
        Self(match name {
            b"<clinit>" if major_version < 51 => Self::STATIC,
            b"<clinit>" => self.0 & (Self::STATIC | Self::STRICT),
            _ => self.0 & 0x1dff,
        })
    }

    #[inline]
    pub const fn is_package_private(self) -> bool {
        !self.has(Self::PUBLIC | Self::PROTECTED | Self::PRIVATE)
    }
}
