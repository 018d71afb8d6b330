//! Writes a graph of copied instructions as a `Code` attribute, with new branch offsets, handlers and line numbers.

use std::collections::BTreeMap;

use super::Inlined;
use crate::bytecode::{Instruction, Switch};
use crate::{Code, ConstantPool};

const ACONST_NULL: u8 = 0x01;
const IFEQ: u8 = 0x99;
const GOTO: u8 = 0xa7;
const IFNULL: u8 = 0xc6;
const GOTO_W: u8 = 0xc8;

/// A copy of the instruction at `bci..end`. It names other copies by their index.
pub(super) struct Copied<'a> {
    pub bci: u32,
    pub end: u32,
    pub instruction: Instruction<'a>,
    /// The targets of a conditional branch or switch, in the order of [`Instruction::targets`].
    pub targets: Vec<usize>,
    /// Where control goes otherwise, by falling through or by `goto`, `jsr` or `ret`.
    pub next: Option<usize>,
    /// Each handler's target and catch type.
    pub handlers: Vec<(usize, u16)>,
}

/// Lays out `copies` in `order`, which starts with the entry. `None` if the result is too large.
pub(super) fn assemble(
    code: &Code<'_>,
    pool: &ConstantPool<'_>,
    copies: &[Copied<'_>],
    order: &[usize],
) -> Option<Inlined> {
    let near = Layout::new(code.bytecode, copies, order, false);
    let layout = near.or_else(|| Layout::new(code.bytecode, copies, order, true))?;
    let mut attribute = [code.max_stack.to_be_bytes(), code.max_locals.to_be_bytes()].concat();
    attribute.extend((layout.bytecode.len() as u32).to_be_bytes());
    attribute.extend(&layout.bytecode);
    attribute.extend(table(&layout.handlers(copies, order))?);
    match code.attributes.entries().find(|&(name, _)| pool.utf8(name) == Some(b"LineNumberTable")) {
        None => attribute.extend([0, 0]),
        Some((name, _)) => {
            let lines = table(&layout.lines(code.lines(pool).collect(), copies, order))?;
            attribute.extend([1, name].into_iter().flat_map(u16::to_be_bytes));
            attribute.extend((lines.len() as u32).to_be_bytes());
            attribute.extend(lines);
        }
    }
    let calls = order.iter().filter(|&&copy| matches!(copies[copy].instruction, Instruction::Jsr(_)));
    Some(Inlined { attribute, return_addresses: calls.map(|&copy| layout.positions[copy].into()).collect() })
}

fn table<const N: usize>(rows: &[[u16; N]]) -> Option<Vec<u8>> {
    let count = u16::try_from(rows.len()).ok()?;
    Some([count].iter().chain(rows.as_flattened()).flat_map(|number| number.to_be_bytes()).collect())
}

/// A branch offset that is filled in once its target has a position.
struct Offset {
    at: usize,
    instruction: usize,
    target: usize,
    is_wide: bool,
}

struct Layout {
    bytecode: Vec<u8>,
    positions: Vec<u16>,
    offsets: Vec<Offset>,
    /// Whether all branches go through `goto_w`.
    is_far: bool,
}

impl Layout {
    fn new(original: &[u8], copies: &[Copied<'_>], order: &[usize], is_far: bool) -> Option<Self> {
        let mut layout = Self { bytecode: Vec::new(), positions: vec![0; copies.len()], offsets: Vec::new(), is_far };
        for (rank, &index) in order.iter().enumerate() {
            let copy = &copies[index];
            layout.positions[index] = layout.bytecode.len() as u16;
            layout.instruction(copy, &original[copy.bci as usize..copy.end as usize]);
            // A jump to the next copy is kept, so that no copy is empty and so no handler's range.
            let is_jump = matches!(copy.instruction, Instruction::Goto(_) | Instruction::Ret(_));
            if let Some(next) = copy.next.filter(|next| is_jump || order.get(rank + 1) != Some(next)) {
                layout.branch(if is_far { GOTO_W } else { GOTO }, next);
            }
            u16::try_from(layout.bytecode.len()).ok()?;
        }
        for &Offset { at, instruction, target, is_wide } in &layout.offsets {
            let distance = i32::from(layout.positions[target]) - instruction as i32;
            if is_wide {
                layout.bytecode[at..at + 4].copy_from_slice(&distance.to_be_bytes());
            } else {
                layout.bytecode[at..at + 2].copy_from_slice(&i16::try_from(distance).ok()?.to_be_bytes());
            }
        }
        Some(layout)
    }

    fn instruction(&mut self, copy: &Copied<'_>, original: &[u8]) {
        match (copy.instruction, copy.targets.as_slice()) {
            (Instruction::Goto(_) | Instruction::Ret(_), _) => {}
            (Instruction::Jsr(_), _) => self.bytecode.push(ACONST_NULL),
            (Instruction::Switch(switch), targets) => self.switch(original[0], switch, targets),
            (_, &[target]) if self.is_far => {
                // Opposite conditions are neighbours. The opposite one skips itself and the `goto_w`.
                let first = if original[0] >= IFNULL { IFNULL } else { IFEQ };
                self.bytecode.extend([first + ((original[0] - first) ^ 1), 0, 8]);
                self.branch(GOTO_W, target);
            }
            (_, &[target]) => self.branch(original[0], target),
            _ => self.bytecode.extend(original),
        }
    }

    fn branch(&mut self, opcode: u8, target: usize) {
        self.bytecode.push(opcode);
        self.offset(self.bytecode.len() - 1, target, opcode == GOTO_W);
    }

    fn offset(&mut self, instruction: usize, target: usize, is_wide: bool) {
        let at = self.bytecode.len();
        self.offsets.push(Offset { at, instruction, target, is_wide });
        self.bytecode.resize(at + if is_wide { 4 } else { 2 }, 0);
    }

    fn switch(&mut self, opcode: u8, switch: Switch<'_>, targets: &[usize]) {
        let start = self.bytecode.len();
        self.bytecode.push(opcode);
        self.bytecode.resize((start + 1).next_multiple_of(4), 0);
        self.offset(start, targets[0], true);
        let keys = switch.cases().map(|(key, _)| key.to_be_bytes());
        if switch.is_table() {
            self.bytecode.extend([keys.clone().next(), keys.clone().next_back()].into_iter().flatten().flatten());
        } else {
            self.bytecode.extend((switch.len() as u32).to_be_bytes());
        }
        for (key, &target) in keys.zip(&targets[1..]) {
            if !switch.is_table() {
                self.bytecode.extend(key);
            }
            self.offset(start, target, true);
        }
    }

    /// The exception table: entries for each run of copies with the same handlers.
    fn handlers(&self, copies: &[Copied<'_>], order: &[usize]) -> Vec<[u16; 4]> {
        let mut rows = Vec::new();
        let mut end = self.bytecode.len() as u16;
        for run in order.chunk_by(|&one, &other| copies[one].handlers == copies[other].handlers).rev() {
            let start = self.positions[run[0]];
            let handlers = copies[run[0]].handlers.iter();
            rows.extend(handlers.map(|&(target, catch_type)| [start, end, self.positions[target], catch_type]));
            end = start;
        }
        rows
    }

    fn lines(&self, original: BTreeMap<u16, u16>, copies: &[Copied<'_>], order: &[usize]) -> Vec<[u16; 2]> {
        let row =
            |&copy: &usize| Some([self.positions[copy], *original.range(..=copies[copy].bci as u16).next_back()?.1]);
        let mut rows: Vec<_> = order.iter().filter_map(row).collect();
        rows.dedup_by_key(|&mut [_, line]| line);
        rows
    }
}
