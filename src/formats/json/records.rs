//! Cutting JSON between its outermost objects.

use std::io::{BufRead, Read};

use super::tolerant::Tolerant;
use crate::error::{Error, Note, Result};
use crate::formats::record::Span;
use crate::formats::stream::OnDisk;
use crate::formats::utf8::Fallback;
use crate::limits;

const BLOCK_BYTES: usize = 256 << 10;

/// Whole objects laid end to end.
#[derive(Default)]
pub struct Block {
    bytes: Vec<u8>,
    /// Each object, with the line on which it starts.
    records: Vec<(Span, u64)>,
}

impl Block {
    pub fn records(&self) -> impl Iterator<Item = (&[u8], u64)> {
        self.records.iter().map(|&(span, line)| (span.of(&self.bytes), line))
    }
}

/// How far the text has been read.
#[derive(Default)]
struct Scanner {
    line: u64,
    in_array: bool,
    /// Braces that are open.
    depth: usize,
    in_string: bool,
    escaped: bool,
    /// Where the open record starts in its block, and in the file.
    record_start: usize,
    record_line: u64,
}

struct Damage {
    line: u64,
    what: &'static str,
}

impl Scanner {
    /// Copies from `input` until a record or the input ends, and says how much that took.
    fn advance(&mut self, input: &[u8], block: &mut Block) -> std::result::Result<usize, Damage> {
        for (at, &byte) in input.iter().enumerate() {
            self.line += u64::from(byte == b'\n');
            match byte {
                b'\n' if self.in_string => {
                    return Err(Damage { line: self.line - 1, what: "a string is not closed" });
                }
                _ if self.escaped => self.escaped = false,
                b'\\' => self.escaped = self.in_string,
                b'"' if self.depth > 0 => self.in_string = !self.in_string,
                _ if self.in_string => {}
                b'{' => {
                    if self.depth == 0 {
                        self.record_start = block.bytes.len();
                        self.record_line = self.line;
                    }
                    self.depth += 1;
                }
                b'}' if self.depth == 1 => {
                    self.depth = 0;
                    block.bytes.push(byte);
                    let span = Span { start: self.record_start, end: block.bytes.len() };
                    block.records.push((span, self.record_line));
                    return Ok(at + 1);
                }
                b'}' if self.depth > 0 => self.depth -= 1,
                _ if self.depth > 0 => {}
                b'[' if !self.in_array => self.in_array = true,
                b']' if self.in_array => self.in_array = false,
                // A byte-order mark can stand between two files that were joined.
                b' ' | b'\t' | b'\r' | b'\n' | b',' | 0xef | 0xbb | 0xbf => {}
                _ => return Err(Damage { line: self.line, what: "this is not a JSON object" }),
            }
            if self.depth > 0 {
                block.bytes.push(byte);
            }
        }
        if self.depth > 0 && block.bytes.len() - self.record_start > limits::RECORD_BYTES {
            let what = "the record is longer than the limit of 64 MiB";
            return Err(Damage { line: self.record_line, what });
        }
        Ok(input.len())
    }
}

pub struct Records {
    file: OnDisk,
    reader: Tolerant<Box<dyn Read + Send>>,
    fallback: Fallback,
    scanner: Scanner,
}

pub fn invalid(cause: &serde_json::Error) -> String {
    let text = cause.to_string();
    format!("the record is not valid JSON ({})", text.split(" at line ").next().unwrap_or(&text))
}

impl Records {
    pub fn new(file: &OnDisk) -> Result<Self> {
        let (stream, fallback) = file.text()?.into_utf8()?;
        Ok(Self {
            file: file.clone(),
            reader: Tolerant::new(stream.reader()),
            fallback,
            scanner: Scanner { line: 1, ..Scanner::default() },
        })
    }

    pub fn encoding_note(&self) -> Option<Note> {
        self.fallback.note(&self.file.name)
    }

    pub fn broken(&self, line: u64, what: &str) -> Error {
        Error::input(format!("{} line {line}: {what}", self.file.name)).remedy(
            "expected one JSON object for each game, on its own line or in one array; \
             the file may be cut short",
        )
    }

    pub fn next(&mut self) -> Result<Option<Block>> {
        let mut block = Block::default();
        while self.scanner.depth > 0 || block.bytes.len() < BLOCK_BYTES {
            let input = self.reader.fill_buf().map_err(|cause| {
                let place = format!("{} after line {}", self.file.name, self.scanner.line - 1);
                Error::unreadable(place, cause)
            })?;
            if input.is_empty() {
                self.check_end()?;
                break;
            }
            match self.scanner.advance(input, &mut block) {
                Ok(used) => self.reader.consume(used),
                Err(Damage { line, what }) => return Err(self.broken(line, what)),
            }
        }
        Ok((!block.records.is_empty()).then_some(block))
    }

    fn check_end(&self) -> Result<()> {
        let line = match self.scanner {
            Scanner { depth: 1.., record_line, .. } => record_line,
            Scanner { in_array: true, line, .. } => line,
            _ => return Ok(()),
        };
        Err(self.broken(line, "the JSON ends before it is complete"))
    }
}
