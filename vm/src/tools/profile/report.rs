//! A profile as a page, and as the collapsed stacks that other tools read.

use std::fmt::Write;

use serde_json::json;

use super::tree::{Node, Tier, Tree};
use crate::tools::{page, printable};

/// A line is the frames, outermost first with semicolons between, and then a count.
pub fn collapsed(tree: &Tree) -> String {
    let (names, mut stack, mut text) = (tree.names(), Vec::new(), String::new());
    for node in tree.in_order() {
        // The marks by which flame graph tools colour Java frames.
        let mark = match node.tier {
            Tier::Interpreted => "_[0]",
            Tier::Compiled => "_[j]",
            Tier::Inlined => "_[i]",
            Tier::Native | Tier::Vm => "",
        };
        stack.truncate(node.depth);
        stack.push(printable(names[node.name]).replace(';', "?") + mark);
        if node.own > 0 {
            let _ = writeln!(text, "{} {}", stack.join(";"), node.own);
        }
    }
    text
}

pub fn flame_graph(tree: &Tree, interval_milliseconds: u32) -> String {
    let row = |node: &Node| [node.depth as u64, node.name as u64, node.tier as u64, node.own, node.total];
    let nodes: Vec<_> = tree.in_order().iter().map(row).collect();
    let data = json!({ "interval": interval_milliseconds, "names": tree.names(), "nodes": nodes });
    // Only a `<` could end the script element, and the script sets names as text.
    let data = data.to_string().replace('<', "\\u003c");
    let (body, script) = (include_str!("flame_graph.html"), include_str!("flame_graph.js"));
    page("Profile", &format!("{body}<script>\nconst profile = {data};\n{script}</script>\n"))
}
