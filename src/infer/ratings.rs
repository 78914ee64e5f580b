//! Every level's rating, best first within each term, with each blue player's predicted and worst
//! safety. Programs can also have the ratings' covariance and bootstrap draws.

use std::ops::Range;

use nalgebra::DMatrix;
use rayon::prelude::*;

use super::bootstrap::Refits;
use super::check::Reversals;
use super::elo::{Elo, Heading};
use super::intervals::{Intervals, Limits};
use super::summary::{Basis, pooled_budgets};
use super::weakest::{WeakSpots, weak_spots};
use crate::data::Side;
use crate::limits;
use crate::message::topics::inference::{EmptySafety, InferenceNote, RefutedWorst};
use crate::message::topics::intervals::IntervalError;
use crate::message::{Concern, Error, Note};
use crate::model::{Fitted, Level, ReferenceGrid, Section, Status, TermRole};
use crate::scale::Scale;
use crate::solve::add_scaled;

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
    /// The least such prediction against any one attacker, unless the games refute it.
    pub worst_safety: Option<f64>,
    /// Levels can be compared only within a group. It is empty where there is just one.
    pub group: String,
    /// The degrees of freedom, where the limits come from Student's t.
    pub df: Option<f64>,
    /// The lowest safety that a blue player really had against one attacker. Unjudged games
    /// count for red.
    pub worst_observed: Option<f64>,
    /// That attacker.
    pub worst_attacker: Option<String>,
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
    /// Whether there are unjudged games for `worst_observed` to count.
    pub(crate) counts_unjudged: bool,
    /// Blue's other columns, whose levels `worst_observed` takes together.
    pub(crate) pooled: Vec<String>,
}

impl Ratings {
    /// Everything that the reader of the rows should know.
    pub fn notes(&self) -> impl Iterator<Item = &Note> {
        self.basis.all_notes()
    }
}

/// A note on the blue players whose mean safety the games do not determine.
fn no_safety(rows: &[Rating]) -> Option<Note> {
    let empty = rows.iter().filter(|row| row.elo.is_some() && row.safety.is_none());
    let levels: Vec<String> = empty.map(|row| row.level.clone()).collect();
    (!levels.is_empty())
        .then(|| InferenceNote::SafetyUndetermined { empty: EmptySafety::Ratings(levels) }.into())
}

/// A warning for the blue players whose least prediction the games refute.
fn refuted(section: &Section, spots: &[WeakSpots], predicted: &[Option<f64>]) -> Option<Note> {
    let refutation = |place: usize| {
        Some(spots[place].refuting?.refutation(&section.levels[place].label, predicted[place]?))
    };
    let protocols: Vec<RefutedWorst> = (0..spots.len()).filter_map(refutation).collect();
    let rows: Vec<Concern> =
        protocols.iter().map(|worst| Concern::new(&section.name, &worst.protocol)).collect();
    (!rows.is_empty()).then(|| Note::from(InferenceNote::WorstRefuted { protocols }).about(rows))
}

impl Intervals {
    /// The ratings with these intervals.
    pub fn ratings(&self, scale: Scale) -> Ratings {
        self.ratings_of(&Vec::from_iter(&self.fit.inner.sections), scale)
    }

    /// Those of some terms.
    pub(crate) fn ratings_of(&self, sections: &[&Section], scale: Scale) -> Ratings {
        let fit = &*self.fit.inner;
        let elo = Elo::new(fit, scale);
        let of_each =
            || -> Vec<_> { sections.iter().map(|section| self.rows(&elo, section)).collect() };
        let reversals = || Reversals::search(&elo, sections.iter().copied()).warning(fit);
        let ((mut basis, reversals), of_each) =
            rayon::join(|| rayon::join(|| Basis::new(self, scale), reversals), of_each);
        let mut rows = Vec::new();
        let mut terms = Vec::new();
        for (section, (own_rows, notes)) in sections.iter().zip(of_each) {
            terms.push((elo.heading(section), rows.len()..rows.len() + own_rows.len()));
            rows.extend(own_rows);
            basis.notes.extend(notes);
        }
        basis.notes.extend(reversals);
        let mut blue =
            sections.iter().filter(|section| section.player && section.side == Side::Blue);
        basis.pooled_budgets = blue.find_map(|section| pooled_budgets(fit, &[&section.name]));
        let counts_unjudged = !fit.cells.unjudged.is_empty() && !fit.cells.drops_unjudged;
        let layout = &fit.cells.layout;
        let players = fit.terms.iter().find(|term| term.is_blue_players());
        let is_pooled = |column: &usize| {
            fit.cells.levels[*column].len() > 1
                && players.is_some_and(|players| !players.columns.columns.contains(column))
        };
        let pooled = layout.columns_of(Side::Blue).into_iter().filter(is_pooled);
        let pooled = pooled.map(|column| layout.columns[column].clone()).collect();
        Ratings { rows, terms, basis, counts_unjudged, pooled }
    }

    fn rows(&self, elo: &Elo, section: &Section) -> (Vec<Rating>, Vec<Note>) {
        let safeties = safeties(elo, section);
        let predicted: Vec<Option<f64>> = safeties.iter().map(|safeties| safeties.worst).collect();
        let spots = weak_spots(elo.fit, section, &predicted, self.confidence);
        let row = |place: usize| {
            let WeakSpots { weakest, refuting } = spots[place];
            Rating {
                safety: safeties[place].mean,
                worst_safety: if refuting.is_some() { None } else { predicted[place] },
                worst_observed: weakest.map(|met| met.safety),
                worst_attacker: weakest.map(|met| met.attacker.to_owned()),
                ..self.row(elo, section, &section.levels[place])
            }
        };
        let rows: Vec<Rating> = elo.order(section).into_iter().map(row).collect();
        let mut notes = Vec::new();
        if section.player && section.side == Side::Blue {
            notes.extend(refuted(section, &spots, &predicted));
            notes.extend(no_safety(&rows));
        }
        (rows, notes)
    }

    fn row(&self, elo: &Elo, section: &Section, level: &Level) -> Rating {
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
            safety: None,
            worst_safety: None,
            worst_observed: None,
            worst_attacker: None,
            group: level.group.clone(),
            df: estimate.df,
            status: level.status,
        }
    }
}

/// What the model predicts of each blue player, over the table's own mix of everything else.
#[derive(Clone, Copy, Debug, Default)]
pub struct Safeties {
    pub mean: Option<f64>,
    /// The least over all attackers.
    pub worst: Option<f64>,
}

/// One for each level of the section. Only the blue players have any values.
pub fn safeties(elo: &Elo, section: &Section) -> Vec<Safeties> {
    let levels = section.levels.len();
    let Some(blue) = section.term.filter(|_| section.player && section.side == Side::Blue) else {
        return vec![Safeties::default(); levels];
    };
    let means = || {
        let wanted: Vec<Vec<usize>> = (0..levels).map(|level| vec![level]).collect();
        ReferenceGrid::new(elo.fit, &[(blue, 0)], false).safeties(&wanted)
    };
    let (means, worst) = rayon::join(means, || worst(elo, blue));
    let worst = worst.unwrap_or_else(|| vec![None; levels]);
    means.into_iter().zip(worst).map(|(mean, worst)| Safeties { mean, worst }).collect()
}

/// Whether choosing a level of the term changes nothing else in a game. Only then does a higher
/// rating mean a stronger attack on everyone.
fn stands_alone(fit: &Fitted, t: usize) -> bool {
    let term = &fit.terms[t];
    let tied_to_it = fit.terms.iter().any(|other| {
        let nested = other.parents.iter().any(|parent| parent.term == t);
        other.role != TermRole::LeftOut && (nested || other.extends(term))
    });
    term.parents.is_empty() && !tied_to_it
}

/// `None` if there are no attackers, or the games do not connect them.
fn worst(elo: &Elo, blue: usize) -> Option<Vec<Option<f64>>> {
    let fit = elo.fit;
    let is_attackers = |section: &&Section| section.player && section.side == Side::Red;
    let section = fit.sections.iter().find(is_attackers).filter(|red| !red.groups.disconnected)?;
    let red = section.term?;
    let mut attackers = elo.rated(section);
    if stands_alone(fit, red) {
        attackers.truncate(1);
    }
    let mut wanted = Vec::new();
    for level in 0..fit.terms[blue].labels.len() {
        wanted.extend(attackers.iter().map(|&attacker| vec![level, attacker]));
    }
    let found = ReferenceGrid::new(fit, &[(blue, 0), (red, 0)], false).safeties(&wanted);
    let least = |each: &[Option<f64>]| {
        each.iter().try_fold(1.0f64, |least, safety| Some(least.min((*safety)?)))
    };
    Some(found.chunks(attackers.len()).map(least).collect())
}

/// The levels in the order of the ratings' rows.
fn in_order<'a>(elo: &Elo<'a>) -> Vec<(&'a Section, &'a Level)> {
    let mut levels = Vec::new();
    for section in &elo.fit.sections {
        levels.extend(elo.order(section).into_iter().map(|l| (section, &section.levels[l])));
    }
    levels
}

impl Refits {
    /// Each refit's ratings in Elo, in the order of [`Intervals::ratings`]. A level that the
    /// refit says nothing of is not a number, and nor is a separated one, since resampling cannot
    /// show a result that never happened. Refits that had no answer are left out.
    pub fn draws(&self, scale: Scale) -> Vec<Vec<f64>> {
        let elo = Elo::new(&self.fit.inner, scale);
        let levels = in_order(&elo);
        let draw = |readout: Vec<f64>| {
            let rating = |&(section, level): &(&Section, &Level)| match level.status {
                Status::Unrated | Status::Separated => f64::NAN,
                Status::Anchor => elo.origin(section),
                _ => elo.origin(section) + scale.elo(readout[level.row]),
            };
            levels.iter().map(rating).collect()
        };
        self.readouts().map(draw).collect()
    }

    /// The sample covariance of some rows of the readout. A missing draw stands at its mean.
    fn covariance(&self, rows: &[usize]) -> Vec<Vec<f64>> {
        let mut centred = DMatrix::zeros(self.readouts().len(), rows.len());
        for (mut column, &row) in centred.column_iter_mut().zip(rows) {
            let values = self.values(row);
            let known = || values.iter().enumerate().filter(|(_, value)| !value.is_nan());
            let draws = known().count() as f64;
            let mean = known().map(|(_, value)| value).sum::<f64>() / draws;
            for (draw, value) in known() {
                column[draw] = (value - mean) / (draws - 1.0).max(1.0).sqrt();
            }
        }
        let product = centred.transpose() * &centred;
        product.column_iter().map(|column| column.iter().copied().collect()).collect()
    }
}

impl Intervals {
    /// The covariance of the ratings in Elo², in the order of [`Intervals::ratings`]. Its
    /// diagonal is the square of their `se`, floors included. A rating that is fixed by
    /// definition has zeros, and any other with no `se` has no numbers.
    pub fn covariance(&self, scale: Scale) -> Result<Vec<Vec<f64>>, Error> {
        let fit = &*self.fit.inner;
        let elo = Elo::new(fit, scale);
        let levels: Vec<&Level> = in_order(&elo).into_iter().map(|(_, level)| level).collect();
        if levels.len() > limits::COVARIANCE_LEVELS {
            let limit = limits::COVARIANCE_LEVELS;
            return Err(IntervalError::CovarianceTooLarge { ratings: levels.len(), limit }.into());
        }
        let rows: Vec<usize> = levels.iter().map(|level| level.row).collect();
        let mut matrix = match self.refits() {
            Some(refits) => refits.covariance(&rows),
            None => {
                let parts = self.covariances_of_theta();
                let column = |&row: &usize| {
                    let mut sum = vec![0.0; rows.len()];
                    for part in &parts {
                        add_scaled(&mut sum, 1.0, &part.between(fit, row, &rows));
                    }
                    sum
                };
                rows.par_iter().map(column).collect()
            }
        };
        let errors: Vec<Option<f64>> = rows.iter().map(|&row| self.rating(row).se).collect();
        let elo_per_logit = |(level, se): (&&Level, &Option<f64>)| match se {
            Some(_) => scale.elo(1.0),
            None if level.status == Status::Anchor => 0.0,
            None => f64::NAN,
        };
        let units: Vec<f64> = levels.iter().zip(&errors).map(elo_per_logit).collect();
        for i in 0..rows.len() {
            matrix[i][i] = errors[i].unwrap_or(0.0).powi(2);
            for j in 0..=i {
                let entry = matrix[i][j] * units[i] * units[j];
                matrix[i][j] = entry;
                matrix[j][i] = entry;
            }
        }
        Ok(matrix)
    }
}
