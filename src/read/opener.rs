//! Opening a request's files as tables, each with the columns that its path gives it.

use std::cell::Cell;
use std::path::{Path, PathBuf};

use hashbrown::HashSet;

use super::columns::Columns;
use super::inspect::log::LogInput;
use super::inspect::table as logs;
use super::kept::TableUse;
use super::origins::FileOrigins;
use super::outcome::find;
use super::reviews::files::{FILE, short_names, whole_name};
use super::roles::{self, Roles};
use super::shaping::Shaping;
use super::source::Source;
use crate::formats::file_names::extension;
use crate::formats::inspect::LogFile;
use crate::formats::open::{Opened, open};
use crate::formats::sqlite::Database;
use crate::formats::stream::{OnDisk, Stream};
use crate::formats::walk::Walk;
use crate::formats::zips::Store;
use crate::message::Result;
use crate::message::topics::reading::ReadError;
use crate::message::words::folded;
use crate::shape::latest::LastTables;
use crate::shape::origin::{Partition, origins, partitions};

/// An arena's rounds, or a tournament's journal.
fn table_of_games(database: Database) -> Result<Source> {
    for name in ["rounds", "elo_journal"] {
        if let Some(table) = database.table(name)? {
            let mut source = Source::from(table);
            source.database = Some(database);
            return Ok(source);
        }
    }
    Err(ReadError::NoGamesInDatabase { file: database.file.name.clone() }.into())
}

/// A file to read, with the columns that its path gives it.
pub struct InputFile<'a> {
    pub path: &'a Path,
    /// Its place among all the files that were found.
    pub number: usize,
    /// What a pipe held, if it is to be read twice.
    pub copy: Option<OnDisk>,
    /// A pipe whose start has been looked at.
    pub opened: Cell<Option<Stream>>,
    pub constants: Vec<Partition>,
}

impl InputFile<'_> {
    pub fn stream(&self, store: &Store) -> Result<Stream> {
        match (&self.copy, self.opened.take()) {
            (Some(copy), _) => copy.stream(),
            (None, Some(opened)) => Ok(opened),
            (None, None) => store.stream(self.path),
        }
    }
}

/// What is needed to open the files of one input.
pub struct Opener<'a> {
    pub walk: &'a Walk,
    pub options: &'a Columns,
    /// The folded names by which a header is known.
    expected: HashSet<String>,
    pub shaping: Shaping<'a>,
    /// Copies of a log are told by its id, so the logs are not among these.
    pub tables: Vec<ReadTable<'a>>,
    origins: &'a FileOrigins,
    /// What a sheet of reviews calls each file, if there is one.
    names_in_sheets: Vec<String>,
}

pub struct ReadTable<'a> {
    pub path: &'a Path,
    pub from_path: Vec<Partition>,
    pub usage: TableUse,
}

impl<'a> Opener<'a> {
    /// `also_expected` names columns, besides the usual ones, by which a header can be known.
    pub fn new(
        walk: &'a Walk,
        given: &[PathBuf],
        options: &'a Columns,
        also_expected: &[&str],
        origins: &'a FileOrigins,
    ) -> Self {
        let usual = roles::usual_names().chain(find::usual_names());
        let sources = options.read.fields.iter().map(|field| &field.path[..]);
        let named = options.mentioned().into_iter().chain(sources);
        Self {
            walk,
            options,
            expected: usual.chain(named).chain(also_expected.iter().copied()).map(folded).collect(),
            shaping: Shaping::new(options, also_expected),
            tables: Vec::new(),
            origins,
            names_in_sheets: names_in_sheets(walk, given, options),
        }
    }

    /// All that were found in the `given` paths.
    pub fn files(&self, given: &[PathBuf]) -> Vec<InputFile<'a>> {
        let paths = &self.walk.files;
        let asked =
            if self.shaping.asks_for_origins() { origins(paths, given) } else { Vec::new() };
        let mut asked = asked.into_iter();
        let mut files = Vec::new();
        for (number, path) in paths.iter().enumerate() {
            let mut origin = asked.next().unwrap_or_default();
            origin.retain(|constant| self.shaping.asks_for(&constant.column));
            let constants = [partitions(path), origin].concat();
            files.push(InputFile { path, number, copy: None, opened: Cell::default(), constants });
        }
        files
    }

    /// The columns that tell a file's rows in a table that is made of several files.
    pub fn origin_columns(&self, file: usize) -> Vec<Partition> {
        let named = |name: &String| Partition { column: FILE.to_owned(), value: name.clone() };
        self.origins
            .of_log(file)
            .into_iter()
            .chain(self.names_in_sheets.get(file).map(named))
            .collect()
    }

    /// Gives `each` every table with the number of its file, and then all the logs as one table
    /// with the number after the last.
    pub fn each_source(
        &mut self,
        files: &[InputFile<'a>],
        mut each: impl FnMut(&Shaping, Source, usize) -> Result<()>,
    ) -> Result<()> {
        self.tables.clear();
        let mut logs = Vec::new();
        for file @ &InputFile { path, number, ref constants, .. } in files {
            let stream = file.stream(&self.walk.store)?;
            let mut source = match open(stream, path, &self.options.format, &self.expected)? {
                Opened::Table(table) => Source::from(*table),
                Opened::Database(database) => table_of_games(database)?,
                Opened::Log(log) => {
                    let file = LogFile { file: log.file.kept_in(&self.walk.store.spool)?, ..log };
                    let origin = self.origin_columns(number);
                    let partitions = constants.iter().cloned().chain(origin).collect();
                    logs.push(LogInput { file, partitions });
                    continue;
                }
            };
            source.file = self.names_in_sheets.get(number).cloned().unwrap_or_default();
            source.is_sparse &= self.walk.files.len() > 1;
            // A table's own column takes the place of the one from its path.
            let is_new = |constant: &&Partition| {
                source.header.find(&constant.column).is_ok_and(|own| own.is_none())
            };
            let from_path = constants.iter().filter(is_new).cloned().collect();
            self.tables.push(ReadTable { path, from_path, usage: source.usage.clone() });
            for constant in constants {
                source.add_constant(&constant.column, &constant.value);
            }
            self.shaping.reshape(&mut source)?;
            each(&self.shaping, source, number)?;
        }
        if !logs.is_empty() {
            let mut source = logs::table(&logs, &self.shaping.options_for_logs())?;
            self.shaping.reshape(&mut source)?;
            each(&self.shaping, source, self.walk.files.len())?;
        }
        Ok(())
    }

    /// For `--latest`, which must know at each row whether a later table has its key.
    pub fn last_tables(&mut self, files: &mut [InputFile<'a>]) -> Result<LastTables> {
        let mut last_tables = LastTables::new();
        let are_all_logs = || files.iter().all(|file| extension(file.path) == "eval");
        if self.options.shape.latest.is_empty() || files.len() < 2 || are_all_logs() {
            return Ok(last_tables);
        }
        for file in files.iter_mut().filter(|file| self.walk.store.size(file.path).is_none()) {
            file.copy = Some(file.stream(&self.walk.store)?.on_disk()?);
        }
        self.each_source(files, |shaping, source, table| match table {
            // No table comes before the first.
            0 => Ok(()),
            _ => shaping.gather_keys(source, table, &mut last_tables),
        })?;
        Ok(last_tables)
    }

    /// Whether a file has columns of players and of who won, by their usual names or the options'.
    pub fn is_table_of_games(&self, path: &Path) -> bool {
        let options = self.options.fresh();
        let stream = self.walk.store.stream(path);
        let source = match stream.and_then(|own| open(own, path, &options.format, &self.expected)) {
            Ok(Opened::Table(table)) => Source::from(*table),
            Ok(Opened::Database(database)) => return table_of_games(database).is_ok(),
            _ => return false,
        };
        let header = &source.header;
        [options, Columns::default()].iter().any(|Columns { read, .. }| {
            Roles::new(header, read, &[]).is_ok_and(|roles| find::has_results(header, read, &roles))
        })
    }
}

/// A sheet is given short names, and finds any file whose whole name ends in one. A pipe has none.
fn names_in_sheets(walk: &Walk, inputs: &[PathBuf], options: &Columns) -> Vec<String> {
    let mut names = match options.read.listing {
        _ if !options.read.needs_places() => Vec::new(),
        Some(_) => short_names(&walk.files, inputs),
        None => walk.files.iter().map(|file| whole_name(file)).collect(),
    };
    for (name, file) in names.iter_mut().zip(&walk.files) {
        if walk.store.size(file).is_none() {
            name.clear();
        }
    }
    names
}
