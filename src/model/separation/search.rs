//! Whether the likelihood has a finite maximum.
//!
//! It has none when some direction raises the chance of one observed outcome and lowers that
//! of none. The cells whose chance such a direction raises are called separable.
//!
//! A healthy table pays nothing: a Newton run that converges, with every unseen outcome still
//! expected well above rounding error, proves that the maximum exists. Otherwise cells are set
//! aside as suspects until the others pass that test. A separating direction cannot move those
//! others, so a linear program over their null space, which is small, decides the suspects.

use rayon::prelude::*;

use super::components::Components;
use super::program::{self, Constraint, DistinctRows};
use crate::message::Result;
use crate::solve::{Climb, Counts, Design, DesignRank, Objective, Point, Sparse, chances};

/// Newton moves a separable cell by about one logit a step, so it is still moving after these.
const TRIAL_STEPS: u64 = 20;
/// After those steps, an unseen outcome with a chance below this may be on its way to none.
const SUSPECT_CHANCE: f64 = 1e-3;

pub enum SeparationVerdict {
    Finite(Box<Point>),
    Separated(SeparationEvidence),
}

/// What is known of a separation. [`SeparationSearch::explain`] completes it.
pub enum SeparationEvidence {
    Components(Components),
    /// Cells already known to be separable.
    Cells(Vec<bool>),
    Solved(Split),
}

/// Why there is no finite maximum.
pub enum SeparationCause {
    Components(Components),
    Direction(Split),
}

impl SeparationCause {
    pub fn separable_cells(self, design: &Design) -> Vec<bool> {
        match self {
            Self::Components(components) => {
                (0..design.cells).map(|cell| components.divide(design, cell)).collect()
            }
            Self::Direction(split) => split.cells,
        }
    }
}

/// All separable cells, and the directions that may separate them.
pub struct Split {
    pub cells: Vec<bool>,
    pub basis: Vec<Sparse>,
    /// What a direction's coordinates in the basis must satisfy.
    constraints: Vec<Constraint>,
    /// Whether Davidson's tie parameter has no finite maximum either.
    pub tie: bool,
}

impl Split {
    /// The parameters moved by a separating direction of least L1 norm. `moves` is the basis
    /// in the coordinates in which the norm is taken.
    pub fn moved(&self, moves: &[Sparse], params: usize) -> Result<Vec<bool>> {
        let by_param = transpose(moves, params);
        let moved = program::least_moves(&self.constraints, &by_param, moves.len())?;
        Ok(moved.unwrap_or(vec![false; params]))
    }
}

fn transpose(vectors: &[Sparse], params: usize) -> Vec<Sparse> {
    let mut rows = vec![Sparse::new(); params];
    for (k, vector) in vectors.iter().enumerate() {
        for &(param, value) in vector {
            rows[param].push((k, value));
        }
    }
    rows.into_iter().map(program::tidy).collect()
}

/// Cells in which an unseen outcome has a chance under `below`, or an expected count that
/// rounding could hide.
fn doubtful(counts: &Counts, point: &Point, below: f64) -> Vec<usize> {
    let hidden = 1e-9 + 1e-13 * counts.total();
    let is_doubtful = |&cell: &usize| {
        let floor = below.max(hidden / counts.games(cell));
        // No chance is below e^−|η| / 2, which spares most cells an exponential.
        if point.tau.is_none() && point.eta[cell].abs() < 6.0 && floor < 1.2e-3 {
            return false;
        }
        let [wins, ties, losses] = counts.outcomes(cell);
        let [win, tie, loss] = chances(point.eta[cell], point.tau);
        let vanishing = |seen: f64, chance: f64| seen == 0.0 && chance < floor;
        vanishing(wins, win)
            || vanishing(losses, loss)
            || (point.tau.is_some() && vanishing(ties, tie))
    };
    let cells = (0..point.eta.len()).into_par_iter().with_min_len(1 << 13);
    cells.filter(|&cell| counts.is_played(cell)).filter(is_doubtful).collect()
}

fn proves_maximum(counts: &Counts, trial: &Climb) -> bool {
    trial.converged && doubtful(counts, &trial.point, 0.0).is_empty()
}

pub struct SeparationSearch<'a> {
    pub design: &'a Design,
    pub counts: &'a Counts,
    pub prior: &'a [f64],
    /// Parameters that are no part of the model.
    pub held: &'a [bool],
}

impl SeparationSearch<'_> {
    /// 1 if blue won every game of the cell, −1 if red did, and otherwise 0.
    fn sweep(&self, cell: usize) -> f64 {
        let [wins, ties, losses] = self.counts.outcomes(cell);
        if ties > 0.0 { 0.0 } else { f64::from(wins > 0.0) - f64::from(losses > 0.0) }
    }

    /// Whether the model is one pool and nothing else, so that strong components decide.
    fn is_plain_pool(&self) -> bool {
        let design = self.design;
        let is_held = |&param: &u32| self.held[param as usize];
        // A held player with no games is merely unrated.
        let plays_held = |cell: usize| design.slots_of(cell).iter().any(is_held);
        design.is_pool()
            && self.prior.is_empty()
            && !(self.held.contains(&true) && self.counts.played().any(plays_held))
    }

    /// The maximum, or evidence that there is none. `pinned` must leave a design of full rank.
    pub fn verdict(&self, pinned: &[bool], start: &[f64]) -> Result<SeparationVerdict> {
        let plain_pool = self.is_plain_pool();
        if plain_pool {
            if let Some(components) = Components::separating(self.design, self.counts) {
                return Ok(SeparationVerdict::Separated(SeparationEvidence::Components(
                    components,
                )));
            }
        } else if self.prior.is_empty() {
            let peeled = self.peel();
            if peeled.contains(&true) {
                return Ok(SeparationVerdict::Separated(SeparationEvidence::Cells(peeled)));
            }
        }
        let objective = Objective::new(self.design, self.counts, self.prior, pinned);
        let trial = objective.climb(start.to_vec(), TRIAL_STEPS)?;
        if proves_maximum(self.counts, &trial) {
            return Ok(SeparationVerdict::Finite(Box::new(trial.point)));
        }
        if !plain_pool {
            let mut suspects = vec![false; self.design.cells];
            for cell in doubtful(self.counts, &trial.point, SUSPECT_CHANCE) {
                suspects[cell] = true;
            }
            let split = self.split(suspects)?;
            if split.cells.contains(&true) {
                return Ok(SeparationVerdict::Separated(SeparationEvidence::Solved(split)));
            }
        }
        Ok(match self.tie_split()? {
            Some(split) => SeparationVerdict::Separated(SeparationEvidence::Solved(split)),
            None => SeparationVerdict::Finite(Box::new(objective.maximise(trial.point.theta)?)),
        })
    }

    /// Whether a quick look shows that there is no maximum. Without one, there may be none either.
    pub fn is_plainly_separated(&self) -> bool {
        if self.is_plain_pool() {
            return Components::separating(self.design, self.counts).is_some();
        }
        self.prior.is_empty() && self.peel().contains(&true)
    }

    /// Completes the evidence, unless strong components already say everything.
    pub fn explain(&self, evidence: SeparationEvidence) -> Result<SeparationCause> {
        Ok(match evidence {
            SeparationEvidence::Components(components) => SeparationCause::Components(components),
            SeparationEvidence::Cells(suspects) => {
                SeparationCause::Direction(self.split(suspects)?)
            }
            SeparationEvidence::Solved(split) => SeparationCause::Direction(split),
        })
    }

    /// Cells of levels that won or lost everything, then of those that did so elsewhere.
    fn peel(&self) -> Vec<bool> {
        const WON: u8 = 1;
        const LOST: u8 = 2;
        let design = self.design;
        let mut peeled = vec![false; design.cells];
        for _ in 0..4 {
            let mut records = vec![0; design.first_number];
            for cell in self.counts.played().filter(|&cell| !peeled[cell]) {
                let sweep = self.sweep(cell);
                for (&param, sign) in design.slots_of(cell).iter().zip(&design.signs) {
                    let won = WON * u8::from(sweep * sign >= 0.0);
                    let lost = LOST * u8::from(sweep * sign <= 0.0);
                    records[param as usize] |= won | lost;
                }
            }
            let one_sided =
                |param: usize| matches!(records[param], WON | LOST) && !self.held[param];
            if !(0..records.len()).any(one_sided) {
                break;
            }
            for cell in self.counts.played() {
                peeled[cell] |=
                    design.slots_of(cell).iter().any(|&param| one_sided(param as usize));
            }
        }
        peeled
    }

    /// Adds suspects until the other cells have a finite maximum, and gives the rank of those.
    fn widen(&self, suspects: &mut [bool]) -> Result<DesignRank> {
        let design = self.design;
        let swept: Vec<usize> = (0..design.cells).filter(|&cell| self.sweep(cell) != 0.0).collect();
        let mut held = self.held.to_vec();
        if let Some(tie) = design.tie {
            held[tie] = true;
        }
        loop {
            // Separation depends on which outcomes occurred, not on how often.
            let mut seen = Counts::zeros(design.cells, false);
            for cell in self.counts.played().filter(|&cell| !suspects[cell]) {
                seen.add(cell, (1.0 + self.sweep(cell)) / 2.0, 1.0);
            }
            let rank = DesignRank::of(design, |cell| seen.is_played(cell), self.prior, &held);
            if swept.iter().all(|&cell| suspects[cell]) {
                return Ok(rank);
            }
            let objective = Objective::new(design, &seen, self.prior, rank.pinned());
            let trial = objective.climb(vec![0.0; design.params], TRIAL_STEPS)?;
            if proves_maximum(&seen, &trial) {
                return Ok(rank);
            }
            let doubtful = doubtful(&seen, &trial.point, SUSPECT_CHANCE);
            let more = if doubtful.is_empty() { &swept } else { &doubtful };
            for &cell in more {
                suspects[cell] = true;
            }
        }
    }

    /// Finds every separable cell, starting from some suspects.
    fn split(&self, mut suspects: Vec<bool>) -> Result<Split> {
        let design = self.design;
        for (cell, suspect) in suspects.iter_mut().enumerate() {
            *suspect &= self.sweep(cell) != 0.0;
        }
        let basis = self.widen(&mut suspects)?.null_space(design);
        let by_param = transpose(&basis, design.params);
        let mut distinct = DistinctRows::default();
        let mut row_of_cell = Vec::new();
        for cell in (0..design.cells).filter(|&cell| suspects[cell]) {
            let row = self.in_basis(cell, self.sweep(cell), &by_param);
            row_of_cell.push((cell, distinct.add(&row)));
        }
        let separable = program::separable(&distinct.rows, basis.len())?;
        for (cell, row) in row_of_cell {
            suspects[cell] = separable[row];
        }
        let constraint =
            |(row, strict): (Sparse, bool)| Constraint { row, least: f64::from(strict) };
        let constraints = distinct.rows.into_iter().zip(separable).map(constraint).collect();
        Ok(Split { cells: suspects, basis, constraints, tie: false })
    }

    fn in_basis(&self, cell: usize, sign: f64, by_param: &[Sparse]) -> Sparse {
        let mut row = Sparse::new();
        self.design.entries(cell, |param, x| {
            row.extend(by_param[param].iter().map(|&(k, v)| (k, sign * x * v)))
        });
        program::tidy(row)
    }

    /// Under Davidson's model, a direction may also raise τ by one: wins then need η/2 ≥ 1,
    /// losses η/2 ≤ −1, and ties |η/2| ≤ 1.
    fn tie_split(&self) -> Result<Option<Split>> {
        let design = self.design;
        let counts = self.counts;
        let contested = |cell: usize| counts.wins[cell] > 0.0 && counts.losses[cell] > 0.0;
        if counts.ties.is_empty() {
            return Ok(None);
        }
        let mut split = Split {
            cells: vec![false; design.cells],
            basis: Vec::new(),
            constraints: Vec::new(),
            tie: true,
        };
        if counts.ties.iter().all(|&ties| ties == 0.0) {
            return Ok(Some(split));
        }
        if (0..design.cells).any(contested) {
            return Ok(None);
        }
        let free = |&param: &usize| {
            !self.held[param]
                && design.tie != Some(param)
                && self.prior.get(param).is_none_or(|&p| p == 0.0)
        };
        split.basis = (0..design.params).filter(free).map(|param| vec![(param, 1.0)]).collect();
        let by_param = transpose(&split.basis, design.params);
        for cell in counts.played() {
            let [wins, ties, losses] = counts.outcomes(cell);
            let demands =
                [(wins, 1.0, 1.0), (losses, -1.0, 1.0), (ties, 1.0, -1.0), (ties, -1.0, -1.0)];
            for (seen, sign, least) in demands {
                if seen > 0.0 {
                    let row = self.in_basis(cell, sign, &by_param);
                    split.constraints.push(Constraint { row, least });
                }
            }
        }
        let feasible = program::least_moves(&split.constraints, &[], split.basis.len())?.is_some();
        Ok(feasible.then_some(split))
    }
}
