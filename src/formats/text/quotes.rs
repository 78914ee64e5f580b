//! Where the quoted fields of delimited text lie, and what a stray quote does to them.

use memchr::{memchr2, memchr2_iter, memrchr2};

use crate::limits;

/// Old DOS programs end a file with this character.
pub const END_OF_FILE: u8 = 0x1a;

/// Each has an offset into the text.
#[derive(Clone, Copy)]
pub enum Damage {
    Nul {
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
    LongLine {
        starts: usize,
    },
    LongRow {
        starts: usize,
    },
}

pub struct Boundary {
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

/// `bytes` must begin at the start of a row.
pub fn boundary(bytes: &[u8], delimiter: u8) -> Result<Boundary, Damage> {
    let last_break =
        |from: usize, to: usize| memrchr2(b'\n', b'\r', &bytes[from..to]).map(|at| from + at + 1);
    let mut end = 0;
    let mut outside_from = 0;
    let mut open_quote = None;
    let mut marks = memchr2_iter(b'"', 0, bytes);
    while let Some(at) = marks.next() {
        if bytes[at] == 0 {
            return Err(Damage::Nul { at });
        }
        if open_quote.is_some() && bytes.get(at + 1) == Some(&b'"') {
            marks.next();
        } else if let Some(opens) = open_quote.take() {
            let field = &bytes[opens + 1..at];
            if field.len() > limits::RECORD_BYTES {
                return Err(Damage::Unclosed { opens });
            }
            if !ends_field(&bytes[at + 1..], delimiter) && memchr2(b'\n', b'\r', field).is_some() {
                return Err(Damage::Stray { opens, closes: at });
            }
            outside_from = at;
        } else if at == 0 || [delimiter, b'\n', b'\r'].contains(&bytes[at - 1]) {
            end = last_break(outside_from, at).unwrap_or(end);
            open_quote = Some(at);
        }
    }
    match open_quote {
        Some(opens) if bytes.len() - opens - 1 > limits::RECORD_BYTES => {
            return Err(Damage::Unclosed { opens });
        }
        Some(_) => {}
        None => {
            // A final return may be the first half of a line ending.
            let sure = bytes.len() - usize::from(bytes.ends_with(b"\r"));
            end = last_break(outside_from, sure).unwrap_or(end);
        }
    }
    Ok(Boundary { end, open_quote })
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
