//! One request of one verb, as the command or Python hands it over.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use clap::Arg;
use serde::de::DeserializeOwned;

use crate::data::Games;
use crate::message::questions::UseOfGames;
use crate::message::topics::options::OptionError;
use crate::message::topics::reviews::ReviewError;
use crate::message::{Caller, Error, Flag, Invocation, Metric, Note, Result};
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
}

impl Request {
    pub fn new(settings: Settings, caller: Caller, frames: BTreeMap<String, Input>) -> Self {
        Self { settings, caller, frames: Shared::new(frames) }
    }

    /// Lets an error that has options to offer spell out the whole command.
    pub fn with_invocation(&self, mut error: Error) -> Error {
        if let Some(unknown) = error.unknown_roles() {
            unknown.invocation = Some(self.as_typed(|_| true, |path| path.display().to_string()));
        }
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

    /// The verb, its inputs and the `kept` options, with those of any file of settings spelt out.
    /// `path` spells each file.
    pub fn as_typed(&self, kept: impl Fn(&Arg) -> bool, path: fn(&Path) -> String) -> Invocation {
        let verb = self.settings.verb().replace('.', " ");
        let mut typed = Invocation { verb, paths: Vec::new(), flags: Vec::new() };
        for arg in self.settings.given() {
            match self.settings.as_flag(arg, path) {
                Flag::Set("inputs", paths) => typed.paths = paths,
                flag if kept(arg) && !arg.is_global_set() => typed.flags.push(flag),
                _ => {}
            }
        }
        typed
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
