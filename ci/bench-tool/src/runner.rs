//! One run of one benchmark on one side of a comparison: its command, its metrics and its output.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};

use crate::jvm::Jvm;
use crate::program::{self, Built};
use crate::suite::Benchmark;
use crate::workspace::{self, Workspace};
use crate::{process, results};

/// Linux counts the parent's peak memory towards a child's, so this process must stay smaller than any JVM.
const MOST_OUTPUT_BYTES: u64 = 1 << 20;
const ERROR_TAIL_BYTES: u64 = 1500;

/// A JVM and the programs that it runs.
pub struct Side {
    pub jvm: Jvm,
    pub description: results::Side,
    /// A benchmark's name, and the command that goes before the JVM's in its runs.
    pub wrapper: Option<(String, Vec<String>)>,
    programs: BTreeMap<String, Built>,
}

pub struct Run {
    /// Each metric's value and unit.
    pub metrics: BTreeMap<String, (f64, String)>,
    /// Standard output without its metric lines.
    pub output: Vec<u8>,
}

impl Side {
    pub fn prepare(jvm: Jvm, root: PathBuf, benchmarks: &[&Benchmark], workspace: &Workspace) -> Result<Self> {
        let mut programs = BTreeMap::new();
        for program in benchmarks.iter().map(|benchmark| &benchmark.program) {
            if !programs.contains_key(&program.name) {
                programs.insert(program.name.clone(), program::build(program, &root, workspace)?);
            }
        }
        let description = results::Side {
            jvm: jvm.label.clone(),
            executable: jvm.executable.to_string_lossy().into(),
            commit: jvm.commit.clone(),
            version: jvm.version(workspace)?,
            root: root.to_string_lossy().into(),
        };
        Ok(Self { jvm, description, wrapper: None, programs })
    }

    /// The folder in which the benchmark runs.
    pub fn folder(&self, benchmark: &Benchmark) -> &Path {
        &self.programs[&benchmark.program.name].folder
    }

    pub fn command_line(&self, benchmark: &Benchmark) -> Vec<String> {
        let expand = |word: &String| word.replace("{root}", &self.description.root);
        let wrapper = self.wrapper.as_ref().filter(|(name, _)| *name == benchmark.name);
        let mut words = wrapper.map(|(_, command)| command.clone()).unwrap_or_default();
        words.push(self.description.executable.clone());
        words.extend(benchmark.options.iter().map(expand));
        // The user's options follow the suite's, so that they win.
        words.extend(self.jvm.options.iter().cloned());
        let classpath = &self.programs[&benchmark.program.name].classpath;
        if !classpath.is_empty() {
            words.extend(["-cp".into(), classpath.clone()]);
        }
        words.extend(benchmark.program.args.iter().chain(&benchmark.args).map(expand));
        words
    }

    /// Runs the benchmark in a fresh process, with `cache` as the home of the JVM's cache.
    pub fn run(&self, benchmark: &Benchmark, cache: &Path) -> Result<Run> {
        let folder = self.folder(benchmark);
        workspace::empty_folder(&folder.join("out"))?;
        let (stdout, stderr) = (folder.join(".stdout"), folder.join(".stderr"));
        let words = self.command_line(benchmark);
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).current_dir(folder).env("XDG_CACHE_HOME", cache);
        command.stdout(File::create(&stdout)?).stderr(File::create(&stderr)?);
        let usage = process::measure(&mut command, benchmark.timeout)?;
        ensure!(usage.status.success(), "it failed ({})\n{}", usage.status, tail(&stderr)?);
        ensure!(fs::metadata(&stdout)?.len() <= MOST_OUTPUT_BYTES, "it printed more than 1 MiB; print a checksum");

        let metrics = [
            ("wall", usage.wall.as_secs_f64(), "s"),
            ("cpu", usage.cpu.as_secs_f64(), "s"),
            ("memory", usage.peak_bytes as f64, "B"),
        ];
        let metrics = metrics.map(|(name, value, unit)| (name.into(), (value, unit.into()))).into();
        let mut run = Run { metrics, output: Vec::new() };
        for line in fs::read(&stdout)?.split_inclusive(|&byte| byte == b'\n') {
            match line.strip_prefix(b"@metric ") {
                Some(fields) => run.add_metric(&String::from_utf8_lossy(fields))?,
                None => run.output.extend(line),
            }
        }
        if let Some(expected) = &benchmark.expect {
            same_output(run.output.trim_ascii_end(), expected.as_bytes().trim_ascii_end(), "the suite expects")?;
        }
        Ok(run)
    }
}

impl Run {
    fn add_metric(&mut self, fields: &str) -> Result<()> {
        let [name, value, unit] = fields.split_whitespace().collect::<Vec<_>>()[..] else {
            bail!("it printed \"@metric {}\", not \"@metric NAME VALUE UNIT\"", fields.trim());
        };
        let number = value.parse::<f64>().ok().filter(|number| number.is_finite());
        let number = number.with_context(|| format!("its metric {name} is {value:?}, not a number such as 12.5"))?;
        let earlier = self.metrics.insert(name.into(), (number, unit.into()));
        ensure!(earlier.is_none(), "it printed the metric {name}, which the run already has");
        Ok(())
    }
}

/// Fails with the first line that differs. `source` says where `expected` comes from.
pub fn same_output(actual: &[u8], expected: &[u8], source: &str) -> Result<()> {
    let newline = |byte: &u8| *byte == b'\n';
    let (mut actual, mut expected) = (actual.split(newline), expected.split(newline));
    let show = |line: Option<&[u8]>| match line {
        Some(line) => format!("{:?}", String::from_utf8_lossy(&line[..line.len().min(200)])),
        None => "nothing".into(),
    };
    for number in 1.. {
        match (actual.next(), expected.next()) {
            (None, None) => break,
            (got, wanted) if got == wanted => {}
            (got, wanted) => bail!("wrong output: line {number} is {}, but {source} {}", show(got), show(wanted)),
        }
    }
    Ok(())
}

fn tail(file: &Path) -> Result<String> {
    let mut file = File::open(file)?;
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(ERROR_TAIL_BYTES)))?;
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).trim_end().into())
}
