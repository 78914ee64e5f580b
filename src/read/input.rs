//! Where a request's rows come from, and the tables that its paths hold.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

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
use super::tools::find::{self as tools, FileKind};
use super::tools::table::{self as tool_table, ReadFile};
use crate::formats::copies::equal_files;
use crate::formats::file_names::extension;
use crate::formats::open::{Opened, open};
use crate::formats::sqlite::Database;
use crate::formats::stream::{OnDisk, Stream};
use crate::formats::walk::Walk;
use crate::formats::zips::Store;
use crate::message::topics::files::{FileNote, WhyIgnored};
use crate::message::topics::reading::{ReadError, ReadNote};
use crate::message::words::folded;
use crate::message::{Note, Result};
use crate::progress::Stage;
use crate::shape::filters::ModeColumn;
use crate::shape::latest::{LastTables, Succession};
use crate::shape::origin::{Partition, origins, partitions};

pub enum Input {
    /// Files and folders. `-` is standard input.
    Paths(Vec<PathBuf>),
    /// A table in memory, which is opened on the thread that reads it.
    #[cfg(any(feature = "python", test))]
    Frame(Box<dyn FnOnce() -> Result<Source> + Send>),
}

impl Input {
    pub fn file(path: impl Into<PathBuf>) -> Self {
        Self::Paths(vec![path.into()])
    }

    /// `None` for a table in memory.
    pub fn paths(&self) -> Option<&[PathBuf]> {
        match self {
            Self::Paths(paths) => Some(paths),
            #[cfg(any(feature = "python", test))]
            Self::Frame(_) => None,
        }
    }

    pub fn is_empty(&self) -> bool {
        matches!(self, Self::Paths(paths) if paths.is_empty())
    }

    /// Gives `each` every table, reshaped, and returns notes on the files and on the reshaping.
    /// A header is known by its `expected` names.
    pub fn read(
        self,
        columns: &Columns,
        expected: &[&str],
        each: impl FnMut(Source) -> Result<()>,
    ) -> Result<Vec<Note>> {
        let _stage = Stage::new("reading");
        match self {
            Self::Paths(paths) => each_table(&paths, columns, expected, each),
            #[cfg(any(feature = "python", test))]
            Self::Frame(open) => {
                let mut each = each;
                let mut shaping = super::shaping::Shaping::new(columns, expected);
                let mut source = open()?;
                shaping.reshape(&mut source)?;
                each(source).map_err(|error| shaping.explain(error))?;
                Ok(shaping.notes())
            }
        }
    }
}

pub fn owned_paths(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Vec<PathBuf> {
    paths.into_iter().map(|path| path.as_ref().to_owned()).collect()
}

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
struct InputFile<'a> {
    path: &'a Path,
    /// Its place among all the files that were found.
    number: usize,
    /// What a pipe held, if it is to be read twice.
    copy: Option<OnDisk>,
    /// A pipe whose start has been looked at.
    opened: Cell<Option<Stream>>,
    constants: Vec<Partition>,
}

impl InputFile<'_> {
    fn stream(&self, store: &Store) -> Result<Stream> {
        match (&self.copy, self.opened.take()) {
            (Some(copy), _) => copy.stream(),
            (None, Some(opened)) => Ok(opened),
            (None, None) => store.stream(self.path),
        }
    }
}

/// Takes the tools' files and their neighbours from among the inputs, and gives the tools' games.
/// A neighbour that holds games stays if it was `given`, and is otherwise a question.
fn take_tools<'a>(
    files: &mut Vec<InputFile<'a>>,
    given: &[PathBuf],
    opener: &Opener,
) -> Result<(Vec<ReadFile<'a>>, Option<Note>)> {
    let Opener { walk: Walk { store, .. }, options, .. } = opener;
    if tools::stand_aside(options) {
        return Ok((Vec::new(), None));
    }
    let pipes = given.iter().filter(|path| !path.is_dir() && store.size(path).is_none());
    let pipes: HashSet<&Path> = pipes.map(PathBuf::as_path).collect();
    for pipe in files.iter_mut().filter(|file| pipes.contains(file.path)) {
        let stream = pipe.stream(store)?;
        // JSON is read from a copy in any case, and other text as it comes.
        if stream.head.iter().take(8).any(|&byte| byte == b'{') {
            pipe.copy = Some(stream.on_disk()?);
        } else {
            pipe.opened.set(Some(stream));
        }
    }
    let paths: Vec<&Path> = files.iter().map(|file| file.path).collect();
    let kinds = tools::kinds(&paths, options, |place| {
        let file = &files[place];
        (file.copy.is_some() || store.size(file.path).is_some()).then(|| file.stream(store))
    })?;
    let mut results = Vec::new();
    let mut ignored = Vec::new();
    for (file, kind) in std::mem::take(files).into_iter().zip(kinds) {
        match kind {
            FileKind::Results(games) => {
                let origin = opener.origin_columns(file.number);
                results.push(ReadFile {
                    path: file.path,
                    games,
                    constants: file.constants,
                    origin,
                });
            }
            FileKind::Fake => {}
            FileKind::Neighbour if !opener.holds_games(file.path) => {}
            FileKind::Neighbour if !given.iter().any(|path| path == file.path) => {
                ignored.push(file.path.display().to_string());
            }
            FileKind::Neighbour | FileKind::Other => files.push(file),
        }
    }
    let why = WhyIgnored::BesideLogs;
    Ok((
        results,
        (!ignored.is_empty()).then(|| FileNote::FilesIgnored { files: ignored, why }.into()),
    ))
}

/// What is needed to open the files of one input.
struct Opener<'a> {
    walk: &'a Walk,
    options: &'a Columns,
    /// The folded names by which a header is known.
    expected: HashSet<String>,
    shaping: Shaping<'a>,
    /// Copies of a log are told by its id, so the logs are not among these.
    tables: Vec<ReadTable<'a>>,
    origins: &'a FileOrigins,
    /// What a sheet of reviews calls each file, if there is one.
    names_in_sheets: Vec<String>,
}

struct ReadTable<'a> {
    path: &'a Path,
    from_path: Vec<Partition>,
    usage: TableUse,
}

impl<'a> Opener<'a> {
    /// The columns that tell a file's rows in a table that is made of several files.
    fn origin_columns(&self, file: usize) -> Vec<Partition> {
        let named = |name: &String| Partition { column: FILE.to_owned(), value: name.clone() };
        self.origins
            .of_log(file)
            .into_iter()
            .chain(self.names_in_sheets.get(file).map(named))
            .collect()
    }

    /// Gives `each` every table with the number of its file, and then all the logs as one table
    /// with the number after the last.
    fn each_source(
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
                Opened::Log(file) => {
                    let file = file.kept_in(&self.walk.store.spool)?;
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
    fn last_tables(&mut self, files: &mut [InputFile<'a>]) -> Result<LastTables> {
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
    fn holds_games(&self, path: &Path) -> bool {
        if tools::writer(self.walk.store.stream(path), path).is_some() {
            return true;
        }
        let options = self.options.fresh();
        let stream = self.walk.store.stream(path);
        let source = match stream.and_then(|own| open(own, path, &options.format, &self.expected)) {
            Ok(Opened::Table(table)) => Source::from(*table),
            Ok(Opened::Database(database)) => return table_of_games(database).is_ok(),
            _ => return false,
        };
        let header = &source.header;
        let is_of_runs = header.has_all(&["side_task_success"]).unwrap_or(true);
        [options, Columns::default()].iter().any(|Columns { read, .. }| {
            Roles::new(header, read, &[]).is_ok_and(|roles| {
                is_of_runs || find::find(header, read, &roles).is_ok_and(|spec| spec.is_some())
            })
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

/// Gives `each` every table that the paths hold, and all their logs as one last table.
/// `also_expected` names columns, besides the usual ones, by which a header can be known.
fn each_table(
    paths: &[PathBuf],
    options: &Columns,
    also_expected: &[&str],
    mut each: impl FnMut(Source) -> Result<()>,
) -> Result<Vec<Note>> {
    let walk = Walk::new(paths)?;
    let shaping = Shaping::new(options, also_expected);
    let mut files = Vec::new();
    let asked = if shaping.asks_for_origins() { origins(&walk.files, paths) } else { Vec::new() };
    let mut asked = asked.into_iter();
    for path in &walk.files {
        let mut origin = asked.next().unwrap_or_default();
        origin.retain(|constant| shaping.asks_for(&constant.column));
        let constants = [partitions(path), origin].concat();
        let number = files.len();
        files.push(InputFile { path, number, copy: None, opened: Cell::default(), constants });
    }
    let usual = roles::usual_names().chain(find::usual_names());
    let sources = options.read.fields.iter().map(|field| &field.path[..]);
    let known =
        usual.chain(options.mentioned()).chain(sources).chain(also_expected.iter().copied());
    let expected = known.map(folded).collect();
    let kept = options.read.keeps_origins.then(|| FileOrigins::new(&walk.files, paths));
    let origins = &kept.unwrap_or_default();
    let names_in_sheets = names_in_sheets(&walk, paths, options);
    let tables = Vec::new();
    let mut opener =
        Opener { walk: &walk, options, expected, shaping, tables, origins, names_in_sheets };
    let (results, ignored) = take_tools(&mut files, paths, &opener)?;

    let named: Vec<String> = also_expected.iter().map(|&name| name.to_owned()).collect();
    let last_tables = Arc::new(opener.last_tables(&mut files)?);
    let mut take = |shaping: &Shaping, mut source: Source, table| {
        source.usage.set_terms(&named, options);
        source.origins = origins.of_table(table);
        source.pipeline.succession = Succession { table, last_tables: Arc::clone(&last_tables) };
        each(source).map_err(|error| shaping.explain(error))
    };
    opener.each_source(&files, &mut take)?;
    let mut notes = walk.notes(|table| opener.holds_games(table));
    notes.extend(ignored);
    notes.extend(same_content(by_levels(&opener.tables), &walk.store));
    if !results.is_empty() {
        notes.extend(same_content(tool_table::by_first_game(&results), &walk.store));
        let mut source = tool_table::source(results);
        opener.shaping.reshape(&mut source)?;
        source.mode = source.header.find("mode")?.map(ModeColumn);
        take(&opener.shaping, source, walk.files.len() + 1)?;
    }
    opener.shaping.check_tested()?;
    notes.extend(opener.shaping.notes());
    Ok(notes)
}

/// The files with rows that count, in groups that their paths do not tell apart in any term.
fn by_levels<'a>(tables: &[ReadTable<'a>]) -> Vec<Vec<&'a Path>> {
    let mut by_levels: BTreeMap<Vec<[&String; 2]>, Vec<&Path>> = BTreeMap::new();
    for ReadTable { path, from_path, usage } in tables.iter().filter(|own| own.usage.has_rows()) {
        let terms = from_path.iter().filter(|constant| usage.is_term(&constant.column));
        let levels = terms.map(|constant| [&constant.column, &constant.value]).collect();
        by_levels.entry(levels).or_default().push(path);
    }
    by_levels.into_values().collect()
}

/// A question if two files of one group have the same bytes.
fn same_content(groups: Vec<Vec<&Path>>, store: &Store) -> Option<Note> {
    let mut copies = Vec::new();
    let several = groups.into_iter().filter(|files| files.len() > 1);
    for group in several.flat_map(|files| equal_files(files, store)) {
        for copy in &group[1..] {
            copies.push([copy, &group[0]].map(|path| path.display().to_string()));
        }
    }
    copies.sort();
    (!copies.is_empty()).then(|| ReadNote::SameContent { copies }.into())
}
