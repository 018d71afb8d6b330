//! Copies the graph through the builder, which now knows what each loop changes, and folds what other passes exposed.
//!
//! ```text
//! v1 = Load int +12 v0            v1 = Load int +12 v0
//! loop:                      =>   loop:
//!   v2 = Load int +12 v0            ... v1 ...
//! ```

use foldhash::HashMap;

use crate::build::{Builder, Edge, Effects, Header, Path};
use crate::ir::{BlockId, Condition, Exit, Graph, Node, Op, StateId, Terminator, Value};
use crate::knowledge::Knowledge;

struct Copier<'a, 'k, 't> {
    old: &'a Graph,
    builder: Builder<'k, 't>,
    /// By old value. A guard that has become needless has none.
    values: Vec<Option<Value>>,
    states: Vec<Option<StateId>>,
    /// By old block, the paths that lead to it, with the values of its phis.
    incoming: Vec<Vec<Edge>>,
    headers: HashMap<BlockId, Header>,
}

pub fn run(old: &Graph, knowledge: &mut Knowledge) -> Graph {
    let mut copier = Copier {
        old,
        builder: Builder::new(knowledge),
        values: vec![None; old.nodes.len()],
        states: vec![None; old.states.len()],
        incoming: old.blocks.iter().map(|_| Vec::new()).collect(),
        headers: HashMap::default(),
    };
    copier.incoming[0].extend(copier.builder.suspend(Vec::new()));
    old.block_ids().for_each(|block| copier.block(block));
    copier.builder.graph
}

impl Copier<'_, '_, '_> {
    fn value(&mut self, old: Value) -> Value {
        self.values[old.index()].unwrap_or_else(|| {
            assert!(self.old[old].op.is_constant(), "v{} is used before it is copied", old.0);
            *self.values[old.index()].insert(self.builder.add(self.old[old].clone()))
        })
    }

    fn state(&mut self, old: StateId) -> StateId {
        self.states[old.index()].unwrap_or_else(|| {
            let mut state = self.old[old].clone();
            state.caller = state.caller.map(|caller| self.state(caller));
            for value in state.values_mut() {
                let new = self.value(*value);
                *value = self.builder.graph.base(new);
            }
            *self.states[old.index()].insert(self.builder.graph.create_state(state))
        })
    }

    fn exit(&mut self, exit: Exit) -> Exit {
        Exit { state: self.state(exit.state), ..exit }
    }

    fn condition(&mut self, condition: Condition) -> Condition {
        Condition { left: self.value(condition.left), right: self.value(condition.right), ..condition }
    }

    fn block(&mut self, id: BlockId) {
        let (old, block) = (self.old, &self.old[id]);
        let Some(mut variables) = self.builder.merge(std::mem::take(&mut self.incoming[id.index()])) else { return };
        if let Some(the_loop) = old.loop_at(id) {
            let mut effects = Effects::default();
            the_loop.nodes(old).for_each(|node| effects.add(old[node].op));
            let header = self.builder.begin_loop(&mut variables, |index, _| Some(old[block.phis[index]].ty), &effects);
            self.builder.set_frequency(block.frequency);
            self.headers.insert(id, header);
        }
        for (&phi, value) in block.phis.iter().zip(variables) {
            self.values[phi.index()] = value;
        }
        for &node in &block.nodes {
            self.values[node.index()] = self.node(&old[node]);
            if !self.builder.is_reachable() {
                return;
            }
        }
        self.terminator(id);
    }

    fn node(&mut self, old: &Node) -> Option<Value> {
        let after = old.after.and_then(|after| self.values[after.index()]);
        if let (Op::Guard(_), Some(condition), Some(exit)) = (old.op, old.condition(), old.way_out()) {
            let (condition, exit) = (self.condition(condition), self.exit(exit));
            return self.builder.guard(condition, |_| exit);
        }
        let inputs = old.inputs.iter().map(|&input| self.value(input)).collect();
        let node = Node { inputs, after, state: old.state.map(|state| self.state(state)), ..old.clone() };
        Some(if old.op == Op::Refine {
            self.builder.refine(node.inputs[0], node.ty, after)
        } else {
            self.builder.add(node)
        })
    }

    fn terminator(&mut self, id: BlockId) {
        let terminator = &self.old[id].terminator;
        let frequencies: Vec<f32> = terminator.successors().iter().map(|&target| self.old[target].frequency).collect();
        let paths: Vec<Option<Path>> = match terminator {
            Terminator::Jump(target) => return self.jump(id, *target),
            Terminator::Branch(condition, _) => {
                let condition = self.condition(*condition);
                self.builder.branch(condition, [frequencies[0], frequencies[1]]).into()
            }
            Terminator::Switch { key, cases, .. } => {
                let key = self.value(*key);
                self.builder.switch(key, cases.clone(), &frequencies)
            }
            _ => {
                let copy = match *terminator {
                    Terminator::Return(value) => Terminator::Return(value.map(|value| self.value(value))),
                    Terminator::Exit(exit) => Terminator::Exit(self.exit(exit)),
                    _ => Terminator::Unreachable,
                };
                return self.builder.terminate(copy);
            }
        };
        for (path, target) in paths.into_iter().zip(terminator.successors()) {
            self.incoming[target.index()].extend(path.map(|path| Edge { path, variables: Vec::new() }));
        }
    }

    fn jump(&mut self, from: BlockId, to: BlockId) {
        let old = self.old;
        let position = old[to].predecessors.iter().position(|&other| other == from).expect("the edge is listed");
        let variables = old[to].phis.iter().map(|&phi| Some(self.value(old[phi].inputs[position]))).collect();
        match self.headers.get(&to) {
            Some(header) => self.builder.continue_loop(header, &variables),
            None => self.incoming[to.index()].extend(self.builder.suspend(variables)),
        }
    }
}
