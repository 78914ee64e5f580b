//! One log, cut down to what its games need.

use serde_json::Value;

use super::players::Players;
use super::presets::Preset;
use super::sample::{Sample, wanted_keys};
use crate::error::{Note, Result};
use crate::formats::inspect::{Contents, LogFile};
use crate::read::options::ReadOptions;
use crate::shape::partitions::Partition;
use crate::words::count;

pub struct LogInput {
    pub file: LogFile,
    pub partitions: Vec<Partition>,
}

pub(super) struct Log {
    pub name: String,
    pub header: Value,
    pub preset: Preset,
    pub players: Players,
    pub partitions: Vec<Partition>,
    pub samples: Vec<Sample>,
}

impl Log {
    pub fn read(input: &LogInput, options: &ReadOptions) -> Result<Self> {
        let name = input.file.name().to_owned();
        let digest =
            |header: &Value, sample: &Value, form| Sample::new(header, sample, form, options);
        let Contents { header, samples } = input.file.read(&wanted_keys(options), &digest)?;
        let preset = Preset::of(&header);
        preset.check(&header, options).map_err(|error| error.within(&name))?;
        Ok(Self {
            name,
            players: Players::of(&header, preset),
            header,
            preset,
            partitions: input.partitions.clone(),
            samples: samples.into_values().collect(),
        })
    }

    /// A warning if the run did not finish.
    pub fn status_note(&self) -> Option<Note> {
        let (code, state) = match self.header["status"].as_str() {
            Some("success") => return None,
            Some("cancelled") => ("log_cancelled", "was cancelled, so it is unfinished"),
            Some("error") => ("log_failed", "ended in an error, so it is unfinished"),
            _ => ("log_unfinished", "is unfinished"),
        };
        let samples = count(self.samples.len(), "sample");
        let what = format!("{} {state}; using the {samples} that it holds", self.name);
        let remedy = "the samples that finish first may not be typical; run it again in full";
        Some(Note::warning(code, what).remedy(remedy))
    }
}
