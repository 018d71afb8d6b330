//! The reports of a comparison: text for a terminal here, Markdown and HTML in their own modules.

mod html;
mod markdown;
mod plot;

use std::path::Path;

use anyhow::Result;

use crate::results::Results;
use crate::summary::{self, Mean, Row};
use crate::{format, workspace};

pub fn save(results: &Results, folder: &Path) -> Result<()> {
    workspace::create_folder(folder)?;
    workspace::write(&folder.join("results.json"), &(serde_json::to_string_pretty(results)? + "\n"))?;
    workspace::write(&folder.join("report.md"), &markdown::render(results))?;
    workspace::write(&folder.join("report.html"), &html::render(results))
}

pub fn terminal(results: &Results) -> String {
    let context = summary::context(results).map(|(label, text)| vec![label.into(), text]);
    let mut parts = vec![format::columns(&context, 0..0)];
    let rows = summary::rows(results);
    if !rows.is_empty() {
        parts.push(table(&Row::HEADINGS, rows.iter().map(Row::cells)));
        parts.push(table(&Mean::HEADINGS, summary::means(&rows).iter().map(Mean::cells)));
    }
    parts.extend(results.errors().map(|(name, error)| format!("{name}: {}\n", error.replace('\n', "\n    "))));
    parts.push(summary::headline(results) + "\n");
    parts.join("\n")
}

/// Both tables have two columns of names, then numbers, then one of text.
fn numeric_columns(headings: &[&str]) -> std::ops::Range<usize> {
    2..headings.len() - 1
}

fn table(headings: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
    let mut all = vec![headings.iter().map(|heading| heading.to_string()).collect()];
    all.extend(rows);
    format::columns(&all, numeric_columns(headings))
}
