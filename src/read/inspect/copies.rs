//! Retries and rescoring leave several logs of one run. One of them counts.

use std::cmp::Reverse;
use std::path::Path;

use hashbrown::HashMap;
use serde_json::Value;

use super::lookup::Lookup;
use crate::error::Note;
use crate::formats::inspect::Log;
use crate::read::source::Account;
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
    let mut ranked: Vec<(usize, &Log)> =
        others.map(|log| (likeness(reference, log), log)).collect();
    ranked.sort_by_key(|entry| Reverse(entry.0));
    let runner_up = ranked.get(1).map_or(0, |entry| entry.0);
    ranked.first().filter(|best| best.0 > runner_up).map(|best| best.1)
}

/// The logs that count, the most preferred first: rescored copies, then the newest.
pub fn originals<'a>(logs: &'a [Log], account: &mut Account) -> Vec<&'a Log> {
    let time = |value: &Value| value.as_str().and_then(|text| parse_time(text).ok());
    let mut ranked: Vec<&Log> = logs.iter().collect();
    ranked.sort_by_cached_key(|log| {
        let times = (
            time(&log.header["eval"]["created"]),
            log.header["status"] == "success",
            time(&log.header["stats"]["completed_at"]),
        );
        (Reverse((derived_from(log).is_some(), times, log.samples.len())), log.name.clone())
    });
    let sources: Vec<&Log> = logs.iter().filter_map(|copy| source_of(copy, logs)).collect();
    let (mut tasks, mut left_out) = (HashMap::new(), Vec::new());
    ranked.retain(|&log| {
        let is_source = sources.iter().any(|source| std::ptr::eq(*source, log));
        let counts = !is_source
            && log.header["eval"]["task_id"]
                .as_str()
                .is_none_or(|id| id.is_empty() || tasks.insert(id, ()).is_none());
        if !counts {
            account.skip("a retried or rescored copy of its log is used", log.samples.len());
            left_out.push(&log.name);
        }
        counts
    });
    if !left_out.is_empty() {
        let what = format!(
            "left out {} for a retried or rescored copy: {}",
            count(left_out.len(), "log"),
            names(left_out)
        );
        account.note(Note::new("logs_superseded", what));
    }
    ranked
}
