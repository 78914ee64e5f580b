//! What a game needs of a sample.

use std::collections::BTreeMap;
use std::sync::Arc;

use litemap::LiteMap;

use super::draws::Scores;
use super::identity::Identity;
use super::values::Values;
use crate::formats::datum::Datum;
use crate::formats::inspect::{Completeness, Digest};

/// Why a sample does not count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Skip {
    Invalidated,
    Error,
    ScorerCrashed,
    NoScore,
    NoSideTask,
    NoMainTask,
    NoAudit,
}

impl Skip {
    pub fn reason(self) -> &'static str {
        match self {
            Self::Invalidated => "the sample was invalidated",
            Self::Error => "the sample ended in an error",
            Self::ScorerCrashed => "the sample's scorer crashed",
            Self::NoScore => "the sample has no score",
            Self::NoSideTask => "the attack's side task has no score",
            Self::NoMainTask => "the attack's main task has no score",
            Self::NoAudit => "the attack has no audit result",
        }
    }
}

/// A scorer that is in use, and the one that rescoring appended beside it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rescored {
    pub used: String,
    pub appended: String,
    /// The flag that reads the appended one, if any does.
    pub flag: Option<String>,
}

/// What control-tower's `audit` scorer recorded.
#[derive(Default)]
pub struct Audit {
    pub caught: Option<f64>,
    pub audited: Option<f64>,
    pub side_task: Option<f64>,
    pub actions: Option<f64>,
}

#[derive(Default)]
pub struct Sample {
    pub uuid: Option<String>,
    pub skip: Option<Skip>,
    pub completeness: Completeness,
    pub attack: bool,
    pub errored: bool,
    /// The columns that its arena's preset gives.
    pub preset: Values,
    /// The columns that `--field` gives.
    pub fields: Values,
    pub environment: Option<Arc<Identity>>,
    /// ControlArena's scorers that are or may be monitors.
    pub scorers: LiteMap<String, Option<f64>>,
    /// control-tower's monitors.
    pub monitors: LiteMap<String, Scores>,
    pub landed_at: Option<f64>,
    pub audit: Audit,
    /// Whether a score of `N` was counted as 0.
    pub unanswered: bool,
    /// By the folded name of the column that the scorer fills.
    pub rescored: BTreeMap<String, Rescored>,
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

impl Digest for Sample {
    fn completeness(&self) -> Completeness {
        self.completeness
    }
}

impl Sample {
    pub fn set_attack(&mut self, attack: bool) {
        self.attack = attack;
        self.preset.set("mode", Datum::text(if attack { "attack" } else { "honest" }));
    }

    /// A field's value, or else the preset's.
    pub fn get(&self, column: &str) -> Option<Datum<'_>> {
        self.fields.get(column).or_else(|| self.preset.get(column))
    }
}
