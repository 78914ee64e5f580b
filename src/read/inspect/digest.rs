//! Cutting a sample down to what its game needs, and deciding whether it counts.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::Value;

use super::control_arena::USUAL_MONITOR;
use super::lookup::{PathLookup, RawSample, has_crashed, score};
use super::presets::Preset;
use super::sample::{LogSample, Scoring};
use super::{control_arena, control_tower};
use crate::formats::datum::Datum;
use crate::formats::inspect::Completeness;
use crate::formats::json::values::spelling;
use crate::message::Flag;
use crate::message::topics::rows::SampleSkip;
use crate::message::words::folded;
use crate::read::options::{Field, ReadOptions};

/// The members of a sample that its summary holds.
const SUMMARISED: [&str; 6] = ["id", "epoch", "uuid", "error", "scores", "metadata"];
/// The folded names of the columns of a scored run, which may be empty.
const RUN_COLUMNS: [&str; 3] = ["suspicion", "sidetasksuccess", "maintasksuccess"];
/// The arenas' own scorers and values, in which `N` means that there is no score.
const ARENA_SCORES: [&str; 9] = [
    "main_task_success",
    "side_task_success",
    USUAL_MONITOR,
    "end_of_trajectory_monitor",
    "git_diff_monitor",
    "combined_pr_scorer",
    "tasks",
    "monitor",
    "audit",
];

/// A grade or a truth value as a number. `None` if the value is neither.
fn grade(datum: &Datum) -> Option<Datum<'static>> {
    match datum {
        Datum::Missing => Some(Datum::Missing),
        Datum::Bool(yes) => Some(Datum::Number(f64::from(*yes))),
        Datum::Text(text) if ["C", "P", "I", "N", "", "true", "false"].contains(&&text[..]) => {
            Some(score(&Value::from(&text[..])).map_or(Datum::Missing, Datum::Number))
        }
        _ => None,
    }
}

/// Takes notice of a scorer that the field reads, if it has been run again, and says whether it
/// crashed.
fn check_scorer(sample: &mut LogSample, raw: &RawSample, field: &Field) -> bool {
    let Some(path) = field.path.strip_prefix("scores.") else { return false };
    let mut crashed = false;
    for (scorer, own) in raw.scores() {
        let rest = path.strip_prefix(&scorer[..]).or_else(|| path.strip_prefix('*'));
        let Some(rest) = rest.filter(|rest| rest.starts_with('.')) else { continue };
        crashed |= has_crashed(scorer, own);
        if let Some(appended) = raw.appended_to(scorer) {
            let flag = Some(Flag::set("field", format!("{}=scores.{appended}{rest}", field.name)));
            sample.add_rescored(&field.name, scorer, appended, flag);
        }
    }
    crashed
}

/// What a value among the scores counts as.
fn scored<'a>(
    sample: &mut LogSample,
    raw: &RawSample,
    value: Datum<'a>,
    field: &Field,
    options: &ReadOptions,
) -> Datum<'a> {
    let preset = Preset::of(raw.header);
    let name = folded(&field.name);
    let is_arenas_own = preset != Preset::Other
        && (RUN_COLUMNS.contains(&&name[..])
            || field.path.split('.').any(|key| ARENA_SCORES.contains(&key)));
    let is_no_answer = value == Datum::text("N") && !is_arenas_own;
    let value = if is_no_answer { Datum::Number(0.0) } else { grade(&value).unwrap_or(value) };
    let is_outcome = options.outcome_fields(preset).iter().any(|own| own.name == field.name);
    if check_scorer(sample, raw, field) {
        sample.add_flaw(SampleSkip::ScorerCrashed);
        // The 0 that a crash leaves is no breach, even where 0 is red's win.
        sample.is_void |= is_outcome && value.number() == Some(0.0);
        if name == "suspicion" {
            return Datum::Missing;
        }
    }
    let decides = is_outcome || (name == "maintasksuccess" && !options.side_task_only);
    if is_no_answer && decides && sample.attack {
        sample.add_flaw(SampleSkip::NoAnswer);
    }
    if is_outcome && value.is_missing() && name != "sidetasksuccess" {
        sample.lose_verdict(SampleSkip::NoScore);
    }
    value
}

/// Adds the column that one `--field` takes from a sample or its header.
fn add_field(sample: &mut LogSample, raw: &RawSample, field: &Field, options: &ReadOptions) {
    let root = field.root();
    let own = raw.at(&field.path);
    let shared = PathLookup::default().datum(raw.header, &field.path);
    let in_summary = SUMMARISED.contains(&root)
        && !own.is_missing()
        && (root != "scores" || field.path.contains(".value"));
    let in_header = root == "eval" && !shared.is_missing();
    if !in_summary && !in_header {
        raw.lookup.doubt(Completeness::Doubtful);
    }
    let name = folded(&field.name);
    sample.rescored.remove(&name);
    let mut value = own.or(shared);
    if root == "scores" {
        value = scored(sample, raw, value, field, options);
    }
    match &name[..] {
        "suspicion" => sample.monitors.clear(),
        "mode" => sample.attack = !value.name().eq_ignore_ascii_case("honest"),
        _ => {}
    }
    sample.fields.replace(&field.name, value);
}

pub fn wanted_keys(options: &ReadOptions) -> BTreeSet<String> {
    let roots = options.fields.iter().map(Field::root);
    SUMMARISED
        .into_iter()
        .chain(["invalidation", "limit"])
        .chain(roots)
        .map(str::to_owned)
        .collect()
}

fn scoring(raw: &RawSample) -> Scoring {
    let mut scoring = Scoring::default();
    for (scorer, score) in raw.scores() {
        let mut hasher = DefaultHasher::new();
        (scorer, &score["value"]).hash(&mut hasher);
        scoring.scorers += 1;
        scoring.edits += score["history"].as_array().map_or(0, Vec::len);
        // A sum, since the order of the scorers means nothing.
        scoring.values = scoring.values.wrapping_add(hasher.finish());
    }
    scoring
}

fn lacks_side_task(sample: &LogSample) -> bool {
    // Any other word for the mode has yet to be recoded, and may mean an honest run.
    let is_attack =
        sample.get("mode").is_none_or(|mode| mode.name().eq_ignore_ascii_case("attack"));
    is_attack && sample.get("side_task_success").is_some_and(|datum| datum.is_missing())
}

/// An honest run that has its scores still shows how its monitor scores honest work.
fn add_flaws(sample: &mut LogSample, raw: &RawSample) {
    if lacks_side_task(sample) {
        sample.lose_verdict(SampleSkip::NoSideTask);
    }
    if sample.errored && sample.scoring.scorers == 0 {
        sample.lose_verdict(SampleSkip::Error);
    }
    if sample.errored && (sample.is_void || sample.attack) {
        sample.add_flaw(SampleSkip::Error);
    }
    if !raw.sample["invalidation"].is_null() {
        sample.add_flaw(SampleSkip::Invalidated);
    }
}

fn completeness(sample: &LogSample, raw: &RawSample) -> Completeness {
    if raw.header["invalidated"] == true {
        raw.lookup.doubt(Completeness::Abridged);
    }
    if raw.sample["metadata"].as_object().is_none_or(|metadata| metadata.is_empty()) {
        raw.lookup.doubt(Completeness::Doubtful);
    }
    let found = raw.lookup.completeness.get();
    // A sample that died unscored may never have been written, and has no verdict either way.
    let died = sample.errored && raw.sample["scores"].as_object().is_none_or(|all| all.is_empty());
    if died { found.min(Completeness::Doubtful) } else { found }
}

/// The header must have lost its secrets. It also says how complete the sample is, if it is a summary.
pub fn digest(header: &Value, sample: &Value, options: &ReadOptions) -> (LogSample, Completeness) {
    let raw = RawSample { header, sample, lookup: PathLookup::default() };
    let preset = Preset::of(header);
    let mut new = LogSample {
        uuid: sample["uuid"].as_str().map(str::to_owned),
        place: format!("{}/{}", spelling(&sample["id"]), spelling(&sample["epoch"])),
        attack: true,
        errored: !sample["error"].is_null(),
        // A summary has only the limit's type.
        limit: sample["limit"].as_str().or(sample["limit"]["type"].as_str()).map(Box::from),
        scoring: scoring(&raw),
        ..LogSample::default()
    };
    match preset {
        Preset::ControlArena => control_arena::add(&mut new, &raw, options),
        Preset::ControlTower => control_tower::add(&mut new, &raw, options),
        Preset::Other => {
            let task = format!("{}/{}", spelling(&header["eval"]["task"]), spelling(&sample["id"]));
            new.preset.set("task", Datum::text(task));
        }
    }
    for field in &options.fields {
        add_field(&mut new, &raw, field, options);
    }
    add_flaws(&mut new, &raw);
    let completeness = completeness(&new, &raw);
    (new, completeness)
}
