//! Whole games, each won, tied or lost, whose names and result fit in one word.
//!
//! This is the usual case. While the names make few enough combinations, each has a counter in an
//! array. Otherwise they are counted in a hash table, or where few repeat, only listed.

use std::iter::once;
use std::ops::Range;

use hashbrown::HashMap;
use wide::u8x64;

use crate::vectorised::vectorised;

/// The most games for which merging is put off until the end.
pub const PUT_OFF: usize = 1 << 20;
/// The most counters of the array.
const MOST_COUNTERS: u64 = 1 << 23;
/// A loss, a tie and a win are 0, 1 and 2 half points, in the lowest two bits of a game's word.
pub const RESULT_BITS: usize = 2;

/// While nearly every game is a new cell, looking it up in a table that has outgrown the cache
/// costs time and saves no memory.
#[inline]
pub fn is_sparse(cells: usize, games: usize) -> bool {
    cells > 30_000 && 10 * cells > 9 * games
}

/// Some games a column at a time. A number that is out of range marks one that is not known.
#[derive(Default)]
pub struct KnownGames {
    pub levels: Vec<Vec<u32>>,
    /// The numbers that are known in each of those columns.
    pub ranges: Vec<Range<u32>>,
    pub half_points: Vec<u32>,
    /// How many games each stands for, unless it is always one.
    pub copies: Option<Vec<u32>>,
    /// Each covariate, and then any weight.
    pub numbers: Vec<Vec<f64>>,
    codes: Vec<u64>,
}

impl KnownGames {
    pub fn new(columns: usize) -> Self {
        Self { levels: vec![Vec::new(); columns], ..Self::default() }
    }

    #[inline(always)]
    pub fn games(&self, row: usize) -> u32 {
        self.copies.as_ref().map_or(1, |copies| copies[row])
    }

    /// Writes each game as a number with a digit from each range, or as all ones if it has none.
    fn encode(&mut self, ranges: &[Range<u32>]) {
        self.codes.clear();
        self.codes.resize(self.half_points.len(), 0);
        for (numbers, range) in self.levels.iter().chain([&self.half_points]).zip(ranges) {
            let codes = &mut self.codes[..];
            vectorised(
                #[inline(always)]
                || append_digits(codes, numbers, range.clone()),
            );
        }
    }
}

#[inline(always)]
fn append_digits(codes: &mut [u64], numbers: &[u32], range: Range<u32>) {
    let radix = range.len() as u32;
    for (code, number) in codes.iter_mut().zip(numbers) {
        let digit = number.wrapping_sub(range.start);
        let next = code.wrapping_mul(radix.into()).wrapping_add(digit.into());
        *code = if (digit < radix) & (*code != u64::MAX) { next } else { u64::MAX };
    }
}

#[derive(Default)]
pub struct Singles {
    /// For each name in a word. With none, no game is kept here.
    pub bits: usize,
    /// Losses, ties and wins, by the word without its result.
    table: HashMap<u64, [u64; 3]>,
    /// Words wait here with their games, because a run of lookups overlaps its cache misses.
    waiting: Vec<(u64, u64)>,
    seen: usize,
    /// The numbers of each name, and the results, that have counters.
    ranges: Vec<Range<u32>>,
    /// Small enough to stay in the cache. One that overflows carries into the table.
    counters: Vec<u8>,
    /// The games that have come in runs since the array was last made.
    since_made: u64,
}

impl Singles {
    pub fn new(columns: usize) -> Self {
        Self {
            bits: (63 - RESULT_BITS).checked_div(columns).unwrap_or(0).min(31),
            ..Self::default()
        }
    }

    #[inline(always)]
    pub fn add(&mut self, word: u64, games: u64) {
        self.waiting.push((word, games));
        let batch = if is_sparse(self.table.len(), self.seen) { PUT_OFF } else { 512 };
        if self.waiting.len() >= batch {
            self.count_waiting();
        }
    }

    #[inline(never)]
    fn count_waiting(&mut self) {
        self.seen += self.waiting.len();
        for (word, games) in self.waiting.drain(..) {
            self.table.entry(word >> RESULT_BITS).or_default()[word as usize & 3] += games;
        }
    }

    fn word_of_counter(&self, mut place: u32) -> u64 {
        let mut word = 0;
        let mut shift = 0;
        for range in self.ranges.iter().rev() {
            let radix = range.len() as u32;
            word |= u64::from(range.start + place % radix) << shift;
            place /= radix;
            shift += if shift == 0 { RESULT_BITS } else { self.bits };
        }
        word
    }

    /// Each counter that has any games, with its word. The list has room for so many `more`.
    fn take_counters(&mut self, more: usize) -> Vec<(u64, u64)> {
        let in_use = |counters: &[u8; 64]| {
            !u8x64::from_array(*counters).simd_eq(u8x64::splat(0)).to_bitmask()
        };
        let marks: Vec<u64> = self.counters.as_chunks().0.iter().map(in_use).collect();
        let count = marks.iter().map(|used| used.count_ones() as usize).sum::<usize>();
        let mut found = Vec::with_capacity(count + more);
        for (first, mut used) in (0..).step_by(64).zip(marks) {
            while used != 0 {
                let place = first + used.trailing_zeros();
                found.push((self.word_of_counter(place), self.counters[place as usize].into()));
                used &= used - 1;
            }
        }
        self.counters = Vec::new();
        self.ranges.clear();
        found
    }

    /// Makes the array anew for names of these numbers, once enough games have paid for that.
    fn fit_array(&mut self, ranges: &[Range<u32>]) {
        let size = ranges.iter().fold(1, |size: u64, own| size.saturating_mul(own.len() as u64));
        if ranges == self.ranges || self.since_made <= size.min(MOST_COUNTERS) / 256 + 2048 {
            return;
        }
        for (word, games) in self.take_counters(0) {
            self.add(word, games);
        }
        self.since_made = 0;
        if size <= MOST_COUNTERS {
            self.ranges = ranges.to_vec();
            self.counters = vec![0; size.next_multiple_of(64) as usize];
        }
    }

    /// Adds the games that are known, and lists the others.
    pub fn add_known(&mut self, games: &mut KnownGames, left: &mut Vec<usize>) {
        let most = 1 << self.bits;
        let in_word = games.ranges.iter().map(|own| own.start.min(most)..own.end.min(most));
        self.fit_array(&Vec::from_iter(in_word.chain(once(0..3))));
        self.since_made += games.half_points.len() as u64;
        if self.counters.is_empty() {
            let of_word = games.levels.iter().map(|_| 0..most).chain(once(0..1 << RESULT_BITS));
            games.encode(&Vec::from_iter(of_word));
            for (row, &word) in games.codes.iter().enumerate() {
                if word == u64::MAX {
                    left.push(row)
                } else {
                    self.add(word, games.games(row).into())
                }
            }
            return;
        }
        games.encode(&self.ranges);
        for (row, &place) in games.codes.iter().enumerate() {
            match self.counters.get_mut(place as usize) {
                Some(counter) => {
                    let sum = u64::from(*counter) + u64::from(games.games(row));
                    *counter = sum as u8;
                    if sum > u8::MAX.into() {
                        self.add(self.word_of_counter(place as u32), sum & !0xff);
                    }
                }
                None => left.push(row),
            }
        }
    }

    /// Each word with its games. A word may come more than once.
    pub fn take(&mut self) -> Vec<(u64, u64)> {
        let mut all = std::mem::take(&mut self.waiting);
        if !self.counters.is_empty() {
            let waiting = all;
            all = self.take_counters(waiting.len() + 3 * self.table.len());
            all.extend(waiting);
        }
        all.reserve(self.table.len());
        for (names, by_result) in std::mem::take(&mut self.table) {
            let words = (0..3).map(|half_points| names << RESULT_BITS | half_points);
            all.extend(words.zip(by_result).filter(|&(_, games)| games > 0));
        }
        all
    }

    /// The same, and they stay here.
    pub fn listed(&mut self) -> &[(u64, u64)] {
        self.waiting = self.take();
        &self.waiting
    }
}
