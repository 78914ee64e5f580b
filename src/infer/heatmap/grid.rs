//! The result of `heatmap`: every square of two terms.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::held_out::{Members, held_out};
use super::options::{Heatmap, Quantity};
use super::squares::{Flag, Square};
use crate::data::Side;
use crate::error::{Error, Note, Result};
use crate::infer::elo::Elo;
use crate::infer::intervals::Intervals;
use crate::infer::residuals::Residuals;
use crate::infer::summary::Basis;
use crate::limits;
use crate::model::{Fitted, ReferenceGrid, Section, Term};
use crate::scale::Scale;
use crate::words::{count, quoted};

/// A term and its rated levels, the best first.
#[derive(Clone, Debug)]
pub struct Axis {
    pub term: String,
    pub levels: Vec<String>,
}

pub struct SafetyGrid {
    pub rows: Axis,
    pub columns: Axis,
    /// Row by row. A player has no square against itself.
    pub squares: Vec<Option<Square>>,
    /// Whether it sets the players of one pool against each other.
    pub pairwise: bool,
    /// The one quantity that was asked for, if any.
    pub matrix: Option<Quantity>,
    pub basis: Basis,
}

impl SafetyGrid {
    pub fn new(intervals: &Intervals, options: &Heatmap) -> Result<Self> {
        let fit = &*intervals.fit.inner;
        let matrix = options.quantity()?;
        let [down, across] = options.sections(fit)?;
        let pairwise = down.side == Side::Both;
        let found = squares(intervals, down.term.unwrap_or(0), across.term.unwrap_or(0))?;

        let elo = Elo::new(fit, Scale::default());
        let rows = elo.rated(down);
        let columns = elo.rated(across);
        let mut squares = Vec::with_capacity(rows.len() * columns.len());
        for &row in &rows {
            for &column in &columns {
                squares.push(if pairwise && row > column {
                    found.get(&[column, row]).map(Square::mirrored)
                } else {
                    found.get(&[row, column]).cloned()
                });
            }
        }
        let mut basis = Basis::new(intervals, Scale::default());
        let open = squares.iter().flatten().filter(|square| square.predicted.is_none()).count();
        if open > 0 {
            let cells = count(open, "unplayed cell");
            let what = format!("the games do not determine a prediction for {cells}");
            basis.notes.push(Note::new("not_determined", what));
        }
        let axis = |section: &Section, levels: &[usize]| Axis {
            term: section.name.clone(),
            levels: levels.iter().map(|&level| section.levels[level].label.clone()).collect(),
        };
        let rows = axis(down, &rows);
        let columns = axis(across, &columns);
        Ok(Self { rows, columns, squares, pairwise, matrix, basis })
    }

    pub fn count(&self, flag: Flag) -> usize {
        self.squares.iter().flatten().filter(|square| square.flag() == flag).count()
    }
}

fn check_size(down: &Term, across: &Term) -> Result<usize> {
    let size = down.labels.len() * across.labels.len();
    if size <= limits::HEATMAP_CELLS {
        return Ok(size);
    }
    let what = format!(
        "{} against {} makes {}, and the limit is {}",
        quoted(down.name()),
        quoted(across.name()),
        count(size, "cell"),
        count(limits::HEATMAP_CELLS, "cell")
    );
    Err(Error::input(what)
        .remedy("choose smaller terms with --rows and --columns, or narrow the table with --where"))
}

/// The played cells of each pair of levels. In a pool, the lower level of a pair comes first.
fn members(fit: &Fitted, rows: usize, columns: usize) -> BTreeMap<[usize; 2], Members> {
    let pairwise = rows == columns;
    let mut members: BTreeMap<[usize; 2], Members> = BTreeMap::new();
    for cell in fit.counts.played() {
        let a = fit.terms[rows].seats[0][cell] as usize;
        let b = fit.terms[columns].seats[usize::from(pairwise)][cell] as usize;
        if pairwise && a > b {
            members.entry([b, a]).or_default().push((cell, -1.0));
        } else {
            members.entry([a, b]).or_default().push((cell, 1.0));
        }
    }
    members
}

/// Every square of two terms. One pair term given twice has each pair of players once.
fn squares(
    intervals: &Intervals,
    rows: usize,
    columns: usize,
) -> Result<BTreeMap<[usize; 2], Square>> {
    let fit = &*intervals.fit.inner;
    let down = &fit.terms[rows];
    let across = &fit.terms[columns];
    let pairwise = rows == columns;
    intervals.check_size(check_size(down, across)?)?;

    let members = members(fit, rows, columns);
    let mut places = Vec::new();
    for a in 0..down.labels.len() {
        let first = if pairwise { a + 1 } else { 0 };
        places.extend((first..across.labels.len()).map(|b| [a, b]));
    }
    let reference = ReferenceGrid::new(fit, &[(rows, 0), (columns, usize::from(pairwise))], true);
    let residuals = Residuals::new(fit);
    let square = |levels: [usize; 2]| {
        crate::interrupt::check()?;
        let square = match members.get(&levels) {
            Some(members) => Square::played(intervals, members, &residuals)?,
            None => Square::unplayed(intervals, &reference, levels, pairwise)?,
        };
        Ok((levels, square))
    };
    let mut squares: BTreeMap<[usize; 2], Square> =
        places.into_par_iter().map(square).collect::<Result<_>>()?;

    let tested: Vec<_> = squares.iter_mut().filter(|(_, square)| square.z.is_some()).collect();
    let predictions = held_out(fit, tested.iter().map(|(levels, _)| &members[*levels]).collect())?;
    for ((_, square), prediction) in tested.into_iter().zip(predictions) {
        square.held_out = prediction;
    }
    Ok(squares)
}
