//! How much memory this process may use.
//!
//! The `sysinfo` crate would add a quarter of a millisecond to every start, and misses the limit of a process whose
//! memory controller is on cgroup v1 while another hierarchy is on v2.

use std::fs;
use std::path::Path;

/// Bytes of memory that the machine has, or that the process's control groups allow if that is less.
pub fn available_memory() -> usize {
    // SAFETY: the calls have no preconditions.
    let physical = unsafe { libc::sysconf(libc::_SC_PHYS_PAGES) * libc::sysconf(libc::_SC_PAGESIZE) } as usize;
    let memberships = fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    let limit = group_limit(&memberships, |file| fs::read_to_string(Path::new("/sys/fs/cgroup").join(file)).ok());
    limit.map_or(physical, |limit| limit.min(physical))
}

/// Bytes that the process may map, as `ulimit -v` sets them.
pub(crate) fn address_space() -> usize {
    let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: libc::RLIM_INFINITY };
    // SAFETY: the call writes only to `limit`.
    unsafe { libc::getrlimit(libc::RLIMIT_AS, &mut limit) };
    limit.rlim_cur as usize
}

/// The tightest limit on the process's group or an ancestor. A container sees its own group as the root, so a level
/// may be missing. Each line of `memberships` is `id:controllers:path`, with no controllers for v2 (cgroups(7)).
fn group_limit(memberships: &str, read: impl Fn(&Path) -> Option<String>) -> Option<usize> {
    let group_of = |controller: &str| {
        let mut groups = memberships.lines().filter_map(|line| line.split_once(':')?.1.split_once(":/"));
        groups.find(|(controllers, _)| controllers.split(',').any(|name| name == controller)).map(|(_, path)| path)
    };
    let (mount, group, file) = match group_of("memory") {
        Some(group) => ("memory", group, "memory.limit_in_bytes"),
        None => ("", group_of("")?, "memory.max"),
    };
    let limit = |level: &Path| read(&Path::new(mount).join(level).join(file))?.trim().parse().ok();
    Path::new(group).ancestors().filter_map(limit).min()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn limit(memberships: &str, files: &[(&str, &str)]) -> Option<usize> {
        group_limit(memberships, |path| files.iter().find(|file| path == file.0).map(|file| file.1.to_owned()))
    }

    #[test]
    fn the_tightest_limit_of_either_version_counts() {
        let unified = [("a/b/memory.max", "max\n"), ("a/memory.max", "500\n"), ("memory.max", "900\n")];
        assert_eq!(limit("0::/a/b\n", &unified), Some(500));
        assert_eq!(limit("0::/\n", &unified), Some(900));
        assert_eq!(limit("0::/a/b\n", &unified[..1]), None);
        assert_eq!(limit("4:cpu,memory:/docker/1\n0::/\n", &[("memory/memory.limit_in_bytes", "70\n")]), Some(70));
        assert_eq!(limit("", &unified), None);
    }
}
