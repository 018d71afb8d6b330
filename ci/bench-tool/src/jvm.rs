//! Turns what the user wrote for a JVM into an executable, building it if it is a revision of this project.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use crate::process::{capture, measure, search_path};
use crate::workspace::{self, Workspace};

#[derive(Clone)]
pub struct Jvm {
    /// As the user wrote it.
    pub label: String,
    pub executable: PathBuf,
    pub options: Vec<String>,
    pub commit: Option<String>,
}

impl Jvm {
    /// The first word is a path if it has a slash and exists; otherwise a revision; otherwise a command.
    pub fn find(text: &str, workspace: &Workspace) -> Result<Self> {
        let words = if Path::new(text).is_file() { Some(vec![text.to_owned()]) } else { shlex::split(text) };
        let words = words.with_context(|| format!("a quote is left open in the JVM {text:?}"))?;
        let (first, options) = words.split_first().context("the JVM is empty")?;
        let is_path = first.contains('/') && Path::new(first).is_file();
        let commit = if is_path { None } else { commit_of(first) };
        let executable = match &commit {
            Some(commit) => build(commit, workspace).with_context(|| format!("cannot build the revision {first}"))?,
            None => which::which_in(first, Some(search_path()), std::env::current_dir()?)
                .ok()
                .with_context(|| format!("{first:?} is neither an executable nor a git revision of this project"))?,
        };
        Ok(Self { label: text.into(), executable: std::path::absolute(executable)?, options: options.into(), commit })
    }

    /// What `-version` prints. Asking also brings the JVM's files into memory before the first timed run.
    pub fn version(&self, workspace: &Workspace) -> Result<String> {
        let folder = workspace.folder("version");
        workspace::empty_folder(&folder)?;
        let log = File::create(folder.join("output"))?;
        let mut command = Command::new(&self.executable);
        command.args(&self.options).arg("-version").env("XDG_CACHE_HOME", &folder).stdout(log.try_clone()?).stderr(log);
        measure(&mut command, Duration::from_secs(60)).with_context(|| format!("{} -version", self.label))?;
        Ok(String::from_utf8_lossy(&fs::read(folder.join("output"))?).trim().into())
    }
}

fn git() -> Command {
    let mut git = Command::new("git");
    git.arg("-C").arg(workspace::project());
    git
}

fn commit_of(revision: &str) -> Option<String> {
    capture(git().args(["rev-parse", "--verify", "--end-of-options", &format!("{revision}^{{commit}}")])).ok()
}

/// Every revision is built at the same path and into the same target folder, so dependencies are compiled once.
fn build(commit: &str, workspace: &Workspace) -> Result<PathBuf> {
    let folder = workspace.folder("revisions");
    let executable = folder.join(commit).join("merapi");
    if executable.exists() {
        return Ok(executable);
    }
    eprintln!("Building {commit}");
    let (archive, source, target) = (folder.join("source.tar"), folder.join("source"), folder.join("target"));
    workspace::empty_folder(&source)?;
    capture(git().args(["archive", "--output"]).arg(&archive).arg(commit))?;
    // With the commit's own dates, Cargo would take an older revision for one that it has already built.
    capture(Command::new("tar").args(["--touch", "-xf"]).arg(&archive).current_dir(&source))?;
    let mut cargo = Command::new("cargo");
    cargo.args(["build", "--release", "-p", "merapi", "--target-dir"]).arg(&target).current_dir(&source);
    ensure!(cargo.status().context("cannot run cargo")?.success(), "cargo failed");
    workspace::create_folder(&folder.join(commit))?;
    // A copy is renamed into place, so that an interrupted one is never taken for a finished build.
    fs::copy(target.join("release/merapi"), folder.join("copy"))?;
    fs::rename(folder.join("copy"), &executable)?;
    Ok(executable)
}
