//! An Inspect log's header and samples, from an `.eval` archive or a `.json` file. Each sample is
//! cut down to a digest as it is read, so that transcripts cost no memory.

use std::collections::{BTreeMap, BTreeSet};
use std::io;

use serde_json::{Map, Value};

use super::json::cursor::JsonCursor;
use super::json::values::spelling;
use super::stream::{OnDisk, Stream};
use super::zips::Zip;
use crate::message::topics::files::{FileDamage, FileError};
use crate::message::words::printable;
use crate::message::{Error, Result};

const NEWEST_VERSION: f64 = 2.0;

/// The form in which a sample comes.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Summary,
    Whole,
}

/// Whether a digest has all that was wanted of its sample.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Completeness {
    #[default]
    Complete,
    /// The whole sample is read if the archive has it.
    Doubtful,
    /// The summary left out something that is needed.
    Abridged,
}

/// Takes the header as far as it is known and a sample, and gives what is kept of the sample.
type Digester<'a, D> = &'a mut dyn FnMut(&Value, &Value, Form) -> (D, Completeness);

/// The digests by member name, so that the last of one id and epoch counts.
type Digests<D> = BTreeMap<String, (D, Completeness)>;

pub struct LogFile {
    pub file: OnDisk,
    /// Otherwise it is JSON.
    pub is_archive: bool,
}

impl LogFile {
    pub fn name(&self) -> &str {
        &self.file.name
    }

    /// The header and the digests. Of each sample, only the members in `keys` are read.
    pub fn read<D>(&self, keys: &BTreeSet<String>, digest: Digester<D>) -> Result<(Value, Vec<D>)> {
        let reader = LogReader { file: self.name(), keys };
        let (header, samples) = if self.is_archive {
            reader.archive(&mut Zip::open(self.file.clone())?, digest)?
        } else {
            reader.json(self.file.text()?, digest)?
        };
        Ok((header, samples.into_values().map(|(sample, _)| sample).collect()))
    }
}

/// How a log in JSON starts, without any space.
const STARTS: [&str; 3] = ["{\"version\":", "{\"eval\":", "{\"status\":"];

fn marks(text: &[u8]) -> impl Iterator<Item = u8> {
    text.iter().copied().filter(|byte| !byte.is_ascii_whitespace())
}

pub fn is_json_log(head: &[u8]) -> bool {
    if !STARTS.iter().any(|start| marks(head).take(start.len()).eq(start.bytes())) {
        return false;
    }
    let squeezed: Vec<u8> = marks(head).take(1 << 16).collect();
    let has = |text: &str| memchr::memmem::find(&squeezed, text.as_bytes()).is_some();
    has("\"eval\":{") && (has("\"task_id\":") || has("\"samples\":"))
}

/// Whether this text opens an object with a key that no log starts with.
pub fn has_other_first_key(start: &[u8]) -> bool {
    let differs = |own: &&str| marks(start).zip(own.bytes()).any(|(found, wanted)| found != wanted);
    marks(start).take(2).eq(*b"{\"") && STARTS.iter().all(differs)
}

/// Fails if the file is not whole JSON.
pub fn check_json(stream: Stream) -> Result<()> {
    let name = stream.name.clone();
    let mut cursor = JsonCursor::new(&name, stream.reader());
    if cursor.next_mark()?.is_none() {
        return Err(FileDamage::Empty.of(&name).into());
    }
    while cursor.next_mark()?.is_some() {
        cursor.skip()?;
    }
    Ok(())
}

fn member_name(sample: &Value) -> String {
    format!("samples/{}_epoch_{}.json", spelling(&sample["id"]), spelling(&sample["epoch"]))
}

fn member_names(zip: &Zip, start: &str) -> Vec<String> {
    let names = zip.archive.file_names().flatten();
    names
        .filter(|name| name.starts_with(start) && name.ends_with(".json"))
        .map(Into::into)
        .collect()
}

fn summary_names(zip: &Zip) -> Vec<String> {
    let mut names = member_names(zip, "summaries.json");
    if names.is_empty() {
        names = member_names(zip, "_journal/summaries/");
        names.sort_by_key(|name| (name.len(), name.clone()));
    }
    names
}

struct LogReader<'a> {
    file: &'a str,
    /// The members of a sample that are kept.
    keys: &'a BTreeSet<String>,
}

impl LogReader<'_> {
    fn check_version(&self, header: &Value) -> Result<()> {
        match header["version"].as_f64() {
            Some(version) if version > NEWEST_VERSION => {
                let file = self.file.to_owned();
                Err(FileError::LogTooNew { file, version, newest: NEWEST_VERSION }.into())
            }
            _ => Ok(()),
        }
    }

    fn sample(&self, cursor: &mut JsonCursor) -> Result<Value> {
        let mut sample = Map::new();
        cursor.members(&mut |cursor, key| {
            if self.keys.contains(key) {
                sample.insert(key.to_owned(), cursor.value()?);
            }
            Ok(())
        })?;
        Ok(sample.into())
    }

    /// Hands on each sample of an array, which may be null.
    fn samples(&self, cursor: &mut JsonCursor, mut take: impl FnMut(Value)) -> Result<()> {
        if cursor.peek()? == b'n' {
            return cursor.skip();
        }
        cursor.elements(&mut |cursor| self.sample(cursor).map(&mut take))
    }

    /// Reads a log's top-level object. Each sample comes with the header as far as it is known.
    fn header(
        &self,
        cursor: &mut JsonCursor,
        mut take: impl FnMut(&Value, Value),
    ) -> Result<Value> {
        let mut header = Value::Object(Map::new());
        cursor.members(&mut |cursor, key| match key {
            "samples" => {
                // A later version may hold its samples in any form.
                self.check_version(&header)?;
                if header.get("eval").is_none() {
                    return Err(FileDamage::SamplesFirst.of(self.file).into());
                }
                self.samples(cursor, |sample| take(&header, sample))
            }
            "reductions" => cursor.skip(),
            _ => cursor.value().map(|value| header[key] = value),
        })?;
        self.check_version(&header)?;
        Ok(header)
    }

    fn json<D>(&self, text: Stream, digest: Digester<D>) -> Result<(Value, Digests<D>)> {
        let mut cursor = JsonCursor::new(self.file, text.reader());
        let mut samples = BTreeMap::new();
        let header = self.header(&mut cursor, |header, whole| {
            samples.insert(member_name(&whole), digest(header, &whole, Form::Whole));
        })?;
        cursor.finish()?;
        Ok((header, samples))
    }

    /// Of two members with one name, the zip crate keeps the last.
    fn member<T>(
        &self,
        zip: &mut Zip,
        name: &str,
        read: impl FnOnce(&mut JsonCursor) -> Result<T>,
    ) -> Result<T> {
        let place = format!("{}: {}", self.file, printable(name));
        let index = zip.archive.index_for_name(name).ok_or(io::ErrorKind::NotFound.into());
        let member = index.and_then(|index| zip.reader(index));
        let member = member.map_err(|cause| Error::unreadable(&place, cause))?;
        let mut cursor = JsonCursor::new(&place, member);
        let value = read(&mut cursor)?;
        cursor.finish()?;
        Ok(value)
    }

    /// A sample is opened only where its summary is not enough.
    fn archive<D>(&self, zip: &mut Zip, digest: Digester<D>) -> Result<(Value, Digests<D>)> {
        // A run that crashed has only the start of its journal.
        let mut headers = ["header.json", "_journal/start.json"].into_iter();
        let name = headers.find(|name| zip.archive.index_for_name(name).is_some());
        let name = name.ok_or_else(|| FileDamage::UnknownZip.of(self.file))?;
        let header = self.member(zip, name, |cursor| self.header(cursor, |_, _| {}))?;
        let sample_names = member_names(zip, "samples/");
        // A chunked sample is a folder with a member of this name.
        if sample_names.iter().any(|name| name.ends_with("/sample.json")) {
            return Err(FileError::ChunkedSamples { file: self.file.to_owned() }.into());
        }
        let mut samples = BTreeMap::new();
        for name in summary_names(zip) {
            let take = |summary: Value| {
                samples.insert(member_name(&summary), digest(&header, &summary, Form::Summary));
            };
            self.member(zip, &name, |cursor| self.samples(cursor, take))?;
        }
        for name in sample_names {
            if !matches!(samples.get(&name), Some((_, Completeness::Complete))) {
                let whole = self.member(zip, &name, |cursor| self.sample(cursor))?;
                samples.insert(member_name(&whole), digest(&header, &whole, Form::Whole));
            }
        }
        match samples.iter().find(|(_, (_, own))| *own == Completeness::Abridged) {
            Some((name, _)) => Err(FileDamage::LacksSample(name.clone()).of(self.file).into()),
            None => Ok((header, samples)),
        }
    }
}
