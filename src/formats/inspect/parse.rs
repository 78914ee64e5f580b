//! A log's JSON as a stream, of which only the header and the wanted members of a sample are kept.

use std::fmt;
use std::io::{self, BufReader, Read};

use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

use crate::formats::json::tolerant::Tolerant;
use crate::formats::json::values::Keys;
use crate::interrupt;

pub fn parse<T>(
    reader: impl Read,
    seed: impl for<'de> DeserializeSeed<'de, Value = T>,
) -> io::Result<T> {
    let mut json = serde_json::Deserializer::from_reader(BufReader::new(Tolerant::new(reader)));
    let value = seed.deserialize(&mut json)?;
    json.end()?;
    Ok(value)
}

/// Reads an array of samples, and hands on each as soon as it is complete.
pub struct Each<'a> {
    pub keys: &'a Keys,
    pub take: &'a mut dyn FnMut(Value),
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
pub struct Whole<'a> {
    pub keys: &'a Keys,
    pub take: &'a mut dyn FnMut(&Value, Value),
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
