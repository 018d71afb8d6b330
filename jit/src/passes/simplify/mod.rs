//! Copies the graph through the builder, which now knows what each loop changes, and folds what other passes exposed.
//!
//! ```text
//! v1 = Load int +12 v0            v1 = Load int +12 v0
//! loop:                      =>   loop:
//!   v2 = Load int +12 v0            ... v1 ...
//! ```

mod copies;

use foldhash::HashMap;

use self::copies::Turn;
use super::reshape::Shapes;
use crate::build::{Builder, Edge, Effects, Header, Path, Variables};
use crate::ir::{BlockId, Condition, Exit, Graph, Loop, Node, Op, StateId, Terminator, Value};
use crate::knowledge::Knowledge;

struct Copier<'a, 'k, 't> {
    old: &'a Graph,
    builder: Builder<'k, 't>,
    /// By old value. A guard that has become needless has none.
    values: Vec<Option<Value>>,
    /// The copy of a state serves until `generation` shows that some value has been given another.
    states: Vec<Option<(u32, StateId)>>,
    generation: u32,
    /// By old block, the paths that lead to it, with the values of its phis and then the carried ones.
    incoming: Vec<Vec<Edge>>,
    headers: HashMap<BlockId, Header>,
    owners: &'a [Option<BlockId>],
    carried: &'a [Value],
    turn: Turn,
}

pub fn run(old: &Graph, knowledge: &mut Knowledge) -> Graph {
    reshaping(old, knowledge, &Shapes::default())
}

pub fn reshaping(old: &Graph, knowledge: &mut Knowledge, shapes: &Shapes) -> Graph {
    let (owners, carried) = copies::survey(old, shapes);
    let mut copier = Copier {
        old,
        builder: Builder::new(knowledge),
        values: vec![None; old.nodes.len()],
        states: vec![None; old.states.len()],
        generation: 0,
        incoming: old.blocks.iter().map(|_| Vec::new()).collect(),
        headers: HashMap::default(),
        owners: &owners,
        carried: &carried,
        turn: Turn::ONLY,
    };
    copier.go_to(BlockId::ENTRY, Vec::new());
    for block in old.block_ids() {
        match shapes.get(&block).and_then(|shape| Some((old.loop_at(block)?, shape))) {
            Some((the_loop, shape)) => copier.reshape(&the_loop, shape),
            None => copier.block(block),
        }
    }
    Graph { vector_loops: old.vector_loops.clone(), ..copier.builder.graph }
}

impl Copier<'_, '_, '_> {
    fn value(&mut self, old: Value) -> Value {
        self.values[old.index()].unwrap_or_else(|| {
            assert!(self.old[old].op.is_constant(), "v{} is used before it is copied", old.0);
            *self.values[old.index()].insert(self.builder.add(self.old[old].clone()))
        })
    }

    fn state(&mut self, old: StateId) -> StateId {
        let known = self.states[old.index()].filter(|copy| copy.0 == self.generation);
        known.map(|copy| copy.1).unwrap_or_else(|| {
            let mut state = self.old[old].clone();
            state.caller = state.caller.map(|caller| self.state(caller));
            for value in state.values_mut() {
                let new = self.value(*value);
                *value = self.builder.graph.base(new);
            }
            self.states[old.index()].insert((self.generation, self.builder.graph.create_state(state))).1
        })
    }

    fn exit(&mut self, exit: Exit) -> Exit {
        Exit { state: self.state(exit.state), ..exit }
    }

    fn condition(&mut self, condition: Condition) -> Condition {
        Condition { left: self.value(condition.left), right: self.value(condition.right), ..condition }
    }

    /// Joins the paths that lead to a block. Gives the values of its phis.
    fn arrive(&mut self, id: BlockId) -> Option<Variables> {
        let edges = std::mem::take(&mut self.incoming[id.index()]);
        let has_merged = edges.len() > 1;
        let mut variables = self.builder.merge(edges)?;
        self.unload(&mut variables, has_merged);
        Some(variables)
    }

    fn go_to(&mut self, target: BlockId, variables: Variables) {
        let edge = self.builder.suspend(self.carrying(variables));
        self.incoming[target.index()].extend(edge);
    }

    fn block(&mut self, id: BlockId) {
        let Some(mut variables) = self.arrive(id) else { return };
        if let Some(the_loop) = self.old.loop_at(id) {
            let header = self.begin_loop(&the_loop, &mut variables);
            self.headers.insert(id, header);
        }
        self.contents(id, variables);
    }

    fn begin_loop(&mut self, the_loop: &Loop, variables: &mut Variables) -> Header {
        let (old, block, mut effects) = (self.old, &self.old[the_loop.header], Effects::default());
        the_loop.nodes(old).for_each(|node| effects.add(old[node].op));
        let header = self.builder.begin_loop(variables, |index, _| Some(old[block.phis[index]].ty), &effects);
        self.builder.set_frequency(block.frequency * self.turn.share);
        header
    }

    fn contents(&mut self, id: BlockId, variables: Variables) {
        let (old, block) = (self.old, &self.old[id]);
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
        if old.op == Op::Poll && self.turn.is_peeled {
            return None;
        }
        let after = old.after.and_then(|after| match self.owners[self.old[after].block.index()] {
            // Each copy of the loop has a guard of its own.
            Some(home) if Some(home) != self.owners[old.block.index()] => Some(self.builder.anchor()),
            _ => self.values[after.index()],
        });
        if let (Op::Guard(_), Some(condition), Some(exit)) = (old.op, old.condition(), old.way_out()) {
            let (condition, exit) = (self.condition(condition), self.exit(exit));
            return self.builder.guard(condition, |_| exit);
        }
        let node = self.copy_of(old, after);
        Some(if old.op == Op::Refine {
            self.builder.refine(node.inputs[0], node.ty, after)
        } else {
            self.builder.add(node)
        })
    }

    fn copy_of(&mut self, old: &Node, after: Option<Value>) -> Node {
        let inputs = old.inputs.iter().map(|&input| self.value(input)).collect();
        Node { inputs, after, state: old.state.map(|state| self.state(state)), ..old.clone() }
    }

    fn terminator(&mut self, id: BlockId) {
        let terminator = &self.old[id].terminator;
        let frequencies: Vec<f32> =
            terminator.successors().iter().map(|&target| self.old[target].frequency * self.turn.share).collect();
        let paths: Vec<Option<Path>> = match terminator {
            Terminator::Jump(target) => return self.jump(id, *target),
            _ if let Some((_, next)) = self.turn.shortcut.filter(|it| it.0 == id) => {
                return self.go_to(next, Vec::new());
            }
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
            let variables = self.carrying(Vec::new());
            self.incoming[target.index()].extend(path.map(|path| Edge { path, variables }));
        }
    }

    fn jump(&mut self, from: BlockId, to: BlockId) {
        let old = self.old;
        let position = old[to].predecessors.iter().position(|&other| other == from).expect("the edge is listed");
        let variables = old[to].phis.iter().map(|&phi| Some(self.value(old[phi].inputs[position]))).collect();
        match self.headers.get(&to) {
            Some(header) => self.builder.continue_loop(header, &variables),
            None => self.go_to(to, variables),
        }
    }
}
