//! Which terms a heatmap sets against each other, and what it shows of them.

use super::axis::Axis;
use crate::data::Side;
use crate::infer::elo::section_named;
use crate::limits;
use crate::message::Result;
use crate::message::topics::inference::InferenceError;
use crate::message::words::Named;
use crate::model::lookup::find_term;
use crate::model::{Fitted, Section};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Quantity {
    Actual,
    Predicted,
    Residual,
    HeldOut,
    Games,
}

impl Named for Quantity {
    const NAMES: &'static [(Self, &'static str)] = &[
        (Self::Actual, "actual"),
        (Self::Predicted, "predicted"),
        (Self::HeldOut, "held_out"),
        (Self::Residual, "residual"),
        (Self::Games, "games"),
    ];
}

/// Which heatmap to make: by default the blue players against the red, as a long table.
///
/// ```
/// # use arenafit::{Columns, Games, Heatmap, Model};
/// let fit = Model::arena().fit(&Games::read(["data/arena.csv"], &Columns::default())?)?;
/// let grid = fit.heatmap(&fit.wald()?, &Heatmap::default().columns("environment").matrix("residual"))?;
/// assert_eq!((grid.rows().len(), grid.columns().len()), (6, 1 + 4));
/// # Ok::<(), arenafit::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Heatmap {
    rows: Option<String>,
    columns: Option<String>,
    matrix: Option<String>,
    pub(crate) purpose: Purpose,
    /// Whether to set whole protocols against whole attackers, as `safety` names them.
    pub(crate) of_matchups: bool,
    /// Only these cells, such as those of one audit budget. Nothing is then predicted for the rest.
    pub(crate) within: Option<Vec<usize>>,
}

/// What will be read of a result, so that nothing else need be found.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Purpose {
    #[default]
    Anything,
    /// Only the rows, as in CSV.
    Rows,
    /// Only the layout for people, or the picture.
    Display,
}

/// The parts of a square that take long to find.
#[derive(Clone, Copy)]
pub(super) struct SquareParts {
    pub prediction: bool,
    pub limits: bool,
    pub z: bool,
    pub held_out: bool,
}

impl Heatmap {
    /// The term down the side, or `a:b` for each combination of two.
    pub fn rows(self, term: impl Into<String>) -> Self {
        Self { rows: Some(term.into()), ..self }
    }

    /// The same along the top.
    pub fn columns(self, term: impl Into<String>) -> Self {
        Self { columns: Some(term.into()), ..self }
    }

    /// Gives a grid of one quantity: `actual`, `predicted`, `held_out`, `residual` or `games`.
    pub fn matrix(self, quantity: impl Into<String>) -> Self {
        Self { matrix: Some(quantity.into()), ..self }
    }

    pub(super) fn quantity(&self) -> Result<Option<Quantity>> {
        let Some(name) = &self.matrix else { return Ok(None) };
        Quantity::from_name(name).map(Some).ok_or_else(|| {
            let known = Quantity::NAMES.iter().map(|&(_, name)| name).collect();
            InferenceError::UnknownMatrix { name: name.clone(), known }.into()
        })
    }

    pub(super) fn wanted(&self) -> Result<SquareParts> {
        let quantity = self.quantity()?;
        let has_long_rows = quantity.is_none() && self.purpose != Purpose::Display;
        let is_observed = matches!(quantity, Some(Quantity::Actual | Quantity::Games));
        Ok(SquareParts {
            prediction: !is_observed,
            limits: has_long_rows,
            z: !(is_observed && self.purpose == Purpose::Rows),
            held_out: has_long_rows || quantity == Some(Quantity::HeldOut),
        })
    }

    /// The axes down the side and along the top, if they can be drawn.
    pub(crate) fn axes(&self, fit: &Fitted) -> Result<[Axis; 2]> {
        self.quantity()?;
        let [down, across] = self.chosen_axes(fit)?;
        let cells = down.levels.len() * across.levels.len();
        let limit = limits::HEATMAP_CELLS;
        if cells > limit {
            let (rows, columns) = (down.term, across.term);
            return Err(InferenceError::HeatmapTooLarge { rows, columns, cells, limit }.into());
        }
        Ok([down, across])
    }

    fn chosen_axes(&self, fit: &Fitted) -> Result<[Axis; 2]> {
        let asked = |name: &Option<String>, side| {
            let whole = fit.cells.layout.columns_of(side);
            if self.of_matchups && !whole.is_empty() {
                return Ok(Some(Axis::of_columns(fit, side, whole)));
            }
            name.as_ref().map(|name| named(fit, name)).transpose()
        };
        let rows = asked(&self.rows, Side::Blue)?;
        let columns = asked(&self.columns, Side::Red)?;
        let rows = rows.or_else(|| usual(fit, Side::Blue, columns.as_ref()));
        let columns = columns.or_else(|| usual(fit, Side::Red, rows.as_ref()));
        let Some((rows, columns)) = rows.zip(columns) else {
            return Err(InferenceError::HeatmapOfOneTerm.into());
        };
        let pools = [&rows, &columns].iter().filter(|axis| axis.side == Side::Both).count();
        let same = rows.columns == columns.columns;
        if (same && pools == 2) || (!same && pools == 0) {
            return Ok([rows, columns]);
        }
        Err(InferenceError::HeatmapAxesClash.into())
    }
}

/// A term, or columns of one-sided terms that are joined by `:`.
fn named(fit: &Fitted, name: &str) -> Result<Axis> {
    let layout = &fit.cells.layout;
    let sides = [Side::Blue, Side::Red, Side::Context];
    let with_side = |side| layout.columns_of(side).into_iter().map(move |column| (column, side));
    let known: Vec<(usize, Side)> = sides.into_iter().flat_map(with_side).collect();
    let find = |part| find_term(part, known.iter().map(|&own| (&layout.columns[own.0][..], own)));
    let parts: Option<Vec<(usize, Side)>> = name.split(':').map(find).collect();
    match (section_named(fit, name), parts) {
        (Err(_), Some(parts)) if parts.len() > 1 => {
            Ok(Axis::of_columns(fit, parts[0].1, parts.iter().map(|part| part.0).collect()))
        }
        (section, _) => Ok(Axis::of_section(fit, section?)),
    }
}

/// The axis that the user left open, given the other.
fn usual(fit: &Fitted, side: Side, other: Option<&Axis>) -> Option<Axis> {
    if let Some(pool) = other.filter(|other| other.side == Side::Both) {
        return Some(pool.clone());
    }
    let is_free = |section: &&Section| {
        section.term.is_some_and(|term| other.is_none_or(|other| !other.terms.contains(&term)))
    };
    let free = || fit.sections.iter().filter(is_free);
    let section = free()
        .find(|section| section.player && section.side == side)
        .or_else(|| free().find(|section| section.player))
        .or_else(|| free().next())?;
    Some(Axis::of_section(fit, section))
}
