//! Finding the fields of plain lines, many rows at a time. A line is plain if it has no quotes, or
//! only ones that enclose a whole field which holds no quote and no line break.
//!
//! It is written by hand because counting 500,000 games takes 0.6 billion instructions this way,
//! and 1.7 billion through the csv crate. simd-csv would misread a quote inside a field.

use std::borrow::Cow;

use memchr::{memchr, memchr_iter};
use wide::u8x64;

use crate::data::{Span, Spellings, UNKNOWN};
use crate::formats::record::Run;
use crate::vectorised::vectorised;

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
#[inline(always)]
fn are_plain(text: &[u8], delimiter: u8) -> bool {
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
    pub line_feeds: u64,
    pub has_quotes: bool,
    pub has_apostrophes: bool,
    pub has_returns: bool,
}

/// The number of line feeds, and whether there is any quote, apostrophe, return or zero byte. One
/// pass for all five takes a third of the time of five searches.
#[inline(always)]
fn survey(text: &[u8]) -> (u64, bool) {
    let is_unusual = |byte| (byte == b'"') | (byte == b'\'') | (byte == b'\r') | (byte == 0);
    let (chunks, rest) = text.as_chunks::<32>();
    let mut line_feeds = rest.iter().filter(|&&byte| byte == b'\n').count() as u64;
    let mut unusual = [0_u8; 32];
    // Each place in a vector has a count of its own, which must fit in a byte.
    for chunks in chunks.chunks(u8::MAX.into()) {
        let mut counts = [0_u8; 32];
        for chunk in chunks {
            for place in 0..32 {
                counts[place] += u8::from(chunk[place] == b'\n');
                unusual[place] |= u8::from(is_unusual(chunk[place])).wrapping_neg();
            }
        }
        line_feeds += counts.into_iter().map(u64::from).sum::<u64>();
    }
    (line_feeds, unusual != [0; 32] || rest.iter().copied().any(is_unusual))
}

impl Punctuation {
    /// That of whole lines, if they are all plain and hold no zero byte.
    pub fn of(text: &[u8], delimiter: u8) -> Option<Self> {
        vectorised(
            #[inline(always)]
            || {
                let (line_feeds, has_unusual) = survey(text);
                let has = |byte: u8| has_unusual && memchr(byte, text).is_some();
                let [has_quotes, has_apostrophes, has_returns] = [b'"', b'\'', b'\r'].map(has);
                let is_plain = if has_quotes { are_plain(text, delimiter) } else { !has(0) };
                let own = Self { delimiter, line_feeds, has_quotes, has_apostrophes, has_returns };
                is_plain.then_some(own)
            },
        )
    }
}

/// Plain lines that all have the same number of fields, at least two, and all end alike.
pub struct PlainLines<'a> {
    /// The lines, and whatever follows them.
    text: &'a [u8],
    /// Where each field starts, then where the lines end, and then a row of no meaning.
    starts: &'a [u32],
    rows: usize,
    width: usize,
    punctuation: Punctuation,
}

/// Writes the place after each separator. Gives the number of places, and that of lines.
#[inline(always)]
fn find_starts<const QUOTES: bool>(
    text: &[u8],
    delimiter: u8,
    starts: &mut [u32],
) -> (usize, usize) {
    let (mut found, mut lines) = (1, 0);
    let mut inside = 0;
    for (base, chunk) in (1..).step_by(64).zip(text.chunks(64).map(Bytes64::new)) {
        let breaks = chunk.marks(b'\n');
        let mut marks = chunk.marks(delimiter) | breaks;
        if QUOTES {
            inside = quoted(chunk.marks(b'"'), inside);
            marks &= !inside;
        }
        let count = marks.count_ones() as usize;
        let mut write = |places: &mut [u32]| {
            for start in places {
                *start = base + marks.trailing_zeros();
                marks &= marks.wrapping_sub(1);
            }
        };
        // Eight at a time, whether or not there are so many, leaves few branches to mispredict.
        let (first, more) = starts[found..found + 64].split_at_mut(8);
        write(first);
        if count > 8 {
            more.as_chunks_mut::<8>().0[..(count - 1) / 8]
                .iter_mut()
                .for_each(|eight| write(eight));
        }
        found += count;
        lines += breaks.count_ones() as usize;
    }
    (found, lines)
}

#[inline(always)]
fn field(start: u32, next: u32, gap: u32) -> Span {
    Span { start: start as usize, end: (next - gap) as usize }
}

impl<'a> PlainLines<'a> {
    /// `None` unless the plain lines in `text` up to `end` are such lines. `starts` is room to
    /// work in.
    pub fn new(
        text: &'a [u8],
        end: usize,
        punctuation: Punctuation,
        width: usize,
        starts: &'a mut Vec<u32>,
    ) -> Option<Self> {
        starts.resize(starts.len().max(end + 65 + width), 0);
        let room = &mut starts[..];
        let (found, rows) = vectorised(
            #[inline(always)]
            move || match punctuation.has_quotes {
                true => find_starts::<true>(&text[..end], punctuation.delimiter, room),
                false => find_starts::<false>(&text[..end], punctuation.delimiter, room),
            },
        );
        let mut ends =
            starts[1..found].chunks_exact(width).map(|row| &text[..row[width - 1] as usize]);
        let is_regular = width >= 2
            && found == rows * width + 1
            && if punctuation.has_returns {
                memchr_iter(b'\r', &text[..end]).count() == rows
                    && ends.all(|line| line.ends_with(b"\r\n"))
            } else {
                ends.all(|line| line.last() == Some(&b'\n'))
            };
        is_regular.then_some(Self { text, starts, rows, width, punctuation })
    }

    /// What stands between a field of this column and the next.
    fn gap(&self, column: usize) -> u32 {
        1 + u32::from(self.punctuation.has_returns && column + 1 == self.width)
    }

    /// Where the field lies in each row, with any quotes.
    #[inline(always)]
    fn fields(&self, column: usize) -> Option<impl ExactSizeIterator<Item = Span> + Clone> {
        let gap = self.gap(column);
        // `new` has seen to the width, but saying so here spares a check in each row.
        let is_known = column < self.width && self.width >= 2;
        let starts = is_known.then(|| &self.starts[column..][..self.rows * self.width])?;
        Some(starts.chunks_exact(self.width).map(move |row| field(row[0], row[1], gap)))
    }

    fn unquote(&self, spans: &mut [Span]) {
        if self.punctuation.has_quotes {
            for Span { start, end } in spans {
                let quote = usize::from(self.text[*start] == b'"');
                (*start, *end) = (*start + quote, *end - quote);
            }
        }
    }

    /// `spans` has a place for each field.
    #[inline(always)]
    pub fn write_spans(&self, row: usize, spans: &mut [Span]) {
        let fields = self.starts[row * self.width..].array_windows();
        for (column, (span, &[start, next])) in spans.iter_mut().zip(fields).enumerate() {
            *span = field(start, next, self.gap(column));
        }
        self.unquote(spans);
    }
}

impl Run for PlainLines<'_> {
    fn rows(&self) -> usize {
        self.rows
    }

    fn data(&self) -> &[u8] {
        self.text
    }

    fn spans(&self, column: usize) -> Option<Cow<'_, [Span]>> {
        let mut spans: Vec<Span> = self.fields(column)?.collect();
        self.unquote(&mut spans);
        Some(spans.into())
    }

    fn spans_of(&self, column: usize, rows: &[usize]) -> Option<Vec<Span>> {
        let starts = self.starts.get(column..).filter(|_| column < self.width)?;
        let (width, gap) = (self.width, self.gap(column));
        let of_row = |&row: &usize| field(starts[row * width], starts[row * width + 1], gap);
        let mut spans: Vec<Span> = rows.iter().map(of_row).collect();
        self.unquote(&mut spans);
        Some(spans)
    }

    // With no list of spans in between, this takes a fifth less time.
    fn numbers(&self, column: usize, known: &Spellings<u32>, found: &mut Vec<u32>) -> Option<()> {
        if self.punctuation.has_quotes {
            known.get_all(self.text, self.spans(column)?.iter().copied(), UNKNOWN, found);
        } else {
            known.get_all(self.text, self.fields(column)?, UNKNOWN, found);
        }
        Some(())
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
            let Some(punctuation) = Punctuation::of(text, b',') else {
                assert!(kinds > 5);
                continue;
            };
            plain += 1;
            assert_eq!(punctuation.line_feeds, 12);
            let mut starts = Vec::new();
            let lines = PlainLines::new(text, text.len(), punctuation, 3, &mut starts).unwrap();
            for (row, record) in csv::ReaderBuilder::new()
                .has_headers(false)
                .from_reader(text)
                .byte_records()
                .enumerate()
            {
                let own = [0, 1, 2].map(|column| lines.spans(column).unwrap()[row].of(text));
                assert!(record.unwrap().iter().eq(own));
            }
        }
        assert!(plain > 900);
    }
}
