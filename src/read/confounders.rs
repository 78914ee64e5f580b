//! Unused columns that would confound a player's term: its levels were played with different
//! mixes of their values, so its ratings hold their effect too.
//!
//! Only columns that are named like a condition are watched. A column that records a result also
//! differs between players, and adjusting for it would be wrong.

use std::collections::{BTreeMap, BTreeSet};

use hashbrown::HashMap;

use super::arrays::is_element;
use super::errored::RowResult;
use super::roles::Roles;
use crate::data::{Layout, Side};
use crate::formats::record::Record;
use crate::message::Note;
use crate::message::topics::reading::ReadNote;
use crate::message::words::folded;
use crate::shape::header::Header;
use crate::shared::Shared;

/// How the name of a condition ends, before any `name` or `type`.
const CONDITIONS: [&str; 22] = [
    "model",
    "llm",
    "agent",
    "provider",
    "scaffold",
    "monitor",
    "judge",
    "version",
    "protocol",
    "defense",
    "defence",
    "attack",
    "attacker",
    "suite",
    "dataset",
    "benchmark",
    "environment",
    "env",
    "setting",
    "domain",
    "category",
    "difficulty",
];
/// A column that makes more combinations with the terms than this is given up.
const MOST_COMBINATIONS: usize = 50_000;
/// The share of a level's games that would have to change to give it the others' mix.
const LEAST_IMBALANCE: f64 = 0.25;

fn is_condition(column: &str) -> bool {
    let name = folded(column);
    let stem = name.strip_suffix("name").or(name.strip_suffix("type")).unwrap_or(&name);
    CONDITIONS.iter().any(|condition| stem.ends_with(condition))
}

/// The games of each combination of the layout's levels and, last, the suspect's value.
type Combinations = BTreeMap<Vec<String>, f64>;

/// What every table has shown, by the name of the column. `None` is for one that was given up.
#[derive(Clone, Default)]
pub struct ConfounderReport {
    columns: Shared<BTreeMap<String, Option<Combinations>>>,
}

#[derive(Clone)]
struct ConditionColumn {
    name: String,
    /// Where the layout's columns are, and then the suspect.
    places: Vec<usize>,
    /// Each combination's names and games, by its bytes.
    seen: HashMap<Vec<u8>, (Vec<String>, f64)>,
}

/// One thread's watch on the rows that are used.
#[derive(Clone, Default)]
pub struct Confounders {
    suspects: Vec<ConditionColumn>,
    key: Vec<u8>,
    report: ConfounderReport,
}

impl Confounders {
    pub fn new(header: &Header, roles: &Roles, used: &[usize], report: &ConfounderReport) -> Self {
        let mut suspects = Vec::new();
        for (place, name) in header.columns.iter().enumerate() {
            let is_free = !used.contains(&place) && !roles.layout.is_pairwise();
            if is_free && is_condition(name) && !is_element(header, name) {
                let places = [roles.levels(), &[place]].concat();
                suspects.push(ConditionColumn { name: name.clone(), places, seen: HashMap::new() });
            }
        }
        Self { suspects, key: Vec::new(), report: report.clone() }
    }

    pub fn columns(&self) -> impl Iterator<Item = usize> {
        self.suspects.iter().flat_map(|suspect| suspect.places.last().copied())
    }

    /// A row with no result is one game.
    #[inline(always)]
    pub fn watch(&mut self, record: Record, result: Option<RowResult>) {
        if !self.suspects.is_empty() {
            self.count(record, result.map_or(1.0, |result| result.games));
        }
    }

    #[inline(never)]
    fn count(&mut self, record: Record, games: f64) {
        for suspect in &mut self.suspects {
            if suspect.seen.len() > MOST_COMBINATIONS {
                continue;
            }
            self.key.clear();
            for &place in &suspect.places {
                self.key.extend(record.bytes(place));
                self.key.push(0);
            }
            if let Some((_, so_far)) = suspect.seen.get_mut(&self.key) {
                *so_far += games;
                continue;
            }
            let names = suspect.places.iter().map(|&place| record.datum(place).name());
            suspect.seen.insert(self.key.clone(), (names.collect(), games));
        }
    }

    pub fn finish(self) {
        let mut columns = self.report.columns.lock();
        for suspect in self.suspects {
            let entry = columns.entry(suspect.name).or_insert(Some(Combinations::new()));
            let Some(combinations) = entry else { continue };
            for (names, games) in suspect.seen.into_values().filter(|&(_, games)| games > 0.0) {
                *combinations.entry(names).or_default() += games;
            }
            if combinations.len() > MOST_COMBINATIONS {
                *entry = None;
            }
        }
    }
}

/// For each level of one column, its games with each value of the suspect.
struct Mixes<'a>(BTreeMap<&'a str, BTreeMap<&'a str, f64>>);

impl<'a> Mixes<'a> {
    fn new(combinations: &'a Combinations, column: usize) -> Self {
        let mut mixes: BTreeMap<&str, BTreeMap<&str, f64>> = BTreeMap::new();
        for (names, &games) in combinations {
            // An honest run has no attacker, and is no game.
            if let Some(value) = names.last().filter(|_| !names.contains(&String::new())) {
                *mixes.entry(&names[column]).or_default().entry(value).or_default() += games;
            }
        }
        Self(mixes)
    }

    /// Whether each level has one value, so that the column already stands for the suspect.
    fn settles_the_value(&self) -> bool {
        self.0.values().all(|mix| mix.len() == 1)
    }

    /// Whether some value is found with two levels. Otherwise it only names parts of them.
    fn overlaps(&self) -> bool {
        let values: BTreeSet<&&str> = self.0.values().flat_map(BTreeMap::keys).collect();
        values.len() < self.0.values().map(BTreeMap::len).sum()
    }

    /// Whether some level's mix differs from that of the others by much, and by more than chance.
    fn is_uneven(&self) -> bool {
        let mut totals: BTreeMap<&str, f64> = BTreeMap::new();
        for (value, games) in self.0.values().flatten() {
            *totals.entry(value).or_default() += games;
        }
        let all: f64 = totals.values().sum();
        self.0.values().any(|mix| {
            let own: f64 = mix.values().sum();
            let others = all - own;
            let surplus =
                |(value, games): (&&str, &f64)| games / own - (totals[value] - games) / others;
            let imbalance: f64 = mix.iter().map(|entry| surplus(entry).max(0.0)).sum();
            let by_chance = (totals.len() as f64 * (1.0 / own + 1.0 / others)).sqrt();
            imbalance > LEAST_IMBALANCE.max(by_chance)
        })
    }
}

impl ConfounderReport {
    pub fn notes(&self, layout: &Layout) -> Vec<Note> {
        let columns = self.columns.lock();
        let note = |(suspect, combinations): (&String, &Option<Combinations>)| {
            let combinations = combinations.as_ref()?;
            let mixes: Vec<Mixes> =
                (0..layout.columns.len()).map(|column| Mixes::new(combinations, column)).collect();
            if mixes.iter().any(Mixes::settles_the_value) {
                return None;
            }
            let mut players = [Side::Blue, Side::Red].map(|side| layout.columns_of(side)).concat();
            players.retain(|&column| mixes[column].overlaps() && mixes[column].is_uneven());
            let players = layout.columns[*players.first()?].clone();
            let flag = layout.flag_adding(Side::Context, suspect);
            Some(ReadNote::PossibleConfounder { players, column: suspect.clone(), flag }.into())
        };
        columns.iter().filter_map(note).collect()
    }
}
