//! Counting equal games as they arrive.
//!
//! Each thread fills its own [`Merger`]. [`Merger::finish`] renames their levels into
//! alphabetical order and sorts the entries, and counts are summed in fixed point, so the
//! result does not depend on which thread saw which row.

use std::hash::{BuildHasher, Hasher};

use foldhash::fast::FixedState;
use hashbrown::HashTable;

use super::singles::{KnownGames, PUT_OFF, RESULT_BITS, Singles, is_sparse};
use crate::data::layout::Layout;
use crate::data::spellings::Spellings;

/// Stands for the number of a name, or for a result, that must be read the slow way.
pub const UNKNOWN: u32 = u32::MAX;

/// The names seen in one column, looked up by the bytes that spelt them.
#[derive(Clone, Debug, Default)]
#[repr(align(128))]
pub struct Dictionary {
    /// An empty name is [`UNKNOWN`].
    pub by_spelling: Spellings<u32>,
    pub names: Vec<String>,
    /// A hash of each name, which tells nearly all unequal names apart at once.
    pub(super) hashes: Vec<u64>,
    /// About how much memory it takes.
    pub bytes: usize,
}

impl Dictionary {
    /// The number of the name that `clean` makes of `raw`, or `None` if that is empty.
    /// Two spellings of one name keep separate numbers until the merger finishes.
    #[inline(always)]
    pub fn number(&mut self, raw: &[u8], clean: impl FnOnce(&[u8]) -> String) -> Option<u32> {
        match self.by_spelling.get(raw) {
            Some(known) => (known != UNKNOWN).then_some(known),
            None => self.add(raw, clean(raw)),
        }
    }

    pub fn name(&self, number: u32) -> Option<&str> {
        self.names.get(number as usize).map(String::as_str)
    }

    #[cold]
    fn add(&mut self, raw: &[u8], name: String) -> Option<u32> {
        let number = (!name.is_empty()).then_some(self.names.len() as u32);
        self.bytes += raw.len() + name.len() + 128;
        if number.is_some() {
            self.hashes.push(FixedState::default().hash_one(&name));
            self.names.push(name);
        }
        self.by_spelling.insert(raw, number.unwrap_or(UNKNOWN));
        number
    }
}

/// One game in fixed point: 2⁶⁰ steps, which leaves room for 2⁶⁸ games.
const GAME: f64 = (1u64 << 60) as f64;

/// Two halves convert much faster than one 128-bit number does.
pub(super) fn as_games(count: u128) -> f64 {
    (count >> 64) as u64 as f64 * 16.0 + count as u64 as f64 / GAME
}

/// `count` games in which blue took `share`.
#[derive(Clone, Copy, Debug)]
pub struct Outcome {
    pub share: f64,
    pub count: f64,
}

impl Outcome {
    /// Stands in a key for the share of games that have no verdict. It sorts after every true one.
    pub(super) const NO_SHARE: f64 = 2.0;

    /// `count` games that have no verdict.
    pub fn unjudged(count: f64) -> Self {
        Self { share: Self::NO_SHARE, count }
    }

    pub fn is_unjudged(self) -> bool {
        self.share == Self::NO_SHARE
    }

    /// The steps in which a marked game keeps its share.
    const STEPS: f64 = (1 << 29) as f64;

    /// The same games as a [`Review`](crate::data::Review) with this mark. The mark and the share
    /// are packed into one negative number, so that no other game's key is any longer for it.
    pub fn marked(self, mark: u32) -> Self {
        // With one step more, it is never −0.
        let steps = (self.share * Self::STEPS).round() as u64 + 1;
        Self { share: -f64::from_bits(steps << 32 | u64::from(mark)), ..self }
    }

    /// The games without their mark, and the mark.
    #[inline]
    pub fn unmarked(self) -> (Self, Option<u32>) {
        if self.share >= 0.0 {
            return (self, None);
        }
        let bits = (-self.share).to_bits();
        (Self { share: ((bits >> 32) - 1) as f64 / Self::STEPS, ..self }, Some(bits as u32))
    }
}

/// An entry's number with its hash, so that growing the table reads no keys.
pub(super) struct Slot {
    entry: u32,
    hash: u32,
}

/// An entry's key is `[columns | covariates | cluster columns | weight | share]`, with a
/// name in one word and a number in two.
/// Mergers lie side by side and are written by different threads, so each has its own cache lines.
#[repr(align(128))]
pub struct Merger {
    /// One for each of the layout's columns, then one for each cluster column.
    pub dictionaries: Vec<Dictionary>,
    pub(super) columns: usize,
    pub(super) cell_width: usize,
    pub(super) weighted: bool,
    pub(super) key: Vec<u32>,
    pub(super) index: HashTable<Slot>,
    pub(super) keys: Vec<u32>,
    pub(super) counts: Vec<u128>,
    pub(super) singles: Singles,
    entries_seen: usize,
    /// The first entry of each run that has one origin, with that origin. The first run's is 0.
    pub(super) origin_starts: Vec<(usize, u32)>,
}

#[inline]
pub(super) fn put(words: &mut [u32], number: f64) {
    // Adding zero turns −0 into 0, which is the same cell.
    let bits = (number + 0.0).to_bits();
    words[0] = (bits >> 32) as u32;
    words[1] = bits as u32;
}

pub(super) fn take(words: &[u32]) -> f64 {
    f64::from_bits(u64::from(words[0]) << 32 | u64::from(words[1]))
}

#[inline]
fn hash(key: &[u32]) -> u32 {
    let mut hasher = FixedState::default().build_hasher();
    for &word in key {
        hasher.write_u32(word);
    }
    hasher.finish() as u32
}

/// The table wants variety in both the low and the high bits.
fn widened(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Merger {
    pub fn new(layout: &Layout, cluster_columns: usize) -> Self {
        let columns = layout.columns.len();
        let cell_width = columns + 2 * layout.covariates.len();
        Self::of_shape(columns, cell_width, cluster_columns, layout.weight.is_some())
    }

    pub(super) fn of_shape(
        columns: usize,
        cell_width: usize,
        cluster_columns: usize,
        weighted: bool,
    ) -> Self {
        let width = cell_width + cluster_columns + 2 * usize::from(weighted) + 2;
        // The spare capacity keeps the next thread's key off this one's cache line.
        let mut key = Vec::with_capacity(width + 64);
        key.resize(width, 0);
        Self {
            dictionaries: vec![Dictionary::default(); columns + cluster_columns],
            columns,
            cell_width,
            weighted,
            key,
            index: HashTable::new(),
            keys: Vec::new(),
            counts: Vec::new(),
            singles: if weighted || cell_width > columns {
                Singles::default()
            } else {
                Singles::new(columns + cluster_columns)
            },
            entries_seen: 0,
            origin_starts: Vec::new(),
        }
    }

    /// Where the word of a dictionary's column stands in a key.
    #[inline]
    pub(super) fn place(&self, dictionary: usize) -> usize {
        if dictionary < self.columns {
            dictionary
        } else {
            dictionary - self.columns + self.cell_width
        }
    }

    /// Sets a level of the games that follow.
    #[inline]
    pub fn set_level(&mut self, dictionary: usize, number: u32) {
        let place = self.place(dictionary);
        self.key[place] = number;
    }

    #[inline]
    pub fn level_name(&self, dictionary: usize) -> &str {
        &self.dictionaries[dictionary].names[self.key[self.place(dictionary)] as usize]
    }

    /// Whether two columns have the same name in the cell that was last set.
    #[inline]
    pub fn same_level(&self, a: usize, b: usize) -> bool {
        let hash = |column: usize| self.dictionaries[column].hashes[self.key[column] as usize];
        hash(a) == hash(b) && self.level_name(a) == self.level_name(b)
    }

    #[inline]
    pub fn set_covariate(&mut self, covariate: usize, value: f64) {
        put(&mut self.key[self.columns + 2 * covariate..], value);
    }

    pub fn set_weight(&mut self, weight: f64) {
        let at = self.key.len() - 4;
        put(&mut self.key[at..], weight);
    }

    /// Sets where the games that follow came from. They are merged with no earlier ones until the end.
    pub fn set_origin(&mut self, origin: u32) {
        if origin == self.origin_of(self.counts.len()) {
            return;
        }
        let singles = self.singles.take();
        self.list(singles);
        self.index = HashTable::new();
        self.origin_starts.push((self.counts.len(), origin));
    }

    pub(super) fn origin_of(&self, entry: usize) -> u32 {
        let begun = self.origin_starts.partition_point(|&(start, _)| start <= entry);
        self.origin_starts[..begun].last().map_or(0, |&(_, origin)| origin)
    }

    /// Adds games to the cell that was last set. A count of zero records only the cell.
    #[inline(always)]
    pub fn add(&mut self, outcome: Outcome) {
        let bits = self.singles.bits;
        let mut word = 0;
        let mut used_bits = 0;
        for &name in &self.key[..self.key.len() - 2] {
            word = word << bits | u64::from(name);
            used_bits |= name;
        }
        let half_points = (2.0 * outcome.share) as u8;
        let games = outcome.count as u32;
        let is_single = f64::from(half_points) == 2.0 * outcome.share
            && half_points <= 2
            && f64::from(games.max(1)) == outcome.count;
        if is_single && bits > 0 && used_bits >> bits == 0 {
            self.singles.add(word << RESULT_BITS | u64::from(half_points), games.into());
        } else {
            self.add_entry(outcome);
        }
    }

    /// Adds the games that are known, and lists the others. Those include any with the same name in
    /// both columns of a `mirror`.
    pub fn add_known(
        &mut self,
        games: &mut KnownGames,
        mirror: Option<(usize, usize)>,
        left: &mut Vec<usize>,
    ) {
        if let Some((a, b)) = mirror {
            let [hashes_a, hashes_b] = [a, b].map(|column| &self.dictionaries[column].hashes[..]);
            let pairs = games.levels[a].iter().zip(&games.levels[b]);
            for (result, (&a, &b)) in games.half_points.iter_mut().zip(pairs) {
                let hash_a = hashes_a.get(a as usize).copied().unwrap_or(0);
                if hash_a == hashes_b.get(b as usize).copied().unwrap_or(0) {
                    *result = UNKNOWN;
                }
            }
        }
        if self.singles.bits > 0 {
            return self.singles.add_known(games, left);
        }
        let (covariates, weights) =
            games.numbers.split_at(games.numbers.len() - usize::from(self.weighted));
        for (row, &half_points) in games.half_points.iter().enumerate() {
            if half_points == UNKNOWN || games.levels.iter().any(|levels| levels[row] == UNKNOWN) {
                left.push(row);
                continue;
            }
            for (dictionary, levels) in games.levels.iter().enumerate() {
                self.set_level(dictionary, levels[row]);
            }
            for (covariate, values) in covariates.iter().enumerate() {
                self.set_covariate(covariate, values[row]);
            }
            weights.iter().for_each(|weights| self.set_weight(weights[row]));
            self.add_entry(Outcome {
                share: f64::from(half_points) / 2.0,
                count: games.games(row).into(),
            });
        }
    }

    /// Writes the key of a single game's word.
    fn key_of(&self) -> impl Fn(u64, &mut [u32]) + use<> {
        let (bits, names) = (self.singles.bits, self.dictionaries.len());
        move |word, key| {
            put(&mut key[names..], (word & 3) as f64 / 2.0);
            let mut rest = word >> RESULT_BITS;
            for name in key[..names].iter_mut().rev() {
                *name = (rest & ((1 << bits) - 1)) as u32;
                rest >>= bits;
            }
        }
    }

    /// Turns single games into entries, which can be rewritten.
    pub(super) fn list(&mut self, singles: Vec<(u64, u64)>) {
        let (key_of, mut key) = (self.key_of(), self.key.clone());
        for (word, games) in singles {
            key_of(word, &mut key);
            self.keys.extend(&key);
            self.counts.push(u128::from(games) << 60);
        }
    }

    /// Gives `each` every key with its count and its origin. A key may come more than once.
    pub(super) fn each_entry(&mut self, mut each: impl FnMut(&[u32], u128, u32)) {
        for (entry, key) in self.keys.chunks(self.key.len()).enumerate() {
            each(key, self.counts[entry], self.origin_of(entry));
        }
        let (key_of, origin) = (self.key_of(), self.origin_of(self.counts.len()));
        let mut key = self.key.clone();
        for &(word, games) in self.singles.listed() {
            key_of(word, &mut key);
            each(&key, u128::from(games) << 60, origin);
        }
    }

    /// Takes the verdict from every game, or from all but red's outright wins. None may be added after.
    pub fn withdraw_verdicts(&mut self, keeps_breaches: bool) {
        let singles = self.singles.take();
        self.list(singles);
        let width = self.key.len();
        for key in self.keys.chunks_mut(width) {
            let (games, mark) = Outcome { share: take(&key[width - 2..]), count: 0.0 }.unmarked();
            if !(keeps_breaches && games.share == 0.0) {
                let unjudged = Outcome::unjudged(0.0);
                put(&mut key[width - 2..], mark.map_or(unjudged, |own| unjudged.marked(own)).share);
            }
        }
    }

    #[inline]
    fn add_entry(&mut self, outcome: Outcome) {
        let width = self.key.len();
        put(&mut self.key[width - 2..], outcome.share);
        let count = if outcome.count == 1.0 { 1 << 60 } else { (outcome.count * GAME) as u128 };
        self.count_key(count);
    }

    /// Adds games, in fixed point, to the entry of the key in hand.
    pub(super) fn count_key(&mut self, count: u128) {
        let width = self.key.len();
        let put_off = is_sparse(self.index.len(), self.entries_seen) && self.counts.len() < PUT_OFF;
        if !put_off {
            self.entries_seen += 1;
            let hash = hash(&self.key);
            let same = |slot: &Slot| {
                slot.hash == hash
                    && self.keys[slot.entry as usize * width..][..width] == self.key[..]
            };
            if let Some(slot) = self.index.find(widened(hash), same) {
                let total = &mut self.counts[slot.entry as usize];
                *total = total.saturating_add(count);
                return;
            }
            let slot = Slot { entry: self.counts.len() as u32, hash };
            self.index.insert_unique(widened(hash), slot, |slot| widened(slot.hash));
        }
        self.keys.extend_from_slice(&self.key);
        self.counts.push(count);
    }
}
