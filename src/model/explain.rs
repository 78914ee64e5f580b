//! Finding what the games cannot determine, and what would help.

use std::collections::BTreeSet;

use super::aliasing::Aliasing;
use super::options::Ties;
use super::sections::{Section, Status};
use super::separation::{Components, SeparationCause, Split};
use super::structure::Structure;
use super::terms::{LevelRecord, Term};
use crate::data::{Cells, Side, TIE};
use crate::message::topics::fitting::{
    Coefficient, Connection, FitError, FitNote, InfiniteEstimates, NamedLevel, SeparationPattern,
    Unanimous,
};
use crate::message::{Error, Note, Result};
use crate::solve::{Counts, Sparse};

pub struct Separation {
    /// By parameter: whether it is named as separated.
    pub moved: Vec<bool>,
    infinite: InfiniteEstimates,
}

impl Separation {
    pub fn new(
        cause: &SeparationCause,
        cells: &Cells,
        terms: &[Term],
        structure: &Structure,
    ) -> Result<Self> {
        let (moved, pattern) = match cause {
            SeparationCause::Direction(split) => {
                (moved_by(split, terms, structure)?, swept_cells(split, cells))
            }
            SeparationCause::Components(components) => {
                let mut moved = vec![false; structure.design.params];
                for param in components.outsiders() {
                    moved[param] = true;
                }
                (moved, ladder(components, terms))
            }
        };
        let levels = moved_levels(&moved, terms);
        let params = (0..moved.len()).filter(|&param| moved[param]);
        let coefficients =
            params.filter_map(|param| coefficient(cells, structure, param)).collect();
        Ok(Self { moved, infinite: InfiniteEstimates { levels, coefficients, pattern } })
    }

    pub fn note(&self, cells: &Cells) -> Note {
        FitNote::Separation {
            infinite: self.infinite.clone(),
            independent_games: !cells.has_units(),
        }
        .into()
    }

    pub fn no_spread(&self) -> Error {
        FitError::SpreadUnderSeparation { infinite: self.infinite.clone() }.into()
    }

    pub fn refusal(self) -> Error {
        FitError::NoFiniteMaximum { infinite: self.infinite }.into()
    }
}

/// The parameters to name for a separating direction.
fn moved_by(split: &Split, terms: &[Term], structure: &Structure) -> Result<Vec<bool>> {
    let moves: Vec<Sparse> =
        split.basis.iter().map(|vector| structure.as_reported(terms, vector)).collect();
    let mut moved = split.moved(&moves, structure.design.params)?;
    name_swept_players(&mut moved, terms);
    if let Some(tie) = structure.design.tie {
        moved[tie] = split.tie;
    }
    Ok(moved)
}

/// The cheapest direction can move only a covariate or a lone player, whose rating is fixed.
/// Then the players who won or lost everything are the ones that a reader must be warned of.
fn name_swept_players(moved: &mut [bool], terms: &[Term]) {
    let varied = || terms.iter().filter(|term| term.is_fitted() && term.rated_count() > 1);
    if varied().flat_map(Term::rated_params).any(|param| moved[param]) {
        return;
    }
    for term in varied().filter(|term| term.player) {
        for (&param, record) in term.params.iter().zip(&term.records) {
            moved[param] = record.is_sweep();
        }
    }
}

/// Each moved level's name, with its record if one side won every game.
fn moved_levels(moved: &[bool], terms: &[Term]) -> Vec<(NamedLevel, Option<Unanimous>)> {
    let mut named = Vec::new();
    for term in terms.iter().filter(|term| term.is_fitted()) {
        for level in term.rated_levels().filter(|&level| moved[term.params[level]]) {
            let name = NamedLevel::new(term.name(), &term.labels[level]);
            named.push((name, unanimous(term.side(), term.records[level])));
        }
    }
    named
}

fn unanimous(side: Side, record: LevelRecord) -> Option<Unanimous> {
    let games = record.games;
    if !record.is_sweep() {
        None
    } else if side == Side::Context {
        Some(Unanimous::OneSideWon { games })
    } else if record.wins == 0.0 {
        Some(Unanimous::WonNone { games })
    } else {
        Some(Unanimous::LostNone { games })
    }
}

fn swept_cells(split: &Split, cells: &Cells) -> SeparationPattern {
    if split.tie {
        return SeparationPattern::TieParameter;
    }
    let swept = || (0..cells.len()).filter(|&cell| split.cells[cell]);
    let first = swept().take(3).map(|cell| cells.describe(cell)).collect();
    SeparationPattern::SweptCells { first, total: swept().count() }
}

fn ladder(components: &Components, terms: &[Term]) -> SeparationPattern {
    let mut labels = vec![""; components.players()];
    for term in terms.iter().filter(|term| term.is_fitted()) {
        for (&param, label) in term.params.iter().zip(&term.labels) {
            labels[param] = label;
        }
    }
    let members = |component: &Vec<usize>| {
        let mut members: Vec<String> =
            component.iter().map(|&param| labels[param].to_owned()).collect();
        members.sort_unstable();
        members
    };
    SeparationPattern::Ladder(components.divided_leagues().flatten().map(members).collect())
}

fn coefficient(cells: &Cells, structure: &Structure, param: usize) -> Option<Coefficient> {
    let covariate = structure.covariates.iter().position(|covariate| covariate.param == param);
    match covariate {
        Some(q) => Some(Coefficient::Covariate(cells.layout.covariates[q].clone())),
        None if structure.intercept == Some(param) => Some(Coefficient::Advantage),
        None => (structure.design.tie == Some(param)).then_some(Coefficient::Tie),
    }
}

/// Refuses a term that has a level for nearly every game, as an id column has.
pub fn refuse_ids(terms: &[Term], counts: &Counts) -> Result<()> {
    let is_id = |term: &&Term| {
        let levels = term.rated_count() as f64;
        !term.is_penalised()
            && levels >= 500.0
            && levels > 0.9 * term.records.iter().map(|record| record.games).sum::<f64>()
    };
    let Some(term) = terms.iter().find(is_id) else { return Ok(()) };
    let games = counts.total();
    Err(FitError::TermIsAnId { term: term.name().to_owned(), levels: term.rated_count(), games }
        .into())
}

pub fn dropped_ties(cells: &Cells, ties: Ties) -> Option<Note> {
    if ties != Ties::Drop {
        return None;
    }
    let tied: f64 =
        cells.tallies.iter().filter(|tally| tally.share == TIE).map(|tally| tally.count).sum();
    (tied > 0.0).then(|| FitNote::TiesDropped { games: tied }.into())
}

/// Notes on the advantage and on covariates that depend on the other parameters.
pub fn numbers(cells: &Cells, structure: &Structure, aliasing: &Aliasing) -> Vec<Note> {
    let note = |&param: &usize| {
        let coefficient = coefficient(cells, structure, param)?;
        Some(if aliasing.held[param] {
            FitNote::AliasedNumber { coefficient }.into()
        } else {
            FitNote::PriorDividesNumber { coefficient }.into()
        })
    };
    let mut notes: Vec<Note> = aliasing.numbers.iter().filter_map(note).collect();
    if structure.advantage && !cells.layout.advantage {
        notes.push(FitNote::AdvantageAdded.into());
    }
    notes
}

pub fn groups(sections: &[Section], terms: &[Term], counts: &Counts) -> Vec<Note> {
    let divided: Vec<&Section> =
        sections.iter().filter(|section| section.groups.disconnected).collect();
    let mut notes = Vec::new();
    for section in &divided {
        let members = |(_, set): &(String, Vec<usize>)| {
            set.iter().map(|&level| section.levels[level].label.clone()).collect()
        };
        let groups = section.groups.sets.iter().map(members).collect();
        let others: Vec<&Section> =
            divided.iter().copied().filter(|other| other.name != section.name).collect();
        let connection = how_to_connect(section, &others, terms, counts);
        notes.push(FitNote::Disconnected { term: section.name.clone(), groups, connection }.into());
    }
    notes
}

/// `others` are the other sections that fall into groups.
fn how_to_connect(
    section: &Section,
    others: &[&Section],
    terms: &[Term],
    counts: &Counts,
) -> Connection {
    let is_uncentred_interaction = |term: &&Term| {
        term.parents.is_empty()
            && !term.is_random_interaction(terms)
            && section.term.is_some_and(|t| term.extends(&terms[t]))
    };
    if let Some(term) = terms.iter().find(is_uncentred_interaction) {
        return Connection::Centre(term.name().to_owned());
    }
    if others.is_empty() && section.side == Side::Both {
        return Connection::Meet;
    }
    let bridge =
        others.iter().find_map(|other| Some((other, unmet_level(section, other, terms, counts)?)));
    match bridge {
        Some((other, level)) => Connection::Share {
            confounded: others.iter().map(|other| other.name.clone()).collect(),
            level: NamedLevel::new(&other.name, level),
        },
        None => Connection::EqualGames,
    }
}

/// A level of `other` that the first level of the section's second group has played with, and
/// that of its first group has not.
fn unmet_level<'a>(
    section: &Section,
    other: &Section,
    terms: &'a [Term],
    counts: &Counts,
) -> Option<&'a str> {
    let own = &terms[section.term?];
    let other = &terms[other.term?];
    let met_by = |group: usize| -> BTreeSet<u32> {
        let level = section.groups.sets[group].1[0] as u32;
        let cells = counts
            .played()
            .filter(|&cell| own.cell_levels.iter().any(|levels| levels[cell] == level));
        cells.flat_map(|cell| other.cell_levels.iter().map(move |levels| levels[cell])).collect()
    };
    let level = *met_by(1).difference(&met_by(0)).next()?;
    Some(&other.labels[level as usize])
}

pub fn unrated(sections: &[Section]) -> Vec<Note> {
    let note = |section: &Section| {
        let unrated = section.levels.iter().filter(|level| level.status == Status::Unrated);
        let levels: Vec<String> = unrated.map(|level| level.label.clone()).collect();
        (!levels.is_empty()).then(|| FitNote::Unrated { term: section.name.clone(), levels }.into())
    };
    sections.iter().filter_map(note).collect()
}
