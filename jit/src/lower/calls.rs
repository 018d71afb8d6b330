//! Parameters, and calls of methods, helpers, leaves and slow paths.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, InstBuilder, MemFlagsData, SourceLoc, types};
use cranelift_codegen::isa::CallConv;
use merapi_runtime::class_layout::{INTERFACE_TABLE, KEY_SHIFT, METHOD_ENTRY, VTABLE};
use merapi_runtime::classfile::Kind;
use merapi_runtime::code::{Helper, REGISTER_SLOTS, SiteKind};
use merapi_runtime::thread::offsets;

use super::residence::Home;
use super::{Lowering, POINTER, SinceCall, TRUSTED, machine_type, signature, word_type};
use crate::artifact::Target;
use crate::ir::{Callee, Node, Op, Value};
use crate::leaves::Leaf;
use crate::leaves::slow_paths::SlowPath;

impl Lowering<'_> {
    /// The same bits as another type of their size.
    pub(super) fn reinterpret(&mut self, value: clif::Value, ty: clif::Type) -> clif::Value {
        if self.builder.func.dfg.value_type(value) == ty {
            value
        } else {
            self.ins().bitcast(ty, MemFlagsData::new(), value)
        }
    }

    /// A value as it is passed or returned.
    pub(super) fn word(&mut self, value: Value) -> clif::Value {
        let (own, ty) = (self.get(value), word_type(self.graph.kind(value)));
        self.reinterpret(own, ty)
    }

    pub(super) fn parameter(&mut self, slot: usize, kind: Kind) -> clif::Value {
        let Some(&register) = self.arguments.get(slot) else {
            let slots = self.thread_field(offsets::FREE_SLOTS);
            return self.ins().load(machine_type(kind), TRUSTED, slots, slot as i32 * 8);
        };
        let word = if word_type(kind) == POINTER { register } else { self.ins().ireduce(types::I32, register) };
        self.reinterpret(word, machine_type(kind))
    }

    pub(super) fn call_address(
        &mut self,
        convention: CallConv,
        address: clif::Value,
        arguments: &[clif::Value],
        result: Option<clif::Type>,
        site: Option<SourceLoc>,
    ) -> Option<clif::Value> {
        let signature =
            signature(convention, arguments.iter().map(|&each| self.builder.func.dfg.value_type(each)), result);
        let signature =
            *self.signatures.entry(signature).or_insert_with_key(|key| self.builder.import_signature(key.clone()));
        self.builder.set_srcloc(site.unwrap_or_default());
        let call = self.ins().call_indirect(signature, address, arguments);
        self.builder.set_srcloc(SourceLoc::default());
        self.builder.inst_results(call).first().copied()
    }

    pub(super) fn call(&mut self, value: Value) -> Option<clif::Value> {
        let (node, residence) = (&self.graph[value], self.residence);
        let (Op::Call(callee, on_exception), Some(state)) = (node.op, node.state) else { panic!("a call has a state") };
        let (word, entry) = self.target(callee, node);
        let (arguments, local_references) = match callee {
            Callee::C(signature) => self.c_arguments(signature.get(), &node.inputs),
            _ => (self.arguments(word, &node.inputs[1..]), Vec::new()),
        };
        let mut slots = Vec::new();
        for &(crossing, _) in &residence.across[&value] {
            let home @ (Home::Slot(slot) | Home::RegisterSavedIn(slot)) = residence.homes[crossing.index()] else {
                continue;
            };
            if home != Home::Slot(slot) {
                let current = self.get(crossing);
                self.store_slot(slot, current);
            }
            slots.push((crossing, slot));
        }
        slots.extend(local_references);
        let site = self.site(SiteKind::Call(on_exception), state, &slots);
        let result = self.call_address(CallConv::Winch, entry, &arguments, node.ty.kind.map(word_type), Some(site));
        self.since_call = SinceCall::default();
        for &(crossing, _) in residence.across[&value].iter().filter(|entry| entry.1) {
            if let Home::RegisterSavedIn(slot) = residence.homes[crossing.index()] {
                let reloaded = self.load_slot(slot, crossing);
                self.define(crossing, reloaded);
            }
        }
        Some(self.reinterpret(result?, machine_type(node.ty.kind?)))
    }

    /// Stores the arguments that no register holds, and gives the rest after `word`.
    fn arguments(&mut self, word: clif::Value, values: &[Value]) -> Vec<clif::Value> {
        let (mut registers, mut slot, mut overflow) = (vec![word], 0, None);
        for &value in values {
            let bits = self.word(value);
            if slot < REGISTER_SLOTS {
                // The second slot of a long or double is never read.
                registers.resize(slot + 2, bits);
            } else {
                let slots = *overflow.get_or_insert_with(|| self.thread_field(offsets::FREE_SLOTS));
                let whole = self.widen(bits);
                self.ins().store(TRUSTED, whole, slots, slot as i32 * 8);
            }
            slot += self.graph.kind(value).slots();
        }
        registers
    }

    /// Extends an integer to 64 bits with zeros.
    pub(super) fn widen(&mut self, value: clif::Value) -> clif::Value {
        if self.builder.func.dfg.value_type(value) == POINTER { value } else { self.ins().uextend(POINTER, value) }
    }

    pub(super) fn class_of(&mut self, object: clif::Value) -> clif::Value {
        self.ins().uload32(TRUSTED, object, 0)
    }

    /// The word to pass first, and the address to call.
    fn target(&mut self, callee: Callee, node: &Node) -> (clif::Value, clif::Value) {
        let receiver_class = |this: &mut Self| {
            let receiver = this.get(node.inputs[1]);
            this.class_of(receiver)
        };
        let method = match callee {
            Callee::Helper(helper) => return (self.get(node.inputs[0]), self.address_of(Target::Helper(helper))),
            Callee::C(_) => return (self.get(node.inputs[0]), self.address_of(Target::Helper(Helper::CallC))),
            Callee::Exact => self.get(node.inputs[0]),
            Callee::Virtual(index) => {
                let class = receiver_class(self);
                self.ins().uload32(TRUSTED, class, (VTABLE + index as usize * 4) as i32)
            }
            Callee::Interface => {
                let (class, method) = (receiver_class(self), self.get(node.inputs[0]));
                return self.interface_target(class, method);
            }
        };
        (method, self.load_acquiring(POINTER, method, METHOD_ENTRY as i32))
    }

    /// Looks `key` up in the interface table of `class`. Goes on with the value, or to `miss`.
    pub(super) fn look_up(&mut self, class: clif::Value, key: clif::Value, miss: clif::Block) -> clif::Value {
        // Each is read in one piece, since another thread may be writing it.
        let descriptor = self.load_acquiring(POINTER, class, INTERFACE_TABLE as i32);
        let (table, mask) = (self.ins().ireduce(types::I32, descriptor), self.ins().ushr_imm_u(descriptor, 32));
        let (table, hash) = (self.widen(table), self.ins().ushr_imm_u(key, i64::from(KEY_SHIFT)));
        let offset = self.ins().band(hash, mask);
        let address = self.ins().iadd(table, offset);
        let entry = self.load_acquiring(POINTER, address, 0);
        let (found, wanted) = (self.ins().ireduce(types::I32, entry), self.ins().ireduce(types::I32, key));
        let is_hit = self.ins().icmp(IntCC::Equal, found, wanted);
        self.continue_if(is_hit, miss);
        self.ins().ushr_imm_u(entry, 32)
    }

    fn interface_target(&mut self, class: clif::Value, method: clif::Value) -> (clif::Value, clif::Value) {
        let (miss, done) = (self.cold_block(), self.builder.create_block());
        let [word, entry] = [(); 2].map(|()| self.builder.append_block_param(done, POINTER));
        let target = self.look_up(class, method, miss);
        let direct = self.load_acquiring(POINTER, target, METHOD_ENTRY as i32);
        self.ins().jump(done, &[target.into(), direct.into()]);
        self.builder.switch_to_block(miss);
        let select = self.address_of(Target::Helper(Helper::Select));
        self.ins().jump(done, &[method.into(), select.into()]);
        self.switch_to(done);
        (word, entry)
    }

    pub(super) fn call_leaf(&mut self, leaf: Leaf, node: &Node) -> Option<clif::Value> {
        let thread = self.ins().get_pinned_reg(POINTER);
        let arguments: Vec<_> = [thread].into_iter().chain(node.inputs.iter().map(|&input| self.get(input))).collect();
        let address = self.address_of(Target::Leaf(leaf));
        self.call_address(self.isa.default_call_conv(), address, &arguments, node.ty.kind.map(machine_type), None)
    }

    pub(super) fn call_slow_path(&mut self, path: SlowPath, first: clif::Value, second: clif::Value) -> clif::Value {
        let (function, stub) = (self.address_of(Target::SlowPath(path)), self.address_of(Target::PreservingCall));
        self.call_address(CallConv::PreserveAll, stub, &[first, second, function], None, None);
        self.thread_field(offsets::HELPER_RESULT)
    }
}
