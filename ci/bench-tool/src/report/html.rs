//! The report as one HTML page that loads nothing and runs no script.

use html_escape::encode_safe as escape;

use super::{numeric_columns, plot};
use crate::Status;
use crate::results::Results;
use crate::summary::{self, Mean, Row};

const STYLE: &str = include_str!("page.css");

pub fn render(results: &Results) -> String {
    let headline = summary::headline(results);
    let class = if results.status() == Status::Passed { "" } else { "regression" };
    let context = summary::context(results).map(|(label, text)| format!("<dt>{label}<dd>{}", escape(&text))).concat();
    let errors: String = results
        .errors()
        .map(|(name, error)| format!("<h2 class=regression>{}</h2><pre>{}</pre>\n", escape(name), escape(error)))
        .collect();
    let rows = summary::rows(results);
    let findings = if rows.is_empty() { String::new() } else { findings(&rows) };
    format!(
        "<!doctype html>\n<html lang=en><meta charset=utf-8>\n\
         <meta name=viewport content=\"width=device-width, initial-scale=1\">\n\
         <meta http-equiv=Content-Security-Policy content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
         <title>{headline}</title>\n<style>\n{STYLE}</style>\n\
         <h1 class=\"{class}\">{headline}</h1>\n<dl>{context}</dl>\n{errors}{findings}</html>\n"
    )
}

fn findings(rows: &[Row]) -> String {
    let mean_headings = cells("th", &Mean::HEADINGS, &Mean::HEADINGS);
    let means: String = summary::means(rows)
        .iter()
        .map(|mean| format!("<tr>{}\n", cells("td", &Mean::HEADINGS, &mean.cells())))
        .collect();
    let scale = plot::RatioScale::fitting(rows);
    let (headings, axis) = (cells("th", &Row::HEADINGS, &Row::HEADINGS), scale.axis());
    let line = |row: &Row| {
        let (verdict, cells) = (row.finding.verdict.name(), cells("td", &Row::HEADINGS, &row.cells()));
        format!("<tr class={verdict}>{cells}<td>{}\n", scale.interval(row))
    };
    let lines: String = rows.iter().map(line).collect();
    let figure = |row: &Row| {
        let (name, metric, plot) = (escape(row.benchmark), escape(row.metric), plot::samples(row));
        format!("<figure><figcaption>{name} <small>{metric}</small></figcaption>{plot}</figure>\n")
    };
    let figures: String = rows.iter().map(figure).collect();
    format!(
        "<h2>Groups</h2>\n<div class=wide><table><tr>{mean_headings}\n{means}</table></div>\n\
         <h2>Benchmarks</h2>\n<p>Below 1, new is better. The bar is the 95% interval; the band is the threshold.\n\
         <div class=wide><table><tr>{headings}<th>{axis}\n{lines}</table></div>\n\
         <h2>Samples</h2>\n<p>Each process, in the order of the pairs: <b class=base>○ base</b> and \
         <b class=new>● new</b>. A dashed line marks the start of a recheck.\n<div class=figures>\n{figures}</div>\n"
    )
}

fn cells(tag: &str, headings: &[&str], texts: &[impl AsRef<str>]) -> String {
    let cell = |(column, text): (usize, &str)| {
        let class = if numeric_columns(headings).contains(&column) { " class=number" } else { "" };
        format!("<{tag}{class}>{}", escape(text))
    };
    texts.iter().map(AsRef::as_ref).enumerate().map(cell).collect()
}
