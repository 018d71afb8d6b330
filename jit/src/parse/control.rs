//! Branches, switches and returns.

use merapi_runtime::classfile::Kind;
use merapi_runtime::classfile::bytecode::{self, Condition as Relation, Instruction, Switch};
use merapi_runtime::profile::{Reason, SiteProfile};

use super::Parser;
use crate::arch;
use crate::build::{Edge, Path};
use crate::ir::{Condition, Node, Op, Order, Terminator, Type, Value};

/// A case of a switch that is taken at least this often is tested first.
const DOMINANT_CASE: f32 = 0.6;

impl Parser<'_, '_, '_, '_> {
    /// Splits the path, with `share` of it going where the condition holds.
    pub(super) fn fork(&mut self, condition: Condition, share: f32) -> [Option<Path>; 2] {
        let frequency = self.builder.frequency();
        self.builder.branch(condition, [frequency * share, frequency * (1.0 - share)])
    }

    /// Runs `action` on a path, if there is one, and leaves the variables as they were.
    pub(super) fn along<T>(&mut self, path: Option<Path>, action: impl FnOnce(&mut Self) -> T) {
        let Some(path) = path else { return };
        let (variables, bci) = (self.variables.clone(), self.bci);
        self.builder.resume(path);
        action(self);
        (self.variables, self.bci) = (variables, bci);
    }

    pub(super) fn continue_on(&mut self, path: Option<Path>) -> Option<()> {
        path.map(|path| self.builder.resume(path))
    }

    pub(super) fn compare_with_zero(&mut self, relation: Relation, target: u32) -> Option<()> {
        let value = self.peek(1);
        let zero = self.builder.constant(self.builder.graph.kind(value), 0);
        self.branch(self.builder.relation(relation, value, zero), 1, target)
    }

    pub(super) fn branch(&mut self, condition: Condition, operands: usize, target: u32) -> Option<()> {
        let (taken, not_taken) = match self.profile() {
            Some(site @ &SiteProfile::Branch { taken, not_taken }) => [taken, not_taken]
                .map(|count| if self.is_stale(count, site.count(), Reason::Unreached) { 0 } else { count })
                .into(),
            _ => (1, 1),
        };
        if (taken == 0 || not_taken == 0) && self.may_bet(Reason::Unreached) && self.builder.decide(condition).is_none()
        {
            if taken == not_taken {
                return self.leave(Reason::Unreached);
            }
            self.guard(condition.negated_if(taken == 0), Reason::Unreached)?;
        }
        self.discard(operands);
        let [yes, no] = self.fork(condition, (taken as f32 + 0.5) / (taken as f32 + not_taken as f32 + 1.0));
        self.along(yes, |parser| parser.flow_to(target));
        self.continue_on(no)
    }

    pub(super) fn switch(&mut self, switch: Switch<'_>) -> Option<()> {
        let key = self.peek(1);
        let mut counts = match self.profile() {
            Some(SiteProfile::Switch(counts)) if self.builder.graph.integer(key).is_none() => counts.clone(),
            _ => vec![1; switch.len() + 1],
        };
        let prunes = self.may_bet(Reason::Unreached);
        let total = counts.iter().map(|&count| count as f32).sum::<f32>() + 1.0;
        let dominant = switch.cases().zip(&mut counts).find(|(_, count)| **count as f32 >= DOMINANT_CASE * total);
        if let Some(((case, target), count)) = dominant.filter(|_| self.has_profile()) {
            let (case, share) = (self.builder.int(case), *count as f32 / total);
            let [yes, no] = self.fork(self.builder.relation(Relation::Eq, key, case), share);
            self.along(yes, |parser| parser.take_case(Some(target)));
            self.continue_on(no)?;
            *count = 0;
        }
        // `None` stands for every target that has never been taken.
        let destinations = switch.cases().map(|case| case.1).chain([switch.default()]).zip(&counts);
        let mut weights: std::collections::BTreeMap<u32, f32> = Default::default();
        destinations.for_each(|(target, &count)| *weights.entry(target).or_default() += count as f32);
        let kept = |target: u32| Some(target).filter(|target| weights[target] > 0.0 || !prunes);
        let default = kept(switch.default());
        let mut targets: Vec<Option<u32>> =
            switch.cases().map(|case| kept(case.1)).filter(|&each| each != default).collect();
        targets.sort_unstable();
        targets.dedup();
        let cases = switch
            .cases()
            .filter_map(|(case, target)| Some((case, targets.binary_search(&kept(target)).ok()? as u32)))
            .collect();
        targets.push(default);
        let frequency =
            |target: &Option<u32>| self.builder.frequency() * (target.map_or(0.0, |t| weights[&t]) + 0.01) / total;
        let frequencies: Vec<f32> = targets.iter().map(frequency).collect();
        for (path, target) in self.builder.switch(key, cases, &frequencies).into_iter().zip(targets) {
            self.along(path, |parser| parser.take_case(target));
        }
        None
    }

    fn take_case(&mut self, target: Option<u32>) -> Option<()> {
        let Some(target) = target else { return self.leave(Reason::Unreached) };
        self.discard(1);
        self.flow_to(target);
        None
    }

    /// If an inlined method returns at `bci`, does so without first joining other paths, whose results may differ in
    /// ways that the caller can use.
    pub(super) fn return_from(&mut self, bci: u32) -> bool {
        let Some((Instruction::Return(kind), _)) = bytecode::decode(self.analysis.code.bytecode, bci) else {
            return false;
        };
        let is_worthwhile = self.context.caller.is_some() && !self.method.access.is_synchronized();
        is_worthwhile && self.finish(kind).is_none()
    }

    pub(super) fn finish(&mut self, kind: Option<Kind>) -> Option<()> {
        let result = kind.map(|kind| self.pop(kind)).map(|value| self.builder.narrow(value, self.method.return_type()));
        if !arch::ORDERS_STORES && self.method.freezes_final_fields() {
            self.builder.node(Op::Fence(Order::Release), &[], Type::VOID);
        }
        self.exit_method_monitor();
        match self.context.caller {
            Some(_) => self.returns.extend(self.builder.suspend(vec![result])),
            None => self.builder.terminate(Terminator::Return(result)),
        }
        None
    }

    pub(super) fn exit_method_monitor(&mut self) {
        if let Some(object) = self.variables[self.monitor_position()] {
            self.builder.add(Node::new(Op::MonitorExit, &[object], Type::VOID));
        }
    }

    /// Puts the path aside as one outcome of the current instruction.
    pub(super) fn outcome(&mut self, result: Option<Value>) -> Option<Edge> {
        self.builder.suspend(vec![result])
    }

    /// Goes on after an instruction that has popped its operands and ended on several paths. If a branch on the result
    /// comes next, each path takes it by itself, which folds it for those whose result is constant.
    pub(super) fn conclude(&mut self, outcomes: Vec<Edge>) -> Option<()> {
        let Parser { analysis, .. } = *self;
        let block = analysis.plan.steps[self.step].block;
        let next = bytecode::instructions_from(analysis.code.bytecode, self.bci).nth(1);
        let next = next.filter(|&(bci, _)| bci < analysis.blocks.end(block));
        let is_constant =
            |edge: &Edge| edge.variables[0].is_some_and(|result| self.builder.graph[result].op.is_constant());
        if let Some((bci, Instruction::IfZero(relation, target) | Instruction::IfNull(relation, target))) = next
            && outcomes.len() > 1
            && outcomes.iter().any(is_constant)
        {
            for Edge { path, variables } in outcomes {
                self.along(Some(path), |parser| {
                    parser.bci = bci;
                    parser.push(variables[0]?);
                    parser.compare_with_zero(relation, target).map(|()| parser.flow_to(analysis.blocks.end(block)))
                });
            }
            return None;
        }
        self.builder.merge(outcomes)?.into_iter().flatten().for_each(|result| self.push(result));
        Some(())
    }
}
