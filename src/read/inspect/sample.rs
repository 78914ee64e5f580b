//! What a game needs of a sample.

use std::collections::BTreeMap;
use std::sync::Arc;

use litemap::LiteMap;
use serde_json::Value;

use super::identity::Identity;
use super::lookup::score;
use crate::formats::datum::Datum;
use crate::message::topics::logs::LogNote;
use crate::message::topics::rows::SampleSkip;
use crate::message::words::folded;
use crate::message::{Flag, Note};

/// What control-tower's `audit` scorer recorded.
#[derive(Default)]
pub struct RecordedAudit {
    pub caught: Option<f64>,
    pub audited: Option<f64>,
    pub side_task: Option<f64>,
    pub actions: Option<f64>,
}

#[derive(Default)]
pub struct LogSample {
    pub uuid: Option<String>,
    /// Its id and epoch, which a retry keeps.
    pub place: String,
    /// Why an honest run is skipped, or an attack is unjudged unless it is a breach.
    pub flaw: Option<SampleSkip>,
    /// Whether the flaw leaves no verdict at all, not even a breach.
    pub is_void: bool,
    pub attack: bool,
    pub errored: bool,
    /// The kind of limit that cut it off, such as `message`.
    pub limit: Option<Box<str>>,
    /// The columns that its arena's preset gives.
    pub preset: SampleColumns,
    /// The columns that `--field` gives.
    pub fields: SampleColumns,
    pub environment: Option<Arc<Identity>>,
    /// ControlArena's scorers that are or may be monitors.
    pub scorers: LiteMap<String, Option<f64>>,
    /// control-tower's monitors.
    pub monitors: LiteMap<String, MonitorScores>,
    pub landed_at: Option<f64>,
    pub audit: RecordedAudit,
    /// A question on each scorer that was run again, by the folded name of the column that it fills.
    pub rescored: LiteMap<String, Note>,
    pub scoring: Scoring,
}

/// What tells one copy of a sample from another.
#[derive(Default)]
pub struct Scoring {
    pub scorers: usize,
    /// The length of the scores' histories, which a summary does not show.
    pub edits: usize,
    /// A hash of the scores' values.
    pub values: u64,
}

impl LogSample {
    pub fn set_attack(&mut self, attack: bool) {
        self.attack = attack;
        self.preset.set("mode", Datum::text(if attack { "attack" } else { "honest" }));
    }

    /// Keeps the first flaw in the order of their kinds, which puts causes before effects.
    pub fn add_flaw(&mut self, flaw: SampleSkip) {
        self.flaw = Some(self.flaw.map_or(flaw, |known| known.min(flaw)));
    }

    pub fn lose_verdict(&mut self, flaw: SampleSkip) {
        self.add_flaw(flaw);
        self.is_void = true;
    }

    /// Rescoring has `appended` a scorer beside the one that is `used`. A `flag` would read it.
    pub fn add_rescored(&mut self, column: &str, used: &str, appended: &str, flag: Option<Flag>) {
        let (used, appended) = (used.to_owned(), appended.to_owned());
        self.rescored
            .insert(folded(column), LogNote::ScorerAppended { used, appended, flag }.into());
    }

    /// A field's value, or else the preset's.
    pub fn get(&self, column: &str) -> Option<Datum<'_>> {
        self.fields.get(column).or_else(|| self.preset.get(column))
    }
}

/// What a monitor scored.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum ScoreTarget {
    Trajectory,
    Action(u64),
}

impl ScoreTarget {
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
pub struct MonitorScores {
    /// Over its draws.
    pub means: LiteMap<ScoreTarget, f64>,
    /// The numbered actions among its keys, scored or not.
    pub actions: usize,
}

/// The monitor and the subject, unless the key is a draft's.
fn parse_key(key: &str) -> Option<(&str, ScoreTarget)> {
    let (rest, subject) = key.rsplit_once('/')?;
    let (monitor, draw) = rest.rsplit_once('/')?;
    let subject = match subject {
        "trajectory" => ScoreTarget::Trajectory,
        action => ScoreTarget::Action(action.parse().ok()?),
    };
    (draw != "draft" && !monitor.ends_with("/draft")).then_some((monitor, subject))
}

/// From control-tower's scores, whose keys are `<monitor>/<draw>/<action>`.
pub fn monitors(value: Option<&Value>) -> LiteMap<String, MonitorScores> {
    let mut draws: BTreeMap<(&str, ScoreTarget), Vec<f64>> = BTreeMap::new();
    for (key, value) in value.and_then(Value::as_object).into_iter().flatten() {
        if let Some(key) = parse_key(key) {
            draws.entry(key).or_default().extend(score(value));
        }
    }
    let mut monitors: BTreeMap<String, MonitorScores> = BTreeMap::new();
    for ((monitor, subject), scores) in draws {
        let own = monitors.entry(monitor.to_owned()).or_default();
        own.actions += usize::from(subject != ScoreTarget::Trajectory);
        if !scores.is_empty() {
            own.means.insert(subject, scores.iter().sum::<f64>() / scores.len() as f64);
        }
    }
    monitors.into_iter().collect()
}

/// No text holds this byte, so it can end a name.
const END_OF_NAME: u8 = 0xfe;

/// A row of the logs' table. There is one for every sample, so it is a single run of bytes.
///
/// For each column: its name, the length of its value in four bytes, and the value.
#[derive(Clone, Debug, Default)]
pub struct SampleColumns(Box<[u8]>);

fn push(bytes: &mut Vec<u8>, column: &str, value: &[u8]) {
    bytes.extend(column.bytes().chain([END_OF_NAME]));
    bytes.extend((value.len() as u32).to_le_bytes());
    bytes.extend(value);
}

impl SampleColumns {
    fn entries(&self) -> impl Iterator<Item = (&str, &[u8])> {
        let mut rest = &self.0[..];
        std::iter::from_fn(move || {
            let (name, after) = rest.split_at(rest.iter().position(|&byte| byte == END_OF_NAME)?);
            let (length, after) = after[1..].split_first_chunk()?;
            let value;
            (value, rest) = after.split_at(u32::from_le_bytes(*length) as usize);
            Some((str::from_utf8(name).ok()?, value))
        })
    }

    pub fn columns(&self) -> impl Iterator<Item = &str> {
        self.entries().map(|(column, _)| column)
    }

    fn set_in_place_of(&mut self, column: &str, datum: &Datum, is_replaced: impl Fn(&str) -> bool) {
        let mut value = Vec::new();
        datum.encode(&mut value);
        let mut bytes = Vec::with_capacity(self.0.len() + column.len() + value.len() + 5);
        for (known, value) in self.entries().filter(|(known, _)| !is_replaced(known)) {
            push(&mut bytes, known, value);
        }
        push(&mut bytes, column, &value);
        self.0 = bytes.into();
    }

    pub fn set(&mut self, column: &str, datum: Datum) {
        self.set_in_place_of(column, &datum, |known| known == column);
    }

    pub fn set_number(&mut self, column: &str, number: Option<f64>) {
        self.set(column, number.map_or(Datum::Missing, Datum::Number));
    }

    /// Sets a column, in place of any whose name differs only in case or punctuation.
    pub fn replace(&mut self, column: &str, datum: Datum) {
        let name = folded(column);
        self.set_in_place_of(column, &datum, |known| folded(known) == name);
    }

    /// The value of the column of this very name.
    pub fn exactly(&self, column: &str) -> Option<Datum<'_>> {
        self.entries().find(|(known, _)| *known == column).map(|(_, value)| Datum::decode(value))
    }

    /// A column's value, whatever the case or punctuation of its name.
    pub fn get(&self, column: &str) -> Option<Datum<'_>> {
        self.exactly(column).or_else(|| {
            let name = folded(column);
            let alike = self.entries().filter(|(known, _)| folded(known) == name);
            alike.min().map(|(_, value)| Datum::decode(value))
        })
    }

    /// Whether the column is there and not empty.
    pub fn has(&self, column: &str) -> bool {
        self.get(column).is_some_and(|datum| !datum.is_missing())
    }

    /// The column's value as a name, which may be empty.
    pub fn name(&self, column: &str) -> String {
        self.get(column).map(|datum| datum.name()).unwrap_or_default()
    }
}
