//! Looking things up by the bytes that spell them, once for every field of every row.

use hashbrown::HashMap;

/// Most names are short. Those are kept in the table itself, as words that compare without a call.
#[derive(Clone, Debug)]
pub struct Spellings<T> {
    short: HashMap<(u128, u128), T>,
    long: HashMap<Box<[u8]>, T>,
}

/// Overlapping loads that cover up to 24 bytes, and the length.
#[inline(always)]
fn short_key(raw: &[u8]) -> Option<(u128, u128)> {
    let word =
        |bytes: Option<&[u8; 8]>| u128::from(bytes.map_or(0, |bytes| u64::from_le_bytes(*bytes)));
    let length = raw.len();
    let (ends, middle) = match length {
        0 => (0, 0),
        // Labels such as `red` and `blue` come in no order, so no branch may tell them apart.
        1..8 => {
            ((0..7).fold(0, |word, at| word << 8 | u64::from(raw[at.min(length - 1)])).into(), 0)
        }
        8..=24 => (
            word(raw.first_chunk()) << 64 | word(raw.last_chunk()),
            word(raw[length / 2 - 4..].first_chunk()),
        ),
        _ => return None,
    };
    Some((ends, middle << 64 | length as u128))
}

impl<T> Default for Spellings<T> {
    fn default() -> Self {
        Self { short: HashMap::new(), long: HashMap::new() }
    }
}

impl<T: Copy> Spellings<T> {
    #[inline(always)]
    pub fn get(&self, raw: &[u8]) -> Option<T> {
        match short_key(raw) {
            Some(key) => self.short.get(&key).copied(),
            None => self.long.get(raw).copied(),
        }
    }

    /// Fills `found` with the value of each spelling.
    #[inline(always)]
    pub fn get_all<'a>(
        &self,
        spellings: impl Iterator<Item = &'a [u8]>,
        unknown: T,
        found: &mut Vec<T>,
    ) {
        found.clear();
        found.extend(spellings.map(|raw| self.get(raw).unwrap_or(unknown)));
    }

    pub fn insert(&mut self, raw: &[u8], value: T) {
        match short_key(raw) {
            Some(key) => self.short.insert(key, value),
            None => self.long.insert(raw.into(), value),
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_that_differ_in_any_one_byte_or_in_length_stay_apart() {
        let mut names: Vec<Vec<u8>> = Vec::new();
        for length in 0..40 {
            names.push(vec![b'a'; length]);
            names.extend(
                (0..length).map(|at| (0..length).map(|i| b'a' + u8::from(i == at)).collect()),
            );
        }
        let mut table = Spellings::default();
        for (number, name) in names.iter().enumerate() {
            table.insert(name, number);
        }
        assert!(names.iter().enumerate().all(|(number, name)| table.get(name) == Some(number)));
    }
}
