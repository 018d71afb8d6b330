//! Replaces an object that never leaves the method by its fields, and drops its locking.
//!
//! ```text
//! v1 = New Point
//! Store int +8 v1, v0      =>   Return v0
//! v2 = Load int +8 v1
//! Return v2
//! ```
//!
//! Paths that never ran are exits, where the object is allocated after all, so an analysis that ignores control flow
//! finds most of what a partial one would.

use foldhash::HashMap;
use merapi_runtime::classfile::Kind;
use merapi_runtime::classfile::bytecode::Operator;
use merapi_runtime::code::{SymbolId, VirtualObject as Layout};
use merapi_runtime::jdk;

use crate::ir::{Binary, BlockId, Graph, Node, Op, StateId, Terminator, Type, Value, VirtualObject};
use crate::knowledge::Knowledge;

const MAX_ARRAY_LENGTH: i64 = 32;

struct Candidate {
    allocation: Value,
    class: SymbolId,
    length: Option<u32>,
    /// For a box, the offset of its number. The builder has replaced its loads, so any use is an escape.
    boxed_at: Option<u32>,
    /// The offset and kind of each field that is used, with the index of its variable.
    fields: Vec<(u32, Kind, usize)>,
}

/// The current value of each field. `None` where the object does not exist.
type Fields = Vec<Option<Value>>;

pub fn run(graph: &mut Graph, knowledge: &mut Knowledge) -> bool {
    let (candidates, variables) = find_candidates(graph, knowledge);
    if candidates.is_empty() {
        return false;
    }
    let by_allocation = candidates.iter().enumerate().map(|(index, each)| (each.allocation, index)).collect();
    let replacements = vec![None; graph.nodes.len()];
    let mut replacer = Replacer { graph, candidates, by_allocation, replacements, snapshots: HashMap::default() };
    replacer.run(variables);
    true
}

/// The field that a node uses of its first input, if that is all that it does with it.
fn field_use(node: &Node) -> Option<(u32, Kind)> {
    match node.op {
        Op::Load(access) | Op::Store(access) if access.is_typed() && access.scale.is_none() => {
            Some((access.offset as u32, access.stored.kind()?))
        }
        Op::MonitorEnter | Op::MonitorExit => Some((Layout::LOCKS, Kind::Int)),
        _ => None,
    }
}

fn find_candidates(graph: &Graph, knowledge: &Knowledge) -> (Vec<Candidate>, usize) {
    let describe = |allocation: Value| {
        let (class, length) = match graph[allocation].op {
            Op::New(class) | Op::Box(class) => (class, None),
            Op::NewArray(class) => {
                let length = graph.integer(graph[allocation].inputs[0]).filter(|&length| length <= MAX_ARRAY_LENGTH)?;
                (class, Some(length as u32))
            }
            _ => return None,
        };
        let is_box = graph[allocation].op == Op::Box(class);
        let boxed_at = is_box.then(|| jdk::value_field(knowledge.class(class)).offset() as u32);
        Some((allocation, Candidate { allocation, class, length, boxed_at, fields: Vec::new() }))
    };
    let mut candidates: HashMap<Value, Candidate> = graph.scheduled().filter_map(describe).collect();
    for block in graph.blocks.iter().take(if candidates.is_empty() { 0 } else { usize::MAX }) {
        for node in block.phis.iter().chain(&block.nodes).map(|&node| &graph[node]) {
            let field =
                field_use(node).filter(|_| is_own_type(graph, node) && !matches!(graph[node.inputs[0]].op, Op::Box(_)));
            if let Some(((offset, kind), candidate)) =
                field.zip(node.inputs.first().and_then(|base| candidates.get_mut(base)))
                && !candidate.fields.iter().any(|field| field.0 == offset)
            {
                candidate.fields.push((offset, kind, 0));
            }
            node.inputs.iter().skip(field.is_some().into()).for_each(|input| _ = candidates.remove(input));
        }
        block.terminator.inputs().iter().for_each(|input| _ = candidates.remove(input));
    }
    let mut candidates: Vec<Candidate> = candidates.into_values().collect();
    candidates.sort_by_key(|candidate| candidate.allocation);
    let mut count = 0;
    for field in candidates.iter_mut().flat_map(|candidate| &mut candidate.fields) {
        (field.2, count) = (count, count + 1);
    }
    (candidates, count)
}

/// False for an access that sees an array's bytes as another type.
fn is_own_type(graph: &Graph, node: &Node) -> bool {
    let (Op::Load(access) | Op::Store(access)) = node.op else { return true };
    graph[node.inputs[0]]
        .ty
        .class
        .and_then(|class| class.component())
        .is_none_or(|element| element.basic_type() == access.stored)
}

struct Replacer<'a> {
    graph: &'a mut Graph,
    candidates: Vec<Candidate>,
    by_allocation: HashMap<Value, usize>,
    replacements: Vec<Option<Value>>,
    /// Keeps guards that shared a state sharing one.
    snapshots: HashMap<(StateId, Fields), StateId>,
}

impl Replacer<'_> {
    fn run(&mut self, variables: usize) {
        let mut at_end: Vec<Fields> = Vec::new();
        let mut loop_phis: Vec<(Value, usize)> = Vec::new();
        for block in self.graph.block_ids() {
            let mut fields = self.at_start(block, &at_end, variables, &mut loop_phis);
            for node in std::mem::take(&mut self.graph[block].nodes) {
                if !self.absorb(block, node, &mut fields) {
                    self.graph[node].state = self.graph[node].state.map(|state| self.snapshot(state, &fields));
                    self.graph[block].nodes.push(node);
                }
            }
            if let Terminator::Exit(mut exit) = self.graph[block].terminator {
                exit.state = self.snapshot(exit.state, &fields);
                self.graph[block].terminator = Terminator::Exit(exit);
            }
            at_end.push(fields);
        }
        for (phi, variable) in loop_phis {
            let predecessors = self.graph[self.graph[phi].block].predecessors.clone();
            self.graph[phi].inputs =
                predecessors.iter().map(|from| at_end[from.index()][variable].unwrap_or(phi)).collect();
        }
        for allocation in self.candidates.iter().map(|candidate| candidate.allocation) {
            // Identities must differ from those of earlier rounds, which a copy of the graph may have renumbered.
            let taken =
                self.graph.nodes.iter().filter_map(|node| if let Op::Virtual(id) = node.op { Some(id) } else { None });
            self.graph[allocation] = Node::new(Op::Virtual(taken.max().map_or(0, |id| id + 1)), &[], Type::REFERENCE);
        }
        self.graph.replace_uses(&self.replacements);
    }

    fn at_start(
        &mut self,
        block: BlockId,
        at_end: &[Fields],
        variables: usize,
        loop_phis: &mut Vec<(Value, usize)>,
    ) -> Fields {
        let predecessors = self.graph[block].predecessors.clone();
        let Some(first) = predecessors.first() else { return vec![None; variables] };
        let merge = |variable: usize| {
            let initial = at_end[first.index()][variable]?;
            let ty = Type::of(self.graph.kind(initial));
            if self.graph.is_loop_header(block) {
                let phi = self.graph.append(block, Node::new(Op::Phi, &[], ty));
                loop_phis.push((phi, variable));
                return Some(phi);
            }
            let inputs = predecessors.iter().map(|from| at_end[from.index()][variable]).collect::<Option<Vec<_>>>()?;
            let is_same = inputs.iter().all(|&input| input == initial);
            Some(if is_same { initial } else { self.graph.append(block, Node::new(Op::Phi, &inputs, ty)) })
        };
        (0..variables).map(merge).collect()
    }

    /// Carries out a node that makes or uses a candidate. False for any other.
    fn absorb(&mut self, block: BlockId, value: Value, fields: &mut Fields) -> bool {
        if let Some(&index) = self.by_allocation.get(&value) {
            for &(_, kind, variable) in &self.candidates[index].fields {
                fields[variable] = Some(self.graph.create_constant(kind, 0));
            }
            return true;
        }
        let node = self.graph[value].clone();
        let Some((&index, (offset, _))) =
            node.inputs.first().and_then(|base| self.by_allocation.get(base)).zip(field_use(&node))
        else {
            return false;
        };
        let variable =
            self.candidates[index].fields.iter().find(|field| field.0 == offset).expect("the use was seen").2;
        let current = fields[variable].expect("an allocation dominates its uses");
        let new = match node.op {
            Op::Store(access) if Type::stored(access.stored) != Type::of(self.graph.kind(current)) => {
                Node::new(Op::Convert(access.stored), &node.inputs[1..], Type::stored(access.stored))
            }
            Op::Store(_) => {
                fields[variable] = Some(node.inputs[1]);
                return true;
            }
            Op::Load(_) => {
                self.replacements[value.index()] = Some(current);
                return true;
            }
            _ => {
                let operator = if node.op == Op::MonitorEnter { Operator::Add } else { Operator::Sub };
                Node::new(
                    Op::Binary(Binary::Java(operator)),
                    &[current, self.graph.create_constant(Kind::Int, 1)],
                    Type::INT,
                )
            }
        };
        fields[variable] = Some(self.graph.append(block, new));
        true
    }

    /// The state with a description of each candidate that it holds.
    fn snapshot(&mut self, state: StateId, fields: &Fields) -> StateId {
        let mut held: Vec<usize> =
            self.graph.state_values(Some(state)).filter_map(|v| self.by_allocation.get(&v).copied()).collect();
        if held.is_empty() {
            return state;
        }
        held.sort_unstable();
        held.dedup();
        *self.snapshots.entry((state, fields.clone())).or_insert_with(|| {
            let mut copy = self.graph[state].clone();
            copy.virtual_objects.extend(held.iter().map(|&index| {
                let Candidate { allocation, class, length, boxed_at, fields: used } = &self.candidates[index];
                let inputs = &self.graph[*allocation].inputs;
                let boxed = boxed_at.iter().flat_map(|&offset| [(offset, inputs[0]), (Layout::CACHE, inputs[1])]);
                let stored = used.iter().filter_map(|&(offset, _, variable)| Some((offset, fields[variable]?)));
                let fields = boxed.chain(stored).collect();
                VirtualObject { identity: *allocation, class: *class, length: *length, fields }
            }));
            self.graph.create_state(copy)
        })
    }
}
