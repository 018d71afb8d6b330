//! The flow analyses, held against naive ones over the JDK's code, and subroutine inlining, held against HotSpot.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use merapi_classfile::bytecode::{Instruction, decode, instructions};
use merapi_classfile::flow::{
    Blocks, FrameTypes, Liveness, Slots, SubroutineError, has_balanced_monitors, has_subroutines,
};
use merapi_classfile::{ClassFile, Code, Kind, Member, inline_subroutines};
use merapi_fixtures::{Assembler, Body, jdk_classes, output_of, tool};

fn for_sampled_methods(check: impl Fn(&ClassFile<'_>, &Member<'_>, &Code<'_>, &Blocks)) {
    for class in jdk_classes().step_by(25).map(|bytes| ClassFile::parse(bytes).unwrap()) {
        for method in &class.methods {
            if let Some(code) = method.code(&class.pool).filter(|code| code.bytecode.len() < 4000) {
                check(&class, method, &code, &Blocks::new(&code));
            }
        }
    }
}

/// Liveness by its definition, one instruction at a time.
fn naive_liveness(code: &Code<'_>) -> BTreeMap<u32, BTreeSet<usize>> {
    let mut live: BTreeMap<_, _> = instructions(code.bytecode).map(|(bci, _)| (bci, BTreeSet::new())).collect();
    loop {
        let before = live.clone();
        for &bci in before.keys().rev() {
            let (instruction, next) = decode(code.bytecode, bci).unwrap();
            let successors = instruction.targets().chain(instruction.falls_through().then_some(next));
            let mut set: BTreeSet<usize> = successors.flat_map(|successor| &live[&successor]).copied().collect();
            match instruction {
                Instruction::Store(_, slot) => set.retain(|&live| live != slot.into()),
                Instruction::Load(_, slot) | Instruction::Increment(slot, _) => set.extend([usize::from(slot)]),
                _ => {}
            }
            set.extend(
                code.handlers().filter(|handler| handler.covers(bci)).flat_map(|handler| &live[&handler.target.into()]),
            );
            live.insert(bci, set);
        }
        if live == before {
            return live;
        }
    }
}

#[test]
fn blocks_know_their_handlers_in_order() {
    for_sampled_methods(|_, _, code, blocks| {
        for (bci, _) in instructions(code.bytecode) {
            assert!(blocks.handlers(blocks.index_at(bci)).eq(code.handlers().filter(|handler| handler.covers(bci))));
        }
    });
}

#[test]
fn liveness_agrees_with_its_definition() {
    for_sampled_methods(|_, _, code, blocks| {
        let liveness = Liveness::new(code, blocks);
        for (bci, expected) in naive_liveness(code) {
            assert!(liveness.live_at(bci).ones().eq(expected));
        }
    });
}

#[test]
fn frame_types_agree_with_loads_stores_and_declared_variables() {
    for_sampled_methods(|class, method, code, blocks| {
        let types = FrameTypes::new(code, &class.pool, blocks, method.descriptor, method.access.is_static());
        let liveness = Liveness::new(code, blocks);
        for (bci, instruction) in instructions(code.bytecode) {
            let frame = types.at(bci).unwrap();
            assert!(frame.stack.len() <= code.max_stack.into());
            assert!(liveness.live_at(bci).ones().all(|slot| frame.locals[slot].is_some()));
            match instruction {
                Instruction::Load(kind, slot) => assert_eq!(frame.locals[usize::from(slot)], Some(kind)),
                Instruction::Store(kind, _) | Instruction::Return(Some(kind)) => {
                    assert_eq!(frame.stack[frame.stack.len() - kind.slots()], Some(kind));
                }
                _ => {}
            }
        }
    });
}

#[test]
fn conflicting_locals_and_dead_code_have_no_kind() {
    // if (argument == 0) { local 1 = null } else { local 1 = 0L }; return; and a dead return.
    let bytecode = [0x1a, 0x9a, 0, 8, 0x01, 0x4c, 0xa7, 0, 5, 0x09, 0x40, 0xb1, 0xb1];
    let bytes = Assembler::new(49, "java/lang/Object").method("run", "(I)V", Body::new(&bytecode)).finish();
    let class = ClassFile::parse(&bytes).unwrap();
    let code = class.methods[0].code(&class.pool).unwrap();
    let blocks = Blocks::new(&code);
    let types = FrameTypes::new(&code, &class.pool, &blocks, b"(I)V", true);
    assert_eq!(types.at(6).unwrap().locals, [Some(Kind::Int), Some(Kind::Reference), None, None]);
    assert_eq!(types.at(10).unwrap().stack, [Some(Kind::Long), None]);
    assert_eq!(types.at(11).unwrap().locals, [Some(Kind::Int), None, None, None]);
    assert_eq!(types.at(12), None);
    assert!(Liveness::new(&code, &blocks).stored_in(blocks.index_at(9)).ones().eq([1, 2]));
}

#[test]
fn slots_behave_like_a_vector_at_any_size() {
    let mut random = fastrand::Rng::with_seed(1);
    let (mut slots, mut model) = (Slots::<u8>::default(), Vec::new());
    for _ in 0..300 {
        let (old_slots, mut old_model) = (slots.clone(), model.clone());
        let (index, value) = (random.usize(..700), random.u8(..4));
        slots.set(index, value);
        model.resize(model.len().max(index + 1), 0);
        model[index] = value;
        (0..random.usize(..300)).for_each(|_| assert_eq!(slots.pop(), model.pop()));
        for _ in 0..random.usize(..100) {
            slots.push(value);
            model.push(value);
        }
        assert_eq!(slots.replace(3, 2), model.contains(&3));
        model.iter_mut().for_each(|value| *value = 2.min(*value));
        assert_eq!(slots.to_vec(slots.len()), model);
        old_model.resize(model.len(), 0);
        let differing = (0..model.len()).filter(|&index| old_model[index] != model[index]);
        assert!(slots.differences(&old_slots).map(|difference| difference.0).eq(differing));
    }
}

fn inline(body: Body<'_>) -> Result<Vec<u8>, SubroutineError> {
    let bytes = Assembler::new(49, "java/lang/Object").method("run", "(I)I", body).finish();
    let class = ClassFile::parse(&bytes).unwrap();
    inline_subroutines(&class.methods[0].code(&class.pool).unwrap(), &class.pool).unwrap()
}

#[rustfmt::skip]
const NESTED: &[u8] = &[
    0xa8, 0, 11, 0xa8, 0, 8, 0x00, 0x00, 0x00, 0x1a, 0xac, // 0: call the outer twice, and return
    0x4c, 0xa8, 0, 8, 0x84, 0, 10, 0xa9, 1,                // 11: the outer calls the inner and adds 10
    0x4d, 0x84, 0, 1, 0x1a, 0x05, 0x70, 0x99, 0, 5,        // 20: the inner adds 1, and if that is odd
    0xa9, 1, 0xa9, 2,                                      // 30: returns from both at once
];

#[rustfmt::skip]
const LEFT_ABRUPTLY: &[u8] = &[
    0x1a, 0x10, 9, 0xa3, 0, 6, 0xa8, 0, 5, 0x1a, 0xac,     // 0: call unless above 9, and return
    0x59, 0x4c, 0x57, 0x84, 0, 1, 0x1a, 0x06, 0x70,        // 11: add 1, and switch on that modulo 3
    0xaa, 0, 0, 0, 0, 0, 0, 26, 0, 0, 0, 0, 0, 0, 0, 1,
    0xff, 0xff, 0xff, 0xec, 0, 0, 0, 24,                   // 36: 0 starts again
    0x01, 0xbf, 0xa9, 1,                                   // 44: 1 throws, 2 returns
    0x57, 0x84, 0, 100, 0xa7, 0xff, 0xcc,                  // 48: the handler adds 100 and starts again
];

#[test]
fn inlined_subroutines_compute_what_the_originals_do() {
    // Two copies of this subroutine are too far apart for 16-bit offsets.
    let far =
        [&[0xa8, 0, 12, 0x1a, 0x99, 0, 6, 0xa8, 0, 5, 0x1a, 0xac, 0x4c][..], &[0x84, 0, 1].repeat(7000), &[0xa9, 1]]
            .concat();
    let bodies =
        [Body::new(NESTED), Body { handlers: &[[44, 46, 48, 0]], ..Body::new(LEFT_ABRUPTLY) }, Body::new(&far)];
    let mut class = Assembler::new(49, "java/lang/Object");
    let (out, print) = (
        class.member("java/lang/System", "out", "Ljava/io/PrintStream;"),
        class.member("java/io/PrintStream", "println", "(I)V"),
    );
    let mut main = Vec::new();
    for (number, body) in bodies.into_iter().enumerate() {
        let inlined = inline(body).unwrap();
        assert!(!has_subroutines(&Code::parse(&inlined).unwrap()));
        let names = [format!("original{number}"), format!("inlined{number}")];
        class.method(&names[0], "(I)I", body).method_with_code(&names[1], "(I)I", &inlined);
        let methods = names.map(|name| class.member("Test", &name, "(I)I"));
        for (argument, method) in (0..4).flat_map(|argument| methods.map(|method| (argument, method))) {
            main.extend([0xb2, 0, out, 0x10, argument, 0xb8, 0, method, 0xb6, 0, print]);
        }
    }
    main.push(0xb1);
    let directory = tempfile::tempdir().unwrap();
    fs::write(
        directory.path().join("Test.class"),
        class.method("main", "([Ljava/lang/String;)V", Body::new(&main)).finish(),
    )
    .unwrap();
    // HotSpot's verifier does not follow a return through two levels, though its interpreter does.
    let output = output_of(tool("java").args(["-Xverify:none", "-Xint", "-cp"]).arg(directory.path()).arg("Test"));
    let results: Vec<_> = output.lines().collect();
    assert_eq!(results.len(), 24);
    assert!(results.chunks(2).all(|pair| pair[0] == pair[1]), "{results:?}");
}

#[test]
fn impossible_subroutines_are_refused() {
    assert_eq!(inline(Body::new(&[0xa9, 0])), Err(SubroutineError::NoReturnAddress(0)));
    assert_eq!(inline(Body::new(&[0xa8, 0, 3, 0x4c, 0xa8, 0xff, 0xff, 0xa9, 1])), Err(SubroutineError::Recursive));
    // Each of 40 subroutines calls the next twice.
    let levels = (0..40).flat_map(|level| [0x3a, level, 0xa8, 0, 8, 0xa8, 0, 5, 0xa9, level]);
    let doubling: Vec<u8> = [0xa8, 0, 4, 0xb1].into_iter().chain(levels).chain([0x3a, 40, 0xa9, 40]).collect();
    assert_eq!(inline(Body { max_locals: 41, ..Body::new(&doubling) }), Err(SubroutineError::TooLarge));
}

#[test]
fn the_monitors_of_the_jdk_are_proved_balanced() {
    let mut locking = 0;
    for class in jdk_classes().step_by(3).map(|bytes| ClassFile::parse(bytes).unwrap()) {
        for code in class.methods.iter().filter_map(|method| method.code(&class.pool)) {
            locking +=
                usize::from(instructions(code.bytecode).any(|(_, next)| matches!(next, Instruction::MonitorEnter)));
            assert!(has_balanced_monitors(&code), "in {}", class.name.escape_ascii());
        }
    }
    assert!(locking > 100);
}
