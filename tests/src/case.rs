//! Reads a test: one Java file, with directives in its opening comment and its expected output in the last.

use std::fs;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use merapi_options::RELEASES;

use crate::Outcome;
use crate::expectation::Expectation;
use crate::mode::{Mode, StressPeriods};
use crate::release::{asm_option, parse_releases, release};

#[derive(Default)]
pub struct Case {
    pub path: PathBuf,
    program: String,
    pub class: String,
    pub options: Vec<String>,
    pub arguments: Vec<String>,
    pub status: i32,
    /// For the JDK in use.
    pub stdout: Option<String>,
    expectation: Expectation,
    /// The JDKs that it is for, if not all.
    releases: Option<RangeInclusive<u32>>,
    pub stderr: Vec<String>,
    pub skipped: Vec<Mode>,
    pub needs_hardware: bool,
    pub periods: StressPeriods,
    /// Words that the optimised IR must not contain.
    pub lacks: Vec<String>,
}

impl Case {
    pub fn read(path: &Path) -> Outcome<Self> {
        let text = fs::read_to_string(path)?;
        let (program, expectation) = Expectation::split(&text).ok_or("the expected output is malformed")?;
        let mut case = Self {
            path: path.to_owned(),
            program: program.to_owned(),
            class: path.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
            stdout: expectation.on(release()),
            expectation,
            ..Self::default()
        };
        let header = program.lines().map_while(|line| line.strip_prefix("//"));
        for directive in header.filter_map(|line| line.strip_prefix(" @")) {
            let (name, value) = directive.split_once(' ').unwrap_or((directive, ""));
            case.apply(name, value).ok_or_else(|| format!("malformed directive: @{directive}"))?;
        }
        if program.contains("Assembler") {
            case.options.push(asm_option()?);
        }
        Ok(case)
    }

    fn apply(&mut self, directive: &str, value: &str) -> Option<()> {
        match directive {
            "options" => self.options.extend(shlex::split(value)?),
            "arguments" => self.arguments.extend(shlex::split(value)?),
            "jdk" => self.releases = Some(parse_releases(value)?),
            "status" => self.status = value.parse().ok()?,
            "stderr" => self.stderr.push(value.to_owned()),
            "stress_gc" => self.periods.gc = value.parse().ok()?,
            "stress_deopt" => self.periods.deopt = value.parse().ok()?,
            "lacks" => self.lacks.extend(shlex::split(value)?),
            "hardware" => self.needs_hardware = true,
            "skip" => {
                let (name, _reason) = value.split_once(": ")?;
                self.skipped.push(Mode::ALL.into_iter().find(|mode| mode.name() == name)?);
            }
            _ => return None,
        }
        Some(())
    }

    pub fn is_for(&self, release: u32) -> bool {
        self.releases.as_ref().is_none_or(|releases| releases.contains(&release))
    }

    /// Those of its options that `javac` needs too.
    pub fn compiler_options(&self) -> Vec<String> {
        let shared = self.options.iter().filter(|option| !option.contains("objectweb")).flat_map(|option| match option
            .split_once('=')
            .map_or(option.as_str(), |(name, _)| name)
        {
            "--add-modules" | "--add-exports" => vec![option.clone()],
            "--enable-preview" => vec![option.clone(), format!("--source={}", release())],
            _ => Vec::new(),
        });
        shared.collect()
    }

    /// Whether it uses the helpers that run code until it is compiled.
    pub fn has_hot_code(&self) -> bool {
        [" warm(", " repeat("].iter().any(|call| self.program.contains(call))
    }

    pub fn record(&self, stdout: &str) -> Outcome {
        let is_oldest = RELEASES.into_iter().find(|&release| self.is_for(release)) == Some(release());
        let ending = self.expectation.with(if is_oldest { 0 } else { release() }, stdout);
        Ok(fs::write(&self.path, [&*self.program, &ending].concat())?)
    }
}
