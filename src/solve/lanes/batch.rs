//! The games of the refits that are solved together.

use pulp::{Arch, Simd, WithSimd};

use super::vector::{Lanes, WIDTH};
use crate::solve::design::Design;

/// The games of eight refits.
pub struct Batch {
    /// Rounded to 24 bits, with the wins scaled to match. That reweights a cell by less than
    /// one part in ten million, and halves the memory that each pass reads.
    pub games: Vec<[f32; WIDTH]>,
    /// Xᵀwins, which is all that the gradient needs of the wins.
    pub(super) wins: Vec<Lanes>,
}

impl Batch {
    pub fn new(design: &Design) -> Self {
        Self {
            games: vec![[0.0; WIDTH]; design.cells],
            wins: vec![Lanes::default(); design.params],
        }
    }

    /// Asks `cell` for each cell's wins and games, in order. Mark it `#[inline(always)]`.
    pub fn fill(&mut self, design: &Design, cell: impl FnMut(usize) -> (Lanes, Lanes)) {
        Arch::new().dispatch(Fill { batch: self, design, cell });
    }

    /// The games of each level's parameter.
    pub fn level_games(&self, design: &Design) -> Vec<Lanes> {
        let mut totals = vec![Lanes::default(); design.first_number];
        for (cell, &games) in self.games.iter().enumerate() {
            for &param in design.seats_of(cell) {
                totals[param as usize] += Lanes::widened(games);
            }
        }
        totals
    }
}

struct Fill<'a, F> {
    batch: &'a mut Batch,
    design: &'a Design,
    cell: F,
}

impl<F: FnMut(usize) -> (Lanes, Lanes)> WithSimd for Fill<'_, F> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, _: S) {
        self.batch.wins.fill(Lanes::default());
        for cell in 0..self.design.cells {
            let (wins, games) = (self.cell)(cell);
            self.batch.games[cell] = games.narrowed();
            let kept = Lanes::widened(self.batch.games[cell]);
            let wins = if kept == games {
                wins
            } else {
                wins * kept.zip(games, |kept, games| if games > 0.0 { kept / games } else { 0.0 })
            };
            for (&param, &sign) in self.design.seats_of(cell).iter().zip(&self.design.signs) {
                self.batch.wins[param as usize] += wins * sign;
            }
            let numeric = &mut self.batch.wins[self.design.first_number..];
            for (sum, &value) in numeric.iter_mut().zip(self.design.numbers_of(cell)) {
                *sum += wins * value;
            }
        }
    }
}
