//! Pairs of levels that the ratings order one way and their direct comparison the other.

use rayon::prelude::*;

use super::direct::{DirectComparison, head_to_head, like_for_like};
use super::goodness::{chi_squared_tail, strongest_interaction};
use super::strata::Strata;
use crate::data::Side;
use crate::infer::elo::Elo;
use crate::limits;
use crate::message::topics::fitting::NamedLevel;
use crate::message::topics::inference::{InferenceNote, ReversalCause, ReversedPair};
use crate::message::{Concern, Note};
use crate::model::{Fitted, Section};

/// A direct comparison weaker than this (one-sided p of 0.05) is put down to chance.
const LEAST_Z: f64 = 1.645;

/// `level` is rated below `versus`, and did better.
#[derive(Clone, Debug)]
pub struct Reversal {
    pub term: String,
    pub level: String,
    pub versus: String,
    /// In Elo, and below zero.
    pub gap: Option<f64>,
    pub games: f64,
    /// Each level's share of wins in the comparison.
    pub share: f64,
    pub versus_share: f64,
    /// Whether the shares allow for the fitted effect of something that could not be held equal.
    pub adjusted: bool,
    /// Whether the model already lets the term's effect vary with another.
    pub interacts: bool,
    pub z: f64,
    pub p_value: Option<f64>,
}

impl Reversal {
    fn new(elo: &Elo, section: &Section, comparison: &DirectComparison) -> Self {
        let level = &section.levels[comparison.level];
        let versus = &section.levels[comparison.rival];
        let ratings = elo.rating(section, level).zip(elo.rating(section, versus));
        Self {
            term: section.name.clone(),
            level: level.label.clone(),
            versus: versus.label.clone(),
            gap: ratings.map(|(own, other)| own - other),
            games: comparison.games,
            share: comparison.share,
            versus_share: comparison.rival_share,
            adjusted: comparison.adjusted,
            interacts: section.term.is_some_and(|own| {
                elo.fit.terms.iter().any(|term| term.extends(&elo.fit.terms[own]))
            }),
            z: comparison.z,
            p_value: chi_squared_tail(comparison.z.powi(2), 1.0),
        }
    }

    fn as_pair(&self) -> ReversedPair {
        ReversedPair {
            level: NamedLevel::new(&self.term, &self.level),
            versus: self.versus.clone(),
            share: self.share,
            versus_share: self.versus_share,
            adjusted: self.adjusted,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Reversals {
    /// The strongest first.
    pub found: Vec<Reversal>,
    /// Terms that have too many levels to search.
    pub skipped: Vec<String>,
}

impl Reversals {
    /// Searches those of the fit's `sections` that are fitted terms.
    pub fn search<'a>(elo: &Elo, sections: impl IntoIterator<Item = &'a Section>) -> Self {
        let fit = elo.fit;
        let estimates = fit.readout.apply(&fit.point.theta);
        let mut reversals = Self::default();
        // Corrected shares are predictions, which no test can take for games that were played.
        if fit.correction.is_some() {
            return reversals;
        }
        let compared = |&section: &&Section| {
            let Some(index) = section.term.filter(|&index| fit.terms[index].is_fitted()) else {
                return Some(Vec::new());
            };
            let term = &fit.terms[index];
            let ratings: Vec<f64> =
                section.levels.iter().map(|level| estimates[level.row]).collect();
            if section.side == Side::Both {
                return Some(head_to_head(fit, term, &ratings, LEAST_Z));
            }
            (section.levels.len() <= limits::COMPARED_LEVELS).then(|| {
                let strata = Strata::new(fit, &estimates, section, index);
                like_for_like(fit, term, &strata, &ratings, LEAST_Z)
            })
        };
        let sections: Vec<&Section> = sections.into_iter().collect();
        let found: Vec<Option<Vec<DirectComparison>>> = sections.par_iter().map(compared).collect();
        for (section, comparisons) in sections.into_iter().zip(found) {
            match comparisons {
                Some(comparisons) => reversals.add(elo, section, comparisons),
                None => reversals.skipped.push(section.name.clone()),
            }
        }
        // Statistics that are equal but for rounding stay in the order of their levels.
        reversals.found.sort_by_key(|reversal| -(reversal.z * 1e9).round() as i64);
        reversals
    }

    fn add(&mut self, elo: &Elo, section: &Section, mut comparisons: Vec<DirectComparison>) {
        let group = |level: usize| &section.levels[level].group;
        comparisons.retain(|pair| group(pair.level) == group(pair.rival));
        comparisons
            .sort_unstable_by_key(|pair| (pair.level.min(pair.rival), pair.level.max(pair.rival)));
        self.found.extend(comparisons.iter().map(|pair| Reversal::new(elo, section, pair)));
    }

    /// Why a rating can differ from the direct comparison, or what would let it agree.
    fn cause(&self, fit: &Fitted) -> ReversalCause {
        let Some(reversal) = self.found.iter().find(|reversal| !reversal.interacts) else {
            return ReversalCause::AveragedInteractions;
        };
        strongest_interaction(fit, Some(&reversal.term))
            .map_or(ReversalCause::OtherOpponents, ReversalCause::Missing)
    }

    pub fn warning(&self, fit: &Fitted) -> Option<Note> {
        if self.found.is_empty() {
            return None;
        }
        let levels = self.found.iter().flat_map(|pair| {
            [&pair.level, &pair.versus].map(|name| Concern::new(&pair.term, name))
        });
        let note = InferenceNote::Reversal {
            pairs: self.found.iter().map(Reversal::as_pair).collect(),
            cause: self.cause(fit),
            pairwise: fit.cells.layout.is_pairwise(),
        };
        Some(Note::from(note).about(levels))
    }

    pub fn notes(&self, fit: &Fitted) -> Vec<Note> {
        let mut notes = Vec::from_iter(self.warning(fit));
        if !self.skipped.is_empty() {
            notes.push(InferenceNote::ReversalsSkipped { terms: self.skipped.clone() }.into());
        }
        notes
    }
}
