//! Aligned text for a terminal.

use comfy_table::{CellAlignment, presets};
use unicode_width::UnicodeWidthStr;

use super::blocks::for_reading;
use super::palette;
use super::text::{is_numeric, text_of, wrapped};
use crate::report::{Block, Shown, Table};
use crate::words::printable;

const BAR: usize = 21;
const WRAP: usize = 100;

fn bar(shares: [f64; 3]) -> String {
    let [lower, estimate, upper] = shares.map(|share| (share * (BAR - 1) as f64).round() as usize);
    let glyph = |i: usize| {
        if i == estimate {
            '●'
        } else if (lower..=upper).contains(&i) {
            '─'
        } else {
            ' '
        }
    };
    (0..BAR).map(glyph).collect()
}

fn plain(shown: &Shown) -> String {
    match shown {
        Shown::Bar(shares) => bar(*shares),
        _ => printable(text_of(shown)),
    }
}

fn aligned(block: &Block) -> String {
    let mut table = comfy_table::Table::new();
    table
        .load_preset(presets::NOTHING)
        .set_header(block.columns.iter().map(|name| printable(name)));
    table.add_rows(block.rows.iter().map(|row| row.iter().map(plain)));
    for (i, column) in table.column_iter_mut().enumerate() {
        column.set_padding((2, 0));
        column.set_cell_alignment(if is_numeric(block, i) {
            CellAlignment::Right
        } else {
            CellAlignment::Left
        });
    }
    table.trim_fmt() + "\n"
}

fn padding(text: &str, width: usize) -> String {
    " ".repeat(width.saturating_sub(text.width()))
}

fn shaded(text: &str, share: f64) -> String {
    let fill = palette::diverging(share);
    let ink = if palette::is_dark(fill) { 231 } else { 16 };
    let [r, g, b] = fill;
    format!("\x1b[48;2;{r};{g};{b}m\x1b[38;5;{ink}m{text}\x1b[0m")
}

fn widest(block: &Block, column: usize) -> usize {
    block.rows.iter().map(|row| plain(&row[column]).width()).max().unwrap_or(0)
}

/// A heatmap. Long column names would stretch it, so they are then numbered and listed below.
fn grid(block: &Block, colour: bool) -> String {
    let names: Vec<String> = block.columns[1..].iter().map(|name| printable(name)).collect();
    let label_width = widest(block, 0);
    let names_width: usize = names.iter().map(|name| name.width().max(7) + 2).sum();
    let numbered = label_width + names_width > WRAP + 20;

    let mut header = " ".repeat(label_width + 3);
    let mut widths = Vec::new();
    let mut key = Vec::new();
    for (name, column) in names.iter().zip(1..) {
        let head = if numbered { format!("[{column}] ") } else { format!("{name} ") };
        let width = 1 + widest(block, column).max(head.width());
        header += &(padding(&head, width) + &head);
        widths.push(width);
        key.extend(numbered.then(|| format!("  [{column}] {name}")));
    }
    let mut lines = vec![header];
    for row in &block.rows {
        let label = plain(&row[0]);
        let mut line = format!("  {label}{} ", padding(&label, label_width));
        for (shown, &width) in row[1..].iter().zip(&widths) {
            let text = plain(shown);
            let text = padding(&text, width) + &text;
            line += &match shown {
                Shown::Shade(_, Some(share)) if colour => shaded(&text, *share),
                _ => text,
            };
        }
        lines.push(line);
    }
    lines.into_iter().chain(key).map(|line| line.trim_end().to_owned() + "\n").collect()
}

pub fn text(table: &Table, colour: bool) -> String {
    let paragraph = |text: &String| wrapped(text, WRAP).join("\n") + "\n";
    let mut parts = vec![paragraph(&table.title)];
    for block in for_reading(table).iter() {
        let heading =
            if block.heading.is_empty() { String::new() } else { printable(&block.heading) + "\n" };
        let is_grid = block.rows.iter().flatten().any(|shown| matches!(shown, Shown::Shade(..)));
        let body = if is_grid { grid(block, colour) } else { aligned(block) };
        parts.push(heading + &body);
    }
    parts.extend(table.legend.iter().map(paragraph));
    parts.extend(table.command.iter().map(|command| format!("  {}\n", printable(command))));
    parts.join("\n")
}
