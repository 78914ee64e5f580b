//! What the user says about which rows there are.

use super::comparison::{Comparison, Test, TypedValue};
use crate::ledger::Ledger;
use crate::message::topics::rows::SkipReason;

/// One `--only`.
#[derive(Clone, Debug)]
pub struct Only {
    pub column: String,
    pub values: Vec<String>,
}

impl Only {
    /// A row must pass any of them.
    pub fn tests(&self) -> Vec<Test> {
        self.values.iter().map(|value| Test::Is(TypedValue::new(value, false))).collect()
    }

    /// Under which the rows that it skips are counted.
    pub fn reason(&self) -> SkipReason {
        SkipReason::Filter {
            flag: "only",
            test: format!("{}={}", self.column, self.values.join(",")),
        }
    }
}

/// One `--recode`.
#[derive(Clone, Debug)]
pub struct Recode {
    pub column: String,
    pub old: String,
    pub new: String,
}

/// Columns that each become a row, and the new column that takes their names.
#[derive(Clone, Debug)]
pub struct Wide {
    pub name: String,
    pub columns: Vec<String>,
}

#[derive(Clone, Debug, Default)]
pub struct ShapeOptions {
    pub win_matrix: bool,
    pub wide: Option<Wide>,
    pub recodes: Vec<Recode>,
    /// Each `--where`.
    pub filters: Vec<Comparison>,
    /// At most one for each column.
    pub only: Vec<Only>,
    /// The columns of the key.
    pub latest: Vec<String>,
    pub ledger: Ledger,
}

impl ShapeOptions {
    /// Every column that was named.
    pub fn named_columns(&self) -> impl Iterator<Item = &String> {
        let wide = self.wide.iter().flat_map(|wide| &wide.columns);
        let recoded = self.recodes.iter().map(|recode| &recode.column);
        wide.chain(recoded).chain(self.filtered_columns()).chain(&self.latest)
    }

    /// Those of `--where` and `--only`.
    pub fn filtered_columns(&self) -> impl Iterator<Item = &String> {
        let tested = self.filters.iter().map(|filter| &filter.column);
        tested.chain(self.only.iter().map(|only| &only.column))
    }
}
