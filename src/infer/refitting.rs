//! Refitting one model to many sets of counts: in vector lanes where that is safe, and by true
//! Newton, with the full tests for rank and separation, where it is not.

use std::sync::Mutex;

use rayon::prelude::*;

use crate::error::{ErrorKind, Result};
use crate::interrupt;
use crate::model::{Fitted, Method, Refit};
use crate::solve::lanes::{Batch, Lanes, WIDTH};
use crate::solve::{Counts, Design, Rank};

/// Numbered sets of counts for the cells of one fit.
pub trait Samples: Sync {
    fn counts(&self, number: usize) -> Counts;

    /// Writes samples `first..first + WIDTH` into the lanes.
    fn fill(&self, design: &Design, batch: &mut Batch, first: usize) {
        fill_from_counts(self, design, batch, first);
    }

    /// Whether a sample may drop a heavy cell outright, and not only thin it.
    fn drops_cells(&self) -> bool {
        true
    }
}

pub fn fill_from_counts(
    samples: &(impl Samples + ?Sized),
    design: &Design,
    batch: &mut Batch,
    first: usize,
) {
    let counts: [Counts; WIDTH] = std::array::from_fn(|lane| samples.counts(first + lane));
    batch.fill(design, |cell| {
        let wins = Lanes(std::array::from_fn(|lane| counts[lane].wins[cell]));
        let games = Lanes(std::array::from_fn(|lane| counts[lane].games(cell)));
        (wins, games)
    });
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
struct SpanningCells {
    cells: Vec<usize>,
    design: Design,
}

impl SpanningCells {
    fn new(fit: &Fitted) -> Option<Self> {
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
            let seats = design.seats_of(cell);
            if cells.len() < least || seats.iter().any(|&param| seen[param as usize] < PER_LEVEL) {
                for &param in seats {
                    seen[param as usize] += 1;
                }
                cells.push(cell);
            }
        }
        let design = design.subset(&cells);
        has_full_rank(fit, &design, |_| true).then_some(Self { cells, design })
    }

    fn still_span(&self, fit: &Fitted, played: impl Fn(usize) -> bool) -> bool {
        self.cells.iter().all(|&cell| played(cell))
            || has_full_rank(fit, &self.design, |place| played(self.cells[place]))
    }
}

fn has_full_rank(fit: &Fitted, design: &Design, played: impl Fn(usize) -> bool) -> bool {
    Rank::of(design, played, &fit.prior, fit.pinned()).free().next().is_none()
}

fn missing_levels(fit: &Fitted, games: impl Fn(usize) -> f64) -> Vec<usize> {
    let is_level = |param: usize| !fit.held[param] && Some(param) != fit.structure.intercept;
    (0..fit.design().first_number).filter(|&param| is_level(param) && games(param) == 0.0).collect()
}

struct Refitter<'a, S, Keep> {
    fit: &'a Fitted,
    samples: &'a S,
    method: Method,
    keep: Keep,
    spanning: Option<SpanningCells>,
    /// Batches to use again, since each is as large as the table.
    spare: Mutex<Vec<Batch>>,
}

impl<S: Samples, T, Keep: Fn(usize, Option<Refit>, Vec<usize>) -> T> Refitter<'_, S, Keep> {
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
        let plain_logit = self.method != Method::Firth && self.fit.design().tie.is_none();
        plain_logit && even && counts.total() < 1e9
    }

    fn is_spanned(&self, played: impl Fn(usize) -> bool) -> bool {
        self.spanning.as_ref().is_some_and(|cells| cells.still_span(self.fit, played))
    }

    fn by_newton(&self, number: usize) -> Result<T> {
        let design = self.fit.design();
        let counts = self.samples.counts(number);
        let same_rank = self.is_spanned(|cell| counts.is_played(cell));
        let refit = match self.fit.refit(&counts, self.method, same_rank) {
            Err(error) if error.kind() == ErrorKind::NotEstimable => None,
            refit => refit?,
        };
        let mut games = vec![0.0; design.params];
        for cell in 0..design.cells {
            for &param in design.seats_of(cell) {
                games[param as usize] += counts.games(cell);
            }
        }
        Ok((self.keep)(number, refit, missing_levels(self.fit, |param| games[param])))
    }

    /// Refits the samples from `first`, as many as there are lanes, but none from `end`.
    fn in_lanes(&self, first: usize, end: usize) -> Result<Vec<T>> {
        interrupt::check()?;
        let fit = self.fit;
        let design = fit.design();
        let spare = self.spare.lock().ok().and_then(|mut spare| spare.pop());
        let mut batch = spare.unwrap_or_else(|| Batch::new(design));
        self.samples.fill(design, &mut batch, first);
        // Without a prior, a missing level shows as a loss of rank.
        let level_games = (!fit.prior.is_empty()).then(|| batch.level_games(design));
        let solved = batch.solve(design, &fit.point, &fit.prior);

        let mut kept = Vec::with_capacity(WIDTH);
        for (lane, theta) in solved.into_iter().enumerate().take(end - first) {
            let played = |cell: usize| batch.games[cell][lane] > 0.0;
            let theta =
                theta.filter(|_| self.is_spanned(played) || has_full_rank(fit, design, played));
            let Some(theta) = theta else {
                kept.push(self.by_newton(first + lane)?);
                continue;
            };
            let missing = match &level_games {
                Some(games) => missing_levels(fit, |param| games[param].0[lane]),
                None => Vec::new(),
            };
            let refit = Refit { theta, separated: false, lost: Vec::new() };
            kept.push((self.keep)(first + lane, Some(refit), missing));
        }
        if let Ok(mut spare) = self.spare.lock() {
            spare.push(batch);
        }
        Ok(kept)
    }
}

/// Refits samples `0..count`. `keep` gets each one's number, its refit (`None` if `method` finds
/// no answer) and the parameters of the levels that have no game in it.
pub fn refit_all<T: Send>(
    fit: &Fitted,
    samples: &impl Samples,
    count: usize,
    method: Method,
    keep: impl Fn(usize, Option<Refit>, Vec<usize>) -> T + Sync,
) -> Result<Vec<T>> {
    let spanning = SpanningCells::new(fit);
    let refitter = Refitter { fit, samples, method, keep, spanning, spare: Mutex::default() };
    if !refitter.suits_lanes() {
        return (0..count).into_par_iter().map(|number| refitter.by_newton(number)).collect();
    }
    let batches: Result<Vec<Vec<T>>> = (0..count.div_ceil(WIDTH))
        .into_par_iter()
        .with_max_len(1)
        .map(|batch| refitter.in_lanes(batch * WIDTH, count))
        .collect();
    Ok(batches?.into_iter().flatten().collect())
}
