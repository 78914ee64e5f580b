//! The public handle on merged games, and the games of one category, as if only they had been read.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use rayon::prelude::*;

use super::cells::{Cells, Retried, Review, Tally};
use super::layout::{Clustering, Side};
use super::trajectories::{Attack, AttackKind, Trajectories};
use crate::message::topics::reading::{ReadError, ReadNote};
use crate::message::{Note, Result};

/// Games read from tables or logs and merged into counts. Cloning is cheap.
///
/// ```
/// # use arenafit::{Columns, Games};
/// let games = Games::read(["data/arena.csv"], &Columns::default())?;
/// assert_eq!(games.table().columns()[0], "protocol");
/// # Ok::<(), arenafit::Error>(())
/// ```
#[derive(Clone)]
pub struct Games {
    pub(crate) cells: Arc<Cells>,
}

impl Games {
    pub(crate) fn new(cells: Cells) -> Self {
        Self { cells: Arc::new(cells) }
    }

    /// The games of each category of [`Columns::by`](crate::Columns::by), in order of name.
    /// Without categories the list is empty. A category with no games is left out, with a warning.
    pub fn categories(&self) -> Vec<(String, Games)> {
        let categories = self.cells.categories().into_iter();
        categories.map(|(name, cells)| (name, Self::new(cells))).collect()
    }
}

impl fmt::Debug for Games {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Games")
            .field("columns", &self.cells.layout.columns)
            .field("cells", &self.cells.len())
            .finish()
    }
}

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
    /// For `--by a:b`, adds the column that names each combination, to the cells and to the
    /// record of skipped rows.
    pub fn join_categories(&mut self) -> Result<()> {
        let parts = self.layout.by_parts.clone();
        if parts.len() < 2 {
            return Ok(());
        }
        let combination = |cell: usize| -> Vec<&str> {
            parts.iter().map(|&column| self.name(cell, column)).collect()
        };
        let combinations: BTreeSet<Vec<&str>> = (0..self.len()).map(combination).collect();
        let mut categories: Vec<String> = combinations.iter().map(|own| own.join(":")).collect();
        categories.sort();
        if let Some([name, _]) = categories.array_windows().find(|[a, b]| a == b) {
            return Err(ReadError::CategoriesShareName { name: name.clone() }.into());
        }
        let mut keys = Vec::with_capacity(self.keys.len() + self.len());
        for cell in 0..self.len() {
            let name = combination(cell).join(":");
            keys.extend(self.key(cell));
            keys.push(categories.partition_point(|other| *other < name) as u32);
        }
        let columns: Vec<&str> = parts.iter().map(|&part| &self.layout.columns[part][..]).collect();
        self.rows.add_joined_levels(&columns);
        let joined = columns.join(":");
        self.layout.by = Some(self.levels.len());
        self.layout.columns.push(joined);
        self.levels.push(categories);
        self.keys = keys;
        Ok(())
    }

    /// Each category's name and cells. One with no games is left out, and the others say so.
    pub(super) fn categories(&self) -> Vec<(String, Self)> {
        let Some(column) = self.layout.by else { return Vec::new() };
        let mut categories = Vec::new();
        let mut empty = Vec::new();
        let mut members = vec![Vec::new(); self.levels[column].len()];
        for cell in 0..self.len() {
            members[self.key(cell)[column] as usize].push(cell as u32);
        }
        let mut attacks = vec![Vec::new(); members.len()];
        for attack in self.trajectories.iter().flat_map(|runs| &runs.attacks) {
            for &cell in &attack.kind.cells {
                let own: &mut Vec<&Attack> = &mut attacks[self.key(cell as usize)[column] as usize];
                if own.last().is_none_or(|last| !std::ptr::eq(*last, attack)) {
                    own.push(attack);
                }
            }
        }
        let subset = |(cells, attacks): (&Vec<u32>, &Vec<&Attack>)| {
            let mut part = self.subset(cells, attacks);
            part.retried = self.retried.as_ref().map(|retried| Retried {
                tries: retried.tries,
                tasks: cells
                    .iter()
                    .flat_map(|&cell| self.tasks_of(cell as usize))
                    .copied()
                    .collect(),
                played: Arc::new(retried.played.subset(cells, &[])),
            });
            part
        };
        let parts: Vec<Self> = members.par_iter().zip(&attacks).map(subset).collect();
        for (name, cells) in self.levels[column].iter().zip(parts) {
            if cells.has_no_games() {
                empty.push(name.clone());
            } else {
                categories.push((name.clone(), cells));
            }
        }
        if !empty.is_empty() {
            let warning = Note::from(ReadNote::EmptyCategory { categories: empty });
            for (_, cells) in &mut categories {
                cells.notes.push(warning.clone());
            }
        }
        categories
    }

    /// Some cells, which must be in order, with only the names and clusters that they use.
    fn subset(&self, cells: &[u32], attacks: &[&Attack]) -> Self {
        let mut part = Self {
            layout: self.layout.clone(),
            levels: Vec::new(),
            keys: Vec::new(),
            numbers: Vec::new(),
            tallies: Vec::new(),
            unjudged: Vec::new(),
            reviews: self.reviews.as_ref().map(|_| Vec::new()),
            origins: self.origins.iter().map(|origin| origin.subset(cells)).collect(),
            drops_unjudged: self.drops_unjudged,
            trajectories: self.trajectories.as_ref().map(|runs| runs.subset(cells, attacks)),
            retried: None,
            clusterings: Vec::new(),
            rows: self.rows.clone(),
            notes: self.notes.clone(),
            usefulness: self.usefulness.clone(),
        };
        part.layout.by = None;
        // A condition that names the category has one level in it, and so adjusts nothing.
        let by_parts = std::mem::take(&mut part.layout.by_parts);
        part.layout.terms.retain(|term| {
            term.side != Side::Context || term.columns.iter().any(|own| !by_parts.contains(own))
        });
        part.layout.fixed = by_parts;
        for (&old, cell) in cells.iter().zip(0..) {
            let old = old as usize;
            part.keys.extend(self.key(old));
            part.numbers.extend(self.covariates(old));
            part.tallies.extend(self.tallies_of(old).iter().map(|tally| Tally { cell, ..*tally }));
            part.unjudged
                .extend(self.unjudged_of(old).iter().map(|tally| Tally { cell, ..*tally }));
            if let Some(reviews) = &mut part.reviews {
                let moved = |own: &Review| Review { game: Tally { cell, ..own.game }, ..*own };
                reviews.extend(self.reviews_of(old).iter().map(moved));
            }
        }
        part.take_used_names(&self.levels);
        let units = part.renumber_units();
        part.clusterings = self.clusterings.iter().map(|whole| whole.subset(&units)).collect();
        if part.layout.has_found_tasks && part.trajectories.is_none() {
            part.drop_idle_tasks();
        }
        part
    }

    /// Whether the clustering has two clusters or more, and one of them more than one game.
    fn groups_games(&self, clustering: &Clustering) -> bool {
        let mut games = vec![0.0; clustering.names.len()];
        for tally in self.tallies.iter().chain(&self.unjudged) {
            games[clustering.of_unit[tally.cluster as usize] as usize] += tally.count;
        }
        games.len() > 1 && games.into_iter().any(|games| games > 1.0)
    }

    /// Drops the tasks that would not have been found had these games been read alone.
    fn drop_idle_tasks(&mut self) {
        let mut grouping = self.clusterings.iter().filter(|own| self.groups_games(own));
        if grouping.clone().count() == self.clusterings.len() {
            return;
        }
        let kept = grouping.next().cloned();
        let cluster_of = |unit: u32| kept.as_ref().map_or(0, |own| own.of_unit[unit as usize]);
        for review in self.reviews.iter_mut().flatten() {
            review.game.cluster = cluster_of(review.game.cluster);
        }
        let of_origins =
            self.origins.iter_mut().flat_map(|own| [&mut own.tallies, &mut own.unjudged]);
        for tallies in of_origins.chain([&mut self.tallies, &mut self.unjudged]) {
            for tally in tallies.iter_mut() {
                tally.cluster = cluster_of(tally.cluster);
            }
            let key =
                |own: &Tally| (own.cell, own.cluster, own.weight.to_bits(), own.share.to_bits());
            tallies.sort_by_key(key);
            let merged = |alike: &[Tally]| Tally {
                count: alike.iter().map(|own| own.count).sum(),
                ..alike[0]
            };
            *tallies = tallies.chunk_by(|a, b| key(a) == key(b)).map(merged).collect();
        }
        self.layout.crossed = None;
        self.layout.cluster = kept.as_ref().map(|own| own.name.clone());
        self.clusterings =
            Vec::from_iter(kept.map(|own| Clustering::of_units(&own.name, own.names)));
    }

    /// Numbers the levels that are in use from zero. They stand for `names` until then.
    fn take_used_names(&mut self, names: &[Vec<String>]) {
        let width = names.len();
        let pools = self.layout.pools();
        let mut used = vec![Vec::new(); width];
        for key in self.keys.chunks(width) {
            for (&pool, &level) in pools.iter().zip(key) {
                used[pool].push(level);
            }
        }
        for levels in &mut used {
            levels.sort_unstable();
            levels.dedup();
        }
        for (column, &pool) in pools.iter().enumerate() {
            for level in self.keys.iter_mut().skip(column).step_by(width) {
                *level = used[pool].partition_point(|other| other < level) as u32;
            }
            self.levels.push(
                used[pool].iter().map(|&level| names[column][level as usize].clone()).collect(),
            );
        }
    }

    /// Takes unjudged games that no merger has seen, in any order. Their cells and the clusterings
    /// must be in place. Units are numbered afresh, so that those with no judged game come last.
    pub fn set_unjudged(&mut self, mut unjudged: Vec<Tally>) {
        unjudged.sort_by(|a, b| {
            (a.cell, a.cluster).cmp(&(b.cell, b.cluster)).then(a.count.total_cmp(&b.count))
        });
        self.unjudged = unjudged;
        let units = self.renumber_units();
        self.clusterings = self.clusterings.iter().map(|whole| whole.subset(&units)).collect();
    }

    /// Numbers the units that are in use from zero, and gives their old numbers.
    fn renumber_units(&mut self) -> Vec<u32> {
        let mut judged: Vec<u32> = self.clusters_mut().map(|unit| *unit).collect();
        judged.sort_unstable();
        judged.dedup();
        let mut others: Vec<u32> = self.unjudged.iter().map(|tally| tally.cluster).collect();
        others.retain(|unit| judged.binary_search(unit).is_err());
        others.sort_unstable();
        others.dedup();
        let renumber = |unit: &mut u32| {
            let later = |_| judged.len() + others.partition_point(|other| other < unit);
            *unit = judged.binary_search(unit).unwrap_or_else(later) as u32;
        };
        self.clusters_mut().for_each(renumber);
        self.unjudged.iter_mut().for_each(|tally| renumber(&mut tally.cluster));
        for origin in &mut self.origins {
            let tallies = origin.tallies.iter_mut().chain(&mut origin.unjudged);
            tallies.for_each(|tally| renumber(&mut tally.cluster));
        }
        [judged, others].concat()
    }

    /// The units of the judged games and of the honest runs.
    fn clusters_mut(&mut self) -> impl Iterator<Item = &mut u32> {
        let of_runs = self.trajectories.iter_mut().flat_map(Trajectories::clusters_mut);
        let reviewed = self.reviews.iter_mut().flatten().map(|review| &mut review.game);
        self.tallies.iter_mut().chain(reviewed).map(|tally| &mut tally.cluster).chain(of_runs)
    }
}

impl Trajectories {
    /// The attacks, budgets and pools behind some cells, which these attacks reach.
    ///
    /// A budget is part of its cells' game rules, so a category has either every budget of its
    /// attacks or the same one of each.
    fn subset(&self, kept_cells: &[u32], reaching: &[&Attack]) -> Self {
        let mut attacks = Vec::new();
        let mut budget_used = vec![false; self.budgets.len()];
        let mut pool_used = vec![false; self.pools.len()];
        for &attack in reaching {
            let moved = || {
                attack
                    .kind
                    .cells
                    .iter()
                    .map(|cell| kept_cells.binary_search(cell).ok().map(|new| new as u32))
            };
            let cells = moved().flatten().collect();
            for (used, cell) in budget_used.iter_mut().zip(moved()) {
                *used |= cell.is_some();
            }
            pool_used[attack.kind.pool as usize] = true;
            let kind = Arc::new(AttackKind { cells, ..*attack.kind });
            attacks.push(Attack { kind, ..attack.clone() });
        }
        let new_pools = renumbering(pool_used);
        for attack in &mut attacks {
            let kind = Arc::make_mut(&mut attack.kind);
            kind.pool = new_pools[kind.pool as usize].unwrap_or_default();
        }
        Self {
            rule: self.rule,
            budgets: kept(&self.budgets, &renumbering(budget_used)),
            pools: kept(&self.pools, &new_pools),
            attacks,
            unjudged_attacks: 0,
        }
    }

    fn clusters_mut(&mut self) -> impl Iterator<Item = &mut u32> {
        let honest = self.pools.iter_mut().flat_map(|pool| &mut pool.honest);
        let attacks = self.attacks.iter_mut().map(|attack| &mut attack.cluster);
        honest.map(|run| &mut run.cluster).chain(attacks)
    }
}
