//! Parts of a JSON value, and a value as a datum.

use std::collections::BTreeSet;
use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::Value;

use crate::formats::datum::Datum;

/// An array of numbers keeps its type. Any other array, and an object, is its JSON.
pub fn datum(value: &Value) -> Datum<'_> {
    match value {
        Value::Null => Datum::Missing,
        Value::Bool(yes) => Datum::Bool(*yes),
        Value::String(text) => Datum::text(text),
        Value::Number(number) => match number.as_i128() {
            Some(integer) => Datum::of_integer(integer),
            None => number.as_f64().map_or(Datum::Missing, Datum::Number),
        },
        Value::Array(elements) => {
            let numbers = elements.iter().map(|element| datum(element).exact_number());
            match numbers.collect() {
                Some(numbers) => Datum::Numbers(numbers),
                None => Datum::text(value.to_string()),
            }
        }
        Value::Object(_) => Datum::text(value.to_string()),
    }
}

/// How a value is spelt where it is a name.
pub fn spelling(value: &Value) -> String {
    datum(value).to_string()
}

/// An object's member, or an array's element by number.
pub fn child<'a>(value: &'a Value, key: &str) -> Option<&'a Value> {
    value.get(key).or_else(|| value.get(key.parse::<usize>().ok()?))
}

/// Reads an object and keeps only these of its members, so that transcripts cost no memory.
pub struct Keys {
    pub kept: BTreeSet<String>,
}

impl<'de> DeserializeSeed<'de> for &Keys {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        deserializer.deserialize_map(self)
    }
}

impl<'de> Visitor<'de> for &Keys {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Value, A::Error> {
        let mut object = serde_json::Map::new();
        while let Some(key) = members.next_key::<String>()? {
            if self.kept.contains(&key) {
                object.insert(key, members.next_value()?);
            } else {
                members.next_value::<IgnoredAny>()?;
            }
        }
        Ok(Value::Object(object))
    }
}
