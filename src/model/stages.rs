//! The stages of a fit: specify the model, maximise its objective, and interpret the maximum.

use rayon::prelude::*;

use super::aliasing::Aliasing;
use super::explain::Separation;
use super::options::{Anchor, Method, Model, Prior, Ties};
use super::penalty::Penalty;
use super::readout::Readout;
use super::sections::Section;
use super::separation::{SeparationCause, SeparationSearch, SeparationVerdict};
use super::structure::Structure;
use super::terms::{Nesting, Term, resolve_nesting};
use super::{aliasing, explain, penalty, readout, sections, tallying};
use crate::data::{Cells, Tally};
use crate::message::topics::tries::TriesError;
use crate::message::{ErrorKind, Note, Result};
use crate::solve::{Counts, DesignRank, Objective, Point};

/// Everything that is decided before any parameter has a value.
pub struct Specification<'a> {
    pub cells: &'a Cells,
    ties: Ties,
    /// What sampling weights are multiplied by, so that they average one.
    pub weight_scale: f64,
    /// Each cell's weight in a balanced fit. Otherwise it is empty.
    pub balance: Vec<f64>,
    pub counts: Counts,
    pub terms: Vec<Term>,
    nesting: Nesting,
    pub structure: Structure,
    /// Estimated spreads are still at their starting values.
    penalty: Penalty,
    pub aliasing: Aliasing,
}

pub struct Maximum {
    pub point: Point,
    pub firth: bool,
    pub penalty: Penalty,
    separation: Option<Separation>,
}

/// What the parameters mean to a reader.
pub struct Interpretation {
    pub readout: Readout,
    pub sections: Vec<Section>,
    pub notes: Vec<Note>,
}

impl<'a> Specification<'a> {
    /// `priors` has an entry for each of the layout's terms.
    pub fn new(cells: &'a Cells, model: &Model, priors: &[Prior]) -> Result<Self> {
        let ties = model.ties;
        if cells.retried.is_some() && ties != Ties::Half {
            return Err(TriesError::TiesOfTries.into());
        }
        let weight_scale = 1.0 / tallying::mean_weight(cells, ties)?;
        let games = |tally: &Tally| tally.count * tally.weight * weight_scale;
        let mut counts = tallying::counts(cells, ties, games);
        let mut balance = Vec::new();
        if model.balance {
            balance = tallying::balancing_weights(cells, &counts);
            counts =
                tallying::counts(cells, ties, |tally| games(tally) * balance[tally.cell as usize]);
        }
        let term = |(t, &prior): (usize, &Prior)| Term::new(cells, t, prior, &counts);
        let mut terms: Vec<Term> = priors.par_iter().enumerate().map(term).collect();
        explain::refuse_ids(&terms, &counts)?;
        let nesting = resolve_nesting(&mut terms, &counts, &cells.layout);
        let structure = Structure::new(cells, &mut terms, &counts)?;
        let penalty = Penalty::initial(&terms, structure.design.params);
        let aliasing = Aliasing::new(&terms, &structure, &counts, &penalty.precisions)?;
        Ok(Self {
            cells,
            ties,
            weight_scale,
            balance,
            counts,
            terms,
            nesting,
            structure,
            penalty,
            aliasing,
        })
    }

    /// How many games one game of a tally counts as.
    pub fn weight(&self, tally: &Tally) -> f64 {
        tally.weight * self.weight_scale * self.balance.get(tally.cell as usize).unwrap_or(&1.0)
    }

    /// The same model for other results of the same games.
    pub fn with_results(mut self, cells: &'a Cells) -> Self {
        let counts = tallying::counts(cells, self.ties, |tally| tally.count * self.weight(tally));
        for term in &mut self.terms {
            term.records = term.records_in(&counts);
        }
        Self { cells, counts, ..self }
    }

    pub fn maximise(&self, method: Method) -> Result<Maximum> {
        let search = SeparationSearch {
            design: &self.structure.design,
            counts: &self.counts,
            prior: &self.penalty.precisions,
            held: &self.aliasing.held,
        };
        let start = self.structure.start(&self.terms, &self.aliasing.held);
        match search.verdict(&self.aliasing.pinned, &start)? {
            SeparationVerdict::Finite(point) => {
                self.finite_maximum(*point, method == Method::Firth)
            }
            SeparationVerdict::Separated(evidence) => {
                let cause = search.explain(evidence)?;
                let separation = Separation::new(&cause, self.cells, &self.terms, &self.structure)?;
                self.despite_separation(cause, separation, method)
            }
        }
    }

    /// `point` maximises the likelihood under the starting penalty.
    fn finite_maximum(&self, mut point: Point, firth: bool) -> Result<Maximum> {
        let mut penalty = self.penalty.clone();
        if self.estimates_spreads() {
            penalty = penalty::estimate_spreads(&self.terms, &penalty, self.objective(), &point)?;
            // Firth's term holds ½ log det I already, and is an estimator of its own.
            if firth {
                penalty.tilt.clear();
            }
            let prior = &penalty.precisions;
            let objective = Objective { prior, tilt: &penalty.tilt, firth, ..self.objective() };
            point = objective.maximise(point.theta)?;
        } else if firth {
            point = self.firth_estimate()?;
        }
        Ok(Maximum { point, firth, penalty, separation: None })
    }

    fn despite_separation(
        &self,
        cause: SeparationCause,
        separation: Separation,
        method: Method,
    ) -> Result<Maximum> {
        if method == Method::MaximumLikelihood {
            return Err(separation.refusal());
        }
        let (penalty, point) = if self.estimates_spreads() {
            let Some(spreads) =
                self.spreads_without(&cause.separable_cells(&self.structure.design))?
            else {
                return Err(separation.no_spread());
            };
            penalty::with_firth_for_fixed_terms(&self.terms, spreads, self.objective())?
        } else {
            (self.penalty.clone(), self.firth_estimate()?)
        };
        Ok(Maximum { point, firth: true, penalty, separation: Some(separation) })
    }

    /// Laplace's criterion rises to its limit as the separable cells are fitted perfectly, so the
    /// best spreads are those of the other cells alone. `None` if those do not settle them.
    fn spreads_without(&self, separable: &[bool]) -> Result<Option<Penalty>> {
        let design = &self.structure.design;
        let mut counts = self.counts.clone();
        for cell in (0..design.cells).filter(|&cell| separable[cell]) {
            counts.clear(cell);
        }
        if counts.played().next().is_none() {
            return Ok(None);
        }
        let whole = self.objective();
        let rank = DesignRank::of(design, |cell| counts.is_played(cell), whole.prior, whole.pinned);
        let rest = Objective { counts: &counts, pinned: rank.pinned(), ..whole };
        let start = rest.maximise(vec![0.0; design.params]);
        match start
            .and_then(|start| penalty::estimate_spreads(&self.terms, &self.penalty, rest, &start))
        {
            Err(error) if error.kind() == ErrorKind::NotEstimable => Ok(None),
            spreads => spreads.map(Some),
        }
    }

    fn firth_estimate(&self) -> Result<Point> {
        let start = vec![0.0; self.structure.design.params];
        Objective { firth: true, ..self.objective() }.maximise(start)
    }

    fn estimates_spreads(&self) -> bool {
        self.terms.iter().any(|term| term.is_fitted() && term.prior.is_estimated())
    }

    fn objective(&self) -> Objective<'_> {
        let prior = &self.penalty.precisions;
        Objective::new(&self.structure.design, &self.counts, prior, &self.aliasing.pinned)
    }

    pub fn interpret(&self, maximum: &Maximum, anchor: Option<&Anchor>) -> Result<Interpretation> {
        let mut readout = self.readout()?;
        let weighted = self.cells.layout.weight.is_some() || !self.balance.is_empty();
        let unweighted =
            weighted.then(|| tallying::counts(self.cells, self.ties, |tally| tally.count));
        let separation = maximum.separation.as_ref();
        let inputs = sections::SectionInputs {
            cells: self.cells,
            terms: &self.terms,
            structure: &self.structure,
            counts: &self.counts,
            unweighted: unweighted.as_ref(),
            held: &self.aliasing.held,
            null: self.aliasing.null_of_main_terms.as_ref().unwrap_or(&self.aliasing.null),
            separated: separation.map_or(&[], |separation| &separation.moved),
            private_opponents: self.nesting.private_opponents,
        };
        let sections = inputs.sections(&mut readout, anchor)?;

        let mut notes = self.cells.notes.clone();
        notes.extend(explain::dropped_ties(self.cells, self.ties));
        notes.extend(self.nesting.notes.iter().cloned());
        notes.extend(explain::numbers(self.cells, &self.structure, &self.aliasing));
        notes.extend(explain::groups(&sections, &self.terms, &self.counts));
        notes.extend(explain::unrated(&sections));
        notes.extend(separation.map(|separation| separation.note(self.cells)));
        Ok(Interpretation { readout, sections, notes })
    }

    fn readout(&self) -> Result<Readout> {
        let Some(unpenalised) = &self.aliasing.unpenalised_null else {
            return readout::centred(&self.terms, &self.structure, &self.aliasing.null);
        };
        let mut freedom = readout::penalised_shifts(&self.terms, &self.structure);
        freedom.extend(unpenalised.iter().cloned());
        readout::centred(&self.terms, &self.structure, &freedom)
    }

    /// A random vector of the directions that the games alone leave open.
    pub fn probe(&self) -> Vec<f64> {
        let design = &self.structure.design;
        let is_unrated = |&j: &usize| self.aliasing.held[j] && Some(j) != self.structure.intercept;
        let mut open = self.aliasing.null.clone();
        open.extend((0..design.first_number).filter(is_unrated).map(|j| vec![(j, 1.0)]));
        aliasing::probe(&open, design.params, 0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::Games;
    use crate::scale::sigmoid;

    /// At the maximum, a level's wins less its expected wins are its rating times its precision.
    #[test]
    fn a_prior_on_one_term_shrinks_that_term_alone() {
        let wins = [9.0, 5.0, 4.0, 2.0];
        let games = Games::builder()
            .blue("protocol", ["p", "p", "q", "q"])
            .red("attacker", ["x", "y", "x", "y"])
            .wins(wins, wins.map(|wins| 10.0 - wins))
            .build()
            .unwrap();
        let priors = [Prior::None, Prior::Fixed(0.5)];
        let specification = Specification::new(&games.cells, &Model::arena(), &priors).unwrap();
        let maximum = specification.maximise(Method::Auto).unwrap();
        let readout = specification.interpret(&maximum, None).unwrap().readout;
        let reported = readout.apply(&maximum.point.theta);
        let rating = |t: usize, level: usize| reported[specification.terms[t].params[level]];
        let excess =
            |p: usize, a: usize| wins[2 * p + a] - 10.0 * sigmoid(rating(0, p) - rating(1, a));
        for level in 0..2 {
            assert!((excess(level, 0) + excess(level, 1)).abs() < 1e-8);
            assert!((excess(0, level) + excess(1, level) + 4.0 * rating(1, level)).abs() < 1e-8);
        }
    }
}
