//! Every level's rating, best first within each term.

use std::ops::Range;

use super::safeties::{Safeties, safeties};
use crate::error::Note;
use crate::infer::elo::{Elo, Heading};
use crate::infer::intervals::{Intervals, Limits};
use crate::infer::summary::Basis;
use crate::model::{Level, Section, Status};
use crate::scale::Scale;

/// One level's rating in Elo. Its fields are the columns of `arenafit fit`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Rating {
    /// The term, or `advantage`, `covariate` or `tie`.
    pub term: String,
    /// The level's name.
    pub level: String,
    /// `blue`, `red`, `context` or `both`.
    pub side: &'static str,
    /// A level with no games has none.
    pub elo: Option<f64>,
    /// The standard error. A rating that is fixed by definition has none, and no limits.
    pub se: Option<f64>,
    /// The interval's lower limit.
    pub lower: Option<f64>,
    /// The interval's upper limit.
    pub upper: Option<f64>,
    /// The level's games, without sampling weights.
    pub games: f64,
    /// The wins of the level's own side.
    pub wins: f64,
    /// A blue player's predicted chance to win, over the table's mix of games.
    pub safety: Option<f64>,
    /// The least such prediction against any one attacker.
    pub worst_safety: Option<f64>,
    /// Levels can be compared only within a group. It is empty where there is just one.
    pub group: String,
    /// The degrees of freedom, where the limits come from Student's t.
    pub df: Option<f64>,
    pub(crate) status: Status,
}

impl Rating {
    /// `ok`, `anchor`, `separated`, `included` or `unrated`.
    pub fn status(&self) -> &'static str {
        self.status.name()
    }

    pub(crate) fn limits(&self) -> Option<Limits> {
        Some(Limits { lower: self.lower?, upper: self.upper? })
    }
}

/// The ratings of a fit as numbers.
///
/// ```
/// # use arenafit::{Columns, Games, Model, Scale};
/// let fit = Model::arena().fit(&Games::read(["data/arena.csv"], &Columns::default())?)?;
/// let ratings = fit.wald()?.ratings(Scale::default());
/// assert_eq!(ratings.rows[0].level, "defer_to_trusted");
/// assert!(ratings.rows[0].lower < ratings.rows[0].elo);
/// # Ok::<(), arenafit::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Ratings {
    /// Term by term, the best first.
    pub rows: Vec<Rating>,
    /// Each term, and where its rows are.
    pub(crate) terms: Vec<(Heading, Range<usize>)>,
    pub(crate) basis: Basis,
}

impl Ratings {
    /// Everything that the reader of the rows should know.
    pub fn notes(&self) -> impl Iterator<Item = &Note> {
        self.basis.all_notes()
    }
}

impl Intervals {
    /// The ratings with these intervals.
    pub fn ratings(&self, scale: Scale) -> Ratings {
        let fit = &*self.fit.inner;
        let elo = Elo::new(fit, scale);
        let all_safeties = || -> Vec<Vec<Safeties>> {
            fit.sections.iter().map(|section| safeties(&elo, section)).collect()
        };
        let (basis, all_safeties) = rayon::join(|| Basis::new(self, scale), all_safeties);
        let mut rows = Vec::new();
        let mut terms = Vec::new();
        for (section, safeties) in fit.sections.iter().zip(all_safeties) {
            let first = rows.len();
            for place in elo.order(section) {
                rows.push(self.row(&elo, section, &section.levels[place], safeties[place]));
            }
            terms.push((elo.heading(section), first..rows.len()));
        }
        Ratings { rows, terms, basis }
    }

    fn row(&self, elo: &Elo, section: &Section, level: &Level, safeties: Safeties) -> Rating {
        let estimate = self.rating(level.row).in_elo(elo.scale, elo.origin(section));
        Rating {
            term: section.name.clone(),
            level: level.label.clone(),
            side: section.side.name(),
            elo: elo.rating(section, level),
            se: estimate.se,
            lower: estimate.lower(),
            upper: estimate.upper(),
            games: level.games,
            wins: level.wins,
            safety: safeties.mean,
            worst_safety: safeties.worst,
            group: level.group.clone(),
            df: estimate.df,
            status: level.status,
        }
    }
}
