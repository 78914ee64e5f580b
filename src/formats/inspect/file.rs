//! A log's file, in either form.

use std::collections::BTreeMap;
use std::io;

use serde_json::Value;

use super::archive::read_archive;
use super::digest::{Contents, Digest, Digester, Form, member_name};
use super::parse::{Whole, parse};
use crate::error::{Error, Result};
use crate::formats::json::values::Keys;
use crate::formats::stream::{OnDisk, Stream};

pub enum LogFile {
    Archive(OnDisk),
    Json(OnDisk),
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
