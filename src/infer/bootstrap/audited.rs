//! Resampling scored runs: the honest ones too, so that each replicate has its own thresholds.

use rand::RngExt;

use super::replacement::{ClusterDraws, with_replacement};
use crate::audit::{Ranking, Threshold, wins};
use crate::data::random::RandomStream;
use crate::data::{Pool, Trajectories};
use crate::infer::clusters;
use crate::message::Result;
use crate::model::{BootstrapRules, Fitted};
use crate::solve::Counts;

pub struct Audited<'a> {
    fit: &'a Fitted,
    runs: &'a Trajectories,
    rankings: Vec<Ranking<'a>>,
    /// The clusters to draw from, if runs are drawn by cluster.
    clusters: Option<ClusterDraws<'a>>,
    /// Another threshold can give games to a cell that had none. They count only if the
    /// fitted model can predict that cell.
    usable: Vec<bool>,
}

/// How often each of so many runs is drawn, when they are drawn one at a time.
fn copies_of_runs(runs: usize, random: &mut RandomStream) -> Vec<f64> {
    with_replacement(&(0..runs as u32).collect::<Vec<_>>(), random)
}

impl<'a> Audited<'a> {
    pub fn new(fit: &'a Fitted, runs: &'a Trajectories, by_cluster: bool) -> Result<Self> {
        if by_cluster {
            // This refuses a lone cluster.
            clusters::members(fit)?;
        }
        let design = fit.design();
        Ok(Self {
            fit,
            runs,
            rankings: Ranking::of_pools(runs),
            clusters: by_cluster.then(|| ClusterDraws::new(&fit.cells, runs.clusters())),
            usable: (0..design.cells).map(|cell| fit.determines(&design.row(cell))).collect(),
        })
    }

    /// A pool's threshold at each budget, from its honest runs as they are drawn.
    fn thresholds(
        &self,
        pool: &Pool,
        ranking: &Ranking,
        cluster_copies: Option<&[f64]>,
        random: &mut RandomStream,
    ) -> Vec<Threshold> {
        let find = |copies: &dyn Fn(usize) -> f64| -> Option<Vec<Threshold>> {
            self.runs.budgets.iter().map(|&budget| ranking.threshold(budget, copies)).collect()
        };
        if let Some(copies) = cluster_copies
            && let Some(found) = find(&|run| copies[pool.honest[run].cluster as usize])
        {
            return found;
        }
        // A draw of clusters can miss every honest run of a pool, which is then drawn alone.
        let copies = copies_of_runs(pool.honest.len(), random);
        find(&|run| copies[run]).or_else(|| find(&|_| 1.0)).unwrap_or_default()
    }

    /// Where a budget is under one audit, the true threshold may well lie above every honest
    /// score, which no resample can show. So half of the replicates audit nothing there.
    fn doubting(
        &self,
        pool: &Pool,
        found: Vec<Threshold>,
        random: &mut RandomStream,
    ) -> Vec<Option<Threshold>> {
        let budgets = &self.runs.budgets;
        let is_short = |&budget: &f64| pool.affords_no_audit(budget);
        let is_cautious = self.fit.model.bootstrap_rules == BootstrapRules::Cautious;
        let doubts = is_cautious && budgets.iter().any(is_short) && random.random_bool(0.5);
        let kept =
            |(threshold, budget)| if doubts && is_short(budget) { None } else { Some(threshold) };
        found.into_iter().zip(budgets).map(kept).collect()
    }

    pub fn draw(&self, random: &mut RandomStream, counts: &mut Counts) {
        let cluster_copies = self.clusters.as_ref().map(|units| units.draw(random));
        let mut thresholds = Vec::new();
        for (pool, ranking) in self.runs.pools.iter().zip(&self.rankings) {
            let found = self.thresholds(pool, ranking, cluster_copies.as_deref(), random);
            thresholds.push(self.doubting(pool, found, random));
        }
        let attacks = &self.runs.attacks;
        let attack_copies = match cluster_copies {
            Some(copies) => attacks.iter().map(|attack| copies[attack.cluster as usize]).collect(),
            None => copies_of_runs(attacks.len(), random),
        };
        for (attack, copies) in attacks.iter().zip(attack_copies) {
            for (budget, &cell) in attack.kind.cells.iter().enumerate() {
                if copies > 0.0 && self.usable[cell as usize] {
                    let threshold = thresholds[attack.kind.pool as usize].get(budget);
                    let [blue, red] = wins(attack, threshold.and_then(Option::as_ref));
                    let weight = copies * self.fit.balance(cell as usize);
                    counts.wins[cell as usize] += weight * blue;
                    counts.losses[cell as usize] += weight * red;
                }
            }
        }
    }
}
