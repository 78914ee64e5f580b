//! A simulated arena with known ratings.

use std::path::PathBuf;

use crate::api::files::write_beside;
use crate::data::Simulation;
use crate::error::Result;
use crate::report::Table;

pub struct Simulate {
    pub simulation: Simulation,
    /// Where the true ratings are also written.
    pub truth: Option<PathBuf>,
}

impl Simulate {
    pub fn run(self) -> Result<Table> {
        if let Some(path) = &self.truth {
            write_beside(path, &self.simulation.truth()?)?;
        }
        self.simulation.trajectories()
    }
}
