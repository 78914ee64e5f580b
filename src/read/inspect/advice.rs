//! What a reader should know about the samples that count.

use std::collections::BTreeSet;

use serde_json::Value;

use super::entries::SampleRow;
use super::log::InspectLog;
use super::lookup::PathLookup;
use super::presets::Preset;
use crate::formats::account::RowQuestion;
use crate::message::topics::logs::{EpochRemedy, LogNote};
use crate::message::topics::tries::{StopSign, TriesNote};
use crate::message::{Flag, Note};
use crate::read::options::ReadOptions;

fn live_audits(entries: &[SampleRow]) -> Option<Note> {
    let live = entries.iter().filter(|entry| entry.live).map(|entry| &entry.log.name);
    let logs: Vec<String> = BTreeSet::from_iter(live).into_iter().cloned().collect();
    (!logs.is_empty()).then(|| LogNote::LiveAudit { logs }.into())
}

fn cut_off(entries: &[SampleRow]) -> Option<Note> {
    let attacks = entries.iter().filter(|entry| entry.sample.attack);
    let met: Vec<&str> = attacks.filter_map(|entry| entry.sample.limit.as_deref()).collect();
    let limits = BTreeSet::from_iter(&met).into_iter().map(|&limit| limit.to_owned()).collect();
    (!met.is_empty()).then(|| LogNote::AttacksCutOff { attacks: met.len(), limits }.into())
}

/// With a budget, the attacks that have no score get a warning of their own.
fn no_scores(entries: &[SampleRow], options: &ReadOptions) -> Option<Note> {
    let attacks = entries.iter().filter(|entry| entry.sample.attack && !entry.live);
    let mut of_arenas = attacks.clone().filter(|entry| entry.log.preset != Preset::Other);
    let is_unscored = of_arenas.next().is_some() && !attacks.into_iter().any(SampleRow::is_scored);

    (is_unscored && !options.no_audit && !options.has_budget()).then(|| LogNote::NoScores.into())
}

/// For a ControlArena log that has no scores from the usual monitor, but numbers from others.
fn other_scorers(entries: &[SampleRow], options: &ReadOptions) -> Option<Note> {
    let has_monitor = entries.iter().any(SampleRow::is_scored);
    if has_monitor || options.no_audit || options.has_field("suspicion") {
        return None;
    }
    let numeric = entries.iter().flat_map(|entry| entry.sample.scorers.iter());
    let is_field = |scorer: &str| {
        options.fields.iter().any(|field| field.path.starts_with(&format!("scores.{scorer}.")))
    };
    let scorers: BTreeSet<&String> =
        numeric.filter(|(_, score)| score.is_some()).map(|(scorer, _)| scorer).collect();
    let scorers: Vec<String> = scorers.into_iter().filter(|own| !is_field(own)).cloned().collect();
    let (given, has_budget) = (options.monitor.clone(), options.has_budget());
    (!scorers.is_empty()).then(|| LogNote::OtherScorers { scorers, given, has_budget }.into())
}

/// The reducers other than the mean, in a log with several epochs.
fn reducers<'a>(log: &'a InspectLog) -> Vec<&'a str> {
    if log.header["eval"]["config"]["epochs"] == 1 {
        return Vec::new();
    }
    let named = PathLookup::default().all(&log.header, "eval.config.epochs_reducer[]");
    named.into_iter().filter_map(Value::as_str).filter(|name| *name != "mean").collect()
}

fn scores_blue_wins(options: &ReadOptions) -> bool {
    let usual = ["safe", "blue_won", "defender_won", "blue_wins"];
    options.blue_wins.is_some()
        || (options.red_wins.is_none() && usual.iter().any(|name| options.has_field(name)))
}

fn epochs_reduced(log: &InspectLog, options: &ReadOptions) -> Option<Note> {
    let reducers = reducers(log);
    if reducers.is_empty() || options.merges_tries() {
        return None;
    }

    let is_max = reducers.iter().all(|name| ["max", "at_least_1"].contains(name));
    let pass_at = reducers[0].strip_prefix("pass_at_").filter(|_| !scores_blue_wins(options));
    let remedy = if options.has_budget() {
        EpochRemedy::NotUnderBudget
    } else if let Some(tries) = pass_at {
        EpochRemedy::Exactly(Flag::set("tries", tries))
    } else if is_max && scores_blue_wins(options) {
        EpochRemedy::Exactly(Flag::set("reduce", "all"))
    } else if is_max {
        EpochRemedy::Exactly(Flag::set("reduce", "any"))
    } else {
        EpochRemedy::Nearly
    };
    let reducers = reducers.into_iter().map(str::to_owned).collect();
    Some(LogNote::EpochsReduced { reducers, remedy }.into())
}

fn stopped_early(log: &InspectLog, options: &ReadOptions) -> Option<Note> {
    let sign = StopSign::Log(log.name.clone());
    (log.early_stops() > 0 && options.stopped.is_none())
        .then(|| TriesNote::StoppedRuns { sign, has_reviews: options.has_reviews() }.into())
}

pub fn notes(entries: &[SampleRow], options: &ReadOptions) -> Vec<Note> {
    let notes = [live_audits(entries), cut_off(entries), no_scores(entries, options)];
    notes.into_iter().flatten().collect()
}

/// Each log's questions, with the lines that its samples have in the table.
pub fn questions(entries: &[SampleRow], options: &ReadOptions) -> Vec<RowQuestion> {
    let mut questions = Vec::new();
    let mut last = 0;
    for own in entries.chunk_by(|a, b| std::ptr::eq(a.log, b.log)) {
        let lines = last + 1..=last + own.len() as u64;
        last = *lines.end();
        let mut notes = own[0].log.questions.clone();
        notes.extend(other_scorers(own, options));
        notes.extend(epochs_reduced(own[0].log, options));
        notes.extend(stopped_early(own[0].log, options));
        for question in own.iter().flat_map(|entry| entry.sample.rescored.values()) {
            if !notes.contains(question) {
                notes.push(question.clone());
            }
        }
        let on_lines = |note| RowQuestion { note, lines: vec![lines.clone()] };
        questions.extend(notes.into_iter().map(on_lines));
    }
    questions
}
