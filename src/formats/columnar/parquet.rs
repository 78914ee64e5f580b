//! Parquet, each row group on its own. Columns have the types that Parquet itself gives them, since
//! the Arrow schema that some writers add can name types that polars does not know.

use std::io::Cursor;
use std::ops::Range;

use polars_arrow::array::Array;
use polars_arrow::datatypes::{
    ArrowDataType, DTYPE_CATEGORICAL_NEW, Field as ArrowField, IntegerType,
};
use polars_buffer::Buffer;
use polars_error::{PolarsResult, polars_bail, polars_ensure};
use polars_parquet::parquet::schema::Repetition;
use polars_parquet::read::schema::parquet_to_arrow_schema;
use polars_parquet::read::{
    BasicDecompressor, ColumnChunkMetadata, FileMetadata, Filter, PageReader, ParquetType,
    PrimitiveLogicalType, RowGroupMetadata, column_iter_to_arrays, infer_schema,
};

use super::chunk::{Chunk, FieldPath, Take, bytes_at, column_at, in_column, reading};
use super::parquet_checks::{check_pages, footer};
use super::table::FileColumns;
use super::values::{Features, METADATA_KEY};
use crate::formats::disk::FileReader;
use crate::formats::guard::caught;
use crate::formats::stream::OnDisk;
use crate::formats::table::RawTable;
use crate::message::Result;

const CHUNK_ROWS: usize = 1 << 18;

struct ParquetLeaf {
    path: FieldPath,
    /// Its column chunks in each row group.
    chunks: Range<usize>,
    /// Its top-level field, with nothing but this column in it.
    field: ParquetType,
}

fn chunk_count(field: &ParquetType) -> usize {
    match field {
        ParquetType::PrimitiveType(_) => 1,
        ParquetType::GroupType { fields, .. } => fields.iter().map(chunk_count).sum(),
    }
}

/// `first` is the place of the first field's first chunk.
fn leaves(fields: &[ParquetType], mut first: usize) -> Vec<ParquetLeaf> {
    let mut found = Vec::new();
    for field in fields {
        let name = field.name().to_owned();
        let chunks = first..first + chunk_count(field);
        first = chunks.end;
        match field {
            ParquetType::GroupType {
                field_info,
                logical_type: None,
                converted_type: None,
                fields,
            } if field_info.repetition != Repetition::Repeated => {
                for mut leaf in leaves(fields, chunks.start) {
                    leaf.path.insert(0, name.clone());
                    leaf.field = ParquetType::GroupType {
                        field_info: field_info.clone(),
                        logical_type: None,
                        converted_type: None,
                        fields: vec![leaf.field],
                    };
                    found.push(leaf);
                }
            }
            _ => found.push(ParquetLeaf { path: vec![name], chunks, field: field.clone() }),
        }
    }
    found
}

impl ParquetLeaf {
    fn arrow_field(&self, metadata: &FileMetadata) -> PolarsResult<ArrowField> {
        let schema = parquet_to_arrow_schema(std::slice::from_ref(&self.field));
        let Some(field) = schema.iter_values().next() else {
            polars_bail!(ComputeError: "its type is not supported");
        };
        // Parquet has no integer of 128 bits, so only the added schema tells one from bytes.
        if field.dtype == ArrowDataType::FixedSizeBinary(16)
            && let Some(Ok(added)) = caught(|| infer_schema(metadata))
            && let Some(own) = added.get(&field.name)
            && own.dtype == ArrowDataType::Int128
        {
            return Ok(own.clone());
        }
        Ok(field.clone())
    }
}

/// Polars keeps the codes of a column of text that is marked as one of its own categoricals.
fn keeping_codes(field: ArrowField) -> ArrowField {
    let dtype = ArrowDataType::Dictionary(IntegerType::UInt32, Box::new(field.dtype), false);
    let mark = [(DTYPE_CATEGORICAL_NEW.into(), "".into())];
    ArrowField::new(field.name, dtype, field.is_nullable).with_metadata(mark.into())
}

/// One column of one row group, as yet undecoded.
struct Pages<'a> {
    path: &'a FieldPath,
    field: ArrowField,
    chunks: &'a [ColumnChunkMetadata],
    bytes: Vec<Buffer<u8>>,
}

impl<'a> Pages<'a> {
    fn read(
        file: &FileReader,
        group: &'a RowGroupMetadata,
        leaf: &'a ParquetLeaf,
        mut field: ArrowField,
    ) -> PolarsResult<Self> {
        let chunks = &group.parquet_columns()[leaf.chunks.clone()];
        let mut bytes = Vec::new();
        for chunk in chunks {
            // Polars would give these as the bytes that they are stored in.
            let kind = chunk.descriptor().descriptor.primitive_type.logical_type;
            let is_half = kind == Some(PrimitiveLogicalType::Float16);
            polars_ensure!(!is_half, ComputeError: "floats of 16 bits are not supported");
            let pages = bytes_at(file, chunk.byte_range())?;
            if check_pages(&pages, chunk, group.num_rows())?
                && field.dtype == ArrowDataType::Utf8View
            {
                field = keeping_codes(field);
            }
            bytes.push(pages.into());
        }
        Ok(Self { path: &leaf.path, field, chunks, bytes })
    }

    fn decode(&self, rows: Range<usize>) -> PolarsResult<Box<dyn Array>> {
        let decompressor = |(chunk, bytes): (_, &Buffer<u8>)| {
            let pages = PageReader::new(Cursor::new(bytes.clone()), chunk, Vec::new(), usize::MAX);
            BasicDecompressor::new(pages, Vec::new())
        };
        let columns = self.chunks.iter().zip(&self.bytes).map(decompressor).collect();
        let types = self.chunks.iter().map(|chunk| &chunk.descriptor().descriptor.primitive_type);
        let filter = Some(Filter::Range(rows));
        let (arrays, _) =
            column_iter_to_arrays(columns, types.collect(), self.field.clone(), filter)?;
        column_at(self.path, arrays)
    }
}

fn read_group(
    file: &FileReader,
    metadata: &FileMetadata,
    group: &RowGroupMetadata,
    leaves: &[&ParquetLeaf],
    take: &mut Take,
) -> PolarsResult<()> {
    if group.num_rows() == 0 {
        return Ok(());
    }
    let mut columns = Vec::new();
    for leaf in leaves {
        let read = || Pages::read(file, group, leaf, leaf.arrow_field(metadata)?);
        columns.push(in_column(&leaf.path, read)?);
    }
    for start in (0..group.num_rows()).step_by(CHUNK_ROWS) {
        let rows = start..group.num_rows().min(start + CHUNK_ROWS);
        let decode = |pages: &Pages| in_column(pages.path, || pages.decode(rows.clone()));
        let columns = columns.iter().map(decode).collect::<PolarsResult<_>>()?;
        take(Chunk { rows: rows.len(), columns })?;
    }
    Ok(())
}

pub fn parquet(file: OnDisk) -> Result<RawTable> {
    let opened = file.open()?;
    let metadata = reading(&file.name, || footer(&opened))?;
    let mut pairs = metadata.key_value_metadata.iter().flatten();
    let described =
        pairs.find(|pair| pair.key == METADATA_KEY).and_then(|pair| pair.value.as_deref());
    let features = reading(&file.name, || Features::parse(described))?;
    let leaves = leaves(metadata.schema().fields(), 0);
    let paths: Vec<FieldPath> = leaves.iter().map(|leaf| leaf.path.clone()).collect();
    let mut rows_before = Vec::new();
    let mut rows = 0;
    for group in &metadata.row_groups {
        rows_before.push(rows);
        rows += group.num_rows() as u64;
    }
    Ok(FileColumns::new(&file.name, &paths, &features).in_parts(
        rows_before,
        move |group, wanted, take| {
            let wanted: Vec<&ParquetLeaf> = wanted.iter().map(|&place| &leaves[place]).collect();
            read_group(&opened, &metadata, &metadata.row_groups[group], &wanted, take)
        },
    ))
}
