//! The project's folder, and the folder `target/bench` in which the tool builds and runs things.

use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

/// The project's checkout, as the launcher names it.
pub fn project() -> PathBuf {
    std::env::var_os("MERAPI_PROJECT").map_or_else(|| ".".into(), PathBuf::from)
}

/// The folder of the project's own suite.
pub fn benchmarks() -> PathBuf {
    project().join("ci/benchmarks")
}

/// Sole use of `target/bench`: two commands at once would spoil each other's files and times.
pub struct Workspace {
    root: PathBuf,
    _lock: File,
}

impl Workspace {
    pub fn open() -> Result<Self> {
        let root = std::path::absolute(project().join("target/bench"))?;
        create_folder(&root)?;
        let lock = File::create(root.join("lock")).with_context(|| format!("cannot write in {}", root.display()))?;
        match lock.try_lock() {
            Ok(()) => Ok(Self { root, _lock: lock }),
            Err(TryLockError::WouldBlock) => bail!("another ci/bench is using {}", root.display()),
            Err(TryLockError::Error(error)) => Err(error).context("cannot lock the work folder"),
        }
    }

    pub fn folder(&self, name: &str) -> PathBuf {
        self.root.join(name)
    }
}

pub fn create_folder(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))
}

/// Makes `folder` exist and hold nothing.
pub fn empty_folder(folder: &Path) -> Result<()> {
    match fs::remove_dir_all(folder) {
        Err(error) if error.kind() != ErrorKind::NotFound => {
            Err(error).with_context(|| format!("cannot empty {}", folder.display()))
        }
        _ => create_folder(folder),
    }
}

pub fn read(file: &Path) -> Result<String> {
    fs::read_to_string(file).with_context(|| format!("cannot read {}", file.display()))
}

pub fn write(file: &Path, text: &str) -> Result<()> {
    fs::write(file, text).with_context(|| format!("cannot write {}", file.display()))
}
