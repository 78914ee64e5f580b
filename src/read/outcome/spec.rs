//! Which columns say who won, and in what form.

use super::condition::Condition;
use super::wins::Wins;
use crate::data::Side;

/// With the games, at least two of them and blue's and red's wins.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Counts {
    pub blue: Option<usize>,
    pub red: Option<usize>,
    pub ties: Option<usize>,
}

/// The forms that give one game for a value, and so several for a list.
#[derive(Clone)]
pub enum Game {
    Label(usize),
    Share(Wins),
    /// A test for one side, or one for each.
    Tests(Vec<Condition>),
}

#[derive(Clone)]
pub enum Form {
    Game(Game),
    Counts(Counts),
    /// A share of the row's games.
    Rate(Wins),
    /// The higher score wins.
    Scores {
        blue: usize,
        red: usize,
    },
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
    pub form: Form,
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

impl Counts {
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

impl Game {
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
            Form::Game(Game::Share(wins)) => vec![wins],
            Form::Counts(counts) => counts.wins(),
            _ => Vec::new(),
        }
    }

    pub fn games_column(&self) -> Option<usize> {
        self.games?.column()
    }

    pub fn columns(&self) -> Vec<usize> {
        let mut columns = match &self.form {
            Form::Game(game) => game.columns(),
            Form::Counts(Counts { blue, red, ties }) => {
                [blue, red, ties].into_iter().flatten().copied().collect()
            }
            Form::Rate(wins) => vec![wins.column],
            Form::Scores { blue, red } => vec![*blue, *red],
            Form::FirstWins => Vec::new(),
        };
        columns.extend(self.games_column());
        columns.extend(self.count);
        columns
    }
}
