//! The detail message of a `NullPointerException` (JEP 358): which action failed, and which expression was null.
//!
//! Programs compare these texts, so they are HotSpot's to the letter.

use crate::bytecode::{Instruction, InvokeKind, decode};
use crate::descriptor::{binary_name, parameters, source_name};
use crate::flow::{Slots, Worklist, stack_effect};
use crate::{BasicType, ClassFile, Code, ConstantPool, Kind, Member, MemberRef, mutf8};

/// How many steps of an access path are spelled out.
const DETAIL: u32 = 5;

/// How deep array indices within array indices are followed.
const NESTING: u32 = 64;

/// The message, in modified UTF-8, for an exception raised by the instruction at `bci` of `method`. `None` if that
/// instruction cannot raise one, as when the program constructed the exception itself.
pub fn null_pointer_message(class: &ClassFile<'_>, method: &Member<'_>, code: &Code<'_>, bci: u32) -> Option<Vec<u8>> {
    let (instruction, _) = decode(code.bytecode, bci)?;
    let mut text = failed_action(instruction, &class.pool)?;
    // The null is always the deepest operand.
    let depth = stack_effect(instruction, &class.pool)?.popped - 1;
    let describer = Describer { pool: &class.pool, method, code, states: trace(code, &class.pool, bci) };
    if let Some((_, source)) = describer.source(bci, depth) {
        let is_call = matches!(source, Instruction::Invoke(..));
        text += if is_call { " because the return value of \"" } else { " because \"" };
        if let Some(expression) = describer.expression(bci, depth, DETAIL, NESTING) {
            text = format!("{text}{expression}\" is null");
        }
    }
    Some(mutf8::from_str(&text))
}

fn failed_action(instruction: Instruction<'_>, pool: &ConstantPool<'_>) -> Option<String> {
    let element = |element: BasicType| if element == BasicType::Byte { "byte/boolean" } else { element.java_name() };
    Some(match instruction {
        Instruction::ArrayLoad(type_) => format!("Cannot load from {} array", element(type_)),
        Instruction::ArrayStore(type_) => format!("Cannot store to {} array", element(type_)),
        Instruction::ArrayLength => "Cannot read the array length".to_owned(),
        Instruction::Throw => "Cannot throw exception".to_owned(),
        Instruction::MonitorEnter => "Cannot enter synchronized block".to_owned(),
        Instruction::MonitorExit => "Cannot exit synchronized block".to_owned(),
        Instruction::GetField(index) => format!("Cannot read field \"{}\"", mutf8::display(pool.member(index)?.name)),
        Instruction::PutField(index) => format!("Cannot assign field \"{}\"", mutf8::display(pool.member(index)?.name)),
        Instruction::Invoke(kind, index) if kind != InvokeKind::Static => {
            let method = pool.member(index).filter(|method| method.name != b"<init>")?;
            format!("Cannot invoke \"{}\"", method_name(method, pool)?)
        }
        _ => return None,
    })
}

fn qualified_name(member: MemberRef<'_>, pool: &ConstantPool<'_>) -> Option<String> {
    let class = match pool.class_name(member.class)? {
        b"java/lang/Object" => "Object".to_owned(),
        b"java/lang/String" => "String".to_owned(),
        name => binary_name(name),
    };
    Some(format!("{class}.{}", mutf8::display(member.name)))
}

fn method_name(method: MemberRef<'_>, pool: &ConstantPool<'_>) -> Option<String> {
    // Among parameters a prefix is enough, so `StringBuilder` loses its package too.
    let shorten = |name: String| match name.strip_prefix("java.lang.") {
        Some(simple) if simple.starts_with("Object") || simple.starts_with("String") => simple.to_owned(),
        _ => name,
    };
    let parameters: Vec<_> = parameters(method.descriptor).map(source_name).map(shorten).collect();
    Some(format!("{}({})", qualified_name(method, pool)?, parameters.join(", ")))
}

/// What is known before an instruction.
#[derive(Clone, Default)]
struct State {
    /// The instruction that pushed each stack slot, where all paths agree.
    sources: Slots<Option<u16>>,
    /// Which of the first 64 locals may no longer hold their argument.
    written: u64,
}

/// Simulates the code in order until the state at `goal` is known. Loops are not iterated.
fn trace(code: &Code<'_>, pool: &ConstantPool<'_>, goal: u32) -> Vec<Option<Box<State>>> {
    let mut states: Vec<Option<Box<State>>> = vec![None; code.bytecode.len()];
    let mut pending = Worklist::default();
    let mut caught = State::default();
    caught.sources.push(None);
    let entries = code.handlers().map(|handler| (handler.target.into(), &caught));
    let empty = State::default();
    for (bci, state) in [(0, &empty)].into_iter().chain(entries) {
        if flow(&mut states, bci, state) {
            pending.insert(bci as usize);
        }
    }
    while let Some(bci) = pending.pop().filter(|&bci| bci != goal as usize) {
        let (Some((instruction, next)), Some(mut state)) = (decode(code.bytecode, bci as u32), states[bci].clone())
        else {
            break;
        };
        state.step(bci as u16, instruction, pool);
        for target in instruction.falls_through().then_some(next).into_iter().chain(instruction.targets()) {
            if flow(&mut states, target, &state) {
                pending.insert(target as usize);
            }
        }
    }
    states
}

/// Merges `state` into that at `bci`, and says whether it is the first to get there.
fn flow(states: &mut [Option<Box<State>>], bci: u32, state: &State) -> bool {
    let Some(slot) = states.get_mut(bci as usize) else { return false };
    let mut merged = state.clone();
    if let Some(known) = slot {
        merged.sources.forget_differences(&known.sources);
        merged.written |= known.written;
    }
    slot.replace(Box::new(merged)).is_none()
}

impl State {
    fn step(&mut self, bci: u16, instruction: Instruction<'_>, pool: &ConstantPool<'_>) -> Option<()> {
        match instruction {
            Instruction::Shuffle(shuffle) => return self.sources.shuffle(shuffle),
            Instruction::CheckCast(_) => return Some(()),
            Instruction::Store(kind, slot @ ..64) => self.written |= ((1 << kind.slots()) - 1) << slot,
            _ => {}
        }
        let effect = stack_effect(instruction, pool)?;
        self.sources.drop_top(effect.popped)?;
        (0..effect.pushed.map_or(0, Kind::slots)).for_each(|_| self.sources.push(Some(bci)));
        Some(())
    }
}

struct Describer<'a> {
    pool: &'a ConstantPool<'a>,
    method: &'a Member<'a>,
    code: &'a Code<'a>,
    states: Vec<Option<Box<State>>>,
}

impl<'a> Describer<'a> {
    /// The instruction that pushed the operand `depth` slots below the top of the stack at `bci`.
    fn source(&self, bci: u32, depth: usize) -> Option<(u32, Instruction<'a>)> {
        let sources = &self.states[bci as usize].as_ref()?.sources;
        let source = sources.get(sources.len().checked_sub(depth + 1)?)?.into();
        Some((source, decode(self.code.bytecode, source)?.0))
    }

    fn expression(&self, bci: u32, depth: usize, detail: u32, nesting: u32) -> Option<String> {
        let (source, instruction) = self.source(bci, depth)?;
        let (less_detail, nesting) = (detail.checked_sub(1)?, nesting.checked_sub(1)?);
        Some(match instruction {
            Instruction::Load(Kind::Int | Kind::Reference, slot) => {
                let written = self.states[bci as usize].as_ref()?.written;
                self.local(source, slot, slot < 64 && written & 1 << slot == 0)
            }
            Instruction::Null => "null".to_owned(),
            Instruction::Int(value) => value.to_string(),
            Instruction::ArrayLoad(BasicType::Int | BasicType::Reference) => {
                let (array, index) =
                    (self.expression(source, 1, less_detail, nesting), self.expression(source, 0, detail, nesting));
                format!("{}[{}]", array.as_deref().unwrap_or("<array>"), index.as_deref().unwrap_or("..."))
            }
            Instruction::GetStatic(index) => qualified_name(self.pool.member(index)?, self.pool)?,
            Instruction::GetField(index) => {
                let owner = self.expression(source, 0, less_detail, nesting).map(|owner| owner + ".");
                owner.unwrap_or_default() + &mutf8::display(self.pool.member(index)?.name)
            }
            Instruction::Invoke(_, index) => method_name(self.pool.member(index)?, self.pool)?,
            _ => return None,
        })
    }

    fn local(&self, bci: u32, slot: u16, holds_argument: bool) -> String {
        if let Some(name) = self.code.local_name(self.pool, slot, bci) {
            return mutf8::display(name);
        }
        let receiver = (!self.method.access.is_static()).then_some(0);
        let numbered = parameters(self.method.descriptor).zip(1..);
        let by_slot = numbered.flat_map(|(type_, number)| std::iter::repeat_n(number, BasicType::of(type_).slots()));
        match receiver.into_iter().chain(by_slot).nth(slot.into()).filter(|_| holds_argument) {
            Some(0) => "this".to_owned(),
            Some(number) => format!("<parameter{number}>"),
            None => format!("<local{slot}>"),
        }
    }
}
