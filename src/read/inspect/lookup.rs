//! Paths into a header or a sample, with notice of values that a summary left out.

use std::cell::Cell;

use serde_json::Value;

use crate::formats::json::{child, text_of};

const REMOVED: &str = "Key removed from summary";

#[derive(Default)]
pub struct Lookup {
    /// Whether a path led to or through a value that the summary left out or cut short.
    pub abridged: Cell<bool>,
}

impl Lookup {
    /// Everything that `path` leads to. `*` is every member, `[]` after a key every element,
    /// and a key may itself hold dots.
    pub fn all<'a>(&self, value: &'a Value, path: &str) -> Vec<&'a Value> {
        if let Some(text) = value.as_str() {
            self.abridged.set(
                self.abridged.get()
                    || text.starts_with(REMOVED)
                    || (text.len() > 900 && text.ends_with("...")),
            );
        }
        if path.is_empty() {
            return if value.is_null() { Vec::new() } else { vec![value] };
        }
        let cuts = path
            .match_indices('.')
            .map(|(at, _)| (&path[..at], &path[at + 1..]))
            .chain([(path, "")]);
        for (key, rest) in cuts.rev() {
            let next: Vec<&Value> =
                match (key, key.strip_suffix("[]").and_then(|key| child(value, key))) {
                    ("*", _) => {
                        value.as_object().into_iter().flat_map(|members| members.values()).collect()
                    }
                    (_, Some(Value::Array(elements))) => elements.iter().collect(),
                    (_, other) => other.or_else(|| child(value, key)).into_iter().collect(),
                };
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

    pub fn text(&self, value: &Value, path: &str) -> String {
        self.all(value, path).into_iter().map(text_of).collect::<Vec<_>>().join("+")
    }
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
