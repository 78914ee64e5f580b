//! Joining the threads' mergers into cells in canonical order.
//!
//! The order is by the columns, the widest first, so that the cells of one level of the largest
//! term lie together. Then it is by the rest of the key.

use std::cmp::{Ordering, Reverse};

use hashbrown::{HashMap, HashTable};
use rayon::prelude::*;

use super::gatherer::{Gatherer, KeyParts};
use super::merger::{Merger, Outcome, take};
use super::singles::RESULT_BITS;
use crate::data::cells::{Cells, Tally};
use crate::data::layout::Layout;

/// One thread's games.
struct ThreadGames {
    merger: Merger,
    /// Each single game's word, and how many there were.
    singles: Vec<(u64, u64)>,
    /// For each dictionary, its names' places among all the names in use.
    places: Vec<Vec<u32>>,
}

/// An entry of one of the parts, with the start of its place in the order.
#[derive(Clone, Copy)]
struct SortKey {
    prefix: u64,
    part: u32,
    entry: u32,
}

/// Each thread sorts a piece, and the stable sort then only merges those.
fn sort<T: Send>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering + Sync) {
    let piece = items.len().div_ceil(rayon::current_num_threads()).max(1 << 12);
    items.par_chunks_mut(piece).for_each(|piece| piece.sort_unstable_by(&compare));
    items.sort_by(compare);
}

impl ThreadGames {
    fn new(mut merger: Merger) -> Self {
        merger.index = HashTable::new();
        Self { singles: merger.singles.take(), merger, places: Vec::new() }
    }

    /// Gives a dictionary's number in a single game's word.
    fn reader(&self, dictionary: usize) -> impl Fn(u64) -> usize + use<> {
        let bits = self.merger.singles.bits;
        let shift = RESULT_BITS + bits * (self.merger.dictionaries.len() - 1 - dictionary);
        move |word| (word >> shift & ((1 << bits) - 1)) as usize
    }

    /// The names of a dictionary that some game has, among those whose keys are `counted`.
    fn used_names(
        &self,
        dictionary: usize,
        counted: fn(&[u32]) -> bool,
    ) -> impl Iterator<Item = &str> {
        let Merger { dictionaries, keys, key, .. } = &self.merger;
        let names = &dictionaries[dictionary].names;
        let mut used = vec![false; names.len()];
        let place = self.merger.place(dictionary);
        for key in keys.chunks(key.len()) {
            used[key[place] as usize] |= counted(key);
        }
        let level_in = self.reader(dictionary);
        for &(word, _) in &self.singles {
            used[level_in(word)] = true;
        }
        names.iter().zip(used).filter_map(|(name, used)| used.then_some(&name[..]))
    }

    /// Turns the single games into entries, and gives all their names' places in the order.
    fn renumber_entries(&mut self) {
        let merger = &mut self.merger;
        merger.list(std::mem::take(&mut self.singles));
        let width = merger.key.len();
        for (dictionary, places) in self.places.iter().enumerate() {
            let first = merger.place(dictionary);
            for level in merger.keys.iter_mut().skip(first).step_by(width) {
                *level = places[*level as usize];
            }
        }
    }

    /// Writes the single games' words anew, so that they sort as numbers.
    fn renumber_singles(&mut self, fields: &[KeyField]) {
        let readers: Vec<_> = fields.iter().map(|field| self.reader(field.dictionary)).collect();
        for (word, _) in &mut self.singles {
            let mut names = 0;
            for (field, level_in) in fields.iter().zip(&readers) {
                names =
                    names << field.bits | u64::from(self.places[field.dictionary][level_in(*word)]);
            }
            *word = names << RESULT_BITS | *word & 3;
        }
    }
}

fn is_judged(key: &[u32]) -> bool {
    take(&key[key.len() - 2..]) != Outcome::NO_SHARE
}

/// The sorted names of each pool, in the games whose keys are `counted`.
fn pooled_names(
    parts: &[ThreadGames],
    pools: &[usize],
    counted: fn(&[u32]) -> bool,
) -> Vec<Vec<String>> {
    let of_pool = |pool: usize| {
        let columns = || (0..pools.len()).filter(move |&column| pools[column] == pool);
        let mut names: Vec<&str> = (parts.par_iter())
            .flat_map_iter(|part| {
                columns().flat_map(move |column| part.used_names(column, counted))
            })
            .collect();
        names.par_sort_unstable();
        names.dedup();
        names.into_iter().map(str::to_owned).collect()
    };
    (0..pools.len()).into_par_iter().map(of_pool).collect()
}

/// Gives shared, sorted lists of the names in use, and each part its names' places in them.
fn sort_names(parts: &mut [ThreadGames], pools: &[usize]) -> Vec<Vec<String>> {
    let sorted = pooled_names(parts, pools, |_| true);
    let places: Vec<HashMap<&String, u32>> =
        sorted.iter().map(|names| names.iter().zip(0..).collect()).collect();
    parts.par_iter_mut().for_each(|part| {
        for (dictionary, &pool) in part.merger.dictionaries.iter().zip(pools) {
            let place = |name: &String| places[pool].get(name).copied().unwrap_or(0);
            part.places.push(dictionary.names.iter().map(place).collect());
        }
    });
    pools.iter().map(|&pool| sorted[pool].clone()).collect()
}

/// A dictionary's part of a word that is sorted by.
#[derive(Clone, Copy)]
struct KeyField {
    dictionary: usize,
    bits: usize,
}

/// How many levels each column has in the judged games, whose order the others must not change.
fn widths(parts: &[ThreadGames], pools: &[usize], levels: &[Vec<String>]) -> Vec<usize> {
    let are_judged =
        |part: &ThreadGames| part.merger.keys.chunks(part.merger.key.len()).all(is_judged);
    if parts.par_iter().all(are_judged) {
        return levels[..pools.len()].iter().map(Vec::len).collect();
    }
    let judged = pooled_names(parts, pools, is_judged);
    pools.iter().map(|&pool| judged[pool].len()).collect()
}

/// In the order that they are sorted by. The first `levels`, which have `widths`, make a cell.
fn fields(levels: &[Vec<String>], widths: &[usize]) -> Vec<KeyField> {
    let field = |dictionary: usize| KeyField {
        dictionary,
        bits: (usize::BITS - levels[dictionary].len().leading_zeros()) as usize,
    };
    let mut fields: Vec<KeyField> = (0..levels.len()).map(field).collect();
    fields[..widths.len()].sort_by_key(|field| Reverse(widths[field.dictionary]));
    fields
}

/// Packs a key into a word that orders it as far as 64 bits can.
fn prefix_of(columns: &[KeyField]) -> impl Fn(&[u32]) -> u64 {
    let mut leading = Vec::new();
    let mut room = 64;
    for field in columns {
        if field.bits <= room {
            room -= field.bits;
            leading.push(*field);
        }
    }
    // Spare bits hold the start of what follows, which decides most comparisons.
    let spare = if leading.len() == columns.len() { room.min(32) } else { 0 };
    move |key| {
        let mut packed = 0;
        for field in &leading {
            packed = packed << field.bits | u64::from(key[field.dictionary]);
        }
        packed << spare | u64::from(key[columns.len()]) >> (32 - spare)
    }
}

/// Writes the names that lie in the lowest bits of a word.
#[inline(always)]
fn unpack(mut word: u64, fields: &[KeyField], names: &mut [u32]) {
    for field in fields.iter().rev() {
        names[field.dictionary] = (word & ((1 << field.bits) - 1)) as u32;
        word >>= field.bits;
    }
}

/// Takes any games of this word from the start of a list that has no word twice.
#[inline(always)]
fn take_games(singles: &mut &[(u64, u64)], word: u64) -> u64 {
    let Some(&(first, games)) = singles.first() else { return 0 };
    // Which thread saw a game is as good as random, and arithmetic needs no branch.
    *singles = &singles[usize::from(first == word)..];
    games * u64::from(first == word)
}

fn gather_singles(mut parts: Vec<ThreadGames>, fields: &[KeyField], gatherer: &mut Gatherer) {
    parts.par_iter_mut().for_each(|part| {
        part.renumber_singles(fields);
        part.singles.sort_unstable_by_key(|&(word, _)| word);
        part.singles.dedup_by(|(word, games), (kept, total)| {
            *total += *games * u64::from(word == kept);
            word == kept
        });
    });
    let Gatherer { cells, units, parts: KeyParts { columns, .. }, .. } = gatherer;
    let (cell_fields, cluster_fields) = fields.split_at(*columns);
    let cell_shift = RESULT_BITS + cluster_fields.iter().map(|field| field.bits).sum::<usize>();
    let mut names = vec![0; fields.len()];
    let mut last_cell = None;
    let mut cell_count = 0;
    let mut rests: Vec<&[(u64, u64)]> = parts.iter().map(|part| &part.singles[..]).collect();
    while let Some(word) = rests.iter().filter_map(|rest| Some(rest.first()?.0)).min() {
        let games: u64 = rests.iter_mut().map(|rest| take_games(rest, word)).sum();
        let cell = word >> cell_shift;
        if last_cell.replace(cell) != Some(cell) {
            unpack(cell, cell_fields, &mut names);
            // For so few words, a loop is quicker than a call to copy them.
            names[..*columns].iter().for_each(|&level| cells.keys.push(level));
            cell_count += 1;
        }
        unpack(word >> RESULT_BITS, cluster_fields, &mut names);
        cells.tallies.push(Tally {
            cell: cell_count - 1,
            cluster: units.number(&names[*columns..]),
            share: (word & 3) as f64 / 2.0,
            weight: 1.0,
            count: games as f64,
        });
    }
}

/// Touches an empty vector's room. Faults on new pages are a third of the gatherer's time, and
/// threads can share those.
fn fault_in<T: Clone>(empty: &mut Vec<T>, blank: T) {
    empty.resize(empty.capacity(), blank);
    std::hint::black_box(&empty);
    empty.clear();
}

/// Some entries, side by side in their order.
#[derive(Default)]
#[repr(align(128))]
struct FetchedEntries {
    keys: Vec<u32>,
    counts: Vec<u128>,
    /// It is empty unless origins are kept.
    origins: Vec<u32>,
}

fn gather_entries(mut parts: Vec<ThreadGames>, columns: &[KeyField], gatherer: &mut Gatherer) {
    const BATCH: usize = 1 << 14;
    parts.par_iter_mut().for_each(ThreadGames::renumber_entries);
    let width = parts[0].merger.key.len();
    let prefix = prefix_of(columns);
    let has_origins = parts.iter().any(|part| !part.merger.origin_starts.is_empty());
    let mut order: Vec<SortKey> =
        Vec::with_capacity(parts.iter().map(|part| part.merger.counts.len()).sum());
    for (part, ThreadGames { merger, .. }) in (0..).zip(&parts) {
        let place = |(entry, key)| SortKey { prefix: prefix(key), part, entry: entry as u32 };
        order.par_extend(merger.keys.par_chunks(width).enumerate().map(place));
    }
    let key_of =
        |at: &SortKey| &parts[at.part as usize].merger.keys[at.entry as usize * width..][..width];
    sort(&mut order, |a, b| a.prefix.cmp(&b.prefix).then_with(|| key_of(a).cmp(key_of(b))));
    let blank = Tally { cell: 0, cluster: 0, share: 0.0, weight: 0.0, count: 0.0 };
    let Cells { numbers, tallies, .. } = &mut gatherer.cells;
    rayon::join(|| fault_in(numbers, 0.0), || fault_in(tallies, blank));

    let fetch = |sources: &[SortKey], batch: &mut FetchedEntries| {
        let merger = |at: &SortKey| &parts[at.part as usize].merger;
        batch.counts.clear();
        batch.counts.extend(sources.iter().map(|at| merger(at).counts[at.entry as usize]));
        batch.keys.resize(sources.len() * width, 0);
        // Short loops of independent loads let the cache misses overlap.
        for (keys, sources) in batch.keys.chunks_mut(512 * width).zip(sources.chunks(512)) {
            for (key, at) in keys.chunks_exact_mut(width).zip(sources) {
                key[0] = key_of(at)[0];
                key[width - 1] = key_of(at)[width - 1];
            }
            for (key, at) in keys.chunks_exact_mut(width).zip(sources) {
                key.copy_from_slice(key_of(at));
            }
        }
        if has_origins {
            batch.origins.clear();
            batch.origins.extend(sources.iter().map(|at| merger(at).origin_of(at.entry as usize)));
        }
    };
    // One batch is fetched while the one before is added.
    let (mut fetched, mut next) = (FetchedEntries::default(), FetchedEntries::default());
    for sources in order.chunks(BATCH).chain([&[][..]]) {
        let add = || {
            for (place, (key, &count)) in
                fetched.keys.chunks(width).zip(&fetched.counts).enumerate()
            {
                gatherer.add(key, count);
                if let Some(&origin) = fetched.origins.get(place) {
                    gatherer.by_origin.push((origin, count));
                }
            }
        };
        rayon::join(add, || fetch(sources, &mut next));
        std::mem::swap(&mut fetched, &mut next);
    }
}

impl Merger {
    /// Joins the threads' mergers, of which there must be at least one.
    pub fn finish(parts: Vec<Self>, layout: Layout) -> Cells {
        let key_parts = parts[0].key_parts();
        let mut pools = layout.pools();
        pools.extend(pools.len()..parts[0].dictionaries.len());
        let mut parts: Vec<ThreadGames> = parts.into_par_iter().map(ThreadGames::new).collect();
        let mut levels = sort_names(&mut parts, &pools);
        let fields = fields(&levels, &widths(&parts, &pools[..key_parts.columns], &levels));
        let cluster_levels = levels.split_off(key_parts.columns);
        let entries = parts.iter().map(|part| part.singles.len() + part.merger.counts.len()).sum();
        let mut gatherer =
            Gatherer::new(Cells { layout, levels, ..Cells::default() }, key_parts, entries);
        let are_singles = parts
            .iter()
            .all(|part| part.merger.counts.is_empty() && part.merger.origin_starts.is_empty());
        if are_singles && fields.iter().map(|field| field.bits).sum::<usize>() + RESULT_BITS <= 64 {
            gather_singles(parts, &fields, &mut gatherer);
        } else {
            gather_entries(parts, &fields[..key_parts.columns], &mut gatherer);
        }
        gatherer.finish(&cluster_levels)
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
}
