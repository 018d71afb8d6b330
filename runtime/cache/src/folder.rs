//! The cache's folder: where it is, who may own it, and how large it may grow.

use std::fs::{self, DirBuilder, Metadata};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// Beyond this many bytes, the shelves that were used longest ago are removed.
pub const SIZE_LIMIT: u64 = 1 << 30;

#[derive(Clone)]
pub struct Folder(PathBuf);

/// What one shelf takes.
pub struct Usage {
    pub path: PathBuf,
    pub bytes: u64,
    pub last_used: SystemTime,
}

fn user() -> u32 {
    rustix::process::geteuid().as_raw()
}

/// The cache holds machine code, so nobody else may have had a hand in it.
pub(crate) fn require_private(metadata: Metadata) -> io::Result<Metadata> {
    let refuse = |why| Err(io::Error::new(io::ErrorKind::PermissionDenied, why));
    match metadata.mode() & 0o022 {
        _ if metadata.uid() != user() => refuse("another user owns it"),
        0 => Ok(metadata),
        _ => refuse("other users can write to it"),
    }
}

/// Makes a shelf's directory and those above it.
pub(crate) fn create_private(shelf: &Path) -> io::Result<()> {
    // Under `sudo`, `HOME` may still be the user's, who could not use a cache that root had made there.
    let owner = shelf.ancestors().find_map(|above| above.metadata().ok()).map(|metadata| metadata.uid());
    if user() == 0 && owner != Some(0) {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it would lie in another user's folder"));
    }
    DirBuilder::new().recursive(true).mode(0o700).create(shelf)?;
    shelf.ancestors().take(2).try_for_each(|directory| require_private(directory.metadata()?).map(drop))
}

impl Folder {
    /// `$XDG_CACHE_HOME/merapi`, else `~/.cache/merapi`. As the XDG specification says, a relative path does not count.
    pub fn of_user() -> io::Result<Folder> {
        let absolute = |path: Option<PathBuf>| path.filter(|path| path.is_absolute());
        let base = absolute(std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from))
            .or_else(|| Some(absolute(std::env::home_dir())?.join(".cache")));
        Folder::at(base.ok_or_else(|| io::Error::other("neither XDG_CACHE_HOME nor HOME is set"))?.join("merapi"))
    }

    /// The folder need not exist yet.
    pub fn at(path: PathBuf) -> io::Result<Folder> {
        match path.metadata().and_then(require_private) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => {
                Err(io::Error::new(error.kind(), format!("{}: {error}", path.display())))
            }
            _ => Ok(Folder(path)),
        }
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Most recently used first.
    pub fn shelves(&self) -> io::Result<Vec<Usage>> {
        let entries = match fs::read_dir(&self.0) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries?,
        };
        // Other VMs add and remove files meanwhile.
        let measure = |shelf: fs::DirEntry| {
            let last_used = shelf.metadata().ok().filter(Metadata::is_dir)?.modified().ok()?;
            let files = fs::read_dir(shelf.path()).ok()?.filter_map(|file| file.ok()?.metadata().ok());
            Some(Usage { path: shelf.path(), bytes: files.map(|file| file.len()).sum(), last_used })
        };
        let mut shelves: Vec<Usage> =
            entries.flatten().filter(|entry| is_shelf(&entry.path())).filter_map(measure).collect();
        shelves.sort_by_key(|shelf| std::cmp::Reverse(shelf.last_used));
        Ok(shelves)
    }

    /// Removes shelves, oldest use first, until the rest take at most `limit` bytes. Each counts as a block at least.
    pub fn trim(&self, limit: u64) -> io::Result<()> {
        const BLOCK: u64 = 4096;
        let mut total = 0;
        for shelf in self.shelves()? {
            total += shelf.bytes + BLOCK;
            if total > limit
                && let Err(error) = fs::remove_dir_all(&shelf.path)
                && error.kind() != io::ErrorKind::NotFound
            {
                return Err(error);
            }
        }
        Ok(())
    }
}

/// Whatever else someone has put in the folder is left alone.
fn is_shelf(path: &Path) -> bool {
    let context = path.to_str().and_then(|path| path.rsplit_once('-')).map(|(_, context)| context);
    context.is_some_and(|digits| digits.len() == 16 && u64::from_str_radix(digits, 16).is_ok())
}
