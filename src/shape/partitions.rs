//! Columns from the names of `key=value` folders, as Spark and DuckDB write them.

use std::ffi::OsStr;
use std::path::Path;

use percent_encoding::percent_decode_str;

const MISSING: &str = "__HIVE_DEFAULT_PARTITION__";

#[derive(Clone)]
pub struct Partition {
    pub column: String,
    pub value: String,
}

fn partition(folder: &OsStr) -> Option<Partition> {
    let decoded = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
    let (column, value) = folder.to_str()?.split_once('=')?;
    let value = if value == MISSING { "" } else { value };
    Some(Partition { column: decoded(column), value: decoded(value) })
}

/// The partitions above a file, the nearest first.
pub fn partitions(file: &Path) -> Vec<Partition> {
    file.iter().rev().skip(1).filter_map(partition).collect()
}
