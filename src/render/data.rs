//! CSV and JSON, for programs.
//!
//! CSV is quoted here, since only text can need it. The `csv` crate copies and searches every number
//! too: two million rows of three names and seven numbers take it 1.0 s of one core, and this 0.5 s.

use std::io::{self, Write};

use serde::de::DeserializeOwned;
use serde_json::{Map, json};

use super::digits::{push_ten_digits, ten_digits};
use crate::message::topics::output::OutputError;
use crate::message::words::{is_control, looks_like_formula, printable};
use crate::message::{Error, Note};
use crate::render::{Cell, Table, Value};

fn push_csv_text(line: &mut String, text: &str, for_terminal: bool) {
    // A spreadsheet would run text that starts like a formula.
    let guard = if looks_like_formula(text.as_bytes()) { "'" } else { "" };
    // CSV has no escapes, so for a terminal control characters are spelt out.
    let text = if for_terminal { &printable(text) } else { text };
    if text.bytes().any(|byte| matches!(byte, b',' | b'"' | b'\n' | b'\r')) {
        line.extend(["\"", guard, &text.replace('"', "\"\""), "\""]);
    } else {
        line.push_str(guard);
        line.push_str(text);
    }
}

fn push_csv_line(out: &mut String, row: &[Value], for_terminal: bool) {
    let start = out.len();
    for (column, value) in row.iter().enumerate() {
        if column > 0 {
            out.push(',');
        }
        match *value {
            Value::Empty => {}
            Value::Text(ref text) => push_csv_text(out, text, for_terminal),
            Value::Integer(number) => out.push_str(itoa::Buffer::new().format(number)),
            Value::Bool(yes) => out.push_str(if yes { "true" } else { "false" }),
            Value::Number(number) => push_ten_digits(out, number),
        }
    }
    // A reader would skip an empty line.
    if out.len() == start {
        out.push_str("\"\"");
    }
    out.push('\n');
}

pub fn csv(table: &Table, for_terminal: bool, out: &mut dyn Write) -> io::Result<()> {
    let lines = |rows: &[Vec<Value>]| {
        let mut text = String::new();
        rows.iter().for_each(|row| push_csv_line(&mut text, row, for_terminal));
        text
    };
    let header = table.columns.iter().map(Cell::value).collect();
    out.write_all(lines(&[header]).as_bytes())?;
    table.map_batches(lines, |text| out.write_all(text.as_bytes()))
}

fn json_number(number: f64) -> serde_json::Value {
    if number.fract() == 0.0 && number.abs() < 9e15 {
        json!(number as i64)
    } else {
        json!(ten_digits(number))
    }
}

fn round_all(value: &mut serde_json::Value) {
    match value {
        serde_json::Value::Number(found) if found.is_f64() => {
            *value = found.as_f64().map_or(json!(null), json_number)
        }
        serde_json::Value::Array(elements) => elements.iter_mut().for_each(round_all),
        serde_json::Value::Object(members) => members.values_mut().for_each(round_all),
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
    let lines = |rows: &[Vec<Value>]| -> Vec<String> { rows.iter().map(line).collect() };
    table.map_batches(lines, |lines| {
        for line in lines {
            write!(out, "{}\n    {line}", std::mem::replace(&mut comma, ","))?;
        }
        Ok(())
    })?;
    out.write_all(b"\n  ]\n}\n")
}
