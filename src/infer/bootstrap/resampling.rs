//! Drawing the counts of each replicate from its own random stream.

use std::borrow::Cow;

use hashbrown::HashMap;
use rand::{Rng, RngExt};
use rand_distr::{Binomial, Poisson};

use super::audited::Audited;
use super::replacement::{AliasTable, ClusterDraws};
use crate::data::random::{RandomStream, fill_in_step, stream};
use crate::data::{TIE, Tally};
use crate::infer::clusters;
use crate::infer::refitting::{RefitSamples, fill_from_counts};
use crate::message::topics::intervals::IntervalError;
use crate::message::words::Named;
use crate::message::{Flag, Result};
use crate::model::Fitted;
use crate::solve::lanes::{CellGames, LaneBatch, Lanes, WIDTH};
use crate::solve::{Counts, Design, chances};

/// From this many games up, independent Poisson weights stand in for the multinomial.
const POISSON_FROM: f64 = 10_000.0;

/// The most Poisson tables that are kept, and the highest mean that gets one.
const MOST_TABLES: usize = 4096;
const HIGHEST_TABLED_MEAN: f64 = 10_000.0;
/// A place past every table.
const NO_TABLE: u16 = u16::MAX;

/// What a bootstrap draws afresh.
///
/// ```
/// let bootstrap = arenafit::Bootstrap::new(500).resample(arenafit::Resample::Parametric);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Resample {
    /// Single games, with replacement.
    Games,
    /// Whole clusters, with replacement.
    Clusters,
    /// Outcomes of the same games, from the fitted model.
    Parametric,
}

impl Named for Resample {
    const NAMES: &'static [(Self, &'static str)] =
        &[(Self::Games, "games"), (Self::Clusters, "clusters"), (Self::Parametric, "parametric")];
}

/// The games of one cell that have one sampling weight.
struct AlikeGames {
    cell: usize,
    games: f64,
    weight: f64,
}

enum ResamplingScheme<'a> {
    /// `draws` games, each worth `worth` so that fractional counts keep their total.
    Multinomial {
        table: AliasTable,
        draws: usize,
        worth: f64,
    },
    /// Each tally's table, where it has one. Tallies of equal count share theirs.
    Poisson {
        tables: Vec<AliasTable>,
        table_of: Vec<u16>,
    },
    Clusters(ClusterDraws<'a>),
    Parametric(Vec<AlikeGames>),
    Audited(Audited<'a>),
}

impl<'a> ResamplingScheme<'a> {
    fn of_games(tallies: &[Tally]) -> Self {
        let games: f64 = tallies.iter().map(|tally| tally.count).sum();
        if games >= POISSON_FROM {
            return Self::poisson(tallies);
        }
        let weights: Vec<f64> = tallies.iter().map(|tally| tally.count).collect();
        let draws = games.round().max(1.0);
        let table = AliasTable::new(&weights, 0);
        Self::Multinomial { table, draws: draws as usize, worth: games / draws }
    }

    fn poisson(tallies: &[Tally]) -> Self {
        let mut tables = Vec::new();
        let mut known = HashMap::new();
        let mut table_for = |mean: f64| {
            if let Some(&place) = known.get(&mean.to_bits()) {
                return place;
            }
            if mean > HIGHEST_TABLED_MEAN || tables.len() >= MOST_TABLES {
                return NO_TABLE;
            }
            let Some(table) = AliasTable::poisson(mean) else { return NO_TABLE };
            let place = tables.len() as u16;
            tables.push(table);
            known.insert(mean.to_bits(), place);
            place
        };
        let table_of = tallies.iter().map(|tally| table_for(tally.count)).collect();
        Self::Poisson { tables, table_of }
    }

    fn of_clusters(fit: &'a Fitted) -> Result<Self> {
        // This refuses a lone cluster.
        clusters::members(fit)?;
        Ok(Self::Clusters(ClusterDraws::new(&fit.cells, fit.tallies().map(|tally| tally.cluster))))
    }

    fn parametric(fit: &Fitted) -> Self {
        let mut tallies: Vec<&Tally> = fit.tallies().collect();
        tallies.sort_by(|a, b| a.cell.cmp(&b.cell).then(a.weight.total_cmp(&b.weight)));
        let alike = tallies.chunk_by(|a, b| a.cell == b.cell && a.weight == b.weight);
        let merged = alike.map(|tallies| AlikeGames {
            cell: tallies[0].cell as usize,
            games: tallies.iter().map(|tally| tally.count).sum(),
            weight: fit.weight(tallies[0]),
        });
        Self::Parametric(merged.collect())
    }
}

pub struct Resampler<'a> {
    fit: &'a Fitted,
    /// Those that the fit sees.
    tallies: Cow<'a, [Tally]>,
    plan: ResamplingScheme<'a>,
    seed: u64,
}

/// Random words are drawn for so many tallies at a time. The numbers of a seed depend on this.
const WORDS: usize = 256;

/// Each random number gives the words of two tallies.
#[inline(always)]
fn word_of(tally: usize, number: u64) -> u32 {
    (number >> (tally % 2 * 32)) as u32
}

#[cold]
fn untabled_poisson(mean: f64, random: &mut RandomStream) -> f64 {
    Poisson::new(mean).map_or(mean, |law| random.sample(law))
}

/// Draws the games of the next tallies in each lane. In a loop of their own, the draws overlap.
/// Those that have no table may be vast, and go to `untabled`, the first last.
#[inline(never)]
fn draw_run(
    tables: &[AliasTable],
    table_of: &[u16],
    tallies: &[Tally],
    streams: &mut [RandomStream; WIDTH],
    drawn: &mut [[i32; WIDTH]; WORDS],
    untabled: &mut Vec<Lanes>,
) {
    let mut numbers = [[0; WIDTH]; WORDS / 2];
    fill_in_step(streams, &mut numbers);
    for (i, (drawn, &table)) in drawn.iter_mut().zip(table_of).enumerate() {
        let Some(table) = tables.get(table as usize) else {
            let draws = streams.each_mut().map(|random| untabled_poisson(tallies[i].count, random));
            untabled.insert(0, Lanes(draws));
            continue;
        };
        for (drawn, &number) in drawn.iter_mut().zip(&numbers[i / 2]) {
            *drawn = table.draw(word_of(i, number)) as i32;
        }
    }
}

/// Plays the games again with the chances that the fit gives them.
fn play_again(fit: &Fitted, alike: &AlikeGames, random: &mut RandomStream, counts: &mut Counts) {
    let mut binomial = |trials: u64, chance: f64| {
        Binomial::new(trials, chance.min(1.0)).map_or(0, |law| random.sample(law))
    };
    let [win, tie, loss] = chances(fit.point.eta[alike.cell], fit.point.tau);
    let whole = alike.games.round().max(1.0) as u64;
    let ties = binomial(whole, tie);
    let wins = binomial(whole - ties, win / (win + loss));
    for (share, drawn) in [(1.0, wins), (TIE, ties), (0.0, whole - ties - wins)] {
        counts.add(alike.cell, share, drawn as f64 * alike.weight * alike.games / whole as f64);
    }
}

impl<'a> Resampler<'a> {
    pub fn new(fit: &'a Fitted, resample: Resample, seed: u64) -> Result<Self> {
        let all = &fit.cells.tallies;
        let sees_all = all.iter().all(|tally| fit.sees(tally));
        let tallies = if sees_all { all.into() } else { Cow::from_iter(fit.tallies().copied()) };
        let clustered = fit.cells.layout.cluster.is_some();
        let plan = match (resample, fit.cells.audited()) {
            (Resample::Clusters, _) if !clustered => {
                return Err(IntervalError::NeedsClusters {
                    flag: Flag::set("resample", "clusters"),
                }
                .into());
            }
            (Resample::Parametric, Some(_)) => {
                return Err(IntervalError::ParametricUnderAudit.into());
            }
            (_, Some(runs)) => {
                ResamplingScheme::Audited(Audited::new(fit, runs, resample == Resample::Clusters)?)
            }
            (Resample::Parametric, None) => ResamplingScheme::parametric(fit),
            (Resample::Clusters, None) => ResamplingScheme::of_clusters(fit)?,
            (Resample::Games, None) if fit.cells.has_units() && !clustered => {
                ResamplingScheme::of_clusters(fit)?
            }
            (Resample::Games, None) => ResamplingScheme::of_games(&tallies),
        };
        Ok(Self { fit, tallies, plan, seed })
    }

    /// Fills the lanes from each tally's number of games in each lane.
    #[inline(always)]
    fn fill_by_tally(
        &self,
        design: &Design,
        batch: &mut LaneBatch,
        mut drawn: impl FnMut(usize, &Tally) -> Lanes,
    ) {
        let (tallies, mut next) = (&self.tallies[..], 0);
        let is_weighted = self.fit.is_weighted();
        let has_ties = design.tie.is_some();
        batch.fill(
            design,
            #[inline(always)]
            move |cell| {
                let mut sums = CellGames::default();
                while let Some(tally) =
                    tallies.get(next).filter(|tally| tally.cell as usize == cell)
                {
                    let mut weighted = drawn(next, tally);
                    if is_weighted {
                        weighted = weighted * self.fit.weight(tally);
                    }
                    sums.wins += weighted * tally.share;
                    sums.games += weighted;
                    if has_ties {
                        sums.ties += weighted * f64::from(tally.share == TIE);
                    }
                    next += 1;
                }
                sums
            },
        );
    }
}

impl RefitSamples for Resampler<'_> {
    fn counts(&self, number: usize) -> Counts {
        let fit = self.fit;
        let mut random = stream(self.seed, number);
        let mut counts = Counts::zeros(fit.design().cells, fit.design().tie.is_some());
        let mut add = |tally: &Tally, games: f64| {
            counts.add(tally.cell as usize, tally.share, games * fit.weight(tally))
        };
        match &self.plan {
            ResamplingScheme::Multinomial { table, draws, worth } => {
                let mut picks = vec![0u32; self.tallies.len()];
                for _ in 0..*draws {
                    picks[table.draw(random.next_u32()) as usize] += 1;
                }
                for (tally, picks) in self.tallies.iter().zip(picks) {
                    add(tally, f64::from(picks) * worth);
                }
            }
            ResamplingScheme::Poisson { tables, table_of } => {
                let mut numbers = [0; WORDS / 2];
                for (i, (tally, &table)) in self.tallies.iter().zip(table_of).enumerate() {
                    if i % WORDS == 0 {
                        numbers.fill_with(|| random.next_u64());
                    }
                    let word = word_of(i, numbers[i % WORDS / 2]);
                    match tables.get(table as usize) {
                        Some(table) => add(tally, f64::from(table.draw(word))),
                        None => add(tally, untabled_poisson(tally.count, &mut random)),
                    }
                }
            }
            ResamplingScheme::Clusters(units) => {
                let copies = units.draw(&mut random);
                for tally in self.tallies.iter() {
                    add(tally, tally.count * copies[tally.cluster as usize]);
                }
            }
            ResamplingScheme::Parametric(groups) => {
                for alike in groups {
                    play_again(fit, alike, &mut random, &mut counts);
                }
            }
            ResamplingScheme::Audited(audited) => audited.draw(&mut random, &mut counts),
        }
        counts
    }

    fn fill(&self, design: &Design, batch: &mut LaneBatch, first: usize) {
        let mut streams: [RandomStream; WIDTH] =
            std::array::from_fn(|lane| stream(self.seed, first + lane));
        match &self.plan {
            ResamplingScheme::Poisson { tables, table_of } => {
                let mut drawn = [[0; WIDTH]; WORDS];
                let mut untabled = Vec::new();
                self.fill_by_tally(
                    design,
                    batch,
                    #[inline(always)]
                    |i, _| {
                        if i % WORDS == 0 {
                            draw_run(
                                tables,
                                &table_of[i..],
                                &self.tallies[i..],
                                &mut streams,
                                &mut drawn,
                                &mut untabled,
                            );
                        }
                        match table_of[i] {
                            NO_TABLE => untabled.pop().unwrap_or_default(),
                            _ => Lanes::widened(&drawn[i % WORDS]),
                        }
                    },
                );
            }
            ResamplingScheme::Clusters(units) => {
                let by_lane = streams.map(|mut random| units.draw(&mut random));
                let of_cluster =
                    |cluster: usize| Lanes(std::array::from_fn(|lane| by_lane[lane][cluster]));
                let copies: Vec<Lanes> = (0..by_lane[0].len()).map(of_cluster).collect();
                self.fill_by_tally(
                    design,
                    batch,
                    #[inline(always)]
                    |_, tally| copies[tally.cluster as usize] * tally.count,
                );
            }
            _ => fill_from_counts(self, design, batch, first),
        }
    }

    fn has_few_games(&self) -> bool {
        let ResamplingScheme::Poisson { tables, table_of } = &self.plan else { return false };
        let most = |i: usize| {
            tables.get(table_of[i] as usize).map_or(f64::INFINITY, |table| table.highest().into())
        };
        let mut first = 0;
        let are_few = |tallies: &[Tally]| {
            first += tallies.len();
            (first - tallies.len()..first).map(most).sum::<f64>() <= u8::MAX.into()
        };
        !self.fit.is_weighted() && self.tallies.chunk_by(|a, b| a.cell == b.cell).all(are_few)
    }

    fn drops_cells(&self) -> bool {
        matches!(self.plan, ResamplingScheme::Clusters(_) | ResamplingScheme::Audited(_))
    }
}
