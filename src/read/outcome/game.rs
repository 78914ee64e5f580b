//! One game from one value, and the games that a row holds.

use super::doubts::WinsSeen;
use super::labels::{Winner, WinnerLabels};
use super::spec::{GameForm, WinTest};
use crate::data::{Merger, Outcome, Spellings, TIE};
use crate::message::topics::rows::{BadValue, SkipReason};
use crate::read::errored::{RowResult, RowStanding};
use crate::read::picks::Picks;
use crate::read::row::{Parsed, Reject, Row};

/// Games of which only the whole input can tell how to read them.
#[derive(Clone, Copy)]
pub struct TwoReadings {
    /// If labels name sides, and rates are shares of 1.
    pub usual: Outcome,
    /// If labels name players, or rates are percentages.
    pub other: Outcome,
}

impl TwoReadings {
    pub fn same(games: Outcome) -> Self {
        Self { usual: games, other: games }
    }

    pub fn with_count(self, count: f64) -> Self {
        Self { usual: Outcome { count, ..self.usual }, other: Outcome { count, ..self.other } }
    }
}

/// The games of the row that was read last.
#[derive(Clone, Default)]
pub struct RowGames {
    pub settled: Vec<Outcome>,
    pub unsettled: Vec<TwoReadings>,
}

impl RowGames {
    #[inline(always)]
    pub fn add(&mut self, winner: Winner, count: f64) {
        match winner {
            Winner::Sure(share) => self.settled.push(Outcome { share, count }),
            Winner::Clash(clash) => self.unsettled.push(TwoReadings {
                usual: Outcome { share: clash.as_side, count },
                other: Outcome { share: clash.as_name, count },
            }),
        }
    }

    #[inline(always)]
    pub fn add_unjudged(&mut self, games: f64) {
        if games > 0.0 {
            self.settled.push(Outcome::unjudged(games));
        }
    }

    pub fn result(&self) -> RowResult {
        let mut result = RowResult::default();
        for outcome in self.settled.iter().chain(self.unsettled.iter().map(|both| &both.usual)) {
            result.games += outcome.count;
            match outcome.share {
                0.0 => result.red_wins += outcome.count,
                1.0 => result.blue_wins += outcome.count,
                _ if outcome.is_unjudged() => result.unjudged += outcome.count,
                _ => {}
            }
        }
        result
    }
}

/// Reads one game from a value.
#[derive(Clone)]
pub struct GameReader {
    pub labels: WinnerLabels,
    pub seen: WinsSeen,
    /// What is said of a value that is no share of one game.
    pub no_share: BadValue,
    pub picks: Picks,
    /// Twice blue's share for each value that has decided a game by itself, unless it is a label.
    pub known: Spellings<u32>,
}

/// Blue's share by one side's test, or by both sides'.
pub fn tested(conditions: &mut [WinTest], row: &mut Row) -> Parsed<f64> {
    let first_holds = conditions[0].holds(row)?;
    if let Some(second) = conditions.get_mut(1) {
        match (first_holds, second.holds(row)?) {
            (true, true) => {
                return Err(row.fault(second.wins.column, BadValue::PassesBothTests));
            }
            (false, false) => return Err(Reject::Skip(SkipReason::NeitherTestHolds)),
            _ => {}
        }
    }
    Ok(conditions[0].wins.for_blue(f64::from(first_holds)))
}

impl GameReader {
    #[inline(always)]
    pub fn winner(
        &mut self,
        game: &mut GameForm,
        row: &mut Row,
        merger: &Merger,
    ) -> Parsed<Winner> {
        let column = game.lone_column();
        let share = match game {
            GameForm::Label(column) => return self.labels.read(row, *column, merger),
            _ if let Some(half_points) = column.and_then(|own| self.known.get(row.key(own))) => {
                return Ok(Winner::Sure(f64::from(half_points) / 2.0));
            }
            GameForm::Share(wins) => {
                let share = row.share(wins.column, &self.no_share)?;
                if share != 0.0 && share != 1.0 {
                    self.seen.fraction |= share != TIE;
                    self.seen.percent_sign |= row.is_percentage(wins.column);
                }
                wins.for_blue(share)
            }
            GameForm::Tests(conditions) => tested(conditions, row)?,
        };
        // A test takes note of its values only in rows that no error marks.
        if let Some(column) = column
            && [0.0, TIE, 1.0].contains(&share)
            && *row.standing() == RowStanding::Clean
        {
            self.known.remember(row.key(column), (2.0 * share) as u32);
        }
        Ok(Winner::Sure(share))
    }

    /// The winner of a list's element, as if it stood alone in the column, if it has one.
    pub fn winner_of_element(
        &mut self,
        game: &mut GameForm,
        column: usize,
        row: &mut Row,
        merger: &Merger,
    ) -> Parsed<Option<Winner>> {
        if self.picks.passes_test(row, Some(column))? {
            return Ok(None);
        }
        match self.winner(game, row, merger) {
            Err(Reject::Skip(_)) => Ok(None),
            winner => winner.map(Some),
        }
    }
}
