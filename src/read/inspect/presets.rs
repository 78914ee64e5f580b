//! Which arena wrote a log, and where its header keeps the protocol, the attacker and the rules of
//! their game.

use serde_json::{Map, Value, json};

use super::identity::Identity;
use super::lookup::{PathLookup, in_header};
use crate::data::AuditRule;
use crate::formats::json::values::spelling;
use crate::message::Result;
use crate::message::topics::logs::LogError;
use crate::message::words::folded;
use crate::read::options::{Field, ReadOptions};
use crate::read::outcome::find::usual_names;

#[derive(Clone, Copy, PartialEq)]
pub enum Preset {
    ControlArena,
    ControlTower,
    Other,
}

fn major_version(header: &Value) -> Option<u32> {
    let version = spelling(&header["eval"]["metadata"]["eval_version"]);
    version.trim_start_matches('v').split('.').next()?.parse().ok()
}

impl Preset {
    pub fn of(header: &Value) -> Self {
        let metadata = &header["eval"]["metadata"];
        let has = |key: &str| !metadata[key].is_null();
        let registered = header["eval"]["task_registry_name"]
            .as_str()
            .is_some_and(|name| name.starts_with("control_tower/"));
        let versioned = has("ct_version") || (has("eval_version") && !has("micro_protocol"));
        let old_protocol = has("protocol") && (has("setting") || metadata["protocol"].is_object());
        if has("protocol_selection") || registered || versioned {
            Self::ControlTower
        } else if has("micro_protocol") || old_protocol {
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

    pub fn check(self, header: &Value, options: &ReadOptions) -> Result<()> {
        match self {
            Self::ControlTower if major_version(header).is_none_or(|major| major < 3) => {
                Err(LogError::TowerLogTooOld.into())
            }
            Self::ControlTower if major_version(header) != Some(3) => {
                let version = spelling(&header["eval"]["metadata"]["eval_version"]);
                Err(LogError::TowerLogTooNew { version }.into())
            }
            Self::Other if options.fields.is_empty() => Err(LogError::LogOfNoArena.into()),
            _ => Ok(()),
        }
    }
}

impl ReadOptions {
    pub(super) fn has_field(&self, column: &str) -> bool {
        self.fields.iter().any(|field| folded(&field.name) == folded(column))
    }

    /// The fields from which who won is read. If no field of a plain log is named so, any score may be.
    pub(super) fn outcome_fields(&self, preset: Preset) -> Vec<&Field> {
        let given = self.outcomes().map(|(_, text)| text);
        let tested = given.filter_map(|test| test.split(['=', '!', '<', '>']).next());
        let all = tested.chain(usual_names()).chain(["side_task_success"]);
        let names: Vec<String> = all.map(folded).collect();
        let named = self.fields.iter().filter(|field| names.contains(&folded(&field.name)));
        let mut fields: Vec<&Field> = named.collect();
        if fields.is_empty() && preset == Preset::Other {
            fields.extend(self.fields.iter().filter(|field| field.root() == "scores"));
        }
        fields
    }

    /// What `--monitor` may name: one monitor, or a list with one for each protocol.
    pub(super) fn monitors(&self) -> Vec<&str> {
        let given = self.monitor.as_deref();
        let listed = given.into_iter().flat_map(|list| list.split(',').map(str::trim));
        given.into_iter().chain(listed).collect()
    }
}

/// The parameters of ControlArena's solver that are rules of the game.
const ARENA_RULES: [&str; 3] = ["max_steps", "scaffold", "system_prompt"];
/// The members of `eval.config` that are rules of the game in any log.
const CONFIG_RULES: [&str; 7] = [
    "message_limit",
    "token_limit",
    "turn_limit",
    "time_limit",
    "working_limit",
    "cost_limit",
    "approval",
];

/// A protocol or an attack policy, apart from its models.
struct Policy {
    name: Value,
    settings: Value,
}

impl Policy {
    fn identity(self, models: Value, scorer: Value) -> Option<Identity> {
        let parts = json!({"settings": self.settings, "models": models, "scorer": scorer});
        Identity::new(&self.name, &parts)
    }
}

fn first(metadata: &Value, paths: &[&str]) -> Value {
    in_header(metadata, paths).cloned().unwrap_or_default()
}

fn tower_policy(metadata: &Value, role: &str) -> Policy {
    Policy {
        name: first(metadata, &[&format!("{role}_selection.name")]),
        settings: first(metadata, &[&format!("{role}_args"), &format!("{role}_selection.args")]),
    }
}

/// The policies and protocols that a ControlArena protocol runs inside itself, with their keys.
fn wrapped(protocol: &Value) -> impl Iterator<Item = (&String, &Value)> {
    let members = protocol.as_object().into_iter().flatten();
    members.filter(|(key, _)| {
        ["policy", "untrusted_policy", "inner"].contains(&&key[..]) || key.ends_with("protocol")
    })
}

/// A JSON pointer to the `attack` of the innermost protocol or policy that has one.
fn attack_place(protocol: &Value) -> Option<String> {
    let deeper =
        wrapped(protocol).find_map(|(key, inner)| Some(format!("/{key}{}", attack_place(inner)?)));
    deeper.or_else(|| protocol.get("attack").map(|_| "/attack".to_owned()))
}

/// A JSON pointer to the innermost policy that has a type.
fn policy_place(protocol: &Value) -> Option<String> {
    wrapped(protocol).find_map(|(key, inner)| match policy_place(inner) {
        Some(deeper) => Some(format!("/{key}{deeper}")),
        None => (key.ends_with("policy") && inner.get("type").is_some()).then(|| format!("/{key}")),
    })
}

/// Takes the attack policy out of a ControlArena protocol's settings.
fn take_attack(settings: &mut Value) -> Policy {
    let places: Vec<String> =
        attack_place(settings).into_iter().chain(policy_place(settings)).collect();
    let name = places.iter().find_map(|place| settings.pointer(place)?.get("type")).cloned();
    let attack = places.first().and_then(|place| settings.pointer_mut(place)).map(Value::take);
    Policy { name: name.unwrap_or_default(), settings: attack.unwrap_or_default() }
}

/// A model's name, and its settings.
fn model(role: &Value) -> Value {
    let mut config = role["config"].as_object().cloned().unwrap_or_default();
    config.insert("args".to_owned(), role["args"].clone());
    config.insert("model".to_owned(), role.get("model").unwrap_or(role).clone());
    config.into()
}

fn trusted_models(eval: &Value) -> Value {
    let roles = eval["model_roles"].as_object().into_iter().flatten();
    let trusted = roles.filter(|(name, _)| !name.contains("untrusted"));
    trusted.map(|(name, role)| (name.clone(), model(role))).collect::<Map<_, _>>().into()
}

fn untrusted_model(eval: &Value) -> Value {
    let main = json!({
        "model": eval["model"],
        "config": eval["model_generate_config"],
        "args": eval["model_args"],
    });
    let role = in_header(eval, &["model_roles.untrusted"]);
    json!({"untrusted": model(role.unwrap_or(&main))})
}

/// Adds a solver's parameters, and then those of the solvers that it wraps, at any depth.
fn add_solver<'a>(solver: &'a Value, all: &mut Vec<&'a Value>) {
    all.push(&solver["params"]);
    for (key, value) in solver["params"].as_object().into_iter().flatten() {
        let listed = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        for inner in listed.iter().filter(|inner| key == "inner" || inner["type"] == "solver") {
            add_solver(inner, all);
        }
    }
}

fn solver_rules(header: &Value) -> Value {
    let mut all = Vec::new();
    for solver in PathLookup::default().all(header, "plan.steps[]") {
        add_solver(solver, &mut all);
    }
    let mut rules = Map::new();
    for name in ARENA_RULES {
        let given = all.iter().map(|params| &params[name]).filter(|value| !value.is_null());
        let mut values: Vec<Value> = given.cloned().collect();
        values.dedup();
        let rule = if values.len() == 1 { values.remove(0) } else { values.into() };
        rules.insert(name.to_owned(), rule);
    }
    rules.into()
}

pub fn game_rules(header: &Value, preset: Preset) -> Identity {
    let rules = match preset {
        Preset::ControlTower => header["eval"]["metadata"]["white"].clone(),
        Preset::ControlArena => solver_rules(header),
        Preset::Other => Value::Null,
    };
    let config = &header["eval"]["config"];
    let limits = Map::from_iter(CONFIG_RULES.map(|name| (name.to_owned(), config[name].clone())));
    Identity::nameless(&json!({"rules": rules, "config": limits}))
}

/// The protocol and the attacker. `scorer` is the one whose scores are audited, with its options.
pub fn players(header: &Value, preset: Preset, scorer: Value) -> [Option<Identity>; 2] {
    let eval = &header["eval"];
    let metadata = &eval["metadata"];
    let (protocol, attack) = match preset {
        Preset::Other => return [None, None],
        Preset::ControlTower => {
            let has_own_role = !metadata["attack_policy_selection"].is_null();
            let role = if has_own_role { "attack_policy" } else { "policy" };
            (tower_policy(metadata, "protocol"), tower_policy(metadata, role))
        }
        Preset::ControlArena => {
            let mut settings = first(metadata, &["micro_protocol", "protocol"]);
            let attack = take_attack(&mut settings);
            (Policy { name: settings.get("type").unwrap_or(&settings).clone(), settings }, attack)
        }
    };
    let protocol = protocol.identity(trusted_models(eval), scorer);
    [protocol, attack.identity(untrusted_model(eval), Value::Null)]
}
