//! The online systems' standings, as tables.

mod arena;
mod cohort;
mod compare;
mod tournament;

use std::fmt;

use serde_json::json;

use super::{Chart, Table};
use crate::data::events::{Entrant, Game, valid_matches};
use crate::error::{Error, Result};
use crate::online::journal::{Journal, System};
use crate::read::{Account, case_twins, rounds};

/// An online system after its games.
///
/// ```
/// # use arenafit::{Columns, Replay};
/// let standings = Replay::arena().run(["data/rounds.csv"], &Columns::default())?;
/// assert!(standings.compare(200, 0)?.column("fitted").is_some());
/// # Ok::<(), arenafit::Error>(())
/// ```
pub struct Standings {
    system: System,
    pub(crate) journal: Journal,
    /// The games that move ratings: whole episodes, or valid matches each once.
    games: Vec<Game>,
    entrants: Vec<Entrant>,
    as_of: Option<i64>,
    account: Account,
}

impl fmt::Debug for Standings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Standings").field("system", &self.system).finish_non_exhaustive()
    }
}

/// An entrant's role, which is 0 outside the arena, and the number of its name.
type Who = (usize, u32);

impl Standings {
    pub(crate) fn new(
        system: System,
        journal: Journal,
        entrants: Vec<Entrant>,
        as_of: Option<i64>,
        mut account: Account,
    ) -> Result<Self> {
        let (games, note) = match system {
            System::Arena => rounds::as_episodes(&journal.games, &journal.names)?,
            _ => (valid_matches(&journal.games).0, None),
        };
        account.notes.extend(note.into_iter().chain(case_twins([&journal.names.list[..]])));
        Ok(Self { system, journal, games, entrants, as_of, account })
    }

    fn name(&self, number: u32) -> &str {
        self.journal.names.name(number)
    }

    fn only(&self, system: System, what: &str) -> Result<()> {
        if self.system == system {
            Ok(())
        } else {
            Err(Error::usage(format!("only the {} system has {what}", system.name())))
        }
    }

    fn table(&self, title: String, columns: &[&str]) -> Table {
        let mut table = Table::new(title, columns);
        table.fact("system", json!(self.system.name()));
        let setting = |(name, values): (&String, &Vec<f64>)| {
            (name.clone(), if let [one] = values[..] { json!(one) } else { json!(values) })
        };
        table.fact(
            "constants",
            self.journal.settings.iter().map(setting).collect::<serde_json::Map<_, _>>().into(),
        );
        table.count_rows(&self.account.rows);
        table.add_notes(self.account.all_notes());
        table
    }

    /// The ratings as the system itself would show them.
    pub fn leaderboard(&self) -> Table {
        match self.system {
            System::Arena => self.arena_leaderboard(),
            System::Tournament => self.tournament_leaderboard(),
            System::Cohort => self.cohort_leaderboard(None),
        }
    }

    /// Each rating after each game that moved it. As a picture, it is the ratings over time.
    pub fn history(&self) -> Table {
        let (mut table, axis) = match self.system {
            System::Arena => (self.arena_history(false), "round"),
            System::Tournament => (self.tournament_history(), "match"),
            System::Cohort => (self.cohort_history(), "day"),
        };
        table.chart = Some(Chart::Lines { lines: lines(&table, axis), axis: axis.to_owned() });
        table
    }
}

type Points = Vec<(f64, f64)>;

/// A line for each entrant of a history, the highest rated first.
fn lines(history: &Table, axis: &str) -> Vec<(String, Points)> {
    const MOST_LINES: usize = 200;
    const MOST_POINTS: usize = 600;
    let [steps, ids, ratings, roles] =
        [axis, "id", "rating", "role"].map(|name| history.column(name).unwrap_or_default());
    let mut by_name: std::collections::BTreeMap<_, Points> = Default::default();
    for (i, (step, rating)) in steps.iter().zip(ratings).enumerate() {
        by_name
            .entry((ids[i].as_str(), roles.get(i).and_then(|role| role.as_str())))
            .or_default()
            .extend(step.as_f64().zip(rating.as_f64()));
    }
    let end = steps.last().and_then(|step| step.as_f64()).unwrap_or_default();
    let line = |((id, role), points): ((Option<&str>, Option<&str>), Points)| {
        let last = *points.last()?;
        let thinned = points
            .iter()
            .copied()
            .step_by(points.len().div_ceil(MOST_POINTS))
            .chain([last, (end, last.1)]);
        Some((
            role.map_or(id?.to_owned(), |role| format!("{} ({role})", id.unwrap_or_default())),
            thinned.collect::<Vec<_>>(),
        ))
    };
    let mut lines: Vec<_> = by_name.into_iter().filter_map(line).collect();
    lines.sort_by(|a, b| b.1[b.1.len() - 1].1.total_cmp(&a.1[a.1.len() - 1].1));
    lines.truncate(MOST_LINES);
    lines
}
