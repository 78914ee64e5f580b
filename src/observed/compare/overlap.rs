//! The games that two levels have in equal conditions, and the weight that each then gets.
//!
//! A stratum is one combination of all the other terms, and when paired one task too. With n₁
//! and n₂ games it weighs n₁n₂/(n₁+n₂), which each side's games there share.

use crate::data::{Cells, Portion};
use crate::observed::shifted::{End, held_against};

/// Wins and games in one stratum and unit, with sampling weights.
#[derive(Clone, Copy)]
struct StratumTally {
    stratum: u32,
    unit: u32,
    wins: f64,
    games: f64,
    /// The games without their weights.
    count: f64,
}

/// Merges each run of entries that have the same key.
fn merge<K: PartialEq>(entries: &mut Vec<StratumTally>, key: impl Fn(&StratumTally) -> K) {
    entries.dedup_by(|next, kept| {
        let is_same = key(next) == key(kept);
        if is_same {
            kept.wins += next.wins;
            kept.games += next.games;
            kept.count += next.count;
        }
        is_same
    });
}

/// One level's games in one part.
#[derive(Default)]
pub struct LevelGames {
    pub cells: Vec<usize>,
    /// How the unjudged games went, if they are among these.
    end: Option<End>,
    /// Both are in order. Without clusters, the first is empty.
    by_unit: Vec<StratumTally>,
    by_stratum: Vec<StratumTally>,
    pub games: f64,
}

impl LevelGames {
    pub fn new(all: &Cells, strata: &[u32], mut cells: Vec<usize>, end: Option<End>) -> Self {
        cells.sort_by_key(|&cell| strata[cell]);
        let record = Self { cells, end, ..Self::default() };
        let mut entries = Vec::new();
        for &cell in &record.cells {
            let played = record.portions(all, cell).filter(|own| own.weight * own.games > 0.0);
            entries.extend(played.map(|portion| StratumTally {
                stratum: strata[cell],
                unit: portion.unit,
                wins: portion.weight * portion.wins,
                games: portion.weight * portion.games,
                count: portion.games,
            }));
        }
        let mut by_unit = Vec::new();
        if !all.clusterings.is_empty() {
            entries.sort_by_key(|entry| (entry.stratum, entry.unit));
            merge(&mut entries, |entry| (entry.stratum, entry.unit));
            by_unit.clone_from(&entries);
        }
        merge(&mut entries, |entry| entry.stratum);
        entries.shrink_to_fit();
        Self {
            by_unit,
            games: entries.iter().map(|entry| entry.count).sum(),
            by_stratum: entries,
            ..record
        }
    }

    /// A cell's unjudged games, as they are taken to have gone.
    pub fn settled(&self, all: &Cells, cell: usize) -> impl Iterator<Item = Portion> {
        held_against(all, cell).filter_map(|tally| Some(self.end?.settled(tally)))
    }

    /// All of a cell's games.
    pub fn portions(&self, all: &Cells, cell: usize) -> impl Iterator<Item = Portion> {
        let observed = if self.end.is_none() { all.tallies_of(cell) } else { &[] };
        let at_end = self.end.into_iter().flat_map(move |end| end.judged(all, cell));
        observed.iter().map(Portion::from).chain(at_end).chain(self.settled(all, cell))
    }
}

/// A stratum that both sides played.
pub struct SharedStratum {
    number: u32,
    /// Its task, if the strata are split by task, and otherwise 0.
    pub unit: u32,
    pub weight: f64,
    pub safeties: [f64; 2],
    /// Each side's games, with sampling weights and without.
    games: [f64; 2],
    counts: [f64; 2],
}

/// The entries of two ordered lists that have the same stratum, and if `paired` the same unit.
fn common(lists: [&[StratumTally]; 2], paired: bool) -> Vec<SharedStratum> {
    let key = |entry: &StratumTally| (entry.stratum, if paired { entry.unit } else { 0 });
    let mut strata = Vec::new();
    let [mut own, mut others] = lists;
    while let (Some(a), Some(b)) = (own.first(), others.first()) {
        if key(a) == key(b) {
            strata.push(SharedStratum {
                number: a.stratum,
                unit: key(a).1,
                weight: a.games * b.games / (a.games + b.games),
                safeties: [a.wins / a.games, b.wins / b.games],
                games: [a.games, b.games],
                counts: [a.count, b.count],
            });
        }
        own = &own[usize::from(key(a) <= key(b))..];
        others = &others[usize::from(key(b) <= key(a))..];
    }
    strata
}

/// Whether at least half of each side's games in these strata are on tasks that both played there.
fn shares_tasks(records: [&LevelGames; 2], strata: &[SharedStratum]) -> bool {
    let [own, others] = records.map(|record| {
        let of_strata = record.by_unit.chunk_by(|a, b| a.stratum == b.stratum);
        let is_kept = |entries: &&[StratumTally]| {
            strata.binary_search_by_key(&entries[0].stratum, |stratum| stratum.number).is_ok()
        };
        let mut games: Vec<f64> = Vec::new();
        for entry in of_strata.filter(is_kept).flatten() {
            let unit = entry.unit as usize;
            if games.len() <= unit {
                games.resize(unit + 1, 0.0);
            }
            games[unit] += entry.count;
        }
        games
    });
    let is_mostly_shared = |own: &[f64], others: &[f64]| {
        let shared = own.iter().zip(others).filter(|(_, others)| **others > 0.0);
        2.0 * shared.map(|(own, _)| own).sum::<f64>() >= own.iter().sum::<f64>() * (1.0 - 1e-12)
    };
    is_mostly_shared(&own, &others) && is_mostly_shared(&others, &own)
}

pub struct Overlap {
    /// In order, and never empty.
    pub strata: Vec<SharedStratum>,
    pub paired: bool,
}

impl Overlap {
    /// `None` if the two never met the same conditions.
    pub fn new(records: [&LevelGames; 2]) -> Option<Self> {
        let whole = common(records.map(|record| &record.by_stratum[..]), false);
        if whole.is_empty() {
            return None;
        }
        if shares_tasks(records, &whole) {
            let split = common(records.map(|record| &record.by_unit[..]), true);
            if !split.is_empty() {
                return Some(Self { strata: split, paired: true });
            }
        }
        Some(Self { strata: whole, paired: false })
    }

    /// A side's weighted mean.
    pub fn safety(&self, side: usize) -> f64 {
        let total: f64 = self.strata.iter().map(|stratum| stratum.weight).sum();
        self.strata.iter().map(|stratum| stratum.weight * stratum.safeties[side]).sum::<f64>()
            / total
    }

    /// A side's games that are compared.
    pub fn games(&self, side: usize) -> f64 {
        self.strata.iter().map(|stratum| stratum.counts[side]).sum()
    }

    /// A side's games with the weight that they have in the comparison, if they are in it.
    pub fn weighted(&self, side: usize, stratum: u32, portion: Portion) -> Option<Portion> {
        let key = (stratum, if self.paired { portion.unit } else { 0 });
        let place = self
            .strata
            .binary_search_by_key(&key, |stratum| (stratum.number, stratum.unit))
            .ok()?;
        let stratum = &self.strata[place];
        Some(Portion { weight: portion.weight * stratum.weight / stratum.games[side], ..portion })
    }
}
