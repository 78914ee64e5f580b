//! Columns that play no part, and whose values show that the rows are not what they were taken for.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::quality::FixedState;
use hashbrown::HashMap;

use super::arrays::is_element;
use super::columns::Columns;
use super::confounders::{self, Combinations, is_condition};
use super::roles::Roles;
use super::row::truth;
use crate::data::{Layout, Side, Span};
use crate::formats::record::{Record, Run};
use crate::message::topics::reading::ReadNote;
use crate::message::topics::tries::TriesNote;
use crate::message::words::folded;
use crate::message::{Note, Result};
use crate::shape::header::Header;
use crate::shared::Shared;

/// A column is watched no further once it has made this many combinations.
const MOST_COMBINATIONS: usize = 50_000;
/// How `table` says that its shares are of the judged tries alone.
pub const UNJUDGED_TRIES: &str = "unjudged tries";

/// Whether `table` wrote it.
pub fn is_own_table(header: &Header) -> Result<bool> {
    header.has_all(&["blue_wins", "red_wins", "games", "safety", "unjudged"])
}

/// What a column may say of its row.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Telltale {
    /// Whether it is an attack at all, which it is where the column has this truth value.
    Attack(bool),
    /// Who judged it, so that a game may have a row for each judge.
    Detector,
    /// How many tasks `table` merged into it.
    Tasks,
    /// What `table` could not put into its counts.
    Omitted { drops_unjudged: bool },
    /// Under what condition it was played.
    Condition,
}

impl Telltale {
    fn has_enough(self, combinations: usize) -> bool {
        self != Self::Detector && combinations > MOST_COMBINATIONS
    }

    fn question(self, column: &str, seen: &Combinations, layout: &Layout) -> Option<Note> {
        let column = column.to_owned();
        // An honest run has no attacker, and is no game.
        let filled: Vec<&Vec<String>> =
            seen.keys().filter(|names| !names.contains(&String::new())).collect();
        let says = |value: &str| truth(value.trim_end_matches(".0").as_bytes());
        match self {
            Self::Attack(is_attack) => {
                let saying = |wanted: bool| {
                    filled.iter().map(|names| &names[0]).find(|value| says(value) == Some(wanted))
                };
                let attacks = saying(!is_attack).and(saying(is_attack))?.clone();
                Some(ReadNote::BenignRows { column, attacks }.into())
            }
            Self::Detector => {
                let cell = ..layout.columns.len();
                let varies = filled.array_windows().any(|[a, b]| a[cell] == b[cell]);
                let as_term = layout.flag_adding(Side::Blue, &column);
                varies.then(|| ReadNote::SeveralDetectors { column, as_term }.into())
            }
            Self::Tasks => (!filled.is_empty()).then(|| ReadNote::MergedTasks.into()),
            Self::Omitted { drops_unjudged } => {
                let matters = |what: &&String| !(drops_unjudged && *what == UNJUDGED_TRIES);
                let what = filled.iter().map(|names| &names[0]).find(matters)?.clone();
                let is_of_tries = what == UNJUDGED_TRIES;
                Some(TriesNote::IncompleteCounts { what, is_of_tries }.into())
            }
            Self::Condition if self.has_enough(seen.len()) => None,
            Self::Condition => confounders::question(&column, seen, layout),
        }
    }
}

/// What every table has shown, by the name of the column.
#[derive(Clone, Default)]
pub struct UnusedReport {
    columns: Shared<BTreeMap<(Telltale, String), Combinations>>,
}

impl UnusedReport {
    pub fn questions(&self, layout: &Layout) -> Vec<Note> {
        let columns = self.columns.lock();
        let asked = columns.iter().map(|((kind, name), seen)| kind.question(name, seen, layout));
        asked.flatten().collect()
    }
}

#[derive(Clone)]
struct UnusedColumn {
    name: String,
    telltale: Telltale,
    /// Where the columns are within whose levels it is watched, and last where it is itself.
    places: Vec<usize>,
    /// Each combination's names and games, by a hash of its bytes.
    seen: HashMap<u64, (Vec<String>, f64)>,
    /// For a detector, the first two names in each cell. Two show that it varies there.
    values: HashMap<Vec<String>, Vec<String>>,
}

impl UnusedColumn {
    fn count(&mut self, record: Record, games: f64) {
        let mut hasher = FixedState::default().build_hasher();
        self.places.iter().for_each(|&place| record.bytes(place).hash(&mut hasher));
        let key = hasher.finish();
        if let Some((_, so_far)) = self.seen.get_mut(&key) {
            *so_far += games;
            return;
        }
        let names: Vec<String> = self.places.iter().map(|&own| record.datum(own).name()).collect();
        if self.telltale == Telltale::Detector
            && let Some((detector, cell)) = names.split_last().filter(|(name, _)| !name.is_empty())
        {
            let values = self.values.entry_ref(cell).or_default();
            if values.len() == 2 {
                return;
            }
            if !values.contains(detector) {
                values.push(detector.clone());
            }
        }
        self.seen.insert(key, (names, games));
    }
}

/// One thread's watch on the rows that are used.
#[derive(Clone, Default)]
pub struct Unused {
    suspects: Vec<UnusedColumn>,
    report: UnusedReport,
}

impl Unused {
    /// `used` are the columns that play a part. In a table `of_logs`, a preset or a flag names all.
    pub fn new(
        header: &Header,
        of_logs: bool,
        options: &Columns,
        roles: &Roles,
        used: &[usize],
        report: &UnusedReport,
    ) -> Result<Self> {
        let has_merged_tasks = is_own_table(header)? && !roles.layout.declines_clusters;
        let drops_unjudged = options.read.drop_unjudged;
        let has_sides = !roles.layout.is_pairwise();
        let mut suspects = Vec::new();
        for (place, name) in header.columns.iter().enumerate() {
            let (telltale, cell) = match &folded(name.rsplit('.').next().unwrap_or(name))[..] {
                _ if has_sides && is_condition(name) && !used.contains(&place) => {
                    (Telltale::Condition, roles.levels())
                }
                "benign" | "isbenign" => (Telltale::Attack(false), &[][..]),
                "isattack" | "isharmful" => (Telltale::Attack(true), &[][..]),
                "detector" | "scorer" | "metric" if has_sides => {
                    (Telltale::Detector, roles.levels())
                }
                "tasks" if has_merged_tasks => (Telltale::Tasks, &[][..]),
                "omitted" if is_own_table(header)? => {
                    (Telltale::Omitted { drops_unjudged }, &[][..])
                }
                _ => continue,
            };
            // A condition confounds whether or not the user knows of it.
            let is_known = telltale != Telltale::Condition && (of_logs || options.names(name));
            if !is_known && !is_element(header, name) {
                let (name, places) = (name.clone(), [cell, &[place]].concat());
                let (seen, values) = Default::default();
                suspects.push(UnusedColumn { name, telltale, places, seen, values });
            }
        }
        Ok(Self { suspects, report: report.clone() })
    }

    pub fn columns(&self) -> impl Iterator<Item = usize> {
        self.suspects.iter().flat_map(|suspect| suspect.places.last().copied())
    }

    #[inline(always)]
    pub fn is_idle(&self) -> bool {
        self.suspects.is_empty()
    }

    #[inline(never)]
    pub fn watch(&mut self, record: Record, games: f64) {
        for suspect in &mut self.suspects {
            if !suspect.telltale.has_enough(suspect.seen.len()) {
                suspect.count(record, games);
            }
        }
    }

    /// Whether a run has every column that is watched.
    pub fn can_watch(&self, run: &dyn Run) -> bool {
        self.columns().all(|column| run.spans(column).is_some())
    }

    /// The same as [`Self::watch`] for the rows of a run, each with its games.
    pub fn watch_run(&mut self, run: &dyn Run, rows: impl Iterator<Item = (usize, f64)>) {
        let places = self.suspects.iter().flat_map(|suspect| &suspect.places);
        let columns: Vec<_> =
            places.filter_map(|&place| Some((place, run.spans(place)?))).collect();
        let Some(last) = columns.iter().map(|(place, _)| place).max() else { return };
        let mut spans = vec![Span::default(); last + 1];
        for (row, games) in rows {
            columns.iter().for_each(|(place, own)| spans[*place] = own[row]);
            self.watch(Record::new(0, run.data(), &spans), games);
        }
    }

    pub fn finish(self) {
        let mut columns = self.report.columns.lock();
        for UnusedColumn { name, telltale, seen, .. } in self.suspects {
            let all = columns.entry((telltale, name)).or_default();
            if !telltale.has_enough(all.len()) {
                for (names, games) in seen.into_values() {
                    *all.entry(names).or_default() += games;
                }
            }
        }
    }
}
