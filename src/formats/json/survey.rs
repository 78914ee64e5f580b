//! The paths that JSON records hold, gathered without building their values.

use std::collections::BTreeMap;
use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::outline::{MOST_ELEMENTS, MOST_PATHS};
use super::values::Key;

#[derive(Default)]
struct Node {
    /// Whether it has ever held anything but an object.
    is_column: bool,
    members: BTreeMap<String, Node>,
    elements: Vec<Node>,
}

impl Node {
    fn list(&self, path: &mut Vec<String>, paths: &mut Vec<Vec<String>>) {
        if self.is_column {
            paths.push(path.clone());
        }
        let members = self.members.iter().map(|(key, node)| (key.clone(), node));
        let elements = self.elements.iter().enumerate().map(|(i, node)| (i.to_string(), node));
        for (key, node) in members.chain(elements) {
            path.push(key);
            node.list(path, paths);
            path.pop();
        }
    }
}

#[derive(Default)]
pub struct Survey {
    root: Node,
    columns: usize,
}

impl Survey {
    pub fn add(&mut self, record: &[u8]) -> serde_json::Result<()> {
        let mut json = serde_json::Deserializer::from_slice(record);
        json.deserialize_map(Visit { node: &mut self.root, columns: &mut self.columns })?;
        json.end()
    }

    pub fn is_empty(&self) -> bool {
        self.columns == 0
    }

    /// Whether this key of a record would be a new one.
    pub fn lacks(&self, key: &str) -> bool {
        self.columns < MOST_PATHS && !self.root.members.contains_key(key)
    }

    /// In order. A key that has only held empty objects is no column, and has no path.
    pub fn paths(&self) -> Vec<Vec<String>> {
        let mut paths = Vec::new();
        self.root.list(&mut Vec::new(), &mut paths);
        paths.sort();
        paths
    }
}

struct Visit<'a> {
    node: &'a mut Node,
    columns: &'a mut usize,
}

impl Visit<'_> {
    fn column<E>(&mut self) -> Result<(), E> {
        if !self.node.is_column && *self.columns < MOST_PATHS {
            self.node.is_column = true;
            *self.columns += 1;
        }
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for Visit<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Visit<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_unit<E>(mut self) -> Result<(), E> {
        self.column()
    }

    fn visit_bool<E>(mut self, _: bool) -> Result<(), E> {
        self.column()
    }

    fn visit_i64<E>(mut self, _: i64) -> Result<(), E> {
        self.column()
    }

    fn visit_u64<E>(mut self, _: u64) -> Result<(), E> {
        self.column()
    }

    fn visit_f64<E>(mut self, _: f64) -> Result<(), E> {
        self.column()
    }

    fn visit_str<E>(mut self, _: &str) -> Result<(), E> {
        self.column()
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut elements: A) -> Result<(), A::Error> {
        self.column()?;
        for place in 0..MOST_ELEMENTS {
            if place == self.node.elements.len() {
                self.node.elements.push(Node::default());
            }
            let element = Visit { node: &mut self.node.elements[place], columns: self.columns };
            if elements.next_element_seed(element)?.is_none() {
                return Ok(());
            }
        }
        IgnoredAny.visit_seq(elements).map(drop)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<(), A::Error> {
        while let Some(Key(key)) = members.next_key()? {
            if let Some(node) = self.node.members.get_mut(&*key) {
                members.next_value_seed(Visit { node, columns: self.columns })?;
            } else if *self.columns < MOST_PATHS {
                let node = self.node.members.entry(key.into_owned()).or_default();
                members.next_value_seed(Visit { node, columns: self.columns })?;
            } else {
                members.next_value::<IgnoredAny>()?;
            }
        }
        Ok(())
    }
}
