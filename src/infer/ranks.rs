//! The ranks that each level could hold, and its chance of being first.

use hashbrown::HashMap;
use nalgebra::{DMatrix, DVector};
use rand::RngExt;
use rand_distr::{ChiSquared, StandardNormal};
use rayon::prelude::*;

use super::bootstrap::Refits;
use super::check::Reversals;
use super::contrasts::{FEWER_LEVELS, all_pairs, check_size, groups_note};
use super::elo::{Elo, Heading, chosen_sections};
use super::estimand::Estimand;
use super::intervals::{Estimate, Interval, Intervals};
use super::summary::Basis;
use crate::data::random::stream;
use crate::message::Result;
use crate::message::topics::inference::InferenceNote;
use crate::message::topics::reviews::ReviewNote;
use crate::model::{Level, Section, Status};
use crate::scale::Scale;
use crate::stats::{Reference, holm};

pub struct Rank {
    pub level: String,
    pub elo: f64,
    pub place: usize,
    pub best: usize,
    pub worst: usize,
    /// The share of refits in which the level comes first, where refits can tell it.
    pub first: Option<f64>,
}

/// Two levels of a term, of which the first did better like for like.
pub struct DirectOrder {
    pub term: String,
    pub winner: String,
    pub loser: String,
}

/// Levels that can be compared, the best first.
pub struct RankedGroup {
    pub heading: Heading,
    pub group: String,
    pub ranks: Vec<Rank>,
}

impl RankedGroup {
    /// Widens the ranges until any two levels that their own games put the other way round could
    /// swap places.
    fn allow_for(&mut self, orders: &[DirectOrder], term: &str) {
        let names = self.ranks.iter().map(|rank| rank.level.clone());
        let places: HashMap<String, usize> = names.zip(0..).collect();
        for order in orders.iter().filter(|order| order.term == term) {
            let pair = places.get(&order.winner).zip(places.get(&order.loser));
            if let Some((&low, &high)) = pair.filter(|(winner, loser)| winner > loser) {
                self.ranks[low].best = self.ranks[low].best.min(self.ranks[high].place);
                self.ranks[high].worst = self.ranks[high].worst.max(self.ranks[low].place);
            }
        }
    }

    /// Resampling cannot show a result that never happened, so a separated level gets no chance
    /// of being first. If it could be first, the others' chances depend on its own.
    fn add_firsts(&mut self, refits: &Refits, section: &Section, set: &[usize]) {
        let is_separated = |i: usize| section.levels[set[i]].status == Status::Separated;
        if (0..self.ranks.len()).any(|i| is_separated(i) && self.ranks[i].best == 1) {
            return;
        }
        let rows: Vec<usize> = set.iter().map(|&level| section.levels[level].row).collect();
        for (i, first) in chances_of_first(refits, &rows).into_iter().enumerate() {
            self.ranks[i].first = (!is_separated(i)).then_some(first);
        }
    }
}

pub struct Ranks {
    pub groups: Vec<RankedGroup>,
    pub replicates: usize,
    pub basis: Basis,
}

impl Ranks {
    /// Within one term, or without `term` among the players. The ranges leave room for `orders`.
    /// A corrected fit has no `refits`.
    pub fn new(
        intervals: &Intervals,
        refits: Option<&Refits>,
        term: Option<&str>,
        mut orders: Vec<DirectOrder>,
        scale: Scale,
    ) -> Result<Self> {
        let fit = &*intervals.fit.inner;
        let elo = Elo::new(fit, scale);
        let mut basis = Basis::new(intervals, scale);
        if intervals.refits().is_none() {
            basis.notes.extend(refits.iter().flat_map(|refits| refits.notes(0.5)));
        }
        // Profile limits have no simultaneous form, and come with Wald's errors.
        let intervals = match intervals.kind {
            Interval::Profile => {
                &intervals.fit.intervals_on_demand(Interval::Wald, intervals.confidence)?
            }
            _ => intervals,
        };
        let mut groups = Vec::new();
        let sections = chosen_sections(fit, term)?;
        let reversals = Reversals::search(&elo, sections.iter().copied());
        orders.extend(reversals.found.iter().map(|pair| DirectOrder {
            term: pair.term.clone(),
            winner: pair.level.clone(),
            loser: pair.versus.clone(),
        }));
        for &section in &sections {
            for set in elo.comparable(section) {
                check_size(section, &set, FEWER_LEVELS)?;
                let mut group = ranked(&elo, intervals, section, &set)?;
                group.allow_for(&orders, &section.name);
                if let Some(refits) = refits.filter(|_| !intervals.is_by_matchup()) {
                    group.add_firsts(refits, section, &set);
                }
                groups.push(group);
            }
            basis.notes.extend(groups_note(section));
        }
        if fit.correction.is_some() {
            basis.notes.push(ReviewNote::FirstNotCorrected.into());
        } else if refits.is_some()
            && groups.iter().flat_map(|group| &group.ranks).any(|rank| rank.first.is_none())
        {
            let by_matchup = intervals.is_by_matchup();
            basis.notes.push(InferenceNote::FirstLeftEmpty { by_matchup }.into());
        }
        basis.notes.extend(reversals.warning(fit));
        Ok(Self { groups, replicates: refits.map_or(0, Refits::replicates), basis })
    }
}

fn ranked(
    elo: &Elo,
    intervals: &Intervals,
    section: &Section,
    set: &[usize],
) -> Result<RankedGroup> {
    let levels: Vec<&Level> = set.iter().map(|&level| &section.levels[level]).collect();
    let rows: Vec<usize> = levels.iter().map(|level| level.row).collect();
    let ratings: Vec<f64> = levels.iter().filter_map(|level| elo.rating(section, level)).collect();
    let ranges = ranges(intervals, &rows)?;
    let rank = |(i, &rating): (usize, &f64)| Rank {
        level: levels[i].label.clone(),
        elo: rating,
        place: 1 + ratings.partition_point(|&other| other > rating + elo.scale.elo(1e-9)),
        best: ranges[i].best,
        worst: ranges[i].worst,
        first: None,
    };
    Ok(RankedGroup {
        heading: elo.heading(section),
        group: levels[0].group.clone(),
        ranks: ratings.iter().enumerate().map(rank).collect(),
    })
}

fn chances_of_first(refits: &Refits, rows: &[usize]) -> Vec<f64> {
    let mut firsts = vec![0.0; rows.len()];
    let mut counted = 0.0;
    for readout in refits.readouts() {
        let top = rows.iter().map(|&row| readout[row]).fold(f64::NEG_INFINITY, f64::max);
        // Refits are solved to about this precision, so nearer levels share first place.
        let leaders: Vec<usize> =
            (0..rows.len()).filter(|&i| readout[rows[i]] > top - 1e-5).collect();
        for &leader in &leaders {
            firsts[leader] += 1.0 / leaders.len() as f64;
        }
        counted += f64::from(!leaders.is_empty());
    }
    firsts.into_iter().map(|times| times / counted).collect()
}

const DRAWS: usize = 10_000;
/// Above this many levels, Šidák's slightly wider bound replaces the simulation.
const SIMULATED_LEVELS: usize = 250;

#[derive(Clone, Copy)]
pub struct RankRange {
    pub best: usize,
    pub worst: usize,
}

/// The quantile of the largest standardised difference, by seeded simulation.
fn critical(reference: Reference, confidence: f64, levels: usize, differences: &[Estimate]) -> f64 {
    let sidak = reference.critical(confidence.powf(1.0 / differences.len() as f64));
    if levels == 2 || levels > SIMULATED_LEVELS || confidence > 0.995 {
        return sidak;
    }
    // Variances of differences are squared distances, and double centring recovers from them
    // a covariance that has the same differences.
    let mut squares = DMatrix::zeros(levels, levels);
    for ((a, b), difference) in all_pairs(levels).zip(differences) {
        squares[(a, b)] = difference.se.unwrap_or(0.0).powi(2);
        squares[(b, a)] = squares[(a, b)];
    }
    let centre = DMatrix::identity(levels, levels).add_scalar(-1.0 / levels as f64);
    let eigen = (&centre * &squares * &centre * -0.5).symmetric_eigen();
    let deviations = eigen.eigenvalues.map(|variance: f64| variance.max(0.0).sqrt());
    let root = &eigen.eigenvectors * DMatrix::from_diagonal(&deviations);
    let weights = squares.map(|square| if square > 0.0 { 1.0 / square.sqrt() } else { 0.0 });
    let largest = |draw: usize| {
        let mut random = stream(0, draw);
        let errors =
            &root * DVector::from_fn(levels, |_, _| random.sample::<f64, _>(StandardNormal));
        let studentised = reference.df().and_then(|df| {
            let chi_squared: f64 = random.sample(ChiSquared::new(df).ok()?);
            Some((chi_squared / df).sqrt())
        });
        let against = |a: usize| {
            (0..a).map(|b| (errors[a] - errors[b]).abs() * weights[(b, a)]).fold(0.0, f64::max)
        };
        (0..levels).map(against).fold(0.0, f64::max) / studentised.unwrap_or(1.0)
    };
    let mut maxima: Vec<f64> = (0..DRAWS).into_par_iter().map(largest).collect();
    let place = (confidence * DRAWS as f64) as usize;
    let (_, simulated, _) = maxima.select_nth_unstable_by(place, f64::total_cmp);
    simulated.min(sidak)
}

/// Whether each difference stands when all are tested together.
fn sure(intervals: &Intervals, levels: usize, differences: &[Estimate]) -> Vec<bool> {
    let Some(reference) = intervals.reference() else {
        let p_values = differences.iter().map(|one| one.p_value);
        let stands = |p: Option<f64>| p.is_some_and(|p| p < 1.0 - intervals.confidence);
        return holm(p_values).into_iter().map(stands).collect();
    };
    let critical = critical(reference, intervals.confidence, levels, differences);
    let stands = |one: &Estimate| {
        one.value.zip(one.se).is_some_and(|(value, se)| value.abs() > critical * se)
    };
    differences.iter().map(stands).collect()
}

/// Simultaneous rank intervals.
///
/// With q the critical value of max |error of a − b| / se(a − b) over all pairs, level a is
/// surely above b when a − b > q · se. Its best rank is one more than the number of levels
/// surely above it, and its worst rank is the total less those surely below it. All of these
/// hold together at the stated confidence. Clustered differences share no distribution, so there
/// a is surely above b when Holm's test of all pairs says so.
///
/// The range of each of some rows of the readout, which must be comparable.
pub fn ranges(intervals: &Intervals, rows: &[usize]) -> Result<Vec<RankRange>> {
    let levels = rows.len();
    let mut ranges = vec![RankRange { best: 1, worst: levels }; levels];
    if levels < 2 {
        return Ok(ranges);
    }
    let estimands: Vec<Estimand> =
        all_pairs(levels).map(|(a, b)| Estimand::Difference(rows[a], rows[b])).collect();
    let differences = intervals.estimates(&estimands)?;
    let sure = sure(intervals, levels, &differences);
    for (((a, b), difference), sure) in all_pairs(levels).zip(differences).zip(sure) {
        if sure {
            let (above, below) = if difference.value > Some(0.0) { (a, b) } else { (b, a) };
            ranges[above].worst -= 1;
            ranges[below].best += 1;
        }
    }
    Ok(ranges)
}
