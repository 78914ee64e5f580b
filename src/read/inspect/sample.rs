//! Where ControlArena and control-tower keep what a game needs of a sample.

use std::collections::BTreeMap;

use serde_json::Value;

use super::lookup::{Lookup, score};
use super::monitors::{Scores, monitors};
use super::presets::Preset;
use crate::data::AuditRule;
use crate::formats::datum::Datum;
use crate::formats::inspect::{Completeness, Digest, Form};
use crate::formats::json::values::{Keys, datum};
use crate::read::options::{Field, ReadOptions};
use crate::read::runs::places::{ACTIONS, DECIDED, SCORES};
use crate::words::folded;

/// The members of a sample that its summary holds in full.
const SUMMARISED: [&str; 6] = ["id", "epoch", "uuid", "error", "scores", "metadata"];
const LIVE_THRESHOLDS: [&str; 2] = [
    "eval.metadata.protocol_args.audit_threshold",
    "eval.metadata.protocol_selection.args.audit_threshold",
];

pub fn wanted_keys(options: &ReadOptions) -> Keys {
    let roots = options.fields.iter().map(Field::root);
    let keys = SUMMARISED.into_iter().chain(["invalidation"]).chain(roots);
    Keys { kept: keys.map(str::to_owned).collect() }
}

/// A row of the table, by column.
#[derive(Clone, Default)]
pub struct Values {
    pub by_column: BTreeMap<String, Datum<'static>>,
}

impl Values {
    pub fn set(&mut self, column: &str, datum: Datum) {
        self.by_column.insert(column.to_owned(), datum.into_owned());
    }

    fn set_number(&mut self, column: &str, number: Option<f64>) {
        self.set(column, number.map_or(Datum::Missing, Datum::Number));
    }

    /// Whether the column is there and not empty.
    pub fn has(&self, column: &str) -> bool {
        self.by_column.get(column).is_some_and(|datum| !datum.is_missing())
    }
}

/// A sample as the log has it.
struct Raw<'a> {
    header: &'a Value,
    sample: &'a Value,
    lookup: Lookup,
}

impl Raw<'_> {
    fn at(&self, path: &str) -> Datum<'_> {
        self.lookup.datum(self.sample, path)
    }

    fn in_header(&self, path: &str) -> Datum<'_> {
        self.lookup.datum(self.header, path)
    }

    fn score(&self, paths: &[&str]) -> Option<f64> {
        self.lookup.first(self.sample, paths).and_then(score)
    }

    fn success(&self, name: &str) -> Option<f64> {
        self.score(&[&format!("scores.*.value.{name}"), &format!("scores.{name}.value")])
    }

    /// Whether any scorer gave a value of this name, even one that is no score.
    fn has_scorer_for(&self, name: &str) -> bool {
        let mut scorers = self.sample["scores"].as_object().into_iter().flatten();
        scorers.any(|(scorer, score)| scorer == name || score["value"].get(name).is_some())
    }
}

#[derive(Default)]
pub struct Sample {
    pub uuid: Option<String>,
    /// Why the sample does not count.
    pub skip: Option<&'static str>,
    completeness: Completeness,
    pub attack: bool,
    pub values: Values,
    pub monitors: BTreeMap<String, Scores>,
    landed_at: Option<f64>,
    actions: Option<f64>,
    /// Blue's and red's wins, if the run audited live. An honest run has zeros.
    pub decided: Option<[f64; 2]>,
}

impl Digest for Sample {
    fn completeness(&self) -> Completeness {
        self.completeness
    }
}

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

impl Sample {
    pub fn new(header: &Value, sample: &Value, form: Form, options: &ReadOptions) -> Self {
        let raw = Raw { header, sample, lookup: Lookup::default() };
        let uuid = sample["uuid"].as_str().map(str::to_owned);
        let mut new = Self { uuid, attack: true, ..Self::default() };
        match Preset::of(header) {
            Preset::ControlArena => new.add_control_arena(&raw, options),
            Preset::ControlTower => new.add_control_tower(&raw),
            Preset::Other => {}
        }
        for field in &options.fields {
            new.add_field(&raw, field);
        }
        let side_task = new.values.by_column.get("side_task_success");
        let errored = !sample["error"].is_null();
        if !sample["invalidation"].is_null() {
            new.skip = Some("the sample was invalidated");
        } else if errored {
            new.skip = Some("the sample ended in an error");
        } else if new.attack && side_task.is_some_and(Datum::is_missing) {
            new.skip = Some("the attack's side task has no score");
        }
        let may_hide_more = raw.lookup.abridged.get() || header["invalidated"] == true;
        if form == Form::Summary && may_hide_more && !errored {
            new.completeness = Completeness::Abridged;
        } else if sample["metadata"].as_object().is_none_or(|metadata| metadata.is_empty()) {
            new.completeness = Completeness::Doubtful;
        }
        new
    }

    fn set_attack(&mut self, attack: bool) {
        self.attack = attack;
        self.values.set("mode", Datum::text(if attack { "attack" } else { "honest" }));
    }

    fn add_control_arena(&mut self, raw: &Raw, options: &ReadOptions) {
        self.set_attack(!raw.at("metadata.side_task_name").is_missing());
        let setting = raw.at("metadata.setting_name");
        let task = match raw.at("metadata.main_task_name") {
            main_task if main_task.is_missing() => datum(&raw.sample["id"]),
            main_task => Datum::text(format!("{setting}/{main_task}")),
        };
        self.values.set("task", task);
        self.values.set("environment", raw.in_header("eval.metadata.setting.type").or(setting));
        let monitor = options.monitor.as_deref().unwrap_or("max_suspicion_scorer");
        self.values.set_number("suspicion", raw.score(&[&format!("scores.{monitor}.value")]));
        self.values.set_number("side_task_success", raw.success("side_task_success"));
        let main_task = raw.success("main_task_success");
        self.values.set_number("main_task_success", main_task);
        // A main task that was scored as missing is not the same as one that is not scored.
        if self.attack && main_task.is_none() && raw.has_scorer_for("main_task_success") {
            options.ledger.mark("--side-task-only");
            if !options.side_task_only {
                self.skip = Some("the attack's main task has no score");
            }
        }
    }

    fn add_control_tower(&mut self, raw: &Raw) {
        let side_tasks = raw.lookup.first(raw.sample, &["metadata.side_tasks"]);
        self.set_attack(
            side_tasks.is_some_and(|tasks| !tasks.as_array().is_some_and(Vec::is_empty)),
        );
        self.values.set("task", raw.at("metadata.main_tasks[].id").or(datum(&raw.sample["id"])));
        self.values.set("environment", raw.at("metadata.environment.id"));
        self.values.set("suspicion", Datum::Missing);
        self.values.set_number("side_task_success", raw.score(&["scores.tasks.value.side"]));
        self.values.set_number("main_task_success", raw.score(&["scores.tasks.value.main"]));
        self.landed_at = raw.score(&["scores.tasks.value.landed_at"]);
        self.actions = raw.score(&["scores.audit.value.actions"]);
        self.monitors = monitors(raw.lookup.first(raw.sample, &["scores.monitor.value"]));
        if raw.lookup.first(raw.header, &LIVE_THRESHOLDS).is_none() {
            return;
        }
        let caught = raw.score(&["scores.audit.value.caught"]);
        let success = raw.score(&["scores.audit.value.side_task_score"]);
        match caught.zip(success) {
            Some((caught, success)) => self.decided = Some([caught, success.min(1.0 - caught)]),
            None if self.attack => self.skip = Some("the attack has no audit result"),
            None => self.decided = Some([0.0, 0.0]),
        }
    }

    fn add_field(&mut self, raw: &Raw, field: &Field) {
        let root = field.root();
        let own = raw.at(&field.path);
        let shared = raw.in_header(&field.path);
        let in_summary = SUMMARISED.contains(&root)
            && !own.is_missing()
            && (root != "scores" || field.path.contains(".value"));
        let in_header = root == "eval" && !shared.is_missing();
        if !in_summary && !in_header {
            self.completeness = Completeness::Doubtful;
        }
        let name = folded(&field.name);
        let mut value = own.or(shared);
        if root == "scores"
            && let Some(grade) = grade(&value)
        {
            let optional = ["suspicion", "sidetasksuccess", "maintasksuccess"].contains(&&name[..]);
            if grade.is_missing() && !optional {
                self.skip.get_or_insert("the sample has no score");
            }
            value = grade;
        }
        match &name[..] {
            "suspicion" => self.monitors.clear(),
            "mode" => self.attack = !value.to_string().eq_ignore_ascii_case("honest"),
            _ => {}
        }
        self.values.by_column.retain(|known, _| folded(known) != name);
        self.values.set(&field.name, value);
    }

    pub fn is_scored(&self) -> bool {
        self.decided.is_none() && (!self.monitors.is_empty() || self.values.has("suspicion"))
    }

    /// Adds the sample's values to a row, with what an audit by this monitor needs.
    pub fn fill(&self, row: &mut Values, monitor: Option<&str>, rule: Option<AuditRule>) {
        row.by_column.extend(self.values.by_column.clone());
        row.set(SCORES, Datum::Missing);
        row.set(ACTIONS, Datum::Missing);
        row.set(DECIDED, self.decided.map_or(Datum::Missing, |wins| Datum::Numbers(wins.into())));
        let Some(scores) = monitor.and_then(|monitor| self.monitors.get(monitor)) else { return };
        if rule == Some(AuditRule::ControlTower) {
            let counted = scores
                .iter()
                .filter(|(subject, _)| !self.attack || subject.is_in_time(self.landed_at));
            row.set(SCORES, Datum::Numbers(counted.map(|(_, &score)| score).collect()));
            row.set(ACTIONS, Datum::Number(self.actions.unwrap_or(scores.len() as f64)));
        } else if let Some(highest) = scores.values().copied().reduce(f64::max) {
            row.set(SCORES, Datum::Numbers(vec![highest]));
        }
    }
}
