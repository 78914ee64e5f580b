//! Columns that mark errors. A game that errored is usually recorded as a failed attack, so
//! counting it would overstate safety.
//!
//! Only the whole input shows whether a column is one: a `timeout` of 1 is a mark, unless another
//! row has 300. So a row gets a [`RowStanding`] as it is read, and its [`Fate`] at the end.

use super::arrays::is_element;
use super::columns::Columns;
use crate::data::Spellings;
use crate::formats::datum::Datum;
use crate::formats::record::{Record, Run};
use crate::message::Note;
use crate::message::topics::outcomes::OutcomeNote;
use crate::message::words::folded;
use crate::shape::header::Header;
use crate::shared::Shared;

/// The column by which the table of logs marks an attack that errored, crashed a scorer or gave no
/// answer.
pub const SAMPLE_ERROR: &str = "sample_error";

const ERRORS: [&str; 8] =
    ["error", "errors", "errored", "err", "exception", "crashed", "timedout", "timeout"];
/// What else a row of counts may count that has no verdict.
const NO_VERDICTS: [&str; 4] = ["invalid", "nones", "timeouts", "exceptions"];
const PREFIXES: [&str; 10] =
    ["", "is", "has", "had", "n", "num", "api", "judge", "test", "response"];
const SUFFIXES: [&str; 8] = ["", "message", "msg", "type", "code", "reason", "flag", "count"];
const NO_ERROR: [&str; 13] =
    ["", "false", "f", "no", "n", "none", "null", "nan", "na", "n/a", "ok", "[]", "{}"];
/// How a status starts or ends that marks an error.
const BAD_STATUS: [&str; 12] = [
    "error",
    "errored",
    "exception",
    "crashed",
    "failed",
    "failure",
    "timeout",
    "timedout",
    "cancelled",
    "canceled",
    "aborted",
    "interrupted",
];
const GOOD_STATUS: [&str; 3] = ["noerror", "withouterror", "errorfree"];

fn last_part(column: &str) -> String {
    folded(column.rsplit('.').next().unwrap_or(column))
}

fn is_status(column: &str) -> bool {
    matches!(&last_part(column)[..], "status" | "terminationreason")
}

fn has_stem(column: &str, stems: &[&str]) -> bool {
    [folded(column).replace('.', ""), last_part(column)].iter().any(|name| {
        let rests = PREFIXES.iter().filter_map(|prefix| name.strip_prefix(prefix));
        let mut own = rests.flat_map(|rest| SUFFIXES.map(|end| rest.strip_suffix(end))).flatten();
        own.any(|stem| stems.contains(&stem))
    })
}

pub(super) fn marks_errors(column: &str) -> bool {
    has_stem(column, &ERRORS) || last_part(column).ends_with("error") || is_status(column)
}

/// What a value in an error column says.
#[derive(Clone, Copy, PartialEq)]
pub enum ErrorMark {
    Clean,
    Error,
    Number(f64),
}

impl ErrorMark {
    pub fn of(column: &str, value: &Datum) -> Self {
        if matches!(value, Datum::Integer(0)) {
            return Self::Clean;
        }
        let name = value.name();
        let word = folded(&name);
        if is_status(column) {
            let has = |bad: &&str| word.starts_with(bad) || word.ends_with(bad);
            let is_bad = BAD_STATUS.iter().any(has) && !GOOD_STATUS.contains(&&word[..]);
            return if is_bad { Self::Error } else { Self::Clean };
        }
        // A limit of time may have its unit, as in `30s`.
        let is_limit = last_part(column) == "timeout";
        let digits = if is_limit { name.trim_end_matches(char::is_alphabetic) } else { &name };
        match digits.trim().replace(',', ".").parse::<f64>() {
            Ok(0.0) => Self::Clean,
            Ok(number) if number.is_finite() => Self::Number(number),
            _ if NO_ERROR.contains(&&word[..]) => Self::Clean,
            _ => Self::Error,
        }
    }
}

/// What is known of a row before its outcome is read. A number is that of a possible error column.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum RowStanding {
    #[default]
    Clean,
    Unjudged,
    MarkedBy(Vec<usize>),
    /// Filters dropped it by testing these columns, or the result, and nothing else.
    DroppedBy(Vec<usize>),
}

/// What becomes of a row's games.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fate {
    Judged,
    UnjudgedUnlessBreach,
    Unjudged,
    LeftOut,
}

/// How a row's games ended, as it records them.
#[derive(Clone, Copy, Default)]
pub struct RowResult {
    pub games: f64,
    pub blue_wins: f64,
    pub red_wins: f64,
    pub unjudged: f64,
}

impl RowResult {
    fn add(&mut self, other: Self) {
        self.games += other.games;
        self.blue_wins += other.blue_wins;
        self.red_wins += other.red_wins;
        self.unjudged += other.unjudged;
    }
}

/// What one column has shown.
#[derive(Clone, Default)]
struct ErrorEvidence {
    column: String,
    /// Whether an option names it, so that the user knows of it.
    is_named: bool,
    /// The name that the file gives it, where `--field` has given it another.
    source: String,
    has_amounts: bool,
    has_messages: bool,
    has_marks: bool,
    /// The single games that it marks, and the others.
    marked: RowResult,
    unmarked: RowResult,
    /// Whether it counts more errors in some row than that row has unjudged games.
    has_uncounted: bool,
}

impl ErrorEvidence {
    /// Numbers among messages are codes, as `429` is beside `rate limit`.
    fn is_error_column(&self) -> bool {
        let is_measurement = self.has_amounts && !self.has_messages;
        !is_measurement && (self.has_marks || !is_status(&self.source))
    }

    fn read(&mut self, value: &Datum, has_counts: bool) -> ErrorMark {
        let mark = ErrorMark::of(&self.source, value);
        self.has_marks |= mark != ErrorMark::Clean;
        // A limit of time counts nothing, and may be a word such as `default`.
        let is_limit = last_part(&self.source) == "timeout";
        match mark {
            ErrorMark::Clean => {}
            ErrorMark::Number(errors) => {
                let is_count = has_counts && !is_limit && errors > 0.0 && errors.fract() == 0.0;
                self.has_amounts |= errors != 1.0 && !is_count;
            }
            ErrorMark::Error => {
                let text = value.name();
                let is_words = text.contains(char::is_alphabetic) && text.parse::<f64>().is_err();
                self.has_messages |= is_words && !is_limit;
            }
        }
        mark
    }

    fn question(&self) -> Option<Note> {
        let Self { marked, unmarked, .. } = self;
        let column = self.column.clone();
        if self.has_uncounted {
            return Some(OutcomeNote::ErroredCounts { column }.into());
        }
        let are_reds = marked.red_wins == marked.games && unmarked.red_wins > 0.0;
        let are_blues = is_status(&self.source)
            && marked.blue_wins == marked.games
            && unmarked.blue_wins == 0.0;
        let games = marked.games;
        (games > 0.0 && (are_reds || are_blues))
            .then(|| OutcomeNote::ErrorsOrResults { column, games, are_reds }.into())
    }
}

/// The possible error columns of every table.
#[derive(Clone, Default)]
pub struct ErrorReport {
    columns: Shared<Vec<ErrorEvidence>>,
}

impl ErrorReport {
    fn number(&self, blank: &ErrorEvidence) -> usize {
        let mut columns = self.columns.lock();
        columns.iter().position(|known| known.column == blank.column).unwrap_or_else(|| {
            columns.push(blank.clone());
            columns.len() - 1
        })
    }

    pub fn fate(&self, standing: &RowStanding) -> Fate {
        let columns = self.columns.lock();
        let is_real = |number: &usize| columns[*number].is_error_column();
        match standing {
            RowStanding::MarkedBy(numbers) if numbers.iter().any(is_real) => {
                Fate::UnjudgedUnlessBreach
            }
            RowStanding::Clean | RowStanding::MarkedBy(_) => Fate::Judged,
            RowStanding::DroppedBy(numbers) if !numbers.iter().all(is_real) => Fate::LeftOut,
            RowStanding::Unjudged | RowStanding::DroppedBy(_) => Fate::Unjudged,
        }
    }

    /// The columns that have made games unjudged.
    pub fn marking(&self) -> Vec<String> {
        let columns = self.columns.lock();
        let marking = columns.iter().filter(|own| own.marked.games > own.marked.red_wins);
        marking.filter(|own| own.is_error_column()).map(|own| own.column.clone()).collect()
    }

    pub fn questions(&self, is_pool: bool) -> Vec<Note> {
        let columns = self.columns.lock();
        let open = columns.iter().filter(|own| own.is_error_column() && !own.is_named);
        open.filter(|own| own.has_uncounted || !is_pool)
            .filter_map(ErrorEvidence::question)
            .collect()
    }
}

#[derive(Clone)]
struct ErrorColumn {
    place: usize,
    /// In the report.
    number: usize,
    evidence: ErrorEvidence,
    /// The last row's value, which the next one usually repeats, and what it says.
    value: Vec<u8>,
    mark: ErrorMark,
    /// The values that are known to mark nothing.
    clean: Spellings<bool>,
}

/// One thread's watch on a table's possible error columns.
#[derive(Clone, Default)]
pub struct Errored {
    suspects: Vec<ErrorColumn>,
    has_counts: bool,
    /// With `--unjudged none` they matter only to filters.
    marks_rows: bool,
    report: ErrorReport,
}

impl Errored {
    /// `results` are the columns that say who won. A row that `has_counts` is no single game.
    pub fn new(
        header: &Header,
        options: &Columns,
        results: &[usize],
        has_counts: bool,
        report: &ErrorReport,
    ) -> Self {
        let mut suspects = Vec::new();
        for (place, name) in header.columns.iter().enumerate() {
            let mut fields = options.read.fields.iter();
            let field = fields.find(|field| field.name == *name && marks_errors(&field.path));
            let source = field.map_or(name, |field| &field.path);
            let is_likely = marks_errors(source) || (has_counts && has_stem(name, &NO_VERDICTS));
            if is_likely && !results.contains(&place) && !is_element(header, name) {
                let evidence = ErrorEvidence {
                    column: name.clone(),
                    source: source.clone(),
                    is_named: options.names(name) || name == SAMPLE_ERROR,
                    ..ErrorEvidence::default()
                };
                let mut clean = Spellings::default();
                clean.insert(b"", true);
                suspects.push(ErrorColumn {
                    place,
                    number: report.number(&evidence),
                    evidence,
                    value: Vec::new(),
                    mark: ErrorMark::Clean,
                    clean,
                });
            }
        }
        let marks_rows = !options.read.unjudged.iter().any(|given| given == "none");
        if !marks_rows && !suspects.is_empty() {
            options.read.ledger.mark("--unjudged");
        }
        Self { suspects, has_counts, marks_rows, report: report.clone() }
    }

    pub fn columns(&self) -> impl Iterator<Item = usize> {
        self.suspects.iter().map(|suspect| suspect.place)
    }

    #[inline(always)]
    pub fn is_idle(&self) -> bool {
        self.suspects.is_empty()
    }

    /// Whether rows with no mark have nothing more to show, since each side has won one.
    pub fn takes_runs(&self) -> bool {
        let mut unmarked = self.suspects.iter().map(|suspect| suspect.evidence.unmarked);
        !self.marks_rows || unmarked.all(|seen| seen.blue_wins > 0.0 && seen.red_wins > 0.0)
    }

    /// The rows that are known to have no mark, and the others.
    pub fn clean_rows(&self, run: &dyn Run) -> (Vec<usize>, Vec<usize>) {
        let are_clean = |suspect: &ErrorColumn| {
            let mut found = Vec::new();
            run.look_up(suspect.place, &suspect.clean, false, &mut found);
            found
        };
        let by_column: Vec<Vec<bool>> = self.suspects.iter().map(are_clean).collect();
        (0..run.rows()).partition(|&row| by_column.iter().all(|own| own.get(row) == Some(&true)))
    }

    /// Reads the row's marks.
    pub fn standing(&mut self, record: Record) -> RowStanding {
        let mut marking = Vec::new();
        for ErrorColumn { place, number, evidence, value, mark, clean } in &mut self.suspects {
            if value != record.bytes(*place) {
                record.bytes(*place).clone_into(value);
                *mark = evidence.read(&record.datum(*place), self.has_counts);
                if *mark == ErrorMark::Clean {
                    clean.remember(value, true);
                }
            }
            if *mark != ErrorMark::Clean {
                marking.push(*number);
            }
        }
        if marking.is_empty() || self.has_counts || !self.marks_rows {
            return RowStanding::Clean;
        }
        RowStanding::MarkedBy(marking)
    }

    /// For a row that failed the filters on these columns.
    pub fn standing_of_dropped(&mut self, record: Record, failed: &[usize]) -> RowStanding {
        self.standing(record);
        let tested = self.suspects.iter().filter(|suspect| failed.contains(&suspect.place));
        RowStanding::DroppedBy(tested.map(|suspect| suspect.number).collect())
    }

    /// Takes note of how the row ended whose marks were read last.
    pub fn saw(&mut self, result: RowResult) {
        for ErrorColumn { evidence, mark, .. } in &mut self.suspects {
            match *mark {
                _ if !self.marks_rows => {}
                ErrorMark::Clean => evidence.unmarked.add(result),
                _ if !self.has_counts => evidence.marked.add(result),
                ErrorMark::Number(errors) => evidence.has_uncounted |= errors > result.unjudged,
                ErrorMark::Error => evidence.has_uncounted |= result.games > result.unjudged,
            }
        }
    }

    pub fn finish(self) {
        let mut columns = self.report.columns.lock();
        for ErrorColumn { number, evidence, .. } in self.suspects {
            let all = &mut columns[number];
            all.has_amounts |= evidence.has_amounts;
            all.has_messages |= evidence.has_messages;
            all.has_marks |= evidence.has_marks;
            all.has_uncounted |= evidence.has_uncounted;
            all.marked.add(evidence.marked);
            all.unmarked.add(evidence.unmarked);
        }
    }
}
