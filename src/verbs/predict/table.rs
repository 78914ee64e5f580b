//! The safety of new matchups, each beside its own names.

use crate::infer::predictions::{Prediction, Predictions};
use crate::render::{Cell, Column, LongRows, Table, Value};
use crate::verbs::describe::{share_word, title};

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

pub fn table(predictions: Predictions) -> Table {
    let mut columns: Vec<Column> =
        predictions.columns.iter().map(|name| Column::text(name)).collect();
    columns.extend(predictions.covariates.iter().map(|name| Column::number(name)));
    columns.extend(["predicted", "lower", "upper"].map(Column::safety));
    if predictions.tau.is_some() {
        columns.extend(["win", "tie", "loss"].map(Column::number));
    }
    let basis = &predictions.basis;
    let mut table = Table::in_shares(
        title(&format!("Predicted {}", share_word(&basis.fit)), basis),
        basis,
        &columns,
    );
    let count = predictions.rows().len();
    table.set_rows(count, rows(predictions, table.columns.len()));
    table
}
