//! Retries, edits, rescoring and shards leave several logs of one run. One of them counts, and
//! if it is unfinished so do the samples that only older ones have.
//!
//! A sharded run keeps its workers' logs in `<name>.shards/<k>/`, and merges them as `<name>.eval`.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use hashbrown::{HashMap, HashSet};
use serde_json::Value;

use super::log::{InspectLog, LogInput};
use super::lookup::in_header;
use crate::formats::account::Account;
use crate::formats::inspect::Completeness;
use crate::message::topics::logs::LogNote;
use crate::message::topics::rows::SkipReason;
use crate::message::{Note, Result};
use crate::read::options::ReadOptions;
use crate::read::time::parse_time;

fn derived_from<'a>(log: &'a InspectLog) -> Option<&'a Value> {
    in_header(
        &log.header,
        &["eval.metadata.derived_from", "metadata.derived_from", "eval.derived_from"],
    )
}

/// How well any text within `reference` names the log: by its id, or by the end of its path.
fn likeness(reference: &Value, log: &InspectLog) -> usize {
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

/// The name of the log that `copy` was rescored from, if just one fits best.
fn source_of<'a>(copy: &InspectLog, logs: &'a [InspectLog]) -> Option<&'a str> {
    let reference = derived_from(copy)?;
    // Two copies of one source may both have its file's name.
    let others = logs.iter().filter(|log| derived_from(log) != Some(reference));
    let best = others.clone().map(|log| likeness(reference, log)).max().filter(|&best| best > 0)?;
    let mut fitting = others.filter(|log| likeness(reference, log) == best);
    fitting.next().filter(|_| fitting.next().is_none()).map(|log| &log.name[..])
}

/// What the attempts at one piece of work share.
#[derive(PartialEq, Eq, Hash)]
enum Work {
    Shard(PathBuf),
    Task(String),
}

impl Work {
    fn of(log: &InspectLog) -> Option<Self> {
        let task = log.header["eval"]["task_id"].as_str().filter(|id| !id.is_empty());
        shard_folder(&log.name).map(Self::Shard).or(task.map(|id| Self::Task(id.to_owned())))
    }
}

/// Of two attempts the greater counts. Edited copies of one attempt are equal.
#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
struct LogAttempt {
    created: Option<i64>,
    rescored: bool,
    succeeded: bool,
    completed: Option<i64>,
    samples: usize,
}

impl LogAttempt {
    fn of(log: &InspectLog) -> Self {
        let time = |value: &Value| value.as_str().and_then(|text| parse_time(text).ok());
        Self {
            created: time(&log.header["eval"]["created"]),
            rescored: derived_from(log).is_some(),
            succeeded: log.header["status"] == "success",
            completed: time(&log.header["stats"]["completed_at"]),
            samples: log.samples.len(),
        }
    }
}

/// Of two copies of one attempt the greater counts.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Revision {
    invalidated: bool,
    edits: usize,
    scores: usize,
}

impl Revision {
    fn of(log: &InspectLog) -> Self {
        Self {
            invalidated: log.header["invalidated"] == true,
            edits: log.samples.iter().map(|sample| sample.scoring.edits).sum(),
            scores: log.samples.iter().map(|sample| sample.scoring.scorers).sum(),
        }
    }
}

/// Reads again, sample by sample, the logs that only their scores' histories can tell apart.
pub fn open_twins(logs: &mut [InspectLog], options: &ReadOptions) -> Result<()> {
    let mut by_attempt: HashMap<(Work, LogAttempt), Vec<&mut InspectLog>> = HashMap::new();
    for log in logs {
        if let Some(work) = Work::of(log) {
            by_attempt.entry((work, LogAttempt::of(log))).or_default().push(log);
        }
    }
    let mut twins: Vec<&mut InspectLog> =
        by_attempt.into_values().filter(|copies| copies.len() > 1).flatten().collect();
    twins.sort_by(|a, b| a.name.cmp(&b.name));
    for log in twins {
        *log = InspectLog::read(log.input, Completeness::Doubtful, options)?;
    }
    Ok(())
}

/// A question if `other` holds scores that `kept` lacks, and nothing shows them to be older.
fn doubt(kept: &InspectLog, other: &InspectLog) -> Option<Note> {
    let ours = Revision::of(kept);
    let theirs = Revision::of(other);
    let places: HashSet<&String> = kept.samples.iter().map(|sample| &sample.place).collect();
    let same_places = other.samples.iter().filter(|sample| places.contains(&sample.place));
    let mut pairs = kept.samples.iter().zip(same_places);
    let differ = if ours.invalidated == theirs.invalidated {
        pairs.any(|(a, b)| a.scoring.values != b.scoring.values || a.flaw != b.flaw)
    } else {
        pairs.any(|(a, b)| a.scoring.values != b.scoring.values)
    };
    let note = LogNote::CopiesDiffer { logs: [kept.name.clone(), other.name.clone()] }.into();
    (differ && ours.edits <= theirs.edits).then_some(note)
}

/// The logs of one piece of work, the most preferred first.
#[derive(Default)]
struct Attempts<'a> {
    kept: Vec<InspectLog<'a>>,
    /// That of the last log that was kept, before it lost any samples.
    last: Option<LogAttempt>,
    is_finished: bool,
    places: HashSet<String>,
}

impl<'a> Attempts<'a> {
    /// Keeps what the log adds, and says whether that is anything.
    fn add(&mut self, mut log: InspectLog<'a>, account: &mut Account) -> bool {
        let attempt = LogAttempt::of(&log);
        let is_twin = self.last.as_ref() == Some(&attempt);
        if let Some(kept) = self.kept.last_mut().filter(|_| is_twin) {
            let question = doubt(kept, &log);
            kept.questions.extend(question);
        }
        let all = log.samples.len();
        let is_needed = !is_twin && !self.is_finished;
        self.is_finished |= log.ending().is_none();
        log.samples.retain(|sample| is_needed && self.places.insert(sample.place.clone()));
        account.skip(&SkipReason::LogSuperseded, all - log.samples.len());
        if !self.kept.is_empty() {
            if log.samples.is_empty() {
                return false;
            }
            let samples = log.samples.len();
            account.note(LogNote::OlderSamplesKept { log: log.name.clone(), samples });
        }
        self.last = Some(attempt);
        self.kept.push(log);
        true
    }

    fn finish(mut self) -> Vec<InspectLog<'a>> {
        let Some(newest) = self.kept.first().filter(|_| !self.is_finished) else {
            return self.kept;
        };
        let question = newest.ending().map(|ending| {
            let (log, samples) = (newest.name.clone(), self.places.len());
            let planned = newest.planned().filter(|&planned| planned > samples);
            Note::from(LogNote::LogUnfinished { log, ending, samples, planned })
        });
        for log in &mut self.kept {
            log.questions.extend(question.clone());
        }
        self.kept
    }
}

/// The logs that count, the most preferred first.
pub fn originals<'a>(mut logs: Vec<InspectLog<'a>>, account: &mut Account) -> Vec<InspectLog<'a>> {
    logs.sort_by_cached_key(|log| {
        (Reverse(LogAttempt::of(log)), Reverse(Revision::of(log)), log.name.clone())
    });
    let sources = logs.iter().filter_map(|copy| source_of(copy, &logs));
    let sources: HashSet<String> = sources.map(str::to_owned).collect();
    let mut numbers: HashMap<Work, usize> = HashMap::new();
    let mut works: Vec<Attempts> = Vec::new();
    let mut left_out = Vec::new();
    for log in logs {
        let name = log.name.clone();
        if sources.contains(&name) {
            account.skip(&SkipReason::LogSuperseded, log.samples.len());
            left_out.push(name);
            continue;
        }
        let next = works.len();
        let number = Work::of(&log).map_or(next, |work| *numbers.entry(work).or_insert(next));
        works.resize_with(next.max(number + 1), Attempts::default);
        if !works[number].add(log, account) {
            left_out.push(name);
        }
    }
    if !left_out.is_empty() {
        account.note(LogNote::LogsSuperseded { logs: left_out });
    }
    works.into_iter().flat_map(Attempts::finish).collect()
}

fn absolute(file: &str) -> PathBuf {
    std::path::absolute(file).unwrap_or_else(|_| file.into())
}

fn is_shard_set(folder: &Path) -> bool {
    folder.extension().is_some_and(|extension| extension == "shards")
}

/// The folder that holds the attempts at one shard, if the file is one of them.
fn shard_folder(file: &str) -> Option<PathBuf> {
    let file = absolute(file);
    let folder = file.parent()?;
    is_shard_set(folder.parent()?).then(|| folder.to_owned())
}

/// The inputs, less the shards whose merged log is among them.
pub fn unmerged<'a>(inputs: &'a [LogInput], account: &mut Account) -> Vec<&'a LogInput> {
    let files: HashSet<PathBuf> = inputs.iter().map(|input| absolute(input.file.name())).collect();
    let is_merged = |input: &&LogInput| {
        let file = absolute(input.file.name());
        let mut sets = file.ancestors().skip(1).filter(|folder| is_shard_set(folder));
        sets.any(|set| files.contains(&set.with_extension("eval")))
    };
    let (merged, others): (Vec<&LogInput>, Vec<&LogInput>) = inputs.iter().partition(is_merged);
    if !merged.is_empty() {
        let shards = merged.iter().map(|input| input.file.name().to_owned()).collect();
        account.note(LogNote::ShardsMerged { shards });
    }
    others
}
