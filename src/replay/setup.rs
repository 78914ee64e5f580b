//! From logs and any saved state to the system after them.

use std::path::{Path, PathBuf};

use super::logs::{add_attempts, add_corrections, add_games};
use super::standings::Standings;
use crate::data::events::valid_matches;
use crate::ledger::Ledger;
use crate::message::topics::online::OnlineError;
use crate::message::{Error, Note, Result};
use crate::online::cohort::turn_off_gates;
use crate::online::constants::{Constant, ConstantValues, merge_settings};
use crate::online::elo::EloRecord;
use crate::online::journal::Journal;
use crate::online::pools::Role;
use crate::online::system::System;
use crate::read::{Account, Columns, Input, case_twins, owned_paths, parse_time, rounds};
use crate::store::arena_json::{import_arena, is_arena_json};
use crate::store::state::StateFile;

/// One of the three online Elo systems, with its settings.
///
/// ```
/// # use arenafit::{Columns, Replay};
/// let standings = Replay::arena().constant("k", [24.0]).run(["data/rounds.csv"], &Columns::default())?;
/// assert_eq!(standings.leaderboard().columns()[..4], ["role", "id", "rating", "games"]);
/// # Ok::<(), arenafit::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Replay {
    pub(crate) system: System,
    /// Only those that the user set.
    pub(crate) constants: ConstantValues,
    pub(crate) state: Option<PathBuf>,
    pub(crate) import: Option<PathBuf>,
    pub(crate) corrections: Option<PathBuf>,
    pub(crate) as_of: Option<String>,
}

impl Replay {
    pub(crate) fn of(system: System) -> Self {
        let constants = ConstantValues::new();
        Self { system, constants, state: None, import: None, corrections: None, as_of: None }
    }

    /// Attackers and defenders in two pools.
    pub fn arena() -> Self {
        Self::of(System::Arena)
    }

    /// One pool of hypotheses, with K by experience.
    pub fn tournament() -> Self {
        Self::of(System::Tournament)
    }

    /// Agents scored against the median of their cohort.
    pub fn cohort() -> Self {
        Self::of(System::Cohort)
    }

    /// Sets a constant by the name of its flag, such as `k-new`.
    pub fn constant(
        mut self,
        name: impl Into<String>,
        values: impl IntoIterator<Item = f64>,
    ) -> Self {
        self.constants.insert(name.into(), values.into_iter().collect());
        self
    }

    /// Turns off the cohort system's gates and calibration.
    pub fn no_gates(mut self) -> Self {
        turn_off_gates(&mut self.constants);
        self
    }

    /// Resumes from this file if it exists, and saves to it.
    pub fn state(self, path: impl Into<PathBuf>) -> Self {
        Self { state: Some(path.into()), ..self }
    }

    /// Starts the arena from its own JSON.
    pub fn import(self, path: impl Into<PathBuf>) -> Self {
        Self { import: Some(path.into()), ..self }
    }

    /// A table of the cohort system's scores to replace and attempts to void.
    pub fn corrections(self, path: impl Into<PathBuf>) -> Self {
        Self { corrections: Some(path.into()), ..self }
    }

    /// The time at which the cohort system's decay and trends are taken.
    pub fn as_of(self, time: impl Into<String>) -> Self {
        Self { as_of: Some(time.into()), ..self }
    }

    /// Replays the logs after whatever the state already holds. A game that the state has
    /// applied is not applied again.
    pub fn run(
        &self,
        paths: impl IntoIterator<Item = impl AsRef<Path>>,
        columns: &Columns,
    ) -> Result<Standings> {
        let inputs = Inputs {
            logs: Input::Paths(owned_paths(paths)),
            corrections: self.corrections.as_ref().map(Input::file),
            columns: columns.clone(),
            notes: Vec::new(),
        };
        self.play(inputs, Ledger::default())
    }
}

/// The rows to add to the state, and how to read them.
pub struct Inputs {
    pub logs: Input,
    pub corrections: Option<Input>,
    pub columns: Columns,
    /// What other tables of the request had to say, so that all its questions are asked at once.
    pub notes: Vec<Note>,
}

fn parse_as_of(text: &str) -> Result<i64> {
    let refused = |problem| Error::from(OnlineError::BadAsOf { text: text.to_owned(), problem });
    let time = parse_time(text).map_err(refused)?;
    if text.len() == 4 && text.starts_with("20") {
        return Err(refused("is only a year"));
    }
    Ok(time)
}

fn imported_records(journal: &Journal) -> Vec<(Role, &str, &EloRecord)> {
    let careers = journal.imported.iter();
    careers
        .map(|career| (career.player.role, journal.names.name(career.player.name), &career.record))
        .collect()
}

/// The journal that starts from the arena's JSON: the saved one, if that began with the same.
fn started_from(path: &Path, saved: Journal) -> Result<Journal> {
    let imported = import_arena(path)?;
    if saved.games.is_empty() && saved.imported.is_empty() {
        return Ok(imported);
    }
    if imported_records(&saved) == imported_records(&imported) {
        return Ok(saved);
    }
    Err(OnlineError::StateStartedElsewhere { import: path.display().to_string() }.into())
}

impl Replay {
    /// The constants that the user set by their own flags.
    pub(crate) fn given(&self) -> impl Iterator<Item = &'static Constant> {
        self.system.flags().filter(|constant| self.constants.contains_key(constant.name()))
    }

    fn check_system(&self, inputs: &Inputs) -> Result<()> {
        let for_arena = self.import.is_some();
        let for_cohort = inputs.corrections.is_some() || self.as_of.is_some();
        if (for_arena && self.system != System::Arena)
            || (for_cohort && self.system != System::Cohort)
        {
            return Err(OnlineError::OtherSystemsInput.into());
        }
        Ok(())
    }

    /// The arena's JSON to start from, which may also stand first among the logs.
    fn take_import(&self, logs: &mut Input) -> Option<PathBuf> {
        let may_lead = self.system == System::Arena && self.import.is_none();
        match logs {
            Input::Paths(paths)
                if may_lead && paths.first().is_some_and(|path| is_arena_json(path)) =>
            {
                Some(paths.remove(0))
            }
            _ => self.import.clone(),
        }
    }

    /// Adds the logs to whatever the state holds, and saves it. The constants are marked in
    /// `ledger` as they are used, here and by the results.
    pub(crate) fn play(&self, mut inputs: Inputs, ledger: Ledger) -> Result<Standings> {
        self.check_system(&inputs)?;
        let as_of = self.as_of.as_deref().map(parse_as_of).transpose()?;
        let import = self.take_import(&mut inputs.logs);
        let state = self.state.as_deref().map(StateFile::lock).transpose()?;
        let mut journal = match &state {
            Some(state) => state.load(self.system)?,
            None => Journal::default(),
        };
        if let Some(path) = import {
            journal = started_from(&path, journal)?;
        }
        journal.settings =
            merge_settings(self.system.constants(), &self.constants, &journal.settings, &ledger)?;
        let mut standings = Standings {
            system: self.system,
            journal,
            games: Vec::new(),
            entrants: Vec::new(),
            as_of,
            account: Account::default(),
            accepted: inputs.columns.read.accepted.clone(),
            ledger,
        };
        let columns = inputs.columns.fresh();
        let known_twins = case_twins([(Vec::new(), &standings.journal.names.list[..])]);
        standings.add(inputs.logs, inputs.corrections, &columns)?;
        standings.select_games()?;
        let notes = &mut standings.account.notes;
        // The twins in a state were settled by the run that saved them.
        let twins = case_twins([(Vec::new(), &standings.journal.names.list[..])]);
        notes.extend(twins.filter(|twins| Some(twins) != known_twins.as_ref()));
        notes.extend(inputs.notes);
        columns.ask(notes)?;
        notes.extend(columns.unused());
        if let Some(state) = state {
            state.save(self.system, &standings.journal)?;
            // The state keeps each constant for later runs.
            for constant in self.given() {
                standings.ledger.mark(constant.flag);
            }
        }
        Ok(standings)
    }
}

impl Standings {
    fn add(&mut self, logs: Input, corrections: Option<Input>, columns: &Columns) -> Result<()> {
        let Self { system, journal, entrants, account, .. } = self;
        if *system == System::Cohort {
            add_attempts(logs, columns, journal, account)?;
        } else {
            *entrants = add_games(*system, logs, columns, journal, account)?;
        }
        if let Some(corrections) = corrections {
            add_corrections(corrections, columns, journal, &mut account.notes)?;
        }
        if journal.games.is_empty()
            && journal.attempts.is_empty()
            && journal.imported.is_empty()
            && entrants.is_empty()
        {
            return Err(account.nothing("games"));
        }
        Ok(())
    }

    /// Finds the journal's games that move ratings.
    fn select_games(&mut self) -> Result<()> {
        let Journal { games, names, .. } = &self.journal;
        if self.system == System::Arena {
            let (episodes, note) = rounds::as_episodes(games, names)?;
            self.games = episodes;
            self.account.notes.extend(note);
        } else {
            (self.games, ..) = valid_matches(games);
        }
        Ok(())
    }
}
