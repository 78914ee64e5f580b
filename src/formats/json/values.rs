//! Parts of a JSON value, and a value as a datum.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::Value;

use crate::formats::datum::Datum;

/// An object's key, which is copied only if it has escapes.
#[derive(Deserialize, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key<'a>(#[serde(borrow)] pub Cow<'a, str>);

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
