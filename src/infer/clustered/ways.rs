//! Everything that the `clustered` interval needs of a fit, for each way that it is clustered.

use hashbrown::HashMap;
use rayon::prelude::*;

use super::correction::{Cluster, ClusterSums, Corrector, PerGame};
use super::rarity::Rarity;
use super::{rarity, single_cells};
use crate::data::Clustering;
use crate::infer::clusters::check_count;
use crate::infer::covariance::{Covariance, repeats};
use crate::infer::matchups::{self, MATCHUP, MatchupNumbers};
use crate::interrupt;
use crate::message::topics::intervals::IntervalError;
use crate::message::{Flag, Result};
use crate::model::{Fitted, Section};
use crate::solve::lanes::{Lanes, WIDTH};
use crate::solve::{OuterSum, Sparse, SparseSandwich, densify, dot};
use crate::stats::Reference;
use crate::vectorised::vectorised;

pub struct Way {
    pub name: String,
    pub corrected: Covariance,
    pub floor: Covariance,
    /// Whether the spread of the clusters' own effects could be estimated.
    pub has_effect: bool,
    clusters: Vec<Cluster>,
    /// By row of the readout.
    rarities: HashMap<usize, Rarity>,
}

fn rarities(fit: &Fitted, cells: &[PerGame], clusters: &[Cluster]) -> HashMap<usize, Rarity> {
    let of_section = |section: &Section| -> Vec<(usize, Rarity)> {
        let Some(term) = section.term else { return Vec::new() };
        let floors = rarity::of_levels(fit, &fit.terms[term], cells, clusters);
        let levels = section.levels.iter().zip(floors);
        levels.filter_map(|(level, floor)| Some((level.row, floor?))).collect()
    };
    let sections: Vec<_> = fit.sections.par_iter().map(of_section).collect();
    sections.into_iter().flatten().collect()
}

impl Way {
    fn new(fit: &Fitted, cells: &[PerGame], name: &str, clusters: Vec<Cluster>) -> Result<Self> {
        let (count, params) = (clusters.len(), fit.design().params);
        check_count(name, count)?;
        fit.point.factor.invert();
        let mut scores = OuterSum::empty(count, params);
        let mut effect = TaskEffect::new(count, params);
        // Only one batch of the clusters' vectors is in memory at a time.
        for batch in clusters.chunks(4096.max(32 * params)) {
            let sums = |corrector: &mut Corrector, cluster: &Cluster| {
                interrupt::check()?;
                Ok(corrector.sums(cluster))
            };
            let mut sums: Vec<ClusterSums> = batch
                .par_iter()
                .map_init(|| Corrector::new(fit, cells), sums)
                .collect::<Result<_>>()?;
            let own_scores = sums.iter_mut().map(|own| std::mem::take(&mut own.score)).collect();
            rayon::join(|| scores.add(own_scores), || effect.add(fit, sums));
        }
        let scores = scores.compacted(params);
        effect.exposures = effect.exposures.compacted(params);
        let variance = effect.variance(fit);
        Ok(Self {
            name: name.to_owned(),
            corrected: Covariance::Clusters {
                scores,
                small_sample: 1.0,
                reference: Reference::Normal,
            },
            floor: Covariance::TaskEffect {
                exposures: effect.exposures,
                variance: variance.unwrap_or(0.0),
            },
            has_effect: variance.is_some(),
            rarities: rarities(fit, cells, &clusters),
            clusters,
        })
    }

    fn of_matchups(fit: &Fitted, cells: &[PerGame]) -> Result<Self> {
        let MatchupNumbers { of_cell, count } = MatchupNumbers::new(fit);
        let clusters = Cluster::all(fit, count, |tally| of_cell[tally.cell as usize]);
        if fit.design().tie.is_some() || count < fit.counts.played().count() {
            return Self::new(fit, cells, MATCHUP, clusters);
        }
        let ([corrected, floor], has_effect) =
            single_cells::covariances(fit, cells, clusters.iter().map(|cluster| cluster.rows[0]));
        Ok(Self {
            name: MATCHUP.to_owned(),
            corrected,
            floor,
            has_effect,
            rarities: rarities(fit, cells, &clusters),
            clusters,
        })
    }
}

pub struct Clustered {
    cells: Vec<PerGame>,
    /// One, or two that cross.
    pub ways: Vec<Way>,
}

impl Clustered {
    pub fn new(fit: &Fitted) -> Result<Self> {
        let cells = PerGame::of_cells(fit);
        let mut ways = Vec::new();
        for Clustering { name, names, of_unit } in &fit.cells.clusterings {
            let clusters =
                Cluster::all(fit, names.len(), |tally| of_unit[tally.cluster as usize] as usize);
            ways.push(Way::new(fit, &cells, name, clusters)?);
        }
        if matchups::are_clusters(fit) {
            ways.push(Way::of_matchups(fit, &cells)?);
        }
        if ways.is_empty() {
            return Err(
                IntervalError::NeedsClusters { flag: Flag::set("interval", "clustered") }.into()
            );
        }
        Ok(Self { cells, ways })
    }

    /// For each way, the degrees of freedom of at most eight gradients.
    pub fn degrees(&self, fit: &Fitted, gradients: &[Vec<f64>]) -> Vec<Vec<f64>> {
        self.ways.iter().map(|way| way.degrees(fit, &self.cells, gradients)).collect()
    }

    /// About how many steps the degrees of freedom of one estimand take.
    pub fn work(&self, fit: &Fitted) -> usize {
        let clusters = self.ways.iter().flat_map(|way| &way.clusters);
        let rows: usize = clusters.map(|cluster| cluster.rows.len()).sum();
        rows + self.cells.len() * fit.terms.len() + 4 * fit.design().dense().pow(2)
    }

    /// The floors of a row of the readout, one for each way in which it rarely loses or wins.
    pub fn rarities(&self, row: usize) -> impl Iterator<Item = &Rarity> {
        self.ways.iter().filter_map(move |way| way.rarities.get(&row))
    }
}

impl Way {
    /// Degrees of freedom: in effect, how many clusters an estimand rests on, less one. With c its
    /// gradient, a = Bc, and I_g a cluster's part of the information:
    ///
    /// ```text
    /// h_g = aᵀ I_g a      df = max(1, (cᵀa)² / Σ h_g² − 1)
    /// ```
    ///
    /// cᵀa is Σ h_g, and with a prior also the part of the variance that needs no estimating. Up
    /// to [`WIDTH`] gradients share one pass over the rows.
    fn degrees(&self, fit: &Fitted, cells: &[PerGame], gradients: &[Vec<f64>]) -> Vec<f64> {
        let design = fit.design();
        // Scaled so that cᵀa is 1, which keeps the squares of any covariate's units in range.
        let mut influence = vec![Lanes::default(); design.params];
        for (lane, gradient) in gradients.iter().enumerate().take(WIDTH) {
            let a = fit.point.factor.solve(design, gradient);
            let scale = dot(gradient, &a).sqrt().recip();
            for (lanes, a) in influence.iter_mut().zip(a) {
                lanes.0[lane] = a * scale;
            }
        }
        let tau = design.tie.map_or(Lanes::default(), |tie| influence[tie]);
        let mut per_game = Vec::with_capacity(cells.len());
        let mut squares = Lanes::default();
        vectorised(
            #[inline(always)]
            || {
                for (cell, game) in cells.iter().enumerate() {
                    let mut eta = Lanes::default();
                    design.entries(cell, |param, x| eta += influence[param] * x);
                    let in_eta = eta * (eta * game.weight + tau * (2.0 * game.cross));
                    per_game.push(in_eta + tau * tau * game.tie_weight);
                }
                for cluster in &self.clusters {
                    let mut h = Lanes::default();
                    for row in &cluster.rows {
                        h += per_game[row.cell as usize] * row.games;
                    }
                    squares += h * h;
                }
            },
        );
        let most = (self.clusters.len() - 1) as f64;
        squares.0[..gradients.len()]
            .iter()
            .map(|sum| (1.0 / sum - 1.0).min(most).max(1.0))
            .collect()
    }
}

/// The degrees of freedom of a sum of variances, each given with its own.
pub fn satterthwaite(parts: &[(f64, f64)]) -> f64 {
    let total: f64 = parts.iter().map(|(variance, _)| variance).sum();
    if total > 0.0 {
        1.0 / parts.iter().map(|(variance, df)| (variance / total).powi(2) / df).sum::<f64>()
    } else {
        parts.iter().map(|&(_, df)| df).fold(f64::INFINITY, f64::min)
    }
}

/// The variance τ² of an effect that all the games of a cluster share, by the method of moments.
/// It tells how far a level with one task may be off, which that level's own games cannot.
///
/// With each cluster's sums as in [`ClusterSums`], o = mᵀBm and S = Σ m mᵀ:
///
/// ```text
/// τ² = max(0, Σ [(R² + o) / W − 1] / Σ [W − 2o + mᵀBSBm / W])      floor = B + τ² BSB
/// ```
struct TaskEffect {
    /// S, and the same with each m divided by √W.
    exposures: OuterSum,
    standardised: OuterSum,
    /// The sum above the line, the one below it without its last part, and Σ W.
    excess: f64,
    slope: f64,
    weight: f64,
}

impl TaskEffect {
    fn new(clusters: usize, params: usize) -> Self {
        let [exposures, standardised] = [(); 2].map(|()| OuterSum::empty(clusters, params));
        Self { exposures, standardised, excess: 0.0, slope: 0.0, weight: 0.0 }
    }

    fn add(&mut self, fit: &Fitted, clusters: Vec<ClusterSums>) {
        let mut exposures = Vec::new();
        let mut standardised: Vec<Sparse> = Vec::new();
        for cluster in clusters.into_iter().filter(|cluster| cluster.weight > 0.0) {
            let ClusterSums { exposure, weight, residual, explained, .. } = cluster;
            // A trajectory that is counted under several budgets is still one draw.
            self.excess += (residual * residual / repeats(fit) + explained) / weight - 1.0;
            self.slope += weight - 2.0 * explained;
            self.weight += weight;
            standardised.push(exposure.iter().map(|&(j, m)| (j, m / weight.sqrt())).collect());
            exposures.push(exposure);
        }
        self.exposures.add(exposures);
        self.standardised.add(standardised);
    }

    /// There is none if the model's own terms absorb every cluster's effect.
    fn variance(&self, fit: &Fitted) -> Option<f64> {
        let slope = self.slope + trace(fit, &self.exposures, &self.standardised);
        (slope > 1e-8 * self.weight).then(|| (self.excess * repeats(fit) / slope).max(0.0))
    }
}

/// The trace of B S B T.
fn trace(fit: &Fitted, s: &OuterSum, t: &OuterSum) -> f64 {
    let params = fit.design().params;
    let solve = |g: &[f64]| fit.point.factor.solve(fit.design(), g);
    let of_vector = |vector: &Sparse| s.squares_along(&solve(&densify(vector, params)));
    let of_param = |param: usize| {
        let unit = densify(&[(param, 1.0)], params);
        dot(&solve(&unit), &s.times(&solve(&t.times(&unit))))
    };
    let parts: Vec<f64> = match (t.few(params), s.many(fit.design())) {
        (Some(vectors), Some(middle)) => {
            let sandwich = SparseSandwich::new(fit.design(), &fit.point.factor, middle);
            sandwich.of_each(vectors.len(), |g| vectors[g].clone())
        }
        (Some(vectors), None) => vectors.par_iter().map(of_vector).collect(),
        (None, _) => (0..params).into_par_iter().map(of_param).collect(),
    };
    parts.iter().sum()
}
