//! Builds a graph, simplifying each node as it is added.
//!
//! The parser and the passes that rewrite a graph all go through this builder, so constant folding, value numbering,
//! check elimination and load elimination are written once. What it has learnt in a block holds in the blocks that it
//! dominates.

mod conditions;
mod fold;
mod memory;
mod selects;

use std::hash::Hash;

use foldhash::HashMap;
pub use memory::{Effects, Memory};
use merapi_runtime::classfile::Kind;
use merapi_runtime::code::SymbolId;
use merapi_runtime::{Class, Method, jdk};
use smallvec::SmallVec;

use crate::ir::{Block, BlockId, Condition, Graph, Inputs, Node, Op, StateId, Terminator, Type, Value};
use crate::knowledge::{Answer, Knowledge};

/// A way through the code that ends in a block still open.
#[derive(Clone)]
pub struct Path {
    block: BlockId,
    memory: Memory,
    /// A state from which the interpreter could start over, since no side effect has followed it.
    restart: Option<StateId>,
}

/// The values that flow along a path. `None` is one that nothing may use.
pub type Variables = Vec<Option<Value>>;

/// A path that has been put aside.
pub struct Edge {
    pub path: Path,
    pub variables: Variables,
}

/// The start of a loop, with the variable that each phi is for.
pub struct Header {
    block: BlockId,
    phis: Vec<(usize, Value)>,
}

/// A map whose entries each hold in the blocks that one block dominates.
struct Scoped<K, V>(HashMap<K, SmallVec<[(BlockId, V); 1]>>);

impl<K: Eq + Hash, V: Copy> Scoped<K, V> {
    fn insert(&mut self, key: K, block: BlockId, value: V) {
        self.0.entry(key).or_default().push((block, value));
    }

    fn get(&self, key: &K, builder: &Builder) -> Option<V> {
        self.0.get(key)?.iter().rfind(|entry| builder.is_dominated_by(entry.0)).map(|entry| entry.1)
    }
}

pub struct Builder<'k, 't> {
    pub graph: Graph,
    pub knowledge: &'k mut Knowledge<'t>,
    /// `None` in code that cannot be reached.
    path: Option<Path>,
    /// The dominators of the current block, by depth.
    dominators: Vec<BlockId>,
    constants: HashMap<(Op, Kind), Value>,
    expressions: Scoped<(Op, Option<Kind>, Inputs), Value>,
    /// Conditions that are not negated, with their truth and the guard that established it, if one did.
    conditions: Scoped<Condition, (bool, Option<Value>)>,
    /// By base value, its latest refinement.
    refinements: Scoped<Value, Value>,
}

impl<'k, 't> Builder<'k, 't> {
    pub fn new(knowledge: &'k mut Knowledge<'t>) -> Self {
        let mut builder = Builder {
            graph: Graph::default(),
            knowledge,
            path: None,
            dominators: Vec::new(),
            constants: HashMap::default(),
            expressions: Scoped(HashMap::default()),
            conditions: Scoped(HashMap::default()),
            refinements: Scoped(HashMap::default()),
        };
        let block = builder.new_block(&[], 1.0);
        builder.resume(Path { block, memory: Memory::default(), restart: None });
        builder
    }

    pub fn is_reachable(&self) -> bool {
        self.path.is_some()
    }

    fn path(&mut self) -> &mut Path {
        self.path.as_mut().expect("nodes are added only to reachable code")
    }

    fn block(&self) -> BlockId {
        self.dominators[self.dominators.len() - 1]
    }

    fn is_dominated_by(&self, block: BlockId) -> bool {
        self.dominators.get(self.graph[block].depth as usize) == Some(&block)
    }

    pub fn frequency(&self) -> f32 {
        self.graph[self.block()].frequency
    }

    pub fn set_frequency(&mut self, frequency: f32) {
        let block = self.block();
        self.graph[block].frequency = frequency;
    }

    pub fn restart(&mut self) -> &mut Option<StateId> {
        &mut self.path().restart
    }

    fn new_block(&mut self, predecessors: &[BlockId], frequency: f32) -> BlockId {
        let dominator = predecessors.iter().copied().reduce(|mut first, mut second| {
            while first != second {
                let later = if first > second { &mut first } else { &mut second };
                *later = self.graph[*later].dominator.unwrap_or(BlockId::ENTRY);
            }
            first
        });
        let depth = dominator.map_or(0, |dominator| self.graph[dominator].depth + 1);
        let (phis, nodes, terminator, predecessors) = (Vec::new(), Vec::new(), Terminator::Open, predecessors.into());
        self.graph.blocks.push(Block { phis, nodes, terminator, predecessors, dominator, depth, frequency });
        BlockId(self.graph.blocks.len() as u32 - 1)
    }

    pub fn resume(&mut self, path: Path) {
        debug_assert!(self.path.is_none(), "a path was left open");
        let mut next = Some(path.block);
        self.dominators.resize(self.graph[path.block].depth as usize + 1, BlockId(u32::MAX));
        while let Some(block) = next.filter(|&block| !self.is_dominated_by(block)) {
            self.dominators[self.graph[block].depth as usize] = block;
            next = self.graph[block].dominator;
        }
        self.path = Some(path);
    }

    /// Puts the current path aside, if there is one.
    pub fn suspend(&mut self, mut variables: Variables) -> Option<Edge> {
        let path = self.path.take()?;
        variables.iter_mut().flatten().for_each(|value| *value = self.refined(*value));
        Some(Edge { path, variables })
    }

    pub fn terminate(&mut self, terminator: Terminator) {
        if let Some(path) = self.path.take() {
            self.graph[path.block].terminator = terminator;
        }
    }

    /// Ends the block with a terminator that has a new block for each frequency.
    fn split(&mut self, frequencies: &[f32], terminator: impl FnOnce(Vec<BlockId>) -> Terminator) -> Vec<Path> {
        let from = self.path().clone();
        let blocks: Vec<_> = frequencies.iter().map(|&frequency| self.new_block(&[from.block], frequency)).collect();
        self.terminate(terminator(blocks.clone()));
        blocks.into_iter().map(|block| Path { block, ..from.clone() }).collect()
    }

    /// Gives a path for each target. The last is the default.
    pub fn switch(&mut self, key: Value, cases: Vec<(i32, u32)>, frequencies: &[f32]) -> Vec<Option<Path>> {
        let Some(constant) = self.graph.integer(key) else {
            return self
                .split(frequencies, |targets| Terminator::Switch { key, cases, targets })
                .into_iter()
                .map(Some)
                .collect();
        };
        let taken = cases
            .iter()
            .find(|case| i64::from(case.0) == constant)
            .map_or(frequencies.len() - 1, |case| case.1 as usize);
        (0..frequencies.len()).map(|target| self.path.take_if(|_| target == taken)).collect()
    }

    /// Joins paths and goes on from there. Gives the variables, with phis where they differ.
    pub fn merge(&mut self, mut edges: Vec<Edge>) -> Option<Variables> {
        if edges.len() <= 1 {
            let Edge { path, variables } = edges.pop()?;
            self.resume(path);
            return Some(variables);
        }
        if let Some(variables) = self.merge_by_selecting(&edges) {
            return Some(variables);
        }
        let predecessors: Vec<_> = edges.iter().map(|edge| edge.path.block).collect();
        let block = self.new_block(&predecessors, predecessors.iter().map(|&from| self.graph[from].frequency).sum());
        predecessors.iter().for_each(|&from| self.graph[from].terminator = Terminator::Jump(block));
        let variables = (0..edges[0].variables.len()).map(|index| {
            let inputs = edges.iter().map(|edge| *edge.variables.get(index)?).collect::<Option<Inputs>>()?;
            self.phi(block, &inputs)
        });
        let variables = variables.collect();
        let restart = edges[0].path.restart.filter(|&first| edges.iter().all(|edge| edge.path.restart == Some(first)));
        let memory = self.merge_memory(block, &edges);
        self.resume(Path { block, memory, restart });
        Some(variables)
    }

    /// `None` if the inputs are of different kinds.
    fn phi(&mut self, block: BlockId, inputs: &[Value]) -> Option<Value> {
        let (graph, first) = (&self.graph, inputs[0]);
        if inputs.iter().all(|&input| graph.base(input) == graph.base(first)) {
            return Some(if inputs.iter().all(|&input| input == first) { first } else { graph.base(first) });
        }
        inputs.iter().all(|&input| graph[input].ty.kind == graph[first].ty.kind).then_some(())?;
        let objects = inputs.iter().filter(|&&input| !graph.is_null(input)).map(|&input| graph[input].ty);
        let mut ty = objects.reduce(Type::join).unwrap_or(Type::REFERENCE);
        ty.is_non_null &= !inputs.iter().any(|&input| graph.is_null(input));
        Some(self.graph.append(block, Node::new(Op::Phi, inputs, ty)))
    }

    /// Starts a loop. Each variable for which `changes` gives a type gets a phi of that type.
    pub fn begin_loop(
        &mut self,
        variables: &mut Variables,
        changes: impl Fn(usize, Kind) -> Option<Type>,
        effects: &Effects,
    ) -> Header {
        let (preheader, mut memory) = (self.block(), self.path().memory.clone());
        let block = self.new_block(&[preheader], self.frequency());
        self.terminate(Terminator::Jump(block));
        let mut phis = Vec::new();
        for (index, variable) in variables.iter_mut().enumerate() {
            if let Some((initial, ty)) =
                variable.and_then(|value| Some((value, changes(index, self.graph.kind(value))?)))
            {
                phis.push((index, *variable.insert(self.graph.append(block, Node::new(Op::Phi, &[initial], ty)))));
            }
        }
        memory.forget(effects);
        self.resume(Path { block, memory, restart: None });
        Header { block, phis }
    }

    /// Ends the current path with a jump back to the start of a loop.
    pub fn continue_loop(&mut self, header: &Header, variables: &Variables) {
        for &(index, phi) in &header.phis {
            // A stack entry whose kind differs between paths is only ever popped.
            let value = variables[index].filter(|&value| self.graph.kind(value) == self.graph.kind(phi));
            let value = value.map_or(phi, |value| self.refined(value));
            self.graph[phi].inputs.push(value);
        }
        let latch = self.block();
        self.graph[header.block].predecessors.push(latch);
        self.terminate(Terminator::Jump(header.block));
    }

    /// Adds a node, or gives a value that makes it needless. Guards and refinements have methods of their own.
    pub fn add(&mut self, mut node: Node) -> Value {
        if node.op.is_constant() {
            let kind = node.ty.kind.expect("a constant has a kind");
            return *self.constants.entry((node.op, kind)).or_insert_with(|| self.graph.create(node));
        }
        node.inputs.iter_mut().for_each(|input| *input = self.refined(*input));
        if let Some(value) = self.fold(&mut node) {
            return value;
        }
        if !node.op.is_pure() {
            return self.add_effect(node);
        }
        let key = (node.op, node.ty.kind, node.inputs.iter().map(|&input| self.graph.base(input)).collect());
        self.expressions.get(&key, self).unwrap_or_else(|| {
            let value = self.append(node);
            self.expressions.insert(key, self.block(), value);
            value
        })
    }

    fn append(&mut self, node: Node) -> Value {
        if node.op.is_side_effect() {
            self.path().restart = None;
        }
        self.graph.append(self.block(), node)
    }

    pub fn node(&mut self, op: Op, inputs: &[Value], ty: Type) -> Value {
        self.add(Node::new(op, inputs, ty))
    }

    pub fn constant(&mut self, kind: Kind, bits: u64) -> Value {
        let bits = if matches!(kind, Kind::Int | Kind::Float) { u64::from(bits as u32) } else { bits };
        self.node(Op::Constant(bits), &[], Type::of_constant(kind, bits))
    }

    pub fn int(&mut self, value: i32) -> Value {
        self.constant(Kind::Int, value as u64)
    }

    pub fn class_id(&mut self, class: &'static Class) -> Value {
        let symbol = self.knowledge.class_symbol(class);
        self.node(Op::Metadata(symbol), &[], Type::LONG)
    }

    pub fn method_id(&mut self, method: &'static Method) -> Value {
        self.node(Op::Metadata(self.knowledge.method_symbol(method)), &[], Type::LONG)
    }

    pub fn mirror(&mut self, class: &'static Class) -> Value {
        let symbol = self.knowledge.class_symbol(class);
        self.node(Op::Mirror(symbol), &[], mirror_type())
    }

    /// The constant that the runtime has given as an answer.
    pub fn answered(&mut self, kind: Kind, answer: Answer) -> Value {
        match answer {
            Answer::Bits(bits) => self.constant(kind, bits),
            Answer::Symbol(symbol) if self.knowledge.as_class(symbol).is_some() => {
                self.node(Op::Mirror(symbol), &[], mirror_type())
            }
            Answer::Symbol(symbol) => {
                let ty = self.knowledge.class_of(symbol).map_or(Type::REFERENCE.non_null(), Type::exactly);
                self.node(Op::Object(symbol), &[], ty)
            }
        }
    }

    /// The symbol of a constant object or mirror.
    pub fn constant_object(&self, value: Value) -> Option<SymbolId> {
        if let Op::Object(symbol) | Op::Mirror(symbol) = self.graph[self.graph.base(value)].op {
            Some(symbol)
        } else {
            None
        }
    }

    /// The class of a constant mirror.
    pub fn constant_class(&self, value: Value) -> Option<&'static Class> {
        self.knowledge.as_class(self.constant_object(value)?)
    }
}

pub fn mirror_type() -> Type {
    Type::declared(jdk::CLASS.get()).non_null()
}
