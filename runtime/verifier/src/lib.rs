//! The bytecode verifier (JVMS 4.10): type checking against stack maps, and type inference for classes without them.
//!
//! Both drive one transfer function. In a class that passes:
//!
//! - every instruction is well formed, names a constant of the right sort and a local below `max_locals`, and branches
//!   to the start of an instruction, as do all handlers;
//! - on every path the stack has one depth at each instruction and stays within `max_stack`, operands have the types
//!   that their instruction expects, objects are constructed before use, and control never runs off the end;
//! - subroutines can be inlined, and it is the inlined code that was checked.
//!
//! As in every JVM, a value of an interface type may be any object, and so may an element of an array of them. Code
//! that no path reaches is not typed before version 51. Paths may meet with different kinds of single-slot value in
//! a stack slot, which can then only be shuffled.

#![forbid(unsafe_code)]

mod checking;
mod error;
mod frame;
mod inference;
mod members;
mod method;
mod stack_map;
mod structure;
mod transfer;
mod types;

pub use error::VerifyError;
use merapi_classfile::ClassFile;

use crate::method::{MethodVerifier, Mode};
use crate::types::Types;

/// The classes around the one being verified.
pub trait Environment {
    /// A loaded class or interface.
    type Class: Copy + Eq;
    type Error;

    /// The class being verified.
    fn current(&self) -> Self::Class;

    /// Loads the class with this internal name through the loader of the current class, without linking it. The name
    /// is never that of an array or of the current class.
    fn load(&mut self, name: &[u8]) -> Result<Self::Class, Self::Error>;

    fn name(&self, class: Self::Class) -> &[u8];

    fn is_interface(&self, class: Self::Class) -> bool;

    fn superclass(&self, class: Self::Class) -> Option<Self::Class>;

    /// Whether the field or method that `class` declares or inherits is protected, and is declared outside the
    /// run-time package of the current class. False if there is no such member.
    fn is_protected_elsewhere(&self, class: Self::Class, name: &[u8], descriptor: &[u8]) -> bool;
}

/// Verifies all methods of a class that has passed the format check.
pub fn verify<E: Environment>(class: &ClassFile<'_>, environment: &mut E) -> Result<(), VerifyError<E::Error>> {
    let mut types = Types::new(class, environment);
    let mut verify_in =
        |mode| class.methods.iter().try_for_each(|method| MethodVerifier::run(&mut types, method, mode));
    match class.major_version {
        ..50 => verify_in(Mode::Inference),
        // Tools of that time changed code without updating its stack maps.
        50 => verify_in(Mode::Checking).or_else(|error| match error {
            VerifyError::Environment(_) => Err(error),
            _ => verify_in(Mode::Inference)
                .map_err(|second| if let VerifyError::Environment(_) = second { second } else { error }),
        }),
        _ => verify_in(Mode::Checking),
    }
}
