//! The games of the refits that are solved together.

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
    /// See [`shared_param`].
    shared: Option<usize>,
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

/// The parameter that every cell has in its last slot, as it does an intercept.
pub(super) fn shared_param(design: &Design) -> Option<usize> {
    let slots = design.signs.len();
    let mut last_slots = design.slots.iter().skip(slots - 1).step_by(slots);
    let first = last_slots.next().filter(|_| slots > 1 && design.signs[slots - 1] > 0.0)?;
    last_slots.all(|other| other == first).then_some(*first as usize)
}

impl LaneGames {
    /// Gives the cell's games as they are kept.
    #[inline(always)]
    fn keep(&mut self, cell: usize, own: CellGames) -> CellGames {
        match self {
            Self::Few(all) => all[cell] = own.games.as_bytes(),
            Self::Any(all) => {
                all[cell] = own.games.narrowed();
                let games = Lanes::widened(&all[cell]);
                if games.differs(own.games) {
                    let scale =
                        games.zip(own.games, |new, old| if old > 0.0 { new / old } else { 0.0 });
                    return CellGames { wins: own.wins * scale, ties: own.ties * scale, games };
                }
            }
        }
        own
    }
}

impl LaneBatch {
    /// `has_few` promises that a cell's games are always a whole number below 256.
    pub fn new(design: &Design, has_few: bool) -> Self {
        let games = if has_few {
            LaneGames::Few(vec![[0; WIDTH]; design.cells])
        } else {
            LaneGames::Any(vec![[0.0; WIDTH]; design.cells])
        };
        Self { games, wins: vec![Lanes::default(); design.params], shared: shared_param(design) }
    }

    /// Asks `cell` for each cell's games, in order. Mark it `#[inline(always)]`.
    pub fn fill(&mut self, design: &Design, cell: impl FnMut(usize) -> CellGames) {
        self.wins.fill(Lanes::default());
        vectorised(
            #[inline(always)]
            || self.fill_cells(design, cell),
        );
    }

    #[inline(always)]
    fn fill_cells(&mut self, design: &Design, mut games_of: impl FnMut(usize) -> CellGames) {
        let (levels, slopes) = self.wins.split_at_mut(design.first_number);
        let (signs, shared) = (&design.signs[..], self.shared);
        let inner = 1..signs.len() - usize::from(shared.is_some());
        let mut all_ties = Lanes::default();
        let mut cell = 0;
        // Cells with the same first slot lie together, so its sum stays in registers.
        while let Some(&first) = design.slots.get(cell * signs.len()) {
            let mut run_wins = Lanes::default();
            for slots in design.slots[cell * signs.len()..].chunks_exact(signs.len()) {
                if slots[0] != first {
                    break;
                }
                let CellGames { wins, ties, .. } = self.games.keep(cell, games_of(cell));
                all_ties += ties;
                run_wins += wins;
                for (&param, &sign) in slots[inner.clone()].iter().zip(&signs[inner.clone()]) {
                    levels[param as usize] += wins * sign;
                }
                if design.numeric > 0 {
                    add_multiples(slopes, wins, design.numbers_of(cell));
                }
                cell += 1;
            }
            levels[first as usize] += run_wins * signs[0];
            if let Some(param) = shared {
                levels[param] += run_wins;
            }
        }
        if let Some(tie) = design.tie {
            self.wins[tie] = all_ties;
        }
    }

    #[inline(always)]
    pub fn games(&self, cell: usize) -> Lanes {
        match &self.games {
            LaneGames::Few(games) => Lanes::widened(&games[cell]),
            LaneGames::Any(games) => Lanes::widened(&games[cell]),
        }
    }

    /// For each level's parameter, whether it has any games in each lane.
    pub fn played_levels(&self, design: &Design) -> Vec<[bool; WIDTH]> {
        // A byte for each lane, which is 0 until it has a game.
        let mut marks = vec![0; design.first_number];
        for (cell, slots) in design.slots.chunks_exact(design.signs.len()).enumerate() {
            let own = u64::from_le_bytes(match &self.games {
                LaneGames::Few(games) => games[cell],
                LaneGames::Any(games) => games[cell].map(|games| u8::from(games > 0.0)),
            });
            slots.iter().for_each(|&param| marks[param as usize] |= own);
        }
        marks.into_iter().map(|marks: u64| marks.to_le_bytes().map(|mark| mark > 0)).collect()
    }
}
