//! Moves a constant that is added to an index into the offset of the access.
//!
//! ```text
//! v2 = Add v1, 1                  =>   v3 = Load int +20 v0, v1
//! v3 = Load int +16 v0, v2
//! ```

use crate::ir::{Graph, Op};

const MAX_DISTANCE: u64 = 1024;

pub fn run(graph: &mut Graph) -> bool {
    for value in graph.scheduled().collect::<Vec<_>>() {
        let Some((index, ahead)) = graph[value].inputs.get(1).map(|&index| graph.split_constant(index)) else {
            continue;
        };
        // Only an int can be known not to be negative. Nor is the sum, so it has not wrapped.
        let is_exact = graph[index].ty.min >= 0 && ahead.unsigned_abs() < MAX_DISTANCE;
        let node = &mut graph[value];
        if let Op::Load(access) | Op::Store(access) = &mut node.op
            && let Some(scale) = access.scale.filter(|_| is_exact)
        {
            access.offset += (ahead as i32) << scale;
            node.inputs[1] = index;
        }
    }
    false
}
