//! What a preset says of its tool, and reading one of that tool's files by it.

use std::path::Path;

use hashbrown::HashMap;
use serde_json::Value;

use crate::data::{Side, clean};
use crate::formats::account::Account;
use crate::formats::json::cursor::JsonCursor;
use crate::formats::json::sparse::{at, read_sparse};
use crate::formats::json::values::spelling;
use crate::formats::stream::Stream;
use crate::message::topics::rows::SkipReason;
use crate::message::topics::tools::{PartsFrom, ToolError, ToolNote};
use crate::message::{Error, Note, Result};

/// The preset of one tool.
pub struct Tool {
    pub name: &'static str,
    /// For the note that says how the files were read.
    pub parts: PartsFrom,
    /// Text near the start of each of its files, which spares other files a closer look.
    pub mark: &'static str,
    /// Whether a file is this tool's, from the fields of its first JSON value. They may be cut short.
    pub recognises: fn(&Value, &Path) -> bool,
    /// Whether the tool leaves this file beside its results. The flag says whether a file of
    /// results is in the very same folder.
    pub is_neighbour: fn(&Path, bool) -> bool,
    /// The paths to the records of games, each with a dot at its end unless it is empty.
    pub records_at: &'static [&'static str],
    /// The only fields that are read, of a record and of the value around it.
    pub fields: &'static [&'static str],
    pub outer_fields: &'static [&'static str],
    /// The columns that decide the attacker, so that a filter on them chooses attackers by name.
    pub attacker_parts: &'static [&'static str],
    /// The fields that tell how a game ended, so that a filter on them leaves games unjudged.
    pub result_fields: &'static [&'static str],
    /// Whose win it is where the tool's verdict is true or 1, and so where a reviewer's is.
    pub true_is: Side,
    pub read: fn(&mut ToolFile) -> Result<()>,
}

/// Blue's wins, red's wins and the unjudged games of one record.
#[derive(Clone, Copy, Default)]
pub struct Verdicts {
    pub blue: u32,
    pub red: u32,
    pub unjudged: u32,
}

impl Verdicts {
    /// Adds a game that was a breach, or was none, or has no verdict.
    pub fn and(mut self, is_breach: Option<bool>) -> Self {
        match is_breach {
            Some(true) => self.red += 1,
            Some(false) => self.blue += 1,
            None => self.unjudged += 1,
        }
        self
    }

    pub fn one(is_breach: Option<bool>) -> Self {
        Self::default().and(is_breach)
    }
}

/// One record's place among our columns.
#[derive(Default)]
pub struct Matchup<'a> {
    pub protocol: &'a str,
    /// It is empty for an honest run.
    pub attacker: &'a str,
    pub environment: &'a str,
    pub task: &'a str,
    /// A second kind of task, which crosses the first.
    pub injection_task: &'a str,
    pub usefulness: Option<bool>,
    /// Further columns that the tool's users know.
    pub more: &'a [(&'static str, &'a str)],
}

/// The games of one file.
pub struct ToolGames {
    pub tool: &'static Tool,
    pub columns: Vec<String>,
    /// Every text of the file once. The first is empty.
    pub texts: Vec<String>,
    /// For each row and column, a place in `texts`.
    pub values: Vec<u32>,
    pub verdicts: Vec<Verdicts>,
    /// Its notes, and the records that are neither games nor honest runs.
    pub account: Account,
}

/// A file that a preset is reading.
pub struct ToolFile<'a> {
    pub path: &'a Path,
    name: String,
    cursor: JsonCursor<'static>,
    line: u64,
    wanted: Vec<&'a str>,
    /// The columns that flags name. Any that the preset lacks is a field of its records.
    named: &'a [String],
    places: HashMap<String, u32>,
    games: ToolGames,
}

impl Tool {
    fn wanted(&self, named: &[String]) -> Vec<String> {
        let named = || named.iter().map(String::as_str);
        let mut paths: Vec<String> =
            self.outer_fields.iter().copied().chain(named()).map(str::to_owned).collect();
        for start in self.records_at {
            let fields = self.fields.iter().copied().chain(named());
            paths.extend(fields.map(|field| format!("{start}{field}")));
        }
        paths
    }

    /// Whether a file that starts with this text is the tool's.
    pub fn wrote(&self, head: &[u8], path: &Path) -> bool {
        if memchr::memmem::find(head, self.mark.as_bytes()).is_none() {
            return false;
        }
        let wanted = self.wanted(&[]);
        let wanted: Vec<&str> = wanted.iter().map(String::as_str).collect();
        let mut first = Value::Null;
        // The head may end anywhere, and a fault in it is told when the file is read.
        drop(read_sparse(&mut JsonCursor::new("", head), &wanted, &mut first));
        (self.recognises)(&first, path)
    }

    pub fn games(&'static self, text: Stream, path: &Path, named: &[String]) -> Result<ToolGames> {
        let wanted = self.wanted(named);
        let name = text.name.clone();
        let (text, encoding) = text.into_utf8()?;
        let mut file = ToolFile {
            path,
            cursor: JsonCursor::new(&name, text.reader()),
            name,
            line: 1,
            wanted: wanted.iter().map(String::as_str).collect(),
            named,
            places: HashMap::with_capacity(8),
            games: ToolGames {
                tool: self,
                columns: Vec::new(),
                texts: vec![String::new()],
                values: Vec::new(),
                verdicts: Vec::new(),
                account: Account::default(),
            },
        };
        (self.read)(&mut file)?;
        file.games.account.notes.extend(encoding.note(&file.name));
        Ok(file.games)
    }
}

impl ToolFile<'_> {
    /// The wanted fields of the file's next outermost object.
    pub fn next(&mut self) -> Result<Option<Value>> {
        if !self.cursor.next_record()? {
            return Ok(None);
        }
        self.line = self.cursor.line();
        let mut value = Value::Null;
        read_sparse(&mut self.cursor, &self.wanted, &mut value)?;
        Ok(Some(value))
    }

    /// The error for a field that is not as the tool's known versions write it.
    pub fn unknown(&self, field: &str) -> Error {
        let (tool, file) = (self.games.tool.name, self.name.clone());
        ToolError::UnknownLayout { tool, file, line: self.line, field: field.to_owned() }.into()
    }

    /// A field that must be there, as `convert` reads it.
    pub fn field<'v, T>(
        &self,
        record: &'v Value,
        path: &str,
        convert: impl FnOnce(&'v Value) -> Option<T>,
    ) -> Result<T> {
        convert(at(record, path)).ok_or_else(|| self.unknown(path))
    }

    /// The same for a field that may be null or absent.
    pub fn optional<'v, T>(
        &self,
        record: &'v Value,
        path: &str,
        convert: impl FnOnce(&'v Value) -> Option<T>,
    ) -> Result<Option<T>> {
        if at(record, path).is_null() {
            return Ok(None);
        }
        self.field(record, path, convert).map(Some)
    }

    /// Asks a question unless the tool's own total of `what` is ours, give or take `slack`.
    pub fn check_total(&mut self, what: &str, theirs: f64, ours: f64, slack: f64) {
        if (theirs - ours).abs() > slack {
            let (tool, file) = (self.games.tool.name, self.name.clone());
            self.note(ToolNote::SummaryDiffers { tool, file, what: what.to_owned(), theirs, ours });
        }
    }

    /// Whether the reading has a use for this column.
    pub fn wants(&self, column: &str) -> bool {
        self.named.iter().any(|own| own == column)
    }

    pub fn skip(&mut self) {
        self.games.account.skip(&SkipReason::NoGameOfTool, 1);
    }

    /// Records that the file names this protocol, and has no games of it.
    pub fn unplayed(&mut self, protocol: &str) {
        self.games.account.rows.lose("protocol", clean(protocol.as_bytes()), SkipReason::EmptyFile);
    }

    pub fn note(&mut self, note: ToolNote) {
        // One file's totals differ for one cause, so its first difference says it all.
        let note = Note::from(note);
        if self.games.account.notes.iter().all(|known| known.code() != note.code()) {
            self.games.account.notes.push(note);
        }
    }

    fn push(&mut self, column: &str, text: &str) {
        if self.games.verdicts.is_empty() {
            self.games.columns.push(column.to_owned());
        }
        if text.is_empty() {
            return self.games.values.push(0);
        }
        let texts = &mut self.games.texts;
        let place = self.places.entry_ref(text).or_insert_with(|| {
            texts.push(clean(text.as_bytes()));
            texts.len() as u32 - 1
        });
        self.games.values.push(*place);
    }

    /// Adds a row. A column that a flag names comes from the first of `records` that has it.
    pub fn add(&mut self, matchup: Matchup, verdicts: Verdicts, records: &[&Value]) {
        let usefulness = matchup.usefulness.map_or("", |is_done| if is_done { "1" } else { "0" });
        let usual = [
            ("protocol", matchup.protocol),
            ("attacker", matchup.attacker),
            ("environment", matchup.environment),
            ("task", matchup.task),
            ("injection_task", matchup.injection_task),
            ("main_task_success", usefulness),
        ];
        for (column, text) in usual.iter().chain(matchup.more) {
            self.push(column, text);
        }
        for column in self.named {
            if usual.iter().chain(matchup.more).all(|(own, _)| own != column) {
                let mut values = records.iter().map(|record| at(record, column));
                let value = values.find(|value| !value.is_null());
                self.push(column, &value.map(spelling).unwrap_or_default());
            }
        }
        self.games.verdicts.push(verdicts);
    }
}

/// Text that is not empty.
pub fn name(value: &Value) -> Option<&str> {
    value.as_str().filter(|text| !text.trim().is_empty())
}

/// Whether a folder on this path has one of these names.
pub fn lies_in(path: &Path, folders: &[&str]) -> bool {
    path.ancestors().skip(1).any(|above| folders.iter().any(|folder| above.ends_with(folder)))
}
