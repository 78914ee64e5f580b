//! `check`: whether the model fits, and what each term adds.

use serde::Deserialize;

use super::analysis::FitInUse;
use super::define::FitVerb;
use super::describe::{fit_words, share_word};
use crate::infer::check::{
    CalibrationBin, Checks, FOLDS, Goodness, Reversal, TermTest, Validation, WorstCell,
};
use crate::infer::summary::FitSummary;
use crate::message::Error;
use crate::message::words::{amount, percent};
use crate::model::Fit;
use crate::render::{Block, Chart, Column, Shown, Table, Value, row};
use crate::scale::Scale;

/// Check whether the model fits, and what each term adds
#[derive(clap::Args, Deserialize)]
#[command(after_help = "Example:
  arenafit example arena -o arena.csv
  arenafit check arena.csv")]
pub struct CheckOptions {}

impl FitVerb for CheckOptions {
    const TAKES_BY: bool = false;
    const HAS_PICTURE: bool = true;

    fn answer(&self, used: &FitInUse) -> Result<Table, Error> {
        let checks = Checks::new(used.fit(), used.seed(), used.difference_scale())?;
        Ok(table(&Checks { fit: checks.fit.shown_as(used.metric()?), ..checks }))
    }
}

impl Fit {
    /// Whether the model fits and what each term adds. `seed` draws the cross-validation's folds.
    pub fn check(&self, seed: u64, scale: Scale) -> Result<Table, Error> {
        Ok(table(&Checks::new(self, seed, scale)?))
    }
}

const COLUMNS: [Column; 9] = [
    Column::text("section"),
    Column::text("item"),
    Column::text("versus"),
    Column::number("games"),
    Column::number("value"),
    Column::number("expected"),
    Column::number("statistic"),
    Column::number("df"),
    Column::number("p_value"),
];

pub const CALIBRATION_KEY: &str = "Each dot is a group of games that the fit had not seen, and larger dots hold more. On the dashed line, the prediction came true.";
/// People see only the strongest reversals.
const SHOWN_REVERSALS: usize = 20;

/// A row of the table, after its section. Each section fills only some of it.
#[derive(Default)]
struct CheckRow<'a> {
    item: &'a str,
    versus: &'a str,
    games: Option<f64>,
    value: Option<f64>,
    expected: Option<f64>,
    statistic: Option<f64>,
    df: Option<f64>,
    p_value: Option<f64>,
}

impl CheckRow<'_> {
    fn within(self, section: &str) -> Vec<Value> {
        let Self { item, versus, games, value, expected, statistic, df, p_value } = self;
        row![section, item, versus, games, value, expected, statistic, df, p_value]
    }
}

/// The table without its layout for people.
pub fn rows(checks: &Checks) -> Table {
    let title = format!("Checks of the fit to {}", fit_words(&checks.fit));
    let mut table = Table::new(title, &COLUMNS);
    table.describe_fit(&checks.fit);
    table.add_notes(checks.notes.iter().cloned());
    let rows = &mut table.rows;
    rows.extend(goodness_rows(&checks.goodness));
    for &TermTest { ref name, statistic, df, p_value } in &checks.terms {
        let line = CheckRow { item: name, statistic, df, p_value, ..CheckRow::default() };
        rows.push(line.within("term"));
    }
    for (item, _, [value, expected]) in scores(&checks.validation) {
        let games = Some(checks.validation.games);
        let line = CheckRow { item, games, value, expected, ..CheckRow::default() };
        rows.push(line.within("cross_validation"));
    }
    for bin in &checks.validation.calibration {
        let name = bin_name([bin.from, bin.to]);
        rows.push(safety_line(&name, bin.games, bin.actual, bin.predicted).within("calibration"));
    }
    for cell in &checks.worst_cells {
        let line = safety_line(&cell.name, cell.games, cell.actual, cell.predicted);
        rows.push(CheckRow { statistic: Some(cell.z), ..line }.within("worst_cell"));
    }
    rows.extend(checks.reversals.iter().map(reversal_row));
    table
}

pub fn blocks(checks: &Checks) -> Vec<Block> {
    let blocks = [
        goodness_block(&checks.goodness),
        terms_block(&checks.terms),
        validation_block(&checks.validation),
        calibration_block(&checks.validation.calibration, &checks.fit),
        worst_cells_block(&checks.cell_columns, &checks.worst_cells, &checks.fit),
        reversals_block(&checks.reversals),
    ];
    blocks.into_iter().filter(|block| !block.rows.is_empty()).collect()
}

fn table(checks: &Checks) -> Table {
    let mut table = Table {
        blocks: blocks(checks),
        chart: Some(chart(checks)),
        chart_title: Some(format!("Calibration of the fit to {}", fit_words(&checks.fit))),
        chart_key: vec![CALIBRATION_KEY.into()],
        ..rows(checks)
    };
    table.show_as(checks.fit.metric);
    table
}

fn goodness_rows(goodness: &Goodness) -> [Vec<Value>; 3] {
    let dispersion = &goodness.dispersion;
    let line = |item, value, df| CheckRow {
        item,
        games: Some(goodness.games),
        value,
        df: Some(df),
        ..CheckRow::default()
    };
    let lines = [
        line("deviance", Some(goodness.deviance), dispersion.df),
        CheckRow {
            expected: Some(1.0),
            statistic: Some(dispersion.pearson),
            p_value: goodness.p_value,
            ..line("dispersion", dispersion.ratio(), dispersion.df)
        },
        line("aic", Some(goodness.aic), goodness.parameters),
    ];
    lines.map(|line| line.within("fit"))
}

fn goodness_block(goodness: &Goodness) -> Block {
    let dispersion = &goodness.dispersion;
    let shown = |name: &str, value: Option<f64>, meaning: &str| {
        vec![Shown::text(name), Shown::number(value, 2), Shown::text(meaning)]
    };
    let freedom = format!("on {} of freedom", amount(dispersion.df, "degree"));
    let chance = "near 1 if matchups differ from the ratings only by chance";
    let mut block = Block::new("overall", &["", "value", ""]);
    block.rows = vec![
        shown("deviance", Some(goodness.deviance), &freedom),
        shown("dispersion", dispersion.ratio(), chance),
        shown("AIC", Some(goodness.aic), "lower is better, between models of the same games"),
    ];
    block
}

fn terms_block(tests: &[TermTest]) -> Block {
    let mut block =
        Block::new("what each term adds (likelihood ratio)", &["", "statistic", "df", "p", ""]);
    for &TermTest { ref name, statistic, df, p_value } in tests {
        let remark =
            if statistic.is_none() { "cannot be tested apart from the other terms" } else { "" };
        block.rows.push(vec![
            Shown::text(name),
            Shown::number(statistic, 1),
            Shown::number(df, 0),
            Shown::p_value(p_value),
            Shown::text(remark),
        ]);
    }
    block.trimmed()
}

/// Each score's item, its name for people, and its values for the model and for a constant.
fn scores(validation: &Validation) -> [(&'static str, &'static str, [Option<f64>; 2]); 2] {
    let both = [validation.model, validation.constant];
    [
        ("log_loss", "log loss", both.map(|scores| Some(scores?.log_loss))),
        ("brier", "Brier score", both.map(|scores| Some(scores?.brier))),
    ]
}

fn validation_block(validation: &Validation) -> Block {
    let unit = if validation.clustered { "clusters" } else { "games" };
    let mut block = Block::new(
        format!("predicting unseen {unit} ({FOLDS}-fold cross-validation; lower is better)"),
        &["", "model", "constant"],
    );
    for (_, name, [model, constant]) in scores(validation) {
        if model.is_some() {
            block.rows.push(vec![
                Shown::text(name),
                Shown::number(model, 4),
                Shown::number(constant, 4),
            ]);
        }
    }
    block
}

/// A row that sets an actual safety beside a predicted one.
fn safety_line(item: &str, games: f64, actual: f64, predicted: f64) -> CheckRow<'_> {
    let expected = Some(predicted);
    CheckRow { item, games: Some(games), value: Some(actual), expected, ..CheckRow::default() }
}

fn bin_name([from, to]: [f64; 2]) -> String {
    format!("{} to {}", percent(from), percent(to))
}

fn calibration_block(bins: &[CalibrationBin], fit: &FitSummary) -> Block {
    let mut block = Block::new(
        format!("calibration of those predictions of {}", share_word(fit)),
        &["predicted", "games", "mean predicted", "actual"],
    );
    for bin in bins {
        block.rows.push(vec![
            Shown::text(bin_name(fit.metric.limits([bin.from, bin.to]))),
            Shown::count(bin.games),
            Shown::safety(bin.predicted, fit.metric),
            Shown::safety(bin.actual, fit.metric),
        ]);
    }
    block
}

pub fn chart(checks: &Checks) -> Chart {
    let metric = checks.fit.metric;
    let point =
        |bin: &CalibrationBin| [metric.share(bin.predicted), metric.share(bin.actual), bin.games];
    let points = checks.validation.calibration.iter().map(point);
    Chart::Calibration { points: points.collect(), measure: share_word(&checks.fit) }
}

fn worst_cells_block(columns: &[String], cells: &[WorstCell], fit: &FitSummary) -> Block {
    let mut block = Block::new(
        format!("worst-fitting cells, in {}", share_word(fit)),
        &[&columns.join(" / "), "games", "actual", "predicted", "z"],
    );
    for cell in cells {
        block.rows.push(vec![
            Shown::text(&cell.name),
            Shown::count(cell.games),
            Shown::safety(cell.actual, fit.metric),
            Shown::safety(cell.predicted, fit.metric),
            Shown::number(fit.metric.gap(cell.z), 1),
        ]);
    }
    block
}

fn reversal_row(reversal: &Reversal) -> Vec<Value> {
    let line = CheckRow {
        item: &format!("{}: {}", reversal.term, reversal.level),
        versus: &reversal.versus,
        games: Some(reversal.games),
        value: Some(reversal.share),
        expected: Some(reversal.versus_share),
        statistic: Some(reversal.z),
        df: None,
        p_value: reversal.p_value,
    };
    line.within("reversal")
}

fn reversals_block(reversals: &[Reversal]) -> Block {
    let mut block = Block::new(
        "reversals: rated lower, but did better in a direct comparison",
        &["term", "level", "versus", "Elo gap", "games", "won", "rival won", "z", ""],
    );
    if reversals.len() > SHOWN_REVERSALS {
        block.heading += &format!(" (the strongest {SHOWN_REVERSALS} of {})", reversals.len());
    }
    for reversal in reversals.iter().take(SHOWN_REVERSALS) {
        block.rows.push(vec![
            Shown::text(&reversal.term),
            Shown::text(&reversal.level),
            Shown::text(&reversal.versus),
            Shown::number(reversal.gap, 0),
            Shown::count(reversal.games),
            Shown::percent(reversal.share),
            Shown::percent(reversal.versus_share),
            Shown::number(reversal.z, 1),
            Shown::text(if reversal.adjusted { "adjusted to equal conditions" } else { "" }),
        ]);
    }
    block.trimmed()
}
