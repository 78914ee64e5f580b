//! JSON Lines and JSON arrays. Each object is a row, and each path into it a column.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::io::{BufRead, Read};
use std::path::Path;

use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::Value;

use super::stream::{OnDisk, Stream, as_utf8, encoding_note};
use super::tolerant::Tolerant;
use crate::error::{Error, Result};
use crate::read::source::{Body, Sink, Source, Worker};
use crate::{interrupt, limits};

const BLOCK_BYTES: usize = 256 << 10;
/// Every path is gathered from this many blocks at the start. After them, only a record with
/// a new top-level key is searched for paths.
const SAMPLED_BLOCKS: usize = 16;
const MOST_PATHS: usize = 10_000;

/// Whole objects laid end to end: where each ends, and the line on which it starts.
#[derive(Default)]
pub struct Block {
    bytes: Vec<u8>,
    records: Vec<(usize, u64)>,
}

impl Block {
    fn records(&self) -> impl Iterator<Item = (&[u8], u64)> {
        let starts = [0].into_iter().chain(self.records.iter().map(|record| record.0));
        starts.zip(&self.records).map(|(start, &(end, line))| (&self.bytes[start..end], line))
    }
}

pub struct Records {
    name: String,
    reader: Tolerant<Box<dyn Read + Send>>,
    line: u64,
    in_array: bool,
    paths: Vec<Vec<String>>,
    _copy: Option<OnDisk>,
}

/// A value as the text of a cell.
pub fn text_of(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Number(number) if number.is_f64() => number.as_f64().unwrap_or(f64::NAN).to_string(),
        other => other.to_string(),
    }
}

/// An object's member, or an array's element by number.
pub fn child<'a>(value: &'a Value, key: &str) -> Option<&'a Value> {
    value.get(key).or_else(|| value.get(key.parse::<usize>().ok()?))
}

fn gather_paths(value: &Value, path: &mut Vec<String>, paths: &mut BTreeSet<Vec<String>>) {
    if !value.is_object() && !paths.contains(path) && paths.len() < MOST_PATHS {
        paths.insert(path.clone());
    }
    let members = value.as_object().into_iter().flatten().map(|(key, value)| (key.clone(), value));
    let elements = value
        .as_array()
        .into_iter()
        .flatten()
        .take(8)
        .enumerate()
        .map(|(i, value)| (i.to_string(), value));
    for (key, value) in members.chain(elements) {
        path.push(key);
        gather_paths(value, path, paths);
        path.pop();
    }
}

/// The paths that the records hold.
fn survey(mut records: Records) -> Result<BTreeSet<Vec<String>>> {
    let (mut paths, mut keys, mut blocks) = (BTreeSet::new(), BTreeSet::new(), 0);
    while let Some(block) = records.next()? {
        interrupt::check()?;
        blocks += 1;
        for (record, line) in block.records() {
            let mended = as_utf8(record);
            let record = mended.as_deref().unwrap_or(record);
            let top: BTreeMap<String, IgnoredAny> = match serde_json::from_slice(record) {
                Err(cause) if paths.is_empty() => {
                    return Err(records.broken(line, &invalid(&cause)));
                }
                top => top.unwrap_or_default(),
            };
            let known = keys.len();
            keys.extend(top.into_keys().filter(|_| known < MOST_PATHS));
            if blocks <= SAMPLED_BLOCKS || keys.len() > known {
                serde_json::from_slice(record)
                    .iter()
                    .for_each(|value| gather_paths(value, &mut Vec::new(), &mut paths));
            }
        }
    }
    if blocks == 0 {
        return Err(Error::input(format!("{} has no records, so it has no games", records.name))
            .remedy("expected one JSON object for each game"));
    }
    Ok(paths)
}

/// The text is read twice, first for its columns, so a pipe is copied to disk.
pub fn open(stream: Stream, path: &Path) -> Result<Source> {
    let name = stream.name.clone();
    let copy = (!path.is_file()).then(|| stream.on_disk()).transpose()?;
    let records = || {
        let stream = Stream::open(copy.as_ref().map_or(path, |copy| &copy.path))?.decoded()?;
        let (name, reader) = (name.clone(), Tolerant::new(stream.reader()));
        Ok::<_, Error>(Records {
            name,
            reader,
            line: 1,
            in_array: false,
            paths: Vec::new(),
            _copy: copy.clone(),
        })
    };
    let (paths, records) = (survey(records()?)?, records()?);
    // Of two paths that spell one name, the key that has that very name wins.
    let mut by_name: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for path in paths {
        let known = by_name.entry(path.join(".")).or_insert_with(|| path.clone());
        if path.len() < known.len() {
            *known = path;
        }
    }
    let mut columns: Vec<(String, Vec<String>)> = by_name.into_iter().collect();
    columns.sort_by_key(|column| column.1.len());
    let (columns, paths) = columns.into_iter().unzip();
    Ok(Source::new(&name, "line", columns, Body::Json(Records { paths, ..records })))
}

fn invalid(cause: &serde_json::Error) -> String {
    let text = cause.to_string();
    format!("the record is not valid JSON ({})", text.split(" at line ").next().unwrap_or(&text))
}

impl Records {
    fn broken(&self, line: u64, what: &str) -> Error {
        Error::input(format!("{} line {line}: {what}", self.name))
            .remedy("expected one JSON object for each game, on its own line or in one array; the file may be cut short")
    }

    pub fn next(&mut self) -> Result<Option<Block>> {
        let mut block = Block::default();
        let (mut depth, mut in_string, mut escaped, mut opened) = (0, false, false, (0, self.line));
        while depth > 0 || block.bytes.len() < BLOCK_BYTES {
            let input = self.reader.fill_buf().map_err(|e| {
                Error::unreadable(format!("{} after line {}", self.name, self.line - 1), e)
            })?;
            if input.is_empty() {
                if depth > 0 || self.in_array {
                    return Err(self.broken(
                        if depth > 0 { opened.1 } else { self.line },
                        "the JSON ends before it is complete",
                    ));
                }
                break;
            }
            let (mut used, mut fault) = (0, None);
            for &byte in input {
                used += 1;
                self.line += u64::from(byte == b'\n');
                match byte {
                    b'\n' if in_string => fault = Some((self.line - 1, "a string is not closed")),
                    _ if escaped => escaped = false,
                    b'\\' => escaped = in_string,
                    b'"' if depth > 0 => in_string = !in_string,
                    _ if in_string => {}
                    b'{' => {
                        (opened, depth) = (
                            if depth == 0 { (block.bytes.len(), self.line) } else { opened },
                            depth + 1,
                        )
                    }
                    b'}' if depth > 0 => {
                        depth -= 1;
                        if depth == 0 {
                            block.bytes.push(byte);
                            block.records.push((block.bytes.len(), opened.1));
                            break;
                        }
                    }
                    _ if depth > 0 => {}
                    b'[' | b']' if self.in_array == (byte == b']') => {
                        self.in_array = !self.in_array
                    }
                    // A byte-order mark can stand between two files that were joined.
                    b' ' | b'\t' | b'\r' | b'\n' | b',' | 0xef | 0xbb | 0xbf => {}
                    _ => fault = Some((self.line, "this is not a JSON object")),
                }
                if fault.is_some() {
                    break;
                }
                block.bytes.extend((depth > 0).then_some(byte));
            }
            self.reader.consume(used);
            if depth > 0 && block.bytes.len() - opened.0 > limits::RECORD_BYTES {
                fault = Some((opened.1, "the record is longer than the limit of 64 MiB"));
            }
            if let Some((line, what)) = fault {
                return Err(self.broken(line, what));
            }
        }
        Ok((!block.records.is_empty()).then_some(block))
    }

    pub fn picker(&self, wanted: &[usize]) -> Picker {
        let wanted: Vec<(usize, Vec<String>)> =
            wanted.iter().map(|&column| (column, self.paths[column].clone())).collect();
        Picker {
            keys: Keys(wanted.iter().map(|(_, path)| path[0].clone()).collect()),
            wanted,
            width: self.paths.len(),
        }
    }
}

/// Reads an object and keeps only these of its members, so that transcripts cost no memory.
pub struct Keys(pub BTreeSet<String>);

impl<'de> DeserializeSeed<'de> for &Keys {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(
        self,
        deserializer: D,
    ) -> std::result::Result<Value, D::Error> {
        deserializer.deserialize_map(self)
    }
}

impl<'de> Visitor<'de> for &Keys {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> std::result::Result<Value, A::Error> {
        let mut kept = serde_json::Map::new();
        while let Some(key) = members.next_key::<String>()? {
            if self.0.contains(&key) {
                kept.insert(key, members.next_value()?);
            } else {
                members.next_value::<IgnoredAny>()?;
            }
        }
        Ok(Value::Object(kept))
    }
}

pub struct Picker {
    keys: Keys,
    wanted: Vec<(usize, Vec<String>)>,
    width: usize,
}

impl Picker {
    pub fn parse<S: Sink>(&self, block: Block, worker: &mut Worker<S>) -> Result<()> {
        let (mut texts, mut buffers) = (vec![String::new(); self.width], Default::default());
        for (record, line) in block.records() {
            let mended = as_utf8(record)
                .inspect(|_| worker.account.note(encoding_note(&worker.header.name)));
            match (&self.keys).deserialize(&mut serde_json::Deserializer::from_slice(
                mended.as_deref().unwrap_or(record),
            )) {
                Ok(object) => {
                    for (column, path) in &self.wanted {
                        texts[*column] = path
                            .iter()
                            .try_fold(&object, |value, key| child(value, key))
                            .map(text_of)
                            .unwrap_or_default();
                    }
                    worker.texts(line, &texts, &mut buffers)?;
                }
                Err(cause) => {
                    worker.fault(line, invalid(&cause), "mend or remove the record".to_owned())
                }
            }
        }
        Ok(())
    }
}
