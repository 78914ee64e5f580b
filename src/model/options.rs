//! The choices that make a model.

use crate::scale::Scale;
use crate::words::Named;

/// How the ratings are estimated.
///
/// ```
/// let model = arenafit::Model::arena().method(arenafit::Method::Firth);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// Maximum likelihood where it has a finite answer, and otherwise Firth's estimate.
    #[default]
    Auto,
    /// Maximum likelihood, or an error that names the separated levels.
    MaximumLikelihood,
    /// Firth's bias-reduced estimate, which is always finite.
    Firth,
}

impl Named for Method {
    const NAMES: &'static [(Self, &'static str)] =
        &[(Self::Auto, "auto"), (Self::MaximumLikelihood, "ml"), (Self::Firth, "firth")];
}

/// What a tie counts as.
///
/// ```
/// let model = arenafit::Model::arena().ties(arenafit::Ties::Davidson);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ties {
    /// Half a win for each side.
    #[default]
    Half,
    /// No game at all.
    Drop,
    /// An outcome of its own, whose frequency Davidson's model estimates.
    Davidson,
}

impl Named for Ties {
    const NAMES: &'static [(Self, &'static str)] =
        &[(Self::Half, "half"), (Self::Drop, "drop"), (Self::Davidson, "davidson")];
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Prior {
    #[default]
    None,
    /// A standard deviation in logits.
    Fixed(f64),
    Estimated,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Anchor {
    pub term: String,
    pub level: String,
    pub elo: f64,
}

/// How to fit the terms that the games were read with.
///
/// ```
/// # use arenafit::{Columns, Games, Model, Scale};
/// let games = Games::read(["data/arena.csv"], &Columns::default())?;
/// let fit = Model::arena().prior_sd(200.0, Scale::default()).fit(&games)?;
/// # Ok::<(), arenafit::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Model {
    pub(crate) method: Method,
    pub(crate) ties: Ties,
    pub(crate) prior: Prior,
    pub(crate) anchor: Option<Anchor>,
}

impl Model {
    /// The extended Bradley-Terry model, for blue against red and for head-to-head games alike.
    pub fn arena() -> Self {
        Self::default()
    }

    /// Chooses the estimator.
    pub fn method(self, method: Method) -> Self {
        Self { method, ..self }
    }

    /// Chooses what a tie counts as.
    pub fn ties(self, ties: Ties) -> Self {
        Self { ties, ..self }
    }

    /// Puts a normal prior of `elo` points on each level's distance from its term's mean.
    pub fn prior_sd(self, elo: f64, scale: Scale) -> Self {
        Self { prior: Prior::Fixed(scale.logits(elo)), ..self }
    }

    /// Puts a normal prior on each term, with a spread estimated from the games.
    pub fn estimated_prior(self) -> Self {
        Self { prior: Prior::Estimated, ..self }
    }

    /// Fixes one player's rating. The other players' errors become those of the difference.
    pub fn anchor(self, term: impl Into<String>, level: impl Into<String>, elo: f64) -> Self {
        Self { anchor: Some(Anchor { term: term.into(), level: level.into(), elo }), ..self }
    }
}
