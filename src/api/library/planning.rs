//! Plans and needs, as tables.

use crate::plan::{Needs, Schedule};
use crate::report::{self, Table};

impl Schedule {
    /// The jobs, with where the money goes and what it should buy.
    pub fn table(&self) -> Table {
        report::plan::table(self, "Model::arena().balance(true).fit(&games)")
    }
}

impl Needs {
    /// The rows, with what would help.
    pub fn table(&self) -> Table {
        report::power::table(self, false)
    }
}
