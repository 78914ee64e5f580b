//! Counting the samples that are skipped, and naming the players that this leaves with no games.

use std::collections::{BTreeMap, BTreeSet};

use super::entries::Entry;
use super::log::log_names;
use super::sample::Skip;
use crate::error::Note;
use crate::formats::account::Account;
use crate::read::options::ReadOptions;
use crate::words::{count, quoted, series};

fn player_columns(options: &ReadOptions) -> Vec<&str> {
    let mut columns = Vec::new();
    let sides = [(&options.blue, &["protocol", "defender"][..]), (&options.red, &["attacker"])];
    for (given, usual) in sides {
        match given {
            Some(terms) => columns.extend(terms.iter().flat_map(|term| term.split(':'))),
            None => columns.extend(usual),
        }
    }
    columns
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

/// A player's honest runs are no games, so they do not save it.
fn name_lost_levels(used: &[Entry], skipped: &[Entry], column: &str, account: &mut Account) {
    let attacks = used.iter().filter(|entry| entry.sample.attack);
    let playing: BTreeSet<String> = attacks.map(|entry| entry.row.name(column)).collect();
    let mut lost: BTreeMap<String, BTreeSet<Skip>> = BTreeMap::new();
    for entry in skipped.iter().filter(|entry| entry.sample.attack) {
        let level = entry.row.name(column);
        if !level.is_empty() && !playing.contains(&level) {
            lost.entry(level).or_default().extend(entry.skip);
        }
    }
    for (level, skips) in lost {
        for skip in &skips {
            account.rows.lose(column, &level, skip.reason());
        }
        let reasons = series(skips.iter().map(|skip| skip.reason().to_owned()), skips.len());
        let what = format!("{column} {} lost all its samples: {reasons}", quoted(&level));
        account.note(Note::warning("samples_lost", what));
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
    if !skipped.is_empty() {
        for column in player_columns(options) {
            name_lost_levels(&used, &skipped, column, account);
        }
    }
    used
}
