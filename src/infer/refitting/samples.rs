//! The counts that a model is refitted to.

use crate::solve::lanes::{Batch, CellGames, Lanes, WIDTH};
use crate::solve::{Counts, Design};

/// Numbered sets of counts for the cells of one fit.
pub trait Samples: Sync {
    fn counts(&self, number: usize) -> Counts;

    /// Writes samples `first..first + WIDTH` into the lanes.
    fn fill(&self, design: &Design, batch: &mut Batch, first: usize) {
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
    samples: &(impl Samples + ?Sized),
    design: &Design,
    batch: &mut Batch,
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
