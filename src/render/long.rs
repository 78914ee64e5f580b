//! Aligned text for a table that is too long to keep. One pass over its rows finds the widths.

use std::io::{self, Write};

use unicode_width::UnicodeWidthStr;

use super::blocks::{decimals, shown_row};
use super::text::text_of;
use crate::report::{Kind, Table, Value};
use crate::words::printable;

pub fn text(table: &Table, out: &mut dyn Write) -> io::Result<()> {
    let decimals = decimals(table);
    let spelt = |row: &Vec<Value>| -> Vec<String> {
        shown_row(row, &decimals).iter().map(|shown| printable(text_of(shown))).collect()
    };
    let header: Vec<String> = table.columns.iter().map(|name| printable(name)).collect();
    let mut widths: Vec<usize> = header.iter().map(|name| name.width()).collect();
    table.each_batch(|rows| {
        for row in rows.iter().map(spelt) {
            for (width, text) in widths.iter_mut().zip(row) {
                *width = text.width().max(*width);
            }
        }
        Ok(())
    })?;
    let line = |texts: Vec<String>| {
        let mut line = String::new();
        for ((text, width), kind) in texts.iter().zip(&widths).zip(&table.kinds) {
            let padding = " ".repeat(width - text.width());
            let is_figure = matches!(kind, Kind::Number | Kind::Integer);
            line.extend(if is_figure { ["  ", &padding, text] } else { ["  ", text, &padding] });
        }
        line.trim_end().to_owned() + "\n"
    };
    write!(out, "{}\n\n{}", printable(&table.title), line(header))?;
    table.each_batch(|rows| {
        rows.iter().try_for_each(|row| out.write_all(line(spelt(row)).as_bytes()))
    })
}
