//! Entries that are in order, to cells and their tallies.

use super::merger::{Outcome, as_games, take};
use super::units::UnitNumbers;
use crate::data::cells::{Cells, Origin, Review, Tally};
use crate::data::layout::Clustering;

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
    pub cells: Cells,
    pub parts: KeyParts,
    cell_count: u32,
    pub units: UnitNumbers,
    /// The names of each unjudged tally's unit, which is numbered after all the judged ones.
    unjudged_units: Vec<u32>,
    /// The entry in hand, and its count in fixed point.
    key: Vec<u32>,
    count: u128,
    /// Where origins are kept, the parts of that count.
    pub by_origin: Vec<(u32, u128)>,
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
            units: UnitNumbers::default(),
            unjudged_units: Vec::new(),
            key: vec![0; parts.width],
            count: 0,
            by_origin: Vec::new(),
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
            self.cells
                .numbers
                .extend(key[columns..cell_end].as_chunks::<2>().0.iter().map(|words| take(words)));
        }
        self.key.copy_from_slice(key);
        self.count = count;
    }

    #[inline(always)]
    fn add_tally(&mut self) {
        if self.count == 0 {
            self.by_origin.clear();
            return;
        }
        let KeyParts { cell_end, cluster_end, weighted, width, .. } = self.parts;
        let names = &self.key[cell_end..cluster_end];
        let tally = Tally {
            cell: self.cell_count - 1,
            cluster: 0,
            share: take(&self.key[width - 2..]),
            weight: if weighted { take(&self.key[cluster_end..]) } else { 1.0 },
            count: as_games(self.count),
        };
        if tally.share == Outcome::NO_SHARE {
            self.unjudged_units.extend(names);
            self.cells.unjudged.push(Tally { share: 0.0, ..tally });
        } else {
            let mut tally = Tally { cluster: self.units.number(names), ..tally };
            if let (games, Some(mark)) = (Outcome { share: tally.share, count: 0.0 }).unmarked() {
                let judged = Tally { share: games.share, ..tally };
                let review = Review::new(judged, !games.is_unjudged(), mark);
                self.cells.reviews.get_or_insert_default().push(review);
                tally = review.game;
            }
            self.cells.tallies.push(tally);
        }
        if !self.by_origin.is_empty() {
            self.share_among_origins(tally.share != Outcome::NO_SHARE);
        }
    }

    /// Gives each origin its part of the last tally. An unjudged one has no unit yet, so its part
    /// has the tally's place instead.
    #[inline(never)]
    fn share_among_origins(&mut self, is_judged: bool) {
        let Cells { tallies, unjudged, origins, .. } = &mut self.cells;
        self.by_origin.sort_unstable();
        for parts in self.by_origin.chunk_by(|a, b| a.0 == b.0) {
            let count = as_games(parts.iter().fold(0, |sum, part| part.1.saturating_add(sum)));
            let number = parts[0].0 as usize;
            origins.resize_with(origins.len().max(number + 1), Origin::default);
            let origin = &mut origins[number];
            if count == 0.0 {
                continue;
            }
            if is_judged {
                origin.tallies.push(Tally { count, ..tallies[tallies.len() - 1] });
            } else {
                let place = unjudged.len() - 1;
                origin.unjudged.push(Tally { count, cluster: place as u32, ..unjudged[place] });
            }
        }
        self.by_origin.clear();
    }

    pub fn finish(mut self, cluster_levels: &[Vec<String>]) -> Cells {
        self.add_tally();
        let names = self.unjudged_units.chunks(cluster_levels.len().max(1));
        for (tally, names) in self.cells.unjudged.iter_mut().zip(names) {
            tally.cluster = self.units.number(names);
        }
        for part in self.cells.origins.iter_mut().flat_map(|origin| &mut origin.unjudged) {
            part.cluster = self.cells.unjudged[part.cluster as usize].cluster;
        }
        let named = |key: &Vec<u32>| {
            key.iter()
                .zip(cluster_levels)
                .map(|(&level, names)| &names[level as usize][..])
                .collect()
        };
        let units: Vec<Vec<&str>> = self.units.names.iter().map(named).collect();
        self.cells.clusterings = Clustering::all(&self.cells.layout, &units);
        self.cells
    }
}
