//! The variance τ² of an effect that all the games of a cluster share, by the method of moments.
//! It tells how far a level with one task may be off, which that level's own games cannot.
//!
//! With each cluster's sums as in [`ClusterSums`], o = mᵀBm and S = Σ m mᵀ:
//!
//! ```text
//! τ² = max(0, Σ [(R² + o) / W − 1] / Σ [W − 2o + mᵀBSBm / W])      floor = B + τ² BSB
//! ```

use rayon::prelude::*;

use super::correction::ClusterSums;
use crate::infer::covariance::repeats;
use crate::model::Fitted;
use crate::solve::{OuterSum, Sparse, densify, dot};

pub struct TaskEffect {
    /// S
    pub exposures: OuterSum,
    /// There is none if the model's own terms absorb every cluster's effect.
    pub variance: Option<f64>,
}

impl TaskEffect {
    pub fn new(fit: &Fitted, clusters: Vec<ClusterSums>) -> Self {
        let params = fit.design().params;
        // A trajectory that is counted under several budgets is still one draw.
        let repeats = repeats(fit);
        let mut excess = 0.0;
        let mut slope = 0.0;
        let mut total_weight = 0.0;
        let mut exposures = Vec::new();
        let mut standardised: Vec<Sparse> = Vec::new();
        for cluster in clusters.into_iter().filter(|cluster| cluster.weight > 0.0) {
            let ClusterSums { exposure, weight, residual, explained, .. } = cluster;
            excess += (residual * residual / repeats + explained) / weight - 1.0;
            slope += weight - 2.0 * explained;
            total_weight += weight;
            standardised.push(exposure.iter().map(|&(j, m)| (j, m / weight.sqrt())).collect());
            exposures.push(exposure);
        }
        let exposures = OuterSum::new(exposures, params);
        slope += trace(fit, &exposures, &OuterSum::new(standardised, params));
        let variance = (slope > 1e-8 * total_weight).then(|| (excess * repeats / slope).max(0.0));
        Self { exposures, variance }
    }
}

/// The trace of B S B T.
fn trace(fit: &Fitted, s: &OuterSum, t: &OuterSum) -> f64 {
    let params = fit.design().params;
    let solve = |g: &[f64]| fit.point.factor.solve(fit.design(), g);
    let of_vector = |vector: &Sparse| {
        let solved = solve(&densify(vector, params));
        dot(&solved, &s.times(&solved))
    };
    let of_param = |param: usize| {
        let unit = densify(&[(param, 1.0)], params);
        dot(&solve(&unit), &s.times(&solve(&t.times(&unit))))
    };
    let parts: Vec<f64> = match t.few(params) {
        Some(vectors) => vectors.par_iter().map(of_vector).collect(),
        None => (0..params).into_par_iter().map(of_param).collect(),
    };
    parts.iter().sum()
}
