//! What the stored formats and the text output share: version checks, numbers and columns.

use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result, bail};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::workspace;

/// A file's version, read before the rest so that a later format is named as such and not as malformed.
#[derive(Deserialize)]
pub struct Versioned {
    version: Option<u32>,
}

impl Versioned {
    pub fn require(&self, known: u32) -> Result<()> {
        match self.version {
            Some(version) if version == known => Ok(()),
            Some(version) => bail!("the file has version {version}, but this ci/bench reads version {known}"),
            None => bail!("the file has no `version`; this ci/bench reads version {known}"),
        }
    }
}

pub fn read_json<T: DeserializeOwned>(file: &Path, version: u32) -> Result<T> {
    let text = workspace::read(file)?;
    let parse = || {
        serde_json::from_str::<Versioned>(&text)?.require(version)?;
        anyhow::Ok(serde_json::from_str(&text)?)
    };
    parse().with_context(|| file.display().to_string())
}

/// Replaces the control characters with which a name or a program's output could command a terminal.
pub fn printable(text: &str) -> String {
    text.replace("\r\n", "\n").replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), "\u{fffd}")
}

/// Three significant digits, with times and sizes in a unit that suits them.
pub fn quantity(value: f64, unit: &str) -> String {
    const TIMES: [(f64, &str); 4] = [(1.0, "s"), (1e-3, "ms"), (1e-6, "µs"), (1e-9, "ns")];
    let (value, unit) = match unit {
        "s" | "ms" | "us" | "ns" => {
            let seconds = value * TIMES.iter().find(|time| time.1 == unit).map_or(1e-6, |time| time.0);
            let (scale, name) = TIMES.into_iter().find(|time| seconds >= time.0).unwrap_or(TIMES[3]);
            (seconds / scale, name)
        }
        "B" if value >= 1048576.0 => (value / 1048576.0, "MiB"),
        _ => (value, unit),
    };
    let decimals = (2.0 - value.log10().floor()).clamp(0.0, 9.0) as usize;
    format!("{value:.decimals$} {unit}")
}

/// Lays rows out in columns, of which those in `right` are aligned to the right.
pub fn columns(rows: &[Vec<String>], right: Range<usize>) -> String {
    let count = rows.first().map_or(0, Vec::len);
    let widths: Vec<usize> =
        (0..count).map(|column| rows.iter().map(|row| row[column].chars().count()).fold(0, usize::max)).collect();
    let line = |row: &Vec<String>| {
        let cells = row.iter().zip(&widths).enumerate().map(|(column, (cell, width))| {
            let padding = " ".repeat(width - cell.chars().count());
            if right.contains(&column) { padding + cell } else { format!("{cell}{padding}") }
        });
        format!("{}\n", cells.collect::<Vec<_>>().join("  ").trim_end())
    };
    rows.iter().map(line).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantities_take_a_fitting_unit() {
        assert_eq!(quantity(0.04321, "s"), "43.2 ms");
        assert_eq!(quantity(187_600.0, "ns"), "188 µs");
        assert_eq!(quantity(2500.0, "us"), "2.50 ms");
        assert_eq!(quantity(41_943_040.0, "B"), "40.0 MiB");
        assert_eq!(quantity(0.5, "misses"), "0.500 misses");
    }
}
