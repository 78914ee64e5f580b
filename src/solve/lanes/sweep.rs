//! One pass over the cells, which sums what each lane's θ expects of them.
//!
//! A cell's odds are a product of per-level exponentials. In Davidson's model they are their square
//! roots, and a cell's share is the chance of a win and half that of a tie.

use super::batch::{LaneBatch, shared_param};
use super::vector::{Lanes, add_multiples};
use crate::solve::design::Design;
use crate::solve::parallel::map_cells;
use crate::solve::vectors::dot;

pub struct Sweep<'a> {
    design: &'a Design,
    /// See [`shared_param`].
    shared: Option<usize>,
    /// The full data's slopes, what they multiply each cell's odds by, and each covariate's
    /// largest magnitude.
    slopes: &'a [f64],
    slope_odds: Vec<f64>,
    reaches: Vec<f64>,
}

/// How many slots and covariates a cell has. Where these are constants, the loops over them are unrolled.
#[derive(Clone, Copy)]
struct Slots {
    all: usize,
    shared: usize,
    numeric: usize,
}

fn exponent(design: &Design) -> f64 {
    if design.tie.is_some() { 0.5 } else { 1.0 }
}

impl<'a> Sweep<'a> {
    pub fn new(design: &'a Design, start: &'a [f64]) -> Self {
        let slopes = &start[design.first_number..][..design.numeric];
        let odds = |cell| {
            (exponent(design) * dot(slopes, design.numbers_of(cell))).clamp(-700.0, 700.0).exp()
        };
        let reach = |q| {
            design
                .numbers
                .iter()
                .skip(q)
                .step_by(design.numeric)
                .fold(0.0, |most, x| x.abs().max(most))
        };
        Self {
            design,
            shared: shared_param(design),
            slopes,
            slope_odds: map_cells(if design.numeric > 0 { design.cells } else { 0 }, odds),
            reaches: (0..design.numeric).map(reach).collect(),
        }
    }

    /// Subtracts Xᵀ(games · share) from `gradient`, and sums the block's curvature into `diagonal`.
    /// `room` is memory to work in, which is worth keeping between passes.
    #[inline(always)]
    pub fn run(
        &self,
        batch: &LaneBatch,
        theta: &[Lanes],
        gradient: &mut [Lanes],
        diagonal: &mut [Lanes],
        room: &mut Vec<Lanes>,
    ) {
        let Design { ref signs, numeric, tie, .. } = *self.design;
        let sums = (gradient, diagonal, room);
        let shared = usize::from(self.shared.is_some());
        let pool = |numeric| Slots { all: 2, shared: 0, numeric };
        match (Slots { all: signs.len(), shared, numeric }) {
            slots if tie.is_some() => self.over_cells::<true>(slots, batch, theta, sums),
            Slots { all: 2, shared: 0, numeric } => match numeric {
                0 => self.over_cells::<false>(pool(0), batch, theta, sums),
                1 => self.over_cells::<false>(pool(1), batch, theta, sums),
                // As many as the style controls of a chatbot arena.
                4 => self.over_cells::<false>(pool(4), batch, theta, sums),
                _ => self.over_cells::<false>(pool(numeric), batch, theta, sums),
            },
            Slots { shared: 1, numeric: 0, .. } => self.design.unrolled(
                #[inline(always)]
                |all| {
                    self.over_cells::<false>(
                        Slots { all, shared: 1, numeric: 0 },
                        batch,
                        theta,
                        sums,
                    )
                },
            ),
            slots => self.over_cells::<false>(slots, batch, theta, sums),
        }
    }

    /// How far each lane's slopes are from the full data's, and whether no cell's η is far for it.
    #[inline(always)]
    fn slope_changes(&self, theta: &[Lanes]) -> (Vec<Lanes>, bool) {
        let mut changes = Vec::new();
        let mut furthest = Lanes::default();
        for ((&own, &start), &reach) in
            theta[self.design.first_number..].iter().zip(self.slopes).zip(&self.reaches)
        {
            let change = (own - Lanes::splat(start)) * exponent(self.design);
            furthest += change.map(f64::abs) * reach;
            changes.push(change);
        }
        (changes, furthest.0.iter().all(|&change| change <= Lanes::NEAR_ZERO))
    }

    #[inline(always)]
    fn over_cells<const TIES: bool>(
        &self,
        Slots { all, shared, numeric }: Slots,
        batch: &LaneBatch,
        theta: &[Lanes],
        (gradient, diagonal, room): (&mut [Lanes], &mut [Lanes], &mut Vec<Lanes>),
    ) {
        let design = self.design;
        let one = Lanes::splat(1.0);
        let levels = design.first_number;
        // A level has two entries in `powers` and `expected`: one to add, and one to subtract.
        let offsets: Vec<usize> =
            design.signs.iter().map(|&sign| if sign > 0.0 { 0 } else { levels }).collect();
        let offsets = &offsets[..all];
        let inner = 1..all - shared;
        room.resize(4 * levels, one);
        let (powers, expected) = room.split_at_mut(2 * levels);
        let expected = &mut expected[..powers.len()];
        expected.fill(Lanes::default());
        for (param, theta) in theta[..levels].iter().enumerate() {
            powers[param] = (*theta * exponent(design)).exp();
            powers[levels + param] = one / powers[param];
        }
        let tie_odds = design.tie.map_or(one, |tie| theta[tie].exp());
        let (changes, is_near) = self.slope_changes(theta);
        let mut expected_ties = Lanes::default();
        let mut expected_slopes = vec![Lanes::default(); numeric];
        let (changes, all_numbers, slope_odds) =
            (&changes[..numeric], &design.numbers[..], &self.slope_odds[..]);
        let mut cell = 0;
        // Cells with the same first slot lie together, so its sums stay in registers.
        while cell < design.cells {
            let first = design.slots_of(cell)[0];
            let lead = powers[first as usize + offsets[0]]
                * self.shared.map_or(one, |param| powers[param]);
            let mut run_wins = Lanes::default();
            let mut run_variance = Lanes::default();
            for slots in design.slots[cell * all..].chunks_exact(all) {
                if slots[0] != first {
                    break;
                }
                let others = || slots[inner.clone()].iter().zip(&offsets[inner.clone()]);
                let mut odds = lead;
                for (&param, &offset) in others() {
                    odds = odds * powers[param as usize + offset];
                }
                let numbers =
                    if numeric > 0 { &all_numbers[cell * numeric..][..numeric] } else { &[] };
                if let Some((&first, numbers)) = numbers.split_first() {
                    let mut eta = changes[0] * first;
                    for (change, &value) in changes[1..].iter().zip(numbers) {
                        eta += *change * value;
                    }
                    odds = odds
                        * slope_odds[cell]
                        * if is_near { eta.exp_near_zero() } else { eta.exp() };
                }
                let games = batch.games(cell);
                let wins = if TIES {
                    let loss = one / (one + odds * (odds + tie_odds));
                    let win = odds * odds * loss;
                    let tie = odds * tie_odds * loss;
                    expected_ties += games * tie;
                    run_variance += games * (win * loss + tie * (win + loss) * 0.25);
                    games * (win + tie * 0.5)
                } else {
                    let loss = one / (one + odds);
                    let wins = games * odds * loss;
                    run_variance += wins * loss;
                    wins
                };
                run_wins += wins;
                for (&param, &offset) in others() {
                    expected[param as usize + offset] += wins;
                }
                add_multiples(&mut expected_slopes[..numeric], wins, numbers);
                cell += 1;
            }
            expected[first as usize + offsets[0]] += run_wins;
            if let Some(param) = self.shared {
                expected[param] += run_wins;
            }
            if let Some(curvature) = diagonal.get_mut(first as usize) {
                *curvature += run_variance;
            }
        }
        for (gradient, expected) in gradient[levels..].iter_mut().zip(expected_slopes) {
            *gradient -= expected;
        }
        if let Some(tie) = design.tie {
            gradient[tie] -= expected_ties;
        }
        for (param, gradient) in gradient[..levels].iter_mut().enumerate() {
            *gradient -= expected[param] - expected[levels + param];
        }
    }
}
