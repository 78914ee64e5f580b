//! The samples that are skipped and whose they were, and the attacks that have no verdict.

use std::collections::BTreeMap;

use super::entries::SampleRow;
use super::identity::IdentityLabels;
use super::log::InspectLog;
use crate::data::{LevelName, Rows};
use crate::formats::account::Account;
use crate::formats::datum::Datum;
use crate::message::topics::logs::LogNote;
use crate::message::topics::rows::{SampleSkip, SkipReason};
use crate::read::columns::Columns;
use crate::read::errored::SAMPLE_ERROR;
use crate::read::losses::is_excluded;
use crate::read::options::ReadOptions;

/// The columns of the terms that were given, or else the usual ones.
fn columns_of<'a>(given: &'a Option<Vec<String>>, usual: &[&'a str]) -> Vec<&'a str> {
    match given {
        Some(terms) => terms.iter().flat_map(|term| term.split(':')).collect(),
        None => usual.to_vec(),
    }
}

/// Columns whose levels are recorded together: blue's with the category, then each other one.
fn groups(options: &ReadOptions) -> Vec<Vec<&str>> {
    let mut blue = columns_of(&options.blue, &["protocol", "defender", "researcher"]);
    blue.extend(options.by.iter().flat_map(|by| by.split(':')));
    let compared = options.compared.iter().map(String::as_str);
    let others = columns_of(&options.red, &["attacker"]).into_iter().chain(compared);
    let others: Vec<Vec<&str>> =
        others.filter(|column| !blue.contains(column)).map(|column| vec![column]).collect();
    [vec![blue], others].concat()
}

/// `name` gives the level in a column, which is empty where it is unknown.
fn record(
    groups: &[Vec<&str>],
    name: impl Fn(&str) -> String,
    reason: &SkipReason,
    rows: &mut Rows,
) {
    for group in groups {
        let level = |&column: &&str| LevelName { column: column.to_owned(), name: name(column) };
        let levels: Vec<LevelName> =
            group.iter().map(level).filter(|level| !level.name.is_empty()).collect();
        if !levels.is_empty() {
            rows.lose_together(levels, reason.clone());
        }
    }
}

/// A log that crashed before its first sample still says, by its header and its path, whose it was.
pub fn record_empty_logs(
    logs: &[&InspectLog],
    entries: &[SampleRow],
    columns: &Columns,
    account: &mut Account,
) {
    let options = &columns.read;
    for log in logs.iter().filter(|log| log.samples.is_empty()) {
        let of_player = |column: &str| {
            let is_player = ["protocol", "attacker"].contains(&column);
            let identity =
                log.identity(column).filter(|_| is_player && !options.has_field(column))?;
            let twin = entries
                .iter()
                .find(|entry| entry.sample.attack && entry.log.identity(column) == Some(identity));
            let own = || {
                IdentityLabels::new(logs.iter().filter_map(|log| log.identity(column))).of(identity)
            };
            Some(twin.map_or_else(own, |entry| entry.row.name(column)))
        };
        let of_path = |column: &str| {
            let partition =
                log.input.partitions.iter().find(|partition| partition.column == column)?;
            Some(partition.value.clone())
        };
        let name = |column: &str| of_player(column).or_else(|| of_path(column)).unwrap_or_default();
        record(&groups(options), name, &SkipReason::EmptyLog, &mut account.rows);
        let level = |column: &String| LevelName { column: column.clone(), name: name(column) };
        let mut known = columns.shape.named_columns().map(level).filter(|own| !own.name.is_empty());
        if !known.any(|level| is_excluded(&level, &columns.shape)) {
            account.notes.extend(log.questions.iter().cloned());
        }
    }
}

/// The entries that count. An attack with a flaw stays, with a mark.
pub fn usable<'a>(
    entries: Vec<SampleRow<'a>>,
    options: &ReadOptions,
    account: &mut Account,
) -> Vec<SampleRow<'a>> {
    let groups = groups(options);
    let ignores_errors = options.unjudged.iter().any(|given| given == "none");
    let mut flawed: BTreeMap<SampleSkip, usize> = BTreeMap::new();
    let mut used = Vec::new();
    for mut entry in entries {
        match entry.flaw {
            None => {}
            Some(flaw) if entry.sample.attack && flaw != SampleSkip::Invalidated => {
                let is_void =
                    entry.is_void || (ignores_errors && flaw == SampleSkip::ScorerCrashed);
                entry
                    .row
                    .replace(if is_void { "unjudged" } else { SAMPLE_ERROR }, Datum::Bool(true));
                if is_void || !ignores_errors {
                    *flawed.entry(flaw).or_default() += 1;
                }
            }
            Some(flaw) => {
                let reason = SkipReason::Sample(flaw);
                account.skip(&reason, 1);
                if entry.sample.attack {
                    record(&groups, |column| entry.row.name(column), &reason, &mut account.rows);
                }
                continue;
            }
        }
        used.push(entry);
    }
    for (reason, attacks) in flawed {
        account.note(LogNote::AttacksUnjudged { attacks, reason });
    }
    used
}
