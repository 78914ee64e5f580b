//! Firth's binomial refits in lanes. While the leverages h are held still, his score is the plain
//! one of a table with h/2 more wins and h/2 more losses in each cell. So the kernel solves that
//! table, the leverages are found afresh at its solution, and so on until the solution stays put.
//! Leverages hardly depend on θ, so that takes few rounds.

use super::batch::{Batch, CellGames};
use super::kernel::Solver;
use super::leverages::of_lanes;
use super::vector::{Lanes, WIDTH};
use crate::solve::counts::Counts;
use crate::solve::vectors::{difference, largest};

/// A round that moves no parameter further than this, in logits, is the last.
const TOLERANCE: f64 = 2e-5;
/// Each round must shrink the move by this factor, so that all later ones add up to under 0.01 Elo.
const CONTRACTION: f64 = 0.6;

/// A refit that is under way.
struct Lane<'a> {
    counts: &'a Counts,
    theta: Vec<f64>,
    leverages: Vec<f64>,
    /// How far the last round with the lane's own leverages moved it.
    last_move: Option<f64>,
}

impl Solver<'_> {
    fn round(&self, batch: &mut Batch, lanes: &[Option<Lane>; WIDTH]) -> [Option<Vec<f64>>; WIDTH] {
        batch.fill(
            self.design,
            #[inline(always)]
            |cell| {
                let mut wins = Lanes::default();
                let mut games = Lanes::default();
                for (place, lane) in lanes.iter().enumerate() {
                    if let Some(Lane { counts, leverages, .. }) = lane {
                        wins.0[place] = counts.wins[cell] + leverages[cell] / 2.0;
                        games.0[place] = counts.wins[cell] + counts.losses[cell] + leverages[cell];
                    }
                }
                CellGames { wins, games, ..CellGames::default() }
            },
        );
        let from = lanes.each_ref().map(|lane| lane.as_ref().map(|lane| &lane.theta[..]));
        self.solve_from(batch, from, TOLERANCE)
    }

    /// Firth's estimate for each of the counts that converges. They must have the full data's
    /// rank, and the start no tilt. The full data's `leverages` are the first guess.
    pub fn solve_firth(
        &self,
        counts: [Option<&Counts>; WIDTH],
        leverages: &[f64],
    ) -> [Option<Vec<f64>>; WIDTH] {
        let begin = |counts| Lane {
            counts,
            theta: self.start.theta.clone(),
            leverages: leverages.to_vec(),
            last_move: None,
        };
        let mut lanes = counts.map(|counts| counts.map(begin));
        let mut batch = Batch::new(self.design, false);
        let mut solved: [Option<Vec<f64>>; WIDTH] = Default::default();
        while lanes.iter().any(Option::is_some) {
            for (place, theta) in self.round(&mut batch, &lanes).into_iter().enumerate() {
                let Some((lane, theta)) = lanes[place].take().zip(theta) else { continue };
                let moved = largest(&difference(&theta, &lane.theta));
                match lane.last_move {
                    // The first round's move says nothing of how the rounds close in.
                    None => {
                        lanes[place] = Some(Lane { theta, last_move: Some(f64::INFINITY), ..lane })
                    }
                    Some(_) if moved < TOLERANCE => solved[place] = Some(theta),
                    Some(last) if moved <= CONTRACTION * last => {
                        lanes[place] = Some(Lane { theta, last_move: Some(moved), ..lane });
                    }
                    Some(_) => {}
                }
            }
            let open = lanes
                .each_ref()
                .map(|lane| lane.as_ref().map(|lane| (lane.counts, &lane.theta[..])));
            let fresh = of_lanes(self.design, self.prior, &self.start.factor.pinned, open);
            for (lane, leverages) in lanes.iter_mut().zip(fresh) {
                *lane =
                    lane.take().zip(leverages).map(|(lane, leverages)| Lane { leverages, ..lane });
            }
        }
        solved
    }
}
