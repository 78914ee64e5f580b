//! Where a request's rows come from.

use std::path::PathBuf;

use crate::data::Games;
use crate::error::Result;
use crate::read::Columns;
#[cfg(feature = "python")]
use crate::read::Source;

pub enum Input {
    /// Files and folders. `-` is standard input.
    Paths(Vec<PathBuf>),
    /// A table in memory, which is opened on the thread that reads it.
    #[cfg(feature = "python")]
    Frame(Box<dyn FnOnce() -> Result<Source> + Send>),
}

impl Input {
    pub(super) fn games(self, columns: &Columns) -> Result<Games> {
        match self {
            Self::Paths(paths) => Games::read(paths, columns),
            #[cfg(feature = "python")]
            Self::Frame(open) => Games::from_source(open()?, columns),
        }
    }
}
