//! Replaying an online system: from logs and any saved state to its standings.

use std::path::{Path, PathBuf};

use crate::data::events::Entrant;
use crate::error::{Error, Note, Result};
use crate::online::constants::{Settings, settle};
use crate::online::journal::{Journal, System};
use crate::read::matches;
use crate::read::rounds::Log;
use crate::read::{Account, Columns, attempts, each_table, owned_paths, parse_time, rounds};
use crate::report::online::Standings;
use crate::store::state::{StateFile, import_arena, is_arena_json};
use crate::words::quoted;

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
    system: System,
    asked: Settings,
    state: Option<PathBuf>,
    import: Option<PathBuf>,
    corrections: Option<PathBuf>,
    as_of: Option<String>,
}

impl Replay {
    pub(crate) fn of(system: System) -> Self {
        Self {
            system,
            asked: Settings::new(),
            state: None,
            import: None,
            corrections: None,
            as_of: None,
        }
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
        self.asked.insert(name.into(), values.into_iter().collect());
        self
    }

    /// Turns off the cohort system's gates and calibration.
    pub fn no_gates(self) -> Self {
        self.constant("gated", [0.0])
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
    ) -> std::result::Result<Standings, Error> {
        let (system, mut paths) = (self.system, owned_paths(paths));
        if (system != System::Arena && self.import.is_some())
            || (system != System::Cohort && (self.corrections.is_some() || self.as_of.is_some()))
        {
            return Err(Error::usage(
                "only the arena imports JSON, and only the cohort system takes corrections and a time",
            ));
        }
        let moment = |text: &String| {
            let year = text.len() == 4 && text.starts_with("20");
            parse_time(text)
                .and_then(|time| if year { Err("is only a year") } else { Ok(time) })
                .map_err(|why| {
                    Error::usage(format!("--as-of {} {why}", quoted(text)))
                        .remedy("write it as 2026-03-04")
                })
        };
        let as_of = self.as_of.as_ref().map(moment).transpose()?;
        let given_json = paths
            .first()
            .filter(|path| system == System::Arena && self.import.is_none() && is_arena_json(path))
            .is_some();
        let import = given_json.then(|| paths.remove(0)).or(self.import.clone());

        let state = self.state.as_deref().map(StateFile::lock).transpose()?;
        let mut journal =
            state.as_ref().map_or(Ok(Journal::default()), |state| state.load(system))?;
        if let Some(path) = import {
            journal = started_from(import_arena(&path)?, journal, &path)?;
        }
        journal.settings = settle(system.constants(), &self.asked, &journal.settings)?;
        let mut account = Account::default();
        let entrants = match system {
            System::Cohort => self
                .add_attempts(&paths, columns, &mut journal, &mut account)
                .map(|()| Vec::new())?,
            _ => add_games(system, &paths, columns, &mut journal, &mut account)?,
        };
        if journal.games.is_empty()
            && journal.attempts.is_empty()
            && journal.imported.is_empty()
            && entrants.is_empty()
        {
            return Err(account.nothing("games"));
        }
        let standings = Standings::new(system, journal, entrants, as_of, account)?;
        state.iter().try_for_each(|state| state.save(system, &standings.journal))?;
        Ok(standings)
    }

    fn add_attempts(
        &self,
        paths: &[PathBuf],
        columns: &Columns,
        journal: &mut Journal,
        account: &mut Account,
    ) -> Result<()> {
        let mut found = Vec::new();
        let notes = each_table(paths, columns, &attempts::COLUMNS, |source| {
            attempts::read(source, columns, &mut journal.names, &mut found)
                .map(|own| account.add(own))
        })?;
        account.notes.extend(notes);
        let repeated = journal.add_attempts(found).map_err(|attempt| {
            let [agent, template] = [attempt.agent, attempt.template].map(|name| quoted(journal.names.name(name)));
            Error::input(format!("the state holds an attempt of {agent} at {template} at the same time, with another score or other marks"))
                .remedy("change a past score with --corrections, or replay the whole log into a new state")
        })?;
        already_applied(account, repeated);
        let mut found = Vec::new();
        each_table(self.corrections.as_slice(), columns, &attempts::COLUMNS, |source| {
            attempts::corrections(
                source,
                columns,
                &mut journal.names,
                &journal.attempts,
                &mut found,
            )
            .map(drop)
        })?;
        journal.corrections.retain(|known| !found.contains(known));
        journal.corrections.extend(found);
        Ok(())
    }
}

fn already_applied(account: &mut Account, rows: usize) {
    account.skip("the state has already applied it", rows);
    account.rows.used -= rows;
}

/// The imported journal, or the saved one if that began with the same import.
fn started_from(imported: Journal, saved: Journal, path: &Path) -> Result<Journal> {
    let start = |journal: &Journal| {
        journal
            .imported
            .iter()
            .map(|e| (e.role, journal.names.name(e.name).to_owned(), e.record.clone()))
            .collect::<Vec<_>>()
    };
    match saved.games.is_empty() && saved.imported.is_empty() {
        true => Ok(imported),
        false if start(&saved) == start(&imported) => Ok(saved),
        false => Err(Error::input(format!(
            "the state already holds ratings that did not start from {}",
            path.display()
        ))
        .remedy("import into a new state")),
    }
}

fn add_games(
    system: System,
    paths: &[PathBuf],
    columns: &Columns,
    journal: &mut Journal,
    account: &mut Account,
) -> Result<Vec<Entrant>> {
    let (mut log, mut files) = (Log::default(), Vec::new());
    let expected = [&rounds::COLUMNS[..], &matches::COLUMNS].concat();
    let notes = each_table(paths, columns, &expected, |source| {
        let name = source.header.name.clone();
        account.add(match system {
            System::Arena => {
                rounds::read(source, columns, &mut journal.names, &mut log, (&[], &mut Vec::new()))?
            }
            _ => log.add_tournament(source, columns, &mut journal.names)?,
        });
        files.push((name, std::mem::take(&mut log.games)));
        Ok(())
    })?;
    account.notes.extend(notes);
    let run = if paths.is_empty() { None } else { log.runs.chosen(columns)? };
    if let Some((old, new)) = journal.run.as_ref().zip(run.as_ref()).filter(|(old, new)| old != new)
    {
        return Err(Error::input(format!(
            "the state belongs to run {}, and the input to {}",
            quoted(old),
            quoted(new)
        ))
        .remedy("each run starts afresh, so give it a state of its own"));
    }
    journal.run = journal.run.take().or(run);
    let (first, batches) = (journal.games.len(), journal.batches.len());
    for (path, games) in files {
        let anonymous = games.iter().any(|game| game.id.is_none());
        let file = Path::new(&path).file_name().unwrap_or_default().to_string_lossy();
        let repeated = journal.add_games(system, batches, games, &file).map_err(|place| {
            Error::input(format!("{path} repeats games that the state has applied, but differs from them at game {}", place + 1))
                .remedy("replay a changed log into a new state; if these are new games, give them ids that were not used before")
        })?;
        already_applied(account, repeated);
        if anonymous && batches > 0 {
            let what =
                "rows with no id count as new unless they repeat an earlier log from its start";
            account.note(Note::new("matched_by_order", what).remedy("for logs that overlap in any other way, keep a round or round_id column from the first replay on"));
        }
    }
    if system == System::Tournament {
        // Only what this input added is counted as left out.
        let (mut before, mut after) = (Account::default(), Account::default());
        matches::counted(&journal.games[..first], &mut before);
        matches::counted(&journal.games, &mut after);
        for (reason, rows) in after.rows.dropped {
            let added = rows - before.rows.dropped.get(&reason).unwrap_or(&0);
            account.rows.used -= added;
            account.skip(reason, added);
        }
    }
    Ok(log.entrants)
}
