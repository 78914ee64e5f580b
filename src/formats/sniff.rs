//! Finding the delimiter, and the header below any title rows.

use hashbrown::HashSet;

use super::stream::as_utf8;
use super::text::{count_lines, unguarded};
use crate::read::source::clean;
use crate::words::folded;

const DELIMITERS: [u8; 4] = [b',', b'\t', b';', b'|'];
const ROWS_SEARCHED: usize = 50;

pub struct Found {
    pub delimiter: u8,
    pub columns: Vec<String>,
    /// Where the first row after the header starts, in bytes and in lines.
    pub end: usize,
    pub lines: u64,
    /// Rows above the header that are not blank.
    pub titles: usize,
    /// How many of the columns have a name that was expected.
    pub recognised: usize,
}

/// The row with the most expected names; failing that, the first of the widest.
pub fn header(head: &[u8], expected: &HashSet<String>) -> Option<Found> {
    let mut best: Option<((usize, usize), Found)> = None;
    for delimiter in DELIMITERS {
        let mut reader = csv::ReaderBuilder::new()
            .delimiter(delimiter)
            .has_headers(false)
            .flexible(true)
            .from_reader(head);
        let (mut record, mut titles) = (csv::ByteRecord::new(), 0);
        while titles < ROWS_SEARCHED && reader.read_byte_record(&mut record).unwrap_or(false) {
            let name = |field: &[u8]| clean(unguarded(as_utf8(field).as_deref().unwrap_or(field)));
            let columns: Vec<String> = record.iter().map(name).collect();
            let filled = columns.iter().filter(|column| !column.is_empty()).count();
            let known: HashSet<String> =
                columns.iter().map(|c| folded(c)).filter(|c| expected.contains(c)).collect();
            // One expected word can be a value, such as the outcome "attacker", or part of a title.
            let score = (known.len(), filled);
            let better = |(best, _): &((usize, usize), Found)| match (score.0 >= 2, best.0 >= 2) {
                (true, _) => score.0 > best.0,
                (false, true) => false,
                (false, false) => score.1 > best.1,
            };
            if filled > 0 && best.as_ref().is_none_or(better) {
                let mut end = reader.position().byte() as usize;
                end += usize::from(head[..end].ends_with(b"\r") && head.get(end) == Some(&b'\n'));
                let lines = count_lines(&head[..end]);
                best = Some((
                    score,
                    Found { delimiter, columns, end, lines, titles, recognised: known.len() },
                ));
            }
            titles += usize::from(filled > 0);
        }
    }
    best.map(|(_, found)| found)
}
