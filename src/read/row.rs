//! One row, and reading its values.

use unicode_normalization::UnicodeNormalization;

use crate::error::Error;
use crate::read::number::Numbers;
use crate::shape::header::Header;
use crate::words::{printable, quoted};

/// Why a row does not become data.
pub enum Reject {
    /// It is counted under this reason.
    Skip(String),
    /// It is an error: what is wrong, and the remedy.
    Fault(String, String),
    /// It is an error, and reading on would be of no use.
    Fatal(Error),
}

pub type Verdict = std::result::Result<(), Reject>;

pub trait Sink: Send {
    fn row(&mut self, row: &mut Row) -> Verdict;
}

impl<F: FnMut(&mut Row) -> Verdict + Send> Sink for F {
    fn row(&mut self, row: &mut Row) -> Verdict {
        self(row)
    }
}

/// A name as it is compared: without the space around it, and with one form of
/// each accent and of the space.
pub fn clean(raw: &[u8]) -> String {
    let text = String::from_utf8_lossy(raw);
    if text.is_ascii() {
        return text.trim().to_owned();
    }
    text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}'))
        .nfc()
        .map(|c| if c == '\u{a0}' { ' ' } else { c })
        .collect()
}

pub struct Row<'a> {
    pub(super) data: &'a [u8],
    pub(super) spans: &'a [(usize, usize)],
    pub(super) header: &'a Header,
    pub(super) numbers: &'a mut Numbers,
    pub line: u64,
}

impl<'a> Row<'a> {
    #[inline]
    pub fn bytes(&self, column: usize) -> &'a [u8] {
        match self.spans.get(column) {
            Some(&(start, end)) => &self.data[start..end],
            None => self.header.constants[column - self.spans.len()].as_bytes(),
        }
    }

    pub fn text(&self, column: usize) -> String {
        clean(self.bytes(column))
    }

    /// The text, which must not be empty.
    pub fn name(&self, column: usize) -> std::result::Result<String, Reject> {
        Some(self.text(column)).filter(|text| !text.is_empty()).ok_or_else(|| self.missing(column))
    }

    pub fn column_name(&self, column: usize) -> String {
        printable(&self.header.columns[column])
    }

    /// A fault that shows the column and its value.
    #[cold]
    pub fn fault(&self, column: usize, problem: &str, remedy: impl Into<String>) -> Reject {
        Reject::Fault(
            format!("{} {} {problem}", self.column_name(column), quoted(&self.text(column))),
            remedy.into(),
        )
    }

    #[cold]
    pub fn missing(&self, column: usize) -> Reject {
        let name = self.column_name(column);
        match self.text(column) {
            _ if self.header.drop_missing => Reject::Skip(format!("{name} is empty")),
            text if text.is_empty() => Reject::Fault(
                format!("{name} is empty"),
                "fill it in, or add --drop-missing to skip such rows".into(),
            ),
            _ => self.fault(
                column,
                "is no value",
                "fill it in, or add --drop-missing to skip such rows",
            ),
        }
    }

    /// Whether the value is empty, or one of the usual words for a missing number.
    pub fn is_blank(&self, column: usize) -> bool {
        matches!(
            &self.text(column).to_lowercase()[..],
            "" | "na" | "n/a" | "#n/a" | "nan" | "null" | "none"
        )
    }

    /// A number of any size. A count is never read as a fraction on a guess.
    #[inline]
    pub fn any_number(
        &mut self,
        column: usize,
        is_count: bool,
    ) -> std::result::Result<f64, Reject> {
        match self.numbers.parse(self.bytes(column), is_count, (self.line, column)) {
            Some(number) if !number.is_nan() => Ok(number),
            _ if self.is_blank(column) => Err(self.missing(column)),
            _ => {
                Err(self.fault(column, "is not a number", "write it as digits, such as 12 or 0.5"))
            }
        }
    }

    #[inline]
    pub fn number(&mut self, column: usize) -> std::result::Result<f64, Reject> {
        match self.any_number(column, false)? {
            number if number.abs() <= 1e100 => Ok(number),
            _ => Err(self.fault(column, "is too large", "numbers must be finite and below 1e100")),
        }
    }

    /// 0 or 1, true or false, yes or no, or a share between.
    #[inline]
    pub fn share(&mut self, column: usize, remedy: &str) -> std::result::Result<f64, Reject> {
        let is = |words: &[&str]| {
            words
                .iter()
                .any(|word| self.bytes(column).trim_ascii().eq_ignore_ascii_case(word.as_bytes()))
        };
        if is(&["1", "true", "yes", "t", "y"]) {
            return Ok(1.0);
        }
        if is(&["0", "false", "no", "f", "n"]) {
            return Ok(0.0);
        }
        match self.any_number(column, false) {
            Ok(share) if (0.0..=1.0).contains(&share) => Ok(share),
            Err(reject) if self.is_blank(column) => Err(reject),
            _ => Err(self.fault(
                column,
                "is not 0 or 1, true or false, yes or no, or a share between",
                remedy,
            )),
        }
    }
}
