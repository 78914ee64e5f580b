//! Differences between levels of one term, with p-values that allow for testing many.

use hashbrown::HashSet;

use super::check::Reversals;
use super::elo::{Elo, Heading, chosen_sections};
use super::estimand::Estimand;
use super::intervals::{Estimate, Interval, Intervals};
use super::summary::Basis;
use crate::limits::COMPARED_LEVELS;
use crate::message::topics::fitting::FitError;
use crate::message::topics::inference::{FewerPairs, InferenceError, InferenceNote};
use crate::message::topics::intervals::{Estimated, IntervalNote};
use crate::message::{Error, Message, Note, Result};
use crate::model::lookup::find_level;
use crate::model::{Fitted, Section};
use crate::scale::Scale;
use crate::stats::holm;

pub const FEWER_PAIRS: FewerPairs = FewerPairs::ByAgainst;
pub const FEWER_LEVELS: FewerPairs = FewerPairs::ByFilter;

/// An [`Estimate`] in half the room, since there may be millions. What the games do not give is not
/// a number.
#[derive(Clone, Copy, Default)]
pub struct EloDifference {
    /// In Elo, as are its error and its limits.
    pub value: f64,
    pub se: f64,
    pub lower: f64,
    pub upper: f64,
    pub df: f64,
    pub p_value: f64,
    pub win_probability: f64,
}

pub fn known(number: f64) -> Option<f64> {
    (!number.is_nan()).then_some(number)
}

impl EloDifference {
    fn new(fit: &Fitted, mut logits: Estimate, scale: Scale) -> Self {
        let win_probability = logits.value.map(|logits| fit.safety(logits)[0]);
        // What is left of an exact zero after rounding would print as 3e-15.
        logits.value = logits.value.map(|value| if value.abs() < 1e-12 { 0.0 } else { value });
        let elo = logits.in_elo(scale, 0.0);
        let number = |number: Option<f64>| number.unwrap_or(f64::NAN);
        Self {
            value: number(elo.value),
            se: number(elo.se),
            lower: number(elo.lower()),
            upper: number(elo.upper()),
            df: number(elo.df),
            p_value: number(elo.p_value),
            win_probability: number(win_probability),
        }
    }

    fn has_few_degrees(&self) -> bool {
        Estimate { df: known(self.df), ..Estimate::default() }.has_few_degrees()
    }
}

pub struct Contrast {
    /// Both are places among their term's levels.
    pub level: usize,
    pub versus: usize,
    pub difference: EloDifference,
    pub p_holm: Option<f64>,
    /// Whether it stands when all the differences of its term are tested together, and the two
    /// levels' own games do not reverse it.
    pub clear: bool,
}

/// The differences within one term, which are one family of tests.
pub struct TermContrasts {
    pub heading: Heading,
    /// For each level.
    pub labels: Vec<String>,
    pub groups: Vec<String>,
    pairs: Vec<[u32; 2]>,
    /// For each pair.
    differences: Vec<EloDifference>,
    p_holm: Vec<Option<f64>>,
    clear: Vec<bool>,
}

impl TermContrasts {
    /// The first less the second of each pair of a section's levels.
    fn new(
        intervals: &Intervals,
        section: &Section,
        pairs: Vec<[u32; 2]>,
        reversals: &Reversals,
        scale: Scale,
    ) -> Result<Self> {
        let fit = &*intervals.fit.inner;
        let levels = |pair: &[u32; 2]| pair.map(|place| &section.levels[place as usize]);
        let estimands: Vec<Estimand> =
            pairs.iter().map(levels).map(|[a, b]| Estimand::Difference(a.row, b.row)).collect();
        let differences =
            intervals.estimates_as(&estimands, |logits| EloDifference::new(fit, logits, scale))?;
        drop(estimands);
        let p_holm = holm(differences.iter().map(|difference| known(difference.p_value)));
        let reversed = reversals.found.iter().filter(|pair| pair.term == section.name);
        let reversed: HashSet<[&str; 2]> =
            reversed.map(|pair| [&pair.level[..], &pair.versus]).collect();
        let is_clear = |(pair, p_holm): (&[u32; 2], &Option<f64>)| {
            let [a, b] = levels(pair).map(|level| &level.label[..]);
            p_holm.is_some_and(|p| p < 1.0 - intervals.confidence)
                && !reversed.contains(&[a, b])
                && !reversed.contains(&[b, a])
        };
        Ok(Self {
            heading: Elo::new(fit, scale).heading(section),
            labels: section.levels.iter().map(|level| level.label.clone()).collect(),
            groups: section.levels.iter().map(|level| level.group.clone()).collect(),
            clear: pairs.iter().zip(&p_holm).map(is_clear).collect(),
            pairs,
            differences,
            p_holm,
        })
    }

    pub fn rows(&self) -> impl ExactSizeIterator<Item = Contrast> {
        self.pairs.iter().enumerate().map(|(place, &[level, versus])| Contrast {
            level: level as usize,
            versus: versus as usize,
            difference: self.differences[place],
            p_holm: self.p_holm[place],
            clear: self.clear[place],
        })
    }

    /// The labels of a difference's two levels.
    pub fn names(&self, row: &Contrast) -> [&str; 2] {
        [&self.labels[row.level], &self.labels[row.versus]]
    }
}

pub struct Contrasts {
    pub terms: Vec<TermContrasts>,
    pub basis: Basis,
}

impl Contrasts {
    /// Within one term, or without `term` among the players: every pair, or each level
    /// `against` one.
    pub fn new(
        intervals: &Intervals,
        term: Option<&str>,
        against: Option<&str>,
        scale: Scale,
    ) -> Result<Self> {
        let fit = &*intervals.fit.inner;
        let elo = Elo::new(fit, scale);
        let (sections, against) = compared_sections(fit, term, against)?;
        let mut basis = Basis::new(intervals, scale);
        let mut terms = Vec::new();
        let mut reversals = Reversals::search(&elo, sections.iter().copied());
        reversals
            .found
            .retain(|pair| against.is_none_or(|level| pair.level == level || pair.versus == level));
        basis.notes.extend(reversals.warning(fit));
        for section in sections {
            let narrowed = |&(a, b): &(usize, usize)| [a as u32, b as u32];
            let pairs = Vec::from_iter(pairs(&elo, section, against)?.iter().map(narrowed));
            if !pairs.is_empty() {
                terms.push(TermContrasts::new(intervals, section, pairs, &reversals, scale)?);
            }
            basis.notes.extend(groups_note(section));
        }
        if terms.is_empty() {
            let causes = fit.notes.iter().filter(|note| note.is_warning()).cloned();
            return Err(causes.fold(InferenceError::NothingToCompare.into(), Error::hint));
        }
        if intervals.kind == Interval::Clustered {
            // Those of the differences take the place of those of the ratings.
            basis.notes.retain(|note| {
                !matches!(note.message(), Message::IntervalNote(IntervalNote::FewDegrees { .. }))
            });
            let mut estimates = Vec::new();
            for term in &terms {
                for row in term.rows().filter(|row| row.difference.has_few_degrees()) {
                    let [level, versus] = term.names(&row).map(str::to_owned);
                    estimates.push(Estimated::Difference(level, versus));
                }
            }
            if !estimates.is_empty() {
                basis.notes.push(IntervalNote::FewDegrees { estimates }.into());
            }
        }
        Ok(Self { terms, basis })
    }
}

pub fn pairs(elo: &Elo, section: &Section, against: Option<&str>) -> Result<Vec<(usize, usize)>> {
    let mut pairs = Vec::new();
    for set in elo.comparable(section) {
        let Some(name) = against else {
            check_size(section, &set, FEWER_PAIRS)?;
            pairs.extend(all_pairs(set.len()).map(|(a, b)| (set[a], set[b])));
            continue;
        };
        if let Some(&base) = set.iter().find(|&&level| section.levels[level].label == name) {
            pairs.extend(set.iter().filter(|&&level| level != base).map(|&level| (level, base)));
        }
    }
    Ok(pairs)
}

/// Every pair of `count` places, the earlier first.
pub fn all_pairs(count: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..count).flat_map(move |a| (a + 1..count).map(move |b| (a, b)))
}

pub fn check_size(section: &Section, set: &[usize], remedy: FewerPairs) -> Result<()> {
    if set.len() <= COMPARED_LEVELS {
        return Ok(());
    }
    let term = section.name.clone();
    Err(InferenceError::TooManyLevels { term, levels: set.len(), limit: COMPARED_LEVELS, remedy }
        .into())
}

/// Refuses, before any interval is found, terms with too many levels to compare every pair.
pub fn check_sizes(fit: &Fitted, term: Option<&str>, remedy: FewerPairs) -> Result<()> {
    for section in chosen_sections(fit, term)? {
        for (_, set) in &section.groups.sets {
            check_size(section, set, remedy)?;
        }
    }
    Ok(())
}

pub fn groups_note(section: &Section) -> Option<Note> {
    (section.groups.sets.len() > 1)
        .then(|| InferenceNote::WithinGroups { term: section.name.clone() }.into())
}

/// The sections whose levels are compared. With `against` it is the one that has that level, and
/// the level's name as the fit spells it comes too.
pub fn compared_sections<'a>(
    fit: &'a Fitted,
    term: Option<&str>,
    against: Option<&str>,
) -> Result<(Vec<&'a Section>, Option<&'a str>)> {
    let Some(name) = against else { return Ok((chosen_sections(fit, term)?, None)) };
    let candidates = match term {
        Some(_) => chosen_sections(fit, term)?,
        None => fit.term_sections().collect(),
    };
    let holds_it =
        |&section: &&'a Section| Some((section, find_level(name, section.rated_levels())?));
    match candidates.iter().filter_map(holds_it).collect::<Vec<_>>()[..] {
        [(section, place)] => Ok((vec![section], Some(&section.levels[place].label))),
        [] => Err(unknown_level("against", name, candidates)),
        _ => Err(InferenceError::LevelOfSeveralTerms { level: name.to_owned() }.into()),
    }
}

/// The error for a flag that names a level which none of these sections has.
pub fn unknown_level<'a>(
    flag: &'static str,
    name: &str,
    sections: impl IntoIterator<Item = &'a Section>,
) -> Error {
    let levels = sections.into_iter().flat_map(Section::rated_levels);
    let known = levels.map(|(label, _)| label.to_owned()).collect();
    FitError::UnknownLevel { flag, name: name.to_owned(), known }.into()
}
