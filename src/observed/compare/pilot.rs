//! What `compare` sees of some pairs of levels, for a forecast of what it would see in more games.

use rayon::prelude::*;

use super::interval::{BoundedPair, LevelRecords, PairSamples};
use super::study::{held_equal, parts};
use crate::data::Cells;
use crate::interrupt;
use crate::message::Result;
use crate::observed::grouping::Grouping;
use crate::observed::shifted::{End, Shifted};

/// The judged games that two levels have in equal conditions.
pub struct PilotPair<'a> {
    pub safeties: [f64; 2],
    pub samples: &'a PairSamples,
    /// Of both sides together.
    pub games: f64,
    /// The share of each side's games that has no verdict and counts against it.
    pub unjudged: [f64; 2],
    /// How far the audit thresholds could move the difference, in the direction that is further.
    pub threshold_shift: f64,
}

impl<'a> PilotPair<'a> {
    fn new(pair: &'a BoundedPair, shifted: Option<&Shifted>) -> Option<Self> {
        let judged = pair.judged.as_ref()?;
        let worst = pair.at(End::Worst)?.safeties;
        let best = pair.at(End::Best)?.safeties;
        let shift = |end| shifted.map_or(0.0, |shifted| judged.threshold_shift(shifted, end));
        Some(Self {
            safeties: judged.safeties,
            samples: &judged.samples,
            games: judged.games(),
            unjudged: [0, 1].map(|side| (best[side] - worst[side]).abs()),
            threshold_shift: shift(End::Worst).max(shift(End::Best)),
        })
    }

    /// An answer for each pair of levels of these columns, from its place and from its games at
    /// each audit budget. A pair that never met the same conditions has no games.
    pub fn answers<T: Send>(
        cells: &Cells,
        columns: &[usize],
        pairs: &[[&str; 2]],
        confidence: f64,
        answer: impl Fn(usize, &[PilotPair]) -> T + Sync,
    ) -> Result<Vec<T>> {
        let levels = Grouping::new(cells, columns.to_vec());
        let strata = cells.numbered(&held_equal(cells, columns));
        let shifted = Shifted::new(cells, confidence);
        let mut records: Vec<Vec<LevelRecords>> = Vec::new();
        for part in parts(cells, columns) {
            let of_levels = levels.split_into_all(&part.cells);
            let records_of = |own: &Vec<usize>| LevelRecords::new(cells, &strata, own);
            records.push(of_levels.iter().map(records_of).collect());
        }
        let of_pair = |(place, names): (usize, &[&str; 2])| {
            interrupt::check()?;
            let find = |name| levels.names.binary_search_by(|known| known.as_str().cmp(name));
            let [Ok(level), Ok(versus)] = names.map(find) else { return Ok(answer(place, &[])) };
            let bounded: Vec<BoundedPair> = records
                .iter()
                .map(|own| BoundedPair::new(cells, &strata, [&own[level], &own[versus]]))
                .collect();
            let pilots: Vec<PilotPair> =
                bounded.iter().filter_map(|pair| PilotPair::new(pair, shifted.as_ref())).collect();
            Ok(answer(place, &pilots))
        };
        pairs.par_iter().enumerate().map(of_pair).collect()
    }
}
