//! `predict`: the safety of new matchups.

use std::path::Path;

use clap::{Arg, Args, Command};
use serde::Deserialize;

use super::analysis::Analysis;
use super::define::{INPUTS, INTERVALS, OUTPUT, SharedOptions, Verb};
use super::describe::{share_word, title};
use super::request::{Reply, Request};
use crate::infer::Intervals;
use crate::infer::predictions::{Matchups, Prediction, Predictions};
use crate::message::Error;
use crate::message::topics::reviews::ReviewError;
use crate::model::Fit;
use crate::options::reading::RowOptions;
use crate::options::syntax::InputPath;
use crate::read::{Columns, Input, owned_paths};
use crate::render::{Cell, Column, LongRows, Table, Value};

/// Predict the safety of new matchups from a saved fit, with intervals of the saved kind
#[derive(Args, Deserialize)]
#[command(after_help = "Example:
  arenafit example arena -o arena.csv
  arenafit example matchups -o matchups.csv
  arenafit fit arena.csv --save fit.json
  arenafit predict fit.json matchups.csv")]
pub struct PredictOptions {
    /// A file from `arenafit fit --save`
    fit: InputPath,
}

/// The predictions of a fit for the request's input.
pub fn ask(analysis: &Analysis, request: &Request) -> Result<Table, Error> {
    let (predictions, unused) = analysis.only(request, |used| {
        let (fit, columns) = (&used.fit().inner, request.columns()?);
        if columns.read.reviewed.is_some() && fit.correction.is_none() {
            return Err(ReviewError::FitNotCorrected.into());
        }
        let matchups = Matchups::read(fit, request.input()?, &columns)?;
        Predictions::new(&used.intervals_on_demand()?.metric(used.metric()?), matchups)
    })?;
    let mut table = table(predictions);
    table.add_notes(unused);
    Ok(table)
}

impl Verb for PredictOptions {
    const SHARED: &[SharedOptions] = &[INPUTS, OUTPUT, RowOptions::augment_args, INTERVALS];
    const HAS_PICTURE: bool = false;
    const TAKES_REVIEWS: bool = true;

    fn run(self, request: &Request) -> Result<Reply, Error> {
        Ok(ask(&Analysis::load(&self.fit.0, request)?, request)?.into())
    }

    fn adjust(command: Command) -> Command {
        let help = "Tables with a column for each term; - is standard input";
        let of_reviews =
            |arg: Arg| arg.help("As for the fit, which must have been saved with them");
        command
            .mut_arg("inputs", |inputs| inputs.help(help))
            .mut_arg("reviewed", of_reviews)
            .mut_arg("reviews", of_reviews)
    }
}

impl Fit {
    /// The safety of each matchup in some tables, which need a column for each term. Of
    /// `columns`, only the filters and the options for reading apply.
    pub fn predict(
        &self,
        intervals: &Intervals,
        paths: impl IntoIterator<Item = impl AsRef<Path>>,
        columns: &Columns,
    ) -> Result<Table, Error> {
        intervals.check_fit(self)?;
        let matchups = Matchups::read(&self.inner, Input::Paths(owned_paths(paths)), columns)?;
        Ok(table(Predictions::new(intervals, matchups)?))
    }
}

fn rows(predictions: Predictions, width: usize) -> LongRows {
    let texts = |&column: &usize| predictions.names(column).iter().map(Cell::value).collect();
    let texts: Vec<Vec<Value>> = predictions.shown.iter().map(texts).collect();
    LongRows::new(move |sink| {
        for Prediction { levels, covariates, safety, outcomes } in predictions.rows() {
            let mut row = Vec::with_capacity(width);
            for (&column, texts) in predictions.shown.iter().zip(&texts) {
                row.push(texts.get(levels[column] as usize).cloned().unwrap_or(Value::Empty));
            }
            row.extend(covariates.iter().chain(&safety).map(Cell::value));
            row.extend(outcomes.iter().flatten().map(Cell::value));
            sink(row)?;
        }
        Ok(())
    })
}

fn table(predictions: Predictions) -> Table {
    let mut columns: Vec<Column> =
        predictions.columns.iter().map(|name| Column::text(name)).collect();
    columns.extend(predictions.covariates.iter().map(|name| Column::number(name)));
    columns.extend(["predicted", "lower", "upper"].map(Column::safety));
    if predictions.tau.is_some() {
        columns.extend(["win", "tie", "loss"].map(Column::number));
    }
    let basis = &predictions.basis;
    let title = title(&format!("Predicted {}", share_word(&basis.fit)), basis);
    let mut table = Table::in_shares(title, basis, &columns);
    let count = predictions.rows().len();
    table.set_rows(count, rows(predictions, table.columns.len()));
    table
}
