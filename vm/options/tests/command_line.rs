//! Command lines against what `java` 17 makes of them.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::OsStrExt;

use merapi_options::{
    Action, Collector, Decorator, Environment, ExecutionMode, LogOutput, Main, Options, Stream, UsageError,
    Verification, VersionStyle, extra_help, help, markdown_reference, parse,
};

fn read_in(line: &str, environment: &Environment) -> Result<Options, UsageError> {
    parse(line.split_whitespace().map(OsString::from).collect(), environment)
}

fn accept(line: &str) -> Options {
    read_in(line, &Environment::default()).unwrap_or_else(|error| panic!("{line}: {error}"))
}

fn refuse(line: &str) -> UsageError {
    read_in(line, &Environment::default()).expect_err(line)
}

fn property<'a>(options: &'a Options, name: &str) -> &'a str {
    options.properties.get(name).and_then(OsStr::to_str).unwrap_or_else(|| panic!("{name} is not set"))
}

#[test]
fn arguments_after_the_main_class_are_the_programs() {
    let options = accept("-cp a:b -Dx -Dy=1 -Dy=2=3 Main -version @file");
    assert_eq!(options.action, Action::Run(Main::Class("Main".into())));
    assert_eq!(options.program_arguments, ["-version", "@file"]);
    assert_eq!(options.vm_arguments, ["-Dx", "-Dy=1", "-Dy=2=3"]);
    let properties: Vec<String> =
        options.properties.iter().map(|(name, value)| format!("{}={}", name.display(), value.display())).collect();
    let command = "sun.java.command=Main -version @file";
    assert_eq!(properties, ["java.class.path=a:b", "x=", "y=2=3", command, "sun.java.launcher=SUN_STANDARD"]);
}

#[test]
fn a_jar_is_the_whole_class_path_and_options_may_follow_dash_jar() {
    let options = accept("-cp other -jar -Xint app.jar x");
    assert_eq!(options.action, Action::Run(Main::Jar("app.jar".into())));
    assert_eq!(property(&options, "java.class.path"), "app.jar");
    assert_eq!(options.compiler.mode, ExecutionMode::Interpreted);
}

#[test]
fn the_default_class_path_yields_to_a_property() {
    assert_eq!(property(&accept("Main"), "java.class.path"), ".");
    assert_eq!(property(&accept("-Djava.class.path=lib Main"), "java.class.path"), "lib");
}

#[test]
fn module_options_become_numbered_properties() {
    let options = accept("-p mods --add-opens a/b=c --add-opens=d/e=f --patch-module m=dir --module=app/p.Main -x");
    assert_eq!(options.action, Action::Run(Main::Module("app/p.Main".into())));
    assert_eq!(options.program_arguments, ["-x"]);
    assert_eq!(options.properties.numbered("jdk.module.addopens").collect::<Vec<_>>(), ["a/b=c", "d/e=f"]);
    assert_eq!(property(&options, "jdk.module.patch.0"), "m=dir");
    assert_eq!(property(&options, "jdk.module.path"), "mods");
    assert_eq!(property(&options, "java.class.path"), "");
    assert_eq!(options.vm_arguments[0], "--module-path=mods");
    assert_eq!(options.vm_arguments[4], "-Djdk.module.main=app");
    assert_eq!(accept("-Djdk.module.path=x Main").properties.get("jdk.module.path"), None);
}

#[test]
fn a_source_file_is_the_source_launchers_first_argument() {
    let options = accept("--source 17 script x");
    assert_eq!(options.program_arguments, ["script", "x"]);
    assert_eq!(options.vm_arguments, ["-Djdk.internal.javac.source=17", "--add-modules=ALL-DEFAULT"]);
    assert_eq!(property(&options, "sun.java.command"), "jdk.compiler/com.sun.tools.javac.launcher.Main script x");
    assert_eq!(accept("Absent.java").action, Action::Run(Main::Class("Absent.java".into())));
}

#[test]
fn queries_replace_the_run() {
    assert_eq!(accept("-version -nonsense").action, Action::Version(VersionStyle::Classic));
    assert_eq!(accept("--help").action, Action::Help(Stream::Stdout));
    assert_eq!(accept("--list-modules Main").action, Action::ListModules);
    assert_eq!(accept("-d java.sql").action, Action::DescribeModule("java.sql".into()));
    assert_eq!(accept("--show-version Main").show_version, Some(VersionStyle::Gnu));
    assert_eq!(refuse("-Xint").message, help());
}

#[test]
fn vm_options_set_their_fields() {
    let options = accept(
        "-Xms0x200000 -Xmx1G -Xmn8m -Xss512k -XX:MaxTenuringThreshold=0 -XX:StressGC=7 -XX:StressDeopt=9 -Xbatch \
         -XX:+UseSerialGC -XX:-UseSerialGC -XX:+UseParallelGC -XX:MaxRAMPercentage=12.5 -XX:MaxDirectMemorySize=1m \
         -XX:MaxJavaStackTraceDepth=0 -noverify -Xlog:gc*:file=gc.log:time -verbose:class -Xbootclasspath/a:p:q Main",
    );
    let heap = &options.heap;
    assert_eq!((heap.initial_size, heap.maximum_size, heap.young_size), (Some(2 << 20), Some(1 << 30), Some(8 << 20)));
    assert_eq!((heap.max_tenuring_threshold, heap.stress, heap.max_ram_percentage), (Some(0), Some(7), Some(12.5)));
    assert_eq!(heap.collector(), Some(Collector::Parallel));
    assert_eq!((options.compiler.stress_deoptimization, options.compiler.batch), (Some(9), true));
    assert_eq!((options.thread_stack_size, options.max_stack_trace_depth), (Some(512 << 10), None));
    assert_eq!(options.verification, Verification::None);
    assert_eq!(options.gc_log, Some(LogOutput::File("gc.log".into())));
    assert_eq!(options.log_decorators.of(&LogOutput::File("gc.log".into())), [Decorator::Time]);
    assert_eq!(options.class_log, Some(LogOutput::Stdout));
    assert_eq!(options.boot_class_path.len(), 2);
    assert_eq!(property(&options, "sun.nio.MaxDirectMemorySize"), "1048576");
    assert!(options.notices.is_empty());
}

#[test]
fn collectors_with_short_pauses_have_a_stand_in() {
    for flag in ["UseZGC", "UseShenandoahGC", "UseConcMarkSweepGC"] {
        let options = accept(&format!("-XX:+{flag} Main"));
        assert_eq!((options.heap.pause_target_millis, options.notices.len()), (Some(5), 1));
        assert!(options.notices[0].contains("garbage-first collector with a pause target of 5 ms"));
    }
    assert_eq!(accept("-XX:MaxGCPauseMillis=2 -XX:+UseZGC Main").heap.pause_target_millis, Some(2));
    assert!(refuse("-XX:+UseZGC -XX:+UseG1GC Main").message.contains("Multiple garbage collectors"));
}

#[test]
fn the_first_tenuring_threshold_may_not_pass_the_last() {
    assert_eq!(accept("-XX:MinTenuringThreshold=3 Main").heap.initial_tenuring_threshold, Some(3));
    assert!(
        refuse("-XX:MinTenuringThreshold=3 -XX:MaxTenuringThreshold=2 Main").message.contains("MaxTenuringThreshold")
    );
}

#[test]
fn mistakes_get_javas_first_line() {
    for (line, expected) in [
        ("-foo Main", "Unrecognized option: -foo"),
        ("-eax Main", "Unrecognized option: -eax"),
        ("-cp", "Error: -cp requires class path specification"),
        ("--add-opens -x Main", "Error: --add-opens requires modules to be specified"),
        ("-jar", "Error: -jar requires jar file specification"),
        ("--module=", "Error: --module= requires module name"),
        ("--source 17 -m a", "Error: Option -m is not allowed with --source"),
        ("--patch-module a Main", "Missing '=' in --patch-module specification"),
        ("@absent", "Error: could not open `absent'"),
        ("-Xmx1q Main", "Invalid maximum heap size: -Xmx1q"),
        ("-Xmx99999999999t Main", "Invalid maximum heap size: -Xmx99999999999t"),
        ("-Xss2g Main", "Invalid thread stack size: -Xss2g"),
        ("-XX:Foo Main", "Unrecognized VM option 'Foo'"),
        ("-XX:UseSerialGC Main", "Missing +/- setting for VM option 'UseSerialGC'"),
        ("-XX:+MaxTenuringThreshold Main", "Unexpected +/- setting in VM option 'MaxTenuringThreshold'"),
        ("-XX:MaxTenuringThreshold=x Main", "Improperly specified VM option 'MaxTenuringThreshold=x'"),
        ("-Xms2g -Xmx1g Main", "Error occurred during initialization of VM"),
        ("-XX:+UseSerialGC -XX:+UseParallelGC Main", "Error occurred during initialization of VM"),
    ] {
        assert_eq!(refuse(line).message.lines().next(), Some(expected), "{line}");
    }
}

#[test]
fn foreign_options_are_accepted_warned_of_or_refused() {
    assert!(accept("-server -XX:+UseG1GC -XX:MaxGCPauseMillis=20 -XX:-FlightRecorder Main").notices.is_empty());
    assert_eq!(accept("-XX:+Novel -XX:Other=1 Main").notices.len(), 2);
    assert!(accept("-XX:+Novel -Xnovel -XX:+IgnoreUnrecognizedVMOptions Main").notices.is_empty());
    for option in ["-agentlib:jdwp=help", "-Xrunjdwp:x", "-XX:StartFlightRecording:filename=a"] {
        assert!(refuse(&format!("{option} Main")).message.starts_with(&format!("{option} is not supported")));
    }
}

#[test]
fn variables_surround_the_command_line() {
    let environment = Environment {
        class_path: Some("lib".into()),
        java_tool_options: Some("-Da=1 '-Db=x y'".into()),
        jdk_java_options: Some("--add-modules m -Da=2".into()),
        overriding_java_options: Some("-Da=4".into()),
    };
    let options = read_in("-Da=3 Main", &environment).unwrap();
    assert_eq!(options.vm_arguments, ["-Da=1", "-Db=x y", "--add-modules=m", "-Da=2", "-Da=3", "-Da=4"]);
    assert_eq!((property(&options, "a"), property(&options, "java.class.path")), ("4", "lib"));
    assert_eq!(options.notices[0], "NOTE: Picked up JDK_JAVA_OPTIONS: --add-modules m -Da=2");
    assert_eq!(options.notices[2], "Picked up _JAVA_OPTIONS: -Da=4");
    for (text, cause) in
        [("-jar", "Option -jar is not allowed"), ("Main", "Cannot specify main class"), ("'a", "Unmatched quote")]
    {
        let error = read_in("Main", &Environment { jdk_java_options: Some(text.into()), ..Environment::default() });
        assert_eq!(error.unwrap_err().message, format!("Error: {cause} in environment variable JDK_JAVA_OPTIONS"));
    }
}

#[test]
fn argument_files_split_as_with_java() {
    let directory = tempfile::tempdir().unwrap();
    let file = directory.path().join("arguments");
    let cases: [(&[u8], &[&[u8]]); 9] = [
        (b"a\r\nb\rc\td", &[b"a", b"b", b"c", b"d"]),
        (b"a#b c\nd # e", &[b"d"]),
        (b"\"a #b\" 'c\"d'e", &[b"a #b", b"c\"de"]),
        (b"\"open\nnext", &[b"open", b"next"]),
        (b"\"\" x", &[b"", b"x"]),
        (b"\"a\\\r\n   b\" c\\d", &[b"ab", b"c\\d"]),
        (b"\"\\n\\t\\q\\\\\"", &[b"\n\tq\\"]),
        (b"@nested @@x", &[b"@nested", b"@@x"]),
        (b"caf\xe9 \xc3\xa9", &[b"caf\xe9", b"\xc3\xa9"]),
    ];
    for (text, expected) in cases {
        fs::write(&file, [b"Main ", text].concat()).unwrap();
        let options = accept(&format!("@{}", file.display()));
        assert_eq!(options.program_arguments.iter().map(|argument| argument.as_bytes()).collect::<Vec<_>>(), expected);
    }
    assert_eq!(property(&accept("-cp @@x Main"), "java.class.path"), "@x");
    assert_eq!(accept("--disable-@files @x").action, Action::Run(Main::Class("@x".into())));
    assert!(refuse("@/dev/zero").message.contains("is larger than"));
}

#[test]
fn wildcards_expand_to_jars() {
    let directory = tempfile::tempdir().unwrap();
    for name in ["a.jar", "B.JAR", "c.Jar", "d.zip"] {
        fs::write(directory.path().join(name), "").unwrap();
    }
    let lib = directory.path().display();
    let options = accept(&format!("-cp {lib}/*:absent/*::{lib}/a* Main"));
    let mut entries: Vec<&str> = property(&options, "java.class.path").split(':').collect();
    entries[..2].sort_unstable();
    assert_eq!(entries.join(":"), format!("{lib}/B.JAR:{lib}/a.jar:absent/*::{lib}/a*"));
}

#[test]
fn the_most_specific_assertion_directive_wins() {
    let assertions = accept("-ea -da:a... -ea:a.b... -da:a.b.C -da:... Main").assertions;
    let status = ["x.Y", "a.Y", "a.b.c.Y", "a.b.C", "ab.Y", "Y"].map(|class| assertions.enabled_for(class, false));
    assert_eq!(status, [true, false, true, false, true, false]);
    assert!(!assertions.enabled_for("java.lang.String", true));
}

#[test]
fn method_patterns_match_classes_and_methods() {
    let pattern = accept("-XX:CompileOnly=Main,java.*::hash*,*::run Main").compiler.compile_only.unwrap();
    let names = ["Main::f", "Main2::f", "java.util.Map::hashCode", "java.util.Map::rehash", "T::run", "T::runs"];
    assert_eq!(names.map(|name| pattern.matches(name)), [true, false, true, false, true, false]);
}

#[test]
fn the_help_is_short_and_the_extra_help_has_the_rest() {
    assert!(help().lines().count() <= 60, "{}", help());
    let manual = markdown_reference();
    for meaning in manual.lines().filter_map(|row| row.strip_suffix(" |")?.rsplit_once("` | ")).map(|row| row.1) {
        assert!(help().contains(meaning) || extra_help().contains(meaning), "{meaning}");
    }
}

#[test]
fn an_explained_class_may_lack_its_package() {
    let pattern = accept("-XX:Explain=Map.get Main").tools.explain.unwrap();
    let names = ["Map::get", "java.util.Map::get", "java.util.HashMap::get", "Map::getKey"];
    assert_eq!(names.map(|name| pattern.matches(name)), [true, true, false, false]);
    assert!(refuse("-XX:Explain=Main Main").message.contains("write Class.method"));
}

#[test]
fn the_manual_lists_every_option() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/options.md");
    let manual = fs::read_to_string(path).unwrap();
    let (introduction, _) = manual.split_once("\n## Options\n").unwrap();
    let expected = format!("{introduction}\n## Options\n{}", markdown_reference());
    if std::env::var_os("MERAPI_UPDATE_DOCS").is_some() {
        fs::write(path, &expected).unwrap();
    }
    assert!(fs::read_to_string(path).unwrap() == expected, "docs/options.md is stale: rerun with MERAPI_UPDATE_DOCS=1");
}
