//! A row's wins, ties and losses.

use super::labels::{Clash, Labels, Winner};
use super::spec::{Counts, Form, Spec};
use crate::data::{Merger, Outcome, TIE};
use crate::limits;
use crate::read::number::Quantity;
use crate::read::row::{Parsed, Reject, Row};
use crate::words::grouped;

const SHARE_REMEDY: &str = "if it counts several games, name the other side's wins or --games too";

/// Games that were not added, because their label has two readings.
pub struct Unsettled {
    pub clash: Clash,
    pub count: f64,
}

#[derive(Clone)]
pub struct OutcomeReader {
    spec: Spec,
    pub labels: Labels,
    /// Rows with more games than their wins and ties add up to.
    pub undecided: usize,
}

fn count(row: &mut Row, column: usize) -> Parsed<f64> {
    let count = if row.is_truth_value(column) {
        row.share(column, "write a count as digits")?
    } else {
        row.any_number(column, Quantity::Count)?
    };
    match count {
        ..0.0 => Err(row.fault(column, "is negative", "a count must be zero or more")),
        ..=limits::COUNT => Ok(count),
        _ => Err(row.fault(column, "is too large", "the limit for a count is 1e15")),
    }
}

#[inline]
fn optional_count(row: &mut Row, column: Option<usize>) -> Parsed<Option<f64>> {
    column.map(|column| count(row, column)).transpose()
}

impl OutcomeReader {
    pub fn new(spec: Spec, labels: Labels) -> Self {
        Self { spec, labels, undecided: 0 }
    }

    /// Adds the row's games to the merger, whose levels must already be set.
    #[inline]
    pub fn add(&mut self, row: &mut Row, merger: &mut Merger) -> Parsed<Option<Unsettled>> {
        let games = optional_count(row, self.spec.games)?;
        let count = games.unwrap_or(1.0);
        let share = match self.spec.form {
            Form::Label(column) => match self.labels.read(row, column, merger)? {
                Winner::Sure(share) => share,
                Winner::Clash(clash) => return Ok(Some(Unsettled { clash, count })),
            },
            Form::BlueShare(column) => row.share(column, SHARE_REMEDY)?,
            Form::RedShare(column) => 1.0 - row.share(column, SHARE_REMEDY)?,
            Form::FirstWins => 1.0,
            Form::Counts(counts) => {
                self.add_counts(row, counts, games, merger)?;
                return Ok(None);
            }
        };
        merger.add(Outcome { share, count });
        Ok(None)
    }

    #[inline]
    fn add_counts(
        &mut self,
        row: &mut Row,
        columns: Counts,
        games: Option<f64>,
        merger: &mut Merger,
    ) -> Parsed<()> {
        let blue = optional_count(row, columns.blue)?;
        let red = optional_count(row, columns.red)?;
        let ties = optional_count(row, columns.ties)?.unwrap_or(0.0);
        let decided = blue.unwrap_or(0.0) + red.unwrap_or(0.0) + ties;
        let rest = games.map_or(0.0, |games| games - decided);
        // Our own tables keep ten digits, so their sums can be out by this much.
        let is_exact = decided.fract() == 0.0 && rest.fract() == 0.0 && decided < 1e10;
        let rounding = if is_exact { 0.0 } else { 2e-9 * decided };
        if rest < -rounding {
            let games = grouped(decided + rest);
            let what =
                format!("{} wins and ties are more than the {games} games", grouped(decided));
            let remedy = "correct the row, or check which columns count what";
            return Err(Reject::Fault(what, remedy.to_owned()));
        }
        self.undecided += usize::from(blue.is_some() && red.is_some() && rest > rounding);
        for (share, count) in [(1.0, blue.unwrap_or(rest)), (TIE, ties), (0.0, red.unwrap_or(rest))]
        {
            merger.add(Outcome { share, count: count.max(0.0) });
        }
        Ok(())
    }
}
