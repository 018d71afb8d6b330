//! The command line and bad input, end to end. Every expectation also holds for `java`, except in `OWN_BEHAVIOUR`.

mod agents;
mod deployment;
mod diagnosis;
mod made_jdk;
mod memory;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use libtest_mimic::Trial;
use merapi_options::Jdk;
use tempfile::TempDir;

use crate::process::{Output, jdk_tool, jvm, jvm_executable, jvm_is_emulated, jvm_is_merapi, run, scratch, workspace};
use crate::release::release;
use crate::{Outcome, javac};

type Scenario = fn(&Project) -> Outcome;

/// Name, command line and standard output.
const RUNS: &[(&str, &str, &str)] = &[
    ("class", "-cp classes -Dgreeting=hi Echo a '' 'é €' @x -jar", "a||é €|@x|-jar hi\n"),
    ("inherited_main", "--class-path=absent:classes Inherited a", "a -\n"),
    ("dry_run", "--dry-run -cp classes FailsToInitialize", ""),
    ("boot_class_path", "-Xbootclasspath/a:classes Echo a", "a -\n"),
    (
        "tuning",
        "-server -Xms8m -Xmx64m -Xss1m -XX:+UseG1GC -XX:MaxGCPauseMillis=20 -Xshare:auto -cp classes Echo",
        " -\n",
    ),
    ("input_arguments", "-ea --add-modules java.sql -cp classes VmArguments", "[-ea, --add-modules=java.sql]\n"),
];

/// Name, command line and what standard error holds. The exit status is 1.
const REFUSALS: &[(&str, &str, &[&str])] = &[
    ("nothing_to_run", "", &["Usage: "]),
    ("no_such_class", "Absent", &["Error: Could not find or load main class Absent", "ClassNotFoundException: Absent"]),
    ("class_file_as_class", "-cp classes Echo.class", &["Error: Could not find or load main class Echo.class"]),
    ("wrong_package", "classes/Echo", &["NoClassDefFoundError: ", "(wrong name: "]),
    ("no_main", "-cp classes NoMain", &["Error: Main method not found in class NoMain"]),
    ("failed_initializer", "-cp classes FailsToInitialize", &["ExceptionInInitializerError", "NumberFormatException"]),
    ("full_heap", "-Xmx8m -cp classes FillsHeap", &["OutOfMemoryError: Java heap space\n\tat FillsHeap.main("]),
    ("no_such_jar", "-jar absent.jar", &["Error: Unable to access jarfile absent.jar"]),
    (
        "unknown_option",
        "-unknown Echo",
        &["Unrecognized option: -unknown", "Could not create the Java Virtual Machine"],
    ),
    ("missing_operand", "-cp", &["Error: -cp requires class path specification"]),
    ("invalid_size", "-Xmx1q Echo", &["Invalid maximum heap size: -Xmx1q"]),
    ("no_such_argument_file", "@absent", &["Error: could not open `absent'"]),
];

const SCENARIOS: &[(&str, Scenario)] = &[
    ("version", version),
    ("instance_main", instance_main),
    ("jar", jar),
    ("jar_without_main", jar_without_main),
    ("damaged_jar", damaged_jar),
    ("damaged_class", damaged_class),
    ("wildcard", wildcard),
    ("source_file", source_file),
    ("module", module),
    ("argument_file", argument_file),
    ("environment", environment),
    ("patch_module", patch_module),
    ("reports", reports),
    ("logs", logs),
    ("collectors", collectors),
    ("thread_dump", thread_dump),
];

const OWN_BEHAVIOUR: &[(&str, Scenario)] = &[
    ("missing_jdk", missing_jdk),
    ("foreign_options", foreign_options),
    ("deterministic", deterministic),
    ("imports", imports),
];

pub fn trials() -> Vec<Trial> {
    fn trial(name: &str, scenario: impl FnOnce(&Project) -> Outcome + Send + 'static) -> Trial {
        Trial::test(format!("launcher::{name}"), move || scenario(&Project::new()?))
    }
    let runs = RUNS.iter().map(|(name, line, stdout)| trial(name, |project| project.run(line)?.succeeds(stdout)));
    let refusals = REFUSALS.iter().map(|(name, line, texts)| trial(name, |project| project.run(line)?.refuses(texts)));
    let made_jdk = if jvm_is_emulated() { &[] } else { made_jdk::SCENARIOS };
    let own =
        [OWN_BEHAVIOUR, diagnosis::SCENARIOS, made_jdk, memory::OWN_BEHAVIOUR].into_iter().filter(|_| jvm_is_merapi());
    let scenarios = SCENARIOS
        .iter()
        .chain(deployment::SCENARIOS)
        .chain(agents::SCENARIOS)
        .chain(memory::SCENARIOS)
        .chain(own.flatten());
    runs.chain(refusals).chain(scenarios.map(|(name, scenario)| trial(name, scenario))).collect()
}

/// A temporary working directory, with the classes of the Java files in `tests/launcher` under `classes`.
struct Project(TempDir);

fn fixture(name: &str) -> PathBuf {
    workspace().join("tests/launcher").join(name)
}

impl Project {
    fn new() -> Outcome<Self> {
        static CLASSES: LazyLock<Outcome<PathBuf>> = LazyLock::new(|| {
            let classes = scratch().join("launcher");
            let sources = ["Echo.java", "Diagnostics.java", "Inspected.java", "Memory.java", "Permissions.java"];
            javac::compile_changed(&sources.map(fixture), &[], &classes).map(|()| classes)
        });
        let project = Self(tempfile::tempdir()?);
        std::os::unix::fs::symlink(CLASSES.clone()?, project.path("classes"))?;
        Ok(project)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) -> Outcome {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap_or(Path::new(".")))?;
        Ok(fs::write(path, content)?)
    }

    fn start(&self, command: &mut Command, line: &str) -> Outcome<Output> {
        run(command.current_dir(&self.0).args(shlex::split(line).ok_or("unbalanced quotes")?))
    }

    fn run(&self, line: &str) -> Outcome<Output> {
        self.start(&mut jvm()?, line)
    }

    /// Makes a jar with these manifest lines, and with `Echo` in it if asked.
    fn jar(&self, name: &str, manifest: &str, with_echo: bool) -> Outcome {
        self.write(name, "")?;
        self.write("manifest", manifest)?;
        let content = if with_echo { "-C classes Echo.class" } else { "" };
        self.start(&mut jdk_tool("jar")?, &format!("cfm '{name}' manifest {content}"))?.succeeds("")
    }
}

impl Output {
    fn succeeds(&self, stdout: &str) -> Outcome {
        self.exits(0)?.complains(&[""; 0])?.prints(stdout).map(drop)
    }

    fn refuses(&self, texts: &[&str]) -> Outcome {
        self.exits(1)?.complains(texts).map(drop)
    }

    fn mentions(&self, text: &str) -> Outcome {
        self.require(self.stdout.contains(text), || format!("standard output lacks {text:?}:\n{}", self.stdout))
            .map(drop)
    }
}

fn version(project: &Project) -> Outcome {
    let version = [format!("version \"{}", release())];
    project.run("-version")?.exits(0)?.complains(&version)?.prints("")?;
    project.run("--version")?.exits(0)?.mentions(&format!(" {}", release()))?;
    project.run("-showversion -cp classes Echo a")?.exits(0)?.complains(&version)?.prints("a -\n")?;
    project.run("--help")?.exits(0)?.mentions("--module-path")
}

/// It is a preview in JDK 21.
fn instance_main(project: &Project) -> Outcome {
    let run = |options| project.run(&format!("{options} -cp classes InstanceMain"));
    if release() < 25 {
        run("")?.refuses(&["Error: Main method is not static in class InstanceMain"])?;
    }
    if release() >= 21 { run("--enable-preview")?.succeeds("") } else { Ok(()) }
}

fn jar(project: &Project) -> Outcome {
    project.jar("my files/é.jar", "Main-Class: Echo\r\n", true)?;
    project.run("-jar 'my files/é.jar' a")?.succeeds("a -\n")?;
    project.jar("thin.jar", "Main-Class: Echo\nClass-Path: absent.jar my%20files/%C3%A9.jar\n", false)?;
    project.run("-jar thin.jar b")?.succeeds("b -\n")?;
    project.jar("empty.jar", "Main-Class: Echo\n", false)?;
    project.run("-cp classes -jar empty.jar")?.refuses(&["Could not find or load main class Echo"])
}

fn jar_without_main(project: &Project) -> Outcome {
    project.jar("library.jar", "", true)?;
    project.run("-jar library.jar")?.refuses(&["no main manifest attribute, in library.jar"])
}

fn damaged_jar(project: &Project) -> Outcome {
    project.jar("whole.jar", "Main-Class: Echo\n", true)?;
    let whole = fs::read(project.path("whole.jar"))?;
    for content in [&[][..], b"not a jar", &whole[..whole.len() / 2]] {
        project.write("damaged.jar", content)?;
        project.run("-jar damaged.jar")?.refuses(&["Error: ", "damaged.jar"])?;
        project.run("-cp damaged.jar:whole.jar Echo a")?.succeeds("a -\n")?;
    }
    Ok(())
}

fn damaged_class(project: &Project) -> Outcome {
    let whole = fs::read(project.path("classes/Echo.class"))?;
    let too_new = [&whole[..7], &[99], &whole[8..]].concat();
    for (content, error) in [
        (&whole[..whole.len() / 2], "java.lang.ClassFormatError"),
        (b"not a class file", "java.lang.ClassFormatError"),
        (&too_new, "java.lang.UnsupportedClassVersionError"),
    ] {
        project.write("Echo.class", content)?;
        project.run("Echo")?.refuses(&["Error: LinkageError occurred while loading main class Echo", error])?;
    }
    Ok(())
}

fn wildcard(project: &Project) -> Outcome {
    project.jar("lib/echo.jar", "", true)?;
    project.run("-cp 'lib/*' Echo '*'")?.succeeds("* -\n")
}

fn source_file(project: &Project) -> Outcome {
    let source = fs::read_to_string(fixture("Echo.java"))?;
    project.write("Any.java", &source)?;
    project.run("Any.java a b")?.succeeds("a|b -\n")?;
    project.write("script", format!("#!/usr/bin/env -S java --source 17\n{source}"))?;
    project.run("--source 17 script c")?.succeeds("c -\n")?;
    project.write("Broken.java", "class Broken {")?;
    project.run("Broken.java")?.refuses(&["Broken.java:1: error: ", "error: compilation failed"])
}

fn module(project: &Project) -> Outcome {
    javac::compile(&[&fixture("app/module-info.java"), &fixture("app/greeter/Main.java")], &project.path("mods/app"))?;
    project.run("-p mods -m app/greeter.Main")?.succeeds("module app false\n")?;
    project
        .run("-p mods --add-opens java.base/java.lang=app --module=app/greeter.Main")?
        .succeeds("module app true\n")?;
    project.run("-p mods --describe-module app")?.exits(0)?.mentions("contains greeter")?;
    project.run("--list-modules")?.exits(0)?.mentions(&format!("java.base@{}", release()))?;
    project.run("-m absent/Main")?.exits(1)?.mentions("Module absent not found")
}

fn argument_file(project: &Project) -> Outcome {
    project.write("my options/é.txt", "# saved on Windows\r\n-cp classes\r\n\"-Dgreeting=grüß \\\r\n   dich\"\r\n")?;
    project.write("main", "Echo 'a b'")?;
    project.run("'@my options/é.txt' @main @main")?.succeeds("a b|@main grüß dich\n")
}

fn environment(project: &Project) -> Outcome {
    project.start(jvm()?.env("CLASSPATH", "classes"), "Echo a")?.succeeds("a -\n")?;
    let variables = [("JDK_JAVA_OPTIONS", "-cp classes"), ("JAVA_TOOL_OPTIONS", "-Dgreeting='from afar'")];
    let notices = ["NOTE: Picked up JDK_JAVA_OPTIONS: -cp classes\n", "Picked up JAVA_TOOL_OPTIONS: -Dgreeting="];
    project.start(jvm()?.envs(variables), "Echo a")?.exits(0)?.complains(&notices)?.prints("a from afar\n").map(drop)
}

fn missing_jdk(project: &Project) -> Outcome {
    let advice = "apt install openjdk-17-jdk-headless";
    project
        .start(jvm()?.env("JAVA_HOME", "absent"), "Echo")?
        .refuses(&["absent (from JAVA_HOME) is not a JDK", advice])?;
    project.write("old/release", "JAVA_VERSION=\"11.0.2\"\n")?;
    project.start(jvm()?.env("JAVA_HOME", "old"), "Echo")?.refuses(&["is Java 11.0.2", advice])
}

fn foreign_options(project: &Project) -> Outcome {
    project
        .run("-XX:+Novel -cp classes Echo a")?
        .exits(0)?
        .complains(&["Ignoring option -XX:+Novel"])?
        .prints("a -\n")?;
    project.run("-agentlib:jdwp Echo")?.refuses(&["-agentlib:jdwp is not supported"])
}

fn patch_module(project: &Project) -> Outcome {
    project.write("patch/Void.java", fs::read(fixture("patch/Void.java"))?)?;
    project.start(&mut jdk_tool("javac")?, "--patch-module java.base=patch -d patched patch/Void.java")?.exits(0)?;
    project.run("--patch-module java.base=patched -m java.base/java.lang.Void")?.succeeds("module java.base\n")
}

fn reports(project: &Project) -> Outcome {
    project.run("--list-modules")?.exits(0)?.mentions(&format!("java.base@{}", release()))?;
    project.run("--describe-module java.sql")?.exits(0)?.mentions("exports java.sql\n")?;
    project.run("--describe-module absent")?.exits(1)?.mentions("absent not found")?;
    project.run("--validate-modules")?.succeeds("")?;
    project.run("--show-module-resolution -cp classes Echo")?.exits(0)?.mentions("root java.sql ")?;
    project.run("-XshowSettings:properties -Dgreeting=é -version")?.exits(0)?.complains(&["greeting = é\n"]).map(drop)
}

fn logs(project: &Project) -> Outcome {
    project.run("-verbose:class -cp classes Echo")?.exits(0)?.mentions("[class,load] Echo source: file:")?;
    for _ in 0..2 {
        project.run("-Xlog:gc:file=kept.log -verbose:gc -Xlog:all=warning:stderr -cp classes Echo")?.exits(0)?;
    }
    for name in ["kept.log", "kept.log.0"] {
        fs::read_to_string(project.path(name))?
            .contains("[gc] Using ")
            .then_some(())
            .ok_or(format!("{name} is empty"))?;
    }
    let reactions = "-XX:+ExitOnOutOfMemoryError '-XX:OnOutOfMemoryError=kill -0 %p && expr 6000 + 17'";
    let output = project.run(&format!("-Xlog:gc -Xmx16m {reactions} -cp classes FillsHeap"))?;
    output.mentions("6017\n")?;
    output.exits(3)?.mentions("[gc] GC(0) Pause ")?;
    output.mentions("Terminating due to java.lang.OutOfMemoryError: Java heap space")
}

/// Each collector names itself and its pauses in a log file, and gives up on a full heap.
fn collectors(project: &Project) -> Outcome {
    for (name, young) in [("Serial", "(Allocation Failure)"), ("Parallel", "(Allocation Failure)"), ("G1", "(G1 ")] {
        let options =
            format!("-XX:+Use{name}GC -Xmx32m -Xmn2m -Xlog:gc:file=gc.log:tags,utctime -cp classes FillsHeap");
        project.run(&options)?.exits(1)?.complains(&["OutOfMemoryError: Java heap space"])?;
        let log = fs::read_to_string(project.path("gc.log"))?;
        let has_line = |start: &str, part: &str| {
            log.lines().any(|line| line.contains(&format!("+0000][gc] {start}")) && line.contains(part))
        };
        if !(has_line("Using ", name) && has_line("GC(0) Pause Young ", young) && has_line("GC(", " Pause Full (")) {
            return Err(format!("the log of {name} is:\n{log}").into());
        }
    }
    Ok(())
}

fn thread_dump(project: &Project) -> Outcome {
    let output = project.run("-cp classes DumpsThreads")?;
    output.exits(0)?;
    let texts = [
        "Full thread dump ",
        "\"main\" #",
        "\tat DumpsThreads.main(Diagnostics.java:",
        "\t- locked <0x",
        "Java-level deadlock",
        "which is held by \"stuck1\"",
    ];
    texts.iter().try_for_each(|text| output.mentions(text))
}

fn deterministic(project: &Project) -> Outcome {
    let run = || project.run("-XX:+Deterministic -cp classes SetOrder");
    run()?.succeeds(&run()?.stdout)
}

/// The JDK's libraries bind when they are loaded, so one missing function would make a whole library unusable.
fn imports(_: &Project) -> Outcome {
    let symbols = |which: &str, files: Vec<PathBuf>| -> Outcome<BTreeSet<String>> {
        let listing = run(Command::new("nm").args(["--dynamic", "--just-symbols", which]).args(files))?;
        let names = listing.exits(0)?.stdout.lines().filter_map(|line| line.split('@').next());
        Ok(names.filter(|name| ["JVM_", "JNI_", "jio_"].iter().any(|p| name.starts_with(p))).map(Into::into).collect())
    };
    let files = fs::read_dir(Jdk::locate()?.home.join("lib"))?.filter_map(|entry| Some(entry.ok()?.path()));
    let needed = symbols("--undefined-only", files.filter(|file| file.extension() == Some("so".as_ref())).collect())?;
    let provided = symbols("--defined-only", vec![jvm_executable()?])?;
    let missing: Vec<_> = needed.difference(&provided).collect();
    (needed.contains("JVM_Halt") && missing.is_empty()).then_some(()).ok_or(format!("missing: {missing:?}").into())
}
