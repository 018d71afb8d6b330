//! The graph as text, for `-XX:PrintIR` and for tests.

use std::fmt::Write;

use merapi_runtime::classfile::Kind;
use merapi_runtime::code::SymbolId;

use super::{Access, Binary, Comparison, Condition, Exit, Graph, Op, Order, Terminator, Value};
use crate::knowledge::Knowledge;

struct Printer<'a> {
    graph: &'a Graph,
    knowledge: &'a Knowledge<'a>,
}

impl Graph {
    pub fn print(&self, knowledge: &Knowledge) -> String {
        let (printer, mut text) = (Printer { graph: self, knowledge }, String::new());
        for (id, block) in self.block_ids().zip(&self.blocks).filter(|(_, b)| !matches!(b.terminator, Terminator::Open))
        {
            let _ = writeln!(text, "b{}:", id.0);
            for &value in block.phis.iter().chain(&block.nodes) {
                let name = self[value].ty.kind.map(|_| format!("v{} = ", value.0)).unwrap_or_default();
                let _ = writeln!(text, "  {name}{}", printer.node(value));
            }
            let _ = writeln!(text, "  {}", printer.terminator(&block.terminator));
        }
        text
    }
}

impl Printer<'_> {
    fn symbol(&self, symbol: SymbolId) -> String {
        self.knowledge.describe(symbol)
    }

    fn value(&self, value: Value) -> String {
        match (self.graph[value].op, self.graph[value].ty.kind) {
            (Op::Constant(_), Some(Kind::Reference)) => "null".into(),
            (Op::Constant(bits), Some(Kind::Float)) => format!("{:?}f", f32::from_bits(bits as u32)),
            (Op::Constant(bits), Some(Kind::Double)) => format!("{:?}", f64::from_bits(bits)),
            (Op::Constant(_), _) => self.graph.integer(value).unwrap_or_default().to_string(),
            (Op::Object(symbol) | Op::Metadata(symbol), _) => self.symbol(symbol),
            (Op::Mirror(symbol), _) => format!("{}.class", self.symbol(symbol)),
            _ => format!("v{}", value.0),
        }
    }

    fn list(&self, values: &[Value]) -> String {
        values.iter().map(|&value| self.value(value)).collect::<Vec<_>>().join(", ")
    }

    fn condition(&self, Condition { test, left, right }: Condition) -> String {
        let (left, right) = (self.value(left), self.value(right));
        let text = match test.comparison {
            Comparison::Equal => format!("{left} == {right}"),
            Comparison::Less => format!("{left} < {right}"),
            Comparison::LessOrEqual => format!("{left} <= {right}"),
            Comparison::Below => format!("{left} below {right}"),
            Comparison::Instance(class) => format!("{left} instanceof {}", self.symbol(class)),
            Comparison::Castable(class) => format!("{left} castable to {}", self.symbol(class)),
            Comparison::Storable => format!("{left} can hold {right}"),
            Comparison::Threw => format!("{left} threw"),
        };
        if test.is_negated { format!("not {text}") } else { text }
    }

    fn access(name: &str, access: Access) -> String {
        let order = if access.order == Order::Plain { String::new() } else { format!(" {:?}", access.order) };
        let alias = if access.is_typed() { "" } else { " raw" };
        format!("{name}{order}{alias} {} +{}", access.stored.java_name(), access.offset)
    }

    fn exit(&self, exit: Exit) -> String {
        let state = &self.graph[exit.state];
        format!("{:?} at {}@{}", exit.guard.reason, self.symbol(state.method), state.bci as i16)
    }

    fn node(&self, value: Value) -> String {
        let node = &self.graph[value];
        let name = match node.op {
            Op::Guard(_) => "Guard".into(),
            Op::Select(_) => "Select".into(),
            Op::Binary(Binary::Java(operator)) => format!("{operator:?}"),
            Op::Binary(operator) => format!("{operator:?}"),
            Op::Unary(operator) => format!("{operator:?}"),
            Op::Load(access) => Printer::access("Load", access),
            Op::Store(access) => Printer::access("Store", access),
            Op::CompareAndSwap(access) => Printer::access("CompareAndSwap", access),
            Op::Swap(access) => Printer::access("Swap", access),
            Op::FetchAdd(access) => Printer::access("FetchAdd", access),
            Op::New(class) => format!("New {}", self.symbol(class)),
            Op::Box(class) => format!("Box {}", self.symbol(class)),
            Op::NewArray(class) => format!("NewArray {}", self.symbol(class)),
            Op::Call(callee, _) => format!("Call {callee:?}"),
            Op::Leaf(leaf) => format!("Leaf {}", leaf.name()),
            op => format!("{op:?}"),
        };
        let operands = match node.condition() {
            Some(condition) => format!("{} {}", self.condition(condition), self.list(&node.inputs[2..])),
            None => self.list(&node.inputs),
        };
        let text = format!("{name} {operands}");
        node.way_out()
            .into_iter()
            .fold(text.trim_end().into(), |text: String, exit| format!("{text}, else {}", self.exit(exit)))
    }

    fn terminator(&self, terminator: &Terminator) -> String {
        let targets: Vec<_> = terminator.successors().iter().map(|target| format!("b{}", target.0)).collect();
        match terminator {
            Terminator::Jump(_) => format!("Jump {}", targets[0]),
            Terminator::Branch(condition, _) => {
                format!("If {}: {}", self.condition(*condition), targets.join(" else "))
            }
            Terminator::Switch { key, .. } => format!("Switch {}: {}", self.value(*key), targets.join(", ")),
            Terminator::Return(value) => format!("Return {}", self.list(value.as_slice())).trim_end().into(),
            Terminator::Exit(exit) => format!("Exit {}", self.exit(*exit)),
            Terminator::Unreachable | Terminator::Open => "Unreachable".into(),
        }
    }
}
