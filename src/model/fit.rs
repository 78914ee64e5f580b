//! The estimate, and everything that was settled on the way to it.

use std::fmt;
use std::sync::Arc;

use rayon::prelude::*;

use super::aliasing::{Aliasing, aliasing};
use super::options::{Method, Model, Prior, Ties};
use super::readout::Readout;
use super::sections::{self, Section};
use super::separation::{Search, Verdict};
use super::spread::{self, Spread};
use super::structure::Structure;
use super::terms::Term;
use super::{conventions, explain, groups, nesting};
use crate::data::{Cells, Games, TIE, Tally};
use crate::error::{Error, Note, Result, require};
use crate::solve::{Counts, Design, Objective, Point, Sparse, chances};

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
        Fitted::new(self, games).map(Fit::new)
    }
}

impl Fit {
    pub(super) fn new(fitted: Fitted) -> Self {
        Self { inner: Arc::new(fitted) }
    }

    /// Refuses `what` was found for this fit when it is used with another.
    pub(crate) fn check_same(&self, other: &Self, what: &str) -> Result<()> {
        let same = Arc::ptr_eq(&self.inner, &other.inner);
        if same { Ok(()) } else { Err(Error::usage(format!("these {what} belong to another fit"))) }
    }
}

impl fmt::Debug for Fit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Fit").field("model", &self.inner.model).finish_non_exhaustive()
    }
}

pub struct Fitted {
    pub cells: Arc<Cells>,
    pub model: Model,
    pub terms: Vec<Term>,
    pub structure: Structure,
    pub counts: Counts,
    /// What sampling weights are multiplied by, so that they average one.
    weight_scale: f64,
    /// Parameters that are no part of the model: those of unrated levels and aliased covariates.
    pub held: Vec<bool>,
    pub prior: Vec<f64>,
    pub spreads: Vec<Spread>,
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

fn is_counted(tally: &Tally, ties: Ties) -> bool {
    ties != Ties::Drop || tally.share != TIE
}

fn sum_tallies(cells: &Cells, ties: Ties, games: impl Fn(&Tally) -> f64) -> Counts {
    let mut counts = Counts::zeros(cells.len(), ties == Ties::Davidson);
    for tally in cells.tallies.iter().filter(|tally| is_counted(tally, ties)) {
        counts.add(tally.cell as usize, tally.share, games(tally));
    }
    counts
}

/// The mean sampling weight of the games that count.
fn mean_weight(cells: &Cells, ties: Ties) -> Result<f64> {
    let counted = || cells.tallies.iter().filter(|tally| is_counted(tally, ties));
    let weight: f64 = counted().map(|tally| tally.count * tally.weight).sum();
    if weight > 0.0 {
        return Ok(weight / counted().map(|tally| tally.count).sum::<f64>());
    }
    Err(Error::input("no games are left to fit")
        .remedy("every game is a dropped tie or has weight 0"))
}

impl Fitted {
    pub(super) fn new(model: &Model, games: &Games) -> Result<Self> {
        let cells = games.cells.clone();
        let first_sd = match model.prior {
            Prior::None => None,
            Prior::Fixed(sd) => Some(sd),
            Prior::Estimated => Some(1.0),
        };
        let sensible = first_sd.is_none_or(|sd| (1e-6..=1e4).contains(&sd));
        require(
            sensible,
            "--prior-sd",
            "out of range",
            "a positive number of Elo points, such as 200, or auto",
        )?;
        let weight_scale = 1.0 / mean_weight(&cells, model.ties)?;
        let counts =
            sum_tallies(&cells, model.ties, |tally| tally.count * tally.weight * weight_scale);
        let mut terms: Vec<Term> = (0..cells.layout.terms.len())
            .into_par_iter()
            .map(|t| Term::new(&cells, t, &counts))
            .collect();
        explain::refuse_ids(&terms, &counts, first_sd.is_some())?;
        let nesting = nesting::resolve(&mut terms, &counts, first_sd.is_some());
        let structure = Structure::new(&cells, &mut terms, &counts)?;
        let design = &structure.design;

        let fitted = (0..terms.len()).filter(|&t| terms[t].is_fitted());
        let mut spreads: Vec<Spread> = fitted
            .filter_map(|term| Some(Spread { term, sd: first_sd?, at_zero: false }))
            .collect();
        let mut prior =
            first_sd.map_or(Vec::new(), |_| spread::precisions(&terms, &spreads, design.params));
        let Aliasing { held, pinned, null, numbers, alias_probe } =
            aliasing(&terms, &structure, &counts, &prior)?;

        let start = structure.start(&terms, &counts, &held);
        let search = Search { design, counts: &counts, prior: &prior, held: &held };
        let (finite, separation) = match search.verdict(&pinned, &start)? {
            Verdict::Finite(point) => (Some(*point), None),
            Verdict::Separated(evidence) => (
                None,
                Some(explain::Separation::new(
                    search.explain(evidence)?,
                    &cells,
                    &terms,
                    &structure,
                    &counts,
                )?),
            ),
        };
        if let Some(separation) =
            separation.as_ref().filter(|_| model.method == Method::MaximumLikelihood)
        {
            return Err(separation.refusal());
        }
        let firth = finite.is_none() || model.method == Method::Firth;
        let objective = Objective {
            design,
            counts: &counts,
            prior: &prior,
            pinned: &pinned,
            firth: false,
            constraint: None,
        };
        let point = match (finite, model.prior) {
            (Some(point), Prior::None | Prior::Fixed(_)) if !firth => point,
            (None, Prior::Estimated) => return Err(spread::unsettled()),
            (Some(point), Prior::Estimated) => {
                spreads = spread::estimate(&terms, spreads, objective, point.theta.clone())?;
                let estimated = spread::precisions(&terms, &spreads, design.params);
                let point =
                    Objective { prior: &estimated, firth, ..objective }.maximise(point.theta)?;
                prior = estimated;
                point
            }
            _ => Objective { firth, ..objective }.maximise(vec![0.0; design.params])?,
        };

        let freedom =
            if prior.is_empty() { &null } else { &conventions::term_shifts(&terms, &structure) };
        let mut readout = conventions::readout(&terms, &structure, freedom)?;
        let reweighted = cells
            .layout
            .weight
            .is_some()
            .then(|| sum_tallies(&cells, model.ties, |tally| tally.count));
        let inputs = sections::Inputs {
            cells: &cells,
            terms: &terms,
            structure: &structure,
            counts: reweighted.as_ref().unwrap_or(&counts),
            held: &held,
            null: &null,
            separated: separation.as_ref().map_or(&[], |separation| &separation.moved),
            private_opponents: nesting.private_opponents,
        };
        let sections = inputs.sections(&mut readout, model.anchor.as_ref())?;
        let mut notes =
            [cells.notes.clone(), explain::ties(&cells, model.ties), nesting.notes].concat();
        notes.extend(explain::numbers(&cells, &structure, &numbers, &held));
        notes.extend(explain::groups(&sections, &terms));
        notes.extend(explain::unrated(&sections));
        notes.extend(separation.map(|separation| separation.note()));
        let unrated =
            (0..design.first_number).filter(|&j| held[j] && Some(j) != structure.intercept);
        let open: Vec<Sparse> = null.into_iter().chain(unrated.map(|j| vec![(j, 1.0)])).collect();
        let probe = groups::probe(&open, design.params, 0);
        let model = model.clone();
        Ok(Self {
            cells,
            model,
            terms,
            structure,
            counts,
            weight_scale,
            held,
            prior,
            spreads,
            point,
            firth,
            probe,
            alias_probe,
            readout,
            sections,
            notes,
        })
    }

    pub fn design(&self) -> &Design {
        &self.structure.design
    }

    pub fn pinned(&self) -> &[bool] {
        &self.point.factor.pinned
    }

    /// What the estimate maximises.
    pub fn objective(&self) -> Objective<'_> {
        let (counts, prior) = (&self.counts, &self.prior);
        Objective {
            design: self.design(),
            counts,
            prior,
            pinned: self.pinned(),
            firth: self.firth,
            constraint: None,
        }
    }

    /// The tallies that the likelihood sees.
    pub fn tallies(&self) -> impl Iterator<Item = &Tally> + Clone {
        self.cells
            .tallies
            .iter()
            .filter(|tally| is_counted(tally, self.model.ties) && tally.weight > 0.0)
    }

    /// How many games one game of a tally counts as.
    #[inline]
    pub fn weight(&self, tally: &Tally) -> f64 {
        tally.weight * self.weight_scale
    }

    /// Blue's expected share of a game, with a tie as half, and its derivatives in η and τ.
    pub fn safety(&self, eta: f64) -> [f64; 3] {
        let [win, tie, loss] = chances(eta, self.point.tau);
        [win + tie / 2.0, win * loss + tie * (win + loss) / 4.0, tie * (loss - win) / 2.0]
    }

    /// Whether the games determine this combination of parameters.
    pub fn determines(&self, row: &[(usize, f64)]) -> bool {
        row.iter().map(|&(param, value)| value * self.probe[param]).sum::<f64>().abs()
            < groups::ZERO
    }

    /// Whether a new row's left-out covariates follow from the rest, as they did in the games.
    pub fn respects_aliases(&self, row: &[(usize, f64)]) -> bool {
        row.iter().map(|&(param, value)| value * self.alias_probe[param]).sum::<f64>().abs() < 1e-6
    }
}
