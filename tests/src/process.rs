//! Starts the VM under test and the JDK's tools, under a time limit, and captures what they print.

use std::env;
use std::fs::File;
use std::io::{Read, Seek};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::LazyLock;
use std::time::Duration;

use merapi_options::Jdk;
use wait_timeout::ChildExt;

use crate::Outcome;

const DEFAULT_TIMEOUT_SECONDS: u64 = 120;
const MAXIMUM_OUTPUT: u64 = 16 << 20;
const REPORTED_LINES: usize = 60;

pub fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("the crate is inside the workspace")
}

/// A directory under `target/` that lasts from run to run. Each JDK has its own.
pub fn scratch() -> &'static Path {
    static DIRECTORY: LazyLock<PathBuf> = LazyLock::new(|| {
        let directory = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("jdk-{}", crate::release::release()));
        std::fs::create_dir_all(&directory).expect("the target directory can be written");
        directory
    });
    &DIRECTORY
}

/// The `XDG_CACHE_HOME` of the runs that have none of their own. It is empty when the tests begin.
pub fn shared_cache() -> PathBuf {
    scratch().join("cache")
}

/// A numeric environment variable.
pub fn setting(name: &str, default: u64) -> u64 {
    env::var(name).map_or(default, |text| text.parse().unwrap_or_else(|_| panic!("{name} is not a number: {text}")))
}

/// The VM under test: `MERAPI_TEST_JVM`, or else Merapi, brought up to date.
pub fn jvm() -> Outcome<Command> {
    static WORDS: LazyLock<Outcome<Vec<String>>> = LazyLock::new(|| match env::var("MERAPI_TEST_JVM") {
        Ok(text) => shlex::split(&text).filter(|words| !words.is_empty()).ok_or("MERAPI_TEST_JVM is malformed".into()),
        Err(_) => Ok(vec![build_merapi()?.display().to_string()]),
    });
    let words = WORDS.clone()?;
    let mut command = isolated(if words[0].contains('/') { workspace().join(&words[0]) } else { (&words[0]).into() });
    command.args(&words[1..]);
    Ok(command)
}

/// The file of the VM under test, which an emulator has as an argument.
pub fn jvm_executable() -> Outcome<PathBuf> {
    let jvm = jvm()?;
    let mut words = jvm.get_args().chain([jvm.get_program()]).map(PathBuf::from);
    words.find(|word| word.is_file()).ok_or("the VM under test is not a file".into())
}

/// Whether the VM under test runs under qemu, as `ci/aarch64` has it on other processors.
pub fn jvm_is_emulated() -> bool {
    env::var("MERAPI_TEST_JVM").is_ok_and(|jvm| jvm.contains("qemu-aarch64"))
}

/// Whether the VM under test is some Merapi, and so has Merapi's own behaviour as well as `java`'s.
pub fn jvm_is_merapi() -> bool {
    static ANSWER: LazyLock<bool> = LazyLock::new(|| {
        let help = || run(jvm()?.arg("--help"));
        env::var_os("MERAPI_TEST_JVM").is_none() || help().is_ok_and(|help| help.stdout.starts_with("Usage: merapi"))
    });
    *ANSWER
}

/// Cargo builds only a package's own executables for its tests, so ask it for Merapi, in this test's profile.
fn build_merapi() -> Outcome<PathBuf> {
    let test = env::current_exe()?;
    let directory = test.ancestors().nth(2).ok_or("the test is not in a Cargo target directory")?;
    let profile = directory.file_name().filter(|&name| name != "debug").unwrap_or("dev".as_ref());
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(workspace()).args(["build", "--quiet", "--package", "merapi", "--profile"]).arg(profile);
    let built = cargo.arg("--target-dir").arg(directory.join("..")).status()?.success();
    built.then(|| directory.join("merapi")).ok_or("Merapi does not build".into())
}

/// A program of the JDK, such as `javac`. An emulated VM's own JDK would be slow, so another can be named.
pub fn jdk_tool(name: &str) -> Outcome<Command> {
    let home =
        env::var_os("MERAPI_TEST_TOOLS").map_or_else(|| Jdk::locate().map(|jdk| jdk.home), |home| Ok(home.into()));
    Ok(isolated(home?.join("bin").join(name)))
}

/// HotSpot's interpreter, which decides what a program must print.
pub fn oracle() -> Outcome<Command> {
    let mut java = jdk_tool("java")?;
    java.arg("-Xint");
    Ok(java)
}

pub fn isolated(program: PathBuf) -> Command {
    let mut command = Command::new(program);
    for variable in ["CLASSPATH", "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"] {
        command.env_remove(variable);
    }
    command.env("LC_ALL", "C.UTF-8").env("XDG_CACHE_HOME", shared_cache()).stdin(Stdio::null());
    command
}

pub struct Output {
    command: String,
    /// `None` if the time ran out.
    status: Option<ExitStatus>,
    pub stdout: String,
    pub stderr: String,
}

pub fn run(command: &mut Command) -> Outcome<Output> {
    // Files, unlike pipes, need no thread to drain them.
    let (stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
    let words = [command.get_program()].into_iter().chain(command.get_args());
    let words: Vec<String> = words.map(|word| word.to_string_lossy().into_owned()).collect();
    let line = shlex::try_join(words.iter().map(String::as_str))?;
    command.stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
    let mut child = command.spawn().map_err(|error| format!("cannot start {line}: {error}"))?;
    let status = child.wait_timeout(Duration::from_secs(setting("MERAPI_TEST_TIMEOUT", DEFAULT_TIMEOUT_SECONDS)))?;
    if status.is_none() {
        child.kill()?;
        child.wait()?;
    }
    Ok(Output { command: line, status, stdout: read_back(stdout)?, stderr: read_back(stderr)? })
}

fn read_back(mut file: File) -> Outcome<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(MAXIMUM_OUTPUT).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

fn excerpt(text: &str) -> String {
    text.split_inclusive('\n').take(REPORTED_LINES).collect()
}

pub fn difference(expected: &str, printed: &str) -> String {
    let difference = similar::TextDiff::from_lines(expected, printed);
    excerpt(&difference.unified_diff().context_radius(1).header("expected", "printed").to_string())
}

/// Each check fails with the command line, so that the failure can be repeated by hand.
impl Output {
    pub fn require(&self, holds: bool, complaint: impl FnOnce() -> String) -> Outcome<&Self> {
        if holds {
            return Ok(self);
        }
        Err(format!("{}\n{}\nstandard error:\n{}", self.command, complaint(), excerpt(&self.stderr)).into())
    }

    pub fn exits(&self, expected: i32) -> Outcome<&Self> {
        self.require(self.status.and_then(|status| status.code()) == Some(expected), || {
            let ending = self.status.map_or("a timeout".to_owned(), |status| status.to_string());
            format!("ended with {ending}, not exit status {expected}\nstandard output:\n{}", excerpt(&self.stdout))
        })
    }

    pub fn prints(&self, expected: &str) -> Outcome<&Self> {
        self.require(self.stdout == expected, || difference(expected, &self.stdout))
    }

    /// Standard error holds these texts in this order. With none, it is empty.
    pub fn complains(&self, texts: &[impl AsRef<str>]) -> Outcome<&Self> {
        let texts: Vec<&str> = texts.iter().map(AsRef::as_ref).collect();
        let rest = texts.iter().try_fold(&*self.stderr, |rest, text| Some(rest.split_once(text)?.1));
        let holds = if texts.is_empty() { self.stderr.is_empty() } else { rest.is_some() };
        self.require(holds, || format!("standard error should hold {texts:?}"))
    }
}
