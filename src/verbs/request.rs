//! One request of one verb, as the command or Python hands it over.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use clap::Arg;
use serde::de::DeserializeOwned;

use crate::data::Games;
use crate::message::questions::UseOfGames;
use crate::message::topics::options::OptionError;
use crate::message::topics::reviews::ReviewError;
use crate::message::unknown_roles::Invocation;
use crate::message::words::argument;
use crate::message::{Caller, Error, Flag, Metric, Note, Result};
use crate::options::output::OutputOptions;
use crate::options::reading::{AllReadingOptions, InputOptions};
use crate::options::syntax::{InputPath, OutputPath, StatePath, TablePath};
use crate::options::{FilesRead, Settings, check_extensions};
use crate::read::{Columns, Input, owned_paths};
use crate::render::{Format, Table};
use crate::shared::Shared;

/// What a verb gives its caller to show or to write.
pub enum Reply {
    Table(Box<Table>),
    Page { html: String, notes: Vec<Note> },
}

impl From<Table> for Reply {
    fn from(table: Table) -> Self {
        Self::Table(Box::new(table))
    }
}

pub struct Request {
    pub settings: Settings,
    pub caller: Caller,
    /// Tables in memory, each under the option whose paths it stands for.
    frames: Shared<BTreeMap<String, Input>>,
    /// The paths of the input, if they came among the frames.
    input_paths: Vec<PathBuf>,
}

impl Request {
    pub fn new(settings: Settings, caller: Caller, frames: BTreeMap<String, Input>) -> Self {
        let input_paths = frames.get("inputs").and_then(Input::paths).unwrap_or_default().to_vec();
        Self { settings, caller, frames: Shared::new(frames), input_paths }
    }

    /// Lets an error that has options to offer spell out the whole command.
    pub fn with_invocation(&self, mut error: Error) -> Error {
        let Some(unknown) = error.unknown_roles() else { return error };
        let as_typed = |path: &Path| path.display().to_string();
        let mut paths: Vec<String> = self.input_paths.iter().map(|path| as_typed(path)).collect();
        let mut flags = Vec::new();
        for arg in self.settings.given() {
            match self.settings.as_flag(arg, as_typed) {
                Flag::Set("inputs", inputs) => paths = inputs,
                flag => flags.push(flag),
            }
        }
        let verb = self.settings.verb().replace('.', " ");
        unknown.invocation = Some(Invocation { verb, paths, flags });
        error
    }

    pub fn options<T: DeserializeOwned>(&self) -> Result<T> {
        self.settings.read()
    }

    /// What people are to read. The command's CSV and JSON are for programs, and keep to safety.
    pub fn metric(&self) -> Result<Metric> {
        let output: OutputOptions = self.options()?;
        let is_data =
            self.caller == Caller::Command && matches!(output.format(), Format::Csv | Format::Json);
        Ok(if output.asr && !is_data { Metric::AttackSuccess } else { Metric::Safety })
    }

    /// The tables of one option, if it was given.
    pub fn tables(&self, key: &str, paths: Vec<TablePath>) -> Option<Input> {
        let frame = self.frames.lock().remove(key);
        let paths: Vec<PathBuf> = paths.into_iter().map(|path| path.0).collect();
        frame.or((!paths.is_empty()).then_some(Input::Paths(paths)))
    }

    pub fn input(&self) -> Result<Input> {
        let InputOptions { inputs } = self.options()?;
        self.tables("inputs", inputs).ok_or_else(|| OptionError::NoInput.into())
    }

    pub fn columns(&self) -> Result<Columns> {
        let columns = self.options::<AllReadingOptions>()?.columns();
        let has_reviews = columns.read.reviewed.is_some() || !columns.read.review_files.is_empty();
        if has_reviews && self.settings.option("reviewed").is_some_and(Arg::is_hide_set) {
            let verb = self.settings.verb().replace('.', " ");
            return Err(ReviewError::ReviewsNotTaken { verb }.into());
        }
        match self.tables("reviews", Vec::new()) {
            Some(frame) => columns.with_sheets(Some(frame)),
            None => Ok(columns),
        }
    }

    pub fn games(&self, wanted_for: UseOfGames) -> Result<Games> {
        self.input()?.games(&self.columns()?, wanted_for)
    }

    /// These files, and those that this request reads.
    pub fn files_read(&self, mut earlier: FilesRead) -> FilesRead {
        earlier.add(self.settings.paths::<TablePath>());
        earlier.add(self.settings.paths::<InputPath>());
        earlier
    }

    /// Refuses outputs that would replace or join what this request reads, or `earlier` files.
    pub fn check_outputs(&self, earlier: FilesRead) -> Result<()> {
        let outputs = [self.settings.paths::<StatePath>(), self.settings.paths::<OutputPath>()];
        self.files_read(earlier).check_outputs(&outputs.concat())?;
        check_extensions(&self.settings.paths::<OutputPath>())
    }

    /// The inputs and the `kept` options as the caller would type them, with those of any file of
    /// settings spelt out. `path` spells each file.
    pub fn as_typed(&self, kept: impl Fn(&Arg) -> bool, path: fn(&Path) -> String) -> Vec<String> {
        let mut inputs = Vec::new();
        let mut flags = Vec::new();
        for arg in self.settings.given() {
            match self.settings.as_flag(arg, path) {
                Flag::Set("inputs", paths) => inputs = paths,
                flag if kept(arg) && !arg.is_global_set() => flags.push(self.caller.spell(&flag)),
                _ => {}
            }
        }
        let inputs = match (self.caller, &inputs[..]) {
            (Caller::Python, []) => vec!["data".to_owned()],
            (Caller::Python, [only]) => vec![format!("{only:?}")],
            (Caller::Python, several) => vec![format!("{several:?}")],
            _ => inputs.iter().map(|input| argument(input)).collect(),
        };
        [inputs, flags].concat()
    }

    /// A whole command or call.
    pub fn call(&self, verb: &str, words: &[String]) -> String {
        match self.caller {
            Caller::Python => format!("arenafit.{verb}({})", words.join(", ")),
            _ => format!("arenafit {verb} {}", words.join(" ")),
        }
    }
}

impl Games {
    /// Reads files and folders as one table. `-` is standard input. The format is told from
    /// the content: delimited text, JSON, Parquet, Arrow, `.xlsx`, SQLite or Inspect logs.
    pub fn read(
        paths: impl IntoIterator<Item = impl AsRef<Path>>,
        columns: &Columns,
    ) -> std::result::Result<Self, Error> {
        let mut columns = columns.clone();
        columns.read.keeps_origins = true;
        Input::Paths(owned_paths(paths)).games(&columns, UseOfGames::Counts)
    }
}
