//! Copying the body of a loop more than once.
//!
//! A value that the loop makes for the code after it then has several definitions. So those values are *carried* along
//! every edge as variables, and the builder gives them phis where paths meet.

use fixedbitset::FixedBitSet;
use merapi_runtime::classfile::Kind;
use merapi_runtime::classfile::bytecode::{Condition as Relation, Operator};

use super::Copier;
use crate::build::{Edge, Variables};
use crate::ir::{Binary, BlockId, Condition, Graph, Loop, Op, Type, Value};
use crate::passes::induction::Counted;
use crate::passes::reshape::{Shape, Shapes};

/// What differs between the copies of a loop's body.
#[derive(Clone, Copy)]
pub(super) struct Turn {
    /// Its share of the original's frequency.
    pub share: f32,
    /// Whether it comes before the loop, and so needs no poll.
    pub is_peeled: bool,
    /// A block whose branch is known to go to the other one.
    pub shortcut: Option<(BlockId, BlockId)>,
}

impl Turn {
    pub const ONLY: Turn = Turn { share: 1.0, is_peeled: false, shortcut: None };
}

/// By block, the header of the loop that it is copied with, and the values that such loops make for other blocks.
pub(super) fn survey(graph: &Graph, shapes: &Shapes) -> (Vec<Option<BlockId>>, Vec<Value>) {
    let mut owners = vec![None; graph.blocks.len()];
    for the_loop in shapes.keys().filter_map(|&header| graph.loop_at(header)) {
        the_loop.blocks().for_each(|block| owners[block.index()] = Some(the_loop.header));
    }
    let mut carried = FixedBitSet::with_capacity(graph.nodes.len());
    for (block, &owner) in graph.blocks.iter().zip(&owners).filter(|_| !shapes.is_empty()) {
        let nodes = || block.phis.iter().chain(&block.nodes).map(|&node| &graph[node]);
        let states = nodes().map(|node| node.state).chain([block.terminator.state()]);
        let inputs = nodes().flat_map(|node| node.inputs.iter().copied()).chain(block.terminator.inputs());
        let is_foreign = |value: &Value| owners[graph[*value].block.index()].is_some_and(|home| Some(home) != owner);
        let used = inputs.chain(states.flat_map(|state| graph.state_values(state)));
        carried.extend(used.filter(is_foreign).map(Value::index));
    }
    (owners, carried.ones().map(|index| Value(index as u32)).collect())
}

impl Copier<'_, '_, '_> {
    /// The variables of an edge, from those for the phis of its target.
    pub(super) fn carrying(&self, mut variables: Variables) -> Variables {
        variables.extend(self.carried.iter().map(|value| self.values[value.index()]));
        variables
    }

    /// Takes the carried values off the variables with which a block has been reached.
    pub(super) fn unload(&mut self, variables: &mut Variables, has_merged: bool) {
        let arrived = variables.split_off(variables.len() - self.carried.len());
        for (&old, new) in self.carried.iter().zip(arrived) {
            // Each path has made its own checks of the value.
            let checked = new
                .filter(|_| has_merged && self.old.kind(old) == Kind::Reference)
                .map(|new| self.builder.refine(new, self.old[old].ty, None));
            if std::mem::replace(&mut self.values[old.index()], checked.or(new)) != checked.or(new) {
                self.generation += 1;
            }
        }
    }

    pub(super) fn reshape(&mut self, the_loop: &Loop, shape: &Shape) {
        let once = 1.0 / the_loop.turns(self.old).max(1.0);
        match *shape {
            Shape::Peeled(turns) => {
                self.turn = Turn { share: once, is_peeled: true, shortcut: None };
                (0..turns).for_each(|_| self.one_turn(the_loop));
                self.whole_loop(the_loop, 1.0);
            }
            Shape::Unswitched(condition, share) => self.unswitch(the_loop, condition, share),
            Shape::Unrolled(ref counted, copies) => {
                self.unroll(the_loop, counted, copies);
                self.whole_loop(the_loop, once * copies as f32 / 2.0);
            }
        }
        self.turn = Turn::ONLY;
    }

    /// The paths that go back to the header become the ways into the next copy.
    fn one_turn(&mut self, the_loop: &Loop) {
        if let Some(variables) = self.arrive(the_loop.header) {
            self.body(the_loop, variables);
        }
    }

    fn body(&mut self, the_loop: &Loop, variables: Variables) {
        self.generation += 1;
        self.contents(the_loop.header, variables);
        the_loop.blocks().skip(1).for_each(|block| self.block(block));
    }

    fn whole_loop(&mut self, the_loop: &Loop, share: f32) {
        let Some(mut variables) = self.arrive(the_loop.header) else { return };
        self.turn = Turn { share, ..Turn::ONLY };
        let header = self.begin_loop(the_loop, &mut variables);
        self.headers.insert(the_loop.header, header);
        self.body(the_loop, variables);
        self.headers.remove(&the_loop.header);
    }

    fn unswitch(&mut self, the_loop: &Loop, condition: Condition, share: f32) {
        let Some(variables) = self.arrive(the_loop.header) else { return };
        let (condition, shares, frequency) =
            (self.condition(condition), [share, 1.0 - share], self.builder.frequency());
        let variables = self.carrying(variables);
        let paths = self.builder.branch(condition, shares.map(|share| share * frequency));
        // Each loop needs an entry of its own, for the guards that will leave it.
        let entry = the_loop.entry(self.old).map(|entry| self.copy_of(&self.old[entry], None));
        for (path, share) in paths.into_iter().zip(shares) {
            let Some(path) = path else { continue };
            self.builder.resume(path);
            entry.clone().map(|entry| self.builder.add(entry));
            self.incoming[the_loop.header.index()].extend(self.builder.suspend(variables.clone()));
            self.whole_loop(the_loop, share);
        }
    }

    /// Makes a loop that runs while all of its copies would pass the test, and that leaves into the header.
    fn unroll(&mut self, the_loop: &Loop, counted: &Counted, copies: u32) {
        let Some(mut variables) = self.arrive(the_loop.header) else { return };
        let (limit, lead) = (self.value(counted.limit), counted.step * i64::from(copies - 1));
        let (operator, end) = if counted.step > 0 { (Binary::Max, i32::MIN) } else { (Binary::Min, i32::MAX) };
        let nearest = self.builder.int(end + lead as i32);
        let limit = self.builder.node(Op::Binary(operator), &[limit, nearest], Type::INT);
        let limit = self.builder.binary_with(Operator::Sub, limit, lead);

        let (entries, shortcut) = (self.builder.frequency(), Some((counted.test, counted.body)));
        self.turn = Turn { share: 1.0 / copies as f32, is_peeled: false, shortcut };
        let header = self.begin_loop(the_loop, &mut variables);
        let (phi, offset) = self.old.split_constant(counted.counter);
        let position = self.old[the_loop.header].phis.iter().position(|&other| other == phi);
        let phi = position.and_then(|position| variables[position]).expect("the counter is made from a phi");
        let counter = self.builder.binary_with(Operator::Add, phi, offset);
        let has_room =
            self.builder.relation(if counted.step > 0 { Relation::Lt } else { Relation::Gt }, counter, limit);
        let paths = self.builder.branch(has_room, [self.builder.frequency(), entries]);
        let [stays, leaves] = paths.map(|path| Some(Edge { path: path?, variables: self.carrying(variables.clone()) }));
        self.incoming[the_loop.header.index()].extend(stays);
        (0..copies).for_each(|_| self.one_turn(the_loop));
        self.arrive(the_loop.header).inspect(|variables| self.builder.continue_loop(&header, variables));
        self.incoming[the_loop.header.index()].extend(leaves);
    }
}
