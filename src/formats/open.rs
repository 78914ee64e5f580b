//! Telling a file's format from its content.

use std::path::Path;

use hashbrown::HashSet;

use super::inspect::{self, LogFile};
use super::json::open as json;
use super::options::FormatOptions;
use super::sqlite::Database;
use super::stream::{OnDisk, Stream, too_large};
use super::table::RawTable;
use super::text::dialect::not_text;
use super::text::open as text;
use super::xlsx;
use crate::error::{Error, Result};
use crate::limits;

pub const TEXT_EXTENSIONS: [&str; 6] = ["csv", "tsv", "tab", "json", "jsonl", "ndjson"];
pub const BINARY_EXTENSIONS: [&str; 10] =
    ["parquet", "pq", "arrow", "arrows", "ipc", "feather", "xlsx", "eval", "sqlite", "db"];

/// The extension that tells the format, under any that tells the compression.
pub fn extension(path: &Path) -> String {
    let last = path.extension().map(|e| e.to_string_lossy().to_lowercase()).unwrap_or_default();
    if ["gz", "zst", "zstd"].contains(&&last[..]) {
        extension(&path.with_extension(""))
    } else {
        last
    }
}

pub enum Opened {
    Table(Box<RawTable>),
    Database(Database),
    Log(LogFile),
}

impl From<RawTable> for Opened {
    fn from(table: RawTable) -> Self {
        Self::Table(Box::new(table))
    }
}

/// `expected` holds the folded names by which a header is known.
pub fn open(path: &Path, options: &FormatOptions, expected: &HashSet<String>) -> Result<Opened> {
    let stream = Stream::open(path)?;
    let extension = extension(path);
    let begins = |magic: &[u8]| stream.head.starts_with(magic);
    if begins(b"PK\x03\x04") {
        open_zip(stream.on_disk()?, options, expected)
    } else if begins(b"SQLite format 3\0") {
        Ok(Opened::Database(Database { file: stream.on_disk()? }))
    } else if begins(b"PAR1") || begins(b"ARROW1") || begins(&[0xff; 4]) {
        open_columnar(stream).map(Opened::from)
    } else if BINARY_EXTENSIONS.contains(&&extension[..]) {
        let cause = format!("it does not begin as a .{extension} file does");
        Err(Error::unreadable(&stream.name, cause))
    } else {
        open_text(stream.decoded()?, &extension, options, expected)
    }
}

fn open_zip(file: OnDisk, options: &FormatOptions, expected: &HashSet<String>) -> Result<Opened> {
    let archive =
        zip::ZipArchive::new(file.open()?).map_err(|e| Error::unreadable(&file.name, e))?;
    if archive.index_for_name("[Content_Types].xml").is_none() {
        return Ok(Opened::Log(LogFile::Archive(file)));
    }
    if archive.decompressed_size().unwrap_or(0) > u128::from(limits::UNPACKED_BYTES) {
        return Err(Error::unreadable(&file.name, too_large(limits::UNPACKED_BYTES)));
    }
    xlsx::table(&file, options, expected).map(Opened::from)
}

fn open_text(
    stream: Stream,
    extension: &str,
    options: &FormatOptions,
    expected: &HashSet<String>,
) -> Result<Opened> {
    let mut first_line = stream.head.iter().take_while(|&&byte| byte != b'\n');
    if first_line.any(|&byte| byte == 0) {
        return Err(not_text(&stream.name));
    }
    if inspect::is_json_log(&stream.head) {
        return Ok(Opened::Log(LogFile::Json(stream.for_rereading()?)));
    }
    let mut marks = stream.head.iter().filter(|byte| !byte.is_ascii_whitespace());
    let begins_as_json = matches!(
        (marks.next(), marks.next()),
        (Some(b'{'), Some(b'"' | b'}')) | (Some(b'['), Some(b'{' | b']'))
    );
    if begins_as_json || extension.contains("json") {
        json::table(&stream.for_rereading()?, options, expected).map(Opened::from)
    } else {
        text::table(stream, expected).map(Opened::from)
    }
}

#[cfg(feature = "columnar")]
fn open_columnar(stream: Stream) -> Result<RawTable> {
    match stream.head[0] {
        b'P' => super::columnar::parquet(stream.on_disk()?),
        b'A' => super::columnar::arrow_file(stream.on_disk()?),
        _ => super::columnar::arrow_stream(stream.on_disk()?),
    }
}

#[cfg(not(feature = "columnar"))]
fn open_columnar(stream: Stream) -> Result<RawTable> {
    Err(Error::input(format!("{} is Parquet or Arrow, which this build cannot read", stream.name))
        .remedy("build without --no-default-features, or convert the file to CSV"))
}
