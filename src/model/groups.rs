//! Which levels the games allow to be compared.
//!
//! A combination of parameters is determined exactly when it is orthogonal to the null space.
//! A probe is a random vector of that space, so one product with it answers the question.

use rand::RngExt;

use super::terms::Term;
use crate::data::random::stream;
use crate::solve::Sparse;

/// Probes are of order one, so a product below this is rounding error.
pub const ZERO: f64 = 1e-7;

/// A combination of `vectors` with weights in no simple ratio to each other.
pub fn probe(vectors: &[Sparse], params: usize, number: usize) -> Vec<f64> {
    let mut random = stream(0, number);
    let mut probe = vec![0.0; params];
    for vector in vectors {
        let weight = random.random_range(1.0..2.0);
        for &(param, value) in vector {
            probe[param] += weight * value;
        }
    }
    probe
}

/// Splits levels into classes on which every probe agrees. Members and classes are sorted.
pub fn classes(levels: Vec<usize>, rows: &[usize], probes: &[Vec<f64>]) -> Vec<Vec<usize>> {
    let mut classes = vec![levels];
    for probe in probes {
        let value = |level: &usize| probe[rows[*level]];
        let split = |mut class: Vec<usize>| {
            class.sort_by(|a, b| value(a).total_cmp(&value(b)));
            class
                .chunk_by(|a, b| value(b) - value(a) < ZERO)
                .map(<[usize]>::to_vec)
                .collect::<Vec<_>>()
        };
        classes = classes.into_iter().flat_map(split).collect();
    }
    for class in &mut classes {
        class.sort_unstable();
    }
    classes.sort();
    classes
}

#[derive(Clone, Debug, Default)]
pub struct Groups {
    /// Sets of levels that can be compared, each with its name. A lone set has an empty name.
    pub sets: Vec<(String, Vec<usize>)>,
    /// Whether missing games, and not only nesting, divide the levels.
    pub disconnected: bool,
}

impl Groups {
    pub fn of(terms: &[Term], t: usize, rows: &[usize], probes: &[Vec<f64>]) -> Self {
        let term = &terms[t];
        let parent = term.parents.iter().find(|parent| terms[parent.term].is_fitted());
        let names = parent.map_or(vec![String::new()], |parent| terms[parent.term].labels.clone());
        let mut families = vec![Vec::new(); names.len()];
        for level in term.rated_levels() {
            let family = parent.and_then(|parent| parent.levels[level]).unwrap_or(0);
            families[family as usize].push(level);
        }
        let mut groups = Self::default();
        for (name, members) in names.iter().zip(families).filter(|(_, levels)| !levels.is_empty()) {
            let classes = classes(members, rows, probes);
            let divided = classes.len() > 1;
            groups.disconnected |= divided;
            for class in classes {
                let name = if divided { &term.labels[class[0]] } else { name };
                groups.sets.push((name.clone(), class));
            }
        }
        groups
    }

    /// Every level on its own.
    pub fn singletons(term: &Term) -> Self {
        let sets = term.rated_levels().map(|level| (term.labels[level].clone(), vec![level]));
        Self { sets: sets.collect(), disconnected: true }
    }
}
