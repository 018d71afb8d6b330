//! Drives the tool as a user does. The JVMs are shell scripts that report made-up metrics, so no test reads a clock.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde_json::Value;
use tempfile::TempDir;

const SUITE: &str = r#"
version = 1
[groups.g]
gate = { steady = "5%" }
tags = ["quick", "counts"]
[benchmarks]
"g/one" = { args = ["one"] }
"g/two" = { args = ["two"] }
"#;
const STEADY: &str = "echo '@metric steady 100 ns'; echo right";

struct Project {
    folder: TempDir,
    /// A script cannot be run while another test's child still holds it open for writing.
    _alone: MutexGuard<'static, ()>,
}

impl Project {
    fn new(suite: &str) -> Self {
        static ALONE: Mutex<()> = Mutex::new(());
        let project =
            Self { folder: TempDir::new().unwrap(), _alone: ALONE.lock().unwrap_or_else(PoisonError::into_inner) };
        project.write("ci/benchmarks/suite.toml", suite);
        project.jvm("base", STEADY);
        project
    }

    fn write(&self, name: &str, text: &str) {
        let file = self.folder.path().join(name);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.folder.path().join(name)).unwrap()
    }

    /// The script finds its last argument in `$last`.
    fn jvm(&self, name: &str, script: &str) {
        self.write(name, &format!("#!/bin/sh\nfor last; do :; done\n[ \"$last\" = -version ] && exit\n{script}\n"));
        fs::set_permissions(self.folder.path().join(name), fs::Permissions::from_mode(0o755)).unwrap();
    }

    fn git(&self, arguments: &str) {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]);
        assert!(git.args(arguments.split(' ')).current_dir(&self.folder).output().unwrap().status.success());
    }

    #[track_caller]
    fn expect(&self, arguments: &str, status: i32, text: &str) {
        let mut bench = Command::new(env!("CARGO_BIN_EXE_merapi-bench"));
        bench.args(arguments.split(' ')).env("MERAPI_PROJECT", self.folder.path()).current_dir(&self.folder);
        let output = bench.output().unwrap();
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert_eq!(output.status.code(), Some(status), "{printed}");
        assert!(printed.contains(text) && !printed.contains('\x1b'), "{printed}");
    }

    fn results(&self) -> Value {
        serde_json::from_str(&self.read("target/bench/results/results.json")).unwrap()
    }
}

#[test]
fn equal_jvms_pass_after_the_fewest_pairs() {
    let project = Project::new(SUITE);
    project.expect("compare --base ./base --new ./base --quick", 0, "No regression (ok 2)");
    let samples = &project.results()["benchmarks"][0]["samples"];
    assert_eq!(samples["steady"]["new"], Value::from(vec![100.0; 6]));
    assert!(samples["memory"]["base"][0].as_f64().unwrap() > 100_000.0);
}

#[test]
fn a_regression_is_rechecked_and_can_be_reported_again() {
    let project = Project::new(SUITE);
    project.jvm("new", "[ $last = two ] && n=120 || n=100; echo \"@metric steady $n ns\"; echo right");
    project.expect("compare --base ./base --new ./new", 1, "Regression of up to 20.0% (regression 1, ok 1)");
    assert_eq!(project.results()["benchmarks"][1]["findings"]["steady"]["recheck_from"], 6);
    project.expect("report target/bench/results/results.json --output again", 1, "1.095");
    assert_eq!(project.read("again/report.md"), project.read("target/bench/results/report.md"));
    project.expect("compare --base ./new --new ./base", 0, "better 1");
    project.expect("compare --base ./base --new ./new --max-pairs 7", 0, "need more pairs (suspect 1, ok 1)");
    project.expect("compare --base ./base --new ./new --time 0", 0, "too few pairs");
}

#[test]
fn failures_and_wrong_results_are_errors() {
    let project = Project::new(SUITE);
    for (script, message) in [
        ("echo '@metric steady 100 ns'; echo wrong", "wrong output: line 1"),
        ("printf 'broken \\033[2J' >&2; exit 3", "broken"),
        ("echo right", "printed no line \"@metric steady"),
        ("echo '@metric steady 1,5 ns'", "not a number"),
        ("echo '@metric steady 0 ns'", "above zero"),
        ("echo '@metric steady 1 ms'; echo right", "came in ns and in ms"),
        ("head -c 2000000 /dev/zero", "more than 1 MiB"),
    ] {
        project.jvm("new", script);
        project.expect("compare --base ./base --new ./new", 2, message);
    }
    project.expect("compare --base ./base --new ./absent", 2, "neither an executable nor a git revision");
    project.expect("compare --base ./base", 2, "--new");
    project.write("later.json", "{\"version\": 2}");
    project.expect("report later.json", 2, "has version 2");
}

#[test]
fn the_suite_sets_the_expected_output_and_the_timeout() {
    let project = Project::new(&SUITE.replace("[benchmarks]", "expect = 'other'\ntimeout = 1\n[benchmarks]"));
    project.jvm("stuck", "exec sleep 600");
    project.expect("compare --base ./stuck --new ./stuck one", 2, "did not end within 1 s");
    project.write("ci/benchmarks/suite.toml", &SUITE.replace("[benchmarks]", "expect = 'other'\n[benchmarks]"));
    project.expect("compare --base ./base --new ./base", 2, "but the suite expects \"other\"");
}

#[test]
fn caches_are_empty_or_warm() {
    let project = Project::new(&SUITE.replace("[\"two\"]", "[\"two\"], cache = 'warm'"));
    project.jvm("base", "cd $XDG_CACHE_HOME; echo >> runs; echo \"@metric steady $(wc -l < runs) runs\"");
    project.expect("compare --base ./base --new ./base --max-pairs 2", 0, "");
    let runs = |index: usize| project.results()["benchmarks"][index]["samples"]["steady"]["new"].clone();
    assert_eq!([runs(0), runs(1)], [Value::from([1.0, 1.0]), Value::from([4.0, 5.0])]);
}

#[test]
fn the_sides_may_differ_in_their_program() {
    let project = Project::new(
        r#"version = 1
        programs.app = { source = "app", args = ["App", "{root}"] }
        benchmarks.app = { program = "app", gate = { cost = "5%" }, output = "same-per-side" }"#,
    );
    for (root, cost) in [("old", 10), ("next", 5)] {
        let main = format!("System.out.println(\"@metric cost {cost} units\"); System.out.println(args[0]);");
        let class = format!("class App {{ public static void main(String[] args) {{ {main} }} }}");
        project.write(&format!("{root}/app/App.java"), &class);
    }
    project.expect("compare --base java --new java --base-root old --new-root next", 0, "0.500 to 0.500");
}

#[test]
fn revisions_are_built() {
    let project = Project::new(SUITE);
    project.git("init");
    project.write("Cargo.toml", "[package]\nname = 'merapi'\nedition = '2024'\n[workspace]\n");
    for time in [100, 150] {
        project.write("src/main.rs", &format!("fn main() {{ println!(\"@metric steady {time} ns\") }}"));
        project.git("add .");
        project.git("commit -m change");
    }
    // The later revision is built first, so its build must not be taken for the earlier one's.
    project.expect("compare --base HEAD --new HEAD~1", 0, "0.667");
}

#[test]
fn names_stay_text() {
    let project = Project::new(&SUITE.replace("g/one", "g/<img src=x>|$(touch y)"));
    project.expect("compare --base ./base --new ./base", 0, "g/<img src=x>|$(touch y)");
    let page = project.read("target/bench/results/report.html");
    assert!(page.contains("&lt;img src=x&gt;") && !page.contains("<img"));
    assert!(project.read("target/bench/results/report.md").contains("| ` g/<img src=x>\\|$(touch y) ` |"));
}

#[test]
fn counts_are_held_to_their_baseline() {
    let project = Project::new(SUITE);
    let merapi = |count: &str| {
        let write =
            format!(r#"echo "{{\"version\": 1, \"collections\": {{\"young\": {count}}}}}" > "${{2#-XX:Stats=}}""#);
        project.jvm("target/release/merapi", &format!("[ $1 = -XX:+Deterministic ] && {write}"));
    };
    merapi("1000");
    project.expect("counts", 2, "no baseline");
    project.expect("counts --update", 0, "2 of 2 benchmarks repeated exactly");
    merapi("1010");
    project.expect("counts", 0, "within their tolerances");
    merapi("1100");
    project.expect("counts", 1, "collections.young      1000  1100  +10.0%");
    project.expect("counts --update one", 0, "1 of 1");
    project.expect("counts one", 0, "within their tolerances");
    project.expect("counts", 1, "g/two");
    merapi("$(echo >> runs; wc -l < runs)000");
    project.expect("counts --update", 2, "do not repeat");
    project.expect("counts --jvm ./base", 2, "stats.json");
}

#[test]
fn trials_plant_a_slowdown_in_one_benchmark() {
    let project = Project::new(SUITE);
    project
        .jvm("jvm", "case $1 in -Dbench.slowdown=*) n=${1#*=};; esac; echo \"@metric steady $((100 + ${n:-0})) ns\"");
    project.expect("trials --jvm ./jvm --same 2 --planted 2", 0, "in 2 of 2; a slowdown of 10% caught in 2 of 2");
    project.expect("trials --jvm ./base --same 0 --planted 1", 1, "was missed");
}
