//! The interval of ratings that reviews have corrected.
//!
//! A game's residual r is m − p, and what any review of it adds. V is the sandwich of r over the G
//! clusters, or games, times G / (G − 1). The floor F is the sandwich over games of (m − p)² and
//! the variance that a review adds.
//!
//! ```text
//! half-width = max(t(G − 1) · √V, z · √F)
//! ```
//!
//! Crossed clusters add their V, and combine their degrees of freedom by Satterthwaite's rule.

use super::clusters;
use super::covariance::{Covariance, residuals};
use crate::data::{Clustering, Tally};
use crate::message::Result;
use crate::model::{Fitted, JudgeCorrection};
use crate::solve::{Curvature, Information, OuterSum, Sparse, merged};
use crate::stats::Reference;

pub struct CorrectedSandwich {
    /// V for each clustering, or for the games, with its degrees of freedom.
    pub ways: Vec<(Covariance, f64)>,
    pub floor: Covariance,
}

fn of_clusters(
    fit: &Fitted,
    correction: &JudgeCorrection,
    clustering: &Clustering,
) -> Result<(Covariance, f64)> {
    let design = fit.design();
    let mut added: Vec<Sparse> = vec![Vec::new(); clustering.names.len()];
    let cluster = |tally: &Tally| clustering.of_unit[tally.cluster as usize] as usize;
    for doubt in &correction.doubts {
        let residual = doubt.game.count * fit.weight(&doubt.game) * doubt.residual;
        let own = &mut added[cluster(&doubt.game)];
        design.entries(doubt.game.cell as usize, |param, x| own.push((param, residual * x)));
    }
    let members = clusters::members_of(fit, Some(clustering))?;
    let mut scores = super::covariance::cluster_scores(fit, &members);
    for (score, tallies) in scores.iter_mut().zip(&members) {
        *score = merged([&score[..], &added[cluster(tallies[0])]].concat());
    }
    let count = scores.len() as f64;
    let covariance = Covariance::Clusters {
        scores: OuterSum::new(scores, design.params),
        small_sample: count / (count - 1.0),
        reference: Reference::Student(count - 1.0),
    };
    Ok((covariance, count - 1.0))
}

impl CorrectedSandwich {
    pub fn new(fit: &Fitted, correction: &JudgeCorrection) -> Result<Self> {
        let design = fit.design();
        let mut least = vec![0.0; design.cells];
        for tally in fit.tallies() {
            least[tally.cell as usize] += tally.count * residuals(fit, tally).0.powi(2);
        }
        let mut squares = least.clone();
        for doubt in &correction.doubts {
            let Tally { cell, count, .. } = doubt.game;
            let (own, weight) = (residuals(fit, &doubt.game).0, fit.weight(&doubt.game));
            squares[cell as usize] += count * ((own + weight * doubt.residual).powi(2) - own * own);
            least[cell as usize] += count * weight * weight * doubt.variance;
        }
        let of_games = |squares: Vec<f64>| {
            Covariance::Games(Information::assemble(design, &Curvature::of(squares), &fit.prior))
        };
        let clusterings = fit.cells.clusterings.iter();
        let mut ways: Vec<_> =
            clusterings.map(|own| of_clusters(fit, correction, own)).collect::<Result<_>>()?;
        if ways.is_empty() {
            let games = fit.tallies().map(|tally| tally.count).sum::<f64>().max(2.0);
            let scaled = squares.iter().map(|square| square.max(0.0) * games / (games - 1.0));
            ways.push((of_games(scaled.collect()), games - 1.0));
        }
        Ok(Self { ways, floor: of_games(least) })
    }
}
