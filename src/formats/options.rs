//! What the user says about the files.

use crate::ledger::Ledger;

#[derive(Clone, Debug, Default)]
pub struct FormatOptions {
    pub sheet: Option<String>,
    pub ledger: Ledger,
}
