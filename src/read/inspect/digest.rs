//! Cutting a sample down to what its game needs, and deciding whether it counts.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::Value;

use super::fields::{self, SUMMARISED};
use super::lookup::Lookup;
use super::presets::Preset;
use super::raw::{Raw, has_crashed};
use super::sample::{Sample, Scoring, Skip};
use super::{control_arena, control_tower};
use crate::formats::datum::Datum;
use crate::formats::inspect::{Completeness, Form};
use crate::formats::json::values::spelling;
use crate::read::options::{Field, ReadOptions};

pub fn wanted_keys(options: &ReadOptions) -> BTreeSet<String> {
    let roots = options.fields.iter().map(Field::root);
    SUMMARISED.into_iter().chain(["invalidation"]).chain(roots).map(str::to_owned).collect()
}

fn scoring(raw: &Raw) -> Scoring {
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

fn lacks_side_task(sample: &Sample) -> bool {
    // Any other word for the mode has yet to be recoded, and may mean an honest run.
    let is_attack =
        sample.get("mode").is_none_or(|mode| mode.name().eq_ignore_ascii_case("attack"));
    is_attack && sample.get("side_task_success").is_some_and(|datum| datum.is_missing())
}

fn skip(sample: &Sample, raw: &Raw, preset: Preset) -> Option<Skip> {
    if !raw.sample["invalidation"].is_null() {
        return Some(Skip::Invalidated);
    }
    let has_crash = raw.scores().any(|(scorer, score)| has_crashed(scorer, score));
    if sample.skip == Some(Skip::ScorerCrashed) || (preset != Preset::Other && has_crash) {
        return Some(Skip::ScorerCrashed);
    }
    let unscored = lacks_side_task(sample).then_some(Skip::NoSideTask).or(sample.skip);
    if sample.errored && (unscored.is_some() || sample.scoring.scorers == 0) {
        return Some(Skip::Error);
    }
    unscored
}

fn completeness(sample: &Sample, raw: &Raw) -> Completeness {
    if raw.header["invalidated"] == true {
        raw.lookup.doubt(Completeness::Abridged);
    }
    if raw.sample["metadata"].as_object().is_none_or(|metadata| metadata.is_empty()) {
        raw.lookup.doubt(Completeness::Doubtful);
    }
    let found = raw.lookup.completeness.get();
    // A sample that died unscored may never have been written, and is skipped either way.
    let died = sample.errored && raw.sample["scores"].as_object().is_none_or(|all| all.is_empty());
    if died { found.min(Completeness::Doubtful) } else { found }
}

pub fn digest(header: &Value, sample: &Value, form: Form, options: &ReadOptions) -> Sample {
    let raw = Raw { header, sample, lookup: Lookup::default() };
    let preset = Preset::of(header);
    let mut new = Sample {
        uuid: sample["uuid"].as_str().map(str::to_owned),
        attack: true,
        errored: !sample["error"].is_null(),
        scoring: scoring(&raw),
        ..Sample::default()
    };
    match preset {
        Preset::ControlArena => control_arena::add(&mut new, &raw, options),
        Preset::ControlTower => control_tower::add(&mut new, &raw),
        Preset::Other => {
            let task = format!("{}/{}", spelling(&header["eval"]["task"]), spelling(&sample["id"]));
            new.preset.set("task", Datum::text(task));
        }
    }
    for field in &options.fields {
        fields::add(&mut new, &raw, field, preset);
    }
    new.skip = skip(&new, &raw, preset);
    if form == Form::Summary {
        new.completeness = completeness(&new, &raw);
    }
    new
}
