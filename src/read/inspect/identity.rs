//! A name is not an identity. Protocols or attackers of one name and different settings are
//! different levels, labelled by the settings that differ.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::error::Note;
use crate::formats::json::text_of;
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
            members.iter().for_each(|(key, value)| flatten(value, below(key.clone()), into))
        }
        Value::Array(elements) => elements
            .iter()
            .enumerate()
            .for_each(|(i, value)| flatten(value, below(i.to_string()), into)),
        _ => drop(into.insert(path, text_of(value))),
    }
}

impl Identity {
    pub fn new(name: &Value, settings: &Value) -> Option<Self> {
        let mut identity = Self { name: text_of(name), settings: BTreeMap::new() };
        flatten(settings, Vec::new(), &mut identity.settings);
        (!identity.name.is_empty()).then_some(identity)
    }

    /// `name[threshold=0.5 prompt=#1a2b3c4d]`
    fn label(&self, differing: &[&Vec<String>]) -> String {
        let hash = |text: &str| format!("#{}", &hex_digest(text.as_bytes())[..8]);
        if differing.len() > 4 {
            return format!("{}[{}]", self.name, hash(&format!("{:?}", self.settings)));
        }
        let part = |path: &&Vec<String>| {
            let end = |length: usize| &path[path.len() - length..];
            let telling = |&length: &usize| {
                let plain = !["model", "type", "name"].contains(&&end(length)[0][..])
                    && end(length)[0].parse::<usize>().is_err();
                plain && differing.iter().filter(|other| other.ends_with(end(length))).count() == 1
            };
            let key = end((1..path.len()).find(telling).unwrap_or(path.len() - 1).max(1)).join(".");
            match self.settings.get(*path) {
                Some(value)
                    if value.len() > 48
                        || value == "none"
                        || value.contains(char::is_whitespace) =>
                {
                    format!("{key}={}", hash(value))
                }
                Some(value) => format!("{key}={value}"),
                None => format!("{key}=none"),
            }
        };
        format!("{}[{}]", self.name, differing.iter().map(part).collect::<Vec<_>>().join(" "))
    }
}

pub struct Labels<'a> {
    labels: BTreeMap<&'a Identity, String>,
    pub notes: Vec<Note>,
}

impl<'a> Labels<'a> {
    pub fn new(term: &str, identities: impl Iterator<Item = &'a Identity>) -> Self {
        let distinct: Vec<&Identity> = identities.collect::<BTreeSet<_>>().into_iter().collect();
        let (mut labels, mut notes) = (BTreeMap::new(), Vec::new());
        for namesakes in
            distinct.chunk_by(|a, b| a.name == b.name).filter(|namesakes| namesakes.len() > 1)
        {
            let paths: BTreeSet<&Vec<String>> =
                namesakes.iter().flat_map(|identity| identity.settings.keys()).collect();
            let differs = |path: &&Vec<String>| {
                namesakes
                    .iter()
                    .any(|other| other.settings.get(*path) != namesakes[0].settings.get(*path))
            };
            let differing: Vec<&Vec<String>> = paths.into_iter().filter(differs).collect();
            labels.extend(namesakes.iter().map(|&identity| (identity, identity.label(&differing))));
            let what = format!(
                "{term} {} ran with different settings or models, which are rated apart: {}",
                quoted(&namesakes[0].name),
                names(namesakes.iter().map(|i| &labels[i]))
            );
            notes.push(Note::new("same_name", what));
        }
        Self { labels, notes }
    }

    pub fn of(&self, identity: &Identity) -> String {
        self.labels.get(identity).unwrap_or(&identity.name).clone()
    }
}
