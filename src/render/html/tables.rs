//! Blocks as HTML tables: one result for a notebook, which brings no style sheet, and a table of
//! the page, with its bars and its references to caveats.

use maud::{Markup, PreEscaped, Render, html};

use crate::message::Note;
use crate::message::words::{count, printable};
use crate::render::blocks::{captions, for_documents};
use crate::render::caveats::accepted;
use crate::render::{Block, Shown, Table, svg};

/// A table with more rows than this would be slow to open.
const MOST_ROWS: usize = 500;

/// Text with its control characters spelt out.
pub struct Plain<'a>(pub &'a str);

impl Render for Plain<'_> {
    fn render_to(&self, buffer: &mut String) {
        printable(self.0).render_to(buffer);
    }
}

/// A name that a narrow cell may break after its separators, and not within its words.
pub struct Name<'a>(pub &'a str);

impl Render for Name<'_> {
    fn render(&self) -> Markup {
        html! {
            @for (place, word) in self.0.split_inclusive(['_', ':', '/']).enumerate() {
                @if place > 0 { wbr; }
                (Plain(word))
            }
        }
    }
}

/// No heading is empty, or the headings would shift when the table is copied as text.
fn heading(block: &Block, column: usize) -> Plain<'_> {
    Plain(match &block.columns[column][..] {
        "" if column == 0 => "name",
        "" => "remark",
        heading => heading,
    })
}

fn rows_left_out(block: &Block) -> Markup {
    html! {
        @if block.rows.len() > MOST_ROWS {
            p { "The table goes on for " (count(block.rows.len() - MOST_ROWS, "more row")) "." }
        }
    }
}

const MOST_COLUMNS: usize = 40;

fn block(block: &Block) -> Markup {
    if block.columns.len() > MOST_COLUMNS {
        return html! { p { (Plain(&block.heading)) " has too many columns to list here." } };
    }
    let style = |column| match block.is_numeric(column) {
        true => "text-align:right;white-space:nowrap",
        false => "text-align:left",
    };
    let styles: Vec<&str> = (0..block.columns.len()).map(style).collect();
    html! {
        table {
            caption { (Plain(&block.heading)) }
            tr { @for (column, style) in styles.iter().enumerate() { th style=(style) { (heading(block, column)) } } }
            @for row in block.rows.iter().take(MOST_ROWS) {
                tr { @for (shown, style) in row.iter().zip(&styles) { td style=(style) { (Plain(shown.as_str())) } } }
            }
        }
        (rows_left_out(block))
    }
}

fn warning(note: &Note) -> Markup {
    html! {
        p.warning {
            strong { "Warning:" }
            @for (place, line) in note.to_string().lines().enumerate() {
                @if place > 0 { br; } @else { " " }
                (Plain(line.trim()))
            }
        }
    }
}

pub fn fragment(table: &Table, has_caption: bool) -> String {
    let numbers = html! { @for part in &for_documents(table) { (block(part)) } };
    let whole = html! {
        div {
            p { strong { (Plain(&table.title)) } }
            @for note in table.notes.iter().filter(|note| note.is_warning()) { (warning(note)) }
            @if let Some(chart) = &table.chart {
                div.figures { (PreEscaped(svg::pieces(chart, None, has_caption).concat())) }
                details { summary { "The numbers" } (numbers) }
            } @else {
                (numbers)
            }
            @for line in &captions(table, &table.legend) { p { (Plain(line)) } }
            @if let Some(text) = accepted(&table.notes) { p { (Plain(&text)) } }
        }
    };
    whole.into_string() + "\n"
}

/// A longer table scrolls in a box of its own.
const ROWS_IN_VIEW: usize = 60;

/// Tables under a caption, in a box that scrolls where they do not fit.
pub fn frame(caption: &str, rows: usize, tables: &Markup) -> Markup {
    html! {
        p.caption { (Plain(caption)) }
        div.scroll.long[rows > ROWS_IN_VIEW] tabindex="0" role="region" aria-label=(Plain(caption)) { (tables) }
    }
}

/// The style sheet draws it, so that nothing of it is copied as text.
fn bar(shares: [f64; 3]) -> Markup {
    let [lower, value, upper] = shares.map(|share| format!("{:.1}%", 100.0 * share));
    html! { span.bar style={ "--lower:" (lower) ";--value:" (value) ";--upper:" (upper) } {} }
}

fn references(numbers: &[usize]) -> Markup {
    html! {
        @for number in numbers {
            " "
            a.reference href={ "#caveat-" (number) } aria-label={ "caveat " (number) } { "[" (number) "]" }
        }
    }
}

pub fn sheet(block: &Block, caveats: &[Vec<usize>]) -> Markup {
    let class = |column: usize| match column {
        _ if block.is_numeric(column) => "figure",
        _ if block.has_bars(column) => "drawn",
        _ => "words",
    };
    let classes: Vec<&str> = (0..block.columns.len()).map(class).collect();
    let table = html! {
        table.sheet {
            thead {
                tr { @for (column, class) in classes.iter().enumerate() { th class=(class) scope="col" { (heading(block, column)) } } }
            }
            tbody {
                @for (place, row) in block.rows.iter().take(MOST_ROWS).enumerate() {
                    tr {
                        th scope="row" {
                            (Name(row[0].as_str()))
                            (references(caveats.get(place).map_or(&[], Vec::as_slice)))
                        }
                        @for (shown, class) in row.iter().zip(&classes).skip(1) {
                            td class=(class) {
                                @if let Shown::Bar(shares) = shown { (bar(*shares)) } @else { (Name(shown.as_str())) }
                            }
                        }
                    }
                }
            }
        }
    };
    html! { (frame(&block.heading, block.rows.len(), &table)) (rows_left_out(block)) }
}
