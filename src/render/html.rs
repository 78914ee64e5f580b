//! HTML: a result for a notebook, and the report, which is one page that needs no network.

use super::markup::escaped;
use super::svg;
use super::terminal::is_numeric;
use crate::error::Note;
use crate::report::{Block, Chart, Page, Shown, Table};
use crate::words::{count, grouped};

/// A page with more rows or columns than this in one table would be slow to open.
const MOST_ROWS: usize = 500;
const MOST_COLUMNS: usize = 40;

fn block(block: &Block) -> String {
    if block.columns.len() > MOST_COLUMNS {
        return format!("<p>{} has too many columns to list here.</p>\n", escaped(&block.heading));
    }
    let kept: Vec<usize> = (0..block.columns.len())
        .filter(|&c| !block.rows.iter().any(|row| matches!(row[c], Shown::Bar(_))))
        .collect();
    let styles: Vec<&str> = (0..block.columns.len())
        .map(|c| {
            if is_numeric(block, c) {
                "text-align:right;white-space:nowrap"
            } else {
                "text-align:left"
            }
        })
        .collect();
    let line = |tag: &str, text: &dyn Fn(usize) -> String| {
        format!(
            "<tr>{}</tr>\n",
            kept.iter()
                .map(|&c| format!("<{tag} style=\"{}\">{}</{tag}>", styles[c], text(c)))
                .collect::<String>()
        )
    };
    let mut html = format!(
        "<table><caption>{}</caption>\n{}",
        escaped(&block.heading),
        line("th", &|c| escaped(&block.columns[c]))
    );
    for row in block.rows.iter().take(MOST_ROWS) {
        html += &line("td", &|c| match &row[c] {
            Shown::Text(text) | Shown::Figure(text) | Shown::Shade(text, _) => escaped(text),
            Shown::Bar(_) => String::new(),
        });
    }
    let more = block.rows.len().saturating_sub(MOST_ROWS);
    html + "</table>\n"
        + &if more > 0 {
            format!("<p>and {} more rows</p>\n", grouped(more as f64))
        } else {
            String::new()
        }
}

fn paragraphs(texts: &[String]) -> String {
    texts.iter().map(|text| format!("<p>{}</p>\n", escaped(text))).collect()
}

fn note(note: &Note) -> String {
    let (class, word) = if note.is_warning() { ("warning", "Warning") } else { ("note", "Note") };
    let lines: Vec<String> = note.to_string().lines().map(|line| escaped(line.trim())).collect();
    format!("<p class=\"{class}\"><strong>{word}:</strong> {}</p>\n", lines.join("<br>"))
}

fn figures(table: &Table) -> String {
    table
        .chart
        .iter()
        .map(|chart| format!("<div class=\"figures\">{}</div>\n", svg::pieces(chart).concat()))
        .collect()
}

fn numbers(table: &Table) -> String {
    table.for_reading().iter().map(block).collect()
}

pub fn fragment(table: &Table) -> String {
    let numbers = if table.chart.is_some() {
        format!("<details><summary>The numbers</summary>{}</details>", numbers(table))
    } else {
        numbers(table)
    };
    let warnings: String = table.notes.iter().filter(|note| note.is_warning()).map(note).collect();
    format!(
        "<div><p><strong>{}</strong></p>\n{warnings}{}{numbers}{}</div>\n",
        escaped(&table.title),
        figures(table),
        paragraphs(&table.legend)
    )
}

pub fn page(page: &Page, command: &str) -> String {
    let (warnings, notes): (Vec<&Note>, Vec<&Note>) =
        page.notes.iter().partition(|note| note.is_warning());
    let mut body = format!("<h1>{}</h1>\n<h2>Findings</h2>\n<ul>\n", escaped(&page.title));
    body.extend(page.findings.iter().map(|finding| format!("<li>{}</li>\n", escaped(finding))));
    body += "</ul>\n";
    if !warnings.is_empty() {
        body += &format!("<h2>{} to read first</h2>\n", count(warnings.len(), "warning"));
    }
    body.extend(warnings.into_iter().chain(notes).map(note));
    for (heading, lead, table) in &page.parts {
        // The checks have no picture of most of what they find.
        let open = if matches!(table.chart, Some(Chart::Calibration(_))) { " open" } else { "" };
        body += &format!(
            "<h2>{heading}</h2>\n<p class=\"lead\">{}. {lead}</p>\n{}",
            escaped(&table.title),
            figures(table)
        );
        // A heatmap's legend explains the marks of its tables, and not those of its picture.
        let legend = paragraphs(&table.legend);
        let (outside, inside) = if matches!(table.chart, Some(Chart::Grid(_))) {
            ("", &legend[..])
        } else {
            (&legend[..], "")
        };
        body += &format!(
            "{outside}<details{open}><summary>The numbers</summary>\n{}{inside}</details>\n",
            numbers(table)
        );
    }
    body +=
        &format!("<h2>Method</h2>\n{}<pre>{}</pre>\n", paragraphs(&page.method), escaped(command));
    format!(
        "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
         <title>{}</title>\n<style>\n{}</style>\n</head>\n<body>\n{body}<footer>Made by arenafit {}.</footer>\n</body>\n</html>\n",
        escaped(&page.title),
        include_str!("report.css"),
        env!("CARGO_PKG_VERSION")
    )
}
