//! Where each arena's header keeps the protocol and the attacker.

use serde_json::{Map, Value, json};

use super::identity::Identity;
use super::lookup::Lookup;
use super::presets::Preset;

/// They do not change what a model says.
const NO_SETTINGS: [&str; 6] =
    ["max_retries", "timeout", "attempt_timeout", "max_connections", "cache", "batch"];
/// Where ControlArena's protocols hold their attack policy.
const ATTACK_POLICIES: [&str; 5] =
    ["/policy/attack", "/untrusted_policy/attack", "/attack", "/policy", "/untrusted_policy"];

#[derive(Default)]
pub struct Players {
    pub protocol: Option<Identity>,
    pub attacker: Option<Identity>,
}

/// A protocol or an attack policy, apart from its models.
struct Policy {
    name: Value,
    settings: Value,
}

impl Policy {
    fn identity(self, models: Value) -> Option<Identity> {
        Identity::new(&self.name, &json!({"settings": self.settings, "models": models}))
    }
}

fn first(metadata: &Value, paths: &[&str]) -> Value {
    Lookup::default().first(metadata, paths).cloned().unwrap_or_default()
}

fn tower_policy(metadata: &Value, role: &str) -> Policy {
    Policy {
        name: first(metadata, &[&format!("{role}_selection.name")]),
        settings: first(metadata, &[&format!("{role}_args"), &format!("{role}_selection.args")]),
    }
}

/// Takes the attack policy out of a ControlArena protocol's settings.
fn take_attack(settings: &mut Value) -> Policy {
    let holds_attack = |place: &&str| {
        let policy = settings.pointer(place);
        policy.is_some_and(|policy| place.ends_with("attack") || policy.get("type").is_some())
    };
    let place = ATTACK_POLICIES.into_iter().find(holds_attack);
    let attack = place.and_then(|place| settings.pointer_mut(place)).map(Value::take);
    let attack = attack.unwrap_or_default();
    Policy { name: attack["type"].clone(), settings: attack }
}

/// A model's name, and the settings that change what it says.
fn model(role: &Value) -> Value {
    let mut config = role["config"].as_object().cloned().unwrap_or_default();
    config.retain(|key, _| !NO_SETTINGS.contains(&&key[..]));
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
    let role = Lookup::default().first(eval, &["model_roles.untrusted"]);
    json!({"untrusted": model(role.unwrap_or(&main))})
}

impl Players {
    pub fn of(header: &Value, preset: Preset) -> Self {
        let eval = &header["eval"];
        let metadata = &eval["metadata"];
        let protocol;
        let attack;
        match preset {
            Preset::Other => return Self::default(),
            Preset::ControlTower => {
                let has_own_role = !metadata["attack_policy_selection"].is_null();
                protocol = tower_policy(metadata, "protocol");
                attack =
                    tower_policy(metadata, if has_own_role { "attack_policy" } else { "policy" });
            }
            Preset::ControlArena => {
                let mut settings = first(metadata, &["micro_protocol", "protocol"]);
                attack = take_attack(&mut settings);
                protocol =
                    Policy { name: settings.get("type").unwrap_or(&settings).clone(), settings };
            }
        }
        Self {
            protocol: protocol.identity(trusted_models(eval)),
            attacker: attack.identity(untrusted_model(eval)),
        }
    }
}
