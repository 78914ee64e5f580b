//! Each protocol's usefulness: over its honest runs if it has any, and otherwise over its games
//! against the attackers that every protocol met. Some attacks spoil the main task more than
//! others, so means over different attackers cannot be compared.

use std::collections::{BTreeMap, BTreeSet};

use super::protocol::{MatchupBounds, Protocol, ProtocolSet};
use crate::data::{Cells, Usefulness};
use crate::message::Note;
use crate::message::topics::bounds::BoundNote;

/// The rows that a usefulness is the mean of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum UsefulOver {
    HonestRuns,
    SharedAttackers,
    /// Where no attacker met every protocol.
    OwnAttackers,
}

#[derive(Clone, Copy)]
pub struct Useful {
    pub mean: f64,
    pub lower: f64,
    pub upper: f64,
    pub over: UsefulOver,
}

/// The attackers against which every protocol with a judged game has one.
pub fn shared_attackers(set: &ProtocolSet) -> BTreeSet<u32> {
    let met = |protocol: &Protocol| -> BTreeSet<u32> {
        let judged = protocol
            .matchups
            .iter()
            .filter(|matchup| matchup.safety.or(matchup.judged_safety).is_some());
        judged.map(|matchup| matchup.attacker).collect()
    };
    let of_each = set.protocols.iter().map(met).filter(|met| !met.is_empty());
    of_each.reduce(|shared, own| &shared & &own).unwrap_or_default()
}

pub struct UsefulnessLookup<'a> {
    games: &'a Cells,
    source: &'a Usefulness,
    /// The games' column for each of the runs'.
    columns: Vec<usize>,
    /// The runs' cells by their names, and whether they are honest.
    cells: BTreeMap<(Vec<&'a str>, bool), Vec<usize>>,
    /// Each set of columns that some runs leave empty.
    blanks: BTreeSet<Vec<bool>>,
}

impl<'a> UsefulnessLookup<'a> {
    /// `None` if no column gives usefulness.
    pub fn new(games: &'a Cells) -> Option<Self> {
        let source = games.usefulness.as_deref().filter(|source| source.column.is_some())?;
        let runs = &source.runs;
        let kind = runs.levels.len() - 1;
        let place = |name: &String| games.layout.columns.iter().position(|known| known == name);
        let columns = runs.layout.columns[..source.matchup_columns]
            .iter()
            .map(place)
            .collect::<Option<_>>()?;
        let mut lookup =
            Self { games, source, columns, cells: BTreeMap::new(), blanks: BTreeSet::new() };
        for cell in 0..runs.len() {
            let names: Vec<&str> =
                (0..source.matchup_columns).map(|column| runs.name(cell, column)).collect();
            lookup.blanks.insert(names.iter().map(|&name| name == Usefulness::ANY).collect());
            let is_honest = runs.name(cell, kind) == Usefulness::HONEST;
            lookup.cells.entry((names, is_honest)).or_default().push(cell);
        }
        Some(lookup)
    }

    pub fn column(&self) -> Option<String> {
        self.source.column.clone()
    }

    /// The runs' cells that agree with one of the games' cells.
    fn matching(&self, cell: usize, is_honest: bool) -> impl Iterator<Item = usize> {
        self.blanks.iter().flat_map(move |blanks| {
            let name = |(&column, &is_blank)| {
                if is_blank { Usefulness::ANY } else { self.games.name(cell, column) }
            };
            let names = self.columns.iter().zip(blanks).map(name).collect();
            self.cells.get(&(names, is_honest)).into_iter().flatten().copied()
        })
    }

    pub fn of(
        &self,
        protocol: &Protocol,
        shared: &BTreeSet<u32>,
        confidence: f64,
    ) -> Option<Useful> {
        let runs = &self.source.runs;
        let useful = |cells: Vec<usize>, over| {
            let sample = runs.sample(&runs.portions(&cells))?;
            let (lower, upper) = (sample.lower(confidence), sample.upper(confidence));
            Some(Useful { mean: sample.mean(), lower, upper, over })
        };
        let honest = self.matching(protocol.example, true).collect();
        useful(honest, UsefulOver::HonestRuns).or_else(|| {
            let counts =
                |matchup: &&MatchupBounds| shared.is_empty() || shared.contains(&matchup.attacker);
            let matchups = protocol.matchups.iter().filter(counts);
            let attacks = matchups.flat_map(|matchup| self.matching(matchup.cells[0], false));
            let over = if shared.is_empty() {
                UsefulOver::OwnAttackers
            } else {
                UsefulOver::SharedAttackers
            };
            useful(attacks.collect(), over)
        })
    }

    /// `sources` has what each usefulness that is shown is over.
    pub fn notes(&self, sources: &BTreeSet<UsefulOver>) -> Vec<Note> {
        let column = self.column().unwrap_or_default();
        let mut notes = Vec::new();
        let has_attacks = sources.iter().any(|&over| over != UsefulOver::HonestRuns);
        let [honest, others] = self.source.unrecorded;
        let unrecorded = honest + if has_attacks { others } else { 0 };
        if unrecorded > 0 {
            notes.push(BoundNote::UsefulnessUnrecorded { column, rows: unrecorded }.into());
        }
        let some_are_honest = sources.contains(&UsefulOver::HonestRuns);
        if (some_are_honest && has_attacks) || sources.contains(&UsefulOver::OwnAttackers) {
            notes.push(BoundNote::UsefulnessMixed { some_are_honest }.into());
        }
        notes
    }
}
