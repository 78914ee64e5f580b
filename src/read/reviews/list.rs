//! Where each game of an input is, and what a sheet would show of it.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Seek, SeekFrom, Write};

use serde_json::Value;

use crate::formats::json::values::spelling;
use crate::message::topics::reviews::VerdictCoding;
use crate::message::{Error, Result};
use crate::shared::Shared;

/// Games of one row that ended alike, and stand together in it.
#[derive(Clone, Copy, Debug)]
pub struct ListedGames {
    pub file: usize,
    pub row: u64,
    /// How many games of the row come before them, and how many they are.
    pub before: u64,
    pub games: u64,
    pub games_in_row: u64,
    /// Where the row's texts start in the spool.
    pub texts: u64,
}

/// An entry's number is the mark of its games.
#[derive(Debug, Default)]
pub struct GameList {
    pub files: Vec<String>,
    pub entries: Vec<ListedGames>,
    /// The columns that may name tasks. A row's texts are those that are shown, and then these.
    pub task_columns: Vec<String>,
    pub coding: VerdictCoding,
    /// Whether some row has counts of games that ended differently.
    pub has_counts: bool,
    /// Transcripts may not fit in memory, so they wait in a file with no name.
    spool: Option<BufWriter<File>>,
    spooled: u64,
}

fn spool_error(cause: io::Error) -> Error {
    Error::unreadable("the temporary copy of the text to show", cause)
}

impl GameList {
    /// Keeps a row's texts, and says where.
    pub fn keep(&mut self, texts: &[String]) -> Result<u64> {
        let spool = match &mut self.spool {
            Some(spool) => spool,
            none => none.insert(BufWriter::new(tempfile::tempfile().map_err(spool_error)?)),
        };
        let line = Value::from(texts).to_string();
        spool.write_all(line.as_bytes()).map_err(spool_error)?;
        self.spooled += line.len() as u64;
        Ok(self.spooled - line.len() as u64)
    }

    /// The texts of one game, which is counted from 0 in its row. A list with an element for each
    /// of the row's games gives only that game's.
    pub fn texts(&mut self, entry: ListedGames, game: u64) -> Result<Vec<String>> {
        let Some(spool) = &mut self.spool else { return Ok(Vec::new()) };
        spool.seek(SeekFrom::Start(entry.texts)).map_err(spool_error)?;
        let reader = serde_json::Deserializer::from_reader(BufReader::new(spool.get_ref()));
        let texts = reader.into_iter::<Vec<String>>().next().transpose();
        let texts = texts.map_err(|cause| spool_error(cause.into()))?.unwrap_or_default();
        let own = |text: String| match serde_json::from_str::<Vec<Value>>(&text) {
            Ok(list) if list.len() as u64 == entry.games_in_row => {
                let element = &list[game as usize];
                spelling(element.get("text").unwrap_or(element))
            }
            _ => text,
        };
        Ok(texts.into_iter().map(own).collect())
    }
}

/// Asks a reading to list its games. Clones share the list.
#[derive(Clone, Debug, Default)]
pub struct ListRequest {
    /// Columns, or paths in a log or in a tool's records.
    pub shown: Vec<String>,
    pub list: Shared<GameList>,
}

impl ListRequest {
    pub fn new(shown: Vec<String>) -> Self {
        Self { shown, list: Shared::default() }
    }

    /// The column of the logs' table that has a shown path. Under its own name it could be taken
    /// for a term.
    pub fn column_in_logs(place: usize) -> String {
        format!("(shown {place})")
    }

    pub fn is_column_in_logs(name: &str) -> bool {
        name.starts_with("(shown ")
    }
}
