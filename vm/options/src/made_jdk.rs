//! `--make-jdk`: a folder of links that serves as `JAVA_HOME`, and whose programs are all this executable.
//!
//! Its `java.home` is the folder itself, so a program that starts `${java.home}/bin/java` stays on Merapi.

use std::ffi::OsStr;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::{fs, io, iter};

use crate::jdk::Jdk;
use crate::tool::is_tool;

/// Marks a made JDK, and leads to the JDK that it was made from.
const ORIGIN: &str = ".merapi-origin";
/// Linux follows no more in one path.
const MAX_LINKS: usize = 40;

fn is_made(home: &Path) -> bool {
    home.join(ORIGIN).is_symlink()
}

/// The made JDK and the name in its `bin` that `program` is, or that it leads to by way of other links.
pub(crate) fn find_program(program: &Path) -> Option<(PathBuf, String)> {
    let follow = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
    iter::successors(Some(program.to_owned()), follow).take(MAX_LINKS).find_map(|link| {
        let bin = Path::new(".").join(link.parent()?).canonicalize().ok()?;
        let home = bin.parent().filter(|home| bin.ends_with("bin") && is_made(home))?;
        Some((home.to_owned(), link.file_name()?.to_str()?.to_owned()))
    })
}

fn entries(directory: &Path) -> io::Result<Vec<PathBuf>> {
    match directory.read_dir() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        listing => listing?.map(|entry| Ok(entry?.path())).collect(),
    }
}

/// The links of an earlier `--make-jdk`. Fails if `home` holds anything else.
fn earlier_links(home: &Path) -> io::Result<Vec<PathBuf>> {
    let (bin, origin) = (home.join("bin"), home.join(ORIGIN).read_link().ok());
    let mut links = entries(home)?;
    if origin.is_some() && !bin.is_symlink() {
        links.retain(|link| *link != bin);
        links.extend(entries(&bin)?);
    }
    let is_ours = |link: &&PathBuf| match (link.read_link(), &origin, link.file_name()) {
        (Ok(_), Some(_), Some(name)) if link.parent() == Some(&bin) => is_tool(name),
        (Ok(target), Some(origin), Some(name)) => name == ORIGIN || target == origin.join(name),
        _ => false,
    };
    match links.iter().find(|link| !is_ours(link)) {
        Some(other) => {
            Err(io::Error::other(format!("it holds {}, which --make-jdk did not put there", other.display())))
        }
        None => Ok(links),
    }
}

impl Jdk {
    /// Fills `home`, which must be absent, empty or made in this way, with links to this JDK and to `executable`.
    pub fn make_linked(&self, home: &Path, executable: &Path) -> io::Result<()> {
        let origin = if is_made(&self.home) { self.home.join(ORIGIN).canonicalize()? } else { self.home.clone() };
        let (parts, programs) = (entries(&origin)?, entries(&origin.join("bin"))?);
        earlier_links(home)?.iter().try_for_each(fs::remove_file)?;
        fs::create_dir_all(home.join("bin"))?;
        symlink(&origin, home.join(ORIGIN))?;
        for name in parts.iter().filter_map(|part| part.file_name()).filter(|&name| name != "bin") {
            symlink(origin.join(name), home.join(name))?;
        }
        let tools = programs.iter().filter_map(|program| program.file_name());
        let mut tools = tools.filter(|&name| is_tool(name) && name != "java").chain([OsStr::new("java")]);
        tools.try_for_each(|name| symlink(executable, home.join("bin").join(name)))
    }
}
