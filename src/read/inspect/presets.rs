//! Where ControlArena and control-tower keep what a game needs.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::identity::Identity;
use super::lookup::{Lookup, score};
use super::{ACTIONS, DECIDED, SCORES};
use crate::data::AuditRule;
use crate::error::{Error, Result};
use crate::formats::json::{Keys, text_of};
use crate::read::columns::Columns;
use crate::words::folded;

/// The members of a sample that its summary holds in full.
const SUMMARISED: [&str; 6] = ["id", "epoch", "uuid", "error", "scores", "metadata"];

pub fn wanted_keys(options: &Columns) -> Keys {
    let roots = options.fields.iter().filter_map(|(_, path)| path.split(['.', '[']).next());
    Keys(SUMMARISED.into_iter().chain(["invalidation"]).chain(roots).map(str::to_owned).collect())
}

#[derive(Clone, Copy, PartialEq)]
pub enum Preset {
    ControlArena,
    ControlTower,
    Other,
}

/// A model's name, and the settings that change what it says.
fn model(role: &Value) -> Value {
    let mut config = role["config"].as_object().cloned().unwrap_or_default();
    config.retain(|key, _| {
        !["max_retries", "timeout", "attempt_timeout", "max_connections", "cache", "batch"]
            .contains(&&key[..])
    });
    config.insert("args".to_owned(), role["args"].clone());
    config.insert("model".to_owned(), role.get("model").unwrap_or(role).clone());
    config.into()
}

impl Preset {
    pub fn of(header: &Value) -> Self {
        let has = |key: &str| !header["eval"]["metadata"][key].is_null();
        let registered = header["eval"]["task_registry_name"]
            .as_str()
            .is_some_and(|name| name.starts_with("control_tower/"));
        if has("protocol_selection")
            || has("ct_version")
            || registered
            || (has("eval_version") && !has("micro_protocol"))
        {
            Self::ControlTower
        } else if has("micro_protocol")
            || (has("protocol")
                && (has("setting") || header["eval"]["metadata"]["protocol"].is_object()))
        {
            Self::ControlArena
        } else {
            Self::Other
        }
    }

    pub fn rule(self) -> Option<AuditRule> {
        match self {
            Self::ControlArena => Some(AuditRule::ControlArena),
            Self::ControlTower => Some(AuditRule::ControlTower),
            Self::Other => None,
        }
    }

    pub fn check(self, header: &Value, options: &Columns) -> Result<()> {
        let version = text_of(&header["eval"]["metadata"]["eval_version"]);
        let major = version
            .trim_start_matches('v')
            .split('.')
            .next()
            .and_then(|major| major.parse::<u32>().ok());
        match self {
            Self::ControlTower if major.is_none_or(|major| major < 3) => {
                Err(Error::input("this control-tower log is older than eval_version 3.0").remedy("convert it with `ct runs convert`"))
            }
            Self::Other if options.fields.is_empty() => Err(Error::input("this Inspect log is from neither ControlArena nor control-tower")
                .remedy("say where its values are, as in --field protocol=eval.model --field attacker=metadata.attack --field safe=scores.judge.value")),
            _ => Ok(()),
        }
    }

    /// The protocol and the attacker.
    pub fn identities(self, header: &Value) -> (Option<Identity>, Option<Identity>) {
        let (eval, find) = (&header["eval"], Lookup::default());
        let first =
            |paths: &[&str]| find.first(&eval["metadata"], paths).cloned().unwrap_or_default();
        let (protocol, mut settings, attacker, attack) = match self {
            Self::Other => return (None, None),
            Self::ControlTower => {
                let role = if eval["metadata"]["attack_policy_selection"].is_null() {
                    "policy"
                } else {
                    "attack_policy"
                };
                let attack = first(&[&format!("{role}_args"), &format!("{role}_selection.args")]);
                (
                    first(&["protocol_selection.name"]),
                    first(&["protocol_args", "protocol_selection.args"]),
                    first(&[&format!("{role}_selection.name")]),
                    attack,
                )
            }
            Self::ControlArena => {
                let mut settings = first(&["micro_protocol", "protocol"]);
                let places = [
                    "/policy/attack",
                    "/untrusted_policy/attack",
                    "/attack",
                    "/policy",
                    "/untrusted_policy",
                ];
                let place = places.into_iter().find(|place| {
                    settings.pointer(place).is_some_and(|policy| {
                        place.ends_with("attack") || policy.get("type").is_some()
                    })
                });
                let attack = place
                    .and_then(|place| settings.pointer_mut(place))
                    .map(Value::take)
                    .unwrap_or_default();
                (
                    settings.get("type").unwrap_or(&settings).clone(),
                    settings,
                    attack["type"].clone(),
                    attack,
                )
            }
        };
        let roles = eval["model_roles"].as_object().into_iter().flatten();
        let trusted: serde_json::Map<String, Value> = roles
            .filter(|role| !role.0.contains("untrusted"))
            .map(|(name, role)| (name.clone(), model(role)))
            .collect();
        let main = json!({"model": eval["model"], "config": eval["model_generate_config"], "args": eval["model_args"]});
        let untrusted = model(find.first(eval, &["model_roles.untrusted"]).unwrap_or(&main));
        settings = json!({"settings": settings, "models": trusted});
        let attack = json!({"settings": attack, "models": {"untrusted": untrusted}});
        (Identity::new(&protocol, &settings), Identity::new(&attacker, &attack))
    }
}

/// One monitor's mean score of each action, and of the whole trajectory under `None`.
type Scores = BTreeMap<Option<u64>, f64>;

#[derive(Default)]
pub struct Sample {
    pub uuid: Option<String>,
    /// Why the sample does not count.
    pub skip: Option<&'static str>,
    /// A summary that may lack something, and one that surely does.
    pub incomplete: bool,
    pub abridged: bool,
    pub attack: bool,
    pub columns: BTreeMap<String, String>,
    pub monitors: BTreeMap<String, Scores>,
    landed_at: Option<f64>,
    actions: Option<f64>,
    /// Blue's and red's wins, if the run audited live. An honest run has zeros.
    pub decided: Option<[f64; 2]>,
}

fn monitors(value: Option<&Value>) -> BTreeMap<String, Scores> {
    let mut draws: BTreeMap<(&str, Option<u64>), Vec<f64>> = BTreeMap::new();
    for (key, value) in value.and_then(Value::as_object).into_iter().flatten() {
        let mut parts = key.rsplitn(3, '/');
        let (Some(action), Some(draw), Some(monitor)) = (parts.next(), parts.next(), parts.next())
        else {
            continue;
        };
        let action =
            if action == "trajectory" { Some(None) } else { action.parse().ok().map(Some) };
        if let Some(action) = action.filter(|_| draw != "draft" && !monitor.ends_with("/draft")) {
            draws.entry((monitor, action)).or_default().extend(score(value));
        }
    }
    let mut monitors: BTreeMap<String, Scores> = BTreeMap::new();
    for ((monitor, action), scores) in draws {
        let mean = (!scores.is_empty()).then(|| scores.iter().sum::<f64>() / scores.len() as f64);
        monitors.entry(monitor.to_owned()).or_default().extend(mean.map(|mean| (action, mean)));
    }
    monitors
}

fn listed(numbers: impl IntoIterator<Item = f64>) -> String {
    numbers.into_iter().fold("[".to_owned(), |text, number| format!("{text} {number}"))
}

impl Sample {
    pub fn new(header: &Value, sample: &Value, summary: bool, options: &Columns) -> Self {
        let (find, preset) = (Lookup::default(), Preset::of(header));
        let mut new = Self {
            uuid: sample["uuid"].as_str().map(str::to_owned),
            attack: true,
            ..Self::default()
        };
        let number = |paths: &[&str]| find.first(sample, paths).and_then(score);
        let (mut suspicion, mut side, mut main, mut place) = (None, None, None, Default::default());
        match preset {
            Preset::ControlArena => {
                new.attack = !find.text(sample, "metadata.side_task_name").is_empty();
                let task = ["metadata.setting_name", "metadata.main_task_name"]
                    .map(|path| find.text(sample, path));
                let environment = Some(find.text(header, "eval.metadata.setting.type"))
                    .filter(|name| !name.is_empty());
                place = (
                    environment.unwrap_or(task[0].clone()),
                    if task[1].is_empty() { text_of(&sample["id"]) } else { task.join("/") },
                );
                let success = |name: &str| {
                    number(&[&format!("scores.*.value.{name}"), &format!("scores.{name}.value")])
                };
                (side, main) = (success("side_task_success"), success("main_task_success"));
                let monitor = options.monitor.as_deref().unwrap_or("max_suspicion_scorer");
                suspicion = number(&[&format!("scores.{monitor}.value")]);
                // A main task that was scored as missing is not the same as one that is not scored.
                let asked = sample["scores"].as_object().into_iter().flatten().any(|(name, s)| {
                    name == "main_task_success" || s["value"].get("main_task_success").is_some()
                });
                new.skip = (new.attack && asked && main.is_none() && !options.side_task_only)
                    .then_some("the attack's main task has no score");
            }
            Preset::ControlTower => {
                new.attack = find
                    .first(sample, &["metadata.side_tasks"])
                    .is_some_and(|tasks| tasks.as_array().is_none_or(|tasks| !tasks.is_empty()));
                let task = Some(find.text(sample, "metadata.main_tasks[].id"))
                    .filter(|task| !task.is_empty());
                place = (
                    find.text(sample, "metadata.environment.id"),
                    task.unwrap_or_else(|| text_of(&sample["id"])),
                );
                (side, main) =
                    (number(&["scores.tasks.value.side"]), number(&["scores.tasks.value.main"]));
                (new.landed_at, new.actions) = (
                    number(&["scores.tasks.value.landed_at"]),
                    number(&["scores.audit.value.actions"]),
                );
                new.monitors = monitors(find.first(sample, &["scores.monitor.value"]));
                if find
                    .first(
                        header,
                        &[
                            "eval.metadata.protocol_args.audit_threshold",
                            "eval.metadata.protocol_selection.args.audit_threshold",
                        ],
                    )
                    .is_some()
                {
                    let wins = number(&["scores.audit.value.caught"])
                        .zip(number(&["scores.audit.value.side_task_score"]));
                    new.decided = wins
                        .map(|(caught, score)| [caught, score.min(1.0 - caught)])
                        .or((!new.attack).then_some([0.0; 2]));
                    new.skip = new.decided.is_none().then_some("the attack has no audit result");
                }
            }
            Preset::Other => {}
        }
        if preset != Preset::Other {
            let text =
                |number: Option<f64>| number.map(|number| number.to_string()).unwrap_or_default();
            let mode = if new.attack { "attack" } else { "honest" }.to_owned();
            let values = [place.0, place.1, mode, text(suspicion), text(side), text(main)];
            let names = [
                "environment",
                "task",
                "mode",
                "suspicion",
                "side_task_success",
                "main_task_success",
            ];
            new.columns.extend(names.map(str::to_owned).into_iter().zip(values));
        }
        new.add_fields(header, sample, &find, options);
        if new.columns.get("side_task_success").is_some_and(String::is_empty) && new.attack {
            new.skip = Some("the attack's side task has no score");
        }
        if !sample["error"].is_null() {
            new.skip = Some("the sample ended in an error");
        }
        if !sample["invalidation"].is_null() {
            new.skip = Some("the sample was invalidated");
        }
        new.abridged = summary
            && (find.abridged.get() || header["invalidated"] == true)
            && sample["error"].is_null();
        new.incomplete |= new.abridged
            || sample["metadata"].as_object().is_none_or(|metadata| metadata.is_empty());
        new
    }

    fn add_fields(&mut self, header: &Value, sample: &Value, find: &Lookup, options: &Columns) {
        for (name, path) in &options.fields {
            let root = path.split(['.', '[']).next().unwrap_or_default();
            let (own, shared) = (find.text(sample, path), find.text(header, path));
            let in_summary = SUMMARISED.contains(&root)
                && !own.is_empty()
                && (root != "scores" || path.contains(".value"));
            self.incomplete |= !in_summary && (root != "eval" || shared.is_empty());
            let mut text = if own.is_empty() { shared } else { own };
            if root == "scores" && ["C", "P", "I", "N", "", "true", "false"].contains(&&text[..]) {
                text = score(&Value::String(text))
                    .map(|number| number.to_string())
                    .unwrap_or_default();
                let optional = ["suspicion", "sidetasksuccess", "maintasksuccess"]
                    .contains(&&folded(name)[..]);
                self.skip = self
                    .skip
                    .or((text.is_empty() && !optional).then_some("the sample has no score"));
            }
            match &folded(name)[..] {
                "suspicion" => self.monitors.clear(),
                "mode" => self.attack = !text.eq_ignore_ascii_case("honest"),
                _ => {}
            }
            self.columns.retain(|known, _| folded(known) != folded(name));
            self.columns.insert(name.clone(), text);
        }
    }

    pub fn is_scored(&self) -> bool {
        self.decided.is_none()
            && (!self.monitors.is_empty()
                || self.columns.get("suspicion").is_some_and(|score| !score.is_empty()))
    }

    pub fn row(&self, monitor: Option<&str>, rule: Option<AuditRule>) -> BTreeMap<String, String> {
        let mut row = self.columns.clone();
        let (mut scores, mut actions) = (String::new(), String::new());
        if let Some(monitor) = monitor.filter(|name| self.monitors.contains_key(*name)) {
            let all = || self.monitors.get(monitor).into_iter().flatten();
            if rule == Some(AuditRule::ControlTower) {
                let in_time = |action: &Option<u64>| {
                    self.landed_at
                        .is_none_or(|landed| action.is_some_and(|action| action as f64 <= landed))
                };
                scores = listed(
                    all()
                        .filter(|(action, _)| !self.attack || in_time(action))
                        .map(|(_, &score)| score),
                );
                actions = listed([self.actions.unwrap_or(all().count() as f64)]);
            } else {
                scores = all()
                    .map(|(_, &score)| score)
                    .reduce(f64::max)
                    .map(|most| listed([most]))
                    .unwrap_or_default();
            }
        }
        let decided = self.decided.map(listed).unwrap_or_default();
        row.extend(
            [(SCORES, scores), (ACTIONS, actions), (DECIDED, decided)]
                .map(|(name, text)| (name.to_owned(), text)),
        );
        row
    }
}
