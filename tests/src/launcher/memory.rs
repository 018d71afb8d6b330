//! Heap dumps, class unloading, and too little room for code or threads.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use super::{Project, Scenario};
use crate::Outcome;
use crate::hprof::Dump;
use crate::process::{jvm, jvm_is_emulated, jvm_is_merapi, run};

pub(super) const SCENARIOS: &[(&str, Scenario)] =
    &[("heap_dump", heap_dump), ("heap_dump_when_full", heap_dump_when_full)];

pub(super) const OWN_BEHAVIOUR: &[(&str, Scenario)] = &[
    ("discarded_classes", discarded_classes),
    ("unloading_log", unloading_log),
    ("code_eviction", code_eviction),
    ("no_room_for_a_thread", no_room_for_a_thread),
];

fn heap_dump(project: &Project) -> Outcome {
    project.run("-cp classes DumpsHeap heap.hprof")?.succeeds("File exists\n")?;
    assert_eq!(fs::metadata(project.path("heap.hprof"))?.permissions().mode() & 0o777, 0o600);
    let bytes = fs::read(project.path("heap.hprof"))?;
    let dump = Dump::read(&bytes);
    let [sample] = dump.instances_of("DumpsHeap$Sample")[..] else { return Err("there is not one sample".into()) };
    assert_eq!([dump.field(sample, "inherited"), dump.field(sample, "real")], [Some(0xFFFE), Some(1.5f64.to_bits())]);
    let large = dump.arrays[&dump.field(sample, "large").ok_or("no array")?];
    assert_eq!((large.len(), &large[large.len() - 9..]), (2_400_000, &[0, 1, 2, 3, 4, 5, 6, 7, 8][..]));
    assert!(dump.frame_roots.contains(&sample) && dump.has_frame("main") && dump.instances_of("Discarded").len() == 1);
    // HotSpot leaves out the mirrors of classes that it has archived but not loaded.
    assert!(!jvm_is_merapi() || dump.dangling() == 0);
    Ok(())
}

fn heap_dump_when_full(project: &Project) -> Outcome {
    let run = |path| {
        project.run(&format!("-Xmx8m -XX:+HeapDumpOnOutOfMemoryError -XX:HeapDumpPath={path} -cp classes FillsHeap"))
    };
    fs::create_dir(project.path("dumps"))?;
    let output = run("dumps")?;
    output.exits(1)?.mentions("java.lang.OutOfMemoryError: Java heap space\nDumping heap to dumps/java_pid")?;
    output.mentions("Heap dump file created [")?;
    let bytes = fs::read(fs::read_dir(project.path("dumps"))?.next().ok_or("no dump")??.path())?;
    assert!(Dump::read(&bytes).arrays.values().filter(|array| array.len() == 1000).count() > 2000);
    run("absent/heap.hprof")?.exits(1)?.mentions("Unable to create absent/heap.hprof: No such file or directory\n")
}

fn discarded_classes(project: &Project) -> Outcome {
    for arguments in ["30000 1 loaders", "30000 1 hidden"] {
        let output = project.run(&format!("-Xmx32m -cp classes DiscardsClasses {arguments}"))?;
        let figures: Vec<u64> =
            output.exits(0)?.stdout.split_whitespace().filter_map(|word| word.parse().ok()).collect();
        let [.., halfway, _, _, _, _, _, _, _, _, _, at_end, unloaded] = figures[..] else {
            return Err("too few figures".into());
        };
        output.require(at_end < halfway + 8192 && unloaded > 20_000, || format!("memory grows:\n{}", output.stdout))?;
    }
    Ok(())
}

fn unloading_log(project: &Project) -> Outcome {
    let run = |options: &str| project.run(&format!("{options} -cp classes DiscardsClasses 8000 1 loaders"));
    run("-Xlog:class+unload")?.exits(0)?.mentions("[class,unload] unloading class Discarded 0x")?;
    let output = run("-verbose:class -Xnoclassgc")?;
    output
        .require(!output.exits(0)?.stdout.contains("unloading class"), || "-Xnoclassgc has no effect".into())
        .map(drop)
}

fn code_eviction(project: &Project) -> Outcome {
    let options = "-Xshare:off -Xbatch -XX:+PrintCompilation -XX:ReservedCodeCacheSize=32k '-XX:CompileOnly=Discarded*,*::steady'";
    let output = project.run(&format!("{options} -cp classes OutgrowsCodeHeap"))?;
    output.exits(0)?.mentions(&project.run("-Xint -cp classes OutgrowsCodeHeap")?.stdout)?;
    let count =
        |method, event| output.stdout.lines().filter(|line| line.contains(method) && line.contains(event)).count();
    let counts = [
        count("applyAsInt", "compiled"),
        count("steady", "compiled"),
        count("steady", "not entrant"),
        count("", "declined"),
    ];
    let is_right = counts == [400, 1, 0, 0] && count("applyAsInt", "not entrant") > 100;
    output.require(is_right, || format!("the wrong code was evicted: {counts:?}")).map(drop)
}

/// The thread needs 2 GB for each of its two stacks, so the limits leave room for neither, and for only one.
fn no_room_for_a_thread(project: &Project) -> Outcome {
    // The emulator would be under the limit too.
    for gigabytes in [2, 4].into_iter().filter(|_| !jvm_is_emulated()) {
        let mut limited = Command::new("sh");
        limited.args(["-c", &format!(r#"ulimit -v {} && exec "$@""#, (gigabytes << 20) + (800 << 10)), "sh"]);
        limited.arg(jvm()?.get_program()).args(["-Xmx16m", "-Xint", "-Xshare:off", "-cp"]).arg(project.path("classes"));
        run(limited.arg("StartsHugeThread"))?.succeeds("unable to create native thread NEW false 1\nran\n")?;
    }
    Ok(())
}
