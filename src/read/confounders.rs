//! Unused columns that would confound a player's term: its levels were played with different
//! mixes of their values, so its ratings hold their effect too.
//!
//! Only columns that are named like a condition are watched. A column that records a result also
//! differs between players, and adjusting for it would be wrong.

use std::collections::{BTreeMap, BTreeSet};

use crate::data::{Layout, Side};
use crate::message::Note;
use crate::message::topics::reading::ReadNote;
use crate::message::words::folded;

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
/// The share of a level's games that would have to change to give it the others' mix.
const LEAST_IMBALANCE: f64 = 0.25;

pub fn is_condition(column: &str) -> bool {
    let name = folded(column);
    let stem = name.strip_suffix("name").or(name.strip_suffix("type")).unwrap_or(&name);
    CONDITIONS.iter().any(|condition| stem.ends_with(condition))
}

/// The games of each combination of the layout's levels and, last, the suspect's value.
pub type Combinations = BTreeMap<Vec<String>, f64>;

/// For each level of one column, its games with each value of the suspect.
struct Mixes<'a>(BTreeMap<&'a str, BTreeMap<&'a str, f64>>);

impl<'a> Mixes<'a> {
    fn new(combinations: &'a Combinations, column: usize) -> Self {
        let mut mixes: BTreeMap<&str, BTreeMap<&str, f64>> = BTreeMap::new();
        for (names, &games) in combinations {
            // An honest run has no attacker, and is no game.
            let are_games = games > 0.0 && !names.contains(&String::new());
            if are_games && let Some(value) = names.last() {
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

pub fn question(suspect: &str, combinations: &Combinations, layout: &Layout) -> Option<Note> {
    let mixes: Vec<Mixes> =
        (0..layout.columns.len()).map(|column| Mixes::new(combinations, column)).collect();
    if mixes.iter().any(Mixes::settles_the_value) {
        return None;
    }
    let mut players = [Side::Blue, Side::Red].map(|side| layout.columns_of(side)).concat();
    players.retain(|&column| mixes[column].overlaps() && mixes[column].is_uneven());
    let players = layout.columns[*players.first()?].clone();
    let flag = layout.flag_adding(Side::Context, suspect);
    Some(ReadNote::PossibleConfounder { players, column: suspect.to_owned(), flag }.into())
}
