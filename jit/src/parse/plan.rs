//! The order in which to parse a method's blocks: each after all that lead to it, but for the back edges of loops.
//!
//! A loop that can be entered in several places, as an OSR entry or a coroutine can cause, gets a copy of its body for the
//! other entries. So the graph's loops always have one header.

use merapi_runtime::classfile::flow::{Blocks, Liveness, LocalSet};

use crate::Decline;

/// A basic block, or a copy of one.
#[derive(Clone)]
pub struct Step {
    pub block: usize,
    /// The steps that it leads to, handlers included.
    successors: Vec<usize>,
    /// The loop that is being arranged, if the step is in it.
    region: usize,
    /// For a loop header, the locals that the loop writes.
    pub loop_stores: Option<LocalSet>,
}

pub struct Plan {
    pub steps: Vec<Step>,
    pub order: Vec<usize>,
}

impl Plan {
    pub fn new(blocks: &Blocks, liveness: &Liveness, entry: usize) -> Result<Plan, Decline> {
        let step = |block: usize| {
            let handlers = blocks.handlers(block).map(|handler| blocks.index_at(handler.target.into()));
            let successors = blocks.successors(block).iter().copied().chain(handlers).collect();
            Step { block, successors, region: 0, loop_stores: None }
        };
        let mut plan = Plan { steps: (0..blocks.len()).map(step).collect(), order: Vec::new() };
        match plan.steps.iter().all(|step| step.successors.iter().all(|&next| next > step.block)) {
            true => plan.order.extend(entry..blocks.len()),
            false => plan.arrange(entry, 0, liveness, blocks.len() * 8 + 64)?,
        }
        Ok(plan)
    }

    /// The step that `from` goes to for `block`.
    pub fn successor(&self, from: usize, block: usize) -> usize {
        let found = self.steps[from].successors.iter().find(|&&next| self.steps[next].block == block);
        *found.expect("control follows the edges of the flow graph")
    }

    /// Orders a region. Unless it is the whole method, it is a loop with `start` as its header.
    fn arrange(&mut self, start: usize, region: usize, liveness: &Liveness, limit: usize) -> Result<(), Decline> {
        let mut components = self.components(start, region);
        while self.split_one_loop(&components) {
            if self.steps.len() > limit {
                return Err(Decline::Size);
            }
            components = self.components(start, region);
        }
        for component in components {
            let header = component[0];
            let is_own_header = region != 0 && header == start;
            if component.len() == 1 && (is_own_header || !self.steps[header].successors.contains(&header)) {
                self.order.push(header);
                continue;
            }
            let mut stores = LocalSet::new();
            for &member in &component {
                stores.union_with(&liveness.stored_in(self.steps[member].block));
                self.steps[member].region = header + 1;
            }
            self.steps[header].loop_stores = Some(stores);
            self.arrange(header, header + 1, liveness, limit)?;
        }
        Ok(())
    }

    /// If a component is entered other than at its first step, sends those entries to a copy of the rest of it.
    fn split_one_loop(&mut self, components: &[Vec<usize>]) -> bool {
        let mut inside = vec![None; self.steps.len()];
        for (index, component) in components.iter().enumerate() {
            component[1..].iter().for_each(|&member| inside[member] = Some(index));
        }
        let members =
            || components.iter().enumerate().flat_map(|(index, each)| each.iter().map(move |&step| (index, step)));
        let side_entry = |(own, step): (usize, usize)| {
            self.steps[step].successors.iter().find_map(|&next| inside[next].filter(|&other| other != own))
        };
        let Some(entered) = members().find_map(side_entry) else { return false };
        let (body, first_copy) = (&components[entered][1..], self.steps.len());
        body.iter().for_each(|&member| self.steps.push(self.steps[member].clone()));
        let outsiders = members().filter(|&(own, _)| own != entered).map(|(_, step)| step);
        for step in outsiders.chain(first_copy..self.steps.len()) {
            for next in self.steps[step].successors.iter_mut().filter(|next| inside.get(**next) == Some(&Some(entered)))
            {
                *next = first_copy + body.iter().position(|member| member == next).unwrap_or_default();
            }
        }
        true
    }

    /// The strongly connected components of a region in topological order, each with the step that was reached first in front.
    fn components(&self, start: usize, region: usize) -> Vec<Vec<usize>> {
        const FINISHED: usize = usize::MAX;
        // Gabow's path-based search: a step's number is its place on `open`, plus one.
        let mut numbers = vec![0; self.steps.len()];
        let (mut open, mut roots, mut found) = (vec![start], vec![1], Vec::new());
        let mut search = vec![(start, 0)];
        numbers[start] = 1;
        while let Some((step, edge)) = search.pop() {
            let Some(&next) = self.steps[step].successors.iter().rev().nth(edge) else {
                if roots.pop_if(|root| *root == numbers[step]).is_some() {
                    let component = open.split_off(numbers[step] - 1);
                    component.iter().for_each(|&member| numbers[member] = FINISHED);
                    found.push(component);
                }
                continue;
            };
            search.push((step, edge + 1));
            if self.steps[next].region != region || region != 0 && next == start {
                continue;
            }
            if numbers[next] == 0 {
                open.push(next);
                numbers[next] = open.len();
                roots.push(open.len());
                search.push((next, 0));
            }
            while roots.pop_if(|root| *root > numbers[next]).is_some() {}
        }
        found.reverse();
        found
    }
}
