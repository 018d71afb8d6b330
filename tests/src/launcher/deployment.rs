//! The ways in which programs are packaged and confined: linked images, signatures, policies and tight limits.

use std::fs;
use std::process::Command;

use merapi_options::Jdk;

use super::{Project, Scenario};
use crate::process::{Output, jdk_tool, jvm};
use crate::release::release;
use crate::{Outcome, javac};

pub(super) const SCENARIOS: &[(&str, Scenario)] = &[
    ("linked_image", linked_image),
    ("signed_jar", signed_jar),
    ("policy_file", policy_file),
    ("multi_release_jar", multi_release_jar),
    ("manifest_opens", manifest_opens),
    ("closed_output", closed_output),
    ("address_space_limit", address_space_limit),
];

impl Project {
    fn tool(&self, name: &str, line: &str) -> Outcome {
        self.start(jdk_tool(name)?.arg("-J-XX:TieredStopAtLevel=1"), line)?.exits(0).map(drop)
    }

    /// Runs a shell script in which `"$@"` is the VM with the arguments in `line`.
    pub(super) fn run_in_shell(&self, script: &str, line: &str) -> Outcome<Output> {
        let jvm = jvm()?;
        self.start(Command::new("sh").args(["-c", script, "sh"]).arg(jvm.get_program()).args(jvm.get_args()), line)
    }
}

/// The image has only `java.base`, compressed, and no commands.
fn linked_image(project: &Project) -> Outcome {
    let modules = Jdk::locate()?.home.join("jmods");
    let modules = shlex::try_quote(modules.to_str().ok_or("the JDK's path is not UTF-8")?)?;
    project.tool(
        "jlink",
        &format!("-p {modules} --add-modules java.base --compress=2 --strip-native-commands --output image"),
    )?;
    project.start(jvm()?.env("JAVA_HOME", project.path("image")), "-cp classes Echo a")?.succeeds("a -\n")
}

fn signed_jar(project: &Project) -> Outcome {
    const STORE: &str = "-keystore keys -storepass unguarded";
    project.jar("signed.jar", "Main-Class: Echo\n", true)?;
    project.tool("keytool", &format!("{STORE} -genkeypair -keyalg EC -alias signer -dname CN=Signer"))?;
    project.tool("jarsigner", &format!("{STORE} signed.jar signer"))?;
    project.run("-jar signed.jar a")?.succeeds("a -\n")?;

    let mut class = fs::read(project.path("classes/Echo.class"))?;
    let name = class.windows(8).position(|bytes| bytes == b"greeting").ok_or("Echo has no greeting")?;
    class[name] = b'G';
    project.write("Echo.class", class)?;
    project.tool("jar", "uf signed.jar Echo.class")?;
    project.run("-jar signed.jar a")?.refuses(&["java.lang.SecurityException: ", "digest error for Echo.class"])
}

fn policy_file(project: &Project) -> Outcome {
    if release() >= 25 {
        let output = project.run("-Djava.security.manager -cp classes Echo")?;
        return output.exits(1)?.mentions("Enabling a Security Manager is not supported");
    }
    project.tool("jar", "cf trusted.jar -C classes Trusted.class")?;
    let grant = r#"grant codeBase "file:trusted.jar" { permission java.util.PropertyPermission "greeting", "read"; };"#;
    project.write("policy", grant)?;
    for mode in ["-Xbatch", "-Xcomp"] {
        let options = "-Djava.security.manager -Djava.security.policy=policy -Dgreeting=hi";
        project
            .run(&format!("{mode} {options} -cp trusted.jar:classes Untrusted"))?
            .exits(0)?
            .prints("12000 12000\n")?;
    }
    Ok(())
}

fn multi_release_jar(project: &Project) -> Outcome {
    project.write("Echo.java", "class Echo { public static void main(String[] a) { System.out.println(17); } }")?;
    javac::compile(&[&project.path("Echo.java")], &project.path("META-INF/versions/17"))?;
    project.jar("both.jar", "Main-Class: Echo\nMulti-Release: true\n", true)?;
    project.tool("jar", "uf both.jar META-INF/versions/17/Echo.class")?;
    project.run("-jar both.jar")?.succeeds("17\n")?;
    project.run("-Djdk.util.jar.version=11 -jar both.jar a")?.succeeds("a -\n")
}

fn manifest_opens(project: &Project) -> Outcome {
    project.jar(
        "opens.jar",
        "Main-Class: SeesOpenPackage\nClass-Path: classes/\nAdd-Opens: java.base/java.lang\n",
        false,
    )?;
    project.run("-jar opens.jar")?.succeeds("true\n")?;
    project.run("-cp opens.jar SeesOpenPackage")?.succeeds("false\n")
}

fn closed_output(project: &Project) -> Outcome {
    for (line, status) in [
        ("-verbose:class -cp classes Echo a", 0),
        ("--help", 0),
        ("-Xms64m -Xmx32m Echo", 1),
        ("-Xmx16m -XX:+ExitOnOutOfMemoryError -cp classes FillsHeap", 3),
    ] {
        for script in [r#""$@" >&-"#, r#""$@" >/dev/full"#] {
            project.run_in_shell(script, line)?.exits(status)?;
        }
    }
    Ok(())
}

/// The default heap shrinks to fit.
fn address_space_limit(project: &Project) -> Outcome {
    const SCRIPT: &str = r#"ulimit -v 8000000 && "$@""#;
    project.run_in_shell(SCRIPT, "-XX:MaxRAMPercentage=100 -cp classes Echo a")?.succeeds("a -\n")?;
    project.run_in_shell(SCRIPT, "-Xmx16g Echo")?.exits(1)?.mentions("Could not reserve enough space")
}
