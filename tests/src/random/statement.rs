//! Random statements. Every loop is bounded, and every jump is conditional, so that javac finds no dead code.

use super::scope::{Scope, Type};

const EXPRESSION_DEPTH: u32 = 3;
const MAXIMUM_REPETITIONS: i64 = 24;

impl Scope<'_> {
    /// Statements until the budget is spent, then a result that depends on every variable.
    pub fn body(&mut self) -> String {
        let mut lines = Vec::new();
        while self.afford(2) {
            lines.push(self.statement(3));
        }
        let digest = self.variables.iter().fold("0L".to_owned(), |sum, variable| {
            let name = &variable.name;
            match variable.kind {
                Type::Int | Type::Long => format!("({sum}) * 31 + {name}"),
                Type::Float | Type::Double => format!("({sum}) * 31 + bits({name})"),
                Type::Node => format!("({sum}) * 31 + {name}.x"),
                Type::IntArray => format!("({sum}) * 31 + {name}[3]"),
            }
        });
        lines.push(format!("return ({}) ({digest});", self.returns.name()));
        braces(&lines)
    }

    fn block(&mut self, depth: u32) -> String {
        self.block_from(Vec::new(), depth)
    }

    fn block_from(&mut self, mut lines: Vec<String>, depth: u32) -> String {
        let outer = self.variables.len();
        for index in 0..self.random.u32(1..=4) {
            if self.afford(2) || index == 0 {
                lines.push(self.statement(depth));
            }
        }
        self.variables.truncate(outer);
        braces(&lines)
    }

    fn statement(&mut self, depth: u32) -> String {
        let Some(depth) = depth.checked_sub(1).filter(|_| self.budget > 0 && self.one_in(2)) else {
            return self.simple_statement();
        };
        match self.random.u32(..13) {
            0 | 1 => format!("if ({}) {}", self.condition(2), self.block(depth)),
            2 | 3 => format!("if ({}) {} else {}", self.condition(2), self.block(depth), self.block(depth)),
            4 => self.switch(depth),
            5 | 6 => self.try_statement(depth),
            7 => format!("synchronized ({}) {}", self.expression(Type::Node, 1), self.block(depth)),
            8 => self.boxing(depth),
            _ => self.loop_statement(depth),
        }
    }

    fn simple_statement(&mut self) -> String {
        let number = self.pick(&Type::NUMBERS);
        match self.random.u32(..20) {
            0..=4 => {
                let kind = self.pick(&[number, number, number, Type::Node, Type::IntArray]);
                let value = self.expression(kind, EXPRESSION_DEPTH);
                format!("{} {} = {value};", kind.name(), self.declare(kind, false))
            }
            5 | 6 => {
                let kind = self.pick(&[Type::Node, Type::Node, Type::IntArray, Type::Long, Type::Double]);
                format!("{} = {};", self.place(kind, 1), self.expression(kind, EXPRESSION_DEPTH))
            }
            7 | 8 => self.jump(),
            9 if self.afford(4) => {
                let (from, to, length) = (self.leaf(Type::IntArray), self.leaf(Type::IntArray), self.leaf(Type::Int));
                format!(
                    "System.arraycopy({from}, {}, {to}, {}, {length} & 3);",
                    self.random.u32(..5),
                    self.random.u32(..5)
                )
            }
            10..=12 => {
                let value = self.call(number, 1).unwrap_or_else(|| self.leaf(number));
                format!("{} += {value};", self.place(number, 1))
            }
            _ => {
                let (operator, right) = self.operation(number, EXPRESSION_DEPTH - 1);
                format!("{} {operator}= {right};", self.place(number, 1))
            }
        }
    }

    /// A box that is live through a block. Only a late phase looks at more than its number.
    fn boxing(&mut self, depth: u32) -> String {
        let (class, kind) = self.pick(&[("Integer", Type::Int), ("Long", Type::Long)]);
        self.names += 1;
        let (name, phase) = (format!("box{}", self.names), self.random.u32(1..=4));
        braces(&[
            format!("{class} {name} = {};", self.expression(kind, 1)),
            self.block(depth),
            format!("longField += phase >= {phase} && {name} == {class}.valueOf({name}) ? 1 : {name};"),
        ])
    }

    fn jump(&mut self) -> String {
        let condition = self.condition(1);
        if self.loop_depth > 0 && !self.one_in(3) {
            let label = self.random.u32(..self.loop_depth);
            return format!("if ({condition}) {} loop{label};", self.pick(&["break", "continue"]));
        }
        let rarely = format!("({} & 15) == 5 && {condition}", self.leaf(Type::Int));
        if self.one_in(2) {
            return format!("if ({rarely}) throw new Signal({});", self.leaf(Type::Int));
        }
        format!("if ({rarely}) return {};", self.expression(self.returns, 1))
    }

    fn loop_statement(&mut self, depth: u32) -> String {
        let trips = self.random.i64(2..=8).min(MAXIMUM_REPETITIONS / self.repetitions);
        if trips < 2 {
            return self.simple_statement();
        }
        let (limit, array) = (self.leaf(Type::Int), self.leaf(Type::IntArray));
        let (outer_variables, outer_repetitions) = (self.variables.len(), self.repetitions);
        let stretches = self.loop_depth == 0 && self.one_in(4) && std::mem::take(&mut self.may_stretch);
        // A stretched loop's counter soon passes every array's end, so the body does not get to see it.
        let i = if stretches { "turn".to_owned() } else { self.declare(Type::Int, true) };
        let header = match self.random.u32(..6) {
            _ if stretches => format!("int {i} = 0; {i} < {trips} + stretch; {i}++"),
            0 => format!("int {i} = {}; {i} >= 0; {i}--", trips - 1),
            1 => format!("int {i} = 0, end{i} = {limit} % {trips}; {i} <= end{i}; {i}++"),
            2 => format!("int {i} = 1; {i} < {trips} + phase; {i} += 2"),
            3 if trips > 5 => format!("int {i} = 0; {i} < {array}.length; {i}++"),
            _ => format!("int {i} = 0; {i} < {trips}; {i}++"),
        };
        let label = self.loop_depth;
        (self.loop_depth, self.repetitions) = (label + 1, outer_repetitions * trips);
        let body = self.block(depth);
        (self.loop_depth, self.repetitions) = (label, outer_repetitions);
        self.variables.truncate(outer_variables);
        format!("loop{label}: for ({header}) {body}")
    }

    fn switch(&mut self, depth: u32) -> String {
        let step = self.pick(&[1, 1, 100]);
        let key = format!("({} % 5) * {step}", self.expression(Type::Int, 2));
        let labels =
            (-1..self.random.i32(1..4)).map(|case| format!("case {}", case * step)).chain(["default".to_owned()]);
        let arms: Vec<String> = labels
            .map(|label| format!("{label}: {}{}", self.block(depth), self.pick(&[" break;", " break;", ""])))
            .collect();
        format!("switch ({key}) {}", braces(&arms))
    }

    fn try_statement(&mut self, depth: u32) -> String {
        let code = self.leaf(Type::Int);
        let throwing = format!("if (({code} & 7) == 3) throw new Signal({code});");
        let start = if self.one_in(2) { vec![throwing] } else { Vec::new() };
        let mut text = format!("try {}", self.block_from(start, depth));
        let catches = !self.one_in(4);
        if catches {
            self.names += 1;
            let name = format!("thrown{}", self.names);
            let class =
                self.pick(&["Signal", "RuntimeException", "Signal | ArithmeticException | IndexOutOfBoundsException"]);
            let start = if class == "Signal" { vec![format!("intField += {name}.code;")] } else { Vec::new() };
            text += &format!(" catch ({class} {name}) {}", self.block_from(start, 0));
        }
        if !catches || self.one_in(3) {
            text += &format!(" finally {}", self.block(0));
        }
        text
    }
}

pub fn braces(lines: &[String]) -> String {
    let indented: String = lines.iter().flat_map(|line| line.lines()).map(|line| format!("    {line}\n")).collect();
    format!("{{\n{indented}}}")
}
