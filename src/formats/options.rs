//! What the user says about the files.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::ledger::Ledger;

#[derive(Clone, Debug, Default)]
pub struct FormatOptions {
    pub sheet: Option<String>,
    /// The path to the rows of a JSON document.
    pub records: Option<String>,
    /// It is there if the caller can read everything again after an error.
    pub haste: Option<Haste>,
    pub ledger: Ledger,
}

/// Leave to read JSON on a guess, where a wrong guess is an error that explains nothing.
#[derive(Clone, Debug, Default)]
pub struct Haste(Arc<AtomicBool>);

impl Haste {
    pub fn guess(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn has_guessed(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}
