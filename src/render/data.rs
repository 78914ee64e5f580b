//! CSV and JSON, for programs.

use std::io::{self, Write};

use rayon::prelude::*;
use serde::de::DeserializeOwned;
use serde_json::{Map, json};

use crate::message::topics::output::OutputError;
use crate::message::words::{is_control, looks_like_formula, printable};
use crate::message::{Error, Note};
use crate::render::{Table, Value};

/// Ten significant digits. A whole number is a count, and is kept whole.
fn rounded(number: f64) -> f64 {
    if number.fract() == 0.0 { number } else { format!("{number:.9e}").parse().unwrap_or(number) }
}

/// A spreadsheet would run text that starts like a formula.
fn guarded(text: &str) -> String {
    if looks_like_formula(text.as_bytes()) { format!("'{text}") } else { text.to_owned() }
}

fn csv_field(value: &Value) -> String {
    match *value {
        Value::Empty => String::new(),
        Value::Text(ref text) => guarded(text),
        Value::Integer(number) => number.to_string(),
        Value::Bool(yes) => yes.to_string(),
        Value::Number(number) if number == 0.0 || (1e-5..1e21).contains(&number.abs()) => {
            rounded(number).to_string()
        }
        Value::Number(number) => format!("{:e}", rounded(number)),
    }
}

fn csv_lines(
    rows: impl Iterator<Item = impl Iterator<Item = String>>,
    for_terminal: bool,
) -> io::Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    for row in rows {
        // CSV has no escapes, so for a terminal control characters are spelt out.
        writer
            .write_record(row.map(|field| if for_terminal { printable(&field) } else { field }))?;
    }
    writer.into_inner().map_err(|cause| cause.into_error())
}

/// Rows that one thread spells at a time.
fn share(table: &Table) -> usize {
    (2048 / table.columns.len().max(1)).max(1)
}

pub fn csv(table: &Table, for_terminal: bool, out: &mut dyn Write) -> io::Result<()> {
    let header = table.columns.iter().map(|name| guarded(name));
    out.write_all(&csv_lines([header].into_iter(), for_terminal)?)?;
    table.each_batch(|rows| {
        let lines = |rows: &[Vec<Value>]| {
            csv_lines(rows.iter().map(|row| row.iter().map(csv_field)), for_terminal)
        };
        let parts: Vec<io::Result<Vec<u8>>> = rows.par_chunks(share(table)).map(lines).collect();
        parts.into_iter().try_for_each(|part| out.write_all(&part?))
    })
}

fn json_number(number: f64) -> serde_json::Value {
    if number.fract() == 0.0 && number.abs() < 9e15 {
        json!(number as i64)
    } else {
        json!(rounded(number))
    }
}

fn round_all(value: &mut serde_json::Value) {
    match value {
        serde_json::Value::Number(found) if found.is_f64() => {
            *value = found.as_f64().map_or(json!(null), json_number)
        }
        serde_json::Value::Array(elements) => {
            for element in elements {
                round_all(element);
            }
        }
        serde_json::Value::Object(members) => {
            for member in members.values_mut() {
                round_all(member);
            }
        }
        _ => {}
    }
}

fn json_value(value: &Value) -> serde_json::Value {
    match *value {
        Value::Empty => json!(null),
        Value::Text(ref text) => json!(**text),
        Value::Integer(whole) => json!(whole),
        Value::Bool(yes) => json!(yes),
        Value::Number(number) => json_number(number),
    }
}

impl Table {
    /// The rows as values of your own type, whose fields are named as the columns that you want.
    /// A column that may be empty needs an `Option`. Numbers keep ten significant digits, as in JSON.
    pub fn deserialize<T: DeserializeOwned>(&self) -> Result<Vec<T>, Error> {
        let typed = |row: &[Value]| {
            let fields = self.columns.iter().cloned().zip(row.iter().map(json_value));
            serde_json::from_value(fields.collect()).map_err(|cause| {
                let columns = self.columns.join(", ");
                OutputError::RowsOfOtherType { cause: cause.to_string(), columns }.into()
            })
        };
        self.rows().map(typed).collect()
    }
}

fn json_note(note: &Note) -> serde_json::Value {
    json!({"code": note.code(), "warning": note.is_warning(), "message": note.to_string()})
}

/// A grid's first column can share its name with a level, and an object has each key once.
fn json_keys(columns: &[String]) -> Vec<String> {
    let key = |(place, name): (usize, &String)| {
        if columns[place + 1..].contains(name) { format!("({name})") } else { name.clone() }
    };
    columns.iter().enumerate().map(key).collect()
}

/// JSON need not escape the controls beyond ASCII, but a terminal obeys them. They can only stand
/// in strings, where an escape means the same.
fn with_controls_escaped(json: &str) -> String {
    let mut out = String::with_capacity(json.len());
    for c in json.chars() {
        if c != '\n' && is_control(c) {
            out += &format!("\\u{:04x}", u32::from(c));
        } else {
            out.push(c);
        }
    }
    out
}

/// The facts and notes with one row to a line below them.
pub fn json(table: &Table, out: &mut dyn Write) -> io::Result<()> {
    let mut facts = table.facts.clone();
    facts.insert("notes".to_owned(), table.notes.iter().map(json_note).collect());
    let mut facts = serde_json::Value::Object(facts);
    round_all(&mut facts);
    let facts = format!("{facts:#}");
    let unclosed = facts.strip_suffix("\n}").unwrap_or(&facts);

    let keys = json_keys(&table.columns);
    let line = |row: &Vec<Value>| {
        let members: Map<_, _> = keys.iter().cloned().zip(row.iter().map(json_value)).collect();
        with_controls_escaped(&serde_json::Value::Object(members).to_string())
    };
    write!(out, "{},\n  \"rows\": [", with_controls_escaped(unclosed))?;
    let mut comma = "";
    table.each_batch(|rows| {
        let lines: Vec<String> = rows.par_iter().with_min_len(share(table)).map(line).collect();
        for line in lines {
            write!(out, "{}\n    {line}", std::mem::replace(&mut comma, ","))?;
        }
        Ok(())
    })?;
    out.write_all(b"\n  ]\n}\n")
}
