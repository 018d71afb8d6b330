//! Loads, stores, barriers, allocation and monitors.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, AtomicRmwOp, InstBuilder, MemFlagsData, types};
use merapi_runtime::class_layout::MIRROR;
use merapi_runtime::classfile::BasicType;
use merapi_runtime::code::SymbolId;
use merapi_runtime::heap::Encoding;
use merapi_runtime::heap::layout::*;
use merapi_runtime::monitor::{CONTENDED, LOCKED, RECURSIVE};
use merapi_runtime::thread::offsets;

use super::{Lowering, POINTER, TRUSTED, machine_type};
use crate::arch::ORDERS_STORES;
use crate::artifact::Target;
use crate::ir::{Access, Node, Op, Order, Value};
use crate::leaves::slow_paths::SlowPath;

/// `Unsafe` may use addresses that are not aligned.
pub(super) const ANYWHERE: MemFlagsData = MemFlagsData::new().with_notrap();

/// A base and a displacement.
type Address = (clif::Value, i32);

/// The type of the bits in memory.
pub(super) fn stored_type(stored: BasicType) -> clif::Type {
    match stored {
        BasicType::Float => types::F32,
        BasicType::Double => types::F64,
        _ => [types::I8, types::I16, types::I32, types::I64][usize::from(stored.size_shift())],
    }
}

impl Lowering<'_> {
    pub(super) fn memory(&mut self, value: Value) -> Option<clif::Value> {
        let node = &self.graph[value];
        let first = node.inputs.first().map(|&input| self.get(input));
        match (node.op, first) {
            (Op::ClassOf, Some(object)) => return Some(self.class_of(object)),
            (Op::MirrorOf, Some(class)) => return Some(self.ins().load(POINTER, TRUSTED, class, MIRROR as i32)),
            (Op::Length, Some(array)) => {
                return Some(self.ins().load(types::I32, TRUSTED, array, ARRAY_LENGTH_OFFSET as i32));
            }
            (Op::Load(access), _) => return Some(self.load(access, node)),
            (Op::CompareAndSwap(access) | Op::Swap(access) | Op::FetchAdd(access), _) => {
                return Some(self.update(access, node));
            }
            (Op::New(class) | Op::NewArray(class), length) => return Some(self.allocate(value, class, length)),
            (Op::Store(access), _) => self.store(access, node),
            (Op::Fence(order), _) if order == Order::Volatile || !ORDERS_STORES => _ = self.ins().fence(),
            (Op::Fence(_), _) => {}
            (Op::MonitorEnter | Op::MonitorExit, Some(object)) => self.monitor(node, object),
            (op, _) => panic!("{op:?} cannot be lowered"),
        }
        None
    }

    fn address(&mut self, access: Access, node: &Node) -> Address {
        let base = self.get(node.inputs[0]);
        let Some(scale) = access.scale else { return (base, access.offset) };
        let index = self.get(node.inputs[1]);
        let index = match self.since_call.index {
            Some((narrow, wide)) if narrow == index => wide,
            _ => {
                let wide = self.widen(index);
                self.since_call.index.insert((index, wide)).1
            }
        };
        let offset = if scale == 0 { index } else { self.ins().ishl_imm_u(index, i64::from(scale)) };
        (self.ins().iadd(base, offset), access.offset)
    }

    fn flatten(&mut self, (base, displacement): Address) -> clif::Value {
        if displacement == 0 { base } else { self.ins().iadd_imm_s(base, i64::from(displacement)) }
    }

    /// A load that later ones do not overtake.
    pub(super) fn load_acquiring(&mut self, ty: clif::Type, base: clif::Value, displacement: i32) -> clif::Value {
        if ORDERS_STORES {
            return self.ins().load(ty, ANYWHERE, base, displacement);
        }
        let address = self.flatten((base, displacement));
        let bits = self.ins().atomic_load(ty.as_int(), TRUSTED, address);
        self.reinterpret(bits, ty)
    }

    /// From the bits in memory to the value.
    pub(super) fn decode(&mut self, bits: clif::Value, stored: BasicType) -> clif::Value {
        match (stored, Encoding::current().shift) {
            (BasicType::Boolean | BasicType::Char, _) => self.ins().uextend(types::I32, bits),
            (BasicType::Byte | BasicType::Short, _) => self.ins().sextend(types::I32, bits),
            (BasicType::Reference, 0) => self.widen(bits),
            (BasicType::Reference, shift) => {
                let wide = self.widen(bits);
                self.ins().ishl_imm_u(wide, i64::from(shift))
            }
            _ => bits,
        }
    }

    fn encode(&mut self, value: Value, stored: BasicType) -> clif::Value {
        let ty = stored_type(stored);
        if self.graph.is_null(value) {
            return self.ins().iconst(ty, 0);
        }
        let own = self.get(value);
        let bits = match (stored, Encoding::current().shift) {
            (BasicType::Boolean, _) if self.graph[value].ty.min < 0 || self.graph[value].ty.max > 1 => {
                self.ins().band_imm_u(own, 1)
            }
            (BasicType::Reference, shift @ 1..) => self.ins().ushr_imm_u(own, i64::from(shift)),
            _ => own,
        };
        if ty == machine_type(self.graph.kind(value)) { bits } else { self.ins().ireduce(ty, bits) }
    }

    fn load(&mut self, access: Access, node: &Node) -> clif::Value {
        let ((base, displacement), ty) = (self.address(access, node), stored_type(access.stored));
        let bits = match access.order {
            Order::Plain => self.ins().load(ty, ANYWHERE, base, displacement),
            _ => self.load_acquiring(ty, base, displacement),
        };
        self.decode(bits, access.stored)
    }

    fn store(&mut self, access: Access, node: &Node) {
        let (address, bits) =
            (self.address(access, node), self.encode(node.inputs[node.inputs.len() - 1], access.stored));
        if access.order == Order::Plain || access.order == Order::Release && ORDERS_STORES {
            self.ins().store(ANYWHERE, bits, address.0, address.1);
        } else {
            let (flat, ty) = (self.flatten(address), stored_type(access.stored).as_int());
            let bits = self.reinterpret(bits, ty);
            // An exchange is quicker than the fence that `atomic_store` adds where stores are ordered anyway.
            match ORDERS_STORES {
                true => _ = self.ins().atomic_rmw(ty, TRUSTED, AtomicRmwOp::Xchg, flat, bits),
                false => _ = self.ins().atomic_store(TRUSTED, bits, flat),
            }
        }
        self.barrier(access, node, address);
    }

    fn update(&mut self, access: Access, node: &Node) -> clif::Value {
        let (address, last) = (self.address(access, node), node.inputs.len() - 1);
        let (flat, new, ty) =
            (self.flatten(address), self.encode(node.inputs[last], access.stored), stored_type(access.stored));
        let old = match node.op {
            Op::CompareAndSwap(_) => {
                let expected = self.encode(node.inputs[last - 1], access.stored);
                self.ins().atomic_cas(TRUSTED, flat, expected, new)
            }
            Op::FetchAdd(_) => self.ins().atomic_rmw(ty, TRUSTED, AtomicRmwOp::Add, flat, new),
            _ => self.ins().atomic_rmw(ty, TRUSTED, AtomicRmwOp::Xchg, flat, new),
        };
        self.barrier(access, node, address);
        self.decode(old, access.stored)
    }

    /// Marks the card of a reference that has been stored, if it is clean and old. Concurrent marking must hear even of a
    /// target that is never young, such as a mirror.
    fn barrier(&mut self, access: Access, node: &Node, address: Address) {
        let is_null = matches!(self.graph[node.inputs[node.inputs.len() - 1]].op, Op::Constant(_));
        if access.stored != BasicType::Reference || is_null || self.since_call.fresh.contains(&node.inputs[0]) {
            return;
        }
        let slot = self.flatten(address);
        let card = self.ins().ushr_imm_u(slot, i64::from(CARD_SHIFT));
        let is_clean = self.ins().uload8(types::I32, TRUSTED, card, CARD_TABLE as i32);
        let (mark, done) = (self.cold_block(), self.builder.create_block());
        self.ins().brif(is_clean, mark, &[], done, &[]);
        self.builder.switch_to_block(mark);
        let (zero, one) = (self.ins().iconst(types::I8, 0), self.ins().iconst(types::I8, 1));
        self.ins().store(TRUSTED, zero, card, CARD_TABLE as i32);
        let summary = self.ins().ushr_imm_u(card, i64::from(SUMMARY_SHIFT - CARD_SHIFT));
        self.ins().store(TRUSTED, one, summary, CARD_SUMMARY as i32);
        self.ins().jump(done, &[]);
        self.switch_to(done);
    }

    pub(super) fn allocate(&mut self, value: Value, symbol: SymbolId, length: Option<clif::Value>) -> clif::Value {
        let (node, shape) = (&self.graph[value], self.classes[&symbol].shape);
        let exit = self.exit_block(node.way_out().expect("an allocation has an exit"));
        let (slow, done) = (self.cold_block(), self.builder.create_block());
        let (object, top) = (self.builder.append_block_param(done, POINTER), self.thread_field(offsets::TLAB_TOP));
        let fixed_length = node.inputs.first().and_then(|&length| self.graph.integer(length));
        let end = match (length, fixed_length) {
            (None, _) => self.ins().iadd_imm_u(top, i64::from(shape.size)),
            (_, Some(length)) => self.ins().iadd_imm_u(top, shape.array_size(length as u32 as usize) as i64),
            (Some(length), None) => {
                let (mask, count) = (i64::from(Encoding::current().alignment) - 1, self.widen(length));
                let bytes = self.ins().ishl_imm_u(count, i64::from(shape.element_shift));
                let last = self.ins().iadd(top, bytes);
                let padded = self.ins().iadd_imm_u(last, ARRAY_BASE as i64 + mask);
                self.ins().band_imm_s(padded, !mask)
            }
        };
        let limit = self.thread_field(offsets::TLAB_END);
        let fits = self.ins().icmp(IntCC::UnsignedLessThanOrEqual, end, limit);
        self.continue_if(fits, slow);
        self.set_thread_field(offsets::TLAB_TOP, end);
        let class = self.address_of(Target::Symbol(symbol));
        self.ins().store(TRUSTED, class, top, 0);
        length.inspect(|&length| _ = self.ins().store(TRUSTED, length, top, ARRAY_LENGTH_OFFSET as i32));
        if !ORDERS_STORES {
            // A thread that finds the object through a data race must still see its header.
            self.ins().fence();
        }
        self.ins().jump(done, &[top.into()]);

        self.builder.switch_to_block(slow);
        let class = self.address_of(Target::Symbol(symbol));
        let count = length.map_or(class, |length| self.widen(length));
        let allocated = self.call_slow_path(SlowPath::Allocate, class, count);
        self.ins().brif(allocated, done, &[allocated.into()], exit, &[]);
        self.switch_to(done);
        self.since_call.fresh.push(value);
        object
    }

    /// Inline for a monitor that is free, or that was entered last and that nobody waits for.
    fn monitor(&mut self, node: &Node, object: clif::Value) {
        let enters = node.op == Op::MonitorEnter;
        let [slow, nested, settle, done] =
            [self.cold_block(), self.cold_block(), self.builder.create_block(), self.builder.create_block()];
        let failure = node.way_out().map_or(done, |exit| self.exit_block(exit));
        let (entry, top) = (self.builder.append_block_param(settle, POINTER), self.thread_field(offsets::LOCKS_TOP));
        if enters {
            let end = self.thread_field(offsets::LOCKS_END);
            let has_room = self.ins().icmp(IntCC::NotEqual, top, end);
            self.continue_if(has_room, slow);
        }
        let last = self.ins().load(POINTER, TRUSTED, top, -8);
        let is_outermost = if enters {
            let locked = self.ins().band_imm_s(last, !(RECURSIVE as i64));
            self.ins().icmp(IntCC::NotEqual, locked, object)
        } else {
            self.ins().icmp(IntCC::Equal, last, object)
        };
        self.continue_if(is_outermost, nested);
        let is_swapped = self.swap_lock_bit(object, enters, self.graph.unshared.contains(&node.inputs[0]));
        self.ins().brif(is_swapped, settle, &[object.into()], slow, &[]);

        self.builder.switch_to_block(nested);
        let marked = self.ins().bor_imm_u(object, RECURSIVE as i64);
        let is_nested = if enters { marked } else { self.ins().icmp(IntCC::Equal, last, marked) };
        self.ins().brif(is_nested, settle, &[marked.into()], slow, &[]);

        self.switch_to(settle);
        if enters {
            self.ins().store(TRUSTED, entry, top, 0);
        }
        let moved = self.ins().iadd_imm_s(top, if enters { 8 } else { -8 });
        self.set_thread_field(offsets::LOCKS_TOP, moved);
        self.ins().jump(done, &[]);

        self.builder.switch_to_block(slow);
        let path = if enters { SlowPath::EnterMonitor } else { SlowPath::ExitMonitor };
        let succeeded = self.call_slow_path(path, object, object);
        self.ins().brif(succeeded, done, &[], failure, &[]);
        self.switch_to(done);
    }

    /// Sets or clears the lock bit, and says whether it did. It does not if a thread is parked on the object.
    fn swap_lock_bit(&mut self, object: clif::Value, sets: bool, is_unshared: bool) -> clif::Value {
        let word = self.flatten((object, STATUS_OFFSET as i32));
        let status = self.ins().load(types::I32, TRUSTED, word, 0);
        let unlocked = self.ins().band_imm_s(status, i64::from(!(LOCKED | CONTENDED) as i32));
        let locked = self.ins().bor_imm_u(unlocked, i64::from(LOCKED));
        let (expected, new) = if sets { (unlocked, locked) } else { (locked, unlocked) };
        if is_unshared {
            let is_expected = self.ins().icmp(IntCC::Equal, status, expected);
            let updated = self.ins().select(is_expected, new, status);
            self.ins().store(TRUSTED, updated, word, 0);
            return is_expected;
        }
        let found = self.ins().atomic_cas(TRUSTED, word, expected, new);
        self.ins().icmp(IntCC::Equal, found, expected)
    }
}
