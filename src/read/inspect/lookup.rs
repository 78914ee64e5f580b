//! Paths into a header or a sample as the log has it, with notice of what a summary left out.

use std::cell::Cell;

use serde_json::{Map, Value};

use super::secrets::without_secrets;
use crate::formats::datum::Datum;
use crate::formats::inspect::Completeness;
use crate::formats::json::values::{child, datum, spelling};

const REMOVED: &str = "Key removed from summary";

/// A summary marks what it removes or cuts, but not where it collapses white space.
fn completeness_in_summary(text: &str) -> Completeness {
    if text.starts_with(REMOVED) || text.ends_with("...") {
        Completeness::Abridged
    } else if text.contains(' ') {
        Completeness::Doubtful
    } else {
        Completeness::Complete
    }
}

/// What one key of a path leads to.
fn step<'a>(value: &'a Value, key: &str) -> Vec<&'a Value> {
    if key == "*" {
        return value.as_object().into_iter().flat_map(Map::values).collect();
    }
    match key.strip_suffix("[]").and_then(|key| child(value, key)) {
        Some(Value::Array(elements)) => elements.iter().collect(),
        lone => Vec::from_iter(lone.or_else(|| child(value, key))),
    }
}

#[derive(Default)]
pub struct PathLookup {
    /// The worst that a summary may have done to a value that a path led to or through.
    pub completeness: Cell<Completeness>,
}

impl PathLookup {
    pub fn doubt(&self, completeness: Completeness) {
        self.completeness.set(self.completeness.get().max(completeness));
    }

    /// Everything that `path` leads to. `*` is every member, `[]` after a key every element,
    /// and a key may itself hold dots.
    pub fn all<'a>(&self, value: &'a Value, path: &str) -> Vec<&'a Value> {
        if let Some(text) = value.as_str() {
            self.doubt(completeness_in_summary(text));
        }
        if path.is_empty() {
            return if value.is_null() { Vec::new() } else { vec![value] };
        }
        let cuts = path.match_indices('.').map(|(at, _)| (&path[..at], &path[at + 1..]));
        let mut steps = cuts.chain([(path, "")]).rev().map(|(key, rest)| (step(value, key), rest));
        let Some((next, rest)) = steps.find(|(next, _)| !next.is_empty()) else {
            return Vec::new();
        };
        next.into_iter().flat_map(|value| self.all(value, rest)).collect()
    }

    /// The first value that any of the paths leads to.
    pub fn first<'a>(&self, value: &'a Value, paths: &[&str]) -> Option<&'a Value> {
        paths.iter().find_map(|path| self.all(value, path).into_iter().next())
    }

    /// What the path leads to. Several values are one name, joined by `+`. An object may be
    /// settings, so it loses its secrets.
    pub fn datum<'a>(&self, value: &'a Value, path: &str) -> Datum<'a> {
        match self.all(value, path)[..] {
            [only] if !only.is_object() && !only.is_array() => datum(only),
            ref all => joined(all.iter().map(|value| without_secrets(value, false))),
        }
    }
}

fn joined(values: impl Iterator<Item = Value>) -> Datum<'static> {
    let values: Vec<Value> = values.filter(|value| !value.is_null()).collect();
    match &values[..] {
        [] => Datum::Missing,
        [only] => datum(only).into_owned(),
        several => Datum::text(several.iter().map(spelling).collect::<Vec<_>>().join("+")),
    }
}

/// The first value that any of the paths leads to in a header, which is never shortened.
pub fn in_header<'a>(header: &'a Value, paths: &[&str]) -> Option<&'a Value> {
    PathLookup::default().first(header, paths)
}

/// A score as a number: `C` 1, `P` ½, `I` 0. `N` and anything else is missing.
pub fn score(value: &Value) -> Option<f64> {
    match value {
        Value::Bool(yes) => Some(f64::from(*yes)),
        Value::Number(number) => number.as_f64(),
        Value::String(text) => match &text.to_lowercase()[..] {
            "c" | "true" | "yes" => Some(1.0),
            "p" => Some(0.5),
            "i" | "false" | "no" => Some(0.0),
            number => number.parse().ok().filter(|number: &f64| !number.is_nan()),
        },
        _ => None,
    }
}

pub struct RawSample<'a> {
    pub header: &'a Value,
    pub sample: &'a Value,
    pub lookup: PathLookup,
}

impl<'a> RawSample<'a> {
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

    /// Whether any of the scorers that `is_used` picks has crashed.
    pub fn any_crashed(&self, is_used: impl Fn(&str) -> bool) -> bool {
        self.scores().any(|(scorer, score)| is_used(scorer) && has_crashed(scorer, score))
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
