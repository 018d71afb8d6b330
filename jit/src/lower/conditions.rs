//! Branches, guards, polls and subtype checks.

use cranelift_codegen::ir::condcodes::{CondCode, FloatCC, IntCC};
use cranelift_codegen::ir::{self as clif, InstBuilder, types};
use merapi_runtime::class_layout::{COMPONENT, DISPLAY};
use merapi_runtime::classfile::Kind;
use merapi_runtime::code::SymbolId;
use merapi_runtime::thread::offsets;

use super::{Lowering, POINTER, TRUSTED};
use crate::artifact::Target;
use crate::ir::{Comparison, Condition, Node};
use crate::leaves::slow_paths::SlowPath;

pub(super) fn condition_codes(comparison: Comparison) -> (IntCC, FloatCC) {
    match comparison {
        Comparison::Equal => (IntCC::Equal, FloatCC::Equal),
        Comparison::Less => (IntCC::SignedLessThan, FloatCC::LessThan),
        Comparison::LessOrEqual => (IntCC::SignedLessThanOrEqual, FloatCC::LessThanOrEqual),
        Comparison::Below => (IntCC::UnsignedLessThan, FloatCC::LessThan),
        other => panic!("{other:?} needs a branch"),
    }
}

impl Lowering<'_> {
    /// Goes on in a new block if `flag` is not zero, and else to `otherwise`.
    pub(super) fn continue_if(&mut self, flag: clif::Value, otherwise: clif::Block) {
        let next = self.builder.create_block();
        self.ins().brif(flag, next, &[], otherwise, &[]);
        self.switch_to(next);
    }

    /// The flag of a comparison of two numbers or references.
    fn flag(&mut self, Condition { test, left, right }: Condition) -> clif::Value {
        let (is_float, left, right) =
            (matches!(self.graph.kind(left), Kind::Float | Kind::Double), self.get(left), self.get(right));
        let (integer, float) = condition_codes(test.comparison);
        match (is_float, test.is_negated) {
            // Cranelift lacks the unordered comparisons on some processors.
            (true, true) => {
                let flag = self.ins().fcmp(float, left, right);
                self.ins().bxor_imm_u(flag, 1)
            }
            (true, false) => self.ins().fcmp(float, left, right),
            (false, is_negated) => {
                self.ins().icmp(if is_negated { integer.complement() } else { integer }, left, right)
            }
        }
    }

    pub(super) fn select(&mut self, node: &Node) -> clif::Value {
        let condition = node.condition().expect("a select has a condition");
        let (yes, no) = (node.inputs[2], node.inputs[3]);
        match (self.graph.kind(yes), self.graph.integer(yes), self.graph.integer(no)) {
            (Kind::Int, Some(one @ (0 | 1)), Some(other)) if other == 1 - one => {
                let flag = self.flag(condition.negated_if(one == 0));
                self.ins().uextend(types::I32, flag)
            }
            _ => {
                let (yes, no) = if condition.test.is_negated { (no, yes) } else { (yes, no) };
                let condition = condition.negated_if(condition.test.is_negated);
                let (yes, no, flag) = (self.get(yes), self.get(no), self.flag(condition));
                self.ins().select(flag, yes, no)
            }
        }
    }

    /// Ends the block. Cranelift lays the second target of a branch out first, so that is the likelier one where it can be.
    pub(super) fn branch(&mut self, condition: Condition, yes: clif::Block, no: clif::Block, is_likely: bool) {
        let Condition { test, left, right } = condition;
        if test.is_negated {
            return self.branch(condition.negated(), no, yes, !is_likely);
        }
        match test.comparison {
            Comparison::Threw => {
                let exception = self.thread_field(offsets::EXCEPTION);
                self.ins().brif(exception, yes, &[], no, &[]);
            }
            Comparison::Instance(class) | Comparison::Castable(class) => {
                let object = self.get(left);
                if test.comparison == Comparison::Castable(class) {
                    self.continue_if(object, yes);
                }
                let own = self.class_of(object);
                self.branch_on_supertype(own, class, yes, no);
            }
            Comparison::Storable => {
                let (array, value) = (self.get(left), self.get(right));
                self.branch_on_store(array, value, yes, no);
            }
            _ => {
                let swaps = is_likely && !matches!(self.graph.kind(left), Kind::Float | Kind::Double);
                let (flag, (first, second)) =
                    (self.flag(condition.negated_if(swaps)), if swaps { (no, yes) } else { (yes, no) });
                self.ins().brif(flag, first, &[], second, &[]);
            }
        }
    }

    fn branch_on_supertype(&mut self, class: clif::Value, symbol: SymbolId, yes: clif::Block, no: clif::Block) {
        let (other, known) = (self.address_of(Target::Symbol(symbol)), self.classes[&symbol]);
        let own = match known.display_index() {
            _ if known.is_exact() => class,
            Some(index) => self.ins().uload32(TRUSTED, class, (DISPLAY + index * 4) as i32),
            None => return self.search_supertype(class, other, yes, no),
        };
        let is_same = self.ins().icmp(IntCC::Equal, own, other);
        self.ins().brif(is_same, yes, &[], no, &[]);
    }

    fn search_supertype(&mut self, class: clif::Value, other: clif::Value, yes: clif::Block, no: clif::Block) {
        let miss = self.cold_block();
        let answer = self.look_up(class, other, miss);
        self.ins().brif(answer, yes, &[], no, &[]);
        self.builder.switch_to_block(miss);
        let answer = self.call_slow_path(SlowPath::IsSubtype, class, other);
        self.ins().brif(answer, yes, &[], no, &[]);
    }

    /// Most arrays hold `Object`, or the very class that is stored.
    fn branch_on_store(&mut self, array: clif::Value, value: clif::Value, yes: clif::Block, no: clif::Block) {
        self.continue_if(value, yes);
        let array_class = self.class_of(array);
        let component = self.ins().uload32(TRUSTED, array_class, COMPONENT as i32);
        let root = self.ins().uload32(TRUSTED, array_class, DISPLAY as i32);
        let is_narrower = self.ins().icmp(IntCC::NotEqual, component, root);
        self.continue_if(is_narrower, yes);
        let class = self.class_of(value);
        let differs = self.ins().icmp(IntCC::NotEqual, component, class);
        self.continue_if(differs, yes);
        self.search_supertype(class, component, yes, no);
    }

    pub(super) fn guard(&mut self, node: &Node) {
        let (condition, exit) = node.condition().zip(node.way_out()).expect("a guard has a condition and an exit");
        let (fails, passes) = (self.exit_block(exit), self.builder.create_block());
        self.branch(condition, passes, fails, true);
        self.switch_to(passes);
    }

    /// The limit is above every address while a safepoint waits.
    pub(super) fn poll(&mut self, node: &Node) {
        let exit = self.exit_block(node.way_out().expect("a poll has an exit"));
        let (frame, limit) = (self.ins().get_frame_pointer(POINTER), self.thread_field(offsets::NATIVE_LIMIT));
        let may_go_on = self.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, frame, limit);
        self.continue_if(may_go_on, exit);
    }
}
