//! Delimited text, cut into blocks of whole rows so that threads can parse them at once.
//! A block without quotes is split directly; the csv crate parses the others.

use std::io::Read;

use hashbrown::HashSet;
use memchr::{memchr, memchr_iter, memrchr2};

use super::sniff;
use super::stream::{Stream, as_utf8, encoding_note};
use crate::error::{Error, Note, Result};
use crate::limits;
use crate::read::source::{Body, Sink, Source, Worker, clean};
use crate::words::count;

const BLOCK_BYTES: usize = 256 << 10;

pub fn count_lines(text: &[u8]) -> u64 {
    let lone_returns = memchr_iter(b'\r', text).filter(|&at| text.get(at + 1) != Some(&b'\n'));
    (memchr_iter(b'\n', text).count() + lone_returns.count()) as u64
}

/// Without the `'` that our own CSV puts before text that a spreadsheet would run.
#[inline]
pub fn unguarded(field: &[u8]) -> &[u8] {
    match field {
        [b'\'', rest @ ..] if crate::words::looks_like_formula(rest) => rest,
        [b' ', b'"', inner @ .., b'"'] => inner,
        _ => field,
    }
}

/// A bit for each of up to 64 bytes that is the delimiter or a line break. The comparisons
/// compile to vector code, and one multiplication gathers eight of their results.
#[inline]
fn separators(chunk: &[u8], delimiter: u8) -> u64 {
    let mut hits = [0u8; 64];
    for (hit, &byte) in hits.iter_mut().zip(chunk) {
        *hit = u8::from((byte == delimiter) | (byte == b'\n') | (byte == b'\r'));
    }
    let gathered =
        |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    hits.as_chunks().0.iter().rev().fold(0, |marks, eight| marks << 8 | gathered(eight))
}

#[derive(Clone)]
pub struct Dialect {
    delimiter: u8,
    columns: Vec<String>,
}

pub struct Blocks {
    pub dialect: Dialect,
    name: String,
    reader: Box<dyn Read + Send>,
    /// The start of the next block.
    carried: Vec<u8>,
    line: u64,
}

pub struct Block {
    bytes: Vec<u8>,
    line: u64,
}

pub fn open(mut stream: Stream, expected: &HashSet<String>) -> Result<Source> {
    let name = stream.name.clone();
    let Some(found) = sniff::header(&stream.head, expected) else {
        return Err(Error::input(format!("{name} is empty, so it has no games"))
            .remedy("a table needs a header and at least one row"));
    };
    if found.end == stream.head.len() && found.end >= BLOCK_BYTES - 3 {
        return Err(Error::input(format!("{name} has no header within the limit of 256 KiB"))
            .remedy("check that it is a table with line breaks"));
    }
    if stream.head[..found.end].contains(&0) {
        return Err(not_text(&name));
    }
    stream.head.drain(..found.end);
    let dialect = Dialect { delimiter: found.delimiter, columns: found.columns.clone() };
    let blocks = Blocks {
        dialect,
        name: name.clone(),
        reader: stream.reader(),
        carried: Vec::new(),
        line: found.lines + 1,
    };
    let mut source = Source::new(&name, "line", found.columns, Body::Text(blocks));
    source.numbers.semicolons = found.delimiter == b';';
    if found.titles > 0 {
        let what = format!(
            "{name}: the header is on line {}, below {}",
            found.lines,
            count(found.titles, "title row")
        );
        source.account.note(Note::new("title_rows", what));
    }
    Ok(source)
}

fn not_text(name: &str) -> Error {
    Error::input(format!("{name} holds binary data, so it is damaged or in a format that is not supported"))
        .remedy("save it as CSV, JSON Lines, Parquet, Arrow or .xlsx, either plain or packed with gzip or zstd")
}

impl Blocks {
    /// The end of the last whole row, and the start of a quoted field that is still open.
    fn boundary(&self, bytes: &[u8]) -> (usize, Option<usize>) {
        let last_break = |from: usize, to: usize| {
            memrchr2(b'\n', b'\r', &bytes[from..to]).map(|at| from + at + 1)
        };
        let (mut end, mut outside_from, mut open) = (0, 0, None);
        let mut quotes = memchr_iter(b'"', bytes);
        while let Some(at) = quotes.next() {
            if open.is_some() && bytes.get(at + 1) == Some(&b'"') {
                quotes.next();
            } else if open.take().is_some() {
                outside_from = at;
            } else if at == 0 || [self.dialect.delimiter, b'\n', b'\r'].contains(&bytes[at - 1]) {
                end = last_break(outside_from, at).unwrap_or(end);
                open = Some(at);
            }
        }
        if open.is_none() {
            // A final return may be the first half of a line ending.
            end = last_break(outside_from, bytes.len() - usize::from(bytes.ends_with(b"\r")))
                .unwrap_or(end);
        }
        (end, open)
    }

    pub fn next(&mut self) -> Result<Option<Block>> {
        let mut bytes = std::mem::take(&mut self.carried);
        loop {
            let wanted = BLOCK_BYTES.max(bytes.len());
            bytes.reserve(wanted);
            let read = self.reader.by_ref().take(wanted as u64).read_to_end(&mut bytes);
            let ended = read.map_err(|e| Error::unreadable(&self.name, e))? < wanted;
            let (end, open) = self.boundary(&bytes);
            if let Some(at) =
                open.filter(|_| ended || (end == 0 && bytes.len() > limits::RECORD_BYTES))
            {
                let line = self.line + count_lines(&bytes[..at]);
                return Err(Error::input(format!("{} line {line}: a quote opens here and does not close within the file or the limit of 64 MiB", self.name))
                    .remedy("the file may be cut short; a quote inside a value must be doubled"));
            }
            if end == 0 && bytes.len() > limits::RECORD_BYTES {
                return Err(Error::input(format!(
                    "{} line {} is longer than the limit of 64 MiB",
                    self.name, self.line
                ))
                .remedy(
                    "check that it is a table with line breaks, and leave out columns of long text",
                ));
            }
            if ended || end > 0 {
                self.carried = if ended { Vec::new() } else { bytes.split_off(end) };
                let line = self.line;
                self.line += count_lines(&bytes);
                return Ok((!bytes.is_empty()).then_some(Block { bytes, line }));
            }
        }
    }
}

impl Dialect {
    pub fn parse<S: Sink>(
        &self,
        block: Block,
        wanted: &[usize],
        worker: &mut Worker<S>,
    ) -> Result<()> {
        let Block { mut bytes, mut line } = block;
        if memchr(0, &bytes).is_some() {
            return Err(not_text(&worker.header.name));
        }
        if let Some(mended) = as_utf8(&bytes) {
            worker.account.note(encoding_note(&worker.header.name));
            bytes = mended;
        }
        // Old DOS programs end a file with this character.
        bytes.pop_if(|last| *last == 0x1a);
        bytes.push(b'\n');
        let (mut spans, telling) = (Vec::with_capacity(64), wanted.first().copied().unwrap_or(0));
        if memchr(b'"', &bytes).is_none() {
            let mut start = 0;
            // Rows need unguarding only if the block has a guard somewhere.
            let guarded = if memchr(b'\'', &bytes).is_some() { wanted } else { &[] };
            for (base, chunk) in (0..).step_by(64).zip(bytes.chunks(64)) {
                let mut marks = separators(chunk, self.delimiter);
                while marks != 0 {
                    let at = base + marks.trailing_zeros() as usize;
                    marks &= marks - 1;
                    if bytes[at] == self.delimiter {
                        spans.push((start, at));
                    } else if !(bytes[at] == b'\n' && at > 0 && bytes[at - 1] == b'\r') {
                        spans.push((start, at));
                        self.row(line, &bytes, &mut spans, (telling, guarded), worker)?;
                        line += 1;
                    }
                    start = at + 1;
                }
            }
            return Ok(());
        }
        let mut reader = csv::ReaderBuilder::new()
            .delimiter(self.delimiter)
            .has_headers(false)
            .flexible(true)
            .from_reader(&bytes[..]);
        let (mut record, mut counted) = (csv::ByteRecord::new(), 0);
        while reader
            .read_byte_record(&mut record)
            .map_err(|e| Error::unreadable(&worker.header.name, e))?
        {
            let after_last = record.position().map_or(counted, |position| position.byte() as usize);
            let start = after_last
                + bytes[after_last..].iter().take_while(|b| matches!(b, b'\r' | b'\n')).count();
            line += count_lines(&bytes[std::mem::replace(&mut counted, start)..start]);
            spans.extend(
                (0..record.len())
                    .filter_map(|i| record.range(i))
                    .map(|range| (range.start, range.end)),
            );
            self.row(line, record.as_slice(), &mut spans, (telling, wanted), worker)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn row<S: Sink>(
        &self,
        line: u64,
        data: &[u8],
        spans: &mut Vec<(usize, usize)>,
        (telling, guarded): (usize, &[usize]),
        worker: &mut Worker<S>,
    ) -> Result<()> {
        // A blank row or a repeated header shows in any one column, so one is looked at first.
        let ordinary = spans.len() == self.columns.len() && {
            let field = data[spans[telling].0..spans[telling].1].trim_ascii();
            !field.is_empty() && field[0].is_ascii() && field != self.columns[telling].as_bytes()
        };
        if ordinary || self.is_data(line, data, spans, worker) {
            for &column in guarded {
                let (start, end) = spans[column];
                let kept = unguarded(&data[start..end]).len();
                if kept < end - start {
                    spans[column] =
                        if data[start] == b'\'' { (start + 1, end) } else { (start + 2, end - 1) };
                }
            }
            worker.row(line, data, spans)?;
        }
        spans.clear();
        Ok(())
    }

    /// Deals with a row that may be blank, a repeated header, or of the wrong length.
    #[cold]
    fn is_data<S: Sink>(
        &self,
        line: u64,
        data: &[u8],
        spans: &mut Vec<(usize, usize)>,
        worker: &mut Worker<S>,
    ) -> bool {
        let fields: Vec<String> =
            spans.iter().map(|&(start, end)| clean(unguarded(&data[start..end]))).collect();
        let filled = |fields: &[String]| {
            fields.iter().rposition(|field| !field.is_empty()).map_or(0, |last| last + 1)
        };
        let (width, used) = (self.columns.len(), filled(&fields));
        if used == 0 {
            return false;
        }
        if fields[..used] == self.columns[..filled(&self.columns)] {
            worker.account.skip("the header is repeated", 1);
            return false;
        }
        if used > width || fields.len() < filled(&self.columns) {
            let what = format!(
                "the row has {} and the header has {}",
                count(fields.len(), "field"),
                filled(&self.columns)
            );
            let remedy = match used > width {
                true => "put quotes around a value that holds the delimiter",
                false => "the file may be cut short; mend the row, or remove it if it is a footer",
            };
            worker.fault(line, what, remedy.to_owned());
            return false;
        }
        spans.resize(width, (0, 0));
        true
    }
}
