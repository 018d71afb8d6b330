//! What the generator knows at a point in a method: the variables in scope, and how much work is left to spend.

use fastrand::Rng;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Type {
    Int,
    Long,
    Float,
    Double,
    Node,
    IntArray,
}

impl Type {
    /// Each as often as it should be picked.
    pub const NUMBERS: [Self; 7] = [Self::Int, Self::Int, Self::Int, Self::Long, Self::Long, Self::Float, Self::Double];

    pub fn name(self) -> &'static str {
        match self {
            Self::Int => "int",
            Self::Long => "long",
            Self::Float => "float",
            Self::Double => "double",
            Self::Node => "Node",
            Self::IntArray => "int[]",
        }
    }
}

pub struct Variable {
    pub name: String,
    pub kind: Type,
    /// A loop's counter is never assigned, so that every loop ends.
    pub is_counter: bool,
}

/// A method `name(int, long, Node)` that later methods may call.
pub struct Helper {
    pub name: String,
    pub returns: Type,
    pub cost: i64,
}

pub struct Scope<'a> {
    pub random: &'a mut Rng,
    pub variables: Vec<Variable>,
    pub helpers: &'a [Helper],
    /// The cost of a virtual call, or `None` inside `visit` itself, so that nothing recurses.
    pub visit_cost: Option<i64>,
    pub returns: Type,
    /// The operations that one call of the method may still perform.
    pub budget: i64,
    /// How often the code at this point runs in one call.
    pub repetitions: i64,
    pub loop_depth: u32,
    /// Whether a loop here may be the one that runs long enough for on-stack replacement.
    pub may_stretch: bool,
    pub names: u32,
}

impl Scope<'_> {
    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    pub fn one_in(&mut self, chances: u32) -> bool {
        self.random.u32(..chances) == 0
    }

    /// Charges for an operation if the budget covers it.
    pub fn afford(&mut self, cost: i64) -> bool {
        let affordable = cost * self.repetitions <= self.budget;
        if affordable {
            self.budget -= cost * self.repetitions;
        }
        affordable
    }

    pub fn declare(&mut self, kind: Type, is_counter: bool) -> String {
        self.names += 1;
        let name = format!("{}{}", if is_counter { 'i' } else { 'v' }, self.names);
        self.variables.push(Variable { name: name.clone(), kind, is_counter });
        name
    }

    pub fn variable(&mut self, fits: impl Fn(&Variable) -> bool) -> Option<String> {
        let candidates: Vec<&Variable> = self.variables.iter().filter(|variable| fits(variable)).collect();
        self.random.choice(candidates).map(|variable| variable.name.clone())
    }
}
