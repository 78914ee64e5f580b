//! Numbering the parameters and laying out the design.
//!
//! Every level has a parameter, and so has the intercept, so the design is never of full
//! rank. The order is: the largest one-sided term; the other levels from least to most played,
//! so that the best measured one is pinned; the intercept; the covariates; the tie parameter.

use rayon::prelude::*;

use super::terms::{LevelRecord, Term};
use crate::data::{Cells, Side};
use crate::limits;
use crate::message::topics::fitting::FitError;
use crate::message::{Error, Result};
use crate::solve::{Counts, Design, Sparse, filled, map_cells};

/// A covariate enters the design as `(value − centre) / spread`.
#[derive(Clone, Copy, Debug)]
pub struct Covariate {
    pub param: usize,
    pub centre: f64,
    pub spread: f64,
}

#[derive(Clone, Debug)]
pub struct Structure {
    pub design: Design,
    pub intercept: Option<usize>,
    /// Whether the intercept is reported on its own, and not as part of the blue players.
    pub advantage: bool,
    pub covariates: Vec<Covariate>,
}

impl Structure {
    /// Also gives each fitted term its parameters.
    pub fn new(cells: &Cells, terms: &mut [Term], counts: &Counts) -> Result<Self> {
        let mut fitted: Vec<&mut Term> = terms.iter_mut().filter(|term| term.is_fitted()).collect();
        let block = put_block_first(&mut fitted);
        let levels: usize = fitted.iter().map(|term| term.labels.len()).sum();
        let numeric = cells.layout.covariates.len();
        if levels - block + numeric > limits::DENSE_PARAMETERS {
            return Err(too_large(&fitted[usize::from(block > 0)..]));
        }
        number_levels(&mut fitted, block);

        let intercept = (block > 0 || cells.layout.advantage).then_some(levels);
        let has_blue_players = fitted.iter().any(|term| term.is_blue_players());
        let advantage = cells.layout.advantage || (block > 0 && !has_blue_players);
        let first_number = levels + usize::from(intercept.is_some());
        let covariates: Vec<Covariate> = (0..numeric)
            .into_par_iter()
            .map(|q| standardise(cells, counts, q, first_number + q, intercept.is_some()))
            .collect();

        let mut design = Design::default();
        design.cells = cells.len();
        design.block = block;
        design.signs = signs(&fitted, intercept);
        design.slots = slots(&fitted, intercept, cells.len());
        design.first_number = first_number;
        design.numeric = numeric;
        design.numbers = standardised_numbers(cells, &covariates);
        design.tie = (!counts.ties.is_empty()).then_some(first_number + numeric);
        design.params = first_number + numeric + usize::from(design.tie.is_some());
        Ok(Self { design: design.indexed(), intercept, advantage, covariates })
    }

    /// A change of θ as a reader would see it: with the covariates not centred, and the
    /// intercept in the blue players unless it is reported on its own.
    pub fn as_reported(&self, terms: &[Term], change: &Sparse) -> Sparse {
        let mut moved = Sparse::new();
        let mut shift = 0.0;
        for &(param, value) in change {
            if Some(param) == self.intercept {
                shift += value;
                continue;
            }
            if let Some(covariate) = self.covariates.iter().find(|c| c.param == param) {
                shift -= value * covariate.centre / covariate.spread;
            }
            moved.push((param, value));
        }
        if shift != 0.0 {
            moved.extend(self.intercept_holders(terms).into_iter().map(|param| (param, shift)));
        }
        moved
    }

    /// Where Newton starts. In a large table, each level's own log odds save it about two
    /// factorisations. With nested terms they would count one effect twice.
    pub fn start(&self, terms: &[Term], held: &[bool]) -> Vec<f64> {
        let mut theta = vec![0.0; self.design.params];
        if self.design.cells <= 10_000 || terms.iter().any(|term| !term.parents.is_empty()) {
            return theta;
        }
        for term in terms.iter().filter(|term| term.is_fitted()) {
            let records = &term.records;
            let games: f64 = records.iter().map(|record| record.games).sum();
            let wins: f64 = records.iter().map(|record| record.wins).sum();
            let overall_rate = (wins + 1.0) / (games + 2.0);
            // Four games at the overall rate keep a level with few games near the others.
            let logit = |record: LevelRecord| {
                let share = (record.wins + 4.0 * overall_rate) / (record.games + 4.0);
                (share / (1.0 - share)).ln().clamp(-4.0, 4.0)
            };
            let overall = logit(LevelRecord::default());
            for (&param, &record) in term.params.iter().zip(records) {
                theta[param] = logit(record) - overall;
            }
            if let Some(intercept) = self.intercept.filter(|_| term.side() != Side::Both) {
                theta[intercept] = term.sign() * overall;
            }
        }
        for param in (0..theta.len()).filter(|&param| held[param]) {
            theta[param] = 0.0;
        }
        theta
    }

    /// The parameters whose reported values carry the intercept.
    pub fn intercept_holders(&self, terms: &[Term]) -> Vec<usize> {
        match terms.iter().find(|term| term.is_blue_players()) {
            Some(players) if !self.advantage => players.rated_params(),
            _ => self.intercept.into_iter().collect(),
        }
    }
}

/// Moves the largest one-sided term to the front, and gives its number of levels, or 0.
fn put_block_first(fitted: &mut [&mut Term]) -> usize {
    let one_sided = (0..fitted.len()).filter(|&t| fitted[t].side() != Side::Both);
    let Some(largest) = one_sided.rev().max_by_key(|&t| fitted[t].labels.len()) else { return 0 };
    fitted[..=largest].rotate_right(1);
    fitted[0].labels.len()
}

fn number_levels(fitted: &mut [&mut Term], block: usize) {
    let mut order = Vec::new();
    for (t, term) in fitted.iter_mut().enumerate() {
        term.params = vec![0; term.labels.len()];
        order.extend((0..term.labels.len()).map(|level| (t, level)));
    }
    let games = |&(t, level): &(usize, usize)| fitted[t].records[level].games;
    order[block..].sort_by(|a, b| games(a).total_cmp(&games(b)));
    for (param, (t, level)) in order.into_iter().enumerate() {
        fitted[t].params[level] = param;
    }
}

fn signs(fitted: &[&mut Term], intercept: Option<usize>) -> Vec<f64> {
    let slots = fitted.iter().flat_map(|term| term.columns.signed_columns());
    slots.map(|(_, sign)| sign).chain(intercept.map(|_| 1.0)).collect()
}

/// The parameter in each slot of each cell. Any intercept has the last slot.
fn slots(fitted: &[&mut Term], intercept: Option<usize>, cells: usize) -> Vec<u32> {
    let sources: Vec<(&Vec<usize>, &Vec<u32>)> = fitted
        .iter()
        .flat_map(|term| term.cell_levels.iter().map(|levels| (&term.params, levels)))
        .collect();
    let width = sources.len() + usize::from(intercept.is_some());
    let mut slots = filled(intercept.unwrap_or(0) as u32, cells * width);
    slots.par_chunks_mut(width).with_min_len(1 << 14).enumerate().for_each(|(cell, own)| {
        for (param, (params, levels)) in own.iter_mut().zip(&sources) {
            *param = params[levels[cell] as usize] as u32;
        }
    });
    slots
}

/// Covariate `q`'s centre and spread over the played cells.
fn standardise(cells: &Cells, counts: &Counts, q: usize, param: usize, centred: bool) -> Covariate {
    let width = cells.layout.covariates.len();
    let values = || counts.played().map(|cell| cells.numbers[cell * width + q]);
    let played = counts.played().count() as f64;
    let first = values().next().unwrap_or(0.0);
    let centre = if !centred {
        0.0
    } else if values().all(|value| value == first) {
        // The mean of equal values can differ from them by rounding, which would look like a spread.
        first
    } else {
        values().sum::<f64>() / played
    };
    let spread = (values().map(|value| (value - centre).powi(2)).sum::<f64>() / played).sqrt();
    Covariate { param, centre, spread: if spread > 0.0 { spread } else { 1.0 } }
}

fn standardised_numbers(cells: &Cells, covariates: &[Covariate]) -> Vec<f64> {
    let mut numbers = map_cells(cells.numbers.len(), |place| cells.numbers[place]);
    numbers.par_chunks_mut(covariates.len().max(1)).with_min_len(1 << 14).for_each(|values| {
        for (value, covariate) in values.iter_mut().zip(covariates) {
            *value = (*value - covariate.centre) / covariate.spread;
        }
    });
    numbers
}

fn too_large(dense: &[&mut Term]) -> Error {
    let widest = dense.iter().max_by_key(|term| term.labels.len());
    let widest = widest.map(|term| (term.name().to_owned(), term.labels.len()));
    FitError::TooManyParameters { widest, limit: limits::DENSE_PARAMETERS }.into()
}
