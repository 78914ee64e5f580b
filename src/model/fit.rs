//! The estimate, everything that was decided on the way to it, and the same model refitted.

use std::fmt;
use std::sync::Arc;

use super::correction::{JudgeCorrection, check_model};
use super::options::{Method, Model, Prior};
use super::penalty::TermSpread;
use super::readout::Readout;
use super::sections::{Level, Section};
use super::separation::{SeparationSearch, SeparationVerdict};
use super::stages::Specification;
use super::structure::Structure;
use super::terms::Term;
use super::{aliasing, tallying};
use crate::data::{Cells, Games, Tally};
use crate::message::questions::{self, UseOfGames};
use crate::message::topics::fitting::{FitError, NamedLevel};
use crate::message::{Concern, ErrorKind, Note, Result, require};
use crate::solve::{
    Counts, Design, DesignRank, Objective, Point, Sparse, chances, expected_share, log_likelihood,
    sparse_dot,
};

/// A fitted model. It cannot change, and cloning is cheap.
///
/// ```
/// # use arenafit::{Columns, Games, Model, Scale};
/// let games = Games::read(["data/arena.csv"], &Columns::default())?;
/// let fit = Model::arena().fit(&games)?;
/// let ratings = fit.ratings(&fit.wald()?, Scale::default());
/// assert_eq!(ratings.columns()[..4], ["term", "level", "side", "elo"]);
/// # Ok::<(), arenafit::Error>(())
/// ```
#[derive(Clone)]
pub struct Fit {
    pub(crate) inner: Arc<Fitted>,
}

impl Model {
    /// Fits the games.
    pub fn fit(&self, games: &Games) -> Result<Fit> {
        questions::ask(&games.cells.notes, UseOfGames::Intervals)?;
        Ok(Fit { inner: Arc::new(Fitted::new(self, games)?) })
    }
}

impl Fit {
    /// Refuses `results` that were found for this fit when they are used with another.
    pub(crate) fn check_same(&self, other: &Self, results: &'static str) -> Result<()> {
        let same = Arc::ptr_eq(&self.inner, &other.inner);
        if same { Ok(()) } else { Err(FitError::OfAnotherFit { results }.into()) }
    }
}

impl fmt::Debug for Fit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Fit").field("model", &self.inner.model).finish_non_exhaustive()
    }
}

impl NamedLevel {
    /// The level's row, for a note that is about it.
    pub(crate) fn concern(&self) -> Concern {
        Concern::new(&self.term, &self.level)
    }
}

pub struct Fitted {
    /// Under a correction, their shares are those that reviewers would be expected to give.
    pub cells: Arc<Cells>,
    pub correction: Option<JudgeCorrection>,
    pub model: Model,
    pub terms: Vec<Term>,
    pub structure: Structure,
    pub counts: Counts,
    /// What sampling weights are multiplied by, so that they average one.
    weight_scale: f64,
    /// Each cell's weight in a balanced fit. Otherwise it is empty.
    balance: Vec<f64>,
    /// Parameters that are no part of the model: those of unrated levels and aliased covariates.
    pub held: Vec<bool>,
    /// Each parameter's prior precision, or empty if no term has a prior.
    pub prior: Vec<f64>,
    tilt: Vec<f64>,
    pub spreads: Vec<TermSpread>,
    pub point: Point,
    pub firth: bool,
    /// A random vector of the null space of the games alone.
    pub probe: Vec<f64>,
    /// The same for the covariates that were left out, which a new row may set freely.
    alias_probe: Vec<f64>,
    pub readout: Readout,
    pub sections: Vec<Section>,
    pub notes: Vec<Note>,
}

impl Fitted {
    /// The sections that are terms, and not the advantage, the covariates or the tie parameter.
    pub fn term_sections(&self) -> impl Iterator<Item = &Section> + Clone {
        self.sections.iter().filter(|section| section.term.is_some())
    }

    /// The levels that pass a test, as a note names them.
    pub fn levels_where(&self, test: impl Fn(&Section, &Level) -> bool) -> Vec<NamedLevel> {
        let mut found = Vec::new();
        for section in &self.sections {
            let levels = section.levels.iter().filter(|level| test(section, level));
            found.extend(levels.map(|level| NamedLevel::new(&section.name, &level.label)));
        }
        found
    }

    fn new(model: &Model, games: &Games) -> Result<Self> {
        if let Prior::Fixed(sd) = model.prior {
            let wanted = "a positive number of Elo points, such as 200, or auto";
            require((1e-6..=1e4).contains(&sd), "--prior-sd", "out of range", wanted)?;
        }
        let priors = model.priors(&games.cells.layout)?;
        let mut cells = games.cells.clone();
        let mut specification = Specification::new(&games.cells, model, &priors)?;
        let mut correction = None;
        if cells.reviews.is_some() {
            check_model(model)?;
            let (found, corrected) = JudgeCorrection::new(&games.cells, &specification)?;
            (correction, cells) = (Some(found), Arc::new(corrected));
            specification = specification.with_results(&cells);
        }
        let maximum = specification.maximise(model.method)?;
        let interpretation = specification.interpret(&maximum, model.anchor.as_ref())?;
        Ok(Self {
            cells: cells.clone(),
            correction,
            model: model.clone(),
            probe: specification.probe(),
            terms: specification.terms,
            structure: specification.structure,
            counts: specification.counts,
            weight_scale: specification.weight_scale,
            balance: specification.balance,
            held: specification.aliasing.held,
            alias_probe: specification.aliasing.alias_probe,
            prior: maximum.penalty.precisions,
            tilt: maximum.penalty.tilt,
            spreads: maximum.penalty.spreads,
            point: maximum.point,
            firth: maximum.firth,
            readout: interpretation.readout,
            sections: interpretation.sections,
            notes: interpretation.notes,
        })
    }

    /// The games with the judge's verdicts.
    pub fn as_read(&self) -> &Arc<Cells> {
        self.correction.as_ref().map_or(&self.cells, |correction| &correction.as_read)
    }

    pub fn design(&self) -> &Design {
        &self.structure.design
    }

    pub fn pinned(&self) -> &[bool] {
        &self.point.factor.pinned
    }

    /// What the estimate maximises.
    pub fn objective(&self) -> Objective<'_> {
        let plain = Objective::new(self.design(), &self.counts, &self.prior, self.pinned());
        Objective { tilt: &self.tilt, firth: self.firth, ..plain }
    }

    /// The tallies that the likelihood sees.
    pub fn tallies(&self) -> impl Iterator<Item = &Tally> + Clone {
        self.cells.tallies.iter().filter(|tally| self.sees(tally))
    }

    #[inline]
    pub fn sees(&self, tally: &Tally) -> bool {
        tallying::is_counted(tally, self.model.ties) && tally.weight > 0.0
    }

    /// How many games one game of a tally counts as.
    #[inline]
    pub fn weight(&self, tally: &Tally) -> f64 {
        tally.weight * self.weight_scale * self.balance(tally.cell as usize)
    }

    /// What balancing multiplies a cell's games by.
    #[inline]
    pub fn balance(&self, cell: usize) -> f64 {
        self.balance.get(cell).copied().unwrap_or(1.0)
    }

    /// A cell's wins, ties and losses without that.
    #[inline]
    pub fn unbalanced(&self, cell: usize) -> [f64; 3] {
        let outcomes = self.counts.outcomes(cell);
        self.balance.get(cell).map_or(outcomes, |balance| outcomes.map(|count| count / balance))
    }

    /// Whether some games count for more than others.
    pub fn is_weighted(&self) -> bool {
        self.cells.layout.weight.is_some() || self.model.balance
    }

    /// Blue's expected share of a game, with a tie as half, and its derivatives in η and τ.
    pub fn safety(&self, eta: f64) -> [f64; 3] {
        expected_share(chances(eta, self.point.tau))
    }

    /// Whether the games determine this combination of parameters.
    pub fn determines(&self, row: &[(usize, f64)]) -> bool {
        sparse_dot(row, &self.probe).abs() < aliasing::ZERO
    }

    /// Whether a new row's left-out covariates follow from the rest, as they did in the games.
    pub fn respects_aliases(&self, row: &[(usize, f64)]) -> bool {
        sparse_dot(row, &self.alias_probe).abs() < 1e-6
    }
}

/// The same model fitted to other counts.
pub struct Refit {
    pub theta: Vec<f64>,
    /// Whether it separated, so that Firth's estimate stands in.
    pub separated: bool,
    /// Directions that the full data determine and these counts do not.
    pub lost: Vec<Sparse>,
}

impl Refit {
    /// Tells whether these counts still determine a cell's prediction.
    pub fn determined<'a>(&self, design: &'a Design) -> impl Fn(usize) -> bool + use<'a> {
        let probe = aliasing::probe(&self.lost, design.params, 0);
        move |cell| design.eta(cell, &probe).abs() < aliasing::ZERO
    }
}

impl Fitted {
    /// The method for resampled games, which get Firth's estimate if the full data did.
    pub fn resampling_method(&self) -> Method {
        if self.firth { Method::Firth } else { Method::Auto }
    }

    /// Fits other counts of the same cells. `same_rank` promises that they lose no direction.
    /// `None` if they separate and `method` allows no fallback.
    pub fn refit(&self, counts: &Counts, method: Method, same_rank: bool) -> Result<Option<Refit>> {
        let design = self.design();
        let rank = (!same_rank).then(|| {
            DesignRank::of(design, |cell| counts.is_played(cell), &self.prior, self.pinned())
        });
        let pinned = rank.as_ref().map_or(self.pinned(), DesignRank::pinned);
        let lost = rank.as_ref().map_or(Vec::new(), |rank| rank.null_space(design));
        let objective = Objective { counts, pinned, firth: false, ..self.objective() };
        if method != Method::Firth {
            if let Some(theta) = self.finite_maximum(objective)? {
                return Ok(Some(Refit { theta, separated: false, lost }));
            }
            if method == Method::MaximumLikelihood {
                return Ok(None);
            }
        }
        // Firth's objective can have several maxima, so this starts where a fit would.
        let tilt: &[f64] = if self.firth { &self.tilt } else { &[] };
        let firth = Objective { firth: true, tilt, ..objective };
        let point = firth.maximise(vec![0.0; design.params])?;
        Ok(Some(Refit { theta: point.theta, separated: method != Method::Firth, lost }))
    }

    /// Whether a quick look shows that other counts of the same cells separate.
    pub fn plainly_separates(&self, counts: &Counts) -> bool {
        let search = SeparationSearch {
            design: self.design(),
            counts,
            prior: &self.prior,
            held: &self.held,
        };
        search.is_plainly_separated()
    }

    fn finite_maximum(&self, objective: Objective) -> Result<Option<Vec<f64>>> {
        let Objective { design, counts, prior, .. } = objective;
        let search = SeparationSearch { design, counts, prior, held: &self.held };
        let SeparationVerdict::Finite(point) =
            search.verdict(objective.pinned, &self.point.theta)?
        else {
            return Ok(None);
        };
        if objective.tilt.is_empty() {
            return Ok(Some(point.theta));
        }
        // A tilt can outweigh the last few losses, and then there is no maximum either.
        match objective.maximise(point.theta) {
            Ok(point) => Ok(Some(point.theta)),
            Err(error) if error.kind() == ErrorKind::NotEstimable => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// The least upper bound of the unpenalised log-likelihood without the parameters
    /// `omitted`, and the rank of that model. Separable cells can be fitted perfectly, so they
    /// add nothing. `None` if the tie parameter runs off too.
    pub fn best_likelihood(&self, omitted: &[usize]) -> Result<Option<(f64, usize)>> {
        let design = self.design();
        let mut held = self.held.clone();
        for &param in omitted {
            held[param] = true;
        }
        let mut counts = self.counts.clone();
        let mut full_rank = None;
        for _ in 0..2 {
            let rank = DesignRank::of(design, |cell| counts.is_played(cell), &[], &held);
            let free =
                *full_rank.get_or_insert(rank.pinned().iter().filter(|pinned| !**pinned).count());
            let search = SeparationSearch { design, counts: &counts, prior: &[], held: &held };
            let separable = match search.verdict(rank.pinned(), &vec![0.0; design.params])? {
                SeparationVerdict::Finite(point) => {
                    return Ok(Some((log_likelihood(&counts, &point.eta, point.tau), free)));
                }
                SeparationVerdict::Separated(evidence) => {
                    search.explain(evidence)?.separable_cells(design)
                }
            };
            for cell in (0..design.cells).filter(|&cell| separable[cell]) {
                counts.clear(cell);
            }
        }
        Ok(None)
    }
}
