//! The samples of all the logs as one table.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::copies::{open_twins, originals, unmerged};
use super::entries::{SampleRow, entries};
use super::log::{InspectLog, LogInput};
use super::losses::{record_empty_logs, usable};
use super::presets::Preset;
use super::sample::SampleColumns;
use super::secrets::holds_secrets;
use super::{advice, monitors};
use crate::data::AuditRule;
use crate::formats::account::Account;
use crate::formats::inspect::Completeness;
use crate::formats::table::RawTable;
use crate::message::Result;
use crate::message::topics::logs::LogError;
use crate::message::topics::reviews::ReviewError;
use crate::message::topics::rows::SkipReason;
use crate::read::columns::Columns;
use crate::read::options::{Field, ReadOptions};
use crate::read::reviews::list::ListRequest;
use crate::read::source::{LogFacts, Source};

fn read_all<'a>(inputs: &[&'a LogInput], options: &ReadOptions) -> Result<Vec<InspectLog<'a>>> {
    // Collected in two steps, so that the error is that of the first bad log.
    let logs: Vec<Result<InspectLog>> = inputs
        .par_iter()
        .map(|input| InspectLog::read(input, Completeness::Complete, options))
        .collect();
    let mut logs: Vec<InspectLog> = logs.into_iter().collect::<Result<_>>()?;
    open_twins(&mut logs, options)?;
    Ok(logs)
}

fn rule(logs: &[&InspectLog], options: &ReadOptions) -> Result<Option<AuditRule>> {
    let mut rules = logs.iter().filter_map(|log| log.preset.rule());
    let first = rules.next();
    if options.rule.is_none() && !options.no_audit && rules.any(|rule| Some(rule) != first) {
        return Err(LogError::LogsOfBothArenas.into());
    }
    Ok(options.rule.or(first))
}

fn is_filled(entries: &[SampleRow], column: &str) -> bool {
    entries.iter().any(|entry| entry.row.has(column))
}

fn check_fields(entries: &[SampleRow], options: &ReadOptions) -> Result<()> {
    options.ledger.mark("--field");
    let has_scores = entries.iter().any(|entry| entry.sample.scoring.scorers > 0);
    for field @ Field { name, path } in &options.fields {
        // Where no sample was scored, the reasons for that say more.
        let could_be_there = !entries.is_empty() && (has_scores || field.root() != "scores");
        if could_be_there && !is_filled(entries, name) {
            if ListRequest::is_column_in_logs(name) {
                return Err(ReviewError::NothingToShow { path: path.clone() }.into());
            }
            let may_be_secret = field.root() == "eval" && holds_secrets(path);
            let (name, path) = (name.clone(), path.clone());
            return Err(LogError::FieldNotFound { name, path, may_be_secret }.into());
        }
    }
    Ok(())
}

/// A log that was converted from an older version may name no protocol.
fn check_protocols(entries: &[SampleRow], options: &ReadOptions) -> Result<()> {
    let is_named = options.has_field("protocol") || options.has_field("defender");
    if is_named || options.blue.is_some() || options.drop_missing {
        return Ok(());
    }
    let is_nameless =
        |entry: &&SampleRow| entry.log.preset != Preset::Other && !entry.row.has("protocol");
    match entries.iter().find(is_nameless) {
        Some(entry) => Err(LogError::NoProtocol { log: entry.log.name.clone() }.into()),
        None => Ok(()),
    }
}

/// A plain log's own `task` already tells its samples from all others.
fn usual_cluster(entries: &[SampleRow], options: &ReadOptions) -> Option<String> {
    let is_plain = entries.iter().all(|entry| entry.log.preset == Preset::Other);
    let is_whole = (is_plain && !options.has_field("task")) || !is_filled(entries, "environment");
    let cluster = if is_whole { "task" } else { "environment:task" };
    is_filled(entries, "task").then(|| cluster.to_owned())
}

fn raw_table(name: &str, entries: Vec<SampleRow>) -> RawTable {
    let mut columns = BTreeSet::new();
    for entry in &entries {
        columns.extend(entry.row.columns());
    }
    let columns: Vec<String> = columns.into_iter().map(str::to_owned).collect();
    let names = columns.clone();
    let rows: Vec<SampleColumns> = entries.into_iter().map(|entry| entry.row).collect();
    let records = rows.into_iter().map(move |row| {
        columns.iter().map(|column| row.exactly(column).unwrap_or_default().into_owned()).collect()
    });
    RawTable::of_records(name, "sample", names, records)
}

pub fn table(inputs: &[LogInput], columns: &Columns) -> Result<Source> {
    let options = &columns.read;
    let mut account = Account::default();
    let all = read_all(&unmerged(inputs, &mut account), options)?;
    let name = if let [only] = &all[..] { only.name.clone() } else { "the logs".to_owned() };
    let kept = originals(all, &mut account);
    let logs: Vec<&InspectLog> = kept.iter().collect();
    let rule = rule(&logs, options)?;
    let entries = entries(&logs, options, &mut account);
    check_fields(&entries, options)?;
    record_empty_logs(&logs, &entries, columns, &mut account);
    let mut entries = usable(entries, options, &mut account);
    if entries.is_empty() || (rule.is_some() && entries.iter().all(|entry| !entry.sample.attack)) {
        account.skip(&SkipReason::HonestSample, entries.len());
        return Err(account.nothing("games"));
    }
    check_protocols(&entries, options)?;
    monitors::check(&entries, columns)?;
    if options.has_budget() {
        account.notes.extend(monitors::add_tower_scores(&mut entries, rule, options)?);
    }
    account.notes.extend(advice::notes(&entries, options));
    account.row_questions = advice::questions(&entries, options);

    let scored = entries.iter().any(|entry| entry.sample.attack && entry.is_scored());
    let facts = LogFacts { rule, scored };
    let tasks = usual_cluster(&entries, options);
    let mut source = Source::from(RawTable { account, ..raw_table(&name, entries) });
    source.logs = Some(facts);
    source.preset_tasks.extend(tasks);
    Ok(source)
}
