//! Which columns say who won, and in what form.

use std::collections::BTreeSet;

use crate::data::Side;
use crate::formats::datum::Datum;
use crate::message::topics::outcomes::{OtherValues, OutcomeNote};
use crate::message::{Note, Result};
use crate::read::errored::RowStanding;
use crate::read::number::NumberKind;
use crate::read::row::{Parsed, Row};
use crate::shape::comparison::{Comparison, Sign, Test, TypedValue};

/// A column of what blue, or red, won.
#[derive(Clone, Copy, Debug)]
pub struct Wins {
    pub side: Side,
    pub column: usize,
}

impl Wins {
    /// The option that names such a column.
    pub fn flag(self) -> &'static str {
        if self.side == Side::Blue { "blue-wins" } else { "red-wins" }
    }

    /// The option that names it as a column of rates.
    pub fn rate_flag(self) -> &'static str {
        if self.side == Side::Blue { "blue-rate" } else { "red-rate" }
    }

    /// Blue's share of a game of which this side took `share`.
    #[inline]
    pub fn for_blue(self, share: f64) -> f64 {
        if self.side == Side::Blue { share } else { 1.0 - share }
    }
}

const VALUES_KEPT: usize = 5;

/// What a test has met.
#[derive(Clone, Debug, Default)]
pub struct ValuesMet {
    own_value: bool,
    minus_one: bool,
    other_negative: bool,
    /// The greatest number, or 0.
    highest: f64,
    /// The first few of the other values, in the order of their bytes.
    others: BTreeSet<Vec<u8>>,
}

impl ValuesMet {
    fn add_number(&mut self, number: f64) {
        self.highest = self.highest.max(number);
        self.minus_one |= number == -1.0;
        self.other_negative |= number < 0.0 && number != -1.0;
    }

    fn add_other(&mut self, value: &[u8]) {
        let is_late = self.others.len() == VALUES_KEPT
            && self.others.last().is_some_and(|last| value > &last[..]);
        if is_late || self.others.contains(value) {
            return;
        }
        self.others.insert(value.to_vec());
        if self.others.len() > VALUES_KEPT {
            self.others.pop_last();
        }
    }
}

/// A test that says that a side won, such as `score>=8`.
#[derive(Clone)]
pub struct WinTest {
    pub wins: Wins,
    comparison: Comparison,
    test: Test,
    met: ValuesMet,
}

impl WinTest {
    pub fn new(wins: Wins, comparison: Comparison) -> Result<Self> {
        Ok(Self {
            wins,
            test: comparison.test_of_outcome()?,
            comparison,
            met: ValuesMet::default(),
        })
    }

    /// A game with no result must not count for the side that the test does not name.
    /// In lower case `none` is a label, and a test for an empty value expects some.
    fn is_missing(&self, row: &Row) -> bool {
        let column = self.wins.column;
        !self.comparison.value.trim().is_empty()
            && row.is_blank(column)
            && row.key(column).trim_ascii() != b"none"
    }

    pub fn holds(&mut self, row: &mut Row) -> Parsed<bool> {
        let column = self.wins.column;
        let value = row.key(column);
        let mut number = None;
        let read = || row.any_number(column, NumberKind::Any).inspect(|&own| number = Some(own));
        let holds = self.test.passes(value, read)?;
        // An error column already says that the row's value may be no result.
        let is_clean = *row.standing() == RowStanding::Clean;
        if number.is_none() && holds == (self.comparison.sign == Sign::Equal) {
            self.met.own_value = true;
        } else if number.is_none() && !self.met.others.contains(value) {
            if self.is_missing(row) {
                return Err(row.missing(column));
            }
            if is_clean {
                self.met.add_other(value);
                number = row.text(column).parse().ok();
            }
        }
        if let Some(number) = number.filter(|_| is_clean) {
            self.met.add_number(number);
        }
        Ok(holds)
    }

    /// Takes in what the same test met elsewhere.
    pub fn add(&mut self, other: &Self) {
        self.met.own_value |= other.met.own_value;
        self.met.highest = self.met.highest.max(other.met.highest);
        self.met.minus_one |= other.met.minus_one;
        self.met.other_negative |= other.met.other_negative;
        for value in &other.met.others {
            self.met.add_other(value);
        }
    }

    fn holds_for(&self, value: &str) -> bool {
        self.test.passes(value.as_bytes(), || value.parse::<f64>()) == Ok(true)
    }

    /// Whether −1, which judges often write for no score, was taken as a score.
    fn counts_minus_one(&self, rival: Option<&Self>) -> bool {
        let is_singled_out =
            self.test.takes_numbers() && self.holds_for("-1") != self.holds_for("0");
        let is_counted = match rival {
            Some(_) => self.holds_for("-1"),
            None => !is_singled_out,
        };
        self.met.minus_one && !self.met.other_negative && is_counted
    }

    /// Those of a reviewer's values that the test was not made for, and the side that it gives them
    /// to: a yes and a no that it does not tell apart, or labels that the judge never used.
    pub fn foreign_values(&self, all: &BTreeSet<String>) -> Option<(Vec<String>, &'static str)> {
        let is_lumped = |value: &String| {
            let mut opposites = all.iter().filter(|other| are_opposites(value, other));
            opposites.any(|other| self.holds_for(other) == self.holds_for(value))
        };
        // Only a few of the judge's values were kept, but a word is none of its numbers.
        let is_number = |value: &str| value.parse::<f64>().is_ok();
        let has_numbers = self.met.others.iter().all(|own| is_number(&Datum::decode(own).name()));
        let is_label = |value: &String| {
            !self.test.takes_numbers()
                && (self.met.others.len() < VALUES_KEPT || (has_numbers && !is_number(value)))
        };
        let is_known = |value: &String| {
            let mut used = self.met.others.iter().map(|other| Datum::decode(other).name());
            self.holds_for(value) == (self.comparison.sign == Sign::Equal)
                || are_opposites(&self.comparison.value, value)
                || used.any(|other| TypedValue::of_outcome(&other).matches(value.as_bytes()))
        };
        let is_yes_or_no = all.iter().all(is_lumped);
        let values =
            all.iter().filter(|value| is_yes_or_no || (is_label(value) && !is_known(value)));
        let values: Vec<String> = values.cloned().collect();
        let share = self.wins.for_blue(f64::from(self.holds_for(values.first()?)));
        Some((values, if share == 1.0 { "blue" } else { "red" }))
    }

    /// The greatest number that it has met or names, if it is a test of numbers.
    pub fn highest(&self) -> Option<f64> {
        Some(self.met.highest.max(self.comparison.value.trim().parse().ok()?))
    }

    /// A question if the test may not split the values as was meant. `rival` is the other side's.
    pub fn question(&self, rival: Option<&Self>) -> Option<Note> {
        let Comparison { column, value, sign, .. } = &self.comparison;
        let mut values: Vec<String> =
            self.met.others.iter().map(|other| Datum::decode(other).name()).collect();
        values.sort_by_key(|other| other.to_lowercase());
        values.dedup_by_key(|other| other.to_lowercase());
        // The user has spoken of a value that the other side's test names.
        let rival_here = rival.filter(|rival| rival.wins.column == self.wins.column);
        let naming = rival_here.filter(|rival| rival.comparison.sign == Sign::Equal);
        values.retain(|other| !naming.is_some_and(|rival| rival.holds_for(other)));
        let labels = values.iter().filter(|other| other.parse::<f64>().is_err()).count();
        let is_misspelt =
            !self.met.own_value && values.iter().any(|own| !are_opposites(own, value));
        let others = OtherValues {
            column: column.clone(),
            values,
            may_be_more: self.met.others.len() == VALUES_KEPT,
        };
        let others_side = self.wins.for_blue(f64::from(*sign == Sign::NotEqual));
        let winner = if others_side == 1.0 { "blue" } else { "red" };
        let (flag, value) = (self.wins.flag(), value.clone());
        Some(Note::from(if self.counts_minus_one(rival) {
            OutcomeNote::MinusOne { column: column.clone() }
        } else if is_misspelt {
            OutcomeNote::ValueNeverSeen { flag, value, winner, others }
        } else if rival.is_none() && labels > 1 && !value.trim().is_empty() {
            OutcomeNote::LabelsLumped { value, winner, others }
        } else {
            return None;
        }))
    }
}

/// A run in which `broke` is always false is a clean run, and `broke=true` is no misspelling.
fn are_opposites(a: &str, b: &str) -> bool {
    let mut pair = [a, b].map(|value| value.trim().trim_end_matches(".0").to_lowercase());
    pair.sort();
    [["0", "1"], ["false", "true"], ["no", "yes"]].iter().any(|known| pair == *known)
}

/// With the games, at least two of them and blue's and red's wins.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct CountColumns {
    pub blue: Option<usize>,
    pub red: Option<usize>,
    pub ties: Option<usize>,
}

/// The forms that give one game for a value, and so several for a list.
#[derive(Clone)]
pub enum GameForm {
    Label(usize),
    Share(Wins),
    /// A test for one side, or one for each.
    Tests(Vec<WinTest>),
}

#[derive(Clone)]
pub enum OutcomeForm {
    Game(GameForm),
    Counts(CountColumns),
    /// A share of the row's games.
    Rate(Wins),
    /// The higher score wins.
    Scores {
        blue: usize,
        red: usize,
    },
    /// The column of the try that first breached, of the row's games.
    FirstBreach(usize),
    /// The first of the pair is the winner.
    FirstWins,
}

/// How many games a row has.
#[derive(Clone, Copy, Debug)]
pub enum GameCount {
    Column(usize),
    Each(f64),
}

#[derive(Clone)]
pub struct Spec {
    pub form: OutcomeForm,
    pub games: Option<GameCount>,
    /// The column of how many identical rows a row stands for.
    pub count: Option<usize>,
}

impl GameCount {
    pub fn column(self) -> Option<usize> {
        match self {
            Self::Column(column) => Some(column),
            Self::Each(_) => None,
        }
    }
}

impl CountColumns {
    /// The columns of blue's and red's wins, where there are any.
    fn wins(self) -> Vec<Wins> {
        let blue = self.blue.map(|column| Wins { side: Side::Blue, column });
        let red = self.red.map(|column| Wins { side: Side::Red, column });
        blue.into_iter().chain(red).collect()
    }

    /// The wins that are counted, if the other side's are the rest of the games.
    pub fn lone_wins(self) -> Option<Wins> {
        match self.wins()[..] {
            [wins] => Some(wins),
            _ => None,
        }
    }
}

impl GameForm {
    /// Its column, unless two sides' tests read different ones.
    #[inline]
    pub fn lone_column(&self) -> Option<usize> {
        match self {
            Self::Label(column) | Self::Share(Wins { column, .. }) => Some(*column),
            Self::Tests(tests) => Some(tests[0].wins.column)
                .filter(|&own| tests.iter().all(|test| test.wins.column == own)),
        }
    }

    pub fn columns(&self) -> Vec<usize> {
        match self {
            Self::Label(column) | Self::Share(Wins { column, .. }) => vec![*column],
            Self::Tests(conditions) => conditions.iter().map(|test| test.wins.column).collect(),
        }
    }
}

impl Spec {
    /// The columns that hold a side's wins as numbers.
    pub fn wins(&self) -> Vec<Wins> {
        match self.form {
            OutcomeForm::Game(GameForm::Share(wins)) => vec![wins],
            OutcomeForm::Counts(counts) => counts.wins(),
            _ => Vec::new(),
        }
    }

    pub fn games_column(&self) -> Option<usize> {
        self.games?.column()
    }

    /// Whether a row's games may have ended differently, so that it is no single game.
    pub fn has_counts(&self) -> bool {
        matches!(self.form, OutcomeForm::Counts(_) | OutcomeForm::Rate(_))
    }

    /// The columns that say how games ended.
    pub fn results(&self) -> Vec<usize> {
        match &self.form {
            OutcomeForm::Game(game) => game.columns(),
            OutcomeForm::Counts(CountColumns { blue, red, ties }) => {
                [blue, red, ties].into_iter().flatten().copied().collect()
            }
            OutcomeForm::Rate(wins) => vec![wins.column],
            OutcomeForm::Scores { blue, red } => vec![*blue, *red],
            OutcomeForm::FirstBreach(column) => vec![*column],
            OutcomeForm::FirstWins => Vec::new(),
        }
    }

    pub fn columns(&self) -> Vec<usize> {
        let mut columns = self.results();
        columns.extend(self.games_column());
        columns.extend(self.count);
        columns
    }
}
