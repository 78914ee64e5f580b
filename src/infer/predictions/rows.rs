//! The result of `predict`.

use rayon::prelude::*;

use super::reading::{Matchup, Matchups};
use crate::error::{Error, Note, Result};
use crate::infer::estimand::{Estimand, MeanSafety};
use crate::infer::intervals::{Estimate, Intervals};
use crate::infer::summary::Basis;
use crate::scale::Scale;
use crate::solve::chances;
use crate::words::count;

pub struct Prediction {
    pub names: Vec<Option<String>>,
    pub covariates: Vec<f64>,
    pub safety: Estimate,
    /// The chances of a win, a tie and a loss.
    pub outcomes: Option<[f64; 3]>,
}

pub struct Predictions {
    /// The columns that hold the names.
    pub columns: Vec<String>,
    pub covariates: Vec<String>,
    /// Whether a tie is an outcome of its own.
    pub with_ties: bool,
    pub rows: Vec<Prediction>,
    pub basis: Basis,
}

impl Predictions {
    pub fn new(intervals: &Intervals, matchups: Matchups) -> Result<Self> {
        let fit = &*intervals.fit.inner;
        let layout = &fit.cells.layout;
        let Some(first) = matchups.found.first() else {
            return Err(Error::input("the input has no matchups to predict")
                .remedy("give one row for each, with a column for each term"));
        };
        let shown: Vec<usize> =
            (0..layout.columns.len()).filter(|&column| first.names[column].is_some()).collect();

        // The reader of a prediction needs the fit's doubts, and not the story of its input.
        let mut basis = Basis::new(intervals, Scale::default());
        basis.fit.notes.retain(Note::is_warning);
        basis.notes.retain(Note::is_warning);
        basis.notes.extend(matchups.notes);
        let open = matchups.found.iter().filter(|matchup| matchup.row.is_none()).count();
        if open > 0 {
            let what =
                format!("the games do not determine {}, left empty", count(open, "prediction"));
            let remedy =
                "each joins levels of different groups, or of terms that never varied apart";
            basis.notes.push(Note::warning("not_determined", what).remedy(remedy));
        }
        let rows = matchups.found.into_par_iter().map(|found| predict(intervals, found, &shown));
        Ok(Self {
            columns: shown.iter().map(|&column| layout.columns[column].clone()).collect(),
            covariates: layout.covariates.clone(),
            with_ties: fit.point.tau.is_some(),
            rows: rows.collect::<Result<_>>()?,
            basis,
        })
    }
}

fn predict(intervals: &Intervals, mut matchup: Matchup, shown: &[usize]) -> Result<Prediction> {
    let fit = &*intervals.fit.inner;
    let mut prediction = Prediction {
        names: shown.iter().map(|&column| matchup.names[column].take()).collect(),
        covariates: matchup.covariates,
        safety: Estimate::default(),
        outcomes: None,
    };
    if let Some(row) = matchup.row {
        let eta = row.iter().map(|&(param, x)| x * fit.point.theta[param]).sum();
        let mut mean = MeanSafety::new(fit);
        mean.add(1.0, eta, &row, 1.0);
        prediction.safety = intervals.estimate(Estimand::Safety(&mean))?;
        prediction.outcomes = Some(chances(eta, fit.point.tau));
    }
    Ok(prediction)
}
