//! `-XX:ExportCode` and `-XX:ImportCode`: compiled code in a file, to show that it can move between processes.

use std::collections::BTreeMap;
use std::fs::OpenOptions;
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::Path;

use merapi_jit::Portable;
use merapi_runtime::heap::Encoding;
use serde::{Deserialize, Serialize};

use super::Task;

/// Code is good only for the executable, and the encoding of references, that it was made with.
type Build = (u64, i64, i64, u8);

/// A method's name with its descriptor, and the loop that the code enters at.
type Name = (String, Vec<u8>, Option<u32>);

fn this_build() -> io::Result<Build> {
    let executable = std::env::current_exe()?.metadata()?;
    Ok((executable.len(), executable.mtime(), executable.mtime_nsec(), Encoding::current().shift))
}

fn name_of(task: Task) -> Name {
    (task.method.to_string(), task.method.descriptor().into(), task.osr_bci)
}

#[derive(Default, Serialize, Deserialize)]
pub struct CodeFile {
    build: Build,
    methods: BTreeMap<Name, Portable>,
}

impl CodeFile {
    pub fn read(path: &Path) -> io::Result<CodeFile> {
        let file: CodeFile = postcard::from_bytes(&std::fs::read(path)?).map_err(io::Error::other)?;
        if file.build == this_build()? {
            Ok(file)
        } else {
            Err(io::Error::other("it is for another build or heap size"))
        }
    }

    pub fn take(&mut self, task: Task) -> Option<Portable> {
        self.methods.remove(&name_of(task))
    }

    /// Adds a method, and writes the file anew.
    pub fn add(&mut self, task: Task, code: Portable, path: &Path) -> io::Result<()> {
        self.build = this_build()?;
        self.methods.insert(name_of(task), code);
        let bytes = postcard::to_stdvec(self).map_err(io::Error::other)?;
        OpenOptions::new().write(true).create(true).truncate(true).mode(0o600).open(path)?.write_all(&bytes)
    }
}
