//! One log's header and samples, from an `.eval` archive or a `.json` file. Each sample is cut
//! down to a few values as it is read.

use std::collections::BTreeMap;
use std::fmt;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;

use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::Value;
use zip::ZipArchive;

use crate::error::{Error, Result};
use crate::formats::json::{Keys, text_of};
use crate::formats::stream::{Capped, Stream, too_large};
use crate::formats::tolerant::Tolerant;
use crate::read::columns::Columns;
use crate::read::inspect::LogFile;
use crate::read::inspect::identity::Identity;
use crate::read::inspect::presets::{Preset, Sample, wanted_keys};
use crate::{interrupt, limits};

pub struct Log {
    pub name: String,
    pub header: Value,
    pub protocol: Option<Identity>,
    pub attacker: Option<Identity>,
    pub partitions: Vec<(String, String)>,
    pub samples: Vec<Sample>,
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
    values.try_for_each(|value| value.map(drop)).map_err(|e| Error::unreadable(&name, e))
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
struct Each<'a>(&'a Keys, &'a mut dyn FnMut(Value));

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
        while let Some(sample) = samples.next_element_seed(self.0)? {
            interrupt::check().map_err(serde::de::Error::custom)?;
            self.1(sample);
        }
        Ok(())
    }
}

/// Reads a log's top-level object. Each sample comes with the header as far as it is known.
struct Whole<'a>(&'a Keys, &'a mut dyn FnMut(&Value, Value));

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
                    members.next_value_seed(Each(self.0, &mut |sample| self.1(&header, sample)))?
                }
                "reductions" => members.next_value::<IgnoredAny>().map(drop)?,
                _ => header[key] = members.next_value()?,
            }
        }
        Ok(header)
    }
}

/// Checks a member's checksum, which the zip crate does only for what it unpacks itself.
struct Checked<R>(flate2::CrcReader<R>, u32);

impl<R: Read> Read for Checked<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.0.read(buffer)? {
            0 if !buffer.is_empty() && self.0.crc().sum() != self.1 => {
                Err(io::Error::other("its checksum is wrong"))
            }
            read => Ok(read),
        }
    }
}

struct Archive(ZipArchive<BufReader<File>>);

impl Archive {
    /// `None` if there is no such member. Of two with one name, the zip crate keeps the last.
    fn member<T>(
        &mut self,
        name: &str,
        seed: impl for<'de> DeserializeSeed<'de, Value = T>,
    ) -> io::Result<Option<T>> {
        let Some(index) = self.0.index_for_name(name) else { return Ok(None) };
        let raw = self.0.by_index_raw(index)?;
        let (method, checksum) = (raw.compression(), raw.crc32());
        if raw.size() > limits::UNPACKED_BYTES {
            return Err(too_large(limits::UNPACKED_BYTES));
        }
        let unpacked: Box<dyn Read> = match method {
            zip::CompressionMethod::STORE => Box::new(raw),
            zip::CompressionMethod::DEFLATE => Box::new(flate2::read::DeflateDecoder::new(raw)),
            zip::CompressionMethod::ZSTD => Box::new(zstd::Decoder::new(raw)?),
            other => {
                return Err(io::Error::other(format!(
                    "{name} is packed with {other}, which is not supported"
                )));
            }
        };
        let checked = Checked(
            flate2::CrcReader::new(Capped::new(unpacked, limits::UNPACKED_BYTES)),
            checksum,
        );
        parse(checked, seed)
            .map(Some)
            .map_err(|e| io::Error::other(format!("{}: {e}", crate::words::printable(name))))
    }

    fn names(&self, folder: &str) -> Vec<String> {
        self.0
            .file_names()
            .flatten()
            .filter(|name| name.starts_with(folder) && name.ends_with(".json"))
            .map(Into::into)
            .collect()
    }
}

fn member_name(sample: &Value) -> String {
    format!("samples/{}_epoch_{}.json", text_of(&sample["id"]), text_of(&sample["epoch"]))
}

/// Samples by member name, so that the last of one id and epoch counts.
type Samples = BTreeMap<String, Sample>;

fn read_zipped(
    file: File,
    keys: &Keys,
    options: &Columns,
    samples: &mut Samples,
) -> io::Result<Value> {
    let mut archive = Archive(ZipArchive::new(BufReader::new(file))?);
    let mut top = |name: &str| archive.member(name, Whole(keys, &mut |_, _| {}));
    let header = top("header.json").transpose().or_else(|| top("_journal/start.json").transpose());
    let header = header.ok_or_else(|| {
        io::Error::other("it is a zip archive, but neither an Inspect log nor a workbook")
    })??;

    let mut summaries = archive.names("summaries.json");
    if summaries.is_empty() {
        summaries = archive.names("_journal/summaries/");
        summaries.sort_by_key(|name| (name.len(), name.clone()));
    }
    for name in summaries {
        let mut add = |summary: Value| {
            drop(
                samples
                    .insert(member_name(&summary), Sample::new(&header, &summary, true, options)),
            )
        };
        archive.member(&name, Each(keys, &mut add))?;
    }
    for name in archive.names("samples/") {
        interrupt::check().map_err(io::Error::other)?;
        if samples.get(&name).is_none_or(|summary| summary.incomplete) {
            let whole = archive.member(&name, keys)?.unwrap_or_default();
            samples.insert(member_name(&whole), Sample::new(&header, &whole, false, options));
        }
    }
    match samples.iter().find(|(_, sample)| sample.abridged) {
        Some((name, _)) => Err(io::Error::other(format!(
            "it lacks {}, and the summary is not enough",
            crate::words::printable(name)
        ))),
        None => Ok(header),
    }
}

pub fn read(log: &LogFile, options: &Columns) -> Result<Log> {
    let (name, keys, mut samples) = (log.file.name.clone(), wanted_keys(options), Samples::new());
    let header = if log.zipped {
        read_zipped(log.file.open()?, &keys, options, &mut samples)
    } else {
        let mut add = |header: &Value, whole: Value| {
            drop(samples.insert(member_name(&whole), Sample::new(header, &whole, false, options)))
        };
        parse(log.file.open()?, Whole(&keys, &mut add))
    };
    let header = header.map_err(|e| Error::unreadable(&name, e))?;
    let preset = Preset::of(&header);
    preset.check(&header, options).map_err(|error| error.within(&name))?;
    let (protocol, attacker) = preset.identities(&header);
    Ok(Log {
        name,
        header,
        protocol,
        attacker,
        partitions: log.partitions.clone(),
        samples: samples.into_values().collect(),
    })
}
