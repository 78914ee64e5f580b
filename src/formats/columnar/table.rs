//! Chunks of columns as a table.

use hashbrown::HashSet;
use polars_arrow::array::Array;
use polars_error::{PolarsResult, polars_ensure};

use super::chunk::{Chunk, FieldPath, Take, in_column, reading};
use super::values::{ClassLabels, Codes, Features, dictionary, values};
use crate::data::Span;
use crate::formats::batch::{Batch, Emit, within_limit};
use crate::formats::table::RawTable;
use crate::message::Result;
use crate::message::topics::files::FileDamage;

struct FileColumn {
    /// Its place among the paths of its file.
    source: usize,
    path: FieldPath,
    name: String,
    labels: Option<ClassLabels>,
}

/// A column of one chunk whose dictionary the batch holds.
struct Coded<'a> {
    index: usize,
    codes: Codes<'a>,
    entries: Vec<Span>,
}

pub struct FileColumns {
    file: String,
    columns: Vec<FileColumn>,
}

impl FileColumns {
    pub fn new(file: &str, paths: &[FieldPath], features: &Features) -> Self {
        let top: HashSet<&String> = paths.iter().filter(|path| path.len() == 1).flatten().collect();
        let column = |(source, path): (usize, &FieldPath)| FileColumn {
            source,
            path: path.clone(),
            name: path.join("."),
            labels: features.labels(path),
        };
        let mut columns: Vec<FileColumn> = paths.iter().enumerate().map(column).collect();
        // A column that has a path's very name wins over the path.
        columns.retain(|column| column.path.len() == 1 || !top.contains(&column.name));
        Self { file: file.to_owned(), columns }
    }

    fn names(&self) -> Vec<String> {
        self.columns.iter().map(|column| column.name.clone()).collect()
    }

    /// `read` hands on the chunks of the columns at some places among the paths.
    pub fn in_order(
        self,
        read: impl FnOnce(&[usize], &mut Take) -> PolarsResult<()> + 'static,
    ) -> RawTable {
        RawTable::of_batches(&self.file.clone(), "row", self.names(), move |wanted, batch, emit| {
            self.feed(read, 0, wanted, batch, emit)
        })
    }

    /// The same for parts that can be read at once. `rows_before` has an entry for each.
    pub fn in_parts(
        self,
        rows_before: Vec<u64>,
        read: impl Fn(usize, &[usize], &mut Take) -> PolarsResult<()> + Sync + 'static,
    ) -> RawTable {
        let (file, parts) = (self.file.clone(), rows_before.len());
        RawTable::of_parts(&file, self.names(), parts, move |part, wanted, batch, emit| {
            let read = |sources: &[usize], take: &mut Take| read(part, sources, take);
            self.feed(read, rows_before[part], wanted, batch, emit)
        })
    }

    fn feed(
        &self,
        read: impl FnOnce(&[usize], &mut Take) -> PolarsResult<()>,
        mut rows_before: u64,
        wanted: &[usize],
        batch: &mut Batch,
        emit: &mut Emit,
    ) -> Result<()> {
        let sources: Vec<usize> =
            wanted.iter().map(|&column| self.columns[column].source).collect();
        // An error in the rows goes round polars, which would make it one about the file.
        let mut stopped = Ok(());
        let mut take = |chunk: Chunk| {
            stopped = self.emit(&chunk, rows_before, wanted, batch, emit);
            rows_before += chunk.rows as u64;
            polars_ensure!(stopped.is_ok(), ComputeError: "stopped");
            Ok(())
        };
        let outcome = reading(&self.file, || read(&sources, &mut take));
        stopped.and(outcome)
    }

    /// `None` unless the array has a dictionary that is quicker to hold than its values.
    fn coded<'a>(
        &self,
        index: usize,
        array: &'a dyn Array,
        batch: &mut Batch,
    ) -> PolarsResult<Option<Coded<'a>>> {
        let column = &self.columns[index];
        let Some((codes, entries)) = dictionary(array)? else { return Ok(None) };
        let entry = values(entries)?;
        let data = || (0..entries.len()).map(&entry);
        let suits = entries.len() <= array.len()
            && column.labels.is_none()
            && data().all(|datum| within_limit(&datum, &self.file, 0, &column.name).is_ok());
        Ok(suits.then(|| Coded {
            index,
            codes,
            entries: data().map(|datum| batch.share(&datum)).collect(),
        }))
    }

    fn emit(
        &self,
        chunk: &Chunk,
        rows_before: u64,
        wanted: &[usize],
        batch: &mut Batch,
        emit: &mut Emit,
    ) -> Result<()> {
        if chunk.columns.iter().any(|array| array.len() != chunk.rows) {
            return Err(FileDamage::UnequalColumns.of(&self.file).into());
        }
        let mut coded = Vec::new();
        let mut plain = Vec::new();
        for (&index, array) in wanted.iter().zip(&chunk.columns) {
            let sort = || {
                match self.coded(index, &**array, batch)? {
                    Some(column) => coded.push(column),
                    None => plain.push((index, values(&**array)?)),
                }
                Ok(())
            };
            reading(&self.file, || in_column(&self.columns[index].path, sort))?;
        }
        let mut start = 0;
        for (row, line) in (0..chunk.rows).zip(rows_before + 1..) {
            for (index, values) in &plain {
                let FileColumn { path, name, labels, .. } = &self.columns[*index];
                let mut datum = values(row);
                if let Some(labels) = labels {
                    datum = reading(&self.file, || in_column(path, || labels.named(datum)))?;
                }
                within_limit(&datum, &self.file, line, name)?;
                batch.push(*index, &datum);
            }
            batch.lines.push(line);
            if batch.is_full() || row + 1 == chunk.rows {
                for Coded { index, codes, entries } in &coded {
                    let entry =
                        |code: Option<usize>| code.map_or(Span::default(), |code| entries[code]);
                    batch.push_shared(*index, (start..row + 1).map(|row| entry(codes.get(row))));
                }
                emit(batch)?;
                start = row + 1;
            }
        }
        batch.forget_shared();
        Ok(())
    }
}
