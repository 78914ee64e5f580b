//! Markdown, for documents.

use super::blocks::{as_block, captions, for_documents};
use super::style::Style;
use super::text::without_backticks;
use crate::message::Metric;
use crate::message::words::printable;
use crate::render::{Block, Table, caveats};

fn escaped(text: &str) -> String {
    let chars: Vec<char> = printable(text).chars().collect();
    let is_letter = |place: usize| chars.get(place).is_some_and(|c| c.is_alphanumeric());
    let mut out = String::new();
    for (place, &c) in chars.iter().enumerate() {
        match c {
            '<' => out += "&lt;",
            '>' => out += "&gt;",
            '&' => out += "&amp;",
            // An underscore inside a word is never emphasis.
            '_' if place > 0 && is_letter(place - 1) && is_letter(place + 1) => out.push(c),
            '\\' | '|' | '`' | '*' | '_' | '[' | ']' | '~' | '$' => out.extend(['\\', c]),
            _ => out.push(c),
        }
    }
    out
}

fn line(cells: impl Iterator<Item = String>) -> String {
    format!("| {} |\n", cells.collect::<Vec<_>>().join(" | "))
}

fn grid(block: &Block) -> String {
    let rule = |column| if block.is_numeric(column) { "---:" } else { "---" }.to_owned();
    let mut text = line(block.columns.iter().map(|heading| escaped(heading)));
    text += &line((0..block.columns.len()).map(rule));
    for row in &block.rows {
        text += &line(row.iter().map(|shown| escaped(shown.as_str().trim_end())));
    }
    text
}

/// Unless the result is one of findings, or columns or a metric were chosen, it is the columns of the CSV.
pub fn text(table: &Table, style: &Style) -> String {
    let bold = |text: &str| (!text.is_empty()).then(|| format!("**{}**\n", escaped(text)));
    let paragraph = |text: &String| escaped(&without_backticks(text)) + "\n";
    let mut parts = Vec::from_iter(style.title.as_deref().and_then(bold));
    if table.states_findings || !style.show.is_empty() || table.metric != Metric::Safety {
        for block in &for_documents(table) {
            parts.extend(bold(&block.heading));
            parts.push(grid(block));
        }
        parts.extend(captions(table, &table.legend).iter().map(paragraph));
    } else {
        parts.push(grid(&as_block(table)));
        parts.extend(captions(table, &table.cautions).iter().map(paragraph));
    }
    for caveat in caveats(&table.notes) {
        parts.push(format!("**{}** {}\n", caveat.heading, escaped(&caveat.text)));
    }
    parts.join("\n")
}
