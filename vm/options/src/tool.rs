//! The programs in the `bin` of a made JDK. Each is `java` with a main module, and passes `-J` options to the VM.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use crate::class_path::expand_wildcards;
use crate::environment::Environment;
use crate::made_jdk;
use crate::text::{Text, prefixed};

/// Annotation processors, doclets, plugins and scripts may use any module of the JDK.
const ALL_MODULES: &str = "--add-modules=ALL-DEFAULT";

/// Each tool with its main module and class, and the options that it needs of the VM.
const TOOLS: &[(&str, &str, &[&str])] = &[
    ("jar", "jdk.jartool/sun.tools.jar.Main", &[]),
    ("jarsigner", "jdk.jartool/sun.security.tools.jarsigner.Main", &[]),
    ("javac", "jdk.compiler/com.sun.tools.javac.Main", &[ALL_MODULES]),
    ("javadoc", "jdk.javadoc/jdk.javadoc.internal.tool.Main", &[ALL_MODULES]),
    ("javap", "jdk.jdeps/com.sun.tools.javap.Main", &[]),
    ("jcmd", "jdk.jcmd/sun.tools.jcmd.JCmd", &[]),
    (
        "jconsole",
        "jdk.jconsole/sun.tools.jconsole.JConsole",
        &[
            ALL_MODULES,
            "--add-opens=java.base/java.io=jdk.jconsole",
            "-Djconsole.showOutputViewer",
            "-Djdk.attach.allowAttachSelf=true",
        ],
    ),
    ("jdb", "jdk.jdi/com.sun.tools.example.debug.tty.TTY", &[]),
    ("jdeprscan", "jdk.jdeps/com.sun.tools.jdeprscan.Main", &[]),
    ("jdeps", "jdk.jdeps/com.sun.tools.jdeps.Main", &[]),
    ("jfr", "jdk.jfr/jdk.jfr.internal.tool.Main", &[]),
    ("jhsdb", "jdk.hotspot.agent/sun.jvm.hotspot.SALauncher", &[]),
    ("jimage", "jdk.jlink/jdk.tools.jimage.Main", &[]),
    ("jinfo", "jdk.jcmd/sun.tools.jinfo.JInfo", &[]),
    ("jlink", "jdk.jlink/jdk.tools.jlink.internal.Main", &[ALL_MODULES]),
    ("jmap", "jdk.jcmd/sun.tools.jmap.JMap", &[]),
    ("jmod", "jdk.jlink/jdk.tools.jmod.Main", &[]),
    ("jnativescan", "jdk.jdeps/com.sun.tools.jnativescan.Main", &[]),
    ("jpackage", "jdk.jpackage/jdk.jpackage.main.Main", &[]),
    ("jps", "jdk.jcmd/sun.tools.jps.Jps", &[]),
    ("jrunscript", "java.scripting/com.sun.tools.script.shell.Main", &[ALL_MODULES]),
    ("jshell", "jdk.jshell/jdk.internal.jshell.tool.JShellToolProvider", &[ALL_MODULES]),
    ("jstack", "jdk.jcmd/sun.tools.jstack.JStack", &[]),
    ("jstat", "jdk.jcmd/sun.tools.jstat.Jstat", &[]),
    ("jstatd", "jdk.jstatd/sun.tools.jstatd.Jstatd", &[]),
    ("jwebserver", "jdk.httpserver/sun.net.httpserver.simpleserver.JWebServer", &[]),
    ("keytool", "java.base/sun.security.tools.keytool.Main", &[]),
    ("rmiregistry", "java.rmi/sun.rmi.registry.RegistryImpl", &[]),
    ("serialver", "jdk.compiler/sun.tools.serialver.SerialVer", &[]),
];

pub(crate) fn is_tool(name: &OsStr) -> bool {
    name == "java" || TOOLS.iter().any(|tool| name == tool.0)
}

/// A program of a made JDK.
pub struct Tool {
    pub home: PathBuf,
    name: String,
}

impl Tool {
    /// The tool that the process was started as, going by its first argument.
    pub fn started_as(program: &OsStr) -> Option<Tool> {
        let program = Some(Path::new(program)).filter(|program| !program.ends_with("merapi"))?;
        let (home, name) = made_jdk::find_program(&which::which(program).ok()?)?;
        Some(Tool { home, name })
    }

    /// The `java` command line that runs the tool with these arguments.
    pub fn command_line(&self, arguments: Vec<OsString>, environment: &mut Environment) -> Vec<OsString> {
        let Some(&(name, main, needed)) = TOOLS.iter().find(|tool| tool.0 == self.name) else { return arguments };
        // These two are for the programs that the user runs, and the tools only need to know the class path.
        environment.jdk_java_options = None;
        let class_path = environment.class_path.take();
        let mut line: Vec<OsString> = needed.iter().map(OsString::from).collect();
        line.extend(class_path.map(|path| prefixed("-Denv.class.path=", &expand_wildcards(&path))));
        line.push(prefixed("-Dapplication.home=", self.home.as_ref()));
        line.extend(arguments.iter().filter_map(|argument| argument.after("-J")).map(OsString::from));
        line.extend(["-m", main].map(OsString::from));
        // By default jshell runs snippets in a second VM, under a debugger.
        let chooses_execution = |argument: &OsString| argument.begins("--ex") || argument.begins("-ex");
        if name == "jshell" && !arguments.iter().any(chooses_execution) {
            line.push("--execution=local".into());
        }
        let mut is_class_path = false;
        for argument in arguments.into_iter().filter(|argument| !argument.begins("-J")) {
            let is_next = ["-cp", "-classpath", "--class-path"].iter().any(|option| argument == *option);
            line.push(match argument.after("--class-path=") {
                Some(path) => prefixed("--class-path=", &expand_wildcards(path)),
                None if is_class_path => expand_wildcards(&argument),
                None => argument,
            });
            is_class_path = is_next;
        }
        line
    }
}
