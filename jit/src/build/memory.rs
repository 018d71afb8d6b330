//! Load elimination: what is known to be in memory along a path.

use merapi_runtime::classfile::BasicType;

use super::{Builder, Edge};
use crate::ir::{Access, Alias, BlockId, Inputs, Node, Op, Order, Value};
use crate::leaves::Effect;

/// How many places are remembered.
const CAPACITY: usize = 40;

#[derive(Clone, Copy, PartialEq, Eq)]
struct Place {
    access: Access,
    object: Value,
    index: Option<Value>,
}

#[derive(Clone, Default)]
pub struct Memory(Vec<(Place, Value)>);

/// The memory that some nodes may change, or let other threads' changes be seen in.
#[derive(Default)]
pub struct Effects {
    is_unlimited: bool,
    writes_elements: bool,
    stores: Vec<Access>,
}

fn may_overlap(first: Access, second: Access) -> bool {
    let is_element = |access: Access| access.alias == Alias::Element;
    match (is_element(first), is_element(second)) {
        // `StringUTF16` reads chars out of byte arrays, and `bastore` serves booleans too.
        (true, true) => {
            let is_narrow = |stored| matches!(stored, BasicType::Boolean | BasicType::Byte | BasicType::Char);
            first.stored == second.stored || is_narrow(first.stored) && is_narrow(second.stored)
        }
        (false, false) => first.offset == second.offset && first.stored == second.stored,
        _ => false,
    }
}

impl Effects {
    pub fn unlimited() -> Effects {
        Effects { is_unlimited: true, ..Effects::default() }
    }

    pub fn add(&mut self, op: Op) {
        match op {
            Op::Store(Access { alias: Alias::Bytes, order: Order::Plain, .. }) | Op::Vector(_) => {
                self.writes_elements = true
            }
            Op::Store(access) if access.is_typed() && access.order != Order::Volatile => {
                if !self.stores.contains(&access) {
                    self.stores.push(access);
                }
            }
            Op::Load(access) => self.is_unlimited |= access.order != Order::Plain,
            Op::Leaf(leaf) if leaf.effect() == Effect::Writes => self.writes_elements = true,
            Op::Fence(order) => self.is_unlimited |= order != Order::Release,
            Op::MonitorExit | Op::TakeException => {}
            _ => self.is_unlimited |= op.is_side_effect(),
        }
    }

    pub fn may_change(&self, access: Access) -> bool {
        self.is_unlimited && access.alias != Alias::Final
            || self.writes_elements && access.alias == Alias::Element
            || self.stores.iter().any(|&store| may_overlap(store, access))
    }
}

impl Memory {
    pub(super) fn forget(&mut self, effects: &Effects) {
        self.0.retain(|(place, _)| !effects.may_change(place.access));
    }

    fn get(&self, place: Place) -> Option<Value> {
        self.0.iter().find(|entry| entry.0 == place).map(|entry| entry.1)
    }

    fn insert(&mut self, place: Place, value: Value) {
        if self.0.len() == CAPACITY {
            self.0.remove(0);
        }
        self.0.push((place, value));
    }
}

impl Builder<'_, '_> {
    /// Adds a node that is not pure.
    pub(super) fn add_effect(&mut self, mut node: Node) -> Value {
        self.fold_index(&mut node);
        match node.op {
            Op::Load(access) if access.is_plain() => {
                let place = self.place(access, &node.inputs);
                if let Some(known) = self.path().memory.get(place) {
                    return known;
                }
                let value = self.append(node);
                self.path().memory.insert(place, value);
                value
            }
            Op::Store(access) if access.is_plain() => {
                let (place, stored) = (self.place(access, &node.inputs), node.inputs[node.inputs.len() - 1]);
                let mut memory = std::mem::take(&mut self.path().memory);
                memory.0.retain(|&(other, _)| !self.may_be_same(place, other));
                memory.insert(place, self.narrow(stored, access.stored));
                self.path().memory = memory;
                self.append(node)
            }
            op => {
                let mut effects = Effects::default();
                effects.add(op);
                self.path().memory.forget(&effects);
                self.append(node)
            }
        }
    }

    /// Makes a small constant index part of the offset.
    fn fold_index(&self, node: &mut Node) {
        let (Op::Load(access)
        | Op::Store(access)
        | Op::CompareAndSwap(access)
        | Op::Swap(access)
        | Op::FetchAdd(access)) = &mut node.op
        else {
            return;
        };
        if let Some(scale) = access.scale
            && let Some(index @ 0..0x100_0000) = self.graph.integer(node.inputs[1])
        {
            (access.offset, access.scale) = (access.offset + ((index as i32) << scale), None);
            node.inputs.remove(1);
        }
    }

    fn place(&self, access: Access, inputs: &[Value]) -> Place {
        Place { access, object: self.graph.base(inputs[0]), index: access.scale.map(|_| inputs[1]) }
    }

    fn may_be_same(&self, first: Place, second: Place) -> bool {
        let is_fixed_apart = first.access.stored == second.access.stored
            && match [first, second].map(|place| place.index.map(|index| self.graph.split_constant(index))) {
                [None, None] => first.access.offset != second.access.offset,
                [Some((base, ahead)), Some((other, behind))] => {
                    first.access == second.access && base == other && ahead != behind
                }
                _ => false,
            };
        may_overlap(first.access, second.access)
            && !is_fixed_apart
            && (first.object == second.object || !self.are_different(first.object, second.object))
    }

    pub(super) fn merge_memory(&mut self, block: BlockId, edges: &[Edge]) -> Memory {
        let merge = |&(place, _): &(Place, Value)| {
            let values = edges.iter().map(|edge| edge.path.memory.get(place)).collect::<Option<Inputs>>()?;
            Some((place, self.phi(block, &values)?))
        };
        Memory(edges[0].path.memory.0.iter().filter_map(merge).collect())
    }
}
