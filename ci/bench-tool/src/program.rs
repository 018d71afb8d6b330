//! Builds a suite's program into the folder in which it runs, unless that folder is up to date.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use walkdir::WalkDir;

use crate::process::{capture, search_path};
use crate::suite::Program;
use crate::workspace::{self, Workspace};

const JAR: &str = "program.jar";
const DEFAULT_RELEASE: u32 = 17;

pub struct Built {
    pub folder: PathBuf,
    /// Empty if the program's own arguments say where its classes are.
    pub classpath: String,
}

pub fn build(program: &Program, root: &Path, workspace: &Workspace) -> Result<Built> {
    try_build(program, root, workspace).with_context(|| match program.packages.join(" ").as_str() {
        "" => format!("cannot build the program {}", program.name),
        packages => format!("cannot build the program {}, which needs `apt-get install {packages}`", program.name),
    })
}

fn try_build(program: &Program, root: &Path, workspace: &Workspace) -> Result<Built> {
    let folder = workspace.folder("programs").join(folder_name(program, root));
    let libraries: Vec<PathBuf> = program.classpath.iter().map(|library| root.join(library)).collect();
    let source = program.source.as_ref().map(|source| root.join(source));
    let files = source.as_deref().map(|source| files_in(source, workspace)).transpose()?.unwrap_or_default();
    let java: Vec<&PathBuf> = files.iter().filter(|file| file.extension().is_some_and(|end| end == "java")).collect();

    // With no `source`, nothing tells what `prepare` reads, so it runs every time.
    let stamp = stamp(program, files.iter().chain(&libraries));
    let stamp_file = folder.join(".stamp");
    if source.is_none() || fs::read_to_string(&stamp_file).ok().as_ref() != Some(&stamp) {
        workspace::empty_folder(&folder)?;
        if let Some(source) = &source {
            eprintln!("Building {}", program.name);
            copy(&files, source, &folder)?;
        }
        if !java.is_empty() {
            compile(&java, &libraries, program.release.unwrap_or(DEFAULT_RELEASE), &folder)?;
        }
        if let Some(script) = &program.prepare {
            capture(Command::new("sh").args(["-ec", script]).env("ROOT", root).current_dir(&folder))?;
        }
        workspace::write(&stamp_file, &stamp)?;
    }
    for library in &libraries {
        ensure!(library.exists() || library.ends_with("*"), "{} is missing", library.display());
    }
    let own = (!java.is_empty()).then(|| PathBuf::from(JAR));
    let classpath = std::env::join_paths(own.iter().chain(&libraries))?.to_string_lossy().into_owned();
    Ok(Built { folder, classpath })
}

/// Each root has its own folders. The project's have plain names, for running a benchmark by hand.
fn folder_name(program: &Program, root: &Path) -> String {
    if workspace::benchmarks().canonicalize().is_ok_and(|own| own == root) && !program.name.is_empty() {
        program.name.clone()
    } else {
        format!("{}.{:08x}", program.name, hash(&root) as u32)
    }
}

fn files_in(source: &Path, workspace: &Workspace) -> Result<Vec<PathBuf>> {
    ensure!(source.is_dir(), "its source {} is not a folder", source.display());
    let own = workspace.folder("");
    let mut files = Vec::new();
    let walk = WalkDir::new(source).follow_links(true).sort_by_file_name();
    for entry in walk.into_iter().filter_entry(|entry| entry.path() != own) {
        let entry = entry?;
        if entry.file_type().is_file() {
            files.push(entry.into_path());
        }
    }
    Ok(files)
}

fn hash(value: &impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Changes when the recipe, the compiler or one of the inputs does.
fn stamp<'a>(program: &Program, inputs: impl Iterator<Item = &'a PathBuf>) -> String {
    let state = |file: &Path| fs::metadata(file).ok().map(|metadata| (metadata.len(), metadata.modified().ok()));
    let compiler = which::which_in("javac", Some(search_path()), ".").ok().and_then(|javac| state(&javac));
    let inputs: Vec<_> = inputs.map(|file| (file, state(file))).collect();
    hash(&(&program.prepare, program.release, compiler, inputs)).to_string()
}

fn copy(files: &[PathBuf], source: &Path, folder: &Path) -> Result<()> {
    for file in files {
        let copy = folder.join(file.strip_prefix(source)?);
        workspace::create_folder(copy.parent().unwrap_or(folder))?;
        fs::copy(file, copy).with_context(|| format!("cannot copy {}", file.display()))?;
    }
    Ok(())
}

fn compile(java: &[&PathBuf], libraries: &[PathBuf], release: u32, folder: &Path) -> Result<()> {
    let mut javac = Command::new("javac");
    javac.args(["--release", &release.to_string(), "-encoding", "UTF-8", "-d", "classes", "-cp"]);
    capture(javac.arg(std::env::join_paths(libraries)?).args(java).current_dir(folder))?;
    capture(Command::new("jar").args(["cf", JAR, "-C", "classes", "."]).current_dir(folder))?;
    Ok(())
}
