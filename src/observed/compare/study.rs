//! The rows of a comparison, and all that they share.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::interval::{BoundedPair, LevelRecords};
use crate::data::{Cells, Side};
use crate::interrupt;
use crate::message::Result;
use crate::message::topics::parts::PairName;
use crate::message::words::percent;
use crate::observed::grouping::{CellSubset, Grouping};
use crate::observed::shifted::{End, Shifted, count_unjudged, has_games};
use crate::read::is_game_rules;

/// One level against another. Its fields are the columns of `arenafit compare`, and shares are from
/// 0 to 1. A pair that never met the same conditions has no values.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Difference {
    /// The level that is judged.
    pub level: String,
    /// The level that it is measured from.
    pub versus: String,
    /// The judged games that were compared, of both sides together.
    pub games: Option<f64>,
    /// The clusters that those are in, of the first kind where two cross.
    pub tasks: Option<usize>,
    /// The level's safety, in the conditions that both met.
    pub safety: Option<f64>,
    /// The other's, in the same mix of conditions.
    pub versus_safety: Option<f64>,
    /// The first less the second.
    pub difference: Option<f64>,
    /// The lower limit of this pair's own two-sided interval.
    pub lower: Option<f64>,
    /// Its upper limit.
    pub upper: Option<f64>,
    /// Whether the difference stands when all the rows are tested together.
    pub clear: Option<bool>,
    /// Whether the two were compared task by task.
    pub paired: Option<bool>,
    /// The category, and the audit budget if there are several.
    pub group: String,
    /// The share of the level's games that was compared, and of the other's.
    pub compared: [f64; 2],
    /// Both sides' games that have no verdict, in the conditions that both met. Each limit takes
    /// them as having gone its way, unless they are dropped.
    pub unjudged: f64,
    /// The level's usefulness in the conditions that both met, if
    /// [`Columns::usefulness`](crate::Columns::usefulness) named its column.
    pub usefulness: Option<f64>,
    /// The other's, in the same mix of conditions.
    pub versus_usefulness: Option<f64>,
    /// The first less the second.
    pub usefulness_difference: Option<f64>,
    /// The lower limit of that difference's own two-sided interval.
    pub usefulness_lower: Option<f64>,
    /// Its upper limit.
    pub usefulness_upper: Option<f64>,
    /// Whether those are of honest runs, and not of attacks.
    pub usefulness_is_of_honest_runs: bool,
}

impl Difference {
    pub(super) fn name(&self) -> PairName {
        let Self { level, versus, group, .. } = self.clone();
        PairName { level, versus, group }
    }

    /// Whether it was compared on only some of either side's games.
    pub(crate) fn is_partial(&self) -> bool {
        self.difference.is_some() && self.compared.iter().any(|&share| share < 1.0 - 1e-9)
    }
}

/// The columns of all the other terms.
pub fn held_equal(cells: &Cells, compared: &[usize]) -> Vec<usize> {
    let sides = [Side::Blue, Side::Red, Side::Context];
    let mut others = sides.map(|side| cells.layout.columns_of(side)).concat();
    others.retain(|column| !compared.contains(column));
    others
}

/// The same attacks at two budgets are no two samples, so budgets are kept apart unless they are
/// what is compared.
pub fn parts(cells: &Cells, columns: &[usize]) -> Vec<CellSubset> {
    let has_several = cells.audited().is_some_and(|runs| runs.budgets.len() > 1);
    let is_compared = columns.iter().any(|&column| is_game_rules(&cells.layout.columns[column]));
    CellSubset::all(cells, has_several && !is_compared)
}

pub struct Study<'a> {
    pub cells: &'a Cells,
    pub levels: Grouping,
    pub strata: Vec<u32>,
    pub pairs: Vec<[usize; 2]>,
    /// The confidence of a row, and that at which all the rows hold together.
    pub confidences: [f64; 2],
    /// For each of those.
    pub shifted: [Option<Shifted<'a>>; 2],
}

impl Study<'_> {
    pub fn records(&self, cells: &[usize]) -> LevelRecords {
        LevelRecords::new(self.cells, &self.strata, cells)
    }

    pub fn pair<'r>(&'r self, records: [&'r LevelRecords; 2]) -> BoundedPair<'r> {
        BoundedPair::new(self.cells, &self.strata, records)
    }

    /// One side's unjudged games in the strata that the other played.
    fn unjudged(&self, own: &LevelRecords, others: &LevelRecords) -> f64 {
        if self.cells.played().unjudged.is_empty() {
            return 0.0;
        }
        let is_played = |&&cell: &&usize| {
            has_games(self.cells, cell) || !self.cells.unjudged_of(cell).is_empty()
        };
        let played = others.judged.cells.iter().filter(is_played);
        let strata: BTreeSet<u32> = played.map(|&cell| self.strata[cell]).collect();
        let cells = own.judged.cells.iter().copied();
        count_unjudged(self.cells, cells.filter(|&cell| strata.contains(&self.strata[cell])))
    }

    fn row(&self, records: &[LevelRecords], levels: [usize; 2], group: &str) -> Result<Difference> {
        interrupt::check()?;
        let [level, versus] = levels.map(|level| self.levels.names[level].clone());
        let [own, others] = levels.map(|level| &records[level]);
        let pair = self.pair([own, others]);
        let limits = |which: usize| {
            let limit =
                |end| pair.limit(end, self.confidences[which], self.shifted[which].as_ref());
            limit(End::Worst).zip(limit(End::Best))
        };
        let leaves_out_zero = |(lower, upper): (f64, f64)| lower > 0.0 || upper < 0.0;
        let interval = limits(0);
        let judged = pair.judged.as_ref();
        let shown = judged.or(pair.at(End::Worst));
        Ok(Difference {
            level,
            versus,
            games: shown.map(|_| judged.map_or(0.0, |judged| judged.games())),
            tasks: judged.and_then(|judged| judged.tasks),
            safety: judged.map(|judged| judged.safeties[0]),
            versus_safety: judged.map(|judged| judged.safeties[1]),
            difference: judged.map(|judged| judged.difference()),
            lower: interval.map(|(lower, _)| lower),
            upper: interval.map(|(_, upper)| upper),
            clear: interval
                .map(|own| leaves_out_zero(own) && limits(1).is_some_and(leaves_out_zero)),
            paired: shown.map(|shown| shown.overlap.paired),
            group: group.to_owned(),
            compared: judged.map_or([0.0; 2], |judged| judged.compared()),
            unjudged: self.unjudged(own, others) + self.unjudged(others, own),
            ..Difference::default()
        })
    }

    /// One for each of the pairs.
    pub fn rows(&self, part: &CellSubset) -> Result<Vec<Difference>> {
        let cells = self.levels.split_into_all(&part.cells);
        let records: Vec<LevelRecords> = cells.par_iter().map(|own| self.records(own)).collect();
        let budget = part.budget.map(percent).filter(|budget| !part.category.ends_with(budget));
        let names = [Some(part.category.clone()).filter(|name| !name.is_empty()), budget];
        let group = names.into_iter().flatten().collect::<Vec<_>>().join("/");
        self.pairs.par_iter().map(|&levels| self.row(&records, levels, &group)).collect()
    }
}
