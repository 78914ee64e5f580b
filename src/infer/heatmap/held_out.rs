//! What the other squares predict for a square: one refit without each.

use crate::error::Result;
use crate::infer::refitting::{Samples, refit_all};
use crate::model::{Fitted, Refit};
use crate::solve::lanes::{Batch, Lanes, WIDTH};
use crate::solve::{Counts, Design, chances};

/// A square's cells, each with 1, or with −1 if the row's player was side B there.
pub type Members = Vec<(usize, f64)>;

struct Without<'a> {
    fit: &'a Fitted,
    squares: Vec<&'a Members>,
    square_of: Vec<usize>,
}

impl Samples for Without<'_> {
    fn counts(&self, number: usize) -> Counts {
        let mut counts = self.fit.counts.clone();
        for &(cell, _) in self.squares[number] {
            counts.clear(cell);
        }
        counts
    }

    fn fill(&self, design: &Design, batch: &mut Batch, first: usize) {
        let counts = &self.fit.counts;
        batch.fill(
            design,
            #[inline(always)]
            |cell| {
                let mut kept = Lanes::splat(1.0);
                if (first..first + WIDTH).contains(&self.square_of[cell]) {
                    kept.0[self.square_of[cell] - first] = 0.0;
                }
                (kept * counts.wins[cell], kept * (counts.wins[cell] + counts.losses[cell]))
            },
        );
    }
}

/// The mean safety that a refit gives some cells, if it determines them all.
fn predicted(fit: &Fitted, refit: &Refit, members: &Members) -> Option<f64> {
    let design = fit.design();
    let determined = refit.determined(design);
    let tau = design.tie.map(|tie| refit.theta[tie]);
    let mut safe = 0.0;
    let mut games = 0.0;
    for &(cell, sign) in members {
        if !determined(cell) {
            return None;
        }
        let [win, tie, _] = chances(sign * design.eta(cell, &refit.theta), tau);
        safe += fit.counts.games(cell) * (win + tie / 2.0);
        games += fit.counts.games(cell);
    }
    Some(safe / games)
}

pub fn held_out(fit: &Fitted, squares: Vec<&Members>) -> Result<Vec<Option<f64>>> {
    let mut square_of = vec![usize::MAX; fit.design().cells];
    for (number, members) in squares.iter().enumerate() {
        for &(cell, _) in *members {
            square_of[cell] = number;
        }
    }
    let without = Without { fit, squares, square_of };
    refit_all(fit, &without, without.squares.len(), fit.model.method, |number, refit, _| {
        predicted(fit, &refit?, without.squares[number])
    })
}
