//! What "all else equal" means for one term: the strata in which the other terms and the
//! covariates are the same, and an offset for whatever cannot be held the same.

use crate::infer::partition::CellPartition;
use crate::model::{Fitted, Section, Term};

/// A covariate with more values than this would leave too few games in a stratum, so it is
/// adjusted for and not matched.
const MATCHED_VALUES: usize = 20;

pub struct Strata<'a> {
    fit: &'a Fitted,
    /// The readout, in logits.
    estimates: &'a [f64],
    /// A stratum of one cell compares nothing, and is left out.
    partition: CellPartition,
    /// Terms nested in this one, which must change with it.
    nested: Vec<&'a Term>,
    /// Covariates that are not matched.
    continuous: Vec<usize>,
}

impl<'a> Strata<'a> {
    /// The strata for `section`, which reports the one-sided term `index`.
    pub fn new(fit: &'a Fitted, estimates: &'a [f64], section: &Section, index: usize) -> Self {
        let partition = CellPartition::new(fit.cells.len(), |cell| fit.counts.is_played(cell), 2);
        let mut strata =
            Self { fit, estimates, partition, nested: Vec::new(), continuous: Vec::new() };
        strata.hold_terms(index);
        strata.hold_covariates();
        if section.groups.sets.len() > 1 {
            strata.hold_group(section, &fit.terms[index].cell_levels[0]);
        }
        strata
    }

    /// The cells of each stratum.
    pub fn iter(&self) -> impl Iterator<Item = &[u32]> {
        self.partition.iter()
    }

    pub fn has_offsets(&self) -> bool {
        !self.nested.is_empty() || !self.continuous.is_empty()
    }

    /// The logits that blue gets in a cell from what varies within its stratum, but for the term.
    pub fn offset(&self, cell: usize) -> f64 {
        let design = self.fit.design();
        let mut offset = 0.0;
        for term in &self.nested {
            offset += term.sign() * self.estimates[term.params[term.cell_levels[0][cell] as usize]];
        }
        for &covariate in &self.continuous {
            let slope = self.fit.point.theta[design.first_number + covariate];
            offset += slope * design.numbers_of(cell)[covariate];
        }
        offset
    }

    fn hold_terms(&mut self, index: usize) {
        let fit = self.fit;
        let term = &fit.terms[index];
        let mut columns: Vec<usize> = Vec::new();
        for (other_index, other) in fit.terms.iter().enumerate() {
            if other_index == index || !other.is_fitted() {
                continue;
            }
            let others = other.columns.columns.iter().chain(&other.columns.opposite);
            if other.extends(term) {
                // An interaction is part of what the level does, so only its other parts are held.
                columns.extend(others.filter(|column| !term.columns.columns.contains(column)));
            } else if other.parents.iter().any(|parent| parent.term == index) {
                self.nested.push(other);
            } else {
                columns.extend(others);
            }
        }
        // Cells are in order of their widest column, so that one moves none of them.
        columns.sort_unstable_by_key(|&column| {
            (std::cmp::Reverse(fit.cells.levels[column].len()), column)
        });
        columns.dedup();
        for &column in &columns {
            self.partition.divide(|cell| fit.cells.key(cell)[column]);
        }
    }

    fn hold_covariates(&mut self) {
        let fit = self.fit;
        for covariate in 0..fit.design().numeric {
            if fit.held[fit.design().first_number + covariate] {
                continue;
            }
            let value = |cell: usize| fit.cells.covariates(cell)[covariate];
            match few_values(fit.counts.played().map(value)) {
                Some(values) => self
                    .partition
                    .divide(|cell| values.partition_point(|&known| known < value(cell)) as u32),
                None => self.continuous.push(covariate),
            }
        }
    }

    /// The ratings put no order on levels of different groups.
    fn hold_group(&mut self, section: &Section, levels: &[u32]) {
        let mut group_of = vec![0; section.levels.len()];
        for ((_, levels), group) in section.groups.sets.iter().zip(0..) {
            for &level in levels {
                group_of[level] = group;
            }
        }
        self.partition.divide(|cell| group_of[levels[cell] as usize]);
    }
}

/// The distinct values in order, unless there are too many to match on.
fn few_values(values: impl Iterator<Item = f64>) -> Option<Vec<f64>> {
    let mut distinct: Vec<f64> = Vec::new();
    for value in values {
        let place = distinct.partition_point(|&known| known < value);
        if distinct.get(place) != Some(&value) {
            distinct.insert(place, value);
        }
        if distinct.len() > MATCHED_VALUES {
            return None;
        }
    }
    Some(distinct)
}
