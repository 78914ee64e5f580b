//! An online system after its games, from which every result is computed.

use std::fmt;

use crate::data::events::{Entrant, Game};
use crate::ledger::Ledger;
use crate::message::Result;
use crate::message::topics::online::OnlineError;
use crate::message::words::Named;
use crate::online::journal::Journal;
use crate::online::system::System;
use crate::read::Account;

/// An online system after its games.
///
/// ```
/// # use arenafit::{Columns, Replay};
/// let standings = Replay::arena().run(["data/rounds.csv"], &Columns::default())?;
/// assert!(standings.compare(200, 0)?.column("fitted").is_some());
/// # Ok::<(), arenafit::Error>(())
/// ```
pub struct Standings {
    pub(crate) system: System,
    pub(crate) journal: Journal,
    /// The games that move ratings: whole episodes, or valid matches each once.
    pub(crate) games: Vec<Game>,
    pub(super) entrants: Vec<Entrant>,
    pub(super) as_of: Option<i64>,
    pub(crate) account: Account,
    /// The codes of the questions that were not to stop the replay.
    pub(crate) accepted: Vec<String>,
    /// Where the constants are marked as results read them.
    pub(crate) ledger: Ledger,
}

impl fmt::Debug for Standings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Standings").field("system", &self.system).finish_non_exhaustive()
    }
}

impl Standings {
    pub(crate) fn name(&self, number: u32) -> &str {
        self.journal.names.name(number)
    }

    pub(super) fn name_count(&self) -> usize {
        self.journal.names.list.len()
    }

    pub(crate) fn require_system(&self, system: System, feature: &'static str) -> Result<()> {
        if self.system == system {
            return Ok(());
        }
        Err(OnlineError::OtherSystem { system: system.name(), feature }.into())
    }
}
