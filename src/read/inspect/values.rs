//! A row of the logs' table.

use std::collections::BTreeMap;

use crate::formats::datum::Datum;
use crate::words::folded;

#[derive(Clone, Debug, Default)]
pub struct Values {
    pub by_column: BTreeMap<String, Datum<'static>>,
}

impl Values {
    pub fn set(&mut self, column: &str, datum: Datum) {
        self.by_column.insert(column.to_owned(), datum.into_owned());
    }

    pub fn set_number(&mut self, column: &str, number: Option<f64>) {
        self.set(column, number.map_or(Datum::Missing, Datum::Number));
    }

    /// Sets a column, in place of any whose name differs only in case or punctuation.
    pub fn replace(&mut self, column: &str, datum: Datum) {
        let name = folded(column);
        self.by_column.retain(|known, _| folded(known) != name);
        self.set(column, datum);
    }

    /// A column's value, whatever the case or punctuation of its name.
    pub fn get(&self, column: &str) -> Option<&Datum<'static>> {
        self.by_column.get(column).or_else(|| {
            let name = folded(column);
            self.by_column.iter().find(|(known, _)| folded(known) == name).map(|(_, datum)| datum)
        })
    }

    /// Whether the column is there and not empty.
    pub fn has(&self, column: &str) -> bool {
        self.get(column).is_some_and(|datum| !datum.is_missing())
    }

    /// The column's value as a name, which may be empty.
    pub fn name(&self, column: &str) -> String {
        self.get(column).map(Datum::name).unwrap_or_default()
    }
}
