//! Finding the fields of plain lines, many rows at a time. A line is plain if it has no quotes, or
//! only ones that enclose a whole field which holds no quote and no line break.
//!
//! It is written by hand because counting 500,000 games takes 0.6 billion instructions this way,
//! and 1.7 billion through the csv crate. simd-csv would misread a quote inside a field.

use wide::u8x64;

use crate::formats::record::{Run, Span};

/// Up to 64 bytes of text.
#[derive(Clone, Copy)]
struct Bytes64(u8x64);

impl Bytes64 {
    #[inline(always)]
    fn new(text: &[u8]) -> Self {
        Self(u8x64::from_array(text.try_into().unwrap_or_else(|_| {
            let mut padded = [b'x'; 64];
            padded[..text.len()].copy_from_slice(text);
            padded
        })))
    }

    /// A bit for each place that holds this byte.
    #[inline(always)]
    fn marks(self, byte: u8) -> u64 {
        self.0.simd_eq(u8x64::splat(byte)).to_bitmask()
    }
}

/// A bit for each opening quote, and for each byte from there up to its closing quote. `before`
/// has those of the chunk before.
#[inline(always)]
fn quoted(quotes: u64, before: u64) -> u64 {
    let odd = [1, 2, 4, 8, 16, 32].iter().fold(quotes, |odd, shift| odd ^ odd << shift);
    odd ^ (before >> 63).wrapping_neg()
}

/// The bits one place on, with the last bit of the chunk before.
#[inline(always)]
fn following(marks: u64, before: u64) -> u64 {
    marks << 1 | before >> 63
}

/// Whether whole lines are all plain, and hold no zero byte.
pub fn are_plain(text: &[u8], delimiter: u8) -> bool {
    if memchr::memchr2(b'"', 0, text).is_none() {
        return true;
    }
    let (mut inside, mut ends, mut closes, mut backslashes) = (0, u64::MAX, 0, 0);
    let mut faults = 0;
    for chunk in text.chunks(64).map(Bytes64::new) {
        let quotes = chunk.marks(b'"');
        let breaks = chunk.marks(b'\n') | chunk.marks(b'\r');
        inside = quoted(quotes, inside);
        let own_ends = (chunk.marks(delimiter) | breaks) & !inside;
        let own_closes = quotes & !inside;
        let own_backslashes = chunk.marks(b'\\');
        faults |= chunk.marks(0) | breaks & inside;
        faults |= quotes & inside & !following(own_ends, ends);
        faults |= following(own_closes, closes) & !own_ends;
        faults |= own_closes & following(own_backslashes, backslashes);
        if faults != 0 {
            return false;
        }
        (ends, closes, backslashes) = (own_ends, own_closes, own_backslashes);
    }
    inside >> 63 == 0
}

/// What some plain lines hold, of the things that take time to allow for.
#[derive(Clone, Copy)]
pub struct Punctuation {
    pub delimiter: u8,
    pub has_quotes: bool,
    pub has_returns: bool,
}

/// Plain lines that all have the same number of fields, and all end alike.
pub struct PlainLines<'a> {
    text: &'a [u8],
    /// Where each field starts, and last where the text ends.
    starts: &'a [u32],
    width: usize,
    punctuation: Punctuation,
}

/// Writes the place after each separator. Gives the number of places, and that of lines.
#[inline(always)]
fn find_starts(text: &[u8], punctuation: Punctuation, starts: &mut [u32]) -> (usize, usize) {
    let (mut found, mut lines) = (1, 0);
    let mut inside = 0;
    for (base, chunk) in (1..).step_by(64).zip(text.chunks(64).map(Bytes64::new)) {
        let breaks = chunk.marks(b'\n');
        let mut marks = chunk.marks(punctuation.delimiter) | breaks;
        if punctuation.has_quotes {
            inside = quoted(chunk.marks(b'"'), inside);
            marks &= !inside;
        }
        let count = marks.count_ones() as usize;
        // Eight at a time, whether or not there are so many, leaves few branches to mispredict.
        for eight in starts[found..].as_chunks_mut::<8>().0.iter_mut().take(count.div_ceil(8)) {
            for start in eight {
                *start = base + marks.trailing_zeros();
                marks &= marks.wrapping_sub(1);
            }
        }
        found += count;
        lines += breaks.count_ones() as usize;
    }
    (found, lines)
}

impl<'a> PlainLines<'a> {
    /// `None` unless the plain lines in `text` are such lines. `starts` is room to work in.
    pub fn new(
        text: &'a [u8],
        punctuation: Punctuation,
        width: usize,
        starts: &'a mut Vec<u32>,
    ) -> Option<Self> {
        starts.resize(starts.len().max(text.len() + 9), 0);
        let (found, rows) = pulp::Arch::new().dispatch(
            #[inline(always)]
            || find_starts(text, punctuation, starts),
        );
        let starts = &starts[..found];
        let mut ends = starts.iter().step_by(width).skip(1).map(|&end| &text[..end as usize]);
        let is_regular = found == rows * width + 1
            && if punctuation.has_returns {
                memchr::memchr_iter(b'\r', text).count() == rows
                    && ends.all(|line| line.ends_with(b"\r\n"))
            } else {
                ends.all(|line| line.last() == Some(&b'\n'))
            };
        is_regular.then_some(Self { text, starts, width, punctuation })
    }

    /// Where a field's value lies in each row, without any quotes.
    #[inline(always)]
    fn spans(&self, column: usize) -> impl Fn(usize) -> Span {
        let Self { text, starts, width, punctuation } = *self;
        let gap = 1 + usize::from(punctuation.has_returns && column + 1 == width);
        move |row| {
            let ends = &starts[row * width + column..][..2];
            let (start, end) = (ends[0] as usize, ends[1] as usize - gap);
            let quote = usize::from(punctuation.has_quotes && text[start] == b'"');
            Span { start: start + quote, end: end - quote }
        }
    }

    /// `spans` has a place for each field.
    #[inline(always)]
    pub fn write_spans(&self, row: usize, spans: &mut [Span]) {
        for (column, span) in spans.iter_mut().enumerate() {
            *span = self.spans(column)(row);
        }
    }
}

impl Run for PlainLines<'_> {
    fn rows(&self) -> usize {
        (self.starts.len() - 1) / self.width
    }

    #[inline(always)]
    fn column<'a>(&'a self, column: usize) -> Option<impl Fn(usize) -> &'a [u8]> {
        let (span, text) = (self.spans(column), self.text);
        (column < self.width).then_some(move |row| span(row).of(text))
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn lines_that_are_taken_as_plain_have_the_fields_that_the_csv_crate_finds() {
        let fields = [
            "a",
            "",
            "\"\"",
            "\"b,c\"",
            "\"d\"",
            "e\"f",
            "\"g\"\"h\"",
            "\"i\nj\"",
            "\"k\" ",
            "\"l\\\"",
        ];
        let mut random = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(1);
        let mut plain = 0;
        for _ in 0..2000 {
            let kinds = random.random_range(1..=fields.len());
            let ending = if random.random_bool(0.5) { "\n" } else { "\r\n" };
            let line = |_| [0; 3].map(|_| fields[random.random_range(0..kinds)]).join(",") + ending;
            let text: String = (0..12).map(line).collect();
            let text = text.as_bytes();
            if !are_plain(text, b',') {
                assert!(kinds > 5);
                continue;
            }
            plain += 1;
            let punctuation =
                Punctuation { delimiter: b',', has_quotes: true, has_returns: ending.len() > 1 };
            let mut starts = Vec::new();
            let lines = PlainLines::new(text, punctuation, 3, &mut starts).unwrap();
            for (row, record) in csv::ReaderBuilder::new()
                .has_headers(false)
                .from_reader(text)
                .byte_records()
                .enumerate()
            {
                let own = [0, 1, 2].map(|column| lines.column(column).unwrap()(row));
                assert!(record.unwrap().iter().eq(own));
            }
        }
        assert!(plain > 900);
    }
}
