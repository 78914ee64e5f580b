//! Retries and rescoring leave several logs of one run. One of them counts.

use std::cmp::Reverse;
use std::path::Path;

use hashbrown::HashSet;
use serde_json::Value;

use super::log::Log;
use super::lookup::Lookup;
use crate::error::Note;
use crate::formats::account::Account;
use crate::read::time::parse_time;
use crate::words::{count, names};

fn derived_from(log: &Log) -> Option<&Value> {
    Lookup::default().first(
        &log.header,
        &["eval.metadata.derived_from", "metadata.derived_from", "eval.derived_from"],
    )
}

/// How well any text within `reference` names the log: by its id, or by the end of its path.
fn likeness(reference: &Value, log: &Log) -> usize {
    match reference {
        Value::String(_) if log.header["eval"]["eval_id"] == *reference => usize::MAX,
        Value::String(text) => {
            let ends = Path::new(text).iter().rev().zip(Path::new(&log.name).iter().rev());
            ends.take_while(|(a, b)| a == b).count()
        }
        Value::Array(elements) => elements.iter().map(|e| likeness(e, log)).max().unwrap_or(0),
        Value::Object(members) => members.values().map(|m| likeness(m, log)).max().unwrap_or(0),
        _ => 0,
    }
}

/// The log that `copy` was rescored from, if just one fits best.
fn source_of<'a>(copy: &Log, logs: &'a [Log]) -> Option<&'a Log> {
    let reference = derived_from(copy)?;
    let others = logs.iter().filter(|log| !std::ptr::eq(*log, copy));
    let best = others.clone().map(|log| likeness(reference, log)).max().filter(|&best| best > 0)?;
    let mut fitting = others.filter(|log| likeness(reference, log) == best);
    fitting.next().filter(|_| fitting.next().is_none())
}

/// Of two copies the greater counts.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Preference {
    rescored: bool,
    created: Option<i64>,
    succeeded: bool,
    completed: Option<i64>,
    samples: usize,
}

impl Preference {
    fn of(log: &Log) -> Self {
        let time = |value: &Value| value.as_str().and_then(|text| parse_time(text).ok());
        Self {
            rescored: derived_from(log).is_some(),
            created: time(&log.header["eval"]["created"]),
            succeeded: log.header["status"] == "success",
            completed: time(&log.header["stats"]["completed_at"]),
            samples: log.samples.len(),
        }
    }
}

/// The logs that count, the most preferred first.
pub fn originals<'a>(logs: &'a [Log], account: &mut Account) -> Vec<&'a Log> {
    let mut ranked: Vec<&Log> = logs.iter().collect();
    ranked.sort_by_cached_key(|log| (Reverse(Preference::of(log)), log.name.clone()));
    let sources: Vec<&Log> = logs.iter().filter_map(|copy| source_of(copy, logs)).collect();
    let mut tasks = HashSet::new();
    let mut kept = Vec::new();
    let mut left_out = Vec::new();
    for log in ranked {
        let is_source = sources.iter().any(|source| std::ptr::eq(*source, log));
        let task = log.header["eval"]["task_id"].as_str().filter(|id| !id.is_empty());
        if !is_source && task.is_none_or(|task| tasks.insert(task)) {
            kept.push(log);
        } else {
            account.skip("a retried or rescored copy of its log is used", log.samples.len());
            left_out.push(&log.name);
        }
    }
    if !left_out.is_empty() {
        let what = format!(
            "left out {} for a retried or rescored copy: {}",
            count(left_out.len(), "log"),
            names(left_out)
        );
        account.note(Note::new("logs_superseded", what));
    }
    kept
}
