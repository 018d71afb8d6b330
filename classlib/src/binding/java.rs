//! Rust functions as Java methods. Arguments come straight from the slots of the frame, and the thread stays running.

use merapi_runtime::classfile::BasicType;
use merapi_runtime::{Arguments, Class, Handle, Method, NativeFunction, Result, Thread, Value};

use super::{function_item, mirrored, non_null};

/// Makes a `&[Native]`: `natives! { "java/lang/Object" { "hashCode" "()I" => identity_hash; } }`.
///
/// An instance method gets its receiver first. A plain [`NativeFunction`] is accepted too. A function whose types do
/// not fit its descriptor fails to compile.
#[macro_export]
macro_rules! natives {
    ($($class:literal { $($name:literal $descriptor:literal => $function:expr;)* })*) => {
        &[$($($crate::binding::Native::new($class, $name, $descriptor, $function),)*)*]
    };
}

/// A method of the boot loader that the VM implements.
pub struct Native {
    pub(super) class: &'static str,
    pub(super) name: &'static str,
    pub(super) descriptor: &'static str,
    /// How many slots the function reads, if it is typed.
    pub(super) slots: Option<usize>,
    pub(super) function: NativeFunction,
}

impl Native {
    pub const fn new<F: JavaFunction<P>, P>(
        class: &'static str,
        name: &'static str,
        descriptor: &'static str,
        _: F,
    ) -> Native {
        let slots = match F::PARAMETERS {
            None => None,
            Some(parameters) => {
                let with_receiver = match parameters {
                    [BasicType::Reference, rest @ ..] => fits(descriptor.as_bytes(), rest, F::RESULT),
                    _ => false,
                };
                assert!(with_receiver || fits(descriptor.as_bytes(), parameters, F::RESULT), "{}", name);
                Some(slots(parameters))
            }
        };
        Native { class, name, descriptor, slots, function: F::call }
    }
}

const fn slots(types: &[BasicType]) -> usize {
    match types {
        [] => 0,
        [first, rest @ ..] => first.slots() + slots(rest),
    }
}

/// Whether the rest of a method descriptor has these types.
const fn fits(descriptor: &[u8], parameters: &[BasicType], result: Option<BasicType>) -> bool {
    match (descriptor, parameters, result) {
        ([b'(', rest @ ..], ..) => fits(rest, parameters, result),
        ([b')', ..], [], None) => true,
        ([b')', rest @ ..], [], Some(result)) => BasicType::of(rest) as u8 == result as u8,
        (_, [first, others @ ..], _) if BasicType::of(descriptor) as u8 == *first as u8 => {
            fits(skip_type(descriptor, false), others, result)
        }
        _ => false,
    }
}

const fn skip_type(mut descriptor: &[u8], mut in_name: bool) -> &[u8] {
    while let [first, rest @ ..] = descriptor {
        descriptor = rest;
        in_name = (in_name || *first == b'L') && *first != b';';
        if !in_name && *first != b'[' {
            break;
        }
    }
    descriptor
}

/// A parameter of a [`JavaFunction`].
pub trait FromJava: Sized {
    const TYPE: BasicType;

    /// # Safety
    /// The argument at `slot` must have the type `Self::TYPE`.
    unsafe fn from_java(thread: &mut Thread, arguments: Arguments, slot: usize) -> Result<Self>;
}

/// The result of a [`JavaFunction`].
pub trait IntoJava {
    /// `None` if only the value tells.
    const TYPE: Option<BasicType>;

    fn into_java(self) -> Value;
}

macro_rules! conversions {
    ($($type:ty: $basic_type:ident, $from_bits:expr, $into_value:expr;)*) => {$(
        impl FromJava for $type {
            const TYPE: BasicType = BasicType::$basic_type;

            #[inline(always)]
            unsafe fn from_java(_: &mut Thread, arguments: Arguments, slot: usize) -> Result<Self> {
                // SAFETY: promised by the caller.
                Ok($from_bits(unsafe { arguments.bits(slot) }))
            }
        }

        impl IntoJava for $type {
            const TYPE: Option<BasicType> = Some(BasicType::$basic_type);

            #[inline(always)]
            fn into_java(self) -> Value {
                $into_value(self.into())
            }
        }
    )*};
}

conversions! {
    bool: Boolean, |bits| bits as u8 != 0, Value::Int;
    i8: Byte, |bits| bits as i8, Value::Int;
    u16: Char, |bits| bits as u16, Value::Int;
    i16: Short, |bits| bits as i16, Value::Int;
    i32: Int, |bits| bits as i32, Value::Int;
    i64: Long, |bits| bits as i64, Value::Long;
    f32: Float, |bits| f32::from_bits(bits as u32), Value::Float;
    f64: Double, f64::from_bits, Value::Double;
}

/// The reference types, which C and Java pass alike as an `Option<Handle>`.
pub trait JavaReference: Sized {
    fn from_handle(thread: &mut Thread, handle: Option<Handle>) -> Result<Self>;
    fn into_handle(self) -> Option<Handle>;
}

impl JavaReference for Option<Handle> {
    #[inline(always)]
    fn from_handle(_: &mut Thread, handle: Option<Handle>) -> Result<Self> {
        Ok(handle)
    }

    #[inline(always)]
    fn into_handle(self) -> Option<Handle> {
        self
    }
}

impl JavaReference for Handle {
    #[inline(always)]
    fn from_handle(thread: &mut Thread, handle: Option<Handle>) -> Result<Self> {
        non_null(thread, handle)
    }

    #[inline(always)]
    fn into_handle(self) -> Option<Handle> {
        Some(self)
    }
}

impl JavaReference for Option<&'static Class> {
    #[inline(always)]
    fn from_handle(thread: &mut Thread, handle: Option<Handle>) -> Result<Self> {
        mirrored(thread, handle)
    }

    #[inline(always)]
    fn into_handle(self) -> Option<Handle> {
        self.map(Class::mirror_handle)
    }
}

impl JavaReference for &'static Class {
    #[inline(always)]
    fn from_handle(thread: &mut Thread, handle: Option<Handle>) -> Result<Self> {
        mirrored(thread, handle).and_then(|class| non_null(thread, class))
    }

    #[inline(always)]
    fn into_handle(self) -> Option<Handle> {
        Some(self.mirror_handle())
    }
}

impl<T: JavaReference> FromJava for T {
    const TYPE: BasicType = BasicType::Reference;

    #[inline(always)]
    unsafe fn from_java(thread: &mut Thread, arguments: Arguments, slot: usize) -> Result<Self> {
        // SAFETY: promised by the caller.
        T::from_handle(thread, unsafe { arguments.handle(slot) })
    }
}

impl<T: JavaReference> IntoJava for T {
    const TYPE: Option<BasicType> = Some(BasicType::Reference);

    #[inline(always)]
    fn into_java(self) -> Value {
        Value::Reference(self.into_handle())
    }
}

impl IntoJava for () {
    const TYPE: Option<BasicType> = Some(BasicType::Void);

    #[inline(always)]
    fn into_java(self) -> Value {
        Value::Void
    }
}

impl IntoJava for Value {
    const TYPE: Option<BasicType> = None;

    #[inline(always)]
    fn into_java(self) -> Value {
        self
    }
}

/// A function item that can stand for a Java method. `P` only tells the implementations apart.
pub trait JavaFunction<P>: Copy {
    /// `None` if the function reads its arguments itself.
    const PARAMETERS: Option<&[BasicType]>;
    const RESULT: Option<BasicType>;

    fn call(thread: &mut Thread, method: &'static Method, arguments: Arguments) -> Result<Value>;
}

impl<F: Copy + Fn(&mut Thread, &'static Method, Arguments) -> Result<Value>> JavaFunction<Arguments> for F {
    const PARAMETERS: Option<&[BasicType]> = None;
    const RESULT: Option<BasicType> = None;

    fn call(thread: &mut Thread, method: &'static Method, arguments: Arguments) -> Result<Value> {
        function_item::<F>()(thread, method, arguments)
    }
}

macro_rules! java_functions {
    ($(($($name:ident: $type:ident),*))*) => {$(
        impl<Function, R: IntoJava, $($type: FromJava),*> JavaFunction<(R, $($type),*)> for Function
        where
            Function: Copy + Fn(&mut Thread, $($type),*) -> Result<R>,
        {
            const PARAMETERS: Option<&[BasicType]> = Some(&[$($type::TYPE),*]);
            const RESULT: Option<BasicType> = R::TYPE;

            fn call(thread: &mut Thread, _: &'static Method, _arguments: Arguments) -> Result<Value> {
                let mut _slot = 0;
                $(
                    // SAFETY: `Native::new` and `find` have held the types against the method's.
                    let $name = unsafe { $type::from_java(thread, _arguments, _slot) }?;
                    _slot += $type::TYPE.slots();
                )*
                function_item::<Function>()(thread, $($name),*).map(R::into_java)
            }
        }
    )*};
}

java_functions! {
    ()
    (a: A)
    (a: A, b: B)
    (a: A, b: B, c: C)
    (a: A, b: B, c: C, d: D)
    (a: A, b: B, c: C, d: D, e: E)
    (a: A, b: B, c: C, d: D, e: E, f: F)
    (a: A, b: B, c: C, d: D, e: E, f: F, g: G)
    (a: A, b: B, c: C, d: D, e: E, f: F, g: G, h: H)
    (a: A, b: B, c: C, d: D, e: E, f: F, g: G, h: H, i: I)
    (a: A, b: B, c: C, d: D, e: E, f: F, g: G, h: H, i: I, j: J)
}
