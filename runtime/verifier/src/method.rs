//! The state of verifying one method, and how its refusals are worded.

use std::fmt::Display;

use merapi_classfile::mutf8::display;
use merapi_classfile::{Code, ConstantPool, Member};

use crate::error::{Verified, invalid, require};
use crate::frame::Frame;
use crate::types::{Type, Types};
use crate::{Environment, VerifyError};

/// Frames are compared at branches and for handlers, which a hostile method can make cubic work. This bounds it, in
/// units of a few nanoseconds.
const WORK_LIMIT: usize = 1 << 27;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mode {
    Checking,
    Inference,
}

pub(crate) struct MethodVerifier<'v, 'a, E: Environment> {
    pub types: &'v mut Types<'a, E>,
    pub pool: &'a ConstantPool<'a>,
    pub code: Code<'v>,
    pub mode: Mode,
    pub result: Option<Type>,
    /// The instruction being verified.
    pub bci: u32,
    pub frame: Frame,
    /// Set when the frame's locals change, so that handlers are looked at only then.
    pub locals_changed: bool,
    work: usize,
}

impl<'v, 'a, E: Environment> MethodVerifier<'v, 'a, E> {
    pub fn run(types: &mut Types<'a, E>, method: &Member<'a>, mode: Mode) -> Verified<E> {
        let class = types.class;
        let Some(code) = method.code(&class.pool) else { return Ok(()) };
        let mut verifier = MethodVerifier::new(types, method, code, mode);
        let outcome = verifier.check_structure().and_then(|starts| match mode {
            Mode::Checking => verifier.check_types(&starts),
            Mode::Inference => verifier.infer_types(method),
        });
        outcome.map_err(|error| {
            let VerifyError::Invalid(problem) = error else { return error };
            let [class, name, descriptor] = [class.name, method.name, method.descriptor].map(display);
            invalid(match mode {
                Mode::Checking => {
                    format!(
                        "{problem}\nException Details:\n  Location:\n    {class}.{name}{descriptor} @{}\n",
                        verifier.bci
                    )
                }
                Mode::Inference => format!("(class: {class}, method: {name} signature: {descriptor}) {problem}"),
            })
        })
    }

    /// A verifier whose frame is the one on entry.
    pub fn new(types: &'v mut Types<'a, E>, method: &Member<'a>, code: Code<'v>, mode: Mode) -> Self {
        let this_uninitialized = method.name == b"<init>" && types.class.super_name.is_some();
        let mut frame = Frame { this_uninitialized, ..Frame::default() };
        if !method.access.is_static() {
            frame.locals.push(if frame.this_uninitialized { Type::UninitializedThis } else { types.current });
        }
        let signature = types.signature(method.descriptor);
        signature.parameters.for_each(|index| frame.append_local(types.parameter(index)));
        let pool = &types.class.pool;
        Self { types, pool, code, mode, result: signature.result, bci: 0, frame, locals_changed: true, work: 0 }
    }

    /// A refusal in the words that HotSpot has for it in each mode.
    #[cold]
    pub fn refuse(&self, when_checking: impl Display, when_inferring: impl Display) -> VerifyError<E::Error> {
        match self.mode {
            Mode::Checking => invalid(when_checking),
            Mode::Inference => invalid(when_inferring),
        }
    }

    #[inline]
    pub fn require(&self, condition: bool, when_checking: impl Display, when_inferring: impl Display) -> Verified<E> {
        if condition { Ok(()) } else { Err(self.refuse(when_checking, when_inferring)) }
    }

    /// Accounts for a pass over the current frame that looked closely at `slots` of them.
    pub fn spend(&mut self, slots: usize) -> Verified<E> {
        self.work += 16 + 2 * slots + (self.frame.locals.len() + self.frame.stack.len()) / 64;
        require(self.work <= WORK_LIMIT, "Method is too complex to verify")
    }

    /// The type of the exceptions that a handler receives.
    pub fn caught_type(&mut self, catch_type: u16) -> Type {
        if catch_type == 0 { Type::THROWABLE } else { self.types.of_constant(catch_type) }
    }
}
