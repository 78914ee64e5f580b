//! The variance of the residual Σ_A (wins − games · p) of some cells A, allowing for the fit.
//!
//! ```text
//! var = Σ_A m_c − 2 rᵀ Σ_A m_c x_c + rᵀ M r      r = I⁻¹ Σ_A w_c x_c
//! ```
//!
//! w_c is a cell's curvature, m_c the same with each sampling weight squared, and M the
//! information made of m_c. When the variance is zero, the model must match those cells exactly.

use super::clusters;
use super::covariance::{cluster_scores, repeats, residuals};
use crate::data::{Clustering, Tally};
use crate::model::Fitted;
use crate::solve::{
    Counts, Information, OuterSum, Sparse, curvature, densify, dot, merged, sparse_dot,
};

pub struct Residuals<'a> {
    fit: &'a Fitted,
    tallies: Vec<&'a Tally>,
    /// Where each cell's tallies start, and where the last one's end.
    starts: Vec<u32>,
    squared_games: Vec<f64>,
    squared_information: Information,
    /// One for each clustering.
    clusters: Vec<ClusterScores>,
}

struct ClusterScores {
    scores: Vec<Sparse>,
    /// Their squares, where one matrix is quicker.
    summed: Option<OuterSum>,
    /// The place of each unit's cluster in `scores`.
    places: Vec<usize>,
}

impl ClusterScores {
    fn all(fit: &Fitted) -> Vec<Self> {
        match &fit.cells.clusterings[..] {
            [] if fit.cells.has_units() => Self::of(fit, None).into_iter().collect(),
            clusterings => clusterings.iter().filter_map(|one| Self::of(fit, Some(one))).collect(),
        }
    }

    fn of(fit: &Fitted, clustering: Option<&Clustering>) -> Option<Self> {
        let members =
            clusters::members_of(fit, clustering).ok().filter(|members| members.len() > 1)?;
        let mut places = vec![0; fit.cells.clusters()];
        for (place, tallies) in members.iter().enumerate() {
            for tally in tallies {
                places[tally.cluster as usize] = place;
            }
        }
        let scores = cluster_scores(fit, &members);
        Some(Self { summed: OuterSum::summed(&scores, fit.design().params), scores, places })
    }
}

/// Σ_A w_c and Σ_A w_c x_c.
struct CurvatureSums {
    total: f64,
    by_param: Sparse,
}

impl CurvatureSums {
    fn over(fit: &Fitted, cells: &[(usize, f64)], games: impl Fn(usize) -> f64) -> Self {
        let design = fit.design();
        let mut total = 0.0;
        let mut by_param = Sparse::new();
        for &(cell, sign) in cells {
            let [_, in_eta, in_tau] = fit.safety(fit.point.eta[cell]);
            let games = games(cell);
            total += games * in_eta;
            design.entries(cell, |param, x| by_param.push((param, sign * games * in_eta * x)));
            if let Some(tie) = design.tie {
                by_param.push((tie, sign * games * in_tau));
            }
        }
        Self { total, by_param: merged(by_param) }
    }
}

impl<'a> Residuals<'a> {
    pub fn new(fit: &'a Fitted) -> Self {
        let design = fit.design();
        let mut starts = vec![0; fit.cells.len() + 1];
        let mut squared = Counts::zeros(design.cells, design.tie.is_some());
        for tally in fit.tallies() {
            starts[tally.cell as usize + 1] += 1;
            squared.wins[tally.cell as usize] += tally.count * fit.weight(tally).powi(2);
        }
        for cell in 0..fit.cells.len() {
            starts[cell + 1] += starts[cell];
        }
        let squared_curvature = curvature(design, &squared, &fit.point.eta, fit.point.tau);
        Self {
            fit,
            tallies: fit.tallies().collect(),
            starts,
            squared_games: squared.wins,
            squared_information: Information::assemble(design, &squared_curvature, &[]),
            clusters: ClusterScores::all(fit),
        }
    }

    pub fn tallies_of(&self, cell: usize) -> &[&'a Tally] {
        &self.tallies[self.starts[cell] as usize..self.starts[cell + 1] as usize]
    }

    /// With no weights, prior or clusters M is I, and the variance is Σ_A w_c − rᵀ I r. There is
    /// none otherwise, or where that difference has lost too many digits.
    fn plain_variance(&self, sums: &CurvatureSums) -> Option<f64> {
        let fit = self.fit;
        if fit.is_weighted() || !fit.prior.is_empty() || !self.clusters.is_empty() {
            return None;
        }
        let variance = sums.total - fit.point.factor.variance(fit.design(), &sums.by_param);
        (variance > 1e-3 * sums.total).then_some(variance * repeats(fit))
    }

    /// The residual of the cells over its standard error, or `None` if the model must match
    /// them. Each cell has a sign, which is −1 to take red's view of it.
    pub fn z(&self, cells: &[(usize, f64)]) -> Option<f64> {
        let fit = self.fit;
        let design = fit.design();
        let weighted = CurvatureSums::over(fit, cells, |cell| fit.counts.games(cell));
        let residual: f64 = self.by_tally(cells).map(|(_, residual)| residual).sum();
        if let Some(variance) = self.plain_variance(&weighted) {
            return Some(residual / variance.sqrt());
        }
        let squared = CurvatureSums::over(fit, cells, |cell| self.squared_games[cell]);
        let response = fit.point.factor.solve(design, &densify(&weighted.by_param, design.params));
        let model_variance = squared.total - 2.0 * sparse_dot(&squared.by_param, &response)
            + dot(&response, &self.squared_information.times(design, &response));
        let of_way = |way| self.clustered_variance(way, cells, &response, residual);
        let variance = match &self.clusters[..] {
            [] => model_variance * repeats(fit),
            // Cells that one side swept show no variation between clusters, so the model's is the least.
            ways => model_variance.max(ways.iter().map(of_way).sum()),
        };
        (model_variance > 1e-8 * squared.total).then(|| residual / variance.sqrt())
    }

    /// The tallies of the cells, each with its signed residual.
    fn by_tally(&self, cells: &[(usize, f64)]) -> impl Iterator<Item = (&Tally, f64)> {
        cells.iter().flat_map(move |&(cell, sign)| {
            self.tallies_of(cell).iter().map(move |&tally| {
                let (per_game, _) = residuals(self.fit, tally);
                (tally, sign * tally.count * per_game)
            })
        })
    }

    fn clustered_variance(
        &self,
        clusters: &ClusterScores,
        cells: &[(usize, f64)],
        response: &[f64],
        residual: f64,
    ) -> f64 {
        let games: f64 = cells.iter().map(|&(cell, _)| self.fit.counts.games(cell)).sum();
        // The cells' own misfit is taken out first, or it would hide itself.
        let misfit = residual / games;
        let direct = self.by_tally(cells).map(|(tally, residual)| {
            let cluster = clusters.places[tally.cluster as usize];
            (cluster, residual - misfit * tally.count * self.fit.weight(tally))
        });
        // Σ (direct − through the fit)², where only the cells' own clusters have a direct part.
        let mut sum = match &clusters.summed {
            Some(summed) => summed.squares_along(response),
            None => clusters.scores.iter().map(|score| sparse_dot(score, response).powi(2)).sum(),
        };
        for (cluster, direct) in merged(direct.collect()) {
            sum += direct * (direct - 2.0 * sparse_dot(&clusters.scores[cluster], response));
        }
        let count = clusters.scores.len() as f64;
        sum.max(0.0) * count / (count - 1.0)
    }
}
