//! Whether the likelihood has a finite maximum.
//!
//! It has none when some direction raises the chance of one observed outcome and lowers that
//! of none. The cells whose chance such a direction raises are called separable.
//!
//! A healthy table pays nothing: a Newton run that converges, with every unseen outcome still
//! expected well above rounding error, proves that the maximum exists. Otherwise cells are set
//! aside as suspects until the others pass that test. A separating direction cannot move those
//! others, so a linear program over their null space, which is small, decides the suspects.

use hashbrown::HashMap;

use super::components::Components;
use super::program;
use crate::error::Result;
use crate::solve::{Counts, Design, Objective, Point, Rank, Sparse, chances};

/// Newton moves a separable cell by about one logit a step, so it is still moving after these.
const TRIAL_STEPS: u64 = 20;

pub enum Verdict {
    Finite(Box<Point>),
    Separated(Evidence),
}

/// What is known of a separation. [`Search::explain`] completes it.
pub enum Evidence {
    Components(Components),
    /// Cells already known to be separable.
    Cells(Vec<bool>),
    Solved(Split),
}

/// All separable cells, and the directions that may separate them.
pub struct Split {
    pub cells: Vec<bool>,
    pub basis: Vec<Sparse>,
    /// What a direction must satisfy: `row · coordinates ≥ bound`.
    demands: Vec<(Sparse, f64)>,
    /// Whether Davidson's tie parameter has no finite maximum either.
    pub tie: bool,
}

impl Split {
    /// The parameters moved by a separating direction of least L1 norm. `moves` is the basis
    /// in the coordinates in which the norm is taken.
    pub fn moved(&self, moves: &[Sparse], params: usize) -> Result<Vec<bool>> {
        let by_param = transpose(moves, params);
        Ok(program::least_moves(&self.demands, &by_param, moves.len())?
            .unwrap_or(vec![false; params]))
    }
}

fn transpose(vectors: &[Sparse], params: usize) -> Vec<Sparse> {
    let mut rows = vec![Sparse::new(); params];
    for (k, vector) in vectors.iter().enumerate() {
        vector.iter().for_each(|&(param, value)| rows[param].push((k, value)));
    }
    rows.into_iter().map(program::tidy).collect()
}

pub struct Search<'a> {
    pub design: &'a Design,
    pub counts: &'a Counts,
    pub prior: &'a [f64],
    /// Parameters that are no part of the model.
    pub held: &'a [bool],
}

impl Search<'_> {
    /// 1 if blue won every game of the cell, −1 if red did, and otherwise 0.
    fn sweep(&self, cell: usize) -> f64 {
        let [wins, ties, losses] = self.counts.outcomes(cell);
        if ties > 0.0 { 0.0 } else { f64::from(wins > 0.0) - f64::from(losses > 0.0) }
    }

    fn objective<'a>(&'a self, counts: &'a Counts, pinned: &'a [bool]) -> Objective<'a> {
        Objective {
            design: self.design,
            counts,
            prior: self.prior,
            pinned,
            firth: false,
            constraint: None,
        }
    }

    /// The maximum, or evidence that there is none. `pinned` must leave a design of full rank.
    pub fn verdict(&self, pinned: &[bool], start: &[f64]) -> Result<Verdict> {
        let objective = self.objective(self.counts, pinned);
        let pool =
            self.design.signs == [1.0, -1.0] && self.design.numeric == 0 && self.design.block == 0;
        let plain = self.prior.is_empty() && !self.held[..self.design.first_number].contains(&true);
        if pool && plain {
            let components = Components::of(self.design, self.counts);
            if components.separated() {
                return Ok(Verdict::Separated(Evidence::Components(components)));
            }
        } else {
            let peeled = self.peel();
            if peeled.contains(&true) {
                return Ok(Verdict::Separated(Evidence::Cells(peeled)));
            }
        }
        let (point, converged) = objective.climb(start.to_vec(), TRIAL_STEPS)?;
        if converged && self.doubtful(self.counts, &point, None).is_empty() {
            return Ok(Verdict::Finite(Box::new(point)));
        }
        if !(pool && plain) {
            let mut suspects = vec![false; self.design.cells];
            self.doubtful(self.counts, &point, Some(1e-3))
                .into_iter()
                .for_each(|c| suspects[c] = true);
            let split = self.split(suspects)?;
            if split.cells.contains(&true) {
                return Ok(Verdict::Separated(Evidence::Solved(split)));
            }
        }
        Ok(match self.tie_split()? {
            Some(split) => Verdict::Separated(Evidence::Solved(split)),
            None => Verdict::Finite(Box::new(objective.maximise(point.theta)?)),
        })
    }

    /// Completes the evidence, unless strong components already say everything.
    pub fn explain(&self, evidence: Evidence) -> Result<std::result::Result<Split, Components>> {
        Ok(match evidence {
            Evidence::Components(components) => Err(components),
            Evidence::Cells(suspects) => Ok(self.split(suspects)?),
            Evidence::Solved(split) => Ok(split),
        })
    }

    /// Cells of levels that won or lost everything, then of those that did so elsewhere.
    fn peel(&self) -> Vec<bool> {
        let design = self.design;
        let mut peeled = vec![false; design.cells];
        for _ in 0..if self.prior.is_empty() { 4 } else { 0 } {
            // Bit 0: the level won somewhere. Bit 1: it lost somewhere.
            let mut records = vec![0u8; design.first_number];
            let open = |cell: &usize| !peeled[*cell] && self.counts.games(*cell) > 0.0;
            for cell in (0..design.cells).filter(open) {
                let sweep = self.sweep(cell);
                for (&param, sign) in design.seats_of(cell).iter().zip(&design.signs) {
                    records[param as usize] |=
                        u8::from(sweep * sign >= 0.0) | u8::from(sweep * sign <= 0.0) << 1;
                }
            }
            let one_sided = |param: usize| matches!(records[param], 1 | 2) && !self.held[param];
            if !(0..records.len()).any(one_sided) {
                break;
            }
            for (cell, peeled) in peeled.iter_mut().enumerate() {
                let swept = design.seats_of(cell).iter().any(|&param| one_sided(param as usize));
                *peeled |= swept && self.counts.games(cell) > 0.0;
            }
        }
        peeled
    }

    /// Cells in which an unseen outcome has a chance under `below`, or without it, an
    /// expected count that rounding could hide.
    fn doubtful(&self, counts: &Counts, point: &Point, below: Option<f64>) -> Vec<usize> {
        let hidden = 1e-9 + 1e-13 * counts.total();
        let doubtful = |&cell: &usize| {
            let (seen, games) = (counts.outcomes(cell), counts.games(cell));
            let floor = below.unwrap_or(0.0).max(hidden / games);
            // No chance is below e^−|η| / 2, which spares most cells an exponential.
            let safe = point.tau.is_none() && point.eta[cell].abs() < 6.0 && floor < 1.2e-3;
            games > 0.0 && !safe && {
                let p = chances(point.eta[cell], point.tau);
                (0..3).any(|k| seen[k] == 0.0 && p[k] < floor && (k != 1 || point.tau.is_some()))
            }
        };
        (0..self.design.cells).filter(doubtful).collect()
    }

    /// Finds every separable cell, starting from some suspects.
    fn split(&self, mut suspects: Vec<bool>) -> Result<Split> {
        let design = self.design;
        let swept: Vec<usize> = (0..design.cells).filter(|&cell| self.sweep(cell) != 0.0).collect();
        (0..design.cells).for_each(|cell| suspects[cell] &= self.sweep(cell) != 0.0);
        let mut held = self.held.to_vec();
        design.tie.iter().for_each(|&tie| held[tie] = true);
        let rank = loop {
            // Separation depends on which outcomes occurred, not on how often.
            let mut seen = Counts::zeros(design.cells, false);
            for cell in
                (0..design.cells).filter(|&cell| !suspects[cell] && self.counts.games(cell) > 0.0)
            {
                seen.add(cell, (1.0 + self.sweep(cell)) / 2.0, 1.0);
            }
            let rank = Rank::of(design, |cell| seen.games(cell) > 0.0, self.prior, &held);
            if swept.iter().all(|&cell| suspects[cell]) {
                break rank;
            }
            let objective = self.objective(&seen, rank.pinned());
            let (point, converged) = objective.climb(vec![0.0; design.params], TRIAL_STEPS)?;
            if converged && self.doubtful(&seen, &point, None).is_empty() {
                break rank;
            }
            let more = self.doubtful(&seen, &point, Some(1e-3));
            (if more.is_empty() { &swept } else { &more })
                .iter()
                .for_each(|&cell| suspects[cell] = true);
        };

        let basis = rank.null_space(design);
        let by_param = transpose(&basis, design.params);
        let (mut rows, mut row_of_cell) = (Vec::new(), Vec::new());
        let mut known = HashMap::new();
        for cell in (0..design.cells).filter(|&cell| suspects[cell]) {
            let row = self.in_basis(cell, self.sweep(cell), &by_param);
            let number = *known.entry(program::fingerprint(&row)).or_insert_with(|| {
                rows.push(row);
                rows.len() - 1
            });
            row_of_cell.push((cell, number));
        }
        let separable = program::separable(&rows, basis.len())?;
        row_of_cell.into_iter().for_each(|(cell, row)| suspects[cell] = separable[row]);
        let demands = rows.into_iter().zip(separable).map(|(row, strict)| (row, f64::from(strict)));
        Ok(Split { cells: suspects, basis, demands: demands.collect(), tie: false })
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
        let (design, counts) = (self.design, self.counts);
        let contested = |cell: usize| counts.wins[cell] > 0.0 && counts.losses[cell] > 0.0;
        if counts.ties.is_empty() {
            return Ok(None);
        }
        let mut split = Split {
            cells: vec![false; design.cells],
            basis: Vec::new(),
            demands: Vec::new(),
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
        for cell in 0..design.cells {
            let [wins, ties, losses] = counts.outcomes(cell);
            for (seen, sign, bound) in
                [(wins, 1.0, 1.0), (losses, -1.0, 1.0), (ties, 1.0, -1.0), (ties, -1.0, -1.0)]
            {
                split
                    .demands
                    .extend((seen > 0.0).then(|| (self.in_basis(cell, sign, &by_param), bound)));
            }
        }
        let feasible = program::least_moves(&split.demands, &[], split.basis.len())?.is_some();
        Ok(feasible.then_some(split))
    }
}
