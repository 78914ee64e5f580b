//! The games of each cluster, as one row for each cell.

use rayon::prelude::*;

use crate::data::{Clustering, TIE};
use crate::model::Fitted;
use crate::solve::{chances, firth_by_cell};

/// What one game of a cell adds to the information and, under Firth, to the score.
#[derive(Clone, Copy, Default)]
pub struct PerGame {
    /// Blue's expected share, and the chance of a tie.
    pub safety: f64,
    pub risk: f64,
    pub tie: f64,
    /// The curvature in η, in η and τ, and in τ.
    pub weight: f64,
    pub cross: f64,
    pub tie_weight: f64,
    pub firth_in_eta: f64,
    pub firth_in_tau: f64,
}

impl PerGame {
    pub fn of_cells(fit: &Fitted) -> Vec<Self> {
        let point = &fit.point;
        let of_cell = |&eta: &f64| {
            let [win, tie, loss] = chances(eta, point.tau);
            let [safety, weight, cross] = fit.safety(eta);
            let risk = loss + tie / 2.0;
            Self {
                safety,
                risk,
                tie,
                weight,
                cross,
                tie_weight: tie * (win + loss),
                ..Self::default()
            }
        };
        let mut cells: Vec<Self> = point.eta.par_iter().with_min_len(4096).map(of_cell).collect();
        if fit.firth {
            let adjustments =
                firth_by_cell(fit.design(), &fit.counts, &point.eta, point.tau, &point.factor);
            for cell in fit.counts.played() {
                cells[cell].firth_in_eta = adjustments[cell].in_eta / fit.counts.games(cell);
                cells[cell].firth_in_tau = adjustments[cell].in_tau / fit.counts.games(cell);
            }
        }
        cells
    }
}

/// One cell in one cluster. Its games count with their sampling weights.
#[derive(Clone, Copy, Default)]
pub struct Row {
    pub cell: u32,
    pub games: f64,
    /// Blue's wins and half of the ties.
    pub points: f64,
    pub ties: f64,
}

impl Row {
    /// The score in η and in τ.
    pub fn residuals(&self, cell: &PerGame) -> (f64, f64) {
        let in_eta = self.points * cell.risk - (self.games - self.points) * cell.safety;
        let in_tau = self.ties - self.games * cell.tie;
        (in_eta + self.games * cell.firth_in_eta, in_tau + self.games * cell.firth_in_tau)
    }
}

/// The rows of each cluster that has any.
pub fn by_cluster(fit: &Fitted, clustering: &Clustering) -> Vec<Vec<Row>> {
    let cluster_of = |unit: u32| clustering.of_unit[unit as usize] as usize;
    let mut sizes = vec![0; clustering.names.len()];
    for tally in fit.tallies() {
        sizes[cluster_of(tally.cluster)] += 1;
    }
    let mut clusters: Vec<Vec<Row>> = sizes.into_iter().map(Vec::with_capacity).collect();
    for tally in fit.tallies() {
        let rows = &mut clusters[cluster_of(tally.cluster)];
        // The tallies of a cell lie together.
        if rows.last().is_none_or(|row| row.cell != tally.cell) {
            rows.push(Row { cell: tally.cell, ..Row::default() });
        }
        let Some(row) = rows.last_mut() else { continue };
        let games = tally.count * fit.weight(tally);
        row.games += games;
        row.points += games * tally.share;
        row.ties += if tally.share == TIE { games } else { 0.0 };
    }
    clusters.retain(|rows| !rows.is_empty());
    clusters
}
