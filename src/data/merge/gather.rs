//! Sorted entries to cells and their tallies.

use hashbrown::HashMap;

use super::merger::{GAME, take};
use crate::data::cells::{Cells, Tally};
use crate::data::clusterings::Clustering;

/// Two halves convert much faster than one 128-bit number does.
fn as_games(count: u128) -> f64 {
    (count >> 64) as u64 as f64 * 16.0 + count as u64 as f64 / GAME
}

/// Where a key's parts lie. The share is in its last two words.
#[derive(Clone, Copy)]
pub struct KeyParts {
    pub columns: usize,
    pub cell_end: usize,
    pub cluster_end: usize,
    pub weighted: bool,
    pub width: usize,
}

/// Takes entries in order, and sums the equal ones.
pub struct Gatherer {
    cells: Cells,
    parts: KeyParts,
    cell_count: u32,
    clusters: HashMap<Vec<u32>, u32>,
    /// The entry in hand, and its count in fixed point.
    key: Vec<u32>,
    count: u128,
}

impl Gatherer {
    pub fn new(mut cells: Cells, parts: KeyParts, entries: usize) -> Self {
        cells.keys.reserve(entries * parts.columns);
        cells.numbers.reserve(entries * (parts.cell_end - parts.columns) / 2);
        cells.tallies.reserve(entries);
        Self {
            cells,
            parts,
            cell_count: 0,
            clusters: HashMap::new(),
            key: vec![0; parts.width],
            count: 0,
        }
    }

    #[inline(always)]
    pub fn add(&mut self, key: &[u32], count: u128) {
        let first_change = match self.cell_count {
            0 => Some(0),
            _ => key.iter().zip(&self.key).position(|(new, old)| new != old),
        };
        let Some(first_change) = first_change else {
            self.count = self.count.saturating_add(count);
            return;
        };
        self.add_tally();
        let KeyParts { columns, cell_end, .. } = self.parts;
        if first_change < cell_end || self.cell_count == 0 {
            self.cell_count += 1;
            // For so few words, a loop is quicker than a call to copy them.
            for &level in &key[..columns] {
                self.cells.keys.push(level);
            }
            self.cells.numbers.extend(key[columns..cell_end].chunks(2).map(take));
        }
        self.key.copy_from_slice(key);
        self.count = count;
    }

    #[inline(always)]
    fn add_tally(&mut self) {
        if self.count == 0 {
            return;
        }
        let KeyParts { cell_end, cluster_end, weighted, width, .. } = self.parts;
        let fresh = self.clusters.len() as u32;
        let cluster = match &self.key[cell_end..cluster_end] {
            [] => 0,
            names => *self.clusters.entry_ref(names).or_insert(fresh),
        };
        self.cells.tallies.push(Tally {
            cell: self.cell_count - 1,
            cluster,
            share: take(&self.key[width - 2..]),
            weight: if weighted { take(&self.key[cluster_end..]) } else { 1.0 },
            count: as_games(self.count),
        });
    }

    pub fn finish(mut self, cluster_levels: &[Vec<String>]) -> Cells {
        self.add_tally();
        let mut units = vec![Vec::new(); self.clusters.len()];
        for (key, unit) in self.clusters {
            let parts = key.iter().zip(cluster_levels);
            units[unit as usize] =
                parts.map(|(&level, names)| &names[level as usize][..]).collect();
        }
        self.cells.clusterings = Clustering::all(&self.cells.layout, &units);
        self.cells
    }
}
