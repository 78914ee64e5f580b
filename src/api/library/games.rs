//! Games from files and frames.

use std::path::Path;

use crate::data::Games;
use crate::error::Error;
use crate::read::{Columns, Source, games_of_files, games_of_source, owned_paths};

impl Games {
    /// Reads files and folders as one table. `-` is standard input. The format is told from
    /// the content: delimited text, JSON, Parquet, Arrow, `.xlsx`, SQLite or Inspect logs.
    pub fn read(
        paths: impl IntoIterator<Item = impl AsRef<Path>>,
        columns: &Columns,
    ) -> Result<Self, Error> {
        games_of_files(&owned_paths(paths), columns)
    }

    /// Reads a frame in memory through Arrow's C stream interface, and releases the stream.
    ///
    /// # Safety
    ///
    /// `stream` must point to a valid `ArrowArrayStream`, which this call takes over.
    #[cfg(feature = "columnar")]
    pub unsafe fn from_arrow(
        stream: *mut std::ffi::c_void,
        columns: &Columns,
    ) -> Result<Self, Error> {
        // SAFETY: the caller's promise is the one that `from_stream` asks for.
        games_of_source(unsafe { Source::from_stream(stream) }?, columns)
    }

    pub(crate) fn from_source(source: Source, columns: &Columns) -> Result<Self, Error> {
        games_of_source(source, columns)
    }
}
