//! Compiles Java sources with the JDK's `javac`, skipping those whose classes are up to date.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use crate::Outcome;
use crate::process::{jdk_tool, run, workspace};

/// The assembler in `java/support` is built on the JDK's own copy of ASM.
pub const EXPORT_ASM: &str = "--add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED";

/// The Java files in a directory of the project and in those directly below it, in order.
pub fn sources_in(directory: &str) -> Vec<PathBuf> {
    let list = |directory: &Path| directory.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let mut files: Vec<PathBuf> = list(&workspace().join(directory)).collect();
    files.extend(files.clone().iter().flat_map(|below| list(below)));
    files.retain(|file| file.extension().is_some_and(|extension| extension == "java"));
    files.sort();
    files
}

pub fn compile(sources: &[&Path], classes: &Path) -> Outcome {
    let mut javac = jdk_tool("javac")?;
    javac.args(["-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-g", "-encoding", "UTF-8", "-proc:none"]);
    if !sources.iter().any(|source| source.ends_with("module-info.java")) {
        javac.arg(EXPORT_ASM);
    }
    run(javac.arg("-d").arg(classes).args(sources))?.exits(0).map(drop)
}

/// Compiles, in one run of `javac`, each source whose text or whose `support` has changed since the last time.
pub fn compile_changed(sources: &[PathBuf], support: &[PathBuf], classes: &Path) -> Outcome {
    fs::create_dir_all(classes)?;
    let lock = File::create(classes.join("lock"))?;
    lock.lock()?;
    let support_text = support.iter().map(fs::read_to_string).collect::<Result<String, _>>()?;
    let mut stale = Vec::new();
    for source in sources {
        let stamp = classes.join(source.file_name().unwrap_or_default()).with_extension("compiled");
        let text = fs::read_to_string(source)? + &support_text;
        if fs::read_to_string(&stamp).ok().as_ref() != Some(&text) {
            stale.push((source, stamp, text));
        }
    }
    if !stale.is_empty() {
        let inputs: Vec<&Path> = stale.iter().map(|(source, ..)| *source).chain(support).map(AsRef::as_ref).collect();
        compile(&inputs, classes)?;
    }
    Ok(stale.into_iter().try_for_each(|(_, stamp, text)| fs::write(stamp, text))?)
}
