//! Cutting delimited text between rows, and never inside a quoted field.

use std::io::Read;

use memchr::{memchr_iter, memrchr2};

use crate::error::{Error, Note, Result};
use crate::formats::stream::Stream;
use crate::formats::utf8::Fallback;
use crate::limits;

const BLOCK_BYTES: usize = 256 << 10;

pub fn count_lines(text: &[u8]) -> u64 {
    let lone_returns = memchr_iter(b'\r', text).filter(|&at| text.get(at + 1) != Some(&b'\n'));
    (memchr_iter(b'\n', text).count() + lone_returns.count()) as u64
}

pub struct Block {
    pub bytes: Vec<u8>,
    pub line: u64,
}

pub struct Blocks {
    name: String,
    reader: Box<dyn Read + Send>,
    fallback: Fallback,
    delimiter: u8,
    /// The start of the next block.
    carried: Vec<u8>,
    line: u64,
}

struct Boundary {
    /// The end of the last whole row.
    end: usize,
    /// The start of a quoted field that is still open.
    open_quote: Option<usize>,
}

impl Blocks {
    pub fn new(stream: Stream, fallback: Fallback, delimiter: u8, line: u64) -> Self {
        let name = stream.name.clone();
        Self { name, reader: stream.reader(), fallback, delimiter, carried: Vec::new(), line }
    }

    pub fn encoding_note(&self) -> Option<Note> {
        self.fallback.note(&self.name)
    }

    fn boundary(&self, bytes: &[u8]) -> Boundary {
        let last_break = |from: usize, to: usize| {
            memrchr2(b'\n', b'\r', &bytes[from..to]).map(|at| from + at + 1)
        };
        let mut end = 0;
        let mut outside_from = 0;
        let mut open_quote = None;
        let mut quotes = memchr_iter(b'"', bytes);
        while let Some(at) = quotes.next() {
            if open_quote.is_some() && bytes.get(at + 1) == Some(&b'"') {
                quotes.next();
            } else if open_quote.take().is_some() {
                outside_from = at;
            } else if at == 0 || [self.delimiter, b'\n', b'\r'].contains(&bytes[at - 1]) {
                end = last_break(outside_from, at).unwrap_or(end);
                open_quote = Some(at);
            }
        }
        if open_quote.is_none() {
            // A final return may be the first half of a line ending.
            let sure = bytes.len() - usize::from(bytes.ends_with(b"\r"));
            end = last_break(outside_from, sure).unwrap_or(end);
        }
        Boundary { end, open_quote }
    }

    pub fn next(&mut self) -> Result<Option<Block>> {
        let mut bytes = std::mem::take(&mut self.carried);
        loop {
            let wanted = BLOCK_BYTES.max(bytes.len());
            bytes.reserve(wanted);
            let read = self.reader.by_ref().take(wanted as u64).read_to_end(&mut bytes);
            let ended = read.map_err(|e| Error::unreadable(&self.name, e))? < wanted;
            let Boundary { end, open_quote } = self.boundary(&bytes);
            let too_long = end == 0 && bytes.len() > limits::RECORD_BYTES;
            if let Some(at) = open_quote.filter(|_| ended || too_long) {
                return Err(self.unclosed_quote(self.line + count_lines(&bytes[..at])));
            }
            if too_long {
                return Err(self.long_line());
            }
            if ended || end > 0 {
                self.carried = if ended { Vec::new() } else { bytes.split_off(end) };
                let line = self.line;
                self.line += count_lines(&bytes);
                return Ok((!bytes.is_empty()).then_some(Block { bytes, line }));
            }
        }
    }

    fn unclosed_quote(&self, line: u64) -> Error {
        let what = "a quote opens here and does not close within the file or the limit of 64 MiB";
        Error::input(format!("{} line {line}: {what}", self.name))
            .remedy("the file may be cut short; a quote inside a value must be doubled")
    }

    fn long_line(&self) -> Error {
        Error::input(format!("{} line {} is longer than the limit of 64 MiB", self.name, self.line))
            .remedy("check that it is a table with line breaks, and leave out columns of long text")
    }
}
