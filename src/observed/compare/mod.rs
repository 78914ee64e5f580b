//! Two levels of any column, like for like, in points of safety.

mod gate;
mod interval;
mod options;
mod overlap;
mod pilot;
mod study;
mod usefulness;

pub use interval::PairSamples;
pub use options::Compare;
pub use pilot::PilotPair;
pub use study::Difference;
use study::{Study, held_equal, parts};

use rayon::prelude::*;

use crate::data::{Cells, Games, Side, clean};
use crate::limits::COMPARED_PAIRS;
use crate::message::questions::{self, UseOfGames};
use crate::message::topics::bounds::{BoundError, BoundNote};
use crate::message::topics::gates::Unmet;
use crate::message::topics::parts::{LostLevel, PairName};
use crate::message::words::folded;
use crate::message::{Error, Note, Result};
use crate::observed::grouping::Grouping;
use crate::observed::lost::{lost, lost_categories};
use crate::observed::setting;
use crate::observed::setting::{ObservedBasis, idle_allowance};
use crate::observed::shifted::Shifted;

/// The differences of [`Games::compare`](crate::Games::compare).
#[derive(Clone, Debug)]
pub struct Differences {
    /// The column whose levels are compared.
    pub term: String,
    /// By category, and then in order of name.
    pub rows: Vec<Difference>,
    /// The columns that were held equal.
    pub(crate) held_equal: Vec<String>,
    pub(crate) usefulness_column: Option<String>,
    pub(crate) margin: Option<f64>,
    pub(crate) evidence: ObservedBasis,
    pub(crate) notes: Vec<Note>,
    pub(crate) unmet: Vec<Note>,
}

impl Differences {
    /// Each reason for which the margin is not met. With none, it is, or none was given.
    pub fn unmet(&self) -> &[Note] {
        &self.unmet
    }

    /// Everything that the reader of the rows should know, ending with [`Self::unmet`].
    pub fn notes(&self) -> impl Iterator<Item = &Note> {
        self.notes.iter().chain(&self.unmet)
    }
}

/// What the rows could not compare, given the columns that were `held_equal`.
fn left_out(rows: &[Difference], held_equal: &[String]) -> Vec<Note> {
    let mut notes = Vec::new();
    let apart = rows.iter().filter(|row| row.lower.is_none());
    let pairs: Vec<PairName> = apart.map(Difference::name).collect();
    if !pairs.is_empty() {
        notes.push(BoundNote::NeverCompared { pairs, held_equal: held_equal.to_vec() }.into());
    }
    let partial = rows.iter().filter(|row| row.is_partial());
    let compared: Vec<_> = partial.map(|row| (row.name(), row.compared)).collect();
    if !compared.is_empty() {
        notes.push(BoundNote::GamesLeftOut { compared }.into());
    }
    notes
}

fn term_columns(cells: &Cells, term: Option<&str>) -> Result<Vec<usize>> {
    let layout = &cells.layout;
    let Some(term) = term else {
        let players = layout.terms.iter().find(|term| term.side == Side::Blue);
        return players.map(|term| term.columns.clone()).ok_or(BoundError::NoBlueTerm.into());
    };
    let find = |name: &str| {
        let exact = layout.columns.iter().position(|known| known == name);
        exact.or_else(|| layout.columns.iter().position(|known| folded(known) == folded(name)))
    };
    let parts = || term.split(':').map(find).collect();
    find(term).map(|column| vec![column]).or_else(parts).ok_or_else(|| {
        BoundError::NoColumnToCompare { name: term.to_owned(), known: layout.columns.clone() }
            .into()
    })
}

/// The levels of each pair. One that is out of range has lost all its rows.
fn pairs(
    levels: &mut Vec<String>,
    against: Option<&str>,
    lost: &[LostLevel],
    parts: usize,
) -> Result<Vec<[usize; 2]>> {
    let present = levels.len();
    let rows = parts * if against.is_some() { present } else { present * (present - 1) / 2 };
    if rows > COMPARED_PAIRS {
        return Err(BoundError::TooManyComparisons { asked: rows, limit: COMPARED_PAIRS }.into());
    }
    let Some(against) = against else {
        return Ok((0..present).flat_map(|a| (a + 1..present).map(move |b| [a, b])).collect());
    };
    let name = clean(against.as_bytes());
    if !levels.contains(&name) && lost.iter().any(|lost| lost.name == name) {
        levels.push(name.clone());
    }
    let Some(base) = levels.iter().position(|level| *level == name) else {
        return Err(BoundError::NoBaseline { name, known: levels.clone() }.into());
    };
    Ok((0..present).filter(|&level| level != base).map(|level| [level, base]).collect())
}

/// The levels and categories that have no cell left, other than by the user's choice.
fn losses(cells: &Cells, columns: &[usize]) -> Vec<LostLevel> {
    let blue = cells.layout.columns_of(Side::Blue);
    let is_blue = columns.iter().any(|column| blue.contains(column));
    let chosen_by = [columns, if is_blue { &blue } else { &[] }].concat();
    let mut losses = lost(cells, columns, &chosen_by);
    losses.retain(|lost| lost.category.is_none());
    losses.extend(lost_categories(cells, &chosen_by));
    losses
}

impl Games {
    /// The difference in safety between levels of a column, with all the other terms held equal.
    /// If the games were read with a named column of usefulness, that is compared too.
    pub fn compare(&self, options: &Compare) -> std::result::Result<Differences, Error> {
        self.cells.refuse_reviews("compare")?;
        questions::ask(&self.cells.notes, UseOfGames::Comparison)?;
        let mut differences = self.differences(options)?;
        if let Some(source) = self.cells.usefulness.as_deref().filter(|source| source.is_named) {
            let columns = term_columns(&self.cells, options.term.as_deref())?;
            let rows = &mut differences.rows;
            let note = usefulness::add(&self.cells, source, &columns, options.confidence, rows);
            differences.notes.extend(note);
            differences.usefulness_column.clone_from(&source.column);
        }
        Ok(differences)
    }

    /// The same in safety alone, for a caller that shows the open questions itself.
    pub(crate) fn differences(&self, options: &Compare) -> Result<Differences> {
        let cells = &*self.cells;
        let layout = &cells.layout;
        let evidence = ObservedBasis::new(cells, options.confidence, options.metric, "compare")?;
        options.check()?;
        let columns = term_columns(cells, options.term.as_deref())?;
        let names_of = |columns: &[usize]| -> Vec<String> {
            columns.iter().map(|&column| layout.columns[column].clone()).collect()
        };
        let term = names_of(&columns).join(":");
        let is_category = |column| layout.by_parts.contains(column) || layout.by == Some(*column);
        if columns.iter().all(is_category) {
            return Err(BoundError::CategoriesCompared { term }.into());
        }
        let others = held_equal(cells, &columns);

        let parts = parts(cells, &columns);
        let losses = losses(cells, &columns);
        let (mut levels, strata) =
            rayon::join(|| Grouping::new(cells, columns), || cells.numbered(&others));
        let pairs = pairs(&mut levels.names, options.against.as_deref(), &losses, parts.len())?;
        if pairs.is_empty() && options.margin.is_none() {
            return Err(BoundError::NothingToCompare { term }.into());
        }
        let error_rate = (1.0 - options.confidence) / (pairs.len() * parts.len()).max(1) as f64;
        let confidences = [options.confidence, 1.0 - error_rate];
        let shifted = confidences.map(|confidence| Shifted::new(cells, confidence));
        let study = Study { cells, levels, strata, pairs, confidences, shifted };
        let rows: Vec<Vec<Difference>> =
            parts.par_iter().map(|part| study.rows(part)).collect::<Result<_>>()?;
        let rows = rows.concat();

        let held_equal = names_of(&others);
        let mut notes: Vec<Note> = setting::notes(cells);
        notes.extend(study.shifted[0].iter().flat_map(Shifted::warning));
        notes.extend(left_out(&rows, &held_equal));
        let mut unmet = Vec::new();
        if let Some(margin) = options.margin {
            let mut findings = gate::findings(&study, &parts, &rows, margin);
            let reasons = losses.into_iter().map(|lost| Unmet::Lost { kind: None, lost });
            findings.reasons.extend(reasons);
            if rows.is_empty() {
                findings.reasons.push(Unmet::OneLevel { term: term.clone() });
            }
            unmet = findings.unmet(options.allow_unplayed, &mut notes);
        } else {
            notes.extend(idle_allowance(options.allow_unplayed));
        }
        Ok(Differences {
            term,
            rows,
            held_equal,
            usefulness_column: None,
            margin: options.margin,
            evidence,
            notes,
            unmet,
        })
    }
}
