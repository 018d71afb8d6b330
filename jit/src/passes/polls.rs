//! Drops the polls that no safepoint would wait long for: at the entry of a method that calls none, and in an innermost
//! loop that counts an int and calls nothing.

use merapi_runtime::code::ENTRY_BCI;

use super::induction;
use crate::ir::{BlockId, Graph, Op, Value};

pub fn run(graph: &mut Graph) -> bool {
    if !graph.scheduled().any(|node| graph[node].op.is_call()) {
        remove_poll(graph, BlockId::ENTRY, |graph, poll| {
            graph[poll].state.is_some_and(|state| graph[state].bci == ENTRY_BCI)
        });
    }
    for header in graph.block_ids() {
        let Some(the_loop) = graph.loop_at(header) else { continue };
        let is_bounded = induction::recognize(graph, &the_loop).is_some_and(|counted| counted.cannot_wrap(graph));
        if is_bounded && the_loop.is_innermost(graph) && !the_loop.has_calls(graph) {
            remove_poll(graph, header, |_, _| true);
        }
    }
    false
}

fn remove_poll(graph: &mut Graph, block: BlockId, is_wanted: impl Fn(&Graph, Value) -> bool) {
    if let Some(position) =
        graph[block].nodes.iter().position(|&node| graph[node].op == Op::Poll && is_wanted(graph, node))
    {
        graph[block].nodes.remove(position);
    }
}
