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
use crate::data::{Pool, Rows};
use crate::formats::account::Account;
use crate::message::Result;
use crate::message::topics::audits::{AuditError, AuditNote};
use crate::message::topics::rows::SkipReason;

/// What a pool's honest runs must agree with. `None` is for what has been given up.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct PoolKey<'a> {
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

    /// Its levels, and then the parts of its variant.
    fn details(&self) -> impl Iterator<Item = &'a str> {
        let levels = self.levels.iter().flatten().map(|level| level.unwrap_or_default());
        levels.chain(self.variant.into_iter().flat_map(|variant| variant.split(JOINT)))
    }

    /// Of its details, it shows those in which the runs differ.
    fn label(&self, differ: &[bool]) -> String {
        let mut parts: Vec<&str> =
            self.group.split(JOINT).filter(|part| !part.is_empty()).collect();
        for (detail, &differs) in self.details().zip(differ) {
            // One column can be part of the group, a level and part of the variant.
            if differs && !detail.is_empty() && !parts.contains(&detail) {
                parts.push(detail);
            }
        }
        parts.join(" / ")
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

/// For each detail, whether the keys differ in it.
fn differing_details(keys: &BTreeSet<PoolKey>) -> Vec<bool> {
    let mut values: Vec<BTreeSet<&str>> = Vec::new();
    for (place, detail) in keys.iter().flat_map(|key| key.details().enumerate()) {
        values.resize_with(values.len().max(place + 1), BTreeSet::new);
        values[place].insert(detail);
    }
    values.iter().map(|seen| seen.len() > 1).collect()
}

impl Runs {
    /// Forgets the levels that say nothing of which honest runs are whose: all those of a column in
    /// which no honest run shares one with an attack, such as `attacker`, and those of a group
    /// whose honest runs have none. A compared level that only honest runs have is recorded as
    /// lost.
    fn settle_matched_levels(&mut self, rows: &mut Rows) {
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

    fn keys(&self, is_chosen: impl Fn(&RunKind) -> bool) -> BTreeSet<PoolKey<'_>> {
        let mut keys = BTreeSet::new();
        keys.extend(
            self.kinds.iter().filter(|run| is_chosen(run)).map(|run| PoolKey::of(run, self)),
        );
        keys
    }

    /// The pools of the attacks that had to give something up, by their own keys. It is an error
    /// if some have no honest runs even so.
    fn widened(
        &self,
        differ: &[bool],
        account: &mut Account,
    ) -> Result<BTreeMap<PoolKey<'_>, PoolKey<'_>>> {
        let honest = self.keys(|run| run.is_scored && run.attempt.is_none());
        let has_scores = |pool: &PoolKey| of_group(&honest, pool).any(|run| pool.takes(run));
        let attacks = self.keys(|run| run.is_scored && run.attempt.is_some());
        let mut widened = BTreeMap::new();
        let mut unmatched = BTreeSet::new();
        for key in attacks.into_iter().filter(|key| !has_scores(key)) {
            let wider = [PoolKey { variant: None, ..key.clone() }, key.whole_group()];
            match wider.into_iter().find(has_scores) {
                Some(pool) => widened.extend([(key, pool)]),
                None => unmatched.extend([key.whole_group().label(differ)]),
            }
        }
        if !unmatched.is_empty() {
            return Err(AuditError::NoHonestRuns { pools: Vec::from_iter(unmatched) }.into());
        }
        if !widened.is_empty() {
            let pools = BTreeSet::from_iter(widened.keys().map(|key| key.label(differ)));
            account.note(AuditNote::HonestRunsDiffer { pools: Vec::from_iter(pools) });
        }
        Ok(widened)
    }

    /// The pools, which are yet to be filled, and the places of each kind's among them. An attack
    /// has one. An honest run has all those whose threshold it helps to set, with the closest first.
    pub(super) fn pools(&mut self, account: &mut Account) -> Result<(Vec<Pool>, Vec<Vec<u32>>)> {
        self.settle_matched_levels(&mut account.rows);
        let differ = differing_details(&self.keys(|_| true));
        let widened = self.widened(&differ, account)?;
        let of_attack = |key| widened.get(&key).cloned().unwrap_or(key);
        let attacked: BTreeSet<PoolKey> =
            self.keys(|run| run.attempt.is_some()).into_iter().map(of_attack).collect();
        let mut all = attacked.clone();
        let mut of_honest = BTreeMap::new();
        for key in self.keys(|run| run.attempt.is_none()) {
            let mut own: Vec<PoolKey> =
                of_group(&attacked, &key).filter(|pool| pool.takes(&key)).cloned().collect();
            own.sort_by_key(|pool| *pool != key);
            if own.is_empty() {
                own.push(key.clone());
                all.insert(key.clone());
            }
            of_honest.insert(key, own);
        }
        let places: BTreeMap<&PoolKey, u32> = all.iter().zip(0..).collect();
        let of_kind = |run: &RunKind| match run.attempt {
            Some(_) => vec![places[&of_attack(PoolKey::of(run, self))]],
            None => of_honest[&PoolKey::of(run, self)].iter().map(|pool| places[pool]).collect(),
        };
        let pools = all.iter().map(|key| Pool { label: key.label(&differ), honest: Vec::new() });
        Ok((pools.collect(), self.kinds.iter().map(of_kind).collect()))
    }
}
