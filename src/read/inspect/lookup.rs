//! Paths into a header or a sample, with notice of values that a summary left out.

use std::cell::Cell;

use serde_json::Value;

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
        return value.as_object().into_iter().flat_map(|members| members.values()).collect();
    }
    match key.strip_suffix("[]").and_then(|key| child(value, key)) {
        Some(Value::Array(elements)) => elements.iter().collect(),
        lone => lone.or_else(|| child(value, key)).into_iter().collect(),
    }
}

#[derive(Default)]
pub struct Lookup {
    /// The worst that a summary may have done to a value that a path led to or through.
    pub completeness: Cell<Completeness>,
}

impl Lookup {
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
        let cuts = path
            .match_indices('.')
            .map(|(at, _)| (&path[..at], &path[at + 1..]))
            .chain([(path, "")]);
        for (key, rest) in cuts.rev() {
            let next = step(value, key);
            if !next.is_empty() {
                return next.into_iter().flat_map(|value| self.all(value, rest)).collect();
            }
        }
        Vec::new()
    }

    /// The first value that any of the paths leads to.
    pub fn first<'a>(&self, value: &'a Value, paths: &[&str]) -> Option<&'a Value> {
        paths.iter().find_map(|path| self.all(value, path).into_iter().next())
    }

    /// What the path leads to. Several values are one name, joined by `+`.
    pub fn datum<'a>(&self, value: &'a Value, path: &str) -> Datum<'a> {
        match self.all(value, path)[..] {
            [] => Datum::Missing,
            [only] => datum(only),
            ref several => {
                let parts: Vec<String> = several.iter().copied().map(spelling).collect();
                Datum::text(parts.join("+"))
            }
        }
    }
}

/// The first value that any of the paths leads to in a header, which is never shortened.
pub fn in_header<'a>(header: &'a Value, paths: &[&str]) -> Option<&'a Value> {
    Lookup::default().first(header, paths)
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
