//! A column that is named like a task may be an id of each row, whose values are not worth keeping.
//!
//! Once a column has had many values and no repeat, only a hash of each further row's is kept, which
//! is enough to show that none repeats. Should one repeat after all, the input must be read again.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;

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

/// One thread's watch on a column that may name tasks.
#[derive(Clone, Default)]
pub struct IdWatch {
    /// Whether the input can be read again, its rows are single games, and no value has repeated.
    pub may_forget: bool,
    /// One for each row whose value was not kept.
    pub hashes: Vec<u64>,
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
