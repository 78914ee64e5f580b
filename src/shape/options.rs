//! What the user says about which rows there are.

use crate::error::Note;
use crate::formats::account::Account;
use crate::ledger::Ledger;
use crate::words::printable;

/// One `--where`.
#[derive(Clone, Debug)]
pub struct Filter {
    pub column: String,
    pub value: String,
    pub equal: bool,
    /// Whether the value was given as a number, which text also matches by spelling that number.
    pub is_number: bool,
}

impl Filter {
    pub fn new(column: impl Into<String>, value: impl Into<String>, equal: bool) -> Self {
        Self { column: column.into(), value: value.into(), equal, is_number: false }
    }

    /// Under which the rows that it skips are counted.
    pub fn reason(&self) -> String {
        let sign = if self.equal { "=" } else { "!=" };
        printable(&format!("--where {}{sign}{}", self.column, self.value))
    }
}

#[derive(Clone, Debug, Default)]
pub struct ShapeOptions {
    pub filters: Vec<Filter>,
    pub ledger: Ledger,
}

impl ShapeOptions {
    /// A note for each `!=` that skipped nothing, since its value may be misspelt.
    pub fn idle_filters(&self, account: &Account) -> Vec<Note> {
        let reasons = self.filters.iter().filter(|filter| !filter.equal).map(Filter::reason);
        let idle = reasons.filter(|reason| !account.rows.dropped.contains_key(reason));
        idle.map(|reason| Note::new("idle_filter", format!("{reason} skipped no row"))).collect()
    }
}
