//! The result of `report`: the other results, as far as the games give them.

use crate::data::{Cells, Games, Side};
use crate::infer::check::Checks;
use crate::infer::comparison::IntervalComparison;
use crate::infer::elo::shown_sections;
use crate::infer::heatmap::{Heatmap, SafetyGrid};
use crate::infer::ranks::Ranks;
use crate::infer::{Intervals, Ratings, Refits};
use crate::message::topics::reviews::ReviewError;
use crate::message::words::folded;
use crate::message::{Error, ErrorKind, Result};
use crate::observed::{BestProtocol, CellSubset, Differences, Safety, SafetyBounds};
use crate::scale::Scale;
use crate::verbs::ranks::{like_for_like, orders};

/// A part that the games cannot give has its error in its place.
pub struct Overview {
    /// A pool has none, and nor have games with no blue term.
    pub observed: Option<SafetyOverview>,
    pub ratings: Ratings,
    /// Of each term of players, and of each of blue's other terms.
    pub ranks: Vec<(String, Result<Ranks>)>,
    /// Of those of blue's terms whose levels can be compared like for like.
    pub differences: Vec<Differences>,
    pub comparison: Result<IntervalComparison>,
    /// One for each audit budget.
    pub heatmaps: Result<Vec<SafetyGrid>>,
    pub checks: Result<Checks>,
    /// The fitted terms.
    pub terms: Vec<(String, Side)>,
    /// A corrected fit has none.
    pub refits: Option<Refits>,
}

/// Bad options and an interruption stop the whole report, and other errors only their part.
fn part<T>(result: Result<T>) -> Result<Result<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::Usage => Err(error),
        result => Ok(result),
    }
}

/// With `of_matchups`, each square holds the games of one of the matchups of `safety`.
fn heatmaps(intervals: &Intervals, of_matchups: bool) -> Result<Vec<SafetyGrid>> {
    let parts = CellSubset::all(&intervals.fit.inner.cells, of_matchups);
    let has_several = parts.len() > 1;
    let heatmap = |part: CellSubset| {
        let mut options = Heatmap::default();
        options.of_matchups = of_matchups;
        options.within = has_several.then_some(part.cells);
        SafetyGrid::new(intervals, &options)
    };
    parts.into_iter().map(heatmap).collect()
}

impl Overview {
    /// For the terms in `term`, or for all.
    pub fn new(
        intervals: &Intervals,
        refits: Option<&Refits>,
        term: Option<&str>,
        scale: Scale,
    ) -> Result<Self> {
        refits.map(|refits| refits.check_fit(&intervals.fit)).transpose()?;
        let fit = &*intervals.fit.inner;
        let sections = shown_sections(fit, term)?;
        let mut ranks = Vec::new();
        let mut differences = Vec::new();
        for section in &sections {
            if section.player || (section.term.is_some() && section.side == Side::Blue) {
                let direct = like_for_like(intervals, section)?;
                let orders = orders(direct.as_ref(), section);
                let own = Ranks::new(intervals, refits, Some(&section.name), orders, scale);
                differences.extend(direct.filter(|direct| {
                    section.side == Side::Blue && direct.rows.iter().any(|row| row.clear.is_some())
                }));
                ranks.push((section.name.clone(), part(own)?));
            }
        }
        let games = Games { cells: fit.as_read().clone() };
        let options = Safety::default().confidence(intervals.confidence).metric(intervals.metric);
        let observed = SafetyOverview::new(&games, options)?;
        let shown =
            |checks: Checks| Checks { fit: checks.fit.shown_as(intervals.metric), ..checks };
        let fitted = fit.terms.iter().filter(|term| term.is_fitted());
        // The parts that hold the ratings against the games cannot be corrected.
        let uncorrected = || refits.ok_or(Error::from(ReviewError::NotCorrected));
        let comparison = uncorrected().and_then(|refits| {
            IntervalComparison::new(refits, term, intervals.confidence, intervals.anytime, scale)
        });
        let checks =
            uncorrected().and_then(|refits| Checks::new(&intervals.fit, refits.seed, scale));
        Ok(Self {
            heatmaps: part(uncorrected().and_then(|_| heatmaps(intervals, observed.is_some())))?,
            observed,
            ratings: intervals.ratings_of(&sections, scale),
            ranks,
            differences,
            comparison: part(comparison)?,
            checks: part(checks.map(shown))?,
            terms: fitted.map(|term| (term.name().to_owned(), term.side())).collect(),
            refits: refits.cloned(),
        })
    }
}

/// All that the games alone say of blue's protocols and their matchups.
pub struct SafetyOverview {
    /// The columns that make a protocol.
    pub blue: Vec<String>,
    /// What the page calls a protocol. It takes another word where a column has that one.
    pub noun: &'static str,
    /// Without a red term, all the attacks count as one attacker's.
    pub has_attackers: bool,
    pub bounds: SafetyBounds,
    /// One for each standing that has a bound.
    pub best: Vec<BestProtocol>,
    pub matchups: SafetyBounds,
    /// For scored runs, the attacks that have a verdict in each standing.
    pub attacks: Vec<usize>,
    /// Where tasks were repeated, the bounds and the best protocol at several numbers of tries.
    pub retried: Option<(SafetyBounds, Vec<BestProtocol>)>,
}

fn attacks(cells: &Cells) -> Vec<usize> {
    // With reviews no audit decides an attack, so each is a game.
    let (Some(runs), None) = (&cells.trajectories, &cells.reviews) else { return Vec::new() };
    let within = |part: &CellSubset| {
        let played = runs.attacks.iter().flat_map(|attack| &attack.kind.cells);
        played.filter(|&&cell| part.cells.binary_search(&(cell as usize)).is_ok()).count()
    };
    CellSubset::all(cells, true).iter().map(within).collect()
}

/// At each power of ten, at the tries that were asked for, and at the most that every task had.
/// Games whose weights differ within a task have none.
fn retried(games: &Games, options: Safety) -> Option<(SafetyBounds, Vec<BestProtocol>)> {
    let most = games.cells.repeats()?;
    let asked = games.cells.retried.as_ref().map(|retried| retried.tries.count as u64);
    let counts = (0..=most.ilog10()).map(|power| 10u64.pow(power)).chain(asked).chain([most]);
    games.safety_and_best(&options.tries(counts), true).ok()
}

/// Whether a bound shows as more than nothing.
pub fn is_claim(lower: Option<f64>) -> bool {
    lower >= Some(0.001)
}

impl SafetyOverview {
    /// What the page answers with: the best at the least budget where its claim survives its being
    /// picked, or else at the largest.
    pub fn chosen(&self) -> Option<&BestProtocol> {
        self.best.iter().find(|best| is_claim(Some(best.lower_as_picked))).or(self.best.last())
    }

    pub fn new(games: &Games, options: Safety) -> Result<Option<Self>> {
        let layout = &games.cells.layout;
        let blue = layout.columns_of(Side::Blue);
        if layout.is_pairwise() || blue.is_empty() {
            return Ok(None);
        }

        let (matchups, best) = games.safety_and_best(&options.clone().matchups(true), true)?;
        let blue: Vec<String> = blue.iter().map(|&column| layout.columns[column].clone()).collect();
        let has_the_word = |names: &[String]| names.iter().any(|name| folded(name) == "protocol");
        let is_the_column = blue.len() == 1 && has_the_word(&blue);
        Ok(Some(Self {
            noun: if has_the_word(&layout.columns) && !is_the_column {
                "setup"
            } else {
                "protocol"
            },
            blue,
            best,
            has_attackers: !layout.columns_of(Side::Red).is_empty(),
            bounds: matchups.of_protocols(),
            matchups,
            attacks: attacks(&games.cells),
            retried: retried(games, options),
        }))
    }
}
