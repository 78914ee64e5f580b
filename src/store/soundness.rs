//! Whether games from a file have every index in range, and every number possible.

use crate::data::{Attack, Cells, Layout, Side, Tally, TermColumns, Trajectories};

/// Sums are kept for each cluster number, so a stray large one would exhaust the memory.
const MOST_CLUSTERS: usize = 100_000_000;

fn is_share(share: f64) -> bool {
    (0.0..=1.0).contains(&share)
}

fn layout_is_sound(layout: &Layout) -> bool {
    let width = layout.columns.len();
    let term_is_sound = |term: &TermColumns| {
        let opposites = if term.side == Side::Both { term.columns.len() } else { 0 };
        term.opposite.len() == opposites
            && !term.columns.is_empty()
            && term.columns.iter().chain(&term.opposite).all(|&column| column < width)
    };
    let has_players = layout.terms.iter().any(|term| term.side != Side::Context);
    has_players && layout.terms.iter().all(term_is_sound)
}

fn levels_are_sound(cells: &Cells) -> bool {
    let matches_pool =
        |(&pool, names): (&usize, &Vec<String>)| *names == cells.levels[pool] && names.is_sorted();
    cells.levels.len() == cells.layout.columns.len()
        && cells.layout.pools().iter().zip(&cells.levels).all(matches_pool)
}

fn keys_are_sound(cells: &Cells) -> bool {
    let mut levels = cells.keys.iter().zip(cells.levels.iter().cycle());
    cells.keys.len().is_multiple_of(cells.levels.len())
        && levels.all(|(&level, names)| (level as usize) < names.len())
        && cells.numbers.len() == cells.len() * cells.layout.covariates.len()
}

fn tallies_are_sound(cells: &Cells) -> bool {
    let is_possible = |tally: &Tally| {
        (tally.cell as usize) < cells.len()
            && is_share(tally.share)
            && tally.weight >= 0.0
            && tally.count > 0.0
    };
    cells.tallies.iter().all(is_possible) && cells.tallies.is_sorted_by_key(|tally| tally.cell)
}

fn clusterings_are_sound(cells: &Cells) -> bool {
    let most = if cells.layout.cluster.is_some() { 2 } else { 0 };
    cells.clusterings.len() <= most
        && cells.clusterings.iter().all(|clustering| {
            clustering.of_unit.len() >= cells.clusters()
                && clustering.of_unit.iter().all(|&one| (one as usize) < clustering.names.len())
        })
}

fn runs_are_sound(runs: &Trajectories, cells: usize) -> bool {
    let is_in_range = |attack: &Attack| {
        (attack.pool as usize) < runs.pools.len()
            && attack.cells.iter().all(|&cell| (cell as usize) < cells)
    };
    runs.attacks.iter().all(is_in_range) && runs.budgets.iter().copied().all(is_share)
}

/// Each check relies on those before it.
pub fn is_sound(cells: &Cells) -> bool {
    layout_is_sound(&cells.layout)
        && levels_are_sound(cells)
        && keys_are_sound(cells)
        && tallies_are_sound(cells)
        && clusterings_are_sound(cells)
        && cells.trajectories.iter().all(|runs| runs_are_sound(runs, cells.len()))
        && cells.clusters() <= MOST_CLUSTERS
}
