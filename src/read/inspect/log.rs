//! One log, cut down to what its games need.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::{Value, json};

use super::control_arena::USUAL_MONITOR;
use super::digest::{digest, wanted_keys};
use super::identity::Identity;
use super::presets::{Preset, game_rules, players};
use super::sample::LogSample;
use super::secrets::without_secrets;
use crate::formats::inspect::{Completeness, Form, LogFile};
use crate::message::topics::logs::LogEnding;
use crate::message::words::folded;
use crate::message::{Note, Result};
use crate::read::options::ReadOptions;
use crate::shape::origin::Partition;

pub struct LogInput {
    pub file: LogFile,
    pub partitions: Vec<Partition>,
}

pub(super) struct InspectLog<'a> {
    pub input: &'a LogInput,
    pub name: String,
    pub header: Value,
    pub preset: Preset,
    protocol: Option<Identity>,
    attacker: Option<Identity>,
    rules: Identity,
    /// The ControlArena scorer that gives its suspicion scores.
    pub monitor: Option<String>,
    pub samples: Vec<LogSample>,
    /// What its copies and retries leave open.
    pub questions: Vec<Note>,
}

/// The name of a scorer's function, without its package.
fn function_name(scorer: &Value) -> Option<&str> {
    scorer["name"].as_str()?.rsplit('/').next()
}

fn unnumbered(name: &str) -> &str {
    name.trim_end_matches(|c: char| c.is_ascii_digit())
}

/// The header's entry for the scorer that wrote the scores of this name. The first scorer of a name
/// keeps it, and `judge1` is the second of those named `judge`.
fn scorer_of<'a>(header: &'a Value, name: &str) -> &'a Value {
    let nth_named = |name: &str, place: usize| {
        let scorers = header["eval"]["scorers"].as_array().into_iter().flatten();
        let is_named =
            |scorer: &&Value| scorer["score_name"].as_str().or(function_name(scorer)) == Some(name);
        scorers.filter(is_named).nth(place)
    };
    let stem = unnumbered(name);
    let appended = || nth_named(stem, name[stem.len()..].parse().ok()?);
    nth_named(name, 0).or_else(appended).unwrap_or(&Value::Null)
}

fn arena_monitor(samples: &[LogSample], options: &ReadOptions) -> Option<String> {
    let exists = |name: &&str| samples.iter().any(|sample| sample.scorers.contains_key(*name));
    options.monitors().into_iter().chain([USUAL_MONITOR]).find(exists).map(str::to_owned)
}

/// The name of the scores that a budget acts on.
fn audited_scores<'a>(
    preset: Preset,
    monitor: Option<&'a str>,
    options: &'a ReadOptions,
) -> Option<&'a str> {
    match options.fields.iter().rfind(|field| folded(&field.name) == "suspicion") {
        _ if !options.has_budget() => None,
        Some(field) => field.path.strip_prefix("scores.")?.split('.').next(),
        None if preset == Preset::ControlTower => Some("monitor"),
        None => monitor,
    }
}

/// What the scorer that is audited adds to the protocol's identity.
fn audited_scorer(header: &Value, name: &str) -> Value {
    let scorer = scorer_of(header, name);
    // Rescoring can put the scores of any function under any name.
    let function = function_name(scorer).filter(|own| ![name, unnumbered(name)].contains(own));
    let name = (name != USUAL_MONITOR).then_some(name);
    json!({"name": name, "function": function, "options": scorer["options"]})
}

impl<'a> InspectLog<'a> {
    /// No summary counts as more complete than `least`, so with `Doubtful` every sample is opened.
    pub fn read(input: &'a LogInput, least: Completeness, options: &ReadOptions) -> Result<Self> {
        let name = input.file.name().to_owned();
        // Samples share their environment, which is larger than all the rest of one.
        let mut environments = BTreeSet::<Arc<Identity>>::new();
        let mut settings = None;
        let mut digester = |header: &Value, sample: &Value, form| {
            let settings = settings.get_or_insert_with(|| without_secrets(header, false));
            let (mut sample, completeness) = digest(settings, sample, options);
            if let Some(own) = &mut sample.environment {
                *own = environments.get(own).unwrap_or(own).clone();
                environments.insert(Arc::clone(own));
            }
            (
                sample,
                if form == Form::Whole { Completeness::Complete } else { completeness.max(least) },
            )
        };
        let (header, samples) = input.file.read(&wanted_keys(options), &mut digester)?;
        let preset = Preset::of(&header);
        preset.check(&header, options).map_err(|error| error.within(&name))?;
        let monitor = arena_monitor(&samples, options);
        let audited = audited_scores(preset, monitor.as_deref(), options);
        let scorer = audited.map(|name| audited_scorer(&header, name)).unwrap_or_default();
        let [protocol, attacker] = players(&header, preset, scorer);
        let rules = game_rules(&header, preset);
        let questions = Vec::new();
        Ok(Self {
            input,
            name,
            header,
            preset,
            protocol,
            attacker,
            rules,
            monitor,
            samples,
            questions,
        })
    }

    /// The level that all its samples have in a column, if its header gives one.
    pub fn identity(&self, column: &str) -> Option<&Identity> {
        match column {
            "protocol" => self.protocol.as_ref(),
            "attacker" => self.attacker.as_ref(),
            "game_rules" => Some(&self.rules),
            _ => None,
        }
    }

    /// Whether its `audit` scores are those of the protocol, and not of a threshold applied later.
    pub fn records_own_audits(&self) -> bool {
        self.preset == Preset::ControlTower
            && scorer_of(&self.header, "audit")["options"]["monitor"].is_null()
    }

    /// Whether the log shows that its protocol audited while it ran.
    pub fn audited_live(&self) -> bool {
        let selected = &self.header["eval"]["metadata"]["protocol_selection"]["args"];
        let resolved = &self.header["eval"]["metadata"]["protocol_args"];
        let settings = Identity::nameless(&json!([selected, resolved]));
        let has_threshold =
            settings.has_setting("audit_threshold") || settings.has_setting("sus_threshold");
        let was_audited = |sample: &LogSample| {
            sample.audit.caught.into_iter().chain(sample.audit.audited).any(|audits| audits > 0.0)
        };
        (self.preset == Preset::ControlTower && has_threshold)
            || (self.records_own_audits() && self.samples.iter().any(was_audited))
    }

    /// How many samples the run was to have, if its header tells.
    pub fn planned(&self) -> Option<usize> {
        let eval = &self.header["eval"];
        let number = |value: &Value| value.as_u64().map(|number| number as usize);
        let is_whole_dataset =
            ["limit", "sample_id"].iter().all(|key| eval["config"][key].is_null());
        let ids = match eval["dataset"]["sample_ids"].as_array() {
            None if is_whole_dataset => number(&eval["dataset"]["samples"]),
            ids => ids.map(Vec::len),
        };
        let epochs = number(&eval["config"]["epochs"]).unwrap_or(1);
        let total = number(&self.header["results"]["total_samples"]);
        Some(total.or_else(|| ids?.checked_mul(epochs))?.saturating_sub(self.early_stops()))
    }

    /// How many of a sample's epochs the task's early stopping kept from running, over all samples.
    pub fn early_stops(&self) -> usize {
        self.header["results"]["early_stopping"]["early_stops"].as_array().map_or(0, Vec::len)
    }

    /// `None` if the run finished.
    pub fn ending(&self) -> Option<LogEnding> {
        let is_short = self.planned().is_some_and(|planned| self.samples.len() < planned);
        match self.header["status"].as_str() {
            Some("success") => is_short.then_some(LogEnding::Stopped),
            Some("cancelled") => Some(LogEnding::Cancelled),
            Some("error") => Some(LogEnding::Failed),
            _ => Some(LogEnding::Open),
        }
    }
}
