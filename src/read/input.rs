//! Where a request's rows come from, and the tables that its paths hold.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::columns::Columns;
use super::opener::{Opener, ReadTable};
use super::origins::FileOrigins;
use super::shaping::Shaping;
use super::source::Source;
use super::tools::find::{take_tools, writer};
use super::tools::table as tool_table;
use crate::formats::copies::equal_files;
use crate::formats::walk::Walk;
use crate::formats::zips::Store;
use crate::message::topics::reading::ReadNote;
use crate::message::{Note, Result};
use crate::progress::Stage;
use crate::shape::filters::ModeColumn;
use crate::shape::latest::Succession;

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
                let mut shaping = Shaping::new(columns, expected);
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

/// Gives `each` every table that the paths hold, and all their logs as one last table.
fn each_table(
    paths: &[PathBuf],
    options: &Columns,
    also_expected: &[&str],
    mut each: impl FnMut(Source) -> Result<()>,
) -> Result<Vec<Note>> {
    let walk = Walk::new(paths)?;
    // An input that lacks the reviewers' column is told by its origin.
    let has_review_column = options.read.reviewed.is_some() && options.read.sheets.is_none();
    let kept = (options.read.keeps_origins || has_review_column)
        .then(|| FileOrigins::new(&walk.files, paths));
    let origins = &kept.unwrap_or_default();
    let mut opener = Opener::new(&walk, paths, options, also_expected, origins);
    let mut files = opener.files(paths);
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
    let is_of_a_tool = |path: &Path| writer(walk.store.stream(path), path).is_some();
    let mut notes = walk.notes(|path| is_of_a_tool(path) || opener.is_table_of_games(path));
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
