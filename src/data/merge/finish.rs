//! Joining the threads' mergers into cells in canonical order.

use std::collections::BTreeMap;

use hashbrown::HashTable;
use rayon::prelude::*;

use super::merger::{GAME, Merger, take};
use crate::data::cells::{Cells, Tally};
use crate::data::clusterings::Clustering;
use crate::data::layout::Layout;

/// Two halves convert much faster than one 128-bit number does.
fn as_games(count: u128) -> f64 {
    (count >> 64) as u64 as f64 * 16.0 + count as u64 as f64 / GAME
}

/// Where a key's parts lie. The share is in its last two words.
#[derive(Clone, Copy)]
struct KeyParts {
    columns: usize,
    cell_end: usize,
    cluster_end: usize,
    weighted: bool,
    width: usize,
}

/// Keys laid end to end, and their counts in fixed point.
struct Entries {
    keys: Vec<u32>,
    counts: Vec<u128>,
}

/// An entry of one of the mergers, with the start of its place in the order.
struct SortKey {
    prefix: u64,
    part: u32,
    entry: u32,
}

impl Merger {
    /// Joins the threads' mergers, of which there must be at least one.
    pub fn finish(mut parts: Vec<Self>, layout: Layout) -> Cells {
        parts.par_iter_mut().for_each(|part| {
            part.index = HashTable::new();
            part.unpack_singles();
        });
        let mut pools = layout.pools();
        pools.extend(pools.len()..parts[0].dictionaries.len());
        let mut levels = sort_names(&mut parts, &pools);
        let key_parts = parts[0].key_parts();
        let cluster_levels = levels.split_off(key_parts.columns);
        let entries = sort_entries(parts, &levels);
        let mut cells = Cells { layout, levels, ..Cells::default() };
        add_cells(&mut cells, entries, key_parts, &cluster_levels);
        cells
    }

    fn key_parts(&self) -> KeyParts {
        KeyParts {
            columns: self.columns,
            cell_end: self.cell_width,
            cluster_end: self.cell_width + self.dictionaries.len() - self.columns,
            weighted: self.weighted,
            width: self.key.len(),
        }
    }

    /// The names of a dictionary that some entry has.
    fn used_names(&self, dictionary: usize) -> impl Iterator<Item = &String> {
        let names = &self.dictionaries[dictionary].names;
        let mut used = vec![false; names.len()];
        for &level in self.keys.iter().skip(self.place(dictionary)).step_by(self.key.len()) {
            used[level as usize] = true;
        }
        names.iter().zip(used).filter_map(|(name, used)| used.then_some(name))
    }

    /// Replaces a dictionary's numbers in the entries by their names' places in `sorted`.
    fn renumber(&mut self, dictionary: usize, sorted: &[String]) {
        let position = |name| sorted.binary_search(name).unwrap_or(0) as u32;
        let new_levels: Vec<u32> =
            self.dictionaries[dictionary].names.iter().map(position).collect();
        let place = self.place(dictionary);
        for level in self.keys.iter_mut().skip(place).step_by(self.key.len()) {
            *level = new_levels[*level as usize];
        }
    }
}

/// Renumbers every merger's levels into shared, sorted lists of the names in use.
fn sort_names(parts: &mut [Merger], pools: &[usize]) -> Vec<Vec<String>> {
    let mut sorted: Vec<Vec<String>> = vec![Vec::new(); pools.len()];
    for part in parts.iter() {
        for (column, &pool) in pools.iter().enumerate() {
            sorted[pool].extend(part.used_names(column).cloned());
        }
    }
    for names in &mut sorted {
        names.par_sort_unstable();
        names.dedup();
    }
    parts.par_iter_mut().for_each(|part| {
        for (column, &pool) in pools.iter().enumerate() {
            part.renumber(column, &sorted[pool]);
        }
    });
    pools.iter().map(|&pool| sorted[pool].clone()).collect()
}

/// Packs a key into a word that orders it as far as 64 bits can. The widest column leads, so
/// the cells of one level of the largest term lie together.
fn prefix_of(levels: &[Vec<String>]) -> impl Fn(&[u32]) -> u64 {
    let columns = levels.len();
    let bits = |column: usize| usize::BITS - levels[column].len().leading_zeros();
    let mut widest: Vec<usize> = (0..columns).collect();
    widest.sort_by_key(|&column| std::cmp::Reverse(levels[column].len()));
    let mut leading = Vec::new();
    let mut room = 64;
    for column in widest {
        if bits(column) <= room {
            room -= bits(column);
            leading.push((column, bits(column)));
        }
    }
    // Spare bits hold the start of what follows, which decides most comparisons.
    let spare = if leading.len() == columns { room.min(32) } else { 0 };
    move |key| {
        let mut packed = 0;
        for &(column, bits) in &leading {
            packed = packed << bits | u64::from(key[column]);
        }
        packed << spare | u64::from(key[columns]) >> (32 - spare)
    }
}

fn sort_entries(parts: Vec<Merger>, levels: &[Vec<String>]) -> Entries {
    let width = parts[0].key.len();
    let prefix = prefix_of(levels);
    let mut order: Vec<SortKey> = Vec::new();
    for (part, merger) in (0..).zip(&parts) {
        let keys = merger.keys.chunks(width).zip(0..);
        order.extend(keys.map(|(key, entry)| SortKey { prefix: prefix(key), part, entry }));
    }
    let key_of = |at: &SortKey| &parts[at.part as usize].keys[at.entry as usize * width..][..width];
    order.par_sort_unstable_by(|a, b| {
        a.prefix.cmp(&b.prefix).then_with(|| key_of(a).cmp(key_of(b)))
    });
    let mut keys = vec![0; order.len() * width];
    let mut counts = vec![0; order.len()];
    let targets = keys.par_chunks_mut(1024 * width).zip(counts.par_chunks_mut(1024));
    targets.zip(order.par_chunks(1024)).for_each(|((keys, counts), sources)| {
        // Short loops of independent loads let the cache misses overlap.
        for (count, at) in counts.iter_mut().zip(sources) {
            *count = parts[at.part as usize].counts[at.entry as usize];
        }
        for word in [0, width - 1].into_iter().chain(1..width - 1) {
            for (key, at) in keys.chunks_exact_mut(width).zip(sources) {
                key[word] = key_of(at)[word];
            }
        }
    });
    Entries { keys, counts }
}

/// Sums equal entries, which must be sorted, into tallies.
fn add_cells(cells: &mut Cells, entries: Entries, parts: KeyParts, cluster_levels: &[Vec<String>]) {
    let KeyParts { columns, cell_end, cluster_end, weighted, width } = parts;
    cells.keys.reserve(entries.counts.len() * columns);
    cells.numbers.reserve(entries.counts.len() * (cell_end - columns) / 2);
    cells.tallies.reserve(entries.counts.len());
    let mut clusters: BTreeMap<&[u32], u32> = BTreeMap::new();
    let mut sorted = entries.keys.chunks(width).zip(entries.counts).peekable();
    let mut last_cell: Option<&[u32]> = None;
    let mut cell_count = 0;
    while let Some((key, mut count)) = sorted.next() {
        while let Some((_, more)) = sorted.next_if(|(next, _)| next.iter().eq(key)) {
            count = count.saturating_add(more);
        }
        if last_cell.is_none_or(|last| last.iter().ne(&key[..cell_end])) {
            last_cell = Some(&key[..cell_end]);
            cell_count += 1;
            // For so few words, pushing each is quicker than a call to copy them.
            for &level in &key[..columns] {
                cells.keys.push(level);
            }
            cells.numbers.extend(key[columns..cell_end].chunks(2).map(take));
        }
        if count > 0 {
            let fresh = clusters.len() as u32;
            let cluster = match &key[cell_end..cluster_end] {
                [] => 0,
                names => *clusters.entry(names).or_insert(fresh),
            };
            cells.tallies.push(Tally {
                cell: cell_count - 1,
                cluster,
                share: take(&key[width - 2..]),
                weight: if weighted { take(&key[cluster_end..]) } else { 1.0 },
                count: as_games(count),
            });
        }
    }
    let mut units = vec![Vec::new(); clusters.len()];
    for (key, unit) in clusters {
        let parts = key.iter().zip(cluster_levels);
        units[unit as usize] = parts.map(|(&level, names)| &names[level as usize][..]).collect();
    }
    cells.clusterings = Clustering::all(&cells.layout, &units);
}
