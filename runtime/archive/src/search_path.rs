//! A list of directories and jars, as given to `-Xbootclasspath/a` and `--patch-module`.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::{fs, io};

use merapi_classfile::mutf8;

use crate::jar::Jar;

/// As in `java`, an entry that does not exist or is not a jar is passed over.
#[derive(Default)]
pub struct SearchPath {
    entries: Vec<Entry>,
}

struct Entry {
    path: PathBuf,
    /// The jar at `path`, if it is one; opened when first searched.
    jar: OnceLock<Option<Jar>>,
}

/// A class file, and the directory or jar that it came from.
pub struct Found<'a> {
    pub bytes: Vec<u8>,
    pub source: &'a Path,
}

impl SearchPath {
    /// The entries of a colon-separated list.
    pub fn parse(list: impl AsRef<OsStr>) -> Self {
        std::env::split_paths(&list).filter(|path| !path.as_os_str().is_empty()).collect()
    }

    pub fn push(&mut self, path: impl Into<PathBuf>) {
        self.entries.push(Entry { path: path.into(), jar: OnceLock::new() });
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// The first class file for the internal name `name`. An error names the jar in which it is damaged.
    pub fn find_class(&self, name: &[u8]) -> io::Result<Option<Found<'_>>> {
        // No class has such a name, and as a path it could lead out of a directory.
        if self.is_empty() || name.starts_with(b"/") || name.contains(&b'.') {
            return Ok(None);
        }
        let file_name = mutf8::display(name) + ".class";
        for entry in &self.entries {
            let located = |error| io::Error::other(format!("{file_name} in {}: {error}", entry.path.display()));
            if let Some(bytes) = entry.read(&file_name).map_err(located)? {
                return Ok(Some(Found { bytes, source: &entry.path }));
            }
        }
        Ok(None)
    }
}

impl<P: Into<PathBuf>> FromIterator<P> for SearchPath {
    fn from_iter<I: IntoIterator<Item = P>>(paths: I) -> Self {
        let mut search_path = Self::default();
        paths.into_iter().for_each(|path| search_path.push(path));
        search_path
    }
}

impl Entry {
    fn read(&self, file_name: &str) -> io::Result<Option<Vec<u8>>> {
        match self.jar.get_or_init(|| Jar::open(&self.path).ok()) {
            Some(jar) => jar.read(file_name),
            None => Ok(fs::read(self.path.join(file_name)).ok()),
        }
    }
}
