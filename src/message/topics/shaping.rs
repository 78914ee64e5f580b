//! Messages on finding columns and reshaping rows: `shape/`.

use super::rows::ONE_ROW_EACH;
use crate::message::caller::Caller;
use crate::message::caller::Flag;
use crate::message::define::{messages, say};
use crate::message::nested::column_suggestion;
use crate::message::words::{count, names, printable, quoted};

/// A column that a table lacks.
#[derive(Clone, Debug, PartialEq)]
pub struct AbsentColumn {
    pub table: String,
    pub name: String,
    /// Whether the name is that of a folder, such as `folder.0`.
    pub is_folder: bool,
    pub columns: Vec<String>,
}

impl AbsentColumn {
    fn advice(&self, to: Caller) -> String {
        if self.is_folder {
            return "folder.0 is the first folder below an input, so name the folder that holds \
                    them all"
                .to_owned();
        }
        column_suggestion(to, &self.name, &self.columns)
    }
}

messages! {
    pub enum ShapeError(to) {
        Input NoColumn { column: AbsentColumn } =>
            say!("{} has no column {}", column.table, quoted(&column.name))
                .advice(column.advice(to)),

        Input ColumnsShareName { table: String, name: String, columns: Vec<String> } =>
            say!("{table}: {} could be any of {}", quoted(name), count(columns.len(), "column"))
                .advice(format!("rename all but one of {}", names(columns))),

        Usage LimitIsNoNumber { test: String, limit: String } =>
            say!("in the test {}, {} is not a number", quoted(test), quoted(limit))
                .advice("write it as digits, such as 1200, 0.5 or 50%"),

        Usage RecodedTwice { old: String, first: String, second: String } => say!(
            "{} turns {} into both {} and {}",
            to.flag("recode"), quoted(old), quoted(first), quoted(second)
        )
        .advice("keep one of the two"),

        Usage WideListsNothing =>
            say!("{} lists no column", to.flag("wide")).advice("list at least one"),

        Usage WideListsTwice { column: String } =>
            say!("{} lists {} twice", to.flag("wide"), quoted(column))
                .advice("list each column once"),

        Usage WideNameTaken { table: String, name: String } =>
            say!("with {}, {table} would have two columns {}", to.flag("wide"), quoted(name))
                .advice("choose another name for the new column"),

        Input NoMatrix { table: String } =>
            say!("{table} is not a matrix of wins")
                .advice("it needs a column of names, then a column for each player"),

        Input MatrixRepeatsColumn { table: String, player: String } =>
            say!("{table} has two columns for {}", quoted(player)).advice(ONE_ROW_EACH),
    }
}

messages! {
    pub enum ShapeNote(to) {
        /// A field was not made for a table that lacks its column.
        Warning IdleField { field: String, column: AbsentColumn } => say!(
            "{} has no effect on {}, which has no column {}",
            to.set("field", format!("{field}={}", column.name)), column.table, quoted(&column.name)
        )
        .advice(column.advice(to)),

        /// A value that an option names is in no row, and one that is nearly the same is.
        Question NearMiss { flag: &'static str, column: String, value: String, found: String } =>
            say!(
                "{} names {} {}, which no row has, though some have {}",
                to.subject(flag), printable(column), quoted(value), quoted(found)
            )
            .advice(format!("if that is the value that you mean, write {} there", quoted(found))),

        /// A value that an option names is in no row, so it may be misspelt.
        Note UnmatchedValue {
            flag: &'static str,
            column: String,
            value: String,
            nearest: Option<String>,
        } => say!(
            "{}: no row that was read has {} {}",
            to.subject(flag), printable(column), quoted(value)
        )
        .advice(match nearest {
            Some(nearest) => format!("the nearest value is {}", quoted(nearest)),
            None => "the column has no values".to_owned(),
        }),

        /// A row or column of a win matrix is named like totals, and does not hold its sums.
        Note MatrixTotals { table: String, name: String } => {
            let tests = ["player_a", "player_b"].map(|side| format!("{side}!={name}"));
            let filters = to.spell(&Flag::Set("where", tests.into()));
            say!("{table}: {} is read as a player and not as totals, since its cells are not \
             the sums of the others", quoted(name))
                .advice(format!("to leave it out, add {filters}"))
        },
    }
}
