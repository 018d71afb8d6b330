//! `Call<Type>Method`, `CallNonvirtual<Type>Method`, `CallStatic<Type>Method` and `NewObject`, each in three forms.
//!
//! All 93 are one function. They differ in their [`Dispatch`], their result type and where the arguments come from.

use merapi_runtime::classfile::{BasicType, descriptor};
use merapi_runtime::native::value_from_c;
use merapi_runtime::{Class, Method, Result, Thread, Value, link};
use smallvec::SmallVec;

use super::types::JniType;
use crate::arch::{VaList, forward_variadic};
use crate::binding::{Env, FromC, IntoC, Reference, enter};
use crate::reflect::allocate_instance;

/// A const parameter, as one of the constants below.
pub type Dispatch = u8;
pub const VIRTUAL: Dispatch = 0;
/// This form alone has a class between the target and the method.
pub const NONVIRTUAL: Dispatch = 1;
pub const STATIC: Dispatch = 2;
pub const CONSTRUCT: Dispatch = 3;

enum Source {
    List(VaList),
    /// An array of `jvalue`.
    Array(*const u64),
}

impl Source {
    /// # Safety
    /// C must have passed another argument, of this type.
    unsafe fn next(&mut self, thread: &Thread, basic_type: BasicType) -> Value {
        // SAFETY: promised by the caller.
        unsafe {
            let bits = match (self, basic_type) {
                (Source::Array(next), _) => std::mem::replace(next, next.add(1)).read(),
                // C promotes a float in a variable argument list.
                (Source::List(list), BasicType::Float) => (f64::from_bits(list.next(true)) as f32).to_bits().into(),
                (Source::List(list), _) => list.next(basic_type == BasicType::Double),
            };
            value_from_c(thread, basic_type, bits)
        }
    }
}

/// # Safety
/// `target` must be a JNI reference, and `source` must hold the method's arguments.
unsafe fn invoke(
    thread: &mut Thread,
    dispatch: Dispatch,
    target: Reference,
    method: Option<&'static Method>,
    mut source: Source,
) -> Result<Value> {
    thread.check()?;
    let method = method.ok_or_else(|| thread.throw_null_pointer())?;
    let receiver = match dispatch {
        _ if method.access.is_static() => method.class().initialize(thread).map(|()| None)?,
        CONSTRUCT => {
            // SAFETY: promised by the caller.
            Some(unsafe { <&Class>::from_c(thread, target) }.and_then(|class| allocate_instance(thread, class))?)
        }
        // SAFETY: promised by the caller.
        _ => Some(unsafe { FromC::from_c(thread, target) }?),
    };
    let mut arguments = SmallVec::<[Value; 8]>::new();
    arguments.extend(receiver.map(Value::from));
    for parameter in descriptor::parameters(method.descriptor()) {
        // SAFETY: promised by the caller.
        arguments.push(unsafe { source.next(thread, BasicType::of(parameter)) });
    }
    match (dispatch, receiver) {
        (CONSTRUCT, _) => thread.call(method, &arguments).map(|_| receiver.into()),
        (VIRTUAL, _) if !method.is_statically_bound() => thread.call_virtual(method, &arguments),
        (_, Some(receiver)) if method.access.is_abstract() => {
            Err(link::abstract_method_error(receiver.class(thread), method).throw(thread))
        }
        _ => thread.call(method, &arguments),
    }
}

type Raw<R> = <R as IntoC>::Raw;
type MethodId = Option<&'static Method>;

/// # Safety
/// As for [`enter`] and [`invoke`].
#[inline(always)]
unsafe fn call<R: JniType>(
    env: Env,
    dispatch: Dispatch,
    target: Reference,
    method: MethodId,
    source: Source,
) -> Raw<R> {
    // SAFETY: promised by the caller.
    unsafe {
        enter(env, |thread| invoke(thread, dispatch, target, method, source).map(|value| R::from_value(thread, value)))
    }
}

#[unsafe(naked)]
unsafe extern "C" fn variadic<const D: Dispatch, R: JniType>() {
    forward_variadic!(from_all_arguments::<D, R>)
}

unsafe extern "C" fn from_all_arguments<const D: Dispatch, R: JniType>(list: &mut VaList) -> Raw<R> {
    // SAFETY: C passes a `JNIEnv*`, the target, perhaps a class, the method and its arguments.
    unsafe {
        let (env, target) = (Env::new_unchecked(list.next(false) as _), Reference(list.next(false) as usize));
        if D == NONVIRTUAL {
            list.next(false);
        }
        let method = (list.next(false) as *const Method).as_ref();
        call::<R>(env, D, target, method, Source::List(list.clone()))
    }
}

/// The `V` form if `LIST`, else the `A` form. The fifth parameter is read only where C passes one.
unsafe extern "C" fn fixed<const D: Dispatch, const LIST: bool, R: JniType>(
    env: Env,
    target: Reference,
    third: *const (),
    fourth: *const (),
    fifth: *const (),
) -> Raw<R> {
    let (method, arguments) = if D == NONVIRTUAL { (fourth, fifth) } else { (third, fourth) };
    // SAFETY: C passes a `JNIEnv*`, the target, a method and its arguments.
    unsafe {
        let source =
            if LIST { Source::List((*arguments.cast::<VaList>()).clone()) } else { Source::Array(arguments.cast()) };
        call::<R>(env, D, target, method.cast::<Method>().as_ref(), source)
    }
}

/// The variadic, `V` and `A` forms, in the order of the function table.
pub fn forms<const D: Dispatch, R: JniType>() -> [*const (); 3] {
    [variadic::<D, R> as _, fixed::<D, true, R> as _, fixed::<D, false, R> as _]
}
