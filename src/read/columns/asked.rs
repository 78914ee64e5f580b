//! What the readers ask of the options: the columns that they name, the questions that they
//! accept, and which of them went unused.

use super::Columns;
use crate::message::words::folded;
use crate::message::{Note, Result, questions};
use crate::read::reviews::files::ORDER;
use crate::shape::options::ShapeOptions;

impl Columns {
    /// Accepts the questions among the notes that the user named.
    pub(crate) fn accept_among(&self, notes: &mut [Note]) -> Result<()> {
        questions::check_codes(&self.read.accepted)?;
        if questions::accept(notes, &self.read.accepted) {
            self.read.ledger.mark("--accept");
        }
        Ok(())
    }

    /// Fails with the questions among these notes that were not accepted.
    pub(crate) fn ask(&self, notes: &mut [Note]) -> Result<()> {
        self.accept_among(notes)?;
        questions::ask(notes, questions::UseOfGames::Counts)
    }

    /// The same options with none marked as used, for one read. Every layer marks the same ledger.
    pub(crate) fn fresh(&self) -> Self {
        let mut fresh = self.clone();
        fresh.read.ledger = self.read.ledger.fresh();
        fresh.shape.ledger = fresh.read.ledger.clone();
        fresh.format.ledger = fresh.read.ledger.clone();
        fresh
    }

    /// A warning for each option that was given and that nothing has acted on.
    pub(crate) fn unused(&self) -> Vec<Note> {
        self.read.ledger.unused()
    }

    /// The options for a table that is read as it stands, with all its rows.
    pub(crate) fn without_filters(&self) -> Self {
        let mut options = Self { shape: ShapeOptions::default(), ..self.clone() };
        options.format.records = None;
        options.read.fields.clear();
        options
    }

    /// Every column that was named, which helps to find the header below any title rows.
    pub(crate) fn mentioned(&self) -> Vec<&str> {
        let named = self.read.named_columns().chain(self.shape.named_columns());
        let tests = [&self.read.blue_wins, &self.read.red_wins].into_iter().flatten();
        let tests = tests.chain(self.read.picks());
        let tested = tests.filter_map(|test| test.split(['=', '!', '<', '>']).next());
        let parts = named.flat_map(|name| name.split(':').chain([&name[..]]));
        let shown = self.read.listing.iter().flat_map(|request| &request.shown);
        let order = self.read.needs_places().then_some(ORDER);
        parts.chain(tested.map(str::trim)).chain(shown.map(String::as_str)).chain(order).collect()
    }

    /// Whether some option names this column, so that the user knows of it.
    pub(crate) fn names(&self, column: &str) -> bool {
        let fields = self.read.fields.iter().map(|field| &field.name[..]);
        self.mentioned().into_iter().chain(fields).any(|name| folded(name) == folded(column))
    }
}
