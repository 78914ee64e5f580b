//! Counting the samples that are skipped, and recording whose they were.

use std::collections::BTreeSet;

use super::entries::Entry;
use super::log::log_names;
use super::sample::Skip;
use crate::data::{Level, Rows};
use crate::error::Note;
use crate::formats::account::Account;
use crate::read::options::ReadOptions;
use crate::words::count;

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
    blue.extend(options.by.as_deref());
    let compared = options.compared.iter().map(String::as_str);
    let others = columns_of(&options.red, &["attacker"]).into_iter().chain(compared);
    let others: Vec<Vec<&str>> =
        others.filter(|column| !blue.contains(column)).map(|column| vec![column]).collect();
    [vec![blue], others].concat()
}

fn crash_warning(skipped: &[Entry]) -> Option<Note> {
    let crashed = skipped.iter().filter(|entry| entry.skip == Some(Skip::ScorerCrashed));
    let logs: BTreeSet<&String> = crashed.clone().map(|entry| &entry.log.name).collect();
    let what = format!(
        "a scorer crashed on {} of {}, so what happened there is unknown",
        count(crashed.count(), "sample"),
        log_names(&logs)
    );
    let remedy = "an attack that breaks its scorer may have succeeded; run those samples again";
    (!logs.is_empty()).then(|| Note::warning("scorer_crashed", what).remedy(remedy))
}

fn record_losses(skipped: &[Entry], options: &ReadOptions, rows: &mut Rows) {
    let groups = groups(options);
    for entry in skipped.iter().filter(|entry| entry.sample.attack) {
        let Some(skip) = entry.skip else { continue };
        for group in &groups {
            let level =
                |&column: &&str| Level { column: column.to_owned(), name: entry.row.name(column) };
            let levels: Vec<Level> =
                group.iter().map(level).filter(|level| !level.name.is_empty()).collect();
            if !levels.is_empty() {
                rows.lose_together(levels, skip.reason());
            }
        }
    }
}

/// The entries that count.
pub fn usable<'a>(
    entries: Vec<Entry<'a>>,
    options: &ReadOptions,
    account: &mut Account,
) -> Vec<Entry<'a>> {
    let (used, skipped): (Vec<Entry>, Vec<Entry>) =
        entries.into_iter().partition(|entry| entry.skip.is_none());
    for skip in skipped.iter().filter_map(|entry| entry.skip) {
        account.skip(skip.reason(), 1);
    }
    account.notes.extend(crash_warning(&skipped));
    record_losses(&skipped, options, &mut account.rows);
    used
}
