//! What a plan is asked for.

use crate::message::topics::planning::PlanError;
use crate::message::words::Named;
use crate::message::{Result, require};
use crate::model::lookup::cleaned;

/// What the planned games should make precise.
///
/// ```
/// let plan = arenafit::Plan::new(500.0).goal(arenafit::Goal::Best);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Goal {
    /// Every player's rating.
    #[default]
    Ratings,
    /// Which player is the best.
    Best,
    /// Each protocol's weakest matchup.
    Worst,
}

impl Named for Goal {
    const NAMES: &'static [(Self, &'static str)] =
        &[(Self::Ratings, "ratings"), (Self::Best, "best"), (Self::Worst, "worst")];
}

#[derive(Clone, Debug, Default)]
pub enum Candidates {
    #[default]
    Played,
    All,
    /// Each with a name for every column of the games.
    Listed(Vec<Vec<String>>),
}

#[derive(Clone, Debug)]
pub struct Cost {
    pub term: String,
    pub level: String,
    pub cost: f64,
    /// Where it was given, for messages.
    pub place: String,
}

/// What to ask of [`Games::plan`](crate::Games::plan).
///
/// ```
/// # use arenafit::{Columns, Games, Plan};
/// let games = Games::read(["data/arena.csv"], &Columns::default().blue(["protocol"]))?;
/// let schedule = games.plan(&Plan::new(500.0).between("resampling", "spot_checks"))?;
/// assert_eq!(schedule.jobs.iter().map(|job| job.games).sum::<u64>(), 500);
/// # Ok::<(), arenafit::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Plan {
    pub(crate) budget: f64,
    pub(crate) goal: Option<Goal>,
    /// None, or two.
    pub(crate) between: Vec<String>,
    pub(crate) costs: Vec<Cost>,
    pub(crate) candidates: Candidates,
    pub(crate) seed: u64,
}

impl Plan {
    /// A plan that spends at most this. Without costs, a game costs 1.
    pub fn new(budget: f64) -> Self {
        Self {
            budget,
            goal: None,
            between: Vec::new(),
            costs: Vec::new(),
            candidates: Candidates::Played,
            seed: 0,
        }
    }

    /// Chooses the goal.
    pub fn goal(self, goal: Goal) -> Self {
        Self { goal: Some(goal), ..self }
    }

    /// Makes the goal the difference between two levels of one term.
    pub fn between(self, level: impl Into<String>, versus: impl Into<String>) -> Self {
        Self { between: vec![level.into(), versus.into()], ..self }
    }

    /// Adds to the cost of every game with this level. A term with any cost needs one for each level.
    pub fn cost(mut self, term: impl Into<String>, level: impl Into<String>, cost: f64) -> Self {
        let (term, level) = (term.into(), cleaned(&level.into()));
        self.costs.push(Cost { term, level, cost, place: "the costs".to_owned() });
        self
    }

    /// Also considers the pairs of players that never met, in the conditions that blue has seen.
    pub fn all_candidates(self) -> Self {
        Self { candidates: Candidates::All, ..self }
    }

    /// Considers only these matchups, which may have new levels. Each has a name for every column
    /// of [`Schedule::columns`](crate::Schedule::columns).
    pub fn candidates(
        self,
        matchups: impl IntoIterator<Item = impl IntoIterator<Item = impl Into<String>>>,
    ) -> Self {
        let matchups = matchups
            .into_iter()
            .map(|names| names.into_iter().map(|name| cleaned(&name.into())).collect());
        Self { candidates: Candidates::Listed(matchups.collect()), ..self }
    }

    /// Seeds the order of candidates that are equally needed. The default is 0.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    pub(crate) fn check(&self) -> Result<()> {
        let is_positive = self.budget > 0.0 && self.budget.is_finite();
        require(is_positive, "--budget", self.budget, "a positive number")?;
        check_between(&self.between)?;
        if !self.between.is_empty() && self.goal.is_some() {
            return Err(PlanError::BetweenWithGoal.into());
        }
        Ok(())
    }
}

pub fn check_between(levels: &[String]) -> Result<()> {
    match levels {
        [] => Ok(()),
        [a, b] if a != b => Ok(()),
        _ => Err(PlanError::BetweenNeedsTwoLevels.into()),
    }
}
