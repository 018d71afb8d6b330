//! The profiler, `-XX:Explain`, the map for `perf` and the crash report. `tests/launcher/Inspected.java` has the programs.

use std::fs;

use super::{Project, Scenario};
use crate::Outcome;

pub(super) const SCENARIOS: &[(&str, Scenario)] = &[
    ("profile", profile),
    ("explain", explain),
    ("names_stay_text", names_stay_text),
    ("perf_map", perf_map),
    ("crash_report", crash_report),
];

impl Project {
    /// Runs `Inspected`, and gives the file that it was to write.
    fn report(&self, options: &str, milliseconds: u32, file: &str) -> Outcome<String> {
        self.run(&format!("{options} -cp .:classes Inspected {milliseconds}"))?.succeeds("")?;
        Ok(fs::read_to_string(self.path(file))?)
    }
}

fn holds(report: &str, texts: &[&str]) -> Outcome {
    texts
        .iter()
        .find(|text| !report.contains(*text))
        .map_or(Ok(()), |text| Err(format!("no {text} in\n{report}").into()))
}

fn profile(project: &Project) -> Outcome {
    let stacks = project.report("-Xbatch -XX:Profile=stacks", 400, "stacks")?;
    holds(&stacks, &["Inspected.main_[", ";Inspected.work_[", ";Inspected.scramble_[i] "])?;
    let is_counted = |line: &str| line.rsplit_once(' ').is_some_and(|(_, count)| count.parse::<u32>().is_ok());
    stacks.lines().all(is_counted).then_some(()).ok_or(format!("a line lacks its count:\n{stacks}"))?;
    let stacks = project.report("-Xint -XX:Profile=stacks", 300, "stacks")?;
    holds(&stacks, &["Inspected.main_[0];Inspected.<init>_[0];Inspected.work_[0] "])?;
    let refusal = project.run("-XX:Profile=absent/profile.html -cp classes Echo")?;
    refusal.exits(1)?.mentions("Cannot write absent/profile.html")
}

fn explain(project: &Project) -> Outcome {
    let page = project.report("-Xbatch -XX:Explain=Inspected.work", 0, "merapi-explain.html")?;
    let interpreter = ["local2 = getfield local0", "long at +8", "bimorphic: Inspected$Square", "taken "];
    holds(&page, &interpreter)?;
    holds(&page, &["Inspected.scramble(long)", ">inlined<", "IR after parse", "Machine code", "Inspected::work at "])?;
    let page = project.report("-Xbatch -XX:Explain=Inspected::scramble -XX:ExplainFile=page", 0, "page")?;
    holds(&page, &["In the code of other methods", "Inspected.work("])?;
    project.run("-XX:Explain=No.such -cp classes Echo")?.exits(0)?.complains(&["No loaded method matches"]).map(drop)
}

/// A class file may use most characters in a name.
fn names_stay_text(project: &Project) -> Outcome {
    let mut class = fs::read(project.path("classes/Inspected.class"))?;
    let start = class.windows(8).position(|bytes| bytes == b"scramble").ok_or("the method has another name")?;
    class[start..start + 8].copy_from_slice(b"a\n&lt \"'");
    project.write("Inspected.class", class)?;
    let options = "-Xbatch -XX:Explain=Inspected.* -XX:Profile=profile.html";
    let (profile, page) = (project.report(options, 300, "profile.html")?, project.path("merapi-explain.html"));
    let page = fs::read_to_string(page)?;
    holds(&page, &["a\n&amp;lt", "&lt;/pre&gt;&lt;script&gt;", "&lt;init&gt;"])?;
    holds(&profile, &[r#""Inspected.a\n&lt \"'""#, r"Inspected.\u003cinit>"])?;
    holds(&project.report("-Xbatch -XX:Profile=stacks", 300, "stacks")?, &["Inspected.a?&lt \"'_[i] "])?;
    let has_markup = page.contains("<script") || page.contains("<init>") || profile.contains("<init>");
    (!has_markup).then_some(()).ok_or("a name became markup".into())
}

fn perf_map(project: &Project) -> Outcome {
    let script = r#""$@" & wait $! && mv "/tmp/perf-$!.map" map"#;
    project.run_in_shell(script, "-Xbatch -XX:+PerfMap -cp classes Inspected 0")?.succeeds("")?;
    let map = fs::read_to_string(project.path("map"))?;
    let has_range = |line: &str| line.split(' ').take(2).all(|number| u64::from_str_radix(number, 16).is_ok());
    map.lines().all(has_range).then_some(()).ok_or(format!("a line lacks its range:\n{map}"))?;
    holds(&map, &[" long Inspected.work(Inspected$Shape)\n"])
}

fn crash_report(project: &Project) -> Outcome {
    let fault = ["was stopped by SIGSEGV, in thread \"main\"", "The faulting address is 0x18"];
    let interpreted = ["# Running: ", "Unsafe.getLong(", "\tat Crashes.read(Inspected.java:", "\tat Crashes.main("];
    let compiled = ["# Running: compiled code of Crashes::read +0x", "\tat Crashes.main(Inspected.java:"];
    for (mode, texts) in [("-Xint", &interpreted[..]), ("-Xbatch -XX:CompileOnly=Crashes::read", &compiled)] {
        let output = project.run_in_shell(r#"ulimit -c 0; "$@"; exit $?"#, &format!("{mode} -cp classes Crashes"))?;
        output.exits(134)?.complains(&[&fault, texts].concat())?;
    }
    Ok(())
}
