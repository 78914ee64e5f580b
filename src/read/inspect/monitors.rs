//! Choosing the monitor that each protocol is audited on.

use std::collections::{BTreeMap, BTreeSet};

use super::entries::SampleRow;
use super::presets::Preset;
use super::sample::MonitorScores;
use crate::data::AuditRule;
use crate::formats::datum::Datum;
use crate::message::topics::logs::{LogError, LogNote};
use crate::message::words::folded;
use crate::message::{Note, Result};
use crate::read::columns::Columns;
use crate::read::options::ReadOptions;
use crate::read::runs::columns::{ACTIONS, SCORES};

fn is_known(name: &str, entries: &[SampleRow]) -> bool {
    entries.iter().any(|entry| {
        entry.sample.monitors.contains_key(name) || entry.sample.scorers.contains_key(name)
    })
}

/// Refuses a `--monitor` that no log has, and marks one that has an effect.
pub fn check(entries: &[SampleRow], columns: &Columns) -> Result<()> {
    let options = &columns.read;
    let audited = |entry: &SampleRow| !entry.live && entry.log.preset != Preset::Other;
    if options.has_field("suspicion") || !entries.iter().any(audited) {
        return Ok(());
    }
    let is_read = options.has_budget()
        || columns.mentioned().into_iter().any(|column| folded(column) == "suspicion");
    let Some(name) = &options.monitor else { return Ok(()) };
    let mut listed = name.split(',').map(str::trim);
    if !is_known(name, entries) && !listed.all(|part| is_known(part, entries)) {
        let samples = entries.iter().map(|entry| entry.sample);
        let known = samples.flat_map(|sample| sample.monitors.keys().chain(sample.scorers.keys()));
        let known: BTreeSet<&String> = known.collect();
        let known = known.into_iter().cloned().collect();
        return Err(LogError::UnknownMonitor { name: name.clone(), known }.into());
    }
    if is_read {
        options.ledger.mark("--monitor");
    }
    Ok(())
}

fn choose<'a>(protocol: &str, known: &BTreeSet<&'a str>, options: &ReadOptions) -> Result<&'a str> {
    let asked = options.monitors().into_iter().find_map(|name| known.get(name));
    let only = known.first().filter(|_| known.len() == 1);
    asked.or(only).copied().ok_or_else(|| {
        let monitors = known.iter().map(|&name| name.to_owned()).collect();
        let given = options.monitor.clone();
        LogError::SeveralMonitors { protocol: protocol.to_owned(), monitors, given }.into()
    })
}

fn add_scores(entry: &mut SampleRow, scores: Option<&MonitorScores>, rule: Option<AuditRule>) {
    let sample = entry.sample;
    if rule == Some(AuditRule::ControlTower) {
        let numbered = scores.map_or(0, |scores| scores.actions);
        entry.row.set(ACTIONS, Datum::Number(sample.audit.actions.unwrap_or(numbered as f64)));
    }
    let Some(scores) = scores else { return };
    let Some(highest) = scores.means.values().copied().reduce(f64::max) else { return };
    let mut counted = Vec::new();
    if rule == Some(AuditRule::ControlTower) {
        for (subject, &score) in &scores.means {
            if !sample.attack || subject.is_in_time(sample.landed_at) {
                counted.push(score);
            }
        }
    } else {
        counted.push(highest);
    }
    entry.row.set(SCORES, Datum::Numbers(counted));
}

/// Gives each of control-tower's rows the scores of its protocol's monitor.
pub fn add_tower_scores(
    entries: &mut [SampleRow],
    rule: Option<AuditRule>,
    options: &ReadOptions,
) -> Result<Vec<Note>> {
    let mut by_protocol: BTreeMap<String, Vec<&mut SampleRow>> = BTreeMap::new();
    for entry in entries {
        if entry.log.preset == Preset::ControlTower && !entry.live {
            by_protocol.entry(entry.row.name("protocol")).or_default().push(entry);
        }
    }
    let mut notes = Vec::new();
    for (protocol, own) in by_protocol {
        let samples = own.iter().map(|entry| entry.sample);
        let known: BTreeSet<&str> =
            samples.flat_map(|sample| sample.monitors.keys()).map(String::as_str).collect();
        if known.is_empty() {
            continue;
        }
        let monitor = choose(&protocol, &known, options)?;
        if options.monitor.is_some() && !options.monitors().contains(&monitor) {
            notes.push(LogNote::OwnMonitor { protocol, monitor: monitor.to_owned() }.into());
        }
        for entry in own {
            let sample = entry.sample;
            add_scores(entry, sample.monitors.get(monitor), rule);
        }
    }
    Ok(notes)
}
