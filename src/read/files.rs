//! From paths to tables: walking folders, and telling each file's format from its content.

use std::fs;
use std::path::{Path, PathBuf};

use hashbrown::HashSet;

use super::columns::Columns;
use super::inspect::{self, LogFile};
use super::roles;
use super::source::Source;
use crate::error::{Error, Note, Result};
use crate::formats::stream::{OnDisk, Stream};
use crate::formats::{json, sqlite, text, xlsx};
use crate::words::{count, folded, names};

const TEXT: [&str; 6] = ["csv", "tsv", "tab", "json", "jsonl", "ndjson"];
const BINARY: [&str; 10] =
    ["parquet", "pq", "arrow", "arrows", "ipc", "feather", "xlsx", "eval", "sqlite", "db"];
/// What Inspect keeps beside its logs.
const NO_LOGS: [&str; 3] = ["logs.json", "eval-set.json", "listing.json"];

/// The extension that tells the format, under any that tells the compression.
fn extension(path: &Path) -> String {
    let last = path.extension().map(|e| e.to_string_lossy().to_lowercase()).unwrap_or_default();
    if ["gz", "zst", "zstd"].contains(&&last[..]) {
        extension(&path.with_extension(""))
    } else {
        last
    }
}

/// Sorts `day2` before `day10`, which matters where the order of play does.
fn natural_key(name: &str) -> Vec<u8> {
    let runs = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    let padding =
        |run: &[u8]| if run[0].is_ascii_digit() { 20usize.saturating_sub(run.len()) } else { 0 };
    runs.flat_map(|run| [vec![b'0'; padding(run)], run.to_vec()].concat()).collect()
}

fn is_log(path: &Path) -> bool {
    let sniffed = || {
        Stream::open(path)
            .and_then(Stream::decoded)
            .is_ok_and(|stream| inspect::is_json_log(&stream.head))
    };
    extension(path) == "eval" || (extension(path) == "json" && sniffed())
}

#[derive(Default)]
struct Walk {
    files: Vec<PathBuf>,
    seen: HashSet<PathBuf>,
    repeated: Vec<String>,
    ignored: Vec<String>,
}

impl Walk {
    fn is_new(&mut self, path: &Path) -> bool {
        self.seen.insert(fs::canonicalize(path).unwrap_or_else(|_| path.to_owned()))
    }

    fn folder(&mut self, folder: &Path, found: &mut Vec<PathBuf>) -> Result<()> {
        let entries = fs::read_dir(folder)
            .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let mut entries: Vec<PathBuf> =
            entries.map_err(|e| Error::unreadable(folder.display(), e))?;
        entries.sort_by_cached_key(|path| (natural_key(&path.to_string_lossy()), path.clone()));
        for path in entries {
            let name = path
                .file_name()
                .map(|name| name.to_string_lossy().into_owned())
                .unwrap_or_default();
            let known = TEXT.iter().chain(&BINARY).any(|known| *known == extension(&path));
            // Spark marks its own files and folders with an underscore, and Excel its locks with ~$.
            let bookkeeping = ["_temporary", "_spark_metadata"].contains(&&name[..])
                || (name.starts_with('_') && !path.is_dir() && !known);
            if name.starts_with('.')
                || name.starts_with("~$")
                || bookkeeping
                || NO_LOGS.contains(&&name[..])
            {
                continue;
            }
            match path.is_dir() {
                true if self.is_new(&path) => self.folder(&path, found)?,
                false if known => found.push(path),
                _ => self.ignored.push(path.display().to_string()),
            }
        }
        Ok(())
    }

    fn add(&mut self, path: &Path) -> Result<()> {
        let mut found = vec![path.to_owned()];
        if path.is_dir() {
            found.clear();
            self.is_new(path);
            self.folder(path, &mut found)?;
            let (logs, others): (Vec<PathBuf>, Vec<PathBuf>) =
                found.iter().cloned().partition(|path| is_log(path));
            if !logs.is_empty() {
                // A log that was cut off before it could be recognised must not pass for a stray file.
                others
                    .iter()
                    .filter(|path| extension(path) == "json")
                    .try_for_each(|path| inspect::check_json(path))?;
                self.ignored.extend(others.iter().map(|path| path.display().to_string()));
                found = logs;
            }
            if found.is_empty() {
                return Err(Error::input(format!("{} has no tables or logs, so it has no games", path.display()))
                    .remedy("files in a folder are chosen by extension, such as .csv, .jsonl, .parquet or .eval"));
            }
        }
        for file in found {
            if self.is_new(&file) {
                self.files.push(file)
            } else {
                self.repeated.push(file.display().to_string())
            }
        }
        Ok(())
    }
}

fn percent_decoded(text: &str) -> String {
    let mut parts = text.split('%');
    let mut bytes = parts.next().unwrap_or_default().as_bytes().to_vec();
    for part in parts {
        match part.get(..2).and_then(|hex| u8::from_str_radix(hex, 16).ok()) {
            Some(byte) => bytes.extend([byte].into_iter().chain(part[2..].bytes())),
            None => bytes.extend([b'%'].into_iter().chain(part.bytes())),
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

/// The `key=value` folders above a file, the nearest first.
fn partitions(path: &Path) -> Vec<(String, String)> {
    let partition = |folder: &std::ffi::OsStr| {
        let (key, value) = folder.to_str()?.split_once('=')?;
        let value = if value == "__HIVE_DEFAULT_PARTITION__" { "" } else { value };
        Some((percent_decoded(key), percent_decoded(value)))
    };
    path.iter().rev().skip(1).filter_map(partition).collect()
}

enum Opened {
    Table(Box<Source>),
    Log { file: OnDisk, zipped: bool },
}

fn open(path: &Path, options: &Columns, expected: &HashSet<String>) -> Result<Opened> {
    let (stream, extension) = (Stream::open(path)?, extension(path));
    let table = match stream.head[..] {
        [b'P', b'K', 3, 4, ..] => {
            let file = stream.on_disk()?;
            let archive =
                zip::ZipArchive::new(file.open()?).map_err(|e| Error::unreadable(&file.name, e))?;
            if archive.index_for_name("[Content_Types].xml").is_none() {
                return Ok(Opened::Log { file, zipped: true });
            }
            xlsx::open(&file, archive.decompressed_size().unwrap_or(0), options, expected)?
        }
        _ if stream.head.starts_with(b"SQLite format 3\0") => sqlite::open(stream.on_disk()?)?,
        _ if [&b"PAR1"[..], b"ARROW1", &[0xff; 4]]
            .iter()
            .any(|magic| stream.head.starts_with(magic)) =>
        {
            columnar(stream)?
        }
        _ if BINARY.contains(&&extension[..]) => {
            return Err(Error::unreadable(
                &stream.name,
                format!("it does not begin as a .{extension} file does"),
            ));
        }
        _ => {
            let stream = stream.decoded()?;
            if inspect::is_json_log(&stream.head) {
                return Ok(Opened::Log { file: stream.on_disk()?, zipped: false });
            }
            let mut marks = stream.head.iter().filter(|byte| !byte.is_ascii_whitespace());
            match (marks.next(), marks.next()) {
                (Some(b'{'), Some(b'"' | b'}')) | (Some(b'['), Some(b'{' | b']')) => {
                    json::open(stream, path)?
                }
                _ if extension.contains("json") => json::open(stream, path)?,
                _ => text::open(stream, expected)?,
            }
        }
    };
    Ok(Opened::Table(Box::new(table)))
}

#[cfg(feature = "columnar")]
fn columnar(stream: Stream) -> Result<Source> {
    match stream.head[0] {
        b'P' => crate::formats::columnar::parquet(stream.on_disk()?),
        b'A' => crate::formats::columnar::arrow_file(stream.on_disk()?),
        _ => crate::formats::columnar::arrow_stream(stream.on_disk()?),
    }
}

#[cfg(not(feature = "columnar"))]
fn columnar(stream: Stream) -> Result<Source> {
    Err(Error::input(format!("{} is Parquet or Arrow, which this build cannot read", stream.name))
        .remedy("build without --no-default-features, or convert the file to CSV"))
}

/// Gives `each` every table that the paths hold, and all their logs as one last table.
/// `also_expected` names columns, besides the usual ones, by which a header can be known.
pub fn each_table(
    paths: &[PathBuf],
    options: &Columns,
    also_expected: &[&str],
    mut each: impl FnMut(Source) -> Result<()>,
) -> Result<Vec<Note>> {
    let mut walk = Walk::default();
    paths.iter().try_for_each(|path| walk.add(path))?;
    let known =
        roles::usual_names().chain(options.mentioned()).chain(also_expected.iter().copied());
    let (expected, mut logs): (HashSet<String>, _) = (known.map(folded).collect(), Vec::new());
    for path in &walk.files {
        match open(path, options, &expected)? {
            Opened::Log { file, zipped } => {
                logs.push(LogFile { file, zipped, partitions: partitions(path) })
            }
            Opened::Table(mut source) => {
                partitions(path)
                    .iter()
                    .for_each(|(key, value)| source.header.add_constant(key, value));
                each(*source)?;
            }
        }
    }
    if !logs.is_empty() {
        each(inspect::table(&logs, options)?)?;
    }
    let note = |code: &str, files: &[String], why: &str| {
        (!files.is_empty()).then(|| {
            Note::new(
                code,
                format!("left out {} {why}: {}", count(files.len(), "file"), names(files)),
            )
        })
    };
    let notes = [
        note("files_ignored", &walk.ignored, "of another kind"),
        note("files_repeated", &walk.repeated, "named twice"),
    ];
    Ok(notes.into_iter().flatten().collect())
}
