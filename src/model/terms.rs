//! A term's levels, the level that it has in each cell, and whether it says nothing, repeats
//! another term or is nested in one.

use std::collections::BTreeMap;

use super::options::Prior;
use crate::data::{Cells, Layout, Side, TermColumns};
use crate::message::Note;
use crate::message::topics::fitting::FitNote;
use crate::solve::Counts;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TermRole {
    Fitted,
    /// The given players are nested in it, so it is reported as their mean and not fitted.
    Included(usize),
    /// It divides the games exactly as the given term does.
    Repeats(usize),
    /// It has one level.
    LeftOut,
}

/// A term in which another is nested.
#[derive(Clone, Debug)]
pub struct Parent {
    pub term: usize,
    /// The parent's level for each of the child's. Unrated children have none.
    pub levels: Vec<Option<u32>>,
}

#[derive(Clone, Debug)]
pub struct Term {
    pub columns: TermColumns,
    pub player: bool,
    pub prior: Prior,
    /// For each level, the level of each of the term's columns. Sorted.
    pub tuples: Vec<Vec<u32>>,
    pub labels: Vec<String>,
    /// The level in each cell, for each position that the term has in a game. A pool has two,
    /// side A and side B, and any other term has one.
    pub cell_levels: Vec<Vec<u32>>,
    pub rated: Vec<bool>,
    /// With any sampling weights.
    pub records: Vec<LevelRecord>,
    pub role: TermRole,
    /// The finest first.
    pub parents: Vec<Parent>,
    /// Each level's parameter, if the term is fitted.
    pub params: Vec<usize>,
}

/// A level's games, and the wins of its own side, with a tie as half.
#[derive(Clone, Copy, Debug, Default)]
pub struct LevelRecord {
    pub games: f64,
    pub wins: f64,
}

impl LevelRecord {
    /// Whether one side won every game.
    pub fn is_sweep(self) -> bool {
        self.games > 0.0 && (self.wins == 0.0 || self.wins == self.games)
    }
}

impl Term {
    pub fn new(cells: &Cells, index: usize, prior: Prior, counts: &Counts) -> Self {
        let columns = cells.layout.terms[index].clone();
        let Levels { tuples, cell_levels } = match columns.columns[..] {
            [_] => Levels::of_one_column(cells, &columns),
            _ => Levels::of_combinations(cells, &columns),
        };
        let label = |tuple: &Vec<u32>| {
            let parts = columns.columns.iter().zip(tuple);
            parts
                .map(|(&c, &level)| &cells.levels[c][level as usize][..])
                .collect::<Vec<_>>()
                .join(":")
        };
        let mut term = Self {
            player: cells.layout.is_player(index),
            prior,
            labels: tuples.iter().map(label).collect(),
            columns,
            tuples,
            cell_levels,
            rated: Vec::new(),
            records: Vec::new(),
            role: TermRole::Fitted,
            parents: Vec::new(),
            params: Vec::new(),
        };
        term.records = term.records_in(counts);
        term.rated = term.records.iter().map(|record| record.games > 0.0).collect();
        term
    }

    pub fn name(&self) -> &str {
        &self.columns.name
    }

    pub fn side(&self) -> Side {
        self.columns.side
    }

    pub fn is_fitted(&self) -> bool {
        self.role == TermRole::Fitted
    }

    pub fn is_penalised(&self) -> bool {
        self.prior != Prior::None
    }

    pub fn is_blue_players(&self) -> bool {
        self.player && self.side() == Side::Blue
    }

    /// What the term is multiplied by in its first position.
    pub fn sign(&self) -> f64 {
        if self.side() == Side::Red { -1.0 } else { 1.0 }
    }

    pub fn rated_levels(&self) -> impl Iterator<Item = usize> {
        (0..self.rated.len()).filter(|&level| self.rated[level])
    }

    pub fn rated_labels(&self) -> impl Iterator<Item = String> {
        self.rated_levels().map(|level| self.labels[level].clone())
    }

    pub fn rated_count(&self) -> usize {
        self.rated_levels().count()
    }

    pub fn rated_params(&self) -> Vec<usize> {
        self.rated_levels().map(|level| self.params[level]).collect()
    }

    pub fn level_of(&self, tuple: &[u32]) -> Option<usize> {
        self.tuples.binary_search_by(|known| known[..].cmp(tuple)).ok()
    }

    /// Whether this is an `a:b` term that has all the columns of `other`.
    pub fn extends(&self, other: &Self) -> bool {
        let own = &self.columns.columns;
        let others = &other.columns.columns;
        own.len() > others.len() && others.iter().all(|column| own.contains(column))
    }

    /// Whether this is a random `a:b` term beside one of its main terms, as in `a + (1 | a:b)`.
    pub fn is_random_interaction(&self, terms: &[Self]) -> bool {
        let has_main = terms.iter().any(|main| main.is_fitted() && self.extends(main));
        self.is_fitted() && self.prior == Prior::Random && !self.player && has_main
    }

    pub fn records_in(&self, counts: &Counts) -> Vec<LevelRecord> {
        let mut records = vec![LevelRecord::default(); self.labels.len()];
        for (levels, (_, sign)) in self.cell_levels.iter().zip(self.columns.signed_columns()) {
            for (cell, &level) in levels.iter().enumerate() {
                let [wins, ties, losses] = counts.outcomes(cell);
                let record = &mut records[level as usize];
                record.games += wins + ties + losses;
                record.wins += ties / 2.0 + if sign > 0.0 { wins } else { losses };
            }
        }
        records
    }
}

/// The fields of [`Term`] with the same names.
struct Levels {
    tuples: Vec<Vec<u32>>,
    cell_levels: Vec<Vec<u32>>,
}

impl Levels {
    fn of_one_column(cells: &Cells, term: &TermColumns) -> Self {
        let names = cells.levels[term.columns[0]].len() as u32;
        let levels = |(columns, _): (&[usize], f64)| {
            (0..cells.len()).map(|cell| cells.key(cell)[columns[0]]).collect()
        };
        Self {
            tuples: (0..names).map(|level| vec![level]).collect(),
            cell_levels: term.signed_columns().into_iter().map(levels).collect(),
        }
    }

    /// The levels are the combinations of the columns that occur.
    fn of_combinations(cells: &Cells, term: &TermColumns) -> Self {
        let mut seen: BTreeMap<Vec<u32>, u32> = BTreeMap::new();
        let mut cell_levels: Vec<Vec<u32>> = Vec::new();
        for (columns, _) in term.signed_columns() {
            let number = |cell: usize| {
                let fresh = seen.len() as u32;
                *seen.entry(columns.iter().map(|&c| cells.key(cell)[c]).collect()).or_insert(fresh)
            };
            cell_levels.push((0..cells.len()).map(number).collect());
        }
        let mut sorted = vec![0; seen.len()];
        for (&number, place) in seen.values().zip(0..) {
            sorted[number as usize] = place;
        }
        for level in cell_levels.iter_mut().flatten() {
            *level = sorted[*level as usize];
        }
        Self { tuples: seen.into_keys().collect(), cell_levels }
    }
}

#[derive(Default)]
pub struct Nesting {
    pub notes: Vec<Note>,
    /// Each blue player met one red player, who met no other.
    pub private_opponents: bool,
}

/// Gives each term its role and parents. With a prior, a nested term is fitted as it stands.
pub fn resolve_nesting(terms: &mut [Term], counts: &Counts, layout: &Layout) -> Nesting {
    let mut nesting = Nesting::default();
    for t in 0..terms.len() {
        nesting.leave_out_if_redundant(terms, t, counts, layout.is_fixed(t));
    }
    let mut order: Vec<usize> = (0..terms.len()).collect();
    order.sort_by_key(|&t| !terms[t].player);
    for child in order {
        if terms[child].is_fitted() {
            nesting.nest(terms, child, counts);
        }
    }
    nesting
}

impl Nesting {
    /// That a term `is_fixed` by the category is no news.
    fn leave_out_if_redundant(
        &mut self,
        terms: &mut [Term],
        t: usize,
        counts: &Counts,
        is_fixed: bool,
    ) {
        let size = terms[t].rated_count();
        let repeats = |&earlier: &usize| {
            terms[earlier].is_fitted()
                && terms[earlier].rated_count() == size
                && nested_in(terms, t, earlier, counts).is_some()
        };
        if size == 1 && !terms[t].player {
            self.notes.extend((!is_fixed).then(|| single_level(&terms[t])));
            terms[t].role = TermRole::LeftOut;
        } else if let Some(earlier) = (0..t).find(repeats) {
            self.private_opponents |= terms[t].player && terms[earlier].player;
            self.notes.push(duplicate(&terms[t], &terms[earlier]));
            terms[t].role = TermRole::Repeats(earlier);
        }
    }

    fn nest(&mut self, terms: &mut [Term], child: usize, counts: &Counts) {
        terms[child].parents = parents_of(terms, child, counts);
        let parents: Vec<usize> = terms[child].parents.iter().map(|parent| parent.term).collect();
        if terms[child].player && !terms[child].is_penalised() {
            for parent in parents {
                if terms[parent].side() == terms[child].side() {
                    terms[parent].role = TermRole::Included(child);
                    self.notes.push(included(&terms[child], &terms[parent]));
                }
            }
        } else if let Some(&parent) = parents.first() {
            self.notes.push(nested(&terms[child], &terms[parent]));
        }
    }
}

/// The parent's level for each level of the child, if every child has just one.
fn nested_in(terms: &[Term], child: usize, parent: usize, counts: &Counts) -> Option<Parent> {
    let inner = &terms[child];
    let outer = &terms[parent];
    if child == parent
        || inner.cell_levels.len() != outer.cell_levels.len()
        || outer.rated_count() < 2
    {
        return None;
    }
    let mut levels = vec![None; inner.labels.len()];
    for (inner, outer) in inner.cell_levels.iter().zip(&outer.cell_levels) {
        for cell in counts.played() {
            if *levels[inner[cell] as usize].get_or_insert(outer[cell]) != outer[cell] {
                return None;
            }
        }
    }
    Some(Parent { term: parent, levels })
}

/// The fitted terms in which `child` is nested: those of its own side first, then the finest.
fn parents_of(terms: &[Term], child: usize, counts: &Counts) -> Vec<Parent> {
    let inner = &terms[child];
    let could_hold = |outer: &Term| {
        outer.is_fitted()
            && outer.rated_count() < inner.rated_count()
            && (outer.side() == inner.side() || inner.extends(outer))
    };
    let candidates = (0..terms.len()).filter(|&t| could_hold(&terms[t]));
    let mut parents: Vec<Parent> =
        candidates.filter_map(|t| nested_in(terms, child, t, counts)).collect();
    let is_foreign = |parent: &Parent| terms[parent.term].side() != inner.side();
    // An interaction's main terms in other lists count only beside one in its own.
    if parents.iter().all(is_foreign) {
        return Vec::new();
    }
    let all: Vec<usize> = parents.iter().map(|parent| parent.term).collect();
    let holds_another = |parent: &Parent| {
        all.iter().any(|&other| nested_in(terms, other, parent.term, counts).is_some())
    };
    parents.sort_by_cached_key(|parent| (is_foreign(parent), holds_another(parent)));
    parents
}

fn single_level(term: &Term) -> Note {
    let level = term.rated_labels().collect();
    FitNote::SingleLevel { term: term.name().to_owned(), level }.into()
}

fn duplicate(term: &Term, kept: &Term) -> Note {
    FitNote::DuplicateTerm { term: term.name().to_owned(), kept: kept.name().to_owned() }.into()
}

fn included(players: &Term, parent: &Term) -> Note {
    let [players, parent] = [players, parent].map(|term| term.name().to_owned());
    FitNote::PlayersNested { players, parent }.into()
}

fn nested(term: &Term, parent: &Term) -> Note {
    let has_prior = term.is_penalised();
    let [term, parent] = [term, parent].map(|term| term.name().to_owned());
    FitNote::NestedTerm { term, parent, has_prior }.into()
}
