//! A log's JSON as a stream, of which only the header and the wanted members of a sample are kept.

use std::collections::BTreeSet;
use std::fmt;
use std::io::{self, BufReader, Read};

use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

use super::meter::{Meter, Metered};
use super::refusal::check_version;
use crate::formats::json::tolerant::Tolerant;
use crate::interrupt;

pub fn parse<T>(
    reader: impl Read,
    meter: &Meter,
    seed: impl for<'de> DeserializeSeed<'de, Value = T>,
) -> io::Result<T> {
    let inner = BufReader::new(Tolerant::new(reader));
    let mut metered = Metered { inner, meter, line: 1 };
    let mut json = serde_json::Deserializer::from_reader(&mut metered);
    match seed.deserialize(&mut json).and_then(|value| json.end().map(|()| value)) {
        Err(cause) if cause.is_io() => {
            Err(io::Error::other(format!("{} at line {}", io::Error::from(cause), metered.line)))
        }
        parsed => Ok(parsed?),
    }
}

/// Reads a sample, and keeps only some of its members.
#[derive(Clone, Copy)]
pub struct Wanted<'a> {
    pub keys: &'a BTreeSet<String>,
    pub meter: &'a Meter,
}

impl<'de> DeserializeSeed<'de> for Wanted<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        deserializer.deserialize_map(self)
    }
}

impl<'de> Visitor<'de> for Wanted<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a sample")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Value, A::Error> {
        let mut sample = serde_json::Map::new();
        while let Some(key) = members.next_key::<String>()? {
            if self.keys.contains(&key) {
                sample.insert(key, members.next_value_seed(self.meter)?);
            } else {
                members.next_value::<IgnoredAny>()?;
            }
        }
        Ok(sample.into())
    }
}

/// Reads an array of samples, and hands on each as soon as it is complete.
pub struct Each<'a> {
    pub wanted: Wanted<'a>,
    pub take: &'a mut dyn FnMut(Value),
}

impl<'de> DeserializeSeed<'de> for Each<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Each<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an array of samples")
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut samples: A) -> Result<(), A::Error> {
        while let Some(sample) = samples.next_element_seed(self.wanted)? {
            interrupt::check().map_err(serde::de::Error::custom)?;
            (self.take)(sample);
        }
        Ok(())
    }
}

/// Reads a log's top-level object. Each sample comes with the header as far as it is known.
pub struct Whole<'a> {
    pub wanted: Wanted<'a>,
    pub take: &'a mut dyn FnMut(&Value, Value),
}

impl<'de> DeserializeSeed<'de> for Whole<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        deserializer.deserialize_map(self)
    }
}

impl<'de> Visitor<'de> for Whole<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an Inspect log")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Value, A::Error> {
        let mut header = Value::Object(Default::default());
        while let Some(key) = members.next_key::<String>()? {
            match &key[..] {
                // A later version may hold its samples in any form.
                "samples" if check_version(&header).is_err() => {
                    members.next_value::<IgnoredAny>()?;
                }
                "samples" if header.get("eval").is_none() => {
                    return Err(serde::de::Error::custom("its samples come before its header"));
                }
                "samples" => {
                    let take = &mut |sample| (self.take)(&header, sample);
                    members.next_value_seed(Each { wanted: self.wanted, take })?;
                }
                "reductions" => members.next_value::<IgnoredAny>().map(drop)?,
                _ => header[key] = members.next_value_seed(self.wanted.meter)?,
            }
        }
        Ok(header)
    }
}
