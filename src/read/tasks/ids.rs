//! A column that is named like a task may be an id of each row, whose values are not worth keeping.
//!
//! Once a column has had many values and no repeat, only a hash of each further row's is kept, which
//! is enough to show that none repeats. Should one repeat after all, the input must be read again.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use hashbrown::HashSet;
use rayon::prelude::*;

use crate::data::Dictionary;
use crate::formats::datum::Datum;
use crate::read::row::{Row, task_name};

/// So many values with no repeat make a column look like an id.
const LIKE_AN_ID: usize = 4096;
/// Stands for all the values that were not kept.
pub(super) const NOT_KEPT: &str = "\0";

pub(super) fn hash(name: &str) -> u64 {
    FixedState::default().hash_one(name.as_bytes())
}

/// That of the task's name which these bytes spell.
#[inline(always)]
fn hash_of_value(raw: &[u8]) -> u64 {
    match raw {
        [first, .., last]
            if first.is_ascii_graphic() && last.is_ascii_graphic() && raw.is_ascii() =>
        {
            FixedState::default().hash_one(raw)
        }
        _ => hash(&task_name(Datum::decode(raw).name())),
    }
}

/// Hashes in lists by their middle bits, so that each list can be searched within the cache.
#[derive(Clone, Default)]
pub struct IdHashes(Vec<Vec<u64>>);

impl IdHashes {
    const LISTS: usize = 128;

    #[inline]
    pub(super) fn push(&mut self, hash: u64) {
        if self.0.is_empty() {
            self.0.resize(Self::LISTS, Vec::new());
        }
        self.0[(hash >> 32) as usize % Self::LISTS].push(hash);
    }

    pub fn has_any(&self) -> bool {
        !self.0.is_empty()
    }

    pub(super) fn count(&self) -> usize {
        self.0.iter().map(Vec::len).sum()
    }

    /// Whether any hash comes twice among them all.
    pub(super) fn any_repeats(all: &[Self]) -> bool {
        (0..Self::LISTS).into_par_iter().any(|number| {
            let lists = all.iter().filter_map(|hashes| hashes.0.get(number));
            let mut seen = HashSet::with_capacity(lists.clone().map(Vec::len).sum());
            lists.flatten().any(|&hash| !seen.insert(hash))
        })
    }
}

/// One thread's watch on a column that may name tasks.
#[derive(Clone, Default)]
pub struct IdWatch {
    /// Whether the input can be read again, its rows are single games, and no value has repeated.
    pub may_forget: bool,
    /// One for each row whose value was not kept.
    pub hashes: IdHashes,
}

impl IdWatch {
    /// The number that stands for every further value, if they are no longer kept.
    #[inline]
    pub fn stand_in(&self, names: &mut Dictionary) -> Option<u32> {
        let forgets = self.may_forget && names.names.len() >= LIKE_AN_ID;
        forgets.then(|| names.number(NOT_KEPT.as_bytes(), |_| NOT_KEPT.to_owned()))?
    }

    #[inline]
    pub fn forget(&mut self, raw: &[u8]) {
        self.hashes.push(hash_of_value(raw));
    }

    /// The number of a row's value in this column.
    #[inline]
    pub fn level(&mut self, row: &Row, column: usize, names: &mut Dictionary) -> u32 {
        if let Some(level) = self.stand_in(names) {
            self.forget(row.key(column));
            return level;
        }
        let known = names.names.len();
        let level = names.number(row.key(column), |_| task_name(row.text(column)));
        self.may_forget &= names.names.len() > known;
        level.unwrap_or_default()
    }
}
