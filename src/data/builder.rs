//! Games from columns of names and numbers that are already in memory.

use std::borrow::Borrow;

use super::cells::{Cells, Review, TIE};
use super::games::Games;
use super::layout::{Crossed, Layout, Side, TermColumns};
use super::merge::{Dictionary, Merger, Outcome};
use super::names::clean;
use super::rows::Rows;
use crate::limits;
use crate::message::questions::{self, UseOfGames};
use crate::message::topics::reading::{NumberRole, ReadError};
use crate::message::topics::reviews::ReviewError;
use crate::message::topics::rows::SkipReason;
use crate::message::{Error, Result};
use crate::stats::Tries;

/// Builds [`Games`] from columns of equal length, with one entry for each row.
///
/// The games are those that a file with the same rows gives. The first blue term and the first
/// red term are the players, or in a pool the first pair. Mistakes are reported by
/// [`build`](Self::build).
///
/// ```
/// use arenafit::{Games, Model, Scale};
///
/// let games = Games::builder()
///     .blue("protocol", ["monitor", "monitor", "editor", "editor"])
///     .red("attacker", ["backdoor", "injection", "backdoor", "injection"])
///     .wins([60.0, 75.0, 80.0, 90.0], [40.0, 25.0, 20.0, 10.0])
///     .build()?;
/// let fit = Model::arena().fit(&games)?;
/// assert_eq!(fit.ratings(&fit.wald()?, Scale::default()).rows().len(), 4);
/// # Ok::<(), arenafit::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct GamesBuilder {
    terms: Vec<BuilderTerm>,
    covariates: Vec<NumberColumn>,
    cluster: Option<NameColumn>,
    crossed: Option<NameColumn>,
    weight: Option<NumberColumn>,
    advantage: bool,
    shares: Option<NumberColumn>,
    wins: Option<WinColumns>,
    ties: Option<NumberColumn>,
    unjudged: Option<NumberColumn>,
    reviewed: Option<NumberColumn>,
    drops_unjudged: bool,
    tries: Option<Tries>,
    accepted: Vec<String>,
}

#[derive(Clone, Debug)]
struct BuilderTerm {
    name: String,
    side: Side,
    /// One column, or for a pair those of sides A and B.
    columns: Vec<NameColumn>,
}

#[derive(Clone, Debug)]
struct WinColumns {
    blue: NumberColumn,
    red: NumberColumn,
}

/// A column of names.
#[derive(Clone, Debug)]
struct NameColumn {
    name: String,
    dictionary: Dictionary,
    /// Each row's number in the dictionary, or `None` where its name is empty.
    levels: Vec<Option<u32>>,
}

impl NameColumn {
    fn new(name: impl Into<String>, levels: impl IntoIterator<Item: AsRef<str>>) -> Self {
        let mut dictionary = Dictionary::default();
        let levels = levels.into_iter();
        let levels =
            levels.map(|name| dictionary.number(name.as_ref().as_bytes(), clean)).collect();
        Self { name: name.into(), dictionary, levels }
    }

    fn level(&self, row: usize) -> Result<u32> {
        let empty = || ReadError::BuiltWithEmptyName { column: self.name.clone(), row }.into();
        self.levels[row].ok_or_else(empty)
    }
}

/// A column of numbers, whose role gives the range that they must lie in.
#[derive(Clone, Debug)]
struct NumberColumn {
    name: String,
    values: Vec<f64>,
    role: NumberRole,
}

impl NumberColumn {
    fn new(name: &str, values: impl IntoIterator<Item: Borrow<f64>>, role: NumberRole) -> Self {
        let values = values.into_iter().map(|value| *value.borrow()).collect();
        Self { name: name.to_owned(), values, role }
    }

    fn value(&self, row: usize) -> Result<f64> {
        let value = self.values[row];
        let range = match self.role {
            NumberRole::Share => 0.0..=1.0,
            NumberRole::Count => 0.0..=limits::COUNT,
            NumberRole::Weight => 0.0..=1e100,
            NumberRole::Covariate => -1e100..=1e100,
        };
        if range.contains(&value) {
            return Ok(value);
        }
        let column = self.name.clone();
        Err(ReadError::BuiltWithBadNumber { column, row, value, role: self.role }.into())
    }
}

impl Games {
    /// Starts on games that are in memory, not in a file.
    pub fn builder() -> GamesBuilder {
        GamesBuilder::default()
    }
}

impl GamesBuilder {
    /// Adds a term of the defending side, such as the protocol.
    pub fn blue(self, name: &str, levels: impl IntoIterator<Item: AsRef<str>>) -> Self {
        self.term(name, Side::Blue, vec![NameColumn::new(name, levels)])
    }

    /// Adds a term of the attacking side.
    pub fn red(self, name: &str, levels: impl IntoIterator<Item: AsRef<str>>) -> Self {
        self.term(name, Side::Red, vec![NameColumn::new(name, levels)])
    }

    /// Adds a term that belongs to neither side, such as the environment.
    pub fn context(self, name: &str, levels: impl IntoIterator<Item: AsRef<str>>) -> Self {
        self.term(name, Side::Context, vec![NameColumn::new(name, levels)])
    }

    /// Adds a term whose levels play on either side. Side `a` counts as blue. Without an
    /// [`advantage`](Self::advantage), games of a player against itself are skipped, with a note.
    pub fn pair(
        self,
        name: &str,
        a: impl IntoIterator<Item: AsRef<str>>,
        b: impl IntoIterator<Item: AsRef<str>>,
    ) -> Self {
        let a = NameColumn::new(format!("{name}_a"), a);
        let b = NameColumn::new(format!("{name}_b"), b);
        self.term(name, Side::Both, vec![a, b])
    }

    /// Adds a number that shifts blue's chances by a fitted amount for each unit.
    pub fn covariate(mut self, name: &str, values: impl IntoIterator<Item: Borrow<f64>>) -> Self {
        self.covariates.push(NumberColumn::new(name, values, NumberRole::Covariate));
        self
    }

    /// Names each row's task, or whatever else makes some games not independent.
    pub fn cluster(self, name: &str, levels: impl IntoIterator<Item: AsRef<str>>) -> Self {
        Self { cluster: Some(NameColumn::new(name, levels)), ..self }
    }

    /// Names a second kind of task, which crosses that of [`cluster`](Self::cluster).
    pub fn crossed_with(self, name: &str, levels: impl IntoIterator<Item: AsRef<str>>) -> Self {
        Self { crossed: Some(NameColumn::new(name, levels)), ..self }
    }

    /// Gives each row's games a sampling weight.
    pub fn weight(self, name: &str, values: impl IntoIterator<Item: Borrow<f64>>) -> Self {
        Self { weight: Some(NumberColumn::new(name, values, NumberRole::Weight)), ..self }
    }

    /// Whether to fit an advantage for blue, or side A.
    pub fn advantage(self, advantage: bool) -> Self {
        Self { advantage, ..self }
    }

    /// Makes each row one game, of which blue took this share: 1 for a win, 0.5 for a tie and
    /// 0 for a loss.
    pub fn shares(self, shares: impl IntoIterator<Item: Borrow<f64>>) -> Self {
        Self { shares: Some(NumberColumn::new("shares", shares, NumberRole::Share)), ..self }
    }

    /// Makes each row several games, of which each side won so many.
    pub fn wins(
        self,
        blue: impl IntoIterator<Item: Borrow<f64>>,
        red: impl IntoIterator<Item: Borrow<f64>>,
    ) -> Self {
        let blue = NumberColumn::new("blue wins", blue, NumberRole::Count);
        let red = NumberColumn::new("red wins", red, NumberRole::Count);
        Self { wins: Some(WinColumns { blue, red }), ..self }
    }

    /// Counts each row's tied games, beside its [`wins`](Self::wins).
    pub fn ties(self, ties: impl IntoIterator<Item: Borrow<f64>>) -> Self {
        Self { ties: Some(NumberColumn::new("ties", ties, NumberRole::Count)), ..self }
    }

    /// Counts each row's games that have no verdict, which are in no estimate and count against
    /// every bound. They are in addition to a row's [`wins`](Self::wins). A row that has any stands
    /// for those alone among [`shares`](Self::shares), and its share is not read.
    pub fn unjudged(self, games: impl IntoIterator<Item: Borrow<f64>>) -> Self {
        Self { unjudged: Some(NumberColumn::new("unjudged", games, NumberRole::Count)), ..self }
    }

    /// Whether to assume that unjudged games went like the rest, and leave them out of bounds too.
    pub fn drop_unjudged(self, drops_unjudged: bool) -> Self {
        Self { drops_unjudged, ..self }
    }

    /// Gives the attacker so many tries at each task, as [`Columns::tries`](crate::Columns::tries) does.
    pub fn tries(self, count: u64) -> Self {
        let batch = self.tries.and_then(|tries| tries.batch);
        Self { tries: Some(Tries { count: count as f64, batch }), ..self }
    }

    /// Says that runs stopped, as [`Columns::stopped`](crate::Columns::stopped) does.
    pub fn stopped(self, batch: u64) -> Self {
        let count = self.tries.map_or(1.0, |tries| tries.count);
        Self { tries: Some(Tries { count, batch: Some(batch as f64) }), ..self }
    }

    /// Gives the share of each game that a reviewer gave blue, beside the judge's
    /// [`shares`](Self::shares). It is not a number where nobody looked.
    pub fn reviewed(self, shares: impl IntoIterator<Item: Borrow<f64>>) -> Self {
        Self { reviewed: Some(NumberColumn::new("reviewed", shares, NumberRole::Share)), ..self }
    }

    /// Goes on where the columns raise these [questions](crate::Error::questions).
    pub fn accept(mut self, codes: impl IntoIterator<Item: Into<String>>) -> Self {
        self.accepted.extend(codes.into_iter().map(Into::into));
        self
    }

    /// Checks the columns, and merges their rows.
    pub fn build(mut self) -> Result<Games> {
        self.terms.sort_by_key(|term| term.side.order());
        self.cluster = self.cluster.take().or_else(|| self.crossed.take());
        self.check_terms()?;
        self.check_outcomes()?;
        let row_count = self.row_count()?;
        let layout = self.layout();
        let mirrors = layout.mirrors();
        let mut merger = Merger::new(&layout, self.cluster.iter().chain(&self.crossed).count());
        merger.dictionaries = self.labels().map(|labels| labels.dictionary.clone()).collect();
        let mut rows = Rows::default();
        for row in 0..row_count {
            for (column, labels) in self.labels().enumerate() {
                merger.set_level(column, labels.level(row)?);
            }
            if !mirrors.is_empty() && mirrors.iter().all(|&(a, b)| merger.same_level(a, b)) {
                continue;
            }
            self.add_games(row, &mut merger)?;
            rows.used += 1;
        }
        if rows.used < row_count {
            rows.dropped.insert(SkipReason::SelfMatch, row_count - rows.used);
        }
        let drops_unjudged = self.drops_unjudged;
        let mut cells = Cells { rows, drops_unjudged, ..Merger::finish(vec![merger], layout) };
        if self.reviewed.is_some() {
            cells.reviews.get_or_insert_default();
        }
        checked(cells, self.tries, &self.accepted)
    }

    fn term(mut self, name: &str, side: Side, columns: Vec<NameColumn>) -> Self {
        self.terms.push(BuilderTerm { name: name.to_owned(), side, columns });
        self
    }

    /// The terms' columns, then the cluster's.
    fn labels(&self) -> impl Iterator<Item = &NameColumn> {
        self.terms.iter().flat_map(|term| &term.columns).chain(&self.cluster).chain(&self.crossed)
    }

    fn numbers(&self) -> impl Iterator<Item = &NumberColumn> {
        let wins = self.wins.iter().flat_map(|wins| [&wins.blue, &wins.red]);
        let outcomes = self.shares.iter().chain(wins).chain(&self.ties).chain(&self.unjudged);
        self.covariates.iter().chain(&self.weight).chain(outcomes).chain(&self.reviewed)
    }

    fn check_terms(&self) -> Result<()> {
        if self.terms.iter().all(|term| term.side == Side::Context) {
            return Err(ReadError::BuiltWithoutPlayers.into());
        }
        let terms = self.terms.iter().map(|term| &term.name);
        let names: Vec<_> =
            terms.chain(self.covariates.iter().map(|column| &column.name)).collect();
        for (place, name) in names.iter().enumerate() {
            if name.trim().is_empty() {
                return Err(ReadError::BuiltWithNamelessTerm.into());
            }
            if names[..place].contains(name) {
                return Err(ReadError::TermTwice { term: (*name).clone() }.into());
            }
        }
        Ok(())
    }

    fn check_outcomes(&self) -> Result<()> {
        if self.shares.is_none() && self.wins.is_none() {
            return Err(ReadError::BuiltWithoutOutcome.into());
        }
        if self.shares.is_none() && self.reviewed.is_some() {
            return Err(ReviewError::ReviewsOfCounts.into());
        }
        if self.shares.is_some() && (self.wins.is_some() || self.ties.is_some()) {
            return Err(ReadError::BuiltWithTwoOutcomes.into());
        }
        Ok(())
    }

    /// The length that all columns share.
    fn row_count(&self) -> Result<usize> {
        let first = &self.terms[0].columns[0];
        let labels = self.labels().map(|column| (&column.name, column.levels.len()));
        let numbers = self.numbers().map(|column| (&column.name, column.values.len()));
        for (name, length) in labels.chain(numbers) {
            if length != first.levels.len() {
                let columns = [(first.name.clone(), first.levels.len()), (name.clone(), length)];
                return Err(ReadError::BuiltWithUnequalColumns { columns }.into());
            }
        }
        Ok(first.levels.len())
    }

    fn layout(&self) -> Layout {
        let mut layout = Layout {
            covariates: self.covariates.iter().map(|column| column.name.clone()).collect(),
            advantage: self.advantage,
            cluster: self.cluster.as_ref().map(|column| column.name.clone()),
            crossed: self
                .crossed
                .as_ref()
                .map(|column| Crossed { name: column.name.clone(), first_columns: 1 }),
            weight: self.weight.as_ref().map(|column| column.name.clone()),
            ..Layout::default()
        };
        for term in &self.terms {
            let first = layout.columns.len();
            layout.columns.extend(term.columns.iter().map(|column| column.name.clone()));
            layout.terms.push(TermColumns {
                name: term.name.clone(),
                side: term.side,
                columns: vec![first],
                opposite: (first + 1..layout.columns.len()).collect(),
            });
        }
        layout
    }

    /// Adds a row's games to the merger, whose levels must already be set.
    fn add_games(&self, row: usize, merger: &mut Merger) -> Result<()> {
        for (covariate, column) in self.covariates.iter().enumerate() {
            merger.set_covariate(covariate, column.value(row)?);
        }
        if let Some(weights) = &self.weight {
            merger.set_weight(weights.value(row)?);
        }
        let unjudged = self.unjudged.as_ref().map_or(Ok(0.0), |games| games.value(row))?;
        let reviewed = self.reviewed.as_ref().filter(|column| !column.values[row].is_nan());
        let found = reviewed.map(|column| column.value(row)).transpose()?;
        let marked = |games: Outcome| found.map_or(games, |own| games.marked(Review::mark_of(own)));
        if unjudged > 0.0 {
            merger.add(marked(Outcome::unjudged(unjudged)));
        } else if let Some(shares) = &self.shares {
            merger.add(marked(Outcome { share: shares.value(row)?, count: 1.0 }));
        }
        if let Some(wins) = &self.wins {
            merger.add(Outcome { share: 1.0, count: wins.blue.value(row)? });
            merger.add(Outcome { share: 0.0, count: wins.red.value(row)? });
        }
        if let Some(ties) = &self.ties {
            merger.add(Outcome { share: TIE, count: ties.value(row)? });
        }
        Ok(())
    }
}

/// Refuses cells with no games or too many levels, and adds the notes that reading would.
fn checked(mut cells: Cells, tries: Option<Tries>, accepted: &[String]) -> Result<Games> {
    cells.notes = cells.rows.notes();
    if cells.has_no_games() {
        return Err(cells.notes.into_iter().fold(ReadError::BuiltWithoutGames.into(), Error::hint));
    }
    let twins = cells.check_levels()?;
    cells.notes.extend(twins.into_iter().chain(cells.unjudged_note(Vec::new())));
    cells.notes.extend(cells.doubt_on_stopping(tries.and_then(|tries| tries.batch)));
    questions::check_codes(accepted)?;
    questions::accept(&mut cells.notes, accepted);
    questions::ask(&cells.notes, UseOfGames::Counts)?;
    if let Some(tries) = tries {
        cells.retry(tries)?;
    }
    Ok(Games::new(cells))
}
