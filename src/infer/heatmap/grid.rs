//! The result of `heatmap`: every square of two terms, with its games and what the model says of
//! them.

use rayon::prelude::*;

use super::axis::Axis;
use super::held_out::{Members, held_out};
use super::options::{Heatmap, Purpose, Quantity, SquareParts};
use crate::data::Side;
use crate::infer::estimand::{Estimand, MeanSafety};
use crate::infer::intervals::{Estimate, Intervals, Limits};
use crate::infer::residuals::Residuals;
use crate::infer::summary::{Basis, pooled_budgets};
use crate::message::topics::inference::InferenceNote;
use crate::message::{Error, Note, Result};
use crate::model::{Fitted, ReferenceGrid};
use crate::progress::Stage;
use crate::scale::Scale;
use crate::solve::lanes::WIDTH;

pub struct SafetyGrid {
    pub rows: Axis,
    pub columns: Axis,
    /// Row by row. A player has no square against itself.
    pub squares: Vec<Option<Square>>,
    /// Whether it sets the players of one pool against each other.
    pub pairwise: bool,
    /// Whether a prediction depends on more than its row and its column.
    pub has_conditions: bool,
    /// The one quantity that was asked for, if any.
    pub matrix: Option<Quantity>,
    pub purpose: Purpose,
    pub basis: Basis,
}

impl SafetyGrid {
    pub fn new(intervals: &Intervals, options: &Heatmap) -> Result<Self> {
        intervals.fit.inner.cells.refuse_reviews("heatmap")?;
        let fit = &*intervals.fit.inner;
        let matrix = options.quantity()?;
        let [rows, columns] = options.axes(fit)?;
        let pairwise = rows.side == Side::Both;
        let wanted = options.wanted()?;
        let members = members(fit, [&rows, &columns], options.within.as_deref());
        let predicts_unplayed = wanted.prediction
            && options.within.is_none()
            && rows.is_made_of_terms(fit)
            && columns.is_made_of_terms(fit);
        let squares = squares(intervals, [&rows, &columns], &members, wanted, predicts_unplayed)?;
        let mut basis = Basis::new(intervals, Scale::default());
        if options.within.is_none() {
            basis.pooled_budgets = pooled_budgets(fit, &[&rows.term, &columns.term]);
        }
        let open = squares.iter().flatten().filter(|square| square.predicted.is_none()).count();
        if open > 0 && predicts_unplayed {
            basis.notes.push(InferenceNote::NotDetermined { predictions: open }.into());
        }
        basis.notes.extend(pooled_terms(fit, "rows", &rows, &members));
        basis.notes.extend(pooled_terms(fit, "columns", &columns, &members));
        let layout = &fit.cells.layout;
        let is_shown = |column| rows.columns.contains(&column) || columns.columns.contains(&column);
        let has_conditions =
            !layout.covariates.is_empty() || !(0..layout.columns.len()).all(is_shown);
        Ok(Self {
            rows,
            columns,
            squares,
            pairwise,
            has_conditions,
            matrix,
            purpose: options.purpose,
            basis,
        })
    }

    /// The matchups with this flag.
    pub fn count(&self, flag: SquareFit) -> usize {
        let squares = self.squares.iter().flatten().filter(|square| square.flag() == flag).count();
        // A pool's matchup has a square from either side.
        if self.pairwise { squares / 2 } else { squares }
    }
}

/// The played cells of each square, row by row. In a pool, the earlier level of a pair is the row.
fn members(
    fit: &Fitted,
    [rows, columns]: [&Axis; 2],
    within: Option<&[usize]>,
) -> Vec<Vec<(usize, f64)>> {
    let pairwise = rows.side == Side::Both;
    let width = columns.levels.len();
    let mut members = vec![Vec::new(); rows.levels.len() * width];
    let cells = within.map_or_else(|| (0..fit.cells.len()).collect(), <[usize]>::to_vec);
    for cell in cells.into_iter().filter(|&cell| fit.counts.is_played(cell)) {
        let row = rows.place(fit, cell, 0);
        let column = columns.place(fit, cell, usize::from(pairwise));
        if pairwise && row > column {
            members[column * width + row].push((cell, -1.0));
        } else {
            members[row * width + column].push((cell, 1.0));
        }
    }
    members
}

/// A note where a square holds several of the protocols, or attackers, that its axis seems to name.
fn pooled_terms(
    fit: &Fitted,
    flag: &'static str,
    axis: &Axis,
    members: &[Vec<(usize, f64)>],
) -> Option<Note> {
    if !matches!(axis.side, Side::Blue | Side::Red) {
        return None;
    }
    let is_pooled = |&column: &usize| {
        let value = |&(cell, _): &(usize, f64)| fit.cells.key(cell)[column];
        members.iter().any(|own| own.iter().any(|member| value(member) != value(&own[0])))
    };
    let layout = &fit.cells.layout;
    let pooled = layout.columns_of(axis.side).into_iter().filter(is_pooled);
    let terms: Vec<String> = pooled.map(|column| layout.columns[column].clone()).collect();
    (!terms.is_empty())
        .then(|| InferenceNote::TermsPooled { flag, term: axis.term.clone(), terms }.into())
}

/// Every square, row by row.
fn squares(
    intervals: &Intervals,
    [rows, columns]: [&Axis; 2],
    members: &[Vec<(usize, f64)>],
    wanted: SquareParts,
    predicts_unplayed: bool,
) -> Result<Vec<Option<Square>>> {
    let fit = &*intervals.fit.inner;
    let pairwise = rows.side == Side::Both;
    let width = columns.levels.len();
    let size = members.len();
    if wanted.limits {
        intervals.check_size(size)?;
    }
    let is_square = |square: usize| !pairwise || square / width < square % width;
    let has_unplayed = (0..size).any(|square| is_square(square) && members[square].is_empty());
    let mut chosen: Vec<(usize, usize)> = rows.terms.iter().map(|&term| (term, 0)).collect();
    chosen.extend(columns.terms.iter().map(|&term| (term, usize::from(pairwise))));
    let reference =
        (predicts_unplayed && has_unplayed).then(|| ReferenceGrid::new(fit, &chosen, true));
    let residuals = Residuals::new(fit);
    fit.point.factor.expect_many(fit.design(), size);
    let stage = Stage::new("predicting");
    let unpredicted = |place: usize| match &members[place][..] {
        [] => {
            let levels = [&rows.of_terms[place / width][..], &columns.of_terms[place % width]];
            let mean = |reference| mean_of_unplayed(fit, reference, levels, pairwise);
            (Square::default(), reference.as_ref().and_then(mean))
        }
        members => (
            Square::played(fit, members, &residuals, wanted),
            wanted.prediction.then(|| mean_of_played(fit, members)),
        ),
    };
    let mut squares = vec![None; size];
    // The squares of a batch share the passes over the games that their intervals need.
    squares.par_chunks_mut(WIDTH).enumerate().try_for_each(|(batch, squares)| {
        crate::interrupt::check()?;
        let own = squares.iter_mut().zip(batch * WIDTH..).filter(|&(_, place)| is_square(place));
        let mut means = Vec::new();
        let mut predicted = Vec::new();
        for (slot, place) in own {
            let (square, mean) = unpredicted(place);
            let square = slot.insert(square);
            if let Some(mean) = mean {
                means.push(mean);
                predicted.push(square);
            }
        }
        for (square, estimate) in predicted.into_iter().zip(estimated(intervals, &means, wanted)?) {
            square.predicted = estimate.value;
            square.limits = estimate.limits;
        }
        Ok::<_, Error>(())
    })?;
    drop(stage);
    if wanted.held_out {
        let (members, tested): (Vec<&Members>, Vec<&mut Square>) = members
            .iter()
            .zip(&mut squares)
            .filter_map(|(members, square)| Some((&members[..], square.as_mut()?)))
            .filter(|(_, square)| square.z.is_some())
            .unzip();
        for (square, prediction) in tested.into_iter().zip(held_out(fit, &members)?) {
            square.held_out = prediction;
        }
    }
    for place in (0..size).filter(|&place| !is_square(place)) {
        let mirror = place % width * width + place / width;
        squares[place] = squares[mirror].as_ref().map(Square::mirrored);
    }
    Ok(squares)
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SquareFit {
    Unplayed,
    /// The model must match these games, so they test nothing.
    Exact,
    Fits,
    Misfit,
}

#[derive(Clone, Debug, Default)]
pub struct Square {
    /// Without sampling weights.
    pub games: f64,
    pub safe: f64,
    pub actual: Option<f64>,
    pub predicted: Option<f64>,
    pub limits: Option<Limits>,
    pub held_out: Option<f64>,
    pub z: Option<f64>,
}

fn estimated(
    intervals: &Intervals,
    means: &[MeanSafety],
    wanted: SquareParts,
) -> Result<Vec<Estimate>> {
    let estimands: Vec<Estimand> = means.iter().map(Estimand::Safety).collect();
    if wanted.limits && !means.is_empty() {
        return intervals.estimates(&estimands);
    }
    let bare = |estimand: Estimand| Estimate {
        value: Some(estimand.inverse_link(estimand.value(&[]))),
        ..Estimate::default()
    };
    Ok(estimands.into_iter().map(bare).collect())
}

/// The prediction for the games that were played.
fn mean_of_played<'a>(fit: &'a Fitted, members: &Members) -> MeanSafety<'a> {
    let total: f64 = members.iter().map(|&(cell, _)| fit.counts.games(cell)).sum();
    let mut mean = MeanSafety::new(fit);
    for &(cell, sign) in members {
        let weight = fit.counts.games(cell) / total;
        mean.add(weight, fit.point.eta[cell], &fit.design().row(cell), sign);
    }
    mean
}

/// The prediction in average conditions, if the games determine it.
fn mean_of_unplayed<'a>(
    fit: &'a Fitted,
    reference: &ReferenceGrid,
    [row, column]: [&[usize]; 2],
    pairwise: bool,
) -> Option<MeanSafety<'a>> {
    let mut mean = MeanSafety::new(fit);
    // In a pool, each player takes side A half of the time.
    let orders = [([row, column], 1.0), ([column, row], -1.0)];
    let orders = if pairwise { &orders[..] } else { &orders[..1] };
    let share = 1.0 / orders.len() as f64;
    for (levels, sign) in orders {
        let add = |weight: f64, eta: f64, row: &Vec<(usize, f64)>| {
            mean.add(share * weight, eta, row, *sign);
        };
        reference.visit(&levels.concat(), add)?;
    }
    Some(mean)
}

impl Square {
    /// Without its prediction.
    fn played(fit: &Fitted, members: &Members, residuals: &Residuals, wanted: SquareParts) -> Self {
        let total: f64 = members.iter().map(|&(cell, _)| fit.counts.games(cell)).sum();
        let mut square = Self::default();
        let mut weighted_safe = 0.0;
        for &(cell, sign) in members {
            for tally in residuals.tallies_of(cell) {
                let safe = tally.count * (0.5 + sign * (tally.share - 0.5));
                square.games += tally.count;
                square.safe += safe;
                weighted_safe += safe * fit.weight(tally);
            }
        }
        Self {
            actual: Some(weighted_safe / total),
            z: wanted.z.then(|| residuals.z(members)).flatten(),
            ..square
        }
    }

    /// The same games as the other player saw them.
    pub(super) fn mirrored(&self) -> Self {
        let other = |share: Option<f64>| share.map(|share| 1.0 - share);
        let mirror =
            |limits: Limits| Limits { lower: 1.0 - limits.upper, upper: 1.0 - limits.lower };
        Self {
            games: self.games,
            safe: self.games - self.safe,
            actual: other(self.actual),
            predicted: other(self.predicted),
            limits: self.limits.map(mirror),
            held_out: other(self.held_out),
            z: self.z.map(|z| -z),
        }
    }

    pub fn flag(&self) -> SquareFit {
        match self.z {
            _ if self.actual.is_none() => SquareFit::Unplayed,
            None => SquareFit::Exact,
            Some(z) if z.abs() > 3.0 => SquareFit::Misfit,
            Some(_) => SquareFit::Fits,
        }
    }

    pub fn residual(&self) -> Option<f64> {
        let residual = self.actual? - self.predicted?;
        let rounding = self.flag() == SquareFit::Exact && residual.abs() < 1e-9;
        Some(if rounding { 0.0 } else { residual })
    }

    pub fn value(&self, quantity: Quantity) -> Option<f64> {
        match quantity {
            Quantity::Actual => self.actual,
            Quantity::Predicted => self.predicted,
            Quantity::Residual => self.residual(),
            Quantity::HeldOut => self.held_out,
            Quantity::Games => Some(self.games),
        }
    }
}
