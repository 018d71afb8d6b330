//! A random subclass of `tests/random/Program.java`: a class hierarchy, helper methods, and the entries.

use fastrand::Rng;

use super::scope::{Helper, Scope, Type, Variable};
use super::statement::braces;

pub const ENTRIES: usize = 4;

// Budgets, in operations for each call.
const VISIT_BUDGET: i64 = 14;
const ENTRY_BUDGET: i64 = 280;

pub fn generate(class: &str, seed: u64) -> String {
    let random = &mut Rng::with_seed(seed);
    let mut members = node_classes(random);
    let mut helpers = Vec::new();
    for index in 0..random.u32(2..=4) {
        let (name, returns, cost) = (format!("helper{index}"), Type::NUMBERS[random.usize(..7)], random.i64(8..50));
        let modifier = ["", "private ", "final ", "synchronized "][random.usize(..4)];
        let mut scope = scope(random, &[("a", Type::Int), ("b", Type::Long), ("n", Type::Node)], returns, cost);
        scope.helpers = &helpers;
        members.push(format!("{modifier}{} {name}(int a, long b, Node n) {}", returns.name(), scope.body()));
        helpers.push(Helper { name, returns, cost });
    }
    for index in 0..ENTRIES - 1 {
        let mut scope =
            scope(random, &[("a", Type::Int), ("b", Type::Long), ("c", Type::Double)], Type::Long, ENTRY_BUDGET);
        (scope.helpers, scope.may_stretch) = (&helpers, index == 0);
        members.push(format!("long entry{index}(int a, long b, double c) {}", scope.body()));
    }
    let sweeps = scope(random, &[], Type::Long, 0).sweeps();
    members.push(format!("long entry{}(int a, long b, double c) {sweeps}", ENTRIES - 1));
    format!("class {class} extends Program {}\n", braces(&members))
}

/// Three classes with a `visit` of their own or an inherited one, and a fourth that is loaded only in a late phase.
fn node_classes(random: &mut Rng) -> Vec<String> {
    let parents =
        [("Base", "Node"), ("Left", "Base"), ("Right", ["Base", "Left"][random.usize(..2)]), ("Late", "Base")];
    let mut members = Vec::new();
    for (class, parent) in parents {
        let start =
            if parent == "Node" { "x = a; y = a * 3L; next = n == null ? this : n;" } else { "super(a, n); w++;" };
        let mut lines = vec![format!("{class}(int a, Node n) {{ {start} }}")];
        if parent == "Node" || class == "Late" || random.bool() {
            let own_state = [("a", Type::Int), ("x", Type::Int), ("y", Type::Long), ("z", Type::Double)];
            let mut scope = scope(random, &own_state, Type::Int, VISIT_BUDGET);
            scope.visit_cost = None;
            lines.push(format!("int visit(int a) {}", scope.body()));
        }
        members.push(format!("class {class} extends {parent} {}", braces(&lines)));
    }
    // The cast through Object keeps the verifier from loading Late.
    members.push(format!(
        "Node create(int kind) {{\n    if (phase >= {} && (kind & 4) != 0) return (Node) (Object) new Late(kind, null);\n    \
         int which = kind & {};\n    \
         return which == 0 ? new Base(kind, null) : which == 1 ? new Left(kind, null) : new Right(kind, null);\n}}",
        random.u32(1..=4),
        [0, 1, 3][random.usize(..3)],
    ));
    members
}

fn scope<'a>(random: &'a mut Rng, parameters: &[(&str, Type)], returns: Type, budget: i64) -> Scope<'a> {
    let variable = |&(name, kind): &(&str, Type)| Variable { name: name.to_owned(), kind, is_counter: false };
    Scope {
        random,
        variables: parameters.iter().map(variable).collect(),
        helpers: &[],
        visit_cost: Some(VISIT_BUDGET),
        returns,
        budget,
        repetitions: 1,
        loop_depth: 0,
        may_stretch: false,
        names: 0,
    }
}
