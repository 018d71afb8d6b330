//! Finds the JDK whose class library Merapi runs on. Its `java` is only looked at, never started.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::{env, fmt, fs};

/// The feature versions that Merapi runs on.
pub const RELEASES: [u32; 3] = [17, 21, 25];

/// A JDK, a JRE or a jlink image.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Jdk {
    /// The value of `java.home`: absolute, with no symbolic links.
    pub home: PathBuf,
    /// `JAVA_VERSION` from the `release` file, such as `17.0.15`.
    pub version: String,
    /// The version's first number.
    pub feature_version: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum JdkError {
    NotFound,
    NotAJdk { home: PathBuf, origin: &'static str, lacks: &'static str },
    Unsupported { home: PathBuf, origin: &'static str, version: String },
}

impl Jdk {
    /// The JDK in `JAVA_HOME`, else that of the `java` on `PATH`.
    pub fn locate() -> Result<Self, JdkError> {
        Self::locate_in(env::var_os("JAVA_HOME").as_deref(), env::var_os("PATH").as_deref())
    }

    pub fn locate_in(java_home: Option<&OsStr>, path: Option<&OsStr>) -> Result<Self, JdkError> {
        if let Some(home) = java_home.filter(|home| !home.is_empty()) {
            return Self::open(home.as_ref(), "JAVA_HOME");
        }
        let java = which::which_in("java", path, ".").ok();
        if let Some((home, _)) = java.as_deref().and_then(crate::made_jdk::find_program) {
            return Self::open(&home, "the java on PATH");
        }
        let java = java.and_then(|java| java.canonicalize().ok());
        let home = java.as_deref().and_then(|java| java.parent()?.parent()).ok_or(JdkError::NotFound)?;
        Self::open(home, "the java on PATH")
    }

    /// `origin` says, for an error, where the name came from.
    pub fn open(home: &Path, origin: &'static str) -> Result<Self, JdkError> {
        let lacking = |lacks| JdkError::NotAJdk { home: home.to_owned(), origin, lacks };
        let release = fs::read(home.join("release")).map_err(|_| lacking("a release file"))?;
        let release = String::from_utf8_lossy(&release);
        let version = release.lines().find_map(|line| line.strip_prefix("JAVA_VERSION="));
        let version = version.ok_or_else(|| lacking("JAVA_VERSION in its release file"))?.trim().trim_matches('"');
        let feature_version = version.split(|c: char| !c.is_ascii_digit()).next().and_then(|text| text.parse().ok());
        let Some(feature_version) = feature_version.filter(|version| RELEASES.contains(version)) else {
            return Err(JdkError::Unsupported { home: home.to_owned(), origin, version: version.to_owned() });
        };
        let home = home.canonicalize().ok().filter(|home| home.join("lib/modules").is_file());
        Ok(Self { home: home.ok_or_else(|| lacking("lib/modules"))?, version: version.to_owned(), feature_version })
    }
}

impl fmt::Display for JdkError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cause = match self {
            Self::NotFound => "No JDK found: JAVA_HOME is not set and there is no java on PATH".to_owned(),
            Self::NotAJdk { home, origin, lacks } => {
                format!("{} (from {origin}) is not a JDK: it lacks {lacks}", home.display())
            }
            Self::Unsupported { home, origin, version } => {
                format!("{} (from {origin}) is Java {version}, which is not supported", home.display())
            }
        };
        let [oldest, middle, newest] = RELEASES;
        write!(
            formatter,
            "Error: {cause}.\nMerapi runs on the class library of JDK {oldest}, {middle} or {newest}. Install one (on \
             Debian or Ubuntu: apt install openjdk-{oldest}-jdk-headless) and set JAVA_HOME to its directory."
        )
    }
}

impl std::error::Error for JdkError {}
