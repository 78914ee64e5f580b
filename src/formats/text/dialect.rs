//! A block of delimited text to rows. The csv crate parses it, except for plain lines.

use memchr::{memchr_iter, memrchr};

use super::blocks::{END_OF_FILE, TextBlock, count_lines, rows_within};
use super::header::{field_name, filled, unguarded};
use super::runs::{PlainLines, Punctuation};
use crate::data::Span;
use crate::formats::findings::Findings;
use crate::formats::record::{Record, RecordSink, Run};
use crate::message::topics::rows::{RowFault, SkipReason};
use crate::message::words::looks_like_formula;
use crate::message::{Error, Result};

pub struct Dialect {
    pub name: String,
    pub delimiter: u8,
    pub columns: Vec<String>,
}

/// The parsing of one block.
struct BlockParser<'a, S> {
    dialect: &'a Dialect,
    /// A blank row or a repeated header shows in any one column, so this one is looked at first.
    first_column: usize,
    /// The columns in which a guard is looked for.
    guarded: &'a [usize],
    sink: &'a mut S,
    findings: &'a mut Findings,
}

impl Dialect {
    pub fn csv_reader(delimiter: u8, bytes: &[u8]) -> csv::Reader<&[u8]> {
        let mut builder = csv::ReaderBuilder::new();
        builder.delimiter(delimiter).has_headers(false).flexible(true).from_reader(bytes)
    }

    pub fn parse(
        &self,
        block: &mut TextBlock,
        wanted: &[usize],
        sink: &mut impl RecordSink,
        findings: &mut Findings,
    ) -> Result<()> {
        let TextBlock { ref mut bytes, line, plain } = *block;
        bytes.pop_if(|last| *last == END_OF_FILE);
        bytes.push(b'\n');
        let is_guard = |at: usize| looks_like_formula(&bytes[at + 1..]);
        let has_guards =
            plain.is_none_or(|own| own.has_apostrophes && memchr_iter(b'\'', bytes).any(is_guard));
        let mut parser = BlockParser {
            dialect: self,
            first_column: wanted.first().copied().unwrap_or(0),
            guarded: if has_guards { wanted } else { &[] },
            sink,
            findings,
        };
        match plain {
            Some(punctuation) => parser.in_runs(bytes, line, punctuation),
            None => parser.with_csv(bytes, line),
        }
    }

    /// Deals with a row that may be blank, a repeated header, or of the wrong length.
    #[cold]
    fn is_data(
        &self,
        line: u64,
        data: &[u8],
        spans: &mut Vec<Span>,
        findings: &mut Findings,
    ) -> bool {
        let fields: Vec<String> = spans.iter().map(|span| field_name(span.of(data))).collect();
        let header = filled(&self.columns);
        if filled(&fields).is_empty() {
            return false;
        }
        if filled(&fields) == header {
            findings.account.skip(&SkipReason::RepeatedHeader, 1);
            return false;
        }
        if filled(&fields).len() <= self.columns.len() && fields.len() >= header.len() {
            spans.resize(self.columns.len(), Span::default());
            return true;
        }
        findings.fault(line, RowFault::FieldCount { found: fields.len(), header: header.len() });
        false
    }
}

impl<S: RecordSink> BlockParser<'_, S> {
    /// Takes plain lines as far as they go, and leaves the rest to the csv crate.
    fn in_runs(&mut self, mut bytes: &[u8], mut line: u64, punctuation: Punctuation) -> Result<()> {
        /// Few enough for the text and its fields to stay in the nearest cache.
        const RUN_BYTES: usize = 16 << 10;
        let width = self.dialect.columns.len();
        let mut starts = Vec::new();
        let mut spans = vec![Span::default(); width];
        let mut left = Vec::new();
        bytes = bytes.strip_suffix(b"\n").filter(|rest| rest.ends_with(b"\n")).unwrap_or(bytes);
        while let Some(end) = memrchr(b'\n', &bytes[..bytes.len().min(RUN_BYTES)]) {
            let Some(lines) = PlainLines::new(bytes, end + 1, punctuation, width, &mut starts)
            else {
                break;
            };
            if self.guarded.is_empty() && self.sink.takes_runs() {
                self.sink.run(&lines, &mut left, self.findings);
            } else {
                left.extend(0..lines.rows());
            }
            for row in left.drain(..) {
                lines.write_spans(row, &mut spans);
                self.row(line + row as u64, bytes, &mut spans)?;
            }
            line += lines.rows() as u64;
            bytes = &bytes[end + 1..];
        }
        if bytes.is_empty() { Ok(()) } else { self.with_csv(bytes, line) }
    }

    fn with_csv(&mut self, bytes: &[u8], mut line: u64) -> Result<()> {
        let dialect = self.dialect;
        let mut reader = Dialect::csv_reader(dialect.delimiter, bytes);
        let mut record = csv::ByteRecord::new();
        let mut spans = Vec::with_capacity(64);
        let mut counted = 0;
        let unreadable = |cause| Error::unreadable(&dialect.name, cause);
        while reader.read_byte_record(&mut record).map_err(unreadable)? {
            let after_last = record.position().map_or(counted, |position| position.byte() as usize);
            let breaks = bytes[after_last..].iter().take_while(|b| matches!(b, b'\r' | b'\n'));
            let start = after_last + breaks.count();
            line += self.lines_of_row(&bytes[counted..start], line);
            counted = start;
            let ranges = (0..record.len()).filter_map(|field| record.range(field));
            spans.clear();
            spans.extend(ranges.map(|range| Span { start: range.start, end: range.end }));
            self.row(line, record.as_slice(), &mut spans)?;
        }
        self.lines_of_row(&bytes[counted..], line);
        Ok(())
    }

    /// Counts the lines of a row's text, and reports any that look like rows themselves.
    #[inline]
    fn lines_of_row(&mut self, row: &[u8], line: u64) -> u64 {
        let lines = count_lines(row);
        if lines > 1 {
            let rows = rows_within(row, self.dialect.delimiter, self.dialect.columns.len());
            self.findings.quoted_rows(line, rows);
        }
        lines
    }

    #[inline(always)]
    fn row(&mut self, line: u64, data: &[u8], spans: &mut Vec<Span>) -> Result<()> {
        let columns = &self.dialect.columns;
        let ordinary = spans.len() == columns.len() && {
            let field = spans[self.first_column].of(data).trim_ascii();
            !field.is_empty()
                && field[0].is_ascii()
                && field != columns[self.first_column].as_bytes()
        };
        if ordinary || self.dialect.is_data(line, data, spans, self.findings) {
            for &column in self.guarded {
                spans[column] = without_guard(spans[column], data);
            }
            self.sink.record(Record::new(line, data, spans), self.findings)?;
        }
        Ok(())
    }
}

#[inline(always)]
fn without_guard(span: Span, data: &[u8]) -> Span {
    let Span { start, end } = span;
    if unguarded(span.of(data)).len() == end - start {
        span
    } else if data[start] == b'\'' {
        Span { start: start + 1, end }
    } else {
        Span { start: start + 2, end: end - 1 }
    }
}
