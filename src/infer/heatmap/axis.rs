//! One side of a heatmap: the levels of a term, or each combination of several.

use hashbrown::HashMap;

use crate::data::Side;
use crate::infer::elo::Elo;
use crate::model::{Fitted, Section};
use crate::scale::Scale;

/// What an axis tells apart, and the levels that have games, the best first.
#[derive(Clone, Debug)]
pub struct Axis {
    pub term: String,
    pub levels: Vec<String>,
    pub(super) side: Side,
    pub(super) columns: Vec<usize>,
    /// The terms that a level settles.
    pub(super) terms: Vec<usize>,
    /// For each level, its level of each of those terms.
    pub(super) of_terms: Vec<Vec<usize>>,
    /// Each level's place, by its values in the columns.
    places: HashMap<Vec<u32>, usize>,
}

fn values(fit: &Fitted, cell: usize, columns: &[usize]) -> Vec<u32> {
    columns.iter().map(|&column| fit.cells.key(cell)[column]).collect()
}

/// Each level's place in the order of the ratings. A term that has none keeps its own order.
fn ranks(elo: &Elo, term: usize) -> Vec<usize> {
    let mut ranks: Vec<usize> = (0..elo.fit.terms[term].labels.len()).collect();
    let section = elo.fit.sections.iter().find(|section| section.term == Some(term));
    for (rank, level) in section.into_iter().flat_map(|section| elo.order(section)).enumerate() {
        ranks[level] = rank;
    }
    ranks
}

impl Axis {
    pub(super) fn of_section(fit: &Fitted, section: &Section) -> Self {
        let index = section.term.unwrap_or(0);
        let term = &fit.terms[index];
        let tuples = term.rated_levels().map(|level| (term.tuples[level].clone(), vec![level]));
        Self::new(fit, section.side, term.columns.columns.clone(), vec![index], tuples.collect())
    }

    /// The combinations that were played.
    pub(super) fn of_columns(fit: &Fitted, side: Side, columns: Vec<usize>) -> Self {
        let is_settled = |&term: &usize| {
            fit.terms[term].columns.columns.iter().all(|column| columns.contains(column))
        };
        let terms: Vec<usize> = (0..fit.terms.len()).filter(is_settled).collect();
        let mut tuples = HashMap::new();
        for cell in fit.counts.played() {
            let level = |&term: &usize| fit.terms[term].cell_levels[0][cell] as usize;
            let levels = || terms.iter().map(level).collect();
            tuples.entry(values(fit, cell, &columns)).or_insert_with(levels);
        }
        Self::new(fit, side, columns, terms, tuples.into_iter().collect())
    }

    /// Each of `tuples` is a level's values in the columns, and its levels of the terms.
    fn new(
        fit: &Fitted,
        side: Side,
        columns: Vec<usize>,
        terms: Vec<usize>,
        mut tuples: Vec<(Vec<u32>, Vec<usize>)>,
    ) -> Self {
        let elo = Elo::new(fit, Scale::default());
        let ranks: Vec<Vec<usize>> = terms.iter().map(|&term| ranks(&elo, term)).collect();
        tuples.sort_by_cached_key(|(values, levels)| {
            let order: Vec<usize> = levels.iter().zip(&ranks).map(|(&l, ranks)| ranks[l]).collect();
            (order, values.clone())
        });
        let label = |values: &Vec<u32>| {
            let parts = columns.iter().zip(values);
            parts
                .map(|(&c, &value)| &fit.cells.levels[c][value as usize][..])
                .collect::<Vec<_>>()
                .join(":")
        };
        let names: Vec<&str> = columns.iter().map(|&c| &fit.cells.layout.columns[c][..]).collect();
        let term = match terms[..] {
            [only] if fit.terms[only].columns.columns == columns => {
                fit.terms[only].name().to_owned()
            }
            _ => names.join(":"),
        };
        let (values, of_terms): (Vec<Vec<u32>>, _) = tuples.into_iter().unzip();
        let levels = values.iter().map(label).collect();
        let places = values.into_iter().zip(0..).collect();
        Self { term, levels, side, columns, terms, of_terms, places }
    }

    /// The level in a played cell. In a pool, `position` is 1 for side B.
    pub(super) fn place(&self, fit: &Fitted, cell: usize, position: usize) -> usize {
        let columns = match position {
            0 => &self.columns,
            _ => &fit.terms[self.terms[0]].columns.opposite,
        };
        self.places[&values(fit, cell, columns)]
    }

    /// Whether a level of each of its terms gives each of its columns a value.
    pub(super) fn is_made_of_terms(&self, fit: &Fitted) -> bool {
        let is_in_a_term = |column| {
            self.terms.iter().any(|&term| fit.terms[term].columns.columns.contains(column))
        };
        self.columns.iter().all(is_in_a_term)
    }
}
