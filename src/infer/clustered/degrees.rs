//! Degrees of freedom: in effect, how many clusters an estimand rests on, less one. With c its
//! gradient, a = Bc, and I_g a cluster's part of the information:
//!
//! ```text
//! h_g = aᵀ I_g a      df = max(1, (cᵀa)² / Σ h_g² − 1)
//! ```
//!
//! cᵀa is Σ h_g, and with a prior also the part of the variance that needs no estimating.

use super::rows::{PerGame, Row};
use crate::model::Fitted;
use crate::solve::dot;
use crate::solve::lanes::{Lanes, WIDTH};

/// The cells and games of every cluster, which is all that the degrees of freedom depend on.
pub struct Exposure {
    cells: Vec<u32>,
    games: Vec<f64>,
    /// Where each cluster's rows end.
    ends: Vec<usize>,
}

impl Exposure {
    pub fn new(clusters: &[Vec<Row>]) -> Self {
        let rows = clusters.iter().map(Vec::len).sum();
        let mut exposure = Self {
            cells: Vec::with_capacity(rows),
            games: Vec::with_capacity(rows),
            ends: Vec::with_capacity(clusters.len()),
        };
        for rows in clusters {
            exposure.cells.extend(rows.iter().map(|row| row.cell));
            exposure.games.extend(rows.iter().map(|row| row.games));
            exposure.ends.push(exposure.cells.len());
        }
        exposure
    }

    pub fn rows(&self) -> usize {
        self.cells.len()
    }

    /// For at most [`WIDTH`] gradients, which share one pass over the rows.
    pub fn degrees(&self, fit: &Fitted, cells: &[PerGame], gradients: &[Vec<f64>]) -> Vec<f64> {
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
        let of_game = |(cell, game): (usize, &PerGame)| {
            let mut eta = Lanes::default();
            design.entries(cell, |param, x| eta += influence[param] * x);
            eta * (eta * game.weight + tau * (2.0 * game.cross)) + tau * tau * game.tie_weight
        };
        let per_game: Vec<Lanes> = cells.iter().enumerate().map(of_game).collect();
        let mut squares = Lanes::default();
        let mut start = 0;
        for &end in &self.ends {
            let mut h = Lanes::default();
            for (&cell, &games) in self.cells[start..end].iter().zip(&self.games[start..end]) {
                h += per_game[cell as usize] * games;
            }
            squares += h * h;
            start = end;
        }
        let most = (self.ends.len() - 1) as f64;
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
