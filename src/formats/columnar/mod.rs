//! Parquet, Arrow files and Arrow streams, through polars, a chunk of rows at a time.

mod series;

use std::io::BufReader;

use polars::prelude::*;
use polars_arrow::array::{Array, StructArray};
use polars_arrow::ffi::{ArrowArrayStream, ArrowArrayStreamReader};
use polars_arrow::io::ipc::read as ipc;

use self::series::each_datum;
use crate::error::{Error, Result};
use crate::formats::batch::{BATCH_ROWS, Batch, Emit};
use crate::formats::guard::guarded;
use crate::formats::stream::OnDisk;
use crate::formats::table::RawTable;

const PARQUET_CHUNK_ROWS: usize = 1 << 18;

/// The top-level fields asked for, in the order asked.
type Chunk = Vec<Series>;
type Chunks = Box<dyn Iterator<Item = PolarsResult<Chunk>>>;

#[derive(Clone)]
struct Leaf {
    name: String,
    /// The top-level field, and the names that lead into it.
    field: usize,
    path: Vec<String>,
}

impl Leaf {
    fn within(&self, field: &Series) -> PolarsResult<Series> {
        self.path.iter().try_fold(field.clone(), |outer, name| outer.struct_()?.field_by_name(name))
    }
}

fn gather(field: &ArrowField, leaf: Leaf, leaves: &mut Vec<Leaf>) {
    let ArrowDataType::Struct(children) = &field.dtype else { return leaves.push(leaf) };
    for child in children {
        let mut below = leaf.clone();
        below.name = format!("{}.{}", leaf.name, child.name);
        below.path.push(child.name.to_string());
        gather(child, below, leaves);
    }
}

fn leaves(fields: &[ArrowField]) -> Vec<Leaf> {
    let mut leaves = Vec::new();
    for (place, field) in fields.iter().enumerate() {
        let top = Leaf { name: field.name.to_string(), field: place, path: Vec::new() };
        gather(field, top, &mut leaves);
    }
    // A column that has a path's very name wins over the path.
    leaves.retain(|leaf| {
        leaf.path.is_empty() || fields.iter().all(|field| field.name != leaf.name.as_str())
    });
    leaves
}

/// `open` gives the chunks of some top-level fields.
fn table(
    name: &str,
    fields: Vec<ArrowField>,
    open: impl FnOnce(Vec<usize>) -> PolarsResult<Chunks> + 'static,
) -> RawTable {
    let leaves = leaves(&fields);
    let columns = leaves.iter().map(|leaf| leaf.name.clone()).collect();
    let file = name.to_owned();
    RawTable::of_batches(name, "row", columns, move |wanted, batch, emit| {
        let mut needed: Vec<usize> = wanted.iter().map(|&column| leaves[column].field).collect();
        needed.dedup();
        let mut reading = Reading { file: &file, leaves: &leaves, wanted, needed, rows_read: 0 };
        guarded(&file, || {
            let unreadable = |cause| Error::unreadable(&file, cause);
            for chunk in open(reading.needed.clone()).map_err(unreadable)? {
                reading.emit(&chunk.map_err(unreadable)?, batch, emit)?;
            }
            Ok(())
        })
    })
}

struct Reading<'a> {
    file: &'a str,
    leaves: &'a [Leaf],
    wanted: &'a [usize],
    /// The top-level fields of the wanted columns.
    needed: Vec<usize>,
    rows_read: u64,
}

impl Reading<'_> {
    fn emit(&mut self, chunk: &Chunk, batch: &mut Batch, emit: &mut Emit) -> Result<()> {
        let unreadable = |cause| Error::unreadable(self.file, cause);
        let height = chunk.first().map_or(0, |series| series.len());
        for start in (0..height).step_by(BATCH_ROWS) {
            let rows = BATCH_ROWS.min(height - start);
            for &column in self.wanted {
                let leaf = &self.leaves[column];
                let field = &chunk[self.needed.partition_point(|&field| field < leaf.field)];
                let series = leaf.within(&field.slice(start as i64, rows)).map_err(unreadable)?;
                each_datum(&series, &mut |datum| batch.push(column, &datum)).map_err(unreadable)?;
            }
            batch.lines.extend((self.rows_read + 1..).take(rows));
            self.rows_read += rows as u64;
            emit(batch)?;
        }
        Ok(())
    }
}

/// The needed fields of some Arrow arrays.
fn picked(
    fields: &[ArrowField],
    arrays: &[Box<dyn Array>],
    needed: &[usize],
) -> PolarsResult<Chunk> {
    needed.iter().map(|&f| Series::try_from((&fields[f], arrays[f].clone()))).collect()
}

pub fn parquet(file: OnDisk) -> Result<RawTable> {
    let name = file.name.clone();
    guarded(&name, || {
        let unreadable = |cause| Error::unreadable(&name, cause);
        let mut reader = ParquetReader::new(file.open()?);
        let fields = reader.schema().map_err(unreadable)?.iter_values().cloned().collect();
        let metadata = reader.get_metadata().map_err(unreadable)?.clone();
        Ok(table(&name, fields, move |needed| {
            let rows = metadata.num_rows;
            let chunk = move |start: usize| {
                let mut reader = ParquetReader::new(file.open().map_err(std::io::Error::other)?)
                    .read_parallel(ParallelStrategy::None);
                reader.set_metadata(metadata.clone());
                let frame = reader
                    .with_projection(Some(needed.clone()))
                    .with_slice(Some((start, PARQUET_CHUNK_ROWS)))
                    .finish()?;
                if frame.height() != PARQUET_CHUNK_ROWS.min(rows - start) {
                    polars_bail!(ComputeError: "it has fewer rows than its footer says");
                }
                let columns = frame.columns().iter();
                Ok(columns.map(|column| column.as_materialized_series().clone()).collect())
            };
            Ok(Box::new((0..rows).step_by(PARQUET_CHUNK_ROWS).map(chunk)))
        }))
    })
}

pub fn arrow_file(file: OnDisk) -> Result<RawTable> {
    guarded(&file.name.clone(), || {
        let mut reader = BufReader::new(file.open()?);
        let metadata =
            ipc::read_file_metadata(&mut reader).map_err(|e| Error::unreadable(&file.name, e))?;
        let fields: Vec<ArrowField> = metadata.schema.iter_values().cloned().collect();
        Ok(table(&file.name, fields.clone(), move |needed| {
            let kept: Vec<ArrowField> = needed.iter().map(|&f| fields[f].clone()).collect();
            let all: Vec<usize> = (0..kept.len()).collect();
            let batches = ipc::FileReader::new(reader, metadata, Some(needed), None);
            Ok(Box::new(batches.map(move |batch| picked(&kept, batch?.arrays(), &all))))
        }))
    })
}

pub fn arrow_stream(file: OnDisk) -> Result<RawTable> {
    guarded(&file.name.clone(), || {
        let mut reader = BufReader::new(file.open()?);
        let metadata =
            ipc::read_stream_metadata(&mut reader).map_err(|e| Error::unreadable(&file.name, e))?;
        let fields: Vec<ArrowField> = metadata.schema.iter_values().cloned().collect();
        Ok(table(&file.name, fields.clone(), move |needed| {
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

/// A frame in memory, through Arrow's C stream interface.
///
/// # Safety
///
/// `stream` must point to a valid `ArrowArrayStream`, which this call takes over.
pub unsafe fn frame(stream: *mut std::ffi::c_void) -> Result<RawTable> {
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
    Ok(table(NAME, fields.clone(), move |needed| {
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
