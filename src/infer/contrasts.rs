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

pub struct Contrast<'a> {
    pub level: &'a str,
    pub versus: &'a str,
    pub group: &'a str,
    /// In Elo.
    pub difference: Estimate,
    pub win_probability: Option<f64>,
    pub p_holm: Option<f64>,
    /// Whether it stands when all the differences of its term are tested together, and the two
    /// levels' own games do not reverse it.
    pub clear: bool,
}

pub struct Contrasts<'a> {
    pub terms: Vec<(Heading, Vec<Contrast<'a>>)>,
    pub basis: Basis,
}

impl<'a> Contrasts<'a> {
    /// Within one term, or without `term` among the players: every pair, or each level
    /// `against` one.
    pub fn new(
        intervals: &'a Intervals,
        term: Option<&str>,
        against: Option<&str>,
        scale: Scale,
    ) -> Result<Self> {
        let fit = &*intervals.fit.inner;
        let elo = Elo::new(fit, scale);
        let (sections, against) = compared_sections(fit, term, against)?;
        let mut basis = Basis::new(intervals, scale);
        let mut terms: Vec<(Heading, Vec<Contrast>)> = Vec::new();
        let mut reversals = Reversals::search(&elo, sections.iter().copied());
        reversals
            .found
            .retain(|pair| against.is_none_or(|level| pair.level == level || pair.versus == level));
        basis.notes.extend(reversals.warning(fit));
        for section in sections {
            let pairs = pairs(&elo, section, against)?;
            if !pairs.is_empty() {
                let mut rows = between(intervals, section, &pairs, scale)?;
                let reversed = reversals.found.iter().filter(|pair| pair.term == section.name);
                let reversed: HashSet<[&str; 2]> =
                    reversed.map(|pair| [&pair.level[..], &pair.versus]).collect();
                for row in &mut rows {
                    row.clear &= !reversed.contains(&[row.level, row.versus])
                        && !reversed.contains(&[row.versus, row.level]);
                }
                terms.push((elo.heading(section), rows));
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
            let rows = terms.iter().flat_map(|(_, rows)| rows);
            let rough = rows.filter(|row| row.difference.has_few_degrees());
            let estimates: Vec<Estimated> = rough
                .map(|row| Estimated::Difference(row.level.to_owned(), row.versus.to_owned()))
                .collect();
            if !estimates.is_empty() {
                basis.notes.push(IntervalNote::FewDegrees { estimates }.into());
            }
        }
        Ok(Self { terms, basis })
    }
}

/// The first less the second of each pair of a section's levels, as one family of tests.
pub fn between<'a>(
    intervals: &Intervals,
    section: &'a Section,
    pairs: &[(usize, usize)],
    scale: Scale,
) -> Result<Vec<Contrast<'a>>> {
    let levels = &section.levels;
    let estimands: Vec<Estimand> =
        pairs.iter().map(|&(a, b)| Estimand::Difference(levels[a].row, levels[b].row)).collect();
    let estimates = intervals.estimates(&estimands)?;
    let p_values: Vec<Option<f64>> = estimates.iter().map(|estimate| estimate.p_value).collect();
    let mut contrasts = Vec::with_capacity(pairs.len());
    for ((&(a, b), mut estimate), p_holm) in pairs.iter().zip(estimates).zip(holm(&p_values)) {
        let win_probability = estimate.value.map(|logits| intervals.fit.inner.safety(logits)[0]);
        // What is left of an exact zero after rounding would print as 3e-15.
        estimate.value = estimate.value.map(|value| if value.abs() < 1e-12 { 0.0 } else { value });
        contrasts.push(Contrast {
            level: &levels[a].label,
            versus: &levels[b].label,
            group: &levels[a].group,
            difference: estimate.in_elo(scale, 0.0),
            win_probability,
            p_holm,
            clear: p_holm.is_some_and(|p| p < 1.0 - intervals.confidence),
        });
    }
    Ok(contrasts)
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
