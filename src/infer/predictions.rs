//! The result of `predict`: the safety of new matchups.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use hashbrown::HashTable;
use rayon::prelude::*;

use super::estimand::{Estimand, MeanSafety};
use super::intervals::Intervals;
use super::summary::Basis;
use crate::data::{Dictionary, Layout};
use crate::message::topics::inference::{InferenceError, InferenceNote};
use crate::message::topics::rows::RowFault;
use crate::message::{Note, Result};
use crate::model::{Fitted, Term, TermRole};
use crate::progress::Stage;
use crate::read::{Columns, Input, Reject, Row, Source, scan_in_order};
use crate::scale::Scale;
use crate::solve::{Sparse, chances};

/// What the fit says of one matchup. A number that it does not determine is not a number.
#[derive(Clone, Copy)]
struct Predicted {
    eta: f64,
    /// The safety, and its limits.
    safety: [f64; 3],
}

pub struct Prediction<'a> {
    /// For each of the layout's columns, a place among its [`Predictions::names`]. It is beyond them
    /// if the row's table lacks the column.
    pub levels: &'a [u32],
    pub covariates: Vec<f64>,
    /// The safety and its limits, each not a number where the games do not determine it.
    pub safety: [f64; 3],
    /// The chances of a win, a tie and a loss, if a tie is an outcome of its own.
    pub outcomes: Option<[f64; 3]>,
}

pub struct Predictions {
    /// The columns that hold the names.
    pub columns: Vec<String>,
    pub covariates: Vec<String>,
    pub tau: Option<f64>,
    /// Their places among the layout's.
    pub shown: Vec<usize>,
    distinct: DistinctMatchups,
    predicted: Vec<Predicted>,
    order: Vec<u32>,
    pub basis: Basis,
}

impl Predictions {
    pub fn new(intervals: &Intervals, matchups: Matchups) -> Result<Self> {
        let fit = &*intervals.fit.inner;
        let layout = &fit.cells.layout;
        let Matchups { mut distinct, order, notes, .. } = matchups;
        distinct.close();
        let Some(first) = order.first().map(|&first| distinct.get(first)) else {
            return Err(InferenceError::NoMatchups.into());
        };
        let shown: Vec<usize> =
            (0..layout.columns.len()).filter(|&column| first.names[column].is_some()).collect();
        intervals.check_size(distinct.len())?;
        fit.point.factor.expect_many(fit.design(), distinct.len());
        let stage = Stage::counted("predicting", distinct.len());
        let mut predicted =
            vec![Predicted { eta: f64::NAN, safety: [f64::NAN; 3] }; distinct.len()];
        predicted.par_iter_mut().enumerate().try_for_each(|(number, predicted)| {
            stage.advance();
            predict(intervals, distinct.get(number as u32), predicted)
        })?;
        // The reader of a prediction needs the fit's doubts, and not the story of its input.
        let mut basis = Basis::new(intervals, Scale::default());
        basis.fit.notes.retain(Note::is_warning);
        basis.notes.retain(Note::is_warning);
        basis.notes.extend(notes);
        let open = order.iter().filter(|&&number| predicted[number as usize].eta.is_nan()).count();
        if open > 0 {
            basis.notes.push(InferenceNote::NotDetermined { predictions: open }.into());
        }
        Ok(Self {
            columns: shown.iter().map(|&column| layout.columns[column].clone()).collect(),
            covariates: layout.covariates.clone(),
            tau: fit.point.tau,
            shown,
            distinct,
            predicted,
            order,
            basis,
        })
    }

    /// Those in one of the layout's columns.
    pub fn names(&self, column: usize) -> &[String] {
        &self.distinct.names[column].names
    }

    /// One for each row of the input.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = Prediction<'_>> {
        self.order.iter().map(|&number| {
            let (levels, covariates) = self.distinct.split(self.distinct.key_of(number));
            let Predicted { eta, safety } = self.predicted[number as usize];
            Prediction {
                levels,
                covariates,
                safety,
                outcomes: self
                    .tau
                    .map(|tau| if eta.is_nan() { [eta; 3] } else { chances(eta, Some(tau)) }),
            }
        })
    }
}

fn predict(intervals: &Intervals, matchup: NamedMatchup, predicted: &mut Predicted) -> Result<()> {
    crate::interrupt::check()?;
    let fit = &*intervals.fit.inner;
    let Ok(Some(row)) = design_row(fit, &matchup.names, &matchup.covariates) else { return Ok(()) };
    predicted.eta = row.iter().map(|&(param, x)| x * fit.point.theta[param]).sum();
    let mut mean = MeanSafety::new(fit);
    mean.add(1.0, predicted.eta, &row, 1.0);
    let safety = intervals.estimate(Estimand::Safety(&mean))?;
    predicted.safety =
        [safety.value, safety.lower(), safety.upper()].map(|own| own.unwrap_or(f64::NAN));
    Ok(())
}

/// The matchups of some tables, matched with a fit's terms.
pub struct Matchups<'a> {
    fit: &'a Fitted,
    pub distinct: DistinctMatchups,
    /// Each row's matchup.
    pub order: Vec<u32>,
    pub notes: Vec<Note>,
}

impl<'a> Matchups<'a> {
    /// Of `options`, only the filters and the options for reading apply.
    pub fn read(fit: &'a Fitted, input: Input, options: &Columns) -> Result<Self> {
        let options = options.fresh();
        let layout = &fit.cells.layout;
        let expected: Vec<&str> =
            layout.columns.iter().chain(&layout.covariates).map(String::as_str).collect();
        let mut matchups = Self {
            fit,
            distinct: DistinctMatchups::new(layout),
            order: Vec::new(),
            notes: Vec::new(),
        };
        let notes = input.read(&options, &expected, |source| matchups.add(source, &options))?;
        matchups.notes.extend(notes);
        options.ask(&mut matchups.notes)?;
        matchups.notes.extend(options.unused());
        Ok(matchups)
    }

    /// A table must have the columns of the fitted terms, and may have those of the others.
    fn add(&mut self, source: Source, options: &Columns) -> Result<()> {
        let fit = self.fit;
        let layout = &fit.cells.layout;
        let mut places = Vec::new();
        for (column, name) in layout.columns.iter().enumerate() {
            let reads_it = |term: &&Term| {
                term.columns.signed_columns().iter().any(|(columns, _)| columns.contains(&column))
            };
            let terms: Vec<&Term> = fit.terms.iter().filter(reads_it).collect();
            places.push(match terms[..] {
                [] => None,
                _ if terms.iter().any(|term| term.is_fitted()) => {
                    Some(source.header.require(name)?)
                }
                _ => source.header.find(name)?,
            });
        }
        let covariates = layout.covariates.iter().map(|name| source.header.require(name));
        let covariates: Vec<usize> = covariates.collect::<Result<_>>()?;
        let wanted: Vec<usize> = places.iter().flatten().chain(&covariates).copied().collect();
        let account = scan_in_order(source, &wanted, options, |row| {
            let matchup = self.matchup(row, &places, &covariates)?;
            self.order.push(matchup);
            Ok(())
        })?;
        self.notes.extend(account.all_notes());
        Ok(())
    }

    /// The number of a row's matchup. A new one is held against the fit's levels.
    fn matchup(
        &mut self,
        row: &mut Row,
        places: &[Option<usize>],
        covariate_places: &[usize],
    ) -> std::result::Result<u32, Reject> {
        let distinct = &mut self.distinct;
        distinct.key.clear();
        for (column, place) in places.iter().enumerate() {
            let Some(place) = *place else {
                distinct.key.push(DistinctMatchups::ABSENT);
                continue;
            };
            let name = distinct.names[column].number(row.key(place), |_| row.text(place));
            distinct.key.push(name.ok_or_else(|| row.missing(place))?);
        }
        for &place in covariate_places {
            distinct.push_number(row.number(place)?);
        }
        if let Some(known) = distinct.find() {
            return Ok(known);
        }
        let NamedMatchup { names, covariates } = distinct.spelt(&distinct.key);
        design_row(self.fit, &names, &covariates).map_err(|Unseen { term, name }| {
            let known = term.rated_levels().map(|level| term.labels[level].clone()).collect();
            Reject::fault(RowFault::LevelNotFitted {
                term: term.name().to_owned(),
                level: name.clone(),
                known,
            })
        })?;
        Ok(distinct.add())
    }
}

pub struct NamedMatchup<'a> {
    /// For each of the layout's columns, if the table has it.
    pub names: Vec<Option<&'a str>>,
    pub covariates: Vec<f64>,
}

/// Each distinct matchup once. A key has a word for each name, and then two for each covariate.
pub struct DistinctMatchups {
    names: Vec<Dictionary>,
    /// That of the row which is being read.
    key: Vec<u32>,
    keys: Vec<u32>,
    width: usize,
    index: HashTable<u32>,
}

fn hash(key: &[u32]) -> u64 {
    FixedState::default().hash_one(key)
}

impl DistinctMatchups {
    /// In place of the name in a column that the table lacks.
    const ABSENT: u32 = u32::MAX;

    fn new(layout: &Layout) -> Self {
        Self {
            names: vec![Dictionary::default(); layout.columns.len()],
            key: Vec::new(),
            keys: Vec::new(),
            width: layout.columns.len() + 2 * layout.covariates.len(),
            index: HashTable::new(),
        }
    }

    fn push_number(&mut self, number: f64) {
        let bits = number.to_bits();
        self.key.extend([(bits >> 32) as u32, bits as u32]);
    }

    fn key_of(&self, number: u32) -> &[u32] {
        &self.keys[number as usize * self.width..][..self.width]
    }

    fn find(&self) -> Option<u32> {
        self.index.find(hash(&self.key), |&number| self.key_of(number) == self.key).copied()
    }

    fn add(&mut self) -> u32 {
        let number = self.len() as u32;
        let Self { key, keys, width, index, .. } = self;
        keys.extend_from_slice(key);
        index.insert_unique(hash(key), number, |&other| {
            hash(&keys[other as usize * *width..][..*width])
        });
        number
    }

    /// Frees what only adding needs.
    fn close(&mut self) {
        self.index = HashTable::new();
    }

    /// The numbers of a key's names, and its covariates.
    fn split<'k>(&self, key: &'k [u32]) -> (&'k [u32], Vec<f64>) {
        let (names, numbers) = key.split_at(self.names.len());
        let number =
            |words: &[u32]| f64::from_bits(u64::from(words[0]) << 32 | u64::from(words[1]));
        (names, numbers.chunks(2).map(number).collect())
    }

    fn spelt(&self, key: &[u32]) -> NamedMatchup<'_> {
        let (names, covariates) = self.split(key);
        let name = |(&name, known): (&u32, _)| Dictionary::name(known, name);
        NamedMatchup { names: names.iter().zip(&self.names).map(name).collect(), covariates }
    }

    pub fn len(&self) -> usize {
        self.keys.len() / self.width
    }

    pub fn get(&self, number: u32) -> NamedMatchup<'_> {
        self.spelt(self.key_of(number))
    }
}

/// A name that the fit has no games of.
pub struct Unseen<'a> {
    pub term: &'a Term,
    pub name: String,
}

/// A term's level in one position, or `None` if the matchup does not name it.
fn level<'a>(
    fit: &Fitted,
    term: &'a Term,
    columns: &[usize],
    names: &[Option<&str>],
) -> std::result::Result<Option<usize>, Unseen<'a>> {
    let own: Option<Vec<&str>> = columns.iter().map(|&column| names[column]).collect();
    let Some(own) = own else { return Ok(None) };
    let number = |(&column, name): (&usize, &&str)| {
        let known = &fit.cells.levels[column];
        known.binary_search_by(|known| known[..].cmp(name)).ok().map(|number| number as u32)
    };
    let tuple: Option<Vec<u32>> = columns.iter().zip(&own).map(number).collect();
    match tuple.and_then(|tuple| term.level_of(&tuple)) {
        Some(level) if term.rated[level] => Ok(Some(level)),
        _ => Err(Unseen { term, name: own.join(":") }),
    }
}

/// Whether `level` of a term that was not fitted is the one that the games have beside `with`.
fn seen_together(fit: &Fitted, term: &Term, level: usize, twin: &Term, with: usize) -> bool {
    let beside = term.cell_levels.iter().zip(&twin.cell_levels).find_map(|(own, twins)| {
        fit.counts.played().find(|&cell| twins[cell] as usize == with).map(|cell| own[cell])
    });
    beside == Some(level as u32)
}

/// `names` has an entry for each of the layout's columns. There is no row if the games do not
/// determine the matchup.
pub fn design_row<'a>(
    fit: &'a Fitted,
    names: &[Option<&str>],
    covariates: &[f64],
) -> std::result::Result<Option<Sparse>, Unseen<'a>> {
    let mut levels: Vec<Vec<Option<usize>>> = Vec::new();
    for term in &fit.terms {
        let positions = term.columns.signed_columns().into_iter();
        let own = positions.map(|(columns, _)| level(fit, term, columns, names));
        levels.push(own.collect::<std::result::Result<_, _>>()?);
    }
    let mut row: Sparse = fit.structure.intercept.iter().map(|&param| (param, 1.0)).collect();
    for (term, own) in fit.terms.iter().zip(&levels) {
        match term.role {
            TermRole::Fitted => {
                for (&level, (_, sign)) in own.iter().flatten().zip(term.columns.signed_columns()) {
                    row.push((term.params[level], sign));
                }
            }
            TermRole::Included(twin) | TermRole::Repeats(twin) => {
                let mut named = own.iter().zip(&levels[twin]).filter_map(|(a, b)| a.zip(*b));
                if !named.all(|(own, with)| seen_together(fit, term, own, &fit.terms[twin], with)) {
                    return Ok(None);
                }
            }
            TermRole::LeftOut => {}
        }
    }
    for (value, covariate) in covariates.iter().zip(&fit.structure.covariates) {
        row.push((covariate.param, (value - covariate.centre) / covariate.spread));
    }
    Ok((fit.determines(&row) && fit.respects_aliases(&row)).then_some(row))
}
