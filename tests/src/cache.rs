//! The cache on disk, end to end: stale entries, damage and rival VMs must all give the interpreter's output.

mod image;

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use libtest_mimic::Trial;
use tempfile::TempDir;

use crate::process::{Output, jvm, run, scratch, workspace};
use crate::{Outcome, javac};

type Scenario = fn(&Project) -> Outcome;

const SCENARIOS: &[(&str, Scenario)] = &[
    ("warm_run", warm_run),
    ("another_program", another_program),
    ("changed_lambda", changed_lambda),
    ("changed_inherited_method", changed_inherited_method),
    ("changed_layout", changed_layout),
    ("changed_hierarchy", changed_hierarchy),
    ("changed_options", changed_options),
    ("no_data_is_stored", no_data_is_stored),
    ("damage", damage),
    ("unwritable", unwritable),
    ("not_private", not_private),
    ("killed", killed),
    ("terminated", terminated),
    ("many_at_once", many_at_once),
    ("commands", commands),
];
const SOURCE: &str = "tests/cache/Warm.java";
const HOT: &str = "Warm::hot ";
const UNRELATED: &str = "Warm::unrelated ";

pub fn trials() -> Vec<Trial> {
    let trial = |&(name, scenario): &(&str, Scenario)| {
        Trial::test(format!("cache::{name}"), move || scenario(&Project::new()?))
    };
    SCENARIOS.iter().chain(image::SCENARIOS).map(trial).collect()
}

/// A folder with the program's classes and a cache of its own.
struct Project(TempDir);

/// A run's output, with `-XX:+PrintCompilation` and `-Xlog:cache` set apart.
struct Logged {
    output: Output,
    log: String,
}

impl Project {
    fn new() -> Outcome<Project> {
        static CLASSES: LazyLock<Outcome<PathBuf>> = LazyLock::new(|| {
            let classes = scratch().join("cache-classes");
            javac::compile_changed(&[workspace().join(SOURCE)], &[], &classes).map(|()| classes)
        });
        let project = Project(tempfile::tempdir()?);
        for file in fs::read_dir(CLASSES.clone()?)?.flatten() {
            fs::copy(file.path(), project.0.path().join(file.file_name()))?;
        }
        Ok(project)
    }

    /// Replaces one class by what it becomes with these edits of the source.
    fn change(&self, class: &str, edits: &[(&str, &str)]) -> Outcome {
        let (other, text) = (tempfile::tempdir()?, fs::read_to_string(workspace().join(SOURCE))?);
        let source = other.path().join("Warm.java");
        fs::write(&source, edits.iter().fold(text, |text, (old, new)| text.replace(old, new)))?;
        javac::compile(&[&source], other.path())?;
        Ok(fs::copy(other.path().join(format!("{class}.class")), self.0.path().join(format!("{class}.class")))
            .map(drop)?)
    }

    fn cache(&self) -> PathBuf {
        self.0.path().join("cache/merapi")
    }

    fn files(&self) -> Vec<PathBuf> {
        let list = |folder: &Path| folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        list(&self.cache()).flat_map(|shelf| list(&shelf)).collect()
    }

    fn command(&self, options: &[&str]) -> Outcome<Command> {
        let mut vm = jvm()?;
        vm.current_dir(&self.0).env("XDG_CACHE_HOME", self.0.path().join("cache")).args(options);
        Ok(vm)
    }

    fn check(&self, options: &[&str]) -> Outcome<Logged> {
        self.check_program(options, &["Warm"])
    }

    /// Runs a program, and requires what the interpreter prints without a cache.
    fn check_program(&self, options: &[&str], program: &[&str]) -> Outcome<Logged> {
        let expected = run(self.command(options)?.args(["-Xint", "-Xshare:off"]).args(program))?;
        let mut output =
            run(self.command(options)?.args(["-Xbatch", "-XX:+PrintCompilation", "-Xlog:cache"]).args(program))?;
        let (log, printed) = output.stdout.split_inclusive('\n').partition(|line| line.starts_with([' ', '[']));
        output.stdout = printed;
        output
            .prints(&expected.stdout)?
            .require(output.stderr == expected.stderr, || "complains of something else".into())?;
        Ok(Logged { output, log })
    }

    fn fill(&self) -> Outcome {
        self.check(&[])?.output.exits(0).map(drop)
    }

    /// Starts the program, and waits until it has done its work and sleeps.
    fn start_service(&self) -> Outcome<Child> {
        self.start_until_ready(self.command(&["-Xbatch", "Warm", "ready"])?.stdout(Stdio::null()))
    }

    fn start_until_ready(&self, command: &mut Command) -> Outcome<Child> {
        let mut child = command.spawn()?;
        let started = Instant::now();
        while !self.0.path().join("ready").exists() {
            if child.try_wait()?.is_some() || started.elapsed() > Duration::from_secs(300) {
                child.kill()?;
                return Err("the program never got ready".into());
            }
            std::thread::sleep(Duration::from_millis(10));
        }
        Ok(child)
    }
}

impl Logged {
    fn has_line(&self, parts: &[&str]) -> bool {
        self.log.lines().any(|line| parts.iter().all(|part| line.contains(part)))
    }

    fn logs(&self, parts: &[&str]) -> Outcome<&Logged> {
        self.output.require(self.has_line(parts), || format!("no line has {parts:?}:\n{}", self.log)).map(|_| self)
    }

    fn never_logs(&self, parts: &[&str]) -> Outcome<&Logged> {
        self.output.require(!self.has_line(parts), || format!("a line has {parts:?}:\n{}", self.log)).map(|_| self)
    }

    fn reuses(&self, method: &str) -> Outcome<&Logged> {
        self.logs(&[method, "from the cache"])?.never_logs(&[method, "compiled, "])
    }

    fn compiles(&self, method: &str) -> Outcome<&Logged> {
        self.logs(&[method, "compiled, "])?.never_logs(&[method, "from the cache"])
    }
}

fn warm_run(project: &Project) -> Outcome {
    project.check(&[])?.compiles(HOT)?.logs(&["module graph is built"])?.logs(&["Checked is verified"])?;
    let warm = project.check(&[])?;
    warm.reuses(HOT)?.logs(&[HOT, "left: Speculation"])?.logs(&["Warm$Plugin::getAsInt", "from the cache"])?;
    warm.logs(&["Warm::shapes is not used", "waits for Late"])?
        .never_logs(&["module graph"])?
        .never_logs(&["is verified"])?;
    project.check(&["-Ddisturb=true"])?.reuses(HOT).map(drop)
}

fn another_program(project: &Project) -> Outcome {
    project.fill()?;
    let output = run(&mut project.command(&["-Xbatch", "-XX:+PrintCompilation", "-Xlog:cache", "Other"])?)?;
    let other = Logged { log: output.exits(0)?.stdout.clone(), output };
    other
        .logs(&["run-Other-", "is new"])?
        .never_logs(&["module graph"])?
        .reuses("String::charAt ")?
        .compiles(UNRELATED)
        .map(drop)
}

fn changed_lambda(project: &Project) -> Outcome {
    project.fill()?;
    project.change("Scale", &[("12345", "12346")])?;
    project
        .check(&[])?
        .compiles(HOT)?
        .logs(&["Warm::hot is not used", "Scale", "has changed"])?
        .reuses(UNRELATED)
        .map(drop)
}

/// Code that has inlined the method goes. Code that only names a subclass stays, and so does the verifier's verdict.
fn changed_inherited_method(project: &Project) -> Outcome {
    project.fill()?;
    project.change("Base", &[("return 17;", "return 1_000_003;")])?;
    project
        .check(&[])?
        .compiles("Square::area ")?
        .reuses("Warm::sideOf ")?
        .never_logs(&["Checked is verified"])
        .map(drop)
}

/// The subclass's file stays as it is, but its field moves.
fn changed_layout(project: &Project) -> Outcome {
    project.fill()?;
    project.change("Base", &[("/* no field */", "int first = 7, second = 8;")])?;
    project.check(&[])?.logs(&["Warm::shapes ", "compiled, "])?.compiles("Warm::sideOf ")?.reuses(UNRELATED).map(drop)
}

/// A class that has passed the verifier no longer does.
fn changed_hierarchy(project: &Project) -> Outcome {
    project.fill()?;
    project.change(
        "Square",
        &[("Square extends Base", "Square"), ("return square;", "return null;"), (" + margin()", "")],
    )?;
    project.check(&[])?.logs(&["Square has changed"])?.output.exits(1)?.complains(&["VerifyError"]).map(drop)
}

fn changed_options(project: &Project) -> Outcome {
    project.check(&["-Xmx64m"])?;
    project.check(&["-Xmx128m", "-ea", "--add-opens=java.base/java.lang=ALL-UNNAMED"])?.reuses(UNRELATED)?;
    project.check(&["-Xmx64m", "-XX:+UseG1GC"])?.reuses(UNRELATED)?;
    // References are encoded in another way.
    project.check(&["-Xmx5g"])?.compiles(UNRELATED).map(drop)
}

fn no_data_is_stored(project: &Project) -> Outcome {
    const SECRET: u64 = 0x5EC2_E7C0_DE12_3457;
    let option = format!("-Dsecret={SECRET}");
    project.check(&[&option])?.compiles("Warm::secrets ")?;
    project.check(&[&option])?.reuses("Warm::secrets ")?;
    project.check(&[&option])?.logs(&[image::MADE])?;
    let varint: Vec<u8> = (0..8).map(|group| (SECRET >> (7 * group)) as u8 | 0x80).collect();
    let place = project.0.path().to_string_lossy();
    let forms = [&SECRET.to_le_bytes()[..], &varint, &option.as_bytes()[9..], place.as_bytes()];
    for file in project.files() {
        let bytes = fs::read(&file)?;
        if forms.iter().any(|form| bytes.windows(form.len()).any(|window| window == *form)) {
            return Err(format!("{} holds the secret or the class path", file.display()).into());
        }
    }
    project.check(&["-Dsecret=99"])?.reuses("Warm::secrets ").map(drop)
}

fn damage(project: &Project) -> Outcome {
    let kinds: [fn(&mut Vec<u8>); 4] = [
        |bytes| bytes.truncate(bytes.len() / 2),
        Vec::clear,
        |bytes| bytes.fill(0xFF),
        // This spares the index.
        |bytes| (0..bytes.len() / 2).step_by(97).for_each(|at| bytes[at] ^= 1),
    ];
    project.fill()?;
    for harm in kinds {
        for file in project.files() {
            let mut bytes = fs::read(&file)?;
            harm(&mut bytes);
            fs::write(file, bytes)?;
        }
        project.check(&[])?.logs(&["it is damaged"])?;
    }
    project.check(&[])?.logs(&[UNRELATED, "from the cache"]).map(drop)
}

fn unwritable(project: &Project) -> Outcome {
    // A limit on the size of files stands in for a full disk.
    let vm = project.command(&[])?;
    let mut limited = Command::new("sh");
    limited.args(["-c", r#"ulimit -f 16 && exec "$@" -Xbatch Warm"#, "sh"]).arg(vm.get_program()).args(vm.get_args());
    run(limited.current_dir(&project.0).env("XDG_CACHE_HOME", project.0.path().join("cache")))?
        .exits(0)?
        .complains(&[""; 0])?;
    project.fill()?;
    let set_mode = |mode| {
        project
            .files()
            .iter()
            .flat_map(|file| file.ancestors().take(2))
            .try_for_each(|path| fs::set_permissions(path, Permissions::from_mode(mode)))
    };
    set_mode(0o500)?;
    project.check(&[])?.reuses(UNRELATED)?;
    set_mode(0o700)?;
    fs::remove_dir_all(project.cache())?;
    fs::write(project.cache(), "a file")?;
    project.check(&[])?.compiles(UNRELATED).map(drop)
}

fn not_private(project: &Project) -> Outcome {
    project.fill()?;
    fs::set_permissions(project.cache(), Permissions::from_mode(0o770))?;
    project.check(&[])?.compiles(UNRELATED)?.logs(&["other users can write to it"])?;
    fs::set_permissions(project.cache(), Permissions::from_mode(0o700))?;
    // Only root can give files away.
    if project.cache().metadata()?.uid() == 0 {
        project.files().iter().try_for_each(|file| std::os::unix::fs::chown(file, Some(1), None))?;
        project.check(&[])?.compiles(UNRELATED)?.logs(&["another user owns it"])?;
    }
    Ok(())
}

fn killed(project: &Project) -> Outcome {
    let mut service = project.start_service()?;
    service.kill()?;
    service.wait()?;
    let drafts = project.files();
    let run = project.check(&[])?;
    run.compiles(UNRELATED)?;
    let are_gone = !drafts.is_empty() && !drafts.iter().any(|draft| draft.exists());
    run.output.require(are_gone, || format!("the next run should remove {drafts:?}")).map(drop)
}

fn terminated(project: &Project) -> Outcome {
    let mut service = project.start_service()?;
    run(Command::new("sh").args(["-c", &format!("kill {}", service.id())]))?.exits(0)?;
    service.wait()?;
    project.check(&[])?.reuses(UNRELATED).map(drop)
}

fn many_at_once(project: &Project) -> Outcome {
    let expected = run(&mut project.command(&["-Xint", "-Xshare:off", "Warm"])?)?.stdout;
    let repeat = || {
        (0..3).try_for_each(|_| run(&mut project.command(&["-Xbatch", "Warm"])?)?.exits(0)?.prints(&expected).map(drop))
    };
    std::thread::scope(|scope| {
        [(); 6].map(|()| scope.spawn(repeat)).into_iter().try_for_each(|runs| runs.join().map_err(|_| "panicked")?)
    })?;
    project.check(&[])?.reuses(UNRELATED).map(drop)
}

fn commands(project: &Project) -> Outcome {
    let launch = |words: &[&str]| run(&mut project.command(words)?);
    launch(&["-Xshare:off", "Warm"])?
        .exits(0)?
        .require(!project.cache().exists(), || "-Xshare:off has made a cache".into())?;
    launch(&["--cache", "clear"])?.exits(0)?;
    project.fill()?;
    let info = launch(&["--cache", "info"])?;
    info.exits(0)?
        .require(info.stdout.contains("run-Warm-"), || format!("does not list the program:\n{}", info.stdout))?;
    launch(&["--cache=clear"])?.exits(0)?.require(project.files().is_empty(), || "files are left".into())?;
    launch(&["--cache", "purge"])?.exits(1)?.complains(&["requires info or clear"]).map(drop)
}
