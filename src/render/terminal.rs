//! Aligned text for a terminal.

use std::io;
use std::io::Write;
use std::iter::repeat_n;

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::blocks::{captions, decimals, for_reading, push_rounded};
use super::caveats::accepted;
use super::fitting::{ColumnWidth, Placed, Room};
use super::text::{broken, wrapped};
use super::{fitting, palette};
use crate::message::words::{is_control, printable};
use crate::render::{Block, Kind, Shown, Table, Value};

const BAR: usize = 21;
const SHORT_BAR: usize = 11;
const WRAP: usize = 100;
/// The width of a heatmap that goes to no window.
const GRID_WIDTH: usize = 120;

fn cells(c: char) -> f64 {
    c.width().unwrap_or(0) as f64
}

/// The columns that printable text takes.
fn width(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.width() }
}

fn bar(shares: [f64; 3], length: usize) -> String {
    let [lower, estimate, upper] =
        shares.map(|share| (share * (length - 1) as f64).round() as usize);
    let glyph = |i: usize| {
        if i == estimate {
            '●'
        } else if (lower..=upper).contains(&i) {
            '─'
        } else {
            ' '
        }
    };
    (0..length).map(glyph).collect()
}

/// How a column's text stands on a line.
struct TextColumn {
    /// The spaces before it.
    gap: usize,
    width: usize,
    is_figure: bool,
}

/// The lines of one cell, and the share that colours them.
#[derive(Default)]
struct TextCell {
    lines: Vec<String>,
    shade: Option<f64>,
}

impl TextCell {
    fn whole(text: &str) -> Self {
        Self { lines: vec![text.to_owned()], shade: None }
    }

    fn wrapped(text: &str, placed: Placed) -> Self {
        Self { lines: placed.lines(text, &cells), shade: None }
    }

    /// Makes this the cell of a value, on one line, in the memory that it has.
    fn spell(&mut self, value: &Value, decimals: usize) {
        self.lines.resize_with(1, String::new);
        let line = &mut self.lines[0];
        line.clear();
        push_rounded(line, value, decimals);
        if value.as_str().is_some_and(|text| text.contains(is_control)) {
            *line = printable(line);
        }
    }

    /// Wraps a cell of one line, unless it surely fits.
    fn wrap(&mut self, placed: Placed) {
        let line = &self.lines[0];
        if !line.is_ascii() || line.len() > placed.width as usize {
            self.lines = placed.lines(line, &cells);
        }
    }
}

/// Appends one row, on as many lines as its most wrapped cell takes.
fn push_row(out: &mut String, columns: &[TextColumn], row: &[TextCell]) {
    for depth in 0..row.iter().map(|cell| cell.lines.len()).max().unwrap_or(0) {
        let line_start = out.len();
        for (column, cell) in columns.iter().zip(row) {
            let text = cell.lines.get(depth).map_or("", String::as_str);
            let padding = column.width.saturating_sub(width(text));
            let (before, after) = if column.is_figure { (padding, 0) } else { (0, padding) };
            let cell_start = out.len() + column.gap;
            out.extend(repeat_n(' ', column.gap + before));
            out.push_str(text);
            out.extend(repeat_n(' ', after));
            if let Some(share) = cell.shade.filter(|_| depth == 0) {
                let padded = out.split_off(cell_start);
                out.push_str(&shaded(&padded, share));
            }
        }
        out.truncate(line_start + out[line_start..].trim_end().len());
        out.push('\n');
    }
}

fn aligned_part(block: &Block, part: &[Placed]) -> String {
    let heading = |&placed: &Placed| TextCell::wrapped(&block.columns[placed.column], placed);
    let mut rows: Vec<Vec<TextCell>> = vec![part.iter().map(heading).collect()];
    for row in &block.rows {
        let cell = |&placed: &Placed| match &row[placed.column] {
            Shown::Bar(shares) => TextCell::whole(&bar(*shares, placed.width as usize)),
            shown => TextCell::wrapped(shown.as_str(), placed),
        };
        rows.push(part.iter().map(cell).collect());
    }
    // Wrapped names may not fill the room that they were given.
    let column = |(place, placed): (usize, &Placed)| {
        let widths = rows.iter().flat_map(|row| &row[place].lines).map(|line| line.width());
        TextColumn {
            gap: 2,
            width: widths.fold(1, usize::max),
            is_figure: block.is_numeric(placed.column),
        }
    };
    let columns: Vec<TextColumn> = part.iter().enumerate().map(column).collect();
    let mut text = String::new();
    rows.iter().for_each(|row| push_row(&mut text, &columns, row));
    text
}

/// A bar shrinks, and then goes, before any name is wrapped.
fn aligned(block: &Block, window: Option<usize>) -> String {
    let room = Room { width: window.map_or(1e9, |columns| columns as f64), gap: 2.0 };
    let mut needs = fitting::needs(block, &cells);

    if let Some(column) = (0..needs.len()).find(|&column| block.has_bars(column)) {
        let fits = [BAR, SHORT_BAR].into_iter().any(|length| {
            needs[column] = ColumnWidth { natural: length as f64, least: length as f64 };
            room.holds(&needs)
        });
        if !fits {
            return aligned(&block.without_bars(), window);
        }
    }
    let parts = room.parts(&needs, fitting::labels(block));
    parts.iter().map(|part| aligned_part(block, part)).collect::<Vec<_>>().join("\n")
}

fn shaded(text: &str, share: f64) -> String {
    let fill = palette::diverging(share);
    let ink = if palette::is_dark(fill) { 231 } else { 16 };
    let [r, g, b] = fill;
    format!("\x1b[48;2;{r};{g};{b}m\x1b[38;5;{ink}m{text}\x1b[0m")
}

/// The gap between two squares is part of the second, so that colour fills it.
fn grid_part(block: &Block, heads: &[String], part: &[Placed], colour: bool) -> String {
    let label = Placed { width: part[0].width - 2.0, ..part[0] };
    let mut columns =
        vec![TextColumn { gap: 2, width: label.width as usize + 1, is_figure: false }];
    let mut header = vec![TextCell::default()];
    for placed in &part[1..] {
        columns.push(TextColumn { gap: 0, width: placed.width as usize + 1, is_figure: true });
        header.push(TextCell::whole(&heads[placed.column]));
    }
    let mut text = String::new();
    push_row(&mut text, &columns, &header);
    for row in &block.rows {
        let mut cells = vec![TextCell::wrapped(row[0].as_str(), label)];
        cells.extend(part[1..].iter().map(|placed| match &row[placed.column] {
            Shown::Shade(text, shade) if colour => {
                TextCell { shade: *shade, ..TextCell::whole(text) }
            }
            shown => TextCell::whole(shown.as_str()),
        }));
        push_row(&mut text, &columns, &cells);
    }
    text
}

/// A heatmap. Long column names would stretch it, so they are then numbered and listed below.
fn grid(block: &Block, colour: bool, width: usize) -> String {
    let room = Room { width: width as f64, gap: 1.0 };
    let needs_under = |heads: &[String]| -> Vec<ColumnWidth> {
        let of_column = |(column, head): (usize, &String)| {
            let texts = block.rows.iter().map(|row| printable(row[column].as_str()).width());
            let indent = if column == 0 { 2 } else { 0 };
            let natural = (texts.fold(head.width(), usize::max) + indent) as f64;
            ColumnWidth { natural, least: natural }
        };
        heads.iter().enumerate().map(of_column).collect()
    };
    let mut heads: Vec<String> = block.columns.iter().map(|name| printable(name) + " ").collect();
    let is_numbered = !room.holds(&needs_under(&heads));
    if is_numbered {
        heads = (0..heads.len()).map(|column| format!("[{column}] ")).collect();
    }
    let mut parts = Vec::new();
    for part in room.parts(&needs_under(&heads), 1) {
        let mut text = grid_part(block, &heads, &part, colour);
        for placed in part[1..].iter().filter(|_| is_numbered) {
            let entry = format!("[{}] {}", placed.column, block.columns[placed.column]);
            for line in broken(&entry, room.width - 2.0, &cells) {
                text += &format!("  {}\n", line.trim_end());
            }
        }
        parts.push(text);
    }
    parts.join("\n")
}

/// Only a window breaks a word that is longer than a line.
fn paragraph(text: &str, width: usize, window: Option<usize>) -> String {
    let room = window.map_or(f64::INFINITY, |columns| columns as f64);
    let lines = wrapped(text, width.min(window.unwrap_or(width)));
    lines.iter().flat_map(|line| broken(line, room, &cells)).map(|line| line + "\n").collect()
}

pub fn text(table: &Table, colour: bool, window: Option<usize>) -> String {
    let prose = |text: &str| paragraph(text, WRAP, window);
    let mut parts = Vec::from_iter((!table.title.is_empty()).then(|| prose(&table.title)));
    for block in for_reading(table).iter() {
        let heading = (!block.heading.is_empty()).then(|| paragraph(&block.heading, 1000, window));
        let is_grid = block.rows.iter().flatten().any(|shown| matches!(shown, Shown::Shade(..)));
        let body = if is_grid {
            grid(block, colour, window.unwrap_or(GRID_WIDTH))
        } else {
            aligned(block, window)
        };
        parts.push(heading.unwrap_or_default() + &body);
    }
    parts.extend(captions(table, &table.legend).iter().map(|text| prose(text)));
    parts.extend(accepted(&table.notes).map(|text| prose(&text)));
    parts.extend(table.command.iter().map(|command| format!("  {}\n", printable(command))));
    parts.join("\n")
}

/// For a table that is too long to keep. One pass over its rows finds the widths.
pub fn streamed(table: &Table, window: Option<usize>, out: &mut dyn Write) -> io::Result<()> {
    let decimals = decimals(table);
    let widest = |rows: &[Vec<Value>]| {
        let mut widths = vec![0; decimals.len()];
        let mut cell = TextCell::default();
        for row in rows {
            for (column, value) in row.iter().enumerate() {
                cell.spell(value, decimals[column]);
                widths[column] = widths[column].max(width(&cell.lines[0]));
            }
        }
        widths
    };
    let header: Vec<String> = table.columns.iter().map(|name| printable(name)).collect();
    let mut widths: Vec<usize> = header.iter().map(|name| width(name)).collect();
    table.map_batches(widest, |found| {
        widths.iter_mut().zip(found).for_each(|(width, own)| *width = own.max(*width));
        Ok(())
    })?;
    let is_figure = |column: usize| !matches!(table.kinds[column], Kind::Text | Kind::Bool);
    let need = |&width: &usize| ColumnWidth { natural: width as f64, least: width as f64 };
    let needs: Vec<ColumnWidth> = widths.iter().map(need).collect();
    let labels = (0..needs.len().min(3)).take_while(|&column| !is_figure(column)).count();
    let room = Room { width: window.map_or(1e9, |columns| columns as f64), gap: 2.0 };
    out.write_all(paragraph(&table.title, 1000, window).as_bytes())?;
    for part in room.parts(&needs, labels) {
        let column = |placed: &Placed| TextColumn {
            gap: 2,
            width: placed.width as usize,
            is_figure: is_figure(placed.column),
        };
        let columns: Vec<TextColumn> = part.iter().map(column).collect();
        let heading = |&placed: &Placed| TextCell::wrapped(&header[placed.column], placed);
        let headings = || -> Vec<TextCell> { part.iter().map(heading).collect() };
        let mut text = "\n".to_owned();
        push_row(&mut text, &columns, &headings());
        out.write_all(text.as_bytes())?;
        let lines = |rows: &[Vec<Value>]| {
            let mut text = String::new();
            let mut cells = headings();
            for row in rows {
                for (cell, &placed) in cells.iter_mut().zip(&part) {
                    cell.spell(&row[placed.column], decimals[placed.column]);
                    cell.wrap(placed);
                }
                push_row(&mut text, &columns, &cells);
            }
            text
        };
        table.map_batches(lines, |text| out.write_all(text.as_bytes()))?;
    }
    if let Some(text) = accepted(&table.notes) {
        write!(out, "\n{}", paragraph(&text, WRAP, window))?;
    }
    Ok(())
}
