//! The linear map from parameters to reported values.
//!
//! ```text
//! reported = own · θ + Σ_k targets_k · (source_k · θ)
//! ```
//!
//! Centring, nesting and anchoring each add a few terms to the sum, so errors follow from the
//! covariance's diagonal and a few products with it.
//!
//! Of all the θ that predict the same, the one to report is chosen by least squares, in order of
//! priority: nested terms about their own means, the deepest first; then every term but the blue
//! players; then the blue players, who afterwards take the intercept.

use nalgebra::DMatrix;
use rayon::prelude::*;

use super::options::Prior;
use super::structure::Structure;
use super::terms::Term;
use crate::data::Side;
use crate::limits;
use crate::message::Result;
use crate::message::topics::fitting::FitError;
use crate::solve::{Sparse, add_scaled, densify, dot, sparse_dot, sparsify};

#[derive(Clone, Debug)]
struct Shift {
    targets: Vec<f64>,
    source: Vec<f64>,
}

/// Row `j` reports parameter `j`. Further rows follow the parameters.
#[derive(Clone, Debug)]
pub struct Readout {
    params: usize,
    own: Vec<Sparse>,
    shifts: Vec<Shift>,
}

impl Readout {
    pub fn identity(params: usize) -> Self {
        Self { params, own: (0..params).map(|j| vec![(j, 1.0)]).collect(), shifts: Vec::new() }
    }

    pub fn rows(&self) -> usize {
        self.own.len()
    }

    pub fn apply(&self, theta: &[f64]) -> Vec<f64> {
        let mut reported: Vec<f64> = self.own.iter().map(|row| sparse_dot(row, theta)).collect();
        for shift in &self.shifts {
            add_scaled(&mut reported, dot(&shift.source, theta), &shift.targets);
        }
        reported
    }

    /// What every row of one θ shares, for [`Self::row`].
    pub fn shared(&self, theta: &[f64]) -> Vec<f64> {
        self.shifts.iter().map(|shift| dot(&shift.source, theta)).collect()
    }

    /// One row of [`Self::apply`].
    pub fn row(&self, row: usize, theta: &[f64], shared: &[f64]) -> f64 {
        let own = sparse_dot(&self.own[row], theta);
        self.shifts
            .iter()
            .zip(shared)
            .fold(own, |sum, (shift, shared)| sum + shared * shift.targets[row])
    }

    /// The combination of parameters that a combination of rows reports.
    pub fn combination(&self, rows: &[(usize, f64)]) -> Vec<f64> {
        let mut combination = densify(&self.own_part(rows), self.params);
        for shift in &self.shifts {
            let weight = sparse_dot(rows, &shift.targets);
            if weight != 0.0 {
                add_scaled(&mut combination, weight, &shift.source);
            }
        }
        combination
    }

    fn own_part(&self, rows: &[(usize, f64)]) -> Sparse {
        let part = |&(row, weight): &(usize, f64)| {
            self.own[row].iter().map(move |&(j, w)| (j, w * weight))
        };
        rows.iter().flat_map(part).collect()
    }

    /// Adds a combination of parameters to each row, times the row's entry in `targets`.
    pub fn shift(&mut self, targets: Vec<f64>, source: Vec<f64>) {
        self.shifts.push(Shift { targets, source });
    }

    /// Adds a combination of rows to each of the `targets`.
    pub fn add_to(&mut self, targets: &[usize], rows: &[(usize, f64)]) {
        let ones: Sparse = targets.iter().map(|&row| (row, 1.0)).collect();
        self.shift(densify(&ones, self.rows()), self.combination(rows));
    }

    pub fn scale(&mut self, row: usize, factor: f64) {
        for (_, weight) in &mut self.own[row] {
            *weight *= factor;
        }
        for shift in &mut self.shifts {
            shift.targets[row] *= factor;
        }
    }

    /// Appends a row that reports a combination of the others, and gives its number.
    pub fn push(&mut self, rows: &[(usize, f64)]) -> usize {
        self.own.push(self.own_part(rows));
        for shift in &mut self.shifts {
            shift.targets.push(sparse_dot(rows, &shift.targets));
        }
        self.rows() - 1
    }

    /// Each row's variance, from the diagonal of θ's covariance and a product with it.
    pub fn variances(
        &self,
        diagonal: &[f64],
        times: impl Fn(&[f64]) -> Vec<f64> + Sync,
    ) -> Vec<f64> {
        let products: Vec<Vec<f64>> =
            self.shifts.par_iter().map(|shift| times(&shift.source)).collect();
        let among =
            |shift: &Shift| products.iter().map(|product| dot(&shift.source, product)).collect();
        let among: Vec<Vec<f64>> = self.shifts.par_iter().map(among).collect();
        let variance = |row: usize| {
            let [(j, weight)] = self.own[row][..] else {
                let combination = self.combination(&[(row, 1.0)]);
                return dot(&combination, &times(&combination));
            };
            let used = sparsify(self.shifts.iter().map(|shift| shift.targets[row]));
            let shared = |&(k, a): &(usize, f64)| {
                a * (2.0 * weight * products[k][j] + sparse_dot(&used, &among[k]))
            };
            weight * weight * diagonal[j] + used.iter().map(shared).sum::<f64>()
        };
        (0..self.rows())
            .into_par_iter()
            .with_min_len(256)
            .map(|row| variance(row).max(0.0))
            .collect()
    }
}

/// A readout under construction, and the directions in which θ may still move.
struct Freedom {
    readout: Readout,
    null: Vec<Sparse>,
}

impl Freedom {
    fn new(params: usize, vectors: &[Sparse]) -> Result<Self> {
        check_size(params, vectors.len())?;
        Ok(Self { readout: Readout::identity(params), null: vectors.to_vec() })
    }

    /// A weighted sum of the directions.
    fn combined(&self, weights: &[f64]) -> Vec<f64> {
        let mut sum = vec![0.0; self.readout.params];
        for (direction, weight) in self.null.iter().zip(weights) {
            for &(param, value) in direction {
                sum[param] += weight * value;
            }
        }
        sum
    }

    /// Spends what freedom it can on the least sum of squares of `terms`.
    fn minimise(&mut self, terms: &[&Term], about_mean: bool) {
        if terms.is_empty() || self.null.is_empty() {
            return;
        }
        let levels: Vec<Vec<usize>> = terms.iter().map(|term| term.rated_params()).collect();
        // What a direction changes of the values that are squared.
        let seen = |direction: &[f64]| {
            let mut seen = vec![0.0; direction.len()];
            for params in &levels {
                let total: f64 = params.iter().map(|&param| direction[param]).sum();
                let mean = if about_mean { total / params.len() as f64 } else { 0.0 };
                for &param in params {
                    seen[param] = direction[param] - mean;
                }
            }
            seen
        };
        let products = |direction: &Sparse| {
            let seen = seen(&densify(direction, self.readout.params));
            self.null.iter().map(move |other| sparse_dot(other, &seen))
        };
        let count = self.null.len();
        let products = self.null.par_iter().flat_map_iter(products).collect();
        let eigen = DMatrix::from_vec(count, count, products).symmetric_eigen();
        let floor = 1e-9 + 1e-13 * eigen.eigenvalues.max();
        let (spent, kept): (Vec<usize>, Vec<usize>) =
            (0..count).partition(|&k| eigen.eigenvalues[k] > floor);
        let direction = |k: usize| self.combined(eigen.eigenvectors.column(k).as_slice());
        let shift = |k: usize| {
            let direction = direction(k);
            let source = self.readout.combination(&sparsify(seen(&direction)));
            Shift { targets: direction.iter().map(|x| x / -eigen.eigenvalues[k]).collect(), source }
        };
        // Every source is taken from the readout as it was before these shifts.
        let shifts: Vec<Shift> = spent.into_par_iter().map(shift).collect();
        self.null = kept.into_par_iter().map(|k| sparsify(direction(k))).collect();
        self.readout.shifts.extend(shifts);
    }

    fn centre_nested(&mut self, terms: &[Term]) {
        let depths: Vec<usize> = (0..terms.len()).map(|t| depth(terms, t)).collect();
        for wanted in (1..=terms.len()).rev() {
            let at_depth = terms.iter().zip(&depths).filter(|(_, depth)| **depth == wanted);
            self.minimise(&at_depth.map(|(term, _)| term).collect::<Vec<_>>(), true);
        }
    }
}

pub fn check_size(params: usize, directions: usize) -> Result<()> {
    if params * directions <= limits::FREE_ENTRIES {
        return Ok(());
    }
    Err(FitError::TooMuchUndetermined { directions, parameters: params }.into())
}

/// The length of the longest chain of fitted parents above a fitted term.
fn depth(terms: &[Term], t: usize) -> usize {
    let parents =
        terms[t].parents.iter().filter(|p| terms[t].is_fitted() && terms[p.term].is_fitted());
    parents.map(|parent| 1 + depth(terms, parent.term)).max().unwrap_or(0)
}

/// Adding a constant to a penalised term, which a prior on distances from the mean does not notice.
pub fn penalised_shifts(terms: &[Term], structure: &Structure) -> Vec<Sparse> {
    let shift = |term: &Term| {
        let mut vector: Sparse =
            term.rated_params().into_iter().map(|param| (param, 1.0)).collect();
        let offset = structure.intercept.filter(|_| term.side() != Side::Both);
        vector.extend(offset.map(|intercept| (intercept, -term.sign())));
        vector
    };
    let is_centred = |term: &&Term| term.is_penalised() && term.prior != Prior::Random;
    terms.iter().filter(|term| term.is_fitted()).filter(is_centred).map(shift).collect()
}

/// The readout of every parameter, given the directions that change no prediction.
pub fn centred(terms: &[Term], structure: &Structure, null: &[Sparse]) -> Result<Readout> {
    let mut freedom = Freedom::new(structure.design.params, null)?;
    freedom.centre_nested(terms);
    let fitted = terms.iter().filter(|term| term.is_fitted());
    let (blue, others): (Vec<&Term>, Vec<&Term>) = fitted.partition(|term| term.is_blue_players());
    freedom.minimise(&others, false);
    freedom.minimise(&blue, false);

    let mut readout = freedom.readout;
    let mut at_zero = Sparse::new();
    for covariate in &structure.covariates {
        readout.scale(covariate.param, 1.0 / covariate.spread);
        at_zero.push((covariate.param, -covariate.centre));
    }
    if let Some(intercept) = structure.intercept {
        at_zero.extend((!structure.advantage).then_some((intercept, 1.0)));
        readout.add_to(&structure.intercept_holders(terms), &at_zero);
    }
    Ok(readout)
}

/// The map that only centres each nested term in its parents. What the null space still
/// moves after it is what the games leave open, as opposed to a matter of definition.
pub fn definitions(terms: &[Term], params: usize) -> Result<Readout> {
    let mut exchanges: Vec<Sparse> = Vec::new();
    for child in terms.iter().filter(|term| term.is_fitted()) {
        for parent in child.parents.iter().filter(|parent| terms[parent.term].is_fitted()) {
            let outer = &terms[parent.term];
            let mut vectors: Vec<Sparse> =
                outer.params.iter().map(|&p| vec![(p, outer.sign())]).collect();
            for (&param, level) in child.params.iter().zip(&parent.levels) {
                if let Some(level) = *level {
                    vectors[level as usize].push((param, -child.sign()));
                }
            }
            exchanges.extend(vectors.into_iter().filter(|vector| vector.len() > 1));
        }
    }
    let mut freedom = Freedom::new(params, &exchanges)?;
    freedom.centre_nested(terms);
    Ok(freedom.readout)
}
