//! From paths to tables.

use std::path::{Path, PathBuf};

use hashbrown::HashSet;

use super::columns::Columns;
use super::inspect::log::LogInput;
use super::inspect::table as logs;
use super::outcome::spec;
use super::roles;
use super::source::Source;
use crate::error::{Error, Note, Result};
use crate::formats::open::{Opened, open};
use crate::formats::sqlite::Database;
use crate::formats::walk::Walk;
use crate::shape::partitions::partitions;
use crate::words::folded;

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
    let what = "has neither an arena's rounds table nor a tournament's elo_journal";
    Err(Error::input(format!("{} {what}", database.file.name)).remedy("export the games as CSV"))
}

/// Gives `each` every table that the paths hold, and all their logs as one last table.
/// `also_expected` names columns, besides the usual ones, by which a header can be known.
pub fn each_table(
    paths: &[PathBuf],
    options: &Columns,
    also_expected: &[&str],
    mut each: impl FnMut(Source) -> Result<()>,
) -> Result<Vec<Note>> {
    let walk = Walk::new(paths)?;
    let usual = roles::usual_names().chain(spec::usual_names());
    let known = usual.chain(options.mentioned()).chain(also_expected.iter().copied());
    let expected: HashSet<String> = known.map(folded).collect();
    let mut inputs = Vec::new();
    for path in &walk.files {
        let partitions = partitions(path);
        let mut source = match open(path, &options.format, &expected)? {
            Opened::Table(table) => Source::from(*table),
            Opened::Database(database) => table_of_games(database)?,
            Opened::Log(file) => {
                inputs.push(LogInput { file, partitions });
                continue;
            }
        };
        for partition in partitions {
            source.add_constant(&partition.column, &partition.value);
        }
        each(source)?;
    }
    if !inputs.is_empty() {
        each(logs::table(&inputs, options)?)?;
    }
    Ok(walk.notes())
}
