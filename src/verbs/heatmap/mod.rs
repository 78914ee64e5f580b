//! `heatmap`: predicted against actual safety for every matchup.

use serde::Deserialize;

use super::analysis::FitInUse;
use super::define::FitVerb;
use super::describe::{fit_words, share_word, title};
use super::request::Request;
use crate::infer::Intervals;
use crate::infer::heatmap::{Axis, Heatmap, Purpose, Quantity, SafetyGrid, Square, SquareFit};
use crate::message::words::{Named, amount, fixed, grouped, share_text};
use crate::message::{Caller, Error, Metric};
use crate::model::Fit;
use crate::options::output::OutputOptions;
use crate::options::syntax::Choice;
use crate::render::{
    Block, Cell, Chart, Column, Format, Grid, GridUnit, Kind, Layer, Paragraph, Shown, Table,
    columns, row,
};

/// Set predicted against actual safety for every matchup
#[derive(clap::Args, Deserialize)]
#[command(after_help = "Example:
  arenafit example arena -o arena.csv
  arenafit heatmap arena.csv --matrix residual -o residuals.csv")]
pub struct HeatmapOptions {
    /// The term down the side, or A:B for each combination of two [default: the blue players]
    #[arg(long, value_name = "TERM")]
    rows: Option<String>,
    /// The same along the top [default: the red players]
    #[arg(long, value_name = "TERM")]
    columns: Option<String>,
    /// Write one quantity as a grid
    #[arg(long, value_name = "QUANTITY")]
    matrix: Option<Choice<Quantity>>,
}

/// Some figures are slow to find, and not every format shows them.
fn purpose(request: &Request) -> Result<Purpose, Error> {
    let output: OutputOptions = request.options()?;
    Ok(match output.format() {
        _ if request.caller == Caller::Python => Purpose::Anything,
        Format::Csv | Format::Json => Purpose::Rows,
        Format::Table if output.style.show.is_empty() => Purpose::Display,
        _ => Purpose::Anything,
    })
}

impl FitVerb for HeatmapOptions {
    const TAKES_BY: bool = false;
    const HAS_PICTURE: bool = true;

    fn answer(&self, used: &FitInUse) -> Result<Table, Error> {
        let mut heatmap = Heatmap::default();
        if let Some(term) = &self.rows {
            heatmap = heatmap.rows(term);
        }
        if let Some(term) = &self.columns {
            heatmap = heatmap.columns(term);
        }
        heatmap.purpose = purpose(used.request)?;
        // What cannot be drawn is refused before any interval is found.
        heatmap.axes(&used.fit().inner)?;
        let intervals = match self.matrix {
            None => used.intervals_on_demand()?,
            Some(Choice(quantity)) => {
                heatmap = heatmap.matrix(quantity.name());
                // No grid holds a limit.
                used.unrecorded().intervals_on_demand()?
            }
        };
        used.fit().heatmap(&intervals.metric(used.metric()?), &heatmap)
    }
}

impl Fit {
    /// Predicted against actual safety for each pair of levels of two terms.
    pub fn heatmap(&self, intervals: &Intervals, heatmap: &Heatmap) -> Result<Table, Error> {
        intervals.check_fit(self)?;
        Ok(table(&SafetyGrid::new(intervals, heatmap)?))
    }
}

columns! {
    const COLUMNS;
    fn values(row: &str, column: &str, square: &Square) {
        text "row" = row,
        text "column" = column,
        number "games" = square.games,
        number "safe" = square.safe,
        safety "actual" = square.actual,
        safety "predicted" = square.predicted,
        safety "lower" = square.limits.map(|limits| limits.lower),
        safety "upper" = square.limits.map(|limits| limits.upper),
        safety "held_out" = square.held_out,
        safety_gap "residual" = square.residual(),
        number "z" = square.z,
        text "flag" = flag(square),
    }
}

pub const MIXES: &str = "A played matchup is predicted for the conditions that it was played in, and an unplayed one for the mix of conditions in all the games, so the two cannot be compared.";

/// Each row's level with its squares.
fn lines(grid: &SafetyGrid) -> impl Iterator<Item = (&String, &[Option<Square>])> {
    grid.rows.levels.iter().zip(grid.squares.chunks(grid.columns.levels.len()))
}

fn flag(square: &Square) -> &'static str {
    match square.flag() {
        SquareFit::Unplayed => "unplayed",
        SquareFit::Exact => "exact",
        SquareFit::Misfit => "misfit",
        SquareFit::Fits => "",
    }
}

fn subject(grid: &SafetyGrid) -> &'static str {
    if grid.pairwise { "Win rates" } else { grid.basis.fit.metric.title() }
}

/// A row for each square.
pub fn rows(grid: &SafetyGrid) -> Table {
    let mut table = Table::in_shares(title(subject(grid), &grid.basis), &grid.basis, COLUMNS);
    for (row, squares) in lines(grid) {
        for (column, square) in grid.columns.levels.iter().zip(squares) {
            table.rows.extend(square.as_ref().map(|square| values(row, column, square)));
        }
    }
    table
}

fn matrix_table(grid: &SafetyGrid, quantity: Quantity) -> Table {
    let mut columns = vec![Column::text(&grid.rows.term)];
    let kind = match quantity {
        Quantity::Games => Kind::Number,
        Quantity::Residual => Kind::SafetyGap,
        _ => Kind::Safety,
    };
    columns.extend(grid.columns.levels.iter().map(|name| Column { name, kind }));
    let title = format!("{} from {}", subject(grid), fit_words(&grid.basis.fit));
    let mut table = Table::in_shares(title, &grid.basis, &columns);
    for (level, squares) in lines(grid) {
        let mut values = row![level];
        values.extend(squares.iter().map(|square| value(square, quantity).value()));
        table.rows.push(values);
    }
    table
}

fn value(square: &Option<Square>, quantity: Quantity) -> Option<f64> {
    square.as_ref()?.value(quantity)
}

/// A value as people see it.
fn turned(grid: &SafetyGrid, quantity: Quantity, value: f64) -> f64 {
    match quantity {
        Quantity::Games => value,
        Quantity::Residual => grid.basis.fit.metric.gap(value),
        _ => grid.basis.fit.metric.share(value),
    }
}

fn is_misfit(square: &Option<Square>) -> bool {
    square.as_ref().is_some_and(|square| square.flag() == SquareFit::Misfit)
}

fn details(square: &Square, grid: &SafetyGrid) -> String {
    let metric = grid.basis.fit.metric;
    let mut details = match square.flag() {
        SquareFit::Unplayed => "unplayed".to_owned(),
        _ => format!(
            "{} of {} {}",
            grouped(metric.pick(square.safe, square.games - square.safe)),
            amount(square.games, "game"),
            if grid.pairwise { "won" } else { metric.pick("safe", "breached") }
        ),
    };
    let shares =
        [("actual", square.actual), ("predicted", square.predicted), ("held out", square.held_out)];
    for (name, share) in shares {
        details.extend(share.map(|share| format!(", {name} {}", metric.text(share))));
    }
    details.extend(square.z.map(|z| format!(", z {}", fixed(metric.gap(z), 1))));
    details
}

fn shown(grid: &SafetyGrid, square: &Option<Square>, quantity: Quantity) -> Shown {
    let Some(value) = value(square, quantity) else { return Shown::Shade("· ".to_owned(), None) };
    let mark = if is_misfit(square) && quantity != Quantity::Predicted { "!" } else { " " };
    let seen = turned(grid, quantity, value);
    match quantity {
        Quantity::Games => Shown::Shade(grouped(value) + " ", None),
        Quantity::Residual => {
            let shade = (0.5 + 2.0 * value).clamp(0.0, 1.0);
            Shown::Shade(format!("{}{mark}", fixed(100.0 * seen, 1)), Some(shade))
        }
        _ => Shown::Shade(format!("{}{mark}", share_text(seen)), Some(value)),
    }
}

fn quantity_words(grid: &SafetyGrid, quantity: Quantity) -> String {
    match quantity {
        Quantity::Games | Quantity::Residual => quantity.name().to_owned(),
        _ => format!("{} {}", quantity.name(), share_word(&grid.basis.fit)),
    }
}

fn block(grid: &SafetyGrid, quantity: Quantity) -> Block {
    let (down, across) = (&grid.rows.term, &grid.columns.term);
    let heading = format!("{}: {down} down, {across} across", quantity_words(grid, quantity));
    let mut block = Block::new(heading, &[""]);
    block.columns.extend(grid.columns.levels.iter().cloned());
    block.keys = vec![quantity.name(); block.columns.len()];
    for (level, squares) in lines(grid) {
        let mut line = vec![Shown::text(level)];
        line.extend(squares.iter().map(|square| shown(grid, square, quantity)));
        block.rows.push(line);
    }
    block
}

fn chart(grid: &SafetyGrid, quantities: &[Quantity]) -> Chart {
    let squares = || grid.squares.iter();
    let seen = |square, quantity| Some(turned(grid, quantity, value(square, quantity)?));
    let layer = |&quantity: &Quantity| Layer {
        key: quantity.name(),
        title: quantity_words(grid, quantity).replace('_', " "),
        unit: match quantity {
            Quantity::Games => GridUnit::Games,
            Quantity::Residual => GridUnit::Points,
            _ => GridUnit::Percent,
        },
        marks_misfits: quantity != Quantity::Predicted,
        values: squares().map(|square| seen(square, quantity)).collect(),
    };
    let axis = |axis: &Axis| (axis.term.clone(), axis.levels.clone());
    Chart::Grid(Grid {
        rows: axis(&grid.rows),
        columns: axis(&grid.columns),
        layers: quantities.iter().map(layer).collect(),
        games: squares().map(|square| value(square, Quantity::Games).unwrap_or(0.0)).collect(),
        misfit: squares().map(is_misfit).collect(),
        details: squares()
            .map(|square| square.as_ref().map(|square| details(square, grid)).unwrap_or_default())
            .collect(),
    })
}

fn table(grid: &SafetyGrid) -> Table {
    let mut table = match grid.matrix {
        Some(quantity) => matrix_table(grid, quantity),
        None => rows(grid),
    };
    table.fact("row_term", grid.rows.term.clone().into());
    table.fact("column_term", grid.columns.term.clone().into());
    if grid.purpose == Purpose::Rows {
        return table;
    }
    let quantities = match grid.matrix {
        Some(quantity) => vec![quantity],
        None => vec![Quantity::Actual, Quantity::Predicted, Quantity::Residual],
    };
    table.blocks = quantities.iter().map(|&quantity| block(grid, quantity)).collect();
    let meaning = match grid.basis.fit.metric {
        _ if grid.pairwise => "A win rate is the row's chance of beating the column.",
        Metric::Safety => "Safety is blue's chance to win.",
        Metric::AttackSuccess => "Attack success is red's chance to win.",
    };
    let residual = "A residual is actual less predicted, in percentage points.";
    table.legend = vec![
        format!("{meaning} The mark ! is a misfit (|z| > 3), and · is no value.").into(),
        Paragraph::footnote("residual", residual),
    ];
    let has_two_mixes = grid.has_conditions && grid.count(SquareFit::Unplayed) > 0;
    if has_two_mixes && quantities.contains(&Quantity::Predicted) {
        table.legend.push(MIXES.into());
        table.chart_key.push(MIXES.into());
    }
    table.chart_title = Some(format!("{} from {}", subject(grid), fit_words(&grid.basis.fit)));
    table.chart = Some(chart(grid, &quantities));
    table
}
