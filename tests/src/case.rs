//! Reads a test: one Java file, with directives in its opening comment and its expected output in the last.

use std::fs;
use std::path::{Path, PathBuf};

use crate::Outcome;
use crate::javac::EXPORT_ASM;
use crate::mode::{Mode, StressPeriods};

const OUTPUT_START: &str = "\n/* Expected output:\n";
const OUTPUT_END: &str = "*/\n";

#[derive(Default)]
pub struct Case {
    pub path: PathBuf,
    program: String,
    pub class: String,
    pub options: Vec<String>,
    pub arguments: Vec<String>,
    pub status: i32,
    pub stdout: Option<String>,
    pub stderr: Vec<String>,
    pub skipped: Vec<Mode>,
    pub periods: StressPeriods,
    /// Words that the optimised IR must not contain.
    pub lacks: Vec<String>,
}

impl Case {
    pub fn read(path: &Path) -> Outcome<Self> {
        let text = fs::read_to_string(path)?;
        let (program, ending) = text.split_once(OUTPUT_START).unwrap_or((&text, ""));
        let mut case = Self {
            path: path.to_owned(),
            program: program.to_owned(),
            class: path.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
            stdout: ending.strip_suffix(OUTPUT_END).map(String::from),
            ..Self::default()
        };
        let header = program.lines().map_while(|line| line.strip_prefix("//"));
        for directive in header.filter_map(|line| line.strip_prefix(" @")) {
            let (name, value) = directive.split_once(' ').unwrap_or((directive, ""));
            case.apply(name, value).ok_or_else(|| format!("malformed directive: @{directive}"))?;
        }
        if program.contains("Assembler") {
            case.options.push(EXPORT_ASM.to_owned());
        }
        Ok(case)
    }

    fn apply(&mut self, directive: &str, value: &str) -> Option<()> {
        match directive {
            "options" => self.options.extend(shlex::split(value)?),
            "arguments" => self.arguments.extend(shlex::split(value)?),
            "status" => self.status = value.parse().ok()?,
            "stderr" => self.stderr.push(value.to_owned()),
            "stress_gc" => self.periods.gc = value.parse().ok()?,
            "stress_deopt" => self.periods.deopt = value.parse().ok()?,
            "lacks" => self.lacks.extend(shlex::split(value)?),
            "skip" => {
                let (name, _reason) = value.split_once(": ")?;
                self.skipped.push(Mode::ALL.into_iter().find(|mode| mode.name() == name)?);
            }
            _ => return None,
        }
        Some(())
    }

    /// Whether it uses the helpers that run code until it is compiled.
    pub fn has_hot_code(&self) -> bool {
        [" warm(", " repeat("].iter().any(|call| self.program.contains(call))
    }

    pub fn record(&self, stdout: &str) -> Outcome {
        Ok(fs::write(&self.path, [&self.program, OUTPUT_START, stdout, OUTPUT_END].concat())?)
    }
}
