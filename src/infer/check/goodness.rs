//! Goodness of fit, summed over the outcomes of the played cells.
//!
//! ```text
//! Pearson = Σ (seen − expected)² / expected      deviance = 2 Σ seen · ln(seen / expected)
//! ```

use rayon::prelude::*;
use statrs::distribution::{ChiSquared, ContinuousCDF};

use crate::data::Side;
use crate::message::Note;
use crate::message::topics::inference::{InferenceNote, MissingInteraction};
use crate::model::{Fitted, Term};
use crate::solve::{dot, expected_share, log_chances, log_likelihood, sum_in_parts, with_chances};

pub fn chi_squared_tail(statistic: f64, df: f64) -> Option<f64> {
    ChiSquared::new(df).ok().map(|law| law.sf(statistic.max(0.0)))
}

/// The number of parameters that the games pay for: the rank, less what a prior takes over.
pub fn effective_parameters(fit: &Fitted) -> f64 {
    let free = fit.pinned().iter().filter(|pinned| !**pinned).count() as f64;
    if fit.prior.is_empty() {
        return free;
    }
    free - dot(&fit.prior, &fit.point.factor.variances(fit.design()))
}

/// Pearson's statistic over cells, with its degrees of freedom.
#[derive(Clone, Debug)]
pub struct Dispersion {
    pub pearson: f64,
    pub df: f64,
    /// With sampling weights, or corrected shares, the statistic has no known mean to be compared with.
    weighted: bool,
}

#[inline(always)]
fn pearson_of_cell(outcomes: [f64; 3], games: f64, chances: [f64; 3]) -> f64 {
    let mut sum = 0.0;
    for (seen, p) in outcomes.into_iter().zip(chances) {
        if p > 0.0 {
            sum += (seen - games * p).powi(2) / (games * p);
        }
    }
    sum
}

impl Dispersion {
    pub fn of(fit: &Fitted) -> Self {
        let count = fit.design().cells;
        let sums = sum_in_parts(count, fit.design().work(), 2, |cells, sums| {
            let mut pearson = 0.0;
            let mut played = 0.0;
            with_chances(&fit.point.eta[cells.clone()], fit.point.tau, |place, chances| {
                let cell = cells.start + place;
                let games = fit.counts.games(cell);
                if games > 0.0 {
                    pearson += pearson_of_cell(fit.counts.outcomes(cell), games, chances);
                    played += 1.0;
                }
            });
            sums.copy_from_slice(&[pearson, played]);
        });
        let pearson = sums[0];
        let played = sums[1];
        let free_outcomes = if fit.point.tau.is_some() { 2.0 } else { 1.0 };
        Self {
            pearson,
            df: (played * free_outcomes - effective_parameters(fit)).max(0.0),
            weighted: fit.is_weighted() || fit.correction.is_some(),
        }
    }

    pub fn ratio(&self) -> Option<f64> {
        (self.df >= 0.5 && !self.weighted).then(|| self.pearson / self.df)
    }

    fn p_value(&self) -> Option<f64> {
        self.ratio().and_then(|_| chi_squared_tail(self.pearson, self.df))
    }

    /// The ratio, if it is both large and beyond chance.
    pub fn excess(&self) -> Option<f64> {
        let ratio = self.ratio().filter(|&ratio| ratio > 1.5)?;
        (self.p_value()? < 1e-3).then_some(ratio)
    }

    pub fn warning(&self, fit: &Fitted) -> Option<Note> {
        let ratio = self.excess()?;
        let interaction = strongest_interaction(fit, None);
        Some(InferenceNote::Overdispersion { ratio, interaction }.into())
    }
}

fn deviance_of_cell(fit: &Fitted, cell: usize) -> f64 {
    let games = fit.counts.games(cell);
    let logs = log_chances(fit.point.eta[cell], fit.point.tau);
    let seen = fit.counts.outcomes(cell).into_iter().zip(logs).filter(|(seen, _)| *seen > 0.0);
    2.0 * seen.map(|(seen, log)| seen * ((seen / games).ln() - log)).sum::<f64>()
}

#[derive(Clone, Debug)]
pub struct Goodness {
    pub games: f64,
    pub deviance: f64,
    pub dispersion: Dispersion,
    /// The chance of so large a dispersion if the model holds.
    pub p_value: Option<f64>,
    pub parameters: f64,
    /// From the likelihood of single games, so it does not depend on how they merge into cells.
    pub aic: f64,
}

impl Goodness {
    pub fn of(fit: &Fitted) -> Self {
        let dispersion = Dispersion::of(fit);
        let deviance: f64 = fit.counts.played().map(|cell| deviance_of_cell(fit, cell)).sum();
        let parameters = effective_parameters(fit);
        let likelihood = log_likelihood(&fit.counts, &fit.point.eta, fit.point.tau);
        Self {
            games: fit.counts.total(),
            deviance: deviance.max(0.0),
            p_value: dispersion.p_value(),
            dispersion,
            parameters,
            aic: 2.0 * parameters - 2.0 * likelihood,
        }
    }
}

/// A term with more pairs of levels than this is too large to advise.
const MOST_PAIRS: usize = 1 << 20;

fn explained(fit: &Fitted, a: &Term, b: &Term) -> f64 {
    // Cells are in order of their widest column, so this way they pass through the sums once.
    let (a, b) = if a.labels.len() < b.labels.len() { (b, a) } else { (a, b) };
    let (rows, columns) = (&a.cell_levels[0], &b.cell_levels[0]);
    let mut sums = vec![[0.0; 2]; a.labels.len() * b.labels.len()];
    with_chances(&fit.point.eta, fit.point.tau, |cell, chances| {
        let games = fit.counts.games(cell);
        let [safety, slope, _] = expected_share(chances);
        let [residual, variance] =
            &mut sums[rows[cell] as usize * b.labels.len() + columns[cell] as usize];
        *residual += fit.counts.points(cell) - games * safety;
        *variance += games * slope;
    });
    sums.retain(|&[_, variance]| variance > 0.0);
    let added = sums.len().saturating_sub(a.rated_count() + b.rated_count() - 1);
    if added == 0 {
        return 0.0;
    }
    sums.iter().map(|[residual, variance]| residual * residual / variance).sum::<f64>()
        - added as f64
}

/// The pairs of terms that could interact, and do not yet.
fn candidates(fit: &Fitted) -> Vec<(&Term, &Term)> {
    let is_main = |term: &&Term| {
        term.is_fitted() && term.side() != Side::Both && term.columns.columns.len() == 1
    };
    let mains: Vec<&Term> = fit.terms.iter().filter(is_main).collect();
    let mut pairs = Vec::new();
    for (place, &a) in mains.iter().enumerate() {
        for &b in &mains[place + 1..] {
            let is_present = fit.terms.iter().any(|term| term.extends(a) && term.extends(b));
            if !is_present && a.labels.len() * b.labels.len() <= MOST_PAIRS {
                pairs.push((a, b));
            }
        }
    }
    pairs
}

/// Which `a:b` term would explain most of what the model misses, without fitting any.
///
/// Residuals r and their variances w are summed within each pair of levels. By chance alone,
/// Σ r²/w is about the number of parameters that the term adds, so that much is taken off.
///
/// Among all pairs of terms, or among those with the term that is named.
pub fn strongest_interaction(fit: &Fitted, with: Option<&str>) -> Option<MissingInteraction> {
    let mut pairs = candidates(fit);
    pairs.retain(|(a, b)| with.is_none_or(|name| a.name() == name || b.name() == name));
    let scored = pairs.into_par_iter().map(|(a, b)| (explained(fit, a, b), a, b));
    let (_, a, b) = scored.filter(|(score, ..)| *score > 0.0).max_by(|x, y| x.0.total_cmp(&y.0))?;
    let name = format!("{}:{}", a.name(), b.name());
    Some(MissingInteraction { flag: fit.cells.layout.flag_adding(b.side(), &name), name })
}
