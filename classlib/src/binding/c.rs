//! Rust functions as C functions that take a `JNIEnv*` first.

use std::ffi::{CStr, c_char};
use std::ptr::NonNull;

use merapi_runtime::thread::{self, HandleMark};
use merapi_runtime::{Result, Thread};

use super::java::JavaReference;
use super::{Reference, function_item, non_null};

/// Defines C functions: `export! { JVM_IHashCode => identity_hash(Option<Handle>) -> i32; }`.
///
/// Each takes a `JNIEnv*` before the listed parameters, and gives zero when it leaves an exception pending.
#[macro_export]
macro_rules! export {
    ($($symbol:ident => $($function:ident)::+ ($($parameter:ty),* $(,)?) $(-> $result:ty)?;)*) => {
        $($crate::export!(@name $symbol [$($function)::+] [($($result)?)] [] $($parameter,)*);)*
    };
    // Hygiene makes each `argument` a different variable.
    (@name $symbol:ident $function:tt $result:tt [$($named:tt)*] $next:ty, $($rest:tt)*) => {
        $crate::export!(@name $symbol $function $result [$($named)* argument: $next,] $($rest)*);
    };
    (@name $symbol:ident [$function:path] [$result:ty] [$($name:ident: $type:ty,)*]) => {
        #[unsafe(no_mangle)]
        #[allow(unused_parens)]
        unsafe extern "C" fn $symbol(
            env: $crate::binding::Env,
            $($name: <$type as $crate::binding::FromC>::Raw,)*
        ) -> <$result as $crate::binding::IntoC>::Raw {
            // SAFETY: C passes the current thread's `JNIEnv*`, and arguments of the declared types.
            unsafe {
                $crate::binding::enter::<$result>(env, |thread| {
                    $(let $name = <$type as $crate::binding::FromC>::from_c(thread, $name)?;)*
                    $function(thread, $($name),*)
                })
            }
        }
    };
}

/// A `JNIEnv*`.
pub type Env = NonNull<Thread>;

/// A parameter of a function that C calls.
pub trait FromC: Sized {
    type Raw;

    /// # Safety
    /// `raw` must be valid for its C type until the function returns.
    unsafe fn from_c(thread: &mut Thread, raw: Self::Raw) -> Result<Self>;
}

/// The result of a function that C calls.
pub trait IntoC {
    type Raw;
    /// What C gets when an exception is pending.
    const FAILURE: Self::Raw;

    /// Converts the value and frees the handles above `scope`.
    fn into_c(self, thread: &Thread, scope: HandleMark) -> Self::Raw;
}

macro_rules! unconverted {
    ($($(<$generic:ident>)? for $type:ty = $zero:expr;)*) => {$(
        impl$(<$generic>)? FromC for $type {
            type Raw = Self;

            #[inline(always)]
            unsafe fn from_c(_: &mut Thread, raw: Self) -> Result<Self> {
                Ok(raw)
            }
        }

        impl$(<$generic>)? IntoC for $type {
            type Raw = Self;
            const FAILURE: Self = $zero;

            #[inline(always)]
            fn into_c(self, thread: &Thread, scope: HandleMark) -> Self {
                thread.free_handles(scope);
                self
            }
        }
    )*};
}

unconverted! {
    for () = ();
    for i8 = 0;
    for u16 = 0;
    for i16 = 0;
    for i32 = 0;
    for i64 = 0;
    for usize = 0;
    for f32 = 0.0;
    for f64 = 0.0;
    for Reference = Reference::NULL;
    <T> for *const T = std::ptr::null();
    <T> for *mut T = std::ptr::null_mut();
}

impl FromC for bool {
    type Raw = u8;

    #[inline(always)]
    unsafe fn from_c(_: &mut Thread, raw: u8) -> Result<bool> {
        Ok(raw != 0)
    }
}

impl IntoC for bool {
    type Raw = u8;
    const FAILURE: u8 = 0;

    #[inline(always)]
    fn into_c(self, thread: &Thread, scope: HandleMark) -> u8 {
        thread.free_handles(scope);
        self.into()
    }
}

impl FromC for Option<&CStr> {
    type Raw = *const c_char;

    unsafe fn from_c(_: &mut Thread, raw: *const c_char) -> Result<Self> {
        // SAFETY: promised by the caller.
        Ok((!raw.is_null()).then(|| unsafe { CStr::from_ptr(raw) }))
    }
}

impl FromC for &CStr {
    type Raw = *const c_char;

    unsafe fn from_c(thread: &mut Thread, raw: *const c_char) -> Result<Self> {
        // SAFETY: promised by the caller.
        unsafe { Option::<&CStr>::from_c(thread, raw) }.and_then(|text| non_null(thread, text))
    }
}

impl<T: JavaReference> FromC for T {
    type Raw = Reference;

    #[inline(always)]
    unsafe fn from_c(thread: &mut Thread, raw: Reference) -> Result<T> {
        // SAFETY: promised by the caller.
        T::from_handle(thread, unsafe { raw.resolve(thread) })
    }
}

impl<T: JavaReference> IntoC for T {
    type Raw = Reference;
    const FAILURE: Reference = Reference::NULL;

    #[inline(always)]
    fn into_c(self, thread: &Thread, scope: HandleMark) -> Reference {
        let object = self.into_handle().map(|handle| handle.get(thread));
        thread.free_handles(scope);
        Reference::of(object.map(|object| thread.new_local_reference(object)))
    }
}

/// Runs `action` for native code, in a handle scope. A reference that it gives becomes a local reference.
///
/// # Safety
/// `env` must be the current thread, in native code.
#[inline(always)]
pub unsafe fn enter<R: IntoC>(mut env: Env, action: impl FnOnce(&mut Thread) -> Result<R>) -> R::Raw {
    let in_scope = |thread: &mut Thread| {
        let scope = thread.handle_mark();
        match action(thread) {
            Ok(result) => result.into_c(thread, scope),
            Err(_) => {
                thread.free_handles(scope);
                R::FAILURE
            }
        }
    };
    // SAFETY: promised by the caller.
    unsafe { env.as_mut().reenter(in_scope) }
}

/// The same for a C function that gets no `JNIEnv*`. It must be called from native code only. On a thread that is not
/// attached, it gives zero.
pub fn with_current_thread<R: IntoC>(action: impl FnOnce(&mut Thread) -> Result<R>) -> R::Raw {
    // SAFETY: the VM runs C code only while the thread is safe.
    thread::current().map_or(R::FAILURE, |env| unsafe { enter(env, action) })
}

/// The address of a C function.
pub type Entry = *const ();

/// The C form of `function`, as `export!` would make it, for a [`FunctionTable`].
pub fn entry<F: CFunction<P>, P>(_function: F) -> Entry {
    F::ADDRESS
}

/// A C structure of function pointers.
pub struct FunctionTable(Box<[usize]>);

impl FunctionTable {
    pub fn new(entries: &[Entry]) -> FunctionTable {
        FunctionTable(entries.iter().map(|&entry| entry as usize).collect())
    }

    pub fn address(&self) -> usize {
        self.0.as_ptr() as usize
    }
}

/// A function item that C can call through a table. `P` only tells the implementations apart.
pub trait CFunction<P>: Copy {
    const ADDRESS: Entry;
}

macro_rules! c_functions {
    ($(($($name:ident: $type:ident),*))*) => {$(
        impl<Function, R: IntoC, $($type: FromC),*> CFunction<(R, $($type),*)> for Function
        where
            Function: Copy + Fn(&mut Thread, $($type),*) -> Result<R>,
        {
            const ADDRESS: Entry = {
                unsafe extern "C" fn adapter<Function, R: IntoC, $($type: FromC),*>(
                    env: Env,
                    $($name: $type::Raw),*
                ) -> R::Raw
                where
                    Function: Copy + Fn(&mut Thread, $($type),*) -> Result<R>,
                {
                    // SAFETY: C passes the current thread's `JNIEnv*`, and arguments of the declared types.
                    unsafe {
                        enter(env, |thread| {
                            $(let $name = $type::from_c(thread, $name)?;)*
                            function_item::<Function>()(thread, $($name),*)
                        })
                    }
                }
                adapter::<Function, R, $($type),*> as *const ()
            };
        }
    )*};
}

c_functions! {
    ()
    (a: A)
    (a: A, b: B)
    (a: A, b: B, c: C)
    (a: A, b: B, c: C, d: D)
    (a: A, b: B, c: C, d: D, e: E)
    (a: A, b: B, c: C, d: D, e: E, f: F)
}
