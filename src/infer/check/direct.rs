//! Direct comparisons of two levels, a and b, from their wins W and losses L.
//!
//! Levels of one side are compared within strata by the Cochran-Mantel-Haenszel statistic, and
//! the players of a pool on their games against each other:
//!
//! ```text
//! z = Σ (W_a L_b − L_a W_b) / N  /  √Σ n_a n_b W L / (N² (n − 1))      z = (W_a − L_a) / √n
//! ```
//!
//! Where something else gives a level o logits, its wins count e^−o, or for o below zero its
//! losses count e^o. That leaves the odds that it has without the offset, and the evidence of
//! fewer games. n is the games so discounted and N the games as played, since a divisor that
//! depends on who won would bias the sum. With no offsets the two are equal.

use std::hint::select_unpredictable;

use rayon::prelude::*;

use super::strata::Strata;
use crate::model::{Fitted, Term};
use crate::solve::lanes::{Lanes, WIDTH};
use crate::vectorised::vectorised;

/// An offset below this is rounding error.
const NO_OFFSET: f64 = 1e-9;

const FEW_LEVELS: usize = 300;

/// How a level fared against one that is rated higher.
pub struct DirectComparison {
    pub level: usize,
    pub rival: usize,
    pub games: f64,
    pub share: f64,
    pub rival_share: f64,
    pub z: f64,
    /// Whether any games were discounted for an offset.
    pub adjusted: bool,
}

/// One level's discounted wins and losses.
#[derive(Clone, Copy, Default)]
struct DiscountedRecord {
    wins: f64,
    losses: f64,
    played: f64,
    adjusted: bool,
}

impl DiscountedRecord {
    /// Adds a cell's games for blue if `sign` is 1, and for red if it is −1.
    #[inline]
    fn add(&mut self, fit: &Fitted, cell: usize, sign: f64, blue_offset: f64) {
        let [mut wins, mut ties, mut losses] = fit.unbalanced(cell);
        self.played += wins + ties + losses;
        if blue_offset.abs() > NO_OFFSET {
            let half = (-blue_offset.abs() / 2.0).exp();
            ties *= half;
            wins *= if blue_offset > 0.0 { half * half } else { 1.0 };
            losses *= if blue_offset < 0.0 { half * half } else { 1.0 };
            self.adjusted = true;
        }
        if sign < 0.0 {
            std::mem::swap(&mut wins, &mut losses);
        }
        self.wins += wins + ties / 2.0;
        self.losses += losses + ties / 2.0;
    }

    /// The record as that of a pool's player against one rival.
    fn against(&self, level: usize, rival: usize) -> DirectComparison {
        DirectComparison {
            level,
            rival,
            games: self.played,
            share: self.wins / self.games(),
            rival_share: self.losses / self.games(),
            z: (self.wins - self.losses) / self.games().sqrt(),
            adjusted: self.adjusted,
        }
    }

    fn games(&self) -> f64 {
        self.wins + self.losses
    }
}

fn is_below(rating: f64, other: f64) -> bool {
    rating < other - 1e-9
}

/// The players of a pool who beat a higher-rated one with a z above `least_z`. The offset is
/// all of the prediction but their two ratings: the advantage, covariates and other terms.
pub fn head_to_head(
    fit: &Fitted,
    term: &Term,
    ratings: &[f64],
    least_z: f64,
) -> Vec<DirectComparison> {
    let players = |cell: usize| [0, 1].map(|position| term.cell_levels[position][cell] as usize);
    let mut as_lower = vec![Vec::new(); ratings.len()];
    for cell in fit.counts.played() {
        let [a, b] = players(cell);
        if is_below(ratings[a], ratings[b]) || is_below(ratings[b], ratings[a]) {
            as_lower[if ratings[a] < ratings[b] { a } else { b }].push(cell as u32);
        }
    }
    let compare = |records: &mut Vec<DiscountedRecord>, (level, cells): (usize, &Vec<u32>)| {
        let rival_in = |cell: u32| players(cell as usize).iter().sum::<usize>() - level;
        for &cell in cells {
            let [a, b] = players(cell as usize);
            let offset = fit.point.eta[cell as usize] - (ratings[a] - ratings[b]);
            let sign = if a == level { 1.0 } else { -1.0 };
            records[rival_in(cell)].add(fit, cell as usize, sign, offset);
        }
        let mut found = Vec::new();
        for rival in cells.iter().map(|&cell| rival_in(cell)) {
            let record = std::mem::take(&mut records[rival]);
            if record.wins - record.losses > least_z * record.games().sqrt() {
                found.push(record.against(level, rival));
            }
        }
        found
    };
    let levels = as_lower.par_iter().enumerate();
    levels
        .map_init(|| vec![DiscountedRecord::default(); ratings.len()], compare)
        .flatten_iter()
        .collect()
}

/// The Mantel-Haenszel sums of one pair of levels.
#[derive(Clone, Copy, Default)]
struct PairSums {
    played: f64,
    weight: f64,
    weighted_share: f64,
    weighted_rival_share: f64,
    variance: f64,
    adjusted: bool,
}

impl PairSums {
    #[inline]
    fn add(&mut self, own: &DiscountedRecord, rival: &DiscountedRecord) {
        let played = own.played + rival.played;
        let weight = own.games() * rival.games() / played;
        let wins = own.wins + rival.wins;
        let losses = own.losses + rival.losses;
        self.played += played;
        self.weight += weight;
        self.weighted_share += own.wins * rival.games() / played;
        self.weighted_rival_share += rival.wins * own.games() / played;
        self.variance += weight * wins * losses / (played * (wins + losses - 1.0).max(1.0));
        self.adjusted |= own.adjusted || rival.adjusted;
    }

    fn comparison(&self, level: usize, rival: usize) -> DirectComparison {
        DirectComparison {
            level,
            rival,
            games: self.played,
            share: self.weighted_share / self.weight,
            rival_share: self.weighted_rival_share / self.weight,
            z: (self.weighted_share - self.weighted_rival_share) / self.variance.sqrt(),
            adjusted: self.adjusted,
        }
    }
}

/// A level's record in one stratum.
#[derive(Clone, Copy, Default)]
struct StratumEntry {
    level: usize,
    record: DiscountedRecord,
    /// Where the next stratum's entries start.
    stratum_end: usize,
}

/// Makes the entries of one stratum after another.
struct StratumReader<'a> {
    fit: &'a Fitted,
    term: &'a Term,
    strata: &'a Strata<'a>,
    entries: Vec<StratumEntry>,
    /// Where each level was last put among the entries.
    places: Vec<usize>,
}

impl<'a> StratumReader<'a> {
    fn new(fit: &'a Fitted, term: &'a Term, strata: &'a Strata) -> Self {
        Self { fit, term, strata, entries: Vec::new(), places: vec![0; term.labels.len()] }
    }

    /// One entry for each level that these cells have.
    fn read(&mut self, stratum: &[u32]) -> &mut [StratumEntry] {
        let Self { fit, term, strata, .. } = *self;
        let centre = if strata.has_offsets() { mean_offset(fit, strata, stratum) } else { 0.0 };
        self.entries.clear();
        for cell in stratum.iter().map(|&cell| cell as usize) {
            let level = term.cell_levels[0][cell] as usize;
            let place = &mut self.places[level];
            if self.entries.get(*place).is_none_or(|entry| entry.level != level) {
                *place = self.entries.len();
                self.entries.push(StratumEntry { level, ..StratumEntry::default() });
            }
            self.entries[*place].record.add(fit, cell, term.sign(), strata.offset(cell) - centre);
        }
        &mut self.entries
    }
}

/// With few levels, every pair's sums fit in the cache, and the strata can pass by once.
fn all_pairs(
    fit: &Fitted,
    term: &Term,
    strata: &Strata,
    ratings: &[f64],
) -> impl Iterator<Item = DirectComparison> {
    let levels = ratings.len();
    let mut sums = vec![PairSums::default(); levels * levels];
    let mut reader = StratumReader::new(fit, term, strata);
    for stratum in strata.iter() {
        let entries = reader.read(stratum);
        for (place, first) in entries.iter().enumerate() {
            for second in &entries[place + 1..] {
                let is_lower = ratings[first.level] < ratings[second.level];
                let (own, rival) = select_unpredictable(is_lower, (first, second), (second, first));
                sums[own.level * levels + rival.level].add(&own.record, &rival.record);
            }
        }
    }
    let met = sums.into_iter().enumerate().filter(|(_, sums)| sums.played > 0.0);
    met.map(move |(pair, sums)| sums.comparison(pair / levels, pair % levels))
}

fn mean_offset(fit: &Fitted, strata: &Strata, stratum: &[u32]) -> f64 {
    let mut games = 0.0;
    let mut total = 0.0;
    for cell in stratum.iter().map(|&cell| cell as usize) {
        games += fit.counts.games(cell);
        total += fit.counts.games(cell) * strata.offset(cell);
    }
    total / games
}

/// One level's sums against every other. Only those that it met are visited and cleared.
struct Rivals {
    sums: Vec<PairSums>,
    met: Vec<usize>,
}

impl Rivals {
    fn new(levels: usize) -> Self {
        Self { sums: vec![PairSums::default(); levels], met: Vec::new() }
    }

    fn add(&mut self, own: &StratumEntry, rival: &StratumEntry) {
        let sums = &mut self.sums[rival.level];
        if sums.played == 0.0 {
            self.met.push(rival.level);
        }
        sums.add(&own.record, &rival.record);
    }

    fn drain(&mut self, level: usize) -> impl Iterator<Item = DirectComparison> {
        let Self { sums, met } = self;
        met.drain(..).map(move |rival| std::mem::take(&mut sums[rival]).comparison(level, rival))
    }
}

/// The sums of two levels, from the places of their entries.
fn pair_sums(entries: &[StratumEntry], own: &[usize], rival: &[usize]) -> PairSums {
    let mut sums = PairSums::default();
    let mut rival = rival.iter().map(|&place| &entries[place]).peekable();
    for own in own.iter().map(|&place| &entries[place]) {
        while rival.next_if(|other| other.stratum_end < own.stratum_end).is_some() {}
        if let Some(other) = rival.next_if(|other| other.stratum_end == own.stratum_end) {
            sums.add(&own.record, &other.record);
        }
    }
    sums
}

/// The levels of a one-sided term that did better than a higher-rated one with a z above `least_z`.
pub fn like_for_like(
    fit: &Fitted,
    term: &Term,
    strata: &Strata,
    ratings: &[f64],
    least_z: f64,
) -> Vec<DirectComparison> {
    let is_reversed = |comparison: &DirectComparison| {
        comparison.z > least_z && is_below(ratings[comparison.level], ratings[comparison.rival])
    };
    let pairs: usize =
        strata.iter().map(|stratum| stratum.len().min(ratings.len()).pow(2) / 2).sum();
    if ratings.len() <= FEW_LEVELS && pairs <= 4 * fit.design().cells {
        return all_pairs(fit, term, strata, ratings).filter(is_reversed).collect();
    }
    let mut entries = Vec::new();
    let mut reader = StratumReader::new(fit, term, strata);
    for stratum in strata.iter() {
        let own = reader.read(stratum);
        if own.len() > 1 {
            own.sort_unstable_by(|a, b| ratings[a.level].total_cmp(&ratings[b.level]));
            let stratum_end = entries.len() + own.len();
            entries.extend(own.iter().map(|entry| StratumEntry { stratum_end, ..*entry }));
        }
    }
    let mut places = vec![Vec::new(); ratings.len()];
    for (place, entry) in entries.iter().enumerate() {
        places[entry.level].push(place);
    }
    let strata = || entries.chunk_by(|a, b| a.stratum_end == b.stratum_end);
    if Screen::suits(ratings.len(), strata().count(), entries.len()) {
        let mut screen = Screen::new(ratings, strata().count());
        for (stratum, members) in strata().enumerate() {
            for StratumEntry { level, record, .. } in members {
                screen.set(stratum, *level, [record.wins, record.losses, record.played]);
            }
        }
        let exactly = |(level, rival): (usize, usize)| {
            pair_sums(&entries, &places[level], &places[rival]).comparison(level, rival)
        };
        return screen.pairs(least_z).into_par_iter().map(exactly).filter(is_reversed).collect();
    }
    let compare = |rivals: &mut Rivals, level: usize| -> Vec<DirectComparison> {
        for &place in &places[level] {
            let own = &entries[place];
            for rival in &entries[place + 1..own.stratum_end] {
                rivals.add(own, rival);
            }
        }
        rivals.drain(level).filter(is_reversed).collect()
    };
    let levels = (0..ratings.len()).into_par_iter();
    levels.map_init(|| Rivals::new(ratings.len()), compare).flatten_iter().collect()
}

/// Where most levels play in most strata, the Mantel-Haenszel statistic of every pair at
/// once, in vector lanes. It only picks out the pairs that are worth a closer look.
pub struct Screen {
    /// The levels from the lowest rated, and each one's place in that order.
    order: Vec<usize>,
    places: Vec<usize>,
    strata: usize,
    /// Wins, losses and games as played: for each group of places, then for each stratum.
    records: Vec<[Lanes; 3]>,
}

impl Screen {
    pub fn suits(levels: usize, strata: usize, records: usize) -> bool {
        levels >= WIDTH && strata > 0 && 3 * records >= levels * strata
    }

    pub fn new(ratings: &[f64], strata: usize) -> Self {
        let mut order: Vec<usize> = (0..ratings.len()).collect();
        order.sort_by(|&a, &b| ratings[a].total_cmp(&ratings[b]));
        let mut places = vec![0; order.len()];
        for (place, &level) in order.iter().enumerate() {
            places[level] = place;
        }
        let records = vec![Default::default(); order.len().div_ceil(WIDTH) * strata];
        Self { order, places, strata, records }
    }

    pub fn set(&mut self, stratum: usize, level: usize, record: [f64; 3]) {
        let place = self.places[level];
        for (lanes, value) in
            self.records[place / WIDTH * self.strata + stratum].iter_mut().zip(record)
        {
            lanes.0[place % WIDTH] = value;
        }
    }

    fn group(&self, group: usize) -> &[[Lanes; 3]] {
        &self.records[group * self.strata..][..self.strata]
    }

    /// One level's statistic against a group of rivals.
    #[inline(always)]
    fn statistics(own: &[(usize, [f64; 3])], rivals: &[[Lanes; 3]]) -> Lanes {
        let mut lead = Lanes::default();
        let mut variance = Lanes::default();
        for &(stratum, [wins, losses, played]) in own {
            let [rival_wins, rival_losses, rival_played] = rivals[stratum];
            let all_wins = rival_wins + Lanes::splat(wins);
            let all_losses = rival_losses + Lanes::splat(losses);
            let all_played = rival_played + Lanes::splat(played);
            let free =
                (all_wins + all_losses).map(|games| if games > 2.0 { games - 1.0 } else { 1.0 });
            let scale = Lanes::splat(1.0) / (all_played * all_played * free);
            lead += (rival_losses * wins - rival_wins * losses) * (all_played * free) * scale;
            variance +=
                (rival_wins + rival_losses) * (wins + losses) * (all_wins * all_losses) * scale;
        }
        lead / variance.map(f64::sqrt)
    }

    /// Each level with the higher-rated rivals against which its statistic may be above `least_z`.
    pub fn pairs(&self, least_z: f64) -> Vec<(usize, usize)> {
        let of_place = |place: usize| {
            let records = self
                .group(place / WIDTH)
                .iter()
                .map(|record| record.map(|lanes| lanes.0[place % WIDTH]));
            let own: Vec<(usize, [f64; 3])> =
                records.enumerate().filter(|(_, [.., played])| *played > 0.0).collect();
            let mut pairs = Vec::new();
            for group in place / WIDTH..self.order.len().div_ceil(WIDTH) {
                let statistics = vectorised(
                    #[inline(always)]
                    || Self::statistics(&own, self.group(group)),
                );
                for (rival, z) in (group * WIDTH..self.order.len()).zip(statistics.0) {
                    if rival > place && z > least_z - 1e-6 {
                        pairs.push((self.order[place], self.order[rival]));
                    }
                }
            }
            pairs
        };
        (0..self.order.len()).into_par_iter().flat_map_iter(of_place).collect()
    }
}
