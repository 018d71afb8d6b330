//! Samples, merged into a tree of calls.

use foldhash::HashMap;

/// How a frame was being run. The page knows these by number.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Tier {
    Interpreted,
    Compiled,
    Inlined,
    Native,
    Vm,
}

/// A frame with its caller, which is the index of a node.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Call {
    caller: Option<usize>,
    name: usize,
    tier: Tier,
}

#[derive(Default)]
pub struct Tree {
    /// Each with its index.
    names: HashMap<String, usize>,
    indices: HashMap<Call, usize>,
    /// Each with the samples that ended in it, and those that passed through it or ended in it.
    nodes: Vec<(Call, u64, u64)>,
}

pub struct Node {
    pub depth: usize,
    /// An index into [`Tree::names`].
    pub name: usize,
    pub tier: Tier,
    pub own: u64,
    pub total: u64,
}

impl Tree {
    /// Counts a stack, which is given outermost first.
    pub fn add(&mut self, stack: impl Iterator<Item = (String, Tier)>, count: u32) {
        let mut caller = None;
        for (name, tier) in stack.take_while(|_| count > 0) {
            let next_name = self.names.len();
            let call = Call { caller, name: *self.names.entry(name).or_insert(next_name), tier };
            let index = *self.indices.entry(call).or_insert_with(|| {
                self.nodes.push((call, 0, 0));
                self.nodes.len() - 1
            });
            self.nodes[index].2 += u64::from(count);
            caller = Some(index);
        }
        caller.inspect(|&innermost| self.nodes[innermost].1 += u64::from(count));
    }

    pub fn names(&self) -> Vec<&str> {
        let mut names = vec![""; self.names.len()];
        self.names.iter().for_each(|(name, &index)| names[index] = name);
        names
    }

    /// Each node before its callees, and those in order of name.
    pub fn in_order(&self) -> Vec<Node> {
        let (names, mut callees) = (self.names(), HashMap::<_, Vec<usize>>::default());
        self.nodes.iter().enumerate().for_each(|(index, node)| callees.entry(node.0.caller).or_default().push(index));
        let mut last_first = |caller, depth| {
            let mut indices = callees.remove(&caller).unwrap_or_default();
            indices.sort_by_key(|&index| (names[self.nodes[index].0.name], self.nodes[index].0.tier));
            indices.into_iter().rev().map(move |index| (index, depth))
        };
        let (mut pending, mut ordered): (Vec<_>, _) = (last_first(None, 0).collect(), Vec::new());
        while let Some((index, depth)) = pending.pop() {
            let (Call { name, tier, .. }, own, total) = self.nodes[index];
            ordered.push(Node { depth, name, tier, own, total });
            pending.extend(last_first(Some(index), depth + 1));
        }
        ordered
    }
}
