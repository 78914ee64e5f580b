//! Opening JSON records: a first reading finds their columns.

use std::collections::{BTreeMap, BTreeSet};

use hashbrown::HashSet;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::outline::{MOST_ELEMENTS, MOST_PATHS, records_advice};
use super::records::{Block, Records, broken, invalid, line_of};
use super::{nested, pandas, path};
use crate::error::{Error, Result};
use crate::formats::options::FormatOptions;
use crate::formats::stream::OnDisk;
use crate::formats::table::{Body, RawTable};
use crate::interrupt;

/// Every path is gathered from this many blocks at the start. After them, only a record with
/// a new top-level key is searched for paths.
const SAMPLED_BLOCKS: usize = 16;

type Paths = BTreeSet<Vec<String>>;

fn gather_paths(value: &Value, path: &mut Vec<String>, paths: &mut Paths) {
    if !value.is_object() && !paths.contains(path) && paths.len() < MOST_PATHS {
        paths.insert(path.clone());
    }
    let members = value.as_object().into_iter().flatten().map(|(key, value)| (key.clone(), value));
    let elements = value.as_array().into_iter().flatten().take(MOST_ELEMENTS);
    let elements = elements.enumerate().map(|(i, value)| (i.to_string(), value));
    for (key, value) in members.chain(elements) {
        path.push(key);
        gather_paths(value, path, paths);
        path.pop();
    }
}

/// The next block. A record that is too long may be a whole document, with the rows inside it.
fn next_block(records: &mut Records, file: &OnDisk) -> Result<Option<Block>> {
    records.next().map_err(|error| {
        if !records.overflowed {
            return error;
        }
        let otherwise =
            || format!("leave out long text; or, if it is a whole table {}", pandas::REMEDY);
        error.remedy(records_advice(file).unwrap_or_else(otherwise))
    })
}

/// The paths that the records hold.
fn survey(file: &OnDisk, expected: &HashSet<String>) -> Result<Paths> {
    let mut records = Records::new(file)?;
    let mut paths = Paths::new();
    let mut keys = BTreeSet::new();
    let mut blocks = 0;
    let mut first = None;
    let mut count = 0;
    while let Some(block) = next_block(&mut records, file)? {
        interrupt::check()?;
        blocks += 1;
        for (record, line) in block.records() {
            count += 1;
            let top: BTreeMap<String, IgnoredAny> = match serde_json::from_slice(record) {
                Ok(top) => top,
                Err(cause) if paths.is_empty() => {
                    return Err(broken(&file.name, line_of(&cause, line), &invalid(&cause)));
                }
                // The scan reports it, with any others.
                Err(_) => continue,
            };
            let known = keys.len();
            if known < MOST_PATHS {
                keys.extend(top.into_keys());
            }
            if (blocks <= SAMPLED_BLOCKS || keys.len() > known)
                && let Ok(value) = serde_json::from_slice(record)
            {
                gather_paths(&value, &mut Vec::new(), &mut paths);
            }
        }
        first = (count == 1).then_some(block);
    }
    if let Some((only, _)) = first.iter().flat_map(Block::records).next() {
        pandas::refuse_table(&file.name, only, expected)?;
    }
    if blocks == 0 {
        return Err(Error::input(format!("{} has no records, so it has no games", file.name))
            .remedy("expected one JSON object for each game"));
    }
    Ok(paths)
}

/// `expected` holds the folded names by which a table's columns are known.
pub fn table(
    file: &OnDisk,
    options: &FormatOptions,
    expected: &HashSet<String>,
) -> Result<RawTable> {
    if let Some(records) = &options.records {
        options.ledger.mark("--records");
        return nested::table(file, path::parse(records)?);
    }
    // Of two paths that spell one name, the key that has that very name wins.
    let mut by_name: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for path in survey(file, expected)? {
        let known = by_name.entry(path.join(".")).or_insert_with(|| path.clone());
        if path.len() < known.len() {
            *known = path;
        }
    }
    let mut columns: Vec<(String, Vec<String>)> = by_name.into_iter().collect();
    columns.sort_by_key(|(_, path)| path.len());
    let (columns, paths) = columns.into_iter().unzip();
    let records = Records::new(file)?;
    Ok(RawTable::new(&file.name, "line", columns, Body::Json { records, paths }))
}
