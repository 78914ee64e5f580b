//! Some rows of a file's columns, as polars decodes them. Each field of a struct is a column.

use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;

use polars_arrow::array::{Array, StructArray};
use polars_arrow::compute::concatenate::concatenate;
use polars_arrow::compute::utils::combine_validities_and;
use polars_error::{PolarsResult, polars_bail, polars_ensure};

use crate::formats::disk::FileReader;
use crate::formats::guard::caught;
use crate::message::words::{printable, quoted};
use crate::message::{Error, Result};

/// Structs and lists inside one another.
pub const MOST_DEPTH: usize = 64;

pub const JOINED: &str = "it goes on after the end of its table; \
                          if files were joined, give each as an input of its own";

/// A top-level field's name, then those that lead through structs to a column.
pub type FieldPath = Vec<String>;

/// Some rows of the columns that were asked for, in the order asked.
pub struct Chunk {
    pub rows: usize,
    pub columns: Vec<Box<dyn Array>>,
}

pub type Take<'a> = dyn FnMut(Chunk) -> PolarsResult<()> + 'a;

pub fn bytes_at(file: &FileReader, range: Range<u64>) -> PolarsResult<Vec<u8>> {
    let is_inside = range.start <= range.end && range.end <= file.length;
    polars_ensure!(is_inside, ComputeError: "it is cut short, or a length in it is damaged");
    let mut bytes = Vec::new();
    bytes.try_reserve_exact((range.end - range.start) as usize)?;
    let mut file = file.clone();
    file.seek(SeekFrom::Start(range.start))?;
    file.take(range.end - range.start).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Runs polars on a file that may be damaged.
pub fn reading<T>(file: &str, read: impl FnOnce() -> PolarsResult<T>) -> Result<T> {
    let outcome = caught(read).unwrap_or_else(|| polars_bail!(ComputeError: "it is damaged"));
    outcome.map_err(|cause| Error::unreadable(file, printable(&cause.to_string())))
}

/// Names the column in whatever goes wrong with it.
pub fn in_column<T>(path: &[String], read: impl FnOnce() -> PolarsResult<T>) -> PolarsResult<T> {
    let name = || quoted(&path.join("."));
    match caught(read) {
        Some(Ok(value)) => Ok(value),
        Some(Err(cause)) => polars_bail!(ComputeError: "column {}: {cause}", name()),
        None => polars_bail!(
            ComputeError: "column {} is damaged, or of a type that is not supported", name()
        ),
    }
}

/// The array at a path below this one. It is null wherever a struct around it is.
fn descend(array: Box<dyn Array>, below: &[String]) -> PolarsResult<Box<dyn Array>> {
    let Some((name, rest)) = below.split_first() else { return Ok(array) };
    let outer = array.as_any().downcast_ref::<StructArray>();
    let mut children =
        outer.into_iter().flat_map(|outer| outer.fields().iter().zip(outer.values()));
    let Some((_, child)) = children.find(|(field, _)| field.name == name.as_str()) else {
        polars_bail!(ComputeError: "it is not in its struct");
    };
    if array.null_count() == 0 || child.null_count() == child.len() {
        return descend(child.clone(), rest);
    }
    descend(child.with_validity(combine_validities_and(array.validity(), child.validity())), rest)
}

/// A column, from the pieces of its top-level field.
pub fn column_at(path: &[String], pieces: Vec<Box<dyn Array>>) -> PolarsResult<Box<dyn Array>> {
    let leaves = pieces.into_iter().map(|piece| descend(piece, &path[1..]));
    match &leaves.collect::<PolarsResult<Vec<_>>>()?[..] {
        [whole] => Ok(whole.clone()),
        leaves => concatenate(&leaves.iter().map(|leaf| &**leaf).collect::<Vec<_>>()),
    }
}
