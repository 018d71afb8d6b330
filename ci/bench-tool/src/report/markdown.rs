//! The report for a pull request: the verdict and what changed first, the rest folded away.

use super::numeric_columns;
use crate::results::Results;
use crate::summary::{self, Mean, Row};
use crate::verdict::Verdict;

pub fn render(results: &Results) -> String {
    let mut parts = vec![format!("### {}\n", summary::headline(results))];
    parts.extend(results.errors().map(|(name, error)| format!("- {}: {}\n", code(name), code(error))));
    let rows = summary::rows(results);
    let mut notable: Vec<&Row> = rows.iter().filter(|row| row.finding.verdict != Verdict::Ok).collect();
    notable.sort_by_key(|row| std::cmp::Reverse(row.finding.verdict));
    if !notable.is_empty() {
        parts.push(table(&Row::HEADINGS, notable.into_iter().map(Row::cells)));
    }
    if !rows.is_empty() {
        parts.push(table(&Mean::HEADINGS, summary::means(&rows).iter().map(Mean::cells)));
        let all = table(&Row::HEADINGS, rows.iter().map(Row::cells));
        parts.push(format!("<details><summary>All results</summary>\n\n{all}\n</details>\n"));
    }
    parts.push(summary::context(results).map(|(label, text)| format!("- {label}: {}\n", code(&text))).concat());
    parts.join("\n")
}

fn table(headings: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
    let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let numeric = numeric_columns(headings);
    let alignments = (0..headings.len()).map(|column| if numeric.contains(&column) { "--:" } else { "---" }.into());
    let mut text = line(headings.iter().map(|heading| heading.to_string()).collect()) + &line(alignments.collect());
    for row in rows {
        text += &line(row.iter().map(|text| cell(text)).collect());
    }
    text
}

fn cell(text: &str) -> String {
    let plain = !text.contains("www.") && text.chars().all(|c| c.is_alphanumeric() || " .-/".contains(c));
    if plain { text.into() } else { code(text).replace('|', "\\|") }
}

/// A code span, in which neither markup nor GitHub's links and mentions take effect.
fn code(text: &str) -> String {
    let longest_run = text.split(|c| c != '`').map(str::len).fold(0, usize::max);
    let fence = "`".repeat(longest_run + 1);
    format!("{fence} {} {fence}", text.replace(char::is_control, " "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_stay_text() {
        assert_eq!(cell("kernel/calls-virtual"), "kernel/calls-virtual");
        assert_eq!(cell("a|b ``c`` @team\n# x"), "``` a\\|b ``c`` @team # x ```");
    }
}
