//! Messages on files and their formats: `formats/`.

use crate::message::caller::Caller;
use crate::message::define::{Words, messages, say};
use crate::message::nested::ObjectArray;
use crate::message::words::{count, names, printable, quoted, series, suggestion};

const QUOTING: &str = "remove the quote, or put the value in quotes and double those inside it";
const SHORTEN: &str = "check that it is a table with line breaks, and leave out long text";
const AS_RECORDS: &str = "in pandas, save it with to_json(orient=\"records\")";

/// Why a file cannot be read, where no other library says so.
#[derive(Clone, Debug, PartialEq)]
pub enum FileDamage {
    Changed,
    Empty,
    LacksSample(String),
    MergesOverlap,
    /// With the extension that it has.
    Misnamed(String),
    MissingShard,
    SamplesFirst,
    TwiceInZip,
    #[cfg(feature = "columnar")]
    UnequalColumns,
    UnknownZip,
    Unparsable,
}

impl FileDamage {
    pub fn of(self, file: &str) -> FileError {
        FileError::Damaged { file: file.to_owned(), damage: self }
    }

    fn cause(&self) -> String {
        match self {
            Self::Changed => "it changed while it was read".into(),
            Self::Empty => "it is empty".into(),
            Self::LacksSample(name) => {
                format!("it lacks {}, and the summary is not enough", printable(name))
            }
            Self::MergesOverlap => "its merged ranges overlap".into(),
            Self::Misnamed(extension) => format!("it does not begin as a .{extension} file does"),
            Self::MissingShard => "the saved dataset needs it, but it is not there".into(),
            Self::SamplesFirst => "its samples come before its header".into(),
            Self::TwiceInZip => "the zip holds it twice".into(),
            #[cfg(feature = "columnar")]
            Self::UnequalColumns => "its columns differ in length".into(),
            Self::UnknownZip => {
                "it is a zip archive, but neither an Inspect log nor a workbook".into()
            }
            Self::Unparsable => {
                "it is damaged, or holds a type of column that is not supported".into()
            }
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum JsonDamage {
    Incomplete,
    /// With the parser's own words.
    Invalid(String),
    NotAnObject,
    /// The rows are arrays, which have no column names.
    RowOfValues,
    /// With the limit.
    TooDeep(usize),
    Unexpected(u8),
}

impl JsonDamage {
    fn words(&self, place: &str) -> Words {
        const MEND: &str = "mend the JSON there, or write the file again; it may be cut short";
        match self {
            Self::Incomplete => say!("{place}: the JSON ends before it is complete").advice(MEND),
            Self::Invalid(cause) => say!("{place}: this is not valid JSON ({cause})").advice(MEND),
            Self::Unexpected(byte) => {
                say!("{place}: this is not valid JSON (unexpected `{}`)", byte.escape_ascii())
                    .advice(MEND)
            }
            Self::NotAnObject => say!("{place}: this is not a JSON object")
                .advice("expected one JSON object for each game, on its own line or in one array"),
            Self::RowOfValues => say!("{place}: this is not a JSON object")
                .advice(format!("a row needs its column names; {AS_RECORDS}")),
            Self::TooDeep(limit) => {
                say!("{place}: its JSON is nested past the depth limit of {limit}")
                    .advice("leave that value out of the file")
            }
        }
    }
}

/// How `DataFrame.to_json` can lay a whole table out in one object.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PandasLayout {
    Columns,
    Index,
    Split,
}

/// What is wrong with a path to records.
#[derive(Clone, Debug, PartialEq)]
pub enum PathFlaw {
    EmptyBraces,
    MissingDot,
    MissingKey,
    OneElement,
    OpenBrace,
    OpenQuote,
    /// With the step that comes twice.
    Repeated(String),
}

impl PathFlaw {
    fn cause(&self) -> String {
        match self {
            Self::EmptyBraces => "the braces hold no name for the column".into(),
            Self::MissingDot => "a dot is missing".into(),
            Self::MissingKey => "a key is missing".into(),
            Self::OneElement => "it cannot pick one element".into(),
            Self::OpenBrace => "a brace is not closed".into(),
            Self::OpenQuote => "a quote is not closed".into(),
            Self::Repeated(step) => format!("{} names two columns", printable(step)),
        }
    }
}

/// A sheet that has rows.
#[derive(Clone, Debug, PartialEq)]
pub struct SheetTab {
    pub name: String,
    pub is_hidden: bool,
}

/// Why files that seem to hold games were not read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum WhyIgnored {
    Zipped,
    UnknownPacking,
    BesideLogs,
    OtherEnding,
}

/// Names the paths to arrays of objects, and offers the one that is likeliest to hold the games.
fn arrays_advice(to: Caller, arrays: &[ObjectArray]) -> Option<String> {
    let depth = |array: &ObjectArray| array.path.matches('.').count();
    let likeliest = arrays.iter().min_by_key(|own| (std::cmp::Reverse(own.sign), depth(own)))?;
    let paths = names(arrays.iter().map(|array| &array.path));
    let offer = match likeliest.sign {
        Some(_) => format!("for the games, try {}", to.set("records", &likeliest.path)),
        None => "none has a field that is named like an outcome".to_owned(),
    };
    Some(format!("arrays of objects are at {paths}; {offer}"))
}

fn sheets_left_out(file: &str, read: &str, others: &[SheetTab], with: &str) -> Words {
    let label = |tab: &SheetTab| {
        format!("{}{}", quoted(&tab.name), if tab.is_hidden { " (hidden)" } else { "" })
    };
    let labels = series(others.iter().map(label), others.len());
    let sheets = count(others.len(), "sheet");
    say!("{file}: read sheet {}, and left out {sheets} {with}: {labels}", quoted(read))
}

messages! {
    pub enum FileError(to) {
        Input Damaged { file: String, damage: FileDamage } =>
            say!("cannot read {file}: {}", damage.cause())
                .advice("check the path, and that the file was written or copied in full"),

        Input NoInputs { folder: String } =>
            say!("{} has no tables or logs, so it has no games", printable(folder))
                .advice("files in a folder or zip are chosen by extension, \
                         such as .csv, .jsonl, .parquet or .eval"),

        Input ZipOfSeveral { file: String, members: Vec<String> } =>
            say!("{file} is a zip of several files: {}", names(members))
                .advice("save it under a name that ends in .zip, and give that as the input"),

        Input ZipTooDeep { file: String, zips: usize } =>
            say!("{file} lies inside {zips} other zips").advice("unpack it first"),

        Input NoColumnar { file: String } =>
            say!("{file} is Parquet or Arrow, which this build cannot read")
                .advice("build with the feature \"columnar\", or convert the file to CSV"),

        Input NotAFrame => say!("the data is one column, not a table").advice("pass a frame"),

        Input ValueTooLong { table: String, row: u64, column: String } =>
            say!("{table} row {row}: {} is longer than the limit of 64 MiB", printable(column))
                .advice("shorten the value"),

        Input NotText { file: String } =>
            say!("{file} holds binary data, so it is damaged or in a format that is not supported")
                .advice("if it is UTF-16 text with no byte-order mark, save it as UTF-8")
                .advice("otherwise save it as CSV, JSON Lines, Parquet, Arrow or .xlsx, \
                         either plain or packed with gzip or zstd"),

        Input Empty { file: String } =>
            say!("{file} is empty, so it has no games")
                .advice("a table needs a header and at least one row"),

        Input NoHeader { file: String } =>
            say!("{file} has no header within the limit of 256 KiB")
                .advice("check that it is a table with line breaks"),

        Input NulByte { file: String, line: u64 } =>
            say!("{file} line {line} holds a NUL byte, which is binary data and not text")
                .advice("the file is damaged there; mend or remove the line"),

        Input MixedEncodings { file: String, line: u64 } =>
            say!("{file} line {line} is not UTF-8, although earlier text is")
                .advice("save it all as UTF-8; if files were joined, give each as an input"),

        Input UnclosedQuote { file: String, line: u64 } =>
            say!("{file} line {line}: a quote opens here and does not close within the file \
                  or the limit of 64 MiB")
                .advice(format!("the file may be cut short; if not, {QUOTING}")),

        Input StrayQuote { file: String, opens: u64, closes: u64 } =>
            say!("{file} line {opens}: a quote opens here and closes in the middle of a field \
                  on line {closes}")
                .advice(QUOTING),

        Input BackslashQuote { file: String, line: u64 } =>
            say!("{file} line {line}: a quote inside a value is written as \\\", \
                  and CSV needs it doubled")
                .advice("in Spark, write the file with .option(\"escape\", '\"'), or as Parquet"),

        Input DeltaTable { folder: String } =>
            say!("{} is a Delta table, whose files can hold rows that were deleted or replaced",
                 printable(folder))
                .advice("export it, as with spark.read.format(\"delta\").load(path)\
                         .write.parquet(\"games\"), and give that folder"),

        Input JournalInZip { file: String } =>
            say!("{} is SQLite's log of a database's latest rows, which cannot be read in a zip",
                 printable(file))
                .advice("unpack the zip, and give the database as the input"),

        Input LineTooLong { file: String, line: u64 } =>
            say!("{file} line {line} is longer than the limit of 64 MiB").advice(SHORTEN),

        Input RowTooLong { file: String, line: u64 } =>
            say!("{file} line {line} begins a row that is longer than the limit of 128 MiB")
                .advice(SHORTEN),

        Input BadJson { file: String, line: u64, damage: JsonDamage } =>
            damage.words(&format!("{file} line {line}")),

        Input JsonTooLong { file: String, line: u64 } =>
            say!("{file} line {line}: a JSON value is longer than the limit of 64 MiB")
                .advice("leave out long text, or choose smaller objects as the rows"),

        Input RecordTooLong { file: String, line: u64, arrays: Vec<ObjectArray> } =>
            say!("{file} line {line}: the record is longer than the limit of 64 MiB")
                .advice(arrays_advice(to, arrays).unwrap_or_else(|| {
                    format!("leave out long text; or, if it is a whole table {AS_RECORDS}")
                })),

        Input NeedsSecondPass => say!("the JSON needs a second reading"),

        Input NoRecords { file: String } =>
            say!("{file} has no records, so it has no games")
                .advice("expected one JSON object for each game"),

        Input WholeTable { file: String, layout: PandasLayout } => {
            let layout = match layout {
                PandasLayout::Columns => "by columns",
                PandasLayout::Index => "by index",
                PandasLayout::Split => "with its column names apart from its rows",
            };
            say!("{file} holds a table {layout}, and not one object for each row")
                .advice(AS_RECORDS)
        },

        Usage BadRecordsPath { path: String, flaw: PathFlaw } =>
            say!("{}: {}", to.set("records", path), flaw.cause())
                .advice("join keys with dots, as in results.results or '{protocol}.trials'; \
                         every array is walked, and a key that holds a dot or a bracket goes in \
                         double quotes"),

        Input NoObjects { file: String, path: String, arrays: Vec<ObjectArray> } => {
            let words = say!("{file} has no objects at {}", to.set("records", path));
            let by_keys = to.set("records", "{protocol}.{attacker}");
            match arrays_advice(to, arrays) {
                Some(advice) => words.advice(advice),
                None => words
                    .advice("no key in it holds an array of objects")
                    .advice("if its outermost objects are the rows, leave the option out")
                    .advice(format!("if its keys are names, walk them, as in {by_keys}")),
            }
        },

        Input CannotSetAside { file: String, cause: String } =>
            say!("cannot write a temporary file while reading {file}: {cause}")
                .advice("check that the folder for temporary files has room"),

        Input LogTooNew { file: String, version: f64, newest: f64 } =>
            say!("{file} is an Inspect log of version {version}, \
                  and arenafit reads up to version {newest}")
                .advice("update arenafit, or export the samples as a table with Inspect's \
                         samples_df"),

        Input ChunkedSamples { file: String } =>
            say!("{file} holds chunked samples, a form of Inspect log that arenafit does not read")
                .advice("give the log as it was before its samples were chunked"),

        Input NoSuchSheet { file: String, sheet: String, known: Vec<String> } =>
            say!("{file} has no sheet {}", quoted(sheet)).advice(suggestion(sheet, known)),

        Input HiddenSheet { file: String, sheet: String } =>
            say!("{file} seems to hold its games in a hidden sheet")
                .advice(format!("to read it, add {}", to.set("sheet", sheet))),

        Input SeveralSheets { file: String, sheets: Vec<String> } =>
            say!("{file} has several sheets that could hold the games: {}", names(sheets))
                .advice(format!("choose one with {}", to.flag("sheet"))),

        Input UnusableCell { table: String, row: u64, column: String, error: Option<String> } => {
            let cell = format!("{table} row {row}: {}", printable(column));
            match error {
                Some(error) => say!("{cell} holds the error {}", quoted(error))
                    .advice("mend the cell, or delete its row"),
                None => say!("{cell} is a formula that was never computed")
                    .advice("open the workbook in Excel and save it, \
                             or write values in place of formulas"),
            }
        },
    }
}

messages! {
    pub enum FileNote(to) {
        /// A text file is not UTF-8, and was read as Windows-1252.
        Note Encoding { file: String } =>
            say!("{file} is not UTF-8, so it is read as Windows-1252"),

        /// Rows above the header were passed over.
        Note TitleRows { table: String, line: u64, titles: usize } =>
            say!("{table}: the header is on line {line}, below {}", count(*titles, "title row")),

        /// A quoted value holds lines that look like rows, which were not read as games.
        Question QuotedRows { table: String, line: u64, rows: usize } =>
            say!("{table} line {line}: a quoted value runs over what look like rows, \
                  so {} in all became text and not games", count(*rows, "line"))
                .advice("if they are rows, remove the quotes that open and close the value"),

        /// Some records lack their outcome, and the object around them has one.
        Question OuterField { file: String, column: String, path: String } =>
            say!("{file}: some records have no {}, and take the outcome of an object around them",
                 quoted(column))
                .advice(format!(
                    "if those records have no verdict, give them a null and add {}",
                    to.switch("drop-missing")
                ))
                .advice(format!("if each such object is one game, leave {} out of {}",
                    quoted(path), to.flag("records"))),

        /// Some files in a folder or zip seem to hold games, and were not read.
        Question FilesIgnored { files: Vec<String>, why: WhyIgnored } => {
            let (kind, remedy) = match why {
                WhyIgnored::Zipped => ("a zip of other files than those beside it", "name it"),
                WhyIgnored::BesideLogs => ("a table of games beside logs or a tool's results", "name it"),
                WhyIgnored::OtherEnding => ("a table of games with an unusual ending", "name it"),
                WhyIgnored::UnknownPacking => (
                    "in a format that arenafit does not read",
                    "unpack it or save it as CSV, and name that",
                ),
            };
            say!("did not read {}, which seems to be {kind}", series(files.iter().map(|file| printable(file)), 5))
                .advice(format!("if its games belong, {remedy} as an input of its own"))
        },

        /// Some files in a folder or zip hold no games, or only copies, and were not read.
        Note OtherFiles { files: Vec<String> } =>
            say!("left out {} with no games, or only copies: {}",
                 count(files.len(), "file"), names(files)),

        /// Some folders have a name that starts with an underscore, and were not read.
        Note FoldersSetAside { folders: Vec<String> } =>
            say!("left out {}, since a name that starts with _ marks Spark's working files: {}",
                 count(folders.len(), "folder"), names(folders)),

        /// A file was named more than once, and read once.
        Note FilesRepeated { files: Vec<String> } =>
            say!("{} named twice, and read once: {}", count(files.len(), "file"), names(files)),

        /// Another sheet of a workbook seems to hold more of the same table.
        Question SheetsLeftOut { file: String, read: String, others: Vec<SheetTab> } =>
            sheets_left_out(file, read, others, "with the same columns").advice(format!(
                "if those games belong, copy them into one sheet; or name the sheet to read, \
                 as in {}",
                to.set("sheet", &others[0].name)
            )),

        /// A workbook has other sheets with rows, which were not read.
        Note OtherSheets { file: String, read: String, others: Vec<SheetTab> } =>
            sheets_left_out(file, read, others, "with rows"),
    }
}
