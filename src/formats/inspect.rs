//! An Inspect log's header and samples, from an `.eval` archive or a `.json` file. Each sample is
//! cut down to a digest as it is read, so that transcripts cost no memory.

use std::collections::BTreeMap;
use std::fmt;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;

use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::Value;
use zip::ZipArchive;

use super::json::tolerant::Tolerant;
use super::json::values::{Keys, spelling};
use super::stream::{Capped, OnDisk, Stream, too_large};
use crate::error::{Error, Result};
use crate::words::printable;
use crate::{interrupt, limits};

pub enum LogFile {
    Archive(OnDisk),
    Json(OnDisk),
}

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

/// What is kept of a sample.
pub trait Digest {
    fn completeness(&self) -> Completeness;
}

/// Takes the header as far as it is known, and a sample.
type Digester<'a, D> = &'a dyn Fn(&Value, &Value, Form) -> D;

pub struct Contents<D> {
    pub header: Value,
    /// By member name, so that the last of one id and epoch counts.
    pub samples: BTreeMap<String, D>,
}

pub fn is_json_log(head: &[u8]) -> bool {
    let squeezed: Vec<u8> =
        head.iter().copied().filter(|byte| !byte.is_ascii_whitespace()).take(1 << 16).collect();
    let has = |text: &str| memchr::memmem::find(&squeezed, text.as_bytes()).is_some();
    let opens = ["{\"version\":", "{\"eval\":", "{\"status\":"]
        .iter()
        .any(|start| squeezed.starts_with(start.as_bytes()));
    opens && has("\"eval\":{") && (has("\"task_id\":") || has("\"samples\":"))
}

/// Fails if the file is not whole JSON.
pub fn check_json(path: &Path) -> Result<()> {
    let stream = Stream::open(path)?.decoded()?;
    let name = stream.name.clone();
    let mut values =
        serde_json::Deserializer::from_reader(BufReader::new(Tolerant::new(stream.reader())))
            .into_iter::<IgnoredAny>()
            .peekable();
    values.peek().ok_or_else(|| Error::unreadable(&name, "it is empty"))?;
    for value in values {
        value.map_err(|e| Error::unreadable(&name, e))?;
    }
    Ok(())
}

fn parse<T>(
    reader: impl Read,
    seed: impl for<'de> DeserializeSeed<'de, Value = T>,
) -> io::Result<T> {
    let mut json = serde_json::Deserializer::from_reader(BufReader::new(Tolerant::new(reader)));
    let value = seed.deserialize(&mut json)?;
    json.end()?;
    Ok(value)
}

/// Reads an array of samples, and hands on each as soon as it is complete.
struct Each<'a> {
    keys: &'a Keys,
    take: &'a mut dyn FnMut(Value),
}

impl<'de> DeserializeSeed<'de> for Each<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(
        self,
        deserializer: D,
    ) -> std::result::Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Each<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an array of samples")
    }

    fn visit_unit<E>(self) -> std::result::Result<(), E> {
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut samples: A) -> std::result::Result<(), A::Error> {
        while let Some(sample) = samples.next_element_seed(self.keys)? {
            interrupt::check().map_err(serde::de::Error::custom)?;
            (self.take)(sample);
        }
        Ok(())
    }
}

/// Reads a log's top-level object. Each sample comes with the header as far as it is known.
struct Whole<'a> {
    keys: &'a Keys,
    take: &'a mut dyn FnMut(&Value, Value),
}

impl<'de> DeserializeSeed<'de> for Whole<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(
        self,
        deserializer: D,
    ) -> std::result::Result<Value, D::Error> {
        deserializer.deserialize_map(self)
    }
}

impl<'de> Visitor<'de> for Whole<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an Inspect log")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> std::result::Result<Value, A::Error> {
        let mut header = Value::Object(Default::default());
        while let Some(key) = members.next_key::<String>()? {
            match &key[..] {
                "samples" if header.get("eval").is_none() => {
                    return Err(serde::de::Error::custom("its samples come before its header"));
                }
                "samples" => {
                    let take = &mut |sample| (self.take)(&header, sample);
                    members.next_value_seed(Each { keys: self.keys, take })?;
                }
                "reductions" => members.next_value::<IgnoredAny>().map(drop)?,
                _ => header[key] = members.next_value()?,
            }
        }
        Ok(header)
    }
}

struct Archive {
    zip: ZipArchive<BufReader<File>>,
}

impl Archive {
    /// `None` if there is no such member. Of two with one name, the zip crate keeps the last.
    fn member<T>(
        &mut self,
        name: &str,
        seed: impl for<'de> DeserializeSeed<'de, Value = T>,
    ) -> io::Result<Option<T>> {
        let Some(index) = self.zip.index_for_name(name) else { return Ok(None) };
        let within = |cause: io::Error| io::Error::other(format!("{}: {cause}", printable(name)));
        let member = self.zip.by_index(index).map_err(|cause| within(cause.into()))?;
        if member.size() > limits::UNPACKED_BYTES {
            return Err(too_large(limits::UNPACKED_BYTES));
        }
        parse(Capped::new(member, limits::UNPACKED_BYTES), seed).map(Some).map_err(within)
    }

    fn names(&self, start: &str) -> Vec<String> {
        let names = self.zip.file_names().flatten();
        let wanted = names.filter(|name| name.starts_with(start) && name.ends_with(".json"));
        wanted.map(Into::into).collect()
    }

    /// A run that crashed has only the start of its journal.
    fn header(&mut self, keys: &Keys) -> io::Result<Value> {
        for name in ["header.json", "_journal/start.json"] {
            if let Some(header) = self.member(name, Whole { keys, take: &mut |_, _| {} })? {
                return Ok(header);
            }
        }
        Err(io::Error::other("it is a zip archive, but neither an Inspect log nor a workbook"))
    }

    fn summary_names(&self) -> Vec<String> {
        let mut names = self.names("summaries.json");
        if names.is_empty() {
            names = self.names("_journal/summaries/");
            names.sort_by_key(|name| (name.len(), name.clone()));
        }
        names
    }
}

fn member_name(sample: &Value) -> String {
    format!("samples/{}_epoch_{}.json", spelling(&sample["id"]), spelling(&sample["epoch"]))
}

fn read_archive<D: Digest>(
    file: File,
    keys: &Keys,
    digest: Digester<D>,
) -> io::Result<Contents<D>> {
    let mut archive = Archive { zip: ZipArchive::new(BufReader::new(file))? };
    let header = archive.header(keys)?;
    let mut samples = BTreeMap::new();
    for name in archive.summary_names() {
        let take = &mut |summary: Value| {
            samples.insert(member_name(&summary), digest(&header, &summary, Form::Summary));
        };
        archive.member(&name, Each { keys, take })?;
    }
    for name in archive.names("samples/") {
        interrupt::check().map_err(io::Error::other)?;
        if samples.get(&name).map(D::completeness) != Some(Completeness::Complete) {
            let whole = archive.member(&name, keys)?.unwrap_or_default();
            samples.insert(member_name(&whole), digest(&header, &whole, Form::Whole));
        }
    }
    for (name, sample) in &samples {
        if sample.completeness() == Completeness::Abridged {
            let cause = format!("it lacks {}, and the summary is not enough", printable(name));
            return Err(io::Error::other(cause));
        }
    }
    Ok(Contents { header, samples })
}

fn read_json<D>(text: Stream, keys: &Keys, digest: Digester<D>) -> io::Result<Contents<D>> {
    let mut samples = BTreeMap::new();
    let take = &mut |header: &Value, whole: Value| {
        samples.insert(member_name(&whole), digest(header, &whole, Form::Whole));
    };
    let header = parse(text.reader(), Whole { keys, take })?;
    Ok(Contents { header, samples })
}

impl LogFile {
    pub fn name(&self) -> &str {
        let (Self::Archive(file) | Self::Json(file)) = self;
        &file.name
    }

    /// Of each sample, only the members in `keys` are read.
    pub fn read<D: Digest>(&self, keys: &Keys, digest: Digester<D>) -> Result<Contents<D>> {
        let contents = match self {
            Self::Archive(file) => read_archive(file.open()?, keys, digest),
            Self::Json(file) => read_json(file.text()?, keys, digest),
        };
        contents.map_err(|e| Error::unreadable(self.name(), e))
    }
}
