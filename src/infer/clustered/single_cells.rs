//! The clustered variance and its floor in closed form, where each cell is a cluster of its own.
//!
//! A cluster's sums are then multiples of its design row, so both middles have the shape of the
//! information, and cost no pass over the cells for each level. With h = w · xᵀBx:
//!
//! ```text
//! V = B (Σ r² / (1 − h) · x xᵀ) B      F = B (Σ (w + τ² w²) · x xᵀ) B
//! ```

use super::correction::{ClusterCell, PerGame};
use crate::infer::covariance::Covariance;
use crate::model::Fitted;
use crate::solve::{Curvature, Information, dot};

/// A cell that the model must match has no residual, and this keeps its rounding error small.
const LEAST_FREEDOM: f64 = 1e-6;

/// V, F, and whether τ² could be estimated. The model must have no tie parameter.
pub fn covariances(
    fit: &Fitted,
    cells: &[PerGame],
    rows: impl Iterator<Item = ClusterCell>,
) -> ([Covariance; 2], bool) {
    let design = fit.design();
    let variances = fit.point.factor.eta_variances(design);
    let mut weights = vec![0.0; design.cells];
    let mut squares = vec![0.0; design.cells];
    let mut excess = 0.0;
    let mut slope = 0.0;
    for row in rows {
        let cell = row.cell as usize;
        let weight = row.games * cells[cell].weight;
        let (residual, _) = row.residuals(&cells[cell]);
        let leverage = weight * variances[cell];
        weights[cell] = weight;
        squares[cell] = residual * residual / (1.0 - leverage).max(LEAST_FREEDOM);
        if weight > 0.0 {
            excess += residual * residual / weight + leverage - 1.0;
            slope += weight * (1.0 - leverage);
        }
    }
    let middle = |weights: Vec<f64>, prior: &[f64]| {
        Information::assemble(design, &Curvature::of(weights), prior)
    };
    if !fit.prior.is_empty() {
        let exposures = middle(weights.iter().map(|w| w * w).collect(), &[]);
        slope -= dot(&fit.prior, &fit.point.factor.sandwich_variances(design, &exposures));
    }
    let has_effect = slope > 1e-8 * weights.iter().sum::<f64>();
    let effect = if has_effect { (excess / slope).max(0.0) } else { 0.0 };
    let floor = weights.iter().map(|w| w + effect * w * w).collect();
    ([squares, floor].map(|weights| Covariance::Games(middle(weights, &fit.prior))), has_effect)
}
