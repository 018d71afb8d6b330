//! Expands the `*` entries of a class path.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

pub fn expand_wildcards(class_path: &OsStr) -> OsString {
    let entries = class_path.as_bytes().split(|&byte| byte == b':').map(OsStr::from_bytes);
    let expanded: Vec<OsString> =
        entries.flat_map(|entry| jars_matching(entry).unwrap_or_else(|| vec![entry.to_owned()])).collect();
    expanded.join(OsStr::new(":"))
}

/// The jars that a wildcard stands for, in the directory's own order as with `java`; `None` leaves the entry as it is.
fn jars_matching(entry: &OsStr) -> Option<Vec<OsString>> {
    let prefix = entry.as_bytes().strip_suffix(b"*").filter(|prefix| prefix.is_empty() || prefix.ends_with(b"/"))?;
    if Path::new(entry).exists() {
        return None;
    }
    let prefix = OsStr::from_bytes(prefix);
    let names = Path::new(".").join(prefix).read_dir().ok()?.flatten().map(|file| file.file_name());
    let jars: Vec<OsString> =
        names.filter(|name| is_jar(name)).map(|name| [prefix, &name].into_iter().collect()).collect();
    (!jars.is_empty()).then_some(jars)
}

fn is_jar(name: &OsStr) -> bool {
    let name = name.as_bytes();
    (name.ends_with(b".jar") || name.ends_with(b".JAR")) && !name.contains(&b':')
}
