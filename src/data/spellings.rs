//! Looking things up by the bytes that spell them, once for every field of every row.

use std::hash::BuildHasher;
use std::hint::{cold_path, select_unpredictable};

use foldhash::fast::RandomState;
use hashbrown::HashMap;

/// Where a value's bytes lie.
#[derive(Clone, Copy, Debug, Default)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    #[inline(always)]
    pub fn of(self, data: &[u8]) -> &[u8] {
        &data[self.start..self.end]
    }
}

/// The most bytes of a short spelling.
const SHORT: usize = 24;

/// For each length, the bits of a key's words that so many bytes fill.
static MASKS: [[u64; 3]; SHORT + 1] = {
    let mut masks = [[0; 3]; SHORT + 1];
    let mut length = 1;
    while length <= SHORT {
        masks[length] = masks[length - 1];
        masks[length][(length - 1) / 8] |= 0xff << ((length - 1) % 8 * 8);
        length += 1;
    }
    masks
};

/// A short spelling.
#[derive(Clone, Copy, Debug, Default)]
struct ShortKey {
    /// Its bytes, followed by zeros.
    words: [u64; 3],
    /// One more than its length.
    size: u32,
}

impl ShortKey {
    /// Overlapping loads cover the bytes, which is far quicker than a call to copy them.
    #[inline(always)]
    fn new(raw: &[u8]) -> Option<Self> {
        let length = raw.len();
        let eight_from = |wanted: usize| {
            let at = wanted.min(length - 8);
            let word = raw[at..].first_chunk().map_or(0, |bytes| u64::from_le_bytes(*bytes));
            word.unbounded_shr(8 * (wanted - at) as u32)
        };
        let two_from = |wanted: usize| {
            let at = wanted.min(length - 2);
            let pair = raw[at..].first_chunk().map_or(0, |bytes| u16::from_le_bytes(*bytes));
            u64::from(pair) << (8 * at)
        };
        let words = match length {
            9..=SHORT => [eight_from(0), eight_from(8), eight_from(16)],
            // Labels such as `red` and `blue` come in no order, so no branch may tell them apart.
            2..=8 => [two_from(0) | two_from(2) | two_from(4) | two_from(6), 0, 0],
            0 | 1 => [raw.first().map_or(0, |&byte| byte.into()), 0, 0],
            _ => return None,
        };
        Some(Self { words, size: length as u32 + 1 })
    }

    /// The same for a part of a text, with no branch on its length. It is `None` unless the part
    /// fits in `WORDS` words, and enough text follows it to be read and masked off.
    #[inline(always)]
    fn within<const WORDS: usize>(text: &[u8], part: Span) -> Option<Self> {
        let length = part.end - part.start;
        let masks = MASKS[..=8 * WORDS].get(length)?;
        let bytes = text.get(part.start..)?.get(..8 * WORDS)?.as_chunks().0;
        let mut words = [0; 3];
        for word in 0..WORDS {
            words[word] = u64::from_le_bytes(bytes[word]) & masks[word];
        }
        Some(Self { words, size: length as u32 + 1 })
    }

    /// It mixes by folded products, as foldhash does. A last word of zeros adds nothing, so a key
    /// of two words costs one product.
    #[inline(always)]
    fn hash(self, seeds: [u64; 2]) -> usize {
        let folded_product = |a: u64, b: u64| {
            let product = u128::from(a) * u128::from(b);
            product as u64 ^ (product >> 64) as u64
        };
        let [a, b, c] = self.words;
        (folded_product(a ^ seeds[0], b ^ seeds[1]) ^ folded_product(c, seeds[0])) as usize
    }
}

/// With a value of up to four bytes, it fills half a cache line. A free one has size 0.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(32))]
struct SpellingSlot<T> {
    words: [u64; 3],
    size: u32,
    value: T,
}

impl<T> SpellingSlot<T> {
    /// Zero if it holds this key, which must fit in `WORDS` words.
    #[inline(always)]
    fn mismatch<const WORDS: usize>(&self, key: ShortKey) -> u64 {
        let words = (0..WORDS).map(|word| self.words[word] ^ key.words[word]);
        words.fold((self.size ^ key.size).into(), |all, word| all | word)
    }
}

/// Most names are short. Those lie in a sparse array, where the first place tried is nearly always
/// theirs. That is quicker than a general table, and this lookup is the largest part of reading.
#[derive(Clone, Debug)]
pub struct Spellings<T> {
    /// A power of two in number.
    slots: Vec<SpellingSlot<T>>,
    filled: usize,
    /// The length of the longest spelling in the slots.
    longest: usize,
    seeds: [u64; 2],
    long: HashMap<Box<[u8]>, T>,
}

impl<T: Copy + Default + PartialEq> Default for Spellings<T> {
    fn default() -> Self {
        Self {
            slots: vec![SpellingSlot::default(); 64],
            filled: 0,
            longest: 0,
            seeds: fresh_seeds(),
            long: HashMap::new(),
        }
    }
}

fn fresh_seeds() -> [u64; 2] {
    [0, 1].map(|number| RandomState::default().hash_one(number))
}

impl<T: Copy + Default + PartialEq> Spellings<T> {
    /// The key's slot, or else the free one that it would take.
    #[inline(always)]
    fn place(&self, key: ShortKey) -> Result<usize, usize> {
        let mut place = key.hash(self.seeds);
        loop {
            place &= self.slots.len() - 1;
            match &self.slots[place] {
                slot if slot.mismatch::<3>(key) == 0 => return Ok(place),
                SpellingSlot { size: 0, .. } => return Err(place),
                _ => place += 1,
            }
        }
    }

    #[inline(always)]
    pub fn get(&self, raw: &[u8]) -> Option<T> {
        match ShortKey::new(raw) {
            Some(key) => self.place(key).ok().map(|place| self.slots[place].value),
            None => self.get_long(raw),
        }
    }

    #[inline(never)]
    fn get_long(&self, raw: &[u8]) -> Option<T> {
        self.long.get(raw).copied()
    }

    /// Tries only the first place of each part, in a loop with no branch to mispredict. Says
    /// whether that found them all.
    #[inline(never)]
    fn try_first_places<const WORDS: usize>(
        &self,
        text: &[u8],
        parts: impl Iterator<Item = Span>,
        unknown: T,
        found: &mut [T],
    ) -> bool {
        let (slots, seeds) = (&self.slots[..], self.seeds);
        let Some(last) = slots.len().checked_sub(1) else { return false };
        let mut mismatches = 0;
        for (value, part) in found.iter_mut().zip(parts) {
            let Some(key) = ShortKey::within::<WORDS>(text, part) else {
                cold_path();
                (*value, mismatches) = (unknown, 1);
                continue;
            };
            let slot = &slots[key.hash(seeds) & last];
            let mismatch = slot.mismatch::<WORDS>(key);
            *value = select_unpredictable(mismatch == 0, slot.value, unknown);
            mismatches |= mismatch;
        }
        mismatches == 0
    }

    /// Fills `found` with the value of each of the parts of a text.
    pub fn get_all(
        &self,
        text: &[u8],
        parts: impl ExactSizeIterator<Item = Span> + Clone,
        unknown: T,
        found: &mut Vec<T>,
    ) {
        found.resize(parts.len(), unknown);
        let has_all = if self.longest <= 16 {
            self.try_first_places::<2>(text, parts.clone(), unknown, found)
        } else {
            self.try_first_places::<3>(text, parts.clone(), unknown, found)
        };
        if has_all {
            return;
        }
        for (value, part) in found.iter_mut().zip(parts).filter(|(value, _)| **value == unknown) {
            *value = self.get(part.of(text)).unwrap_or(unknown);
        }
    }

    /// Says whether the key has the first place that is tried for it.
    fn put(&mut self, key: ShortKey, value: T) -> bool {
        let (Ok(place) | Err(place)) = self.place(key);
        self.filled += usize::from(self.slots[place].size == 0);
        self.slots[place] = SpellingSlot { words: key.words, size: key.size, value };
        place == key.hash(self.seeds) & (self.slots.len() - 1)
    }

    /// Doubles the array, and says whether every key then has its first place.
    fn grow(&mut self) -> bool {
        let larger = vec![SpellingSlot::default(); 2 * self.slots.len()];
        (self.filled, self.seeds) = (0, fresh_seeds());
        let mut are_first = true;
        for SpellingSlot { words, size, value } in std::mem::replace(&mut self.slots, larger) {
            are_first &= size == 0 || self.put(ShortKey { words, size }, value);
        }
        are_first
    }

    /// Inserts what can be worked out again, as long as that takes little memory.
    pub fn remember(&mut self, raw: &[u8], value: T) {
        if self.filled + self.long.len() < 4096 && raw.len() <= 256 {
            self.insert(raw, value);
        }
    }

    pub fn insert(&mut self, raw: &[u8], value: T) {
        let Some(key) = ShortKey::new(raw) else {
            self.long.insert(raw.into(), value);
            return;
        };
        self.longest = self.longest.max(raw.len());
        let mut are_first = self.put(key, value);
        // A small array can afford to be so sparse that no two keys want one place.
        while 2 * self.filled > self.slots.len() || (!are_first && self.slots.len() < 1 << 13) {
            are_first = self.grow();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_that_differ_in_any_one_byte_or_in_length_stay_apart() {
        let mut all = Vec::new();
        for length in 0..40 {
            all.push(vec![0; length]);
            for (place, byte) in (0..length).flat_map(|place| (1..9).map(move |byte| (place, byte)))
            {
                let mut spelling = vec![0; length];
                spelling[place] = byte;
                all.push(spelling);
            }
        }
        let mut spellings = Spellings::default();
        for (number, spelling) in all.iter().enumerate() {
            assert_eq!(spellings.get(spelling), None);
            spellings.insert(spelling, number);
        }
        assert!((0..all.len()).all(|number| spellings.get(&all[number]) == Some(number)));

        let mut end = 0;
        let parts: Vec<_> = (all.iter())
            .map(|spelling| {
                end += spelling.len();
                Span { start: end - spelling.len(), end }
            })
            .collect();
        let mut found = Vec::new();
        spellings.get_all(&all.concat(), parts.into_iter(), usize::MAX, &mut found);
        assert!(found.into_iter().eq(0..all.len()));
    }

    #[test]
    fn a_longer_spelling_is_not_taken_for_a_known_start_of_it() {
        let mut spellings = Spellings::default();
        spellings.insert(b"sixteen bytes ok", 1);
        let text = b"sixteen bytes ok, and some more to read past";
        let mut found = Vec::new();
        spellings.get_all(
            text,
            [16, 17, 15, 30].map(|end| Span { start: 0, end }).into_iter(),
            0,
            &mut found,
        );
        assert_eq!(found, [1, 0, 0, 0]);
    }
}
