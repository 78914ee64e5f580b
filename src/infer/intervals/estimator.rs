//! From any estimand to its estimate, for every kind of interval and with every floor.

use hashbrown::HashMap;
use rayon::prelude::*;

use super::estimate::{Critical, Estimate, IntervalPart, PointEstimate};
use super::kind::IntervalSource;
use super::profile;
use crate::infer::bootstrap::Refits;
use crate::infer::clustered::{Clustered, Rarity, satterthwaite};
use crate::infer::covariance::Covariance;
use crate::infer::estimand::Estimand;
use crate::message::Result;
use crate::model::Fitted;
use crate::solve::dot;
use crate::solve::lanes::WIDTH;
use crate::stats::Reference;

/// What `keep` makes of each estimate. Every interval that a result shows comes from here.
pub fn estimates<T: Clone + Default + Send>(
    fit: &Fitted,
    source: &IntervalSource,
    confidence: f64,
    anytime: bool,
    estimands: &[Estimand],
    keep: impl Fn(Estimate) -> T + Sync,
) -> Result<Vec<T>> {
    if let IntervalSource::Profile = source {
        profile::check_size(fit, estimands.len())?;
    }
    let batch = EstimandBatch::new(fit, estimands);
    let normal = Critical::new(Reference::Normal, confidence);
    let wald_errors = batch.errors(&Covariance::Wald);

    let clustered = source.clustered().map(|ways| ClusteredParts::new(&batch, ways, confidence));

    // Prepares what the whole batch shares, and gives the kind's own part of one interval.
    type Own<'a> =
        Box<dyn Fn(usize, PointEstimate, IntervalPart) -> Result<Option<IntervalPart>> + Sync + 'a>;
    let own: Own = match source {
        IntervalSource::Wald => Box::new(|_, _, wald| Ok(Some(wald))),
        IntervalSource::Sandwich(covariance) => {
            let errors = batch.errors(covariance);
            let critical = Critical::new(covariance.reference(), confidence);
            Box::new(move |i, point, _| {
                Ok(Some(IntervalPart::symmetric(point, errors[i], critical)))
            })
        }
        IntervalSource::Clustered(_) => {
            Box::new(|i, point, _| Ok(clustered.as_ref().map(|parts| parts.of(i, point))))
        }
        IntervalSource::Corrected(_, sandwich) => {
            let errors = |(way, df): &(Covariance, f64)| (batch.errors(way), *df);
            let ways: Vec<(Vec<f64>, f64)> = sandwich.ways.iter().map(errors).collect();
            let floors = batch.errors(&sandwich.floor);
            Box::new(move |i, point, _| {
                let variances: Vec<_> =
                    ways.iter().map(|(own, df)| (own[i].powi(2), *df)).collect();
                Ok(Some(floored(point, &variances, floors[i], confidence, normal)))
            })
        }
        IntervalSource::Profile => {
            Box::new(|_, point, wald| IntervalPart::profile(fit, point, wald, normal).map(Some))
        }
        IntervalSource::Refits { refits, .. } => {
            let draws = batch.draws(refits);
            Box::new(move |_, point, _| {
                Ok(IntervalPart::percentiles(
                    point,
                    draws.of(point.estimand, point.value),
                    refits.unplaced(),
                    confidence,
                ))
            })
        }
    };

    let resamples = source.kind().resamples();
    let has_wald_floor = source.has_wald_floor(fit, confidence);
    let estimate = |i: usize, estimand: Estimand| -> Result<Estimate> {
        let value = estimand.value(&batch.reported);
        let point = PointEstimate { estimand, value };
        let bare = Estimate { value: Some(estimand.inverse_link(value)), ..Estimate::default() };
        if wald_errors[i] == 0.0 {
            return Ok(bare);
        }
        let wald = IntervalPart::symmetric(point, wald_errors[i], normal);
        let Some(mut part) = own(i, point, wald)? else { return Ok(bare) };
        let collapsed = resamples && part.has_collapsed(wald);
        if (collapsed || has_wald_floor) && !source.has_own_floor(fit) {
            part = part.widened_to(wald);
        }
        if let (IntervalSource::Refits { .. }, Some(floor)) = (source, &clustered) {
            part = part.widened_to(floor.of(i, point));
        }
        if anytime {
            part = part.for_every_look(point, confidence);
        }
        Ok(Estimate {
            se: Some(part.se),
            limits: Some(part.limits.map(|limit| estimand.inverse_link(limit))),
            df: part.df,
            p_value: part.p_value,
            collapsed,
            ..bare
        })
    };
    // To collect results that may fail would hold them all twice.
    let mut kept = vec![T::default(); estimands.len()];
    kept.par_iter_mut().enumerate().try_for_each(|(i, kept)| {
        estimate(i, estimands[i]).map(|estimate| *kept = keep(estimate))
    })?;
    Ok(kept)
}

/// Student's interval from a sum of variances, each with its degrees of freedom, widened to the
/// normal one of the error `floor`.
fn floored(
    point: PointEstimate,
    variances: &[(f64, f64)],
    floor: f64,
    confidence: f64,
    normal: Critical,
) -> IntervalPart {
    let se = variances.iter().map(|(variance, _)| variance).sum::<f64>().sqrt();
    let student = Critical::new(Reference::Student(satterthwaite(variances)), confidence);
    IntervalPart::symmetric(point, se, student)
        .widened_to(IntervalPart::symmetric(point, floor, normal))
}

/// The variances and draws of many estimands at once. Ratings take their variances from the
/// diagonal of one inverse, and differences from one solve for each level:
///
/// ```text
/// var(a − b) = var a + var b − 2 cov(a, b)
/// ```
pub struct EstimandBatch<'a> {
    pub fit: &'a Fitted,
    pub estimands: &'a [Estimand<'a>],
    /// The readout of the estimate. It is empty if no estimand reads it.
    pub reported: Vec<f64>,
    /// The rows of the readout that stand in a difference.
    pub compared: Vec<usize>,
    /// Each such row's place in that list.
    pub places: Vec<usize>,
    /// For each compared row, whether it stands second.
    subtracted: Vec<bool>,
}

impl<'a> EstimandBatch<'a> {
    pub fn new(fit: &'a Fitted, estimands: &'a [Estimand<'a>]) -> Self {
        let mut batch = Self {
            fit,
            estimands,
            reported: Vec::new(),
            compared: Vec::new(),
            places: Vec::new(),
            subtracted: Vec::new(),
        };
        if estimands.iter().any(|estimand| estimand.reads_readout()) {
            batch.reported = fit.readout.apply(&fit.point.theta);
            batch.places = vec![usize::MAX; batch.reported.len()];
        }
        for estimand in estimands {
            if let Estimand::Difference(a, b) = *estimand {
                batch.add_compared(a);
                batch.add_compared(b);
                batch.subtracted[batch.places[b]] = true;
            }
        }
        batch
    }

    fn add_compared(&mut self, row: usize) {
        if self.places[row] == usize::MAX {
            self.places[row] = self.compared.len();
            self.compared.push(row);
            self.subtracted.push(false);
        }
    }

    /// The standard error of each estimand.
    pub fn errors(&self, covariance: &Covariance) -> Vec<f64> {
        let fit = self.fit;
        let own = if self.reported.is_empty() { Vec::new() } else { covariance.row_variances(fit) };
        let column = |(&row, &subtracted): (&usize, &bool)| {
            if subtracted { covariance.between(fit, row, &self.compared) } else { Vec::new() }
        };
        let columns: Vec<Vec<f64>> =
            self.compared.par_iter().zip(&self.subtracted).map(column).collect();
        let directly = |estimand: Estimand| covariance.variance(fit, &estimand.gradient(fit));
        let variance = |estimand: Estimand| match estimand {
            Estimand::Rating(row) => own[row],
            Estimand::Difference(a, b) => {
                let apart = own[a] + own[b];
                let variance = apart - 2.0 * columns[self.places[b]][self.places[a]];
                // Two levels tied closely to each other and loosely to the rest lose digits.
                let variance = if variance < 1e-6 * apart { directly(estimand) } else { variance };
                // What is left is rounding: the two are equal by definition.
                if variance < 1e-24 { 0.0 } else { variance }
            }
            Estimand::Safety(_) => directly(estimand),
        };
        self.estimands.par_iter().with_min_len(64).map(|&e| variance(e).sqrt()).collect()
    }

    pub fn draws(&'a self, refits: &'a Refits) -> Draws<'a> {
        let compared = self.compared.iter().map(|&row| refits.values(row)).collect();
        Draws { batch: self, refits, compared }
    }
}

pub struct Draws<'a> {
    batch: &'a EstimandBatch<'a>,
    refits: &'a Refits,
    /// Each compared row in every refit.
    compared: Vec<Vec<f64>>,
}

impl Draws<'_> {
    /// The estimand in each refit that has its levels, in logits. A mean safety is linearised
    /// about its `value`, which saves a pass over its cells for every refit.
    pub fn of(&self, estimand: Estimand, value: f64) -> Vec<f64> {
        let EstimandBatch { fit, places, .. } = self.batch;
        let mut draws = match estimand {
            Estimand::Rating(row) => self.refits.values(row),
            Estimand::Difference(a, b) => {
                let pairs = self.compared[places[a]].iter().zip(&self.compared[places[b]]);
                pairs.map(|(a, b)| a - b).collect()
            }
            Estimand::Safety(_) => {
                let gradient = estimand.gradient(fit);
                let offset = value - dot(&gradient, &fit.point.theta);
                self.refits.combination(&gradient).iter().map(|draw| offset + draw).collect()
            }
        };
        draws.retain(|draw| !draw.is_nan());
        draws
    }
}

/// Past this many steps, about a second, a difference takes the smaller df of its two levels.
const MOST_WORK: usize = 2_000_000_000;

/// One clustering's figures for each estimand of a batch.
struct Figures {
    errors: Vec<f64>,
    floors: Vec<f64>,
    degrees: Vec<f64>,
}

/// The parts of the `clustered` interval. With V the corrected sandwich and F its floor,
///
/// ```text
/// half-width = max(t(df) · √V, z · √F, the floors of its levels that rarely lose or win)
/// ```
///
/// Crossed clusters add their V, combine their df by Satterthwaite's rule, and take the larger F.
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

fn degrees(batch: &EstimandBatch, clustered: &Clustered) -> Vec<Vec<f64>> {
    let EstimandBatch { fit, estimands, .. } = *batch;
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
    pub fn new(batch: &EstimandBatch, clustered: &'a Clustered, confidence: f64) -> Self {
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
    pub fn of(&self, i: usize, point: PointEstimate) -> IntervalPart {
        let variances: Vec<(f64, f64)> =
            self.ways.iter().map(|way| (way.errors[i].powi(2), way.degrees[i])).collect();
        let floor = self.ways.iter().map(|way| way.floors[i]).fold(0.0, f64::max);
        let mut part = floored(point, &variances, floor, self.confidence, self.normal);
        for row in point.estimand.levels() {
            for &(rarity, half_width) in &self.rare[&row] {
                part = part.widened_to(IntervalPart::rare(point, rarity, half_width));
            }
        }
        part
    }
}
