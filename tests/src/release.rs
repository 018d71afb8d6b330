//! The JDK that the tests run on, and what they need that it may lack.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use merapi_options::{Jdk, RELEASES};

use crate::Outcome;
use crate::process::{run, scratch, workspace};

/// The assembler in `java/support` is built on the JDK's own copy of ASM.
pub const EXPORT_ASM: &str = "--add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED";
const FIRST_WITHOUT_ASM: u32 = 25;

pub fn release() -> u32 {
    static RELEASE: LazyLock<u32> = LazyLock::new(|| Jdk::locate().map_or(RELEASES[0], |jdk| jdk.feature_version));
    *RELEASE
}

/// Reads `21`, `21..` or `..21`. Both ends count.
pub fn parse_releases(text: &str) -> Option<RangeInclusive<u32>> {
    let (first, last) = text.split_once("..").unwrap_or((text, text));
    let bound = |text: &str, open| if text.is_empty() { Some(open) } else { text.parse().ok() };
    Some(bound(first, 0)?..=bound(last, u32::MAX)?)
}

/// A directory with the ASM of the oldest JDK, if this one has none.
pub fn borrowed_asm() -> Outcome<Option<PathBuf>> {
    static EXTRACTED: LazyLock<Outcome<PathBuf>> = LazyLock::new(|| {
        let directory = scratch().join("asm");
        if !directory.exists() {
            let found = run(Command::new(workspace().join("ci/setup")).args(["--jdk", &RELEASES[0].to_string()]))?;
            let home = Path::new(found.exits(0)?.stdout.trim_end());
            let mut jimage = Command::new(home.join("bin/jimage"));
            jimage.args(["extract", "--include", "regex:.*/jdk/internal/org/objectweb/asm/[^/]*", "--dir"]);
            run(jimage.arg(&directory).arg(home.join("lib/modules")))?.exits(0)?;
        }
        Ok(directory.join("java.base"))
    });
    (release() >= FIRST_WITHOUT_ASM).then(|| EXTRACTED.clone()).transpose()
}

/// The option by which a program gets at ASM.
pub fn asm_option() -> Outcome<String> {
    Ok(borrowed_asm()?.map_or(EXPORT_ASM.to_owned(), |directory| format!("-Xbootclasspath/a:{}", directory.display())))
}
