//! The search for a JDK, over directories that look like one.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use merapi_options::{Jdk, JdkError};

fn install(parent: &Path, version: &str) -> PathBuf {
    let home = parent.canonicalize().unwrap().join(version);
    for (directory, file) in [("bin", "java"), ("lib", "modules")] {
        let path = home.join(directory).join(file);
        fs::create_dir_all(home.join(directory)).unwrap();
        fs::write(&path, "").unwrap();
        fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
    }
    fs::write(home.join("release"), format!("JAVA_VERSION_DATE=\"x\"\r\nJAVA_VERSION=\"{version}\"\r\n")).unwrap();
    home
}

#[test]
fn java_home_comes_before_the_path_whose_links_are_followed() {
    let directory = tempfile::tempdir().unwrap();
    let (first, second) = (install(directory.path(), "17"), install(directory.path(), "17.0.2"));
    symlink(second.join("bin/java"), directory.path().join("java")).unwrap();
    let path = Some(directory.path().as_os_str());
    assert_eq!(Jdk::locate_in(Some(first.as_os_str()), path).unwrap().home, first);
    let expected = Jdk { home: second, version: "17.0.2".into(), feature_version: 17 };
    assert_eq!(Jdk::locate_in(Some("".as_ref()), path), Ok(expected));
}

#[test]
fn every_failure_says_what_to_install() {
    let directory = tempfile::tempdir().unwrap();
    let empty = Some(directory.path().as_os_str());
    let errors = [
        Jdk::locate_in(None, empty).unwrap_err(),
        Jdk::locate_in(empty, None).unwrap_err(),
        Jdk::locate_in(Some(install(directory.path(), "1.8.0_392").as_os_str()), None).unwrap_err(),
    ];
    assert!(matches!(errors, [JdkError::NotFound, JdkError::NotAJdk { .. }, JdkError::Unsupported { .. }]));
    assert!(errors.iter().all(|error| error.to_string().contains("apt install openjdk-17-jdk-headless")));
}
