//! `--make-jdk`: its tools and their child processes run on Merapi, and it spares what it did not make.

use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use super::{Project, Scenario, fixture};
use crate::Outcome;
use crate::process::{Output, isolated, jvm};

pub(super) const SCENARIOS: &[(&str, Scenario)] =
    &[("made_jdk_tools", tools), ("made_jdk_children", children), ("made_jdk_folders", folders)];

const VM_NAME: &str = "Merapi 64-Bit VM\n";

impl Project {
    fn make_jdk(&self) -> Outcome {
        self.run("--make-jdk 'my jdk'")?.exits(0)?.mentions("JAVA_HOME")
    }

    fn made(&self, tool: &str) -> Command {
        let mut command = isolated(self.path("my jdk/bin").join(tool));
        // The folder decides which JDK it is.
        command.env("JAVA_HOME", "absent");
        command
    }

    fn run_made(&self, tool: &str, line: &str) -> Outcome<Output> {
        self.start(&mut self.made(tool), line)
    }
}

fn tools(project: &Project) -> Outcome {
    project.make_jdk()?;
    project.write("Echo.java", fs::read(fixture("Echo.java"))?)?;
    project.write("User.java", "class User { Echo echo; }")?;
    project.run_made("javac", "-J-Xmx256m -d out Echo.java")?.succeeds("")?;
    fs::create_dir(project.path("lib"))?;
    project.run_made("jar", "--create --file lib/echo.jar --main-class Echo -C out .")?.succeeds("")?;
    project.run_made("java", "-jar lib/echo.jar a")?.succeeds("a -\n")?;
    project.start(project.made("javac").env("CLASSPATH", "lib/*"), "User.java")?.succeeds("")?;
    project.run_made("javap", "-cp 'lib/*' Echo")?.exits(0)?.mentions("void main(java.lang.String[])")?;
    project.write("line.jsh", "System.out.println(System.getProperty(\"java.vm.name\"))\n/exit\n")?;
    project.run_made("jshell", "-J-Djava.util.prefs.userRoot=. line.jsh")?.exits(0)?.prints(VM_NAME).map(drop)
}

fn children(project: &Project) -> Outcome {
    project.make_jdk()?;
    project.run_made("java", "-cp classes Starts java Starts")?.succeeds(&VM_NAME.repeat(2))?;
    project
        .run_made("java", "-cp classes Starts jstack PID")?
        .exits(0)?
        .mentions("\tat Starts.main(Inspected.java:")?;
    for tool in ["jmap -dump:live,file=first.hprof PID", "jcmd PID GC.heap_dump second.hprof"] {
        project
            .run_made("java", &format!("-cp classes Starts {tool}"))?
            .exits(0)?
            .mentions("Heap dump file created")?;
    }
    // As `update-alternatives` would link it.
    symlink("my jdk/bin/java", project.path("java"))?;
    for mut command in [isolated("java".into()), jvm()?] {
        command.env_remove("JAVA_HOME").env("PATH", project.path(""));
        project.start(&mut command, "-cp classes Starts java Starts")?.succeeds(&VM_NAME.repeat(2))?;
    }
    Ok(())
}

fn folders(project: &Project) -> Outcome {
    project.make_jdk()?;
    project.run_made("java", "--make-jdk 'my jdk'")?.exits(0)?;
    project.run_made("java", "-cp classes Echo a")?.succeeds("a -\n")?;
    for (folder, file) in [("my jdk", "bin/notes"), ("work", "release"), ("work/release", "")] {
        let path = format!("{folder}/{file}");
        project.write(path.trim_end_matches('/'), "mine")?;
        project.run(&format!("--make-jdk '{folder}'"))?.refuses(&["Error: Cannot make a JDK in ", folder])?;
        let is_spared = fs::read(project.path(path.trim_end_matches('/')))? == b"mine";
        is_spared.then_some(()).ok_or(format!("{path} was changed"))?;
    }
    project.run_made("java", "-cp classes Echo a")?.succeeds("a -\n")
}
