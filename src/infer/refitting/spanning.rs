//! Whether a sample still has the full data's rank.

use rayon::prelude::*;

use crate::model::Fitted;
use crate::solve::{Counts, Design, Rank};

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

    pub fn still_span(&self, fit: &Fitted, played: impl Fn(usize) -> bool) -> bool {
        self.cells.iter().all(|&cell| played(cell))
            || has_full_rank(fit, &self.design, |place| played(self.cells[place]))
    }
}

pub fn has_full_rank(fit: &Fitted, design: &Design, played: impl Fn(usize) -> bool) -> bool {
    Rank::of(design, played, &fit.prior, fit.pinned()).free().next().is_none()
}
