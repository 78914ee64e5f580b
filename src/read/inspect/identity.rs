//! A name is not an identity. Protocols or attackers of one name and different settings are
//! different levels, labelled by the settings that differ.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::error::Note;
use crate::formats::json::values::spelling;
use crate::words::{hex_digest, names, quoted};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Identity {
    name: String,
    /// By path. A setting that is null is the same as one that is absent.
    settings: BTreeMap<Vec<String>, String>,
}

fn flatten(value: &Value, path: Vec<String>, into: &mut BTreeMap<Vec<String>, String>) {
    let below = |key: String| [&path[..], &[key]].concat();
    match value {
        Value::Null => {}
        Value::Object(members) => {
            for (key, value) in members {
                flatten(value, below(key.clone()), into);
            }
        }
        Value::Array(elements) => {
            for (i, value) in elements.iter().enumerate() {
                flatten(value, below(i.to_string()), into);
            }
        }
        _ => {
            into.insert(path, spelling(value));
        }
    }
}

fn short_hash(text: &str) -> String {
    format!("#{}", &hex_digest(text.as_bytes())[..8])
}

/// The shortest end of a path that says something, and that no other differing path shares.
fn short_key(path: &[String], differing: &[&Vec<String>]) -> String {
    let end = |length: usize| &path[path.len() - length..];
    let is_telling = |&length: &usize| {
        let first = &end(length)[0];
        let vague =
            ["model", "type", "name"].contains(&&first[..]) || first.parse::<usize>().is_ok();
        !vague && differing.iter().filter(|other| other.ends_with(end(length))).count() == 1
    };
    let length = (1..path.len()).find(is_telling).unwrap_or(path.len() - 1);
    end(length.max(1)).join(".")
}

fn short_value(value: Option<&String>) -> String {
    match value {
        None => "none".to_owned(),
        Some(value)
            if value.len() > 48 || value == "none" || value.contains(char::is_whitespace) =>
        {
            short_hash(value)
        }
        Some(value) => value.clone(),
    }
}

impl Identity {
    pub fn new(name: &Value, settings: &Value) -> Option<Self> {
        let mut identity = Self { name: spelling(name), settings: BTreeMap::new() };
        flatten(settings, Vec::new(), &mut identity.settings);
        (!identity.name.is_empty()).then_some(identity)
    }

    /// `name[threshold=0.5 prompt=#1a2b3c4d]`
    fn label(&self, differing: &[&Vec<String>]) -> String {
        if differing.len() > 4 {
            return format!("{}[{}]", self.name, short_hash(&format!("{:?}", self.settings)));
        }
        let part = |path: &&Vec<String>| {
            format!("{}={}", short_key(path, differing), short_value(self.settings.get(*path)))
        };
        let parts: Vec<String> = differing.iter().map(part).collect();
        format!("{}[{}]", self.name, parts.join(" "))
    }
}

/// The labels of the identities that share their name with another.
pub struct Labels<'a> {
    labels: BTreeMap<&'a Identity, String>,
}

impl<'a> Labels<'a> {
    pub fn new(identities: impl Iterator<Item = &'a Identity>) -> Self {
        let distinct = Vec::from_iter(BTreeSet::from_iter(identities));
        let mut labels = BTreeMap::new();
        for namesakes in distinct.chunk_by(|a, b| a.name == b.name) {
            let [first, _, ..] = namesakes else { continue };
            let paths: BTreeSet<&Vec<String>> =
                namesakes.iter().flat_map(|identity| identity.settings.keys()).collect();
            let differs = |path: &&Vec<String>| {
                namesakes.iter().any(|other| other.settings.get(*path) != first.settings.get(*path))
            };
            let differing: Vec<&Vec<String>> = paths.into_iter().filter(differs).collect();
            labels.extend(namesakes.iter().map(|&identity| (identity, identity.label(&differing))));
        }
        Self { labels }
    }

    pub fn of(&self, identity: &Identity) -> String {
        self.labels.get(identity).unwrap_or(&identity.name).clone()
    }

    /// One for each name that is several levels.
    pub fn notes(&self, term: &str) -> Vec<Note> {
        let mut by_name: BTreeMap<&str, Vec<&String>> = BTreeMap::new();
        for (identity, label) in &self.labels {
            by_name.entry(&identity.name).or_default().push(label);
        }
        let note = |(name, labels)| {
            let how = "ran with different settings or models, which are rated apart";
            Note::new("same_name", format!("{term} {} {how}: {}", quoted(name), names(labels)))
        };
        by_name.into_iter().map(note).collect()
    }
}
