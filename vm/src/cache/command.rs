//! `--cache info` and `--cache clear`.

use std::ffi::OsStr;
use std::fmt::Write;
use std::io;

use merapi_runtime::cache::{Folder, SIZE_LIMIT, Usage};

/// Gives the text to print.
pub fn run(verb: &OsStr) -> io::Result<String> {
    let folder = Folder::of_user()?;
    let (shelves, place) = (folder.shelves()?, folder.path().display());
    let total = megabytes(shelves.iter().map(|shelf| shelf.bytes).sum());
    match verb.to_str() {
        Some("info") => {
            let mut text = format!("{place}: {total:.1} MB of at most {:.0}", megabytes(SIZE_LIMIT));
            shelves.iter().try_for_each(|shelf| write!(text, "\n{}", describe(shelf))).map_err(io::Error::other)?;
            Ok(text)
        }
        Some("clear") => folder.trim(0).map(|()| format!("{place}: removed {total:.1} MB")),
        _ => Err(io::Error::other(format!("--cache requires info or clear, not {}", verb.display()))),
    }
}

fn megabytes(bytes: u64) -> f64 {
    bytes as f64 / f64::from(1 << 20)
}

fn describe(shelf: &Usage) -> String {
    let hours = shelf.last_used.elapsed().unwrap_or_default().as_secs() / 3600;
    format!(
        "{:8.1} MB  used {hours:4} h ago  {}",
        megabytes(shelf.bytes),
        shelf.path.file_name().unwrap_or_default().display()
    )
}
