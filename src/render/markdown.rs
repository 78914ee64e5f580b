//! Markdown, for documents.

use super::blocks::as_block;
use super::text::{columns_without_bars, is_numeric, text_of};
use crate::report::{Block, Table};
use crate::words::printable;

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
    let columns = columns_without_bars(block);
    let rule = |&column: &usize| if is_numeric(block, column) { "---:" } else { "---" }.to_owned();
    let mut text = line(columns.iter().map(|&column| escaped(&block.columns[column])));
    text += &line(columns.iter().map(rule));
    for row in &block.rows {
        text += &line(columns.iter().map(|&column| escaped(text_of(&row[column]).trim_end())));
    }
    text
}

pub fn text(table: &Table) -> String {
    if !table.states_findings {
        return grid(&as_block(table));
    }
    let mut parts = Vec::new();
    for block in &table.blocks {
        if !block.heading.is_empty() {
            parts.push(format!("**{}**\n", escaped(&block.heading)));
        }
        parts.push(grid(block));
    }
    parts.extend(table.legend.iter().map(|paragraph| escaped(paragraph) + "\n"));
    parts.join("\n")
}
