//! Which fields and elements are read at compile time.
//!
//! Code that will be stored must not hold a program's data, such as a key that an initialiser has read. Objects are named
//! by where they were found, so only numbers are at stake, and those are loaded instead.

use merapi_runtime::classfile::BasicType;
use merapi_runtime::classfile::bytecode::{self, Instruction, Operator};
use merapi_runtime::code::SymbolId;
use merapi_runtime::heap::layout::ARRAY_BASE;
use merapi_runtime::{Field, jdk};

use super::Parser;
use crate::ir::{Access, Value};
use crate::knowledge::{Answer, Assumed};

/// Beyond static finals, records and hidden classes, the JDK keeps reflection from changing the finals of these packages.
pub(super) fn is_constant(field: &Field) -> bool {
    let class = field.class();
    let is_sealed_off = matches!(
        class.package.name,
        b"java/lang" | b"java/lang/invoke" | b"sun/invoke/util" | b"java/util/concurrent/atomic"
    );
    let is_stream = class.name == b"java/lang/System" && matches!(field.name, b"in" | b"out" | b"err");
    let is_trusted = field.is_trusted_final() || field.access.is_final() && class.loader.is_boot() && is_sealed_off;
    is_trusted && !is_stream && !is_call_site_target(field)
}

fn is_call_site_target(field: &Field) -> bool {
    jdk::CALL_SITE.get() == Some(field.class()) && field.name == b"target"
}

impl Parser<'_, '_, '_, '_> {
    /// Whether the field's value, or the elements of a stable array in it, may be data of the program's.
    fn holds_data(&self, holder: SymbolId, field: &Field) -> bool {
        let holds_numbers =
            field.basic_type() != BasicType::Reference || field.is_stable() && field.descriptor.len() == 2;
        // The counts of a branch tell as much as a boolean does.
        let is_harmless = field.basic_type() == BasicType::Boolean || jdk::is_structural(field);
        jdk::is_seed(field) || holds_numbers && !is_harmless && !self.shared.literals.contains(&holder)
    }

    fn is_followed_by_division(&self) -> bool {
        let next = bytecode::instructions_from(self.analysis.code.bytecode, self.bci).nth(1);
        matches!(next, Some((_, Instruction::Arithmetic(_, Operator::Div | Operator::Rem))))
    }

    pub(super) fn constant_field(&mut self, object: Value, field: &'static Field) -> Option<Value> {
        let holder = self.builder.constant_object(object)?;
        let is_target = is_call_site_target(field) && self.shared.request.trusts_call_sites;
        (is_constant(field) || is_target || field.is_stable()).then_some(())?;
        if self.shared.request.keep.is_some() && self.holds_data(holder, field) {
            // A known divisor is worth compiling the method in every run.
            self.is_followed_by_division().then_some(())?;
            self.builder.knowledge.reveals_data = true;
        }
        let (knowledge, offset, stored) = (&mut *self.builder.knowledge, field.offset(), field.basic_type());
        knowledge.is_initialized(field.class()).then_some(())?;
        let answer = if is_constant(field) {
            knowledge.read(holder, offset, stored)
        } else {
            knowledge.read_if_set(holder, offset, stored)
        }?;
        match answer {
            Answer::Symbol(target) if is_target => {
                knowledge.assume(Assumed::CallSiteTarget { call_site: holder, target })
            }
            Answer::Symbol(array) if field.is_stable() && field.descriptor.starts_with(b"[") => {
                self.shared.stable_arrays.push(array)
            }
            _ => {}
        }
        Some(self.builder.answered(stored.kind()?, answer))
    }

    pub(super) fn unbox_constant(&mut self, boxed: Value) -> Option<Value> {
        Some(self.load_field(boxed, self.builder.type_of(boxed).class?.field_named(b"value")?))
    }

    pub(super) fn stable_element(&mut self, access: Access, array: Value, index: Value) -> Option<Value> {
        let array = self.builder.constant_object(array).filter(|array| self.shared.stable_arrays.contains(array))?;
        let offset = ARRAY_BASE + (usize::try_from(self.builder.graph.integer(index)?).ok()? << access.scale?);
        let answer = self.builder.knowledge.read_if_set(array, offset, access.stored)?;
        Some(self.builder.answered(access.stored.kind()?, answer))
    }
}
