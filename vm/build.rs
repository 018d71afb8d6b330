//! Makes the executable stand in for `libjvm.so`, which the JDK's native libraries name and import from, and has the linker
//! put the functions that every start runs side by side.

use std::path::PathBuf;
use std::{env, fs, io};

/// Patterns for the names of those functions, from `ci/order-functions`. One that matches nothing does no harm.
const FUNCTION_ORDER: &str = include_str!("function-order.txt");
const COMPILER: [&str; 3] = ["cranelift", "regalloc2", "merapi_jit"];

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-link-arg-bins=-Wl,-soname,libjvm.so");
    // The cache tells builds apart by this.
    println!("cargo::rustc-link-arg-bins=-Wl,--build-id");
    for prefix in ["JVM_", "JNI_", "jio_"] {
        println!("cargo::rustc-link-arg-bins=-Wl,--export-dynamic-symbol={prefix}*");
    }
    // The default linkers read such a script, but gold and mold do not.
    let flags = env::var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default();
    if !flags.contains("-fuse-ld") && !flags.contains("--ld-path") {
        let script = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default()).join("function-order.ld");
        fs::write(&script, linker_script())?;
        println!("cargo::rustc-link-arg-bins=-T{}", script.display());
    }
    Ok(())
}

/// The system maps an executable 64 KB or more at a time, so half a megabyte of scattered functions would cost four.
fn linker_script() -> String {
    let sections = |name: &str| {
        // A generic function's pattern would also match all of the compiler's instances.
        let is_compilers = COMPILER.iter().any(|crate_name| name.contains(crate_name));
        let files = if is_compilers { String::new() } else { format!("EXCLUDE_FILE(*{}*) ", COMPILER.join("* *")) };
        format!("*({files}.text.{name} {files}.text.unlikely.{name})\n")
    };
    let sections: String = FUNCTION_ORDER.lines().map(sections).collect();
    format!("SECTIONS {{ .text.start : {{\n{sections}}} }} INSERT BEFORE .text;\n")
}
