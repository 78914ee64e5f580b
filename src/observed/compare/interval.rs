//! The two-sided interval of a difference in safety.
//!
//! Paired, each task's difference d is bounded as the share (d + 1)/2. Unpaired, each side is
//! bounded on its own. The margins of the sides, and of their audit thresholds, add as squares.
//!
//! The lower limit is that of the games in which the first side lost its unjudged ones and the
//! second won its own. The upper limit is the mirror image.

use std::collections::BTreeSet;

use super::overlap::{LevelGames, Overlap};
use crate::data::{Cells, Portion};
use crate::observed::shifted::{End, Shifted, held_against};
use crate::stats::Sample;

/// How far a sample's bound at this end lies from its mean, were there so many `times` the units.
fn margin(sample: &Sample, end: End, confidence: f64, times: f64) -> f64 {
    let mut sample = match end {
        End::Worst => sample.clone(),
        End::Best => sample.mirrored(),
    };
    for unit in sample.ways.iter_mut().flatten() {
        unit.copies *= times;
    }
    sample.mean() - sample.lower(confidence)
}

pub enum PairSamples {
    Paired(Sample),
    Unpaired([Sample; 2]),
}

/// One pair of levels that can be compared.
pub struct LevelPair<'a> {
    cells: &'a Cells,
    strata: &'a [u32],
    records: [&'a LevelGames; 2],
    pub overlap: Overlap,
    pub safeties: [f64; 2],
    /// The clusters that either side's compared games are in.
    pub tasks: Option<usize>,
    pub samples: PairSamples,
}

fn paired(cells: &Cells, overlap: &Overlap) -> Option<(PairSamples, usize)> {
    let mut portions = Vec::with_capacity(overlap.strata.len());
    for stratum in &overlap.strata {
        let wins = (stratum.safeties[0] - stratum.safeties[1] + 1.0) / 2.0;
        portions.push(Portion { unit: stratum.unit, weight: stratum.weight, wins, games: 1.0 });
    }
    let differences = cells.sample(&portions)?.adding_mean_weight();
    let tasks = differences.ways[0].len();
    Some((PairSamples::Paired(differences), tasks))
}

fn unpaired(
    cells: &Cells,
    strata: &[u32],
    records: [&LevelGames; 2],
    overlap: &Overlap,
) -> Option<(PairSamples, usize)> {
    let [own, others] = [0, 1].map(|side| {
        let mut weighted = Vec::new();
        for &cell in &records[side].cells {
            let portions = records[side].portions(cells, cell);
            weighted.extend(portions.filter_map(|own| overlap.weighted(side, strata[cell], own)));
        }
        weighted
    });
    let mut tasks = BTreeSet::new();
    if !cells.clusterings.is_empty() {
        tasks.extend(own.iter().chain(&others).map(|portion| cells.first_cluster(portion.unit)));
    }
    Some((PairSamples::Unpaired([cells.sample(&own)?, cells.sample(&others)?]), tasks.len()))
}

impl<'a> LevelPair<'a> {
    fn new(cells: &'a Cells, strata: &'a [u32], records: [&'a LevelGames; 2]) -> Option<Self> {
        let overlap = Overlap::new(records)?;
        let (samples, tasks) = if overlap.paired {
            paired(cells, &overlap)?
        } else {
            unpaired(cells, strata, records, &overlap)?
        };
        let tasks = (!cells.clusterings.is_empty()).then_some(tasks);
        let safeties = [0, 1].map(|side| overlap.safety(side));
        Some(Self { cells, strata, records, safeties, overlap, tasks, samples })
    }

    pub fn difference(&self) -> f64 {
        let difference = self.safeties[0] - self.safeties[1];
        // What is left of an exact zero after rounding would print as 1e-16.
        if difference.abs() > 1e-12 { difference } else { 0.0 }
    }

    /// The games that are compared, of both sides together.
    pub fn games(&self) -> f64 {
        self.overlap.games(0) + self.overlap.games(1)
    }

    /// The cells of both sides.
    pub fn cells(&self) -> Vec<usize> {
        self.records.map(|record| &record.cells[..]).concat()
    }

    /// The share of each side's games that is compared.
    pub fn compared(&self) -> [f64; 2] {
        [0, 1].map(|side| self.overlap.games(side) / self.records[side].games)
    }

    /// How far a side's safety moves at one end of the threshold's range. Its attacks keep their weights.
    fn shift(&self, shifted: &Shifted, side: usize, end: End) -> f64 {
        let record = self.records[side];
        let weighted = record.cells.iter().flat_map(|&cell| {
            let portions = shifted.portions(cell, end).chain(record.settled(self.cells, cell));
            portions.filter_map(move |own| self.overlap.weighted(side, self.strata[cell], own))
        });
        self.safeties[side] - end.safety(weighted)
    }

    /// How far the thresholds could move the difference towards one end.
    pub fn threshold_shift(&self, shifted: &Shifted, end: End) -> f64 {
        self.shift(shifted, 0, end).hypot(self.shift(shifted, 1, end.opposite()))
    }

    /// The limit at one end, were there so many `times` the games and the honest runs. `shifted`
    /// must have the same confidence.
    pub fn limit(&self, end: End, confidence: f64, shifted: Option<&Shifted>, times: f64) -> f64 {
        let margin = |sample, end| margin(sample, end, (1.0 + confidence) / 2.0, times);
        let mut width = match &self.samples {
            PairSamples::Paired(differences) => 2.0 * margin(differences, end),
            PairSamples::Unpaired([own, others]) => {
                margin(own, end).hypot(margin(others, end.opposite()))
            }
        };
        if let Some(shifted) = shifted {
            width = width.hypot(self.threshold_shift(shifted, end) / times.sqrt());
        }
        match end {
            End::Worst => (self.difference() - width).max(-1.0),
            End::Best => (self.difference() + width).min(1.0),
        }
    }
}

/// One level's games in one part, in each way that they are counted.
pub struct LevelRecords {
    pub judged: LevelGames,
    /// With its unjudged games lost, and with them won, if any count.
    settled: Option<[LevelGames; 2]>,
}

impl LevelRecords {
    pub fn new(all: &Cells, strata: &[u32], cells: &[usize]) -> Self {
        let record = |end| LevelGames::new(all, strata, cells.to_vec(), end);
        let has_unjudged =
            cells.iter().any(|&cell| held_against(all.played(), cell).next().is_some());
        let settled = has_unjudged.then(|| [Some(End::Worst), Some(End::Best)].map(record));
        Self { judged: record(None), settled }
    }

    fn at(&self, end: End) -> &LevelGames {
        self.settled.as_ref().map_or(&self.judged, |settled| &settled[end as usize])
    }
}

/// A pair as it was judged, and at its worst and its best for the first side.
pub struct BoundedPair<'a> {
    /// `None` if the judged games have no conditions in common.
    pub judged: Option<LevelPair<'a>>,
    /// `None` if no unjudged game counts.
    settled: Option<[LevelPair<'a>; 2]>,
}

impl<'a> BoundedPair<'a> {
    pub fn new(cells: &'a Cells, strata: &'a [u32], [own, others]: [&'a LevelRecords; 2]) -> Self {
        let at = |end: End| LevelPair::new(cells, strata, [own.at(end), others.at(end.opposite())]);
        let has_unjudged = own.settled.is_some() || others.settled.is_some();
        let settled = if has_unjudged { at(End::Worst).zip(at(End::Best)) } else { None };
        let judged = LevelPair::new(cells, strata, [&own.judged, &others.judged]);
        Self { judged, settled: settled.map(Into::into) }
    }

    /// The pair whose limit at this end is the interval's. `None` if the two never met the same
    /// conditions.
    pub fn at(&self, end: End) -> Option<&LevelPair<'a>> {
        self.settled.as_ref().map(|settled| &settled[end as usize]).or(self.judged.as_ref())
    }

    pub fn limit(&self, end: End, confidence: f64, shifted: Option<&Shifted>) -> Option<f64> {
        Some(self.at(end)?.limit(end, confidence, shifted, 1.0))
    }
}
