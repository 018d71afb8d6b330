//! Keeps a monitor that would be left and entered again, with nothing in between that could see it free.
//!
//! ```text
//! MonitorExit v0
//! v2 = Add v1, 1      =>   v2 = Add v1, 1
//! MonitorEnter v0
//! ```

use crate::ir::{Graph, Op, Value};

pub fn run(graph: &mut Graph) -> bool {
    for block in graph.block_ids() {
        let mut kept: Vec<Value> = Vec::new();
        // The monitor that was entered last, and the place of an exit that may yet be dropped.
        let (mut held, mut leaving): (Option<Value>, Option<usize>) = (None, None);
        for value in std::mem::take(&mut graph[block].nodes) {
            let node = &graph[value];
            let object = node.inputs.first().copied();
            match (node.op, leaving) {
                (Op::MonitorEnter, Some(place)) if Some(graph[kept[place]].inputs[0]) == object => {
                    kept.remove(place);
                    (held, leaving) = (object, None);
                    continue;
                }
                (Op::MonitorEnter, _) => (held, leaving) = (object, None),
                // Bytecode may leave a monitor that it does not hold, which must throw.
                (Op::MonitorExit, _) => leaving = (held.take() == object || node.exit.is_none()).then_some(kept.len()),
                (op, _) if op.is_call() => (held, leaving) = (None, None),
                _ if node.state.is_some() => leaving = None,
                _ => {}
            }
            kept.push(value);
        }
        graph[block].nodes = kept;
    }
    false
}
