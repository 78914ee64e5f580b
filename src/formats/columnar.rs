//! Parquet, Arrow files and Arrow streams, through polars, a batch of rows at a time.

use std::io::BufReader;

use polars::prelude::*;
use polars_arrow::array::{Array, StructArray};
use polars_arrow::ffi::{ArrowArrayStream, ArrowArrayStreamReader};
use polars_arrow::io::ipc::read as ipc;

use super::stream::{OnDisk, guarded};
use crate::error::{Error, Result};
use crate::read::source::{Body, Emit, Feed, Source};

const BATCH_ROWS: usize = 1 << 18;

/// The top-level fields asked for, in the order asked.
type Batch = Vec<Series>;
type Batches = Box<dyn Iterator<Item = PolarsResult<Batch>>>;

/// A column: its top-level field, and the names that lead into it.
type FieldPath = (usize, Vec<String>);

fn gather(
    field: &ArrowField,
    name: String,
    path: FieldPath,
    columns: &mut Vec<(String, FieldPath)>,
) {
    let ArrowDataType::Struct(children) = &field.dtype else { return columns.push((name, path)) };
    for child in children {
        let below = (path.0, [&path.1[..], &[child.name.to_string()]].concat());
        gather(child, format!("{name}.{}", child.name), below, columns);
    }
}

fn as_text(series: &Series, path: &[String]) -> PolarsResult<StringChunked> {
    if let Some((first, rest)) = path.split_first() {
        return as_text(&series.struct_()?.field_by_name(first)?, rest);
    }
    let physical = series.to_physical_repr();
    let stamp = |nanoseconds: i128| jiff::Timestamp::from_nanosecond(nanoseconds).ok();
    Ok(match series.dtype() {
        // Whole floats are written as 1, not 1.0, so that they match the same table as text.
        DataType::Float64 => {
            series.f64()?.iter().map(|x| x.filter(|x| !x.is_nan()).map(|x| x.to_string())).collect()
        }
        DataType::Float32 => {
            series.f32()?.iter().map(|x| x.filter(|x| !x.is_nan()).map(|x| x.to_string())).collect()
        }
        DataType::Datetime(unit, _) => {
            let scale = match unit {
                TimeUnit::Nanoseconds => 1,
                TimeUnit::Microseconds => 1_000,
                TimeUnit::Milliseconds => 1_000_000,
            };
            physical
                .i64()?
                .iter()
                .map(|t| Some(stamp(i128::from(t?) * scale)?.to_string()))
                .collect()
        }
        DataType::List(_) => {
            let listed = |list: Series| {
                let texts = as_text(&list, &[])?;
                Ok(format!(
                    "[{}]",
                    texts.iter().map(|text| text.unwrap_or("null")).collect::<Vec<_>>().join(",")
                ))
            };
            let lists = (0..series.len())
                .map(|row| series.list()?.get_as_series(row).map(listed).transpose());
            lists.collect::<PolarsResult<Vec<Option<String>>>>()?.into_iter().collect()
        }
        _ => series.cast(&DataType::String)?.str()?.clone(),
    })
}

fn source(
    name: &str,
    fields: Vec<ArrowField>,
    open: impl FnOnce(Vec<usize>) -> PolarsResult<Batches> + 'static,
) -> Source {
    let mut columns = Vec::new();
    for (i, field) in fields.iter().enumerate() {
        gather(field, field.name.to_string(), (i, Vec::new()), &mut columns);
    }
    // A column that has a path's very name wins over the path.
    columns.retain(|(name, path)| {
        path.1.is_empty() || fields.iter().all(|field| field.name != name.as_str())
    });
    let (names, paths): (Vec<String>, Vec<FieldPath>) = columns.into_iter().unzip();
    let file = name.to_owned();
    let read = move |wanted: &[usize], emit: &mut Emit, file: &str| {
        let unreadable = |cause| Error::unreadable(file, cause);
        let mut needed: Vec<usize> = wanted.iter().map(|&column| paths[column].0).collect();
        needed.dedup();
        let (mut texts, mut number) = (vec![String::new(); paths.len()], 0);
        for batch in open(needed.clone()).map_err(unreadable)? {
            let batch = batch.map_err(unreadable)?;
            let text = |&column: &usize| {
                as_text(&batch[needed.partition_point(|&f| f < paths[column].0)], &paths[column].1)
            };
            let columns: Vec<StringChunked> =
                wanted.iter().map(text).collect::<PolarsResult<_>>().map_err(unreadable)?;
            let mut values: Vec<_> = columns.iter().map(|column| column.iter()).collect();
            for _ in 0..batch.first().map_or(0, |series| series.len()) {
                for (&column, values) in wanted.iter().zip(&mut values) {
                    values.next().flatten().unwrap_or_default().clone_into(&mut texts[column]);
                }
                number += 1;
                emit(number, &texts)?;
            }
        }
        Ok(())
    };
    let feed: Feed = Box::new(move |wanted, emit| guarded(&file, || read(wanted, emit, &file)));
    Source::new(name, "row", names, Body::Feed(feed))
}

/// The needed fields of a batch of Arrow arrays.
fn picked(
    fields: &[ArrowField],
    arrays: &[Box<dyn Array>],
    needed: &[usize],
) -> PolarsResult<Batch> {
    needed.iter().map(|&f| Series::try_from((&fields[f], arrays[f].clone()))).collect()
}

pub fn parquet(file: OnDisk) -> Result<Source> {
    guarded(&file.name.clone(), || {
        let mut reader = ParquetReader::new(file.open()?);
        let described =
            reader.schema().and_then(|schema| Ok((schema, reader.get_metadata()?.clone())));
        let (schema, metadata) = described.map_err(|e| Error::unreadable(&file.name, e))?;
        let (name, fields): (_, Vec<ArrowField>) =
            (file.name.clone(), schema.iter_values().cloned().collect());
        Ok(source(&name, fields, move |needed| {
            let rows = metadata.num_rows;
            let batch = move |start: usize| {
                let mut reader = ParquetReader::new(file.open().map_err(std::io::Error::other)?)
                    .read_parallel(ParallelStrategy::None);
                reader.set_metadata(metadata.clone());
                let frame = reader
                    .with_projection(Some(needed.clone()))
                    .with_slice(Some((start, BATCH_ROWS)))
                    .finish()?;
                polars_ensure!(frame.height() == BATCH_ROWS.min(rows - start), ComputeError: "it has fewer rows than its footer says");
                Ok(frame
                    .columns()
                    .iter()
                    .map(|column| column.as_materialized_series().clone())
                    .collect())
            };
            Ok(Box::new((0..rows).step_by(BATCH_ROWS).map(batch)))
        }))
    })
}

pub fn arrow_file(file: OnDisk) -> Result<Source> {
    guarded(&file.name.clone(), || {
        let mut reader = BufReader::new(file.open()?);
        let metadata =
            ipc::read_file_metadata(&mut reader).map_err(|e| Error::unreadable(&file.name, e))?;
        let fields: Vec<ArrowField> = metadata.schema.iter_values().cloned().collect();
        Ok(source(&file.name, fields.clone(), move |needed| {
            let kept: Vec<ArrowField> = needed.iter().map(|&f| fields[f].clone()).collect();
            let all: Vec<usize> = (0..kept.len()).collect();
            let batches = ipc::FileReader::new(reader, metadata, Some(needed), None);
            Ok(Box::new(batches.map(move |batch| picked(&kept, batch?.arrays(), &all))))
        }))
    })
}

pub fn arrow_stream(file: OnDisk) -> Result<Source> {
    guarded(&file.name.clone(), || {
        let mut reader = BufReader::new(file.open()?);
        let metadata =
            ipc::read_stream_metadata(&mut reader).map_err(|e| Error::unreadable(&file.name, e))?;
        let fields: Vec<ArrowField> = metadata.schema.iter_values().cloned().collect();
        Ok(source(&file.name, fields.clone(), move |needed| {
            let batch = move |state: PolarsResult<ipc::StreamState>| match state? {
                ipc::StreamState::Some(batch) => picked(&fields, batch.arrays(), &needed),
                ipc::StreamState::Waiting => {
                    polars_bail!(ComputeError: "it ends without the end-of-stream mark")
                }
            };
            Ok(Box::new(ipc::StreamReader::new(reader, metadata, None).map(batch)))
        }))
    })
}

impl Source {
    /// # Safety
    ///
    /// `stream` must point to a valid `ArrowArrayStream`, which this call takes over.
    pub unsafe fn from_stream(stream: *mut std::ffi::c_void) -> Result<Self> {
        const NAME: &str = "the frame";
        // SAFETY: the pointer is valid, and the interface lets a consumer move a stream by
        // leaving a released one in its place.
        let mut reader = guarded(NAME, || unsafe {
            let moved = Box::new(std::ptr::replace(stream.cast(), ArrowArrayStream::empty()));
            ArrowArrayStreamReader::try_new(moved).map_err(|e| Error::unreadable(NAME, e))
        })?;
        let ArrowDataType::Struct(fields) = reader.field().dtype.clone() else {
            return Err(Error::input("the data is one column, not a table").remedy("pass a frame"));
        };
        Ok(source(NAME, fields.clone(), move |needed| {
            let batch = move |array: PolarsResult<Box<dyn Array>>| match array?
                .as_any()
                .downcast_ref::<StructArray>()
            {
                Some(table) => picked(&fields, table.values(), &needed),
                None => polars_bail!(ComputeError: "a batch is not a table"),
            };
            // SAFETY: as above, the stream follows the interface.
            Ok(Box::new(std::iter::from_fn(move || unsafe { reader.next() }).map(batch)))
        }))
    }
}
