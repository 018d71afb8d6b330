//! Java agents: transforming, redefining and attaching. `tests/launcher/agents` has the programs.

use std::os::unix::fs::symlink;

use super::{Project, Scenario, fixture};
use crate::process::scratch;
use crate::{Outcome, javac};

pub(super) const SCENARIOS: &[(&str, Scenario)] = &[
    ("agent_transforms", transforms),
    ("agent_redefines", redefines),
    ("agent_refuses", refuses),
    ("agent_attaches", attaches),
    ("agent_manifest", manifest),
];

const MANIFEST: &str =
    "Premain-Class: Agent\nAgent-Class: Agent\nCan-Redefine-Classes: true\nCan-Retransform-Classes: true\n";

impl Project {
    /// Adds `agent.jar`, and the two editions of `Subject` under `agents` and `second`.
    fn add_agent(&self) -> Outcome {
        let folders = [("agents", &["Agent.java", "Subject.java"][..]), ("second", &["second/Subject.java"])];
        for (folder, sources) in folders {
            let sources: Vec<_> = sources.iter().map(|source| fixture("agents").join(source)).collect();
            let classes = scratch().join(format!("launcher-{folder}"));
            javac::compile_changed(&sources[..1], &sources[1..], &classes)?;
            symlink(classes, self.path(folder))?;
        }
        self.jar("agent.jar", MANIFEST, false)
    }

    fn run_agent(&self, program: &str, expected: &str) -> Outcome {
        self.add_agent()?;
        for mode in ["-Xint", "", "-Xbatch", "-Xbatch -XX:+IgnoreUnrecognizedVMOptions -XX:StressGC=997"] {
            let line = format!("{mode} -javaagent:agent.jar=a=b -cp agents {program}");
            self.run(&line)?.succeeds(&format!("premain a=b\n{expected}"))?;
        }
        Ok(())
    }
}

fn transforms(project: &Project) -> Outcome {
    let expected = "secOND\nsecond\nNo thing present\nNo value present\ntrue false false false true\ntrue\n8000\n";
    project.run_agent("Transforms", expected)
}

fn redefines(project: &Project) -> Outcome {
    let old_frame = "thrown in the first, lambda of the second, 2469135780246\n";
    let calls = "10 first first 1\n20 second second 2\n10 first first 1\n";
    let expected = [old_frame, "2.5E100, lambda of the second\n", calls, "7 first\n", old_frame, "102 200000\n"];
    project.run_agent("Redefines", &expected.concat())
}

fn refuses(project: &Project) -> Outcome {
    let errors = [
        "ClassFormatError",
        "UnsupportedClassVersionError",
        "NoClassDefFoundError",
        "UnsupportedOperationException",
        "UnsupportedOperationException",
        "VerifyError",
    ];
    project.run_agent("Refuses", &errors.map(|error| format!("{error} 1\n")).concat())
}

fn attaches(project: &Project) -> Outcome {
    project.add_agent()?;
    let line = "-Djdk.attach.allowAttachSelf=true -cp agents Attaches";
    project.run(line)?.exits(0)?.prints("agentmain late\ntrue\n1 2\n")?;
    project.run(&format!("-XX:+EnableDynamicAgentLoading {line}"))?.succeeds("agentmain late\ntrue\n1 2\n")?;
    project.run(&format!("-XX:-EnableDynamicAgentLoading {line}"))?.refuses(&["loading is not enabled"])?;
    let refusal = project.run(&format!("-XX:+DisableAttachMechanism -Dsun.tools.attach.attachTimeout=1 {line}"))?;
    refusal.refuses(&["AttachNotSupportedException"])
}

fn manifest(project: &Project) -> Outcome {
    project.add_agent()?;
    project.jar("echo.jar", "", true)?;
    project.jar("boot.jar", "Premain-Class: Agent\nBoot-Class-Path: echo.jar\n", false)?;
    project
        .run("-javaagent:boot.jar -javaagent:agent.jar=2 -cp agents Echo a")?
        .succeeds("premain null\npremain 2\na -\n")?;
    project.jar("app.jar", "Main-Class: Echo\nLauncher-Agent-Class: Agent\nClass-Path: agents/\n", true)?;
    project.run("-jar app.jar a")?.succeeds("agentmain \na -\n")?;
    project
        .run("-javaagent:absent.jar Echo")?
        .refuses(&["Error opening zip file or JAR manifest missing : absent.jar"])?;
    project.run("-javaagent:echo.jar Echo")?.refuses(&["Failed to find Premain-Class manifest attribute in echo.jar"])
}
