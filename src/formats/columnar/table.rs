//! Chunks of polars series as a table. Each field of a struct is a column of its own.

use polars::prelude::*;
use polars_arrow::array::{Array, StructArray};
use polars_arrow::compute::utils::combine_validities_and;

use super::labels::{Features, Labels};
use super::series::each_datum;
use crate::error::{Error, Result};
use crate::formats::batch::{BATCH_ROWS, Batch, Emit, within_limit};
use crate::formats::datum::Datum;
use crate::formats::guard::caught;
use crate::formats::table::RawTable;
use crate::limits;
use crate::words::{printable, quoted};

/// Structs and lists inside one another.
pub const MOST_DEPTH: usize = 64;

pub const JOINED: &str = "it goes on after the end of its table; \
                          if files were joined, give each as an input of its own";

/// A top-level field's name, then those that lead through structs to a column.
pub type FieldPath = Vec<String>;

/// Some rows of the columns that were asked for, in the order asked.
pub struct Chunk {
    pub rows: usize,
    pub columns: Vec<Series>,
}

pub type Take<'a> = dyn FnMut(Chunk) -> PolarsResult<()> + 'a;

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

/// A column, from the arrays of its top-level field.
pub fn series_at(path: &[String], arrays: Vec<Box<dyn Array>>) -> PolarsResult<Series> {
    let leaves = arrays.into_iter().map(|array| descend(array, &path[1..]));
    Series::from_arrow_chunks(PlSmallStr::EMPTY, leaves.collect::<PolarsResult<_>>()?)
}

struct Column {
    /// Its place among the paths of its file.
    source: usize,
    path: FieldPath,
    name: String,
    labels: Option<Labels>,
}

fn columns(paths: &[FieldPath], features: &Features) -> Vec<Column> {
    let top: PlHashSet<&String> = paths.iter().filter(|path| path.len() == 1).flatten().collect();
    let column = |(source, path): (usize, &FieldPath)| Column {
        source,
        path: path.clone(),
        name: path.join("."),
        labels: features.labels(path),
    };
    let mut columns: Vec<Column> = paths.iter().enumerate().map(column).collect();
    // A column that has a path's very name wins over the path.
    columns.retain(|column| column.path.len() == 1 || !top.contains(&column.name));
    columns
}

/// `read` hands on the chunks of the columns at some places among `paths`.
pub fn table(
    name: &str,
    paths: &[FieldPath],
    features: &Features,
    read: impl FnOnce(&[usize], &mut Take) -> PolarsResult<()> + 'static,
) -> RawTable {
    let columns = columns(paths, features);
    let names = columns.iter().map(|column| column.name.clone()).collect();
    let file = name.to_owned();
    RawTable::of_batches(name, "row", names, move |wanted, batch, emit| {
        let sources: Vec<usize> = wanted.iter().map(|&column| columns[column].source).collect();
        let mut rows = Rows { file: &file, columns: &columns, wanted, rows_read: 0 };
        // An error in the rows goes round polars, which would make it one about the file.
        let mut stopped = Ok(());
        let mut take = |chunk: Chunk| {
            stopped = rows.emit(&chunk, batch, emit);
            polars_ensure!(stopped.is_ok(), ComputeError: "stopped");
            Ok(())
        };
        let outcome = reading(&file, || read(&sources, &mut take));
        stopped.and(outcome)
    })
}

fn longest_text(series: &Series) -> usize {
    let arrays = series.try_str().into_iter().flat_map(|text| text.downcast_iter());
    arrays.filter_map(|array| array.len_iter().max()).max().unwrap_or(0) as usize
}

struct Rows<'a> {
    file: &'a str,
    columns: &'a [Column],
    wanted: &'a [usize],
    rows_read: u64,
}

impl Rows<'_> {
    fn emit(&mut self, chunk: &Chunk, batch: &mut Batch, emit: &mut Emit) -> Result<()> {
        if chunk.columns.iter().any(|series| series.len() != chunk.rows) {
            return Err(Error::unreadable(self.file, "its columns differ in length"));
        }
        // A file can store a long text once for many rows, but a batch holds every copy.
        let longest = chunk.columns.iter().map(longest_text).max().unwrap_or(0);
        let step = (limits::RECORD_BYTES / longest.max(1)).clamp(1, BATCH_ROWS);
        for start in (0..chunk.rows).step_by(step) {
            let rows = step.min(chunk.rows - start);
            for (&column, series) in self.wanted.iter().zip(&chunk.columns) {
                self.push(column, &series.slice(start as i64, rows), batch)?;
            }
            batch.lines.extend((self.rows_read + 1..).take(rows));
            self.rows_read += rows as u64;
            emit(batch)?;
        }
        Ok(())
    }

    fn push(&self, index: usize, series: &Series, batch: &mut Batch) -> Result<()> {
        let column = &self.columns[index];
        let mut row = self.rows_read;
        let mut too_long = None;
        let mut push = |datum: &Datum| {
            row += 1;
            match within_limit(datum, self.file, row, &column.name) {
                Ok(()) => batch.push(index, datum),
                Err(error) => drop(too_long.get_or_insert(error)),
            }
        };
        reading(self.file, || {
            in_column(&column.path, || {
                let Some(labels) = &column.labels else {
                    return each_datum(series, &mut |datum| push(&datum));
                };
                let mut codes = Vec::new();
                each_datum(series, &mut |datum| codes.push(datum.into_owned()))?;
                for code in codes {
                    push(&labels.named(code)?);
                }
                Ok(())
            })
        })?;
        too_long.map_or(Ok(()), Err)
    }
}
