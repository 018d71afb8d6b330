//! Removes phis that have one value, and nodes that nothing needs.
//!
//! ```text
//! v2 = Phi v1, v2
//! v3 = Add v2, 1       =>   Return v1
//! Return v2
//! ```

use fixedbitset::FixedBitSet;

use crate::ir::{Graph, Op, StateId, Value};

pub fn run(graph: &mut Graph) {
    replace_needless_phis(graph);
    let live = mark(graph);
    for block in &mut graph.blocks {
        block.phis.retain(|phi| live.contains(phi.index()));
        block.nodes.retain(|node| live.contains(node.index()));
    }
}

/// Drops the nodes that only guide the optimiser.
pub fn strip(graph: &mut Graph) -> bool {
    let base = |index: usize| Some(graph.base(Value(index as u32))).filter(|base| base.index() != index);
    graph.replace_uses(&(0..graph.nodes.len()).map(base).collect::<Vec<_>>());
    graph.nodes.iter_mut().for_each(|node| node.after = None);
    let Graph { nodes, blocks, .. } = graph;
    blocks.iter_mut().for_each(|block| block.nodes.retain(|node| nodes[node.index()].op != Op::LoopEntry));
    run(graph);
    false
}

fn replace_needless_phis(graph: &mut Graph) {
    let mut replacements: Vec<Option<Value>> = vec![None; graph.nodes.len()];
    let phis: Vec<Value> = graph.blocks.iter().flat_map(|block| block.phis.iter().copied()).collect();
    let (mut has_any, mut has_changed) = (false, true);
    while std::mem::take(&mut has_changed) {
        for &phi in &phis {
            let resolve = |mut value: Value| {
                while let Some(replacement) = replacements[graph.base(value).index()] {
                    value = replacement;
                }
                graph.base(value)
            };
            let mut others = graph[phi].inputs.iter().map(|&input| resolve(input)).filter(|&input| input != phi);
            let only = others
                .next()
                .filter(|&first| replacements[phi.index()].is_none() && others.all(|other| other == first));
            if let Some(only) = only {
                // The phi's type may rest on checks on each path, so it stays, as a refinement where it was.
                let is_refined = graph[only].ty.meet(graph[phi].ty) != graph[only].ty
                    && graph[phi].ty.class.is_some() | graph[phi].ty.is_non_null;
                let block = graph[phi].block;
                if is_refined && graph[phi].op == Op::Phi {
                    (graph[phi].op, graph[phi].inputs) = (Op::Refine, [only].into_iter().collect());
                    graph[block].phis.retain(|&other| other != phi);
                    graph[block].nodes.insert(0, phi);
                } else if graph[phi].op == Op::Phi {
                    replacements[phi.index()] = Some(only);
                } else {
                    continue;
                }
                (has_any, has_changed) = (true, true);
            }
        }
    }
    if has_any {
        graph.replace_uses(&replacements);
    }
}

fn mark(graph: &Graph) -> FixedBitSet {
    let mut live = FixedBitSet::with_capacity(graph.nodes.len());
    let mut seen_states = FixedBitSet::with_capacity(graph.states.len());
    let mut visit_state = |mut state: Option<StateId>, work: &mut Vec<Value>| {
        while let Some(id) = state.filter(|id| !seen_states.put(id.index())) {
            work.extend(graph[id].values());
            state = graph[id].caller;
        }
    };
    let mut work: Vec<Value> = graph.scheduled().filter(|&node| !graph[node].op.is_removable()).collect();
    for block in &graph.blocks {
        work.extend(block.terminator.inputs());
        visit_state(block.terminator.state(), &mut work);
    }
    while let Some(value) = work.pop() {
        if !live.put(value.index()) {
            work.extend(graph[value].inputs.iter().copied().chain(graph[value].after));
            visit_state(graph[value].state, &mut work);
        }
    }
    live
}
