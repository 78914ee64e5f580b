//! The safety of new matchups, each beside its own names.

use crate::infer::predictions::{Prediction, Predictions};
use crate::render::{Cell, Column, LongRows, Table, Value};
use crate::verbs::describe::{share_word, title};

fn values(prediction: Prediction) -> Vec<Value> {
    let numbers = prediction
        .covariates
        .iter()
        .chain(&prediction.safety)
        .chain(prediction.outcomes.iter().flatten());
    prediction.names.iter().map(Cell::value).chain(numbers.map(Cell::value)).collect()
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
    table.set_rows(
        count,
        LongRows::new(move |sink| predictions.rows().map(values).try_for_each(sink)),
    );
    table
}
