//! The sparse design, and the outcomes that it is fitted to.
//!
//! ```text
//! η_c = x_cᵀθ = Σ_slot sign_slot · θ[slots_c,slot] + Σ_q numbers_c,q · θ[first_number + q]
//! ```
//!
//! Every row has the same number of ±1 entries, so it is stored as that many slots, each holding
//! a parameter's number.
//!
//! Parameters `0..block` belong to slot 0 alone, so their part of the information is diagonal.
//! The others are called dense.

use super::parallel::{RUN, filled, in_runs, sum_in_parts};
use super::vectors::{Sparse, add_scaled, dot};

#[derive(Clone, Debug, Default)]
pub struct Design {
    pub cells: usize,
    pub params: usize,
    pub block: usize,
    pub signs: Vec<f64>,
    pub slots: Vec<u32>,
    pub first_number: usize,
    pub numeric: usize,
    pub numbers: Vec<f64>,
    /// The logarithm of Davidson's tie parameter, which comes last.
    pub tie: Option<usize>,
    /// For each block parameter, its cells.
    pub(super) members: Lists,
    /// For each block parameter, the dense parameters that share a cell with it, less `block`.
    pub(super) border: Lists,
}

/// Lists of numbers laid end to end.
#[derive(Clone, Debug, Default)]
pub struct Lists {
    starts: Vec<usize>,
    pub items: Vec<u32>,
}

impl Lists {
    pub fn range(&self, list: usize) -> std::ops::Range<usize> {
        self.starts[list]..self.starts[list + 1]
    }

    pub fn get(&self, list: usize) -> &[u32] {
        &self.items[self.range(list)]
    }

    /// Values that are laid out as the items are, list by list.
    pub fn divided<'a>(&self, mut values: &'a mut [f64]) -> Vec<&'a mut [f64]> {
        let lengths = self.starts.array_windows().map(|[start, end]| end - start);
        lengths.filter_map(|length| values.split_off_mut(..length)).collect()
    }
}

impl Design {
    /// Indexes the block. Call it once the public fields are set.
    pub fn indexed(mut self) -> Self {
        self.members = self.block_members();
        self.border = self.block_border();
        self
    }

    /// A counting sort of the cells by their block parameter.
    fn block_members(&self) -> Lists {
        let owner = |cell: usize| self.slots_of(cell)[0] as usize;
        let cells = if self.block == 0 { 0 } else { self.cells };
        let mut starts = vec![0; self.block + 1];
        for cell in 0..cells {
            starts[owner(cell) + 1] += 1;
        }
        for j in 0..self.block {
            starts[j + 1] += starts[j];
        }
        let mut next = starts.clone();
        let mut items = filled(0, cells);
        for cell in 0..cells {
            items[next[owner(cell)]] = cell as u32;
            next[owner(cell)] += 1;
        }
        Lists { starts, items }
    }

    fn block_border(&self) -> Lists {
        let most = self.slots.len().min(self.block * self.dense());
        let mut border = Lists { starts: vec![0], items: Vec::with_capacity(most) };
        // A bit for each dense parameter, from which they come out in order.
        let mut seen = vec![0u64; self.dense().div_ceil(64)];
        for j in 0..self.block {
            for &cell in self.members.get(j) {
                for &param in &self.slots_of(cell as usize)[1..] {
                    let i = param as usize - self.block;
                    seen[i / 64] |= 1 << (i % 64);
                }
            }
            for (first, bits) in (0..).step_by(64).zip(&mut seen) {
                while *bits != 0 {
                    border.items.push(first + bits.trailing_zeros());
                    *bits &= *bits - 1;
                }
            }
            border.items.extend((self.first_number - self.block..self.dense()).map(|i| i as u32));
            border.starts.push(border.items.len());
        }
        border
    }

    /// The design of some of the cells, with the same parameters.
    pub fn subset(&self, cells: &[usize]) -> Self {
        let subset = Self {
            cells: cells.len(),
            signs: self.signs.clone(),
            slots: cells.iter().flat_map(|&cell| self.slots_of(cell)).copied().collect(),
            numbers: cells.iter().flat_map(|&cell| self.numbers_of(cell)).copied().collect(),
            members: Lists::default(),
            border: Lists::default(),
            ..*self
        };
        subset.indexed()
    }

    /// Whether it is one pool of players, with at most a tie parameter besides.
    pub fn is_pool(&self) -> bool {
        self.signs == [1.0, -1.0] && self.numeric == 0 && self.block == 0
    }

    pub fn dense(&self) -> usize {
        self.params - self.block
    }

    #[inline]
    pub fn slots_of(&self, cell: usize) -> &[u32] {
        &self.slots[cell * self.signs.len()..][..self.signs.len()]
    }

    #[inline]
    pub fn numbers_of(&self, cell: usize) -> &[f64] {
        &self.numbers[cell * self.numeric..][..self.numeric]
    }

    /// Gives `pass` the number of slots. For the usual numbers it is compiled with that as a
    /// constant, which unrolls its loops over them. Mark it `#[inline(always)]`.
    #[inline(always)]
    pub fn unrolled<T>(&self, pass: impl FnOnce(usize) -> T) -> T {
        match self.signs.len() {
            2 => pass(2),
            3 => pass(3),
            4 => pass(4),
            6 => pass(6),
            slots => pass(slots),
        }
    }

    /// As [`Self::unrolled`], for the number of covariates. With none, `pass` is not called.
    #[inline(always)]
    pub(super) fn unrolled_numbers(&self, pass: impl FnOnce(usize)) {
        match self.numeric {
            0 => {}
            1 => pass(1),
            2 => pass(2),
            3 => pass(3),
            4 => pass(4),
            numeric => pass(numeric),
        }
    }

    /// Visits the entries of x_c. A parameter that sits on both sides is visited twice.
    #[inline(always)]
    pub fn entries(&self, cell: usize, mut visit: impl FnMut(usize, f64)) {
        self.unrolled(
            #[inline(always)]
            |slots| {
                let params = &self.slots[cell * slots..][..slots];
                for (&param, &sign) in params.iter().zip(&self.signs[..slots]) {
                    visit(param as usize, sign);
                }
            },
        );
        for q in 0..self.numeric {
            visit(self.first_number + q, self.numbers[cell * self.numeric + q]);
        }
    }

    pub fn row(&self, cell: usize) -> Sparse {
        let mut row = Sparse::new();
        self.entries(cell, |param, value| row.push((param, value)));
        row
    }

    #[inline(always)]
    pub fn eta(&self, cell: usize, theta: &[f64]) -> f64 {
        let mut eta = 0.0;
        self.entries(cell, |param, value| eta += value * theta[param]);
        eta
    }

    /// About how many steps a pass over the cells takes.
    pub fn work(&self) -> usize {
        self.slots.len() + self.numbers.len()
    }

    /// Xθ for the cells from `first` on.
    pub(super) fn fill_etas(&self, theta: &[f64], first: usize, etas: &mut [f64]) {
        self.unrolled(
            #[inline(always)]
            |slots| {
                let signs = &self.signs[..slots];
                let rows = self.slots[first * slots..].chunks_exact(slots);
                for (eta, params) in etas.iter_mut().zip(rows) {
                    let entries = params.iter().zip(signs);
                    *eta = entries.map(|(&param, sign)| sign * theta[param as usize]).sum();
                }
            },
        );
        self.unrolled_numbers(
            #[inline(always)]
            |numeric| {
                let slopes = &theta[self.first_number..][..numeric];
                let rows = self.numbers[first * numeric..].chunks_exact(numeric);
                for (eta, numbers) in etas.iter_mut().zip(rows) {
                    *eta += dot(slopes, numbers);
                }
            },
        );
    }

    /// Adds Xᵀr for the cells from `first` on to two sums. Neighbours share parameters, so they
    /// take the sums in turn, and neither waits for the other's addition.
    fn add_rows(&self, first: usize, r: &[f64], sums: &mut [f64]) {
        let (mut sum, mut other) = sums.split_at_mut(self.params);
        self.unrolled(
            #[inline(always)]
            |slots| {
                let signs = &self.signs[..slots];
                for (r, params) in r.iter().zip(self.slots[first * slots..].chunks_exact(slots)) {
                    for (&param, sign) in params.iter().zip(signs) {
                        sum[param as usize] += r * sign;
                    }
                    std::mem::swap(&mut sum, &mut other);
                }
            },
        );
        self.unrolled_numbers(
            #[inline(always)]
            |numeric| {
                let sum = &mut sum[self.first_number..][..numeric];
                let rows = self.numbers[first * numeric..].chunks_exact(numeric);
                for (&r, numbers) in r.iter().zip(rows) {
                    add_scaled(sum, r, numbers);
                }
            },
        );
    }

    /// Xθ
    pub fn times(&self, theta: &[f64]) -> Vec<f64> {
        let mut etas = filled(0.0, self.cells);
        in_runs(&mut etas, |first, etas| self.fill_etas(theta, first, etas));
        etas
    }

    /// Xᵀr
    pub fn transposed(&self, r: impl Fn(usize) -> f64 + Sync) -> Vec<f64> {
        self.transposed_runs(|first, run| {
            for (value, cell) in run.iter_mut().zip(first..) {
                *value = r(cell);
            }
        })
    }

    /// Xᵀr, where `fill` is given the first cell of each run, and room for the run's r.
    pub(super) fn transposed_runs(&self, fill: impl Fn(usize, &mut [f64]) + Sync) -> Vec<f64> {
        let sums = sum_in_parts(self.cells, self.work(), 2 * self.params, |cells, sums| {
            let mut room = [0.0; RUN];
            for first in cells.clone().step_by(RUN) {
                let run = &mut room[..RUN.min(cells.end - first)];
                fill(first, run);
                self.add_rows(first, run, sums);
            }
        });
        sums.iter().zip(&sums[self.params..]).map(|(sum, other)| sum + other).collect()
    }
}

/// Blue's wins and losses in each cell. `ties` is empty unless they are modelled.
#[derive(Clone, Debug, Default)]
pub struct Counts {
    pub wins: Vec<f64>,
    pub losses: Vec<f64>,
    pub ties: Vec<f64>,
}

impl Counts {
    #[inline]
    pub fn is_played(&self, cell: usize) -> bool {
        self.games(cell) > 0.0
    }

    /// The cells that have games. No other cell may reach a statistic.
    pub fn played(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.wins.len()).filter(|&cell| self.is_played(cell))
    }

    pub fn zeros(cells: usize, with_ties: bool) -> Self {
        let ties = filled(0.0, if with_ties { cells } else { 0 });
        Self { wins: filled(0.0, cells), losses: filled(0.0, cells), ties }
    }

    /// Adds `count` games in which blue took `share`.
    #[inline]
    pub fn add(&mut self, cell: usize, share: f64, count: f64) {
        if share == 0.5 && !self.ties.is_empty() {
            self.ties[cell] += count;
        } else {
            self.wins[cell] += share * count;
            self.losses[cell] += (1.0 - share) * count;
        }
    }

    /// Wins, ties and losses.
    #[inline]
    pub fn outcomes(&self, cell: usize) -> [f64; 3] {
        [self.wins[cell], self.ties.get(cell).copied().unwrap_or(0.0), self.losses[cell]]
    }

    #[inline]
    pub fn games(&self, cell: usize) -> f64 {
        self.outcomes(cell).iter().sum()
    }

    /// Blue's wins, with a tie as half.
    #[inline]
    pub fn points(&self, cell: usize) -> f64 {
        let [wins, ties, _] = self.outcomes(cell);
        wins + ties / 2.0
    }

    pub fn total(&self) -> f64 {
        (0..self.wins.len()).map(|cell| self.games(cell)).sum()
    }

    pub fn clear(&mut self, cell: usize) {
        self.wins[cell] = 0.0;
        self.losses[cell] = 0.0;
        if let Some(ties) = self.ties.get_mut(cell) {
            *ties = 0.0;
        }
    }
}
