//! Cells grouped by some of their columns, and into the parts that are never pooled.

use std::collections::{BTreeMap, BTreeSet};

use crate::data::{Cells, Side};
use crate::message::topics::parts::Subset;
use crate::message::words::percent;
use crate::read::is_game_rules;

/// The combinations of some columns' levels that occur, in order of name.
pub struct Grouping {
    pub columns: Vec<usize>,
    /// The levels joined by `:`.
    pub names: Vec<String>,
    /// Each cell's group, as a place in `names`.
    pub of_cell: Vec<u32>,
}

impl Grouping {
    pub fn new(cells: &Cells, columns: Vec<usize>) -> Self {
        let mut of_cell = cells.numbered(&columns);
        let mut groups: Vec<(String, usize)> = Vec::new();
        for (cell, &number) in of_cell.iter().enumerate() {
            if number as usize == groups.len() {
                let levels: Vec<&str> =
                    columns.iter().map(|&column| cells.name(cell, column)).collect();
                let name = if levels.is_empty() { "all".to_owned() } else { levels.join(":") };
                groups.push((name, cell));
            }
        }
        groups.sort();
        let mut places = vec![0; groups.len()];
        for ((_, cell), place) in groups.iter().zip(0..) {
            places[of_cell[*cell] as usize] = place;
        }
        for number in &mut of_cell {
            *number = places[*number as usize];
        }
        Self { columns, names: groups.into_iter().map(|(name, _)| name).collect(), of_cell }
    }

    /// By one side's columns, other than those that are `left_out`.
    pub fn of_side(cells: &Cells, side: Side, left_out: &[usize]) -> Self {
        let mut columns = cells.layout.columns_of(side);
        columns.retain(|column| !left_out.contains(column));
        Self::new(cells, columns)
    }

    /// Some cells, by their groups.
    pub fn split(&self, cells: &[usize]) -> BTreeMap<u32, Vec<usize>> {
        let mut groups: BTreeMap<u32, Vec<usize>> = BTreeMap::new();
        for &cell in cells {
            groups.entry(self.of_cell[cell]).or_default().push(cell);
        }
        groups
    }

    /// The same with a list for every group, even for those that none of the cells is in.
    pub fn split_into_all(&self, cells: &[usize]) -> Vec<Vec<usize>> {
        let mut groups = vec![Vec::new(); self.names.len()];
        for &cell in cells {
            groups[self.of_cell[cell] as usize].push(cell);
        }
        groups
    }

    /// The groups that these cells are in.
    pub fn met(&self, cells: &[usize]) -> BTreeSet<u32> {
        cells.iter().map(|&cell| self.of_cell[cell]).collect()
    }

    /// The names of the `expected` groups that none of these cells is in.
    pub fn missed(&self, expected: &BTreeSet<u32>, cells: &[usize]) -> Vec<String> {
        expected.difference(&self.met(cells)).map(|&group| self.name(group).to_owned()).collect()
    }

    pub fn name(&self, group: u32) -> &str {
        &self.names[group as usize]
    }
}

/// The cells of one category at one audit budget.
pub struct CellSubset {
    /// Empty without `--by`.
    pub category: String,
    pub budget: Option<f64>,
    pub tries: Option<u64>,
    pub cells: Vec<usize>,
}

impl CellSubset {
    /// With `by_budget`, each of several budgets has parts of its own.
    pub fn all(cells: &Cells, by_budget: bool) -> Vec<Self> {
        let budgets = cells.audited().filter(|_| by_budget).map_or(&[][..], |runs| &runs.budgets);
        // With several budgets, each level of the game's rules ends in its budget.
        let rules = cells.layout.columns.iter().position(|name| is_game_rules(name));
        let names: Vec<String> = budgets.iter().copied().map(percent).collect();
        let budget_of = |cell: usize| {
            let last_word = cells.name(cell, rules?).rsplit([' ', ':']).next()?;
            names.iter().position(|name| name == last_word)
        };
        let budget_of_cell: Vec<usize> =
            (0..cells.len()).map(|cell| budget_of(cell).unwrap_or(0)).collect();
        let key =
            |&cell: &usize| (cells.layout.by.map(|by| cells.key(cell)[by]), budget_of_cell[cell]);
        let mut order: Vec<usize> = (0..cells.len()).collect();
        order.sort_by_key(key);
        let part = |members: &[usize]| Self {
            category: cells.layout.by.map_or("", |by| cells.name(members[0], by)).to_owned(),
            budget: budgets.get(budget_of_cell[members[0]]).copied(),
            tries: cells.retried.as_ref().map(|retried| retried.tries.count as u64),
            cells: members.to_vec(),
        };
        order.chunk_by(|a, b| key(a) == key(b)).map(part).collect()
    }

    pub fn subset(&self) -> Subset {
        Subset { category: self.category.clone(), budget: self.budget, tries: self.tries }
    }
}
