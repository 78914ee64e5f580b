//! The games of the refits that are solved together.

use pulp::{Arch, Simd, WithSimd};

use super::vector::{Lanes, WIDTH, add_multiples};
use crate::solve::design::Design;
use crate::vectorised::vectorised;

/// Each pass reads every cell's games, so they are kept as small as they can be.
enum LaneGames {
    Few(Vec<[u8; WIDTH]>),
    /// Rounded to 24 bits, with the wins scaled to match. That reweights a cell by less than one
    /// part in ten million.
    Any(Vec<[f32; WIDTH]>),
}

/// The games of eight refits.
pub struct LaneBatch {
    games: LaneGames,
    /// Xᵀwins, and the ties in the place of any tie parameter: all that the gradient needs.
    pub(super) wins: Vec<Lanes>,
}

/// One cell's games in each lane.
#[derive(Clone, Copy, Default)]
pub struct CellGames {
    /// With a tie as half.
    pub wins: Lanes,
    /// They count only in a model with a tie parameter.
    pub ties: Lanes,
    pub games: Lanes,
}

impl LaneBatch {
    /// `has_few` promises that a cell's games are always a whole number below 256.
    pub fn new(design: &Design, has_few: bool) -> Self {
        let games = if has_few {
            LaneGames::Few(vec![[0; WIDTH]; design.cells])
        } else {
            LaneGames::Any(vec![[0.0; WIDTH]; design.cells])
        };
        Self { games, wins: vec![Lanes::default(); design.params] }
    }

    /// Asks `cell` for each cell's games, in order. Mark it `#[inline(always)]`.
    pub fn fill(&mut self, design: &Design, cell: impl FnMut(usize) -> CellGames) {
        Arch::new().dispatch(Fill { batch: self, design, cell });
    }

    #[inline(always)]
    pub fn games(&self, cell: usize) -> Lanes {
        match &self.games {
            LaneGames::Few(games) => Lanes::widened(games[cell]),
            LaneGames::Any(games) => Lanes::widened(games[cell]),
        }
    }

    /// The games of each level's parameter.
    pub fn level_games(&self, design: &Design) -> Vec<Lanes> {
        vectorised(
            #[inline(always)]
            || {
                let mut totals = vec![Lanes::default(); design.first_number];
                for cell in 0..design.cells {
                    let games = self.games(cell);
                    for &param in design.slots_of(cell) {
                        totals[param as usize] += games;
                    }
                }
                totals
            },
        )
    }
}

struct Fill<'a, F> {
    batch: &'a mut LaneBatch,
    design: &'a Design,
    cell: F,
}

impl<F: FnMut(usize) -> CellGames> WithSimd for Fill<'_, F> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, _: S) {
        let design = self.design;
        let LaneBatch { games: all_games, wins: sums } = self.batch;
        sums.fill(Lanes::default());
        let (levels, slopes) = sums.split_at_mut(design.first_number);
        let mut all_ties = Lanes::default();
        for (cell, slots) in design.slots.chunks_exact(design.signs.len()).enumerate() {
            let CellGames { mut wins, mut ties, games } = (self.cell)(cell);
            match all_games {
                LaneGames::Few(all) => all[cell] = games.as_bytes(),
                LaneGames::Any(all) => {
                    let narrowed = games.narrowed();
                    all[cell] = narrowed;
                    let kept = Lanes::widened(narrowed);
                    if kept.differs(games) {
                        let scale = kept
                            .zip(games, |kept, games| if games > 0.0 { kept / games } else { 0.0 });
                        wins = wins * scale;
                        ties = ties * scale;
                    }
                }
            }
            all_ties += ties;
            for (&param, &sign) in slots.iter().zip(&design.signs) {
                levels[param as usize] += wins * sign;
            }
            add_multiples(slopes, wins, design.numbers_of(cell));
        }
        if let Some(tie) = design.tie {
            sums[tie] = all_ties;
        }
    }
}
