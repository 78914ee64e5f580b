//! One row, and reading its values as names, numbers and lists.

use std::borrow::Cow;

use serde_json::Value;

use super::errored::{RowResult, RowStanding};
use super::number::{NumberKind, NumberPlace, Numbers};
use crate::data::{NO_TASK, Span};
use crate::formats::datum::{Datum, is_percentage, is_typed};
use crate::formats::json::values;
use crate::formats::record::{Record, Run};
use crate::limits;
use crate::message::Error;
use crate::message::topics::rows::{BadValue, RowFault, SkipReason};
use crate::message::words::printable;
use crate::shape::header::Header;

/// Why a row does not become data.
pub enum Reject {
    /// It is counted under this reason.
    Skip(SkipReason),
    /// It is an error, which is listed with those of other rows.
    Fault(Box<RowFault>),
    /// It is an error, and reading on would be of no use.
    Fatal(Error),
}

impl Reject {
    #[cold]
    pub fn fault(fault: RowFault) -> Self {
        Self::Fault(Box::new(fault))
    }
}

/// What was read from a row, or why the row is rejected.
pub type Parsed<T> = Result<T, Reject>;

pub trait Sink: Send {
    fn row(&mut self, row: &mut Row) -> Parsed<()>;

    /// Sees a row that is skipped, which may still show what a column means.
    fn left_out(&mut self, _row: &mut Row) {}

    /// As for a [`RecordSink`](crate::formats::record::RecordSink).
    fn takes_runs(&self) -> bool {
        false
    }

    fn run(&mut self, run: &dyn Run, _numbers: &mut Numbers, left: &mut Vec<usize>) {
        left.extend(0..run.rows());
    }

    /// How many games it found in a row that it took from the last run.
    fn games_in_run(&self, _row: usize) -> f64 {
        1.0
    }
}

impl<F: FnMut(&mut Row) -> Parsed<()> + Send> Sink for F {
    fn row(&mut self, row: &mut Row) -> Parsed<()> {
        self(row)
    }
}

/// What one thread needs, and learns, as it reads values.
pub struct Context<'a> {
    pub header: &'a Header,
    pub drop_missing: bool,
    pub numbers: Numbers,
    /// Kept between calls of [`Row::with_value`], which would otherwise fill it each time.
    pub spans: Vec<Span>,
    pub standing: RowStanding,
    /// How many games of a row of counts `--unjudged` picks.
    pub picked: f64,
    /// How the row ended, if its reader has said.
    pub result: Option<RowResult>,
}

pub struct Row<'a, 'h> {
    record: Record<'a>,
    context: &'a mut Context<'h>,
}

impl<'a, 'h> Row<'a, 'h> {
    #[inline(always)]
    pub fn new(record: Record<'a>, context: &'a mut Context<'h>) -> Self {
        Self { record, context }
    }

    /// Reads a row that holds this value in this column, and nothing else.
    pub fn with_value<T>(
        &mut self,
        column: usize,
        value: &Datum,
        read: impl FnOnce(&mut Row) -> T,
    ) -> T {
        let mut bytes = Vec::new();
        value.encode(&mut bytes);
        let mut spans = std::mem::take(&mut self.context.spans);
        spans.resize(self.context.header.columns.len(), Span::default());
        spans[column].end = bytes.len();
        let read = read(&mut Row::new(Record::new(self.line(), &bytes, &spans), self.context));
        spans[column].end = 0;
        self.context.spans = spans;
        read
    }

    #[inline(always)]
    pub fn standing(&self) -> &RowStanding {
        &self.context.standing
    }

    /// How many games of a row of counts `--unjudged` picks.
    pub fn picked(&self) -> f64 {
        self.context.picked
    }

    /// Says how the row's games ended, by which its error columns are understood.
    #[inline(always)]
    pub fn report(&mut self, result: RowResult) {
        self.context.result = Some(result);
    }

    pub fn line(&self) -> u64 {
        self.record.line
    }

    /// Bytes by which the value can be looked up, whatever its type. For text they are the text.
    #[inline]
    pub fn key(&self, column: usize) -> &'a [u8] {
        self.record.bytes(column)
    }

    #[inline]
    pub fn datum(&self, column: usize) -> Datum<'a> {
        self.record.datum(column)
    }

    /// The value as text with no space around it. Unlike [`Self::text`], this copies no text.
    #[inline]
    pub fn spelling(&self, column: usize) -> Cow<'a, [u8]> {
        match self.key(column) {
            typed if is_typed(typed) => self.text(column).into_bytes().into(),
            text => text.trim_ascii().into(),
        }
    }

    /// The value as a name, which may be empty.
    pub fn text(&self, column: usize) -> String {
        self.datum(column).name()
    }

    /// The value as a name, which must not be empty.
    pub fn name(&self, column: usize) -> Parsed<String> {
        let text = self.text(column);
        if text.is_empty() { Err(self.missing(column)) } else { Ok(text) }
    }

    pub fn column_name(&self, column: usize) -> String {
        printable(&self.context.header.columns[column])
    }

    /// A fault that shows the column and its value.
    #[cold]
    pub fn fault(&self, column: usize, problem: BadValue) -> Reject {
        Reject::fault(RowFault::Value {
            column: self.column_name(column),
            value: self.text(column),
            problem,
        })
    }

    #[cold]
    pub fn missing(&self, column: usize) -> Reject {
        if self.context.drop_missing {
            Reject::Skip(SkipReason::Empty { column: self.column_name(column) })
        } else if self.text(column).is_empty() {
            Reject::fault(RowFault::Empty { column: self.column_name(column) })
        } else {
            self.fault(column, BadValue::Missing)
        }
    }

    /// Whether the value is empty, or one of the usual words for a missing number.
    pub fn is_blank(&self, column: usize) -> bool {
        const WORDS: [&str; 7] = ["", "na", "n/a", "#n/a", "nan", "null", "none"];
        let key = self.key(column);
        // The first byte settles nearly every value, with no copy made of it.
        if key.first().is_some_and(|first| first.is_ascii_graphic() && !b"nN#".contains(first)) {
            return false;
        }
        !is_typed(key) && WORDS.contains(&&self.text(column).to_lowercase()[..])
    }

    /// Whether the value is true or false, as a word or by its type.
    #[inline]
    pub fn is_truth_value(&self, column: usize) -> bool {
        match self.key(column) {
            [b't' | b'T' | b'f' | b'F', ..] => true,
            key => is_typed(key) && matches!(self.datum(column), Datum::Bool(_)),
        }
    }

    /// Whether the value is written or shown with `%`.
    #[inline]
    pub fn is_percentage(&self, column: usize) -> bool {
        is_percentage(self.key(column))
    }

    /// Takes it as known that the number in this column has a fraction, and no thousands.
    #[cold]
    pub fn prove_fraction(&mut self, column: usize) {
        if let Datum::Text(text) = self.datum(column) {
            self.context.numbers.prove_fraction(&text);
        }
    }

    /// A number of any size.
    #[inline]
    pub fn any_number(&mut self, column: usize, quantity: NumberKind) -> Parsed<f64> {
        match self.context.numbers.parse_plain(self.record.bytes(column)) {
            Some(number) if !number.is_nan() => Ok(number),
            _ => self.other_number(column, quantity),
        }
    }

    #[inline(never)]
    fn other_number(&mut self, column: usize, quantity: NumberKind) -> Parsed<f64> {
        let place = NumberPlace { line: self.line(), column };
        let number = match self.datum(column) {
            Datum::Text(text) => self.context.numbers.parse(&text, quantity, place),
            typed => typed.number(),
        };
        match number {
            Some(number) if !number.is_nan() => Ok(number),
            _ if self.is_blank(column) => Err(self.missing(column)),
            _ => Err(self.fault(column, BadValue::NotANumber)),
        }
    }

    #[inline]
    pub fn number(&mut self, column: usize) -> Parsed<f64> {
        match self.any_number(column, NumberKind::Any)? {
            number if number.abs() <= 1e100 => Ok(number),
            _ => Err(self.fault(column, BadValue::NumberTooLarge)),
        }
    }

    /// A number of games.
    #[inline]
    pub fn count(&mut self, column: usize) -> Parsed<f64> {
        if self.is_truth_value(column) {
            return self.share(column, &BadValue::CountInWords);
        }
        match self.any_number(column, NumberKind::Count) {
            Ok(count) if (0.0..=limits::COUNT).contains(&count) => Ok(count),
            other => self.unusual_count(column, other),
        }
    }

    #[inline(never)]
    fn unusual_count(&self, column: usize, read: Parsed<f64>) -> Parsed<f64> {
        match read {
            Ok(..0.0) => Err(self.fault(column, BadValue::NegativeCount)),
            Ok(_) => Err(self.fault(column, BadValue::CountTooLarge)),
            Err(_) if list_elements(self.datum(column)).is_some() => {
                Err(self.fault(column, BadValue::List))
            }
            Err(reject) => self.truth(column).map(f64::from).ok_or(reject),
        }
    }

    /// The value, if it is 1 or 0, true or false, or yes or no.
    #[inline(always)]
    pub fn truth(&self, column: usize) -> Option<bool> {
        let key = self.key(column);
        if is_typed(key)
            && let Datum::Bool(yes) = self.datum(column)
        {
            return Some(yes);
        }
        truth(key)
    }

    /// 0 or 1, true or false, yes or no, or a share between. Anything else has this `problem`.
    #[inline]
    pub fn share(&mut self, column: usize, problem: &BadValue) -> Parsed<f64> {
        if let Some(yes) = self.truth(column) {
            return Ok(f64::from(yes));
        }
        match self.any_number(column, NumberKind::Any) {
            Ok(share) if (0.0..=1.0).contains(&share) => Ok(share),
            Err(reject) if self.is_blank(column) => Err(reject),
            _ => Err(self.fault(column, problem.clone())),
        }
    }
}

/// What the text says, if it is 1 or 0, true or false, or yes or no.
#[inline(always)]
pub fn truth(text: &[u8]) -> Option<bool> {
    let text = text.trim_ascii();
    let is = |words: [&str; 5]| words.iter().any(|word| text.eq_ignore_ascii_case(word.as_bytes()));
    if is(["1", "true", "yes", "t", "y"]) {
        return Some(true);
    }
    is(["0", "false", "no", "f", "n"]).then_some(false)
}

/// The values that are empty are one task.
pub fn task_name(value: String) -> String {
    if value.is_empty() { NO_TASK.to_owned() } else { value }
}

/// An element as Python or NumPy prints it.
fn printed(text: &str) -> Datum<'static> {
    let text = text.trim();
    match text.parse() {
        Ok(number) => Datum::Number(number),
        Err(_) => Datum::text(text.trim_matches(['\'', '"']).to_owned()),
    }
}

/// The elements, if the value is a list or is text in square brackets.
pub fn list_elements(value: Datum) -> Option<Vec<Datum<'static>>> {
    let text = match value {
        Datum::Numbers(numbers) => return Some(numbers.into_iter().map(Datum::Number).collect()),
        Datum::Text(text) => text,
        _ => return None,
    };
    let inside = text.trim().strip_prefix('[')?.strip_suffix(']')?;
    if let Ok(array) = serde_json::from_str::<Vec<Value>>(&text) {
        return Some(array.iter().map(|element| values::datum(element).into_owned()).collect());
    }
    let is_one_quotation = inside.starts_with('\'') && inside.matches('\'').count() == 2;
    if inside.contains(',') || is_one_quotation {
        Some(inside.split(',').map(printed).collect())
    } else {
        Some(inside.split_whitespace().map(printed).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_is_read_as_json_python_and_numpy_write_it() {
        let names = |text| {
            let elements = list_elements(Datum::text(text))?;
            Some(elements.iter().map(Datum::name).collect::<Vec<_>>().join("|"))
        };
        assert_eq!(names(r#"["a, b", null, 1]"#).unwrap(), "a, b||1");
        assert_eq!(names("['red', 'no result']").unwrap(), "red|no result");
        assert_eq!(names("['no result']").unwrap(), "no result");
        assert_eq!(names("[ True False]").unwrap(), "True|False");
        assert_eq!(names("[1. 0.]").unwrap(), "1|0");
        assert_eq!(names("[bot] one"), None);
    }
}
