//! What the user says about which rows there are.

use super::comparison::{Comparison, Sign, Test};
use crate::ledger::Ledger;
use crate::message::Result;
use crate::message::topics::rows::SkipReason;

/// One `--where`, which has one value, or the `--only` of one column. A row must pass the
/// comparison with any of the values.
#[derive(Clone, Debug)]
pub struct RowFilter {
    pub flag: &'static str,
    pub column: String,
    pub sign: Sign,
    pub values: Vec<String>,
    /// As in a [`Comparison`].
    pub is_number: bool,
}

impl RowFilter {
    pub fn tests(&self) -> Result<Vec<Test>> {
        let comparison = |value: &String| Comparison {
            is_number: self.is_number,
            ..Comparison::new(&self.column, self.sign, value)
        };
        self.values.iter().map(|value| comparison(value).test()).collect()
    }

    /// As it follows its flag.
    pub fn text(&self) -> String {
        Comparison::new(&self.column, self.sign, self.values.join(",")).to_string()
    }

    /// Under which the rows that it skips are counted.
    pub fn reason(&self) -> SkipReason {
        SkipReason::Filter { flag: self.flag, test: self.text() }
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
    pub filters: Vec<RowFilter>,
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
        self.filters.iter().map(|filter| &filter.column)
    }
}
