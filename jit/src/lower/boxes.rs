//! Boxing a number: from the JDK's cache if it is there, and else in a new object.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, InstBuilder, types};
use merapi_runtime::classfile::BasicType;
use merapi_runtime::code::SymbolId;
use merapi_runtime::heap::layout::ARRAY_BASE;
use merapi_runtime::jdk;

use super::memory::stored_type;
use super::{Lowering, POINTER, TRUSTED};
use crate::ir::Value;

impl Lowering<'_> {
    pub(super) fn make_box(&mut self, value: Value, symbol: SymbolId) -> clif::Value {
        let (node, class) = (&self.graph[value], self.classes[&symbol]);
        let [number, cache, count] = [0, 1, 2].map(|index| self.get(node.inputs[index]));
        // The exit reads its values here, where both sides pass.
        self.exit_block(node.way_out().expect("an allocation has an exit"));
        let [cached, fresh, done] = [(); 3].map(|()| self.builder.create_block());
        let object = self.builder.append_block_param(done, POINTER);
        let index = self.ins().iadd_imm_s(number, -jdk::first_cached(class));
        let (index, count) = (self.widen(index), self.widen(count));
        let is_cached = self.ins().icmp(IntCC::UnsignedLessThan, index, count);
        self.ins().brif(is_cached, cached, &[], fresh, &[]);

        self.switch_to(cached);
        let offset = self.ins().ishl_imm_u(index, i64::from(BasicType::Reference.size_shift()));
        let address = self.ins().iadd(cache, offset);
        let bits = self.ins().load(types::I32, TRUSTED, address, ARRAY_BASE as i32);
        let found = self.decode(bits, BasicType::Reference);
        self.ins().jump(done, &[found.into()]);

        self.switch_to(fresh);
        let (made, field) = (self.allocate(value, symbol, None), jdk::value_field(class));
        let ty = stored_type(field.basic_type());
        let bits = if ty == self.type_of(number) { number } else { self.ins().ireduce(ty, number) };
        self.ins().store(TRUSTED, bits, made, field.offset() as i32);
        if !crate::arch::ORDERS_STORES {
            // The field is final.
            self.ins().fence();
        }
        self.ins().jump(done, &[made.into()]);
        self.switch_to(done);
        object
    }
}
