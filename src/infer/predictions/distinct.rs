//! Each distinct matchup once, in a few words.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use hashbrown::HashTable;

use crate::data::{Dictionary, Layout};

pub struct Matchup<'a> {
    /// For each of the layout's columns, if the table has it.
    pub names: Vec<Option<&'a str>>,
    pub covariates: Vec<f64>,
}

/// A key has a word for each name, and then two for each covariate.
pub struct Distinct {
    pub(super) names: Vec<Dictionary>,
    /// That of the row which is being read.
    pub(super) key: Vec<u32>,
    keys: Vec<u32>,
    width: usize,
    index: HashTable<u32>,
}

fn hash(key: &[u32]) -> u64 {
    FixedState::default().hash_one(key)
}

impl Distinct {
    /// In place of the name in a column that the table lacks.
    pub(super) const ABSENT: u32 = u32::MAX;

    pub(super) fn new(layout: &Layout) -> Self {
        Self {
            names: vec![Dictionary::default(); layout.columns.len()],
            key: Vec::new(),
            keys: Vec::new(),
            width: layout.columns.len() + 2 * layout.covariates.len(),
            index: HashTable::new(),
        }
    }

    pub(super) fn push_number(&mut self, number: f64) {
        let bits = number.to_bits();
        self.key.extend([(bits >> 32) as u32, bits as u32]);
    }

    fn key_of(&self, number: u32) -> &[u32] {
        &self.keys[number as usize * self.width..][..self.width]
    }

    pub(super) fn find(&self) -> Option<u32> {
        self.index.find(hash(&self.key), |&number| self.key_of(number) == self.key).copied()
    }

    pub(super) fn add(&mut self) -> u32 {
        let number = self.len() as u32;
        let Self { key, keys, width, index, .. } = self;
        keys.extend_from_slice(key);
        index.insert_unique(hash(key), number, |&other| {
            hash(&keys[other as usize * *width..][..*width])
        });
        number
    }

    /// Frees what only adding needs.
    pub(super) fn close(&mut self) {
        self.index = HashTable::new();
    }

    pub(super) fn spelt(&self, key: &[u32]) -> Matchup<'_> {
        let (names, numbers) = key.split_at(self.names.len());
        let name = |(&name, known): (&u32, _)| Dictionary::name(known, name);
        let number =
            |words: &[u32]| f64::from_bits(u64::from(words[0]) << 32 | u64::from(words[1]));
        Matchup {
            names: names.iter().zip(&self.names).map(name).collect(),
            covariates: numbers.chunks(2).map(number).collect(),
        }
    }

    pub fn len(&self) -> usize {
        self.keys.len() / self.width
    }

    pub fn get(&self, number: u32) -> Matchup<'_> {
        self.spelt(self.key_of(number))
    }
}
