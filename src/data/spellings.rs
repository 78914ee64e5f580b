//! Looking things up by the bytes that spell them, once for every field of every row.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashMap;

/// Overlapping loads that cover up to 24 bytes, and one more than the length.
#[derive(Clone, Copy, Debug, Default)]
struct ShortKey {
    words: [u64; 3],
    size: u32,
}

impl ShortKey {
    #[inline(always)]
    fn new(raw: &[u8]) -> Option<Self> {
        let length = raw.len();
        let eight =
            |at: usize| raw[at..].first_chunk().map_or(0, |bytes| u64::from_le_bytes(*bytes));
        let two = |at: usize| {
            raw[at.min(length - 2)..]
                .first_chunk()
                .map_or(0, |bytes| u64::from(u16::from_le_bytes(*bytes)))
        };
        let words = match length {
            9..=24 => [eight(0), eight(length / 2 - 4), eight(length - 8)],
            // Labels such as `red` and `blue` come in no order, so no branch may tell them apart.
            2..=8 => [two(0) | two(2) << 16 | two(4) << 32 | two(6) << 48, 0, 0],
            0 | 1 => [raw.first().map_or(0, |&byte| byte.into()), 0, 0],
            _ => return None,
        };
        Some(Self { words, size: length as u32 + 1 })
    }

    #[inline(always)]
    fn is(self, other: &Self) -> bool {
        let [a, b, c] = [0, 1, 2].map(|word| self.words[word] ^ other.words[word]);
        a | b | c | u64::from(self.size ^ other.size) == 0
    }
}

/// Most names are short. Those lie in a sparse array, where the first place tried is nearly always
/// theirs. That takes half the time of a general table, and this lookup is most of reading.
#[derive(Clone, Debug)]
pub struct Spellings<T> {
    /// A power of two in number. A free one has size 0.
    slots: Vec<(ShortKey, T)>,
    filled: usize,
    hasher: RandomState,
    long: HashMap<Box<[u8]>, T>,
}

impl<T: Copy + Default> Default for Spellings<T> {
    fn default() -> Self {
        Self {
            slots: vec![Default::default(); 64],
            filled: 0,
            hasher: RandomState::default(),
            long: HashMap::new(),
        }
    }
}

impl<T: Copy + Default> Spellings<T> {
    /// The key's slot, or else the free one that it would take.
    #[inline(always)]
    fn place(&self, key: ShortKey) -> Result<usize, usize> {
        let [a, b, c] = key.words;
        let mut place = self.hasher.hash_one((a, b, c, key.size)) as usize;
        loop {
            place &= self.slots.len() - 1;
            match &self.slots[place] {
                (known, _) if key.is(known) => return Ok(place),
                (ShortKey { size: 0, .. }, _) => return Err(place),
                _ => place += 1,
            }
        }
    }

    #[inline(always)]
    pub fn get(&self, raw: &[u8]) -> Option<T> {
        match ShortKey::new(raw) {
            Some(key) => self.place(key).ok().map(|place| self.slots[place].1),
            None => self.get_long(raw),
        }
    }

    #[inline(never)]
    fn get_long(&self, raw: &[u8]) -> Option<T> {
        self.long.get(raw).copied()
    }

    /// Fills `found` with the value of each spelling.
    #[inline(always)]
    pub fn get_all<'a>(
        &self,
        spellings: impl ExactSizeIterator<Item = &'a [u8]>,
        unknown: T,
        found: &mut Vec<T>,
    ) {
        found.resize(spellings.len(), unknown);
        for (value, raw) in found.iter_mut().zip(spellings) {
            *value = self.get(raw).unwrap_or(unknown);
        }
    }

    fn put(&mut self, key: ShortKey, value: T) {
        let (Ok(place) | Err(place)) = self.place(key);
        self.filled += usize::from(self.slots[place].0.size == 0);
        self.slots[place] = (key, value);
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
        self.put(key, value);
        // A small array can afford to be sparser.
        let slots_for_each = if self.slots.len() < 1 << 12 { 16 } else { 2 };
        if slots_for_each * self.filled > self.slots.len() {
            let larger = vec![Default::default(); 2 * self.slots.len()];
            self.filled = 0;
            for (key, value) in std::mem::replace(&mut self.slots, larger) {
                if key.size > 0 {
                    self.put(key, value);
                }
            }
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
        assert!(
            all.iter()
                .enumerate()
                .all(|(number, spelling)| spellings.get(spelling) == Some(number))
        );
    }
}
