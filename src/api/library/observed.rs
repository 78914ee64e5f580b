//! The results that come from the games alone, as tables.

use crate::observed::{Differences, SafetyBounds};
use crate::report::{Table, observed};

impl SafetyBounds {
    /// The rows, with what they let one claim and their pictures.
    pub fn table(&self) -> Table {
        observed::safety::table(self)
    }
}

impl Differences {
    /// The rows, with what they show and their picture.
    pub fn table(&self) -> Table {
        observed::compare::table(self)
    }
}
