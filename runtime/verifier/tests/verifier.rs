//! The format check and the verifier, held against the JDK's classes and against HotSpot's verdicts.

mod library;

use std::env;

use library::{Library, hotspot_verdicts};
use merapi_classfile::bytecode::instructions;
use merapi_classfile::flow::{Blocks, FrameTypes, Liveness};
use merapi_classfile::{ClassFile, inline_subroutines, null_pointer_message};
use merapi_fixtures::{Assembler, Body, compile, jdk_classes, mutant};

const OBJECT: &str = "java/lang/Object";

fn with_version(bytes: &[u8], major: u8) -> Vec<u8> {
    [&bytes[..7], &[major], &bytes[8..]].concat()
}

#[test]
fn the_classes_of_the_jdk_pass_both_verifiers() {
    let mut library = Library::default();
    for bytes in jdk_classes() {
        let mut class = ClassFile::parse(bytes).unwrap();
        // The classes that `jlink` generates for method handles are never verified, and break the rules.
        if class.name.starts_with(b"java/lang/invoke/") && class.name.ends_with(b"$Holder") {
            continue;
        }
        assert_eq!(library.verdict(bytes), "accepted", "{}", class.name.escape_ascii());
        class.major_version = 49;
        if let Err(error) = library.verify(&class) {
            // Version 49 could not call an interface's own methods.
            assert!(error.ends_with("Illegal type in constant pool"), "{error}");
        }
    }
}

#[test]
fn bad_methods_are_refused_in_the_words_of_hotspot() {
    let mut classes = Vec::new();
    for version in [49, 61] {
        let mut base = Assembler::new(version, OBJECT);
        let (object, init) = (base.class(OBJECT), base.member(OBJECT, "<init>", "()V"));
        let (hash, finalize) = (base.member(OBJECT, "hashCode", "()I"), base.member(OBJECT, "finalize", "()V"));
        let (length, string_init) =
            (base.member("java/lang/String", "length", "()I"), base.member("java/lang/String", "<init>", "()V"));
        let bodies: [&[u8]; 19] = [
            &[0x00],
            &[0x57, 0xb1],
            &[0x03, 0x03, 0x03, 0x03, 0x03, 0xb1],
            &[0x2a, 0x04, 0x60, 0xb1],
            &[0x1a, 0xb1],
            &[0x2b, 0xb1],
            &[0x15, 9, 0xb1],
            &[0x09, 0x40, 0x03, 0x3d, 0x1f, 0xb1],
            &[0x09, 0x59, 0xb1],
            &[0x2a, 0xb0],
            &[0x2a, 0xbf],
            &[0x2a, 0xbe, 0xb1],
            &[0x04, 0xbc, 11, 0x03, 0x2e, 0xb1],
            &[0xa7, 0, 1, 0xb1],
            &[0xb2, 0, hash, 0xb1],
            &[0x2a, 0xb6, 0, length, 0xb1],
            &[0x2a, 0xb6, 0, finalize, 0xb1],
            &[0xbb, 0, object, 0xb6, 0, hash, 0xb1],
            &[0xbb, 0, object, 0xb7, 0, string_init, 0xb1],
        ];
        classes.extend(
            bodies.map(|bytecode| base.clone().method("run", "(Ljava/lang/Object;)V", Body::new(bytecode)).finish()),
        );
        let constructors: [&[u8]; 3] =
            [&[0xb1], &[0x2a, 0xb7, 0, string_init, 0xb1], &[0x2a, 0x2a, 0xb7, 0, init, 0xb7, 0, init, 0xb1]];
        classes.extend(constructors.map(|bytecode| base.clone().method("<init>", "()V", Body::new(bytecode)).finish()));
    }
    let mut library = Library::default();
    let ours: Vec<_> = classes.iter().map(|bytes| library.verdict(bytes)).collect();
    assert!(ours.iter().all(|verdict| verdict.starts_with("VerifyError")), "{ours:#?}");
    let differences: Vec<_> =
        ours.iter().zip(hotspot_verdicts(&classes)).filter(|(ours, theirs)| *ours != theirs).collect();
    assert!(differences.is_empty(), "{differences:#?}");
}

#[test]
fn subroutines_keep_the_types_of_their_callers_until_version_51() {
    let verdict = |version, bytecode: &[u8]| {
        Library::default().verdict(&Assembler::new(version, OBJECT).method("run", "()V", Body::new(bytecode)).finish())
    };
    // Local 0 is an int across the first call and a reference across the second.
    let polymorphic = [0x03, 0x3b, 0xa8, 0, 11, 0x1a, 0x01, 0x4b, 0xa8, 0, 5, 0x2a, 0xb1, 0x4c, 0xa9, 1];
    assert_eq!([45, 50].map(|version| verdict(version, &polymorphic)), ["accepted"; 2]);
    assert_eq!(verdict(51, &polymorphic), "VerifyError: Bad instruction: a8");
    assert!(verdict(49, &[0xa8, 0, 4, 0xb1, 0x4c, 0x2b, 0xb1]).ends_with("Register 1 contains wrong type"));
    assert!(verdict(49, &[0x01, 0x4c, 0xa9, 1]).ends_with("Register 1 does not contain return address"));
}

/// Copying or comparing whole frames would take gigabytes for these.
#[test]
fn huge_frames_are_shared_and_hopeless_methods_are_refused() {
    let verdict = |version, body| {
        Library::default().verdict(&Assembler::new(version, OBJECT).method("run", "()V", body).finish())
    };
    let block =
        |index: u16| [[0x03, 0xc4, 0x36].as_slice(), &(u16::MAX - 1 - 8 * index).to_be_bytes(), &[0xa7, 0, 3]].concat();
    let bytecode = [(0..8000).flat_map(block).collect(), vec![0xb1, 0xb1]].concat();
    let stack_map = [&8001_u16.to_be_bytes()[..], &[8], &[7; 7999], &[64, 0]].concat();
    let handlers = [[0, 64000, 64001, 0]; 60000];
    let body = Body { max_locals: u16::MAX, handlers: &handlers[..1], stack_map: &stack_map, ..Body::new(&bytecode) };
    assert_eq!([49, 61].map(|version| verdict(version, body)), ["accepted"; 2]);
    for version in [49, 61] {
        assert!(verdict(version, Body { handlers: &handlers, ..body }).ends_with("Method is too complex to verify"));
    }
}

/// Runs everything that the rest of the VM runs on a verified class, and checks what it relies on.
fn analyse(bytes: &[u8]) {
    let class = ClassFile::parse(bytes).unwrap();
    for (method, code) in class.methods.iter().filter_map(|method| Some((method, method.code(&class.pool)?))) {
        if inline_subroutines(&code, &class.pool).map(Result::unwrap).is_some() {
            continue;
        }
        let blocks = Blocks::new(&code);
        let types = FrameTypes::new(&code, &class.pool, &blocks, method.descriptor, method.access.is_static());
        let liveness = Liveness::new(&code, &blocks);
        for (bci, frame) in instructions(code.bytecode).step_by(7).filter_map(|(bci, _)| Some((bci, types.at(bci)?))) {
            assert!(frame.stack.len() <= code.max_stack.into());
            assert!(liveness.live_at(bci).ones().all(|slot| frame.locals[slot].is_some()));
            null_pointer_message(&class, method, &code, bci);
        }
    }
}

/// `MERAPI_MUTANTS` sets how many.
#[test]
fn mutants_are_accepted_exactly_when_hotspot_accepts_them() {
    let directory = tempfile::tempdir().unwrap();
    let sample = compile(directory.path(), "Sample", include_str!("Sample.java"), &["-g", "--release", "8"]);
    let originals = [with_version(&sample, 61), with_version(&sample, 50), with_version(&sample, 49)];
    let count = env::var("MERAPI_MUTANTS").map_or(3000, |count| count.parse().unwrap());
    let mutants: Vec<_> = (0..count).map(|seed| mutant(&originals[seed % 3], seed as u64)).collect();
    let (mut library, mut accepted, mut wrong) = (Library::default(), 0, Vec::new());
    for ((seed, bytes), theirs) in mutants.iter().enumerate().zip(hotspot_verdicts(&mutants)) {
        let ours = library.verdict(bytes);
        if ours == "accepted" {
            accepted += 1;
            analyse(bytes);
        }
        // The other errors come from loading and linking, which are not under test.
        let is_comparable = ["accepted", "VerifyError", "ClassFormatError", "Unsupported"]
            .iter()
            .any(|verdict| theirs.starts_with(verdict));
        // HotSpot forgives only some faults in the stack maps of version 50, where the specification allows any.
        let is_forgiven = ours == "accepted" && bytes[7] == 50 && theirs.contains("StackMapTable format error");
        if is_comparable && !is_forgiven && (ours == "accepted") != (theirs == "accepted") {
            wrong.push(format!("seed {seed}: {ours}, but HotSpot says {theirs}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    assert!((count / 20..count / 2).contains(&accepted));
}
