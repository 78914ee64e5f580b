//! What the user says about the files.

use crate::ledger::Ledger;

#[derive(Clone, Debug, Default)]
pub struct FormatOptions {
    pub sheet: Option<String>,
    /// The path to the rows of a JSON document.
    pub records: Option<String>,
    pub ledger: Ledger,
}
