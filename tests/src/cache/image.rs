//! The image of the JDK's classes: when it is made, used and replaced, and what damage to it does.

use std::fs;
use std::process::{Command, Stdio};

use super::{Logged, Project, Scenario};
use crate::Outcome;
use crate::process::run;

pub(super) const SCENARIOS: &[(&str, Scenario)] = &[
    ("image::follows_the_program", follows_the_program),
    ("image::options", options),
    ("image::classes_from_elsewhere", classes_from_elsewhere),
    ("image::serves_a_new_program", serves_a_new_program),
    ("image::damaged_part", damaged_part),
    ("image::truncated_while_in_use", truncated_while_in_use),
    ("image::processors", processors),
];
pub(super) const MADE: &str = "class image is made anew";
const UNUSED: &str = "loaded from their files";

impl Project {
    fn varied(&self, use_of_it: &str) -> Outcome<Logged> {
        self.check_program(&[], &["Varied", use_of_it])
    }

    fn with_image(&self) -> Outcome<&Project> {
        self.varied("less")?.logs(&[UNUSED, "no image yet"])?.never_logs(&[MADE])?;
        self.varied("less")?.never_logs(&[MADE])?;
        self.varied("less")?.logs(&[MADE])?;
        self.varied("less")?.never_logs(&[UNUSED]).map(|_| self)
    }
}

fn follows_the_program(project: &Project) -> Outcome {
    project.with_image()?;
    for use_of_it in ["more", "collect", "more", "less", "more", "more"] {
        project.varied(use_of_it)?.never_logs(&[UNUSED])?;
    }
    project.varied("more")?.logs(&[UNUSED, "needs others"])?.logs(&[MADE])?;
    project.varied("more")?.never_logs(&[UNUSED]).map(drop)
}

fn options(project: &Project) -> Outcome {
    let check = |options: &[&str]| project.check_program(options, &["Varied", "collect"]);
    project.with_image()?;
    check(&["-Xmx4m", "-XX:+VerifyHeap", "-XX:+UseG1GC", "--limit-modules", "java.base"])?;
    check(&["--patch-module", "java.base=."])?.logs(&[UNUSED, "a patch"])?;
    // Both of these show in an image.
    for option in ["-XX:CompileAfter=3", "-XX:Stats=stats.json"] {
        check(&[option, "-XX:CompileOnly=Varied"])?.logs(&[UNUSED, "no image yet"])?;
    }
    Ok(())
}

/// Neither the appended path nor a class that the JDK generates keeps the image from settling, or from having what follows.
fn classes_from_elsewhere(project: &Project) -> Outcome {
    let check = || project.check_program(&["-Xbootclasspath/a:."], &["Varied", "generate"]);
    check()?;
    check()?.logs(&[MADE])?;
    check()?.never_logs(&[UNUSED])?;
    // Only the class's own file has this text.
    let text = b"Text cannot be parsed to a Duration";
    let has_it = |file| fs::read(file).is_ok_and(|bytes| bytes.windows(text.len()).any(|window| window == text));
    assert!(project.files().into_iter().any(has_it));
    Ok(())
}

fn serves_a_new_program(project: &Project) -> Outcome {
    project.with_image()?.check_program(&[], &["Other"])?.logs(&[MADE])?;
    project.check(&[])?.logs(&["run-Warm-", "is new"])?.never_logs(&[UNUSED]).map(drop)
}

/// The image's constants, which are mapped, come before its variables, which are read.
fn damaged_part(project: &Project) -> Outcome {
    project.with_image()?;
    for tenths in [1, 9] {
        let size = |file: &std::path::PathBuf| file.metadata().map_or(0, |it| it.len());
        let newest = project.files().into_iter().filter(|file| size(file) > 1 << 20).max().ok_or("no image")?;
        let mut bytes = fs::read(&newest)?;
        let at = bytes.len() / 10 * tenths;
        bytes[at] ^= 1;
        fs::write(newest, bytes)?;
        project.varied("less")?.logs(&[UNUSED, "is damaged"])?.logs(&[MADE])?;
        project.varied("less")?.never_logs(&[UNUSED])?;
    }
    Ok(())
}

fn truncated_while_in_use(project: &Project) -> Outcome {
    let mut command = project.with_image()?.command(&["Varied", "wait"])?;
    let mut service = project.start_until_ready(command.stdin(Stdio::piped()).stdout(Stdio::piped()))?;
    project.files().iter().try_for_each(|file| fs::write(file, ""))?;
    drop(service.stdin.take());
    let output = service.wait_with_output()?;
    assert!(output.status.success() && output.stdout.starts_with(b"true\n"), "{output:?}");
    Ok(())
}

/// The main thread is sent to another processor while the image is read, which must not change those that it may use.
fn processors(project: &Project) -> Outcome {
    let all = std::thread::available_parallelism()?;
    let vm = project.with_image()?.command(&["Varied", "less"])?;
    let mut pinned = Command::new("sh");
    pinned.args(["-c", r#"exec taskset -c "$(taskset -pc $$ | grep -oE '[0-9]+$')" "$@""#, "sh"]);
    pinned.arg(vm.get_program()).args(vm.get_args()).current_dir(&project.0);
    run(pinned.env("XDG_CACHE_HOME", project.0.path().join("cache")))?.exits(0)?.prints("1\n")?;
    project.varied("less")?.output.prints(&format!("{all}\n")).map(drop)
}
