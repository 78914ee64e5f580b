//! The games of one category, as if only they had been read.

use super::cells::{Cells, Tally};
use super::trajectories::{Attack, Trajectories};
use crate::error::Note;
use crate::words::names;

/// The new number of each item that is kept, in the old order.
fn renumbering(kept: impl IntoIterator<Item = bool>) -> Vec<Option<u32>> {
    let mut numbers = 0..;
    kept.into_iter().map(|kept| if kept { numbers.next() } else { None }).collect()
}

/// The items that have a new number.
fn kept<T: Clone>(items: &[T], renumbering: &[Option<u32>]) -> Vec<T> {
    let numbered = items.iter().zip(renumbering).filter(|(_, number)| number.is_some());
    numbered.map(|(item, _)| item.clone()).collect()
}

impl Cells {
    /// Each category's name and cells. One with no games is left out, and the others say so.
    pub(super) fn categories(&self) -> Vec<(String, Self)> {
        let Some(column) = self.layout.by else { return Vec::new() };
        let mut categories = Vec::new();
        let mut empty = Vec::new();
        for (name, level) in self.levels[column].iter().zip(0..) {
            let cells = self.subset(column, level);
            if cells.tallies.is_empty() {
                empty.push(name);
            } else {
                categories.push((name.clone(), cells));
            }
        }
        if !empty.is_empty() {
            let what = format!("no games, and so no result, for the category {}", names(empty));
            for (_, cells) in &mut categories {
                cells.notes.push(Note::warning("empty_category", &what));
            }
        }
        categories
    }

    /// The cells in which `column` has `level`, with only the names and clusters that they use.
    fn subset(&self, column: usize, level: u32) -> Self {
        let new_cells = renumbering((0..self.len()).map(|cell| self.key(cell)[column] == level));
        let moved = |tally: &Tally| Some(Tally { cell: new_cells[tally.cell as usize]?, ..*tally });
        let mut part = Self {
            layout: self.layout.clone(),
            levels: self.levels.clone(),
            keys: Vec::new(),
            numbers: Vec::new(),
            tallies: self.tallies.iter().filter_map(moved).collect(),
            trajectories: self.trajectories.as_ref().map(|runs| runs.subset(&new_cells)),
            clusterings: Vec::new(),
            rows: self.rows.clone(),
            notes: self.notes.clone(),
            possible_clusters: self.possible_clusters.clone(),
            usefulness: self.usefulness.clone(),
        };
        part.layout.by = None;
        for cell in (0..self.len()).filter(|&cell| new_cells[cell].is_some()) {
            part.keys.extend(self.key(cell));
            part.numbers.extend(self.covariates(cell));
        }
        part.forget_unused_names();
        let units = part.renumber_units();
        part.clusterings = self.clusterings.iter().map(|whole| whole.subset(&units)).collect();
        part
    }

    fn forget_unused_names(&mut self) {
        let width = self.levels.len();
        let pools = self.layout.pools();
        let mut used: Vec<Vec<bool>> =
            self.levels.iter().map(|names| vec![false; names.len()]).collect();
        for key in self.keys.chunks(width) {
            for (&pool, &level) in pools.iter().zip(key) {
                used[pool][level as usize] = true;
            }
        }
        for (column, &pool) in pools.iter().enumerate() {
            let new_levels = renumbering(used[pool].iter().copied());
            for level in self.keys.iter_mut().skip(column).step_by(width) {
                *level = new_levels[*level as usize].unwrap_or_default();
            }
            self.levels[column] = kept(&self.levels[column], &new_levels);
        }
    }

    /// Numbers the units that are in use from zero, and gives their old numbers.
    fn renumber_units(&mut self) -> Vec<u32> {
        let mut units: Vec<u32> = self.clusters_mut().map(|unit| *unit).collect();
        units.sort_unstable();
        units.dedup();
        for unit in self.clusters_mut() {
            *unit = units.partition_point(|other| other < unit) as u32;
        }
        units
    }

    fn clusters_mut(&mut self) -> impl Iterator<Item = &mut u32> {
        let of_runs = self.trajectories.iter_mut().flat_map(Trajectories::clusters_mut);
        self.tallies.iter_mut().map(|tally| &mut tally.cluster).chain(of_runs)
    }
}

impl Trajectories {
    /// The attacks, budgets and pools behind the cells that have a new number.
    ///
    /// A budget is part of its cells' game rules, so a category has either every budget of its
    /// attacks or the same one of each.
    fn subset(&self, new_cells: &[Option<u32>]) -> Self {
        let mut attacks = Vec::new();
        let mut budget_used = vec![false; self.budgets.len()];
        let mut pool_used = vec![false; self.pools.len()];
        for attack in &self.attacks {
            let moved = || attack.cells.iter().map(|&cell| new_cells[cell as usize]);
            let cells: Vec<u32> = moved().flatten().collect();
            if cells.is_empty() {
                continue;
            }
            for (used, cell) in budget_used.iter_mut().zip(moved()) {
                *used |= cell.is_some();
            }
            pool_used[attack.pool as usize] = true;
            attacks.push(Attack { cells, ..attack.clone() });
        }
        let new_pools = renumbering(pool_used);
        for attack in &mut attacks {
            attack.pool = new_pools[attack.pool as usize].unwrap_or_default();
        }
        Self {
            rule: self.rule,
            budgets: kept(&self.budgets, &renumbering(budget_used)),
            pools: kept(&self.pools, &new_pools),
            attacks,
        }
    }

    fn clusters_mut(&mut self) -> impl Iterator<Item = &mut u32> {
        let honest = self.pools.iter_mut().flat_map(|pool| &mut pool.honest);
        let attacks = self.attacks.iter_mut().map(|attack| &mut attack.cluster);
        honest.map(|run| &mut run.cluster).chain(attacks)
    }
}
