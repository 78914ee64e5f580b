//! How far the true threshold could lie from the one that the honest runs gave.
//!
//! A score flags the honest scores that are strictly above it. The range ends at the lowest
//! honest score whose flagged share is surely within the budget, and at the highest whose share
//! surely reaches it.

use hashbrown::HashMap;

use super::threshold::{HonestScore, Ranking, Threshold};
use crate::data::{AuditRule, Clustering, Honest, Pool};
use crate::stats::{AddedWeight, Sample, Unit};

#[derive(Clone, Copy, Debug)]
pub struct ThresholdRange {
    /// With too few honest runs there is none, and nothing is sure to be audited.
    pub highest: Option<Threshold>,
    pub lowest: Threshold,
    /// The honest runs that add to the allowance.
    pub runs: usize,
    /// Where there is no `highest`, about how many would give one.
    pub runs_needed: Option<f64>,
}

/// One way to divide the honest runs into units.
struct RunClusters {
    of_run: Vec<usize>,
    weights: Vec<f64>,
}

impl RunClusters {
    fn new(clusters: impl Iterator<Item = u32>, run_weights: &[f64]) -> Self {
        let mut places = HashMap::new();
        let mut units = Self { of_run: Vec::new(), weights: Vec::new() };
        for (cluster, weight) in clusters.zip(run_weights) {
            let place = *places.entry(cluster).or_insert(units.weights.len());
            units.weights.resize(places.len(), 0.0);
            units.weights[place] += weight;
            units.of_run.push(place);
        }
        units
    }

    fn flagging(&self, runs: impl Iterator<Item = usize>) -> Vec<Unit> {
        let mut flagged = vec![0.0; self.weights.len()];
        for run in runs {
            flagged[self.of_run[run]] += 1.0;
        }
        let units = flagged.into_iter().zip(&self.weights).filter(|(_, weight)| **weight > 0.0);
        units.map(|(flagged, &weight)| Unit::new(f64::min(flagged / weight, 1.0), weight)).collect()
    }
}

/// A pool's honest scores, from which the share that any threshold flags can be bounded.
struct HonestScores {
    ascending: Vec<HonestScore>,
    ways: Vec<RunClusters>,
    /// What each run adds to the allowance.
    run_weights: Vec<f64>,
}

impl HonestScores {
    fn new(pool: &Pool, rule: AuditRule, clusterings: &[Clustering]) -> Self {
        let ascending = Ranking::new(pool, rule).scores;
        let weight = |run: &Honest| match rule {
            AuditRule::ControlArena => run.scores.len() as f64,
            AuditRule::ControlTower => run.actions,
        };
        let run_weights: Vec<f64> = pool.honest.iter().map(weight).collect();
        let of_clustering = |clustering: &Clustering| {
            let clusters = pool.honest.iter().map(|run| clustering.of_unit[run.cluster as usize]);
            RunClusters::new(clusters, &run_weights)
        };
        let mut ways: Vec<RunClusters> = clusterings.iter().map(of_clustering).collect();
        if ways.is_empty() {
            ways.push(RunClusters {
                of_run: (0..run_weights.len()).collect(),
                weights: run_weights.clone(),
            });
        }
        Self { ascending, ways, run_weights }
    }

    /// The unit that a bound adds weighs one run, however many a task has.
    fn flagged_by(&self, threshold: f64) -> Sample {
        let above = &self.ascending[self.ascending.partition_point(|own| own.score <= threshold)..];
        let ways = self.ways.iter().map(|units| units.flagging(above.iter().map(|own| own.run)));
        let heaviest_run = self.run_weights.iter().copied().fold(0.0, f64::max);
        Sample { ways: ways.collect(), added: AddedWeight::Given(heaviest_run) }
    }
}

impl ThresholdRange {
    /// One for each budget. A pool with no scores has none.
    pub fn of_pool(
        pool: &Pool,
        rule: AuditRule,
        clusterings: &[Clustering],
        budgets: &[f64],
        confidence: f64,
    ) -> Vec<Self> {
        let honest = HonestScores::new(pool, rule, clusterings);
        let runs = honest.run_weights.iter().filter(|&&weight| weight > 0.0).count();
        let mut scores: Vec<f64> = honest.ascending.iter().map(|own| own.score).collect();
        scores.dedup();
        let Some(&top) = scores.last().filter(|_| runs > 0) else { return Vec::new() };
        let strictly_above = |score: f64| Threshold { score, share: 0.0 };
        let range = |&budget: &f64| {
            let passed = |score: f64| honest.flagged_by(score).mirrored();
            let too_many = scores
                .partition_point(|&score| !passed(score).bound().reaches(1.0 - budget, confidence));
            let enough = scores.partition_point(|&score| {
                honest.flagged_by(score).bound().reaches(budget, confidence)
            });
            let highest = scores.get(too_many).copied();
            let times_needed = || passed(top).times_needed(1.0 - budget, confidence);
            Self {
                highest: highest.map(strictly_above),
                lowest: strictly_above(
                    scores[..enough].last().copied().unwrap_or(f64::NEG_INFINITY),
                ),
                runs,
                runs_needed: highest
                    .is_none()
                    .then(times_needed)
                    .flatten()
                    .map(|times| (times * runs as f64).ceil()),
            }
        };
        budgets.iter().map(range).collect()
    }
}
