//! Predicted against actual safety for each pair of levels of two terms.

use std::collections::BTreeMap;

use rayon::prelude::*;

use crate::error::{Error, Result};
use crate::infer::Interval;
use crate::infer::Intervals;
use crate::infer::intervals::profile;
use crate::infer::refitting::{Samples, refit_all};
use crate::infer::residuals::Residuals;
use crate::limits;
use crate::model::{Fitted, ReferenceGrid};
use crate::scale::sigmoid;
use crate::solve::lanes::{Batch, Lanes, WIDTH};
use crate::solve::{Counts, Design, Sparse, chances, dot};
use crate::words::{count, quoted};

#[derive(Clone, Debug, Default)]
pub struct Square {
    pub row: usize,
    pub column: usize,
    /// Without sampling weights.
    pub games: f64,
    pub safe: f64,
    pub actual: Option<f64>,
    pub predicted: Option<f64>,
    pub limits: Option<(f64, f64)>,
    pub held_out: Option<f64>,
    pub z: Option<f64>,
    pub exact: bool,
}

impl Square {
    /// The same games as the other player saw them.
    fn mirrored(&self) -> Self {
        let other = |share: Option<f64>| share.map(|share| 1.0 - share);
        Self {
            row: self.column,
            column: self.row,
            safe: self.games - self.safe,
            actual: other(self.actual),
            predicted: other(self.predicted),
            limits: self.limits.map(|(lower, upper)| (1.0 - upper, 1.0 - lower)),
            held_out: other(self.held_out),
            z: self.z.map(|z| -z),
            ..*self
        }
    }
}

/// A square's cells, each with 1, or with −1 if the row's player was side B there.
type Members = Vec<(usize, f64)>;

/// A weighted mean of safeties, with its gradient in θ.
struct Mean<'a> {
    fit: &'a Fitted,
    /// The mean, and its complement summed on its own so that it keeps its digits.
    shares: [f64; 2],
    gradient: Vec<f64>,
}

impl<'a> Mean<'a> {
    fn new(fit: &'a Fitted) -> Self {
        Self { fit, shares: [0.0; 2], gradient: vec![0.0; fit.design().params] }
    }

    fn add(&mut self, weight: f64, eta: f64, row: &[(usize, f64)], sign: f64) {
        let [safety, in_eta, in_tau] = self.fit.safety(sign * eta);
        self.shares[0] += weight * safety;
        self.shares[1] += weight * self.fit.safety(-sign * eta)[0];
        row.iter().for_each(|&(param, x)| self.gradient[param] += weight * in_eta * sign * x);
        self.fit.design().tie.iter().for_each(|&tie| self.gradient[tie] += weight * in_tau);
    }

    /// Limits by the delta method on the logit of the mean.
    fn limits(&self, intervals: &Intervals) -> Result<Option<(f64, f64)>> {
        let [safe, unsafe_] = self.shares;
        if safe * unsafe_ < 1e-300 {
            return Ok(None);
        }
        let a: Vec<f64> = self.gradient.iter().map(|g| g / (safe * unsafe_)).collect();
        let offset = (safe / unsafe_).ln() - dot(&a, &self.fit.point.theta);
        Ok(intervals
            .of_combination(&a)?
            .map(|bound| (sigmoid(offset + bound.lower), sigmoid(offset + bound.upper))))
    }
}

/// The safety of one design row, with its limits.
pub fn predict(intervals: &Intervals, row: &Sparse) -> Result<(f64, Option<(f64, f64)>)> {
    let fit = &*intervals.fit.inner;
    let mut mean = Mean::new(fit);
    mean.add(1.0, row.iter().map(|&(param, x)| x * fit.point.theta[param]).sum(), row, 1.0);
    Ok((mean.shares[0], mean.limits(intervals)?))
}

struct Without<'a> {
    fit: &'a Fitted,
    squares: Vec<&'a Members>,
    square_of: Vec<usize>,
}

impl Samples for Without<'_> {
    fn counts(&self, number: usize) -> Counts {
        let mut counts = self.fit.counts.clone();
        self.squares[number].iter().for_each(|&(cell, _)| counts.clear(cell));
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

fn held_out(fit: &Fitted, squares: Vec<&Members>) -> Result<Vec<Option<f64>>> {
    let design = fit.design();
    let mut square_of = vec![usize::MAX; design.cells];
    for (number, members) in squares.iter().enumerate() {
        members.iter().for_each(|&(cell, _)| square_of[cell] = number);
    }
    let without = Without { fit, squares, square_of };
    refit_all(fit, &without, without.squares.len(), fit.model.method, |number, refit, _| {
        let (refit, members) = (refit?, without.squares[number]);
        let (mut safe, mut games) = (0.0, 0.0);
        let determined = refit.determined(design);
        for &(cell, sign) in members {
            determined(cell).then_some(())?;
            let [win, tie, _] = chances(
                sign * design.eta(cell, &refit.theta),
                design.tie.map(|tie| refit.theta[tie]),
            );
            safe += fit.counts.games(cell) * (win + tie / 2.0);
            games += fit.counts.games(cell);
        }
        Some(safe / games)
    })
}

fn played(intervals: &Intervals, members: &Members, residuals: &Residuals) -> Result<Square> {
    let fit = &*intervals.fit.inner;
    let total: f64 = members.iter().map(|&(cell, _)| fit.counts.games(cell)).sum();
    let (mut mean, mut square, mut actual) = (Mean::new(fit), Square::default(), 0.0);
    for &(cell, sign) in members {
        mean.add(
            fit.counts.games(cell) / total,
            fit.point.eta[cell],
            &fit.design().row(cell),
            sign,
        );
        for tally in &residuals.tallies[cell] {
            let safe = tally.count * (0.5 + sign * (tally.share - 0.5));
            (square.games, square.safe) = (square.games + tally.count, square.safe + safe);
            actual += safe * fit.weight(tally);
        }
    }
    let (z, limits) = (residuals.z(members), mean.limits(intervals)?);
    Ok(Square {
        actual: Some(actual / total),
        predicted: Some(mean.shares[0]),
        limits,
        z,
        exact: z.is_none(),
        ..square
    })
}

fn unplayed(
    intervals: &Intervals,
    mix: &ReferenceGrid,
    levels: [usize; 2],
    pairwise: bool,
) -> Result<Square> {
    let mut mean = Mean::new(&intervals.fit.inner);
    // In a pool, each player takes side A half of the time.
    let orders = [(levels, 1.0), ([levels[1], levels[0]], -1.0)];
    let orders = &orders[..1 + usize::from(pairwise)];
    for (levels, sign) in orders {
        if mix
            .visit(levels, |weight, eta, row| {
                mean.add(weight / orders.len() as f64, eta, row, *sign)
            })
            .is_none()
        {
            return Ok(Square::default());
        }
    }
    Ok(Square {
        predicted: Some(mean.shares[0]),
        limits: mean.limits(intervals)?,
        ..Square::default()
    })
}

/// Every square of two terms. One pair term given twice means player against player.
pub fn squares(intervals: &Intervals, rows: usize, columns: usize) -> Result<Vec<Square>> {
    let fit = &*intervals.fit.inner;
    let (down, across, pairwise) = (&fit.terms[rows], &fit.terms[columns], rows == columns);
    let size = down.labels.len() * across.labels.len();
    if size > limits::HEATMAP_CELLS {
        let (cells, limit) = (count(size, "cell"), count(limits::HEATMAP_CELLS, "cell"));
        return Err(Error::input(format!(
            "{} against {} makes {cells}, and the limit is {limit}",
            quoted(down.name()),
            quoted(across.name())
        ))
        .remedy(
            "choose smaller terms with --rows and --columns, or narrow the table with --where",
        ));
    }
    if intervals.kind == Interval::Profile {
        profile::check_size(fit, size)?;
    }
    let mut members: BTreeMap<[usize; 2], Members> = BTreeMap::new();
    for cell in (0..fit.cells.len()).filter(|&cell| fit.counts.games(cell) > 0.0) {
        let (a, b) =
            (down.seats[0][cell] as usize, across.seats[usize::from(pairwise)][cell] as usize);
        let (levels, sign) = if pairwise && a > b { ([b, a], -1.0) } else { ([a, b], 1.0) };
        members.entry(levels).or_default().push((cell, sign));
    }

    let grid = (0..down.labels.len()).flat_map(|a| (0..across.labels.len()).map(move |b| [a, b]));
    let grid: Vec<[usize; 2]> = grid.filter(|[a, b]| !pairwise || a < b).collect();
    let (mix, residuals) = (
        ReferenceGrid::new(fit, &[(rows, 0), (columns, usize::from(pairwise))], true),
        Residuals::new(fit),
    );
    let square = |levels: &[usize; 2]| {
        crate::interrupt::check()?;
        let square = match members.get(levels) {
            Some(members) => played(intervals, members, &residuals)?,
            None => unplayed(intervals, &mix, *levels, pairwise)?,
        };
        Ok(Square { row: levels[0], column: levels[1], ..square })
    };
    let mut squares: Vec<Square> = grid.par_iter().map(square).collect::<Result<_>>()?;
    let open: Vec<&mut Square> = squares.iter_mut().filter(|square| square.z.is_some()).collect();
    let found =
        held_out(fit, open.iter().map(|square| &members[&[square.row, square.column]]).collect())?;
    open.into_iter().zip(found).for_each(|(square, held_out)| square.held_out = held_out);
    if pairwise {
        squares.extend(squares.iter().map(Square::mirrored).collect::<Vec<_>>());
    }
    Ok(squares)
}
