//! A sample as the log has it.

use serde_json::Value;

use super::lookup::{Lookup, score};
use crate::formats::datum::Datum;

pub struct Raw<'a> {
    pub header: &'a Value,
    pub sample: &'a Value,
    pub lookup: Lookup,
}

impl<'a> Raw<'a> {
    pub fn at(&self, path: &str) -> Datum<'a> {
        self.lookup.datum(self.sample, path)
    }

    pub fn value(&self, path: &str) -> Option<&'a Value> {
        self.lookup.first(self.sample, &[path])
    }

    pub fn score(&self, path: &str) -> Option<f64> {
        self.value(path).and_then(score)
    }

    /// Each scorer's name and score.
    pub fn scores(&self) -> impl Iterator<Item = (&'a String, &'a Value)> + use<'a> {
        self.value("scores").and_then(Value::as_object).into_iter().flatten()
    }

    /// The last scorer that rescoring appended beside this one, as `judge1` beside `judge`.
    pub fn appended_to(&self, scorer: &str) -> Option<&'a String> {
        let number = |name: &str| name.strip_prefix(scorer)?.parse::<u32>().ok();
        let namesakes = self.scores().map(|(name, _)| name).filter(|name| number(name).is_some());
        namesakes.max_by_key(|name| number(name))
    }
}

/// Whether a score stands for a scorer that crashed, and not for a task that failed.
pub fn has_crashed(scorer: &str, score_of_scorer: &Value) -> bool {
    let value = &score_of_scorer["value"];
    let success = if scorer == "scorer_success" { value } else { &value["scorer_success"] };
    let reason = score_of_scorer["reason"].as_str();
    matches!(reason, Some("scorer_error" | "scorer_timeout")) || score(success) == Some(0.0)
}
