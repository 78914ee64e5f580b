//! Numbering the names of a column as they are met.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;

use crate::data::spellings::Spellings;

/// Stands for the number of a name, or for a result, that must be read the slow way.
pub const UNKNOWN: u32 = u32::MAX;

/// The names seen in one column, looked up by the bytes that spelt them.
#[derive(Clone, Debug, Default)]
#[repr(align(128))]
pub struct Dictionary {
    /// An empty name is [`UNKNOWN`].
    by_spelling: Spellings<u32>,
    pub names: Vec<String>,
    /// A hash of each name, which tells nearly all unequal names apart at once.
    pub(super) hashes: Vec<u64>,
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

    /// The number of each spelling, or [`UNKNOWN`].
    #[inline(never)]
    pub fn known_numbers<'a>(
        &self,
        spellings: impl ExactSizeIterator<Item = &'a [u8]>,
        numbers: &mut Vec<u32>,
    ) {
        self.by_spelling.get_all(spellings, UNKNOWN, numbers);
    }

    pub fn name(&self, number: u32) -> Option<&str> {
        self.names.get(number as usize).map(String::as_str)
    }

    #[cold]
    fn add(&mut self, raw: &[u8], name: String) -> Option<u32> {
        let number = (!name.is_empty()).then_some(self.names.len() as u32);
        if number.is_some() {
            self.hashes.push(FixedState::default().hash_one(&name));
            self.names.push(name);
        }
        self.by_spelling.insert(raw, number.unwrap_or(UNKNOWN));
        number
    }
}
