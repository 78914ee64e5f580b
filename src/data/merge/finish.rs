//! Joining the threads' mergers into cells in canonical order.

use std::collections::BTreeMap;

use hashbrown::HashTable;
use rayon::prelude::*;

use super::merger::{GAME, Merger, take};
use crate::data::cells::{Cells, Tally};
use crate::data::layout::Layout;

/// Two halves convert much faster than one 128-bit number does.
fn as_games(count: u128) -> f64 {
    (count >> 64) as u64 as f64 * 16.0 + count as u64 as f64 / GAME
}

impl Merger {
    /// Renumbers every merger's levels into shared, sorted lists of the names in use.
    fn sort_names(parts: &mut [Self], pools: &[usize]) -> Vec<Vec<String>> {
        let mut sorted: Vec<Vec<String>> = vec![Vec::new(); pools.len()];
        for part in parts.iter() {
            for (column, &pool) in pools.iter().enumerate() {
                let names = &part.dictionaries[column].names;
                let mut used = vec![false; names.len()];
                let words = part.keys.iter().skip(part.place(column)).step_by(part.key.len());
                words.for_each(|&level| used[level as usize] = true);
                sorted[pool].extend(names.iter().zip(used).filter(|n| n.1).map(|n| n.0.clone()));
            }
        }
        for names in &mut sorted {
            names.par_sort_unstable();
            names.dedup();
        }
        parts.par_iter_mut().for_each(|part| {
            for (column, &pool) in pools.iter().enumerate() {
                let position = |name| sorted[pool].binary_search(name).unwrap_or(0) as u32;
                let renumbered: Vec<u32> =
                    part.dictionaries[column].names.iter().map(position).collect();
                let (place, width) = (part.place(column), part.key.len());
                for level in part.keys.iter_mut().skip(place).step_by(width) {
                    *level = renumbered[*level as usize];
                }
            }
        });
        pools.iter().map(|&pool| sorted[pool].clone()).collect()
    }

    /// All keys laid end to end in order, and their counts. The widest column leads, so the
    /// cells of one level of the largest term lie together.
    fn sort_entries(parts: Vec<Self>, levels: &[Vec<String>]) -> (Vec<u32>, Vec<u128>) {
        let (columns, width) = (levels.len(), parts[0].key.len());
        let bits = |column: usize| usize::BITS - levels[column].len().leading_zeros();
        let mut widest: Vec<usize> = (0..columns).collect();
        widest.sort_by_key(|&column| std::cmp::Reverse(levels[column].len()));
        let (mut leading, mut room) = (Vec::new(), 64);
        for column in widest {
            if bits(column) <= room {
                room -= bits(column);
                leading.push(column);
            }
        }
        // Spare bits hold the start of what follows, which settles most comparisons.
        let spare = if leading.len() == columns { room.min(32) } else { 0 };
        let prefix = |key: &[u32]| {
            let packed = leading.iter().fold(0, |packed, &c| packed << bits(c) | u64::from(key[c]));
            packed << spare | u64::from(key[columns]) >> (32 - spare)
        };
        let mut order: Vec<(u64, u32, u32)> = Vec::new();
        for (p, part) in (0..).zip(&parts) {
            order.extend(part.keys.chunks(width).zip(0..).map(|(key, e)| (prefix(key), p, e)));
        }
        let key_of = |&(_, part, entry): &(u64, u32, u32)| {
            &parts[part as usize].keys[entry as usize * width..][..width]
        };
        order.par_sort_unstable_by(|a, b| a.0.cmp(&b.0).then_with(|| key_of(a).cmp(key_of(b))));
        let (mut keys, mut counts) = (vec![0; order.len() * width], vec![0; order.len()]);
        let targets = keys.par_chunks_mut(1024 * width).zip(counts.par_chunks_mut(1024));
        targets.zip(order.par_chunks(1024)).for_each(|((keys, counts), entries)| {
            // Short loops of independent loads let the cache misses overlap.
            for (count, entry) in counts.iter_mut().zip(entries) {
                *count = parts[entry.1 as usize].counts[entry.2 as usize];
            }
            for word in [0, width - 1].into_iter().chain(1..width - 1) {
                keys.iter_mut()
                    .skip(word)
                    .step_by(width)
                    .zip(entries)
                    .for_each(|(to, entry)| *to = key_of(entry)[word]);
            }
        });
        (keys, counts)
    }

    /// Joins the threads' mergers, of which there must be at least one.
    pub fn finish(mut parts: Vec<Self>, layout: Layout) -> Cells {
        parts.par_iter_mut().for_each(|part| {
            part.index = HashTable::new();
            part.unpack_singles();
        });
        let mut pools = layout.pools();
        pools.extend(pools.len()..parts[0].dictionaries.len());
        let mut levels = Self::sort_names(&mut parts, &pools);
        let Self { columns, cell_width, weighted, .. } = parts[0];
        let (width, cluster_end) = (parts[0].key.len(), cell_width + levels.len() - columns);
        levels.truncate(columns);
        let (keys, counts) = Self::sort_entries(parts, &levels);

        let mut cells = Cells { layout, levels, ..Cells::default() };
        cells.keys.reserve(counts.len() * columns);
        cells.numbers.reserve(counts.len() * (cell_width - columns) / 2);
        cells.tallies.reserve(counts.len());
        let mut clusters: BTreeMap<&[u32], u32> = BTreeMap::new();
        let (mut entries, mut previous, mut cell) =
            (keys.chunks(width).zip(counts).peekable(), None, 0);
        while let Some((key, mut count)) = entries.next() {
            while let Some((_, more)) = entries.next_if(|next| next.0.iter().eq(key)) {
                count = count.saturating_add(more);
            }
            if previous.is_none_or(|previous: &[u32]| previous.iter().ne(&key[..cell_width])) {
                cell += u32::from(previous.replace(&key[..cell_width]).is_some());
                key[..columns].iter().for_each(|&level| cells.keys.push(level));
                cells.numbers.extend(key[columns..cell_width].chunks(2).map(take));
            }
            if count > 0 {
                let fresh = clusters.len() as u32;
                let cluster = match &key[cell_width..cluster_end] {
                    [] => 0,
                    names => *clusters.entry(names).or_insert(fresh),
                };
                let weight = if weighted { take(&key[cluster_end..]) } else { 1.0 };
                let (share, count) = (take(&key[width - 2..]), as_games(count));
                cells.tallies.push(Tally { cell, cluster, share, weight, count });
            }
        }
        cells
    }
}
