//! Random expressions. Most cannot throw, and a few can, so that methods usually run to their end.

use super::scope::{Scope, Type};
use super::sweep::fill;

/// The subclasses of `Node` that every program has, and may instantiate from the start.
pub const NODE_CLASSES: [&str; 3] = ["Base", "Left", "Right"];

impl Scope<'_> {
    pub fn expression(&mut self, kind: Type, depth: u32) -> String {
        if depth == 0 || self.one_in(6) || !self.afford(2) {
            return self.leaf(kind);
        }
        let depth = depth - 1;
        match (kind, self.random.u32(..16)) {
            (_, 0) => format!(
                "({} ? {} : {})",
                self.condition(depth),
                self.expression(kind, depth),
                self.expression(kind, depth)
            ),
            (Type::Node, _) => self.node(depth),
            (Type::IntArray, _) => self.array(depth),
            (_, 1 | 2) => {
                let from = self.pick(&Type::NUMBERS);
                let narrowing =
                    if kind == Type::Int { self.pick(&["", "", "(byte) ", "(short) ", "(char) "]) } else { "" };
                format!("(({}) {narrowing}{})", kind.name(), self.expression(from, depth))
            }
            (_, 3) => self.call(kind, depth).unwrap_or_else(|| self.library_call(kind, depth)),
            (_, 4) => self.library_call(kind, depth),
            (_, 5) => format!("(({}) {}{})", kind.name(), self.place(kind, depth), self.pick(&["++", "--"])),
            (_, 6 | 7) => format!("(({}) {})", kind.name(), self.place(kind, depth)),
            _ => {
                let left = self.expression(kind, depth);
                let (operator, right) = self.operation(kind, depth);
                format!("({left} {operator} {right})")
            }
        }
    }

    /// A binary operator and its right operand.
    pub fn operation(&mut self, kind: Type, depth: u32) -> (&'static str, String) {
        let is_real = matches!(kind, Type::Float | Type::Double);
        let operators = ["+", "-", "*", "+", "-", "*", "/", "%", "&", "|", "^", "^", "<<", ">>", ">>>"];
        let operator = self.pick(if is_real { &operators[..8] } else { &operators });
        let right = self.expression(kind, depth);
        let may_be_zero = is_real || !matches!(operator, "/" | "%") || self.one_in(12);
        (operator, if may_be_zero { right } else { format!("({right} | 1)") })
    }

    pub fn condition(&mut self, depth: u32) -> String {
        match self.random.u32(..12) {
            0 | 1 => format!("phase >= {}", self.random.u32(1..=4)),
            2 if depth > 0 => {
                format!(
                    "({} {} {})",
                    self.condition(depth - 1),
                    self.pick(&["&&", "||", "^"]),
                    self.condition(depth - 1)
                )
            }
            3 if depth > 0 => format!("!({})", self.condition(depth - 1)),
            4 => format!("{} instanceof {}", self.leaf(Type::Node), self.pick(&NODE_CLASSES)),
            5 => {
                let kind = self.pick(&[Type::Node, Type::IntArray]);
                format!("{} == {}", self.leaf(kind), self.leaf(kind))
            }
            6 => format!("({} & {}) == 0", self.expression(Type::Int, depth), self.pick(&[1, 3, 6, 31])),
            7 => format!("{} % {} == 0", self.expression(Type::Int, depth), self.pick(&[2, 3, 4])),
            _ => {
                let kind = self.pick(&Type::NUMBERS);
                let operator = self.pick(&["<", "<=", ">", ">=", "<", ">", "==", "!="]);
                format!("{} {operator} {}", self.expression(kind, depth), self.expression(kind, depth))
            }
        }
    }

    /// Something that can be assigned a value of this type. It may be narrower, and so need a compound assignment.
    pub fn place(&mut self, kind: Type, depth: u32) -> String {
        if let Some(name) =
            self.variable(|variable| variable.kind == kind && !variable.is_counter).filter(|_| self.one_in(2))
        {
            return name;
        }
        let (fields, node_fields, arrays): (&[&str], &[&str], &[&str]) = match kind {
            Type::Int => {
                (&["intField", "shortField", "charField", "staticInt", "volatileInt"], &["x", "x", "w"], &["bytes"])
            }
            Type::Long => (&["longField"], &["y"], &["longs"]),
            Type::Double => (&["doubleField"], &["z"], &["doubles"]),
            Type::Float => return "floatField".to_owned(),
            Type::Node => return self.pick(&["node", "otherNode", "node.next", "nodes[0]"]).to_owned(),
            Type::IntArray => return "otherInts".to_owned(),
        };
        match self.random.u32(..5) {
            0 => self.pick(fields).to_owned(),
            1 | 2 => format!("{}.{}", self.expression(Type::Node, depth.min(1)), self.pick(node_fields)),
            _ if kind == Type::Int && !self.one_in(4) => {
                format!("{}[{}]", self.leaf(Type::IntArray), self.index(depth))
            }
            _ => format!("{}[{}]", self.pick(arrays), self.index(depth)),
        }
    }

    /// Arrays have eight elements, until a late phase shortens one.
    fn index(&mut self, depth: u32) -> String {
        match (self.variable(|variable| variable.is_counter), self.random.u32(..12)) {
            (Some(counter), 0..=4) => counter,
            (Some(counter), 5) => format!("{counter} + {}", self.pick(&["1", "2", "phase", "-phase"])),
            (_, 6) => format!("{} & 7 + phase", self.expression(Type::Int, depth)),
            (_, 7 | 8) => self.random.u32(..8).to_string(),
            _ => format!("{} & 7", self.expression(Type::Int, depth)),
        }
    }

    pub fn leaf(&mut self, kind: Type) -> String {
        if let Some(name) = self.variable(|variable| variable.kind == kind).filter(|_| !self.one_in(4)) {
            return name;
        }
        let choices: &[&str] = match kind {
            Type::Int => &[
                "0",
                "1",
                "2",
                "3",
                "7",
                "8",
                "31",
                "32",
                "255",
                "1000",
                "(-1)",
                "(-8)",
                "0x7fffffff",
                "0x80000000",
                "intField",
            ],
            Type::Long => &[
                "0L",
                "1L",
                "10L",
                "63L",
                "(-1L)",
                "0xffffffffL",
                "0x9E3779B97F4A7C15L",
                "Long.MIN_VALUE",
                "longField",
            ],
            Type::Float => &["0f", "(-0f)", "1f", "0.1f", "2f", "16777216f", "(-3.5f)", "floatField"],
            Type::Double => &["0.0", "(-0.0)", "1.0", "0.1", "2.0", "1e18", "(-7.25)", "doubleField"],
            Type::Node => &["node", "otherNode"],
            Type::IntArray => &["ints", "otherInts"],
        };
        self.pick(choices).to_owned()
    }

    fn node(&mut self, depth: u32) -> String {
        match self.random.u32(..8) {
            0 => format!("{}.next", self.leaf(Type::Node)),
            1 => format!("nodes[{} & 1]", self.expression(Type::Int, depth)),
            2 => format!("((Node) (Base) {})", self.leaf(Type::Node)),
            3 if self.afford(8) => format!("create({})", self.expression(Type::Int, depth)),
            4..=6 if self.afford(6) => {
                let class = self.pick(&NODE_CLASSES);
                format!("((Node) new {class}({}, {}))", self.expression(Type::Int, depth), self.leaf(Type::Node))
            }
            _ => self.leaf(Type::Node),
        }
    }

    fn array(&mut self, depth: u32) -> String {
        match self.random.u32(..4) {
            0 if self.afford(4) => format!("{}.clone()", self.leaf(Type::IntArray)),
            1 if self.afford(4) => "new int[8]".to_owned(),
            2 if self.afford(10) => {
                format!(
                    "new int[] {{{}, 1, 2, {}, 4, 5, 6, 7}}",
                    self.expression(Type::Int, depth),
                    self.leaf(Type::Int)
                )
            }
            _ => self.leaf(Type::IntArray),
        }
    }

    /// A call of one of the program's own methods, if the budget covers one.
    pub fn call(&mut self, kind: Type, depth: u32) -> Option<String> {
        if kind == Type::Int && self.one_in(2) && self.visit_cost.is_some_and(|cost| self.afford(cost)) {
            return Some(format!(
                "{}.visit({})",
                self.expression(Type::Node, depth),
                self.expression(Type::Int, depth)
            ));
        }
        let helper = self.random.choice(self.helpers).filter(|helper| self.afford(helper.cost))?;
        let arguments = [Type::Int, Type::Long, Type::Node].map(|parameter| self.expression(parameter, depth));
        let cast = if helper.returns == kind { String::new() } else { format!("({}) ", kind.name()) };
        Some(format!("({cast}{}({}))", helper.name, arguments.join(", ")))
    }

    fn library_call(&mut self, kind: Type, depth: u32) -> String {
        let particular: &[&str] = match kind {
            Type::Int => &[
                "Integer.bitCount(#)",
                "Integer.rotateLeft(#, #)",
                "Integer.valueOf(#).intValue()",
                "(~#)",
                "Integer.compare(#, #)",
                "((int) Character.valueOf((char) #))",
                "(a << 7 | a >>> 25)",
                "(a >>> staticInt | a << 32 - staticInt)",
                "(new int[2][# & 3])[1].length",
            ],
            Type::Long => &[
                "Long.reverseBytes(#)",
                "Long.rotateRight(#, 13)",
                "Math.multiplyHigh(#, #)",
                "(~#)",
                "Math.multiplyExact(# >> 8, 1000L)",
                "(# / 16)",
            ],
            Type::Double => &["Math.sqrt(#)", "Math.floor(#)", "Math.rint(#)"],
            _ => &["Math.signum(#)"],
        };
        let template = self.pick(&[&["Math.min(#, #)", "Math.max(#, #)", "Math.abs(#)", "(-#)"], particular].concat());
        fill(template, || self.expression(kind, depth))
    }
}
