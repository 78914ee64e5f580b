//! HTML: a result for a notebook, and the report, which is one page that needs no network.

use super::blocks::for_reading;
use super::svg;
use super::text::{columns_without_bars, escaped, is_numeric, text_of};
use crate::error::Note;
use crate::report::{Block, Numbers, Page, Part, Table};
use crate::words::{count, grouped};

/// A page with more rows or columns than this in one table would be slow to open.
const MOST_ROWS: usize = 500;
const MOST_COLUMNS: usize = 40;

fn block(block: &Block) -> String {
    if block.columns.len() > MOST_COLUMNS {
        return format!("<p>{} has too many columns to list here.</p>\n", escaped(&block.heading));
    }
    let columns = columns_without_bars(block);
    let style = |&column: &usize| {
        if is_numeric(block, column) {
            "text-align:right;white-space:nowrap"
        } else {
            "text-align:left"
        }
    };
    let styles: Vec<&str> = columns.iter().map(style).collect();
    let mut html = format!("<table><caption>{}</caption>\n", escaped(&block.heading));
    html += &line("th", &styles, columns.iter().map(|&column| &block.columns[column][..]));
    for row in block.rows.iter().take(MOST_ROWS) {
        html += &line("td", &styles, columns.iter().map(|&column| text_of(&row[column])));
    }
    html += "</table>\n";
    if block.rows.len() > MOST_ROWS {
        let more = grouped((block.rows.len() - MOST_ROWS) as f64);
        html += &format!("<p>and {more} more rows</p>\n");
    }
    html
}

fn line<'a>(tag: &str, styles: &[&str], texts: impl Iterator<Item = &'a str>) -> String {
    let cell = |(style, text)| format!("<{tag} style=\"{style}\">{}</{tag}>", escaped(text));
    format!("<tr>{}</tr>\n", styles.iter().zip(texts).map(cell).collect::<String>())
}

fn paragraphs(texts: &[String]) -> String {
    texts.iter().map(|text| format!("<p>{}</p>\n", escaped(text))).collect()
}

fn note(note: &Note) -> String {
    let word = if note.is_warning() { "Warning" } else { "Note" };
    let class = word.to_lowercase();
    let lines: Vec<String> = note.to_string().lines().map(|line| escaped(line.trim())).collect();
    format!("<p class=\"{class}\"><strong>{word}:</strong> {}</p>\n", lines.join("<br>"))
}

fn figures(table: &Table) -> String {
    let Some(chart) = &table.chart else { return String::new() };
    format!("<div class=\"figures\">{}</div>\n", svg::pieces(chart).concat())
}

fn numbers(table: &Table) -> String {
    for_reading(table).iter().map(block).collect()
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

fn part(part: &Part) -> String {
    let Part { heading, lead, table, .. } = part;
    let mut html = format!("<h2>{heading}</h2>\n");
    html += &format!("<p class=\"lead\">{}. {lead}</p>\n", escaped(&table.title));
    html += &figures(table);
    let mut numbers = numbers(table);
    if part.numbers == Numbers::FoldedWithLegend {
        numbers += &paragraphs(&table.legend);
    } else {
        html += &paragraphs(&table.legend);
    }
    let open = if part.numbers == Numbers::Open { " open" } else { "" };
    html + &format!("<details{open}><summary>The numbers</summary>\n{numbers}</details>\n")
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
    body.extend(page.parts.iter().map(part));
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
