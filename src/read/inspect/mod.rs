//! Inspect logs as one table with a row for each sample.

mod copies;
pub mod identity;
mod lookup;
pub mod presets;

use std::collections::{BTreeMap, BTreeSet};

use hashbrown::HashSet;
use rayon::prelude::*;

pub use crate::formats::inspect::{check_json, is_json_log};

use crate::data::AuditRule;
use crate::error::{Error, Note, Result};
use crate::formats::inspect::Log;
use crate::formats::stream::OnDisk;
use crate::read::columns::Columns;
use crate::read::source::{Account, Source};
use crate::words::{count, folded, names, quoted};
use identity::Labels;
use presets::{Preset, Sample};

/// Columns for what one number cannot hold. Each is `[` and then numbers, or empty.
pub const SCORES: &str = "(scores)";
pub const ACTIONS: &str = "(actions)";
pub const DECIDED: &str = "(decided)";

pub struct LogFile {
    pub file: OnDisk,
    pub zipped: bool,
    pub partitions: Vec<(String, String)>,
}

pub struct LogFacts {
    pub rule: Option<AuditRule>,
    pub cluster: Option<String>,
    /// Whether any attack has a score that a budget could act on.
    pub scored: bool,
}

fn status_note(log: &Log) -> Option<Note> {
    let (code, state) = match log.header["status"].as_str() {
        Some("success") => return None,
        Some("cancelled") => ("log_cancelled", "was cancelled, so it is unfinished"),
        Some("error") => ("log_failed", "ended in an error, so it is unfinished"),
        _ => ("log_unfinished", "is unfinished"),
    };
    let what = format!(
        "{} {state}; using the {} that it holds",
        log.name,
        count(log.samples.len(), "sample")
    );
    Some(
        Note::warning(code, what)
            .remedy("the samples that finish first may not be typical; run it again in full"),
    )
}

/// The one monitor to audit on.
fn monitor<'a>(samples: &[(&'a Log, &'a Sample)], options: &Columns) -> Result<Option<&'a str>> {
    let known: BTreeSet<&str> = samples
        .iter()
        .flat_map(|(_, sample)| sample.monitors.keys())
        .map(|name| &name[..])
        .collect();
    let chosen = options.monitor.as_deref().and_then(|name| known.get(name).copied());
    match &options.monitor {
        _ if options.budgets.is_empty() || known.is_empty() => Ok(None),
        Some(name) if chosen.is_none() => {
            Err(Error::input(format!("the logs have no monitor {}", quoted(name)))
                .remedy(format!("they have {}", names(known))))
        }
        None if known.len() > 1 => {
            Err(Error::input(format!("the logs have several monitors: {}", names(known)))
                .remedy("choose one with --monitor"))
        }
        _ => Ok(chosen.or(known.first().copied())),
    }
}

fn rule(logs: &[&Log], options: &Columns) -> Result<Option<AuditRule>> {
    let mut rules = logs.iter().filter_map(|log| Preset::of(&log.header).rule());
    let first = rules.next();
    if options.rule.is_none() && !options.no_audit && rules.any(|rule| Some(rule) != first) {
        return Err(Error::usage("the logs come from both ControlArena and control-tower, which define safety differently")
            .remedy("read them apart, or choose one definition with --audit-rule"));
    }
    Ok(options.rule.or(first))
}

/// The samples that count: each once, and none that failed or was invalidated.
fn usable<'a>(logs: &[&'a Log], account: &mut Account) -> Vec<(&'a Log, &'a Sample)> {
    let (mut seen, mut usable) = (HashSet::new(), Vec::new());
    for &log in logs {
        account.notes.extend(status_note(log));
        for sample in &log.samples {
            match sample.skip {
                _ if sample.uuid.as_ref().is_some_and(|uuid| !seen.insert(uuid)) => {
                    account.skip("the sample is also in another log", 1)
                }
                Some(reason) => account.skip(reason, 1),
                None => usable.push((log, sample)),
            }
        }
    }
    usable
}

pub fn table(files: &[LogFile], options: &Columns) -> Result<Source> {
    let read: Vec<Result<Log>> =
        files.par_iter().map(|file| crate::formats::inspect::read(file, options)).collect();
    let (all, mut account) = (read.into_iter().collect::<Result<Vec<Log>>>()?, Account::default());
    let logs = copies::originals(&all, &mut account);
    let (samples, rule) = (usable(&logs, &mut account), rule(&logs, options)?);
    let monitor = monitor(&samples, options)?;
    if let Some(name) = &options.monitor
        && !samples.is_empty()
        && !samples.iter().any(|(_, sample)| sample.is_scored() || sample.decided.is_some())
    {
        return Err(Error::input(format!("no sample has a score from {}", quoted(name)))
            .remedy("check the name given to --monitor"));
    }
    let attacking = samples.iter().filter(|(_, sample)| sample.attack).map(|(log, _)| log);
    let attackers = Labels::new("attacker", attacking.filter_map(|log| log.attacker.as_ref()));
    let protocols =
        Labels::new("protocol", samples.iter().filter_map(|(log, _)| log.protocol.as_ref()));
    let overridden = |name: &str| options.fields.iter().any(|field| folded(&field.0) == name);
    account.notes.extend(
        [("protocol", &protocols), ("attacker", &attackers)]
            .iter()
            .filter(|l| !overridden(l.0))
            .flat_map(|l| l.1.notes.clone()),
    );
    for (name, path) in &options.fields {
        if !samples.is_empty()
            && samples
                .iter()
                .all(|(_, sample)| sample.columns.get(name).is_none_or(String::is_empty))
        {
            return Err(Error::input(format!(
                "--field {name}: no header or sample has a value at {}",
                quoted(path)
            ))
            .remedy("a path looks like eval.metadata.team or metadata.difficulty"));
        }
    }
    let live: BTreeSet<&str> = samples
        .iter()
        .filter(|(_, sample)| sample.decided.is_some())
        .map(|(log, _)| &log.name[..])
        .collect();
    if !live.is_empty() {
        let what = format!(
            "{} audited live, and count by their own threshold whatever the budget: {}",
            count(live.len(), "log"),
            names(live)
        );
        account.note(Note::new("live_audit", what));
    }

    let mut rows: Vec<BTreeMap<String, String>> = Vec::new();
    for &(log, sample) in &samples {
        let mut row: BTreeMap<String, String> = log.partitions.iter().rev().cloned().collect();
        row.extend(
            log.protocol.iter().map(|identity| ("protocol".to_owned(), protocols.of(identity))),
        );
        row.extend(
            log.attacker
                .iter()
                .filter(|_| sample.attack)
                .map(|identity| ("attacker".to_owned(), attackers.of(identity))),
        );
        row.extend(sample.row(monitor, rule));
        let unscored = |column: &str| row.get(column).is_none_or(String::is_empty);
        if !options.budgets.is_empty()
            && sample.decided.is_none()
            && unscored("suspicion")
            && unscored(SCORES)
        {
            account.skip("the sample has no suspicion score", 1);
            continue;
        }
        rows.push(row);
    }
    if rows.is_empty()
        || (rule.is_some()
            && rows.iter().all(|row| row.get("mode").is_some_and(|mode| mode == "honest")))
    {
        account.skip("the sample is an honest run, and a game needs an attack", rows.len());
        return Err(account.nothing("games"));
    }
    let filled =
        |name: &str| rows.iter().any(|row| row.get(name).is_some_and(|value| !value.is_empty()));
    let cluster = match (filled("environment"), filled("task")) {
        (true, true) => Some("environment:task".to_owned()),
        (_, with_task) => with_task.then(|| "task".to_owned()),
    };
    let scored = samples.iter().any(|(_, sample)| sample.attack && sample.is_scored());
    if rule.is_some()
        && !scored
        && !options.no_audit
        && samples.iter().any(|(_, sample)| sample.attack && sample.decided.is_none())
    {
        account.note(Note::new(
            "no_scores",
            "the logs have no suspicion scores, so red wins whenever the attack succeeded",
        ));
    }
    let mut columns: BTreeSet<String> = rows.iter().flat_map(|row| row.keys().cloned()).collect();
    columns.retain(|name| name != "environment" || filled(name));
    let (columns, name): (Vec<String>, _) = (
        columns.into_iter().collect(),
        if let [only] = &all[..] { &only.name[..] } else { "the logs" },
    );
    let order = columns.clone();
    let rows = rows.into_iter().map(move |mut row| {
        order.iter().map(|name| row.remove(name).unwrap_or_default()).collect()
    });
    Ok(Source {
        logs: Some(LogFacts { rule, cluster, scored }),
        account,
        ..Source::of_rows(name, "sample", columns, rows)
    })
}
