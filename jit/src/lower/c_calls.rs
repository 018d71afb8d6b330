//! The arguments of a call of C, each in the word that its signature gives it.

use cranelift_codegen::ir::{self as clif, InstBuilder};
use merapi_runtime::classfile::BasicType;
use merapi_runtime::native::{Passing, Signature, word};
use merapi_runtime::thread::offsets;

use super::{Lowering, POINTER, TRUSTED};
use crate::artifact::Target;
use crate::ir::Value;

/// The frame slots that C is given as local references, with what they hold.
pub type LocalReferences = Vec<(Value, u16)>;

impl Lowering<'_> {
    /// Stores the words that no register holds, and gives the rest. Cranelift deals integers and floats out to the
    /// registers of the C convention, each in their order.
    pub(super) fn c_arguments(
        &mut self,
        signature: &Signature,
        inputs: &[Value],
    ) -> (Vec<clif::Value>, LocalReferences) {
        let (mut inputs, mut references) = (inputs.iter().copied(), Vec::new());
        let mut next = || inputs.next().expect("the call has the signature's arguments");
        let mut words = vec![(word::SIGNATURE, self.address_of(Target::Signature(signature.clone())))];
        for each in signature.moves() {
            let bits = match each.passing {
                Passing::Env => self.ins().get_pinned_reg(POINTER),
                Passing::Class | Passing::Argument(BasicType::Reference) => {
                    self.local_reference(next(), &mut references)
                }
                Passing::Function | Passing::Argument(_) if word::FLOATS.contains(&each.word()) => self.get(next()),
                Passing::Function | Passing::Argument(_) => self.word(next()),
                Passing::HeapPointer => {
                    let (array, offset) = (self.get(next()), self.get(next()));
                    self.ins().iadd(array, offset)
                }
                Passing::Skipped => {
                    next();
                    continue;
                }
            };
            words.push((each.word(), bits));
        }
        words.sort_by_key(|entry| entry.0);
        let slots = self.thread_field(offsets::FREE_SLOTS);
        for (word, bits) in words.split_off(words.partition_point(|entry| entry.0 < word::EXTRA)) {
            let whole = self.widen(bits);
            self.ins().store(TRUSTED, whole, slots, word::slot_offset(word) as i32);
        }
        (words.into_iter().map(|entry| entry.1).collect(), references)
    }

    /// C may delete the references that it is given, so each has a slot of its own.
    fn local_reference(&mut self, value: Value, references: &mut LocalReferences) -> clif::Value {
        let (object, slot, frame) = (self.get(value), self.sites.scratch_slot(references.len()), self.frame);
        references.push((value, slot));
        self.store_slot(slot, object);
        let address = self.ins().stack_addr(POINTER, frame, i32::from(slot) * 8);
        if self.graph[value].ty.is_non_null { address } else { self.ins().select(object, address, object) }
    }
}
