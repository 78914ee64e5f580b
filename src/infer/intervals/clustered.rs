//! The parts of the `clustered` interval. With V the corrected sandwich and F its floor,
//!
//! ```text
//! half-width = max(t(df) · √V, z · √F, the floors of its levels that rarely lose or win)
//! ```
//!
//! Crossed clusters add their V, combine their df by Satterthwaite's rule, and take the larger F.

use hashbrown::HashMap;
use rayon::prelude::*;

use super::batch::Batch;
use super::part::{Critical, Part, Point};
use crate::infer::clustered::{Clustered, Rarity, satterthwaite};
use crate::infer::estimand::Estimand;
use crate::model::Fitted;
use crate::solve::lanes::WIDTH;
use crate::stats::Reference;

/// Past this many steps, about a second, a difference takes the smaller df of its two levels.
const MOST_WORK: usize = 2_000_000_000;

/// One clustering's figures for each estimand of a batch.
struct Figures {
    errors: Vec<f64>,
    floors: Vec<f64>,
    degrees: Vec<f64>,
}

pub struct ClusteredParts<'a> {
    ways: Vec<Figures>,
    /// For each row of the readout that has such floors, each with its half-width.
    rare: HashMap<usize, Vec<(&'a Rarity, f64)>>,
    confidence: f64,
    normal: Critical,
}

/// For each way, the degrees of freedom of each estimand.
fn exact_degrees(fit: &Fitted, clustered: &Clustered, estimands: &[Estimand]) -> Vec<Vec<f64>> {
    let of_chunk = |chunk: &[Estimand]| {
        let gradients: Vec<Vec<f64>> = chunk.iter().map(|one| one.gradient(fit)).collect();
        clustered.degrees(fit, &gradients)
    };
    let chunks: Vec<Vec<Vec<f64>>> = estimands.par_chunks(WIDTH).map(of_chunk).collect();
    let of_way = |way: usize| chunks.iter().flat_map(|chunk| chunk[way].iter().copied()).collect();
    (0..clustered.ways.len()).map(of_way).collect()
}

fn degrees(batch: &Batch, clustered: &Clustered) -> Vec<Vec<f64>> {
    let Batch { fit, estimands, .. } = *batch;
    let only_pairs = estimands.iter().all(|one| matches!(one, Estimand::Difference(..)));
    let affordable = estimands.len() * clustered.work(fit) <= MOST_WORK;
    if affordable || !only_pairs || estimands.len() <= batch.compared.len() {
        return exact_degrees(fit, clustered, estimands);
    }
    let levels: Vec<Estimand> = batch.compared.iter().map(|&row| Estimand::Rating(row)).collect();
    let of_pairs = |degrees: Vec<f64>| {
        let least = |pair: &Estimand| {
            let own = pair.levels().into_iter().map(|row| degrees[batch.places[row]]);
            own.fold(f64::INFINITY, f64::min)
        };
        estimands.iter().map(least).collect()
    };
    exact_degrees(fit, clustered, &levels).into_iter().map(of_pairs).collect()
}

impl<'a> ClusteredParts<'a> {
    pub fn new(batch: &Batch, clustered: &'a Clustered, confidence: f64) -> Self {
        let mut ways = Vec::new();
        for (way, degrees) in clustered.ways.iter().zip(degrees(batch, clustered)) {
            let errors = batch.errors(&way.corrected);
            ways.push(Figures { errors, floors: batch.errors(&way.floor), degrees });
        }
        let mut rare = HashMap::new();
        for row in batch.estimands.iter().flat_map(|estimand| estimand.levels()) {
            rare.entry(row).or_insert_with(|| {
                let floors = clustered.rarities(row);
                floors.map(|rarity| (rarity, rarity.half_width(confidence))).collect()
            });
        }
        Self { ways, rare, confidence, normal: Critical::new(Reference::Normal, confidence) }
    }

    /// The interval of the batch's estimand `i`.
    pub fn of(&self, i: usize, point: Point) -> Part {
        let variances: Vec<(f64, f64)> =
            self.ways.iter().map(|way| (way.errors[i].powi(2), way.degrees[i])).collect();
        let se = variances.iter().map(|(variance, _)| variance).sum::<f64>().sqrt();
        let student = Critical::new(Reference::Student(satterthwaite(&variances)), self.confidence);
        let floor = self.ways.iter().map(|way| way.floors[i]).fold(0.0, f64::max);
        let mut part = Part::symmetric(point, se, student).widened_to(Part::symmetric(
            point,
            floor,
            self.normal,
        ));
        for row in point.estimand.levels() {
            for &(rarity, half_width) in &self.rare[&row] {
                part = part.widened_to(Part::rare(point, rarity, half_width));
            }
        }
        part
    }
}
