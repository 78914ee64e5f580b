//! The likelihood of a cell with linear predictor η.
//!
//! ```text
//! win : tie : loss = e^(η/2) : e^τ : e^(−η/2)
//! ```
//!
//! This is Davidson's model. Without τ it is the binomial logit, win = 1 / (1 + e^−η).
//! In (η, τ) it is an exponential family, so the score, the information and the information's
//! derivative are the first three central moments of the outcome's statistic.

use super::binomial::{self, RunChances};
use super::design::{Counts, Design};
use super::factor::Factor;
use super::information::Curvature;
use super::parallel::{RUN, map_cells};
use super::vectors::densify;

/// The chances of a win, a tie and a loss. Each keeps its relative precision when tiny.
#[inline(always)]
pub fn chances(eta: f64, tau: Option<f64>) -> [f64; 3] {
    let outsider = (-eta.abs()).exp();
    let tie = tau.map_or(0.0, |tau| (tau - eta.abs() / 2.0).min(700.0).exp());
    let favourite = 1.0 / (1.0 + outsider + tie);
    // The sign of η is as good as random, so a branch on it would be mispredicted half the time.
    let sides = [outsider * favourite, favourite];
    let ahead = usize::from(eta >= 0.0);
    [sides[ahead], tie * favourite, sides[1 - ahead]]
}

/// Gives `each` the place of every η with its [`chances`], sooner than a call for each would.
#[inline(always)]
pub fn with_chances(eta: &[f64], tau: Option<f64>, mut each: impl FnMut(usize, [f64; 3])) {
    if tau.is_some() {
        return eta.iter().enumerate().for_each(|(place, &eta)| each(place, chances(eta, tau)));
    }
    for (eta, first) in eta.chunks(RUN).zip((0..).step_by(RUN)) {
        let run = RunChances::new(eta);
        for place in 0..eta.len() {
            each(first + place, [run.wins[place], 0.0, run.losses[place]]);
        }
    }
}

/// Blue's expected share of a game, with a tie as half, and its derivatives in η and τ.
#[inline]
pub fn expected_share([win, tie, loss]: [f64; 3]) -> [f64; 3] {
    [win + tie / 2.0, win * loss + tie * (win + loss) / 4.0, tie * (loss - win) / 2.0]
}

pub fn log_chances(eta: f64, tau: Option<f64>) -> [f64; 3] {
    let tie = tau.map_or(f64::NEG_INFINITY, |tau| tau - eta.abs() / 2.0);
    let total = if tie > 30.0 { tie } else { ((-eta.abs()).exp() + tie.exp()).ln_1p() };
    [eta.min(0.0) - total, tie - total, (-eta).min(0.0) - total]
}

/// Each outcome's statistic less its mean, for η and for τ. Written as sums of chances,
/// because 1 − p rounds to 0 beyond 37 logits.
#[inline]
fn deviations([win, tie, loss]: [f64; 3]) -> [[f64; 3]; 2] {
    [[loss + tie / 2.0, (loss - win) / 2.0, -win - tie / 2.0], [-tie, win + loss, -tie]]
}

#[inline]
fn sum3(f: impl Fn(usize) -> f64) -> f64 {
    f(0) + f(1) + f(2)
}

fn weighted_logs(counts: [f64; 3], logs: [f64; 3]) -> f64 {
    sum3(|k| if counts[k] > 0.0 { counts[k] * logs[k] } else { 0.0 })
}

pub fn log_likelihood(counts: &Counts, eta: &[f64], tau: Option<f64>) -> f64 {
    let cell = |c: usize| weighted_logs(counts.outcomes(c), log_chances(eta[c], tau));
    map_cells(eta.len(), cell).iter().sum()
}

/// The rise in log-likelihood between two points. It is formed cell by cell from the
/// change in η, so it stays accurate when the log-likelihood itself is 10¹².
pub fn gain(
    counts: &Counts,
    (eta, tau): (&[f64], Option<f64>),
    (new_eta, new_tau): (&[f64], Option<f64>),
) -> f64 {
    let tau_change = new_tau.unwrap_or(0.0) - tau.unwrap_or(0.0);
    let cell = |c: usize| {
        let y = counts.outcomes(c);
        let change = new_eta[c] - eta[c];
        if change.abs().max(tau_change.abs()) > 1.0 {
            return weighted_logs(y, log_chances(new_eta[c], new_tau))
                - weighted_logs(y, log_chances(eta[c], tau));
        }
        let p = chances(eta[c], tau);
        let [for_eta, for_tau] = deviations(p);
        let moved = [0, 1, 2].map(|k| for_eta[k] * change + for_tau[k] * tau_change);
        let growth = sum3(|k| if p[k] > 0.0 { p[k] * moved[k].exp_m1() } else { 0.0 });
        sum3(|k| y[k] * moved[k]) - counts.games(c) * growth.ln_1p()
    };
    map_cells(eta.len(), cell).iter().sum()
}

/// The score vector, and the curvature from which the information is assembled.
pub fn score(
    design: &Design,
    counts: &Counts,
    eta: &[f64],
    tau: Option<f64>,
) -> (Vec<f64>, Curvature) {
    match design.tie.zip(tau) {
        Some((tie, tau)) => davidson_derivatives(design, counts, eta, tie, tau),
        None => binomial::derivatives(design, counts, eta),
    }
}

/// `tie` is the parameter that holds `tau`.
fn davidson_derivatives(
    design: &Design,
    counts: &Counts,
    eta: &[f64],
    tie: usize,
    tau: f64,
) -> (Vec<f64>, Curvature) {
    let mut curvature = Curvature::default();
    let mut residuals = Vec::new();
    let mut tie_score = 0.0;
    for (c, &eta) in eta.iter().enumerate() {
        let p = chances(eta, Some(tau));
        let y = counts.outcomes(c);
        let games = counts.games(c);
        let [for_eta, for_tau] = deviations(p);
        residuals.push(sum3(|k| y[k] * for_eta[k]));
        tie_score += sum3(|k| y[k] * for_tau[k]);
        curvature.weights.push(games * sum3(|k| p[k] * for_eta[k] * for_eta[k]));
        curvature.cross.push(games * sum3(|k| p[k] * for_eta[k] * for_tau[k]));
        curvature.tie += games * sum3(|k| p[k] * for_tau[k] * for_tau[k]);
    }
    let mut score = design.transposed(|c| residuals[c]);
    score[tie] = tie_score;
    (score, curvature)
}

pub fn curvature(design: &Design, counts: &Counts, eta: &[f64], tau: Option<f64>) -> Curvature {
    let (_, curvature) = score(design, counts, eta, tau);
    curvature
}

/// A cell's part of Firth's adjustment.
#[derive(Clone, Default)]
pub struct CellAdjustment {
    pub in_eta: f64,
    pub in_tau: f64,
}

/// The gradient of ½ log det I, which Firth's method adds to the score.
pub fn firth_adjustment(
    design: &Design,
    counts: &Counts,
    eta: &[f64],
    tau: Option<f64>,
    factor: &Factor,
) -> Vec<f64> {
    if tau.is_none() {
        return binomial::firth_adjustment(design, counts, eta, &factor.eta_variances(design));
    }
    let cells = firth_by_cell(design, counts, eta, tau, factor);
    let mut adjustment = design.transposed(|c| cells[c].in_eta);
    if let Some(tie) = design.tie {
        adjustment[tie] = cells.iter().map(|cell| cell.in_tau).sum();
    }
    adjustment
}

pub fn firth_by_cell(
    design: &Design,
    counts: &Counts,
    eta: &[f64],
    tau: Option<f64>,
    factor: &Factor,
) -> Vec<CellAdjustment> {
    let variances = factor.eta_variances(design);
    let tie = design.tie.filter(|_| tau.is_some());
    let tie_column = tie.map(|tie| factor.solve(design, &densify(&[(tie, 1.0)], design.params)));
    let tie_variance = tie.zip(tie_column.as_ref()).map_or(0.0, |(tie, column)| column[tie]);
    map_cells(eta.len(), |c| {
        if !counts.is_played(c) {
            return CellAdjustment::default();
        }
        let p = chances(eta[c], tau);
        let [e, t] = deviations(p);
        let cross = tie_column.as_ref().map_or(0.0, |column| design.eta(c, column));
        let leverage = |k: usize| {
            variances[c] * e[k] * e[k] + 2.0 * cross * e[k] * t[k] + tie_variance * t[k] * t[k]
        };
        let along = |d: [f64; 3]| counts.games(c) / 2.0 * sum3(|k| p[k] * d[k] * leverage(k));
        CellAdjustment { in_eta: along(e), in_tau: along(t) }
    })
}
