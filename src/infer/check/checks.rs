//! The result of `check`, with its tests of terms and its worst cells.

use rayon::prelude::*;

use super::goodness::{Goodness, chi_squared_tail};
use super::reversals::{Reversal, Reversals};
use super::validation::Validation;
use crate::infer::elo::{Elo, label};
use crate::infer::residuals::Residuals;
use crate::infer::summary::FitSummary;
use crate::message::topics::inference::InferenceNote;
use crate::message::{Note, Result};
use crate::model::{Fit, Fitted};
use crate::progress::Stage;
use crate::scale::Scale;

const WORST_CELLS: usize = 10;

#[derive(Clone, Debug)]
pub struct Checks {
    pub fit: FitSummary,
    pub goodness: Goodness,
    pub terms: Vec<TermTest>,
    pub validation: Validation,
    /// The columns whose levels name a cell.
    pub cell_columns: Vec<String>,
    pub worst_cells: Vec<WorstCell>,
    /// The strongest first.
    pub reversals: Vec<Reversal>,
    pub notes: Vec<Note>,
}

impl Checks {
    /// `seed` draws the cross-validation's folds.
    pub fn new(fit: &Fit, seed: u64, scale: Scale) -> Result<Self> {
        fit.inner.cells.refuse_reviews("check")?;
        let fit = &*fit.inner;
        let _stage = Stage::new("checking");
        let goodness = Goodness::of(fit);
        let mut terms = term_tests(fit)?;
        let validation = Validation::new(fit, seed)?;
        let reversals = Reversals::search(&Elo::new(fit, scale), &fit.sections);

        let mut notes = Vec::new();
        if fit.cells.has_units() || fit.is_weighted() || goodness.dispersion.excess().is_some() {
            for test in &mut terms {
                test.p_value = None;
            }
            notes.push(InferenceNote::TermsNotTested.into());
        }
        notes.extend(validation.notes());
        notes.extend(reversals.notes(fit));
        Ok(Self {
            fit: FitSummary::new(fit, scale),
            goodness,
            terms,
            validation,
            cell_columns: fit.cells.layout.columns.clone(),
            worst_cells: worst_cells(fit, WORST_CELLS),
            reversals: reversals.found,
            notes,
        })
    }
}

/// The figures are `None` for a term that cannot be tested apart from the others.
#[derive(Clone, Debug, Default)]
pub struct TermTest {
    pub name: String,
    pub statistic: Option<f64>,
    pub df: Option<f64>,
    pub p_value: Option<f64>,
}

/// A term, a covariate or the advantage.
struct Droppable<'a> {
    name: &'a str,
    params: Vec<usize>,
}

fn droppables(fit: &Fitted) -> Vec<Droppable<'_>> {
    let mut found = Vec::new();
    for section in &fit.sections {
        if let Some(term) = section.term {
            found.push(Droppable { name: &section.name, params: fit.terms[term].params.clone() });
            continue;
        }
        for level in section.levels.iter().filter(|level| Some(level.row) != fit.design().tie) {
            let name = label(&section.name, &level.label);
            found.push(Droppable { name, params: vec![level.row] });
        }
    }
    found
}

/// Likelihood-ratio tests, without any penalty, of dropping each term or covariate.
///
/// ```text
/// statistic = 2 (ℓ_full − ℓ_without)      df = rank_full − rank_without
/// ```
pub fn term_tests(fit: &Fitted) -> Result<Vec<TermTest>> {
    let full = fit.best_likelihood(&[])?;
    let test = |dropped: Droppable| {
        let mut test = TermTest { name: dropped.name.to_owned(), ..TermTest::default() };
        if let Some((likelihood, rank)) = full
            && let Some((reduced_likelihood, reduced_rank)) =
                fit.best_likelihood(&dropped.params)?
            && reduced_rank < rank
        {
            let statistic = (2.0 * (likelihood - reduced_likelihood)).max(0.0);
            let df = (rank - reduced_rank) as f64;
            test.statistic = Some(statistic);
            test.df = Some(df);
            test.p_value = chi_squared_tail(statistic, df);
        }
        Ok(test)
    };
    droppables(fit).into_par_iter().map(test).collect()
}

/// How many cells get the exact residual for each one that is listed.
const CANDIDATES: usize = 20;

#[derive(Clone, Debug)]
pub struct WorstCell {
    /// The cell's levels, such as `audit / a1 / e1`.
    pub name: String,
    /// Without sampling weights.
    pub games: f64,
    pub actual: f64,
    pub predicted: f64,
    pub z: f64,
}

struct Residual {
    cell: usize,
    z: f64,
}

fn largest(residuals: impl Iterator<Item = Residual>, most: usize) -> Vec<Residual> {
    let mut residuals: Vec<Residual> = residuals.collect();
    residuals.sort_by(|a, b| b.z.abs().total_cmp(&a.z.abs()));
    residuals.truncate(most);
    residuals
}

/// The residual if games were independent and unweighted, or `None` if the model must match.
fn quick_residual(fit: &Fitted, cell: usize, eta_variance: f64) -> Option<Residual> {
    let [safety, slope, _] = fit.safety(fit.point.eta[cell]);
    let games = fit.counts.games(cell);
    let free = 1.0 - games * slope * eta_variance;
    let z = (fit.counts.points(cell) - games * safety) / (games * slope * free).sqrt();
    (free > 1e-6 && z.is_finite()).then_some(Residual { cell, z })
}

/// The cells furthest from their predictions, by their standardised Pearson residuals.
///
/// ```text
/// z = (wins − games · p) / √(w (1 − leverage))      w = games · p (1 − p)
/// ```
pub fn worst_cells(fit: &Fitted, most: usize) -> Vec<WorstCell> {
    let variances = fit.point.factor.eta_variances(fit.design());
    let quick = fit.counts.played().filter_map(|cell| quick_residual(fit, cell, variances[cell]));
    // The exact residual allows for weights and clusters, and costs a solve for each cell.
    let residuals = Residuals::new(fit);
    let exact =
        largest(quick, CANDIDATES * most).into_iter().filter_map(|Residual { cell, .. }| {
            Some(Residual { cell, z: residuals.z(&[(cell, 1.0)])? })
        });
    let describe = |Residual { cell, z }| {
        let [predicted, ..] = fit.safety(fit.point.eta[cell]);
        WorstCell {
            name: fit.cells.describe(cell),
            games: residuals.tallies_of(cell).iter().map(|tally| tally.count).sum(),
            actual: fit.counts.points(cell) / fit.counts.games(cell),
            predicted,
            z,
        }
    };
    largest(exact, most).into_iter().map(describe).collect()
}
