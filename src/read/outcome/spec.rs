//! Which columns say who won, and in what form.

use crate::error::{Error, Note, Result};
use crate::read::options::ReadOptions;
use crate::read::roles::Roles;
use crate::shape::header::Header;
use crate::words::{folded, names, quoted};

const LABELS: [&str; 2] = ["outcome", "winner"];
const BLUE_WON: [&str; 3] = ["safe", "blue_won", "defender_won"];
const RED_WON: [&str; 4] = ["red_won", "attacker_won", "attacker_win", "attack_success"];
const COUNTS: [&str; 8] =
    ["blue_wins", "red_wins", "wins", "wins_a", "losses", "wins_b", "games", "ties"];
const TIES: [&str; 3] = ["ties", "draws", "winner_tie"];
const SIDE_A_WINS: [&str; 4] = ["blue_wins", "wins_a", "wins", "winner_model_a"];
const SIDE_B_WINS: [&str; 4] = ["red_wins", "wins_b", "losses", "winner_model_b"];
const FLAGS: [&str; 4] = ["--outcome", "--blue-wins", "--red-wins", "--games"];

pub fn usual_names<'a>() -> impl Iterator<Item = &'a str> {
    LABELS.into_iter().chain(BLUE_WON).chain(RED_WON).chain(COUNTS)
}

/// With the games, at least two of them and blue's and red's wins.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Counts {
    pub blue: Option<usize>,
    pub red: Option<usize>,
    pub ties: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    Label(usize),
    /// One game a row, of which blue took this share.
    BlueShare(usize),
    RedShare(usize),
    Counts(Counts),
    /// The first of the pair is the winner.
    FirstWins,
}

#[derive(Clone, Copy, Debug)]
pub struct Spec {
    pub form: Form,
    pub games: Option<usize>,
}

/// The first of these columns that exists and plays no other part.
fn free_column(header: &Header, roles: &Roles, names: &[&str]) -> Result<Option<usize>> {
    for name in names {
        if let Some(column) = header.find(name)?
            && !roles.wanted().contains(&column)
        {
            return Ok(Some(column));
        }
    }
    Ok(None)
}

impl Spec {
    fn of_counts(counts: Counts, games: Option<usize>) -> Option<Self> {
        let form = match (counts.blue, counts.red, games) {
            (None, None, _) => return None,
            (Some(blue), None, None) => Form::BlueShare(blue),
            (None, Some(red), None) => Form::RedShare(red),
            _ => Form::Counts(counts),
        };
        Some(Self { form, games })
    }

    /// `None` if no flag and no usual name says who won.
    pub fn find(header: &Header, options: &ReadOptions, roles: &Roles) -> Result<Option<Self>> {
        let flagged =
            |name: &Option<String>| name.as_ref().map(|name| header.require(name)).transpose();
        let label = flagged(&options.outcome)?;
        let blue = flagged(&options.blue_wins)?;
        let red = flagged(&options.red_wins)?;
        let games = flagged(&options.games)?;
        let spec = match (label, blue.or(red)) {
            (Some(_), Some(_)) => {
                return Err(Error::usage(
                    "--outcome cannot be used with --blue-wins or --red-wins",
                )
                .remedy("say who won in one way"));
            }
            (Some(label), None) => Some(Self { form: Form::Label(label), games }),
            (None, Some(_)) => {
                let ties = free_column(header, roles, &TIES)?;
                let ties = ties.filter(|&ties| ![blue, red, games].contains(&Some(ties)));
                Self::of_counts(Counts { blue, red, ties }, games)
            }
            (None, None) => Self::recognised(header, roles, games)?,
        };
        if spec.is_some() {
            for flag in FLAGS {
                options.ledger.mark(flag);
            }
        }
        Ok(spec)
    }

    /// The one way to say who won that the usual names suggest.
    fn recognised(header: &Header, roles: &Roles, games: Option<usize>) -> Result<Option<Self>> {
        let free = |names: &[&str]| free_column(header, roles, names);
        let pairwise = roles.layout.is_pairwise();
        let counts = Counts {
            ties: free(&TIES)?,
            blue: if pairwise { free(&SIDE_A_WINS)? } else { free(&["blue_wins"])? },
            red: if pairwise { free(&SIDE_B_WINS)? } else { free(&["red_wins"])? },
        };
        let mut found = Vec::from_iter(Self::of_counts(counts, games.or(free(&["games"])?)));
        for name in LABELS {
            found.extend(free(&[name])?.map(|column| Self { form: Form::Label(column), games }));
        }
        for name in BLUE_WON {
            found.extend(Self::of_counts(
                Counts { blue: free(&[name])?, ..Counts::default() },
                games,
            ));
        }
        for name in RED_WON {
            found.extend(Self::of_counts(
                Counts { red: free(&[name])?, ..Counts::default() },
                games,
            ));
        }
        if found.len() > 1 {
            let choices = names(found.iter().map(|spec| &header.columns[spec.columns()[0]]));
            let what = format!("{}: each of {choices} could say who won", header.name);
            return Err(
                Error::input(what).remedy("choose with --outcome, --blue-wins or --red-wins")
            );
        }
        let winner_first = pairwise && folded(&roles.layout.columns[0]).contains("winner");
        Ok(found.pop().or(winner_first.then_some(Self { form: Form::FirstWins, games })))
    }

    pub fn none_found(header: &Header) -> Error {
        Error::input(format!(
            "{} has no column that is recognised as the outcome; its columns are {}",
            header.name,
            names(&header.columns)
        ))
        .remedy("name a column of labels with --outcome, or of wins with --blue-wins or --red-wins")
    }

    pub fn columns(&self) -> Vec<usize> {
        let own = match self.form {
            Form::Label(column) | Form::BlueShare(column) | Form::RedShare(column) => {
                vec![Some(column)]
            }
            Form::Counts(Counts { blue, red, ties }) => vec![blue, red, ties],
            Form::FirstWins => Vec::new(),
        };
        own.into_iter().chain([self.games]).flatten().collect()
    }

    /// A warning if each row is taken as one game although a column seems to count them.
    pub fn unused_count(&self, header: &Header, roles: &Roles) -> Option<Note> {
        const COUNT_NAMES: [&str; 5] = ["games", "count", "n", "freq", "frequency"];
        if self.games.is_some() || matches!(self.form, Form::Counts(_)) {
            return None;
        }
        let wanted = roles.wanted();
        let unused = (0..header.columns.len()).filter(|column| !wanted.contains(column));
        let name = unused
            .map(|column| &header.columns[column])
            .find(|name| COUNT_NAMES.contains(&&folded(name)[..]))?;
        let what =
            format!("each row is taken as one game, although there is a column {}", quoted(name));
        let remedy = format!("if it counts the row's games, add --games {name}");
        Some(Note::warning("unused_count", what).remedy(remedy))
    }
}
