//! The safety of new matchups, each beside its own names.

use super::describe::title;
use super::table::{Cell, Column, Table, Value, row};
use crate::infer::predictions::{Prediction, Predictions};

fn values(prediction: &Prediction, with_ties: bool) -> Vec<Value> {
    let safety = &prediction.safety;
    let mut values: Vec<Value> = prediction.names.iter().map(Cell::value).collect();
    values.extend(prediction.covariates.iter().map(Cell::value));
    values.extend(row![safety.value, safety.lower(), safety.upper()]);
    if with_ties {
        values.extend((0..3).map(|i| prediction.outcomes.map(|chances| chances[i]).value()));
    }
    values
}

pub fn table(predictions: &Predictions) -> Table {
    let mut columns: Vec<Column> =
        predictions.columns.iter().map(|name| Column::text(name)).collect();
    columns.extend(predictions.covariates.iter().map(|name| Column::number(name)));
    columns.extend(["predicted", "lower", "upper"].map(Column::number));
    if predictions.with_ties {
        columns.extend(["win", "tie", "loss"].map(Column::number));
    }
    let basis = &predictions.basis;
    let mut table = Table::in_shares(title("Predicted safety", basis), basis, &columns);
    table.rows = predictions.rows.iter().map(|row| values(row, predictions.with_ties)).collect();
    table
}
