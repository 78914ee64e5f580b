//! `review`: a sheet of games for people to judge again.

mod draw;
mod table;

use std::path::Path;

use clap::Args;
use serde::Deserialize;

use super::define::{INPUTS, READING, SharedOptions, Verb};
use super::request::{Reply, Request};
use crate::message::questions::UseOfGames;
use crate::message::topics::reviews::ReviewError;
use crate::message::{Error, require};
use crate::options::output::{DestinationOptions, OutputOptions};
use crate::read::{Columns, Input, ListRequest, drawn_under, owned_paths};
use crate::render::Table;

/// Draw games for people to check, as a sheet that --reviews reads back
#[derive(Args, Deserialize)]
#[command(after_help = "Example:
  arenafit example arena -o arena.csv
  arenafit review arena.csv --size 300 -o sheet.csv")]
pub struct ReviewOptions {
    /// The number of games to draw
    #[arg(long, value_name = "N")]
    size: Option<usize>,
    /// Seeds the draw
    #[arg(long, value_name = "N", default_value = "0")]
    seed: u64,
    /// What the reviewer is to read: columns, or paths in a log or in a tool's records
    #[arg(long, value_name = "COLS", value_delimiter = ',')]
    show: Vec<String>,
}

impl Verb for ReviewOptions {
    const SHARED: &[SharedOptions] = &[INPUTS, DestinationOptions::augment_args, READING];
    const HAS_PICTURE: bool = false;

    fn run(self, request: &Request) -> Result<Reply, Error> {
        if let Some(file) = request.options::<OutputOptions>()?.file() {
            refuse_filled_sheet(file)?;
        }
        let size = self.size.unwrap_or(0);
        let sheet = ReviewSheet::new(size).seed(self.seed).show(self.show);
        Ok(sheet.of_input(request.input()?, request.columns()?)?.into())
    }
}

/// People's verdicts cannot be made again, so a new sheet never replaces one that has some.
fn refuse_filled_sheet(file: &Path) -> Result<(), Error> {
    if !file.is_file() {
        return Ok(());
    }
    let earlier = Columns::default().reviewed(table::VERDICTS).reviews(file).with_sheets(None);
    let Some(earlier) = earlier.ok().and_then(|columns| columns.read.sheets) else { return Ok(()) };
    match earlier.sheets.iter().map(|sheet| sheet.rows.len()).sum() {
        0 => Ok(()),
        verdicts => {
            Err(ReviewError::SheetFilledIn { file: file.display().to_string(), verdicts }.into())
        }
    }
}

/// A draw of games for people to check. [`Columns::reviews`] reads it back once it is filled in.
///
/// ```
/// # use arenafit::{Columns, ReviewSheet};
/// let sheet = ReviewSheet::new(300).seed(1).draw(["data/arena.csv"], &Columns::default())?;
/// assert_eq!(sheet.rows().len(), 300);
/// # Ok::<(), arenafit::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct ReviewSheet {
    size: usize,
    seed: u64,
    shown: Vec<String>,
}

impl ReviewSheet {
    /// For so many games.
    pub fn new(size: usize) -> Self {
        Self { size, seed: 0, shown: Vec::new() }
    }

    /// Seeds the draw. The default is 0.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// What the reviewer is to read: columns, or paths in a log or in a tool's records.
    pub fn show(self, columns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { shown: columns.into_iter().map(Into::into).collect(), ..self }
    }

    /// Draws from files and folders, which are read as by [`Games::read`](crate::Games::read).
    pub fn draw(
        &self,
        paths: impl IntoIterator<Item = impl AsRef<Path>>,
        columns: &Columns,
    ) -> Result<Table, Error> {
        self.of_input(Input::Paths(owned_paths(paths)), columns.clone())
    }

    fn of_input(&self, input: Input, mut columns: Columns) -> Result<Table, Error> {
        let wanted = "the number of games to draw, such as 300";
        require(self.size > 0, "--size", "0 or left out", wanted)?;
        if columns.read.reviewed.is_some() || !columns.read.review_files.is_empty() {
            return Err(ReviewError::ReviewsNotTaken { verb: "review".to_owned() }.into());
        }
        let request = ListRequest::new(self.shown.clone());
        columns.read.listing = Some(request.clone());
        let cells = input.games(&columns, UseOfGames::Intervals)?.cells;
        let mut list = request.list.lock();
        let matchups = draw::draw(&cells, &list, self.size as u64, self.seed);
        let options = drawn_under(&columns, &cells.layout);
        table::sheet(&cells, &mut list, &self.shown, &options, &matchups, self.seed)
    }
}
