//! Matching attacks with the honest runs that set their threshold.
//!
//! An attack takes the honest runs that agree with it in three things:
//!
//! 1. its group, which is its protocol and environment, or else the columns of `--honest-by`;
//! 2. its levels of blue's terms, `--by` and `--term`. An honest run that is empty in such a column
//!    agrees with every level, as it passes every filter on that column;
//! 3. its variant, which is the rules of the game and the untrusted model.
//!
//! While that leaves it no scored honest run, it gives up the third, and then the second.

use std::collections::{BTreeMap, BTreeSet};

use super::collect::{JOINT, RunKind, Runs};
use crate::data::Rows;
use crate::message::topics::audits::{AuditError, AuditNote};
use crate::message::topics::rows::SkipReason;
use crate::message::{Note, Result};

/// What a pool's honest runs must agree with. `None` is for what has been given up.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct PoolKey<'a> {
    group: &'a str,
    levels: Option<Vec<Option<&'a str>>>,
    variant: Option<&'a str>,
}

impl<'a> PoolKey<'a> {
    fn of(run: &RunKind, runs: &'a Runs) -> Self {
        let name = |number: u32| runs.names.name(number);
        Self {
            group: name(run.group),
            levels: Some(run.matched.iter().map(|level| level.map(name)).collect()),
            variant: Some(name(run.variant)),
        }
    }

    fn whole_group(&self) -> Self {
        Self { group: self.group, levels: None, variant: None }
    }

    /// Whether the pool takes an honest run of its group.
    fn takes(&self, honest: &Self) -> bool {
        let mut levels = self.levels.iter().flatten().zip(honest.levels.iter().flatten());
        levels.all(|(own, level)| level.is_none() || level == own)
            && (self.variant.is_none() || self.variant == honest.variant)
    }
}

/// The keys that belong to the same group as `key`.
fn of_group<'s, 'a>(
    keys: &'s BTreeSet<PoolKey<'a>>,
    key: &PoolKey<'a>,
) -> impl Iterator<Item = &'s PoolKey<'a>> {
    keys.range(key.whole_group()..).take_while(|other| other.group == key.group)
}

impl Runs {
    /// Forgets the levels that say nothing of which honest runs are whose: all those of a column in
    /// which no honest run shares one with an attack, such as `attacker`, and those of a group
    /// whose honest runs have none. A compared level that only honest runs have is recorded as
    /// lost.
    pub(super) fn settle_matched_levels(&mut self, rows: &mut Rows) {
        for (place, column) in self.matched.iter().enumerate() {
            let mut attacked = BTreeSet::new();
            let mut honest = BTreeSet::new();
            let mut groups = BTreeSet::new();
            for run in &self.kinds {
                let Some(level) = run.matched[place] else { continue };
                if run.attempt.is_some() {
                    attacked.insert(level);
                } else {
                    honest.insert(level);
                    groups.insert(run.group);
                }
            }
            if honest.is_disjoint(&attacked) {
                groups.clear();
            } else if column.is_compared {
                for &level in honest.difference(&attacked) {
                    rows.lose(&column.name, self.names.name(level), SkipReason::OnlyHonestRuns);
                }
            }
            for run in self.kinds.iter_mut().filter(|run| !groups.contains(&run.group)) {
                run.matched[place] = None;
            }
        }
    }
}

pub struct Matching<'a> {
    runs: &'a Runs,
    /// The pools of the attacks that had to give something up, by their own keys.
    widened: BTreeMap<PoolKey<'a>, PoolKey<'a>>,
    /// The groups that have scored attacks and no scored honest runs.
    unmatched: BTreeSet<PoolKey<'a>>,
    /// The pools of the honest runs, by their own keys.
    of_honest: BTreeMap<PoolKey<'a>, Vec<PoolKey<'a>>>,
    /// For each level and each part of a variant, whether the runs differ in it.
    varies: Vec<bool>,
}

/// A key's levels, and then the parts of its variant.
fn details<'a>(key: &PoolKey<'a>) -> impl Iterator<Item = &'a str> {
    let levels = key.levels.iter().flatten().map(|level| level.unwrap_or_default());
    levels.chain(key.variant.into_iter().flat_map(|variant| variant.split(JOINT)))
}

fn varying_details<'k, 'a: 'k>(keys: impl Iterator<Item = &'k PoolKey<'a>>) -> Vec<bool> {
    let mut values: Vec<BTreeSet<&str>> = Vec::new();
    for (place, detail) in keys.flat_map(|key| details(key).enumerate()) {
        values.resize_with(values.len().max(place + 1), BTreeSet::new);
        values[place].insert(detail);
    }
    values.iter().map(|seen| seen.len() > 1).collect()
}

impl<'a> Matching<'a> {
    pub fn new(runs: &'a Runs) -> Self {
        let keys = |is_attack: bool, must_be_scored: bool| {
            let mut keys = BTreeSet::new();
            for run in runs.kinds.iter().filter(|run| run.attempt.is_some() == is_attack) {
                if run.is_scored || !must_be_scored {
                    keys.insert(PoolKey::of(run, runs));
                }
            }
            keys
        };
        let (attacks, scored_attacks) = (keys(true, false), keys(true, true));
        let (honest, scored_honest) = (keys(false, false), keys(false, true));
        let has_scores =
            |pool: &PoolKey<'a>| of_group(&scored_honest, pool).any(|run| pool.takes(run));
        let mut widened = BTreeMap::new();
        let mut unmatched = BTreeSet::new();
        for key in scored_attacks.into_iter().filter(|key| !has_scores(key)) {
            let wider = [PoolKey { variant: None, ..key.clone() }, key.whole_group()];
            match wider.into_iter().find(has_scores) {
                Some(pool) => widened.extend([(key, pool)]),
                None => unmatched.extend([key.whole_group()]),
            }
        }
        let pools: BTreeSet<PoolKey> =
            attacks.iter().map(|key| widened.get(key).unwrap_or(key).clone()).collect();
        let mut of_honest = BTreeMap::new();
        for key in &honest {
            let mut own: Vec<PoolKey> =
                of_group(&pools, key).filter(|pool| pool.takes(key)).cloned().collect();
            own.sort_by_key(|pool| pool != key);
            if own.is_empty() {
                own.push(key.clone());
            }
            of_honest.insert(key.clone(), own);
        }
        let varies = varying_details(attacks.iter().chain(&honest));
        Self { runs, widened, unmatched, of_honest, varies }
    }

    /// An attack's one pool, or all those whose threshold an honest run helps to set, with the
    /// closest first.
    pub fn pools(&self, run: &RunKind) -> Vec<PoolKey<'a>> {
        let key = PoolKey::of(run, self.runs);
        match run.attempt {
            Some(_) => vec![self.widened.get(&key).cloned().unwrap_or(key)],
            None => self.of_honest[&key].clone(),
        }
    }

    pub fn label(&self, pool: &PoolKey) -> String {
        let mut parts: Vec<&str> =
            pool.group.split(JOINT).filter(|part| !part.is_empty()).collect();
        for (detail, &varies) in details(pool).zip(&self.varies) {
            // One column can be part of the group, a level and part of the variant.
            if varies && !detail.is_empty() && !parts.contains(&detail) {
                parts.push(detail);
            }
        }
        parts.join(" / ")
    }

    fn labels<'k>(&self, keys: impl Iterator<Item = &'k PoolKey<'k>>) -> Vec<String> {
        Vec::from_iter(BTreeSet::from_iter(keys.map(|key| self.label(key))))
    }

    /// Refuses attacks that have no honest runs, and warns of those that gave something up.
    pub fn check(&self) -> Result<Option<Note>> {
        if !self.unmatched.is_empty() {
            let pools = self.labels(self.unmatched.iter());
            return Err(AuditError::NoHonestRuns { pools }.into());
        }
        let pools = self.labels(self.widened.keys());
        Ok((!pools.is_empty()).then(|| AuditNote::HonestRunsDiffer { pools }.into()))
    }
}
