//! Fitting a block into a width: names wrap first, and then the columns continue below.

use super::text::{CharWidth, broken, width_of};
use crate::message::words::printable;
use crate::render::{Block, Shown};

/// How wide a column is on one line, and how narrow it may be wrapped.
#[derive(Clone, Copy)]
pub struct ColumnWidth {
    pub natural: f64,
    pub least: f64,
}

#[derive(Clone, Copy)]
pub struct Placed {
    pub column: usize,
    pub width: f64,
}

/// The room for a table, in any unit.
#[derive(Clone, Copy)]
pub struct Room {
    pub width: f64,
    /// What each column takes besides its text.
    pub gap: f64,
}

/// A name is not wrapped narrower than this many digits.
const NARROWEST_NAME: f64 = 14.0;

pub fn needs(block: &Block, measure: CharWidth) -> Vec<ColumnWidth> {
    let width = |text: &str| width_of(&printable(text), measure);
    let of_column = |column: usize| {
        let cells = block.rows.iter().map(|row| width(row[column].as_str())).fold(0.0, f64::max);
        let heading = &block.columns[column];
        let narrowest = NARROWEST_NAME * measure('0');
        let word = heading
            .split_inclusive([' ', '_'])
            .map(|word| width(word.trim_end()))
            .fold(0.0, f64::max);
        let least = if block.is_numeric(column) { cells } else { cells.min(narrowest) };
        ColumnWidth { natural: cells.max(width(heading)), least: least.max(word.min(narrowest)) }
    };
    (0..block.columns.len()).map(of_column).collect()
}

/// How many of the first columns name a row, and so stand in every part.
pub fn labels(block: &Block) -> usize {
    let is_second_name =
        block.columns.len() > 2 && block.rows.iter().all(|row| matches!(row[1], Shown::Text(_)));
    1 + usize::from(is_second_name)
}

impl Room {
    pub fn holds(self, needs: &[ColumnWidth]) -> bool {
        needs.iter().map(|need| need.natural + self.gap).sum::<f64>() <= self.width
    }

    /// Spare room goes to the narrowest wrapped columns first.
    fn widths(self, needs: &[ColumnWidth], columns: &[usize]) -> Vec<Placed> {
        let width =
            |column: usize, cap: f64| cap.min(needs[column].natural).max(needs[column].least);
        let fits = |cap: f64| {
            columns.iter().map(|&column| width(column, cap) + self.gap).sum::<f64>() <= self.width
        };
        let mut cap = 0.0;
        let mut step = self.width;
        while step > 1e-3 {
            if fits(cap + step) {
                cap += step;
            }
            step /= 2.0;
        }
        columns.iter().map(|&column| Placed { column, width: width(column, cap) }).collect()
    }

    /// The columns of each part, with their widths.
    pub fn parts(self, needs: &[ColumnWidth], labels: usize) -> Vec<Vec<Placed>> {
        let labels = labels.min(needs.len());
        let mut needs = needs.to_vec();
        let mut taken = 0.0;
        for need in &mut needs[..labels] {
            need.least = need.least.min(self.width / 2.0 / labels as f64 - self.gap);
            taken += need.least + self.gap;
        }
        let mut parts = vec![Vec::from_iter(0..labels)];
        let mut used = taken;
        for (column, need) in needs.iter_mut().enumerate().skip(labels) {
            need.least = need.least.min(self.width - taken - self.gap);
            if used + need.least + self.gap > self.width + 1e-9 {
                parts.push(Vec::from_iter(0..labels));
                used = taken;
            }
            used += need.least + self.gap;
            let last = parts.len() - 1;
            parts[last].push(column);
        }
        parts.iter().map(|columns| self.widths(&needs, columns)).collect()
    }
}

impl Placed {
    /// The lines of one of this column's cells.
    pub fn lines(self, text: &str, measure: CharWidth) -> Vec<String> {
        broken(text, self.width + 1e-2, measure)
    }
}
