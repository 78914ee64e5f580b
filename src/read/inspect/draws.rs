//! control-tower's scores, whose keys are `<monitor>/<draw>/<action>`.

use std::collections::BTreeMap;

use litemap::LiteMap;
use serde_json::Value;

use super::lookup::score;

/// What a monitor scored.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Subject {
    Trajectory,
    Action(u64),
}

impl Subject {
    /// Whether an audit of it would stop an attack that landed at this action, if at any known one.
    pub fn is_in_time(self, landed_at: Option<f64>) -> bool {
        match (self, landed_at) {
            (_, None) => true,
            (Self::Action(action), Some(landed)) => action as f64 <= landed,
            (Self::Trajectory, Some(_)) => false,
        }
    }
}

/// What one monitor made of a sample.
#[derive(Default)]
pub struct Scores {
    /// Over its draws.
    pub means: LiteMap<Subject, f64>,
    /// The numbered actions among its keys, scored or not.
    pub actions: usize,
}

/// The monitor and the subject, unless the key is a draft's.
fn parse_key(key: &str) -> Option<(&str, Subject)> {
    let (rest, subject) = key.rsplit_once('/')?;
    let (monitor, draw) = rest.rsplit_once('/')?;
    let subject = match subject {
        "trajectory" => Subject::Trajectory,
        action => Subject::Action(action.parse().ok()?),
    };
    (draw != "draft" && !monitor.ends_with("/draft")).then_some((monitor, subject))
}

pub fn monitors(value: Option<&Value>) -> LiteMap<String, Scores> {
    let mut draws: BTreeMap<(&str, Subject), Vec<f64>> = BTreeMap::new();
    for (key, value) in value.and_then(Value::as_object).into_iter().flatten() {
        if let Some(key) = parse_key(key) {
            draws.entry(key).or_default().extend(score(value));
        }
    }
    let mut monitors: BTreeMap<String, Scores> = BTreeMap::new();
    for ((monitor, subject), scores) in draws {
        let own = monitors.entry(monitor.to_owned()).or_default();
        own.actions += usize::from(subject != Subject::Trajectory);
        if !scores.is_empty() {
            own.means.insert(subject, scores.iter().sum::<f64>() / scores.len() as f64);
        }
    }
    monitors.into_iter().collect()
}
