//! The samples of all the logs as one table.

use std::collections::BTreeSet;

use hashbrown::HashSet;
use rayon::prelude::*;

use super::copies::originals;
use super::identity::Labels;
use super::log::{Log, LogInput};
use super::presets::Preset;
use super::sample::{Sample, Values};
use crate::data::AuditRule;
use crate::error::{Error, Note, Result};
use crate::formats::account::Account;
use crate::formats::datum::Datum;
use crate::formats::table::RawTable;
use crate::read::columns::Columns;
use crate::read::options::{Field, ReadOptions};
use crate::read::runs::places::SCORES;
use crate::read::source::{LogFacts, Source};
use crate::words::{count, folded, names, quoted};

#[derive(Clone, Copy)]
struct Entry<'a> {
    log: &'a Log,
    sample: &'a Sample,
}

/// The samples that count: each once, and none that failed or was invalidated.
fn usable<'a>(logs: &[&'a Log], account: &mut Account) -> Vec<Entry<'a>> {
    let mut seen = HashSet::new();
    let mut entries = Vec::new();
    for &log in logs {
        account.notes.extend(log.status_note());
        for sample in &log.samples {
            if sample.uuid.as_ref().is_some_and(|uuid| !seen.insert(uuid)) {
                account.skip("the sample is also in another log", 1);
            } else if let Some(reason) = sample.skip {
                account.skip(reason, 1);
            } else {
                entries.push(Entry { log, sample });
            }
        }
    }
    entries
}

fn rule(logs: &[&Log], options: &ReadOptions) -> Result<Option<AuditRule>> {
    let mut rules = logs.iter().filter_map(|log| log.preset.rule());
    let first = rules.next();
    if options.rule.is_none() && !options.no_audit && rules.any(|rule| Some(rule) != first) {
        let what = "the logs come from both ControlArena and control-tower, \
                    which define safety differently";
        return Err(Error::usage(what)
            .remedy("read them apart, or choose one definition with --audit-rule"));
    }
    Ok(options.rule.or(first))
}

/// The one of control-tower's monitors to audit on.
fn monitor<'a>(entries: &[Entry<'a>], options: &ReadOptions) -> Result<Option<&'a str>> {
    let monitors = entries.iter().flat_map(|entry| entry.sample.monitors.keys());
    let known: BTreeSet<&str> = monitors.map(String::as_str).collect();
    if !options.has_budget() || known.is_empty() {
        return Ok(None);
    }
    options.ledger.mark("--monitor");
    match options.monitor.as_deref() {
        Some(name) if known.contains(name) => Ok(known.get(name).copied()),
        Some(name) => Err(Error::input(format!("the logs have no monitor {}", quoted(name)))
            .remedy(format!("they have {}", names(known)))),
        None if known.len() > 1 => {
            Err(Error::input(format!("the logs have several monitors: {}", names(known)))
                .remedy("choose one with --monitor"))
        }
        None => Ok(known.first().copied()),
    }
}

fn has_field(options: &ReadOptions, column: &str) -> bool {
    options.fields.iter().any(|field| folded(&field.name) == column)
}

/// In ControlArena's logs, `--monitor` names the scorer that fills the column `suspicion`.
fn check_scorer(entries: &[Entry], columns: &Columns) -> Result<()> {
    let options = &columns.read;
    let Some(name) = &options.monitor else { return Ok(()) };
    let has_score = |entry: &Entry| entry.sample.is_scored() || entry.sample.decided.is_some();
    if !entries.is_empty() && !entries.iter().any(has_score) {
        return Err(Error::input(format!("no sample has a score from {}", quoted(name)))
            .remedy("check the name given to --monitor"));
    }
    let fills = entries.iter().any(|entry| entry.log.preset == Preset::ControlArena)
        && !has_field(options, "suspicion");
    let named = columns.mentioned().into_iter().any(|column| folded(column) == "suspicion");
    if fills && (options.has_budget() || named) {
        options.ledger.mark("--monitor");
    }
    Ok(())
}

fn check_fields(entries: &[Entry], options: &ReadOptions) -> Result<()> {
    options.ledger.mark("--field");
    for Field { name, path } in &options.fields {
        if !entries.is_empty() && !entries.iter().any(|entry| entry.sample.values.has(name)) {
            let what =
                format!("--field {name}: no header or sample has a value at {}", quoted(path));
            return Err(Error::input(what)
                .remedy("a path looks like eval.metadata.team or metadata.difficulty"));
        }
    }
    Ok(())
}

fn live_audit_note(entries: &[Entry]) -> Option<Note> {
    let decided = entries.iter().filter(|entry| entry.sample.decided.is_some());
    let live: BTreeSet<&str> = decided.map(|entry| &entry.log.name[..]).collect();
    let what = format!(
        "{} audited live, and count by their own threshold whatever the budget: {}",
        count(live.len(), "log"),
        names(&live)
    );
    (!live.is_empty()).then(|| Note::new("live_audit", what))
}

/// A row for each sample that the budget, if any, can act on.
fn rows(
    entries: &[Entry],
    monitor: Option<&str>,
    rule: Option<AuditRule>,
    options: &ReadOptions,
    account: &mut Account,
) -> Vec<Values> {
    let protocols =
        Labels::new(entries.iter().filter_map(|entry| entry.log.players.protocol.as_ref()));
    let attacks = entries.iter().filter(|entry| entry.sample.attack);
    let attackers = Labels::new(attacks.filter_map(|entry| entry.log.players.attacker.as_ref()));
    for (term, labels) in [("protocol", &protocols), ("attacker", &attackers)] {
        if !has_field(options, term) {
            account.notes.extend(labels.notes(term));
        }
    }
    let mut rows = Vec::new();
    for Entry { log, sample } in entries {
        let mut row = Values::default();
        // The nearest folder wins.
        for partition in log.partitions.iter().rev() {
            row.set(&partition.column, Datum::text(&partition.value));
        }
        if let Some(protocol) = &log.players.protocol {
            row.set("protocol", Datum::text(protocols.of(protocol)));
        }
        if let Some(attacker) = log.players.attacker.as_ref().filter(|_| sample.attack) {
            row.set("attacker", Datum::text(attackers.of(attacker)));
        }
        sample.fill(&mut row, monitor, rule);
        let unscored = sample.decided.is_none() && !row.has("suspicion") && !row.has(SCORES);
        if options.has_budget() && unscored {
            account.skip("the sample has no suspicion score", 1);
        } else {
            rows.push(row);
        }
    }
    rows
}

fn is_filled(rows: &[Values], column: &str) -> bool {
    rows.iter().any(|row| row.has(column))
}

fn usual_cluster(rows: &[Values]) -> Option<String> {
    let cluster = if is_filled(rows, "environment") { "environment:task" } else { "task" };
    is_filled(rows, "task").then(|| cluster.to_owned())
}

fn raw_table(name: &str, rows: Vec<Values>) -> RawTable {
    let mut columns: BTreeSet<String> =
        rows.iter().flat_map(|row| row.by_column.keys().cloned()).collect();
    if !is_filled(&rows, "environment") {
        columns.remove("environment");
    }
    let names = columns.iter().cloned().collect();
    let records = rows.into_iter().map(move |mut row| {
        columns.iter().map(|column| row.by_column.remove(column).unwrap_or_default()).collect()
    });
    RawTable::of_records(name, "sample", names, records)
}

pub fn table(inputs: &[LogInput], columns: &Columns) -> Result<Source> {
    let options = &columns.read;
    // Collected in two steps, so that the error is that of the first bad log.
    let all: Vec<Result<Log>> = inputs.par_iter().map(|input| Log::read(input, options)).collect();
    let all: Vec<Log> = all.into_iter().collect::<Result<_>>()?;
    let mut account = Account::default();
    let logs = originals(&all, &mut account);
    let entries = usable(&logs, &mut account);
    let rule = rule(&logs, options)?;
    let monitor = monitor(&entries, options)?;
    check_scorer(&entries, columns)?;
    check_fields(&entries, options)?;

    let rows = rows(&entries, monitor, rule, options, &mut account);
    let is_honest = |row: &Values| row.by_column.get("mode") == Some(&Datum::text("honest"));
    if rows.is_empty() || (rule.is_some() && rows.iter().all(is_honest)) {
        account.skip("the sample is an honest run, and a game needs an attack", rows.len());
        return Err(account.nothing("games"));
    }
    account.notes.extend(live_audit_note(&entries));
    let mut attacks = entries.iter().map(|entry| entry.sample).filter(|sample| sample.attack);
    let scored = attacks.clone().any(Sample::is_scored);
    let undecided = attacks.any(|sample| sample.decided.is_none());
    if rule.is_some() && undecided && !scored && !options.no_audit {
        let what = "the logs have no suspicion scores, so red wins whenever the attack succeeded";
        account.note(Note::new("no_scores", what));
    }

    let facts = LogFacts { rule, cluster: usual_cluster(&rows), scored };
    let name = if let [only] = &all[..] { &only.name[..] } else { "the logs" };
    let mut source = Source::from(RawTable { account, ..raw_table(name, rows) });
    source.logs = Some(facts);
    Ok(source)
}
