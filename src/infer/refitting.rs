//! Refitting one model to many sets of counts: in vector lanes where that is safe, and by true
//! Newton, with the full tests for rank and separation, where it is not.

use std::sync::{Mutex, OnceLock};

use rayon::prelude::*;

use crate::interrupt;
use crate::message::{ErrorKind, Result};
use crate::model::{Fitted, Method, Refit};
use crate::progress::Stage;
use crate::solve::lanes::{CellGames, LaneBatch, Lanes, Solver, WIDTH, leverages};
use crate::solve::{Counts, Design, DesignRank};

/// Numbered sets of counts for the cells of one fit.
pub trait RefitSamples: Sync {
    fn counts(&self, number: usize) -> Counts;

    /// Writes samples `first..first + WIDTH` into the lanes.
    fn fill(&self, design: &Design, batch: &mut LaneBatch, first: usize) {
        fill_from_counts(self, design, batch, first);
    }

    /// Whether a cell's games are always a whole number below 256.
    fn has_few_games(&self) -> bool {
        false
    }

    /// Whether a sample may drop a heavy cell outright, and not only thin it.
    fn drops_cells(&self) -> bool {
        true
    }
}

pub fn fill_from_counts(
    samples: &(impl RefitSamples + ?Sized),
    design: &Design,
    batch: &mut LaneBatch,
    first: usize,
) {
    let counts: [Counts; WIDTH] = std::array::from_fn(|lane| samples.counts(first + lane));
    batch.fill(design, |cell| {
        let wins = Lanes(std::array::from_fn(|lane| counts[lane].points(cell)));
        let games = Lanes(std::array::from_fn(|lane| counts[lane].games(cell)));
        let ties = Lanes(std::array::from_fn(|lane| counts[lane].outcomes(cell)[1]));
        CellGames { wins, ties, games }
    });
}

/// With fewer games for each parameter, Firth's objective can have several maxima, and only a
/// refit from zero finds the one that a fit would.
const LEAST_GAMES_FOR_FIRTH: f64 = 10.0;

fn missing_levels(fit: &Fitted, is_played: impl Fn(usize) -> bool) -> Vec<usize> {
    let is_level = |param: usize| !fit.held[param] && Some(param) != fit.structure.intercept;
    (0..fit.design().first_number).filter(|&param| is_level(param) && !is_played(param)).collect()
}

struct Refitter<'a, S, Keep> {
    fit: &'a Fitted,
    samples: &'a S,
    method: Method,
    keep: Keep,
    solver: Solver<'a>,
    spanning: Option<SpanningCells>,
    /// Batches to use again, since each is as large as the table.
    spare: Mutex<Vec<LaneBatch>>,
    /// Those of the full data.
    leverages: OnceLock<Option<Vec<f64>>>,
    firth_suits_lanes: bool,
}

impl<S: RefitSamples, T, Keep: Fn(usize, Option<Refit>, Vec<usize>) -> T> Refitter<'_, S, Keep> {
    /// The kernel's gradient is a difference of totals, and its steps lean on the full data's
    /// information, so it cannot be trusted with vast or very uneven counts.
    fn suits_lanes(&self) -> bool {
        let counts = &self.fit.counts;
        let mut least = f64::INFINITY;
        let mut most = 0.0f64;
        for games in counts.played().map(|cell| counts.games(cell)) {
            least = least.min(games);
            most = most.max(games);
        }
        let even = !self.samples.drops_cells() || most < 1e4 * least.max(1.0);
        (self.method != Method::Firth || self.firth_suits_lanes) && even && counts.total() < 1e9
    }

    fn is_spanned(&self, played: impl Fn(usize) -> bool) -> bool {
        self.spanning.as_ref().is_some_and(|cells| cells.still_span(self.fit, played))
    }

    fn by_newton(&self, number: usize) -> Result<T> {
        let counts = self.samples.counts(number);
        let same_rank = self.is_spanned(|cell| counts.is_played(cell));
        let refit = match self.fit.refit(&counts, self.method, same_rank) {
            Err(error) if error.kind() == ErrorKind::NotEstimable => None,
            refit => refit?,
        };
        Ok(self.kept(number, refit, &counts))
    }

    fn kept(&self, number: usize, refit: Option<Refit>, counts: &Counts) -> T {
        let design = self.fit.design();
        // With the full rank and no prior, every level has games.
        if self.fit.prior.is_empty() && refit.as_ref().is_some_and(|refit| refit.lost.is_empty()) {
            return (self.keep)(number, refit, Vec::new());
        }
        let mut games = vec![0.0; design.params];
        for cell in 0..design.cells {
            for &param in design.slots_of(cell) {
                games[param as usize] += counts.games(cell);
            }
        }
        (self.keep)(number, refit, missing_levels(self.fit, |param| games[param] > 0.0))
    }

    fn has_full_rank(&self, played: impl Fn(usize) -> bool) -> bool {
        self.is_spanned(&played) || has_full_rank(self.fit, self.fit.design(), played)
    }

    /// Fills in the samples from `first` that have a finite maximum near the full data's.
    fn by_likelihood(&self, first: usize, kept: &mut [Option<T>]) {
        let fit = self.fit;
        let design = fit.design();
        let spare = self.spare.lock().ok().and_then(|mut spare| spare.pop());
        let mut batch =
            spare.unwrap_or_else(|| LaneBatch::new(design, self.samples.has_few_games()));
        self.samples.fill(design, &mut batch, first);
        // Without a prior, a missing level shows as a loss of rank.
        let played = (!fit.prior.is_empty()).then(|| batch.played_levels(design));
        let solved = self.solver.solve(&batch);
        for (lane, (theta, kept)) in solved.into_iter().zip(kept).enumerate() {
            let has_rank =
                |_: &Vec<f64>| self.has_full_rank(|cell| batch.games(cell).0[lane] > 0.0);
            let Some(theta) = theta.filter(has_rank) else { continue };
            let missing = match &played {
                Some(played) => missing_levels(fit, |param| played[param][lane]),
                None => Vec::new(),
            };
            let refit = Refit { theta, separated: false, lost: Vec::new() };
            *kept = Some((self.keep)(first + lane, Some(refit), missing));
        }
        if let Ok(mut spare) = self.spare.lock() {
            spare.push(batch);
        }
    }

    fn full_leverages(&self) -> Option<&[f64]> {
        // Threads do not wait for each other here, since finding them is itself shared work.
        if self.leverages.get().is_none() {
            let fit = self.fit;
            let found =
                leverages(fit.design(), &fit.counts, &fit.prior, fit.pinned(), &fit.point.theta);
            drop(self.leverages.set(found));
        }
        self.leverages.get()?.as_deref()
    }

    /// Fills in those that are still open, and that Firth's method is for.
    fn by_firth(&self, first: usize, kept: &mut [Option<T>]) {
        let fit = self.fit;
        let is_asked = self.method == Method::Firth;
        let counts: [Option<Counts>; WIDTH] = std::array::from_fn(|lane| {
            let counts = kept.get(lane)?.is_none().then(|| self.samples.counts(first + lane))?;
            let is_due = is_asked || fit.plainly_separates(&counts);
            (is_due && self.has_full_rank(|cell| counts.is_played(cell))).then_some(counts)
        });
        if counts.iter().all(Option::is_none) {
            return;
        }
        let Some(leverages) = self.full_leverages() else { return };
        let solved = self.solver.solve_firth(counts.each_ref().map(Option::as_ref), leverages);
        for (lane, (theta, counts)) in solved.into_iter().zip(&counts).enumerate() {
            let Some((theta, counts)) = theta.zip(counts.as_ref()) else { continue };
            let refit = Refit { theta, separated: !is_asked, lost: Vec::new() };
            kept[lane] = Some(self.kept(first + lane, Some(refit), counts));
        }
    }

    /// Refits the samples from `first`, as many as there are lanes, but none from `end`.
    fn in_lanes(&self, first: usize, end: usize) -> Result<Vec<T>> {
        interrupt::check()?;
        let mut kept: Vec<Option<T>> = (first..end.min(first + WIDTH)).map(|_| None).collect();
        // Where the full data separate, so does nearly every sample.
        if !self.fit.firth {
            self.by_likelihood(first, &mut kept);
        }
        if self.firth_suits_lanes && self.method != Method::MaximumLikelihood {
            self.by_firth(first, &mut kept);
        }
        let finished =
            |(kept, number): (Option<T>, usize)| kept.map_or_else(|| self.by_newton(number), Ok);
        kept.into_iter().zip(first..).map(finished).collect()
    }
}

/// Refits samples `0..count`. `keep` gets each one's number, its refit (`None` if `method` finds
/// no answer) and the parameters of the levels that have no game in it.
pub fn refit_all<T: Send>(
    fit: &Fitted,
    samples: &impl RefitSamples,
    count: usize,
    method: Method,
    keep: impl Fn(usize, Option<Refit>, Vec<usize>) -> T + Sync,
) -> Result<Vec<T>> {
    if count == 0 {
        return Ok(Vec::new());
    }
    let spanning = SpanningCells::new(fit);
    let design = fit.design();
    let stage = Stage::counted("refitting", count);
    let refitter = Refitter {
        fit,
        samples,
        method,
        keep: |number, refit, missing| {
            stage.advance();
            keep(number, refit, missing)
        },
        solver: Solver::new(design, &fit.point, &fit.prior),
        spanning,
        spare: Mutex::default(),
        leverages: OnceLock::new(),
        firth_suits_lanes: design.tie.is_none()
            && (!fit.firth || fit.objective().tilt.is_empty())
            && fit.counts.total() >= LEAST_GAMES_FOR_FIRTH * design.params as f64,
    };
    if !refitter.suits_lanes() {
        return (0..count).into_par_iter().map(|number| refitter.by_newton(number)).collect();
    }
    fit.point.factor.invert();
    let batches: Result<Vec<Vec<T>>> = (0..count.div_ceil(WIDTH))
        .into_par_iter()
        .with_max_len(1)
        .map(|batch| refitter.in_lanes(batch * WIDTH, count))
        .collect();
    Ok(batches?.into_iter().flatten().collect())
}

/// A cell's place in the order from most to least played.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct MostPlayed {
    inverted_games: u32,
    /// Scrambling the order of equally played cells spreads a choice over the table.
    scrambled: u32,
    cell: u32,
}

impl MostPlayed {
    fn new(counts: &Counts, cell: usize) -> Self {
        Self {
            inverted_games: !(counts.games(cell) as f32).to_bits(),
            scrambled: (cell as u32).wrapping_mul(0x9e37_79b9),
            cell: cell as u32,
        }
    }
}

/// A few well-played cells that alone have the full data's rank. A sample in which enough of
/// them are left needs no other test of rank.
pub struct SpanningCells {
    cells: Vec<usize>,
    design: Design,
}

impl SpanningCells {
    pub fn new(fit: &Fitted) -> Option<Self> {
        const PER_LEVEL: usize = 12;
        let design = fit.design();
        let least = 50 * (1 + design.numeric);
        let mut order: Vec<MostPlayed> =
            fit.counts.played().map(|cell| MostPlayed::new(&fit.counts, cell)).collect();
        // A prior determines every level, so the cells need only span the covariates.
        if !fit.prior.is_empty() && order.len() > least {
            order.select_nth_unstable(least);
            order.truncate(least);
        }
        order.par_sort_unstable();
        let mut seen = vec![0; design.params];
        let mut cells = Vec::new();
        for cell in order.into_iter().map(|place| place.cell as usize) {
            let slots = design.slots_of(cell);
            if cells.len() < least || slots.iter().any(|&param| seen[param as usize] < PER_LEVEL) {
                for &param in slots {
                    seen[param as usize] += 1;
                }
                cells.push(cell);
            }
        }
        let design = design.subset(&cells);
        has_full_rank(fit, &design, |_| true).then_some(Self { cells, design })
    }

    pub fn still_span(&self, fit: &Fitted, played: impl Fn(usize) -> bool) -> bool {
        self.cells.iter().all(|&cell| played(cell))
            || has_full_rank(fit, &self.design, |place| played(self.cells[place]))
    }
}

pub fn has_full_rank(fit: &Fitted, design: &Design, played: impl Fn(usize) -> bool) -> bool {
    DesignRank::of(design, played, &fit.prior, fit.pinned()).free().next().is_none()
}
