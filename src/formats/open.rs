//! Telling a file's format from its content.

use std::path::Path;

use hashbrown::HashSet;

use super::file_names::{BINARY_EXTENSIONS, extension, has_known_extension, is_zip};
use super::inspect::{self, LogFile};
use super::json::open as json;
use super::options::FormatOptions;
use super::sqlite::Database;
use super::stream::Stream;
use super::table::RawTable;
use super::text::open as text;
use super::xlsx;
use super::zips::{self, Zip, ZipContents, ZipMember};
use crate::message::topics::files::{FileDamage, FileError};
use crate::message::topics::stored::{StoreError, StoredKind};
use crate::message::{Error, Result};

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
pub fn open(
    mut stream: Stream,
    path: &Path,
    options: &FormatOptions,
    expected: &HashSet<String>,
) -> Result<Opened> {
    let mut extension = extension(path);
    let mut is_named_zip = is_zip(path);
    let mut depth = 0;
    while stream.head.starts_with(zips::MAGIC) {
        let mut zip = Zip::open(stream.on_disk()?)?;
        match zip.contents() {
            ZipContents::Workbook => {
                return xlsx::table(&zip.file, options, expected).map(Opened::from);
            }
            ZipContents::Files if is_named_zip || !["eval", "xlsx"].contains(&&extension[..]) => {}
            ZipContents::Files if extension == "xlsx" => {
                return Err(misnamed(&zip.file.name, "xlsx"));
            }
            ZipContents::Files | ZipContents::Log => {
                return Ok(Opened::Log(LogFile { file: zip.file, is_archive: true }));
            }
        }
        let member = only_member(&zip, depth)?;
        stream = zip.stream(&member)?;
        extension = self::extension(&member.path);
        is_named_zip = is_zip(&member.path);
        depth += 1;
    }
    let begins = |magic: &[u8]| stream.head.starts_with(magic);
    if begins(b"SQLite format 3\0") {
        Ok(Opened::Database(Database { file: stream.on_disk()? }))
    } else if begins(b"PAR1") || begins(b"ARROW1") || begins(&[0xff; 4]) {
        open_columnar(stream).map(Opened::from)
    } else if BINARY_EXTENSIONS.contains(&&extension[..]) {
        Err(misnamed(&stream.name, &extension))
    } else {
        open_text(stream.decoded()?, &extension, options, expected)
    }
}

fn misnamed(file: &str, extension: &str) -> Error {
    FileDamage::Misnamed(extension.to_owned()).of(file).into()
}

/// The table in a zip that stands for one file, as a piped one must.
fn only_member(zip: &Zip, depth: usize) -> Result<ZipMember> {
    let mut members = zip.members(depth)?;
    if members.len() > 1 {
        members.retain(|member| has_known_extension(&member.path) || is_zip(&member.path));
    }
    let file = zip.file.name.clone();
    if members.len() > 1 {
        let members = members.iter().map(|member| member.path.display().to_string()).collect();
        return Err(FileError::ZipOfSeveral { file, members }.into());
    }
    members.pop().ok_or_else(|| FileError::NoInputs { folder: file }.into())
}

fn open_text(
    stream: Stream,
    extension: &str,
    options: &FormatOptions,
    expected: &HashSet<String>,
) -> Result<Opened> {
    let mut first_line = stream.head.iter().take_while(|&&byte| byte != b'\n');
    if first_line.any(|&byte| byte == 0) {
        return Err(FileError::NotText { file: stream.name.clone() }.into());
    }
    for kind in [StoredKind::Fit, StoredKind::State] {
        if stream.head.starts_with(format!(r#"{{"format":"{}""#, kind.format()).as_bytes()) {
            return Err(StoreError::StoredAsTable { file: stream.name.clone(), kind }.into());
        }
    }
    if inspect::is_json_log(&stream.head) {
        return Ok(Opened::Log(LogFile { file: stream.for_rereading()?, is_archive: false }));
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
    Err(FileError::NoColumnar { file: stream.name }.into())
}
