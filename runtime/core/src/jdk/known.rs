//! Statics that name a class, field or method of the boot loader, and find it on first use.

use std::marker::PhantomData;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicI32, AtomicU32, Ordering};

use merapi_classfile::BasicType;

use crate::{Class, Loader, Method, Obj, Result, Storable, Thread, Value, abort_boot};

pub struct KnownClass {
    name: &'static str,
    class: OnceLock<&'static Class>,
}

impl KnownClass {
    pub const fn new(name: &'static str) -> KnownClass {
        KnownClass { name, class: OnceLock::new() }
    }

    pub fn name(&self) -> &'static [u8] {
        self.name.as_bytes()
    }

    /// The class, if it has been loaded.
    #[inline]
    pub fn get(&self) -> Option<&'static Class> {
        let find = || Loader::boot().find_loaded(self.name()).map(|class| *self.class.get_or_init(|| class));
        self.class.get().copied().or_else(find)
    }

    #[inline]
    pub fn load(&self, thread: &mut Thread) -> Result<&'static Class> {
        self.get().map_or_else(|| Loader::boot().resolve(thread, self.name()), Ok)
    }

    pub fn initialized(&self, thread: &mut Thread) -> Result<&'static Class> {
        let class = self.load(thread)?;
        class.initialize(thread).map(|()| class)
    }

    /// Whether `class` is this one or a subtype of it.
    #[inline]
    pub fn is_superclass_of(&self, class: &'static Class) -> bool {
        self.get().is_some_and(|known| class.is_subtype_of(known))
    }
}

/// An instance field that holds a `T`. If its name differs between JDKs, `|` separates the names.
pub struct KnownField<T> {
    class: &'static KnownClass,
    name: &'static str,
    offset: AtomicU32,
    holds: PhantomData<fn() -> T>,
}

impl<T: Storable> KnownField<T> {
    pub const fn new(class: &'static KnownClass, name: &'static str) -> KnownField<T> {
        KnownField { class, name, offset: AtomicU32::new(0), holds: PhantomData }
    }

    /// The offset in an instance of `class`, which must have the field.
    #[inline(always)]
    pub fn offset_in(&self, class: &'static Class) -> usize {
        debug_assert!(class.ancestry().any(|class| class.name == self.class.name()), "{class} has no {}", self.name);
        match self.offset.load(Ordering::Relaxed) {
            0 => self.find(class),
            offset => offset as usize,
        }
    }

    /// The offset, if the class has been loaded.
    pub fn offset(&self) -> Option<usize> {
        self.class.get().map(|class| self.offset_in(class))
    }

    #[cold]
    fn find(&self, class: &'static Class) -> usize {
        let owner = class.ancestry().find(|class| class.name == self.class.name() && class.loader.is_boot());
        let size = |basic_type: BasicType| 1 << basic_type.size_shift();
        let field = owner.and_then(|owner| self.name.split('|').find_map(|name| owner.field_named(name.as_bytes())));
        let Some(field) = field.filter(|field| !field.access.is_static() && size(field.basic_type()) == T::SIZE) else {
            abort_boot(format_args!("This JDK lacks the field {}.{}", self.class.name, self.name))
        };
        self.offset.store(field.offset() as u32, Ordering::Relaxed);
        field.offset()
    }
}

impl KnownField<i32> {
    pub fn atomic<'t>(&self, object: Obj<'t>) -> &'t AtomicI32 {
        // SAFETY: the object has this field, and stays put for `'t`.
        unsafe { AtomicI32::from_ptr((object.address() + self.offset_in(object.class())) as *mut i32) }
    }
}

pub struct KnownMethod {
    class: &'static KnownClass,
    name: &'static str,
    descriptor: &'static str,
    method: OnceLock<&'static Method>,
}

impl KnownMethod {
    pub const fn new(class: &'static KnownClass, name: &'static str, descriptor: &'static str) -> KnownMethod {
        KnownMethod { class, name, descriptor, method: OnceLock::new() }
    }

    /// The method, with its class initialised.
    pub fn get(&self, thread: &mut Thread) -> Result<&'static Method> {
        let class = self.class.initialized(thread)?;
        if let Some(method) = self.method.get() {
            return Ok(method);
        }
        match class.declared_method(self.name.as_bytes(), self.descriptor.as_bytes()) {
            Some(method) => Ok(self.method.get_or_init(|| method)),
            None => {
                Err(thread
                    .throw(&super::NO_SUCH_METHOD_ERROR, format_args!("{class}.{}{}", self.name, self.descriptor)))
            }
        }
    }

    /// Calls it as `invokestatic` or `invokevirtual` would.
    pub fn call(&self, thread: &mut Thread, arguments: &[Value]) -> Result<Value> {
        let method = self.get(thread)?;
        if method.access.is_static() { thread.call(method, arguments) } else { thread.call_virtual(method, arguments) }
    }
}

/// Declares statics of [`KnownClass`]: `STRING = "java/lang/String";`.
#[macro_export]
macro_rules! known_classes {
    ($($visibility:vis $name:ident = $class:literal;)*) => {
        $($visibility static $name: $crate::jdk::KnownClass = $crate::jdk::KnownClass::new($class);)*
    };
}

/// Declares statics of [`KnownField`]: `STRING_CODER: u8 = STRING."coder";`.
#[macro_export]
macro_rules! known_fields {
    ($($(#[$doc:meta])* $name:ident: $type:ty = $class:ident . $field:literal;)*) => {
        $($(#[$doc])* pub static $name: $crate::jdk::KnownField<$type> = $crate::jdk::KnownField::new(&$class, $field);)*
    };
}

/// Declares statics of [`KnownMethod`]: `THREAD_RUN = THREAD."run" "()V";`.
#[macro_export]
macro_rules! known_methods {
    ($($visibility:vis $name:ident = $class:ident . $method:literal $descriptor:literal;)*) => {
        $($visibility static $name: $crate::jdk::KnownMethod = $crate::jdk::KnownMethod::new(&$class, $method, $descriptor);)*
    };
}
