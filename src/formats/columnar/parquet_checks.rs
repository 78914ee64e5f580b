//! The lengths in a Parquet file's footer and pages, held to its size and to each other.

use std::cell::Cell;
use std::io::Read;

use polars_error::{PolarsResult, polars_bail, polars_ensure, polars_err};
use polars_parquet::parquet::read::deserialize_metadata;
use polars_parquet::read::{ColumnChunkMetadata, FileMetadata};
use polars_parquet_format::thrift::protocol::{TCompactInputProtocol, TInputProtocol, TType};
use polars_parquet_format::{Encoding, FileMetaData, PageHeader, SchemaElement, thrift};

use super::chunk::{JOINED, MOST_DEPTH, bytes_at};
use crate::formats::disk::FileReader;

/// The footer's length, and the magic after it.
const TRAILER_BYTES: u64 = 8;
/// A few bytes of Thrift can stand for a struct with many empty fields.
const MOST_GROWTH: usize = 256;

/// A reader that asks for no more memory than such bytes can fill.
fn thrift<'a, 'b>(bytes: &'a mut &'b [u8]) -> TCompactInputProtocol<&'a mut &'b [u8]> {
    let most = bytes.len().saturating_mul(MOST_GROWTH);
    TCompactInputProtocol::new(bytes, most)
}

fn check_depth(schema: &[SchemaElement]) -> PolarsResult<()> {
    // For each group around an element, the children that are still to come.
    let mut open: Vec<i32> = Vec::new();
    for element in schema {
        while open.pop_if(|left| *left <= 0).is_some() {}
        if let Some(left) = open.last_mut() {
            *left -= 1;
        }
        open.push(element.num_children.unwrap_or(0));
        let depth = open.len();
        polars_ensure!(depth <= MOST_DEPTH, ComputeError: "its columns nest over {MOST_DEPTH} deep");
    }
    Ok(())
}

/// Where files were joined, the last one's footer describes the start of the first.
fn check_not_joined(
    file: &FileReader,
    metadata: &FileMetadata,
    footer_start: u64,
) -> PolarsResult<()> {
    const MOST_SEARCHED: u64 = 64 << 20;
    let chunks = metadata.row_groups.iter().flat_map(|group| group.parquet_columns());
    let end = chunks.map(|chunk| chunk.byte_range().end).max().unwrap_or(0).min(footer_start);
    let gap = bytes_at(file, end..footer_start.min(end + MOST_SEARCHED))?;
    polars_ensure!(memchr::memmem::find(&gap, b"PAR1PAR1").is_none(), ComputeError: "{JOINED}");
    Ok(())
}

pub fn footer(file: &FileReader) -> PolarsResult<FileMetadata> {
    let length = file.length;
    let end = length.saturating_sub(TRAILER_BYTES);
    let [a, b, c, d, b'P', b'A', b'R', b'1'] = bytes_at(file, end..length)?[..] else {
        polars_bail!(ComputeError: "it does not end as a Parquet file does");
    };
    let start = end.saturating_sub(u32::from_le_bytes([a, b, c, d]).into());
    let mut bytes = bytes_at(file, start..length)?;
    let damaged = |_| polars_err!(ComputeError: "its footer is damaged");
    let most_memory = bytes.len().saturating_mul(MOST_GROWTH);
    hide_new_types(&mut bytes, most_memory).map_err(damaged)?;
    // Polars' own reader makes room for a list before it knows that the list is there.
    let footer =
        FileMetaData::read_from_in_protocol(&mut thrift(&mut &bytes[..])).map_err(damaged)?;
    check_depth(&footer.schema)?;
    let metadata = deserialize_metadata(bytes.into())?;
    let rows: u128 = metadata.row_groups.iter().map(|group| group.num_rows() as u128).sum();
    let agree = rows == metadata.num_rows as u128;
    polars_ensure!(agree, ComputeError: "its footer disagrees about the number of rows");
    check_not_joined(file, &metadata, start)?;
    Ok(metadata)
}

/// The number of values that a page adds to its column, if its header is sound.
fn values_in(header: &PageHeader, page: &[u8], chunk: &ColumnChunkMetadata) -> Option<i64> {
    /// Up to this growth a page is believed even if the footer has its chunk smaller.
    const USUAL_PACKING: i64 = 1024;
    let unpacked = i64::from(header.uncompressed_page_size);
    let most = chunk.uncompressed_size().max(USUAL_PACKING * page.len() as i64);
    let entries = header.dictionary_page_header.as_ref().map_or(0, |own| own.num_values);
    let first = header.data_page_header.as_ref().map(|own| own.num_values);
    let second = header.data_page_header_v2.as_ref().map(|own| own.num_values);
    let values = first.or(second).unwrap_or(0);
    let is_sound = (0..=most).contains(&unpacked)
        && (0..=8 * unpacked).contains(&entries.into())
        && (first.is_none() || second.is_none())
        && values >= 0;
    is_sound.then_some(values.into())
}

fn matches_checksum(header: &PageHeader, page: &[u8]) -> bool {
    header.crc.is_none_or(|expected| {
        let mut crc = flate2::Crc::new();
        crc.update(page);
        crc.sum() == expected as u32
    })
}

/// Whether a page is a dictionary with entries, or holds codes for one.
fn is_coded(header: &PageHeader) -> bool {
    let first = header.data_page_header.as_ref().map(|own| own.encoding);
    let second = header.data_page_header_v2.as_ref().map(|own| own.encoding);
    header.dictionary_page_header.as_ref().is_some_and(|own| own.num_values > 0)
        || matches!(first.or(second), Some(Encoding::PLAIN_DICTIONARY | Encoding::RLE_DICTIONARY))
}

/// Fails unless a chunk's pages hold what the footer says they do, for this many rows. It says
/// whether every value is a code for the chunk's dictionary.
pub fn check_pages(
    mut bytes: &[u8],
    chunk: &ColumnChunkMetadata,
    rows: usize,
) -> PolarsResult<bool> {
    let mut all_coded = true;
    let damaged = || polars_err!(ComputeError: "a page is damaged");
    let mut values = 0;
    while values < chunk.num_values() {
        let header = PageHeader::read_from_in_protocol(&mut thrift(&mut bytes));
        let header = header.map_err(|_| damaged())?;
        let page = bytes.split_off(..header.compressed_page_size as usize).ok_or_else(damaged)?;
        polars_ensure!(matches_checksum(&header, page), ComputeError: "a page fails its checksum");
        all_coded &= is_coded(&header);
        values += values_in(&header, page, chunk).ok_or_else(damaged)?;
    }
    let is_list = chunk.descriptor().descriptor.max_rep_level > 0;
    let fills_rows = if is_list { values as usize >= rows } else { values as usize == rows };
    let agree = values == chunk.num_values() && fills_rows;
    polars_ensure!(agree, ComputeError: "its pages do not hold the rows that the footer says");
    Ok(all_coded)
}

/// Polars refuses a whole file for one logical type that is newer than it, such as `VARIANT` or
/// `GEOMETRY`. Given the number of no field, such a type is passed over, as Parquet intends.
fn hide_new_types(footer: &mut [u8], most_memory: usize) -> thrift::Result<()> {
    const SCHEMA: i16 = 2;
    const LOGICAL_TYPE: i16 = 10;
    /// A field's header has its type below, and above how far its number is past the last one's.
    const FARTHEST: u8 = 0xf0;
    /// The short headers of the members of `LogicalType` that polars knows, which are 1 to 15.
    const KNOWN: std::ops::RangeFrom<u8> = 0x10..;
    let original = footer.to_vec();
    let unread = UnreadBytes(Cell::new(&original));
    let mut input = TCompactInputProtocol::new(&unread, most_memory);
    input.read_struct_begin()?;
    loop {
        match input.read_field_begin()? {
            field if field.id == Some(SCHEMA) => break,
            field => input.skip(field.field_type)?,
        }
    }
    for _ in 0..input.read_list_begin()?.size {
        input.read_struct_begin()?;
        loop {
            let header = original.len() - unread.0.get().len();
            let field = input.read_field_begin()?;
            if field.field_type == TType::Stop {
                break;
            }
            let is_new = unread.0.get().first().is_some_and(|own| !KNOWN.contains(own));
            if field.id == Some(LOGICAL_TYPE) && is_new {
                footer[header] |= FARTHEST;
            }
            input.skip(field.field_type)?;
        }
        input.read_struct_end()?;
    }
    Ok(())
}

/// The bytes that a parser has yet to read, which can be seen while it holds them.
struct UnreadBytes<'a>(Cell<&'a [u8]>);

impl Read for &UnreadBytes<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let mut bytes = self.0.get();
        bytes.read(buffer).inspect(|_| self.0.set(bytes))
    }
}
