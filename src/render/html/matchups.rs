//! A grid of matchups as tables, in which every cell's games can be read without hovering.

use std::ops::Range;

use maud::{Markup, html};

use super::tables::{Name, Plain, frame};
use crate::message::words::share_text;
use crate::render::{MatchupCell, MatchupTable, palette};

/// No more fit on a desktop or on paper, so a wider grid is cut into parts.
const MOST_COLUMNS: usize = 8;
/// The steps of colour from 0% to 100%. A class for each takes less room than a style in each cell.
const SHADES: u32 = 25;

pub fn shades() -> String {
    let rule = |shade: u32| {
        let fill = palette::sequential(f64::from(shade) / f64::from(SHADES));
        let ink = if palette::is_dark(fill) { "#fff" } else { "#111" };
        format!(".s{shade} {{ background: {}; color: {ink}; }}\n", palette::hex(fill))
    };
    (0..=SHADES).map(rule).collect()
}

fn cell(cell: &MatchupCell) -> Markup {
    let details = html! { " " small { (cell.details) } };
    match cell.value {
        None => html! { td { (cell.details) } },
        // What was never played gets brackets and no colour, so that it is not taken for a result.
        Some(value) if cell.games == 0.0 => html! { td { "(" (share_text(value)) ")" (details) } },
        Some(value) => html! {
            td class={ "s" ((value * f64::from(SHADES)).round()) @if cell.is_misfit { " misfit" } } {
                (share_text(value)) @if cell.is_misfit { "!" } (details)
            }
        },
    }
}

fn part(grid: &MatchupTable, shown: Range<usize>) -> Markup {
    let (down, rows) = &grid.rows;
    let (across, columns) = &grid.columns;
    html! {
        table.grid {
            @if shown.len() < columns.len() {
                caption {
                    (Plain(across)) ", columns " (shown.start + 1) " to " (shown.end) " of " (columns.len())
                    @if shown.end < columns.len() { ". More follow below." }
                }
            }
            thead {
                tr {
                    th scope="col" { (Name(down)) }
                    @for name in &columns[shown.clone()] { th scope="col" { (Name(name)) } }
                }
            }
            tbody {
                @for (name, cells) in rows.iter().zip(&grid.cells) {
                    tr {
                        th scope="row" { (Name(name)) }
                        @for own in &cells[shown.clone()] { (cell(own)) }
                    }
                }
            }
        }
    }
}

pub fn matchups(grid: &MatchupTable) -> Markup {
    let title = format!("{}: {} down, {} across", grid.title, grid.rows.0, grid.columns.0);
    let width = grid.columns.1.len();
    let parts = width.div_ceil(MOST_COLUMNS);
    let tables = html! {
        @for number in 0..parts { (part(grid, number * width / parts..(number + 1) * width / parts)) }
    };
    frame(&title, parts * grid.cells.len(), &tables)
}
