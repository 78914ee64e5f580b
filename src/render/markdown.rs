//! Markdown, for documents.

use super::blocks::as_block;
use super::text::{is_numeric, text_of};
use crate::report::Table;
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

pub fn text(table: &Table) -> String {
    let block = as_block(table);
    let rule = |column: usize| if is_numeric(&block, column) { "---:" } else { "---" }.to_owned();
    let mut text = line(block.columns.iter().map(|name| escaped(name)));
    text += &line((0..block.columns.len()).map(rule));
    for row in &block.rows {
        text += &line(row.iter().map(|shown| escaped(text_of(shown).trim_end())));
    }
    text
}
