//! The optimiser: one table of passes, and the driver that runs, prints and verifies them.

mod addresses;
mod confinement;
mod dead_code;
mod escape;
mod induction;
mod locks;
mod loops;
mod polls;
mod predication;
mod reshape;
mod simplify;
mod vectorize;

use crate::Observer;
use crate::ir::Graph;
use crate::knowledge::Knowledge;

struct Pass {
    name: &'static str,
    /// Says whether it changed anything that simplifying could build on.
    run: fn(&mut Graph, &mut Knowledge) -> bool,
}

const PASSES: &[Pass] = &[
    // The parser's builder has simplified all that it could see, which leaves what depends on loops.
    Pass { name: "phis", run: |graph, _| graph.has_loops() },
    Pass { name: "flatten", run: reshape::flatten },
    // Each round frees the objects that only the previous round's objects held.
    Pass { name: "escape", run: escape::run },
    Pass { name: "escape", run: escape::run },
    Pass { name: "escape", run: escape::run },
    Pass { name: "loops", run: |graph, _| loops::run(graph) },
    Pass { name: "specialize", run: reshape::specialize },
    Pass { name: "polls", run: |graph, _| polls::run(graph) },
    Pass { name: "strip", run: |graph, _| dead_code::strip(graph) },
    Pass { name: "vectorize", run: |graph, _| vectorize::run(graph) },
    Pass { name: "unroll", run: reshape::unroll },
    Pass { name: "addresses", run: |graph, _| graph.has_loops() && addresses::run(graph) },
    Pass { name: "strip", run: |graph, _| graph.has_loops() && dead_code::strip(graph) },
    Pass { name: "locks", run: |graph, _| locks::run(graph) },
    // Its findings name values, so no pass may copy the graph after it.
    Pass { name: "confinement", run: confinement::run },
];

pub fn optimize(graph: &mut Graph, knowledge: &mut Knowledge, observer: &mut Observer) {
    observer.after("parse", graph, knowledge);
    dead_code::run(graph);
    for pass in PASSES {
        if (pass.run)(graph, knowledge) {
            dead_code::run(graph);
            observer.after(pass.name, graph, knowledge);
            *graph = simplify::run(graph, knowledge);
            dead_code::run(graph);
            observer.after("simplify", graph, knowledge);
        }
    }
    observer.after("final", graph, knowledge);
}
