//! The games that `--unjudged` picks, and those that a column called `unjudged` does.

use super::errored::ErrorMark;
use super::number::NumberKind;
use super::options::ReadOptions;
use super::row::{Parsed, Row, list_elements};
use crate::message::Result;
use crate::shape::comparison::{Comparison, Test};
use crate::shape::header::Header;

/// A row's games that were picked.
#[derive(Clone, Copy, PartialEq)]
pub enum Picked {
    All,
    Games(f64),
}

#[derive(Clone, Default)]
pub struct Picks {
    tests: Vec<(usize, Test)>,
    /// The columns that mark or count unjudged games, with their names.
    columns: Vec<(usize, String)>,
    has_counts: bool,
}

impl Picks {
    /// `used` are the columns that play another part. A row that `has_counts` is no single game.
    pub fn new(
        header: &Header,
        options: &ReadOptions,
        used: &[usize],
        has_counts: bool,
    ) -> Result<Self> {
        let mut tests = Vec::new();
        let mut places = Vec::from_iter(header.find("unjudged")?);
        places.retain(|place| !used.contains(place));
        for given in options.picks() {
            options.ledger.mark("--unjudged");
            match Comparison::parse(given) {
                Some(test) if header.find(given)?.is_none() => {
                    tests.push((header.require(&test.column)?, test.test_of_outcome()?));
                }
                _ => places.push(header.require(given)?),
            }
        }
        // A row that is picked by name need not hold a number.
        tests.sort_by_key(|(_, test)| test.takes_numbers());
        places.sort_unstable();
        places.dedup();
        let columns = places.into_iter().map(|place| (place, header.columns[place].clone()));
        Ok(Self { tests, columns: columns.collect(), has_counts })
    }

    pub fn columns(&self) -> impl Iterator<Item = usize> {
        let tested = self.tests.iter().map(|(place, _)| *place);
        tested.chain(self.columns.iter().map(|(place, _)| *place))
    }

    #[inline(always)]
    pub fn is_idle(&self) -> bool {
        self.tests.is_empty() && self.columns.is_empty()
    }

    /// Whether a test picks the row, or with `only` whether a test of that column does.
    pub fn passes_test(&self, row: &mut Row, only: Option<usize>) -> Parsed<bool> {
        for &(column, ref test) in &self.tests {
            // A list's elements are tested one by one, as its games are read.
            let is_untestable = (test.takes_numbers() && row.is_blank(column))
                || list_elements(row.datum(column)).is_some();
            if !is_untestable
                && only.is_none_or(|only| only == column)
                && test.passes(row.key(column), || row.any_number(column, NumberKind::Any))?
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub fn of(&self, row: &mut Row) -> Parsed<Picked> {
        let mut games = 0.0;
        for (column, name) in &self.columns {
            if matches!(row.key(*column), b"" | b"0") {
                continue;
            }
            match ErrorMark::of(name, &row.datum(*column)) {
                ErrorMark::Clean => {}
                ErrorMark::Number(_) if self.has_counts => games += row.count(*column)?,
                ErrorMark::Number(_) | ErrorMark::Error => return Ok(Picked::All),
            }
        }
        Ok(if self.passes_test(row, None)? { Picked::All } else { Picked::Games(games) })
    }
}
