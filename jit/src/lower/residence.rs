//! Decides where each value lives across calls.
//!
//! No register survives a call, and the collector and deoptimisation read only the frame's slots. So a value that crosses
//! a call has a slot. Most are written there once, when they are made, and read back as needed. One that is used far more
//! often than it meets a call stays in a register, and goes to its slot and back around each call.
//!
//! No value may be left to Cranelift across a call: on aarch64 it would use x28, which unwinding does not restore.

use fixedbitset::FixedBitSet;
use foldhash::HashMap;

use crate::ir::{BlockId, Graph, StateId, Value};

/// A value stays in a register if its calls are rarer than this share of its hottest use.
const RARE_CALLS: f32 = 0.15;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Home {
    /// It crosses no call.
    Register,
    Slot(u16),
    RegisterSavedIn(u16),
}

pub struct Residence {
    pub homes: Vec<Home>,
    pub slots: usize,
    /// For each call: the values that must be in their slots, and whether each is used afterwards.
    pub across: HashMap<Value, Vec<(Value, bool)>>,
}

#[derive(Clone, Copy)]
struct Usage {
    hottest: f32,
    calls: f32,
    crosses_call: bool,
    first: u32,
    last: u32,
}

fn add_uses(graph: &Graph, live: &mut FixedBitSet, inputs: &[Value], state: Option<StateId>) {
    let values = inputs.iter().copied().chain(graph.state_values(state));
    live.extend(values.filter(|&value| !graph[value].op.is_constant()).map(Value::index));
}

fn live_at_end(graph: &Graph, block: BlockId, live_in: &[FixedBitSet]) -> FixedBitSet {
    let mut live = FixedBitSet::with_capacity(graph.nodes.len());
    let terminator = &graph[block].terminator;
    for &next in terminator.successors() {
        live.union_with(&live_in[next.index()]);
        let position = graph[next].predecessors.iter().position(|&from| from == block).unwrap_or_default();
        graph[next]
            .phis
            .iter()
            .for_each(|&phi| add_uses(graph, &mut live, &graph[phi].inputs[position..=position], None));
    }
    add_uses(graph, &mut live, &terminator.inputs(), terminator.state());
    live
}

/// Goes backwards through every block, showing `at_node` what is live after each node.
fn sweep(graph: &Graph, live_in: &mut [FixedBitSet], mut at_node: impl FnMut(Value, &FixedBitSet)) {
    for block in graph.block_ids().rev() {
        let mut live = live_at_end(graph, block, live_in);
        for &value in graph[block].nodes.iter().rev() {
            live.remove(value.index());
            at_node(value, &live);
            add_uses(graph, &mut live, &graph[value].inputs, graph[value].state);
        }
        graph[block].phis.iter().for_each(|phi| live.remove(phi.index()));
        live_in[block.index()] = live;
    }
}

impl Residence {
    /// `None` if the frame would be too large.
    pub fn new(graph: &Graph) -> Option<Residence> {
        let mut residence =
            Residence { homes: vec![Home::Register; graph.nodes.len()], slots: 0, across: HashMap::default() };
        if !graph.scheduled().any(|node| graph[node].op.is_call()) {
            return Some(residence);
        }
        let mut live_in = vec![FixedBitSet::new(); graph.blocks.len()];
        if graph.has_loops() {
            sweep(graph, &mut live_in, |_, _| ());
            // What is live at a loop's header is live all through the loop.
            for the_loop in graph.block_ids().filter_map(|block| graph.loop_at(block)) {
                let at_header = live_in[the_loop.header.index()].clone();
                the_loop.blocks().for_each(|block| live_in[block.index()].union_with(&at_header));
            }
        }
        sweep(graph, &mut live_in, |value, live| {
            if graph[value].op.is_call() {
                let mut needed = live.clone();
                add_uses(graph, &mut needed, &[], graph[value].state);
                residence
                    .across
                    .insert(value, needed.ones().map(|index| (Value(index as u32), live.contains(index))).collect());
            }
        });
        let usage = residence.measure(graph, &live_in);
        residence.assign_slots(&usage).map(|()| residence)
    }

    fn measure(&self, graph: &Graph, live_in: &[FixedBitSet]) -> Vec<Usage> {
        let mut usage =
            vec![Usage { hottest: 0.0, calls: 0.0, crosses_call: false, first: u32::MAX, last: 0 }; graph.nodes.len()];
        let mut position = 0;
        for (id, block) in graph.block_ids().zip(&graph.blocks) {
            let touch = |usage: &mut [Usage], index: usize, position: u32, frequency: f32| {
                let entry = &mut usage[index];
                (entry.first, entry.last, entry.hottest) =
                    (entry.first.min(position), entry.last.max(position), entry.hottest.max(frequency));
            };
            live_in[id.index()].ones().for_each(|index| touch(&mut usage, index, position, 0.0));
            block.phis.iter().for_each(|phi| touch(&mut usage, phi.index(), position, block.frequency));
            for &value in &block.nodes {
                position += 1;
                graph[value]
                    .inputs
                    .iter()
                    .chain([&value])
                    .for_each(|used| touch(&mut usage, used.index(), position, block.frequency));
                graph.state_values(graph[value].state).for_each(|used| touch(&mut usage, used.index(), position, 0.0));
                for (crossing, _) in self.across.get(&value).into_iter().flatten() {
                    usage[crossing.index()].calls += block.frequency;
                    usage[crossing.index()].crosses_call = true;
                }
            }
            position += 1;
            live_at_end(graph, id, live_in).ones().for_each(|index| touch(&mut usage, index, position, 0.0));
            block
                .terminator
                .inputs()
                .iter()
                .for_each(|used| touch(&mut usage, used.index(), position, block.frequency));
            position += 1;
        }
        usage
    }

    /// Values whose spans of positions do not meet share a slot.
    fn assign_slots(&mut self, usage: &[Usage]) -> Option<()> {
        let mut order: Vec<usize> = (0..usage.len()).filter(|&index| usage[index].crosses_call).collect();
        order.sort_by_key(|&index| usage[index].first);
        let mut busy_until: Vec<u32> = Vec::new();
        for index in order {
            let Usage { hottest, calls, first, last, .. } = usage[index];
            let slot = busy_until.iter().position(|&end| end < first).unwrap_or(busy_until.len());
            busy_until.resize(busy_until.len().max(slot + 1), 0);
            busy_until[slot] = last;
            let slot = u16::try_from(slot).ok()?;
            self.homes[index] =
                if calls < RARE_CALLS * hottest { Home::RegisterSavedIn(slot) } else { Home::Slot(slot) };
        }
        self.slots = busy_until.len();
        Some(())
    }
}
