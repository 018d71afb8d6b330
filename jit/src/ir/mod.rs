//! The optimiser's SSA form.
//!
//! Blocks are numbered so that every edge but a loop's back edge goes to a higher number, and a loop is entered only from
//! its header's first predecessor. The successors of a branch have no other predecessor. A failed check leaves through a
//! guard, which is an ordinary node, so blocks are long.

mod loops;
mod op;
mod print;
mod types;
mod vector;
mod verify;

use std::ops::{Index, IndexMut};

pub use loops::Loop;
use merapi_runtime::classfile::Kind;
use merapi_runtime::classfile::bytecode::Operator;
use merapi_runtime::code::{Guard, Scope, SymbolId};
pub use op::{Access, Alias, Binary, Callee, Comparison, Op, Order, Test, Unary};
use smallvec::SmallVec;
pub use types::Type;
pub use vector::{Lane, Place, Reduction, Step, VectorLoop};

macro_rules! index_types {
    ($($name:ident in $field:ident of $item:ty;)*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub u32);

        impl $name {
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl Index<$name> for Graph {
            type Output = $item;

            fn index(&self, id: $name) -> &$item {
                &self.$field[id.index()]
            }
        }

        impl IndexMut<$name> for Graph {
            fn index_mut(&mut self, id: $name) -> &mut $item {
                &mut self.$field[id.index()]
            }
        }
    )*};
}

index_types! {
    Value in nodes of Node;
    BlockId in blocks of Block;
    StateId in states of State;
}

pub type Inputs = SmallVec<[Value; 3]>;

#[derive(Clone)]
pub struct Node {
    pub op: Op,
    pub inputs: Inputs,
    pub ty: Type,
    /// The guard or anchor that makes the node safe. It may not move above that.
    pub after: Option<Value>,
    /// For a call, the frames that wait for it. For a node that can leave, where the interpreter then starts.
    pub state: Option<StateId>,
    /// Why it leaves, if it can.
    pub exit: Option<Guard>,
    /// Constants belong to the entry block, but are not among its nodes.
    pub block: BlockId,
    /// The activation that it came from. Without one it counts with the node before it.
    pub scope: Option<Scope>,
}

impl Node {
    pub fn new(op: Op, inputs: &[Value], ty: Type) -> Node {
        Node { op, inputs: inputs.into(), ty, after: None, state: None, exit: None, block: BlockId::ENTRY, scope: None }
    }

    pub fn after(self, after: Option<Value>) -> Node {
        Node { after, ..self }
    }

    pub fn leaving(self, exit: Exit) -> Node {
        Node { state: Some(exit.state), exit: Some(exit.guard), ..self }
    }

    pub fn way_out(&self) -> Option<Exit> {
        Some(Exit { state: self.state?, guard: self.exit? })
    }

    /// The condition of a guard or select.
    pub fn condition(&self) -> Option<Condition> {
        let (Op::Guard(test) | Op::Select(test)) = self.op else { return None };
        Some(Condition { test, left: self.inputs[0], right: self.inputs[1] })
    }
}

/// A way back to the interpreter.
#[derive(Clone, Copy)]
pub struct Exit {
    pub state: StateId,
    pub guard: Guard,
}

/// A test with its operands. A test of one operand has it twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Condition {
    pub test: Test,
    pub left: Value,
    pub right: Value,
}

impl Condition {
    pub fn new(comparison: Comparison, left: Value, right: Value) -> Condition {
        Condition { test: Test { comparison, is_negated: false }, left, right }
    }

    pub fn negated_if(self, negate: bool) -> Condition {
        Condition { test: Test { is_negated: self.test.is_negated != negate, ..self.test }, ..self }
    }

    pub fn negated(self) -> Condition {
        self.negated_if(true)
    }
}

#[derive(Clone)]
pub enum Terminator {
    /// The block is still being built, or cannot be reached.
    Open,
    Jump(BlockId),
    /// To the first block if the condition holds.
    Branch(Condition, [BlockId; 2]),
    /// Each case has a key and the index of its target. The last target is the default.
    Switch {
        key: Value,
        cases: Vec<(i32, u32)>,
        targets: Vec<BlockId>,
    },
    Return(Option<Value>),
    Exit(Exit),
    /// After a call that always throws.
    Unreachable,
}

impl Terminator {
    pub fn successors(&self) -> &[BlockId] {
        match self {
            Terminator::Jump(target) => std::slice::from_ref(target),
            Terminator::Branch(_, targets) => targets,
            Terminator::Switch { targets, .. } => targets,
            _ => &[],
        }
    }

    pub fn inputs_mut(&mut self) -> SmallVec<[&mut Value; 2]> {
        match self {
            Terminator::Branch(condition, _) => [&mut condition.left, &mut condition.right].into(),
            Terminator::Switch { key: value, .. } | Terminator::Return(Some(value)) => [value].into_iter().collect(),
            _ => SmallVec::new(),
        }
    }

    pub fn inputs(&self) -> Inputs {
        match *self {
            Terminator::Branch(condition, _) => Inputs::from_slice(&[condition.left, condition.right]),
            Terminator::Switch { key: value, .. } | Terminator::Return(Some(value)) => Inputs::from_slice(&[value]),
            _ => Inputs::new(),
        }
    }

    pub fn state(&self) -> Option<StateId> {
        if let Terminator::Exit(exit) = self { Some(exit.state) } else { None }
    }
}

#[derive(Clone)]
pub struct Block {
    /// Each has an input for each predecessor.
    pub phis: Vec<Value>,
    pub nodes: Vec<Value>,
    pub terminator: Terminator,
    pub predecessors: SmallVec<[BlockId; 2]>,
    pub dominator: Option<BlockId>,
    /// The depth in the dominator tree.
    pub depth: u32,
    /// How often it runs for each call of the method, as far as the profile tells.
    pub frequency: f32,
}

impl BlockId {
    pub const ENTRY: BlockId = BlockId(0);
}

/// An interpreted frame.
#[derive(Clone)]
pub struct State {
    pub caller: Option<StateId>,
    pub method: SymbolId,
    pub bci: u16,
    /// Live values by position: the locals, the method's monitor, the operand stack.
    pub values: Vec<(u32, Value)>,
    /// In an innermost state, the objects of all its frames that were never allocated.
    pub virtual_objects: Vec<VirtualObject>,
}

#[derive(Clone)]
pub struct VirtualObject {
    /// The `Virtual` constant that stands for it.
    pub identity: Value,
    pub class: SymbolId,
    pub length: Option<u32>,
    /// Values by offset. At the offset of the header is the number of times that it is locked.
    pub fields: Vec<(u32, Value)>,
}

impl State {
    pub fn values(&self) -> impl Iterator<Item = Value> {
        self.values.iter().chain(self.virtual_objects.iter().flat_map(|object| &object.fields)).map(|entry| entry.1)
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        let objects = self
            .virtual_objects
            .iter_mut()
            .flat_map(|object| object.fields.iter_mut().map(|entry| &mut entry.1).chain([&mut object.identity]));
        self.values.iter_mut().map(|entry| &mut entry.1).chain(objects)
    }
}

#[derive(Clone, Default)]
pub struct Graph {
    pub nodes: Vec<Node>,
    pub blocks: Vec<Block>,
    pub states: Vec<State>,
    pub vector_loops: Vec<VectorLoop>,
    /// For the nodes that the parser is making.
    pub scope: Option<Scope>,
    /// For `Scopes::calls`. The passes run without it.
    pub inlined: Vec<(SymbolId, Scope)>,
    /// New objects that no other thread can reach. The last pass finds them.
    pub unshared: Vec<Value>,
}

impl Graph {
    /// The caller puts the node among a block's nodes or phis, unless it is a constant.
    pub fn create(&mut self, node: Node) -> Value {
        self.nodes.push(Node { scope: node.scope.or(self.scope), ..node });
        Value(self.nodes.len() as u32 - 1)
    }

    pub fn append(&mut self, block: BlockId, node: Node) -> Value {
        let is_phi = node.op == Op::Phi;
        let value = self.create(Node { block, ..node });
        if is_phi { &mut self[block].phis } else { &mut self[block].nodes }.push(value);
        value
    }

    pub fn create_constant(&mut self, kind: Kind, bits: u64) -> Value {
        self.create(Node::new(Op::Constant(bits), &[], Type::of_constant(kind, bits)))
    }

    pub fn create_state(&mut self, state: State) -> StateId {
        self.states.push(state);
        StateId(self.states.len() as u32 - 1)
    }

    pub fn block_ids(&self) -> impl DoubleEndedIterator<Item = BlockId> + use<> {
        (0..self.blocks.len() as u32).map(BlockId)
    }

    /// The nodes that are in blocks, without phis.
    pub fn scheduled(&self) -> impl Iterator<Item = Value> {
        self.blocks.iter().flat_map(|block| block.nodes.iter().copied())
    }

    pub fn kind(&self, value: Value) -> Kind {
        self[value].ty.kind.expect("the node has a value")
    }

    /// The value without what checks have shown about it.
    pub fn base(&self, mut value: Value) -> Value {
        while self[value].op == Op::Refine {
            value = self[value].inputs[0];
        }
        value
    }

    /// The value of an int or long constant.
    pub fn integer(&self, value: Value) -> Option<i64> {
        match (self[value].op, self[value].ty.kind) {
            (Op::Constant(bits), Some(Kind::Int)) => Some(i64::from(bits as i32)),
            (Op::Constant(bits), Some(Kind::Long)) => Some(bits as i64),
            _ => None,
        }
    }

    /// Splits `value` into another value and a constant that is added to it.
    pub fn split_constant(&self, value: Value) -> (Value, i64) {
        let node = &self[value];
        let addend = (node.op == Op::Binary(Binary::Java(Operator::Add))).then(|| self.integer(node.inputs[1]));
        addend.flatten().map_or((value, 0), |addend| (node.inputs[0], addend))
    }

    pub fn is_null(&self, value: Value) -> bool {
        self[value].op == Op::Constant(0) && self[value].ty.kind == Some(Kind::Reference)
    }

    /// A state and its callers.
    pub fn frames(&self, state: StateId) -> impl Iterator<Item = &State> {
        std::iter::successors(Some(&self[state]), |inner| inner.caller.map(|caller| &self[caller]))
    }

    /// Every value of a state and its callers.
    pub fn state_values(&self, state: Option<StateId>) -> impl Iterator<Item = Value> {
        state.into_iter().flat_map(|state| self.frames(state)).flat_map(State::values)
    }

    pub fn dominates(&self, dominator: BlockId, mut block: BlockId) -> bool {
        while self[block].depth > self[dominator].depth {
            block = self[block].dominator.unwrap_or(BlockId::ENTRY);
        }
        block == dominator
    }

    pub fn is_loop_header(&self, block: BlockId) -> bool {
        self[block].predecessors.last().is_some_and(|&last| last >= block)
    }

    /// Points every use of a value at its replacement, following chains of them.
    pub fn replace_uses(&mut self, replacements: &[Option<Value>]) {
        let replace = |value: &mut Value| {
            while let Some(&Some(replacement)) = replacements.get(value.index()) {
                *value = replacement;
            }
        };
        self.nodes.iter_mut().flat_map(|node| &mut node.inputs).for_each(replace);
        self.blocks.iter_mut().flat_map(|block| block.terminator.inputs_mut()).for_each(replace);
        self.states.iter_mut().flat_map(State::values_mut).for_each(replace);
    }
}
