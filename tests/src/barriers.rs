//! Reads the machine code of both tiers for the barriers of `docs/aarch64.md`, whose absence no emulator shows.

use std::process::Command;
use std::sync::LazyLock;

use libtest_mimic::Trial;

use crate::process::{jvm, jvm_executable, jvm_is_emulated, jvm_is_merapi, run, scratch, workspace};
use crate::{Outcome, javac};

/// A method of `Subject`, and the stores and ordering instructions on its way to the first return, on aarch64.
const AARCH64: &[(&str, &str)] = &[
    ("plainAccess", "str"),
    ("volatileLoad", "ldar"),
    ("volatileStore", "stlr"),
    ("volatileReference", "stlr"),
    ("fullFence", "dmb"),
    // The lock word, the lock stack and its top, the field, and the same backwards.
    ("locked", "cas str str str cas str"),
    // The allocation pointer and the header, before the barrier.
    ("allocate", "str str str dmb"),
    ("construct", "str str dmb str dmb"),
];

/// The same for x86-64, whose plain stores need no ordering and are left out.
const X86_64: &[(&str, &str)] = &[
    ("plainAccess", ""),
    ("volatileLoad", ""),
    ("volatileStore", "xchg"),
    ("volatileReference", "xchg"),
    ("fullFence", "fence"),
    ("locked", "cas cas"),
    ("allocate", ""),
    ("construct", ""),
];

/// The start of a mnemonic, and what the tables call it.
const MNEMONICS: &[(&str, &str)] = &[
    ("str", "str"),
    ("stur", "str"),
    ("ldar", "ldar"),
    ("stlr", "stlr"),
    ("dmb ish", "dmb"),
    ("casal", "cas"),
    ("atomic_cas_loop", "cas"),
    ("lock cmpxchg", "cas"),
    ("xchg", "xchg"),
    ("mfence", "fence"),
];

/// Functions of the interpreter on aarch64, and an instruction that one of each name must hold.
const HANDLERS: &[(&str, &str)] = &[
    ("control::return_freezing", "dmb\tish\n"),
    ("control::return_void", "ldar\t"),
    ("fields::put", "stlr\t"),
    ("fields::put_static", "stlr\t"),
    ("fields::get", "ldar\tw"),
    ("fields::get_static", "ldar\tw"),
];

pub fn trials() -> Vec<Trial> {
    if !jvm_is_merapi() {
        return Vec::new();
    }
    let trial = |&(method, expected): &(&'static str, &'static str)| {
        Trial::test(format!("barriers::{method}"), move || compiled(method, expected))
    };
    let is_aarch64 = cfg!(target_arch = "aarch64") || jvm_is_emulated();
    let methods = if is_aarch64 { AARCH64 } else { X86_64 };
    methods.iter().map(trial).chain(is_aarch64.then(|| Trial::test("barriers::interpreter", interpreter))).collect()
}

/// The JIT's listings.
fn printed() -> Outcome<String> {
    static PRINTED: LazyLock<Outcome<String>> = LazyLock::new(|| {
        let classes = scratch().join("barriers");
        javac::compile_changed(&[workspace().join("tests/barriers/Barriers.java")], &[], &classes)?;
        let output = run(jvm()?.args(["-Xbatch", "-XX:PrintIR=Subject::*", "-cp"]).arg(classes).arg("Barriers"))?;
        Ok(output.exits(0)?.stdout.clone())
    });
    PRINTED.clone()
}

fn compiled(method: &str, expected: &str) -> Outcome {
    let printed = printed()?;
    let (_, listing) =
        printed.split_once(&format!("Subject::{method} after lowering:")).ok_or("it was not compiled")?;
    let path: Vec<&str> = listing.lines().map(str::trim).take_while(|line| !line.starts_with("ret")).collect();
    let name = |line: &&str| MNEMONICS.iter().find(|(start, _)| line.starts_with(start)).map(|entry| entry.1);
    let found = path.iter().filter(|line| !line.contains("[sp")).filter_map(name).collect::<Vec<_>>().join(" ");
    (found == expected).then_some(()).ok_or(format!("`{found}`, not `{expected}`, in{}", path.join("\n")).into())
}

/// Every handler goes on by a jump, since a call would fill the stack, and some must order memory.
fn interpreter() -> Outcome {
    let mut objdump = Command::new("aarch64-linux-gnu-objdump");
    objdump.args(["--disassemble", "--demangle", "--no-show-raw-insn"]).arg(jvm_executable()?);
    // The listing is too long for `run`.
    let listing = String::from_utf8(objdump.output()?.stdout)?;
    let functions = listing.split("\n\n").filter_map(|function| function.split_once(">:\n"));
    let handlers: Vec<(&str, &str)> = functions
        .filter_map(|(header, code)| Some((header.split_once("<merapi_interpreter::")?.1, code)))
        .filter_map(|(name, code)| {
            Some((name.strip_prefix("ops::").or(name.starts_with("invocation::").then_some(name))?, code))
        })
        .filter(|(name, _)| {
            name.matches("::").count() == 1 && !["calls::run_native", "invocation::prepare_to_begin"].contains(name)
        })
        .collect();
    if let Some((name, code)) = handlers.iter().find(|(_, code)| code.contains("\tblr\t")) {
        return Err(format!("{name} does not end in a jump:\n{code}").into());
    }
    HANDLERS.iter().try_for_each(|&(wanted, instruction)| {
        let is_there = handlers.iter().any(|&(name, code)| name == wanted && code.contains(instruction));
        is_there.then_some(()).ok_or(format!("no {wanted} holds {instruction}").into())
    })
}
