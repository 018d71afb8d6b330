//! Compiles Java sources with the JDK's `javac`, skipping those whose classes are up to date.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use crate::Outcome;
use crate::case::Case;
use crate::process::{jdk_tool, run, workspace};
pub use crate::release::EXPORT_ASM;
use crate::release::{borrowed_asm, release};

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
    compile_with(sources, classes, &[])
}

fn compile_with(sources: &[&Path], classes: &Path, options: &[String]) -> Outcome {
    let mut javac = jdk_tool("javac")?;
    javac.args(["-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-g", "-encoding", "UTF-8", "-proc:none"]);
    if !sources.iter().any(|source| source.ends_with("module-info.java")) {
        let asm = borrowed_asm()?;
        javac.args(asm.is_none().then_some(EXPORT_ASM));
        javac.arg("-cp").arg(std::env::join_paths([classes].into_iter().chain(asm.as_deref()))?);
    }
    run(javac.args(options).arg("-d").arg(classes).args(sources))?.exits(0).map(drop)
}

/// Compiles each source for this JDK whose text or whose `support` has changed since the last time. Those that need the
/// same options share one run of `javac`.
pub fn compile_changed(sources: &[PathBuf], support: &[PathBuf], classes: &Path) -> Outcome {
    fs::create_dir_all(classes)?;
    let lock = File::create(classes.join("lock"))?;
    lock.lock()?;
    let support_text = support.iter().map(fs::read_to_string).collect::<Result<String, _>>()?;
    let (mut stale, mut groups) = (Vec::new(), BTreeMap::<Vec<String>, Vec<&Path>>::new());
    for source in sources {
        let stamp = classes.join(source.file_name().unwrap_or_default()).with_extension("compiled");
        let text = fs::read_to_string(source)? + &support_text;
        let case = Case::read(source).unwrap_or_default();
        if case.is_for(release()) && fs::read_to_string(&stamp).ok().as_ref() != Some(&text) {
            groups.entry(case.compiler_options()).or_default().push(source);
            stale.push((stamp, text));
        }
    }
    if !stale.is_empty() && !support.is_empty() {
        groups.entry(Vec::new()).or_default().extend(support.iter().map(PathBuf::as_path));
    }
    groups.iter().try_for_each(|(options, sources)| compile_with(sources, classes, options))?;
    Ok(stale.into_iter().try_for_each(|(stamp, text)| fs::write(stamp, text))?)
}
