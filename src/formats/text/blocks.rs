//! Cutting delimited text between rows, and never inside a quoted field. The csv crate accepts any
//! bytes, so this is also where a stray quote or other damage is found.

use std::io::{self, Read};

use memchr::{memchr_iter, memchr2, memchr2_iter, memrchr, memrchr2};

use super::runs::Punctuation;
use crate::formats::stream::Stream;
use crate::formats::utf8::TextEncoding;
use crate::limits;
use crate::message::topics::files::FileError;
use crate::message::{Error, Note, Result};

/// Old DOS programs end a file with this character.
pub const END_OF_FILE: u8 = 0x1a;

/// Each has an offset into the text.
#[derive(Clone, Copy)]
enum TextDamage {
    Nul {
        at: usize,
    },
    NotUtf8 {
        at: usize,
    },
    Unclosed {
        opens: usize,
    },
    /// The field runs over lines, and more text follows its closing quote.
    Stray {
        opens: usize,
        closes: usize,
    },
    /// The field has `\"` for a quote.
    Backslash {
        opens: usize,
    },
    LongLine {
        starts: usize,
    },
    LongRow {
        starts: usize,
    },
}

struct RowsEnd {
    /// The end of the last whole row.
    pub end: usize,
    /// The start of a quoted field that is still open.
    pub open_quote: Option<usize>,
}

/// Whether a field ends here. Text that ends first may yet be continued, and is judged again.
fn ends_field(rest: &[u8], delimiter: u8) -> bool {
    let is_padding = |byte: u8| byte != delimiter && matches!(byte, b' ' | b'\t');
    let next = rest.iter().find(|&&byte| !is_padding(byte));
    next.is_none_or(|&byte| byte == delimiter || matches!(byte, b'\n' | b'\r' | END_OF_FILE))
}

/// Where the field that opens here would close, if it is whole when `\"` is taken for a quote in it.
#[cold]
fn backslashed_end(bytes: &[u8], opens: usize, delimiter: u8) -> Option<usize> {
    let mut has_quote = false;
    let mut at = opens + 1;
    loop {
        at += memchr2(b'"', b'\\', bytes.get(at..)?)?;
        if bytes[at] == b'"' {
            return (has_quote && ends_field(&bytes[at + 1..], delimiter)).then_some(at);
        }
        has_quote |= bytes.get(at + 1) == Some(&b'"');
        at += 2;
    }
}

fn starts_field(bytes: &[u8], at: usize, delimiter: u8) -> bool {
    at == 0 || [delimiter, b'\n', b'\r'].contains(&bytes[at - 1])
}

/// Judges the field between two quotes.
#[inline]
fn check_field(
    bytes: &[u8],
    opens: usize,
    closes: usize,
    delimiter: u8,
) -> std::result::Result<(), TextDamage> {
    let field = &bytes[opens + 1..closes];
    if field.len() > limits::RECORD_BYTES {
        return Err(TextDamage::Unclosed { opens });
    }
    if ends_field(&bytes[closes + 1..], delimiter) {
        // A path can end in a backslash too, but leaves no stray quote after it.
        let is_stray = |end| end > closes && !starts_field(bytes, end, delimiter);
        if field.ends_with(b"\\") && backslashed_end(bytes, opens, delimiter).is_some_and(is_stray)
        {
            return Err(TextDamage::Backslash { opens });
        }
    } else if backslashed_end(bytes, opens, delimiter).is_some() {
        return Err(TextDamage::Backslash { opens });
    } else if memchr2(b'\n', b'\r', field).is_some() {
        return Err(TextDamage::Stray { opens, closes });
    }
    Ok(())
}

/// `bytes` must begin at the start of a row.
fn boundary(bytes: &[u8], delimiter: u8) -> std::result::Result<RowsEnd, TextDamage> {
    let last_break =
        |from: usize, to: usize| memrchr2(b'\n', b'\r', &bytes[from..to]).map(|at| from + at + 1);
    let mut end = 0;
    let mut outside_from = 0;
    let mut open_quote = None;
    let mut marks = memchr2_iter(b'"', 0, bytes);
    while let Some(at) = marks.next() {
        if bytes[at] == 0 {
            return Err(TextDamage::Nul { at });
        }
        if open_quote.is_some() && bytes.get(at + 1) == Some(&b'"') {
            marks.next();
        } else if let Some(opens) = open_quote.take() {
            check_field(bytes, opens, at, delimiter)?;
            outside_from = at;
        } else if starts_field(bytes, at, delimiter) {
            end = last_break(outside_from, at).unwrap_or(end);
            open_quote = Some(at);
        }
    }
    match open_quote {
        Some(opens) if bytes.len() - opens - 1 > limits::RECORD_BYTES => {
            return Err(TextDamage::Unclosed { opens });
        }
        Some(_) => {}
        None => {
            // A final return may be the first half of a line ending.
            let sure = bytes.len() - usize::from(bytes.ends_with(b"\r"));
            end = last_break(outside_from, sure).unwrap_or(end);
        }
    }
    Ok(RowsEnd { end, open_quote })
}

/// How many rows a pair of stray quotes may have joined to the first line of this one. Such a row
/// is well formed, and only the look of its other lines tells: each has a field for each column.
#[cold]
pub fn rows_within(row: &[u8], delimiter: u8, columns: usize) -> usize {
    let fields = |line: &[u8]| line.split(|&byte| byte == delimiter).count();
    // Prose has a space after its commas.
    let is_spaced = |line: &[u8]| line.windows(2).any(|pair| pair == [delimiter, b' ']);
    let mut lines = row.split(|byte| matches!(byte, b'\n' | b'\r')).filter(|line| !line.is_empty());
    let Some(first) = lines.next().filter(|first| columns > 1 && fields(first) >= columns) else {
        return 0;
    };
    let is_row = |line| fields(line) == columns && (is_spaced(first) || !is_spaced(line));
    lines.try_fold(0, |rows, line| is_row(line).then_some(rows + 1)).unwrap_or(0)
}

/// It is no whole number of pages. If it were, each read would land a few bytes off the file's own
/// alignment, which AMD's processors copy at a third of the speed.
const BLOCK_BYTES: usize = 250_000;
/// The most that is read at once in search of a row's end.
const LONGEST_READ: usize = 16 << 20;

pub fn count_lines(text: &[u8]) -> u64 {
    let lone_returns = memchr_iter(b'\r', text).filter(|&at| text.get(at + 1) != Some(&b'\n'));
    (memchr_iter(b'\n', text).count() + lone_returns.count()) as u64
}

pub struct TextBlock {
    pub bytes: Vec<u8>,
    pub line: u64,
    /// It is given if the lines are known to be [plain](super::runs).
    pub plain: Option<Punctuation>,
}

pub struct TextBlocks {
    name: String,
    reader: Box<dyn Read + Send>,
    encoding: TextEncoding,
    delimiter: u8,
    /// The start of the next block.
    carried: Vec<u8>,
    line: u64,
}

/// The error for damage in text that starts on line `first`.
fn damaged(name: &str, text: &[u8], first: u64, damage: TextDamage) -> Error {
    let line = |at: usize| first + count_lines(&text[..at]);
    let file = name.to_owned();
    Error::from(match damage {
        TextDamage::Nul { at } => FileError::NulByte { file, line: line(at) },
        TextDamage::NotUtf8 { at } => FileError::MixedEncodings { file, line: line(at) },
        TextDamage::Unclosed { opens } => FileError::UnclosedQuote { file, line: line(opens) },
        TextDamage::Stray { opens, closes } => {
            FileError::StrayQuote { file, opens: line(opens), closes: line(closes) }
        }
        TextDamage::Backslash { opens } => FileError::BackslashQuote { file, line: line(opens) },
        TextDamage::LongLine { starts } => FileError::LineTooLong { file, line: line(starts) },
        TextDamage::LongRow { starts } => FileError::RowTooLong { file, line: line(starts) },
    })
}

fn check_utf8(text: &[u8]) -> std::result::Result<(), TextDamage> {
    let at = encoding_rs::Encoding::utf8_valid_up_to(text);
    if at < text.len() { Err(TextDamage::NotUtf8 { at }) } else { Ok(()) }
}

#[cold]
fn check_lengths(bytes: &[u8], end: usize) -> std::result::Result<(), TextDamage> {
    let mut starts = 0;
    for ends in memchr2_iter(b'\n', b'\r', bytes).chain([bytes.len()]) {
        if ends - starts > limits::RECORD_BYTES {
            return Err(TextDamage::LongLine { starts });
        }
        starts = ends + 1;
    }
    if bytes.len() - end > limits::ROW_BYTES {
        Err(TextDamage::LongRow { starts: end })
    } else {
        Ok(())
    }
}

/// The end of the last whole row. `ended` says that no text follows.
fn rows_end(bytes: &[u8], delimiter: u8, ended: bool) -> std::result::Result<usize, TextDamage> {
    let RowsEnd { end, open_quote } = boundary(bytes, delimiter)?;
    if let Some(opens) = open_quote.filter(|_| ended) {
        return Err(match backslashed_end(bytes, opens, delimiter) {
            Some(_) => TextDamage::Backslash { opens },
            None => TextDamage::Unclosed { opens },
        });
    }
    if bytes.len() > limits::RECORD_BYTES {
        check_lengths(bytes, end)?;
    }
    Ok(if ended { bytes.len() } else { end })
}

/// Holds the header, and any rows above it, to the same rules as the rows below.
pub fn check_head(name: &str, head: &[u8], delimiter: u8) -> Result<()> {
    let checked = rows_end(head, delimiter, true).and_then(|_| check_utf8(head));
    checked.map_err(|damage| damaged(name, head, 1, damage))
}

/// Reads until the buffer is full or the text ends. `read_to_end` would fill it with zeros first.
fn fill(reader: &mut impl Read, buffer: &mut [u8]) -> io::Result<usize> {
    let mut filled = 0;
    while filled < buffer.len() {
        match reader.read(&mut buffer[filled..]) {
            Ok(0) => break,
            Ok(read) => filled += read,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(filled)
}

impl TextBlocks {
    pub fn new(stream: Stream, encoding: TextEncoding, delimiter: u8, line: u64) -> Self {
        let name = stream.name.clone();
        Self { name, reader: stream.reader(), encoding, delimiter, carried: Vec::new(), line }
    }

    pub fn encoding_note(&self) -> Option<Note> {
        self.encoding.note(&self.name)
    }

    /// The block takes over the memory of one that has been `used`.
    pub fn next(&mut self, used: Option<TextBlock>) -> Result<Option<TextBlock>> {
        let mut bytes = used.map_or_else(Vec::new, |block| block.bytes);
        let mut filled = self.carried.len();
        bytes.resize(bytes.len().max(filled), 0);
        bytes[..filled].copy_from_slice(&self.carried);
        loop {
            let wanted = filled.clamp(BLOCK_BYTES, LONGEST_READ);
            bytes.resize(filled + wanted, 0);
            let read = fill(&mut self.reader, &mut bytes[filled..]);
            filled += read.map_err(|e| Error::unreadable(&self.name, e))?;
            let ended = filled < bytes.len();
            bytes.truncate(filled);
            let damaged = |damage| damaged(&self.name, &bytes, self.line, damage);
            // Plain lines can hide no damage, and are far quicker to check.
            let last_break = memrchr(b'\n', &bytes).filter(|_| filled <= limits::RECORD_BYTES);
            let lines_end = last_break.map(|at| if ended { filled } else { at + 1 });
            let plain = lines_end.and_then(|end| Punctuation::of(&bytes[..end], self.delimiter));
            let end = match lines_end {
                Some(end) if plain.is_some() => end,
                _ => rows_end(&bytes, self.delimiter, ended).map_err(damaged)?,
            };
            if self.encoding.is_utf8() {
                check_utf8(&bytes[..end]).map_err(damaged)?;
            }
            if ended || end > 0 {
                self.carried = bytes.split_off(end);
                let line = self.line;
                self.line += match plain {
                    Some(own) if !own.has_returns => own.line_feeds,
                    _ => count_lines(&bytes),
                };
                return Ok((!bytes.is_empty()).then_some(TextBlock { bytes, line, plain }));
            }
        }
    }
}
